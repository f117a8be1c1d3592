//! The assignment of rows to the nodes of a column: its knots or levels, and one node for missing values.

use std::borrow::Cow;

use crate::Bits;

/// The nodes of each row. A function of the column has one value at each node, and is linear between knots.
pub(super) enum RowNodes<'a> {
    /// The rows at each node but the first, which has all other rows. The last node is that of missing values.
    Masks(Vec<Option<Cow<'a, Bits>>>),
    /// Each row's node index, plus its fraction of the way to the next knot.
    Positions(Vec<f32>),
}

/// The index of the node at or below `position`, and the fraction of the way to the next one.
#[inline]
fn split_position(position: f32) -> (usize, f64) {
    let index = position as u32;
    (index as usize, f64::from(position - index as f32))
}

impl RowNodes<'_> {
    /// The sum of `values` at each of `node_count` nodes. A row between two knots is divided between them.
    /// `total` is the sum of all `values`.
    pub fn sum_by_node(&self, values: &[f64], total: f64, node_count: usize) -> Vec<f64> {
        match self {
            Self::Masks(masks) => sum_masks(masks, total, |mask| mask.sum_masked(values)),
            Self::Positions(positions) => sum_positions(positions, values.iter().copied(), node_count),
        }
    }

    /// The total weight at each of `node_count` nodes. Without `weights`, each of `row_count` rows has weight 1.
    pub fn sum_weights(&self, weights: Option<&[f64]>, row_count: usize, node_count: usize) -> Vec<f64> {
        match (self, weights) {
            (_, Some(weights)) => self.sum_by_node(weights, weights.iter().sum(), node_count),
            (Self::Masks(masks), None) => sum_masks(masks, row_count as f64, |mask| mask.count() as f64),
            (Self::Positions(positions), None) => {
                sum_positions(positions, std::iter::repeat(1.0), node_count)
            }
        }
    }

    /// For each node, the sum of `weight · t · (1 − t)` over the rows at the fraction `t` of the way to the
    /// next. It is empty if no row lies between nodes.
    pub fn sum_interpolation_weights(&self, weights: Option<&[f64]>, node_count: usize) -> Vec<f64> {
        let Self::Positions(positions) = self else { return Vec::new() };
        let mut sums = vec![0.0; node_count];
        for (row, &position) in positions.iter().enumerate() {
            let (index, fraction) = split_position(position);
            sums[index] += weights.map_or(1.0, |weights| weights[row]) * fraction * (1.0 - fraction);
        }
        sums
    }

    /// Adds to each row of `output` the function that has `node_values` at the nodes.
    pub fn add_function(&self, node_values: &[f64], output: &mut [f64]) {
        match self {
            Self::Masks(masks) => {
                output.iter_mut().for_each(|value| *value += node_values[0]);
                for (mask, node_value) in masks.iter().zip(&node_values[1..]) {
                    mask.iter().for_each(|mask| mask.add_to(output, node_value - node_values[0]));
                }
            }
            Self::Positions(positions) => {
                let last_index = node_values.len() - 1;
                for (value, &position) in output.iter_mut().zip(positions) {
                    let (index, fraction) = split_position(position);
                    let (lower, upper) = (node_values[index], node_values[last_index.min(index + 1)]);
                    *value += lower + fraction * (upper - lower);
                }
            }
        }
    }

    /// The nodes of `rows`, in the given order.
    pub fn select_rows(&self, rows: &[u32]) -> RowNodes<'static> {
        match self {
            Self::Masks(masks) => RowNodes::Masks(
                masks.iter().map(|mask| Some(Cow::Owned(mask.as_ref()?.select(rows)))).collect(),
            ),
            Self::Positions(positions) => RowNodes::Positions(crate::numeric::gather_rows(positions, rows)),
        }
    }
}

fn sum_masks(masks: &[Option<Cow<Bits>>], total: f64, sum_mask: impl Fn(&Bits) -> f64) -> Vec<f64> {
    let mut sums = Vec::with_capacity(masks.len() + 1);
    sums.push(0.0);
    sums.extend(masks.iter().map(|mask| mask.as_deref().map_or(0.0, &sum_mask)));
    sums[0] = total - sums.iter().sum::<f64>();
    sums
}

fn sum_positions(positions: &[f32], values: impl Iterator<Item = f64>, node_count: usize) -> Vec<f64> {
    let mut sums = vec![0.0; node_count + 1];
    for (&position, value) in positions.iter().zip(values) {
        let (index, fraction) = split_position(position);
        sums[index] += value - fraction * value;
        sums[index + 1] += fraction * value;
    }
    sums.truncate(node_count);
    sums
}
