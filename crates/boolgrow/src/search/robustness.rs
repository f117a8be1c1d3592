//! Rejects terms and subtrees whose gain depends on imputed values or outliers.
//!
//! All imputed cells of a column have one value, so if cases are missing more often than controls, a null
//! column is associated with the response. So is a column that predicts another term's missing values.

use std::rc::Rc;
use std::sync::Arc;

use super::complete_cases::{CompleteCaseCache, CompleteCases, find_complete_rows};
use super::context::SearchContext;
use super::heavy_tails::{has_heavy_tails, is_gain_robust};
use super::model::CandidateModel;
use super::parameters::PARAMETERS;
use super::quadratic::QuadraticApproximation;
use super::rewrites::list_prunings;
use super::term::Term;
use crate::Bits;
use crate::glm::GlmFit;

/// The robustness checks of the successors of one model.
pub(super) struct RobustnessCheck<'a> {
    context: &'a SearchContext<'a>,
    cache: &'a CompleteCaseCache,
    current: &'a CandidateModel,
    has_heavy_tails: bool,
}

/// One term of a proposed model, with the data of each check that applies to it.
struct CheckedTerm<'a> {
    model: &'a CandidateModel,
    term_index: usize,
    /// The complete cases of the term's columns.
    term_cases: Option<Rc<CompleteCases>>,
    /// The complete cases of the model's columns, if they differ from those.
    model_cases: Option<Rc<CompleteCases>>,
    /// The row values of `model`, if the residuals have heavy tails.
    row_values: Option<GlmFit>,
}

impl<'a> RobustnessCheck<'a> {
    pub fn new(
        context: &'a SearchContext<'a>,
        cache: &'a CompleteCaseCache,
        current: &'a QuadraticApproximation,
    ) -> Self {
        let has_heavy_tails = has_heavy_tails(context.fitter.family, current);
        Self { context, cache, current: &current.model, has_heavy_tails }
    }

    /// Removes every subtree, or whole term, whose gain exceeds its cost only because of imputed values or
    /// outliers. The terms that the current model already has are not checked again.
    pub fn remove_unsupported_subtrees(&self, mut model: CandidateModel) -> CandidateModel {
        let is_new = |term: &Term| !self.current.terms.iter().any(|existing| existing.hash == term.hash);
        while let Some(reduced) = (0..model.terms.len())
            .filter(|&term_index| is_new(&model.terms[term_index]))
            .find_map(|term_index| self.find_unsupported_subtree(&model, term_index))
        {
            model = reduced;
        }
        model
    }

    /// `model` without the first unsupported subtree of term `term_index`, starting with the whole term.
    fn find_unsupported_subtree(&self, model: &CandidateModel, term_index: usize) -> Option<CandidateModel> {
        let term_cases = self.cache.get_complete_cases(self.context, &model.terms[term_index..=term_index]);
        let model_cases = self
            .cache
            .get_complete_cases(self.context, &model.terms)
            .filter(|cases| term_cases.as_ref().is_none_or(|other| other.row_mask != cases.row_mask));
        if term_cases.is_none() && model_cases.is_none() && !self.has_heavy_tails {
            return None;
        }
        let row_values = self.has_heavy_tails.then(|| self.context.fitter.evaluate_rows(model));
        let checked = CheckedTerm { model, term_index, term_cases, model_cases, row_values };
        if let Some(without_term) = self.reduce_if_unsupported(&checked, None) {
            return Some(self.prune_towards_complete_columns(&checked).unwrap_or(without_term));
        }
        let prunings = self.list_suspect_prunings(&checked);
        prunings.into_iter().find_map(|pruned| self.reduce_if_unsupported(&checked, Some(pruned)))
    }

    /// The model with the checked term replaced by its pruning that has the most complete cases, or `None` if
    /// the term has one leaf or reads no imputed value.
    ///
    /// A term of many incomplete columns can fail only because it leaves too few complete cases. Dropping it
    /// whole would also discard its complete columns.
    fn prune_towards_complete_columns(&self, checked: &CheckedTerm) -> Option<CandidateModel> {
        checked.term_cases.as_ref()?;
        let CheckedTerm { model, term_index, .. } = *checked;
        let count_complete_rows = |term: &Arc<Term>| {
            find_complete_rows(&self.context.features, std::slice::from_ref(term))
                .map_or(usize::MAX, |rows| rows.count())
        };
        let prunings = self.context.create_terms(&list_prunings(&model.terms[term_index].expression));
        let mut terms = model.terms.clone();
        terms[term_index] = prunings.into_iter().max_by_key(count_complete_rows)?;
        Some(self.context.fitter.fit_terms(terms, None))
    }

