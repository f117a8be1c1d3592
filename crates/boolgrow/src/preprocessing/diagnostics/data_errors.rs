//! The detection of probable data errors: rare response values, summary rows and sentinel values.

use boolgrow_messages::DiagnosticError;
use boolgrow_table::{Column, Table, Values};
use foldhash::HashSet;

use crate::glm::FamilyKind;

/// A response with more distinct values is not a binary one with errors.
const MAX_NEAR_BINARY_VALUE_COUNT: usize = 4;

/// Response values are rare if they are in at most one of this many rows.
const MIN_ROWS_PER_RARE_VALUE: usize = 50;

/// The labels that start a row of totals or means.
const SUMMARY_ROW_LABELS: &[&str] = &["average", "grand total", "mean", "sum", "total", "totals"];

/// The number of final rows that are tested for being a summary.
const MAX_SUMMARY_ROW_COUNT: usize = 4;

/// The minimum number of rows above a summary row.
const MIN_SUMMARIZED_ROW_COUNT: usize = 10;

/// The relative and absolute differences by which a displayed total or mean may be rounded.
const SUMMARY_RELATIVE_TOLERANCE: f64 = 0.01;
const SUMMARY_ABSOLUTE_TOLERANCE: f64 = 0.005;

/// Conventional numeric codes for a missing value.
const SENTINELS: [f64; 9] = [99.0, 999.0, 9999.0, 99999.0, -9.0, -99.0, -999.0, -9999.0, -99999.0];

/// The largest sentinel that is also plausible as a measurement.
const SHORT_SENTINEL: f64 = 99.0;

/// [`SHORT_SENTINEL`] is a code only in a column whose other values are below this.
const SINGLE_DIGIT_BOUND: f64 = 10.0;

/// A sentinel is an outlier beyond this distance from the other values, in multiples of their range.
const MIN_SENTINEL_DISTANCE: f64 = 1.5;

/// Fails if the response `column` is binary except in a few rows, which are more probably typing errors
/// or missing-value codes than a reason for the inferred `family`.
pub(crate) fn check_rare_response_values(
    table: &Table,
    column: &Column,
    family: FamilyKind,
) -> Result<(), DiagnosticError> {
    // This avoids sorting and formatting every value of a continuous response.
    let mut distinct = HashSet::default();
    if let Values::Numeric(numbers) = &column.values
        && numbers.iter().any(|number| {
            distinct.insert((number + 0.0).to_bits()) && distinct.len() > MAX_NEAR_BINARY_VALUE_COUNT
        })
    {
        return Ok(());
    }
    let (codes, labels) = column.labels();
    if !(3..=MAX_NEAR_BINARY_VALUE_COUNT).contains(&labels.len()) {
        return Ok(());
    }
    let mut codes_by_frequency: Vec<u32> = (0..labels.len() as u32).collect();
    codes_by_frequency.sort_by_cached_key(|&code| count_occurrences(&codes, code));
    let (rare_codes, common_codes) = codes_by_frequency.split_at(labels.len() - 2);
    let rare_rows: Vec<usize> = (0..codes.len()).filter(|&row| rare_codes.contains(&codes[row])).collect();
    if MIN_ROWS_PER_RARE_VALUE * rare_rows.len() > codes.len() {
        return Ok(());
    }
    let get_label = |code: u32| labels[code as usize].clone();
    Err(DiagnosticError::RareResponseValues {
        column: column.name.as_str().into(),
        common_labels: [common_codes[0], common_codes[1]].map(get_label).into(),
        rare_labels: rare_codes.iter().copied().map(get_label).collect(),
        rare_row_count: rare_rows.len(),
        row_count: codes.len(),
        first_location: table.locate_row(rare_rows[0]),
        family: family.to_string().into(),
    })
}

fn count_occurrences(codes: &[u32], code: u32) -> usize {
    codes.iter().filter(|&&other| other == code).count()
}

