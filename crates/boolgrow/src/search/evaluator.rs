//! The evaluation of proposed sets of terms: a memoised exact fit, then the robustness checks.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::complete_cases::CompleteCaseCache;
use super::context::SearchContext;
use super::model::CandidateModel;
use super::parameters::PARAMETERS;
use super::quadratic::QuadraticApproximation;
use super::robustness::RobustnessCheck;
use super::term::{Term, hash_terms};

/// A set of terms to fit, with initial coefficients.
pub(super) struct Proposal {
    pub terms: Vec<Arc<Term>>,
    pub warm_start: Vec<f64>,
}

/// Accepts or rejects proposals. Its caches are keyed by [`hash_terms`].
#[derive(Default)]
pub(super) struct ModelEvaluator {
    /// The loss of every set of terms that was fitted.
    losses: HashMap<u64, f64>,
    /// The sets of terms that failed a robustness check in the current stage.
    rejected_hashes: HashSet<u64>,
    complete_cases: CompleteCaseCache,
}

impl ModelEvaluator {
    /// The number of distinct sets of terms that were fitted.
    pub fn fit_count(&self) -> usize {
        self.losses.len()
    }

    /// Forgets the failed robustness checks, whose outcome depends on the penalty factor.
    pub fn clear_rejections(&mut self) {
        self.rejected_hashes.clear();
    }

    /// Fits `proposal` as a successor of `current`, and removes its unsupported subtrees. Returns the
    /// result if its objective is below `objective_bound` by the margin.
    pub fn evaluate_proposal(
        &mut self,
        context: &SearchContext,
        current: &QuadraticApproximation,
        proposal: Proposal,
        objective_bound: f64,
    ) -> Option<CandidateModel> {
        let Proposal { terms, warm_start } = proposal;
        let max_objective = objective_bound - PARAMETERS.stepwise.objective_margin;
        let hash = hash_terms(&terms);
        let scaled_cost = context.penalty_factor * terms.iter().map(|term| term.cost).sum::<f64>();
        if self.rejected_hashes.contains(&hash)
            || self.losses.get(&hash).is_some_and(|loss| loss + scaled_cost > max_objective)
        {
            return None;
        }
        let is_finite = warm_start.iter().all(|coefficient| coefficient.is_finite());
        let model = context.fitter.fit_terms(terms, is_finite.then_some(warm_start));
        self.losses.insert(hash, model.loss);
        let is_improvement = |model: &CandidateModel| context.compute_objective(model) < max_objective;
        if !is_improvement(&model) {
            return None;
        }
        let model = self.remove_unsupported_subtrees(context, current, model);
        if hash_terms(&model.terms) != hash {
            self.rejected_hashes.insert(hash);
        }
        Some(model).filter(is_improvement)
    }

    /// Applies the robustness checks to the terms of `model` that `current` lacks.
    pub fn remove_unsupported_subtrees(
        &self,
        context: &SearchContext,
        current: &QuadraticApproximation,
        model: CandidateModel,
    ) -> CandidateModel {
        RobustnessCheck::new(context, &self.complete_cases, current).remove_unsupported_subtrees(model)
    }
}
