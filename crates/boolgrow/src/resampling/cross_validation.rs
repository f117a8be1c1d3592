//! Cross-validation of a whole training procedure, at each model size.

use std::collections::BTreeSet;

use serde::Serialize;

use super::evaluation::{Learner, Metrics, ScoredModel, Scorer, fit_and_score};
use super::parallel::map_with_progress;
use super::splits::Split;
use crate::execution::Observer;
use crate::glm::FamilyFactory;
use crate::metrics::Score;
use crate::preprocessing::{DroppedRowCounts, ModelFrame, Response};
use crate::{Notice, Result};

/// The held-out score of the models of one size.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SizeScore {
    /// The maximum leaf count of a logic model, or the size of a polynomial one.
    pub size: usize,
    /// The mean over folds, each with its largest model of at most this size.
    #[serde(flatten)]
    pub score: Score,
}

/// The cross-validated performance of a training procedure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The response and its family.
    #[serde(flatten)]
    pub response: Response,
    /// The number of rows that were used.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// The numbers of rows that were dropped, by cause.
    pub dropped: DroppedRowCounts,
    /// The number of folds.
    #[serde(rename = "folds")]
    pub fold_count: usize,
    /// The score at each size. The best of these is slightly optimistic, since it is itself selected.
    pub sizes: Vec<SizeScore>,
    /// The score of the model that each fold selected, which estimates the performance of a fit.
    pub chosen: Score,
    /// The score of main effects with no rule, if main effects competed with the rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main_effects_only: Option<Score>,
    /// The size that each fold selected.
    pub chosen_sizes: Vec<usize>,
    /// How the covariates and weights were interpreted.
    pub notices: Vec<Notice>,
}

/// The scores of one fold.
struct FoldScores {
    /// In order of increasing size.
    sizes: Vec<SizeScore>,
    chosen_index: usize,
}

impl FoldScores {
    fn from_scored_model<M>(scored: ScoredModel<M>) -> Self {
        let sizes = scored.predictions.sizes.iter().zip(scored.scores);
        Self {
            sizes: sizes.map(|(&(size, _), score)| SizeScore { size, score }).collect(),
            chosen_index: scored.predictions.chosen_index,
        }
    }

    /// The score of the largest model of at most `max_size`, or of the smallest model if all are larger.
    fn get_score_at_size(&self, max_size: usize) -> &Score {
        &self.sizes[self.sizes.partition_point(|entry| entry.size <= max_size).max(1) - 1].score
    }
}

/// Trains `learner` on each of the `splits` of `frame` in parallel, and averages the held-out scores.
/// The deviance is that of the family that `family_factory` creates for the test rows.
pub(crate) fn cross_validate_learner(
    learner: &impl Learner,
    frame: &ModelFrame,
    family_factory: FamilyFactory,
    splits: &[Split],
    observer: &dyn Observer,
) -> Result<CrossValidation> {
    let metrics = Metrics::from_reference(&frame.outcome);
    let folds = map_with_progress("folds", 0..splits.len(), splits.len(), observer, |index, observer| {
        let scorer =
            Scorer::new(frame.outcome.select_rows(&splits[index].test_rows), family_factory, metrics);
        fit_and_score(learner, &splits[index], &scorer, observer).map(FoldScores::from_scored_model)
    })?;
    let sizes: BTreeSet<usize> = folds.iter().flat_map(|fold| &fold.sizes).map(|entry| entry.size).collect();
    let average_folds = |size| SizeScore {
        size,
        score: Score::from_folds(folds.iter().map(|fold| fold.get_score_at_size(size))),
    };
    let chosen = folds.iter().map(|fold| &fold.sizes[fold.chosen_index]);
    Ok(CrossValidation {
        response: frame.response.clone(),
        row_count: frame.table.rows(),
        dropped: frame.dropped_rows,
        fold_count: splits.len(),
        sizes: sizes.into_iter().map(average_folds).collect(),
        chosen: Score::from_folds(chosen.clone().map(|entry| &entry.score)),
        main_effects_only: None,
        chosen_sizes: chosen.map(|entry| entry.size).collect(),
        notices: Vec::new(),
    })
}
