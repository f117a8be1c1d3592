//! Figures of the hits of a scan.

use boolgrow::scan::Scan;

use super::canvas::Figure;
use super::category_chart::{CategoryChart, CategoryRow, CategoryStyle, MAX_RANKING_ROW_COUNT};
use super::xy_chart::{SeriesStyle, XyChart};
use crate::format::format_count;

/// The maximum number of hits whose p-values are plotted.
const MAX_PLOTTED_HIT_COUNT: u32 = 2000;

/// The p-values of the hits of `scan` by rank, with the Bonferroni threshold.
pub(crate) fn draw_hit_p_values(scan: &Scan) -> Figure {
    let points: Vec<_> = (1..=MAX_PLOTTED_HIT_COUNT)
        .zip(&scan.hits)
        .map(|(rank, hit)| (f64::from(rank), -hit.log10_p))
        .collect();
    let threshold_line = [0.0, points.len() as f64].map(|rank| (rank, -scan.scope.threshold.log10()));
    let threshold_label = format!("0.05 after {} tests", format_count(scan.scope.tests));
    XyChart::new("Rank", "-log10 p")
        .with_integer_x()
        .with_series(SeriesStyle::ReferenceLine, &threshold_label, threshold_line)
        .with_series(SeriesStyle::LineWithMarkers, "", points)
        .with_range_including((0.0, 0.0))
        .into_figure("hits", "The best hits")
}

/// The columns of the best hits of `scan`, each with its smallest p-value and its number of hits.
pub(crate) fn draw_hit_columns(scan: &Scan) -> Figure {
    let mut rows: Vec<CategoryRow> = Vec::new();
    for hit in &scan.hits {
        for column in &hit.columns {
            if rows.len() < MAX_RANKING_ROW_COUNT && rows.iter().all(|row| row.label != *column) {
                let hit_count = scan.hits.iter().filter(|hit| hit.columns.contains(column)).count();
                let annotation =
                    format!("in {} of {} hits", format_count(hit_count), format_count(scan.hits.len()));
                rows.push(CategoryRow {
                    label: column.clone(),
                    value: -hit.log10_p,
                    interval: None,
                    annotation,
                });
            }
        }
    }
    CategoryChart { axis_title: "-log10 p of its best hit", style: CategoryStyle::Bars, rows }
        .into_figure("columns", "The columns in the best hits")
}
