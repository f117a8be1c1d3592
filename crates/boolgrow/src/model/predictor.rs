//! The interface that every kind of model implements.

use boolgrow_table::{ColumnSchema, Table};

use super::prediction::Prediction;
use crate::Result;

/// A fitted model that predicts new rows.
pub trait Predictor {
    /// The columns that [`predict`](Self::predict) reads. A column may be listed more than once.
    fn get_required_columns(&self) -> Vec<&ColumnSchema>;

    /// Predicts each row of `table`, whose columns are matched by name.
    fn predict(&self, table: &Table) -> Result<Prediction>;

    /// Fails unless the fields are consistent, so that no later use of the model can panic.
    fn validate(&self) -> Result<()>;
}
