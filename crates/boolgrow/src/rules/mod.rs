//! The rule language: expressions, and their parser, printer, simplifier and evaluator.

mod clause;
mod condition;
mod dnf;
mod evaluator;
mod expr;
mod lexical;
mod parser;
mod predicate;
mod printer;
mod rule;
mod serialization;
mod simplifier;
#[cfg(test)]
mod tests;
mod truth_table;

#[doc(hidden)]
pub use clause::{ColumnClause, Constraint};
pub use condition::Condition;
#[doc(hidden)]
pub use evaluator::RuleEvaluator;
pub use expr::{Expr, Gate};
#[doc(hidden)]
pub use lexical::is_unprintable;
pub use predicate::Predicate;
pub use rule::Rule;
