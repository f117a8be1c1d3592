//! Sequential covering: builds one class of a nearly deterministic binary response as a disjunction of
//! nearly pure conjunctions.
//!
//! Greedy maximisation of the likelihood first selects broad, impure terms, and then spends many leaves on
//! correcting them. If the true rule is a list of sufficient causes, covering recovers it directly.

use super::beam::BeamSearch;
use super::budget::Budget;
use super::context::SearchContext;
use super::local_search::LocalSearch;
use super::model::CandidateModel;
use super::parameters::PARAMETERS;
use super::quadratic::QuadraticApproximation;
use super::score_test::SkewCorrection;
use super::term::Term;
use crate::glm::Family;
use crate::numeric::dot;
use crate::preprocessing::FeatureExpr;
use crate::rules::{Expr, Gate};
use crate::{Bits, Result};

/// A skew correction that makes the score of any sum in its tail negligible.
const SUPPRESSING_SKEW: f64 = 1e3;

/// The mean log odds of each class that `current` predicts with near certainty: positive for the cases,
/// and negative for the controls. It is empty unless `family` is binary.
pub(super) fn list_confident_log_odds(family: &dyn Family, current: &QuadraticApproximation) -> Vec<f64> {
    if family.may_have_heavy_tails() || family.is_quadratic() || family.get_initial_intercepts().len() != 1 {
        return Vec::new();
    }
    let parameters = PARAMETERS.covering;
    let compute_mean_log_odds = |sign: f64| {
        let log_odds = current.row_values.eta.iter().map(|eta| sign * eta).filter(|&eta| eta > 0.0);
        let mean = log_odds.clone().map(|eta| eta.min(parameters.max_log_odds)).sum::<f64>()
            / log_odds.count() as f64;
        (mean >= parameters.min_log_odds).then_some(sign * mean)
    };
    [1.0, -1.0].into_iter().filter_map(compute_mean_log_odds).collect()
}

/// Builds a model of one term from `null_model`, by adding conjunctions while each is worth its cost on
/// the assumption that its rows have `target_log_odds`.
pub(super) fn build_cover(
    context: &mut SearchContext,
    null_model: CandidateModel,
    target_log_odds: f64,
) -> Result<QuadraticApproximation> {
    let mut cover = context.approximate_model(null_model);
    while let Some(conjunction) = find_best_conjunction(context, &cover, target_log_odds)? {
        let disjuncts = cover.model.terms.iter().map(|term| term.expression.clone()).chain([conjunction]);
        let Some(term) = Term::new(&Expr::join(Gate::Or, disjuncts), &context.features, &context.penalty)
        else {
            break;
        };
        if !context.budget.allows_expression(&term.expression)
            || term.leaf_count > context.budget.max_leaf_count
            || cover.model.terms.iter().any(|previous| previous.hash == term.hash)
        {
            break;
        }
        cover = context.approximate_model(context.fitter.fit_terms(vec![term], None));
    }
    Ok(cover)
}

/// The flat expression whose rows outside `cover` gain most from a shift to `target_log_odds`, if the gain
/// is worth its cost.
fn find_best_conjunction(
    context: &mut SearchContext,
    cover: &QuadraticApproximation,
    target_log_odds: f64,
) -> Result<Option<FeatureExpr>> {
    let (family, rows, row_count) = (context.fitter.family, &cover.row_values, context.features.row_count());
    let uncovered_rows =
        cover.model.terms.first().map_or_else(|| Bits::filled(row_count, true), |term| !term.bits.clone());
    let uncovered_count = uncovered_rows.count() as f64;
    let (ones, mut gains) = (vec![1.0; row_count], vec![0.0; row_count]);
    let shift = target_log_odds - uncovered_rows.sum_masked(&rows.eta) / uncovered_count;
    family.compute_shift_gains(&rows.eta, &rows.residual, &rows.variance, &[shift], &ones, &mut gains);
    let gains = apply_mask(&gains, &uncovered_rows);

    let mut budget = context.budget.with_flat_terms();
    budget.effort.beam_width *= PARAMETERS.covering.beam_width_multiplier;
    let (residuals, variances) =
        (apply_mask(&rows.residual, &uncovered_rows), apply_mask(&rows.variance, &uncovered_rows));
    context.sorted_features.sort_by_values(&residuals, &variances);
    let starts = find_one_sided_candidates(context, &budget, target_log_odds > 0.0)?;

    context.sorted_features.sort_by_values(&gains, family.weights().unwrap_or(&ones));
    let Some(first_start) = starts.first() else { return Ok(None) };
    let search = LocalSearch {
        context,
        budget: &budget,
        max_leaf_count: budget.max_leaf_count,
        gain_variance: dot(&gains, &gains) / uncovered_count,
        max_stalled_steps: budget.effort.max_stalled_steps,
    };
    let best = search.find_best_expressions(first_start, &starts)?.into_iter().next();
    Ok(best.filter(|expression| {
        let cost = context.penalty.compute_expression_cost(expression, &context.features);
        context.features.evaluate_expression(expression).sum_masked(&gains)
            > PARAMETERS.covering.min_cost_fraction * context.penalty_factor * cost
    }))
}

/// The whole beam of a search for expressions that are enriched in cases if `covers_cases`, or else in
/// controls.
fn find_one_sided_candidates(
    context: &SearchContext,
    budget: &Budget,
    covers_cases: bool,
) -> Result<Vec<FeatureExpr>> {
    let skew = if covers_cases {
        SkewCorrection { upper: 0.0, lower: SUPPRESSING_SKEW }
    } else {
        SkewCorrection { upper: SUPPRESSING_SKEW, lower: 0.0 }
    };
    let candidates = BeamSearch::new(context, skew, budget).find_candidates(budget.effort.beam_width)?;
    Ok(candidates.into_iter().map(|candidate| candidate.expression).collect())
}

/// `values`, multiplied by zero outside `mask`.
fn apply_mask(values: &[f64], mask: &Bits) -> Vec<f64> {
    values.iter().zip(mask.iter()).map(|(value, is_inside)| value * f64::from(is_inside)).collect()
}
