//! The inference of a column's type from its distinct tokens.

use std::cmp::Reverse;

use boolgrow_bits::Bits;
use boolgrow_messages::{CellError, Error, Result, TableError};

use crate::dates::is_date;
use crate::dictionary::DictionaryColumn;
use crate::lines::Lines;
use crate::literals::{genotype_of, normalize_level, truth_of};
use crate::number_parsing::is_infinite;
use crate::separator_tracker::SeparatorTracker;
use crate::typing::Typing;
use crate::values::{TextFormat, Values};

/// A column with more distinct numbers is a measurement, in which text tokens are errors, not levels.
const MAX_NUMERIC_LEVEL_COUNT: usize = 12;

/// A column with more distinct text tokens is categorical, even if most of its tokens are numbers.
const MAX_INVALID_TOKEN_COUNT: usize = 20;

/// Text cells are errors in any column that has at least this many numeric cells for each of them.
const MIN_NUMBERS_PER_INVALID_CELL: usize = 20;

/// A numeric column keeps its literals if it has at most this many distinct tokens.
const MAX_NUMBER_LITERAL_COUNT: usize = 16;

/// A column with more labels holds identifiers, which may be case-sensitive and are not merged.
const MAX_MERGED_LEVEL_COUNT: usize = 1000;

/// The maximum number of tokens that are tested for being dates.
const DATE_SAMPLE_SIZE: usize = 200;

/// The typed cells of a column, with the attributes of the same names in `Column`.
pub(crate) struct InferredColumn {
    pub values: Values,
    pub text_format: TextFormat,
    pub number_literals: Vec<(f64, String)>,
    pub merged_labels: Vec<[String; 2]>,
}

impl From<Values> for InferredColumn {
    fn from(values: Values) -> Self {
        Self {
            values,
            text_format: TextFormat::Plain,
            number_literals: Vec::new(),
            merged_labels: Vec::new(),
        }
    }
}

/// The parameters of type inference for one column.
pub(crate) struct TypeInference<'a> {
    pub column_name: &'a str,
    /// Whether the column is text regardless of its tokens, with no date detection or merging of labels.
    pub as_text: bool,
    pub typing: &'a Typing,
    pub lines: &'a Lines,
}

/// The tokens of a column that occur and are not missing, partitioned into numbers and text.
struct ParsedTokens {
    numeric_codes: Vec<usize>,
    text_codes: Vec<usize>,
    /// The numeric value of each token of the dictionary, or NaN.
    token_values: Vec<f64>,
    separators: SeparatorTracker,
}

