//! A polynomial network as a layered graph, with its inputs at the left and its output at the right.

use std::collections::BTreeSet;

use boolgrow::poly::{Network, PolyModel};

use super::canvas::{
    Anchor, Canvas, Figure, MARGIN, MUTED_COLOR, PALETTE, Point, TEXT_BOX_PADDING, TEXT_COLOR, WHITE,
};
use super::text_layout::{measure_height, measure_max_width, wrap_text};
use crate::format::format_quantity;
use crate::node_names::NodeNames;

/// Inputs are labelled only if there are at most this many.
const MAX_LABELLED_INPUT_COUNT: usize = 60;
/// Hidden nodes are labelled only if the network is within these three limits. Otherwise they are dots.
const MAX_LABELLED_LAYER_COUNT: usize = 8;
const MAX_LABELLED_LAYER_SIZE: usize = 14;
const MAX_LABELLED_NODE_COUNT: usize = 99;

/// The widths at which the labels of the inputs and of the output are wrapped. All lengths are in pixels.
const MAX_INPUT_LABEL_WIDTH: f64 = 240.0;
const MAX_OUTPUT_LABEL_WIDTH: f64 = 130.0;
/// The space between an input's label and its node, and between the labels of adjacent inputs.
const INPUT_LABEL_GAP: f64 = 10.0;
const INPUT_ROW_GAP: f64 = 6.0;
/// The total space above and below the label of the output.
const OUTPUT_LABEL_CLEARANCE: f64 = 60.0;

/// The vertical distance between the hidden nodes of a layer, with and without labels.
const LABELLED_NODE_SPACING: f64 = 42.0;
const UNLABELLED_NODE_SPACING: f64 = 5.0;
const LABELLED_NODE_RADIUS: f64 = 16.0;
const MAX_HIDDEN_LAYER_HEIGHT: f64 = 600.0;
/// The horizontal distance between layers with labels, subject to these limits on the total.
const LABELLED_LAYER_SPACING: f64 = 80.0;
const MIN_LABELLED_WIDTH: f64 = 280.0;
const MAX_LABELLED_WIDTH: f64 = 480.0;
/// The size of a graph that has unlabelled nodes.
const UNLABELLED_WIDTH: f64 = 460.0;
const MIN_UNLABELLED_HEIGHT: f64 = 320.0;

pub(crate) fn draw_network(model: &PolyModel) -> Figure {
    let (network, names) = (&model.network, NodeNames::new(model).nodes);
    let (layer_indices, output_index) = (network.compute_layer_indices(), network.nodes.len() - 1);
    let layout = NetworkLayout::new(&layer_indices, &names);
    let title = format!(
        "The network: {} in {}",
        format_quantity(network.nodes.len(), "node", "nodes"),
        format_quantity(layer_indices[output_index], "layer", "layers")
    );
    let (left, right) = layout.compute_horizontal_extent();
    let mut canvas = Canvas::new(
        &title,
        right + measure_max_width(&layout.output_label) + 2.0 * TEXT_BOX_PADDING + MARGIN,
    );
    let top = canvas.content_top;
    let positions = layout.compute_positions(top);

    // Edges are fainter and dots smaller in a denser network.
    let emphasis = (12.0 / (network.count_terms() as f64).sqrt()).clamp(0.3, 1.0);
    draw_edges(&mut canvas, network, &positions, 0.7 * emphasis);
    for (index, &position) in positions[..output_index].iter().enumerate() {
        if layer_indices[index] == 0 {
            canvas.draw_circle(
                position,
                if layout.input_labels.is_empty() { 1.8 } else { 3.5 },
                TEXT_COLOR,
                "",
            );
        } else if layout.has_hidden_labels {
            canvas.draw_circle(position, LABELLED_NODE_RADIUS, PALETTE[0], "");
            canvas.draw_text(&names[index], position, Anchor::Middle, WHITE);
        } else {
            canvas.draw_circle(position, 1.0 + 2.5 * emphasis, PALETTE[0], "");
        }
    }
    for (&index, label) in layout.layers[0].iter().zip(&layout.input_labels) {
        canvas.draw_text_lines(label, (left - INPUT_LABEL_GAP, positions[index].1), Anchor::End, TEXT_COLOR);
    }
    canvas.draw_text_box(&layout.output_label, positions[output_index], PALETTE[1], WHITE);
    let caption = "Each node is a polynomial in those that lead to it from the left.";
    let bottom = canvas.draw_paragraph(caption, MARGIN, top + layout.compute_height() + 6.0, MUTED_COLOR);
    canvas.into_figure("network", bottom)
}

