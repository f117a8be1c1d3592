//! Complete-case analysis: fits restricted to the rows in which terms read no imputed value.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::context::SearchContext;
use super::model::{CandidateModel, ModelFitter};
use super::term::{Term, hash_terms};
use crate::Bits;
use crate::glm::{Design, Family, Solver};
use crate::preprocessing::FeatureSet;
use crate::rules::Predicate;

/// The number of cached row sets. One step of the search requests the same few repeatedly.
const CACHE_CAPACITY: usize = 3;

/// A least-recently-used cache of [`CompleteCases`].
#[derive(Default)]
pub(super) struct CompleteCaseCache {
    /// Most recently used first.
    entries: RefCell<Vec<Rc<CompleteCases>>>,
}

impl CompleteCaseCache {
    /// The complete cases of the columns of `terms`, or `None` if every row is complete.
    pub fn get_complete_cases(
        &self,
        context: &SearchContext,
        terms: &[Arc<Term>],
    ) -> Option<Rc<CompleteCases>> {
        let row_mask = find_complete_rows(&context.features, terms)?;
        let mut entries = self.entries.borrow_mut();
        let entry = match entries.iter().position(|entry| entry.row_mask == row_mask) {
            Some(index) => entries.remove(index),
            None => Rc::new(CompleteCases::new(&context.fitter, row_mask)),
        };
        entries.truncate(CACHE_CAPACITY - 1);
        entries.insert(0, entry.clone());
        Some(entry)
    }
}

/// The rows in which no column of `terms` is missing, or `None` if that is every row. A column that
/// `terms` test for missingness is exempt.
pub(super) fn find_complete_rows(features: &FeatureSet, terms: &[Arc<Term>]) -> Option<Bits> {
    let iter_leaves = || terms.iter().flat_map(|term| term.expression.leaves()).copied();
    let exempt_predictors: Vec<usize> = iter_leaves()
        .map(|leaf| features.get(leaf))
        .filter(|feature| feature.predicate == Predicate::Missing)
        .map(|feature| feature.predictor_index)
        .collect();
    let incomplete_rows = iter_leaves()
        .filter(|&leaf| !exempt_predictors.contains(&features.get(leaf).predictor_index))
        .filter_map(|leaf| features.get_missing_mask(leaf).cloned())
        .reduce(|a, b| &a | &b)?;
    Some(!incomplete_rows)
}

/// The response and covariates of a subset of the rows.
pub(super) struct CompleteCases {
    pub row_mask: Bits,
    family: Box<dyn Family>,
    covariates: Design,
    solver: Arc<Solver>,
    /// The loss on these rows of every set of terms that was fitted, keyed by [`hash_terms`].
    losses: RefCell<HashMap<u64, f64>>,
}

impl CompleteCases {
    fn new(fitter: &ModelFitter, row_mask: Bits) -> Self {
        let row_indices: Vec<u32> = row_mask.ones().map(|row| row as u32).collect();
        let family = fitter.family.select(&row_indices);
        let covariates = fitter.covariates.select_rows(&row_indices);
        let solver = Arc::new(Solver::new(&*family, &covariates));
        Self { row_mask, family, covariates, solver, losses: RefCell::default() }
    }

    pub fn create_fitter(&self) -> ModelFitter<'_> {
        ModelFitter::with_solver(&*self.family, &self.covariates, self.solver.clone())
    }

    /// `term`, with its values restricted to these rows.
    pub fn restrict_term(&self, term: &Term) -> Arc<Term> {
        let (expression, bits) = (term.expression.clone(), term.bits.compress(&self.row_mask));
        Arc::new(Term { expression, bits, ..*term })
    }

    /// `model`, refitted on these rows. If there are no rows, every model has a loss of 0.
    pub fn refit_model(&self, model: &CandidateModel) -> CandidateModel {
        if self.family.rows() == 0 {
            return CandidateModel { loss: 0.0, ..model.clone() };
        }
        let terms = model.terms.iter().map(|term| self.restrict_term(term)).collect();
        let refitted = self.create_fitter().fit_terms(terms, Some(model.coefficients.clone()));
        self.losses.borrow_mut().insert(hash_terms(&model.terms), refitted.loss);
        refitted
    }

    /// The loss of [`refit_model`](Self::refit_model), memoised.
    pub fn compute_loss(&self, model: &CandidateModel) -> f64 {
        let cached_loss = self.losses.borrow().get(&hash_terms(&model.terms)).copied();
        cached_loss.unwrap_or_else(|| self.refit_model(model).loss)
    }
}
