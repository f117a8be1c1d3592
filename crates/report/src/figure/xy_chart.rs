//! Charts with two numeric axes.

use super::axis::{AXIS_TITLE_OFFSET, PlotArea, Scale, draw_x_axis};
use super::canvas::{
    Anchor, Canvas, DASHED, Figure, GRID_COLOR, MARGIN, MUTED_COLOR, PALETTE, Point, TEXT_COLOR,
};
use super::text_layout::{LINE_HEIGHT, measure_height, wrap_text};

/// The width of the figure. All lengths are in pixels.
const FIGURE_WIDTH: f64 = 420.0;
const PLOT_HEIGHT: f64 = 230.0;
/// The space between the y tick labels and the plot area.
const Y_LABEL_GAP: f64 = 10.0;
/// The minimum space beside the plot area, into which the first and last x tick labels extend.
const MIN_X_LABEL_OVERHANG: f64 = 8.0;
/// The space above each legend entry.
const LEGEND_GAP: f64 = 4.0;
/// The width of the key of a legend entry, and the indent of its label.
const LEGEND_KEY_WIDTH: f64 = 20.0;
const LEGEND_LABEL_INDENT: f64 = 28.0;

/// How the points of a series are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SeriesStyle {
    /// As a solid line.
    Line,
    /// As a solid line with a marker at each point.
    LineWithMarkers,
    /// As small translucent markers.
    Scatter,
    /// As bars from y = 0, whose `width` is in data units.
    Bars { width: f64 },
    /// As a dashed grey line.
    ReferenceLine,
    /// As open circles, which highlight points of another series.
    Highlight,
}

struct Series {
    style: SeriesStyle,
    color: &'static str,
    label: String,
    points: Vec<Point>,
}

/// A chart under construction.
pub(super) struct XyChart {
    x_title: String,
    y_title: String,
    has_integer_x: bool,
    series: Vec<Series>,
    /// Points that are not drawn, but that the axes must cover.
    range_points: Vec<Point>,
}

impl XyChart {
    pub fn new(x_title: impl Into<String>, y_title: impl Into<String>) -> Self {
        Self {
            x_title: x_title.into(),
            y_title: y_title.into(),
            has_integer_x: false,
            series: Vec::new(),
            range_points: Vec::new(),
        }
    }

    /// Restricts the ticks of the x axis to integers.
    pub fn with_integer_x(self) -> Self {
        Self { has_integer_x: true, ..self }
    }

    /// Adds a series of the finite `points`. It has a legend entry unless `label` is empty.
    pub fn with_series(
        mut self,
        style: SeriesStyle,
        label: &str,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let color_index =
            self.series.iter().filter(|series| series.style != SeriesStyle::ReferenceLine).count();
        let color = match style {
            SeriesStyle::ReferenceLine => MUTED_COLOR,
            _ => PALETTE[color_index % PALETTE.len()],
        };
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        self.series.push(Series { style, color, label: label.into(), points });
        self
    }

    /// Extends the axes to cover `point`.
    pub fn with_range_including(mut self, point: Point) -> Self {
        self.range_points.push(point);
        self
    }

    pub fn into_figure(self, name: &str, title: &str) -> Figure {
        let mut canvas = Canvas::new(title, FIGURE_WIDTH);
        let y_title_bottom =
            canvas.draw_paragraph(&self.y_title, MARGIN, canvas.content_top - 4.0, MUTED_COLOR);
        let axes = self.compute_axes(y_title_bottom + 12.0);
        axes.draw_grid(&mut canvas);
        for series in &self.series {
            series.draw_data(&mut canvas, &axes);
        }
        let mut bottom = self.draw_x_title(&mut canvas, axes.area.bottom + AXIS_TITLE_OFFSET);
        for series in self.series.iter().filter(|series| !series.label.is_empty()) {
            bottom = series.draw_legend_entry(&mut canvas, bottom + LEGEND_GAP);
        }
        canvas.into_figure(name, bottom)
    }

    /// The axes that cover all points, with a plot area that starts at `top` and leaves space for tick labels.
    fn compute_axes(&self, top: f64) -> Axes {
        let points = self.series.iter().flat_map(|series| &series.points).chain(&self.range_points);
        let x_values = points.clone().map(|&(x, _)| x);
        let x_scale = if self.has_integer_x { Scale::integer(x_values) } else { Scale::linear(x_values) };
        let y_scale = Scale::linear(points.map(|&(_, y)| y));
        let overhang = (x_scale.measure_label_width() / 2.0).max(MIN_X_LABEL_OVERHANG);
        let area = PlotArea {
            left: MARGIN + overhang.max(y_scale.measure_label_width() + Y_LABEL_GAP),
            right: FIGURE_WIDTH - MARGIN - overhang,
            top,
            bottom: top + PLOT_HEIGHT,
        };
        Axes { x_scale, y_scale, area }
    }

