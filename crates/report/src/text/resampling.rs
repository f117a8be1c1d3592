//! The text of cross-validation and of permutation tests.

use boolgrow::messages::Interface;
use boolgrow::model::PenaltySelection;
use boolgrow::poly::PolyMethod;
use boolgrow::resampling::{CrossValidation, PermutationTest};

use super::grid::{CaptionedGrid, Grid, format_selection_marker};
use super::notes::{format_notes, join_lines};
use super::response::describe_response;
use super::scores::build_score_table;
use crate::format::{format_count, format_name_list, format_p_value, format_quantity, format_rule_list};

/// The maximum number of characters of the rules in one cell of a permutation test's table.
const MAX_RULES_LENGTH: usize = 48;

/// The unit of model size: of a network that is trained by `method`, or of a logic model if that is `None`.
pub fn get_size_unit(method: Option<PolyMethod>) -> &'static str {
    match method {
        Some(PolyMethod::Ivakhnenko) => "Generations",
        Some(_) => "Terms",
        None => "Leaves",
    }
}

/// The held-out score of each size in `result`, with notes. `size_unit` is from [`get_size_unit`].
pub fn format_cross_validation(
    result: &CrossValidation,
    size_unit: &str,
    interface: &dyn Interface,
) -> String {
    let header = format!(
        "Cross-validation for {}, {} in {} folds",
        describe_response(&result.response),
        format_quantity(result.row_count, "row", "rows"),
        result.fold_count
    );
    let size_rows = result.sizes.iter().map(|entry| (vec![format_count(entry.size)], &entry.score));
    let additive_row =
        result.main_effects_only.as_ref().map(|score| (vec!["main effects only".into()], score));
    let chosen_row = (vec!["as chosen".into()], &result.chosen);
    let grid =
        build_score_table(&[&format!(">{size_unit}")], size_rows.chain(additive_row).chain([chosen_row]));
    let chosen_sizes: Vec<String> = result.chosen_sizes.iter().map(|&size| format_count(size)).collect();
    let mut notes = vec![
        "Each fold repeated the whole search. The deviance is per held-out row, and lower is better.".into(),
        format!(
            "The last row estimates the performance of a fit: the folds chose sizes of {}.",
            format_name_list(&chosen_sizes)
        ),
    ];
    notes.extend(format_notes(result.dropped, &result.notices, interface));
    format!("{}\n{grid}\n{}", join_lines(&[header]), join_lines(&notes))
}

/// The null-model test and each conditional test of `result`, with notes.
pub fn format_permutation_test(result: &PermutationTest, interface: &dyn Interface) -> String {
    let mut header = vec![format!(
        "Permutation test for {}, {}",
        describe_response(&result.response),
        format_quantity(result.row_count, "row", "rows")
    )];
    if !result.covariates.is_empty() {
        header.push(format!("These covariates keep their effect: {}.", format_name_list(&result.covariates)));
    }
    let mut grid = Grid::new(&[">p", ">Gain", ">As large", "Beyond", "Best addition"]);
    let additive_test = result.main_effects_only.iter().map(|test| (test, true));
    let conditional_tests = result.conditional.iter().map(|test| (test, false));
    for (test, is_additive) in
        [(&result.null, false)].into_iter().chain(additive_test).chain(conditional_tests)
    {
        grid.push([
            format_p_value(test.p_value),
            if test.rules.is_empty() { String::new() } else { format!("{:.1}", test.statistic) },
            format_count(test.exceedance_count),
            match (format_rule_list(&test.given_rules, MAX_RULES_LENGTH), is_additive) {
                (Some(rules), true) => format!("{rules}, and main effects"),
                (Some(rules), false) => rules,
                (None, true) => "(main effects only)".into(),
                (None, false) => "(no rule)".into(),
            },
            format_rule_list(&test.rules, MAX_RULES_LENGTH).unwrap_or_else(|| "(none)".into()),
        ]);
    }
    let mut notes = vec![format!(
        "The gain is net of the penalty. Each of {} repeated the whole search, so no p is below {}.",
        format_quantity(result.permutation_count, "permutation", "permutations"),
        format_p_value(1.0 / (result.permutation_count + 1) as f64)
    )];
    if result.main_effects_only.is_some() {
        notes.push("Only the test beyond main effects can show an interaction.".into());
    }
    notes.extend(format_notes(result.dropped, &result.notices, interface));
    format!("{}\n{grid}\n{}", join_lines(&header), join_lines(&notes))
}

/// The cross-validated score of each candidate penalty of `selection`.
pub(crate) fn build_penalty_table(selection: &PenaltySelection) -> CaptionedGrid {
    let rows = selection.penalties.iter().map(|penalty| {
        let marker = format_selection_marker(penalty.factor == selection.factor);
        (vec![marker, penalty.factor.to_string(), format!("{:.1}", penalty.mean_leaf_count)], &penalty.score)
    });
    CaptionedGrid {
        caption: format!(
            "The held-out fit under each multiple of the penalty, over {} folds:",
            selection.fold_count
        ),
        grid: build_score_table(&["", ">Penalty", ">Leaves"], rows),
    }
}
