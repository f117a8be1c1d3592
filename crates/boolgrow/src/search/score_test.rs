//! The vectorised score test that ranks expressions, for every family.

use boolgrow_bits::{LANES, PairScore, Panel, Runs, ScoredPair, WeightedSums, compute_column_sums};
use boolgrow_cuda::{Annotation, Filter, GateScore};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::gpu_pair_scan::GpuPairScore;
use super::parameters::PARAMETERS;
use crate::numeric::sum_blockwise;
use crate::rules::Gate;

/// The score of a gate that is not tried, or that does not improve on its operands.
const NO_SCORE: f32 = -1.0;

/// The fraction of the total variance that is added to every statistic's denominator, so that rounding
/// error in the sums of an empty cell cannot produce a large statistic.
const VARIANCE_EPSILON: f32 = 2e-6;

/// The excess of each tail of a sum of residuals over a normal tail.
///
/// The score test overestimates the gain of an expression that covers a few extreme residuals. Adding
/// `skew · |sum|` to its variance, as in Bernstein's inequality, approximates the likelihood ratio instead.
#[derive(Clone, Copy, Debug)]
pub(super) struct SkewCorrection {
    pub upper: f64,
    pub lower: f64,
}

impl SkewCorrection {
    /// `residuals` must have unit dispersion. For a binary response the skew is a third of `1 - 2p`.
    pub fn from_residuals(residuals: &[f64], variances: &[f64], weights: Option<&[f64]>) -> Self {
        // The third moment, or else the second, of the residuals whose sign is `sign`.
        let sum_tail_moment = |sign: f64, is_third: bool| {
            dispatch!(Level::new(), _ => sum_blockwise(residuals.len(), #[inline(always)] |rows, summands| {
                let (residuals, variances) = (&residuals[rows.clone()], &variances[rows.clone()]);
                for row in 0..summands.len() {
                    let weighted = if sign * residuals[row] > 0.0 { sign * residuals[row] } else { 0.0 };
                    let unweighted = weights.map_or(weighted, |weights| {
                        weighted / weights[rows.start + row].max(f64::MIN_POSITIVE)
                    });
                    summands[row] =
                        unweighted * if is_third { unweighted * weighted - variances[row] } else { weighted };
                }
            }))
        };
        let compute_skew =
            |sign: f64| (sum_tail_moment(sign, true) / sum_tail_moment(sign, false) / 3.0).max(0.0);
        Self { upper: compute_skew(1.0), lower: compute_skew(-1.0) }
    }

    /// The amount to add to the variance of the centred sum of residuals `residual_sum`.
    pub fn compute_extra_variance(self, residual_sum: f64) -> f64 {
        (self.upper * residual_sum).max(-self.lower * residual_sum)
    }
}

/// The skew-corrected score test of an indicator, given residuals that sum to zero.
#[derive(Clone, Copy)]
pub(super) struct ScoreTest {
    total_variance: f32,
    inverse_total_variance: f32,
    upper_skew: f32,
    negated_lower_skew: f32,
}

impl ScoreTest {
    /// The two weights of `runs` must be the residuals and their variances.
    pub fn new(runs: &Runs, skew: SkewCorrection) -> Self {
        let total_variance = runs.sum_weights()[1].max(1e-30);
        Self {
            total_variance,
            inverse_total_variance: total_variance.recip(),
            upper_skew: skew.upper as f32,
            negated_lower_skew: -skew.lower as f32,
        }
    }

    /// The statistic of an indicator whose rows have the given sums. Its complement has the same one.
    #[inline(always)]
    fn compute_statistic<S: Simd>(&self, residual_sum: f32x16<S>, variance_sum: f32x16<S>) -> f32x16<S> {
        let outside_fraction = variance_sum * -self.inverse_total_variance + 1.0;
        let skewed_sum = residual_sum * (outside_fraction + outside_fraction - 1.0);
        let extra_variance = (skewed_sum * self.upper_skew).max(skewed_sum * self.negated_lower_skew);
        residual_sum * residual_sum
            / (variance_sum * outside_fraction + extra_variance + VARIANCE_EPSILON * self.total_variance)
    }
}

/// The sums and the score statistic of each column of a panel.
pub(super) struct MarginalScores {
    sums: Vec<WeightedSums>,
    scores: Vec<[f32; LANES]>,
}

impl MarginalScores {
    pub fn new(panel: &Panel, runs: &Runs, test: &ScoreTest) -> Self {
        let sums = compute_column_sums(panel, runs);
        let mut scores = vec![[0.0; LANES]; sums.len()];
        dispatch!(Level::new(), simd => {
            for (scores, sums) in scores.iter_mut().zip(&sums) {
                let [residual_sum, variance_sum] = sums.load(simd);
                test.compute_statistic(residual_sum, variance_sum).store_slice(scores);
            }
        });
        Self { sums, scores }
    }

    #[inline(always)]
    pub fn get_score(&self, column: usize) -> f32 {
        self.scores[column / LANES][column % LANES]
    }
}

/// A Boolean function that depends on both of two operands.
#[derive(Clone, Copy)]
pub(super) struct BinaryGate {
    /// And or xor.
    pub gate: Gate,
    pub negates_left: bool,
    pub negates_right: bool,
}

