//! Rules as English text.

use boolgrow::logic::{ColumnClause, Constraint, Expr, Gate, Predicate, Rule};

use crate::format::escape_unprintable;

pub(crate) fn get_gate_name(gate: Gate) -> &'static str {
    match gate {
        Gate::And => "and",
        Gate::Or => "or",
        Gate::Xor => "xor",
    }
}

/// `rule` as an English clause, with parentheses around each nested gate.
///
/// ```
/// let rule = r#"!smoker & (20 < age <= 50 | odor in {"foul", "musty"})"#.parse()?;
/// assert_eq!(
///     boolgrow_report::in_words(&rule),
///     r#"smoker is false and (age is above 20 but at most 50 or odor is one of "foul", "musty")"#
/// );
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn in_words(rule: &Rule) -> String {
    describe_expression(&rule.to_clauses())
}

/// `rule` as an indented list, with one line for each gate and each leaf.
pub(crate) fn format_outline(rule: &Rule) -> String {
    format_outline_subtree(&rule.to_clauses(), 0)
}

fn format_outline_subtree(expression: &Expr<ColumnClause>, depth: usize) -> String {
    let line = match expression {
        Expr::Node(Gate::And, _) => "all of these hold:".into(),
        Expr::Node(Gate::Or, _) => "at least one of these holds:".into(),
        Expr::Node(Gate::Xor, children) if children.len() == 2 => "exactly one of these holds:".into(),
        Expr::Node(Gate::Xor, _) => "an odd number of these hold:".into(),
        _ => describe_expression(expression),
    };
    let children: String =
        expression.children().iter().map(|child| format_outline_subtree(child, depth + 1)).collect();
    format!("{}{line}\n{children}", "  ".repeat(depth))
}

fn describe_expression(expression: &Expr<ColumnClause>) -> String {
    let operands: Vec<_> = expression.children().iter().map(describe_operand).collect();
    match (expression, &operands[..]) {
        (Expr::Constant(value), _) => format!("anything is {value}"),
        (Expr::Leaf(clause, _), _) => describe_clause(clause),
        (Expr::Node(Gate::Xor, _), [left, right]) => format!("either {left} or {right}, but not both"),
        (Expr::Node(Gate::Xor, _), _) => format!("an odd number of these hold: {}", operands.join("; ")),
        (Expr::Node(gate, _), _) => operands.join(&format!(" {} ", get_gate_name(*gate))),
    }
}

/// The description of `operand`, in parentheses if it is a gate.
fn describe_operand(operand: &Expr<ColumnClause>) -> String {
    match operand {
        Expr::Node(..) => format!("({})", describe_expression(operand)),
        _ => describe_expression(operand),
    }
}

fn describe_clause(clause: &ColumnClause) -> String {
    let constraint = match &clause.constraint {
        Constraint::Single(predicate, is_negated) => describe_predicate(predicate, *is_negated),
        Constraint::Range(lower, upper) => {
            format!("{} but {}", describe_predicate(lower, false), describe_predicate(upper, true))
        }
        Constraint::Set(members, is_negated) => {
            let members: Vec<_> = members.iter().map(|member| member.display_operand().to_string()).collect();
            format!("{} of {}", if *is_negated { "none" } else { "one" }, members.join(", "))
        }
    };
    let column = escape_unprintable(clause.column);
    match clause.allele {
        Some(allele) => {
            format!("the count of allele {} at {column} is {constraint}", escape_unprintable(allele))
        }
        None => format!("{column} is {constraint}"),
    }
}

fn describe_predicate(predicate: &Predicate, is_negated: bool) -> String {
    let (relation, negated_relation) = match predicate {
        Predicate::True => ("true", "false"),
        Predicate::Missing => ("missing", "not missing"),
        Predicate::Level(_) | Predicate::Equals(_) => ("", "not "),
        Predicate::AtLeast(_) => ("at least ", "below "),
        Predicate::Above(_) => ("above ", "at most "),
    };
    format!("{}{}", if is_negated { negated_relation } else { relation }, predicate.display_operand())
}
