//! Selection of the search's penalty by cross-validation.

use super::evaluation::{Metrics, Scorer, fit_and_score};
use super::parallel::map_with_progress;
use super::single_fit::{SchemaSource, SingleFitLearner};
use super::splits::{KFold, Split};
use crate::Result;
use crate::execution::Observer;
use crate::metrics::Score;
use crate::model::{Fit, PenaltyScore, PenaltySelection};
use crate::preprocessing::TrainingData;
use crate::search::DEFAULT_MAX_LEAF_COUNT;
use crate::training::RuleSearch;

/// The multiples of the default penalty, in the order in which they are tried.
const PENALTY_FACTORS: [f64; 7] = [1.0, 0.85, 0.7, 0.55, 0.4, 0.3, 0.2];

/// A held-out loss within this of the minimum so far may be sampling error, and does not stop the
/// selection. It is in units of the loss of all rows, so that it means the same in every family.
const LOSS_TOLERANCE: f64 = 6.0;

/// The smallest decrease in loss, and increase in AUC, that count as an improvement.
const MIN_LOSS_IMPROVEMENT: f64 = 1e-6;
const MIN_AUC_IMPROVEMENT: f64 = 1e-4;

/// The AUC is the criterion once it exceeds 0.5 by this many of its null standard errors.
const MIN_AUC_Z_SCORE: f64 = 3.0;

/// The cross-validation is repeated until about this many rows have been tested, since the selection
/// from one set of folds of a small table has a high variance.
const TARGET_TEST_ROW_COUNT: usize = 1000;
const MAX_REPEAT_COUNT: usize = 4;

/// From this many columns, a slightly lower penalty admits many noise leaves, each at the cost of long
/// passes over the columns.
const MIN_WIDE_COLUMN_COUNT: usize = 1000;

/// A cap on the leaf count was not binding if every fold ends at least this far below it.
const LEAF_CAP_MARGIN: usize = 3;

/// The criteria by which penalties are compared.
#[derive(Clone, Copy)]
struct Performance {
    /// The held-out loss, scaled to all rows.
    loss: f64,
    /// The held-out AUC of a binary response if it is significantly above 0.5, and otherwise 0.
    auc: f64,
}

impl Performance {
    fn is_better_than(self, other: Self) -> bool {
        if self.auc > 0.0 || other.auc > 0.0 {
            self.auc > other.auc + MIN_AUC_IMPROVEMENT
        } else {
            self.loss < other.loss - MIN_LOSS_IMPROVEMENT
        }
    }
}

/// The cross-validation of one penalty.
struct PenaltyTrial {
    /// The regression that each fold selected.
    fits: Vec<Fit>,
    score: Score,
    performance: Performance,
}

impl PenaltyTrial {
    fn get_max_leaf_count(&self) -> usize {
        self.fits.iter().map(|fit| fit.leaf_count).max().unwrap_or(0)
    }

    fn get_mean_leaf_count(&self) -> f64 {
        self.fits.iter().map(|fit| fit.leaf_count).sum::<usize>() as f64 / self.fits.len() as f64
    }
}

/// Cross-validates penalties on fixed splits.
struct PenaltyEvaluator<'a> {
    data: &'a TrainingData<'a>,
    search: &'a RuleSearch,
    splits: Vec<Split>,
    observer: &'a dyn Observer,
}