/// All such functions, up to complement.
pub(super) const BINARY_GATES: [BinaryGate; 5] = [
    BinaryGate { gate: Gate::And, negates_left: false, negates_right: false },
    BinaryGate { gate: Gate::And, negates_left: false, negates_right: true },
    BinaryGate { gate: Gate::And, negates_left: true, negates_right: false },
    BinaryGate { gate: Gate::And, negates_left: true, negates_right: true },
    BinaryGate { gate: Gate::Xor, negates_left: false, negates_right: false },
];

/// A subset of [`BINARY_GATES`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GateSet {
    /// The two conjunctions that do not negate the left operand.
    LeftSpecializations,
    Conjunctions,
    All,
    Xor,
}

/// Scores a pair of columns by its best gate, if that scores higher than both columns.
pub(super) struct GateScorer<'a> {
    pub test: ScoreTest,
    pub left: &'a MarginalScores,
    pub right: &'a MarginalScores,
    pub gate_set: GateSet,
}

impl GateScorer<'_> {
    /// The score of `pair` under each of [`BINARY_GATES`], or [`NO_SCORE`].
    pub fn score_each_gate(&self, pair: &ScoredPair) -> [f32; 5] {
        dispatch!(Level::new(), simd => {
            let [residual_sum, variance_sum] = pair.joint_sums;
            let joint_sums = [f32x16::splat(simd, residual_sum), f32x16::splat(simd, variance_sum)];
            let (scores, min_scores) = self.score_gates(simd, pair.left, pair.right / LANES, joint_sums);
            let lane = pair.right % LANES;
            scores.map(|scores| if scores[lane] > min_scores[lane] { scores[lane] } else { NO_SCORE })
        })
    }

    /// For column `left` and each column of `right_group`: the scores of [`BINARY_GATES`], and the score
    /// that they must exceed. `both` has the sums of residuals and variances where both columns are true.
    #[inline(always)]
    fn score_gates<S: Simd>(
        &self,
        simd: S,
        left: usize,
        right_group: usize,
        both: [f32x16<S>; 2],
    ) -> ([f32x16<S>; 5], f32x16<S>) {
        let left_sums = WeightedSums::get_column(&self.left.sums, left);
        let right_sums = self.right.sums[right_group].load(simd);
        let only_left =
            [f32x16::splat(simd, left_sums[0]) - both[0], f32x16::splat(simd, left_sums[1]) - both[1]];
        let only_right = [right_sums[0] - both[0], right_sums[1] - both[1]];
        let mut scores = [f32x16::splat(simd, NO_SCORE); 5];
        if self.gate_set != GateSet::Xor {
            scores[0] = self.test.compute_statistic(both[0], both[1]);
            scores[1] = self.test.compute_statistic(only_left[0], only_left[1]);
        }
        if matches!(self.gate_set, GateSet::Conjunctions | GateSet::All) {
            scores[2] = self.test.compute_statistic(only_right[0], only_right[1]);
            scores[3] =
                self.test.compute_statistic(only_right[0] + left_sums[0], only_right[1] + left_sums[1]);
        }
        if matches!(self.gate_set, GateSet::Xor | GateSet::All) {
            scores[4] =
                self.test.compute_statistic(only_left[0] + only_right[0], only_left[1] + only_right[1])
                    - PARAMETERS.penalty.xor_cost as f32;
        }
        let parent_scores =
            f32x16::from_slice(simd, &self.right.scores[right_group]).max(self.left.get_score(left));
        (scores, parent_scores * PARAMETERS.beam.min_parent_ratio + PARAMETERS.beam.min_parent_margin)
    }
}

/// The kernel in `crates/cuda/kernels/score_filter.cu` repeats the operations of `score_gates` in order.
impl GpuPairScore for GateScorer<'_> {
    fn create_filter(&self) -> Filter {
        Filter::Gate(GateScore {
            variance_offset: VARIANCE_EPSILON * self.test.total_variance,
            inverse_total_variance: self.test.inverse_total_variance,
            upper_skew: self.test.upper_skew,
            negated_lower_skew: self.test.negated_lower_skew,
            xor_cost: PARAMETERS.penalty.xor_cost as f32,
            min_parent_ratio: PARAMETERS.beam.min_parent_ratio,
            min_parent_margin: PARAMETERS.beam.min_parent_margin,
            gate_mask: match self.gate_set {
                GateSet::LeftSpecializations => 0b00011,
                GateSet::Conjunctions => 0b01111,
                GateSet::All => 0b11111,
                GateSet::Xor => 0b10000,
            },
        })
    }

    fn get_annotation(&self, column: usize) -> Annotation {
        let [residual_sum, variance_sum] = WeightedSums::get_column(&self.left.sums, column);
        [residual_sum, variance_sum, self.left.get_score(column), 0.0]
    }
}

impl PairScore for GateScorer<'_> {
    #[inline(always)]
    fn score_pairs<S: Simd>(
        &self,
        simd: S,
        left: usize,
        right_group: usize,
        both: [f32x16<S>; 2],
    ) -> f32x16<S> {
        let (scores, min_scores) = self.score_gates(simd, left, right_group, both);
        let best = scores[0].max(scores[1]).max(scores[2].max(scores[3])).max(scores[4]);
        best.simd_gt(min_scores).select(best, f32x16::splat(simd, NO_SCORE))
    }
}