    /// The model with the checked term replaced by `pruned`, or dropped if that is `None`, provided that
    /// the removed part fails a check.
    fn reduce_if_unsupported(
        &self,
        checked: &CheckedTerm,
        pruned: Option<Arc<Term>>,
    ) -> Option<CandidateModel> {
        let CheckedTerm { model, term_index, .. } = *checked;
        let term = &model.terms[term_index];
        let changed_rows =
            pruned.as_ref().map_or_else(|| term.bits.clone(), |other| &term.bits ^ &other.bits);
        let warm_start = pruned.is_some().then(|| model.coefficients.clone());
        let mut terms = model.terms.clone();
        terms.splice(term_index..=term_index, pruned);
        let is_current = terms.iter().map(Arc::as_ptr).eq(self.current.terms.iter().map(Arc::as_ptr));
        let reduced =
            if is_current { self.current.clone() } else { self.context.fitter.fit_terms(terms, warm_start) };

        // A part whose gain on all rows is below its cost is left for stepwise selection to remove.
        let required_gain = self.context.penalty_factor * (model.cost - reduced.cost);
        let is_unsupported = reduced.loss - model.loss > required_gain
            && (checked.fails_on_complete_cases(&reduced, &changed_rows, required_gain)
                || self.depends_on_outliers(checked, &reduced, required_gain));
        is_unsupported.then_some(reduced)
    }

    fn depends_on_outliers(
        &self,
        checked: &CheckedTerm,
        reduced: &CandidateModel,
        required_gain: f64,
    ) -> bool {
        let fitter = &self.context.fitter;
        checked.row_values.as_ref().is_some_and(|full| {
            !is_gain_robust(&fitter.evaluate_rows(reduced), full, fitter.family.weights(), required_gain)
        })
    }

    /// The prunings of the checked term that need a refit. On many rows, score tests exclude those that
    /// are clearly worse than the term on every set of complete cases.
    fn list_suspect_prunings(&self, checked: &CheckedTerm) -> Vec<Arc<Term>> {
        let (context, term) = (self.context, &checked.model.terms[checked.term_index]);
        let mut prunings = context.create_terms(&list_prunings(&term.expression));
        let case_sets = Vec::from_iter(checked.term_cases.iter().chain(&checked.model_cases));
        // An approximation reads the rows once per linear predictor, but an aggregated fit only once.
        let has_covariates = context.fitter.covariates.column_count() > 0;
        let break_even_count = if has_covariates { 1 } else { context.fitter.family.predictor_count() };
        let min_row_count = PARAMETERS.robustness.min_screened_row_count;
        if self.has_heavy_tails
            || prunings.len() <= break_even_count
            || case_sets.iter().any(|cases| cases.row_mask.count() <= min_row_count)
        {
            return prunings;
        }

        let approximations = Vec::from_iter(case_sets.iter().map(|cases| {
            let model = cases.refit_model(checked.model);
            QuadraticApproximation::new(&cases.create_fitter(), model, &context.null_variances)
        }));
        let cost_multiplier = PARAMETERS.robustness.screening_cost_multiplier * context.penalty_factor;
        prunings.retain(|pruned| {
            !approximations.iter().zip(&case_sets).all(|(approximation, cases)| {
                let projected = approximation.project_terms(&[cases.restrict_term(pruned)]);
                let loss_increase = -approximation.predict_gain(&[checked.term_index], &[&projected[0]])
                    / approximation.dispersion;
                !approximation.is_separated && loss_increase > cost_multiplier * (term.cost - pruned.cost)
            })
        });
        prunings
    }
}

impl CheckedTerm<'_> {
    /// Whether the model's gain over `reduced`, which differs from it in `changed_rows`, is too small on
    /// the complete cases of the model or of the term.
    fn fails_on_complete_cases(
        &self,
        reduced: &CandidateModel,
        changed_rows: &Bits,
        required_gain: f64,
    ) -> bool {
        let parameters = PARAMETERS.robustness;
        let compute_gain =
            |cases: &CompleteCases| cases.compute_loss(reduced) - cases.compute_loss(self.model);
        let fails_on_model_cases = self.model_cases.as_ref().is_some_and(|cases| {
            let fraction = compute_min_complete_fraction(&cases.row_mask, changed_rows);
            fraction > parameters.min_complete_fraction
                && compute_gain(cases) < parameters.min_model_gain_fraction * fraction * required_gain
        });
        fails_on_model_cases
            || self.term_cases.as_ref().is_some_and(|cases| compute_gain(cases) < required_gain)
    }
}

/// The smaller of the fractions of complete rows among `changed_rows` and among the other rows.
fn compute_min_complete_fraction(complete_rows: &Bits, changed_rows: &Bits) -> f64 {
    let (changed_count, changed_complete_count) =
        (changed_rows.count(), complete_rows.count_and(changed_rows));
    let other_count = changed_rows.len() - changed_count;
    let other_complete_count = complete_rows.count() - changed_complete_count;
    (changed_complete_count as f64 / changed_count as f64)
        .min(other_complete_count as f64 / other_count as f64)
}
