//! Text tables with aligned columns.

use std::fmt::{self, Display, Formatter};

use comfy_table::{CellAlignment, presets};

use crate::format::escape_unprintable;

/// The number of spaces before each column.
const COLUMN_GAP: u16 = 2;

/// A text table. Its cells may hold any characters, since they are escaped when it is rendered.
///
/// ```
/// use boolgrow_report::text::Grid;
///
/// let mut grid = Grid::new(&[">Rows", "Rule"]);
/// grid.push(["7".into(), "a & b".into()]);
/// assert_eq!(grid.to_string(), "  Rows  Rule\n     7  a & b\n");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    pub(crate) columns: Vec<GridColumn>,
    pub(crate) rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GridColumn {
    pub title: String,
    pub is_right_aligned: bool,
}

impl Grid {
    /// A table with the column `titles` and no rows. The prefix `>` right-aligns a column.
    pub fn new(titles: &[impl AsRef<str>]) -> Self {
        let parse_title = |title: &str| GridColumn {
            title: title.strip_prefix('>').unwrap_or(title).into(),
            is_right_aligned: title.starts_with('>'),
        };
        Self { columns: titles.iter().map(|title| parse_title(title.as_ref())).collect(), rows: Vec::new() }
    }

    /// Appends a row of `cells`.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// The table without the columns whose cells are all empty.
    pub(crate) fn without_empty_columns(mut self) -> Self {
        for index in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row.get(index).is_some_and(String::is_empty)) {
                self.columns.remove(index);
                for row in &mut self.rows {
                    row.remove(index);
                }
            }
        }
        self
    }

    /// The table with its last column moved to the front.
    pub(crate) fn with_last_column_first(mut self) -> Self {
        if !self.columns.is_empty() {
            self.columns.rotate_right(1);
            self.rows.iter_mut().for_each(|row| row.rotate_right(1));
        }
        self
    }
}

impl Display for Grid {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let Some(last_column) = self.columns.last() else { return Ok(()) };
        let titles: Vec<String> = self.columns.iter().map(|column| column.title.clone()).collect();
        let rows: Vec<_> = [&titles].into_iter().chain(&self.rows).collect();
        // A left-aligned last column needs no padding, and a rule in it can exceed the maximum table width.
        let padded_count = self.columns.len() - usize::from(!last_column.is_right_aligned);
        let padded_lines = pad_columns(&self.columns[..padded_count], &rows);
        for (padded_line, row) in padded_lines.iter().zip(rows) {
            let line = format!("{padded_line}  {}", escape_unprintable(get_cell(row, padded_count)));
            writeln!(formatter, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// One line for each of `rows`, holding its cells in the leading `columns`, padded to equal widths.
fn pad_columns(columns: &[GridColumn], rows: &[&Vec<String>]) -> Vec<String> {
    if columns.is_empty() {
        return vec![String::new(); rows.len()];
    }
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING);
    for row in rows {
        table.add_row((0..columns.len()).map(|index| escape_unprintable(get_cell(row, index))));
    }
    for (table_column, column) in table.column_iter_mut().zip(columns) {
        table_column.set_padding((COLUMN_GAP, 0));
        table_column.set_cell_alignment(if column.is_right_aligned {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.lines().collect()
}

/// The cell of `row` at `index`, which is empty if the row is shorter.
fn get_cell(row: &[String], index: usize) -> &str {
    row.get(index).map_or("", String::as_str)
}

/// A table and the sentence above it. The table may be empty.
pub(crate) struct CaptionedGrid {
    pub caption: String,
    pub grid: Grid,
}

impl Display for CaptionedGrid {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "{}\n{}", escape_unprintable(&self.caption), self.grid)
    }
}

/// The cell that marks the selected row of a table.
pub(super) fn format_selection_marker(is_selected: bool) -> String {
    if is_selected { "chosen" } else { "" }.into()
}

#[cfg(test)]
mod tests {
    use super::Grid;

    #[test]
    fn a_single_text_column_is_not_padded() {
        let mut grid = Grid::new(&["Rule"]);
        grid.push(["a\n".into()]);
        assert_eq!(grid.to_string(), "  Rule\n  a\\n\n");
    }

    #[test]
    fn empty_columns_are_removed() {
        let mut grid = Grid::new(&["Class", "Term", ">p"]);
        grid.push([String::new(), "a".into(), "0.5".into()]);
        assert_eq!(grid.without_empty_columns().to_string(), "  Term    p\n  a     0.5\n");
    }
}
