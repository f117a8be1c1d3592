//! Exhaustive scans of pairs or triples of columns.
//!
//! Each column has at most three levels (`ternary_column`). A back end counts the contingency tables
//! of many tuples at once, on the CPU or on a GPU, and discards those whose upper bound (`bound`) is
//! below the current threshold. The `evaluator` computes the exact `statistic` of the rest. So the
//! hits are exactly those of a scan that tests every tuple, on any back end.

mod backend;
mod bound;
mod contingency_table;
mod distance_filter;
mod evaluator;
mod fingerprint;
mod hits;
mod main_effects;
mod options;
mod plan;
mod refit;
mod response;
mod result;
mod rule_templates;
mod scanner;
mod setup;
mod sorted_columns;
mod statistic;
mod tail_probability;
mod ternary_column;
#[cfg(test)]
mod tests;
mod top_k;

pub use options::{ScanOptions, ScanTest};
pub use result::{Hit, Scan, Scope, ShardResult, merge};
pub use scanner::{Checkpoint, Scanner};
