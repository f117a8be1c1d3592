//! The counting kernel: weighted sums over the intersection of two columns.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u8x64, u32x16};

use crate::panel::{LANES, Panel, WordGroup};
use crate::runs::Runs;

/// The left columns that are counted together, so that each load of a right group serves them all.
pub const LEFT_BLOCK_WIDTH: usize = 8;

/// The words that are counted before moving to the next group, which keeps long columns in cache.
const SEGMENT_WORD_COUNT: usize = 256;

/// The maximum number of words whose counts fit in a byte.
const MAX_BYTE_COUNTER_WORDS: usize = 31;

/// Both weights of [`Runs`], each summed for the columns of one group.
///
/// Sums of integer weights are exact up to 2^24, and every sum is the same on every CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct WeightedSums(pub [[f32; LANES]; 2]);

impl WeightedSums {
    /// Both sums, as vectors.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> [f32x16<S>; 2] {
        [f32x16::from_slice(simd, &self.0[0]), f32x16::from_slice(simd, &self.0[1])]
    }

    /// Both sums of one column, among the sums of a panel's groups.
    #[inline(always)]
    pub fn get_column(groups: &[Self], column: usize) -> [f32; 2] {
        let Self([first, second]) = &groups[column / LANES];
        [first[column % LANES], second[column % LANES]]
    }
}

/// The sums over each column of `panel`, group by group.
pub fn compute_column_sums(panel: &Panel, runs: &Runs) -> Vec<WeightedSums> {
    let mut sums = vec![WeightedSums::default(); panel.group_count()];
    dispatch!(Level::new(), simd => {
        for (group, sums) in sums.iter_mut().enumerate() {
            for (run, &weights) in runs.weights.iter().enumerate() {
                let mut count = u32x16::splat(simd, 0);
                for words in &panel.get_group(group)[runs.get_start_word_index(run)..runs.ends[run]] {
                    count += u32x16::from_slice(simd, &words.0).count_ones();
                }
                add_weighted(simd, sums, count, weights);
            }
        }
    });
    sums
}

/// The sums over `a & b`, for each column `a` in `lefts` of `left` and `b` in `groups` of `right`.
///
/// `lefts` starts and ends at multiples of [`LEFT_BLOCK_WIDTH`]. The sums of left `i` and group `g`, counted
/// from the start of their ranges, go to `out[g * lefts.len() + i]`.
pub fn compute_joint_sums(
    level: Level,
    runs: &Runs,
    (left, lefts): (&Panel, Range<usize>),
    (right, groups): (&Panel, Range<usize>),
    out: &mut [WeightedSums],
) {
    assert!(lefts.start.is_multiple_of(LEFT_BLOCK_WIDTH) && lefts.end.is_multiple_of(LEFT_BLOCK_WIDTH));
    let out = &mut out[..lefts.len() * groups.len()];
    out.fill(WeightedSums::default());
    let word_count = runs.position_count() / 32;
    dispatch!(level, simd => {
        let mut first_run = 0;
        for segment_start in (0..word_count).step_by(SEGMENT_WORD_COUNT) {
            while runs.ends[first_run] <= segment_start {
                first_run += 1;
            }
            let segment = segment_start..word_count.min(segment_start + SEGMENT_WORD_COUNT);
            for (group, out) in groups.clone().zip(out.chunks_exact_mut(lefts.len().max(1))) {
                for (first, out) in lefts.clone().step_by(LEFT_BLOCK_WIDTH).zip(out.as_chunks_mut::<LEFT_BLOCK_WIDTH>().0) {
                    let (a, b) = (left.get_group(first / LANES), right.get_group(group));
                    let mut start = segment.start;
                    for (&end, &weights) in runs.ends[first_run..].iter().zip(&runs.weights[first_run..]) {
                        let end = end.min(segment.end);
                        let counts = count_block(simd, &a[start..end], first % LANES / LEFT_BLOCK_WIDTH, &b[start..end]);
                        for index in 0..LEFT_BLOCK_WIDTH {
                            add_weighted(simd, &mut out[index], counts[index], weights);
                        }
                        start = end;
                        if end == segment.end {
                            break;
                        }
                    }
                }
            }
        }
    });
}

