//! The model frame: a table's complete rows, with a role for each column.

use std::borrow::Cow;

use boolgrow_bits::Bits;
use boolgrow_messages::{DiagnosticError, PreprocessingError, Result};
use boolgrow_table::{Column, Table, TextFormat, Values};

use super::column_roles::{ColumnRoles, assign_column_roles};
use super::complete_cases::{DroppedRowCounts, find_complete_rows};
use super::diagnostics::{
    check_sentinel_values, check_summary_row, check_survival_leakage, find_follow_up_time, is_event_indicator,
};
use super::options::FrameOptions;
use super::response::Response;
use crate::glm::{FamilyKind, Outcome};

/// The complete rows of a table, with its columns assigned to the response, predictors and covariates.
#[derive(Clone, Debug)]
pub struct ModelFrame<'a> {
    /// Every column, restricted to the complete rows.
    pub table: Cow<'a, Table>,
    /// The column indices of the predictors.
    pub predictor_indices: Vec<usize>,
    /// The column indices of the covariates, which have no missing cell.
    pub covariate_indices: Vec<usize>,
    /// The family, classes and columns of the response.
    pub response: Response,
    /// The values of the response, with the times, strata and weights.
    pub outcome: Outcome,
    /// The numbers of incomplete rows.
    pub dropped_rows: DroppedRowCounts,
    /// Whether the options declare the weights to be sampling weights.
    pub declares_sampling_weights: bool,
    /// Whether the options declare the weights to be frequency weights.
    pub declares_count_weights: bool,
}

impl<'a> ModelFrame<'a> {
    /// The frame of `table` under `options`.
    ///
    /// A borrowed table is copied only if rows are dropped or a column becomes categorical. An owned
    /// table is modified one column at a time, so that peak memory stays flat.
    pub fn new(table: impl Into<Cow<'a, Table>>, options: &FrameOptions) -> Result<Self> {
        let frame = Self::from_table(table.into(), options)?;
        frame.run_diagnostics(options, true).map_err(PreprocessingError::Diagnostic)?;
        Ok(frame)
    }

    /// [`new`](Self::new) for a task without survival models, whose errors do not suggest one.
    pub(crate) fn new_without_survival(
        table: impl Into<Cow<'a, Table>>,
        options: &FrameOptions,
    ) -> Result<Self> {
        let frame = Self::from_table(table.into(), options)?;
        frame.run_diagnostics(options, false).map_err(PreprocessingError::Diagnostic)?;
        Ok(frame)
    }

    fn from_table(table: Cow<'a, Table>, options: &FrameOptions) -> Result<Self> {
        options.check_weight_options()?;
        if table.rows() == 0 {
            return Err(PreprocessingError::EmptyTable.into());
        }
        let target = options.target.as_ref().or(table.metadata().target.as_ref());
        let target = target.ok_or(PreprocessingError::MissingTarget)?.clone();
        check_summary_row(&table).map_err(PreprocessingError::Diagnostic)?;
        let table = convert_to_categorical(table, &options.categorical)?;
        let ColumnRoles { predictor_indices, covariate_indices } =
            assign_column_roles(&table, &target, options)?;
        let (complete_rows, dropped_rows) = find_complete_rows(&table, &target, &covariate_indices, options)?;
        let table = retain_rows(table, &complete_rows);
        let (response, outcome) = Response::from_table(&table, target, options)?;
        Ok(Self {
            table,
            predictor_indices,
            covariate_indices,
            response,
            outcome,
            dropped_rows,
            declares_sampling_weights: options.sampling_weights,
            declares_count_weights: options.count_weights,
        })
    }

    /// Fails if the response, time or a covariate has a sentinel value, or if a predictor leaks the
    /// response. `supports_survival` is whether the error may suggest a survival model.
    fn run_diagnostics(
        &self,
        options: &FrameOptions,
        supports_survival: bool,
    ) -> Result<(), DiagnosticError> {
        let Response { family, target, labels, time, .. } = &self.response;
        if self.table.metadata().missing_tokens.is_none() {
            let response_indices =
                [target].into_iter().chain(time).filter_map(|name| self.table.find_column_index(name));
            for index in response_indices.chain(self.covariate_indices.iter().copied()) {
                check_sentinel_values(&self.table, &self.table.columns()[index])?;
            }
        }
        match family {
            _ if !options.rules.is_empty() => Ok(()),
            FamilyKind::Binary if options.family.is_none() && is_event_indicator(target, labels) => {
                match find_follow_up_time(self.iter_predictors()) {
                    Some(Column { name, .. }) => Err(DiagnosticError::FollowUpTimePredictor {
                        target: target.clone(),
                        column: name.clone(),
                        supports_survival,
                    }),
                    None => Ok(()),
                }
            }
            FamilyKind::Cox | FamilyKind::Exponential => {
                check_survival_leakage(self.iter_predictors(), &self.outcome)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn iter_predictors(&self) -> impl Iterator<Item = &Column> + Clone {
        self.predictor_indices.iter().map(|&index| &self.table.columns()[index])
    }

    pub(super) fn iter_covariates(&self) -> impl Iterator<Item = &Column> + Clone {
        self.covariate_indices.iter().map(|&index| &self.table.columns()[index])
    }

    /// The index of each row of the frame in the `table` from which `options` built it.
    pub(crate) fn find_source_row_indices(&self, table: &Table, options: &FrameOptions) -> Result<Vec<u32>> {
        let (complete_rows, _) =
            find_complete_rows(table, &self.response.target, &self.covariate_indices, options)?;
        Ok(list_row_indices(&complete_rows))
    }

    /// The rows at the indices `rows`, in that order. Indices may repeat.
    pub fn select_rows(&self, rows: &[u32]) -> ModelFrame<'static> {
        ModelFrame {
            table: Cow::Owned(self.table.select_rows(rows)),
            predictor_indices: self.predictor_indices.clone(),
            covariate_indices: self.covariate_indices.clone(),
            response: self.response.clone(),
            outcome: self.outcome.select_rows(rows),
            dropped_rows: self.dropped_rows,
            declares_sampling_weights: self.declares_sampling_weights,
            declares_count_weights: self.declares_count_weights,
        }
    }
}

/// `table` with the columns `names` as unordered labels.
fn convert_to_categorical<'a>(table: Cow<'a, Table>, names: &[String]) -> Result<Cow<'a, Table>> {
    let mut indices = names.iter().map(|name| table.get_column_index(name)).collect::<Result<Vec<_>>>()?;
    indices.retain(|&index| {
        let column = &table.columns()[index];
        column.text_format == TextFormat::Dates || !matches!(column.values, Values::Text { .. })
    });
    if indices.is_empty() {
        return Ok(table);
    }
    let row_count = table.rows();
    let (mut columns, metadata) = table.into_owned().into_parts();
    indices.into_iter().for_each(|index| columns[index] = columns[index].to_categorical());
    Table::with_metadata(columns, row_count, metadata).map(Cow::Owned)
}

/// `table` restricted to the rows in `mask`.
fn retain_rows<'a>(table: Cow<'a, Table>, mask: &Bits) -> Cow<'a, Table> {
    match table {
        _ if mask.count() == table.rows() => table,
        Cow::Borrowed(table) => Cow::Owned(table.select_rows(&list_row_indices(mask))),
        Cow::Owned(table) => Cow::Owned(table.into_selected_rows(&list_row_indices(mask))),
    }
}

fn list_row_indices(mask: &Bits) -> Vec<u32> {
    mask.ones().map(|row| row as u32).collect()
}
