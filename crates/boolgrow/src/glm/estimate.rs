//! The coefficients that are reported: maximum likelihood estimates, or Firth's under separation.

use super::dense::newton;
use super::design::Design;
use super::family::{Family, GlmFit};
use super::subsample::compute_warm_start;
use crate::numeric::{Cholesky, dot};

/// The tolerance of the fit after which one more Newton step tests for separation.
const SEPARATION_TEST_TOLERANCE: f64 = 1e-7;

/// That step changes the linear predictors by about 1 under separation, and by far less than this otherwise.
const SEPARATION_THRESHOLD: f64 = 0.1;

/// The ridge and the tolerance of the fit from which Firth's method starts.
const FIRTH_START_RIDGE: f64 = 0.05;
const FIRTH_START_TOLERANCE: f64 = 0.01;

const MAX_FIRTH_STEP_COUNT: usize = 200;

/// The number of step lengths, each half the previous, that the line search of Firth's method tries.
const MAX_FIRTH_TRIAL_COUNT: i32 = 12;

/// Firth's method stops at a Newton decrement below this multiple of the square root of its objective.
const FIRTH_TOLERANCE: f64 = 1e-11;

/// The fraction of the predicted reduction that a step of Firth's method must achieve (Armijo's condition).
const SUFFICIENT_DECREASE_FRACTION: f64 = 0.6;

/// A fitted regression and the method that produced it.
pub(crate) struct Estimate {
    pub fit: GlmFit,
    /// Whether the coefficients maximise Firth's penalised likelihood.
    pub is_firth: bool,
}

/// The coefficients of the null model in `design`, whose first column is any intercept.
pub(crate) fn get_null_coefficients(family: &dyn Family, design: &Design) -> Vec<f64> {
    let mut coefficients = vec![0.0; design.column_count() * family.predictor_count()];
    let intercepts = coefficients.iter_mut().step_by(design.column_count().max(1));
    intercepts.zip(family.get_initial_intercepts()).for_each(|(intercept, initial)| *intercept = initial);
    coefficients
}

/// For each column of `design`, whether it is a linear combination of the earlier columns.
pub(crate) fn find_aliased_columns(family: &dyn Family, design: &Design) -> Vec<bool> {
    let null_fit = GlmFit::from_coefficients(family, design, get_null_coefficients(family, design));
    let factor = factor_information(family, design, &null_fit);
    (0..design.column_count()).map(|column| factor.is_aliased(column)).collect()
}

/// The maximum likelihood estimate if it is finite, and otherwise Firth's. No column of `design` may be
/// [aliased](find_aliased_columns).
pub(crate) fn estimate_coefficients(family: &dyn Family, design: &Design) -> Estimate {
    let start = compute_warm_start(family, design, &get_null_coefficients(family, design));
    if !family.can_separate() {
        return Estimate { fit: newton(family, design, &start, 0.0, 0.0), is_firth: false };
    }
    let fit = newton(family, design, &start, 0.0, SEPARATION_TEST_TOLERANCE);
    let factor = factor_information(family, design, &fit);
    let mut step = design.multiply_transposed(&fit.residual);
    factor.solve(&mut step);
    let mut eta_step = vec![0.0; fit.eta.len()];
    design.predict(&step, &mut eta_step);
    if factor.is_singular() || eta_step.iter().any(|change| change.abs() > SEPARATION_THRESHOLD) {
        return Estimate { fit: fit_firth(family, design, &start), is_firth: true };
    }
    let coefficients = step.iter().zip(&fit.coefficients).map(|(change, value)| change + value).collect();
    Estimate { fit: GlmFit::from_coefficients(family, design, coefficients), is_firth: false }
}

/// The Cholesky factor of the information at `fit`.
pub(crate) fn factor_information(family: &dyn Family, design: &Design, fit: &GlmFit) -> Cholesky {
    Cholesky::new(family.compute_information(design, &fit.eta, &fit.variance))
}

/// A fit with its value of Firth's objective.
struct FirthIterate {
    fit: GlmFit,
    factor: Cholesky,
    /// The deviance minus the log determinant of the information. It is infinite if that is singular.
    objective: f64,
}

impl FirthIterate {
    fn new(family: &dyn Family, design: &Design, fit: GlmFit) -> Self {
        let factor = factor_information(family, design, &fit);
        let objective = if factor.is_singular() {
            f64::INFINITY
        } else {
            fit.deviance - factor.compute_log_determinant()
        };
        Self { fit, factor, objective }
    }

    /// The iterate after one modified scoring step, or `None` at convergence or if the line search fails.
    fn take_step(&self, family: &dyn Family, design: &Design) -> Option<Self> {
        let mut gradient =
            family.compute_jeffreys_gradient(design, &self.fit, &self.factor.compute_inverse());
        let scores = design.multiply_transposed(&self.fit.residual);
        gradient.iter_mut().zip(scores).for_each(|(derivative, score)| *derivative += score);
        let mut step = gradient.clone();
        self.factor.solve(&mut step);
        let decrement = dot(&gradient, &step);
        if decrement < FIRTH_TOLERANCE * (1.0 + self.objective.abs()).sqrt() {
            return None;
        }
        // The step ignores the curvature of the prior, which equals that of a covariate pattern with one
        // row, so the full step is often too long.
        for halving_count in 0..MAX_FIRTH_TRIAL_COUNT {
            let length = 0.5f64.powi(halving_count);
            let moved =
                self.fit.coefficients.iter().zip(&step).map(|(value, change)| value + length * change);
            let trial = Self::new(family, design, GlmFit::from_coefficients(family, design, moved.collect()));
            if trial.objective <= self.objective - SUFFICIENT_DECREASE_FRACTION * length * decrement {
                return Some(trial);
            }
        }
        None
    }
}

/// Maximises the likelihood times the Jeffreys prior, the square root of the information's determinant.
fn fit_firth(family: &dyn Family, design: &Design, start: &[f64]) -> GlmFit {
    let ridge_fit = newton(family, design, start, FIRTH_START_RIDGE, FIRTH_START_TOLERANCE);
    let mut iterate = FirthIterate::new(family, design, ridge_fit);
    for _ in 0..MAX_FIRTH_STEP_COUNT {
        let Some(next) = iterate.take_step(family, design) else { break };
        iterate = next;
    }
    iterate.fit
}