impl PenaltyEvaluator<'_> {
    /// Searches each split with the penalty times `penalty_factor`, and at most `leaf_cap` leaves if given.
    fn run_trial(&self, penalty_factor: f64, leaf_cap: Option<usize>) -> Result<PenaltyTrial> {
        let (data, splits) = (self.data, &self.splits);
        let mut search = self.search.clone();
        search.options.max_leaves = leaf_cap.or(search.options.max_leaves);
        let learner = SingleFitLearner {
            data,
            search: &search,
            penalty_factor,
            schema_source: SchemaSource::TrainingRows,
        };
        let metrics = Metrics::from_reference(&data.frame.outcome);
        let stage = format!("folds at {penalty_factor} of the penalty");
        let folds =
            map_with_progress(&stage, 0..splits.len(), splits.len(), self.observer, |index, observer| {
                let test_outcome = data.frame.outcome.select_rows(&splits[index].test_rows);
                let scorer = Scorer::new(test_outcome, data.family_factory, metrics);
                let scored = fit_and_score(&learner, &splits[index], &scorer, observer)?;
                Ok((scored.get_chosen_score(), scored.model.fit))
            })?;
        let (scores, fits): (Vec<Score>, Vec<Fit>) = folds.into_iter().unzip();
        let score = Score::from_folds(scores.iter());
        Ok(PenaltyTrial { fits, performance: self.compute_performance(&score), score })
    }

    fn compute_performance(&self, score: &Score) -> Performance {
        let family = &self.data.family;
        let case_count = self.data.frame.outcome.values.iter().filter(|&&value| value > 0.0).count() as f64;
        let control_count = self.data.row_count() as f64 - case_count;
        let null_standard_error = ((case_count.recip() + control_count.recip()) / 12.0).sqrt();
        let min_auc = 0.5 + MIN_AUC_Z_SCORE * null_standard_error;
        Performance {
            loss: family.compute_loss(score.deviance * family.observation_count()),
            auc: score.auc.filter(|&auc| auc > min_auc && family.predictor_count() == 1).unwrap_or(0.0),
        }
    }

    /// The cap on the leaf count for the penalty after that of `trial`, if the table is wide.
    fn get_next_leaf_cap(&self, trial: &PenaltyTrial) -> Option<usize> {
        let is_wide = self.data.frame.predictor_indices.len() >= MIN_WIDE_COLUMN_COUNT;
        let leaf_cap = 2 * (trial.get_max_leaf_count() + LEAF_CAP_MARGIN);
        (is_wide && leaf_cap < self.search.options.max_leaves.unwrap_or(DEFAULT_MAX_LEAF_COUNT))
            .then_some(leaf_cap)
    }
}

/// Repeats `search` inside the folds of `data`, and selects the penalty with the best held-out performance.
///
/// The criterion is the deviance, except that a binary response uses the AUC once that is significantly
/// above 0.5: the coefficients from a small table are overconfident, which raises the deviance of good
/// rules too.
///
/// The penalty is lowered only until the loss clearly rises. Below that, a search fits noise with ever
/// more leaves, and takes far longer than all the other trials. On a wide table each lower penalty is
/// therefore first tried under a cap on the leaf count, which suffices to reject it, or to score it if
/// the cap is not binding.
pub(super) fn select_penalty(
    data: &TrainingData,
    search: &RuleSearch,
    k_fold: KFold,
    observer: &dyn Observer,
) -> Result<PenaltySelection> {
    let repeat_count = (TARGET_TEST_ROW_COUNT / data.row_count()).clamp(1, MAX_REPEAT_COUNT) as u64;
    // Repeat 0 is that of a plain cross-validation.
    let repeats =
        (1..=repeat_count).map(|repeat_index| k_fold.draw_splits(&data.frame.outcome, repeat_index));
    let splits = repeats.collect::<Result<Vec<_>>>()?.concat();
    let mut selection =
        PenaltySelection { fold_count: splits.len(), penalties: Vec::new(), factor: PENALTY_FACTORS[0] };
    let evaluator = PenaltyEvaluator { data, search, splits, observer };

    let mut best = Performance { loss: f64::INFINITY, auc: 0.0 };
    let (mut min_loss, mut leaf_cap) = (f64::INFINITY, None);
    for factor in PENALTY_FACTORS {
        let is_rejected = move |trial: &PenaltyTrial| {
            !trial.performance.is_better_than(best) && trial.performance.loss > min_loss + LOSS_TOLERANCE
        };
        let mut trial = evaluator.run_trial(factor, leaf_cap)?;
        let is_cap_binding = leaf_cap.is_some_and(|cap| trial.get_max_leaf_count() + LEAF_CAP_MARGIN > cap);
        if is_cap_binding && !is_rejected(&trial) {
            trial = evaluator.run_trial(factor, None)?;
        }
        let (mean_leaf_count, score) = (trial.get_mean_leaf_count(), trial.score.clone());
        selection.penalties.push(PenaltyScore { factor, mean_leaf_count, score });
        if trial.performance.is_better_than(best) {
            (best, selection.factor) = (trial.performance, factor);
        }
        if is_rejected(&trial) || trial.fits.iter().all(|fit| fit.perfect) {
            break;
        }
        min_loss = min_loss.min(trial.performance.loss);
        leaf_cap = evaluator.get_next_leaf_cap(&trial);
    }
    Ok(selection)
}
