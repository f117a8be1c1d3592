//! The vectorised search for the best feature for each kind of edit at each site of an expression.
//!
//! An edit flips its site in some rows of the care set, and gains the signed sum of their row gains. For
//! every feature, that follows from its joint sums with the site's masks.

use std::ops::{Add, Range, Sub};

use boolgrow_bits::{LANES, LEFT_BLOCK_WIDTH, WeightedSums, compute_joint_sums};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

use super::edit_sites::{EditSite, EditSites, FlipMasks};
use super::parameters::PARAMETERS;
use super::sorted_features::SortedFeatures;
use crate::rules::Gate;

/// One parallel task counts at most this many groups of features, and at most this many bits of them.
const MAX_TASK_GROUP_COUNT: usize = 32;
const MAX_TASK_BIT_COUNT: usize = 1 << 23;

/// The effect of flipping a site in a set of rows.
#[derive(Clone, Copy)]
pub(super) struct FlipSums<T> {
    /// The change of the expression's total gain.
    pub gain: T,
    /// The total weight of the rows.
    weight: T,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> FlipSums<T> {
    /// `get_mask_sums` gives the sums of the row gains and of the weights for a mask index.
    #[inline(always)]
    fn new(masks: FlipMasks, get_mask_sums: impl Fn(usize) -> [T; 2]) -> Self {
        let zero = get_mask_sums(0)[1] - get_mask_sums(0)[1];
        let [gain, weight] = match masks.entering {
            Some(mask) => get_mask_sums(mask),
            None => [zero; 2],
        };
        match masks.leaving {
            Some(mask) => {
                Self { gain: gain - get_mask_sums(mask)[0], weight: weight + get_mask_sums(mask)[1] }
            }
            None => Self { gain, weight },
        }
    }
}

/// The effect of flipping a site in all the rows of its care set in which it is false, and true.
pub(super) struct SiteTotals {
    pub false_rows: FlipSums<f32>,
    pub true_rows: FlipSums<f32>,
}

impl SiteTotals {
    /// `mask_sums` has the column sums of [`EditSites::masks`].
    pub fn new(site: &EditSite, mask_sums: &[WeightedSums]) -> Self {
        let get_mask_sums = |mask| WeightedSums::get_column(mask_sums, mask);
        Self {
            false_rows: FlipSums::new(site.false_rows, get_mask_sums),
            true_rows: FlipSums::new(site.true_rows, get_mask_sums),
        }
    }
}

/// The best literal found so far for one kind of edit.
#[derive(Clone, Copy)]
pub(super) struct ScoredLiteral {
    pub gain: f32,
    pub feature: u32,
    pub is_negated: bool,
    /// The gate that joins the literal to the site, or `None` if the literal replaces the site.
    pub gate: Option<Gate>,
}

impl ScoredLiteral {
    const NONE: Self =
        Self { gain: PARAMETERS.local_search.min_edit_gain, feature: 0, is_negated: false, gate: None };

    /// Whether any literal had more than the minimum gain.
    pub fn is_found(&self) -> bool {
        self.gain > Self::NONE.gain
    }

    /// Takes the first best of `features` if it is better. Each has a lane of `gains` and `negated_gains`.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        gains: f32x16<S>,
        negated_gains: f32x16<S>,
        gate: Option<Gate>,
        features: &Range<usize>,
    ) {
        let best_gains = gains.max(negated_gains);
        let mut lane_mask = best_gains.simd_gt(self.gain).to_bitmask() & ((1 << features.len()) - 1);
        while lane_mask != 0 {
            let lane = lane_mask.trailing_zeros() as usize;
            lane_mask &= lane_mask - 1;
            if best_gains[lane] > self.gain {
                *self = Self {
                    gain: best_gains[lane],
                    feature: (features.start + lane) as u32,
                    is_negated: negated_gains[lane] > gains[lane],
                    gate,
                };
            }
        }
    }

    fn merge(&mut self, other: Self) {
        if other.gain > self.gain {
            *self = other;
        }
    }
}

/// The best literal for each kind of edit at one site.
#[derive(Clone, Copy)]
pub(super) struct BestLiterals {
    pub replacement: ScoredLiteral,
    /// Joined by an and or an or.
    pub insertion: ScoredLiteral,
    pub xor_insertion: ScoredLiteral,
    /// The insertion that best separates the rows that gain from a flip from the others. It may flip too
    /// many rows to gain by itself, but a second insertion can correct that. Its `gain` is a contrast.
    pub lookahead_insertion: ScoredLiteral,
}

impl BestLiterals {
    const NONE: Self = Self {
        replacement: ScoredLiteral::NONE,
        insertion: ScoredLiteral::NONE,
        xor_insertion: ScoredLiteral::NONE,
        lookahead_insertion: ScoredLiteral::NONE,
    };

