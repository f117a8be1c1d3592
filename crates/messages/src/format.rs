//! The formatting of counts and lists in messages.

use std::fmt::Display;

/// The maximum number of items that a list names; it counts the rest.
const MAX_LISTED_ITEMS: usize = 8;

/// `count` with commas as thousands separators.
pub fn format_count(count: impl TryInto<u128>) -> String {
    let mut digits = count.try_into().unwrap_or(0).to_string();
    for index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    digits
}

/// `number` followed by the `singular` or `plural` noun, as in `1 rule` or `1,200 leaves`.
pub fn format_quantity(number: impl TryInto<u128>, singular: &str, plural: &str) -> String {
    let number = format_count(number);
    format!("{number} {}", if number == "1" { singular } else { plural })
}

/// The first few `items`, separated by commas, and the number of the others.
pub fn format_list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let first: Vec<String> = items.by_ref().take(MAX_LISTED_ITEMS).map(|item| item.to_string()).collect();
    match items.count() {
        0 => first.join(", "),
        remaining_count => format!("{} and {} more", first.join(", "), format_count(remaining_count)),
    }
}

/// A list of column or sheet `names`, each in backticks and truncated to 80 characters.
pub fn format_names(names: impl IntoIterator<Item = impl Display>) -> String {
    format_list(names.into_iter().map(|name| format!("`{name:.80}`")))
}

/// A list of `labels`, each in double quotes.
pub fn format_labels<'a>(labels: impl IntoIterator<Item = &'a String>) -> String {
    format_list(labels.into_iter().map(|label| format!("{label:?}")))
}
