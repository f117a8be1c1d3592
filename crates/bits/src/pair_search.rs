//! The search for the best pairs of columns, on all threads.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use crate::joint_sums::{LEFT_BLOCK_WIDTH, WeightedSums, compute_joint_sums};
use crate::panel::{LANES, Panel};
use crate::runs::Runs;
use crate::top_pairs::{PairScore, ScoredPair, TopPairs};

/// The left columns and the right groups that are counted, then scored, at a time. Their sums stay in L1.
const PATCH_LEFT_COUNT: usize = 32;
const PATCH_GROUP_COUNT: usize = 4;

/// The pairs times rows of a task: enough to amortise its scheduling, and few enough for prompt cancellation.
const TASK_WORK: usize = 1 << 27;

/// The bits of a task's right columns, which stay in L2 while the left ones are streamed.
const TASK_BITS: usize = 1 << 21;

/// The number of tasks that are listed at a time.
const BATCH_TASK_COUNT: usize = 4096;

/// A set of pairs of columns.
#[derive(Clone, Copy)]
pub struct PairSet<'a> {
    /// The instruction set.
    pub level: Level,
    /// The order and weights of both panels' rows.
    pub runs: &'a Runs,
    /// The left columns.
    pub left: &'a Panel,
    /// The right columns.
    pub right: &'a Panel,
    /// If set, only pairs with `triangle_start <= left < right` are in the set.
    pub triangle_start: Option<usize>,
}

impl<'a> PairSet<'a> {
    /// Every column of `left` with every column of `right`.
    pub fn across(runs: &'a Runs, left: &'a Panel, right: &'a Panel) -> Self {
        Self { level: Level::new(), runs, left, right, triangle_start: None }
    }

    /// Every two columns of `panel`, once.
    pub fn within(runs: &'a Runs, panel: &'a Panel) -> Self {
        Self { triangle_start: Some(0), ..Self::across(runs, panel, panel) }
    }

    /// The rectangles of left columns and right groups that cover the pairs.
    fn split_into_tasks(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let position_count = self.runs.position_count().max(1);
        let group_count = (TASK_BITS / (LANES * position_count))
            .max(1)
            .next_multiple_of(PATCH_GROUP_COUNT)
            .min(self.right.group_count().max(1));
        let left_count =
            (TASK_WORK / (group_count * LANES * position_count)).max(1).next_multiple_of(PATCH_LEFT_COUNT);
        split_range(0..self.right.group_count(), group_count).flat_map(move |groups| {
            let end = self.left.column_count().min(if self.triangle_start.is_some() {
                LANES * groups.end
            } else {
                usize::MAX
            });
            let start = self.triangle_start.unwrap_or(0) / LEFT_BLOCK_WIDTH * LEFT_BLOCK_WIDTH;
            split_range(start..end.next_multiple_of(LEFT_BLOCK_WIDTH), left_count)
                .map(move |lefts| (lefts, groups.clone()))
        })
    }

    /// Inserts into `best` the pairs of `lefts` and `groups` that reach its minimum score.
    fn score_block(
        &self,
        lefts: Range<usize>,
        groups: Range<usize>,
        scorer: &impl PairScore,
        best: &mut TopPairs,
    ) {
        let mut sums = [WeightedSums::default(); PATCH_LEFT_COUNT * PATCH_GROUP_COUNT];
        for lefts in split_range(lefts, PATCH_LEFT_COUNT) {
            let first_group = groups.start.max(self.triangle_start.map_or(0, |_| lefts.start / LANES));
            for groups in split_range(first_group..groups.end, PATCH_GROUP_COUNT) {
                compute_joint_sums(
                    self.level,
                    self.runs,
                    (self.left, lefts.clone()),
                    (self.right, groups.clone()),
                    &mut sums,
                );
                let valid_lefts = lefts.start.max(self.triangle_start.unwrap_or(0))
                    ..lefts.end.min(self.left.column_count());
                dispatch!(self.level, simd => {
                    for (group, sums) in groups.clone().zip(sums.chunks(lefts.len())) {
                        for left in valid_lefts.clone() {
                            let joint = &sums[left - lefts.start];
                            let scores = scorer.score_pairs(simd, left, group, joint.load(simd));
                            let passing = scores.simd_ge(best.min_score()).to_bitmask();
                            if passing != 0 {
                                self.push_passing_lanes(left, group, passing, (&scores.into(), joint), scorer, best);
                            }
                        }
                    }
                });
            }
        }
    }

    #[inline(never)]
    fn push_passing_lanes(
        &self,
        left: usize,
        group: usize,
        mut lanes: u64,
        (scores, joint): (&[f32; LANES], &WeightedSums),
        scorer: &impl PairScore,
        best: &mut TopPairs,
    ) {
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let (right, joint) = (group * LANES + lane, [joint.0[0][lane], joint.0[1][lane]]);
            if right < self.right.column_count()
                && (self.triangle_start.is_none() || left < right)
                && scores[lane] >= best.min_score()
            {
                best.insert(ScoredPair {
                    score: scores[lane],
                    tie_breaker: scorer.get_tie_breaker(left, right, joint),
                    left,
                    right,
                    joint_sums: joint,
                });
            }
        }
    }
}

fn split_range(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(length).map(move |start| start..range.end.min(start + length))
}

/// The best of `pairs` under `scorer`, best first. The result does not depend on the number of threads.
///
/// After each task it calls `should_continue` with the number of pairs in that task, and returns
/// `None` if the answer is false.
pub fn find_best_pairs(
    pairs: PairSet,
    scorer: &impl PairScore,
    mut best: TopPairs,
    should_continue: &(dyn Fn(usize) -> bool + Sync),
) -> Option<Vec<ScoredPair>> {
    let run_task = |mut best: TopPairs, (lefts, groups): (Range<usize>, Range<usize>)| {
        let pair_count = lefts.len() * groups.len() * LANES;
        pairs.score_block(lefts, groups, scorer, &mut best);
        should_continue(pair_count).then_some(best)
    };
    // Batches bound the memory of the task list, and each starts from the minimum score of the last.
    let mut tasks = pairs.split_into_tasks().peekable();
    while tasks.peek().is_some() {
        let batch: Vec<_> = tasks.by_ref().take(BATCH_TASK_COUNT).collect();
        best = if batch.len() == 1 || rayon::current_num_threads() == 1 {
            batch.into_iter().try_fold(best, run_task)?
        } else {
            let create_empty = || best.clone_empty();
            let partial_results = batch.into_par_iter().try_fold(create_empty, run_task);
            let batch_best = partial_results.try_reduce(create_empty, |a, b| Some(a.merge(b)))?;
            best.merge(batch_best)
        };
    }
    Some(best.into_sorted())
}
