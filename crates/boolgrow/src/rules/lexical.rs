//! The lexical grammar of rules: character classes, keywords and quoting.

use std::fmt::{self, Formatter, Write};

/// The words that cannot be bare column names, because they are reserved or could be mistaken for operators.
const KEYWORDS: [&str; 9] = ["true", "false", "in", "is", "missing", "not", "and", "or", "xor"];

/// Whether a bare column name may start with `character`.
pub(super) fn is_identifier_start(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

/// Whether `character` may follow the first character of a bare column name.
pub(super) fn is_identifier_continue(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '.'
}

/// Whether `word` is a keyword, in any letter case.
pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// Whether `character` could move the cursor, or reorder or hide the text around it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}'..='\u{ffff}')
}

/// Writes `text` between two `quote` characters, and escapes quotes, backslashes and unprintable characters.
pub(super) fn write_quoted(formatter: &mut Formatter, text: &str, quote: char) -> fmt::Result {
    formatter.write_char(quote)?;
    for character in text.chars() {
        if character == quote || character == '\\' {
            write!(formatter, "\\{character}")?;
        } else if is_unprintable(character) {
            write!(formatter, "{}", character.escape_default())?;
        } else {
            formatter.write_char(character)?;
        }
    }
    formatter.write_char(quote)
}
