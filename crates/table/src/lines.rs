//! The mapping from a table's rows to the lines of its source.

use boolgrow_messages::RowLocation;
use serde::{Deserialize, Serialize};

/// The source line of each row, run-length encoded. The default maps row index `i` to row `i + 1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lines {
    /// The row index and line number of each row whose line does not follow the previous row's.
    #[serde(rename = "jumps")]
    discontinuities: Vec<(usize, usize)>,
    /// Whether locations are lines of a text file, as opposed to rows of a sheet or array.
    #[serde(rename = "text")]
    is_text_file: bool,
}

impl Lines {
    /// An empty mapping whose locations are the lines of a text file.
    pub fn for_text_file() -> Self {
        Self { discontinuities: Vec::new(), is_text_file: true }
    }

    /// Records that `row`, counted from 0, is on `line`, counted from 1. Rows must be recorded in order.
    #[inline]
    pub fn record_line(&mut self, row: usize, line: usize) {
        if extrapolate_line_number(&self.discontinuities, row) != line {
            self.discontinuities.push((row, line));
        }
    }

    /// The location of `row` in the source.
    pub fn locate_row(&self, row: usize) -> RowLocation {
        let number = self.get_line_number(row);
        if self.is_text_file { RowLocation::Line(number) } else { RowLocation::Row(number) }
    }

    /// The first row, other than row 0, that follows a skipped line.
    pub fn find_first_gap(&self) -> Option<usize> {
        self.discontinuities.iter().map(|&(row, _)| row).find(|&row| row > 0)
    }

    /// The mapping of the rows at the indices `rows`, in that order.
    pub(crate) fn select_rows(&self, rows: &[u32]) -> Self {
        let mut lines = Self { discontinuities: Vec::new(), is_text_file: self.is_text_file };
        for (row, &source_row) in rows.iter().enumerate() {
            lines.record_line(row, self.get_line_number(source_row as usize));
        }
        lines
    }

    fn get_line_number(&self, row: usize) -> usize {
        let preceding_count = self.discontinuities.partition_point(|&(start_row, _)| start_row <= row);
        extrapolate_line_number(&self.discontinuities[..preceding_count], row)
    }
}

/// The line number of `row`, if lines are consecutive after the last of `discontinuities`.
#[inline]
fn extrapolate_line_number(discontinuities: &[(usize, usize)], row: usize) -> usize {
    discontinuities.last().map_or(row + 1, |&(start_row, start_line)| start_line + (row - start_row))
}
