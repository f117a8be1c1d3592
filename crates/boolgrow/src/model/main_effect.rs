//! The stored main effect of one column.

use boolgrow_table::{ColumnSchema, ColumnType, Values};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scalar_or_vector::ScalarOrVector;
use crate::Result;
use crate::glm::{ColumnEffect, Nodes};
use crate::numeric::dot;
use crate::rules::RuleEvaluator;

/// What one column adds to the linear predictor on its own: a slope, a curve, or an effect for each level.
///
/// The effect is shrunken towards 0, and its mean over the training rows is 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MainEffect {
    /// The column's name.
    #[serde(rename = "column")]
    pub column: String,
    /// The standard deviation of the effect over the training rows, by which effects are sorted.
    #[serde(rename = "standard_deviation")]
    pub standard_deviation: f64,
    /// The change per unit or per counted allele, if the effect is nearly a straight line. Predictions use
    /// the knots.
    #[serde(rename = "slope", default, skip_serializing_if = "Option::is_none")]
    pub slope: Option<ScalarOrVector>,
    /// For a column of numbers, increasing values. The effect is linear between them, and constant beyond them.
    #[serde(rename = "knots", default, skip_serializing_if = "Vec::is_empty")]
    pub knots: Vec<f64>,
    /// For a column of labels, those that have an effect.
    #[serde(rename = "levels", default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// The effect at each of the knots or levels.
    #[serde(rename = "values")]
    pub values: Vec<ScalarOrVector>,
    /// The effect of a missing value, and of a label that is not among the levels.
    #[serde(rename = "missing")]
    pub missing: ScalarOrVector,
}

impl MainEffect {
    /// The stored form of `effect`, which belongs to `column`.
    pub(crate) fn from_column_effect(column: String, effect: ColumnEffect) -> Self {
        let get_value =
            |node: usize| ScalarOrVector::from_iter(effect.node_values.iter().map(|values| values[node]));
        let (mut knots, levels) = match effect.nodes {
            Nodes::Knots(knots) => (knots, Vec::new()),
            Nodes::Levels(levels) => (Vec::new(), levels),
        };
        let node_count = knots.len() + levels.len();
        let mut values = Vec::from_iter((0..node_count).map(get_value));
        if effect.is_linear && levels.is_empty() {
            knots.drain(1..node_count - 1);
            values.drain(1..node_count - 1);
        }
        Self {
            column,
            standard_deviation: effect.standard_deviation,
            slope: effect.slopes.map(ScalarOrVector::from_iter),
            knots,
            levels,
            values,
            missing: get_value(node_count),
        }
    }

    /// The effect with the linear function `transform` applied to each of its values.
    pub(crate) fn map_values(&self, transform: impl Fn(&ScalarOrVector) -> ScalarOrVector) -> Self {
        let compute_norm = |effect: &Self| {
            let values = effect.values.iter().chain([&effect.missing]);
            values.map(|value| dot(value, value)).sum::<f64>().sqrt()
        };
        let mut mapped = Self {
            slope: self.slope.as_ref().map(&transform),
            values: self.values.iter().map(&transform).collect(),
            missing: transform(&self.missing),
            ..self.clone()
        };
        mapped.standard_deviation *= compute_norm(&mapped) / compute_norm(self).max(f64::MIN_POSITIVE);
        mapped
    }

    /// The effect of `number` on the linear predictor at `predictor_index`.
    fn interpolate(&self, number: f64, predictor_index: usize) -> f64 {
        if number.is_nan() {
            return self.missing[predictor_index];
        }
        let knots = &self.knots;
        let index = knots[1..knots.len() - 1].partition_point(|&knot| knot <= number);
        let fraction = ((number - knots[index]) / (knots[index + 1] - knots[index])).clamp(0.0, 1.0);
        let (lower, upper) = (self.values[index][predictor_index], self.values[index + 1][predictor_index]);
        lower + fraction * (upper - lower)
    }

    /// Adds the effect in each row of `evaluator` to `eta`, which has one run of rows for each predictor.
    pub(crate) fn add_to_predictors(&self, evaluator: &RuleEvaluator, eta: &mut [f64]) -> Result<()> {
        let (_, values) = evaluator.get_column(&self.column)?;
        let numbers = values.numbers().unwrap_or_default();
        for (predictor_index, eta) in eta.chunks_mut(evaluator.row_count().max(1)).enumerate() {
            let Values::Text { codes, levels } = values else {
                eta.iter_mut()
                    .zip(&numbers)
                    .for_each(|(eta, &number)| *eta += self.interpolate(number, predictor_index));
                continue;
            };
            let get_effect = |level: &String| {
                self.levels
                    .iter()
                    .position(|known| known == level)
                    .map_or(&self.missing, |index| &self.values[index])
            };
            let effects = Vec::from_iter(levels.iter().map(|level| get_effect(level)[predictor_index]));
            for (eta, &code) in eta.iter_mut().zip(codes) {
                *eta += effects.get(code as usize).unwrap_or(&self.missing[predictor_index]);
            }
        }
        Ok(())
    }

    /// Whether it has finite values for `predictor_count` predictors, at nodes that suit the column's `schema`.
    pub(super) fn is_valid(&self, predictor_count: usize, schema: &ColumnSchema) -> bool {
        let has_valid_nodes = match schema.column_type {
            ColumnType::Text { .. } => {
                self.knots.is_empty() && !self.levels.is_empty() && self.slope.is_none()
            }
            _ => {
                self.levels.is_empty()
                    && self.knots.len() >= 2
                    && self.knots.is_sorted_by(|left, right| left < right)
            }
        };
        let mut values = self.values.iter().chain(&self.slope).chain([&self.missing]);
        has_valid_nodes
            && self.values.len() == self.knots.len() + self.levels.len()
            && values
                .all(|value| value.len() == predictor_count && value.iter().all(|number| number.is_finite()))
    }
}
