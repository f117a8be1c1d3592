//! Poisson regression, and exponential survival regression, which has the same likelihood.

use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;

use super::design::Design;
use super::family::{Family, GlmFit, MIN_INTERCEPT_COUNT};
use crate::numeric::{exp, gather_rows, ln, sum_blockwise, sum_by_group};

/// A null deviance below this fraction of the total count is rounding error, and implies no overdispersion.
const MIN_RELATIVE_NULL_DEVIANCE: f64 = 1e-9;

/// The likelihood of counts with a log link. Its loss corrects for overdispersion.
#[derive(Clone, Debug)]
pub struct Poisson {
    /// The count and the exposure of each row, both multiplied by its weight.
    counts: Vec<f64>,
    exposures: Vec<f64>,
    weights: Vec<f64>,
    is_weighted: bool,
    observation_count: f64,
    /// Minus twice the log-likelihood of the saturated model, without the terms that are constant in `eta`.
    saturated_deviance: f64,
    /// Whether the deviance is relative to the saturated model, as is usual for counts but not for survival.
    subtracts_saturated: bool,
    /// The estimated dispersion per unit of residual deviance.
    dispersion_per_deviance: f64,
}

impl Poisson {
    /// The family of `counts` whose expected values are `exposures * e^eta`, with optional row `weights`.
    pub fn new(counts: &[f64], exposures: Option<&[f64]>, weights: Option<&[f64]>) -> Self {
        let ones = vec![1.0; counts.len()];
        let apply_weights = |values: &[f64]| {
            values.iter().zip(weights.unwrap_or(&ones)).map(|(x, weight)| x * weight).collect()
        };
        let (counts, exposures) = (apply_weights(counts), apply_weights(exposures.unwrap_or(&ones)));
        Self::from_columns(counts, exposures, weights.map_or(ones, <[f64]>::to_vec), weights.is_some())
    }

    /// The family of follow-up `times` and `events` under the constant hazard `e^eta`. Its deviance is minus
    /// twice the log-likelihood.
    pub fn exponential(times: &[f64], events: &[f64], weights: Option<&[f64]>) -> Self {
        Self { subtracts_saturated: false, ..Self::new(events, Some(times), weights) }
    }

    fn from_columns(counts: Vec<f64>, exposures: Vec<f64>, weights: Vec<f64>, is_weighted: bool) -> Self {
        let total_count = counts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let rate = total_count / exposures.iter().sum::<f64>();
        let (mut saturated_deviance, mut sum_of_squares) = (0.0, 0.0);
        for ((&count, exposure), weight) in counts.iter().zip(&exposures).zip(&weights) {
            saturated_deviance += if count > 0.0 { 2.0 * count * (1.0 - ln(count / exposure)) } else { 0.0 };
            sum_of_squares += (count - rate * exposure).powi(2) / weight.max(f64::MIN_POSITIVE);
        }
        // The deviance alone underestimates the dispersion of small counts, and overestimates that of survival
        // times. It is therefore scaled to match the variance of the score under the null model.
        let null_deviance = 2.0 * total_count * (1.0 - ln(rate.max(f64::MIN_POSITIVE))) - saturated_deviance;
        let dispersion_per_deviance = if null_deviance > MIN_RELATIVE_NULL_DEVIANCE * total_count {
            sum_of_squares / total_count / null_deviance
        } else {
            0.0
        };
        Self {
            observation_count: weights.iter().sum(),
            counts,
            exposures,
            weights,
            is_weighted,
            saturated_deviance,
            subtracts_saturated: true,
            dispersion_per_deviance,
        }
    }

    /// `deviance` relative to the saturated model.
    fn get_residual_deviance(&self, deviance: f64) -> f64 {
        if self.subtracts_saturated { deviance } else { deviance - self.saturated_deviance }
    }
}

impl Family for Poisson {
    fn rows(&self) -> usize {
        self.counts.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        let half_deviance = dispatch!(Level::new(), _ => sum_blockwise(self.rows(), #[inline(always)] |rows, terms| {
            let (eta, counts) = (&eta[rows.clone()], &self.counts[rows.clone()]);
            let exposures = &self.exposures[rows.clone()];
            let (residual, variance) = (&mut residual[rows.clone()], &mut variance[rows]);
            for i in 0..terms.len() {
                variance[i] = exposures[i] * exp(eta[i]);
                residual[i] = counts[i] - variance[i];
                terms[i] = variance[i] - counts[i] * eta[i];
            }
        }));
        2.0 * half_deviance - if self.subtracts_saturated { self.saturated_deviance } else { 0.0 }
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        let [counts, exposures, weights] =
            [&self.counts, &self.exposures, &self.weights].map(|column| gather_rows(column, rows));
        Box::new(Self {
            subtracts_saturated: self.subtracts_saturated,
            ..Self::from_columns(counts, exposures, weights, self.is_weighted)
        })
    }

    fn get_initial_intercepts(&self) -> Vec<f64> {
        vec![
            ln(self.counts.iter().sum::<f64>().max(MIN_INTERCEPT_COUNT) / self.exposures.iter().sum::<f64>()),
        ]
    }

    fn observation_count(&self) -> f64 {
        self.observation_count
    }

    fn weights(&self) -> Option<&[f64]> {
        self.is_weighted.then_some(&self.weights)
    }

    fn compute_loss(&self, deviance: f64) -> f64 {
        match self.estimate_dispersion(deviance) {
            dispersion if dispersion > 1.0 => (1.0 + ln(dispersion)) / self.dispersion_per_deviance,
            _ => self.get_residual_deviance(deviance),
        }
    }

    fn estimate_dispersion(&self, deviance: f64) -> f64 {
        (self.dispersion_per_deviance * self.get_residual_deviance(deviance)).max(1.0)
    }

    fn may_have_heavy_tails(&self) -> bool {
        true
    }

    fn compute_shift_gains(
        &self,
        _eta: &[f64],
        _residual: &[f64],
        variance: &[f64],
        shifts: &[f64],
        signs: &[f64],
        gains: &mut [f64],
    ) {
        let (row_count, shift) = (gains.len(), shifts[0]);
        let (expected, signs, counts) =
            (&variance[..row_count], &signs[..row_count], &self.counts[..row_count]);
        dispatch!(Level::new(), _ => {
            for i in 0..row_count {
                gains[i] = 2.0 * (counts[i] * signs[i] * shift - expected[i] * (exp(signs[i] * shift) - 1.0));
            }
        });
    }

    fn aggregate_rows(&self, pattern_indices: &[u32], pattern_count: usize) -> Option<Box<dyn Family>> {
        let [counts, exposures, weights] = [&self.counts, &self.exposures, &self.weights]
            .map(|column| sum_by_group(column.iter().copied(), pattern_indices, pattern_count));
        Some(Box::new(Self { counts, exposures, weights, is_weighted: true, ..*self }))
    }

    fn can_separate(&self) -> bool {
        true
    }

    fn compute_jeffreys_gradient(
        &self,
        design: &Design,
        fit: &GlmFit,
        covariance: &DMatrix<f64>,
    ) -> Vec<f64> {
        let mut half_leverages = design.compute_quadratic_forms(covariance.as_view());
        half_leverages.iter_mut().zip(&fit.variance).for_each(|(form, variance)| *form *= variance / 2.0);
        design.multiply_transposed(&half_leverages)
    }
}
