//! From a path of rule sets to a logic model.

use boolgrow_messages::{TrainingError, TrainingNotice};
use boolgrow_table::{Column, ColumnSchema, ColumnType, Values};
use rayon::prelude::*;

use super::inference::InferenceMode;
use super::missing_values::find_complete_rows;
use super::regression::RuleRegression;
use super::rule_path::{RulePath, RuleSet};
use crate::Result;
use crate::execution::Observer;
use crate::glm::FamilyKind;
use crate::model::{CovarianceType, Fit, LogicModel};
use crate::preprocessing::{ModelFrame, TrainingData};
use crate::rules::{Rule, RuleEvaluator};

/// The least work of a parallel task, in rows of a fit with no covariate. Waking another thread takes
/// longer than a few small fits.
const MIN_TASK_ROW_COUNT: usize = 20_000;

/// What each covariate adds to the cost of a row, relative to a fit with no covariate.
const COVARIATE_COST: usize = 10;

/// Fits the regression of each rule set of `path` to all the rows of `data`, with no intervals.
pub(crate) fn fit_path(data: &TrainingData, path: RulePath, observer: &dyn Observer) -> Result<LogicModel> {
    let RulePath { rule_sets, chosen_index, mut inputs, search_summary, generations } = path;
    let frame = &data.frame;
    ColumnSchema::merge(&mut inputs, data.covariates.schemas.iter().cloned());
    ColumnSchema::merge(&mut inputs, infer_exposure_schemas(frame)?);

    let regression = RuleRegression::new(data, RuleEvaluator::new(&frame.table, &inputs)?);
    let fit_rule_set = |rule_set: &RuleSet| {
        observer.check_cancelled()?;
        Ok(Fit {
            score: rule_set.score,
            ..regression.fit(&rule_set.rules, &rule_set.main_effects, InferenceMode::None)?
        })
    };
    let fit_cost = data.row_count() * (1 + COVARIATE_COST * data.covariates.design.column_count());
    let fits_per_task = 1 + MIN_TASK_ROW_COUNT / fit_cost;
    let fits =
        rule_sets.par_iter().with_min_len(fits_per_task).map(fit_rule_set).collect::<Result<Vec<_>>>()?;

    let fit = fits[chosen_index].clone();
    let notices = find_dropped_rules(&rule_sets[chosen_index].rules, &fit)
        .map(|rule| TrainingNotice::RuleDropped { rule: rule.to_string() }.into())
        .collect();
    let (path, chosen_index) = deduplicate_path_sizes(fits, chosen_index);
    let has_main_effects = !path[0].get_main_effects().is_empty();
    let null_fit = has_main_effects.then(|| regression.fit(&[], &[], InferenceMode::None)).transpose()?;
    Ok(LogicModel {
        null_fit,
        response: frame.response.clone(),
        row_count: data.row_count(),
        dropped: frame.dropped_rows,
        fit,
        notices,
        path,
        chosen_index,
        inputs,
        search_summary,
        generations,
        penalty_selection: None,
        holdout: None,
        ensemble: None,
        missing_tokens: frame.table.metadata().missing_tokens.clone(),
        baseline_hazard: None,
    })
}

/// The numeric schemas of a Poisson model's time and offset columns, which its predictions read.
fn infer_exposure_schemas(frame: &ModelFrame) -> Result<Vec<ColumnSchema>> {
    let response = &frame.response;
    let names =
        response.time.iter().chain(&response.offset).filter(|_| response.family == FamilyKind::Poisson);
    let infer_schema = |name: &String| {
        let values = Values::Numeric(frame.table.column(name)?.values.numbers().unwrap_or_default());
        Ok(ColumnSchema::from_column(&Column::new(name, values), frame.outcome.weights.as_deref()))
    };
    names.map(infer_schema).collect()
}

