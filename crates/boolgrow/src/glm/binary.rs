//! Logistic regression.

use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;

use super::design::Design;
use super::family::{Family, GlmFit, MIN_INTERCEPT_COUNT, has_fractional_weights};
use crate::Bits;
use crate::numeric::{exp, gather_rows, ln, sum_blockwise, sum_by_group};

/// The likelihood of a binary response, with a logit link.
#[derive(Clone, Debug)]
pub struct Binary {
    /// The weight of the cases in each row. An aggregated row has both cases and controls.
    cases: Vec<f64>,
    /// The total weight of each row.
    trials: Vec<f64>,
    is_weighted: bool,
    has_fractional_weights: bool,
    observation_count: f64,
}

impl Binary {
    /// The family whose cases are the rows set in `response`, with optional row `weights`.
    pub fn new(response: &Bits, weights: Option<&[f64]>) -> Self {
        let trials = weights.map_or_else(|| vec![1.0; response.len()], <[f64]>::to_vec);
        Self {
            cases: response
                .iter()
                .zip(&trials)
                .map(|(is_case, weight)| f64::from(is_case) * weight)
                .collect(),
            is_weighted: weights.is_some(),
            has_fractional_weights: has_fractional_weights(weights),
            observation_count: trials.iter().sum(),
            trials,
        }
    }

    /// The family whose per-row columns are those of this family after `transform`.
    fn map_columns(&self, transform: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let (cases, trials) = (transform(&self.cases), transform(&self.trials));
        Self { observation_count: trials.iter().sum(), cases, trials, ..*self }
    }
}

/// `ln(1 + e^eta)`.
#[inline(always)]
fn softplus(eta: f64) -> f64 {
    eta.max(0.0) + ln(1.0 + exp(-eta.abs()))
}

impl Family for Binary {
    fn rows(&self) -> usize {
        self.cases.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        2.0 * dispatch!(Level::new(), _ => sum_blockwise(self.rows(), #[inline(always)] |rows, terms| {
            let (eta, cases, trials) = (&eta[rows.clone()], &self.cases[rows.clone()], &self.trials[rows.clone()]);
            let (residual, variance) = (&mut residual[rows.clone()], &mut variance[rows]);
            for i in 0..terms.len() {
                // The odds and counts are those of the less probable class, to avoid cancellation if it is rare.
                let odds = exp(-eta[i].abs());
                let max_probability = 1.0 / (1.0 + odds);
                let (sign, observed) = if eta[i] > 0.0 { (-1.0, trials[i] - cases[i]) } else { (1.0, cases[i]) };
                let expected = trials[i] * odds * max_probability;
                residual[i] = sign * (observed - expected);
                variance[i] = expected * max_probability;
                terms[i] = observed * eta[i].abs() + trials[i] * ln(1.0 + odds);
            }
        }))
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        Box::new(self.map_columns(|values| gather_rows(values, rows)))
    }

    fn get_initial_intercepts(&self) -> Vec<f64> {
        let case_count: f64 = self.cases.iter().sum();
        let control_count = self.observation_count - case_count;
        vec![ln(case_count.max(MIN_INTERCEPT_COUNT) / control_count.max(MIN_INTERCEPT_COUNT))]
    }

    fn observation_count(&self) -> f64 {
        self.observation_count
    }

    fn weights(&self) -> Option<&[f64]> {
        self.is_weighted.then_some(&self.trials)
    }

    fn compute_shift_gains(
        &self,
        eta: &[f64],
        _residual: &[f64],
        _variance: &[f64],
        shifts: &[f64],
        signs: &[f64],
        gains: &mut [f64],
    ) {
        let (row_count, shift) = (gains.len(), shifts[0]);
        let (eta, signs) = (&eta[..row_count], &signs[..row_count]);
        let (cases, trials) = (&self.cases[..row_count], &self.trials[..row_count]);
        dispatch!(Level::new(), _ => {
            for i in 0..row_count {
                let change = signs[i] * shift;
                gains[i] = 2.0 * (cases[i] * change - trials[i] * (softplus(eta[i] + change) - softplus(eta[i])));
            }
        });
    }

    fn aggregate_rows(&self, pattern_indices: &[u32], pattern_count: usize) -> Option<Box<dyn Family>> {
        let sums =
            self.map_columns(|values| sum_by_group(values.iter().copied(), pattern_indices, pattern_count));
        Some(Box::new(Self { is_weighted: true, ..sums }))
    }

    fn may_have_heavy_tails(&self) -> bool {
        self.has_fractional_weights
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
        let mut adjustments = design.compute_quadratic_forms(covariance.as_view());
        for (adjustment, (variance, eta)) in adjustments.iter_mut().zip(fit.variance.iter().zip(&fit.eta)) {
            *adjustment *= variance * (0.5 - 1.0 / (1.0 + exp(-eta)));
        }
        design.multiply_transposed(&adjustments)
    }
}