    fn merge(&mut self, other: Self) {
        self.replacement.merge(other.replacement);
        self.insertion.merge(other.insertion);
        self.xor_insertion.merge(other.xor_insertion);
        self.lookahead_insertion.merge(other.lookahead_insertion);
    }

    /// Scores one group of `features` at `site`. `joint_sums` has the group's sums with each mask.
    #[inline(always)]
    fn score_group<S: Simd>(
        &mut self,
        simd: S,
        site: &EditSite,
        totals: &SiteTotals,
        joint_sums: &[WeightedSums],
        features: Range<usize>,
    ) {
        // The effects of a flip where the feature is true, and its gains where the feature is false.
        let rising = FlipSums::new(
            site.false_rows,
            #[inline(always)]
            |mask| joint_sums[mask].load(simd),
        );
        let falling = FlipSums::new(
            site.true_rows,
            #[inline(always)]
            |mask| joint_sums[mask].load(simd),
        );
        let negated_rising = -rising.gain + totals.false_rows.gain;
        let negated_falling = -falling.gain + totals.true_rows.gain;

        self.replacement.update(
            rising.gain + negated_falling,
            negated_rising + falling.gain,
            None,
            &features,
        );
        self.xor_insertion.update(
            rising.gain + falling.gain,
            negated_rising + negated_falling,
            Some(Gate::Xor),
            &features,
        );
        if site.allows_or {
            let contrast = compute_contrast(rising, totals.false_rows);
            self.insertion.update(rising.gain, negated_rising, Some(Gate::Or), &features);
            self.lookahead_insertion.update(contrast, -contrast, Some(Gate::Or), &features);
        }
        if site.allows_and {
            let contrast = compute_contrast(falling, totals.true_rows);
            self.insertion.update(negated_falling, falling.gain, Some(Gate::And), &features);
            self.lookahead_insertion.update(-contrast, contrast, Some(Gate::And), &features);
        }
    }
}

/// The signed chi-squared statistic, for row gains of unit variance, of the excess gain of the rows in
/// `subset` over the other rows in `total`.
#[inline(always)]
fn compute_contrast<S: Simd>(subset: FlipSums<f32x16<S>>, total: FlipSums<f32>) -> f32x16<S> {
    let fraction = subset.weight * total.weight.max(1e-20).recip();
    let excess = subset.gain - fraction * total.gain;
    excess * excess.abs()
        / (subset.weight - subset.weight * fraction + PARAMETERS.local_search.contrast_shrinkage_rows)
}

/// The best literals at each of `sites`, whose entries of `totals` are in the same order.
pub(super) fn find_best_literals(
    sorted_features: &SortedFeatures,
    sites: &EditSites,
    totals: &[SiteTotals],
) -> Vec<BestLiterals> {
    let group_count = sorted_features.panel.group_count();
    let groups_per_task =
        (MAX_TASK_BIT_COUNT / (LANES * sorted_features.runs.position_count())).clamp(1, MAX_TASK_GROUP_COUNT);
    let run_task = |first_group: usize| {
        score_groups(
            sorted_features,
            sites,
            totals,
            first_group..group_count.min(first_group + groups_per_task),
        )
    };
    if group_count <= groups_per_task {
        return run_task(0);
    }
    let tasks = (0..group_count).into_par_iter().step_by(groups_per_task);
    tasks.map(run_task).reduce_with(merge_best_literals).unwrap_or_default()
}

/// [`find_best_literals`], among the features of `groups`.
fn score_groups(
    sorted_features: &SortedFeatures,
    sites: &EditSites,
    totals: &[SiteTotals],
    groups: Range<usize>,
) -> Vec<BestLiterals> {
    let SortedFeatures { panel, runs, .. } = sorted_features;
    let (first_group, mask_count) =
        (groups.start, sites.masks.column_count().next_multiple_of(LEFT_BLOCK_WIDTH));
    let mut joint_sums = vec![WeightedSums::default(); mask_count * groups.len()];
    compute_joint_sums(Level::new(), runs, (&sites.masks, 0..mask_count), (panel, groups), &mut joint_sums);
    let mut best_literals = vec![BestLiterals::NONE; sites.sites.len()];
    dispatch!(Level::new(), simd => {
        for ((site, totals), best) in sites.sites.iter().zip(totals).zip(&mut best_literals) {
            for (offset, joint_sums) in joint_sums.chunks(mask_count).enumerate() {
                let first_feature = (first_group + offset) * LANES;
                let features = first_feature..panel.column_count().min(first_feature + LANES);
                best.score_group(simd, site, totals, joint_sums, features);
            }
        }
    });
    best_literals
}

/// Ties go to `earlier`, so the result does not depend on the number of threads.
fn merge_best_literals(mut earlier: Vec<BestLiterals>, later: Vec<BestLiterals>) -> Vec<BestLiterals> {
    earlier.iter_mut().zip(later).for_each(|(earlier, later)| earlier.merge(later));
    earlier
}
