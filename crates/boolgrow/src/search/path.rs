//! The path: the best model found of each leaf count.

use std::collections::BTreeMap;

use super::context::SearchContext;
use super::model::CandidateModel;
use super::parameters::PARAMETERS;
use super::problem::{PathEntry, SearchResult};
use crate::rules::Rule;

/// The model with the lowest objective for each leaf count. It always has the null model.
pub(super) struct ModelPath {
    models_by_leaf_count: BTreeMap<usize, CandidateModel>,
}

impl ModelPath {
    pub fn new(null_model: CandidateModel) -> Self {
        Self { models_by_leaf_count: BTreeMap::from([(0, null_model)]) }
    }

    /// The model with no terms.
    pub fn get_null_model(&self) -> &CandidateModel {
        &self.models_by_leaf_count[&0]
    }

    /// Stores `model` if no model of its leaf count has as low an objective.
    pub fn record_model(&mut self, model: &CandidateModel, penalty_factor: f64) {
        let best = self.models_by_leaf_count.entry(model.leaf_count()).or_insert_with(|| model.clone());
        if model.compute_objective(penalty_factor) < best.compute_objective(penalty_factor) {
            *best = model.clone();
        }
    }

    /// The models with fewer than `leaf_count` leaves, in increasing order from the null model.
    pub fn iter_smaller_models(&self, leaf_count: usize) -> impl DoubleEndedIterator<Item = &CandidateModel> {
        self.models_by_leaf_count.range(..leaf_count).map(|(_, model)| model)
    }

    /// The model with the lowest objective.
    pub fn find_best_model(&self, penalty_factor: f64) -> Option<&CandidateModel> {
        self.models_by_leaf_count.values().min_by(|a, b| {
            a.compute_objective(penalty_factor).total_cmp(&b.compute_objective(penalty_factor))
        })
    }

    /// The result of a search that ended at `selected`. It omits a model that fits no better than a
    /// smaller one, unless that model is `selected` or the smallest with a term.
    pub fn into_result(mut self, context: &SearchContext, selected: &CandidateModel) -> SearchResult {
        let (budget, leaf_count) = (&context.budget, selected.leaf_count());
        self.models_by_leaf_count.insert(leaf_count, selected.clone());
        let mut models: Vec<&CandidateModel> = Vec::new();
        for model in self.models_by_leaf_count.values() {
            let fits_better =
                models.iter().all(|smaller| model.loss < smaller.loss - PARAMETERS.stepwise.objective_margin);
            if models.len() < 2 || model.leaf_count() == leaf_count || fits_better {
                models.push(model);
            }
        }

        let expressions = models.iter().flat_map(|model| &model.terms).map(|term| &term.expression);
        let (inputs, mut summary) = context.features.summarize_usage(expressions);
        summary.paired_feature_count =
            budget.count_paired_features(summary.feature_count, context.features.row_count());
        summary.is_at_size_limit =
            leaf_count >= budget.max_leaf_count || selected.terms.len() >= budget.max_term_count;
        SearchResult {
            selected_index: models.partition_point(|model| model.leaf_count() < leaf_count),
            path: models.iter().map(|model| create_path_entry(context, model)).collect(),
            inputs,
            summary,
        }
    }
}

/// `model` with its terms as rules, ordered by their features.
fn create_path_entry(context: &SearchContext, model: &CandidateModel) -> PathEntry {
    let mut term_indices: Vec<usize> = (0..model.terms.len()).collect();
    term_indices.sort_by_key(|&index| model.terms[index].expression.distinct_leaves());
    let rules = term_indices.into_iter().map(|index| create_oriented_rule(context, model, index)).collect();
    PathEntry { rules, effects: Vec::new(), loss: model.loss, penalty: model.cost }
}

/// Term `term_index` or its complement: the one with fewer negations, or else with a positive effect.
fn create_oriented_rule(context: &SearchContext, model: &CandidateModel, term_index: usize) -> Rule {
    let expression = &model.terms[term_index].expression;
    let mut rules = [expression.clone(), !expression.clone()]
        .map(|expression| context.features.to_rule(&expression.into_canonical_order()));
    if context.fitter.get_term_effects(model, term_index).iter().sum::<f64>() < 0.0 {
        rules.reverse();
    }
    let [positive, negative] = rules;
    if negative.negation_count() < positive.negation_count() { negative } else { positive }
}
