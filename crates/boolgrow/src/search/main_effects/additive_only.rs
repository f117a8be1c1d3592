//! The model of main effects with no rule.

use boolgrow_table::ColumnSchema;

use super::columns::{compute_additive_part_cost, list_additive_columns, list_candidate_columns};
use crate::glm::{AdditiveFitter, BaseModel};
use crate::preprocessing::SearchSummary;
use crate::search::parameters::PARAMETERS;
use crate::search::problem::{PathEntry, SearchProblem, SearchResult};

/// A path of one model with no rule. It has main effects if the data of `problem` support them.
pub(in crate::search) fn fit_main_effects_only(problem: SearchProblem) -> SearchResult {
    let (family, parameters) = (problem.family, PARAMETERS.main_effects);
    let mut fitter = AdditiveFitter::new(BaseModel { family, covariates: problem.covariates });
    let mut null_fit = fitter.fit_without_effects(&[]);
    let mut entry =
        PathEntry { rules: Vec::new(), effects: Vec::new(), loss: null_fit.estimate.objective, penalty: 0.0 };
    let mut inputs = Vec::new();

    let columns = list_candidate_columns(problem);
    let additive_part_cost = compute_additive_part_cost(columns.len());
    let additive_columns = list_additive_columns(&columns, family.rows());
    let screening = fitter.screen_columns(&additive_columns, &null_fit);
    if screening.evidence >= additive_part_cost - parameters.screening_margin
        && family.predictor_count() <= parameters.max_predictor_count
    {
        let indices = screening.select_columns(|_| false);
        fitter.select_columns(&additive_columns, &indices, Some(&screening), &mut null_fit);
        let fit = fitter.fit(&[], null_fit.estimate);
        let loss = fit.estimate.objective + additive_part_cost;
        if loss < entry.loss {
            entry.loss = loss;
            for effect in fitter.extract_effects(&fit.estimate, &fitter.approximate_loss(&[], &[], &fit)) {
                let column = columns[effect.column_index];
                inputs.push(ColumnSchema::from_column(column, family.weights()));
                entry.effects.push((column.name.clone(), effect));
            }
        }
    }
    SearchResult { path: vec![entry], selected_index: 0, inputs, summary: SearchSummary::default() }
}
