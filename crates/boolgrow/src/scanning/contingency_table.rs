//! The contingency table of a pair or triple of columns.

use std::ops::{Add, Sub};

use super::response::{ScanResponse, StandardizedResiduals};
use super::ternary_column::{TernaryColumn, get_cell_masks, get_missing_mask};
use crate::Bits;

/// The number of cells in the table of a triple.
pub(super) const MAX_CELL_COUNT: usize = 27;

/// The difference in cell index between consecutive levels, for each column of a table.
pub(super) const STRIDES: [usize; 3] = [1, 3, 9];

/// The level that `column` has in `cell`.
pub(super) const fn get_cell_level(cell: usize, column: usize) -> usize {
    match column {
        0 => cell % 3,
        1 => cell / 3 % 3,
        _ => cell / 9,
    }
}

/// The number of rows in a cell, and the sum of the response over them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CellTotals {
    pub row_count: f64,
    pub sum: f64,
}

impl CellTotals {
    /// The mean, or 0 if there are no rows.
    pub fn mean(self) -> f64 {
        self.sum / self.row_count.max(1.0)
    }
}

impl Add for CellTotals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { row_count: self.row_count + other.row_count, sum: self.sum + other.sum }
    }
}

impl Sub for CellTotals {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { row_count: self.row_count - other.row_count, sum: self.sum - other.sum }
    }
}

/// The rows in which two or three columns are all called, cross-tabulated by their levels.
#[derive(Clone, Debug)]
pub(super) struct ContingencyTable {
    /// The number of columns.
    pub order: usize,
    /// A pair fills the first nine.
    pub padded_cells: [CellTotals; MAX_CELL_COUNT],
    /// The totals of each level of each column.
    pub margins: [[CellTotals; 3]; 3],
    pub total: CellTotals,
    /// The sum of a linear response's squares.
    pub sum_of_squares: f64,
}

impl ContingencyTable {
    pub fn new(order: usize, cells: [CellTotals; MAX_CELL_COUNT], sum_of_squares: f64) -> Self {
        let mut margins = [[CellTotals::default(); 3]; 3];
        for (cell, &totals) in cells[..3 * STRIDES[order - 1]].iter().enumerate() {
            for (column, margin) in margins.iter_mut().enumerate() {
                let level = &mut margin[get_cell_level(cell, column)];
                *level = *level + totals;
            }
        }
        Self {
            order,
            padded_cells: cells,
            total: margins[0][0] + margins[0][1] + margins[0][2],
            margins,
            sum_of_squares,
        }
    }

    /// Counts the table of `columns` directly from their rows.
    pub fn from_columns(columns: &[&TernaryColumn], response: &ScanResponse) -> Self {
        let mut cells = [CellTotals::default(); MAX_CELL_COUNT];
        let masks = get_cell_masks(columns);
        let (indices, masks): (Vec<usize>, Vec<&Bits>) =
            masks.iter().enumerate().filter(|(_, mask)| mask.any()).unzip();
        let (sums, squares) = match response {
            ScanResponse::Binary(binary) => {
                (masks.iter().map(|mask| mask.count_and(&binary.case_mask) as f64).collect(), 0.0)
            }
            ScanResponse::Linear(StandardizedResiduals { values, squares, .. }) => {
                // The squares have a mean of 1, so their sum follows from that over a few missing rows.
                let missing_mask = get_missing_mask(columns);
                let squares = match 16 * missing_mask.count() < missing_mask.len() {
                    true => {
                        missing_mask.len() as f64 - missing_mask.ones().map(|row| squares[row]).sum::<f64>()
                    }
                    false => (!missing_mask).sum_masked(squares),
                };
                (Bits::sum_masked_batch(&masks, values), squares)
            }
        };
        for ((index, mask), sum) in indices.into_iter().zip(masks).zip(sums) {
            cells[index] = CellTotals { row_count: mask.count() as f64, sum };
        }
        Self::new(columns.len(), cells, squares)
    }

    /// Every cell.
    pub fn cells(&self) -> &[CellTotals] {
        &self.padded_cells[..3 * STRIDES[self.order - 1]]
    }

    /// The cells that have rows, with their indices.
    pub fn iter_nonempty_cells(&self) -> impl Iterator<Item = (usize, CellTotals)> + Clone {
        self.cells().iter().copied().enumerate().filter(|(_, totals)| totals.row_count > 0.0)
    }

    /// The number of levels of `column` that have rows.
    pub fn count_levels(&self, column: usize) -> usize {
        self.margins[column].iter().filter(|level| level.row_count > 0.0).count()
    }

    /// `None` if a column has one level here, which leaves nothing to test.
    pub fn get_shape(&self) -> Option<TableShape> {
        let ternary_count =
            (0..self.order).map(|column| self.count_levels(column).checked_sub(2)).sum::<Option<usize>>()?;
        Some(TableShape { order: self.order, ternary_count })
    }
}

/// The size of a table without its empty levels.
#[derive(Clone, Copy, Debug)]
pub(super) struct TableShape {
    pub order: usize,
    /// The number of columns that have three levels. The others have two.
    pub ternary_count: usize,
}

impl TableShape {
    pub fn cell_count(self) -> usize {
        3usize.pow(self.ternary_count as u32) << (self.order - self.ternary_count)
    }

    /// The number of coefficients of the main-effects model, including the intercept.
    pub fn main_effect_count(self) -> usize {
        1 + self.order + self.ternary_count
    }
}

/// The row of the main-effects design for `cell`: an intercept, and indicators of each column's levels 1 and 2.
pub(super) fn iter_design_row(order: usize, cell: usize) -> impl Iterator<Item = f64> {
    let get_indicators = move |column| [1, 2].map(|level| f64::from(get_cell_level(cell, column) == level));
    [1.0].into_iter().chain((0..order).flat_map(get_indicators))
}
