//! Fixtures for the unit tests of the default search.

use boolgrow_table::{Column, Table};
use rand::RngExt;

use super::budget::Budget;
use super::context::{SearchContext, SearchPlan};
use super::model::ModelFitter;
use super::options::SearchOptions;
use super::quadratic::QuadraticApproximation;
use crate::Bits;
use crate::execution::{Device, GpuSelector, Silent};
use crate::glm::{Design, Family};
use crate::numeric::random::create_rng;
use crate::preprocessing::{FeatureExpr, FeatureSet};
use crate::rules::{Expr, Rule};

/// It is not a multiple of a word, so that the tests cover padding.
pub(super) const ROW_COUNT: usize = 700;

/// Keeps every scan on the CPU.
pub(super) static CPU_ONLY: GpuSelector = GpuSelector::new(Device::Cpu);

/// A table of random Boolean columns `x0`, `x1`, ..., in which column `xi` becomes feature `i`.
pub(super) fn create_table(column_count: usize) -> Table {
    let rng = &mut create_rng(0, "test", 0);
    let columns = (0..column_count).map(|index| {
        Column::boolean(format!("x{index}"), Bits::from_fn(ROW_COUNT, |_| rng.random_bool(0.5)))
    });
    Table::new(columns.collect()).unwrap()
}

/// The context of a search of all columns of `table` with the default options, and its null model.
pub(super) fn create_context<'a>(
    table: &'a Table,
    family: &'a dyn Family,
    covariates: &'a Design,
    penalty_factor: f64,
) -> (SearchContext<'a>, QuadraticApproximation) {
    let column_indices = Vec::from_iter(0..table.columns().len());
    let (features, panel) = FeatureSet::binarize_columns(table, &column_indices, None, &Silent).unwrap();
    let budget = Budget::new(&SearchOptions::default());
    let plan =
        SearchPlan { budget, penalty_factor, initial_expressions: &[], gpu: &CPU_ONLY, observer: &Silent };
    SearchContext::new(features, panel, ModelFitter::new(family, covariates), plan)
}

/// Parses a rule over the columns of [`create_table`].
pub(super) fn parse_expression(text: &str) -> FeatureExpr {
    let rule: Rule = text.parse().unwrap();
    rule.substitute(&mut |condition| Expr::leaf(condition.column[1..].parse().unwrap()))
}
