//! The columns of a scan in the order, and as the bit planes, in which the back ends count them.

use boolgrow_cuda::Encoding;
use rayon::prelude::*;

use super::response::ScanResponse;
use super::ternary_column::{MISSING, TernaryColumn};
use crate::Bits;

/// The scanned columns, with a *sorted index* that orders them by increasing number of rows in planes.
///
/// A column's most frequent level is never counted, since it follows from the margins. Its other
/// levels and its missing rows are its *planes*. Columns with sparse planes make cheap prefixes.
pub(super) struct SortedColumns<'a> {
    /// The columns, in the table's order.
    pub columns: Vec<TernaryColumn<'a>>,
    pub encoding: Encoding,
    /// The index in `columns` of each sorted column.
    pub column_indices: Vec<u32>,
    /// For each sorted column, the sum of a linear response's squares over its missing rows.
    pub missing_squares: Vec<f32>,
}

impl<'a> SortedColumns<'a> {
    pub fn new(columns: Vec<TernaryColumn<'a>>, response: &ScanResponse) -> Self {
        let mut column_indices: Vec<u32> = (0..columns.len() as u32).collect();
        column_indices.sort_by_cached_key(|&index| {
            let column = &columns[index as usize];
            std::cmp::Reverse(column.code_counts[column.levels_by_frequency[0]])
        });
        let encoding = Encoding {
            has_third_level: columns
                .iter()
                .any(|column| column.code_counts[column.levels_by_frequency[2]] > 0),
            has_missing: columns.iter().any(TernaryColumn::has_missing),
        };
        let sum_missing_squares = |&index: &u32| match (response, &columns[index as usize]) {
            (ScanResponse::Linear(residuals), column) if column.has_missing() => {
                column.get_code_mask(MISSING).sum_masked(&residuals.squares) as f32
            }
            _ => 0.0,
        };
        let missing_squares = column_indices.par_iter().map(sum_missing_squares).collect();
        Self { columns, encoding, column_indices, missing_squares }
    }

    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub fn row_count(&self) -> usize {
        self.columns[0].bits[0].len()
    }

    /// The columns at `indices` in the table's order.
    pub fn get_tuple(&self, indices: &[u32]) -> Vec<&TernaryColumn<'a>> {
        indices.iter().map(|&index| &self.columns[index as usize]).collect()
    }

    /// The rows in one `plane` of the column at `sorted_index`.
    pub fn get_plane(&self, sorted_index: usize, plane: usize) -> Bits {
        let column = &self.columns[self.column_indices[sorted_index] as usize];
        let is_level = plane < self.encoding.rare_level_count();
        column.get_code_mask(if is_level { column.levels_by_frequency[plane + 1] } else { MISSING })
    }

    /// Every plane of the column at `sorted_index`.
    pub fn get_planes(&self, sorted_index: usize) -> Vec<Bits> {
        (0..self.encoding.plane_count()).map(|plane| self.get_plane(sorted_index, plane)).collect()
    }
}
