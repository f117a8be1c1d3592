//! Restarts from the null model, for a greedy result that is large or deeply nested.
//!
//! Taking the largest gain at every step finds a compact rule quickly. If the true model has many parts,
//! however, it builds terms that each approximate several of them. The restarts select the parts one by
//! one, by sequential covering or as flat terms, and only then merge them.

use super::budget::Budget;
use super::covering::{build_cover, list_confident_log_odds};
use super::iterated_search::IteratedSearch;
use super::model::CandidateModel;
use super::parameters::PARAMETERS;
use super::term::Term;
use crate::Result;

/// Tries the restarts if the current model of `search` needs them, and keeps the best result.
pub(super) fn run_restarts(search: &mut IteratedSearch, penalty_factor: f64, budget: Budget) -> Result<()> {
    search.stepwise.begin_stage(penalty_factor, budget);
    if search.are_restarts_redundant() || !is_complex(&search.current.model) {
        return Ok(());
    }
    restart_from_covers(search)?;
    let model = &search.current.model;
    let is_perfect_rule = model.terms.len() == 1 && model.loss < search.stepwise.context.penalty.leaf_cost;
    if is_perfect_rule {
        return Ok(());
    }

    let incumbent = model.clone();
    restart_with_decreasing_penalty(search, penalty_factor, budget)?;
    if incumbent.compute_objective(penalty_factor) <= search.current.model.compute_objective(penalty_factor) {
        search.set_current_model(incumbent);
        search.run_stage(penalty_factor, budget)?;
    }
    Ok(())
}

/// Whether `model` is near the leaf limit of the first start, or has more nesting than one simple tree.
fn is_complex(model: &CandidateModel) -> bool {
    let parameters = PARAMETERS.restart;
    let is_complex_term = |term: &Term| {
        term.expression.xor_count() > 1
            || term.expression.height() > parameters.max_simple_height
            || term.leaf_count > parameters.max_simple_leaf_count
            || (model.terms.len() > 1 && term.leaf_count > parameters.max_simple_leaf_count_among_terms)
    };
    let mut nested_terms = model.terms.iter().filter(|term| term.is_nested());
    model.leaf_count() + 2 > parameters.first_start_max_leaf_count
        || nested_terms.clone().count() > 1
        || nested_terms.any(|term| is_complex_term(term))
}

/// Descends from a cover of each class that the current model predicts with near certainty, and accepts
/// any improvement.
fn restart_from_covers(search: &mut IteratedSearch) -> Result<()> {
    for log_odds in list_confident_log_odds(search.stepwise.context.fitter.family, &search.current) {
        let null_model = search.stepwise.path.get_null_model().clone();
        let mut cover = build_cover(&mut search.stepwise.context, null_model, log_odds)?;
        let min_gain = PARAMETERS.covering.min_gain_fraction * search.compute_gain(&search.current.model);
        if search.compute_gain(&cover.model) > min_gain {
            search.stepwise.descend_to_local_optimum(&mut cover)?;
            search.try_model(cover.model)?;
        }
    }
    Ok(())
}

/// Replaces the current model by one that is built from the null model under a penalty that decreases to
/// `final_factor`: first with flat terms only, and then with any.
fn restart_with_decreasing_penalty(
    search: &mut IteratedSearch,
    final_factor: f64,
    budget: Budget,
) -> Result<()> {
    let parameters = PARAMETERS.restart;
    let null_model = search.stepwise.path.get_null_model().clone();
    let mut factor =
        final_factor * compute_initial_multiplier(&null_model, &search.current.model, final_factor);
    search.gain_at_last_restarts = 0.0;
    search.set_current_model(null_model);

    let max_flat_leaf_count = parameters.max_flat_leaf_fraction * budget.max_leaf_count as f64;
    loop {
        search.run_stage(factor, budget.with_flat_terms())?;
        if factor <= final_factor || search.current.model.leaf_count() as f64 > max_flat_leaf_count {
            break;
        }
        factor = final_factor.max(factor / parameters.cooling_ratio);
    }
    loop {
        search.run_stage(factor, budget)?;
        if factor <= final_factor {
            return Ok(());
        }
        let is_at_limit = search.current.model.leaf_count() >= budget.max_leaf_count;
        factor = if is_at_limit { final_factor } else { final_factor.max(factor / parameters.cooling_ratio) };
    }
}

/// The power of the cooling ratio by which the schedule starts above `final_factor`. If the leaves of
/// `model` gain far more than they cost, the leaf limit will bind, and a higher initial penalty allocates
/// the leaves where they gain most.
fn compute_initial_multiplier(null_model: &CandidateModel, model: &CandidateModel, final_factor: f64) -> f64 {
    let cooling_ratio = PARAMETERS.restart.cooling_ratio;
    let gain_to_cost_ratio = (null_model.loss - model.loss) / (final_factor * model.cost);
    cooling_ratio.powf((gain_to_cost_ratio / cooling_ratio.powi(2)).log(cooling_ratio).floor().max(0.0))
}
