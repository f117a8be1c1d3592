//! The conversion of input cells in generated code, which reproduces the library's at prediction.

use std::collections::{BTreeMap, HashSet};

use boolgrow::data::{ColumnSchema, ColumnType, LevelMatcher, Typing, genotype_of};

/// The non-numeric tokens for true.
pub(super) const TRUE_TOKENS: [&str; 2] = ["true", "yes"];
/// The non-numeric tokens for false.
pub(super) const FALSE_TOKENS: [&str; 2] = ["false", "no"];
/// The text that a database or data frame produces for a Boolean that it stores as a number.
const NUMERIC_BOOLEAN_TOKENS: [&str; 4] = ["0", "0.0", "1", "1.0"];
/// The separators between the two alleles of a genotype.
const ALLELE_SEPARATORS: [&str; 6] = ["", "/", "|", " ", ":", "_"];

/// How generated code converts the cells of one column.
pub(super) enum CellParser<'a> {
    /// To numbers. [`TRUE_TOKENS`] are 1, and [`FALSE_TOKENS`] are 0.
    Number,
    /// To labels.
    Label {
        /// The cell texts that mean a missing value.
        missing_tokens: Vec<&'a str>,
        /// The level that each lower-case spelling denotes.
        aliases: BTreeMap<String, &'a str>,
    },
}

impl<'a> CellParser<'a> {
    /// The parser for the column `schema`. It has aliases only for the levels in `used_levels`.
    pub fn new(schema: &'a ColumnSchema, used_levels: &HashSet<&str>) -> Self {
        let ColumnType::Text { levels, .. } = &schema.column_type else { return Self::Number };
        Self::Label {
            missing_tokens: get_missing_tokens(levels),
            aliases: build_aliases(levels, used_levels),
        }
    }
}

/// The cell texts that mean a missing value in a column of any type.
pub(super) fn get_default_missing_tokens() -> impl Iterator<Item = &'static str> {
    [""].into_iter().chain(Typing::DEFAULT_MISSING_TOKENS.iter().copied())
}

/// The cell texts that mean a missing value in a text column with `levels`. A level is never one of them.
fn get_missing_tokens(levels: &[String]) -> Vec<&'static str> {
    let mut tokens: Vec<_> = get_default_missing_tokens().collect();
    if !levels.is_empty() && levels.iter().all(|level| genotype_of(level).is_some()) {
        tokens.extend(Typing::NO_CALL_TOKENS.iter().copied());
    }
    tokens.retain(|token| levels.iter().all(|level| level != token));
    tokens
}

/// The lower-case spellings that unambiguously match one of `levels` that is in `used_levels`.
fn build_aliases<'a>(levels: &'a [String], used_levels: &HashSet<&str>) -> BTreeMap<String, &'a str> {
    let matcher = LevelMatcher::new(levels);
    let mut aliases = BTreeMap::new();
    for level in levels.iter().filter(|level| used_levels.contains(level.as_str())) {
        for alias in list_candidate_aliases(level) {
            let is_ambiguous = levels.iter().any(|other| other != level && other.to_lowercase() == alias);
            if !is_ambiguous && matcher.find_level(&alias) == Some(level) {
                aliases.insert(alias, level.as_str());
            }
        }
    }
    aliases
}

/// A superset of the lower-case texts into which a database or data frame may convert `level`.
fn list_candidate_aliases(level: &str) -> Vec<String> {
    let mut candidates = vec![level.to_owned()];
    candidates
        .extend(TRUE_TOKENS.into_iter().chain(FALSE_TOKENS).chain(NUMERIC_BOOLEAN_TOKENS).map(String::from));
    if let Ok(number) = level.parse::<f64>() {
        candidates.extend([format!("{number}"), format!("{number:?}")]);
    }
    if let Some([first, second]) = genotype_of(level).map(|alleles| alleles.map(char::from)) {
        for separator in ALLELE_SEPARATORS {
            candidates.extend([format!("{first}{separator}{second}"), format!("{second}{separator}{first}")]);
        }
    }
    candidates.iter().map(|candidate| candidate.to_lowercase()).collect()
}
