//! The application of logic regressions to a subset of the rows of their table.

use std::collections::BTreeSet;

use boolgrow_table::{ColumnSchema, Table};

use super::evaluation::PathPredictions;
use crate::Result;
use crate::model::Fit;
use crate::rules::RuleEvaluator;

/// The given `rows` of those columns of `table` that `fits` read.
pub(super) fn select_fit_columns(table: &Table, fits: &[Fit], rows: &[u32]) -> Result<Table> {
    let names: BTreeSet<&str> = fits.iter().flat_map(Fit::get_column_names).collect();
    let columns = names.into_iter().map(|name| Ok(table.column(name)?.select_rows(rows)));
    Table::with_metadata(columns.collect::<Result<_>>()?, rows.len(), Default::default())
}

/// An evaluator of those of `inputs` that `table` has.
pub(super) fn create_evaluator<'a>(
    table: &'a Table,
    inputs: &'a [ColumnSchema],
) -> Result<RuleEvaluator<'a>> {
    RuleEvaluator::new(table, inputs.iter().filter(|input| table.find_column_index(&input.name).is_some()))
}

/// The linear predictors of the given `rows` of `table` under each of `fits`, whose columns `inputs`
/// describes. The first fit is marked as the chosen one.
pub(super) fn predict_rows(
    table: &Table,
    fits: &[Fit],
    inputs: &[ColumnSchema],
    rows: &[u32],
) -> Result<PathPredictions> {
    let selected = select_fit_columns(table, fits, rows)?;
    let evaluator = create_evaluator(&selected, inputs)?;
    let sizes = fits.iter().map(|fit| Ok((fit.leaf_count, fit.compute_linear_predictors(&evaluator)?)));
    Ok(PathPredictions { sizes: sizes.collect::<Result<_>>()?, chosen_index: 0 })
}
