//! A likelihood whose linear predictors include a fixed offset.

use nalgebra::DMatrix;

use super::design::Design;
use super::family::{Family, GlmFit};
use crate::numeric::gather_rows;

/// The family `inner`, evaluated at `eta + offset`.
pub(crate) struct OffsetFamily {
    inner: Box<dyn Family>,
    /// One value for each row and predictor, in the layout of [`Family`].
    offset: Vec<f64>,
}

impl OffsetFamily {
    pub fn new(family: &dyn Family, offset: Vec<f64>) -> Self {
        Self { inner: family.select(&Vec::from_iter(0..family.rows() as u32)), offset }
    }

    /// The linear predictors of the inner family.
    pub fn add_offset(&self, eta: &[f64]) -> Vec<f64> {
        eta.iter().zip(&self.offset).map(|(eta, offset)| eta + offset).collect()
    }

    fn shift_fit(&self, fit: &GlmFit) -> GlmFit {
        GlmFit { eta: self.add_offset(&fit.eta), ..fit.clone() }
    }
}

/// The values of `rows` in each predictor's part of `values`, which has `row_count` rows.
pub(super) fn gather_predictor_rows(values: &[f64], row_count: usize, rows: &[u32]) -> Vec<f64> {
    values.chunks(row_count.max(1)).flat_map(|predictor| gather_rows(predictor, rows)).collect()
}

// Aggregation and slicing are not forwarded, since both assume that equal design rows have equal predictors.
impl Family for OffsetFamily {
    fn rows(&self) -> usize {
        self.inner.rows()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        self.inner.evaluate(&self.add_offset(eta), residual, variance)
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        let offset = gather_predictor_rows(&self.offset, self.rows(), rows);
        Box::new(Self { inner: self.inner.select(rows), offset })
    }

    fn predictor_count(&self) -> usize {
        self.inner.predictor_count()
    }

    fn get_initial_intercepts(&self) -> Vec<f64> {
        self.inner.get_initial_intercepts()
    }

    fn observation_count(&self) -> f64 {
        self.inner.observation_count()
    }

    fn weights(&self) -> Option<&[f64]> {
        self.inner.weights()
    }

    fn get_dependent_groups(&self) -> Option<Vec<&[u32]>> {
        self.inner.get_dependent_groups()
    }

    fn compute_loss(&self, deviance: f64) -> f64 {
        self.inner.compute_loss(deviance)
    }

    fn estimate_dispersion(&self, deviance: f64) -> f64 {
        self.inner.estimate_dispersion(deviance)
    }

    fn is_quadratic(&self) -> bool {
        self.inner.is_quadratic()
    }

    fn may_have_heavy_tails(&self) -> bool {
        self.inner.may_have_heavy_tails()
    }

    fn compute_information(&self, design: &Design, eta: &[f64], variance: &[f64]) -> DMatrix<f64> {
        self.inner.compute_information(design, &self.add_offset(eta), variance)
    }

    fn compute_shift_gains(
        &self,
        eta: &[f64],
        residual: &[f64],
        variance: &[f64],
        shifts: &[f64],
        signs: &[f64],
        gains: &mut [f64],
    ) {
        self.inner.compute_shift_gains(&self.add_offset(eta), residual, variance, shifts, signs, gains);
    }

    fn can_separate(&self) -> bool {
        self.inner.can_separate()
    }

    fn compute_unit_scores(&self, design: &Design, fit: &GlmFit) -> Design {
        self.inner.compute_unit_scores(design, &self.shift_fit(fit))
    }
}
