//! [`RuleError`] and its messages.

use std::fmt;

use crate::format::format_labels;
use crate::interface::{Categorized, ErrorKind, Interface, Message};

const BYTES_PER_MEGABYTE: usize = 1 << 20;

/// Why the text of a rule does not parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuleSyntaxError {
    /// Gates or parentheses are nested deeper than `max_depth`.
    TooDeep { max_depth: usize },
    /// The rule exceeds `max_bytes`, with a column's name counted again for each member of a set.
    TooLong { max_bytes: usize },
    /// Text follows a complete rule.
    ExpectedOperator,
    /// A parenthesis is not closed.
    ExpectedClosingParenthesis,
    /// An operand does not start with a column name.
    ExpectedColumn,
    /// `[` is not followed by an allele.
    ExpectedAllele,
    /// An allele is not followed by `]`.
    ExpectedClosingBracket,
    /// An inequality has no finite number.
    ExpectedNumber,
    /// An equality or a set has neither a finite number nor a quoted label.
    ExpectedNumberOrLabel,
    /// `is` or `is not` is not followed by `missing`.
    ExpectedMissing,
    /// `not` is not followed by `in`.
    ExpectedIn,
    /// `in` is not followed by `{`.
    ExpectedSet,
    /// A member of a set is followed by neither a comma nor `}`.
    ExpectedSetSeparator,
    /// A quoted name or label is not closed.
    ExpectedClosingQuote,
    /// A backslash does not start a valid escape sequence.
    UnknownEscape,
    /// The parser failed for a reason that has no other variant.
    UnexpectedText,
}

impl fmt::Display for RuleSyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::TooDeep { max_depth } => return write!(formatter, "it is nested more than {max_depth} deep"),
            Self::TooLong { max_bytes } => {
                return write!(formatter, "it is longer than {} MB", max_bytes / BYTES_PER_MEGABYTE);
            }
            Self::ExpectedOperator => "expected &, | or ^ (a name with special characters needs `backticks`)",
            Self::ExpectedClosingParenthesis => "expected &, |, ^ or a closing parenthesis",
            Self::ExpectedColumn => {
                "expected a column (the operators are ! & | ^, and a name with special characters needs `backticks`)"
            }
            Self::ExpectedAllele => "expected an allele",
            Self::ExpectedClosingBracket => "expected ] after the allele",
            Self::ExpectedNumber => "expected a number",
            Self::ExpectedNumberOrLabel => "expected a number, or a label in \"quotes\"",
            Self::ExpectedMissing => "expected `missing`",
            Self::ExpectedIn => "expected `in`",
            Self::ExpectedSet => "expected a set, such as {\"a\", \"b\"}",
            Self::ExpectedSetSeparator => "expected a comma or }",
            Self::ExpectedClosingQuote => "expected a closing quote",
            Self::UnknownEscape => r"unknown escape (a backslash is written \\)",
            Self::UnexpectedText => "unexpected text",
        })
    }
}

/// The location of a syntax error in the text of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleLocation {
    /// The zero-based index of the character in the rule.
    pub character_index: usize,
    /// The text around that character, with spaces for unprintable characters.
    pub excerpt: String,
    /// The zero-based index of the character in `excerpt`.
    pub excerpt_index: usize,
}

/// A rule does not parse, or does not apply to a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RuleError {
    /// The text of a rule does not parse. A limit that the whole rule exceeds has no `location`.
    Syntax { cause: RuleSyntaxError, location: Option<RuleLocation> },
    /// A categorical column is compared with a `label` that is not among its `levels`.
    UnknownLevel { column: String, label: String, levels: Vec<String> },
    /// A categorical column is used as a Boolean, or in an inequality.
    NumericPredicateOnLabels { column: String, example_level: String },
    /// A numeric column is used as a Boolean.
    NotBoolean { column: String },
    /// A numeric column is compared with a `label`.
    LabelPredicateOnNumbers { column: String, label: String },
    /// A rule names an `allele` of a column that has no allele names.
    UnnamedAlleles { column: String, allele: String },
    /// A rule names an `allele` that is not one of the variant's two `alleles`.
    UnknownAllele { column: String, allele: String, alleles: Box<[String; 2]> },
    /// A model uses a column that is not in its schema.
    ColumnNotInSchema { column: String },
    /// A model's rule spells a level or an allele differently from its schema.
    SchemaMismatch { column: String },
}

impl Message for RuleError {
    fn render(&self, _interface: &dyn Interface) -> String {
        match self {
            Self::Syntax { cause, location: None } => format!("cannot read the rule: {cause}"),
            Self::Syntax { cause, location: Some(location) } => format!(
                "cannot read the rule: at character {}, {cause}\n  {}\n  {}^",
                location.character_index + 1,
                location.excerpt,
                " ".repeat(location.excerpt_index)
            ),
            Self::UnknownLevel { column, label, levels } => {
                format!("column `{column}` has no level {label:?}; it has {}", format_labels(levels))
            }
            Self::NumericPredicateOnLabels { column, example_level } => {
                format!("column `{column}` holds labels; compare it with a label, as in = {example_level:?}")
            }
            Self::NotBoolean { column } => {
                format!("column `{column}` is not 0/1; compare it with a number, as in >= 1")
            }
            Self::LabelPredicateOnNumbers { column, label } => {
                format!("column `{column}` holds numbers, so it never equals {label:?}")
            }
            Self::UnnamedAlleles { column, allele } => {
                format!("the data do not name the alleles of `{column}`; omit [{allele}]")
            }
            Self::UnknownAllele { column, allele, alleles } => {
                format!("`{column}` has alleles {} and {}, not {allele}", alleles[0], alleles[1])
            }
            Self::ColumnNotInSchema { column } => {
                format!("column `{column}` is not among the model's inputs")
            }
            Self::SchemaMismatch { column } => format!("a rule misspells a level or allele of `{column}`"),
        }
    }
}

impl Categorized for RuleError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::ColumnNotInSchema { .. } | Self::SchemaMismatch { .. } => ErrorKind::Model,
            _ => ErrorKind::Rule,
        }
    }
}