impl TypeInference<'_> {
    /// Converts `dictionary` to Boolean, dosage, numeric or text values. Fails on inconsistent decimal
    /// separators, and on text in a column that is otherwise numeric.
    pub fn infer_column(&self, dictionary: DictionaryColumn) -> Result<InferredColumn> {
        let mut parsed = ParsedTokens::new(&dictionary, self.typing);
        let present_codes = [&parsed.numeric_codes[..], &parsed.text_codes].concat();
        if !self.as_text {
            parsed.convert_boolean_literals(&dictionary.tokens);
            if parsed.text_codes.is_empty() {
                self.check_separators(&parsed.separators, &parsed.token_values)?;
                return Ok(build_numeric_column(&dictionary, &parsed.token_values, &present_codes));
            }
            self.check_text_tokens(&dictionary, &parsed)?;
        }
        Ok(self.build_text_column(dictionary, present_codes))
    }

    /// Fails if the cells recorded in `separators`, parsed as `numbers`, have two interpretations.
    pub fn check_separators(&self, separators: &SeparatorTracker, numbers: &[f64]) -> Result<()> {
        match separators.find_inconsistency(numbers, self.typing) {
            Some((row, cause)) => Err(self.make_cell_error(row, cause)),
            None => Ok(()),
        }
    }

    /// Fails if the text tokens, of which there is at least one, are invalid numbers and not levels.
    fn check_text_tokens(&self, dictionary: &DictionaryColumn, parsed: &ParsedTokens) -> Result<()> {
        let ParsedTokens { numeric_codes, text_codes, .. } = parsed;
        let iter_text_tokens = || text_codes.iter().map(|&code| &*dictionary.tokens[code]);
        let make_error = |cause| self.make_cell_error(dictionary.find_first_row(text_codes[0]), cause);
        let value = dictionary.tokens[text_codes[0]].clone();

        let any_separator = Typing { decimal_separator: None, missing_tokens: Vec::new(), ..*self.typing };
        if iter_text_tokens().all(|token| any_separator.parse_number(token).is_some()) {
            return Err(make_error(CellError::WrongDecimalSeparator { value }));
        }
        let [number_count, text_count] =
            [numeric_codes, text_codes].map(|codes| dictionary.count_rows(codes.iter().copied()));
        let is_text_rare =
            text_count * MIN_NUMBERS_PER_INVALID_CELL <= number_count || text_count == 1 && number_count > 2;
        let is_measurement = numeric_codes.len() > MAX_NUMERIC_LEVEL_COUNT
            && text_codes.len() <= MAX_INVALID_TOKEN_COUNT.min(numeric_codes.len());
        let are_numbers_no_calls = numeric_codes.iter().all(|&code| is_no_call(&dictionary.tokens[code]));
        if are_numbers_no_calls || !(is_text_rare || is_measurement || iter_text_tokens().all(is_infinite)) {
            return Ok(());
        }
        Err(make_error(match is_infinite(&value) {
            true => CellError::Infinite { value },
            false => CellError::NotANumber { value, number_count, value_count: number_count + text_count },
        }))
    }

    /// A text column whose sorted levels are the tokens at `present_codes`. Other tokens are missing.
    fn build_text_column(
        &self,
        mut dictionary: DictionaryColumn,
        mut present_codes: Vec<usize>,
    ) -> InferredColumn {
        let text_format = self.detect_text_format(&dictionary, &present_codes);
        let mut merged_labels = Vec::new();
        match text_format {
            TextFormat::Genotypes => present_codes.retain(|&code| !is_no_call(&dictionary.tokens[code])),
            TextFormat::Plain if !self.as_text => {
                merged_labels = merge_equivalent_labels(&mut dictionary, &present_codes)
            }
            _ => {}
        }
        present_codes.sort_unstable_by_key(|&code| &dictionary.tokens[code]);
        let mut levels = Vec::<String>::new();
        let mut level_indices = vec![Values::MISSING_CODE; dictionary.tokens.len()];
        for code in present_codes {
            let token = std::mem::take(&mut dictionary.tokens[code]);
            let existing_index = match text_format {
                TextFormat::Genotypes => {
                    levels.iter().position(|level| genotype_of(level) == genotype_of(&token))
                }
                _ => (levels.last() == Some(&token)).then(|| levels.len() - 1),
            };
            level_indices[code] = existing_index.unwrap_or(levels.len()) as u32;
            levels.extend(existing_index.is_none().then_some(token));
        }
        let values = Values::Text { codes: dictionary.decode_rows(&level_indices), levels };
        InferredColumn { text_format, merged_labels, ..values.into() }
    }

    fn detect_text_format(&self, dictionary: &DictionaryColumn, present_codes: &[usize]) -> TextFormat {
        let tokens = present_codes.iter().map(|&code| &*dictionary.tokens[code]);
        if are_genotypes(tokens.filter(|token| !is_no_call(token))) {
            TextFormat::Genotypes
        } else if !self.as_text && are_mostly_dates(dictionary, present_codes) {
            TextFormat::Dates
        } else {
            TextFormat::Plain
        }
    }

    fn make_cell_error(&self, row: usize, cause: CellError) -> Error {
        let location = self.lines.locate_row(row);
        TableError::InvalidCell { column: self.column_name.into(), location, cause }.into()
    }
}

impl ParsedTokens {
    fn new(dictionary: &DictionaryColumn, typing: &Typing) -> Self {
        let missing_numbers: Vec<f64> = typing.iter_missing_numbers().collect();
        let mut parsed = Self {
            numeric_codes: Vec::new(),
            text_codes: Vec::new(),
            token_values: vec![f64::NAN; dictionary.tokens.len()],
            separators: SeparatorTracker::default(),
        };
        for (code, token) in dictionary.tokens.iter().map(String::as_bytes).enumerate() {
            if dictionary.count_rows([code]) == 0 || typing.is_missing(token) {
                continue;
            }
            match typing.parse_number_with_separator(token) {
                Some((number, _)) if missing_numbers.contains(&number) => {}
                Some((number, evidence)) => {
                    parsed.separators.record_cell(evidence, token, || dictionary.find_first_row(code));
                    parsed.token_values[code] = number;
                    parsed.numeric_codes.push(code);
                }
                None => parsed.text_codes.push(code),
            }
        }
        parsed
    }

    /// Converts the text `tokens` to 0 and 1, if all are Boolean literals and all numbers are 0 or 1.
    fn convert_boolean_literals(&mut self, tokens: &[String]) {
        if self.numeric_codes.iter().all(|&code| [0.0, 1.0].contains(&self.token_values[code]))
            && let Some(booleans) =
                self.text_codes.iter().map(|&code| truth_of(&tokens[code])).collect::<Option<Vec<_>>>()
        {
            for (code, boolean) in self.text_codes.drain(..).zip(booleans) {
                self.token_values[code] = f64::from(boolean);
            }
        }
    }
}

