//! Best-first local search over replacements, insertions and deletions within one expression.
//!
//! With the coefficients fixed, each row has a fixed gain from being inside the expression, so an
//! expression's gain is a sum over its rows. Its score is that gain less its cost.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use boolgrow_bits::{Panel, WeightedSums, compute_column_sums};
use foldhash::{HashMap, HashSet};

use super::budget::Budget;
use super::context::SearchContext;
use super::edit_scoring::{BestLiterals, ScoredLiteral, SiteTotals, find_best_literals};
use super::edit_sites::{EditSite, EditSites, NodeValues, SiteAddress};
use super::parameters::PARAMETERS;
use crate::Result;
use crate::preprocessing::{FeatureExpr, hash_up_to_complement};
use crate::rules::{Expr, Gate};

/// A change to the subtree at a site.
#[derive(Clone, Copy, Debug)]
enum Edit {
    /// Replaces it by a constant, which removes it from its parent gate.
    Delete { value: bool },
    /// Replaces it by a literal.
    Replace { feature: u32, is_negated: bool },
    /// Joins it to a literal.
    Insert { gate: Gate, feature: u32, is_negated: bool },
}

impl Edit {
    fn from_literal(ScoredLiteral { feature, is_negated, gate, .. }: ScoredLiteral) -> Self {
        match gate {
            Some(gate) => Self::Insert { gate, feature, is_negated },
            None => Self::Replace { feature, is_negated },
        }
    }

    fn apply(self, subtree: FeatureExpr) -> FeatureExpr {
        match self {
            Self::Delete { value } => Expr::Constant(value),
            Self::Replace { feature, is_negated } => Expr::Leaf(feature, is_negated),
            Self::Insert { gate, feature, is_negated } => {
                Expr::join(gate, [subtree, Expr::Leaf(feature, is_negated)])
            }
        }
    }
}

/// An entry of the priority queue, ordered by `predicted_score`.
struct Neighbor {
    predicted_score: f64,
    /// The index of the expression that `edit` applies to, among the initial and visited ones.
    parent_index: usize,
    /// `None` for an initial expression.
    edit: Option<(SiteAddress, Edit)>,
}

impl Neighbor {
    fn to_expression(&self, parent: &FeatureExpr) -> FeatureExpr {
        match self.edit {
            Some((address, edit)) => address.apply_edit(parent, &|subtree| edit.apply(subtree)),
            None => parent.clone(),
        }
    }
}

impl Ord for Neighbor {
    fn cmp(&self, other: &Self) -> Ordering {
        self.predicted_score.total_cmp(&other.predicted_score)
    }
}

