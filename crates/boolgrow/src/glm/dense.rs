//! Maximum likelihood on a design matrix that holds all rows.

use nalgebra::DMatrix;

use super::design::Design;
use super::family::{Family, GlmFit};
use super::newton::{Evaluation, MAX_PREDICTOR_CHANGE, NewtonIteration, NewtonSettings};
use crate::numeric::{compute_max_norm, dot};

/// Minimises `deviance + ridge · |coefficients|²` by damped Newton steps, until the next step would
/// reduce the loss of `family` by less than `tolerance`.
///
/// `design` includes any intercept, and `start` is padded with zeros. Without a ridge, an aliased column
/// keeps its starting coefficient. A quadratic family ignores `ridge`: it cannot separate, and the result
/// would depend on the mean of the response.
///
/// ```
/// use boolgrow::family::{Binary, Design, newton};
///
/// let family = Binary::new(&[true, true, true, false].into_iter().collect(), None);
/// let mut design = Design::new(4);
/// design.push([1.0; 4]);
/// let fit = newton(&family, &design, &[], 0.0, 1e-16);
/// assert!((fit.coefficients[0] - 3f64.ln()).abs() < 1e-7);
/// ```
pub fn newton(family: &dyn Family, design: &Design, start: &[f64], ridge: f64, tolerance: f64) -> GlmFit {
    let ridge = if family.is_quadratic() { 0.0 } else { ridge };
    let settings = NewtonSettings { ridge, tolerance };
    let mut coefficients = start.to_vec();
    coefficients.resize(design.column_count() * family.predictor_count(), 0.0);
    let warm_fit = fit_from_start(family, design, coefficients, settings);
    if warm_fit.converged || start.iter().all(|&coefficient| coefficient == 0.0) {
        return warm_fit;
    }
    let cold_fit = fit_from_start(family, design, vec![0.0; warm_fit.coefficients.len()], settings);
    let compute_objective = |fit: &GlmFit| fit.deviance + ridge * dot(&fit.coefficients, &fit.coefficients);
    if compute_objective(&warm_fit) <= compute_objective(&cold_fit) { warm_fit } else { cold_fit }
}

fn fit_from_start(family: &dyn Family, design: &Design, start: Vec<f64>, settings: NewtonSettings) -> GlmFit {
    let mut fit = GlmFit::from_coefficients(family, design, start);
    let mut iteration = NewtonIteration::new(std::mem::take(&mut fit.coefficients), settings);
    let mut evaluation = DenseEvaluation { family, design, eta_step: vec![0.0; fit.eta.len()], fit };
    while let Some(multiple) = iteration.advance(&mut evaluation) {
        evaluation.move_along_step(multiple);
    }
    let converged = iteration.has_converged();
    GlmFit { coefficients: iteration.into_coefficients(), converged, ..evaluation.fit }
}

/// The likelihood of all rows, whose linear predictors are updated in place during a line search.
struct DenseEvaluation<'a> {
    family: &'a dyn Family,
    design: &'a Design,
    /// The deviance and the values of the rows. The iteration holds the coefficients.
    fit: GlmFit,
    /// The change of the linear predictors over a full step.
    eta_step: Vec<f64>,
}

impl DenseEvaluation<'_> {
    fn move_along_step(&mut self, multiple: f64) {
        let fit = &mut self.fit;
        fit.eta.iter_mut().zip(&self.eta_step).for_each(|(eta, change)| *eta += multiple * change);
        fit.deviance = self.family.evaluate(&fit.eta, &mut fit.residual, &mut fit.variance);
    }
}

impl Evaluation for DenseEvaluation<'_> {
    const HAS_LAZY_INFORMATION: bool = true;

    fn get_deviance(&self) -> f64 {
        self.fit.deviance
    }

    fn get_dispersion(&self) -> f64 {
        self.family.estimate_dispersion(self.fit.deviance)
    }

    fn is_quadratic(&self) -> bool {
        self.family.is_quadratic()
    }

    fn take_gradient(&mut self) -> Vec<f64> {
        self.design.multiply_transposed(&self.fit.residual)
    }

    fn take_information(&mut self) -> Option<DMatrix<f64>> {
        Some(self.family.compute_information(self.design, &self.fit.eta, &self.fit.variance))
    }

    fn prepare_step(&mut self, step: &[f64]) -> f64 {
        self.design.predict(step, &mut self.eta_step);
        if self.is_quadratic() || !self.eta_step.iter().any(|change| change.abs() > MAX_PREDICTOR_CHANGE) {
            return 1.0;
        }
        MAX_PREDICTOR_CHANGE / compute_max_norm(&self.eta_step)
    }
}
