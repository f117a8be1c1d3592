//! Detects the header among the first rows of a text file or sheet.

use std::borrow::Cow;

use boolgrow::data::Typing;
use boolgrow::messages::{IoNotice, TabularError};
use boolgrow::{Notice, Result};
use foldhash::HashSet;

use super::context::ReadContext;
use super::error::IntoError;

/// The header must be among this many rows, after any comments.
pub(crate) const SAMPLE_ROW_COUNT: usize = 30;
/// The number of cells by which an error identifies a row.
const EXAMPLE_CELL_COUNT: usize = 3;

/// The cells of one row, as text.
pub(crate) type Row<'a> = Vec<Cow<'a, str>>;

pub(crate) struct Header {
    /// The column names. A column of row names has an empty one.
    pub names: Vec<String>,
    /// The index of the first row of data.
    pub first_data_row: usize,
    /// A row may have empty cells after the last named column, up to this total number of cells.
    pub max_cell_count: usize,
    /// The header has no cell for the column of row names, as in the output of R's `write.table`.
    pub omits_row_name_column: bool,
    pub notices: Vec<Notice>,
}

impl Header {
    /// Finds the header in `rows`, the first rows that are not blank.
    pub fn detect(rows: &[Row], context: &ReadContext) -> Result<Self> {
        if rows.is_empty() {
            return Err(TabularError::EmptyFile.into_error());
        }
        let index = find_header_index(rows, &context.typing);
        let mut header = match context.default_name_prefix {
            Some(prefix) if is_headerless_phenotype_row(&rows[index], &context.typing) => {
                Self::with_default_names(prefix, index, rows[index].len())
            }
            _ => {
                validate_header_row(rows, index, &context.typing).map_err(IntoError::into_error)?;
                Self::from_row(rows, index)
            }
        };
        if index > 0 {
            header.notices.push(IoNotice::SkippedLinesAboveHeader { line_count: index }.into());
        }
        Ok(header)
    }

    /// The header of a phenotype or covariate file that has none: PLINK's ID columns, then `prefix` and a number.
    fn with_default_names(prefix: &str, first_data_row: usize, column_count: usize) -> Self {
        let id_names = if column_count > 2 { &["FID", "IID"][..] } else { &["IID"] };
        let value_names = (1..).map(|number| format!("{prefix}{number}"));
        Self {
            names: id_names
                .iter()
                .map(|&name| name.to_owned())
                .chain(value_names)
                .take(column_count)
                .collect(),
            first_data_row,
            max_cell_count: column_count,
            omits_row_name_column: false,
            notices: Vec::new(),
        }
    }

    /// The header in `rows[index]`, without the trailing empty cells that have no data below them.
    fn from_row(rows: &[Row], index: usize) -> Self {
        let (header_row, data_rows) = (&rows[index], &rows[index + 1..]);
        let width =
            find_modal_width(data_rows.iter().map(Vec::len)).map_or(header_row.len(), |mode| mode.width);
        let modal_rows = data_rows.iter().filter(|row| row.len() == width);
        let trimmed_width = modal_rows.map(get_trimmed_width).max().unwrap_or(0);
        let omits_row_name_column = width == header_row.len() + 1
            && trimmed_width == width
            && width > 2
            && are_distinct(data_rows.iter().map(|row| &row[0]));
        let name_count = get_trimmed_width(header_row).max(trimmed_width.min(header_row.len()));
        let names = header_row[..name_count].iter().map(|name| name.to_string());
        Self {
            names: omits_row_name_column.then(String::new).into_iter().chain(names).collect(),
            first_data_row: index + 1,
            max_cell_count: width.max(header_row.len()),
            omits_row_name_column,
            notices: Vec::new(),
        }
    }
}

/// The most frequent number of cells in a row.
#[derive(Clone, Copy)]
pub(crate) struct ModalWidth {
    pub width: usize,
    /// The number of rows that have this width.
    pub row_count: usize,
}

/// The mode of `widths`. A tie goes to the larger width.
pub(crate) fn find_modal_width(widths: impl Iterator<Item = usize> + Clone) -> Option<ModalWidth> {
    let count_rows =
        |width| ModalWidth { width, row_count: widths.clone().filter(|&other| other == width).count() };
    widths.clone().map(count_rows).max_by_key(|mode| (mode.row_count, mode.width))
}

