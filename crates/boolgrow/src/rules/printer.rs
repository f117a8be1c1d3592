//! The printer of rules. Its output parses back to the same Boolean function.

use std::fmt::{self, Display, Formatter};

use super::clause::{ColumnClause, Constraint};
use super::condition::Condition;
use super::expr::Expr;
use super::lexical::{is_identifier_continue, is_identifier_start, is_keyword, write_quoted};
use super::predicate::Predicate;
use super::rule::Rule;

impl Display for Rule {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write_clauses(formatter, &self.to_clauses())
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        ColumnClause::from_condition(self, false).fmt(formatter)
    }
}

impl Display for ColumnClause<'_> {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let column = fmt::from_fn(|formatter| write_column_reference(formatter, self.column, self.allele));
        match self.constraint {
            Constraint::Single(Predicate::True, false) => write!(formatter, "{column}"),
            Constraint::Single(Predicate::True, true) => write!(formatter, "!{column}"),
            Constraint::Single(Predicate::Missing, false) => write!(formatter, "{column} is missing"),
            Constraint::Single(Predicate::Missing, true) => write!(formatter, "{column} is not missing"),
            Constraint::Single(predicate, is_negated) => {
                write!(
                    formatter,
                    "{column} {} {}",
                    get_operator(predicate, is_negated),
                    predicate.display_operand()
                )
            }
            Constraint::Range(lower, upper) => {
                let lower_operator = if matches!(lower, Predicate::AtLeast(_)) { "<=" } else { "<" };
                write!(formatter, "{} {lower_operator} {column} ", lower.display_operand())?;
                write!(formatter, "{} {}", get_operator(upper, true), upper.display_operand())
            }
            Constraint::Set(ref members, is_negated) => {
                let members =
                    Vec::from_iter(members.iter().map(|member| member.display_operand().to_string()));
                let operator = if is_negated { "not in" } else { "in" };
                write!(formatter, "{column} {operator} {{{}}}", members.join(", "))
            }
        }
    }
}

/// The comparison operator between a column and the operand of `predicate`.
fn get_operator(predicate: &Predicate, is_negated: bool) -> &'static str {
    match (predicate, is_negated) {
        (Predicate::AtLeast(_), false) => ">=",
        (Predicate::AtLeast(_), true) => "<",
        (Predicate::Above(_), false) => ">",
        (Predicate::Above(_), true) => "<=",
        (_, false) => "=",
        (_, true) => "!=",
    }
}

/// Writes `column` or `column[allele]`, and quotes each only if necessary.
fn write_column_reference(formatter: &mut Formatter, column: &str, allele: Option<&str>) -> fmt::Result {
    if column.starts_with(is_identifier_start)
        && column.chars().all(is_identifier_continue)
        && !is_keyword(column)
    {
        formatter.write_str(column)?;
    } else {
        write_quoted(formatter, column, '`')?;
    }
    match allele {
        None => Ok(()),
        Some(allele) if !allele.is_empty() && allele.chars().all(is_identifier_continue) => {
            write!(formatter, "[{allele}]")
        }
        Some(allele) => {
            write!(formatter, "[{}]", fmt::from_fn(|formatter| write_quoted(formatter, allele, '"')))
        }
    }
}

/// Writes `expression`, with parentheses around every nested gate.
fn write_clauses(formatter: &mut Formatter, expression: &Expr<ColumnClause>) -> fmt::Result {
    let (gate, children) = match expression {
        Expr::Constant(value) => return write!(formatter, "{value}"),
        Expr::Leaf(clause, _) => return clause.fmt(formatter),
        Expr::Node(gate, children) => (gate, children),
    };
    for (index, child) in children.iter().enumerate() {
        if index > 0 {
            write!(formatter, " {} ", gate.symbol())?;
        }
        match child {
            Expr::Node(..) => {
                write!(formatter, "({})", fmt::from_fn(|formatter| write_clauses(formatter, child)))?
            }
            _ => write_clauses(formatter, child)?,
        }
    }
    Ok(())
}
