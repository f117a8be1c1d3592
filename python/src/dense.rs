//! Columns from a matrix of numbers, in any memory order.
//!
//! Elements become one-byte codes in memory order, and codes become two planes of bits. A column
//! that turns out to hold other numbers than 0, 1 and 2 is copied instead.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use boolgrow::data::Column;
use boolgrow::{Bits, Result};
use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use numpy::ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, Axis};
use rayon::prelude::*;

/// The code of any value but 0, 1, 2 (their own codes) and NaN (code 3).
const NON_DOSAGE_CODE: u8 = 4;

/// The rows that are read at a time.
const STRIPE_ROW_COUNT: usize = 1024;
const STRIPE_WORD_COUNT: usize = STRIPE_ROW_COUNT / 64;

/// Columns of other numbers are copied this many at a time, which is a cache line of a row.
const COPY_GROUP_SIZE: usize = 8;

/// Reading one element of a row costs as much as streaming this many bytes.
const STRIDED_READ_COST_BYTES: usize = 32;

/// A numeric element type that is read without a copy.
pub(crate) trait Element: numpy::Element + Copy + Default {
    fn to_f64(self) -> f64;
    fn to_code(self) -> u8;
}

macro_rules! impl_element {
    ($($number:ty),+ => |$cell:ident| $code:expr) => {$(
        impl Element for $number {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn to_code(self) -> u8 {
                let $cell = self;
                $code
            }
        }
    )+};
}

impl_element!(u8 => |cell| if cell < 3 { cell } else { NON_DOSAGE_CODE });
impl_element!(i8, i16, i32, i64 => |cell| if cell.cast_unsigned() < 3 { cell as u8 } else { NON_DOSAGE_CODE });
impl_element!(f32, f64 => |cell| {
    let (low, high) = ((cell == 1.0) | cell.is_nan(), (cell == 2.0) | cell.is_nan());
    if low | high | (cell == 0.0) { u8::from(low) | u8::from(high) << 1 } else { NON_DOSAGE_CODE }
});

/// Converts the columns in `selection`, given by name and index, as [`Column::from_numbers`] does.
///
/// Without `parallel` it runs on the caller's thread, and needs no pool.
pub(crate) fn convert_columns<T: Element>(
    matrix: ArrayView2<T>,
    selection: &[(String, usize)],
    parallel: bool,
) -> Result<Vec<Column>> {
    let (row_count, column_count) = matrix.dim();
    let is_row_major = column_count > 1
        && matrix.strides()[1] == 1
        && selection.len() * STRIDED_READ_COST_BYTES >= column_count * size_of::<T>();
    let is_numeric: Vec<AtomicBool> =
        (0..if is_row_major { column_count } else { 0 }).map(|_| false.into()).collect();
    let stripes: Vec<_> = matrix.axis_chunks_iter(Axis(0), STRIPE_ROW_COUNT).collect();
    let packed = map_indices(if is_row_major { stripes.len() } else { 0 }, parallel, |index| {
        pack_rows(stripes[index], &is_numeric)
    });
    let planes = |column_index: usize| match is_row_major {
        true => (!is_numeric[column_index].load(Relaxed)).then(|| {
            [0, 1].map(|plane| {
                packed.iter().map(|stripe| stripe[column_index][plane]).collect::<Vec<_>>().into_flattened()
            })
        }),
        false => pack_column(matrix.column(column_index)),
    };
    let group_size = COPY_GROUP_SIZE.min(selection.len().div_ceil(COPY_GROUP_SIZE)).max(1);
    let group = |index: usize| {
        let selection = &selection[index * group_size..selection.len().min((index + 1) * group_size)];
        let planes: Vec<_> = selection.iter().map(|&(_, column_index)| planes(column_index)).collect();
        let mut copies = vec![Vec::new(); selection.len()];
        for stripe in &stripes {
            for member in (0..selection.len()).filter(|&member| planes[member].is_none()) {
                let (copy, values) = (&mut copies[member], stripe.column(selection[member].1));
                copy.reserve_exact(row_count - copy.len());
                copy.extend((0..values.len()).map(|row| values[row].to_f64()));
            }
        }
        let planes = planes
            .into_iter()
            .map(|planes| planes.map(|planes| planes.map(|words| Bits::from_words(words, row_count))));
        let columns =
            selection.iter().zip(planes).zip(copies).map(|(((name, _), planes), copy)| match planes {
                Some([low, high]) => Ok(Column::from_bit_planes(name, low, high)),
                None => Column::from_numbers(name, &copy),
            });
        columns.collect::<Vec<_>>()
    };
    map_indices(selection.len().div_ceil(group_size), parallel, group).into_iter().flatten().collect()
}

/// Applies `job` to each index below `count`: on the pool if `parallel`, else on this thread.
pub(crate) fn map_indices<T: Send>(
    count: usize,
    parallel: bool,
    job: impl Fn(usize) -> T + Send + Sync,
) -> Vec<T> {
    if parallel { (0..count).into_par_iter().map(job).collect() } else { (0..count).map(job).collect() }
}

