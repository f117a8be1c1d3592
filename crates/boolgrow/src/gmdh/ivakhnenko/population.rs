//! The values of the current generation's columns, cached or recomputed for each block of rows.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::gmdh::criterion::CriterionSplit;
use crate::gmdh::input_reader::InputReader;
use crate::gmdh::node::Node;
use crate::gmdh::problem::RegressionProblem;
use crate::numeric::{AlignedColumns, BLOCK_ROW_COUNT};

/// The maximum number of columns, including the constant, of a generation that is cached. A wider generation
/// is recomputed whenever it is read, which costs little compared with scoring its pairs.
const MAX_CACHED_COLUMN_COUNT: usize = 128;

/// A column of the next generation: the paper's equation 1 in the columns `u` and `v`.
pub(super) struct Survivor {
    pub u: usize,
    pub v: usize,
    /// The paper's `A` to `F`, scaled so that the column is standardised.
    pub coefficients: [f64; 6],
    /// The index of its node in the network of the search.
    pub node_index: usize,
}

/// Up to [`BLOCK_ROW_COUNT`] rows.
pub(super) struct RowBlock {
    rows: Vec<u32>,
    /// The columns of the last generation that was cached.
    cached_columns: Option<AlignedColumns>,
    pub response: Vec<f64>,
    pub weights: Vec<f64>,
}

/// Buffers for the variables of one block, and for two successive generations.
#[derive(Default)]
pub(super) struct ColumnBuffers {
    inputs: AlignedColumns,
    current: AlignedColumns,
    next: AlignedColumns,
}

/// Computes the current columns of a block from its cached columns, or from the variables if it has none.
///
/// Column 0 is the constant, so that one matrix product gives the moments of both single columns and pairs.
pub(super) struct GenerationEvaluator<'a> {
    reader: &'a InputReader<'a>,
    /// The nodes of the first generation's columns after the constant.
    pub input_nodes: Vec<Node>,
    /// The generations after the last one that was cached.
    uncached_generations: Vec<Vec<Survivor>>,
    indicator_values: Vec<Option<f64>>,
}

impl GenerationEvaluator<'_> {
    /// For each current column, its non-zero value if it has only one.
    pub fn indicator_values(&self) -> &[Option<f64>] {
        &self.indicator_values
    }

    /// The current columns on `block`.
    pub fn get_columns<'b>(&self, block: &'b RowBlock, buffers: &'b mut ColumnBuffers) -> Vec<&'b [f64]> {
        let computed = self.compute_uncached_columns(block, buffers).map(|columns| &*columns);
        let columns = computed.or(block.cached_columns.as_ref()).expect("the columns are computed or cached");
        columns.get_submatrix(block.rows.len(), self.indicator_values.len())
    }

    /// Computes the current columns on `block` in `buffers`. Returns `None` if `block` has them cached.
    fn compute_uncached_columns<'b>(
        &self,
        block: &RowBlock,
        buffers: &'b mut ColumnBuffers,
    ) -> Option<&'b mut AlignedColumns> {
        let ColumnBuffers { inputs, current, next } = buffers;
        if block.cached_columns.is_none() {
            self.read_inputs(&block.rows, inputs);
        }
        let mut initial_parents = Some(block.cached_columns.as_ref().unwrap_or(inputs));
        for survivors in &self.uncached_generations {
            next.reshape(block.rows.len(), survivors.len() + 1);
            evaluate_survivors(survivors, initial_parents.take().unwrap_or(current), next);
            std::mem::swap(current, next);
        }
        if self.uncached_generations.is_empty() {
            block.cached_columns.is_none().then_some(inputs)
        } else {
            Some(current)
        }
    }

    /// Writes the constant and the standardised variables on `rows` to `output`.
    fn read_inputs(&self, rows: &[u32], output: &mut AlignedColumns) {
        let values = &mut [0.0; BLOCK_ROW_COUNT][..rows.len()];
        output.reshape(rows.len(), self.input_nodes.len() + 1);
        output.column_mut(0).fill(1.0);
        for (index, node) in self.input_nodes.iter().enumerate() {
            self.reader.read_values(&node.formula, rows, values);
            node.standardise_values(values, output.column_mut(index + 1));
        }
    }
}

