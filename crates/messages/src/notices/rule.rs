//! [`RuleNotice`] and its messages.

use crate::format::{format_labels, format_list, format_quantity};
use crate::interface::{Interface, Message};

/// How new rows were matched to the columns of a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RuleNotice {
    /// Cells of a Boolean column have `values` that are not in the training data, and are read as true.
    UnseenBooleanValues { column: String, cell_count: usize, values: Vec<String> },
    /// Cells of a categorical column have `levels` that are not in the training data, and match no level.
    UnseenLevels { column: String, cell_count: usize, levels: Vec<String> },
    /// Missing cells were imputed. `cell_counts` has the name and the count of each affected column.
    ImputedCells { cell_counts: Vec<(String, usize)> },
}

impl Message for RuleNotice {
    fn render(&self, _interface: &dyn Interface) -> String {
        match self {
            Self::UnseenBooleanValues { column, cell_count, values } => {
                format!("{}, read as true", describe_unseen_values(column, *cell_count, values))
            }
            Self::UnseenLevels { column, cell_count, levels } => {
                format!("{}, read as none of its levels", describe_unseen_values(column, *cell_count, levels))
            }
            Self::ImputedCells { cell_counts } => {
                let total_count: usize = cell_counts.iter().map(|(_, count)| count).sum();
                format!(
                    "imputed {}: {}",
                    format_quantity(total_count, "missing cell", "missing cells"),
                    format_list(cell_counts.iter().map(|(column, count)| format!("{count} in `{column}`")))
                )
            }
        }
    }
}

fn describe_unseen_values(column: &str, cell_count: usize, values: &[String]) -> String {
    let cells = format_quantity(cell_count, "cell with a value", "cells with values");
    format!("column `{column}` has {cells} that training did not see ({})", format_labels(values))
}
