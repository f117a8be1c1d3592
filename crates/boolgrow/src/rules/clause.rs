//! The grouping of a rule's leaves into clauses, such as ranges and sets, that each concern one column.

use foldhash::HashMap;

use super::condition::Condition;
use super::expr::{Expr, Gate};
use super::predicate::Predicate;
use super::rule::Rule;

/// A constraint on one column: one leaf, or several that are printed as a range or a set.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnClause<'a> {
    /// The name of the column.
    pub column: &'a str,
    /// The allele whose copies are tested.
    pub allele: Option<&'a str>,
    /// The constraint on the cells of the column.
    pub constraint: Constraint<'a>,
}

/// The constraint of a [`ColumnClause`].
#[derive(Clone, Debug, PartialEq)]
pub enum Constraint<'a> {
    /// One predicate, and whether it is negated.
    Single(&'a Predicate, bool),
    /// `20 < age <= 50`: the first comparison holds and the second does not.
    Range(&'a Predicate, &'a Predicate),
    /// `odor in {"almond", "anise"}`: one of these equalities holds, or if negated, none does.
    Set(Vec<&'a Predicate>, bool),
}

/// The kinds of clause into which sibling leaves can merge.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MergeKind {
    Range,
    Set,
}

impl<'a> ColumnClause<'a> {
    /// The clause of the single leaf `condition`.
    pub(super) fn from_condition(condition: &'a Condition, is_negated: bool) -> Self {
        let Condition { column, allele, predicate } = condition;
        Self { column, allele: allele.as_deref(), constraint: Constraint::Single(predicate, is_negated) }
    }
}

impl<'a> Constraint<'a> {
    /// Adds `predicate` as another member of a set, or as the other bound of a range. Returns whether it could.
    fn try_merge(&mut self, predicate: &'a Predicate, is_negated: bool) -> bool {
        match *self {
            Self::Set(ref mut members, _) => members.push(predicate),
            Self::Single(first @ (Predicate::Level(_) | Predicate::Equals(_)), _) => {
                *self = Self::Set(vec![first, predicate], is_negated);
            }
            Self::Single(lower, false) if is_negated => *self = Self::Range(lower, predicate),
            Self::Single(upper, true) if !is_negated => *self = Self::Range(predicate, upper),
            _ => return false,
        }
        true
    }
}

/// The kind of clause that a leaf with `predicate` can join under `gate`, if any.
fn get_merge_kind(gate: Gate, predicate: &Predicate, is_negated: bool) -> Option<MergeKind> {
    match (predicate, gate, is_negated) {
        (Predicate::AtLeast(_) | Predicate::Above(_), Gate::And, _) => Some(MergeKind::Range),
        (Predicate::Level(_) | Predicate::Equals(_), Gate::And, true)
        | (Predicate::Level(_) | Predicate::Equals(_), Gate::Or, false) => Some(MergeKind::Set),
        _ => None,
    }
}

impl Rule {
    /// The rule as it is printed, with the sibling leaves on one column merged into a range or a set. No leaf
    /// of the result is negated: its [`Constraint`] holds any negation.
    #[doc(hidden)]
    pub fn to_clauses(&self) -> Expr<ColumnClause<'_>> {
        let (gate, children) = match self {
            Self::Constant(value) => return Expr::Constant(*value),
            Self::Leaf(condition, is_negated) => {
                return Expr::leaf(ColumnClause::from_condition(condition, *is_negated));
            }
            Self::Node(gate, children) => (*gate, children),
        };
        let mut clauses: Vec<Expr<ColumnClause>> = Vec::new();
        let mut first_indices = HashMap::default();
        for child in children {
            if let Self::Leaf(Condition { column, allele, predicate }, is_negated) = child
                && let Some(kind) = get_merge_kind(gate, predicate, *is_negated)
            {
                let first_index = *first_indices.entry((column, allele, kind)).or_insert(clauses.len());
                if let Some(Expr::Leaf(clause, _)) = clauses.get_mut(first_index)
                    && clause.constraint.try_merge(predicate, *is_negated)
                {
                    continue;
                }
            }
            clauses.push(child.to_clauses());
        }
        Expr::join(gate, clauses)
    }
}
