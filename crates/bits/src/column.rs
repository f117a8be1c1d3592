//! One Boolean column, packed 64 rows to a word.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use fearless_simd::{Level, dispatch, f64x8, mask64x8, prelude::*, u8x64};
use serde::{Deserialize, Serialize};

/// A column of bits. Row `i` is bit `i % 64` of word `i / 64`, and bits past the end are zero.
///
/// ```
/// use boolgrow_bits::Bits;
///
/// let even = Bits::from_fn(10, |row| row % 2 == 0);
/// let small = Bits::from_fn(10, |row| row < 5);
/// assert_eq!((&even & &!small).ones().collect::<Vec<_>>(), [6, 8]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "SerializedBits")]
pub struct Bits {
    words: Vec<u64>,
    len: usize,
}

/// [`Bits`] as deserialised, before the words are truncated or padded to the length.
#[derive(Deserialize)]
struct SerializedBits {
    words: Vec<u64>,
    len: usize,
}

impl From<SerializedBits> for Bits {
    fn from(SerializedBits { words, len }: SerializedBits) -> Self {
        Self::from_words(words, len)
    }
}

impl Bits {
    /// A column that has `value` in each of its `len` rows.
    pub fn filled(len: usize, value: bool) -> Self {
        Self::from_words(vec![if value { u64::MAX } else { 0 }; len.div_ceil(64)], len)
    }

    /// A column of `len` rows from packed words, which are truncated or padded with zeros to fit.
    pub fn from_words(mut words: Vec<u64>, len: usize) -> Self {
        words.resize(len.div_ceil(64), 0);
        let mut bits = Self { words, len };
        bits.clear_tail();
        bits
    }

    /// A column whose row `i` is `value(i)`.
    #[inline]
    pub fn from_fn(len: usize, mut value: impl FnMut(usize) -> bool) -> Self {
        let pack_word = |first: usize| {
            (first..len.min(first + 64)).fold(0, |word, row| word | u64::from(value(row)) << (row - first))
        };
        Self { words: (0..len).step_by(64).map(pack_word).collect(), len }
    }

    /// A column of which of `values` satisfy `predicate`. Simple predicates are vectorised.
    #[inline]
    pub fn from_test<T: Copy>(values: &[T], predicate: impl Fn(T) -> bool) -> Self {
        let mut words = vec![0; values.len().div_ceil(64)];
        dispatch!(Level::new(), simd => {
            let (chunks, remainder) = values.as_chunks::<64>();
            for (word, chunk) in words.iter_mut().zip(chunks) {
                let mut passes = [0; 64];
                for (passes, &value) in passes.iter_mut().zip(chunk) {
                    *passes = u8::from(predicate(value));
                }
                *word = u8x64::from_slice(simd, &passes).simd_eq(1).to_bitmask();
            }
            for (bit, &value) in remainder.iter().enumerate() {
                words[chunks.len()] |= u64::from(predicate(value)) << bit;
            }
        });
        Self { words, len: values.len() }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The packed words.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The bit in `row`.
    #[inline]
    pub fn get(&self, row: usize) -> bool {
        debug_assert!(row < self.len);
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    /// Changes the bit in `row`.
    #[inline]
    pub fn set(&mut self, row: usize, value: bool) {
        assert!(row < self.len);
        let word = &mut self.words[row / 64];
        *word = *word & !(1 << (row % 64)) | u64::from(value) << (row % 64);
    }

    /// Appends a row.
    #[inline]
    pub fn push(&mut self, value: bool) {
        if self.len.is_multiple_of(64) {
            self.words.push(0);
        }
        self.words[self.len / 64] |= u64::from(value) << (self.len % 64);
        self.len += 1;
    }

    /// Whether any row is set.
    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    /// The number of rows that are set.
    pub fn count(&self) -> usize {
        self.count_and(self)
    }

    /// The number of rows that are set in both columns.
    pub fn count_and(&self, other: &Self) -> usize {
        assert_eq!(self.len, other.len);
        dispatch!(Level::new(), _ => {
            let mut count = 0;
            for (a, b) in self.words.iter().zip(&other.words) {
                count += (a & b).count_ones() as usize;
            }
            count
        })
    }

    /// The sum of `values` over the rows that are set. It is the same on every CPU.
    pub fn sum_masked(&self, values: &[f64]) -> f64 {
        assert_eq!(self.len, values.len());
        sum_masked_words(&self.words, values)
    }

    /// The [`sum_masked`](Self::sum_masked) over each of `columns`, to within rounding, in one pass over `values`.
    pub fn sum_masked_batch(columns: &[&Self], values: &[f64]) -> Vec<f64> {
        const BLOCK_WORD_COUNT: usize = 256;
        assert!(columns.iter().all(|column| column.len == values.len()));
        let mut sums = vec![0.0; columns.len()];
        for (block, values) in values.chunks(64 * BLOCK_WORD_COUNT).enumerate() {
            for (sum, column) in sums.iter_mut().zip(columns) {
                *sum += sum_masked_words(&column.words[block * BLOCK_WORD_COUNT..], values);
            }
        }
        sums
    }

    /// Adds `amount` to `values` in the rows that are set.
    #[inline]
    pub fn add_to<T: Copy + Default + std::ops::AddAssign>(&self, values: &mut [T], amount: T) {
        assert_eq!(self.len, values.len());
        dispatch!(Level::new(), _ => {
            let (chunks, remainder) = values.as_chunks_mut::<32>();
            let get_half_word = |index: usize| (self.words[index / 2] >> (index % 2 * 32)) as u32;
            for (index, chunk) in chunks.iter_mut().enumerate() {
                let word = get_half_word(index);
                for (bit, value) in chunk.iter_mut().enumerate() {
                    *value += if word & 1 << bit != 0 { amount } else { T::default() };
                }
            }
            for (bit, value) in remainder.iter_mut().enumerate() {
                *value += if get_half_word(chunks.len()) & 1 << bit != 0 { amount } else { T::default() };
            }
        });
    }

    /// Every row's bit, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        (0..self.len).map(|row| self.get(row))
    }

    /// The rows that are set, in order.
    #[inline]
    pub fn ones(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let mut remaining = word;
            std::iter::from_fn(move || {
                let bit = (remaining != 0).then(|| 64 * index + remaining.trailing_zeros() as usize);
                remaining &= remaining.wrapping_sub(1);
                bit
            })
        })
    }

    /// The given rows, in the given order. Rows may repeat.
    pub fn select(&self, rows: &[u32]) -> Self {
        Self::from_test(rows, |row| self.words[row as usize / 64] >> (row % 64) & 1 == 1)
    }

    /// The rows that are set in `mask`, in order. It copies whole runs of them at a time.
    pub fn compress(&self, mask: &Self) -> Self {
        assert_eq!(self.len, mask.len);
        let (mut words, mut len) = (vec![0; mask.count() / 64 + 2], 0);
        for (&word, &mask) in self.words.iter().zip(&mask.words) {
            let (mut remaining, mut packed, mut bit_count) = (mask, 0_u64, 0);
            while remaining != 0 {
                let remainder = remaining & remaining.wrapping_add(remaining & remaining.wrapping_neg());
                packed |= (word & (remaining ^ remainder)) >> remaining.trailing_zeros() << bit_count;
                bit_count += (remaining >> remaining.trailing_zeros()).trailing_ones() as usize;
                remaining = remainder;
            }
            let wide = u128::from(packed) << (len % 64);
            words[len / 64] |= wide as u64;
            words[len / 64 + 1] |= (wide >> 64) as u64;
            len += bit_count;
        }
        Self::from_words(words, len)
    }

    /// Combines two columns word by word.
    #[inline]
    pub fn zip_with(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        assert_eq!(self.len, other.len);
        Self::from_words(
            self.words.iter().zip(&other.words).map(|(&a, &b)| combine(a, b)).collect(),
            self.len,
        )
    }

    fn clear_tail(&mut self) {
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> (self.len.wrapping_neg() % 64);
        }
    }
}

