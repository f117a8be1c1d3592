//! The observed response in a report's data, and the detection of whether those are the training data.

use boolgrow::data::{AlignedColumn, ColumnSchema, ColumnType, Table, Values};
use boolgrow::messages::ReportError;
use boolgrow::model::{LogicModel, Model};
use boolgrow::{FamilyKind, Result};

/// A row that has a response, a positive weight and, in a survival model, a time.
pub(crate) struct ObservedRow {
    /// The index of the row in its table.
    pub index: usize,
    /// The numeric response, or the index of the class among the model's labels.
    pub response: f64,
    /// The follow-up time in a survival model, and otherwise 0.
    pub time: f64,
    pub weight: f64,
}

/// Whether some rows are the ones that a model was fitted to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TrainingMatch {
    /// Their count and all their summary statistics equal those of the training rows.
    Confirmed,
    /// Their count matches, and nothing else can be compared.
    Assumed,
    /// They are not the set of training rows.
    Different,
}

/// Reads the response of `model` from `table`. Weights are 1 if `table` lacks the model's weight column.
pub(crate) fn read_observed_rows(model: &Model, table: &Table) -> Result<Vec<ObservedRow>> {
    let response = model.response();
    let responses = match &response.labels[..] {
        [] => read_numeric_column(table, &response.target)?,
        labels => read_class_indices(table, &response.target, labels)?,
    };
    let times = match (&response.time, response.family) {
        (Some(name), FamilyKind::Cox | FamilyKind::Exponential) => read_numeric_column(table, name)?,
        _ => vec![0.0; table.rows()],
    };
    let weights = match &response.weights {
        Some(name) if has_column(table, name) => read_numeric_column(table, name)?,
        _ => vec![1.0; table.rows()],
    };
    let rows: Vec<_> = (0..table.rows())
        .map(|index| ObservedRow {
            index,
            response: responses[index],
            time: times[index],
            weight: weights[index],
        })
        .filter(|row| !row.response.is_nan() && !row.time.is_nan() && row.weight > 0.0)
        .collect();
    if rows.is_empty() {
        return Err(ReportError::NoObservedResponse { column: response.target.clone() }.into());
    }
    Ok(rows)
}

fn has_column(table: &Table, name: &str) -> bool {
    table.find_column_index(name).is_some()
}

/// The values of the column `name`, with NaN for a missing cell.
fn read_numeric_column(table: &Table, name: &str) -> Result<Vec<f64>> {
    let schema = ColumnSchema { name: name.into(), column_type: ColumnType::Numeric { fill: 0.0 } };
    Ok(schema.align(table)?.values.numbers().unwrap_or_default())
}

/// The index in `labels` of each cell of the column `name`, with NaN for a missing cell.
///
/// Any other label is an error, unless `labels` has one element: a survival model with no censored training
/// row stores only the label of its event. Every other label then has the index 1.
fn read_class_indices(table: &Table, name: &str, labels: &[String]) -> Result<Vec<f64>> {
    let aligned = AlignedColumn::from_levels(&table.column(name)?.values, labels);
    if let Some(label) = aligned.unseen_levels.first().filter(|_| labels.len() > 1) {
        return Err(ReportError::UnknownResponseClass { column: name.into(), label: label.clone() }.into());
    }
    let Values::Text { codes, .. } = &*aligned.values else { return Ok(Vec::new()) };
    let to_class_index = |&code: &u32| match code {
        Values::MISSING_CODE => f64::NAN,
        _ => (code as usize).min(labels.len()) as f64,
    };
    Ok(codes.iter().map(to_class_index).collect())
}

/// Whether the `rows` of `table` are, in any order, the training rows of `model`.
///
/// A model file stores no rows, so this compares what it does store: the row count, the median of each
/// numeric column, and the support of each rule.
pub(crate) fn match_training_rows(
    model: &Model,
    table: &Table,
    rows: &[ObservedRow],
) -> Result<TrainingMatch> {
    let (training_row_count, dropped, covariates, summarises_all_rows) = match model {
        Model::Logic(model) => {
            (model.row_count, model.dropped, &model.fit.covariates[..], model.holdout.is_none())
        }
        Model::Polynomial(model) => (model.row_count, model.dropped_rows, &[][..], model.series.is_none()),
    };
    let mut complete_rows: Vec<u32> = rows.iter().map(|row| row.index as u32).collect();
    for covariate in covariates.iter().filter(|covariate| has_column(table, &covariate.column)) {
        if let Some(missing_mask) = table.column(&covariate.column)?.values.get_missing_mask() {
            complete_rows.retain(|&row| !missing_mask.get(row as usize));
        }
    }
    // Training may also have dropped rows for a column that the model does not store, such as the strata.
    let max_row_count = training_row_count.saturating_add(dropped.missing_covariate);
    if !(training_row_count..=max_row_count).contains(&complete_rows.len()) {
        return Ok(TrainingMatch::Different);
    }
    if !summarises_all_rows || training_row_count != complete_rows.len() || model.response().weights.is_some()
    {
        return Ok(TrainingMatch::Assumed);
    }
    let table = table.select_rows(&complete_rows);
    let is_match = has_training_medians(model, &table)?
        && match model {
            Model::Logic(model) if model.ensemble.is_none() => has_training_supports(model, &table)?,
            _ => true,
        };
    Ok(if is_match { TrainingMatch::Confirmed } else { TrainingMatch::Different })
}

/// Whether each numeric input of `model` has the same median in `table` as in training.
fn has_training_medians(model: &Model, table: &Table) -> Result<bool> {
    for schema in model.get_required_columns() {
        if matches!(schema.column_type, ColumnType::Numeric { .. }) {
            let column = table.column(&schema.name)?.with_values(schema.align(table)?.values.into_owned());
            if ColumnSchema::from_column(&column, None) != *schema {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Whether each rule of `model` is true in as many rows of `table` as in training.
fn has_training_supports(model: &LogicModel, table: &Table) -> Result<bool> {
    // The supports in the path count all rows, whereas a fit with intervals omits rows with imputed cells.
    for term in &model.path[model.chosen_index].terms {
        let is_applicable = term.expression.leaves().iter().all(|leaf| has_column(table, &leaf.column));
        if is_applicable && term.expression.apply(table, &model.inputs)?.count() as u64 != term.support {
            return Ok(false);
        }
    }
    Ok(true)
}
