//! SVG drawing primitives, and the [`Figure`] that they produce.

use askama::filters::{Html, escape};

use super::text_layout::{LINE_HEIGHT, measure_height, measure_max_width, wrap_text};
use crate::format::escape_unprintable;

/// The width of a figure's blank border. All lengths are in pixels.
pub(super) const MARGIN: f64 = 12.0;
/// The space to the left and right of the text in a text box.
pub(super) const TEXT_BOX_PADDING: f64 = 8.0;
/// The space below a figure's title.
const TITLE_GAP: f64 = 8.0;
/// The distance from the vertical center of a line of text to its baseline.
const BASELINE_OFFSET: f64 = 4.0;
/// A polyline omits each vertex that is closer than this to the previous one.
const MIN_VERTEX_DISTANCE: f64 = 0.3;

pub(super) const TEXT_COLOR: &str = "#1f2933";
pub(super) const MUTED_COLOR: &str = "#616e7c";
pub(super) const GRID_COLOR: &str = "#e4e7eb";
pub(super) const WHITE: &str = "#fff";
/// The Okabe-Ito palette, whose colors are distinguishable with color vision deficiency.
pub(super) const PALETTE: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
/// The attribute of a dashed line.
pub(super) const DASHED: &str = "stroke-dasharray=\"5 4\"";

/// An image that can be used on its own in a file, a page or a notebook.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figure {
    /// A name that is unique in its report and safe as a file stem, such as `rule-1` or `roc`.
    pub name: String,
    /// The title, which is also drawn.
    pub title: String,
    /// The SVG document. It has no script and no external reference.
    pub svg: String,
}

/// The horizontal alignment of text relative to its position.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// `(x, y)`, in pixels from the top left corner or in the data units of a chart.
pub(super) type Point = (f64, f64);

/// A figure under construction. Each `attributes` parameter is inserted into its SVG element verbatim.
pub(super) struct Canvas {
    title: String,
    body: String,
    width: f64,
    /// The y coordinate at which the content starts, below the title.
    pub content_top: f64,
}

impl Canvas {
    /// A canvas of the given `width` on which `title` is drawn.
    pub fn new(title: &str, width: f64) -> Self {
        let mut canvas = Self {
            title: escape_unprintable(title).into(),
            body: "<g font-weight=\"bold\">".into(),
            width,
            content_top: MARGIN,
        };
        canvas.content_top = canvas.draw_paragraph(title, MARGIN, MARGIN, TEXT_COLOR) + TITLE_GAP;
        canvas.body += "</g>";
        canvas
    }

    /// Draws one line of `text`, vertically centered on `position`.
    pub fn draw_text(&mut self, text: &str, position: Point, anchor: Anchor, color: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let Ok(text) = escape(text, Html);
        let (x, y) = (position.0, position.1 + BASELINE_OFFSET);
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{color}\">{text}</text>\n"
        );
    }

    /// Draws `lines` of text, vertically centered on `position`.
    pub fn draw_text_lines(&mut self, lines: &[String], position: Point, anchor: Anchor, color: &str) {
        for (index, line) in lines.iter().enumerate() {
            let offset = LINE_HEIGHT * (index as f64 - (lines.len() - 1) as f64 / 2.0);
            self.draw_text(line, (position.0, position.1 + offset), anchor, color);
        }
    }

    /// Draws `text` below `top`, wrapped between `left` and the right margin. Returns the y of its bottom.
    pub fn draw_paragraph(&mut self, text: &str, left: f64, top: f64, color: &str) -> f64 {
        let lines = wrap_text(text, self.width - left - MARGIN);
        let height = measure_height(&lines);
        self.draw_text_lines(&lines, (left, top + height / 2.0), Anchor::Start, color);
        top + height
    }

    /// Draws `lines` in a rounded box, the midpoint of whose left edge is `position`.
    pub fn draw_text_box(&mut self, lines: &[String], position: Point, fill: &str, text_color: &str) {
        let (x, y) = position;
        let width = measure_max_width(lines) + 2.0 * TEXT_BOX_PADDING;
        let half_height = measure_height(lines) / 2.0 + 3.0;
        self.draw_rectangle((x, y - half_height), (x + width, y + half_height), fill, "rx=\"5\"");
        self.draw_text_lines(lines, (x + TEXT_BOX_PADDING, y), Anchor::Start, text_color);
    }

    /// Draws straight segments through `vertices`.
    pub fn draw_polyline(&mut self, vertices: &[Point], color: &str, stroke_width: f64, attributes: &str) {
        let mut vertices = vertices.to_vec();
        vertices.dedup_by(|a, b| (a.0 - b.0).hypot(a.1 - b.1) < MIN_VERTEX_DISTANCE);
        let coordinates: Vec<_> = vertices.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        if !coordinates.is_empty() {
            self.draw_path(&format!("M{}", coordinates.join("L")), color, stroke_width, attributes);
        }
    }

    /// Draws a graph edge: a Bézier curve that is horizontal at `start` and at `end`.
    pub fn draw_edge(&mut self, start: Point, end: Point, stroke_width: f64, attributes: &str) {
        let ((start_x, start_y), (end_x, end_y)) = (start, end);
        let control_x = (start_x + end_x) / 2.0;
        let path_data = format!(
            "M{start_x:.1} {start_y:.1}C{control_x:.1} {start_y:.1} {control_x:.1} {end_y:.1} {end_x:.1} {end_y:.1}"
        );
        self.draw_path(&path_data, MUTED_COLOR, stroke_width, attributes);
    }

    fn draw_path(&mut self, path_data: &str, color: &str, stroke_width: f64, attributes: &str) {
        self.body += &format!(
            "<path d=\"{path_data}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{stroke_width}\" {attributes}/>\n"
        );
    }

    pub fn draw_circle(&mut self, center: Point, radius: f64, fill: &str, attributes: &str) {
        let (x, y) = center;
        self.body += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" fill=\"{fill}\" {attributes}/>\n"
        );
    }

    pub fn draw_rectangle(&mut self, corner: Point, opposite_corner: Point, fill: &str, attributes: &str) {
        let (x, y) = (corner.0.min(opposite_corner.0), corner.1.min(opposite_corner.1));
        let (width, height) = ((corner.0 - opposite_corner.0).abs(), (corner.1 - opposite_corner.1).abs());
        self.body += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\" {attributes}/>\n"
        );
    }

    /// The figure called `name`, whose content ends at the y coordinate `content_bottom`.
    pub fn into_figure(self, name: &str, content_bottom: f64) -> Figure {
        let (width, height) = (self.width.ceil(), (content_bottom + MARGIN).ceil());
        let Ok(title) = escape(&self.title, Html);
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             role=\"img\" font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\" font-size=\"12\">\n\
             <title>{title}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"{WHITE}\"/>\n{}</svg>\n",
            self.body
        );
        Figure { name: name.into(), title: self.title, svg }
    }
}
