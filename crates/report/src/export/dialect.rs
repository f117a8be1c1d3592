//! The syntax that differs between the target languages, and the syntax that they have in common.

use boolgrow::logic::is_unprintable;

use super::cell_parser::CellParser;
use super::program::Program;

/// The maximum number of operands between one pair of parentheses, since parsers limit expression depth.
const MAX_CHAIN_LENGTH: usize = 64;

/// The binary operators that differ between languages.
pub(super) struct Operators {
    pub and: &'static str,
    pub or: &'static str,
    pub equal: &'static str,
    pub remainder: &'static str,
}

/// The syntax of one target language.
///
/// Arguments and results are source code, except for `text`, `column` and `labels`. An argument that a
/// result may repeat is a variable.
pub(super) trait Dialect {
    fn operators(&self) -> Operators;

    /// Whether a name or label may contain `character`, with no risk to a terminal that prints the code.
    fn can_represent(&self, character: char) -> bool;

    /// `text` as a string literal.
    fn format_string(&self, text: &str) -> String;

    /// The cell of `column` as converted by `parser`, or the language's null if it is missing.
    fn format_cell_read(&self, column: &str, parser: &CellParser) -> String;

    /// Whether `cell` is null, or the opposite if `is_negated`.
    fn format_null_test(&self, cell: &str, is_negated: bool) -> String;

    /// `if_true` where `condition` is true, and `if_false` elsewhere.
    fn format_conditional(&self, condition: &str, if_true: &str, if_false: &str) -> String;

    /// 1 where `condition` is true, and 0 elsewhere.
    fn format_indicator(&self, condition: &str) -> String;

    /// `value`, clamped to the range from `min` to `max`.
    fn format_clamp(&self, value: &str, min: &str, max: &str) -> String;

    /// The exponential of `value`.
    fn format_exp(&self, value: &str) -> String;

    /// The maximum of `values`.
    fn format_max(&self, values: &[String]) -> String;

    /// The element of `labels` at the index of the first maximum of `values`.
    fn format_argmax_label(&self, values: &[String], labels: &[String]) -> String;

    /// The complete source text of `program`.
    fn format_program(&self, program: &Program) -> String;
}

/// A literal that every dialect parses as exactly `number`.
pub(super) fn format_float(number: f64) -> String {
    format!("{number:?}")
}

/// `text` as a double-quoted literal with backslash escapes, which is valid in both Python and R.
pub(super) fn format_escaped_string(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if is_unprintable(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// `texts` as comma-separated string literals of `dialect`.
pub(super) fn format_string_list(
    dialect: &dyn Dialect,
    texts: impl IntoIterator<Item = impl AsRef<str>>,
) -> String {
    texts.into_iter().map(|text| dialect.format_string(text.as_ref())).collect::<Vec<_>>().join(", ")
}

/// `operands` joined by the associative `operator`, in parenthesised groups of [`MAX_CHAIN_LENGTH`].
pub(super) fn join_operands(operands: &[String], operator: &str) -> String {
    if operands.len() <= MAX_CHAIN_LENGTH {
        return operands.join(&format!(" {operator} "));
    }
    let groups: Vec<_> = operands
        .chunks(MAX_CHAIN_LENGTH)
        .map(|group| format!("({})", join_operands(group, operator)))
        .collect();
    join_operands(&groups, operator)
}