/// Draws an edge to each node of `network` from each of its factors.
fn draw_edges(canvas: &mut Canvas, network: &Network, positions: &[Point], opacity: f64) {
    let attributes = format!("stroke-opacity=\"{opacity:.2}\"");
    for (node, &position) in network.nodes.iter().zip(positions) {
        let factors: BTreeSet<_> = node.formula.terms().iter().flat_map(|term| &term.factors).collect();
        for &factor in factors {
            canvas.draw_edge(positions[factor], position, 0.9, &attributes);
        }
    }
}

/// The arrangement of a network's nodes and labels.
struct NetworkLayout {
    node_count: usize,
    /// The indices of the nodes of each layer, starting with the inputs. The output node is in none.
    layers: Vec<Vec<usize>>,
    /// The lines of each input's label. It is empty if there are too many inputs.
    input_labels: Vec<Vec<String>>,
    output_label: Vec<String>,
    has_hidden_labels: bool,
}

impl NetworkLayout {
    /// The layout of nodes that have the given `layer_indices` and `names`. The last node is the output.
    fn new(layer_indices: &[usize], names: &[String]) -> Self {
        let (node_count, output_index) = (names.len(), names.len() - 1);
        let layer_count = layer_indices.iter().copied().fold(1, usize::max);
        let mut layers = vec![Vec::new(); layer_count];
        for (index, &layer) in layer_indices[..output_index].iter().enumerate() {
            layers[layer.min(layer_count - 1)].push(index);
        }
        let labelled_inputs = if layers[0].len() <= MAX_LABELLED_INPUT_COUNT { &layers[0][..] } else { &[] };
        Self {
            node_count,
            input_labels: labelled_inputs
                .iter()
                .map(|&index| wrap_text(&names[index], MAX_INPUT_LABEL_WIDTH))
                .collect(),
            output_label: wrap_text(&names[output_index], MAX_OUTPUT_LABEL_WIDTH),
            has_hidden_labels: layer_count <= MAX_LABELLED_LAYER_COUNT
                && layers[1..].iter().all(|layer| layer.len() <= MAX_LABELLED_LAYER_SIZE)
                && node_count <= MAX_LABELLED_NODE_COUNT,
            layers,
        }
    }

    /// The x coordinates of the inputs and of the output.
    fn compute_horizontal_extent(&self) -> (f64, f64) {
        let left = MARGIN + measure_max_width(self.input_labels.iter().flatten()) + INPUT_LABEL_GAP;
        let width = if self.has_hidden_labels {
            (LABELLED_LAYER_SPACING * self.layers.len() as f64).clamp(MIN_LABELLED_WIDTH, MAX_LABELLED_WIDTH)
        } else {
            UNLABELLED_WIDTH
        };
        (left, left + width)
    }

    fn compute_height(&self) -> f64 {
        let input_spacing =
            self.input_labels.iter().map(|lines| measure_height(lines) + INPUT_ROW_GAP).fold(0.0, f64::max);
        let hidden_spacing =
            if self.has_hidden_labels { LABELLED_NODE_SPACING } else { UNLABELLED_NODE_SPACING };
        let max_hidden_layer_size = self.layers[1..].iter().map(Vec::len).max().unwrap_or(0);
        let height = (input_spacing * self.input_labels.len() as f64)
            .max((hidden_spacing * max_hidden_layer_size as f64).min(MAX_HIDDEN_LAYER_HEIGHT))
            .max(measure_height(&self.output_label) + OUTPUT_LABEL_CLEARANCE);
        let is_fully_labelled = self.has_hidden_labels && self.input_labels.len() == self.layers[0].len();
        if is_fully_labelled { height } else { height.max(MIN_UNLABELLED_HEIGHT) }
    }

    /// The position of each node, in a graph that starts at the y coordinate `top`.
    fn compute_positions(&self, top: f64) -> Vec<Point> {
        let ((left, right), height) = (self.compute_horizontal_extent(), self.compute_height());
        let output_position = (right, top + height / 2.0);
        let mut positions = vec![output_position; self.node_count];
        for (layer_index, layer) in self.layers.iter().enumerate() {
            let x = left + (right - left) * layer_index as f64 / self.layers.len() as f64;
            for (rank, &node_index) in layer.iter().enumerate() {
                positions[node_index] = (x, top + height * (rank as f64 + 0.5) / layer.len() as f64);
            }
        }
        positions
    }
}
