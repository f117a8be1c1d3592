//! Stepwise selection of terms, as a variable neighbourhood descent under the exact likelihood.

use std::sync::Arc;

use foldhash::HashSet;

use super::budget::Budget;
use super::context::SearchContext;
use super::evaluator::{ModelEvaluator, Proposal};
use super::library::TermLibrary;
use super::model::CandidateModel;
use super::moves::{Move, MoveGenerator, Neighborhood, RankedMoves, SimplificationCache};
use super::parameters::PARAMETERS;
use super::path::ModelPath;
use super::quadratic::{ProjectedTerm, QuadraticApproximation};
use super::refinement::{Refinement, TermRefiner};
use crate::Result;

/// Improves models one move at a time, and records them on the path.
pub(super) struct StepwiseSearch<'a> {
    pub context: SearchContext<'a>,
    pub library: TermLibrary,
    pub path: ModelPath,
    pub evaluator: ModelEvaluator,
    refiner: TermRefiner,
    simplifications: SimplificationCache,
}

/// A local search that one descent has already run.
#[derive(PartialEq, Eq, Hash)]
struct RefinementKey {
    term_hash: u64,
    max_stalled_steps: usize,
}

impl<'a> StepwiseSearch<'a> {
    pub fn new(context: SearchContext<'a>, null_model: CandidateModel) -> Self {
        Self {
            context,
            library: TermLibrary::default(),
            path: ModelPath::new(null_model),
            evaluator: ModelEvaluator::default(),
            refiner: TermRefiner::default(),
            simplifications: SimplificationCache::default(),
        }
    }

    /// Continues under another `penalty_factor` and `budget`.
    pub fn begin_stage(&mut self, penalty_factor: f64, budget: Budget) {
        (self.context.penalty_factor, self.context.budget) = (penalty_factor, budget);
        self.evaluator.clear_rejections();
    }

    /// Stores `model` on the path if it is the best of its leaf count.
    pub fn record_model(&mut self, model: &CandidateModel) {
        self.path.record_model(model, self.context.penalty_factor);
    }

    /// Applies improving moves to `current` until there is none, trying the cheaper neighbourhoods first.
    /// Returns whether there was any.
    pub fn descend_to_local_optimum(&mut self, current: &mut QuadraticApproximation) -> Result<bool> {
        let (mut has_improved, mut refined_keys) = (false, HashSet::default());
        loop {
            self.context.observer.check_cancelled()?;
            self.context.observer.on_progress("leaves", current.model.leaf_count() as u64, 0);
            let mut next = self
                .refine_any_term(current, &mut refined_keys, 0)?
                .or_else(|| self.find_improving_move(current, Neighborhood::Exchange))
                .or_else(|| self.find_improving_move(current, Neighborhood::Restructuring));
            if next.is_none() && has_improved {
                next = self.refine_any_term(
                    current,
                    &mut refined_keys,
                    self.context.budget.effort.max_stalled_steps,
                )?;
            }
            let Some(mut next) = next else { return Ok(has_improved) };
            self.simplify_new_terms(&current.model, &mut next);
            self.record_model(&next);
            (*current, has_improved) = (self.context.approximate_model(next), true);
        }
    }

    /// Applies the simplifier's full effort to the terms of `next` that `current` lacks.
    fn simplify_new_terms(&self, current: &CandidateModel, next: &mut CandidateModel) {
        let SearchContext { features, penalty, budget, .. } = &self.context;
        for term in &mut next.terms {
            let repeats_leaf = term.expression.distinct_leaves().len() < term.leaf_count;
            if repeats_leaf && !current.terms.iter().any(|existing| Arc::ptr_eq(existing, term)) {
                let simplified =
                    term.with_equivalent_expression(term.expression.simplified(), features, penalty);
                if simplified.cost < term.cost && budget.allows_expression(&simplified.expression) {
                    next.cost -= term.cost - simplified.cost;
                    *term = simplified;
                }
            }
        }
    }

    /// Refines the terms that are not in `refined_keys`, newest first, and returns the first improvement.
    fn refine_any_term(
        &mut self,
        current: &QuadraticApproximation,
        refined_keys: &mut HashSet<RefinementKey>,
        max_stalled_steps: usize,
    ) -> Result<Option<CandidateModel>> {
        for (term_index, term) in current.model.terms.iter().enumerate().rev() {
            if refined_keys.insert(RefinementKey { term_hash: term.hash, max_stalled_steps })
                && let Some(improved) = self.refine_term(current, term_index, max_stalled_steps)?
            {
                return Ok(Some(improved));
            }
        }
        Ok(None)
    }

