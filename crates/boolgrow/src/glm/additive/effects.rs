//! The main effect of each column, from the coefficients of an additive model.

use super::basis::{ComponentKind, Nodes};
use super::fitter::AdditiveFitter;
use super::quadratic::{AdditiveEstimate, QuadraticModel};
use crate::numeric::dot;

/// A component is left out of the stored model if its chi-squared size is below this. The limit is higher
/// for all but slopes and levels, since a curve takes more space.
const MIN_LINEAR_SIZE: f64 = 0.002;
const MIN_NONLINEAR_SIZE: f64 = 0.02;

/// An effect reads as a slope if the chi-squared size of its curve is below this, and below that of its slope.
const MAX_STRAIGHT_CURVE_SIZE: f64 = 1.0;

/// The main effect of one column.
#[derive(Clone, Debug)]
pub(crate) struct ColumnEffect {
    /// The index of the column among those given to the fitter.
    pub column_index: usize,
    pub nodes: Nodes,
    /// For each predictor, the effect at each node, and last at a missing value.
    pub node_values: Vec<Vec<f64>>,
    /// The chi-squared size of its slope or level effects.
    pub linear_size: f64,
    /// For each predictor, the change per unit, if the effect is nearly a straight line.
    pub slopes: Option<Vec<f64>>,
    /// Whether it has no curve at all.
    pub is_linear: bool,
    /// The root mean square over the predictors of its standard deviation over the rows.
    pub standard_deviation: f64,
}

impl AdditiveFitter<'_> {
    /// The effects in `estimate`, without the components that `model` shows to be negligible.
    pub fn extract_effects(&self, estimate: &AdditiveEstimate, model: &QuadraticModel) -> Vec<ColumnEffect> {
        let family = self.family();
        let (mut coefficients, indices) =
            (estimate.coefficients.clone(), model.layout.get_additive_indices());
        let owners = self
            .bases
            .iter()
            .enumerate()
            .flat_map(|(index, (_, basis))| std::iter::repeat_n(index, basis.components.len()));
        let mut kept_sizes = vec![[0.0; ComponentKind::COUNT]; self.bases.len()];
        for (block, basis_index) in model.blocks.iter().zip(owners.cycle()) {
            let pairs = block.range.clone().flat_map(|i| block.range.clone().map(move |j| (i, j)));
            let size: f64 = pairs
                .map(|(i, j)| coefficients[i] * coefficients[j] * model.information[(indices[i], indices[j])])
                .sum();
            let min_size =
                if block.kind == ComponentKind::Linear { MIN_LINEAR_SIZE } else { MIN_NONLINEAR_SIZE };
            match size >= min_size * model.overdispersion {
                true => kept_sizes[basis_index][block.kind as usize] += size / model.overdispersion,
                false => coefficients[block.range.clone()].fill(0.0),
            }
        }
        let values_by_predictor = Vec::from_iter(
            (0..family.predictor_count()).map(|predictor| self.compute_node_values(&coefficients, predictor)),
        );
        for block in model.blocks.iter().filter(|block| block.kind != ComponentKind::Linear) {
            coefficients[block.range.clone()].fill(0.0);
        }
        let lines_by_predictor = Vec::from_iter(
            (0..family.predictor_count()).map(|predictor| self.compute_node_values(&coefficients, predictor)),
        );
        let create_effect = |basis_index: usize| {
            let (column_index, basis) = &self.bases[basis_index];
            let [linear_size, curve_size, _] = kept_sizes[basis_index];
            let slopes = match &basis.nodes {
                Nodes::Knots(knots) if curve_size <= linear_size.min(MAX_STRAIGHT_CURVE_SIZE) => {
                    let last = knots.len() - 1;
                    let compute_slope = |line: &Vec<f64>| (line[last] - line[0]) / (knots[last] - knots[0]);
                    Some(lines_by_predictor.iter().map(|lines| compute_slope(&lines[basis_index])).collect())
                }
                _ => None,
            };
            let node_values =
                Vec::from_iter(values_by_predictor.iter().map(|values| values[basis_index].clone()));
            let deviations = Vec::from_iter(
                node_values.iter().map(|values| basis.compute_standard_deviation(values, family)),
            );
            ColumnEffect {
                column_index: *column_index,
                nodes: basis.nodes.clone(),
                standard_deviation: (dot(&deviations, &deviations) / deviations.len() as f64).sqrt(),
                linear_size,
                slopes,
                is_linear: curve_size == 0.0,
                node_values,
            }
        };
        (0..self.bases.len())
            .filter(|&index| kept_sizes[index].iter().any(|&size| size > 0.0))
            .map(create_effect)
            .collect()
    }
}
