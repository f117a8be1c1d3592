//! The detection of columns that identify rows or subjects.

use boolgrow_table::{Column, Values, sum_level_weights};
use foldhash::HashSet;

use super::column_names::{contains_word, is_identifier_name};

/// The minimum number of rows that can show a column to be an identifier.
const MIN_IDENTIFIER_ROW_COUNT: usize = 20;

/// A serial number has at most one repeated value in this many rows.
const MIN_ROWS_PER_DUPLICATE: usize = 20;

/// The minimum percentage of a serial number's values whose successor also occurs.
const MIN_CONSECUTIVE_PERCENT: usize = 90;

/// Whether `column` identifies rows or subjects. Files are often sorted by the response, so such a column
/// would predict it.
///
/// An identifier is text with more levels than half its cells, mostly consecutive integers that seldom
/// repeat, or a column with many distinct values and the name of an ID.
pub(crate) fn is_identifier(column: &Column) -> bool {
    match &column.values {
        Values::Text { codes, levels } if 2 * levels.len() > MIN_IDENTIFIER_ROW_COUNT => {
            is_text_identifier(&column.name, &sum_level_weights(codes, levels.len(), None))
        }
        Values::Numeric(numbers) if numbers.len() >= MIN_IDENTIFIER_ROW_COUNT => {
            is_numeric_identifier(&column.name, numbers)
        }
        _ => false,
    }
}

fn is_text_identifier(name: &str, level_row_counts: &[f64]) -> bool {
    let distinct_count = level_row_counts.iter().filter(|&&row_count| row_count > 0.0).count();
    let present_count = level_row_counts.iter().sum::<f64>() as usize;
    present_count >= MIN_IDENTIFIER_ROW_COUNT && 2 * distinct_count > present_count
        || distinct_count > 2 * MIN_IDENTIFIER_ROW_COUNT && is_identifier_name(name)
}

fn is_numeric_identifier(name: &str, numbers: &[f64]) -> bool {
    let has_identifier_name = is_identifier_name(name);
    let max_duplicate_count = numbers.len() / MIN_ROWS_PER_DUPLICATE;
    let mut distinct = HashSet::default();
    for (row, number) in numbers.iter().enumerate() {
        distinct.insert(*number as i64);
        if number.fract() != 0.0 || !has_identifier_name && row >= distinct.len() + max_duplicate_count {
            return false;
        }
    }
    let consecutive_count =
        distinct.iter().filter(|&&number| distinct.contains(&number.wrapping_add(1))).count();
    let is_serial = 100 * consecutive_count >= MIN_CONSECUTIVE_PERCENT * distinct.len();
    has_identifier_name && distinct.len() >= MIN_IDENTIFIER_ROW_COUNT
        || is_serial && !contains_word(name, &["year", "age"])
}
