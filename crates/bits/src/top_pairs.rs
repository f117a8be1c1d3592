//! The score of a pair of columns, and the selection of the best pairs.

use std::cmp::Ordering;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::panel::LANES;

/// Scores pairs of columns from the weighted sums over their intersection.
pub trait PairScore: Sync {
    /// The scores of column `left` with each column of the right `group`. Higher is better.
    ///
    /// Mark it `#[inline(always)]`, or it is not compiled for the CPU's vector instructions.
    fn score_pairs<S: Simd>(
        &self,
        simd: S,
        left: usize,
        group: usize,
        joint_sums: [f32x16<S>; 2],
    ) -> f32x16<S>;

    /// Orders pairs of equal score, lowest first. Remaining ties are in column order.
    fn get_tie_breaker(&self, _left: usize, _right: usize, _joint_sums: [f32; 2]) -> u32 {
        0
    }
}

/// A pair of columns and its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredPair {
    /// From [`PairScore::score_pairs`].
    pub score: f32,
    /// From [`PairScore::get_tie_breaker`].
    pub tie_breaker: u32,
    /// The column of the left panel.
    pub left: usize,
    /// The column of the right panel.
    pub right: usize,
    /// The weighted sums over their intersection.
    pub joint_sums: [f32; 2],
}

impl ScoredPair {
    /// Scores the single pair of the columns `left` and `right`.
    pub fn new(scorer: &impl PairScore, left: usize, right: usize, joint_sums: [f32; 2]) -> Self {
        let score = dispatch!(Level::new(), simd => {
            let lanes = [f32x16::splat(simd, joint_sums[0]), f32x16::splat(simd, joint_sums[1])];
            scorer.score_pairs(simd, left, right / LANES, lanes)[right % LANES]
        });
        Self { score, tie_breaker: scorer.get_tie_breaker(left, right, joint_sums), left, right, joint_sums }
    }

    /// Orders the better pair first.
    fn compare_rank(&self, other: &Self) -> Ordering {
        let get_key = |pair: &Self| (pair.tie_breaker, pair.left, pair.right);
        other.score.total_cmp(&self.score).then(get_key(self).cmp(&get_key(other)))
    }
}

/// The best pairs so far. They do not depend on the order of insertion.
#[derive(Clone, Debug)]
pub struct TopPairs {
    pairs: Vec<ScoredPair>,
    capacity: usize,
    min_score: f32,
}

impl TopPairs {
    /// Keeps the best `capacity` pairs among those that score `min_score` or more.
    pub fn new(capacity: usize, min_score: f32) -> Self {
        Self { pairs: Vec::new(), capacity: capacity.max(1), min_score }
    }

    /// The score below which no pair is kept. It rises as pairs are inserted.
    #[inline]
    pub fn min_score(&self) -> f32 {
        self.min_score
    }

    /// Inserts `pair` if it reaches the minimum score.
    #[inline(never)]
    pub fn insert(&mut self, pair: ScoredPair) {
        if pair.score >= self.min_score {
            self.pairs.push(pair);
        }
        if self.pairs.len() / 2 >= self.capacity {
            self.min_score =
                self.pairs.select_nth_unstable_by(self.capacity - 1, ScoredPair::compare_rank).1.score;
            self.pairs.truncate(self.capacity);
        }
    }

    /// The best pairs, best first.
    pub fn into_sorted(mut self) -> Vec<ScoredPair> {
        self.pairs.sort_unstable_by(ScoredPair::compare_rank);
        self.pairs.truncate(self.capacity);
        self.pairs
    }

    /// A selection with the same capacity and minimum score, and no pairs.
    pub(crate) fn clone_empty(&self) -> Self {
        Self::new(self.capacity, self.min_score)
    }

    pub(crate) fn merge(mut self, other: Self) -> Self {
        self.min_score = self.min_score.max(other.min_score);
        other.pairs.into_iter().for_each(|pair| self.insert(pair));
        self
    }
}
