//! One search for rules, by either method.

use boolgrow_messages::TrainingError;

use super::rule_path::{RulePath, RuleSet};
use crate::execution::Observer;
use crate::glm::FamilyKind;
use crate::model::MainEffect;
use crate::preprocessing::{ModelFrame, TrainingData};
use crate::search::{
    MainEffects, Method, PathEntry, SearchOptions, SearchProblem, SearchResult, arrange_in_table_order,
    run_farlow_search, search_rules, sort_by_column_name,
};
use crate::{Bits, Result};

/// The penalty factor that leaves the search's own penalty unchanged.
pub(crate) const DEFAULT_PENALTY_FACTOR: f64 = 1.0;

/// The validated configuration of a search for rules.
#[derive(Clone, Debug)]
pub(crate) struct RuleSearch {
    pub method: Method,
    pub options: SearchOptions,
    /// Whether to choose the best model with a rule where the penalty would choose the null model.
    pub force_rule: bool,
}

impl RuleSearch {
    /// Searches `data`, with the penalty multiplied by `penalty_factor`. Farlow's method has no penalty.
    pub fn find_path(
        &self,
        data: &TrainingData,
        penalty_factor: f64,
        observer: &dyn Observer,
    ) -> Result<RulePath> {
        if data.frame.predictor_indices.is_empty() {
            return Err(TrainingError::NoPredictors.into());
        }
        match self.method {
            Method::Farlow => self.find_farlow_path(&data.frame, observer),
            Method::Grow => self.find_penalized_path(data, penalty_factor, observer),
        }
    }

    /// The search that fits main effects and no rule, or `None` if this one fits no main effects.
    pub fn to_main_effects_only(&self) -> Option<Self> {
        (self.method == Method::Grow && self.options.main_effects == MainEffects::Auto).then(|| Self {
            options: SearchOptions { excludes_rules: true, ..self.options.clone() },
            ..self.clone()
        })
    }

    fn find_farlow_path(&self, frame: &ModelFrame, observer: &dyn Observer) -> Result<RulePath> {
        validate_farlow_data(frame)?;
        let response = Bits::from_test(&frame.outcome.values, |value| value > 0.0);
        let result =
            run_farlow_search(&frame.table, &frame.predictor_indices, &response, &self.options, observer)?;
        let rules = [result.rule].into_iter().filter(|rule| rule.leaf_count() > 0).collect();
        Ok(RulePath {
            search_summary: Some(result.summary),
            generations: Some(result.history),
            ..RulePath::from_rules(rules, result.inputs)
        })
    }

    fn find_penalized_path(
        &self,
        data: &TrainingData,
        penalty_factor: f64,
        observer: &dyn Observer,
    ) -> Result<RulePath> {
        let table = &data.frame.table;
        let predictor_indices = &sort_by_column_name(table, &data.frame.predictor_indices);
        let problem = create_search_problem(data, predictor_indices);
        let SearchResult { mut path, selected_index, inputs, mut summary } =
            search_rules(problem, penalty_factor, &self.options, observer)?;
        path.iter_mut().for_each(|entry| arrange_in_table_order(table, &mut entry.rules));
        for names in [&mut summary.constant_columns, &mut summary.identifier_columns] {
            names.sort_by_key(|name| table.find_column_index(name));
        }
        let null_score = path[0].loss + path[0].penalty;
        let scores: Vec<f64> = path.iter().map(|entry| entry.loss + entry.penalty - null_score).collect();
        let chosen_index = match selected_index {
            0 if self.force_rule => {
                (1..scores.len()).min_by(|&left, &right| scores[left].total_cmp(&scores[right])).unwrap_or(0)
            }
            index => index,
        };
        let rule_sets = path.into_iter().zip(scores).map(|(entry, score)| create_rule_set(entry, score));
        Ok(RulePath {
            rule_sets: rule_sets.collect(),
            chosen_index,
            inputs,
            search_summary: Some(summary),
            generations: None,
        })
    }
}

fn create_rule_set(entry: PathEntry, score: f64) -> RuleSet {
    let effects =
        entry.effects.into_iter().map(|(column, effect)| MainEffect::from_column_effect(column, effect));
    let mut main_effects = Vec::from_iter(effects);
    main_effects.sort_by(|left, right| right.standard_deviation.total_cmp(&left.standard_deviation));
    RuleSet { rules: entry.rules, main_effects, score: Some(score) }
}

/// The family and covariates of `data`, as the input of a search of the columns at `predictor_indices`.
pub(crate) fn create_search_problem<'a>(
    data: &'a TrainingData,
    predictor_indices: &'a [usize],
) -> SearchProblem<'a> {
    SearchProblem {
        table: &data.frame.table,
        predictor_indices,
        family: &*data.family,
        covariates: &data.covariates.design,
    }
}

/// Fails unless `frame` has a binary response with no covariates, strata or unexpanded weights.
fn validate_farlow_data(frame: &ModelFrame) -> Result<(), TrainingError> {
    match frame.response.family {
        FamilyKind::Binary if !frame.covariate_indices.is_empty() || frame.outcome.strata.is_some() => {
            Err(TrainingError::FarlowWithCovariates)
        }
        FamilyKind::Binary if frame.outcome.weights.is_some() => Err(TrainingError::FarlowWithWeights),
        FamilyKind::Binary => Ok(()),
        family => Err(TrainingError::FarlowNonBinaryResponse {
            target: frame.response.target.clone(),
            family: family.to_string(),
        }),
    }
}
