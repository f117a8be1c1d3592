//! The export of a model as a graph in Graphviz's DOT language.

use std::collections::BTreeSet;

use boolgrow::logic::{ColumnClause, Expr};
use boolgrow::model::{LogicModel, Model};
use boolgrow::poly::PolyModel;

use crate::format::{escape_unprintable, format_number};
use crate::node_names::NodeNames;
use crate::prose::get_gate_name;

/// The graph of `model`: rule trees that are joined at the response, or a network from inputs to output.
pub(super) fn format_dot(model: &Model) -> String {
    let mut graph = DotGraph { lines: vec!["digraph model {".into()] };
    match model {
        Model::Logic(model) => graph.add_logic_model(model),
        Model::Polynomial(model) => graph.add_network(model),
    }
    graph.lines.join("\n") + "\n}\n"
}

/// A graph under construction. The ID of a node is the index of its line.
struct DotGraph {
    lines: Vec<String>,
}

impl DotGraph {
    fn add_logic_model(&mut self, model: &LogicModel) {
        let response_id = self.add_node(&model.response.target, "doubleoctagon");
        let mut regressors = Vec::new();
        for term in &model.fit.terms {
            regressors.push((self.add_tree(&term.expression.to_clauses()), &term.coefficient));
        }
        for covariate in &model.fit.covariates {
            regressors.push((self.add_node(&covariate.name, "box"), &covariate.coefficient));
        }
        for (id, coefficients) in regressors {
            let label = coefficients.iter().copied().map(format_number).collect::<Vec<_>>().join(", ");
            self.lines.push(format!("  n{response_id} -> n{id} [label=\" {label}\", dir=back];"));
        }
    }

    fn add_network(&mut self, model: &PolyModel) {
        self.lines.push("  rankdir=LR;".into());
        let mut node_ids = Vec::new();
        for (node, name) in model.network.nodes.iter().zip(NodeNames::new(model).nodes) {
            let terms = node.formula.terms();
            let id = self.add_node(&name, if terms.is_empty() { "box" } else { "ellipse" });
            let factors: BTreeSet<_> = terms.iter().flat_map(|term| &term.factors).collect();
            self.lines
                .extend(factors.into_iter().map(|&factor| format!("  n{} -> n{id};", node_ids[factor])));
            node_ids.push(id);
        }
    }

    /// Adds the nodes and edges of `expression`, and returns the ID of its root.
    fn add_tree(&mut self, expression: &Expr<ColumnClause>) -> usize {
        let id = match expression {
            Expr::Constant(value) => self.add_node(&value.to_string(), "box"),
            Expr::Leaf(clause, _) => self.add_node(&clause.to_string(), "box"),
            Expr::Node(gate, _) => self.add_node(get_gate_name(*gate), "ellipse"),
        };
        for child in expression.children() {
            let child_id = self.add_tree(child);
            self.lines.push(format!("  n{id} -> n{child_id} [dir=back];"));
        }
        id
    }

    /// Adds a node, and returns its ID.
    fn add_node(&mut self, label: &str, shape: &str) -> usize {
        // Graphviz expands both backslash escapes and HTML entities in a label.
        let label =
            escape_unprintable(label).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let id = self.lines.len();
        self.lines.push(format!("  n{id} [label=\"{label}\", shape={shape}];"));
        id
    }
}
