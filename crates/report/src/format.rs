//! The formatting of numbers and names for display.

use std::borrow::Cow;

use boolgrow::logic::{Rule, is_unprintable};
use boolgrow::messages::format::format_list;
pub(crate) use boolgrow::messages::format::{format_count, format_quantity};

/// The suffix of truncated text.
pub(crate) const ELLIPSIS: &str = "...";

/// `text` with its control characters as escape sequences, so that it cannot corrupt a terminal or a page.
pub fn escape_unprintable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unprintable(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// `text`, truncated to `max_length` characters, including an ellipsis, if it is longer than that.
pub(crate) fn truncate_text(text: &str, max_length: usize) -> String {
    match text.chars().nth(max_length) {
        Some(_) => {
            text.chars().take(max_length.saturating_sub(ELLIPSIS.len())).chain(ELLIPSIS.chars()).collect()
        }
        None => text.into(),
    }
}

/// `number` with `digit_count` significant digits, or rounded to an integer if that has more digits.
///
/// Magnitudes below 10⁻³ or from 10⁷ are in scientific notation.
pub(crate) fn format_significant(number: f64, digit_count: usize) -> String {
    if number == 0.0 || !number.is_finite() {
        // Adding zero converts -0 to 0.
        return (number + 0.0).to_string();
    }
    let scientific = format!("{number:.*e}", digit_count.saturating_sub(1));
    match scientific.rsplit('e').next().and_then(|exponent| exponent.parse::<i32>().ok()) {
        Some(exponent @ -3..7) => format!("{number:.*}", (digit_count as i32 - 1 - exponent).max(0) as usize),
        _ => scientific,
    }
}

/// [`format_significant`] without trailing zeros after the decimal point.
pub(crate) fn format_trimmed(number: f64, digit_count: usize) -> String {
    let text = format_significant(number, digit_count);
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let mantissa =
        if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { mantissa };
    format!("{mantissa}{exponent}")
}

/// `number` with four significant digits.
pub(crate) fn format_number(number: f64) -> String {
    format_significant(number, 4)
}

/// `fraction` as a percentage. Only exactly 0 and 1 are formatted as 0% and 100%.
pub(crate) fn format_percent(fraction: f64) -> String {
    match 100.0 * fraction {
        0.0 => "0%".into(),
        100.0 => "100%".into(),
        0.0..0.05 => "<0.1%".into(),
        99.95..100.0 => ">99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// `p_value` with two significant digits.
pub(crate) fn format_p_value(p_value: f64) -> String {
    if p_value < 1e-300 { "<1e-300".into() } else { format_significant(p_value, 2) }
}

/// The first few `names`, and the number of the others.
pub(crate) fn format_name_list(names: &[impl AsRef<str>]) -> String {
    format_list(names.iter().map(|name| escape_unprintable(name.as_ref())))
}

/// `rules` on one line of at most `max_length` characters, or `None` if there are none.
pub(crate) fn format_rule_list<'a>(
    rules: impl IntoIterator<Item = &'a Rule>,
    max_length: usize,
) -> Option<String> {
    let rules: Vec<_> = rules.into_iter().map(Rule::to_string).collect();
    (!rules.is_empty()).then(|| truncate_text(&rules.join(";  "), max_length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_for_display() {
        assert_eq!([0, 999, 1000, 1_234_567].map(format_count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!(
            [-0.0, 0.99996, -2.11649, 12345.6, 0.001234, 1.5e-7, 2e12].map(format_number),
            ["0", "1.000", "-2.116", "12346", "0.001234", "1.500e-7", "2.000e12"]
        );
        assert_eq!(
            [0.0, 1e-5, 0.5, 0.99999, 1.0].map(format_percent),
            ["0%", "<0.1%", "50.0%", ">99.9%", "100%"]
        );
        assert_eq!([0.0, 3.21e-9, 0.0456].map(format_p_value), ["<1e-300", "3.2e-9", "0.046"]);
    }

    #[test]
    fn truncated_text_includes_the_ellipsis_in_its_length() {
        assert_eq!(["éééééé", "ééééééé"].map(|text| truncate_text(text, 6)), ["éééééé", "ééé..."]);
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(escape_unprintable("é\u{1b}[2J\n\u{202e}"), r"é\u{1b}[2J\n\u{202e}");
    }
}
