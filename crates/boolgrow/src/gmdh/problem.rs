//! The weighted least-squares problem that every method solves, in standardised units.

use nalgebra::DMatrix;

use super::formula::{Formula, Monomial, Term};
use super::gram_matrix::GramMatrix;
use super::input_reader::InputReader;
use super::network::{MAX_TASK_ROW_COUNT, Network};
use super::node::Node;
use super::value_range::ValueRange;
use super::variables::{Variable, compute_mean_and_deviation, create_variables};
use crate::numeric::{
    AlignedColumns, BLOCK_ROW_COUNT, MatrixPart, add_cross_product, gather_rows, multiply_elementwise,
    reduce_pairwise,
};
use crate::{Bits, Result};

/// The lower bound of a normalised weight, which keeps it from underflowing to 0.
const MIN_WEIGHT: f64 = 1e-100;

/// The type of the response, which determines how the rows are split.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResponseType {
    Numeric,
    /// The values are 0 and 1.
    Binary,
    /// The values are numeric and in time order, so checking rows must follow training rows.
    TimeSeries,
}

/// The rows to fit, with one response value and one positive weight for each.
pub(crate) struct TrainingRows {
    /// Row indices into the [`InputReader`], in ascending order.
    pub indices: Vec<u32>,
    pub response: Vec<f64>,
    pub weights: Vec<f64>,
}

/// The variables, response and weights of a search. Every row index refers to `reader`.
pub(crate) struct RegressionProblem<'a> {
    pub reader: &'a InputReader<'a>,
    pub(super) variables: Vec<Variable>,
    /// The rows to fit, in ascending order.
    pub rows: Vec<u32>,
    pub response_type: ResponseType,
    /// The node that predicts the response's mean. It holds the response's range, mean and standard deviation.
    pub mean_node: Node,
    /// Indexed by row. On `rows` it has mean 0 and variance 1.
    response: Vec<f64>,
    /// Indexed by row. On `rows` they have mean 1.
    weights: Vec<f64>,
}

/// The design matrix, response and weights on one block of rows.
pub(super) struct DesignBlock<'a> {
    /// The constant, the terms and the response, in that order.
    pub columns: &'a [&'a [f64]],
    pub weights: &'a [f64],
}

impl<'a> RegressionProblem<'a> {
    /// Standardises the response, and each of `formulas` that is not constant on `training_rows`.
    pub fn new(
        reader: &'a InputReader<'a>,
        formulas: Vec<Formula>,
        training_rows: TrainingRows,
        response_type: ResponseType,
    ) -> Result<Self> {
        let TrainingRows { indices: rows, response, weights } = training_rows;
        let weights = normalise_weights(&weights);
        let range = ValueRange::from_values(&response);
        let (centre, deviation) = compute_mean_and_deviation(&mut response.clone(), range, &weights);
        let scale = if deviation > 0.0 { deviation } else { 1.0 };
        let ValueRange { low, high } = range;
        Ok(Self {
            reader,
            variables: create_variables(reader, formulas, &rows, &weights)?,
            response: scatter_rows(&rows, response.iter().map(|y| (y - centre) / scale)),
            weights: scatter_rows(&rows, weights.into_iter()),
            mean_node: Node { low, high, centre, scale, ..Node::new(Formula::from_constant(centre)) },
            response_type,
            rows,
        })
    }

    /// The index of the input column of each variable that has one.
    pub fn iter_used_inputs(&self) -> impl Iterator<Item = usize> {
        self.variables.iter().filter_map(|variable| variable.node.formula.input())
    }

    /// The standardised response on `rows`.
    pub(super) fn gather_response(&self, rows: &[u32]) -> Vec<f64> {
        gather_rows(&self.response, rows)
    }

    /// The normalised weights of `rows`.
    pub fn gather_weights(&self, rows: &[u32]) -> Vec<f64> {
        gather_rows(&self.weights, rows)
    }

    /// The mask of the cases among `rows`, for a binary response.
    pub fn get_case_mask(&self, rows: &[u32]) -> Bits {
        Bits::from_test(&self.gather_response(rows), |y| y > 0.0)
    }

    /// The network whose nodes are the variables at `variable_indices`.
    pub(super) fn create_input_network(&self, variable_indices: impl Iterator<Item = usize>) -> Network {
        Network { nodes: variable_indices.map(|index| self.variables[index].node.clone()).collect() }
    }

    /// The node of a regression of the standardised response on `monomials`, whose `coefficients` start with
    /// the intercept. Its value is in the response's units, and its factor is the standardised fit.
    pub(super) fn create_regression_node(
        &self,
        coefficients: &[f64],
        monomials: impl IntoIterator<Item = Monomial>,
    ) -> Node {
        let Node { centre, scale, .. } = self.mean_node;
        let terms = (coefficients[1..].iter().zip(monomials))
            .filter(|&(&coefficient, _)| coefficient != 0.0)
            .map(|(coefficient, factors)| Term { coefficient: coefficient * scale, factors })
            .collect();
        let intercept = centre + coefficients[0] * scale;
        Node { centre, scale, ..Node::new(Formula::Polynomial { intercept, terms }) }
    }

