//! Counting by carrier rows: sums only the rows of a cell, for 512 columns at once.
//!
//! [`compute_joint_sums`](crate::compute_joint_sums) reads every row for every pair of bit columns. A
//! table of two genotypes has four such pairs or more, and its rarer cells hold a third of the rows. So
//! it is cheaper to list those rows once and sum them in carry-save counters, one per bit.

use std::ops::Range;

use fearless_simd::{Level, dispatch, i32x16, prelude::*, u32x16};

use crate::column::Bits;
use crate::panel::{LANES, Panel, TILE_GROUP_COUNT, WordGroup, load_tile_rows, transpose_halves};

/// The rows that are counted at a time: their part of a [`Tile`] stays in L2, and their counts fit
/// in 16 bits.
const SEGMENT_ROW_COUNT: usize = 12_288;

/// The rows that go through the adders together.
const ADDER_ROW_COUNT: usize = 16;

/// Up to [`Tile::GROUP_COUNT`] groups of columns, stored row by row.
#[derive(Clone, Debug)]
pub struct Tile {
    /// Each segment ends in a row of zeros, with which lists are padded.
    segments: Vec<Vec<WordGroup>>,
}

impl Tile {
    /// The groups of [`LANES`] columns in a tile.
    pub const GROUP_COUNT: usize = TILE_GROUP_COUNT;

    /// The columns of `panel`, which must fit in one tile.
    pub fn from_panel(panel: &Panel) -> Self {
        assert!(panel.group_count() <= TILE_GROUP_COUNT);
        let (tile, words) = panel.get_first_tile();
        let transpose_segment = |first: usize| {
            let end = words.min(first + SEGMENT_ROW_COUNT / 32);
            let mut rows = vec![WordGroup::default(); 32 * (end - first) + 1];
            dispatch!(Level::new(), simd => {
                for (word, rows) in (first..end).zip(rows.chunks_exact_mut(32)) {
                    for (vector, row) in load_tile_rows(simd, tile, words, word).iter().zip(rows) {
                        vector.store_slice(&mut row.0);
                    }
                }
            });
            rows
        };
        Self { segments: (0..words).step_by(SEGMENT_ROW_COUNT / 32).map(transpose_segment).collect() }
    }
}

/// Rows that add the same two weights to a sum. Layers may overlap.
#[derive(Clone, Debug)]
pub struct WeightLayer {
    /// The rows.
    pub rows: Bits,
    /// What each of them adds.
    pub weights: [i32; 2],
}

/// Both weights of the layers, each summed for the columns of one group.
///
/// Sums wrap, so they are exact whenever the true sum fits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct IntegerSums(pub [[i32; LANES]; 2]);

impl IntegerSums {
    /// Both sums, as vectors.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> [i32x16<S>; 2] {
        [i32x16::from_slice(simd, &self.0[0]), i32x16::from_slice(simd, &self.0[1])]
    }
}

/// The rows of one cell, layer and segment.
#[derive(Clone, Debug)]
struct RowList {
    segment: usize,
    cell: usize,
    weights: [i32; 2],
    entries: Range<usize>,
}

/// The rows of some cells, listed once to be counted in any number of tiles.
#[derive(Clone, Debug, Default)]
pub struct CarrierLists {
    entries: Vec<u16>,
    lists: Vec<RowList>,
    totals: Vec<[i32; 2]>,
}

impl CarrierLists {
    /// The number of rows in a segment. Cells of longer columns are best counted many at a time, so
    /// that each segment of a tile is fetched once for them all.
    pub const SEGMENT_ROW_COUNT: usize = SEGMENT_ROW_COUNT;

    /// Lists the rows that each of `cells` has in each of `layers`, reusing the memory of earlier lists.
    pub fn rebuild(&mut self, cells: &[Bits], layers: &[WeightLayer]) {
        self.lists.clear();
        self.totals.clear();
        self.totals.resize(cells.len(), [0; 2]);
        let row_count = cells.first().map_or(0, Bits::len);
        let mut entry_count = 0;
        for (segment, first) in (0..row_count).step_by(SEGMENT_ROW_COUNT).enumerate() {
            let length = SEGMENT_ROW_COUNT.min(row_count - first);
            let words = first / 64..(first + length).div_ceil(64);
            for (cell, bits) in cells.iter().enumerate() {
                for WeightLayer { rows: layer, weights } in layers {
                    assert!(bits.len() == row_count && layer.len() == row_count);
                    let (a, b) = (&bits.words()[words.clone()], &layer.words()[words.clone()]);
                    let count =
                        dispatch!(Level::new(), _ => list_common_rows(a, b, &mut self.entries, entry_count));
                    if count > 0 {
                        let padded = count.next_multiple_of(ADDER_ROW_COUNT);
                        self.entries[entry_count + count..entry_count + padded]
                            .fill(length.next_multiple_of(32) as u16);
                        self.lists.push(RowList {
                            segment,
                            cell,
                            weights: *weights,
                            entries: entry_count..entry_count + padded,
                        });
                        entry_count += padded;
                        for (total, weight) in self.totals[cell].iter_mut().zip(weights) {
                            *total = total.wrapping_add(weight.wrapping_mul(count as i32));
                        }
                    }
                }
            }
        }
    }

