//! The moves of stepwise selection (add, drop, swap, split, merge and others), scored by the quadratic
//! approximation.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::context::SearchContext;
use super::parameters::PARAMETERS;
use super::quadratic::{ProjectedTerm, QuadraticApproximation};
use super::rewrites::{
    list_binary_gates, list_gate_changes, list_prunings, list_splits, list_unate_variants,
};
use super::term::Term;
use crate::preprocessing::FeatureExpr;

/// With fewer rows than this, evaluating a batch of terms takes less time than waking another thread.
const MIN_PARALLEL_ROW_COUNT: usize = 20_000;

/// The simplified form of each candidate expression. Successive steps mostly propose the same ones.
pub(super) type SimplificationCache = HashMap<FeatureExpr, FeatureExpr>;

/// A class of moves that are compared in one step.
#[derive(Clone, Copy)]
pub(super) enum Neighborhood {
    /// Drops or splits a term, adds a library term, or swaps one in.
    Exchange,
    /// Changes a gate of a term, or merges two terms.
    Restructuring,
    /// Adds a library term.
    Addition,
    /// Removes a subtree or a term.
    Reduction,
}

/// An inline list of at most two indices.
#[derive(Clone, Copy)]
pub(super) struct IndexList {
    indices: [usize; 2],
    len: usize,
}

impl IndexList {
    fn from_slice(indices: &[usize]) -> Self {
        let mut list = Self { indices: [0; 2], len: indices.len() };
        list.indices[..indices.len()].copy_from_slice(indices);
        list
    }

    pub fn as_slice(&self) -> &[usize] {
        &self.indices[..self.len]
    }
}

/// An exchange of terms.
pub(super) struct Move {
    /// Indices into the model's terms.
    pub removed: IndexList,
    /// Indices into [`RankedMoves::candidates`].
    pub added: IndexList,
    /// The predicted decrease of the objective, after the skew correction.
    expected_gain: f64,
    /// The largest decrease that the exact likelihood plausibly gives.
    pub optimistic_gain: f64,
}

/// The promising moves from one model.
pub(super) struct RankedMoves {
    /// The terms that moves add.
    pub candidates: Vec<ProjectedTerm>,
    /// In decreasing order of expected gain.
    pub moves: Vec<Move>,
}

/// Enumerates and scores the moves from one model.
pub(super) struct MoveGenerator<'a> {
    context: &'a SearchContext<'a>,
    current: &'a QuadraticApproximation,
    simplifications: &'a mut SimplificationCache,
    /// A move is kept only if its optimistic gain exceeds this.
    min_gain: f64,
    model_leaf_count: usize,
    candidates: Vec<ProjectedTerm>,
    /// For each term hash, the index of the cheapest of `candidates`.
    candidate_indices: HashMap<u64, usize>,
    moves: Vec<Move>,
}

impl<'a> MoveGenerator<'a> {
    /// A generator of the moves from `current` whose optimistic gain exceeds `min_gain`.
    pub fn new(
        context: &'a SearchContext<'a>,
        current: &'a QuadraticApproximation,
        simplifications: &'a mut SimplificationCache,
        min_gain: f64,
    ) -> Self {
        if simplifications.len() > PARAMETERS.stepwise.max_cached_simplification_count {
            simplifications.clear();
        }
        Self {
            context,
            current,
            simplifications,
            min_gain,
            model_leaf_count: current.model.leaf_count(),
            candidates: Vec::new(),
            candidate_indices: HashMap::default(),
            moves: Vec::new(),
        }
    }

    /// Scores and sorts the moves of `neighborhood`, with new terms from `library`.
    pub fn rank_moves(mut self, neighborhood: Neighborhood, library: &[Arc<Term>]) -> RankedMoves {
        match neighborhood {
            Neighborhood::Exchange => {
                self.propose_drops();
                self.propose_splits();
                for candidate in self.register_library(library) {
                    self.propose_addition_and_swaps(candidate);
                }
            }
            Neighborhood::Restructuring => {
                self.propose_gate_changes();
                self.propose_merges();
            }
            Neighborhood::Addition => {
                for candidate in self.register_library(library) {
                    self.score_move(&[], &[candidate]);
                }
            }
            Neighborhood::Reduction => {
                self.propose_prunings();
                self.propose_drops();
            }
        }
        self.moves.sort_by(|a, b| b.expected_gain.total_cmp(&a.expected_gain));
        RankedMoves { candidates: self.candidates, moves: self.moves }
    }

