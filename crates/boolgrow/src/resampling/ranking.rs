//! The rankings of columns, conjunctions, pairs and rules over all the bags of an ensemble.

use std::collections::{BTreeMap, BTreeSet};

use super::importance::{BagImportance, get_column_names};
use crate::metrics::Score;
use crate::model::{Ensemble, Fit, Importance, SelectionFrequency};
use crate::rules::{Expr, Rule};

/// The maximum length of the rankings of conjunctions, pairs and rules. Later entries occur in one or
/// two bags.
const MAX_RANKING_LENGTH: usize = 1000;

/// The ensemble of `bags`, with the rankings that they and their `importances` give.
pub(super) fn summarize_ensemble(
    out_of_bag: Score,
    bags: Vec<Fit>,
    importances: Vec<BagImportance>,
) -> Ensemble {
    let (mut variables, mut conjunctions) = (Vec::new(), Vec::new());
    for importance in importances {
        variables.push(importance.variables);
        conjunctions.push(
            importance.conjunctions.iter().map(|(rule, value)| (sort_operands(rule), *value)).collect(),
        );
    }
    let mut conjunctions = rank_by_importance(conjunctions, Rule::to_string);
    conjunctions.truncate(MAX_RANKING_LENGTH);
    Ensemble {
        out_of_bag,
        variables: rank_by_importance(variables, String::clone),
        conjunctions,
        pairs: rank_by_frequency(&bags, list_column_pairs, Clone::clone),
        rules: rank_by_frequency(&bags, |rule| vec![sort_operands(rule)], Rule::to_string),
        bags,
    }
}

/// Each unordered pair of the distinct columns of `rule`.
fn list_column_pairs(rule: &Rule) -> Vec<[String; 2]> {
    let names = Vec::from_iter(get_column_names(rule));
    let mut pairs = Vec::new();
    for (index, first) in names.iter().enumerate() {
        pairs.extend(names[index + 1..].iter().map(|second| [first.to_string(), second.to_string()]));
    }
    pairs
}

/// `rule` with the operands of each gate in a canonical order, so that equal rules print alike.
fn sort_operands(rule: &Rule) -> Rule {
    let Expr::Node(gate, operands) = rule else { return rule.clone() };
    let mut operands: Vec<Rule> = operands.iter().map(sort_operands).collect();
    operands.sort_by_cached_key(|operand| {
        (operand.leaves().first().map(|leaf| leaf.column.clone()), operand.to_string())
    });
    Expr::join(*gate, operands)
}

/// The importance of one item, summed over the bags that contain it.
struct ImportanceTotal<T> {
    item: T,
    sum: f64,
    bag_indices: BTreeSet<usize>,
}

/// Averages the (item, importance) entries of `bags` over all bags, and sorts the items by decreasing
/// importance and then frequency. Items are equal if `get_key` gives equal keys.
fn rank_by_importance<T, K: Ord>(bags: Vec<Vec<(T, f64)>>, get_key: impl Fn(&T) -> K) -> Vec<Importance<T>> {
    let bag_count = bags.len() as f64;
    let mut totals = BTreeMap::new();
    for (bag_index, entries) in bags.into_iter().enumerate() {
        for (item, importance) in entries {
            let total = totals.entry(get_key(&item)).or_insert(ImportanceTotal {
                item,
                sum: 0.0,
                bag_indices: BTreeSet::new(),
            });
            total.sum += importance;
            total.bag_indices.insert(bag_index);
        }
    }
    let average = |total: ImportanceTotal<T>| Importance {
        name: total.item,
        importance: total.sum / bag_count,
        bag_fraction: total.bag_indices.len() as f64 / bag_count,
    };
    let mut ranking: Vec<_> = totals.into_values().map(average).collect();
    ranking.sort_by(|left, right| {
        right.importance.total_cmp(&left.importance).then(right.bag_fraction.total_cmp(&left.bag_fraction))
    });
    ranking
}

/// The items that `list_items` finds in the rules of `bags`, by the decreasing fraction of bags with them.
fn rank_by_frequency<T, K: Ord>(
    bags: &[Fit],
    list_items: impl Fn(&Rule) -> Vec<T>,
    get_key: impl Fn(&T) -> K,
) -> Vec<SelectionFrequency<T>> {
    let entries = bags.iter().map(|fit| fit.rules().flat_map(&list_items).map(|item| (item, 0.0)).collect());
    let ranking = rank_by_importance(entries.collect(), get_key).into_iter().take(MAX_RANKING_LENGTH);
    ranking.map(|Importance { name, bag_fraction, .. }| SelectionFrequency { name, bag_fraction }).collect()
}
