//! Tail probabilities, as logarithms so that they never underflow.

use std::f64::consts::PI;

use statrs::function::erf::erfc;

use crate::numeric::{exp, ln, sum_blockwise};

/// The logarithm of the probability that a χ² with `df` degrees of freedom exceeds `statistic`.
pub(super) fn compute_ln_chi_squared_tail(statistic: f64, df: u32) -> f64 {
    if statistic <= 0.0 {
        return 0.0;
    }
    // For integer degrees of freedom the tail is e^-x times a short sum, which starts at erfc if odd.
    let x = statistic / 2.0;
    let (mut sum, mut term, mut shape) = if df.is_multiple_of(2) {
        (0.0, 1.0, 1.0)
    } else {
        (compute_scaled_erfc(x), 2.0 * (x / PI).sqrt(), 1.5)
    };
    for _ in 0..df / 2 {
        sum += term;
        term *= x / shape;
        shape += 1.0;
    }
    (ln(sum) - x).min(0.0)
}

/// `e^x erfc(√x)`.
fn compute_scaled_erfc(x: f64) -> f64 {
    if x < 400.0 {
        return exp(x) * erfc(x.sqrt());
    }
    let u = 0.5 / x;
    (1.0 - u * (1.0 - 3.0 * u * (1.0 - 5.0 * u * (1.0 - 7.0 * u)))) / (PI * x).sqrt()
}

/// A large-deviation correction for a response whose tails are heavier than a normal's.
///
/// The mean of `n` rows deviates by `d` with a probability of about `exp(-n I(d))`, where Cramér's rate
/// function `I` follows from the empirical distribution, and is `d² / 2` for a normal.
#[derive(Clone, Debug)]
pub(super) struct HeavyTailCorrection {
    /// Tangents of the rate function, as slope and intercept.
    tangents: Vec<(f64, f64)>,
}

impl HeavyTailCorrection {
    /// `None` unless standardised `values` are clearly skewed or heavy-tailed.
    pub fn estimate(values: &[f64]) -> Option<Self> {
        let row_count = values.len() as f64;
        let compute_moment =
            |power: i32| values.iter().map(|value| value.powi(power)).sum::<f64>() / row_count;
        if compute_moment(3).abs() < 3.0 * (6.0 / row_count).sqrt()
            && compute_moment(4) - 3.0 < 3.0 * (24.0 / row_count).sqrt()
        {
            return None;
        }
        let extremes = values.iter().fold([0f64; 2], |[low, high], &value| [low.min(value), high.max(value)]);
        let compute_tangent = |slope: f64| {
            let shift = slope * extremes[usize::from(slope > 0.0)];
            let sum = sum_blockwise(values.len(), |range, terms| {
                terms
                    .iter_mut()
                    .zip(&values[range])
                    .for_each(|(term, value)| *term = exp(slope * value - shift));
            });
            (slope, shift + ln(sum / row_count))
        };
        // Steps of 10% underestimate the rate by at most 0.3%, which is conservative.
        let slopes = std::iter::successors(Some(0.3 / row_count.sqrt()), |slope| Some(slope * 1.1));
        let slopes = slopes.take_while(|&slope| slope < 16.0).flat_map(|slope| [-slope, slope]);
        Some(Self { tangents: slopes.map(compute_tangent).collect() })
    }

    /// The part of the sum of squares `row_count · deviation²` that the heavy tail explains.
    pub fn compute_excess(&self, row_count: f64, deviation: f64) -> f64 {
        let rate =
            self.tangents.iter().map(|(slope, cumulant)| slope * deviation - cumulant).fold(0.0, f64::max);
        row_count * (deviation * deviation - 2.0 * rate).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ChiSquared, ContinuousCDF};

    use super::compute_ln_chi_squared_tail;

    #[test]
    fn tail_agrees_with_statrs() {
        for df in 1..=20 {
            for statistic in [0.01, 1.0, 7.0, 40.0, 300.0, 799.0, 801.0, 1300.0] {
                let expected = ChiSquared::new(f64::from(df)).unwrap().sf(statistic).ln();
                assert!(
                    (compute_ln_chi_squared_tail(statistic, df) - expected).abs() < 1e-8,
                    "{statistic} on {df}"
                );
            }
        }
    }

    #[test]
    fn tiny_tails_agree_with_r() {
        // pchisq(1e5, df, lower.tail = FALSE, log.p = TRUE)
        for (df, expected) in [(1, -50005.982264), (4, -49989.180202), (7, -49974.151478)] {
            assert!((compute_ln_chi_squared_tail(1e5, df) - expected).abs() < 1e-5, "{df}");
        }
    }
}
