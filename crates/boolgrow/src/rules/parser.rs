//! The recursive descent parser of rules.

use std::str::FromStr;

use boolgrow_messages::{RuleError, RuleLocation, RuleSyntaxError};
use winnow::ascii::{float, hex_uint, multispace0};
use winnow::combinator::{alt, delimited, eof, fail, opt, preceded};
use winnow::error::ContextError;
use winnow::token::{any, one_of, take_till, take_while};
use winnow::{Parser, Stateful};

use super::condition::Condition;
use super::expr::{Expr, Gate};
use super::lexical::{is_identifier_continue, is_identifier_start, is_keyword, is_unprintable};
use super::predicate::Predicate;
use super::rule::Rule;
use crate::Error;

/// The maximum nesting of gates or parentheses. It keeps every recursion over a rule within the stack.
const MAX_NESTING_DEPTH: usize = 128;

/// The maximum size of a rule, with a column's name counted again for each member of a set.
const MAX_RULE_BYTES: usize = 4 << 20;

const TOO_DEEP: RuleSyntaxError = RuleSyntaxError::TooDeep { max_depth: MAX_NESTING_DEPTH };
const TOO_LONG: RuleSyntaxError = RuleSyntaxError::TooLong { max_bytes: MAX_RULE_BYTES };

/// The numbers of characters before and after a syntax error that its excerpt shows.
const EXCERPT_PREFIX_LENGTH: usize = 50;
const EXCERPT_SUFFIX_LENGTH: usize = 25;

/// The characters that may enclose a label or an allele.
const LABEL_QUOTES: [char; 2] = ['"', '\''];

/// The remaining text, and the number of bytes that expanding its sets may still add.
type ParserInput<'a> = Stateful<&'a str, usize>;
type ParserError = ContextError<RuleSyntaxError>;
type ParseResult<T> = winnow::Result<T, ParserError>;

/// A comparison operator.
#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

impl Comparison {
    /// The operator that gives the same result with the operands swapped.
    fn swap_operands(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Greater => Self::Less,
            Self::Equal | Self::NotEqual => self,
        }
    }
}

/// A column and an optional allele, as in `rs123[A]`.
struct ColumnReference {
    column: String,
    allele: Option<String>,
}

impl ColumnReference {
    fn build_leaf(&self, predicate: Predicate) -> Rule {
        Expr::leaf(Condition { column: self.column.clone(), allele: self.allele.clone(), predicate })
    }

    /// The rule that this column stands in the relation `comparison` to `number`.
    fn build_comparison(&self, comparison: Comparison, number: f64) -> Rule {
        match comparison {
            Comparison::GreaterOrEqual => self.build_leaf(Predicate::AtLeast(number)),
            Comparison::Less => !self.build_leaf(Predicate::AtLeast(number)),
            Comparison::Greater => self.build_leaf(Predicate::Above(number)),
            Comparison::LessOrEqual => !self.build_leaf(Predicate::Above(number)),
            Comparison::Equal => self.build_leaf(Predicate::Equals(number)),
            Comparison::NotEqual => !self.build_leaf(Predicate::Equals(number)),
        }
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// Parses a rule. The operators, in order of decreasing precedence, are `!`, `&`, `^` and `|`.
    ///
    /// ```
    /// use boolgrow::logic::Rule;
    ///
    /// let rule: Rule = r#"smoker & !(age > 50 | odor = "foul") | `a=b`"#.parse()?;
    /// assert_eq!(rule.to_string(), r#"(smoker & age <= 50 & odor != "foul") | `a=b`"#);
    /// # Ok::<(), boolgrow::Error>(())
    /// ```
    fn from_str(text: &str) -> Result<Self, Error> {
        let create_error = |cause, location| Error::from(RuleError::Syntax { cause, location });
        let remaining_bytes =
            MAX_RULE_BYTES.checked_sub(text.len()).ok_or_else(|| create_error(TOO_LONG, None))?;
        let mut input = ParserInput { input: text, state: remaining_bytes };
        match parse_complete_rule(&mut input) {
            Ok(rule) if rule.height() > MAX_NESTING_DEPTH => Err(create_error(TOO_DEEP, None)),
            Ok(rule) => Ok(rule),
            Err(error) => {
                let cause = error.context().next().copied().unwrap_or(RuleSyntaxError::UnexpectedText);
                Err(create_error(cause, Some(locate_error(text, text.len() - input.input.len()))))
            }
        }
    }
}

/// The location of an error at `byte_offset` in `text`.
fn locate_error(text: &str, byte_offset: usize) -> RuleLocation {
    let (prefix, suffix) = text.split_at(byte_offset);
    let character_index = prefix.chars().count();
    let excerpt_index = character_index.min(EXCERPT_PREFIX_LENGTH);
    let characters = prefix
        .chars()
        .skip(character_index - excerpt_index)
        .chain(suffix.chars().take(EXCERPT_SUFFIX_LENGTH));
    let excerpt =
        characters.map(|character| if is_unprintable(character) { ' ' } else { character }).collect();
    RuleLocation { character_index, excerpt, excerpt_index }
}

/// Skips whitespace, and consumes the next token if `parser` matches it.
fn accept_token<'a, T>(
    input: &mut ParserInput<'a>,
    parser: impl Parser<ParserInput<'a>, T, ParserError>,
) -> ParseResult<Option<T>> {
    preceded(multispace0, opt(parser)).parse_next(input)
}