    /// Both weights, summed over each cell.
    pub fn totals(&self) -> &[[i32; 2]] {
        &self.totals
    }

    /// Writes to `out[cell][group]` the sums over the intersection of a cell with each column.
    ///
    /// If the tile `is_cold`, or too large for the cache, each segment is first read from end to end:
    /// that fetches it several times faster than the lists' scattered reads would.
    pub fn sum_tile(
        &self,
        level: Level,
        tile: &Tile,
        is_cold: bool,
        out: &mut Vec<[IntegerSums; TILE_GROUP_COUNT]>,
    ) {
        let mut prefetched_segment = (!is_cold && tile.segments.len() == 1).then_some(0);
        out.clear();
        out.resize(self.totals.len(), [IntegerSums::default(); TILE_GROUP_COUNT]);
        dispatch!(level, simd => {
            for list in &self.lists {
                if prefetched_segment.replace(list.segment) != Some(list.segment) {
                    std::hint::black_box(tile.segments[list.segment].iter().fold(0, |any, row| any | row.0[0]));
                }
                let mut counts = add_rows(simd, &tile.segments[list.segment], &self.entries[list.entries.clone()]);
                transpose_halves(&mut counts);
                let (low, high) = out[list.cell].split_at_mut(TILE_GROUP_COUNT / 2);
                for index in 0..TILE_GROUP_COUNT / 2 {
                    add_weighted(simd, &mut low[index], counts[index] & 0xffff, list.weights);
                    add_weighted(simd, &mut high[index], counts[index] >> 16, list.weights);
                }
            }
        });
    }
}

/// Lists the bits that are set in both `a` and `b`, from `entries[first]` on, and returns their
/// number. It writes eight at a time even if fewer remain, since a branch on each would be
/// mispredicted once per word.
#[inline(always)]
fn list_common_rows(a: &[u64], b: &[u64], entries: &mut Vec<u16>, first: usize) -> usize {
    let common_count: usize = a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum();
    if common_count == 0 {
        return 0;
    }
    entries.resize(entries.len().max(first + common_count + 64), 0);
    let (entries, mut count) = (&mut entries[first..], 0);
    for (index, (a, b)) in a.iter().zip(b).enumerate() {
        let mut word = a & b;
        let slots = entries[count..count + 64].as_chunks_mut::<8>().0;
        count += word.count_ones() as usize;
        for batch in slots {
            for slot in batch {
                *slot = (64 * index) as u16 + word.trailing_zeros() as u16;
                word &= word.wrapping_sub(1);
            }
            if word == 0 {
                break;
            }
        }
    }
    count
}

#[inline(always)]
fn add_weighted<S: Simd>(simd: S, sums: &mut IntegerSums, count: u32x16<S>, weights: [i32; 2]) {
    let [first, second] = sums.load(simd);
    (first + count.cast_signed() * weights[0]).store_slice(&mut sums.0[0]);
    (second + count.cast_signed() * weights[1]).store_slice(&mut sums.0[1]);
}

/// Sums the listed rows. Vector `k` of the result holds bit `k` of every column's count.
#[inline(always)]
fn add_rows<S: Simd>(simd: S, rows: &[WordGroup], entries: &[u16]) -> [u32x16<S>; 16] {
    let zero = u32x16::splat(simd, 0);
    let steps = entries.as_chunks::<ADDER_ROW_COUNT>().0;
    let mut bits = [zero; 16];
    let depth = (usize::BITS - steps.len().leading_zeros()) as usize;
    let (mut ones, mut twos, mut fours, mut eights) = (zero, zero, zero, zero);
    for step in steps {
        macro_rules! row {
            ($index:expr) => {
                u32x16::from_slice(simd, &rows[usize::from(step[$index])].0)
            };
        }
        macro_rules! add_four_rows {
            ($index:expr) => {{
                let first = add_carry_save(&mut ones, row!($index), row!($index + 1));
                let second = add_carry_save(&mut ones, row!($index + 2), row!($index + 3));
                add_carry_save(&mut twos, first, second)
            }};
        }
        let first = add_carry_save(&mut fours, add_four_rows!(0), add_four_rows!(4));
        let second = add_carry_save(&mut fours, add_four_rows!(8), add_four_rows!(12));
        let mut carry = add_carry_save(&mut eights, first, second);
        for bit in &mut bits[4..4 + depth] {
            (*bit, carry) = (*bit ^ carry, *bit & carry);
        }
    }
    (bits[0], bits[1], bits[2], bits[3]) = (ones, twos, fours, eights);
    bits
}

/// A full adder in every bit: leaves the sum in `sum` and returns the carry.
#[inline(always)]
fn add_carry_save<S: Simd>(sum: &mut u32x16<S>, a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    let odd = a ^ b;
    let carry = (a & b) | (odd & *sum);
    *sum ^= odd;
    carry
}
