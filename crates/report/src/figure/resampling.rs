//! Figures of permutation tests and cross-validation.

use boolgrow::resampling::{ConditionalTestResult, CrossValidation};

use super::canvas::Figure;
use super::xy_chart::{SeriesStyle, XyChart};
use crate::format::{format_number, format_p_value};

const HISTOGRAM_BIN_COUNT: usize = 48;
/// The bin width of a histogram whose values are all equal.
const MIN_BIN_WIDTH: f64 = 1e-6;

/// The histogram of the null statistics of `test`, with a vertical line at the observed statistic.
pub(crate) fn draw_null_distribution(name: &str, title: &str, test: &ConditionalTestResult) -> Figure {
    let statistics =
        test.null_statistics.iter().chain([&test.statistic]).copied().filter(|value| value.is_finite());
    let (min, max) = (statistics.clone().fold(f64::MAX, f64::min), statistics.fold(f64::MIN, f64::max));
    // The first and last bins are centered on `min` and `max`.
    let bin_width = ((max - min) / (HISTOGRAM_BIN_COUNT - 1) as f64).max(MIN_BIN_WIDTH);
    let mut bin_counts = [0.0; HISTOGRAM_BIN_COUNT];
    for statistic in test.null_statistics.iter().filter(|value| value.is_finite()) {
        bin_counts[((statistic - min) / bin_width).round() as usize] += 1.0;
    }
    let max_count = bin_counts.iter().copied().fold(1.0, f64::max);
    let bars = (0..)
        .zip(bin_counts)
        .filter(|&(_, count)| count > 0.0)
        .map(|(bin_index, count)| (min + bin_width * f64::from(bin_index), count));
    let label = format!("observed: {} (p = {})", format_number(test.statistic), format_p_value(test.p_value));
    XyChart::new("The best rules' gain, less their penalty", "Permutations")
        .with_series(SeriesStyle::Bars { width: bin_width }, "under the null", bars)
        .with_series(SeriesStyle::Line, &label, [(test.statistic, 0.0), (test.statistic, max_count)])
        .with_range_including((min - bin_width, 0.0))
        .with_range_including((max + bin_width, 0.0))
        .into_figure(name, title)
}

/// The held-out deviance of `result` at each size, which is in `size_unit`.
pub(crate) fn draw_cross_validation(result: &CrossValidation, size_unit: &str) -> Figure {
    let points: Vec<_> = result.sizes.iter().map(|entry| (entry.size as f64, entry.score.deviance)).collect();
    let reference_line =
        points.first().into_iter().chain(points.last()).map(|&(size, _)| (size, result.chosen.deviance));
    XyChart::new(size_unit, "Held-out deviance per row (lower is better)")
        .with_integer_x()
        .with_series(SeriesStyle::ReferenceLine, "at the sizes that the folds chose", reference_line)
        .with_series(SeriesStyle::LineWithMarkers, "", points)
        .into_figure("cv", "Cross-validation by size")
}
