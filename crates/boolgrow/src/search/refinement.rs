//! Proposes replacements of one term, by threshold optimisation and local search at fixed coefficients.

use std::sync::Arc;

use super::context::SearchContext;
use super::library::TermLibrary;
use super::local_search::LocalSearch;
use super::parameters::PARAMETERS;
use super::quadratic::QuadraticApproximation;
use super::term::Term;
use super::thresholds::ThresholdOptimizer;
use crate::Result;
use crate::numeric::dot;
use crate::preprocessing::FeatureExpr;

/// A proposed replacement of a term.
pub(super) struct Refinement {
    pub term: Arc<Term>,
    /// The decrease of the objective at the current coefficients.
    pub fixed_coefficient_gain: f64,
}

/// Searches the neighbourhood of a term.
#[derive(Default)]
pub(super) struct TermRefiner {
    threshold_optimizer: ThresholdOptimizer,
}

impl TermRefiner {
    /// The best replacements of term `term_index` of `current`, then the term with only its thresholds
    /// optimised. If `max_stalled_steps` is positive, the search also starts from the terms of `library`
    /// that have a feature in common with it.
    pub fn propose_refinements(
        &mut self,
        context: &mut SearchContext,
        current: &QuadraticApproximation,
        term_index: usize,
        library: &TermLibrary,
        max_stalled_steps: usize,
    ) -> Result<Vec<Refinement>> {
        let (family, penalty_factor) = (context.fitter.family, context.penalty_factor);
        let term = &current.model.terms[term_index];
        let mut scratch = vec![1.0; family.rows()];
        let RowGains { gains, variance } = RowGains::new(context, current, term_index, &mut scratch);
        let start = self.threshold_optimizer.optimize_thresholds(
            &mut context.features,
            &term.expression,
            &gains,
            penalty_factor,
        );
        scratch.fill(1.0);
        context.sorted_features.sort_by_values(&gains, family.weights().unwrap_or(&scratch));

        let budget = &context.budget;
        let max_leaf_count =
            term.leaf_count + budget.max_leaf_count.saturating_sub(current.model.leaf_count());
        let search =
            LocalSearch { context, budget, max_leaf_count, gain_variance: variance, max_stalled_steps };
        let other_starts =
            if max_stalled_steps > 0 { list_overlapping_expressions(library, term) } else { Vec::new() };
        let mut expressions = search.find_best_expressions(&start, &other_starts)?;
        expressions.truncate(PARAMETERS.local_search.max_candidate_count);
        expressions.push(start);

        let mut refinements = Vec::new();
        for candidate in context.create_terms(&expressions) {
            let is_new = candidate.hash != term.hash || candidate.cost < term.cost;
            if is_new && budget.allows_expression(&candidate.expression) {
                let fixed_coefficient_gain = candidate.bits.sum_masked(&gains) - term.bits.sum_masked(&gains)
                    + penalty_factor * (term.cost - candidate.cost);
                refinements.push(Refinement { term: candidate, fixed_coefficient_gain });
            }
        }
        Ok(refinements)
    }
}

/// The expressions of `library` that have a feature in common with `term`.
fn list_overlapping_expressions(library: &TermLibrary, term: &Term) -> Vec<FeatureExpr> {
    let leaves = term.expression.leaves();
    let expressions = library.terms().iter().map(|other| &other.expression);
    expressions.filter(|other| other.leaves().iter().any(|leaf| leaves.contains(leaf))).cloned().collect()
}

/// Each row's decrease in loss from being inside a term instead of outside, at fixed coefficients.
struct RowGains {
    gains: Vec<f64>,
    /// The variance of one row's gain.
    variance: f64,
}

impl RowGains {
    /// The gains for term `term_index` of `current`. `signs` must be all ones, and is overwritten.
    fn new(
        context: &SearchContext,
        current: &QuadraticApproximation,
        term_index: usize,
        signs: &mut [f64],
    ) -> Self {
        let (family, rows) = (context.fitter.family, &current.row_values);
        current.model.terms[term_index].bits.add_to(signs, -2.0);
        let effects = context.fitter.get_term_effects(&current.model, term_index);
        let mut gains = vec![0.0; family.rows()];
        family.compute_shift_gains(&rows.eta, &rows.residual, &rows.variance, &effects, signs, &mut gains);

        // A perfect linear fit has no dispersion, so its gains are unbounded, but only their order matters.
        let max_magnitude = gains.iter().fold(0.0, |max, gain| gain.abs().max(max));
        let scale = current.dispersion.max(1e-9 * max_magnitude).recip();
        let mean = gains.iter().sum::<f64>() / family.observation_count();
        let mean_square = dot(&gains, &gains) / family.observation_count();
        gains.iter_mut().zip(&*signs).for_each(|(gain, sign)| *gain *= sign * scale);
        let min_variance = PARAMETERS.local_search.min_variance_to_mean_ratio * scale * mean.abs();
        Self { gains, variance: (scale * scale * (mean_square - mean * mean)).max(min_variance) }
    }
}
