//! The summary of a table: its format, and the type and values of each column.

use std::ops::Range;

use boolgrow::data::{ColumnSummary, Role, TableSummary};
use boolgrow::messages::{Interface, OptionName};

use super::grid::Grid;
use crate::format::{
    ELLIPSIS, escape_unprintable, format_count, format_quantity, format_significant, truncate_text,
};

/// The maximum number of distinct values that are listed for a column.
const MAX_VALUE_COUNT: usize = 5;
/// The number of characters to which a long value or allele is truncated.
const MAX_VALUE_LENGTH: usize = 24;
/// The maximum length of a range bound that is printed exactly. A longer one has [`BOUND_DIGIT_COUNT`] digits.
const MAX_EXACT_BOUND_LENGTH: usize = 10;
const BOUND_DIGIT_COUNT: usize = 6;

/// The totals of `summary`, and the type, missing count and values of each column.
///
/// With more than `max_predictor_count` predictors, only the first and the last ones are listed.
pub fn format_table_summary(
    summary: &TableSummary,
    max_predictor_count: Option<usize>,
    interface: &dyn Interface,
) -> String {
    let mut header = format!(
        "Format: {}\n{} and {} ({}), with {} in the predictors\n",
        escape_unprintable(&summary.format),
        format_quantity(summary.row_count, "row", "rows"),
        format_quantity(summary.columns.len(), "column", "columns"),
        format_type_counts(&summary.columns),
        format_quantity(summary.missing_count, "missing cell", "missing cells"),
    );
    for (role, column) in [("Sample IDs", &summary.id_column), ("Response", &summary.target)] {
        header.extend(column.iter().map(|name| format!("{role}: {}\n", escape_unprintable(name))));
    }
    let hidden_predictors = match max_predictor_count {
        Some(max_count) => get_hidden_predictors(&summary.columns, max_count),
        None => 0..0,
    };
    format!("{header}\n{}", build_column_table(summary, hidden_predictors, interface))
}

/// The number of `columns` of each type, in order of first occurrence.
fn format_type_counts(columns: &[ColumnSummary]) -> String {
    let mut type_counts: Vec<(&str, usize)> = Vec::new();
    for column in columns {
        match type_counts.iter_mut().find(|(type_name, _)| *type_name == column.kind) {
            Some((_, count)) => *count += 1,
            None => type_counts.push((column.kind, 1)),
        }
    }
    let phrases =
        type_counts.iter().map(|&(type_name, count)| format!("{} {type_name}", format_count(count)));
    phrases.collect::<Vec<_>>().join(", ")
}

/// The indices, among the predictors, to omit so that `max_count` remain. A fifth of those are the last ones.
fn get_hidden_predictors(columns: &[ColumnSummary], max_count: usize) -> Range<usize> {
    let predictor_count = columns.iter().filter(|column| column.role == Role::Predictor).count();
    let trailing_count = max_count / 5;
    max_count - trailing_count..predictor_count.saturating_sub(trailing_count)
}

fn build_column_table(
    summary: &TableSummary,
    hidden_predictors: Range<usize>,
    interface: &dyn Interface,
) -> Grid {
    let mut grid = Grid::new(&["Column", "Type", ">Missing", "Values"]);
    let mut predictor_index = 0;
    for column in &summary.columns {
        let is_predictor = column.role == Role::Predictor;
        if !is_predictor || !hidden_predictors.contains(&predictor_index) {
            let column_type = describe_type(column, summary.target.as_deref());
            grid.push([
                column.name.clone(),
                column_type,
                format_count(column.missing),
                describe_values(column),
            ]);
        } else if predictor_index == hidden_predictors.start {
            let hint = format!(
                "{} more; {} shows them",
                format_count(hidden_predictors.len()),
                interface.format_option(OptionName::All)
            );
            grid.push([ELLIPSIS.into(), String::new(), String::new(), hint]);
        }
        predictor_index += usize::from(is_predictor);
    }
    grid
}

/// The type of `column`, and its role unless it is a non-constant predictor.
fn describe_type(column: &ColumnSummary, target: Option<&str>) -> String {
    let suffix = match column.role {
        _ if target == Some(&column.name) => ", response",
        Role::Ignored => ", ignored",
        Role::Covariate => ", covariate",
        Role::Predictor if column.distinct_count == 1 => ", constant",
        _ => "",
    };
    format!("{}{suffix}", column.kind)
}

/// The range of a numeric `column` with many distinct values, and otherwise its first values and their counts.
fn describe_values(column: &ColumnSummary) -> String {
    let has_unlisted_values = column.distinct_count > MAX_VALUE_COUNT;
    if let Some([min, max]) = column.range.filter(|_| has_unlisted_values) {
        return format!(
            "{} to {} ({} values)",
            format_bound(min),
            format_bound(max),
            format_count(column.distinct_count)
        );
    }
    let values = column.value_counts.iter().take(MAX_VALUE_COUNT).map(|(value, row_count)| {
        format!("{} ({})", truncate_text(value, MAX_VALUE_LENGTH + ELLIPSIS.len()), format_count(*row_count))
    });
    let mut text = values.collect::<Vec<_>>().join(", ");
    if has_unlisted_values {
        text += &format!(" and {} more", format_count(column.distinct_count - MAX_VALUE_COUNT));
    }
    match &column.alleles {
        Some(alleles) => {
            format!(
                "copies of {:.MAX_VALUE_LENGTH$}, not {:.MAX_VALUE_LENGTH$}: {text}",
                alleles.counted, alleles.other
            )
        }
        None => text,
    }
}

fn format_bound(bound: f64) -> String {
    let exact = bound.to_string();
    if exact.len() <= MAX_EXACT_BOUND_LENGTH { exact } else { format_significant(bound, BOUND_DIGIT_COUNT) }
}
