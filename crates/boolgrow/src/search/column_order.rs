//! Makes a search independent of the order of the table's columns, by which it would break ties.

use std::cmp::Ordering;

use boolgrow_table::Table;
use rayon::prelude::*;

use crate::rules::{Condition, Rule};

/// The column `indices` of `table`, sorted by name.
pub(crate) fn sort_by_column_name(table: &Table, indices: &[usize]) -> Vec<usize> {
    let mut sorted = indices.to_vec();
    let columns = table.columns();
    sorted.par_sort_by(|&left, &right| compare_names(&columns[left].name, &columns[right].name));
    sorted
}

/// Orders names by their stem, and then by their numeric suffix, so that `x2` precedes `x10`.
fn compare_names(left: &str, right: &str) -> Ordering {
    fn get_key(name: &str) -> (&str, usize, &str) {
        (name.trim_end_matches(|character: char| character.is_ascii_digit()), name.len(), name)
    }
    get_key(left).cmp(&get_key(right))
}

/// Sorts `rules`, and the operands of each, into the order of the columns of `table`, for display.
pub(crate) fn arrange_in_table_order(table: &Table, rules: &mut Vec<Rule>) {
    let conditions: Vec<Condition> = rules.iter().flat_map(Rule::leaves).cloned().collect();
    let get_key = |condition: &Condition| {
        let first_index = conditions.iter().position(|other| other == condition).unwrap_or_default();
        (table.find_column_index(&condition.column), first_index)
    };
    let mut expressions = Vec::from_iter(rules.iter().map(|rule| rule.map(get_key).into_canonical_order()));
    expressions.sort_by(|left, right| left.distinct_leaves().cmp(&right.distinct_leaves()));
    *rules = Vec::from_iter(expressions.iter().map(|keys| keys.map(|&(_, index)| conditions[index].clone())));
}
