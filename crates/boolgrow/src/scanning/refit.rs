//! The exact tests of hits with covariates, by regression on their rows.

use super::contingency_table::{ContingencyTable, TableShape, get_cell_level};
use super::options::ScanTest;
use super::rule_templates::TableRule;
use super::statistic::{AssociationTest, TailModel, round_statistic};
use super::ternary_column::{TernaryColumn, get_cell_masks, get_missing_mask};
use crate::Bits;
use crate::glm::{BaseModel, NewtonSettings, Solver};
use crate::preprocessing::TrainingData;

/// A hit's columns, their table and its best rule.
pub(super) struct TabulatedHit<'a> {
    pub columns: Vec<&'a TernaryColumn<'a>>,
    pub table: ContingencyTable,
    pub shape: TableShape,
    pub rule: TableRule,
}

impl<'a> TabulatedHit<'a> {
    /// `None` if there is nothing to test in `columns`.
    pub fn new(columns: Vec<&'a TernaryColumn<'a>>, test: &AssociationTest) -> Option<Self> {
        let table = ContingencyTable::from_columns(&columns, &test.response);
        let (shape, (rule, _)) = (table.get_shape()?, test.find_best_rule(&table, f64::NEG_INFINITY)?);
        Some(Self { columns, table, shape, rule })
    }

    /// The indicator columns of the alternative model of `kind`, and then those of each null model.
    fn build_models(&self, kind: ScanTest) -> Vec<Vec<Bits>> {
        let (cell_masks, columns) = (get_cell_masks(&self.columns), 0..self.shape.order);
        let nonempty_cells = self.table.iter_nonempty_cells().map(|(cell, _)| cell);
        let get_union_mask = |is_included: &dyn Fn(usize) -> bool| {
            let members = nonempty_cells.clone().filter(|&cell| is_included(cell));
            members.fold(Bits::filled(cell_masks[0].len(), false), |rows, cell| &rows | &cell_masks[cell])
        };
        let get_level_masks =
            |column: usize| [1, 2].map(|level| get_union_mask(&|cell| get_cell_level(cell, column) == level));
        match kind {
            ScanTest::Interaction => vec![
                nonempty_cells.clone().skip(1).map(|cell| cell_masks[cell].clone()).collect(),
                columns.flat_map(get_level_masks).collect(),
            ],
            ScanTest::Logic => {
                let rule = vec![get_union_mask(&|cell| self.rule.is_true_in(cell))];
                [rule].into_iter().chain(columns.map(|column| get_level_masks(column).to_vec())).collect()
            }
        }
    }

    /// Applies the screening statistic's Bartlett and heavy-tail corrections to a linear likelihood `ratio`.
    fn correct_linear_ratio(&self, ratio: f64, test: &AssociationTest, covariate_count: usize) -> f64 {
        let (Self { table, shape, .. }, row_count) = (self, self.table.total.row_count);
        let [empirical, normal] = [TailModel::Empirical, TailModel::Normal]
            .map(|tails| test.compute_statistic(table, *shape, 0.0, tails));
        let fraction = empirical
            .zip(normal)
            .filter(|(empirical, normal)| empirical < normal)
            .map_or(1.0, |(empirical, normal)| empirical / normal);
        ratio * fraction * test.get_effective_row_count(row_count, *shape, covariate_count) / row_count
    }
}

/// The likelihood ratio of each hit's test, with the covariates in both of its models. The `hits` must
/// all have the same missing rows. A model that several of them need is fitted once.
///
/// `null_coefficients` are those of the intercept and the covariates alone.
pub(super) fn refit_hits(
    data: &TrainingData,
    null_coefficients: &[f64],
    test: &AssociationTest,
    hits: &[TabulatedHit],
) -> Vec<f64> {
    let mut models: Vec<Vec<Bits>> = Vec::new();
    let mut intern_model = |model: Vec<Bits>| {
        models.iter().position(|other| *other == model).unwrap_or_else(|| {
            models.push(model);
            models.len() - 1
        })
    };
    let model_indices: Vec<Vec<usize>> = hits
        .iter()
        .map(|hit| hit.build_models(test.kind).into_iter().map(&mut intern_model).collect())
        .collect();
    let losses = compute_losses(data, null_coefficients, !get_missing_mask(&hits[0].columns), &models);
    let compute_statistic = |(hit, model_indices): (&TabulatedHit, Vec<usize>)| {
        let ratio = model_indices[1..].iter().map(|&index| losses[index]).fold(f64::MAX, f64::min)
            - losses[model_indices[0]];
        let covariate_count = data.covariates.design.column_count();
        round_statistic(if data.family.is_quadratic() {
            hit.correct_linear_ratio(ratio, test, covariate_count)
        } else {
            ratio
        })
    };
    hits.iter().zip(model_indices).map(compute_statistic).collect()
}

/// The loss of each of `models` on the `complete_rows`.
fn compute_losses(
    data: &TrainingData,
    null_coefficients: &[f64],
    complete_rows: Bits,
    models: &[Vec<Bits>],
) -> Vec<f64> {
    let base = BaseModel { family: &*data.family, covariates: &data.covariates.design };
    let (solver, settings) =
        (Solver::for_rows(base.family, complete_rows), NewtonSettings { ridge: 0.0, tolerance: 1e-8 });
    solver
        .fit_models(base, models, null_coefficients, settings)
        .iter()
        .map(|solution| solution.loss)
        .collect()
}