    fn propose_drops(&mut self) {
        for term_index in 0..self.current.model.terms.len() {
            self.score_move(&[term_index], &[]);
        }
    }

    /// Proposes each of `expressions` as a replacement of term `term_index`.
    fn propose_replacements(&mut self, term_index: usize, expressions: &[FeatureExpr]) {
        for candidate in self.register_expressions(expressions).into_iter().flatten() {
            self.score_move(&[term_index], &[candidate]);
        }
    }

    fn propose_prunings(&mut self) {
        for (term_index, term) in self.current.model.terms.iter().enumerate() {
            self.propose_replacements(term_index, &list_prunings(&term.expression));
        }
    }

    /// Proposes each split of a term in two, and each half on its own as an addition or a swap.
    fn propose_splits(&mut self) {
        for (term_index, term) in self.current.model.terms.iter().enumerate() {
            for halves in self.register_expressions(list_splits(&term.expression).as_flattened()).chunks(2) {
                halves.iter().flatten().for_each(|&half| self.propose_addition_and_swaps(half));
                if let &[Some(first), Some(second)] = halves {
                    self.score_move(&[term_index], &[first, second]);
                }
            }
        }
    }

    /// Proposes each change of one gate of a term, and each unate variant of a term.
    fn propose_gate_changes(&mut self) {
        let allows_xor = self.context.budget.allows_xor;
        for (term_index, term) in self.current.model.terms.iter().enumerate() {
            self.propose_replacements(term_index, &list_gate_changes(&term.expression, allows_xor));
            self.propose_replacements(term_index, &list_unate_variants(&term.expression));
        }
    }

    fn propose_merges(&mut self) {
        let columns = Vec::from_iter(self.current.model.terms.iter().map(|term| self.list_columns(term)));
        for second in 0..columns.len() {
            for first in 0..second {
                let has_common_column = columns[first].iter().any(|column| columns[second].contains(column));
                if has_common_column || self.have_similar_effects(first, second) {
                    self.propose_merges_of_pair([first, second], has_common_column);
                }
            }
        }
    }

    /// The predictor index of each leaf of `term`.
    fn list_columns(&self, term: &Term) -> Vec<usize> {
        term.expression
            .leaves()
            .into_iter()
            .map(|&leaf| self.context.features.get(leaf).predictor_index)
            .collect()
    }

    /// A merged term has one coefficient, so it can replace only terms with effects of similar magnitude.
    fn have_similar_effects(&self, first_index: usize, second_index: usize) -> bool {
        let [first, second] = [first_index, second_index].map(|term_index| {
            let effects = self.context.fitter.get_term_effects(&self.current.model, term_index);
            effects.into_iter().map(f64::abs).sum::<f64>()
        });
        let max_ratio = PARAMETERS.stepwise.max_merged_effect_ratio;
        first < max_ratio * second && second < max_ratio * first
    }

    /// Proposes each gate over the two terms at `term_indices`. Terms with a common column are also
    /// rebuilt from their parts, which is how `(a & b) + (!a & !b)` becomes `a + b`.
    fn propose_merges_of_pair(&mut self, term_indices: [usize; 2], has_common_column: bool) {
        let (budget, terms) = (&self.context.budget, &self.current.model.terms);
        let [first, second] = term_indices.map(|index| &terms[index]);
        let leaf_count = first.leaf_count + second.leaf_count;
        let mut expressions = list_binary_gates(&first.expression, &second.expression, budget.allows_xor);
        expressions.retain(|merged| {
            merged.height() <= budget.max_height + 1
                && leaf_count <= PARAMETERS.stepwise.max_merged_leaf_count
        });
        if has_common_column {
            expressions
                .extend([&first.expression, &second.expression].into_iter().flat_map(list_splits).flatten());
        }
        let mut candidates: Vec<usize> =
            self.register_expressions(&expressions).into_iter().flatten().collect();
        candidates.sort_unstable();
        candidates.dedup();
        for &candidate in &candidates {
            for removed in [&term_indices[..], &term_indices[..1], &term_indices[1..]] {
                self.score_move(removed, &[candidate]);
            }
        }
        if !has_common_column {
            return;
        }
        // A two-for-two exchange cannot fit much better, so it must have fewer leaves.
        for (position, &later) in candidates.iter().enumerate() {
            for &earlier in &candidates[..position] {
                if self.candidates[earlier].term.leaf_count + self.candidates[later].term.leaf_count
                    < leaf_count
                {
                    self.score_move(&term_indices, &[earlier, later]);
                }
            }
        }
    }