/// A Boolean, dosage or numeric column. `token_values` is NaN for the tokens not in `present_codes`.
fn build_numeric_column(
    dictionary: &DictionaryColumn,
    token_values: &[f64],
    present_codes: &[usize],
) -> InferredColumn {
    let mut values = if present_codes.iter().all(|&code| [0.0, 1.0, 2.0].contains(&token_values[code])) {
        let ones = dictionary.find_rows(|code| token_values[code] == 1.0);
        let twos = dictionary.find_rows(|code| token_values[code] == 2.0);
        let missing = dictionary.find_rows(|code| token_values[code].is_nan());
        Values::from_indicators(ones, Some(twos).filter(Bits::any), Some(missing).filter(Bits::any))
    } else {
        Values::Numeric(dictionary.decode_rows(token_values))
    };
    let mut number_literals = collect_number_literals(&dictionary.tokens, token_values, present_codes);
    if let Values::Boolean { labels, .. } = &mut values {
        number_literals.drain(..).for_each(|(value, literal)| labels[value as usize] = literal);
    }
    InferredColumn { number_literals, ..values.into() }
}

/// Each distinct value, ascending, with its first token, unless that is the value's shortest form.
fn collect_number_literals(
    tokens: &[String],
    token_values: &[f64],
    present_codes: &[usize],
) -> Vec<(f64, String)> {
    let mut literals: Vec<(f64, String)> = Vec::new();
    if present_codes.len() > MAX_NUMBER_LITERAL_COUNT {
        return literals;
    }
    for &code in present_codes {
        if literals.iter().all(|(value, _)| *value != token_values[code]) {
            literals.push((token_values[code], tokens[code].clone()));
        }
    }
    literals.retain(|(value, literal)| value.to_string() != *literal);
    literals.sort_by(|a, b| a.0.total_cmp(&b.0));
    literals
}

/// Replaces each token at `present_codes` by the most frequent one with the same canonical form, such as
/// `male` by `Male`. Returns each replaced token with its replacement.
fn merge_equivalent_labels(dictionary: &mut DictionaryColumn, present_codes: &[usize]) -> Vec<[String; 2]> {
    if present_codes.len() > MAX_MERGED_LEVEL_COUNT {
        return Vec::new();
    }
    let mut keyed_codes: Vec<(String, usize)> =
        present_codes.iter().map(|&code| (normalize_level(&dictionary.tokens[code]), code)).collect();
    let get_rank = |code: usize| (Reverse(dictionary.count_rows([code])), &dictionary.tokens[code]);
    keyed_codes.sort_unstable_by(|a, b| (&a.0, get_rank(a.1)).cmp(&(&b.0, get_rank(b.1))));
    let mut merged_labels = Vec::new();
    for group in keyed_codes.chunk_by(|a, b| a.0 == b.0) {
        for &(_, code) in &group[1..] {
            let replacement = dictionary.tokens[group[0].1].clone();
            let original = std::mem::replace(&mut dictionary.tokens[code], replacement.clone());
            merged_labels.extend((original != replacement).then_some([original, replacement]));
        }
    }
    merged_labels
}

/// Whether `tokens` are the genotypes of one variant. Letter pairs alone do not suffice, since `CA` and
/// `GA` are also US states: there must be exactly two alleles, or a homozygote.
fn are_genotypes<'a>(tokens: impl Iterator<Item = &'a str>) -> bool {
    let Some(genotypes) = tokens.map(genotype_of).collect::<Option<Vec<_>>>() else { return false };
    let allele_mask = genotypes.iter().flatten().fold(0u32, |mask, allele| mask | 1 << (allele - b'A'));
    allele_mask.count_ones() == 2 || genotypes.iter().any(|[first, second]| first == second)
}

/// Whether dates are the majority of the rows with a systematic sample of the tokens at `present_codes`.
fn are_mostly_dates(dictionary: &DictionaryColumn, present_codes: &[usize]) -> bool {
    let sampled_codes = present_codes.iter().copied().step_by(present_codes.len() / DATE_SAMPLE_SIZE + 1);
    let date_codes = sampled_codes.clone().filter(|&code| is_date(&dictionary.tokens[code]));
    2 * dictionary.count_rows(date_codes) > dictionary.count_rows(sampled_codes)
}

/// Whether `token` denotes a failed genotype call.
fn is_no_call(token: &str) -> bool {
    Typing::NO_CALL_TOKENS.contains(&token)
}
