//! Charts with one labelled row for each value: horizontal bar charts and forest plots.

use super::axis::{AXIS_TITLE_OFFSET, PlotArea, Scale, draw_x_axis};
use super::canvas::{Anchor, Canvas, DASHED, Figure, MARGIN, MUTED_COLOR, PALETTE, TEXT_COLOR};
use super::text_layout::{measure_height, measure_max_width, wrap_text};

/// The maximum number of rows in a chart of a ranking.
pub(super) const MAX_RANKING_ROW_COUNT: usize = 15;

/// The width at which a row's label is wrapped. All lengths are in pixels.
const MAX_LABEL_WIDTH: f64 = 330.0;
const PLOT_WIDTH: f64 = 260.0;
/// The space between the plot area and the labels or annotations.
const LABEL_GAP: f64 = 14.0;
/// The space between the labels of adjacent rows.
const ROW_GAP: f64 = 8.0;
const BAR_HALF_HEIGHT: f64 = 7.0;
const MARKER_RADIUS: f64 = 4.5;
/// The maximum magnitude of a log ratio that the axis covers.
const MAX_LOG_RATIO: f64 = 30.0;

pub(super) struct CategoryRow {
    pub label: String,
    pub value: f64,
    /// The lower and upper confidence limits.
    pub interval: Option<[f64; 2]>,
    /// The text to the right of the plot area.
    pub annotation: String,
}

/// How the values are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CategoryStyle {
    /// As bars from zero.
    Bars,
    /// As markers on a linear axis.
    Differences,
    /// As markers on a logarithmic axis. The values are log ratios.
    Ratios,
}

pub(super) struct CategoryChart<'a> {
    pub axis_title: &'a str,
    pub style: CategoryStyle,
    pub rows: Vec<CategoryRow>,
}

impl CategoryChart<'_> {
    pub fn into_figure(self, name: &str, title: &str) -> Figure {
        let scale = self.compute_scale();
        let labels: Vec<_> = self.rows.iter().map(|row| wrap_text(&row.label, MAX_LABEL_WIDTH)).collect();
        let row_heights: Vec<_> = labels.iter().map(|lines| measure_height(lines) + ROW_GAP).collect();
        let overhang = scale.measure_label_width() / 2.0;
        let left = MARGIN + (measure_max_width(labels.iter().flatten()) + LABEL_GAP).max(overhang);
        let right = left + PLOT_WIDTH;
        let annotation_width = measure_max_width(self.rows.iter().map(|row| &row.annotation));

        let mut canvas = Canvas::new(title, right + (annotation_width + LABEL_GAP).max(overhang) + MARGIN);
        let top = canvas.content_top;
        let area = PlotArea { left, right, top, bottom: top + row_heights.iter().sum::<f64>() };
        draw_x_axis(&mut canvas, &scale, area);
        let zero_x = scale.to_pixel(0.0, left, right);
        let attributes = if self.style == CategoryStyle::Bars { "" } else { DASHED };
        canvas.draw_polyline(&[(zero_x, top), (zero_x, area.bottom)], MUTED_COLOR, 1.2, attributes);

        let mut row_top = top;
        for ((row, label), height) in self.rows.iter().zip(&labels).zip(row_heights) {
            let y = row_top + height / 2.0;
            canvas.draw_text_lines(label, (left - LABEL_GAP, y), Anchor::End, TEXT_COLOR);
            canvas.draw_text(&row.annotation, (right + LABEL_GAP, y), Anchor::Start, MUTED_COLOR);
            self.draw_value(&mut canvas, row, y, |value| scale.to_pixel(value, left, right));
            row_top += height;
        }
        let bottom =
            canvas.draw_paragraph(self.axis_title, left, area.bottom + AXIS_TITLE_OFFSET, MUTED_COLOR);
        canvas.into_figure(name, bottom)
    }

    /// The scale that covers zero, and every value and interval.
    fn compute_scale(&self) -> Scale {
        let limits = self.rows.iter().filter_map(|row| row.interval).flatten();
        let values = self.rows.iter().map(|row| row.value).chain(limits).chain([0.0]);
        match self.style {
            CategoryStyle::Ratios => {
                Scale::logarithmic(values.map(|value| value.clamp(-MAX_LOG_RATIO, MAX_LOG_RATIO)))
            }
            _ => Scale::linear(values),
        }
    }

    /// Draws the interval and the bar or marker of `row`, centered on the pixel `y`.
    fn draw_value(&self, canvas: &mut Canvas, row: &CategoryRow, y: f64, to_x_pixel: impl Fn(f64) -> f64) {
        let (color, x) = (PALETTE[0], to_x_pixel(row.value));
        if let Some([lower, upper]) = row.interval {
            canvas.draw_polyline(&[(to_x_pixel(lower), y), (to_x_pixel(upper), y)], color, 2.0, "");
        }
        if self.style == CategoryStyle::Bars {
            canvas.draw_rectangle(
                (to_x_pixel(0.0), y - BAR_HALF_HEIGHT),
                (x, y + BAR_HALF_HEIGHT),
                color,
                "",
            );
        } else {
            canvas.draw_circle((x, y), MARKER_RADIUS, color, "");
        }
    }
}
