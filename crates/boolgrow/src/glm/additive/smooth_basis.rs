//! Unpenalised main effects of one column: its slope or levels, and its smoothest curves.

use boolgrow_table::Values;

use super::basis::{ColumnBasis, ComponentKind, Nodes};
use super::screening::square_residuals;
use crate::glm::family::{Family, GlmFit};
use crate::numeric::dot;

/// The functions of one column, each given by its values at the column's nodes and at a missing value.
pub(crate) struct SmoothBasis<'a> {
    basis: ColumnBasis<'a>,
    row_count: usize,
    /// The slope or the level contrasts, and any indicator of missing values.
    pub linear_functions: Vec<Vec<f64>>,
    /// Curves of variance 1 that are uncorrelated with the slope and with each other, smoothest first.
    pub curve_functions: Vec<Vec<f64>>,
}

impl<'a> SmoothBasis<'a> {
    /// The basis of `values` under the row weights of `family`, or `None` if the column is constant.
    pub fn new(values: &'a Values, family: &dyn Family) -> Option<Self> {
        let basis = ColumnBasis::new(values, family, true)?;
        let (mut linear_functions, mut curves) = (Vec::new(), Vec::new());
        for component in &basis.components {
            match component.kind {
                ComponentKind::Curve => curves.extend(component.variances.iter().zip(&component.functions)),
                _ => linear_functions.extend(component.functions.iter().cloned()),
            }
        }
        // The eigenfunctions of a random walk have less variance the more often they oscillate.
        curves.sort_by(|left, right| right.0.total_cmp(left.0));
        let standardize = |(variance, function): (&f64, &Vec<f64>)| {
            Vec::from_iter(function.iter().map(|value| value / variance.sqrt()))
        };
        let curve_functions = curves.into_iter().map(standardize).collect();
        Some(Self { basis, row_count: family.rows(), linear_functions, curve_functions })
    }

    pub fn nodes(&self) -> &Nodes {
        &self.basis.nodes
    }

    /// The value of `function` in each row.
    pub fn evaluate_function(&self, function: &[f64]) -> Vec<f64> {
        let mut column = vec![0.0; self.row_count];
        self.basis.row_nodes.add_function(function, &mut column);
        column
    }

    /// For each curve function, the sum over the linear predictors of its squared score statistic in the
    /// residuals of `fit`. A score's variance is the larger of the model-based and the empirical one.
    pub fn test_curves(&self, family: &dyn Family, fit: &GlmFit) -> Vec<f64> {
        let dispersion = family.estimate_dispersion(fit.deviance);
        let squared_residuals = square_residuals(family, &fit.residual);
        let test_function = |function: &Vec<f64>| {
            let column = self.evaluate_function(function);
            let squares = Vec::from_iter(column.iter().map(|value| value * value));
            let test_predictor = |predictor: usize| {
                let rows = predictor * self.row_count..(predictor + 1) * self.row_count;
                let model_variance = dispersion * dot(&squares, &fit.variance[rows.clone()]);
                let variance = model_variance.max(dot(&squares, &squared_residuals[rows.clone()]));
                dot(&column, &fit.residual[rows]).powi(2) / variance.max(f64::MIN_POSITIVE)
            };
            (0..family.predictor_count()).map(test_predictor).sum()
        };
        self.curve_functions.iter().map(test_function).collect()
    }
}