    /// Proposes `candidate` as an addition, as a replacement of each term, and as a replacement of both of
    /// the two terms that it replaces best.
    fn propose_addition_and_swaps(&mut self, candidate: usize) {
        self.score_move(&[], &[candidate]);
        let (mut best_gains, mut best_indices) = ([f64::MIN; 2], [0; 2]);
        for term_index in 0..self.current.model.terms.len() {
            let gain = self.score_move(&[term_index], &[candidate]);
            if gain > best_gains[0] {
                (best_gains, best_indices) = ([gain, best_gains[0]], [term_index, best_indices[0]]);
            } else if gain > best_gains[1] {
                (best_gains[1], best_indices[1]) = (gain, term_index);
            }
        }
        if best_gains[1] > f64::MIN {
            self.score_move(&best_indices, &[candidate]);
        }
    }

    /// Registers the terms of `library`, and returns the candidate indices of those that the model lacks.
    fn register_library(&mut self, library: &[Arc<Term>]) -> impl Iterator<Item = usize> + use<> {
        self.register_terms(library.iter().cloned().map(Some).collect()).into_iter().flatten()
    }

    /// [`register_terms`](Self::register_terms) for `expressions`. A constant expression gives `None`.
    fn register_expressions(&mut self, expressions: &[FeatureExpr]) -> Vec<Option<usize>> {
        let SearchContext { features, penalty, .. } = self.context;
        let terms = self.map_in_parallel(expressions, |expression| {
            Term::new_unsimplified(expression.clone(), features, penalty)
        });
        self.register_terms(terms)
    }

    /// Projects those of `terms` that are new, and returns the index of each in `candidates`, or `None`
    /// if the model already has it at no higher cost.
    fn register_terms(&mut self, terms: Vec<Option<Arc<Term>>>) -> Vec<Option<usize>> {
        let mut new_terms = Vec::new();
        let indices =
            terms.into_iter().map(|term| self.assign_candidate_index(term?, &mut new_terms)).collect();
        let batch_size = new_terms.len().div_ceil(rayon::current_num_threads()).max(1);
        let (current, batches) = (self.current, Vec::from_iter(new_terms.chunks(batch_size)));
        let projected = self.map_in_parallel(&batches, |batch| current.project_terms(batch));
        self.candidates.extend(projected.into_iter().flatten());
        indices
    }

    /// The index of the cheapest equivalent of `term` in `candidates` followed by `new_terms`. Appends
    /// `term` to `new_terms` if it is that one.
    fn assign_candidate_index(&mut self, term: Arc<Term>, new_terms: &mut Vec<Arc<Term>>) -> Option<usize> {
        let is_in_model = self.current.model.terms.iter().any(|existing| {
            existing.hash == term.hash
                && (existing.cost <= term.cost || existing.expression == term.expression)
        });
        if is_in_model {
            return None;
        }
        let get_cost = |index: usize| match self.candidates.get(index) {
            Some(candidate) => candidate.term.cost,
            None => new_terms[index - self.candidates.len()].cost,
        };
        let known_index = self.candidate_indices.get(&term.hash).copied();
        if known_index.is_some_and(|index| get_cost(index) <= term.cost) {
            return known_index;
        }
        let index = self.candidates.len() + new_terms.len();
        self.candidate_indices.insert(term.hash, index);
        new_terms.push(term);
        Some(index)
    }

    /// Maps `items` on all threads if the table is tall enough to gain from it.
    fn map_in_parallel<T: Sync, U: Send>(
        &self,
        items: &[T],
        function: impl Fn(&T) -> U + Sync + Send,
    ) -> Vec<U> {
        if self.context.features.row_count() < MIN_PARALLEL_ROW_COUNT {
            items.iter().map(function).collect()
        } else {
            items.par_iter().map(function).collect()
        }
    }

