//! Row weights as planes of bits, for weighted sums in the original row order.

use fearless_simd::{Level, dispatch};

use crate::column::Bits;

/// Weights are rounded to multiples of the largest over two to this power.
const PRECISION_BITS: u32 = 11;

/// Non-negative weights, quantized and stored as one column for each binary digit.
///
/// A sum is then a dozen counts, or one if the weights are all equal, instead of a pass over floats.
#[derive(Clone, Debug)]
pub struct WeightPlanes(Vec<(f64, Bits)>);

impl WeightPlanes {
    /// Rounds `weights` in place, never a positive one to zero, and returns their planes.
    pub fn quantize(weights: &mut [f64]) -> Self {
        let mut digits = vec![0_u16; weights.len()];
        let unit = dispatch!(Level::new(), _ => {
            // Non-negative floats are ordered like their bits, whose maximum vectorises.
            let max_weight = f64::from_bits(weights.iter().map(|weight| weight.abs().to_bits()).max().unwrap_or(0));
            let unit = (max_weight / f64::from(1 << PRECISION_BITS)).max(f64::MIN_POSITIVE);
            for (weight, digits) in weights.iter_mut().zip(&mut digits) {
                let units = if *weight > 0.0 { (*weight * unit.recip()).round_ties_even().max(1.0) } else { 0.0 };
                // Adding 2^52 leaves an integer in the lowest bits.
                (*weight, *digits) = (units * unit, (units + 2f64.powi(52)).to_bits() as u16);
            }
            unit
        });
        let used_bits = digits.iter().fold(0, |used_bits, digits| used_bits | digits);
        let create_plane = |bit: u32| {
            (unit * f64::from(1 << bit), Bits::from_test(&digits, |digits| digits >> bit & 1 == 1))
        };
        Self((0..=PRECISION_BITS).filter(|bit| used_bits >> bit & 1 == 1).map(create_plane).collect())
    }

    /// The sum of the weights over the rows that are set in both columns.
    pub fn sum_and(&self, a: &Bits, b: &Bits) -> f64 {
        dispatch!(Level::new(), _ => {
            let mut sum = 0.0;
            for (weight, plane) in &self.0 {
                let mut count = 0;
                for ((a, b), plane) in a.words().iter().zip(b.words()).zip(plane.words()) {
                    count += u64::from((a & b & plane).count_ones());
                }
                sum += weight * count as f64;
            }
            sum
        })
    }
}
