//! The description of a response.

use boolgrow::FamilyKind;
use boolgrow::data::Response;

/// The name of `response`, with its family, its positive or reference class, and its auxiliary columns.
pub(crate) fn describe_response(response: &Response) -> String {
    let family =
        if response.is_conditional() { "binary, conditional".into() } else { response.family.to_string() };
    let mut attributes = vec![family];
    attributes.extend(match (response.family, response.get_positive_label(), response.labels.first()) {
        (FamilyKind::Multiclass, _, Some(reference)) => Some(format!("reference class: {reference}")),
        (FamilyKind::Binary, Some(label), _) => Some(format!("positive class: {label}")),
        (_, label, _) => label.map(|label| format!("event: {label}")),
    });
    let Response { time, offset, strata, weights, .. } = response;
    for (role, column) in [("time", time), ("offset", offset), ("strata", strata), ("weights", weights)] {
        attributes.extend(column.iter().map(|name| format!("{role}: {name}")));
    }
    format!("{} ({})", response.target, attributes.join("; "))
}