    /// The node of [`Self::create_regression_node`], clamped to the response's range.
    pub(super) fn create_clamped_node(
        &self,
        coefficients: &[f64],
        monomials: impl IntoIterator<Item = Monomial>,
    ) -> Node {
        let Node { low, high, .. } = self.mean_node;
        Node { low, high, ..self.create_regression_node(coefficients, monomials) }
    }

    /// Clamps standardised `predictions` to the response's range.
    pub(super) fn clamp_predictions(&self, predictions: &[f64]) -> Vec<f64> {
        let Node { low, high, centre, scale, .. } = self.mean_node;
        let (low, high) = ((low - centre) / scale, (high - centre) / scale);
        predictions.iter().map(|prediction| prediction.max(low).min(high)).collect()
    }

    /// The output of `network` on `rows`, in the units of the standardised response.
    pub fn predict_standardised(&self, network: &Network, rows: &[u32]) -> Vec<f64> {
        let values = network.compute_outputs(self.reader, rows).values;
        values.into_iter().map(|value| (value - self.mean_node.centre) / self.mean_node.scale).collect()
    }

    /// The weighted mean squared error of the standardised `predictions` of `rows`.
    pub(super) fn compute_mean_squared_error(&self, rows: &[u32], predictions: &[f64]) -> f64 {
        let (mut sum_of_squares, mut total_weight) = (0.0, 0.0);
        for (&row, prediction) in rows.iter().zip(predictions) {
            sum_of_squares += self.weights[row as usize] * (self.response[row as usize] - prediction).powi(2);
            total_weight += self.weights[row as usize];
        }
        sum_of_squares / total_weight.max(f64::MIN_POSITIVE)
    }

    /// Calls `visit_block` for each block of `rows`. The terms are `monomials` in the nodes of `network`.
    pub(super) fn for_each_design_block(
        &self,
        network: &Network,
        monomials: &[Monomial],
        rows: &[u32],
        mut visit_block: impl FnMut(DesignBlock),
    ) {
        let column_count = monomials.len() + 2;
        let mut design = AlignedColumns::new(BLOCK_ROW_COUNT.min(rows.len()), column_count);
        design.column_mut(0).fill(1.0);
        network.for_each_block(self.reader, rows, |block_rows, node_factors| {
            for (index, monomial) in monomials.iter().enumerate() {
                let factors: Vec<_> =
                    monomial.iter().map(|&node_index| node_factors.column(node_index)).collect();
                multiply_elementwise(&factors, design.column_mut(index + 1));
            }
            let response = self.gather_response(block_rows);
            design.column_mut(column_count - 1)[..block_rows.len()].copy_from_slice(&response);
            visit_block(DesignBlock {
                columns: &design.get_submatrix(block_rows.len(), column_count),
                weights: &self.gather_weights(block_rows),
            });
        });
    }

    /// The Gram matrix on `rows` of `monomials` in the nodes of `network`.
    pub(super) fn compute_gram_matrix(
        &self,
        network: &Network,
        monomials: &[Monomial],
        rows: &[u32],
    ) -> GramMatrix {
        let column_count = monomials.len() + 2;
        let sum_rows = |rows: &[u32]| {
            let mut sums = DMatrix::zeros(column_count, column_count);
            self.for_each_design_block(network, monomials, rows, |DesignBlock { columns, weights }| {
                add_cross_product(columns, weights, columns, MatrixPart::LowerTriangle, &mut sums);
            });
            sums
        };
        let mut sums = reduce_pairwise(rows, MAX_TASK_ROW_COUNT, &sum_rows, &|left, right| left + right);
        sums.fill_upper_triangle_with_lower_triangle();
        GramMatrix(sums)
    }
}

/// Scales `weights` to mean 1. Dividing by their maximum first keeps their sum from overflowing.
fn normalise_weights(weights: &[f64]) -> Vec<f64> {
    let max_weight = ValueRange::from_values(weights).high;
    let mean_weight = weights.iter().map(|weight| weight / max_weight).sum::<f64>() / weights.len() as f64;
    weights.iter().map(|weight| (weight / max_weight / mean_weight).max(MIN_WEIGHT)).collect()
}

/// A vector that has `values` at the ascending indices `rows`, and 0 elsewhere.
fn scatter_rows(rows: &[u32], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut scattered = vec![0.0; rows.last().map_or(0, |&last_row| last_row as usize + 1)];
    rows.iter().zip(values).for_each(|(&row, value)| scattered[row as usize] = value);
    scattered
}
