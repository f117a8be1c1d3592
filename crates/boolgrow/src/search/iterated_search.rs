//! Iterated local search: alternates beam searches of the residuals with stepwise selection, and perturbs
//! the model when neither improves it.

use std::sync::Arc;

use super::beam::BeamSearch;
use super::budget::Budget;
use super::context::SearchContext;
use super::model::CandidateModel;
use super::moves::Neighborhood;
use super::parameters::PARAMETERS;
use super::problem::SearchResult;
use super::quadratic::QuadraticApproximation;
use super::stepwise::StepwiseSearch;
use super::term::Term;
use crate::Result;

/// A search of the residuals for candidate terms.
#[derive(Clone, Copy)]
pub(super) enum CandidateSource {
    Beam,
    /// The xors of all sets of `order` features.
    Parities {
        order: usize,
    },
}

/// The incumbent model, and the steps that improve it. A `try_` method returns whether it did.
pub(super) struct IteratedSearch<'a> {
    pub stepwise: StepwiseSearch<'a>,
    pub current: QuadraticApproximation,
    /// The gain of the model on which restarts were last tried, in this search or in its pilot.
    pub gain_at_last_restarts: f64,
    /// Whether the last scan of triples was within the budget.
    searched_all_triples: bool,
}

impl<'a> IteratedSearch<'a> {
    pub fn new(context: SearchContext<'a>, null_model: QuadraticApproximation) -> Self {
        Self {
            stepwise: StepwiseSearch::new(context, null_model.model.clone()),
            current: null_model,
            gain_at_last_restarts: 0.0,
            searched_all_triples: false,
        }
    }

    /// Makes `model` the incumbent.
    pub fn set_current_model(&mut self, model: CandidateModel) {
        self.current = self.stepwise.context.approximate_model(model);
    }

    /// The decrease of the objective from the null model to `model`.
    pub fn compute_gain(&self, model: &CandidateModel) -> f64 {
        self.stepwise.path.get_null_model().loss - self.stepwise.context.compute_objective(model)
    }

    /// Records that the current model needs no further restarts.
    pub fn mark_restarts_done(&mut self) {
        self.gain_at_last_restarts = self.compute_gain(&self.current.model);
    }

    /// Whether the current model is barely better than one on which restarts were already tried.
    pub fn are_restarts_redundant(&self) -> bool {
        self.gain_at_last_restarts
            > PARAMETERS.restart.redundant_gain_fraction * self.compute_gain(&self.current.model)
    }

    /// Improves the current model under `penalty_factor` and `budget` until no step succeeds.
    pub fn run_stage(&mut self, penalty_factor: f64, budget: Budget) -> Result<()> {
        self.stepwise.begin_stage(penalty_factor, budget);
        if self.stepwise.context.feature_count() == 0 {
            return Ok(());
        }
        self.stepwise.descend_to_local_optimum(&mut self.current)?;
        while self.try_new_candidates(CandidateSource::Beam)?
            || self.try_parities()?
            || self.try_forced_addition()?
            || (!self.are_restarts_redundant() && self.try_decomposition()?)
        {}
        Ok(())
    }

    /// Adds the candidates from `source` for each linear predictor to the library, and descends.
    pub fn try_new_candidates(&mut self, source: CandidateSource) -> Result<bool> {
        let context = &mut self.stepwise.context;
        let mut candidates = Vec::new();
        for working in &self.current.working_residuals {
            context.sorted_features.sort_by_values(&working.residuals, &working.variances);
            let search = BeamSearch::new(context, working.skew, &context.budget);
            candidates.extend(match source {
                CandidateSource::Beam => search.find_candidates(PARAMETERS.beam.candidates_per_layer)?,
                CandidateSource::Parities { order } => search.find_parities(order)?,
            });
        }
        if candidates.is_empty() {
            return Ok(false);
        }
        // The library evicts from the front, so the best candidates go last.
        candidates.sort_by(|a, b| a.penalized_score.total_cmp(&b.penalized_score));
        let terms = context.create_terms(candidates.iter().map(|candidate| &candidate.expression));
        self.stepwise.library.add_candidates(terms);
        self.stepwise.descend_to_local_optimum(&mut self.current)
    }