impl PartialOrd for Neighbor {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Neighbor {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Neighbor {}

/// The score of a visited expression, and its index among the initial and visited ones.
#[derive(Clone, Copy)]
struct Visit {
    score: f64,
    index: usize,
}

/// A local search. The features of `context` must be sorted by the row gains and the row weights.
pub(super) struct LocalSearch<'a> {
    pub context: &'a SearchContext<'a>,
    pub budget: &'a Budget,
    /// The maximum leaf count of the expression, apart from the limit on any term.
    pub max_leaf_count: usize,
    /// The variance of one row's gain.
    pub gain_variance: f64,
    /// The number of visits without an improvement after which the search stops. At 0 it is hill climbing.
    pub max_stalled_steps: usize,
}

impl LocalSearch<'_> {
    /// Searches from `start`, and from those of `other_starts` or their complements that score nearly as
    /// high. Returns the best visited expression of each leaf count, best first.
    pub fn find_best_expressions(
        &self,
        start: &FeatureExpr,
        other_starts: &[FeatureExpr],
    ) -> Result<Vec<FeatureExpr>> {
        let SearchContext { features, sorted_features, observer, .. } = self.context;
        let mut expressions = vec![start.clone()];
        expressions.extend(other_starts.iter().flat_map(|other| [other.clone(), !other.clone()]));
        let mut queue = self.create_queue(&expressions);

        let (mut visited_keys, mut best_by_leaf_count) =
            (HashSet::default(), HashMap::<usize, Visit>::default());
        let (mut best_score, mut stalled_steps) = (f64::MIN, 0);
        while let Some(neighbor) = queue.pop() {
            if self.should_stop(neighbor.predicted_score, best_score, stalled_steps) {
                break;
            }
            observer.check_cancelled()?;
            let expression = neighbor.to_expression(&expressions[neighbor.parent_index]);
            let (values, leaf_count) =
                (NodeValues::new(&expression, features, sorted_features), expression.leaf_count());
            if leaf_count == 0
                || !self.budget.allows_expression(&expression)
                || !visited_keys.insert((hash_up_to_complement(&values.bits), leaf_count))
            {
                continue;
            }
            let index = expressions.len();
            let score = self.enqueue_neighbors(&expression, &values, index, &mut queue);
            stalled_steps = if is_improvement(score, best_score) { 0 } else { stalled_steps + 1 };
            best_score = best_score.max(score);
            let best_visit = best_by_leaf_count.entry(leaf_count).or_insert(Visit { score, index });
            if score > best_visit.score {
                *best_visit = Visit { score, index };
            }
            expressions.push(expression);
        }
        let mut visits: Vec<Visit> = best_by_leaf_count.into_values().collect();
        visits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.index.cmp(&b.index)));
        Ok(visits.into_iter().map(|visit| expressions[visit.index].clone()).collect())
    }

    fn get_leaf_limit(&self) -> usize {
        self.max_leaf_count.min(PARAMETERS.term.max_leaf_count)
    }

    /// The queue of those `starts` that are within the leaf limit.
    fn create_queue(&self, starts: &[FeatureExpr]) -> BinaryHeap<Neighbor> {
        let SearchContext { features, sorted_features, .. } = self.context;
        let runs = &sorted_features.runs;
        let columns =
            Vec::from_iter(starts.iter().map(|start| sorted_features.evaluate_expression(features, start)));
        let sums = compute_column_sums(&Panel::from_columns(runs.position_count(), &columns), runs);
        (0..starts.len())
            .filter(|&index| starts[index].leaf_count() <= self.get_leaf_limit())
            .map(|index| Neighbor {
                predicted_score: self
                    .compute_score(&starts[index], WeightedSums::get_column(&sums, index)[0]),
                parent_index: index,
                edit: None,
            })
            .collect()
    }

    /// Whether the search ends, given the `predicted_score` of its best unvisited neighbour.
    fn should_stop(&self, predicted_score: f64, best_score: f64, stalled_steps: usize) -> bool {
        let SearchContext { penalty_factor, penalty, .. } = self.context;
        let max_deficit = PARAMETERS.local_search.max_deficit_in_leaves * penalty_factor * penalty.leaf_cost;
        stalled_steps > self.max_stalled_steps
            || (!is_improvement(predicted_score, best_score)
                && (stalled_steps == self.max_stalled_steps || predicted_score < best_score - max_deficit))
    }

    fn compute_score(&self, expression: &FeatureExpr, gain: f32) -> f64 {
        let SearchContext { penalty_factor, penalty, features, .. } = self.context;
        f64::from(gain) - penalty_factor * penalty.compute_expression_cost(expression, features)
    }

    /// Adds the best edits of `expression`, whose index is `parent_index`, to `queue`. Returns its score.
    fn enqueue_neighbors(
        &self,
        expression: &FeatureExpr,
        values: &NodeValues,
        parent_index: usize,
        queue: &mut BinaryHeap<Neighbor>,
    ) -> f64 {
        let sorted_features = &self.context.sorted_features;
        let sites = EditSites::new(expression, values, sorted_features, self.budget.max_height);
        let mask_sums = compute_column_sums(&sites.masks, &sorted_features.runs);
        let score = self.compute_score(expression, WeightedSums::get_column(&mask_sums, 0)[0]);
        let totals = Vec::from_iter(sites.sites.iter().map(|site| SiteTotals::new(site, &mask_sums)));
        let best_literals = find_best_literals(sorted_features, &sites, &totals);

        let allows_insertion = expression.leaf_count() < self.get_leaf_limit();
        for ((site, totals), literals) in sites.sites.iter().zip(&totals).zip(&best_literals) {
            let mut enqueue = |score_change: f64, edit| {
                let edit = Some((site.address, edit));
                queue.push(Neighbor { predicted_score: score + score_change, parent_index, edit });
            };
            self.propose_deletions(site, totals, &mut enqueue);
            self.propose_replacement(site, literals.replacement, &mut enqueue);
            if allows_insertion {
                self.propose_insertions(literals, &mut enqueue);
            }
        }
        score
    }

    /// Passes the change of score and the edit to `enqueue`, for each constant that removes `site` alone.
    fn propose_deletions(&self, site: &EditSite, totals: &SiteTotals, enqueue: &mut impl FnMut(f64, Edit)) {
        let cost_saving = self.context.get_scaled_leaf_cost() * site.leaf_count as f64;
        if matches!(site.parent_gate, Some(Gate::Or | Gate::Xor)) {
            enqueue(f64::from(totals.true_rows.gain) + cost_saving, Edit::Delete { value: false });
        }
        if matches!(site.parent_gate, Some(Gate::And | Gate::Xor)) {
            enqueue(f64::from(totals.false_rows.gain) + cost_saving, Edit::Delete { value: true });
        }
    }

    fn propose_replacement(
        &self,
        site: &EditSite,
        literal: ScoredLiteral,
        enqueue: &mut impl FnMut(f64, Edit),
    ) {
        if literal.is_found() {
            let cost_saving = self.context.get_scaled_leaf_cost() * (site.leaf_count - 1) as f64;
            enqueue(f64::from(literal.gain) + cost_saving, Edit::from_literal(literal));
        }
    }

    fn propose_insertions(&self, literals: &BestLiterals, enqueue: &mut impl FnMut(f64, Edit)) {
        let BestLiterals { insertion, xor_insertion, lookahead_insertion, .. } = *literals;
        let leaf_cost = self.context.get_scaled_leaf_cost();
        if insertion.is_found() {
            enqueue(f64::from(insertion.gain) - leaf_cost, Edit::from_literal(insertion));
        }
        if xor_insertion.is_found() && self.budget.allows_xor {
            let xor_cost = self.context.penalty_factor * PARAMETERS.penalty.xor_cost;
            enqueue(f64::from(xor_insertion.gain) - leaf_cost - xor_cost, Edit::from_literal(xor_insertion));
        }
        if lookahead_insertion.is_found() && self.max_stalled_steps > 0 {
            let statistic = f64::from(lookahead_insertion.gain) / self.gain_variance.max(1e-9);
            let cost = PARAMETERS.local_search.lookahead_cost_in_leaves * leaf_cost;
            enqueue(statistic - cost, Edit::from_literal(lookahead_insertion));
        }
    }
}

