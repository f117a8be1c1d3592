//! The formula that gives a node of a network its value.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The source of a node's value. Each `input` is an index into the model's inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum Formula {
    /// The numeric value of a column, or its fill value where it is missing. True is 1.
    #[serde(rename = "column")]
    Column {
        /// The index of the column.
        #[serde(rename = "input")]
        input: usize,
    },
    /// The indicator of one level of a text column. A missing cell has the column's fill level.
    #[serde(rename = "level")]
    Level {
        /// The index of the column.
        #[serde(rename = "input")]
        input: usize,
        /// The level whose indicator is 1.
        #[serde(rename = "level")]
        level: String,
    },
    /// The indicator of a missing cell.
    #[serde(rename = "missing")]
    Missing {
        /// The index of the column.
        #[serde(rename = "input")]
        input: usize,
    },
    /// The value of the time series `lag` rows earlier.
    #[serde(rename = "lag")]
    Lag {
        /// The number of rows, at least 1.
        #[serde(rename = "lag")]
        lag: usize,
    },
    /// A lagged first difference: the time series `lag` rows earlier, minus `lag + 1` rows earlier.
    #[serde(rename = "change")]
    LaggedDifference {
        /// The number of rows, at least 1.
        #[serde(rename = "lag")]
        lag: usize,
    },
    /// `intercept` plus the sum of `terms`.
    #[serde(rename = "polynomial")]
    Polynomial {
        /// The constant term.
        #[serde(rename = "intercept")]
        intercept: f64,
        /// The other terms, in the order in which they are added.
        #[serde(rename = "terms")]
        terms: Vec<Term>,
    },
}

/// A coefficient times a product of earlier nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Term {
    /// The coefficient.
    #[serde(rename = "coefficient")]
    pub coefficient: f64,
    /// The indices of the nodes, whose values are centred and scaled. A square lists its node twice.
    #[serde(rename = "factors")]
    pub factors: Vec<usize>,
}

/// A product of nodes, as their indices in ascending order.
pub(super) type Monomial = Vec<usize>;

impl Formula {
    /// The terms of a polynomial. Other formulas have none.
    pub fn terms(&self) -> &[Term] {
        match self {
            Self::Polynomial { terms, .. } => terms,
            _ => &[],
        }
    }

    /// The index of the input column that the formula reads, if any.
    pub fn input(&self) -> Option<usize> {
        match self {
            Self::Column { input } | Self::Level { input, .. } | Self::Missing { input } => Some(*input),
            _ => None,
        }
    }

    /// A mutable reference to [`Self::input`].
    pub(crate) fn input_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Column { input } | Self::Level { input, .. } | Self::Missing { input } => Some(input),
            _ => None,
        }
    }

    /// The polynomial that is the constant `value`.
    pub(crate) fn from_constant(value: f64) -> Self {
        Self::Polynomial { intercept: value, terms: Vec::new() }
    }

    /// The product of the nodes in `factors`.
    pub(super) fn from_monomial(factors: Monomial) -> Self {
        Self::Polynomial { intercept: 0.0, terms: vec![Term { coefficient: 1.0, factors }] }
    }

    /// The indices of the nodes that the terms multiply, with repeats.
    pub(super) fn iter_factors(&self) -> impl Iterator<Item = usize> {
        self.terms().iter().flat_map(|term| &term.factors).copied()
    }

    /// Replaces each factor's node index `i` by `new_indices[i]`.
    pub(super) fn renumber_factors(&mut self, new_indices: &[usize]) {
        if let Self::Polynomial { terms, .. } = self {
            for factor in terms.iter_mut().flat_map(|term| &mut term.factors) {
                *factor = new_indices[*factor];
            }
        }
    }
}