    /// The model with term `term_index` replaced by the best result of a local search, if that improves it.
    pub fn refine_term(
        &mut self,
        current: &QuadraticApproximation,
        term_index: usize,
        max_stalled_steps: usize,
    ) -> Result<Option<CandidateModel>> {
        let refinements = self.refiner.propose_refinements(
            &mut self.context,
            current,
            term_index,
            &self.library,
            max_stalled_steps,
        )?;
        let (parameters, context, model) = (PARAMETERS.local_search, &self.context, &current.model);
        let min_gain =
            -parameters.max_refit_deficit_in_leaves * context.penalty_factor * context.penalty.leaf_cost;
        let original = &model.terms[term_index];
        let mut best: Option<CandidateModel> = None;
        for (rank, Refinement { term, fixed_coefficient_gain }) in refinements.into_iter().enumerate() {
            if fixed_coefficient_gain < min_gain || (best.is_some() && rank >= parameters.top_candidate_count)
            {
                continue;
            }
            let keeps_size = term.leaf_count == original.leaf_count && term.cost >= original.cost;
            let objective_bound = context.compute_objective(best.as_ref().unwrap_or(model))
                - self.compute_min_improvement(model, keeps_size);
            let mut proposal =
                Proposal { terms: model.terms.clone(), warm_start: model.coefficients.clone() };
            proposal.terms[term_index] = term;
            best = self.evaluator.evaluate_proposal(context, current, proposal, objective_bound).or(best);
        }
        Ok(best)
    }

    /// The smallest decrease of the objective of `model` that justifies another iteration. `keeps_size` is
    /// whether the move keeps the leaf count and does not lower the cost.
    fn compute_min_improvement(&self, model: &CandidateModel, keeps_size: bool) -> f64 {
        let (parameters, budget) = (PARAMETERS.stepwise, &self.context.budget);
        let is_at_limit = model.leaf_count() + 2 > budget.max_leaf_count.max(parameters.min_binding_limit)
            || model.terms.len() >= budget.max_term_count.max(parameters.min_binding_limit);
        let relative_gain = if is_at_limit {
            parameters.min_relative_gain_at_limit
        } else if keeps_size {
            parameters.min_relative_gain_at_same_size
        } else {
            0.0
        };
        relative_gain * (self.path.get_null_model().loss - model.loss)
    }

    /// The result of the best move of `neighborhood`, if it improves `current`.
    fn find_improving_move(
        &mut self,
        current: &QuadraticApproximation,
        neighborhood: Neighborhood,
    ) -> Option<CandidateModel> {
        let objective_bound = self.context.compute_objective(&current.model)
            - self.compute_min_improvement(&current.model, false);
        self.find_best_move(current, neighborhood, objective_bound)
    }

    /// The result of the best move of `neighborhood`, if its objective is below `objective_bound`. Only
    /// the moves that the quadratic approximation ranks highest are refitted.
    pub fn find_best_move(
        &mut self,
        current: &QuadraticApproximation,
        neighborhood: Neighborhood,
        mut objective_bound: f64,
    ) -> Option<CandidateModel> {
        let context = &self.context;
        let current_objective = context.compute_objective(&current.model);
        let min_gain = if objective_bound > current_objective { f64::NEG_INFINITY } else { 0.0 };
        let generator = MoveGenerator::new(context, current, &mut self.simplifications, min_gain);
        let RankedMoves { candidates, moves } = generator.rank_moves(neighborhood, self.library.terms());

        let max_fit_count = self.evaluator.fit_count() + context.budget.effort.max_refit_count;
        let mut best = None;
        for (rank, exchange) in moves.iter().enumerate() {
            let is_unpromising = rank >= PARAMETERS.stepwise.top_move_count
                || current_objective - exchange.optimistic_gain > objective_bound;
            if self.evaluator.fit_count() >= max_fit_count || (best.is_some() && is_unpromising) {
                break;
            }
            let proposal = create_proposal(context, current, exchange, &candidates);
            if let Some(model) = self.evaluator.evaluate_proposal(context, current, proposal, objective_bound)
            {
                objective_bound = context.compute_objective(&model);
                best = Some(model);
            }
        }
        best
    }
}

/// The terms of `current` after `exchange`, whose added terms are among `candidates`.
fn create_proposal(
    context: &SearchContext,
    current: &QuadraticApproximation,
    exchange: &Move,
    candidates: &[ProjectedTerm],
) -> Proposal {
    let removed_indices = exchange.removed.as_slice();
    let added_terms = Vec::from_iter(exchange.added.as_slice().iter().map(|&index| &candidates[index]));
    let retained =
        current.model.terms.iter().enumerate().filter(|(index, _)| !removed_indices.contains(index));
    Proposal {
        terms: retained
            .map(|(_, term)| term)
            .chain(added_terms.iter().map(|added| &added.term))
            .cloned()
            .collect(),
        warm_start: current.compute_warm_start(&context.fitter, removed_indices, &added_terms),
    }
}
