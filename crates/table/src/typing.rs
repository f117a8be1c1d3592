//! The settings that control how cells are parsed: missing-value tokens and the decimal separator.

use boolgrow_messages::{Result, TableError};
use serde::{Deserialize, Serialize};

use crate::number_parsing::{parse_grouped_number, parse_plain_number};

/// The maximum length in bytes of a cell on the fast path for decimal commas.
const MAX_FAST_PATH_LENGTH: usize = 32;

/// The currency signs, percent sign and spaces that may surround a formatted number.
const UNIT_SYMBOLS: [char; 7] = ['$', '€', '£', '¥', '%', ' ', '\u{a0}'];

/// The separator between the integer and the fractional part of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DecimalSeparator {
    /// `1,234.5`
    #[serde(rename = "point")]
    Point,
    /// `1.234,5`
    #[serde(rename = "comma")]
    Comma,
}

/// The decimal separator that one numeric literal implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SeparatorEvidence {
    /// `12`
    None,
    /// `1.5`, `1,234,567`
    Point,
    /// `1,5`, `1.234.567`
    Comma,
    /// `1,234`, which is parsed with a decimal comma.
    Ambiguous,
}

/// The settings for parsing cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Typing {
    /// The tokens that denote a missing value. An empty cell always does.
    pub missing_tokens: Vec<String>,
    /// The decimal separator. Default: inferred for each column; an ambiguous column is an error.
    pub decimal_separator: Option<DecimalSeparator>,
    /// Whether `1,234` has a decimal comma and is not ambiguous, as in a semicolon-delimited file.
    pub expects_decimal_comma: bool,
}

impl Default for Typing {
    fn default() -> Self {
        let missing_tokens = Self::DEFAULT_MISSING_TOKENS.iter().map(|&token| token.to_owned()).collect();
        Self { missing_tokens, decimal_separator: None, expects_decimal_comma: false }
    }
}

impl Typing {
    /// The default tokens that denote a missing value.
    pub const DEFAULT_MISSING_TOKENS: &[&str] =
        &["NA", "NaN", "?", ".", "#N/A", "N/A", "n/a", "nan", "NULL", "null", "<NA>", "\\N"];

    /// The tokens for a failed call, which also denote a missing value in a column of letter genotypes.
    pub const NO_CALL_TOKENS: &[&str] =
        &["00", "0/0", "0 0", "NN", "N/N", "--", "-/-", "./.", "??", "NC", "NoCall"];

    /// The missing-value tokens that result from the user's `tokens`. A list of only numbers, such as 999,
    /// extends the default tokens, and any other list replaces them.
    pub fn resolve_missing_tokens(tokens: &[String]) -> Vec<String> {
        let tokens = tokens.iter().map(|token| token.trim().to_owned());
        let extends_defaults =
            tokens.len() > 0 && tokens.clone().all(|token| parse_plain_number(token.as_bytes()).is_some());
        Self::default().missing_tokens.into_iter().filter(|_| extends_defaults).chain(tokens).collect()
    }

    /// Whether `cell` denotes a missing value.
    pub fn is_missing(&self, cell: &[u8]) -> bool {
        cell.is_empty() || self.missing_tokens.iter().any(|token| token.as_bytes() == cell)
    }