/// The sum of the `values` whose bits are set in `words`.
fn sum_masked_words(words: &[u64], values: &[f64]) -> f64 {
    let (chunks, remainder) = values.as_chunks::<64>();
    let lanes: [f64; 8] = dispatch!(Level::new(), simd => {
        let zero = f64x8::splat(simd, 0.0);
        let mut sums = [zero; 4];
        for (&word, chunk) in words.iter().zip(chunks) {
            for (byte, lane_values) in chunk.as_chunks::<8>().0.iter().enumerate() {
                let set = mask64x8::from_bitmask(simd, word >> (8 * byte));
                sums[byte % 4] += set.select(f64x8::from_slice(simd, lane_values), zero);
            }
        }
        ((sums[0] + sums[1]) + (sums[2] + sums[3])).into()
    });
    let tail = remainder.iter().enumerate().filter(|&(bit, _)| words[chunks.len()] >> bit & 1 == 1);
    lanes.iter().sum::<f64>() + tail.map(|(_, value)| value).sum::<f64>()
}

impl FromIterator<bool> for Bits {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        let mut bits = Self::default();
        values.into_iter().for_each(|value| bits.push(value));
        bits
    }
}

impl Not for Bits {
    type Output = Self;

    fn not(mut self) -> Self {
        self.words.iter_mut().for_each(|word| *word = !*word);
        self.clear_tail();
        self
    }
}

macro_rules! operator {
    ($binary:ident, $apply:ident, $assigning:ident, $assign:ident) => {
        impl $binary for &Bits {
            type Output = Bits;

            fn $apply(self, other: Self) -> Bits {
                self.zip_with(other, u64::$apply)
            }
        }

        impl $assigning<&Bits> for Bits {
            fn $assign(&mut self, other: &Bits) {
                assert_eq!(self.len, other.len);
                self.words.iter_mut().zip(&other.words).for_each(|(a, &b)| a.$assign(b));
            }
        }
    };
}

operator!(BitAnd, bitand, BitAndAssign, bitand_assign);
operator!(BitOr, bitor, BitOrAssign, bitor_assign);
operator!(BitXor, bitxor, BitXorAssign, bitxor_assign);
