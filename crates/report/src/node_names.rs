//! The display names of a polynomial network's nodes.

use boolgrow::logic::{Condition, Predicate};
use boolgrow::poly::{Formula, Node, PolyModel};

use crate::format::escape_unprintable;

/// The names that equations, figures and graphs use for the nodes of one network.
pub(crate) struct NodeNames {
    /// The name of each node, by index. The last is `output`.
    pub nodes: Vec<String>,
    /// The name of the quantity that the network predicts.
    pub output: String,
}

impl NodeNames {
    pub fn new(model: &PolyModel) -> Self {
        let format_condition =
            |input_index: usize, predicate| Condition::new(&model.inputs[input_index], predicate).to_string();
        let target = match &model.series {
            Some(series) => format_condition(series.input_index, Predicate::True),
            None => escape_unprintable(&model.response.target).into_owned(),
        };
        let prefix = find_unused_prefix(model);
        let mut polynomial_count = 0;
        let format_node_name = |node: &Node| match &node.formula {
            Formula::Column { input } => format_condition(*input, Predicate::True),
            Formula::Level { input, level } => {
                format!("[{}]", format_condition(*input, Predicate::Level(level.clone())))
            }
            Formula::Missing { input } => format!("[{}]", format_condition(*input, Predicate::Missing)),
            Formula::Lag { lag } => format!("{target}[t-{lag}]"),
            Formula::LaggedDifference { lag } => format!("Δ{target}[t-{lag}]"),
            Formula::Polynomial { .. } => {
                polynomial_count += 1;
                format!("{prefix}{polynomial_count}")
            }
        };
        let mut nodes: Vec<String> = model.network.nodes.iter().map(format_node_name).collect();
        let output = match &model.series {
            Some(series) => format!("{}{target}[t]", if series.is_differenced { "Δ" } else { "" }),
            None if model.response.get_positive_label().is_some() => "log odds".into(),
            None => target,
        };
        if let Some(last_name) = nodes.last_mut() {
            last_name.clone_from(&output);
        }
        Self { nodes, output }
    }
}

/// The shortest of `z`, `zz`, ... that, followed by a number, is not a column name of `model`.
fn find_unused_prefix(model: &PolyModel) -> String {
    let column_names: Vec<_> =
        model.inputs.iter().map(|input| &input.name).chain([&model.response.target]).collect();
    let mut prefix = String::from("z");
    while column_names
        .iter()
        .filter_map(|name| name.strip_prefix(&prefix))
        .any(|suffix| suffix.parse::<usize>().is_ok())
    {
        prefix.push('z');
    }
    prefix
}