/// Writes the constant, and the quadratic of each of `survivors` in the columns of `parents`, to `output`.
fn evaluate_survivors(survivors: &[Survivor], parents: &AlignedColumns, output: &mut AlignedColumns) {
    output.column_mut(0).fill(1.0);
    dispatch!(Level::new(), _ => {
        for (index, survivor) in survivors.iter().enumerate() {
            let [a, b, c, d, e, f] = survivor.coefficients;
            let parent_values = parents.column(survivor.u).iter().zip(parents.column(survivor.v));
            for (value, (u, v)) in output.column_mut(index + 1).iter_mut().zip(parent_values) {
                *value = a + u * (b + d * u + f * v) + v * (c + e * v);
            }
        }
    });
}

/// The current generation on the training set and the checking set.
pub(super) struct Population<'a> {
    pub evaluator: GenerationEvaluator<'a>,
    pub training_blocks: Vec<RowBlock>,
    pub checking_blocks: Vec<RowBlock>,
}

impl<'a> Population<'a> {
    /// The first generation, whose columns are the variables of `problem`.
    pub fn new(problem: &'a RegressionProblem<'a>, split: &CriterionSplit) -> Self {
        let (mut input_nodes, mut indicator_values) = (Vec::new(), vec![Some(1.0)]);
        for variable in &problem.variables {
            let mut node = variable.node.clone();
            indicator_values.push(variable.is_two_valued.then(|| rescale_as_indicator(&mut node)));
            input_nodes.push(node);
        }
        let create_block = |rows: &[u32]| RowBlock {
            rows: rows.to_vec(),
            cached_columns: None,
            response: problem.gather_response(rows),
            weights: problem.gather_weights(rows),
        };
        let reader = problem.reader;
        let mut population = Self {
            evaluator: GenerationEvaluator {
                reader,
                input_nodes,
                uncached_generations: Vec::new(),
                indicator_values,
            },
            training_blocks: split.training_rows.par_chunks(BLOCK_ROW_COUNT).map(create_block).collect(),
            checking_blocks: split.checking_rows.par_chunks(BLOCK_ROW_COUNT).map(create_block).collect(),
        };
        population.cache_columns();
        population
    }

    /// Makes `survivors` the current columns.
    pub fn replace_columns(&mut self, survivors: Vec<Survivor>) {
        self.evaluator.indicator_values = [vec![Some(1.0)], vec![None; survivors.len()]].concat();
        self.evaluator.uncached_generations.push(survivors);
        self.cache_columns();
    }

    /// Caches the current columns, unless there are too many. Each block replaces its own cache, so two whole
    /// generations are never in memory at once.
    fn cache_columns(&mut self) {
        if self.evaluator.indicator_values.len() > MAX_CACHED_COLUMN_COUNT {
            return;
        }
        let blocks = self.training_blocks.par_iter_mut().chain(&mut self.checking_blocks);
        blocks.for_each_init(ColumnBuffers::default, |buffers, block| {
            if let Some(columns) = self.evaluator.compute_uncached_columns(block, buffers) {
                std::mem::swap(columns, block.cached_columns.get_or_insert_default());
            }
        });
        self.evaluator.uncached_generations.clear();
    }
}

/// Centres and scales a two-valued `node` so that its factor is 0 at the more frequent value and ±1 at the
/// other. Its higher moments then follow exactly from its first. Returns the non-zero factor.
fn rescale_as_indicator(node: &mut Node) -> f64 {
    let is_mode_low = node.centre - node.low <= node.high - node.centre;
    node.centre = if is_mode_low { node.low } else { node.high };
    node.scale = node.high - node.low;
    if is_mode_low { 1.0 } else { -1.0 }
}