    /// Scores the exchange of the model's terms at `removed` for the candidates at `added`, and keeps it
    /// if it is promising. Returns the predicted decrease of the objective, before the skew correction.
    fn score_move(&mut self, removed: &[usize], added: &[usize]) -> f64 {
        let (context, current) = (self.context, self.current);
        let model = &current.model;
        if model.terms.len() + added.len() - removed.len() > context.budget.max_term_count {
            return f64::MIN;
        }
        let deviance_gain = match *added {
            [] => current.predict_gain(removed, &[]),
            [only] => current.predict_gain(removed, &[&self.candidates[only]]),
            [first, second, ..] => {
                current.predict_gain(removed, &[&self.candidates[first], &self.candidates[second]])
            }
        };
        let to_loss_gain = |deviance_gain: f64| {
            model.loss - context.fitter.family.compute_loss(model.deviance - deviance_gain)
        };
        let loss_gain = to_loss_gain(deviance_gain);
        let slack = self.compute_slack(loss_gain);
        let gain_bound = self.compute_cost_saving(removed, added) + loss_gain;
        if gain_bound + slack <= self.min_gain {
            return gain_bound;
        }

        added.iter().for_each(|&candidate| self.simplify_candidate(candidate));
        let cost_saving = self.compute_cost_saving(removed, added);
        let optimistic_gain = cost_saving + loss_gain + slack;
        if optimistic_gain > self.min_gain && self.is_within_budget(removed, added) {
            let skew_bias = added.iter().map(|&candidate| self.candidates[candidate].skew_bias).sum::<f64>();
            self.moves.push(Move {
                removed: IndexList::from_slice(removed),
                added: IndexList::from_slice(added),
                expected_gain: cost_saving + to_loss_gain(deviance_gain - skew_bias),
                optimistic_gain,
            });
        }
        cost_saving + loss_gain
    }

    /// The amount by which the exact gain can plausibly exceed the predicted `loss_gain`.
    fn compute_slack(&self, loss_gain: f64) -> f64 {
        let parameters = PARAMETERS.stepwise;
        if self.context.fitter.family.is_quadratic() {
            return parameters.base_slack;
        }
        let loss_fraction = if self.current.is_separated {
            parameters.separated_loss_slack_fraction
        } else {
            parameters.loss_slack_fraction
        };
        parameters.base_slack + (parameters.gain_slack_fraction * loss_gain).max(-loss_fraction * loss_gain)
    }

    /// The decrease of the scaled penalty. It is an upper bound until the added terms are simplified.
    fn compute_cost_saving(&self, removed: &[usize], added: &[usize]) -> f64 {
        let removed_cost = removed.iter().map(|&index| self.current.model.terms[index].cost).sum::<f64>();
        let added_cost = added.iter().map(|&index| self.candidates[index].term.cost).sum::<f64>();
        self.context.penalty_factor * removed_cost - self.context.penalty_factor * added_cost
    }

    fn simplify_candidate(&mut self, candidate: usize) {
        let SearchContext { features, penalty, .. } = self.context;
        let term = &mut self.candidates[candidate].term;
        if term.needs_simplification {
            let entry = self.simplifications.entry(term.expression.clone());
            let simplified = entry.or_insert_with(|| term.simplify_expression(penalty)).clone();
            *term = term.with_equivalent_expression(simplified, features, penalty);
        }
    }

    /// Whether the added terms are allowed, and the move does not grow the model beyond its leaf limit.
    fn is_within_budget(&self, removed: &[usize], added: &[usize]) -> bool {
        let budget = &self.context.budget;
        let mut added_terms = added.iter().map(|&index| &self.candidates[index].term);
        let leaf_count = self.model_leaf_count
            + added_terms.clone().map(|term| term.leaf_count).sum::<usize>()
            - removed.iter().map(|&index| self.current.model.terms[index].leaf_count).sum::<usize>();
        leaf_count <= budget.max_leaf_count.max(self.model_leaf_count)
            && added_terms.all(|term| budget.allows_expression(&term.expression))
    }
}
