//! The invariants of a deserialised network, on which its evaluation relies.

use boolgrow_messages::{InvalidNetwork, InvalidNode};
use boolgrow_table::{ColumnSchema, ColumnType};
use foldhash::{HashSet, HashSetExt};

use crate::gmdh::{Formula, MAX_LAG_COUNT, Network, Node, Series, TrainingHistory};

/// The maximum number of nodes in a model file.
const MAX_NODE_COUNT: usize = 100_000;

/// The maximum number of factors in one term of a model file.
const MAX_FACTOR_COUNT: usize = 1000;

/// Fails unless every node of `network` is valid, and refers only to `inputs`, lags of `series` and earlier nodes.
pub(super) fn validate_network(
    network: &Network,
    inputs: &[ColumnSchema],
    series: Option<&Series>,
) -> Result<(), InvalidNetwork> {
    for (node_index, node) in network.nodes.iter().enumerate() {
        validate_references(&node.formula, node_index, inputs, series)
            .and_then(|()| validate_parameters(node))
            .map_err(|cause| InvalidNetwork::Node { node_index, cause })?;
    }
    let node_count = network.nodes.len();
    if !(1..=MAX_NODE_COUNT).contains(&node_count) {
        return Err(InvalidNetwork::NodeCount { node_count, max_count: MAX_NODE_COUNT });
    }
    Ok(())
}

/// Fails if two of `inputs` have the same name.
pub(super) fn validate_input_names(inputs: &[ColumnSchema]) -> Result<(), InvalidNetwork> {
    let mut names = HashSet::new();
    match inputs.iter().find(|input| !names.insert(&input.name)) {
        Some(duplicate) => Err(InvalidNetwork::DuplicateInput { column: duplicate.name.clone() }),
        None => Ok(()),
    }
}

/// Fails unless `series` is one of the numeric `inputs`, and has at most [`MAX_LAG_COUNT`] lags.
pub(super) fn validate_series(series: &Series, inputs: &[ColumnSchema]) -> Result<(), InvalidNetwork> {
    let Series { input_index, lag_count, .. } = *series;
    if !is_numeric_input(inputs, input_index) {
        return Err(InvalidNetwork::SeriesInput { input_index });
    }
    if lag_count > MAX_LAG_COUNT {
        return Err(InvalidNetwork::LagCount { lag_count, max_count: MAX_LAG_COUNT });
    }
    Ok(())
}

/// Fails unless the selected index of `history` is on its curve, or is 0.
pub(super) fn validate_history(history: &TrainingHistory) -> Result<(), InvalidNetwork> {
    let (selected_index, point_count) = (history.selected_index, history.curve.len());
    if selected_index >= point_count.max(1) {
        return Err(InvalidNetwork::SelectedIndex { selected_index, point_count });
    }
    Ok(())
}

fn is_numeric_input(inputs: &[ColumnSchema], input_index: usize) -> bool {
    inputs.get(input_index).is_some_and(|input| input.column_type.get_numeric_fill().is_some())
}

/// Fails if the `formula` of node `node_index` refers to anything that does not exist.
fn validate_references(
    formula: &Formula,
    node_index: usize,
    inputs: &[ColumnSchema],
    series: Option<&Series>,
) -> Result<(), InvalidNode> {
    let is_valid = match formula {
        Formula::Column { input } => is_numeric_input(inputs, *input),
        Formula::Level { input, level } => matches!(
            inputs.get(*input).map(|input| &input.column_type),
            Some(ColumnType::Text { levels, .. }) if levels.binary_search(level).is_ok()
        ),
        Formula::Missing { input } => *input < inputs.len(),
        Formula::Lag { lag } | Formula::LaggedDifference { lag } => {
            series.is_some_and(|series| (1..=series.lag_count).contains(lag))
        }
        Formula::Polynomial { terms, .. } => terms.iter().all(|term| {
            (1..=MAX_FACTOR_COUNT).contains(&term.factors.len())
                && term.factors.iter().all(|&factor| factor < node_index)
        }),
    };
    if is_valid { Ok(()) } else { Err(InvalidNode::UnresolvedReference) }
}

/// Fails unless the numbers of `node` are finite, its range is not empty and its scale is positive.
fn validate_parameters(node: &Node) -> Result<(), InvalidNode> {
    let Node { low, high, centre, scale, .. } = *node;
    let mut parameters = vec![low, high, centre, scale];
    if let Formula::Polynomial { intercept, terms } = &node.formula {
        parameters.extend(terms.iter().map(|term| term.coefficient).chain([*intercept]));
    }
    if !parameters.iter().all(|parameter| parameter.is_finite()) {
        Err(InvalidNode::NonFiniteParameter)
    } else if low > high {
        Err(InvalidNode::EmptyRange { low, high })
    } else if scale <= 0.0 {
        Err(InvalidNode::NonPositiveScale { scale })
    } else {
        Ok(())
    }
}
