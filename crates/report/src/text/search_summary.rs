//! The path of a logic model's search, and the notes on what it covered.

use boolgrow::data::SearchSummary;
use boolgrow::logic::Expr;
use boolgrow::messages::{Interface, OptionName};
use boolgrow::model::{Fit, LogicModel};

use super::grid::{Grid, format_selection_marker};
use super::notes::format_notes;
use crate::format::{format_count, format_name_list, format_number, format_quantity, format_rule_list};

/// One row for each size in the path of `model`, with its rules truncated to `max_rules_length` characters.
pub(crate) fn build_path_table(model: &LogicModel, max_rules_length: usize) -> Grid {
    let mut grid = Grid::new(&["", ">Leaves", ">Deviance", ">Score", ">Errors", "Rules"]);
    for (index, fit) in model.path.iter().enumerate() {
        grid.push([
            format_selection_marker(index == model.chosen_index),
            format_count(fit.leaf_count),
            format_number(fit.deviance),
            // Adding zero converts -0 to 0.
            fit.score.map_or_else(String::new, |score| format!("{:.1}", score + 0.0)),
            fit.misclassified_count.map_or_else(String::new, format_count),
            format_rule_list(fit.rules(), max_rules_length).unwrap_or_else(|| {
                if fit.get_main_effects().is_empty() { "(none)" } else { "(main effects only)" }.into()
            }),
        ]);
    }
    grid.without_empty_columns()
}

/// The extent of the search for `model`, and everything that was dropped, imputed or merged.
pub(crate) fn format_search_notes(model: &LogicModel, interface: &dyn Interface) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(summary) = &model.search_summary {
        notes.extend(describe_search(summary, interface));
        notes.extend(describe_equivalent_conditions(summary, &model.fit));
    }
    notes.extend(format_notes(model.dropped, &model.notices, interface));
    notes
}

fn describe_search(summary: &SearchSummary, interface: &dyn Interface) -> Vec<String> {
    let mut notes = vec![describe_search_extent(summary, interface)];
    for (names, kind) in
        [(&summary.constant_columns, "constant"), (&summary.identifier_columns, "identifier")]
    {
        if !names.is_empty() {
            let columns = format_quantity(names.len(), &format!("{kind} column"), &format!("{kind} columns"));
            notes.push(format!("Left out {columns}: {}.", format_name_list(names)));
        }
    }
    if summary.is_at_size_limit {
        notes.push(format!(
            "The model is as large as allowed. {} and {} raise the limits.",
            interface.format_option(OptionName::MaxLeaves),
            interface.format_option(OptionName::MaxTerms)
        ));
    }
    if summary.imputed_cell_count > 0 {
        let cells = format_quantity(summary.imputed_cell_count, "missing cell", "missing cells");
        notes.push(format!("Imputed {cells} with the mode or median, in rules."));
    }
    if summary.duplicate_feature_count > 0 {
        let features = format_quantity(summary.duplicate_feature_count, "feature", "features");
        notes.push(format!("Merged {features} with an identical one."));
    }
    notes
}

/// The number of features, and which combinations of them were searched exhaustively.
fn describe_search_extent(summary: &SearchSummary, interface: &dyn Interface) -> String {
    let prefix = format!(
        "Searched {} of {}",
        format_quantity(summary.feature_count, "feature", "features"),
        format_quantity(summary.column_count, "column", "columns")
    );
    if summary.paired_feature_count < summary.feature_count {
        format!(
            "{prefix}, but not every pair: only the strongest {} were paired with all the others. {} tries them all.",
            format_count(summary.paired_feature_count),
            interface.format_setting(OptionName::Effort, "exhaustive")
        )
    } else if summary.searched_all_triples {
        format!("{prefix}, in every pair and triple.")
    } else {
        format!("{prefix}, in every pair.")
    }
}

/// One note for each condition in the rules of `fit` that equals other conditions on the training rows.
fn describe_equivalent_conditions(summary: &SearchSummary, fit: &Fit) -> Vec<String> {
    let mut used_conditions = Vec::new();
    for leaf in fit.rules().flat_map(Expr::leaves) {
        used_conditions
            .extend([false, true].map(|is_negated| Expr::Leaf(leaf.clone(), is_negated).to_string()));
    }
    (summary.equivalent_conditions.iter())
        .filter_map(|conditions| conditions.split_first())
        .filter(|(condition, _)| used_conditions.contains(condition))
        .map(|(condition, others)| {
            format!("In these rows, {condition} is the same as {}.", format_name_list(others))
        })
        .collect()
}