    /// Scans the xors of all triples, and for the null model of all sets of four, if the budget allows.
    fn try_parities(&mut self) -> Result<bool> {
        let (parameters, context) = (PARAMETERS.parity, &self.stepwise.context);
        let budget = &context.budget;
        if !budget.allows_xor || budget.max_leaf_count < 3 {
            return Ok(false);
        }
        let (feature_count, is_null_model) =
            (context.feature_count() as f64, self.current.model.terms.is_empty());
        let max_work = budget.effort.triple_work
            * if is_null_model { parameters.null_model_work_multiplier } else { 1.0 };
        let triple_work = feature_count.powi(3) / 6.0
            * (context.features.row_count() + parameters.scoring_overhead_rows) as f64
            * self.current.working_residuals.len() as f64;
        self.searched_all_triples = triple_work <= max_work;
        if !self.searched_all_triples {
            return Ok(false);
        }
        let allows_quadruples = is_null_model
            && triple_work * feature_count / 4.0 <= parameters.quadruple_work_fraction * max_work
            && budget.max_leaf_count >= 4;
        Ok(self.try_new_candidates(CandidateSource::Parities { order: 3 })?
            || (allows_quadruples && self.try_new_candidates(CandidateSource::Parities { order: 4 })?))
    }

    /// Adds the best library term although it raises the objective, and refines it. If the result is
    /// still no improvement, the path shows by how much the next larger model is worse.
    pub fn try_forced_addition(&mut self) -> Result<bool> {
        let (stepwise, added_index) = (&mut self.stepwise, self.current.model.terms.len());
        let Some(mut model) = stepwise.find_best_move(&self.current, Neighborhood::Addition, f64::INFINITY)
        else {
            return Ok(false);
        };
        while model.terms.len() > added_index {
            stepwise.record_model(&model);
            let enlarged = stepwise.context.approximate_model(model);
            match stepwise.refine_term(
                &enlarged,
                added_index,
                stepwise.context.budget.effort.max_stalled_steps,
            )? {
                Some(refined) => model = refined,
                None => return self.try_model(enlarged.model),
            }
        }
        Ok(false)
    }

    /// Replaces each nested term by its children, and descends from there. Greedy moves can end at terms
    /// that compensate for each other's errors, which no single move corrects.
    fn try_decomposition(&mut self) -> Result<bool> {
        let (context, terms) = (&self.stepwise.context, &self.current.model.terms);
        if terms.len() < 2 || !terms.iter().any(|term| term.is_nested()) {
            return Ok(false);
        }
        let mut parts: Vec<Arc<Term>> = terms.iter().filter(|term| !term.is_nested()).cloned().collect();
        let children =
            terms.iter().filter(|term| term.is_nested()).flat_map(|term| term.expression.children());
        parts.extend(context.create_terms(children));
        if parts.len() > context.budget.max_term_count {
            return Ok(false);
        }
        let mut decomposed = context.approximate_model(context.fitter.fit_terms(parts, None));
        self.stepwise.descend_to_local_optimum(&mut decomposed)?;
        self.try_model(decomposed.model)
    }

    /// Descends from `model` if it improves on the current one both before and after the robustness checks.
    pub fn try_model(&mut self, model: CandidateModel) -> Result<bool> {
        let context = &self.stepwise.context;
        let max_objective =
            context.compute_objective(&self.current.model) - PARAMETERS.stepwise.objective_margin;
        let is_improvement = |model: &CandidateModel| {
            context.compute_objective(model) < max_objective
                && model.leaf_count() <= context.budget.max_leaf_count
        };
        if !is_improvement(&model) {
            return Ok(false);
        }
        let model = self.stepwise.evaluator.remove_unsupported_subtrees(context, &self.current, model);
        if !is_improvement(&model) {
            return Ok(false);
        }
        self.stepwise.record_model(&model);
        self.set_current_model(model);
        self.stepwise.descend_to_local_optimum(&mut self.current)?;
        Ok(true)
    }

    /// Fills in the path by backward elimination from the current model down to `min_leaf_count` leaves,
    /// and then tries the best model on the path.
    pub fn complete_path(&mut self, min_leaf_count: usize) -> Result<()> {
        let stepwise = &mut self.stepwise;
        let mut next = Some(self.current.model.clone());
        while let Some(model) = next.filter(|model| model.leaf_count() > min_leaf_count) {
            stepwise.context.observer.check_cancelled()?;
            let leaf_count = model.leaf_count();
            let approximation = stepwise.context.approximate_model(model);
            if let Some(reduced) =
                stepwise.find_best_move(&approximation, Neighborhood::Reduction, f64::INFINITY)
            {
                stepwise.record_model(&reduced);
            }
            next = stepwise.path.iter_smaller_models(leaf_count).next_back().cloned();
        }
        if let Some(best) = stepwise.path.find_best_model(stepwise.context.penalty_factor).cloned() {
            self.try_model(best)?;
        }
        Ok(())
    }

    pub fn into_result(self) -> SearchResult {
        let mut result = self.stepwise.path.into_result(&self.stepwise.context, &self.current.model);
        result.summary.searched_all_triples = self.searched_all_triples;
        result
    }
}
