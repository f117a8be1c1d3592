//! The scope and the significance threshold of a scan, as uncapitalised sentences.

use boolgrow::messages::{Interface, OptionName};
use boolgrow::scan::{Scan, ScanTest, Scope};

use super::notes::describe_dropped_rows;
use crate::format::{
    escape_unprintable, format_count, format_name_list, format_quantity, format_significant,
};

/// The tests that `scope` covers, the rows and columns that it drops or pools, and its notices.
pub fn describe_scan_scope(scope: &Scope, interface: &dyn Interface) -> Vec<String> {
    let Scope { options, response, .. } = scope;
    let test_name = if options.test == ScanTest::Logic { "logic" } else { "interaction" };
    let adjustment = match scope.covariates.as_slice() {
        [] => String::new(),
        covariates => format!(", adjusted for {}", format_name_list(covariates)),
    };
    let mut lines = vec![format!(
        "{test_name} test of {} {} of {} columns, on {} rows of `{}` ({}){adjustment}",
        format_count(scope.tests),
        options.get_tuple_noun(),
        format_count(scope.columns),
        format_count(scope.rows),
        escape_unprintable(&response.target),
        response.family,
    )];
    if scope.left_out > 0 {
        let columns = format_quantity(scope.left_out, "column", "columns");
        lines.push(format!("left out {columns} with one value, or with row identifiers"));
    }
    if !scope.pooled.is_empty() {
        lines.push(format!(
            "pooled {} ({}) into three levels: numbers by tertiles, and text as its two most frequent labels and \
             the rest",
            format_quantity(scope.pooled.len(), "column", "columns"),
            format_name_list(&scope.pooled)
        ));
    }
    lines.extend(describe_dropped_rows(scope.dropped).map(|rows| format!("dropped {rows}")));
    lines.extend(scope.notices.iter().map(|notice| notice.render(interface)));
    lines
}

/// The Bonferroni threshold of `scan`, and the number of its hits whose p-values are below it.
pub fn describe_scan_significance(scan: &Scan, interface: &dyn Interface) -> String {
    let scope = &scan.scope;
    let significant_count = scan.hits.iter().filter(|hit| hit.p < scope.threshold).count();
    let mut text = format!(
        "after {}, p is significant below {} (Bonferroni, 0.05): {} of the {} listed",
        format_quantity(scope.tests, "test", "tests"),
        format_significant(scope.threshold, 2),
        format_count(significant_count),
        format_quantity(scan.hits.len(), "hit", "hits"),
    );
    let may_be_truncated = significant_count == scope.options.top && (significant_count as u64) < scope.tests;
    if may_be_truncated {
        text += &format!("; raise {} to see the rest", interface.format_option(OptionName::Top));
    }
    text
}
