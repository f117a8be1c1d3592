//! The measurement and wrapping of text in figures.
//!
//! An SVG file cannot know which font will render it, so all text is monospaced, where widths are predictable.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::format::escape_unprintable;

/// The width of a character cell in pixels, slightly above that of the common fonts at 12 pixels.
const CHARACTER_WIDTH: f64 = 7.3;
/// The height of a line of text in pixels.
pub(super) const LINE_HEIGHT: f64 = 16.0;

/// The width of `line` in pixels.
fn measure_width(line: &str) -> f64 {
    line.width() as f64 * CHARACTER_WIDTH
}

/// The maximum width of `lines` in pixels.
pub(super) fn measure_max_width<'a>(lines: impl IntoIterator<Item = &'a String>) -> f64 {
    lines.into_iter().map(|line| measure_width(line)).fold(0.0, f64::max)
}

/// The total height of `lines` in pixels.
pub(super) fn measure_height(lines: &[String]) -> f64 {
    LINE_HEIGHT * lines.len() as f64
}

/// `text`, escaped, in lines of at most `max_width` pixels. It breaks after spaces and underscores if possible.
pub(super) fn wrap_text(text: &str, max_width: f64) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in escape_unprintable(text).split_inclusive([' ', '_']) {
        if !line.is_empty() && measure_width(&line) + measure_width(word.trim_end()) > max_width {
            lines.push(std::mem::take(&mut line));
        }
        for character in word.chars() {
            let character_width = character.width().unwrap_or(0) as f64 * CHARACTER_WIDTH;
            if character != ' ' && measure_width(&line) + character_width > max_width {
                lines.push(std::mem::take(&mut line));
            }
            line.push(character);
        }
    }
    lines.push(line);
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_wraps_at_separators_and_inside_long_words() {
        let max_width = 6.5 * CHARACTER_WIDTH;
        assert_eq!(wrap_text("ab cd_efg hi", max_width), ["ab cd_", "efg hi"]);
        assert_eq!(wrap_text("測定測定", max_width), ["測定測", "定"]);
    }
}
