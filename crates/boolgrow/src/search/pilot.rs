//! The transfer of a pilot search's result from a subsample to the search of all rows.
//!
//! A search takes hundreds of steps, and each reads every row. On a tall table, a subsample selects nearly
//! all of those steps equally well.

use super::context::SearchContext;
use super::iterated_search::IteratedSearch;
use super::model::CandidateModel;
use crate::preprocessing::FeatureExpr;

/// The parts of a model that do not depend on the rows.
struct ModelSpecification {
    expressions: Vec<FeatureExpr>,
    coefficients: Vec<f64>,
}

impl ModelSpecification {
    fn from_model(model: &CandidateModel) -> Self {
        let expressions = model.terms.iter().map(|term| term.expression.clone()).collect();
        Self { expressions, coefficients: model.coefficients.clone() }
    }

    /// Fits the model to the rows of `context`.
    fn fit_model(&self, context: &SearchContext) -> CandidateModel {
        context.fitter.fit_terms(context.create_terms(&self.expressions), Some(self.coefficients.clone()))
    }
}

/// The models and candidate terms that a pilot search found.
pub(super) struct PilotResult {
    selected: ModelSpecification,
    /// The smaller models of its path, without the null model.
    path: Vec<ModelSpecification>,
    library: Vec<FeatureExpr>,
}

impl PilotResult {
    /// The result of the finished search `pilot`, or `None` if it selected the null model.
    pub fn from_search(pilot: &IteratedSearch) -> Option<Self> {
        let (selected, stepwise) = (&pilot.current.model, &pilot.stepwise);
        let smaller_models = stepwise.path.iter_smaller_models(selected.leaf_count()).skip(1);
        (!selected.terms.is_empty()).then(|| Self {
            selected: ModelSpecification::from_model(selected),
            path: smaller_models.map(ModelSpecification::from_model).collect(),
            library: stepwise.library.terms().iter().map(|term| term.expression.clone()).collect(),
        })
    }

    /// Refits the models to the rows of `search`, and makes the selected one its incumbent. Its terms have
    /// already passed the robustness checks and the restarts.
    pub fn initialize_search(&self, search: &mut IteratedSearch) {
        let stepwise = &mut search.stepwise;
        stepwise.library.add_initial_terms(stepwise.context.create_terms(&self.library));
        for specification in &self.path {
            stepwise.record_model(&specification.fit_model(&stepwise.context));
        }
        let selected = self.selected.fit_model(&stepwise.context);
        stepwise.record_model(&selected);
        search.set_current_model(selected);
        search.mark_restarts_done();
    }
}
