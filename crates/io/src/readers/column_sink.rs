//! The destination of one column's cells.

use boolgrow::Result;
use boolgrow::data::{Column, ColumnBuilder, Lines, Typing};

/// Receives the cells of one column of a file.
pub(crate) enum ColumnSink {
    /// The column is not read.
    Skip,
    /// The column holds sample or family IDs, which are kept verbatim.
    Ids(Vec<String>),
    /// The column's type is inferred from its cells.
    Builder(ColumnBuilder),
    /// The reader has built the column from typed values.
    Finished(Box<Result<Column>>),
}

impl ColumnSink {
    /// See [`ColumnBuilder::push`].
    pub fn push(&mut self, cell: &[u8], typing: &Typing) {
        match self {
            Self::Builder(builder) => builder.push(cell, typing),
            Self::Ids(ids) => ids.push(String::from_utf8_lossy(cell).into_owned()),
            Self::Skip | Self::Finished(_) => {}
        }
    }

    /// See [`ColumnBuilder::push_digits`].
    #[inline]
    pub fn push_digits(&mut self, ones: u64, twos: u64, row_count: usize) {
        match self {
            Self::Builder(builder) => builder.push_digits(ones, twos, row_count),
            Self::Ids(ids) => {
                ids.extend((0..row_count).map(|row| ((ones >> row & 1) + 2 * (twos >> row & 1)).to_string()))
            }
            Self::Skip | Self::Finished(_) => {}
        }
    }

    /// See [`ColumnBuilder::set_cell`].
    #[inline(always)]
    pub fn set_cell(&mut self, row: usize, cell: &[u8], typing: &Typing) {
        match self {
            Self::Builder(builder) => builder.set_cell(row, cell, typing),
            Self::Ids(ids) => String::from_utf8_lossy(cell).as_ref().clone_into(&mut ids[row]),
            Self::Skip | Self::Finished(_) => {}
        }
    }

    /// Moves the IDs out, if this is an ID column with at least one non-empty cell.
    pub fn take_ids(&mut self) -> Option<Vec<String>> {
        match self {
            Self::Ids(ids) if ids.iter().any(|id| !id.is_empty()) => Some(std::mem::take(ids)),
            _ => None,
        }
    }

    /// The table's column `name`, or `None` for a skipped or ID column. `lines` locates errors.
    pub fn into_column(self, name: String, typing: &Typing, lines: &Lines) -> Result<Option<Column>> {
        match self {
            Self::Builder(builder) => builder.finish(name, typing, lines).map(Some),
            Self::Finished(column) => column.map(Some),
            Self::Skip | Self::Ids(_) => Ok(None),
        }
    }
}
