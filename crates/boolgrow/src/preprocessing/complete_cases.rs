//! The selection of the rows that have a response, covariates and a weight (complete-case analysis).

use boolgrow_bits::Bits;
use boolgrow_messages::{ColumnUse, Error, OptionName, PreprocessingError, Result};
use boolgrow_table::{Column, Table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::numeric_columns::read_numeric_column;
use super::options::FrameOptions;

/// The numbers of rows that were dropped. Each row is counted under its first cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DroppedRowCounts {
    /// Rows with a missing response, follow-up time or offset.
    #[serde(rename = "no_response")]
    pub missing_response: usize,
    /// Rows with a missing covariate or stratum.
    #[serde(rename = "no_covariate")]
    pub missing_covariate: usize,
    /// Rows whose weight is zero or missing.
    #[serde(rename = "no_weight")]
    pub missing_weight: usize,
}

/// The mask of the complete rows of `table`, and the counts of the others. Fails if no row is complete.
pub(super) fn find_complete_rows(
    table: &Table,
    target: &String,
    covariate_indices: &[usize],
    options: &FrameOptions,
) -> Result<(Bits, DroppedRowCounts)> {
    let response_names = [target].into_iter().chain(&options.time).chain(&options.offset);
    let response_columns = response_names.map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
    let strata_column = options.strata.as_ref().map(|name| table.column(name)).transpose()?;
    let covariate_columns =
        covariate_indices.iter().map(|&index| &table.columns()[index]).chain(strata_column);
    let unweighted_rows =
        options.weights.as_ref().map(|name| find_zero_weight_rows(table, name)).transpose()?;

    let get_missing_mask = |column: &Column| column.values.get_missing_mask();
    let mut complete_rows = Bits::filled(table.rows(), true);
    let dropped = DroppedRowCounts {
        missing_response: clear_rows(
            &mut complete_rows,
            response_columns.into_iter().filter_map(get_missing_mask),
        ),
        missing_covariate: clear_rows(&mut complete_rows, covariate_columns.filter_map(get_missing_mask)),
        missing_weight: clear_rows(&mut complete_rows, unweighted_rows),
    };
    if !complete_rows.any() {
        return Err(Error::Preprocessing(PreprocessingError::NoCompleteRows {
            target: target.clone(),
            missing_response_count: dropped.missing_response,
            missing_covariate_count: dropped.missing_covariate,
            missing_weight_count: dropped.missing_weight,
        }));
    }
    Ok((complete_rows, dropped))
}

/// The mask of the rows where the weight column `name` is zero or missing.
fn find_zero_weight_rows(table: &Table, name: &str) -> Result<Bits> {
    let weights = read_numeric_column(table, name, ColumnUse::Option(OptionName::Weights))?;
    Ok(Bits::from_test(&weights, |weight| weight == 0.0 || weight.is_nan()))
}

/// Clears the bits of each of `masks` in `rows`, and returns the number of bits that changed.
fn clear_rows(rows: &mut Bits, masks: impl IntoIterator<Item = Bits>) -> usize {
    let initial_count = rows.count();
    masks.into_iter().for_each(|mask| *rows &= &!mask);
    initial_count - rows.count()
}