    /// The values of the numeric missing-value tokens. Every literal with such a value is missing.
    pub fn iter_missing_numbers(&self) -> impl Iterator<Item = f64> + '_ {
        self.missing_tokens.iter().filter_map(|token| parse_plain_number(token.as_bytes()))
    }

    /// Infers the decimal separator, unless it is set, from the first `cells` of a file, so that one
    /// column can disambiguate `1,234` or `1.234` in another.
    pub fn infer_decimal_separator<'a>(&mut self, cells: impl Iterator<Item = &'a str>) -> Result<()> {
        if self.decimal_separator.is_some() {
            return Ok(());
        }
        let is_grouped = |cell: &str| parse_grouped_number(cell.trim_start_matches('-'), ',', '.').is_some();
        let (mut has_decimal_point, mut comma_cell, mut grouped_cell) = (false, None, None);
        for cell in cells.filter(|cell| cell.contains([',', '.'])) {
            match self.parse_number_with_separator(cell.as_bytes()) {
                Some((_, SeparatorEvidence::Point)) if is_grouped(cell) => grouped_cell = Some(cell),
                Some((_, SeparatorEvidence::Point)) => has_decimal_point = true,
                Some((_, SeparatorEvidence::Comma)) => comma_cell = Some(cell),
                _ => {}
            }
        }
        match (has_decimal_point, comma_cell, grouped_cell) {
            (true, None, _) => self.decimal_separator = Some(DecimalSeparator::Point),
            (false, Some(_), _) if self.expects_decimal_comma => {
                self.decimal_separator = Some(DecimalSeparator::Comma)
            }
            // In other files `1,2` may be a list, so it does not determine the separator.
            (false, Some(comma_cell), Some(grouped_cell)) => {
                let (comma_value, grouped_value) = (comma_cell.into(), grouped_cell.into());
                return Err(TableError::AmbiguousPointWithDecimalComma { grouped_value, comma_value }.into());
            }
            (false, Some(_), None) => self.expects_decimal_comma = true,
            (false, None, Some(cell)) if self.expects_decimal_comma => {
                return Err(TableError::AmbiguousPointWithSemicolons { grouped_value: cell.into() }.into());
            }
            _ => {}
        }
        Ok(())
    }

    /// Parses `cell` as a finite number.
    pub fn parse_number(&self, cell: &str) -> Option<f64> {
        self.parse_number_with_separator(cell.as_bytes()).map(|(number, _)| number)
    }

    /// Parses `cell` as a finite number, and reports the decimal separator that it implies.
    pub(crate) fn parse_number_with_separator(&self, cell: &[u8]) -> Option<(f64, SeparatorEvidence)> {
        let has_point = cell.iter().fold(false, |found, &byte| found | (byte == b'.'));
        if !(has_point && self.decimal_separator == Some(DecimalSeparator::Comma))
            && let Some(number) = parse_plain_number(cell)
        {
            return Some((
                number,
                if has_point { SeparatorEvidence::Point } else { SeparatorEvidence::None },
            ));
        }
        // Most cells with a decimal comma parse once it is replaced. Exactly three digits after it may be
        // a thousands group, which takes the general path.
        let mut buffer = [0; MAX_FAST_PATH_LENGTH];
        if let Some(comma_index) = cell.iter().position(|&byte| byte == b',')
            && let Some(buffer) = buffer.get_mut(..cell.len())
            && self.decimal_separator != Some(DecimalSeparator::Point)
            && (cell.len() != comma_index + 4 || self.decimal_separator == Some(DecimalSeparator::Comma))
        {
            buffer.copy_from_slice(cell);
            buffer[comma_index] = b'.';
            if let Some(number) = parse_plain_number(buffer) {
                return Some((number, SeparatorEvidence::Comma));
            }
        }
        self.parse_formatted_number(str::from_utf8(cell).ok()?)
    }

    /// Parses a `cell` in a spreadsheet's display format: `-$1,234.50`, `1 234,5`, `(12.00)` or `45%`.
    fn parse_formatted_number(&self, cell: &str) -> Option<(f64, SeparatorEvidence)> {
        let cell = cell.trim_matches(UNIT_SYMBOLS);
        let negated_part = cell.strip_prefix(['-', '\u{2212}']).or_else(|| strip_parentheses(cell));
        let digits = negated_part.or(cell.strip_prefix('+')).unwrap_or(cell).trim_start_matches(UNIT_SYMBOLS);
        if !digits.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        let with_point = parse_grouped_number(digits, '.', ',')
            .filter(|_| self.decimal_separator != Some(DecimalSeparator::Comma));
        let with_comma = parse_grouped_number(digits, ',', '.')
            .filter(|_| self.decimal_separator != Some(DecimalSeparator::Point));
        let (magnitude, evidence) = match (with_point, with_comma) {
            (Some(number), None) => (number, SeparatorEvidence::Point),
            (None, Some(number)) => (number, SeparatorEvidence::Comma),
            (Some(_), Some(number)) if digits.contains(',') => (number, SeparatorEvidence::Ambiguous),
            (Some(number), Some(_)) if digits.contains('.') => (number, SeparatorEvidence::Point),
            (Some(number), Some(_)) => (number, SeparatorEvidence::None),
            (None, None) => return None,
        };
        Some((if negated_part.is_some() { 0.0 - magnitude } else { magnitude }, evidence))
    }
}

/// The contents of a `cell` in parentheses, which is accounting notation for a negative number.
fn strip_parentheses(cell: &str) -> Option<&str> {
    Some(cell.strip_prefix('(')?.strip_suffix(')')?.trim_matches(UNIT_SYMBOLS))
}
