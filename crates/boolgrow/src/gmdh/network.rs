//! A polynomial network: its structure, and its evaluation on blocks of rows.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::formula::{Formula, Term};
use super::input_reader::InputReader;
use super::node::Node;
use super::value_range::ValueRange;
use crate::numeric::{AlignedColumns, BLOCK_ROW_COUNT, reduce_pairwise};

/// The maximum number of rows that one parallel task evaluates a network on.
pub(super) const MAX_TASK_ROW_COUNT: usize = 16 * BLOCK_ROW_COUNT;

/// Nodes in evaluation order. The last node is the output.
///
/// Every node is evaluated in the same way, which is all that an export has to reproduce:
///
/// ```text
/// value  = min(max(formula, low), high)
/// factor = (value - centre) / scale        what a later node's terms multiply
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Network {
    /// The nodes. Each refers only to earlier nodes.
    #[serde(rename = "nodes")]
    pub nodes: Vec<Node>,
}

/// The output of a network on a set of rows.
pub(crate) struct NetworkOutputs {
    pub values: Vec<f64>,
    /// The number of rows in which a node was outside its training range.
    pub clamped_row_count: usize,
}

impl Network {
    /// The layer of each node: 0 if it refers to no node, else one more than the highest layer that it
    /// refers to.
    pub fn compute_layer_indices(&self) -> Vec<usize> {
        let mut layers: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            layers.push(node.formula.iter_factors().map(|factor| layers[factor] + 1).max().unwrap_or(0));
        }
        layers
    }

    /// The total number of terms in all nodes.
    pub fn count_terms(&self) -> usize {
        self.nodes.iter().map(|node| node.formula.terms().len()).sum()
    }

    /// The same function with every scale equal to 1, so that each coefficient is in the units of the
    /// columns. A hinge or a product of nodes is in the units of those nodes, and is not centred.
    pub fn to_original_units(&self) -> Self {
        let mut nodes = self.nodes.clone();
        // The ratio of each node's new factor to its old factor.
        let mut factor_units: Vec<f64> = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter_mut().enumerate() {
            let (mut unit, mut origin) = (1.0, 0.0);
            if let Formula::Polynomial { intercept, terms } = &mut node.formula {
                let compute_term_unit =
                    |term: &Term| term.factors.iter().map(|&factor| factor_units[factor]).product::<f64>();
                let is_monomial = *intercept == 0.0 && terms.len() == 1 && terms[0].coefficient == 1.0;
                if is_monomial && index + 1 < self.nodes.len() {
                    (unit, origin) = (compute_term_unit(&terms[0]), node.centre);
                    *intercept = -origin * unit;
                } else {
                    terms.iter_mut().for_each(|term| term.coefficient /= compute_term_unit(term));
                }
            }
            factor_units.push(node.scale * unit);
            [node.low, node.high, node.centre] =
                [node.low, node.high, node.centre].map(|value| (value - origin) * unit);
            node.scale = 1.0;
        }
        Self { nodes }
    }

    /// Appends `node`, and returns its index.
    pub(super) fn push_node(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Appends the nodes of `other` that `self` does not contain, and returns the index of its output.
    pub(super) fn merge_network(&mut self, other: Self) -> usize {
        let mut new_indices = Vec::with_capacity(other.nodes.len());
        for mut node in other.nodes {
            node.formula.renumber_factors(&new_indices);
            let existing_index = self.nodes.iter().position(|existing| *existing == node);
            new_indices.push(existing_index.unwrap_or_else(|| self.push_node(node)));
        }
        new_indices[new_indices.len() - 1]
    }

    /// The network that ends with node `output_index`, and has only the nodes that it depends on.
    pub(super) fn extract_subnetwork(&self, output_index: usize) -> Self {
        let mut is_used = vec![false; output_index + 1];
        is_used[output_index] = true;
        for index in (0..=output_index).rev() {
            if is_used[index] {
                self.nodes[index].formula.iter_factors().for_each(|factor| is_used[factor] = true);
            }
        }
        let (mut subnetwork, mut new_indices) = (Self::default(), vec![0; output_index + 1]);
        for index in (0..=output_index).filter(|&index| is_used[index]) {
            let mut node = self.nodes[index].clone();
            node.formula.renumber_factors(&new_indices);
            new_indices[index] = subnetwork.push_node(node);
        }
        subnetwork
    }

    /// The network that ends with `output`, and has only the nodes of `self` that it depends on.
    pub(crate) fn with_output(&self, output: Node) -> Self {
        let mut extended = self.clone();
        let output_index = extended.push_node(output);
        extended.extract_subnetwork(output_index)
    }

    /// Writes each node's factor on `rows` to the corresponding column of `factors`. Calls `visit_node` with
    /// each node's index and unclamped values.
    fn evaluate_block(
        &self,
        reader: &InputReader,
        rows: &[u32],
        factors: &mut AlignedColumns,
        mut visit_node: impl FnMut(usize, &[f64]),
    ) {
        let mut values = vec![0.0; rows.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.evaluate_formula(reader, rows, |node_index| factors.column(node_index), &mut values);
            visit_node(index, &values);
            node.standardise_values(&values, factors.column_mut(index));
        }
    }

    /// Evaluates the network on each block of `rows`, and calls `visit_block` with the block's rows and the
    /// factors of all nodes.
    pub(super) fn for_each_block(
        &self,
        reader: &InputReader,
        rows: &[u32],
        mut visit_block: impl FnMut(&[u32], &AlignedColumns),
    ) {
        let mut factors = self.allocate_factors(rows.len());
        for block_rows in rows.chunks(BLOCK_ROW_COUNT) {
            self.evaluate_block(reader, block_rows, &mut factors, |_, _| ());
            visit_block(block_rows, &factors);
        }
    }

    /// A buffer for the factors of all nodes on one block of `row_count` rows.
    fn allocate_factors(&self, row_count: usize) -> AlignedColumns {
        AlignedColumns::new(BLOCK_ROW_COUNT.min(row_count), self.nodes.len())
    }

    /// The clamped values of the output node on `rows`.
    pub(crate) fn compute_outputs(&self, reader: &InputReader, rows: &[u32]) -> NetworkOutputs {
        let mut values = vec![0.0; rows.len()];
        let blocks = rows.par_chunks(BLOCK_ROW_COUNT).zip(values.par_chunks_mut(BLOCK_ROW_COUNT));
        let clamped_counts = blocks.map_init(
            || self.allocate_factors(rows.len()),
            |factors, (block_rows, output)| self.write_block_outputs(reader, block_rows, factors, output),
        );
        NetworkOutputs { clamped_row_count: clamped_counts.sum(), values }
    }

    /// Writes the network's output on one block of `rows`, and returns the number of clamped rows.
    fn write_block_outputs(
        &self,
        reader: &InputReader,
        rows: &[u32],
        factors: &mut AlignedColumns,
        output: &mut [f64],
    ) -> usize {
        let mut is_clamped = [false; BLOCK_ROW_COUNT];
        self.evaluate_block(reader, rows, factors, |index, values| {
            let node = &self.nodes[index];
            if !node.is_hinge {
                for (is_clamped, &value) in is_clamped.iter_mut().zip(values) {
                    *is_clamped |= node.is_out_of_range(value);
                }
            }
            if index + 1 == self.nodes.len() {
                for (output, &value) in output.iter_mut().zip(values) {
                    *output = node.clamp(value);
                }
            }
        });
        is_clamped.iter().filter(|&&is_clamped| is_clamped).count()
    }

    /// Narrows each node's range to its values on `rows`, which changes none of those values.
    pub(crate) fn tighten_ranges(&mut self, reader: &InputReader, rows: &[u32]) {
        let merge_ranges = |left: Vec<ValueRange>, right: Vec<ValueRange>| {
            left.into_iter().zip(right).map(|(left, right)| left.union(right)).collect()
        };
        let measure_rows = |rows: &[u32]| self.measure_ranges(reader, rows);
        let ranges = reduce_pairwise(rows, MAX_TASK_ROW_COUNT, &measure_rows, &merge_ranges);
        for (node, ValueRange { low, high }) in self.nodes.iter_mut().zip(ranges) {
            node.is_hinge |= node.is_out_of_range(low) || node.is_out_of_range(high);
            (node.low, node.high) = (node.clamp(low), node.clamp(high));
        }
    }

    /// The range of each node's unclamped values on `rows`.
    fn measure_ranges(&self, reader: &InputReader, rows: &[u32]) -> Vec<ValueRange> {
        let mut ranges = vec![ValueRange::EMPTY; self.nodes.len()];
        let mut factors = self.allocate_factors(rows.len());
        for block_rows in rows.chunks(BLOCK_ROW_COUNT) {
            self.evaluate_block(reader, block_rows, &mut factors, |index, values| {
                ranges[index] = ranges[index].union(ValueRange::from_values(values));
            });
        }
        ranges
    }
}
