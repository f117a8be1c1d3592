//! The expansion of frequency weights, and the scaling of sampling weights.

use boolgrow_table::{Column, Values};

use super::model_frame::ModelFrame;
use crate::glm::{FamilyFactory, GlmFit, Outcome, build_intercept_design, get_null_coefficients, newton};
use crate::numeric::dot;

/// An optional expansion may have this many rows, or [`MAX_EXPANSION_FACTOR`] times the frame's.
const MAX_EXPANDED_ROW_COUNT: f64 = 1e5;
const MAX_EXPANSION_FACTOR: f64 = 8.0;

/// The maximum size of an expansion that is required, as for resampling single observations.
const MAX_REQUIRED_EXPANSION_BYTES: f64 = 1e9;

/// The maximum size of an optional expansion.
const MAX_OPTIONAL_EXPANSION_BYTES: f64 = MAX_REQUIRED_EXPANSION_BYTES / 8.0;

/// The estimated memory of one row apart from its cells.
const ROW_OVERHEAD_BYTES: f64 = 100.0;

/// The convergence tolerance of the null model from which the design effect is estimated.
const NULL_FIT_TOLERANCE: f64 = 1e-6;

/// The row indices of `frame`, each repeated by its integer weight, unless the result is too large.
/// Thresholds, ties and folds of an expanded frame need no weighting. `is_required` raises the size limit.
pub(super) fn expand_frequency_weights(frame: &ModelFrame, is_required: bool) -> Option<Vec<u32>> {
    let weights = frame.outcome.weights.as_ref()?;
    let expanded_row_count: f64 = weights.iter().sum();
    let row_bytes = ROW_OVERHEAD_BYTES + frame.table.columns().iter().map(estimate_cell_bytes).sum::<f64>();
    let expanded_bytes = expanded_row_count * row_bytes;
    let is_small = expanded_row_count
        <= MAX_EXPANDED_ROW_COUNT.max(MAX_EXPANSION_FACTOR * weights.len() as f64)
        && expanded_bytes <= MAX_OPTIONAL_EXPANSION_BYTES;
    let rows = (0..).zip(weights).flat_map(|(row, &weight)| std::iter::repeat_n(row, weight as usize));
    (is_small || is_required && expanded_bytes <= MAX_REQUIRED_EXPANSION_BYTES).then(|| rows.collect())
}

fn estimate_cell_bytes(column: &Column) -> f64 {
    match column.values {
        Values::Numeric(_) | Values::Text { .. } => 8.0,
        Values::Boolean { .. } | Values::Dosage { .. } => 0.25,
    }
}

/// Scales the sampling weights of `outcome` to Kish's effective sample size. They are divided further if
/// the null model's score has a higher variance than its likelihood implies, as it does when the weights
/// depend on the response.
pub(crate) fn scale_to_effective_sample_size(outcome: &mut Outcome, create_family: FamilyFactory) {
    let weights = outcome.weights.as_deref().unwrap_or_default();
    let kish_factor = weights.iter().sum::<f64>() / dot(weights, weights);
    scale_weights(outcome, kish_factor);
    let family = create_family(outcome);
    let design = build_intercept_design(&*family);
    let GlmFit { deviance, residual, variance, .. } =
        newton(&*family, &design, &get_null_coefficients(&*family, &design), 0.0, NULL_FIT_TOLERANCE);
    let design_effect =
        dot(&residual, &residual) / (family.estimate_dispersion(deviance) * variance.iter().sum::<f64>());
    if design_effect.is_finite() && design_effect > 1.0 {
        scale_weights(outcome, design_effect.recip());
    }
}

fn scale_weights(outcome: &mut Outcome, factor: f64) {
    outcome.weights.iter_mut().flatten().for_each(|weight| *weight *= factor);
}
