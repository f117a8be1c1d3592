//! The text of a logic model, assembled from its sections.

use boolgrow::messages::{Interface, OptionName, TaskName};
use boolgrow::model::LogicModel;

use super::effects::{TermLabel, build_effects_table};
use super::ensemble::build_ensemble_tables;
use super::farlow::build_generation_table;
use super::fit_summary::{describe_fit, explain_empty_model};
use super::main_effects::build_main_effects_table;
use super::notes::{join_lines, join_sections};
use super::resampling::build_penalty_table;
use super::response::describe_response;
use super::search_summary::{build_path_table, format_search_notes};
use crate::format::format_quantity;

/// The maximum number of characters of the rules in one row of the path table.
const MAX_PATH_RULES_LENGTH: usize = 64;

/// The response, effects, goodness of fit, search path, resampling results and notes of `model`.
pub(super) fn format_logic_model(model: &LogicModel, interface: &dyn Interface) -> String {
    let mut header = vec![format!(
        "Logic model for {}, {}",
        describe_response(&model.response),
        format_quantity(model.row_count, "row", "rows")
    )];
    header.extend(explain_empty_model(model, interface));
    let mut sections =
        vec![join_lines(&header), build_effects_table(model, TermLabel::Expression).to_string()];
    sections.extend(build_main_effects_table(model).as_ref().map(ToString::to_string));
    sections.push(join_lines(&describe_fit(model, interface)));
    if let Some(history) = &model.generations {
        sections.push(build_generation_table(history).to_string());
    } else if model.path.len() > 1 && model.search_summary.is_some() {
        sections.push(format!(
            "The best model of each size (a lower score is better; {} with {} prints any):\n{}",
            interface.format_task(TaskName::Show),
            interface.format_setting(OptionName::Size, "N"),
            build_path_table(model, MAX_PATH_RULES_LENGTH)
        ));
    }
    if let Some(selection) = &model.penalty_selection {
        sections.push(build_penalty_table(selection).to_string());
    }
    if let Some(ensemble) = &model.ensemble {
        sections.extend(build_ensemble_tables(ensemble, interface).iter().map(ToString::to_string));
    }
    sections.push(join_lines(&format_search_notes(model, interface)));
    join_sections(sections)
}
