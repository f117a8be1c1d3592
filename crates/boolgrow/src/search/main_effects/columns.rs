//! The columns that may have a main effect.

use boolgrow_table::Column;

use crate::glm::AdditiveColumn;
use crate::preprocessing::{BinarizationContext, is_identifier};
use crate::search::parameters::PARAMETERS;
use crate::search::problem::SearchProblem;

/// The predictors of `problem` that are not identifiers.
pub(super) fn list_candidate_columns<'a>(problem: SearchProblem<'a>) -> Vec<&'a Column> {
    let columns = problem.predictor_indices.iter().map(|&index| &problem.table.columns()[index]);
    columns.filter(|column| !is_identifier(column)).collect()
}

/// `columns` as inputs of the additive model. A variant's missing calls get no effect of their own.
pub(super) fn list_additive_columns<'a>(columns: &[&'a Column], row_count: usize) -> Vec<AdditiveColumn<'a>> {
    let context = BinarizationContext::new(columns, row_count, None);
    let to_additive = |column: &&'a Column| AdditiveColumn {
        values: &column.values,
        models_missingness: !context.is_variant(column),
    };
    columns.iter().map(to_additive).collect()
}

/// The cost of having an additive part. It pays for the estimation of the prior, which among a larger
/// `column_count` finds more in noise.
pub(super) fn compute_additive_part_cost(column_count: usize) -> f64 {
    let parameters = PARAMETERS.main_effects;
    let cost = parameters.cost_per_doubling * (column_count as f64 / parameters.free_column_count).log2();
    cost.clamp(parameters.min_additive_part_cost, parameters.max_additive_part_cost)
}