/// `fits` with strictly increasing leaf counts, and the new index of the one at `chosen_index`.
///
/// Rules that were simplified or dropped after the search can leave two fits of one size. The chosen
/// fit stays, and otherwise the one with the lower score.
fn deduplicate_path_sizes(fits: Vec<Fit>, chosen_index: usize) -> (Vec<Fit>, usize) {
    let chosen_size = fits[chosen_index].leaf_count;
    let mut path: Vec<Fit> = (fits.into_iter().enumerate())
        .filter(|(index, fit)| *index == chosen_index || fit.leaf_count != chosen_size)
        .map(|(_, fit)| fit)
        .collect();
    let get_score = |fit: &Fit| fit.score.unwrap_or(0.0);
    path.sort_by(|left, right| {
        left.leaf_count.cmp(&right.leaf_count).then(get_score(left).total_cmp(&get_score(right)))
    });
    path.dedup_by_key(|fit| fit.leaf_count);
    let chosen_index = path.partition_point(|fit| fit.leaf_count < chosen_size);
    (path, chosen_index)
}

/// Those of `rules` that `fit`, the regression on them, left out as aliased.
fn find_dropped_rules<'a>(rules: &'a [Rule], fit: &'a Fit) -> impl Iterator<Item = &'a Rule> {
    let mut kept_rules = fit.rules().peekable();
    rules.iter().filter(move |rule| kept_rules.next_if_eq(rule).is_none())
}

/// Refits the chosen rules of `model` with intervals, on `data` that had no part in selecting them.
///
/// This is a complete-case analysis: with imputation, values that are missing more often among cases
/// would appear as an effect.
pub(crate) fn refit_with_inference(
    model: &mut LogicModel,
    data: &TrainingData,
    mode: InferenceMode,
) -> Result<()> {
    let rules: Vec<Rule> = model.fit.rules().cloned().collect();
    let row_count = data.row_count();
    let complete_cases = match find_complete_rows(&data.frame.table, &rules)? {
        Some(rows) if rows.is_empty() => return Err(TrainingError::NoCompleteRows.into()),
        rows => rows.map(|rows| data.select_rows(&rows)).transpose()?,
    };
    let data = complete_cases.as_ref().unwrap_or(data);
    // The covariates can have levels in these rows that the path has not seen.
    for schema in &data.covariates.schemas {
        if let Some(input) = model.inputs.iter_mut().find(|input| input.name == schema.name) {
            merge_levels(input, schema);
        }
    }
    ColumnSchema::merge(&mut model.inputs, data.covariates.schemas.iter().cloned());
    let used_names = foldhash::HashSet::from_iter(model.fit.get_column_names());
    let used_inputs = model.inputs.iter().filter(|input| used_names.contains(input.name.as_str()));
    let evaluator = RuleEvaluator::new(&data.frame.table, used_inputs)?;
    let fit = RuleRegression::new(data, evaluator).fit(&rules, model.fit.get_main_effects(), mode)?;

    for rule in find_dropped_rules(&rules, &fit) {
        model.notices.push(TrainingNotice::RuleDroppedFromInference { rule: rule.to_string() }.into());
    }
    if data.row_count() < row_count {
        let excluded_count = row_count - data.row_count();
        model.notices.push(TrainingNotice::IncompleteRowsExcluded { excluded_count, row_count }.into());
    }
    if let Some(CovarianceType::Overdispersed(dispersion)) = fit.covariance_type {
        model.notices.push(TrainingNotice::Overdispersion { dispersion }.into());
    }
    model.fit = fit;
    Ok(())
}

/// Adds the levels of `other` to those of `schema`, if both describe text columns.
fn merge_levels(schema: &mut ColumnSchema, other: &ColumnSchema) {
    if let (ColumnType::Text { levels, .. }, ColumnType::Text { levels: other_levels, .. }) =
        (&mut schema.column_type, &other.column_type)
    {
        levels.extend(other_levels.iter().cloned());
        levels.sort();
        levels.dedup();
    }
}
