//! Least squares.

use fearless_simd::{Level, dispatch};

use super::family::Family;
use crate::numeric::{dot, gather_rows, ln, sum_blockwise, sum_by_group};

/// A fit that leaves less than this fraction of the total sum of squares is perfect.
const PERFECT_FIT_TOLERANCE: f64 = 1e-12;

/// Residuals below this fraction of the mean response are rounding error.
const RELATIVE_ROUNDING_ERROR: f64 = 16.0 * f64::EPSILON;

/// The lower bound on a sum of squares, which keeps the loss of a response of zeros finite.
const MIN_SUM_OF_SQUARES: f64 = 1e-290;

/// The likelihood of a normal response with unknown variance. Its deviance is the residual sum of squares.
#[derive(Clone, Debug)]
pub struct Linear {
    response: Vec<f64>,
    weights: Vec<f64>,
    is_weighted: bool,
    observation_count: f64,
    mean: f64,
    /// The sum of squares within aggregated rows.
    within_sum_of_squares: f64,
    /// Smaller sums of squares are rounding error, and all have the same loss.
    min_sum_of_squares: f64,
}

impl Linear {
    /// The family of `response`, with optional row `weights`.
    pub fn new(response: &[f64], weights: Option<&[f64]>) -> Self {
        Self::from_columns(response.to_vec(), weights.map(<[f64]>::to_vec))
    }

    fn from_columns(response: Vec<f64>, weights: Option<Vec<f64>>) -> Self {
        let is_weighted = weights.is_some();
        let weights = weights.unwrap_or_else(|| vec![1.0; response.len()]);
        let observation_count: f64 = weights.iter().sum();
        let mean = dot(&response, &weights) / observation_count.max(f64::MIN_POSITIVE);
        let total_sum_of_squares: f64 =
            response.iter().zip(&weights).map(|(y, weight)| weight * (y - mean).powi(2)).sum();
        let min_sum_of_squares = (PERFECT_FIT_TOLERANCE * total_sum_of_squares)
            .max(observation_count * (RELATIVE_ROUNDING_ERROR * mean).powi(2))
            .max(MIN_SUM_OF_SQUARES);
        Self {
            response,
            weights,
            is_weighted,
            observation_count,
            mean,
            within_sum_of_squares: 0.0,
            min_sum_of_squares,
        }
    }
}

impl Family for Linear {
    fn rows(&self) -> usize {
        self.response.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        variance.copy_from_slice(&self.weights);
        let sum_of_squares = dispatch!(Level::new(), _ => sum_blockwise(self.rows(), #[inline(always)] |rows, terms| {
            let (eta, response) = (&eta[rows.clone()], &self.response[rows.clone()]);
            let (weights, residual) = (&self.weights[rows.clone()], &mut residual[rows]);
            for i in 0..terms.len() {
                let error = response[i] - eta[i];
                residual[i] = weights[i] * error;
                terms[i] = residual[i] * error;
            }
        }));
        self.within_sum_of_squares + sum_of_squares
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        let weights = self.weights().map(|weights| gather_rows(weights, rows));
        Box::new(Self::from_columns(gather_rows(&self.response, rows), weights))
    }

    fn get_initial_intercepts(&self) -> Vec<f64> {
        vec![self.mean]
    }

    fn observation_count(&self) -> f64 {
        self.observation_count
    }

    fn weights(&self) -> Option<&[f64]> {
        self.is_weighted.then_some(&self.weights)
    }

    fn compute_loss(&self, deviance: f64) -> f64 {
        self.observation_count * ln(self.estimate_dispersion(deviance))
    }

    fn estimate_dispersion(&self, deviance: f64) -> f64 {
        deviance.max(self.min_sum_of_squares) / self.observation_count.max(f64::MIN_POSITIVE)
    }

    fn is_quadratic(&self) -> bool {
        true
    }

    fn may_have_heavy_tails(&self) -> bool {
        true
    }

    fn aggregate_rows(&self, pattern_indices: &[u32], pattern_count: usize) -> Option<Box<dyn Family>> {
        let rows = self.response.iter().zip(&self.weights);
        let weights = sum_by_group(self.weights.iter().copied(), pattern_indices, pattern_count);
        let deviations = rows.clone().map(|(y, weight)| weight * (y - self.mean));
        let mut means = sum_by_group(deviations, pattern_indices, pattern_count);
        for (mean, weight) in means.iter_mut().zip(&weights) {
            *mean = self.mean + *mean / weight.max(f64::MIN_POSITIVE);
        }
        let within_patterns: f64 = rows
            .zip(pattern_indices)
            .map(|((y, weight), &pattern)| weight * (y - means[pattern as usize]).powi(2))
            .sum();
        let within_sum_of_squares = self.within_sum_of_squares + within_patterns;
        Some(Box::new(Self { response: means, weights, is_weighted: true, within_sum_of_squares, ..*self }))
    }
}
