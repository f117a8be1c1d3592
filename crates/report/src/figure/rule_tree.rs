//! A rule as a tree diagram. The root is at the left, so that each leaf has its own line.

use boolgrow::logic::{ColumnClause, Expr, Gate, Rule};

use super::canvas::{Anchor, Canvas, Figure, MARGIN, PALETTE, Point, TEXT_BOX_PADDING, TEXT_COLOR, WHITE};
use super::text_layout::{measure_height, measure_max_width, wrap_text};
use crate::prose::get_gate_name;

/// The width at which a leaf's text is wrapped. All lengths are in pixels.
const MAX_LEAF_WIDTH: f64 = 480.0;
/// The space between the texts of adjacent leaves.
const LEAF_GAP: f64 = 13.0;
const LEAF_FILL: &str = "#eef2f6";
const GATE_WIDTH: f64 = 42.0;
const GATE_HALF_HEIGHT: f64 = 11.0;
/// The distance from the left edge of a gate to that of its children.
const INDENT: f64 = 76.0;
const MIN_FIGURE_WIDTH: f64 = 420.0;

pub(crate) fn draw_rule_tree(name: &str, title: &str, rule: &Rule) -> Figure {
    let expression = rule.to_clauses();
    let mut canvas =
        Canvas::new(title, (measure_subtree_width(&expression) + 2.0 * MARGIN).max(MIN_FIGURE_WIDTH));
    let mut next_top = canvas.content_top;
    draw_subtree(&mut canvas, &expression, MARGIN, &mut next_top);
    canvas.into_figure(name, next_top)
}

/// The lines of the text of `leaf`, which is a clause or a constant.
fn wrap_leaf_text(leaf: &Expr<ColumnClause>) -> Vec<String> {
    match leaf {
        Expr::Leaf(clause, _) => wrap_text(&clause.to_string(), MAX_LEAF_WIDTH),
        _ => vec![matches!(leaf, Expr::Constant(true)).to_string()],
    }
}

fn measure_subtree_width(subtree: &Expr<ColumnClause>) -> f64 {
    let child_widths = subtree.children().iter().map(|child| INDENT + measure_subtree_width(child));
    child_widths
        .reduce(f64::max)
        .unwrap_or_else(|| measure_max_width(&wrap_leaf_text(subtree)) + 2.0 * TEXT_BOX_PADDING)
}

/// Draws `subtree` to the right of `left` and below `next_top`, which it advances past the subtree.
///
/// Returns the midpoint of the left edge of its root.
fn draw_subtree(canvas: &mut Canvas, subtree: &Expr<ColumnClause>, left: f64, next_top: &mut f64) -> Point {
    let Expr::Node(gate, children) = subtree else {
        let lines = wrap_leaf_text(subtree);
        let height = measure_height(&lines) + LEAF_GAP;
        let position = (left, *next_top + height / 2.0);
        canvas.draw_text_box(&lines, position, LEAF_FILL, TEXT_COLOR);
        *next_top += height;
        return position;
    };
    let child_positions: Vec<_> =
        children.iter().map(|child| draw_subtree(canvas, child, left + INDENT, next_top)).collect();
    let y = (child_positions[0].1 + child_positions[children.len() - 1].1) / 2.0;
    for child_position in child_positions {
        canvas.draw_edge((left + GATE_WIDTH, y), child_position, 1.4, "");
    }
    draw_gate(canvas, *gate, left, y);
    (left, y)
}

fn draw_gate(canvas: &mut Canvas, gate: Gate, left: f64, y: f64) {
    let fill = match gate {
        Gate::And => PALETTE[0],
        Gate::Or => PALETTE[1],
        Gate::Xor => PALETTE[2],
    };
    let corner_radius = format!("rx=\"{GATE_HALF_HEIGHT}\"");
    canvas.draw_rectangle(
        (left, y - GATE_HALF_HEIGHT),
        (left + GATE_WIDTH, y + GATE_HALF_HEIGHT),
        fill,
        &corner_radius,
    );
    canvas.draw_text(get_gate_name(gate), (left + GATE_WIDTH / 2.0, y), Anchor::Middle, WHITE);
}