fn is_improvement(score: f64, best_score: f64) -> bool {
    score > best_score + PARAMETERS.local_search.min_improvement
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::glm::{Design, Linear};
    use crate::numeric::random::create_rng;
    use crate::search::test_support::{ROW_COUNT, create_context, create_table, parse_expression};

    /// More than one parallel task's features, and a partial last group.
    const FEATURE_COUNT: u32 = 530;

    const EXPRESSIONS: [&str; 5] = [
        "x0",
        "x0 & !x1 & x2 & x3",
        "(x0 | x1 | !x2) & (x3 | x4 & x5)",
        "x0 ^ x1 & x2 ^ (x3 | x4)",
        "x0 & x1 | !x0 & (x2 ^ x3) | x1 & x4",
    ];

    /// Calls `check` with each test expression, its queued neighbours, and a function that recounts the
    /// gain of any expression row by row. The penalty factor is 0, so a score is a gain.
    fn for_each_expression(check: impl Fn(&FeatureExpr, &[Neighbor], &dyn Fn(&FeatureExpr) -> f64)) {
        let (table, rng) = (create_table(FEATURE_COUNT as usize), &mut create_rng(0, "test", 1));
        // Gains with few levels are not changed by quantisation.
        let gains = Vec::from_iter((0..ROW_COUNT).map(|_| [-3.0, -0.5, 1.0, 2.5][rng.random_range(0..4)]));
        let (family, covariates) = (Linear::new(&gains, None), Design::new(ROW_COUNT));
        let (mut context, _) = create_context(&table, &family, &covariates, 0.0);
        context.sorted_features.sort_by_values(&gains, &[1.0; ROW_COUNT]);
        let search = LocalSearch {
            context: &context,
            budget: &context.budget,
            max_leaf_count: 32,
            gain_variance: 1.0,
            max_stalled_steps: 0,
        };
        let recount_gain = |expression: &FeatureExpr| -> f64 {
            context.features.evaluate_expression(expression).ones().map(|row| gains[row]).sum()
        };
        for expression in EXPRESSIONS.map(parse_expression) {
            let values = NodeValues::new(&expression, &context.features, &context.sorted_features);
            let mut queue = BinaryHeap::new();
            assert_eq!(
                search.enqueue_neighbors(&expression, &values, 0, &mut queue),
                recount_gain(&expression)
            );
            check(&expression, queue.as_slice(), &recount_gain);
        }
    }

    #[test]
    fn predicted_gain_of_each_edit_equals_a_recount() {
        for_each_expression(|expression, neighbors, recount_gain| {
            assert!(neighbors.len() >= 3 * expression.leaf_count(), "{expression:?}");
            for neighbor in neighbors {
                let expected = recount_gain(&neighbor.to_expression(expression));
                assert_eq!(neighbor.predicted_score, expected, "{:?} in {expression:?}", neighbor.edit);
            }
        });
    }

    #[test]
    fn no_other_literal_gains_more_than_the_queued_one() {
        for_each_expression(|expression, neighbors, recount_gain| {
            for neighbor in neighbors {
                let (address, gate) = match neighbor.edit.unwrap() {
                    (_, Edit::Delete { .. }) => continue,
                    (address, Edit::Replace { .. }) => (address, None),
                    (address, Edit::Insert { gate, .. }) => (address, Some(gate)),
                };
                for (feature, is_negated) in
                    (0..FEATURE_COUNT).flat_map(|feature| [(feature, false), (feature, true)])
                {
                    let edit = Edit::from_literal(ScoredLiteral { gain: 0.0, feature, is_negated, gate });
                    let gain = recount_gain(&address.apply_edit(expression, &|subtree| edit.apply(subtree)));
                    assert!(gain <= neighbor.predicted_score, "{edit:?} at {address:?} in {expression:?}");
                }
            }
        });
    }
}