/// Skips whitespace and consumes the next token, or fails with `cause` if `parser` does not match it.
fn expect_token<'a, T>(
    input: &mut ParserInput<'a>,
    parser: impl Parser<ParserInput<'a>, T, ParserError>,
    cause: RuleSyntaxError,
) -> ParseResult<T> {
    accept_token(input, parser)?.map_or_else(|| fail_with(input, cause), Ok)
}

fn fail_with<T>(input: &mut ParserInput, cause: RuleSyntaxError) -> ParseResult<T> {
    fail.context(cause).parse_next(input)
}

fn parse_identifier<'a>(input: &mut ParserInput<'a>) -> ParseResult<&'a str> {
    (one_of(is_identifier_start), take_while(0.., is_identifier_continue)).take().parse_next(input)
}

/// Consumes the next token if it is `keyword` in any letter case, and returns whether it was.
fn accept_keyword(input: &mut ParserInput, keyword: &str) -> ParseResult<bool> {
    Ok(accept_token(input, parse_identifier.verify(|word: &str| word.eq_ignore_ascii_case(keyword)))?
        .is_some())
}

fn parse_number(input: &mut ParserInput) -> ParseResult<f64> {
    float.verify(|number: &f64| number.is_finite()).parse_next(input)
}

fn expect_number(input: &mut ParserInput) -> ParseResult<f64> {
    expect_token(input, parse_number, RuleSyntaxError::ExpectedNumber)
}

fn parse_comparison_operator(input: &mut ParserInput) -> ParseResult<Comparison> {
    alt((
        "<=".value(Comparison::LessOrEqual),
        ">=".value(Comparison::GreaterOrEqual),
        "==".value(Comparison::Equal),
        "!=".value(Comparison::NotEqual),
        "<".value(Comparison::Less),
        ">".value(Comparison::Greater),
        "=".value(Comparison::Equal),
    ))
    .parse_next(input)
}

/// The unescaped text between a pair of one of `quotes`, if the next token is such a string.
fn accept_quoted(input: &mut ParserInput, quotes: &[char]) -> ParseResult<Option<String>> {
    let Some(quote) = accept_token(input, one_of(|character| quotes.contains(&character)))? else {
        return Ok(None);
    };
    let mut content = String::new();
    loop {
        content += take_till(0.., [quote, '\\']).parse_next(input)?;
        if any.context(RuleSyntaxError::ExpectedClosingQuote).parse_next(input)? == quote {
            return Ok(Some(content));
        }
        match opt(parse_escape).parse_next(input)? {
            Some(character) => content.push(character),
            None => return fail_with(input, RuleSyntaxError::UnknownEscape),
        }
    }
}

/// The character that the text after a backslash denotes.
fn parse_escape(input: &mut ParserInput) -> ParseResult<char> {
    let code_point = delimited("u{", hex_uint, '}').verify_map(char::from_u32);
    alt((one_of(['\\', '`', '"', '\'']), 'n'.value('\n'), 'r'.value('\r'), 't'.value('\t'), code_point))
        .parse_next(input)
}

fn parse_complete_rule(input: &mut ParserInput) -> ParseResult<Rule> {
    let rule = parse_operator_chain(input, Gate::Or, 0)?;
    expect_token(input, eof, RuleSyntaxError::ExpectedOperator)?;
    Ok(rule)
}

/// Operands joined by `gate`, each of which may use gates of higher precedence, inside `depth` parentheses.
fn parse_operator_chain(input: &mut ParserInput, gate: Gate, depth: usize) -> ParseResult<Rule> {
    // `&&` and `||` are synonyms of `&` and `|`.
    let max_operator_length = if gate == Gate::Xor { 1 } else { 2 };
    let mut operands = Vec::new();
    loop {
        operands.push(match gate {
            Gate::Or => parse_operator_chain(input, Gate::Xor, depth)?,
            Gate::Xor => parse_operator_chain(input, Gate::And, depth)?,
            Gate::And => parse_operand(input, depth)?,
        });
        if accept_token(input, take_while(1..=max_operator_length, gate.symbol()))?.is_none() {
            return Ok(Expr::join(gate, operands));
        }
    }
}