/// The index of the first row that is neither a comment nor a title. The last comment may be the header.
fn find_header_index(rows: &[Row], typing: &Typing) -> usize {
    let comment_count = rows.iter().take_while(|row| row[0].starts_with('#')).count();
    let max_nonempty_count = rows[comment_count..].iter().map(count_nonempty_cells).max().unwrap_or(0);
    let is_preamble = |index: usize| {
        let (row, following_rows) = (&rows[index], &rows[index + 1..]);
        let nonempty_count = count_nonempty_cells(row);
        // This header is half empty, but is no title: it has an unnamed index and one column.
        let is_indexed_column = row.len() == 2 && row[0].is_empty();
        if 2 * nonempty_count <= max_nonempty_count && !is_indexed_column {
            return true;
        }
        let Some(next_row) = following_rows.first() else { return false };
        let is_comment = index < comment_count;
        is_comment && next_row.len() != row.len()
            || (is_comment || nonempty_count < count_nonempty_cells(next_row))
                && starts_with_header(following_rows, typing)
    };
    (comment_count.saturating_sub(1)..rows.len()).find(|&index| !is_preamble(index)).unwrap_or(0)
}

/// Whether the first of `rows` has distinct non-numeric names, and the second has a number.
fn starts_with_header(rows: &[Row], typing: &Typing) -> bool {
    let [first_row, second_row, ..] = rows else { return false };
    let names = first_row.iter().skip_while(|cell| cell.is_empty());
    names.clone().all(|cell| !typing.is_missing(cell.as_bytes()) && typing.parse_number(cell).is_none())
        && are_distinct(names)
        && second_row.iter().any(|cell| typing.parse_number(cell).is_some())
}

/// Fails if `rows[index]`, the best candidate for the header, holds data.
fn validate_header_row(rows: &[Row], index: usize, typing: &Typing) -> Result<(), TabularError> {
    let (row, previous_row) = (&rows[index], rows[..index].last());
    // A header that lacks some names is skipped as a title, so the row below it gets a stricter test.
    let is_strict = previous_row
        .is_some_and(|previous| previous.len() == row.len() && count_nonempty_cells(previous) > 1);
    if !is_data_row(row, &rows[index + 1..], is_strict, typing) {
        return Ok(());
    }
    let first_cells = row.iter().take(EXAMPLE_CELL_COUNT).map(|cell| cell.to_string()).collect();
    Err(match previous_row.map(count_nonempty_cells) {
        Some(name_count) => TabularError::IncompleteHeader { first_cells, name_count, cell_count: row.len() },
        None => TabularError::MissingHeader { first_cells },
    })
}

/// Whether most cells of `row` are numbers that cannot be names, or labels that recur in `following_rows`.
/// If `is_strict`, two recurring labels suffice.
fn is_data_row(row: &Row, following_rows: &[Row], is_strict: bool, typing: &Typing) -> bool {
    let numbers: Vec<f64> = row.iter().filter_map(|cell| typing.parse_number(cell)).collect();
    // Increasing numbers and distinct integers can be names: years, wavelengths or gene numbers.
    let are_numbers_names = numbers.is_sorted_by(|left, right| left < right)
        || numbers.iter().all(|number| number.fract() == 0.0)
            && are_distinct(numbers.iter().map(|number| number.to_bits()));
    let other_rows: Vec<&Row> = following_rows.iter().filter(|other| *other != row).collect();
    let is_recurring_label = |&(column, cell): &(usize, &Cow<str>)| {
        other_rows.iter().any(|other| other.get(column) == Some(cell))
            && !cell.is_empty()
            && typing.parse_number(cell).is_none()
    };
    let recurring_count = row.iter().enumerate().filter(is_recurring_label).count();
    let value_count = recurring_count + if are_numbers_names { 0 } else { numbers.len() };
    value_count > 1 && 2 * value_count > count_nonempty_cells(row) || is_strict && recurring_count > 1
}

/// Whether `row`, the first of a phenotype or covariate file, holds a sample's values instead of names.
fn is_headerless_phenotype_row(row: &Row, typing: &Typing) -> bool {
    let is_value = |cell: &Cow<str>| {
        !cell.is_empty() && typing.is_missing(cell.as_bytes()) || typing.parse_number(cell).is_some()
    };
    !["FID", "IID"].contains(&row[0].trim_start_matches('#')) && row[1..].iter().any(is_value)
}

pub(crate) fn are_distinct<T: std::hash::Hash + Eq>(mut items: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::default();
    items.all(|item| seen.insert(item))
}

fn count_nonempty_cells(row: &Row) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The number of cells of `row` without its trailing empty ones.
fn get_trimmed_width(row: &Row) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last_index| last_index + 1)
}
