//! Held-out scores, as phrases and as tables.

use boolgrow::metrics::Score;

use super::grid::Grid;
use crate::format::{format_number, format_percent};

/// A metric that only some families have.
struct Metric {
    column_title: &'static str,
    /// The name in a sentence.
    name: &'static str,
    format_value: fn(&Score) -> Option<String>,
}

const METRICS: [Metric; 4] = [
    Metric { column_title: ">AUC", name: "AUC", format_value: |score| score.auc.map(format_fraction) },
    Metric {
        column_title: ">Accuracy",
        name: "accuracy",
        format_value: |score| score.accuracy.map(format_percent),
    },
    Metric {
        column_title: ">Concordance",
        name: "concordance",
        format_value: |score| score.concordance.map(format_fraction),
    },
    Metric { column_title: ">R²", name: "R²", format_value: |score| score.r_squared.map(format_fraction) },
];

fn format_fraction(fraction: f64) -> String {
    format!("{fraction:.3}")
}

/// Each metric that `score` has, and its deviance, as in `AUC 0.912, accuracy 85.0%, deviance 0.7012 a row`.
pub(super) fn describe_score(score: &Score) -> String {
    let mut phrases = Vec::new();
    for metric in METRICS {
        phrases.extend((metric.format_value)(score).map(|value| format!("{} {value}", metric.name)));
    }
    phrases.push(format!("deviance {} a row", format_number(score.deviance)));
    phrases.join(", ")
}

/// A table of scores. Each of `rows` is its cells under `leading_titles`, and the score that follows them.
pub(super) fn build_score_table<'a>(
    leading_titles: &[&str],
    rows: impl IntoIterator<Item = (Vec<String>, &'a Score)>,
) -> Grid {
    let metric_titles = METRICS.map(|metric| metric.column_title);
    let mut grid = Grid::new(&[leading_titles, &[">Deviance", ">±"], &metric_titles].concat());
    for (mut cells, score) in rows {
        cells.push(format_number(score.deviance));
        cells.push(score.standard_error.map(format_number).unwrap_or_default());
        cells.extend(METRICS.map(|metric| (metric.format_value)(score).unwrap_or_default()));
        grid.push(cells);
    }
    grid.without_empty_columns()
}
