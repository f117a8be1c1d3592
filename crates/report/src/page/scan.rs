//! The page of a scan.

use boolgrow::messages::NeutralInterface;
use boolgrow::scan::Scan;

use super::document::Document;
use crate::figure::scan::{draw_hit_columns, draw_hit_p_values};
use crate::format::{format_count, format_number, format_p_value, format_quantity};
use crate::text::{Grid, describe_scan_scope, describe_scan_significance};

/// The maximum number of rows in the table of hits.
const MAX_HIT_COUNT: usize = 100;

pub(super) fn build_scan_page(scan: &Scan) -> Document {
    let mut page = Document::new(&format!("Scan for {}", scan.scope.response.target));
    let mut lines = describe_scan_scope(&scan.scope, &NeutralInterface);
    lines.push(describe_scan_significance(scan, &NeutralInterface));
    page.add_paragraphs(lines.iter().map(|line| to_sentence(line)));
    if !scan.hits.is_empty() {
        let grid = build_hit_table(scan);
        page.add_figures([draw_hit_p_values(scan), draw_hit_columns(scan)]);
        page.add_heading(&format!("The best {}", format_quantity(grid.rows.len(), "hit", "hits")));
        page.add_table(grid);
    }
    page
}

fn build_hit_table(scan: &Scan) -> Grid {
    let mut grid = Grid::new(&[">Rank", ">Statistic", ">df", ">p", "Columns", "Best rule"]);
    for (rank, hit) in (1..=MAX_HIT_COUNT).zip(&scan.hits) {
        grid.push([
            format_count(rank),
            format_number(hit.statistic),
            format_count(hit.df),
            format_p_value(hit.p),
            hit.columns.join(", "),
            hit.rule.to_string(),
        ]);
    }
    grid
}

/// `line` with an initial capital and a final full stop.
fn to_sentence(line: &str) -> String {
    let (initial, remainder) = line.split_at(line.ceil_char_boundary(1));
    format!("{}{remainder}.", initial.to_uppercase())
}
