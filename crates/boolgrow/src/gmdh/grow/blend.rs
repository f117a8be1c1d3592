//! Stacking: the convex combination of the four kinds of network that has the lowest cross-validated error.

use rayon::prelude::*;

use crate::gmdh::comparison::{MIN_RELATIVE_ERROR, find_min_index, round_score};
use crate::gmdh::history::ComponentKind;
use crate::gmdh::problem::RegressionProblem;
use crate::numeric::add_linear_combination;

/// The kinds of network, in the order of their discriminants, which index a [`PerComponent`] array.
pub(super) const COMPONENT_KINDS: PerComponent<ComponentKind> = [
    ComponentKind::Polynomial,
    ComponentKind::LinearRidge,
    ComponentKind::QuadraticRidge,
    ComponentKind::Hinged,
];

/// One value for each of [`COMPONENT_KINDS`].
pub(super) type PerComponent<T> = [T; 4];

/// Blend weights are multiples of `1 / WEIGHT_STEP_COUNT`.
const WEIGHT_STEP_COUNT: usize = 10;

/// A blend replaces the plain polynomial only if the polynomial's error exceeds the blend's by this fraction,
/// plus [`MIN_ABSOLUTE_IMPROVEMENT`].
const MIN_RELATIVE_IMPROVEMENT: f64 = 0.02;

/// In units of the response's variance.
const MIN_ABSOLUTE_IMPROVEMENT: f64 = 0.0005;

/// Two errors whose ratio is within this of 1 are tied.
const TIE_TOLERANCE: f64 = 1e-6;

/// The cross-validation of one kind of network over its settings (sizes or penalties), simplest first.
pub(super) struct TuningResult {
    /// The mean squared error at each setting.
    pub errors: Vec<f64>,
    pub selected_index: usize,
    /// The held-out predictions at the selected setting.
    predictions: Vec<f64>,
}

impl TuningResult {
    /// Selects the simplest of `setting_count` settings whose error exceeds the minimum by at most the fraction
    /// `tolerance`. `get_predictions` returns the held-out predictions of `checking_rows` at one setting.
    pub fn new(
        problem: &RegressionProblem,
        checking_rows: &[u32],
        setting_count: usize,
        tolerance: f64,
        get_predictions: impl Fn(usize) -> Vec<f64>,
    ) -> Self {
        let errors: Vec<f64> = (0..setting_count)
            .map(|setting| problem.compute_mean_squared_error(checking_rows, &get_predictions(setting)))
            .collect();
        let min_error = errors[find_min_index(errors.iter().copied())];
        let max_error = min_error * (1.0 + TIE_TOLERANCE + tolerance) + MIN_RELATIVE_ERROR;
        let selected_index = errors.iter().position(|&error| error <= max_error).unwrap_or(0);
        Self { errors, selected_index, predictions: get_predictions(selected_index) }
    }

    /// The mean squared error at the selected setting.
    pub fn get_selected_error(&self) -> f64 {
        self.errors[self.selected_index]
    }
}

/// The tuned components, and their weights in the output.
pub(super) struct Blend {
    pub components: PerComponent<TuningResult>,
    pub weights: PerComponent<f64>,
    /// The estimated reduction in the hinged component's error from averaging the networks of all folds.
    averaging_gain: f64,
}

impl Blend {
    /// Selects the weights of `components` by grid search on their held-out predictions of `checking_rows`.
    pub fn new(
        problem: &RegressionProblem,
        checking_rows: &[u32],
        components: PerComponent<TuningResult>,
        averaging_gain: f64,
    ) -> Self {
        let compute_error = |weights: &PerComponent<f64>| {
            let error =
                problem.compute_mean_squared_error(checking_rows, &combine_predictions(&components, weights));
            round_score(error - averaging_gain * weights[ComponentKind::Hinged as usize].powi(2))
        };
        let grid = enumerate_weights();
        let errors: Vec<f64> = grid.par_iter().map(compute_error).collect();
        let best_index = find_min_index(errors.iter().copied());
        let is_polynomial_sufficient =
            errors[0] <= errors[best_index] * (1.0 + MIN_RELATIVE_IMPROVEMENT) + MIN_ABSOLUTE_IMPROVEMENT;
        let weights = grid[if is_polynomial_sufficient { 0 } else { best_index }];
        Self { components, weights, averaging_gain }
    }

    /// The kind whose number of terms is reported as the size of the blend: the hinged networks or the plain
    /// polynomial, whichever has more weight.
    pub fn get_primary_kind(&self) -> ComponentKind {
        let (hinged, polynomial) = (ComponentKind::Hinged, ComponentKind::Polynomial);
        if self.weights[hinged as usize] > self.weights[polynomial as usize] { hinged } else { polynomial }
    }

    /// The estimated mean squared error of the component `kind` alone.
    pub fn estimate_component_error(&self, kind: ComponentKind) -> f64 {
        let gain = if kind == ComponentKind::Hinged { self.averaging_gain } else { 0.0 };
        self.components[kind as usize].get_selected_error() - gain
    }

    /// The held-out predictions of the blend.
    pub fn compute_predictions(&self) -> Vec<f64> {
        combine_predictions(&self.components, &self.weights)
    }
}

/// All weight vectors on the grid that sum to 1. The first is the plain polynomial alone.
fn enumerate_weights() -> Vec<PerComponent<f64>> {
    let mut grid = Vec::new();
    for polynomial in (0..=WEIGHT_STEP_COUNT).rev() {
        for linear in (0..=WEIGHT_STEP_COUNT - polynomial).rev() {
            let remainder = WEIGHT_STEP_COUNT - polynomial - linear;
            for quadratic in (0..=remainder).rev() {
                let step_counts = [polynomial, linear, quadratic, remainder - quadratic];
                grid.push(step_counts.map(|step_count| step_count as f64 / WEIGHT_STEP_COUNT as f64));
            }
        }
    }
    grid
}

/// The weighted sum of the held-out predictions of `components`.
fn combine_predictions(components: &PerComponent<TuningResult>, weights: &PerComponent<f64>) -> Vec<f64> {
    let columns = components.each_ref().map(|component| &component.predictions[..]);
    let mut combined = vec![0.0; columns[0].len()];
    add_linear_combination(&columns, weights, &mut combined);
    combined
}