/// The ranges of positions whose counts [`compute_joint_sums`] weights and adds, in its order, with
/// their weights. Another kernel that adds the same terms in this order rounds identically.
pub fn list_summation_spans(runs: &Runs) -> Vec<(Range<usize>, [f32; 2])> {
    let mut spans = Vec::new();
    for (run, &weights) in runs.weights.iter().enumerate() {
        let mut start = runs.get_start_word_index(run);
        while start < runs.ends[run] {
            let end = runs.ends[run].min((start + 1).next_multiple_of(SEGMENT_WORD_COUNT));
            spans.push((32 * start..32 * end, weights));
            start = end;
        }
    }
    spans
}

/// Adds `count` times each of `weights` to `sums`. A fused multiply-add would round differently on CPUs
/// that lack it.
#[inline(always)]
fn add_weighted<S: Simd>(simd: S, sums: &mut WeightedSums, count: u32x16<S>, weights: [f32; 2]) {
    let count: f32x16<S> = count.cast_signed().to_float();
    let [first, second] = sums.load(simd);
    (first + count * weights[0]).store_slice(&mut sums.0[0]);
    (second + count * weights[1]).store_slice(&mut sums.0[1]);
}

/// Counts each column in one `half` of the group `a` against every column of the group `b`.
#[inline(always)]
fn count_block<S: Simd>(
    simd: S,
    a: &[WordGroup],
    half: usize,
    b: &[WordGroup],
) -> [u32x16<S>; LEFT_BLOCK_WIDTH] {
    let mut counts = [u32x16::splat(simd, 0); LEFT_BLOCK_WIDTH];
    let first = half % 2 * LEFT_BLOCK_WIDTH;
    if needs_lookup_popcount(simd.level()) {
        // Sixteen registers hold the counters of four columns.
        for (a, b) in a.chunks(MAX_BYTE_COUNTER_WORDS).zip(b.chunks(MAX_BYTE_COUNTER_WORDS)) {
            for offset in [0, 4] {
                let bytes = count_bytes(simd, a, first + offset, b);
                for index in 0..4 {
                    counts[offset + index] += bytes[index].pairwise_widening_add().pairwise_widening_add();
                }
            }
        }
    } else {
        for (a, b) in a.iter().zip(b) {
            let b = u32x16::from_slice(simd, &b.0);
            for (index, count) in counts.iter_mut().enumerate() {
                *count += (b & a.0[first + index]).count_ones();
            }
        }
    }
    counts
}

/// Whether the instruction set has a byte shuffle but no vector population count.
#[inline(always)]
fn needs_lookup_popcount(level: Level) -> bool {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) | Level::Sse4_2(_) => true,
        _ => false,
    }
}

/// Counts by looking up nibbles. Splitting `b` once for four columns leaves six operations a vector,
/// as few as carry-save adders need, and with nothing to flush at the end of a short run.
#[inline(always)]
fn count_bytes<S: Simd>(simd: S, a: &[WordGroup], first: usize, b: &[WordGroup]) -> [u8x64<S>; 4] {
    const NIBBLE_POPCOUNTS: [u8; 64] = {
        let (mut ones, mut index) = ([0; 64], 0);
        while index < 64 {
            ones[index] = (index % 16).count_ones() as u8;
            index += 1;
        }
        ones
    };
    let table = u8x64::from_slice(simd, &NIBBLE_POPCOUNTS);
    let mut counts = [u8x64::splat(simd, 0); 4];
    for (a, b) in a.iter().zip(b) {
        let b = u32x16::from_slice(simd, &b.0);
        let (low, high) = (b & 0x0f0f_0f0f, (b >> 4) & 0x0f0f_0f0f);
        for (index, count) in counts.iter_mut().enumerate() {
            let a = u32x16::splat(simd, a.0[first + index]);
            *count += table.swizzle_dyn_within_blocks((low & a).to_bytes());
            *count += table.swizzle_dyn_within_blocks((high & (a >> 4)).to_bytes());
        }
    }
    counts
}
