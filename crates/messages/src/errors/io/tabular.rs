//! Errors in delimited text, workbooks and Parquet files.

use crate::format::{format_names, format_quantity};
use crate::interface::{Interface, Message};

/// Delimited text, a workbook or a Parquet file is malformed. Lines and columns are numbered from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TabularError {
    /// The file has no line that is not blank.
    EmptyFile,
    /// The file has a header and no data.
    NoRows,
    /// The table has more than `max_row_count` rows.
    TooManyRows { max_row_count: usize },
    /// A line has more than `max_column_count` cells.
    TooManyColumns { line: usize, max_column_count: usize },
    /// The first row, which starts with `first_cells`, holds data.
    MissingHeader { first_cells: Vec<String> },
    /// The first full row holds data, and the line above it names only some of the columns.
    IncompleteHeader { first_cells: Vec<String>, name_count: usize, cell_count: usize },
    /// The header is one name short, and the first column has duplicates, so it cannot hold row names.
    HeaderTooShort { name_count: usize, cell_count: usize },
    /// Two columns have the same name.
    DuplicateColumnName { name: String, first_column: usize, second_column: usize },
    /// A quoted cell has no closing quote.
    UnclosedQuote { line: usize },
    /// A row has fewer cells than the header.
    TooFewCells { line: usize, excerpt: String, cell_count: usize, column_count: usize },
    /// A row has more cells than the header.
    TooManyCells {
        line: usize,
        excerpt: String,
        cell_count: usize,
        column_count: usize,
        delimiter_name: &'static str,
    },
    /// A row has several cells under a header of one. That header may be a title, if the true header is
    /// below the first `searched_row_count` rows.
    DelimiterInSingleColumn {
        line: usize,
        excerpt: String,
        cell_count: usize,
        delimiter_name: &'static str,
        searched_row_count: usize,
    },
    /// A workbook exceeds `max_bytes`.
    WorkbookTooLarge { max_bytes: u64 },
    /// An archive cannot be opened as a workbook.
    InvalidWorkbook,
    /// The workbook library cannot read a sheet.
    InvalidSheet { sheet: String, cause: String },
    /// The requested sheet is not in the workbook.
    UnknownSheet { sheet: String, sheet_names: Vec<String> },
    /// The requested sheet has no cells.
    EmptySheet { sheet: String },
    /// No visible worksheet has cells.
    EmptyWorkbook,
    /// The Parquet library cannot read the file.
    InvalidParquet { cause: String },
    /// The Parquet library panicked while it decoded a page.
    InvalidParquetPage,
    /// A Parquet column has fewer values than the file's metadata declares.
    ParquetColumnTooShort { column: String, value_count: usize, row_count: usize },
}

const INVALID_PARQUET: &str = "the Parquet file is corrupt or truncated";

impl Message for TabularError {
    fn render(&self, _interface: &dyn Interface) -> String {
        match self {
            Self::EmptyFile => "the file is empty".into(),
            Self::NoRows => "the file has a header but no rows".into(),
            Self::TooManyRows { max_row_count } => {
                format!("the file has more rows than the limit of {max_row_count}")
            }
            Self::TooManyColumns { line, max_column_count } => {
                format!("line {line} has more columns than the limit of {max_column_count}")
            }
            Self::MissingHeader { first_cells } => format!(
                "there is no header: the row that starts {} holds data; give every column a name",
                format_names(first_cells)
            ),
            Self::IncompleteHeader { first_cells, name_count, cell_count } => format!(
                "there is no header: the row that starts {} holds data, and the line above it has only {} \
                 for {cell_count} cells; give every column a name",
                format_names(first_cells),
                format_quantity(*name_count, "name", "names")
            ),
            Self::HeaderTooShort { name_count, cell_count } => {
                format!("the header has {name_count} names, but the rows have {cell_count} cells")
            }
            Self::DuplicateColumnName { name, first_column, second_column } => {
                format!("columns {first_column} and {second_column} are both named `{name}`; rename one")
            }
            Self::UnclosedQuote { line } => format!("line {line} opens a quote that is never closed"),
            Self::TooFewCells { line, excerpt, cell_count, column_count } => format!(
                "{}, but the header has {column_count}; complete the row or remove it",
                describe_row(*line, excerpt, *cell_count)
            ),
            Self::TooManyCells { line, excerpt, cell_count, column_count, delimiter_name } => format!(
                "{}, but the header has {column_count}; name every column, and quote any cell that contains \
                 a {delimiter_name}",
                describe_row(*line, excerpt, *cell_count)
            ),
            Self::DelimiterInSingleColumn {
                line,
                excerpt,
                cell_count,
                delimiter_name,
                searched_row_count,
            } => {
                format!(
                    "{}, but the header has 1; quote any cell that contains a {delimiter_name}, or delete \
                     the lines above the header, which must be in the first {searched_row_count} rows",
                    describe_row(*line, excerpt, *cell_count)
                )
            }
            Self::WorkbookTooLarge { max_bytes } => {
                format!("the workbook exceeds the limit of {} MB; save it as CSV", max_bytes >> 20)
            }
            Self::InvalidWorkbook => "the file is a corrupt or password-protected workbook, another type of \
                archive, or a workbook that spans over 100,000,000 cells; extract it, or save it again"
                .into(),
            Self::InvalidSheet { sheet, cause } => format!("cannot read sheet `{sheet}`: {cause}"),
            Self::UnknownSheet { sheet, sheet_names } => {
                format!("there is no sheet `{sheet}`; the sheets are {}", format_names(sheet_names))
            }
            Self::EmptySheet { sheet } => format!("sheet `{sheet}` is empty"),
            Self::EmptyWorkbook => "no sheet has any cells".into(),
            Self::InvalidParquet { cause } => format!("{INVALID_PARQUET} ({cause})"),
            Self::InvalidParquetPage => format!("{INVALID_PARQUET} (a page is invalid)"),
            Self::ParquetColumnTooShort { column, value_count, row_count } => {
                format!("{INVALID_PARQUET} (column `{column}` has {value_count} of {row_count} rows)")
            }
        }
    }
}

fn describe_row(line: usize, excerpt: &str, cell_count: usize) -> String {
    format!("line {line} (`{excerpt}`) has {}", format_quantity(cell_count, "cell", "cells"))
}
