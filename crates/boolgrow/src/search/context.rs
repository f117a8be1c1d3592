//! The data, penalty and budget that every method of the default search reads.

use std::sync::Arc;

use boolgrow_bits::Panel;

use super::budget::Budget;
use super::model::{CandidateModel, ModelFitter};
use super::penalty::Penalty;
use super::quadratic::QuadraticApproximation;
use super::sorted_features::SortedFeatures;
use super::term::Term;
use crate::execution::{GpuSelector, Observer};
use crate::preprocessing::{FeatureExpr, FeatureSet};

/// The settings of a search that do not depend on its rows.
#[derive(Clone, Copy)]
pub(super) struct SearchPlan<'a> {
    pub budget: Budget,
    /// Multiplies the penalty.
    pub penalty_factor: f64,
    /// The user's rules, which initialise the library.
    pub initial_expressions: &'a [FeatureExpr],
    pub gpu: &'a GpuSelector,
    pub observer: &'a dyn Observer,
}

/// The data of one search, with the penalty factor and budget of its current stage.
pub(super) struct SearchContext<'a> {
    pub features: FeatureSet<'a>,
    pub sorted_features: SortedFeatures,
    pub fitter: ModelFitter<'a>,
    pub penalty: Penalty,
    pub penalty_factor: f64,
    pub budget: Budget,
    pub gpu: &'a GpuSelector,
    pub observer: &'a dyn Observer,
    /// For each linear predictor, the mean variance of a row under the null model.
    pub null_variances: Vec<f64>,
}

impl<'a> SearchContext<'a> {
    /// Returns the context and the null model. `panel` has the values of `features` in table order.
    pub fn new(
        features: FeatureSet<'a>,
        panel: Panel,
        fitter: ModelFitter<'a>,
        plan: SearchPlan<'a>,
    ) -> (Self, QuadraticApproximation) {
        let SearchPlan { budget, penalty_factor, gpu, observer, .. } = plan;
        let null_model = QuadraticApproximation::new(&fitter, fitter.fit_terms(Vec::new(), None), &[]);
        let null_variances = null_model
            .working_residuals
            .iter()
            .map(|working| working.variances.iter().sum::<f64>() / features.row_count() as f64)
            .collect();
        let context = Self {
            penalty: Penalty::new(panel.column_count(), fitter.family, penalty_factor, budget.allows_xor),
            sorted_features: SortedFeatures::new(panel, fitter.family.rows()),
            features,
            fitter,
            penalty_factor,
            budget,
            gpu,
            observer,
            null_variances,
        };
        (context, null_model)
    }

    /// The number of features that the scans try. It excludes thresholds added during the search.
    pub fn feature_count(&self) -> usize {
        self.sorted_features.panel.column_count()
    }

    /// The cost of one leaf, times the penalty factor.
    pub fn get_scaled_leaf_cost(&self) -> f64 {
        self.penalty_factor * self.penalty.leaf_cost
    }

    /// The penalised loss of `model` in the current stage.
    pub fn compute_objective(&self, model: &CandidateModel) -> f64 {
        model.compute_objective(self.penalty_factor)
    }

    pub fn approximate_model(&self, model: CandidateModel) -> QuadraticApproximation {
        QuadraticApproximation::new(&self.fitter, model, &self.null_variances)
    }

    /// A simplified term for each of `expressions` that is not constant over the rows.
    pub fn create_terms<'e>(&self, expressions: impl IntoIterator<Item = &'e FeatureExpr>) -> Vec<Arc<Term>> {
        let create_term = |expression| Term::new(expression, &self.features, &self.penalty);
        expressions.into_iter().filter_map(create_term).collect()
    }
}
