//! The text of a polynomial network: its response, training history, inputs and equations.

use boolgrow::messages::{Interface, OptionName, TaskName};
use boolgrow::poly::{ComponentKind, Criterion, Network, PolyMethod, PolyModel, TrainingHistory};

use super::equations::{MAX_TERM_COUNT, format_equations, format_expanded_equation, format_input_ranges};
use super::grid::Grid;
use super::notes::{describe_dropped_rows, join_lines, join_sections};
use crate::format::{escape_unprintable, format_count, format_percent, format_quantity, format_significant};
use crate::node_names::NodeNames;

/// The number of significant digits of a selection criterion.
const CRITERION_DIGIT_COUNT: usize = 6;

/// The training history and inputs of `model`, and its equations if they have at most 40 terms.
pub fn format_poly_summary(model: &PolyModel, interface: &dyn Interface) -> String {
    format_sections(model, model.network.count_terms() <= MAX_TERM_COUNT, interface)
}

/// The training history, inputs and all the equations of `model`.
pub(super) fn format_poly_model(model: &PolyModel, interface: &dyn Interface) -> String {
    format_sections(model, true, interface)
}

fn format_sections(model: &PolyModel, includes_equations: bool, interface: &dyn Interface) -> String {
    let mut sections = vec![
        format_header(model, interface),
        format_history(&model.history, interface),
        format_inputs(model),
    ];
    let (names, network) = (NodeNames::new(model), model.network.to_original_units());
    if includes_equations {
        sections.extend([format_equations(&network, &names), format_input_ranges(&network, &names)]);
    } else {
        sections.push(describe_network_size(&network, interface));
    }
    sections.extend(format_expanded_equation(model, &names));
    join_sections(sections)
}

fn format_header(model: &PolyModel, interface: &dyn Interface) -> String {
    let family = match model.response.get_positive_label() {
        Some(label) => format!("binary, the log odds of {label}"),
        None => "linear".into(),
    };
    let rows = format_quantity(model.row_count, "row", "rows");
    let mut lines = vec![format!("Polynomial network for {} ({family}), {rows}", model.response.target)];
    if let Some(series) = &model.series {
        let lags = format_quantity(series.lag_count, "lag", "lags");
        let quantity = if series.is_differenced { "changes" } else { "values" };
        lines.push(format!("A time series, with {lags} of its {quantity}"));
    }
    lines.extend(describe_dropped_rows(model.dropped_rows).map(|rows| format!("Dropped {rows}")));
    lines.extend(model.notices.iter().map(|notice| format!("Note: {}", notice.render(interface))));
    join_lines(&lines)
}

fn format_inputs(model: &PolyModel) -> String {
    let names: Vec<_> = model.inputs.iter().map(|input| escape_unprintable(&input.name)).collect();
    format!("Inputs used: {}\n", if names.is_empty() { "none".into() } else { names.join(", ") })
}

fn describe_network_size(network: &Network, interface: &dyn Interface) -> String {
    let layer_count = network.compute_layer_indices().into_iter().max().unwrap_or(0);
    format!(
        "The network has {} in {}; save it with {}, and {} prints its equations.\n",
        format_quantity(network.nodes.len(), "node", "nodes"),
        format_quantity(layer_count, "layer", "layers"),
        interface.format_option(OptionName::Out),
        interface.format_task(TaskName::Show)
    )
}

fn format_history(history: &TrainingHistory, interface: &dyn Interface) -> String {
    match history.criterion {
        _ if history.curve.is_empty() => "No predictor varies, so there was nothing to search.\n".into(),
        Some(criterion) => format_criterion_curve(history, criterion),
        None => format_components(history, interface),
    }
}

/// The value of `criterion` at each generation or size of `history`.
fn format_criterion_curve(history: &TrainingHistory, criterion: Criterion) -> String {
    let training_count = format_count(history.training_row_count);
    let checking_count = format_count(history.checking_row_count);
    let criterion = match criterion {
        Criterion::Regularity => {
            format!("regularity, with {training_count} training and {checking_count} checking rows")
        }
        Criterion::MinimumBias => format!("minimum bias, between {training_count} and {checking_count} rows"),
        Criterion::LeaveOneOut => "leave-one-out error".into(),
        other => format!("{other:?}"),
    };
    let (method, titles) = match history.method {
        PolyMethod::Combi if history.is_exhaustive => {
            ("Every subset of terms", [">Terms", ">Subsets", ">r", ""])
        }
        PolyMethod::Combi => ("A beam search among subsets of terms", [">Terms", ">Subsets", ">r", ""]),
        _ => ("Generations of pairs", [">Generation", ">Pairs", ">RMIN", ""]),
    };
    let mut grid = Grid::new(&titles);
    for (index, stage) in history.curve.iter().enumerate() {
        grid.push([
            format_count(stage.size),
            format_count(stage.candidate_count),
            format_significant(stage.error, CRITERION_DIGIT_COUNT),
            if index == history.selected_index { "<- chosen" } else { "" }.into(),
        ]);
    }
    format!("{method}, judged by {criterion}:\n{grid}")
}

/// The checking-set R² and the weight of each component of an ensemble.
fn format_components(history: &TrainingHistory, interface: &dyn Interface) -> String {
    let mut grid = Grid::new(&["Kind", ">R²", ">Share"]);
    for component in &history.components {
        let kind = match component.kind {
            ComponentKind::Polynomial => "plain polynomial",
            ComponentKind::LinearRidge => "linear ridge",
            ComponentKind::QuadraticRidge => "quadratic ridge",
            ComponentKind::Hinged => "hinged networks",
        };
        grid.push([kind.into(), format!("{:.3}", component.r_squared), format_percent(component.weight)]);
    }
    format!(
        "Compared on {} checking rows ({} scores the whole search):\n{grid}",
        format_count(history.checking_row_count),
        interface.format_task(TaskName::CrossValidate)
    )
}
