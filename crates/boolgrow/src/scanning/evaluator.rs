//! The exact test of the tuples that a back end cannot rule out.

use super::contingency_table::{CellTotals, ContingencyTable, MAX_CELL_COUNT, STRIDES, get_cell_level};
use super::distance_filter::DistanceFilter;
use super::plan::Prefix;
use super::response::ScanResponse;
use super::sorted_columns::SortedColumns;
use super::statistic::{AssociationTest, TailModel};
use super::top_k::{Rank, TopK};

/// Tests tuples exactly and keeps the best. All threads and back ends of a scan share one.
pub(super) struct TupleEvaluator<'a> {
    /// The number of columns in a tuple.
    pub order: usize,
    pub columns: SortedColumns<'a>,
    pub test: AssociationTest,
    pub distance_filter: DistanceFilter,
    pub top_k: TopK,
}

impl TupleEvaluator<'_> {
    /// Tests the tuple of `prefix` and the sorted column `last`, and inserts it into `top_k` if it qualifies.
    ///
    /// `cells` is its table as a back end counts it, with each column's levels by decreasing frequency.
    /// The counted sums of a linear response are quantized, so its table is counted again.
    #[inline(never)]
    pub fn evaluate(&self, prefix: Prefix, last: usize, cells: &[CellTotals]) {
        let column_indices = &self.columns.column_indices;
        let mut members = [column_indices[prefix[0]], column_indices[prefix[1]], 0];
        members[self.order - 1] = column_indices[last];
        let mut columns = members;
        columns[..self.order].sort_unstable();
        let tuple = &columns[..self.order];
        if !self.distance_filter.allows_tuple(tuple) {
            return;
        }
        let table = match self.test.response {
            ScanResponse::Linear(_) => {
                ContingencyTable::from_columns(&self.columns.get_tuple(tuple), &self.test.response)
            }
            ScanResponse::Binary(_) => self.reorder_table(members, tuple, cells),
        };
        let Some(shape) = table.get_shape() else { return };
        let threshold = f64::from(self.top_k.get_thresholds()[shape.ternary_count]);
        let statistic = self.test.compute_statistic(&table, shape, threshold, TailModel::Empirical);
        if let Some(statistic) = statistic.filter(|&statistic| statistic >= threshold) {
            self.top_k.insert(Rank { ln_p: self.test.compute_ln_p(statistic, shape), columns }, &self.test);
        }
    }

    /// The table of the columns `tuple`, given the counted `cells` of the same columns in the order `members`.
    #[inline]
    fn reorder_table(&self, members: [u32; 3], tuple: &[u32], cells: &[CellTotals]) -> ContingencyTable {
        let offsets = members.map(|member| {
            let stride = STRIDES[tuple.partition_point(|&index| index < member)];
            self.columns.columns[member as usize].levels_by_frequency.map(|level| level * stride)
        });
        let mut reordered = [CellTotals::default(); MAX_CELL_COUNT];
        for (index, &cell) in cells.iter().enumerate() {
            let target: usize =
                (0..self.order).map(|column| offsets[column][get_cell_level(index, column)]).sum();
            reordered[target] = cell;
        }
        ContingencyTable::new(self.order, reordered, 0.0)
    }
}
