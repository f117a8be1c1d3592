//! The summary of a risk set that one slice of a Cox stratum passes to the later slices.

use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;

use super::design::Design;
use super::family::Family;
use crate::numeric::{dot, exp, find_max, ln};

/// The statistics through which some rows enter a partial likelihood, at the times when they are at risk
/// and have no event. A row's risk is `weight * exp(eta)`.
#[derive(Clone)]
pub(super) struct RiskSetSummary {
    pub log_total_risk: f64,
    /// The risk-weighted mean of each column of the design.
    pub means: Vec<f64>,
    /// The risk-weighted covariance of the columns, if it was requested.
    pub covariance: Option<DMatrix<f64>>,
}

impl RiskSetSummary {
    /// The summary at `coefficients` of the rows of `slice` and `design`, except the first, which is the
    /// placeholder of [`Family::split_into_slices`].
    pub fn from_slice(
        slice: &dyn Family,
        design: &Design,
        coefficients: &[f64],
        needs_covariance: bool,
    ) -> Self {
        let mut risks = vec![0.0; design.row_count()];
        design.predict(coefficients, &mut risks);
        let max_eta = find_max(risks.iter().copied());
        dispatch!(Level::new(), _ => risks.iter_mut().for_each(|risk| *risk = exp(*risk - max_eta)));
        risks.iter_mut().zip(slice.weights().unwrap_or_default()).for_each(|(risk, weight)| *risk *= weight);
        risks[0] = 0.0;
        let total_risk = risks.iter().sum::<f64>().max(f64::MIN_POSITIVE);

        // Subtracting the first row gives a constant column its exact mean and a variance of exactly 0.
        let mut shifted = Design::with_capacity(design.row_count(), design.column_count());
        design.columns().for_each(|column| shifted.push(column.iter().map(|x| x - column[0])));
        let shifted_means = Vec::from_iter(shifted.columns().map(|column| dot(column, &risks) / total_risk));
        Self {
            log_total_risk: max_eta + ln(total_risk),
            means: design.columns().zip(&shifted_means).map(|(column, mean)| column[0] + mean).collect(),
            covariance: needs_covariance
                .then(|| shifted.compute_gram(&risks) / total_risk - compute_outer_product(&shifted_means)),
        }
    }

    /// The summary of the union of these rows and those of `other`.
    pub fn merge(&self, other: &Self) -> Self {
        let max_log_risk = self.log_total_risk.max(other.log_total_risk);
        let [risk, other_risk] = [self, other].map(|summary| exp(summary.log_total_risk - max_log_risk));
        let total_risk = risk + other_risk;
        let (fraction, other_fraction) = (risk / total_risk, other_risk / total_risk);
        let deltas = Vec::from_iter(self.means.iter().zip(&other.means).map(|(mean, other)| other - mean));
        let covariances = self.covariance.as_ref().zip(other.covariance.as_ref());
        Self {
            log_total_risk: max_log_risk + ln(total_risk),
            means: self
                .means
                .iter()
                .zip(&deltas)
                .map(|(mean, delta)| mean + other_fraction * delta)
                .collect(),
            covariance: covariances.map(|(covariance, other)| {
                (covariance + compute_outer_product(&deltas) * other_fraction) * fraction
                    + other * other_fraction
            }),
        }
    }

    /// The summary of no rows, with the dimensions of this one.
    pub fn to_empty(&self) -> Self {
        Self { log_total_risk: f64::NEG_INFINITY, ..self.clone() }
    }
}

fn compute_outer_product(values: &[f64]) -> DMatrix<f64> {
    DMatrix::from_fn(values.len(), values.len(), |i, j| values[i] * values[j])
}
