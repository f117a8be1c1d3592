//! Numeric axes: their ranges, ticks and grid lines.

use super::canvas::{Anchor, Canvas, GRID_COLOR, MUTED_COLOR};
use super::text_layout::measure_max_width;
use crate::format::format_trimmed;

/// The distance in pixels from the bottom of a plot area to the top of the x axis title.
pub(super) const AXIS_TITLE_OFFSET: f64 = 26.0;
/// The distance in pixels from the bottom of a plot area to the center of the x tick labels.
const TICK_LABEL_OFFSET: f64 = 15.0;
/// The minimum space in pixels between adjacent x tick labels.
const MIN_TICK_LABEL_GAP: f64 = 8.0;
/// The number of intervals between ticks, before their length is rounded up.
const TARGET_INTERVAL_COUNT: f64 = 5.0;
/// The fraction of an interval by which a value may pass a tick without extending the range.
const TICK_TOLERANCE: f64 = 1e-9;
/// A logarithmic scale has powers of 2 as ticks if its natural logarithms span less than this, and of 10 otherwise.
const MAX_BASE_2_SPAN: f64 = 4.0;

/// The rectangle, in pixels, within which a chart draws its data.
#[derive(Clone, Copy)]
pub(super) struct PlotArea {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

pub(super) struct Tick {
    pub value: f64,
    pub label: String,
}

/// A range whose ends are round numbers, and its ticks.
pub(super) struct Scale {
    min: f64,
    max: f64,
    pub ticks: Vec<Tick>,
}

impl Scale {
    /// A linear scale that covers `values`.
    pub fn linear(values: impl IntoIterator<Item = f64>) -> Self {
        Self::with_min_step(values, 0.0)
    }

    /// A linear scale that covers `values`, whose ticks are integers.
    pub fn integer(values: impl IntoIterator<Item = f64>) -> Self {
        Self::with_min_step(values, 1.0)
    }

    /// A scale that covers the natural `logarithms`, whose ticks are labelled with their exponentials.
    pub fn logarithmic(logarithms: impl IntoIterator<Item = f64>) -> Self {
        let (min, max) = compute_range(logarithms);
        let base = if max - min < MAX_BASE_2_SPAN { 2.0_f64 } else { 10.0 };
        let exponents = Self::integer([min / base.ln(), max / base.ln()]);
        let to_tick = |exponent: &Tick| Tick {
            value: exponent.value * base.ln(),
            label: format_trimmed(base.powf(exponent.value), 3),
        };
        Self {
            min: exponents.min * base.ln(),
            max: exponents.max * base.ln(),
            ticks: exponents.ticks.iter().map(to_tick).collect(),
        }
    }

    fn with_min_step(values: impl IntoIterator<Item = f64>, min_step: f64) -> Self {
        let (min, max) = compute_range(values);
        let step = round_step_up(((max - min) / TARGET_INTERVAL_COUNT).max(min_step));
        let first_multiple = (min / step + TICK_TOLERANCE).floor();
        let last_multiple = (max / step - TICK_TOLERANCE).ceil();
        let create_tick = |index: usize| {
            let value = (first_multiple + index as f64) * step;
            let digit_count = (value.abs() / step).log10().max(0.0) as usize + 2;
            Tick { value, label: format_trimmed(value, digit_count) }
        };
        Self {
            min: first_multiple * step,
            max: last_multiple * step,
            ticks: (0..=(last_multiple - first_multiple) as usize).map(create_tick).collect(),
        }
    }

    /// The pixel of `value`, on an axis that runs from the pixel `start` to the pixel `end`.
    pub fn to_pixel(&self, value: f64, start: f64, end: f64) -> f64 {
        let fraction = (value - self.min) / (self.max - self.min);
        start + (end - start) * if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) }
    }

    /// The width in pixels of the widest tick label.
    pub fn measure_label_width(&self) -> f64 {
        measure_max_width(self.ticks.iter().map(|tick| &tick.label))
    }
}

/// Draws the vertical grid lines of `scale` in `area`, with labels below. It skips ticks whose labels would overlap.
pub(super) fn draw_x_axis(canvas: &mut Canvas, scale: &Scale, area: PlotArea) {
    let required_width = (scale.measure_label_width() + MIN_TICK_LABEL_GAP) * (scale.ticks.len() - 1) as f64;
    let stride = (required_width / (area.right - area.left)).ceil().max(1.0) as usize;
    for tick in scale.ticks.iter().step_by(stride) {
        let x = scale.to_pixel(tick.value, area.left, area.right);
        canvas.draw_polyline(&[(x, area.top), (x, area.bottom)], GRID_COLOR, 1.0, "");
        canvas.draw_text(&tick.label, (x, area.bottom + TICK_LABEL_OFFSET), Anchor::Middle, MUTED_COLOR);
    }
}

/// The smallest of 1, 2 or 5 times a power of ten that is at least `step`, to within 0.1%.
fn round_step_up(step: f64) -> f64 {
    let magnitude = 10_f64.powf(step.log10().floor());
    magnitude * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * magnitude >= step * 0.999).unwrap_or(10.0)
}

/// The minimum and maximum of the finite `values`, widened if they are equal to within rounding.
fn compute_range(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let values = values.into_iter().filter(|value| value.is_finite()).map(|value| value.clamp(-1e300, 1e300));
    let (min, max) =
        values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    if max - min > (1e-12 * max.abs()).max(1e-300) {
        return (min, max);
    }
    let padding = if max.abs() > 1e-290 { 0.1 * max.abs() } else { 1.0 };
    (if min == 0.0 { 0.0 } else { min - padding }, max + padding)
}

#[cfg(test)]
mod tests {
    use super::Scale;

    fn join_labels(scale: Scale) -> String {
        scale.ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_distinct() {
        assert_eq!(join_labels(Scale::linear([0.0, 1.0])), "0 0.2 0.4 0.6 0.8 1");
        assert_eq!(join_labels(Scale::integer([0.0, 2.0])), "0 1 2");
        assert_eq!(join_labels(Scale::linear([-31.0, 12.0])), "-40 -30 -20 -10 0 10 20");
        assert_eq!(
            join_labels(Scale::linear([1000.01, 1000.03])),
            "1000.01 1000.015 1000.02 1000.025 1000.03"
        );
        assert_eq!(join_labels(Scale::logarithmic([0.3_f64.ln(), 3_f64.ln()])), "0.25 0.5 1 2 4");
    }

    #[test]
    fn degenerate_values_give_two_to_eight_ticks() {
        for values in [
            vec![],
            vec![0.0],
            vec![7.0, 7.0],
            vec![f64::MIN, f64::MAX],
            vec![f64::NAN, 1e-320],
            vec![1e-305, 0.0],
        ] {
            for scale in [
                Scale::linear(values.clone()),
                Scale::integer(values.clone()),
                Scale::logarithmic(values.clone()),
            ] {
                assert!((2..=8).contains(&scale.ticks.len()), "{values:?}");
                assert!(values.iter().all(|&value| (0.0..=1.0).contains(&scale.to_pixel(value, 0.0, 1.0))));
            }
        }
    }
}
