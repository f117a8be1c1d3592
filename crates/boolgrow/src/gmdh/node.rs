//! One node of a network: its formula, its clamp and its standardisation.

use fearless_simd::{Level, dispatch};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::formula::{Formula, Term};
use super::input_reader::InputReader;
use crate::numeric::{BLOCK_ROW_COUNT, add_linear_combination, multiply_elementwise};

/// A value that is outside a node's range by at most this fraction of its scale counts as inside.
const RANGE_TOLERANCE: f64 = 1e-9;

/// One value in a network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Node {
    /// The source of the value.
    #[serde(flatten)]
    pub formula: Formula,
    /// The minimum value in training, which is the lower bound of the clamp.
    #[serde(rename = "low")]
    pub low: f64,
    /// The maximum value in training, which is the upper bound of the clamp.
    #[serde(rename = "high")]
    pub high: f64,
    /// Whether the clamp was active on training rows. It is then a knot of the fitted function, and a
    /// clamped row does not indicate extrapolation.
    #[serde(rename = "hinge", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_hinge: bool,
    /// Subtracted from the value before it enters a later node.
    #[serde(rename = "centre")]
    pub centre: f64,
    /// The positive divisor of the centred value.
    #[serde(rename = "scale")]
    pub scale: f64,
}

impl Node {
    /// A node with an unbounded range, which is neither centred nor scaled.
    pub(crate) fn new(formula: Formula) -> Self {
        Self { formula, low: f64::MIN, high: f64::MAX, is_hinge: false, centre: 0.0, scale: 1.0 }
    }

    /// Clamps `value` to the node's range. Unlike `f64::clamp`, it never returns NaN.
    #[inline(always)]
    pub(super) fn clamp(&self, value: f64) -> f64 {
        let value = if value > self.low { value } else { self.low };
        if value < self.high { value } else { self.high }
    }

    /// Whether `value` is outside the node's range by more than rounding error.
    #[inline(always)]
    pub(super) fn is_out_of_range(&self, value: f64) -> bool {
        (value - self.clamp(value)).abs() > RANGE_TOLERANCE * self.scale
    }

    /// Clamps, centres and scales the formula's `values`, and writes the results to `factor`.
    pub(super) fn standardise_values(&self, values: &[f64], factor: &mut [f64]) {
        dispatch!(Level::new(), _ => {
            for (factor, &value) in factor.iter_mut().zip(values) {
                *factor = (self.clamp(value) - self.centre) / self.scale;
            }
        })
    }

    /// Writes the formula's unclamped values on `rows` to `output`. `get_factor` returns the standardised
    /// values of an earlier node on the same rows.
    pub(super) fn evaluate_formula<'a>(
        &self,
        reader: &InputReader,
        rows: &[u32],
        get_factor: impl Fn(usize) -> &'a [f64],
        output: &mut [f64],
    ) {
        match &self.formula {
            Formula::Polynomial { intercept, terms } => {
                evaluate_polynomial(*intercept, terms, get_factor, output);
            }
            input_formula => reader.read_values(input_formula, rows, output),
        }
    }
}

/// Writes `intercept` plus `terms` to `output`. `get_factor` returns the column of a node index.
fn evaluate_polynomial<'a>(
    intercept: f64,
    terms: &[Term],
    get_factor: impl Fn(usize) -> &'a [f64],
    output: &mut [f64],
) {
    let (mut product, mut factors) = ([0.0; BLOCK_ROW_COUNT], Vec::new());
    output.fill(intercept);
    for (block_index, output) in output.chunks_mut(BLOCK_ROW_COUNT).enumerate() {
        let first_row = block_index * BLOCK_ROW_COUNT;
        for term in terms {
            factors.clear();
            factors.extend(term.factors.iter().map(|&node_index| &get_factor(node_index)[first_row..]));
            if factors.len() == 1 {
                add_linear_combination(&factors, &[term.coefficient], output);
            } else {
                multiply_elementwise(&factors, &mut product[..output.len()]);
                add_linear_combination(&[&product], &[term.coefficient], output);
            }
        }
    }
}
