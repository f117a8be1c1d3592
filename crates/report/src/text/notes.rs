//! The notes that follow a result: dropped rows and notices.

use boolgrow::Notice;
use boolgrow::data::DroppedRowCounts;
use boolgrow::messages::Interface;

use crate::format::{escape_unprintable, format_quantity};

/// `lines` with control characters escaped, each followed by a newline.
pub(super) fn join_lines(lines: &[String]) -> String {
    lines.iter().map(|line| escape_unprintable(line) + "\n").collect()
}

/// The non-empty `sections`, separated by blank lines.
pub(super) fn join_sections(mut sections: Vec<String>) -> String {
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// One phrase for each non-zero count of `dropped`, as in `3 rows with no response`.
pub(super) fn describe_dropped_rows(dropped: DroppedRowCounts) -> impl Iterator<Item = String> {
    let causes = [
        (dropped.missing_response, "no response"),
        (dropped.missing_covariate, "a missing covariate"),
        (dropped.missing_weight, "no weight"),
    ];
    causes
        .into_iter()
        .filter(|&(row_count, _)| row_count > 0)
        .map(|(row_count, cause)| format!("{} with {cause}", format_quantity(row_count, "row", "rows")))
}

/// `notice` as a sentence.
pub(crate) fn format_notice(notice: &Notice, interface: &dyn Interface) -> String {
    format!("Note: {}.", notice.render(interface))
}

/// One sentence for each cause of `dropped` rows, then one for each of `notices`.
pub(super) fn format_notes(
    dropped: DroppedRowCounts,
    notices: &[Notice],
    interface: &dyn Interface,
) -> Vec<String> {
    let dropped = describe_dropped_rows(dropped).map(|rows| format!("Dropped {rows}."));
    dropped.chain(notices.iter().map(|notice| format_notice(notice, interface))).collect()
}