/// A parenthesised rule, a constant, a range or a condition, after any number of negations.
fn parse_operand(input: &mut ParserInput, depth: usize) -> ParseResult<Rule> {
    let mut is_negated = false;
    while accept_token(input, '!')?.is_some() {
        is_negated ^= true;
    }
    let rule = if accept_token(input, '(')?.is_some() {
        if depth == MAX_NESTING_DEPTH {
            return fail_with(input, TOO_DEEP);
        }
        let nested = parse_operator_chain(input, Gate::Or, depth + 1)?;
        expect_token(input, ')', RuleSyntaxError::ExpectedClosingParenthesis)?;
        nested
    } else if accept_keyword(input, "true")? {
        Expr::Constant(true)
    } else if accept_keyword(input, "false")? {
        Expr::Constant(false)
    } else if let Some((bound, comparison)) =
        accept_token(input, (parse_number, preceded(multispace0, parse_comparison_operator)))?
    {
        parse_range(input, bound, comparison)?
    } else {
        parse_condition(input)?
    };
    Ok(rule.negated_if(is_negated))
}

fn parse_column_reference(input: &mut ParserInput) -> ParseResult<ColumnReference> {
    let column = match accept_quoted(input, &['`'])? {
        Some(name) => name,
        None => {
            let bare_name = parse_identifier.verify(|word: &str| !is_keyword(word));
            expect_token(input, bare_name, RuleSyntaxError::ExpectedColumn)?.into()
        }
    };
    if accept_token(input, '[')?.is_none() {
        return Ok(ColumnReference { column, allele: None });
    }
    let allele = match accept_quoted(input, &LABEL_QUOTES)? {
        Some(allele) => allele,
        None => {
            expect_token(input, take_while(1.., is_identifier_continue), RuleSyntaxError::ExpectedAllele)?
                .into()
        }
    };
    expect_token(input, ']', RuleSyntaxError::ExpectedClosingBracket)?;
    Ok(ColumnReference { column, allele: Some(allele) })
}

/// The rest of `20 < age` or `20 < age <= 50`, after its first `bound` and `comparison`.
fn parse_range(input: &mut ParserInput, bound: f64, comparison: Comparison) -> ParseResult<Rule> {
    let column = parse_column_reference(input)?;
    let mut leaves = vec![column.build_comparison(comparison.swap_operands(), bound)];
    if let Some(comparison) = accept_token(input, parse_comparison_operator)? {
        leaves.push(column.build_comparison(comparison, expect_number(input)?));
    }
    Ok(Expr::join(Gate::And, leaves))
}

/// A label or a number, as the rule that `column` equals it.
fn parse_equality(input: &mut ParserInput, column: &ColumnReference) -> ParseResult<Rule> {
    Ok(column.build_leaf(match accept_quoted(input, &LABEL_QUOTES)? {
        Some(label) => Predicate::Level(label),
        None => Predicate::Equals(expect_token(input, parse_number, RuleSyntaxError::ExpectedNumberOrLabel)?),
    }))
}

/// A column, followed by a comparison, a missingness test, a set or nothing.
fn parse_condition(input: &mut ParserInput) -> ParseResult<Rule> {
    let column = parse_column_reference(input)?;
    match accept_token(input, parse_comparison_operator)? {
        Some(Comparison::Equal) => return parse_equality(input, &column),
        Some(Comparison::NotEqual) => return Ok(!parse_equality(input, &column)?),
        Some(comparison) => return Ok(column.build_comparison(comparison, expect_number(input)?)),
        None => {}
    }
    let (is_missingness_test, is_negated) = (accept_keyword(input, "is")?, accept_keyword(input, "not")?);
    let rule = if is_missingness_test {
        if !accept_keyword(input, "missing")? {
            return fail_with(input, RuleSyntaxError::ExpectedMissing);
        }
        column.build_leaf(Predicate::Missing)
    } else if accept_keyword(input, "in")? {
        parse_set(input, &column)?
    } else if is_negated {
        return fail_with(input, RuleSyntaxError::ExpectedIn);
    } else {
        column.build_leaf(Predicate::True)
    };
    Ok(rule.negated_if(is_negated))
}

/// `{a, b, ...}`, as the rule that `column` equals one of the members.
fn parse_set(input: &mut ParserInput, column: &ColumnReference) -> ParseResult<Rule> {
    expect_token(input, '{', RuleSyntaxError::ExpectedSet)?;
    let bytes_per_member = column.column.len() + column.allele.as_ref().map_or(0, String::len);
    let mut members = Vec::new();
    while members.is_empty() || accept_token(input, ',')?.is_some() {
        let Some(remaining_bytes) = input.state.checked_sub(bytes_per_member) else {
            return fail_with(input, TOO_LONG);
        };
        input.state = remaining_bytes;
        members.push(parse_equality(input, column)?);
    }
    expect_token(input, '}', RuleSyntaxError::ExpectedSetSeparator)?;
    Ok(Expr::join(Gate::Or, members))
}