    /// Draws the title of the x axis below `top`, and returns the y of its bottom.
    fn draw_x_title(&self, canvas: &mut Canvas, top: f64) -> f64 {
        let lines = wrap_text(&self.x_title, FIGURE_WIDTH - 2.0 * MARGIN);
        let bottom = top + measure_height(&lines);
        canvas.draw_text_lines(
            &lines,
            (FIGURE_WIDTH / 2.0, (top + bottom) / 2.0),
            Anchor::Middle,
            MUTED_COLOR,
        );
        bottom
    }
}

/// The mapping from data units to pixels.
struct Axes {
    x_scale: Scale,
    y_scale: Scale,
    area: PlotArea,
}

impl Axes {
    fn to_x_pixel(&self, x: f64) -> f64 {
        self.x_scale.to_pixel(x, self.area.left, self.area.right)
    }

    fn to_y_pixel(&self, y: f64) -> f64 {
        self.y_scale.to_pixel(y, self.area.bottom, self.area.top)
    }

    fn draw_grid(&self, canvas: &mut Canvas) {
        let PlotArea { left, right, .. } = self.area;
        for tick in &self.y_scale.ticks {
            let y = self.to_y_pixel(tick.value);
            canvas.draw_polyline(&[(left, y), (right, y)], GRID_COLOR, 1.0, "");
            canvas.draw_text(&tick.label, (left - Y_LABEL_GAP, y), Anchor::End, MUTED_COLOR);
        }
        draw_x_axis(canvas, &self.x_scale, self.area);
    }
}

impl Series {
    fn draw_data(&self, canvas: &mut Canvas, axes: &Axes) {
        let pixels: Vec<_> =
            self.points.iter().map(|&(x, y)| (axes.to_x_pixel(x), axes.to_y_pixel(y))).collect();
        if let (SeriesStyle::Bars { width }, Some(&(first_x, _))) = (self.style, self.points.first()) {
            let half_width = axes.to_x_pixel(first_x + width / 2.0) - axes.to_x_pixel(first_x);
            for top_center in pixels {
                self.draw_bar(canvas, top_center, half_width, axes.to_y_pixel(0.0));
            }
        } else {
            self.draw_line_and_markers(canvas, &pixels);
        }
    }

    /// Draws the key and label of the series below `top`, and returns the y of their bottom.
    fn draw_legend_entry(&self, canvas: &mut Canvas, top: f64) -> f64 {
        let (x, y) = (MARGIN + LEGEND_KEY_WIDTH / 2.0, top + LINE_HEIGHT / 2.0);
        match self.style {
            SeriesStyle::Line | SeriesStyle::ReferenceLine => {
                self.draw_line_and_markers(canvas, &[(MARGIN, y), (MARGIN + LEGEND_KEY_WIDTH, y)]);
            }
            SeriesStyle::Bars { .. } => self.draw_bar(canvas, (x, y - 5.0), 8.0, y + 5.0),
            _ => self.draw_line_and_markers(canvas, &[(x, y)]),
        }
        canvas.draw_paragraph(&self.label, MARGIN + LEGEND_LABEL_INDENT, top, TEXT_COLOR)
    }

    fn draw_bar(&self, canvas: &mut Canvas, top_center: Point, half_width: f64, bottom: f64) {
        let (x, top) = top_center;
        let outline = "stroke=\"#fff\" stroke-width=\"0.5\"";
        canvas.draw_rectangle((x - half_width, top), (x + half_width, bottom), self.color, outline);
    }

    /// Draws the line through `pixels` and the markers at them, as far as the style has either.
    fn draw_line_and_markers(&self, canvas: &mut Canvas, pixels: &[Point]) {
        match self.style {
            SeriesStyle::Line | SeriesStyle::LineWithMarkers => {
                canvas.draw_polyline(pixels, self.color, 2.0, "stroke-linejoin=\"round\"");
            }
            SeriesStyle::ReferenceLine => canvas.draw_polyline(pixels, self.color, 1.2, DASHED),
            _ => {}
        }
        for &center in pixels {
            match self.style {
                SeriesStyle::LineWithMarkers => canvas.draw_circle(center, 3.0, self.color, ""),
                SeriesStyle::Scatter => canvas.draw_circle(center, 2.4, self.color, "fill-opacity=\"0.45\""),
                SeriesStyle::Highlight => {
                    canvas.draw_circle(
                        center,
                        6.5,
                        "none",
                        &format!("stroke=\"{}\" stroke-width=\"2\"", self.color),
                    );
                }
                _ => {}
            }
        }
    }
}