/// Fails if one of the last rows of `table` holds the totals or means of the others, as in a spreadsheet.
pub(crate) fn check_summary_row(table: &Table) -> Result<(), DiagnosticError> {
    for row in table.rows().saturating_sub(MAX_SUMMARY_ROW_COUNT).max(MIN_SUMMARIZED_ROW_COUNT)..table.rows()
    {
        if let Some(label) = find_summary_label(table, row)
            && has_summary_values(table, row)
        {
            return Err(DiagnosticError::SummaryRow {
                location: table.locate_row(row),
                label: label.clone(),
            });
        }
    }
    Ok(())
}

/// The label such as `Total` that is the sample ID or first cell of `row`. In a later column, or repeated
/// in the first, such a label is an ordinary level.
fn find_summary_label(table: &Table, row: usize) -> Option<&String> {
    if let Some(ids) = &table.metadata().ids
        && is_summary_label(&ids.samples[row])
    {
        return Some(&ids.samples[row]);
    }
    let Values::Text { codes, levels } = &table.columns().first()?.values else { return None };
    levels
        .get(codes[row] as usize)
        .filter(|label| is_summary_label(label) && count_occurrences(codes, codes[row]) == 1)
}

fn is_summary_label(label: &str) -> bool {
    SUMMARY_ROW_LABELS
        .iter()
        .any(|summary_label| summary_label.eq_ignore_ascii_case(label.trim_end_matches(':')))
}

/// Whether at least half of the cells of `row` satisfy [`is_summary_cell`].
fn has_summary_values(table: &Table, row: usize) -> bool {
    let summary_cell_count =
        table.columns().iter().filter(|column| is_summary_cell(&column.values, row)).count();
    2 * summary_cell_count >= table.columns().len()
}

/// Whether `values` at `row` is missing, or is the sum or the mean of the preceding rows.
fn is_summary_cell(values: &Values, row: usize) -> bool {
    let Some(numbers) = values.numbers() else {
        return values.get_missing_mask().is_some_and(|missing| missing.get(row));
    };
    let preceding = numbers[..row].iter().filter(|number| !number.is_nan());
    let sum: f64 = preceding.clone().sum();
    let is_close_to = |expected: f64| {
        (numbers[row] - expected).abs()
            <= SUMMARY_RELATIVE_TOLERANCE * expected.abs() + SUMMARY_ABSOLUTE_TOLERANCE
    };
    numbers[row].is_nan() || is_close_to(sum) || is_close_to(sum / preceding.count() as f64)
}

/// Fails if `column` has one of the [`SENTINELS`] far from all its other values. A threshold can isolate
/// such a code in a predictor, but it would bias a response, a time or a covariate's coefficient.
pub(crate) fn check_sentinel_values(table: &Table, column: &Column) -> Result<(), DiagnosticError> {
    let Values::Numeric(numbers) = &column.values else { return Ok(()) };
    let (mut min, mut max, mut sentinel_rows) = (f64::MAX, f64::MIN, Vec::new());
    for (row, &number) in numbers.iter().enumerate() {
        match SENTINELS.contains(&number) {
            true => sentinel_rows.push(row),
            false => (min, max) = (min.min(number), max.max(number)),
        }
    }
    let mut outlier_rows =
        sentinel_rows.into_iter().filter(|&row| is_outlying_sentinel(numbers[row], min, max));
    // A single outlier can equal a short sentinel by coincidence.
    match outlier_rows
        .next()
        .filter(|&row| numbers[row].abs() > SHORT_SENTINEL || outlier_rows.next().is_some())
    {
        Some(row) => {
            let (column, location) = (column.name.clone(), table.locate_row(row));
            Err(DiagnosticError::SentinelValue { column, location, value: numbers[row], min, max })
        }
        None => Ok(()),
    }
}

/// Whether `sentinel` is implausible in a column whose other values range from `min` to `max`.
fn is_outlying_sentinel(sentinel: f64, min: f64, max: f64) -> bool {
    let is_only_negative = sentinel < 0.0 && min >= 0.0;
    let is_distant = (sentinel - max).max(min - sentinel) > MIN_SENTINEL_DISTANCE * (max - min);
    min < max && (is_only_negative || is_distant) && (sentinel != SHORT_SENTINEL || max < SINGLE_DIGIT_BOUND)
}