#[inline(always)]
fn encode_values<T: Element>(values: &[T], codes: &mut [u8]) {
    for (code, cell) in codes.iter_mut().zip(values) {
        *code = cell.to_code();
    }
}

/// The low and the high bit of each cell's code, unless one is [`NON_DOSAGE_CODE`].
fn pack_column<T: Element>(column: ArrayView1<T>) -> Option<[Vec<u64>; 2]> {
    let mut planes =
        [(); 2].map(|()| Vec::with_capacity(column.len().next_multiple_of(STRIPE_ROW_COUNT) / 64));
    let (mut gathered, mut codes) = ([T::default(); STRIPE_ROW_COUNT], [0; STRIPE_ROW_COUNT]);
    for stripe in column.axis_chunks_iter(Axis(0), STRIPE_ROW_COUNT) {
        let values = stripe.as_slice().unwrap_or_else(|| {
            ArrayViewMut1::from(&mut gathered[..stripe.len()]).assign(&stripe);
            &gathered[..stripe.len()]
        });
        let (mut words, mut non_dosage_mask) = ([[0; STRIPE_WORD_COUNT]; 2], 0);
        dispatch!(Level::new(), simd => {
            encode_values(values, &mut codes);
            for (word, codes) in codes.as_chunks::<64>().0.iter().enumerate() {
                let codes = u8x64::from_slice(simd, codes);
                words[0][word] = (codes & 1).simd_eq(1).to_bitmask();
                words[1][word] = (codes & 2).simd_eq(2).to_bitmask();
                non_dosage_mask |= codes.simd_eq(NON_DOSAGE_CODE).to_bitmask();
            }
        });
        if non_dosage_mask != 0 {
            return None;
        }
        planes.iter_mut().zip(words).for_each(|(plane, words)| plane.extend(words));
    }
    Some(planes)
}

/// The bit planes of every column of a `stripe` whose rows are contiguous. One with [`NON_DOSAGE_CODE`] is marked as `is_numeric`.
fn pack_rows<T: Element>(
    stripe: ArrayView2<T>,
    is_numeric: &[AtomicBool],
) -> Vec<[[u64; STRIPE_WORD_COUNT]; 2]> {
    if is_numeric.iter().all(|is_numeric| is_numeric.load(Relaxed)) {
        return Vec::new();
    }
    let column_count = stripe.ncols();
    let mut planes = vec![[[0; STRIPE_WORD_COUNT]; 2]; column_count];
    // A vector that starts in the last row may reach past it. Lanes past `column_count` are never used.
    let mut codes = vec![0; 8 * column_count + 64];
    let mut code_unions = vec![[0_u8; 64]; column_count.div_ceil(64)];
    let mut words = vec![[[0_u64; 64]; 2]; code_unions.len()];
    for (word, tile) in stripe.axis_chunks_iter(Axis(0), 64).enumerate() {
        for (byte, byte_rows) in tile.axis_chunks_iter(Axis(0), 8).enumerate() {
            dispatch!(Level::new(), simd => {
                if let Some(values) = byte_rows.as_slice() {
                    encode_values(values, &mut codes);
                } else {
                    for (row, codes) in byte_rows.rows().into_iter().zip(codes.chunks_mut(column_count)) {
                        encode_values(row.as_slice().expect("rows are contiguous"), codes);
                    }
                }
                for (vector, (words, code_unions)) in words.iter_mut().zip(&mut code_unions).enumerate() {
                    let zero = u8x64::splat(simd, 0);
                    let (mut low, mut high, mut any) = (zero, zero, u8x64::from_slice(simd, code_unions));
                    for row in 0..8 {
                        let codes = u8x64::from_slice(simd, &codes[row * column_count + 64 * vector..][..64]);
                        let bit = u8x64::splat(simd, 1 << row);
                        low |= (codes & 1).simd_eq(1).select(bit, zero);
                        high |= (codes & 2).simd_eq(2).select(bit, zero);
                        any |= codes;
                    }
                    *code_unions = any.into();
                    for (words, bytes) in words.iter_mut().zip([low, high]) {
                        let bytes: [u8; 64] = bytes.into();
                        for lane in 0..64 {
                            words[lane] |= u64::from(bytes[lane]) << (8 * byte);
                        }
                    }
                }
            });
        }
        for (planes, words) in planes.chunks_mut(64).zip(&mut words) {
            for (lane, planes) in planes.iter_mut().enumerate() {
                (planes[0][word], planes[1][word]) = (words[0][lane], words[1][lane]);
            }
            *words = [[0; 64]; 2];
        }
    }
    for (is_numeric, _) in is_numeric
        .iter()
        .zip(code_unions.as_flattened())
        .filter(|(_, code_unions)| *code_unions & NON_DOSAGE_CODE != 0)
    {
        is_numeric.store(true, Relaxed);
    }
    planes
}
