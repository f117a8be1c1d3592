//! Candidate models, and their fit under the exact likelihood.

use std::sync::Arc;

use super::parameters::PARAMETERS;
use super::term::Term;
use crate::glm::{BaseModel, Design, Family, GlmFit, NewtonSettings, Solution, Solver};

/// A set of terms with its fit.
#[derive(Clone, Debug)]
pub(super) struct CandidateModel {
    pub terms: Vec<Arc<Term>>,
    /// For each linear predictor: the intercept if there is one, the covariates, then the terms.
    pub coefficients: Vec<f64>,
    pub deviance: f64,
    pub loss: f64,
    /// The sum of the terms' costs.
    pub cost: f64,
}

impl CandidateModel {
    /// The penalised loss, which the search minimises.
    pub fn compute_objective(&self, penalty_factor: f64) -> f64 {
        self.loss + penalty_factor * self.cost
    }

    /// The number of leaves over all terms.
    pub fn leaf_count(&self) -> usize {
        self.terms.iter().map(|term| term.leaf_count).sum()
    }
}

/// Fits sets of terms to one response, adjusted for the same covariates.
pub(super) struct ModelFitter<'a> {
    pub family: &'a dyn Family,
    pub covariates: &'a Design,
    pub has_intercept: bool,
    solver: Arc<Solver>,
}

impl<'a> ModelFitter<'a> {
    pub fn new(family: &'a dyn Family, covariates: &'a Design) -> Self {
        Self::with_solver(family, covariates, Arc::new(Solver::new(family, covariates)))
    }

    /// `solver` must have been built from `family` and `covariates`.
    pub fn with_solver(family: &'a dyn Family, covariates: &'a Design, solver: Arc<Solver>) -> Self {
        Self { family, covariates, has_intercept: !family.get_initial_intercepts().is_empty(), solver }
    }

    /// The number of coefficients of one linear predictor in a model of `term_count` terms.
    fn count_coefficients(&self, term_count: usize) -> usize {
        usize::from(self.has_intercept) + self.covariates.column_count() + term_count
    }

    /// Fits `terms`, starting from the coefficients `warm_start`, or from zero effects if it is `None`.
    pub fn fit_terms(&self, terms: Vec<Arc<Term>>, warm_start: Option<Vec<f64>>) -> CandidateModel {
        let start = warm_start.unwrap_or_else(|| self.create_cold_start(terms.len()));
        let indicators = Vec::from_iter(terms.iter().map(|term| &term.bits));
        let base_model = BaseModel { family: self.family, covariates: self.covariates };
        let settings = NewtonSettings { ridge: PARAMETERS.fit.ridge, tolerance: PARAMETERS.fit.tolerance };
        let Solution { coefficients, deviance, loss } =
            self.solver.fit_model(base_model, &indicators, &start, settings);
        let cost = terms.iter().map(|term| term.cost).sum();
        CandidateModel { terms, coefficients, deviance, loss, cost }
    }

    /// The family's initial intercepts, with every other coefficient zero.
    fn create_cold_start(&self, term_count: usize) -> Vec<f64> {
        let zeros = std::iter::repeat_n(0.0, self.count_coefficients(term_count).saturating_sub(1));
        let intercepts = self.family.get_initial_intercepts().into_iter();
        intercepts.flat_map(|intercept| std::iter::once(intercept).chain(zeros.clone())).collect()
    }

    /// The linear predictors, residuals and variances of every row under `model`.
    pub fn evaluate_rows(&self, model: &CandidateModel) -> GlmFit {
        let row_count = self.family.rows();
        let mut eta = Vec::with_capacity(row_count * self.family.predictor_count());
        for predictor in 0..self.family.predictor_count() {
            let (intercept, effects) = self.split_coefficients(model, predictor);
            eta.resize(eta.len() + row_count, intercept);
            let eta = &mut eta[predictor * row_count..];
            for (column, effect) in self.covariates.columns().zip(effects) {
                eta.iter_mut().zip(column).for_each(|(eta, value)| *eta += effect * value);
            }
            for (term, &effect) in model.terms.iter().zip(&effects[self.covariates.column_count()..]) {
                term.bits.add_to(eta, effect);
            }
        }
        let (mut residual, mut variance) = (vec![0.0; eta.len()], vec![0.0; eta.len()]);
        let deviance = self.family.evaluate(&eta, &mut residual, &mut variance);
        let coefficients = model.coefficients.clone();
        GlmFit { coefficients, deviance, eta, residual, variance, converged: true }
    }

    /// The intercept of linear predictor `predictor`, and its coefficients of the covariates and terms.
    pub fn split_coefficients<'m>(&self, model: &'m CandidateModel, predictor: usize) -> (f64, &'m [f64]) {
        let coefficient_count = self.count_coefficients(model.terms.len());
        let coefficients = &model.coefficients[predictor * coefficient_count..][..coefficient_count];
        if self.has_intercept { (coefficients[0], &coefficients[1..]) } else { (0.0, coefficients) }
    }

    /// The coefficient of term `term_index` in each linear predictor.
    pub fn get_term_effects(&self, model: &CandidateModel, term_index: usize) -> Vec<f64> {
        let effect_index = self.covariates.column_count() + term_index;
        let get_effect = |predictor| self.split_coefficients(model, predictor).1[effect_index];
        (0..self.family.predictor_count()).map(get_effect).collect()
    }
}
