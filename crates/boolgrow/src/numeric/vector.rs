//! Vectorised arithmetic on long columns that is bitwise the same on every CPU.
//!
//! The C library's `exp` and `ln` are neither vectorised nor reproducible, and they dominate the time of
//! a likelihood evaluation.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

/// The leading bits of ln 2, whose small multiples are exact, and the remainder.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// Adding this rounds a number to an integer, and leaves that integer in the low bits of the mantissa.
const ROUNDING_OFFSET: f64 = (3u64 << 51) as f64;

const MANTISSA_BIT_COUNT: u32 = 52;
const EXPONENT_BIAS: u64 = 1023;

/// The bound on the argument of [`exp`], which keeps the result a normal number.
const MAX_EXP_ARGUMENT: f64 = 700.0;

/// The number of partial sums. It is the same on every instruction set, and therefore so is the rounding.
const LANE_COUNT: usize = 8;

/// The number of terms that [`sum_blockwise`] buffers.
const SUM_BLOCK_LENGTH: usize = 128;

/// [`sum_by_group`] keeps several partial sums per group if the mean group size exceeds this.
const LARGE_GROUP_SIZE: usize = 64;

/// `e^x` to within a few ulps, with `x` clamped to ±700.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    // e^x = 2^exponent · e^r with |r| ≤ ln(2)/2, and the Taylor series of e^r is summed by Estrin's scheme.
    let x = x.clamp(-MAX_EXP_ARGUMENT, MAX_EXP_ARGUMENT);
    let shifted = x * std::f64::consts::LOG2_E + ROUNDING_OFFSET;
    let exponent = shifted - ROUNDING_OFFSET;
    let r = x - exponent * LN_2_HIGH - exponent * LN_2_LOW;
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let low = (1.0 / 2.0 + r * (1.0 / 6.0)) + r2 * (1.0 / 24.0 + r * (1.0 / 120.0));
    let middle = (1.0 / 720.0 + r * (1.0 / 5040.0)) + r2 * (1.0 / 40320.0 + r * (1.0 / 362_880.0));
    let high = (1.0 / 3_628_800.0 + r * (1.0 / 39_916_800.0)) + r2 * (1.0 / 479_001_600.0);
    let series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
    series * f64::from_bits(shifted.to_bits().wrapping_add(EXPONENT_BIAS) << MANTISSA_BIT_COUNT)
}

/// The natural logarithm of the positive normal number `x`, to within a few ulps.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    // x = mantissa · 2^exponent with the mantissa between √½ and √2, where the series of atanh is short.
    let offset = 1f64.to_bits() - std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let biased_exponent = x.to_bits().wrapping_add(offset) >> MANTISSA_BIT_COUNT;
    let exponent_bits = biased_exponent.wrapping_sub(EXPONENT_BIAS) << MANTISSA_BIT_COUNT;
    let mantissa = f64::from_bits(x.to_bits().wrapping_sub(exponent_bits));
    let exponent = f64::from_bits(ROUNDING_OFFSET.to_bits() | biased_exponent)
        - (ROUNDING_OFFSET + EXPONENT_BIAS as f64);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let s = z * z;
    let (s2, s4) = (s * s, (s * s) * (s * s));
    let low = (1.0 / 3.0 + s * (1.0 / 5.0)) + s2 * (1.0 / 7.0 + s * (1.0 / 9.0));
    let high = (1.0 / 11.0 + s * (1.0 / 13.0)) + s2 * (1.0 / 15.0 + s * (1.0 / 17.0));
    exponent * LN_2_HIGH + (2.0 * (z + z * s * (low + s4 * (high + s4 * (1.0 / 19.0)))) + exponent * LN_2_LOW)
}

/// The sum of `term_count` terms. `fill_terms` writes the terms of one range of indices at a time, so that
/// both their computation and their summation vectorise.
#[inline(always)]
pub(crate) fn sum_blockwise(term_count: usize, mut fill_terms: impl FnMut(Range<usize>, &mut [f64])) -> f64 {
    let mut block = [0.0; SUM_BLOCK_LENGTH];
    let mut lanes = [0.0; LANE_COUNT];
    for start in (0..term_count).step_by(block.len()) {
        let length = block.len().min(term_count - start);
        fill_terms(start..start + length, &mut block[..length]);
        let padded_length = length.next_multiple_of(LANE_COUNT);
        block[length..padded_length].fill(0.0);
        for chunk in block[..padded_length].as_chunks::<LANE_COUNT>().0 {
            for lane in 0..LANE_COUNT {
                lanes[lane] += chunk[lane];
            }
        }
    }
    lanes.iter().sum()
}

/// The dot product of `left` with each of `rights`. It loads `left` only once.
#[inline(always)]
pub(super) fn compute_dot_products<S: Simd, const N: usize>(
    simd: S,
    left: &[f64],
    rights: [&[f64]; N],
) -> [f64; N] {
    let (left_chunks, left_remainder) = left.as_chunks::<LANE_COUNT>();
    let right_chunks = rights.map(|right| &right.as_chunks::<LANE_COUNT>().0[..left_chunks.len()]);
    let mut accumulators = [f64x8::splat(simd, 0.0); N];
    for (index, chunk) in left_chunks.iter().enumerate() {
        let chunk = f64x8::from_slice(simd, chunk);
        for k in 0..N {
            accumulators[k] += chunk * f64x8::from_slice(simd, &right_chunks[k][index]);
        }
    }
    let mut sums = [0.0; N];
    for k in 0..N {
        let lanes: [f64; LANE_COUNT] = accumulators[k].into();
        sums[k] =
            ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
        for (a, b) in left_remainder.iter().zip(&rights[k][LANE_COUNT * left_chunks.len()..]) {
            sums[k] += a * b;
        }
    }
    sums
}

/// The dot product of `a` and `b`.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => compute_dot_products(simd, a, [b])[0])
}

/// The largest absolute value in `values`, or 0 if there is none. It ignores NaN.
pub(crate) fn compute_max_norm(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |norm, value| value.abs().max(norm))
}

/// The largest of `values`, or `f64::MIN` if there is none. It ignores NaN, and is faster than `f64::max`.
#[inline]
pub(crate) fn find_max(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::MIN, |max, value| if value > max { value } else { max })
}

/// The elements of `values` at `rows`, in the given order.
pub(crate) fn gather_rows<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

/// The sum of `values` in each of `group_count` groups, where `group_indices` gives each value's group.
pub(crate) fn sum_by_group(
    values: impl IntoIterator<Item = f64>,
    group_indices: &[u32],
    group_count: usize,
) -> Vec<f64> {
    // Consecutive rows are often in one group, where a single accumulator would serialise the additions.
    let lane_count = if LARGE_GROUP_SIZE * group_count < group_indices.len() { LANE_COUNT } else { 1 };
    let mut partial_sums = vec![0.0; lane_count * group_count];
    for (row, (value, &group)) in values.into_iter().zip(group_indices).enumerate() {
        partial_sums[lane_count * group as usize + (row & (lane_count - 1))] += value;
    }
    partial_sums.chunks(lane_count).map(|lanes| lanes.iter().sum()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_agree_with_the_standard_library() {
        for step in -69_000..69_000 {
            let x = f64::from(step) * 0.010_123;
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-15, "exp {x}");
            for y in [x.exp(), 1.0 + x / 1000.0] {
                assert!((ln(y) - y.ln()).abs() <= 1e-15 * y.ln().abs(), "ln {y}");
            }
        }
    }
}
