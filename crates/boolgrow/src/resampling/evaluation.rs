//! Training on one part of the rows and scoring on the rest.

use super::splits::Split;
use crate::Result;
use crate::execution::Observer;
use crate::glm::{Family, FamilyFactory, Outcome};
use crate::metrics::{Score, compute_mean_deviance};

/// A training procedure, together with the data that the row indices of a [`Split`] refer to.
pub(crate) trait Learner: Sync {
    type Model;

    /// Trains on the training rows of `split`.
    fn fit(&self, split: &Split, observer: &dyn Observer) -> Result<Self::Model>;

    /// Predicts the test rows of `split` with the `model` that was trained on its other rows.
    fn predict(&self, model: &Self::Model, split: &Split) -> Result<PathPredictions>;
}

/// The predictions of the test rows by models of one or more sizes.
pub(crate) struct PathPredictions {
    /// Increasing sizes, each with its linear predictors (log odds, for classes).
    pub sizes: Vec<(usize, Vec<f64>)>,
    /// The index in `sizes` of the model that the learner selected.
    pub chosen_index: usize,
}

/// Which measures a [`Score`] has.
#[derive(Clone, Copy)]
pub(super) enum Metrics {
    /// The deviance alone, which needs no sort.
    Deviance,
    /// All that suit the family, with R² relative to this variance of a linear response.
    All { response_variance: Option<f64> },
}

impl Metrics {
    /// All measures, with R² relative to the variance of `reference`.
    pub fn from_reference(reference: &Outcome) -> Self {
        Self::All { response_variance: Score::compute_response_variance(reference) }
    }
}

/// Scores linear predictors against the response of a set of test rows.
pub(super) struct Scorer {
    outcome: Outcome,
    pub family: Box<dyn Family>,
    metrics: Metrics,
}

impl Scorer {
    /// `outcome` is the response of the test rows alone.
    pub fn new(outcome: Outcome, family_factory: FamilyFactory, metrics: Metrics) -> Self {
        Self { family: family_factory(&outcome), outcome, metrics }
    }

    pub fn compute_score(&self, eta: &[f64]) -> Score {
        match self.metrics {
            Metrics::Deviance => {
                Score { deviance: compute_mean_deviance(&*self.family, eta), ..Score::default() }
            }
            Metrics::All { response_variance } => {
                Score::new(&self.outcome, &*self.family, eta, response_variance)
            }
        }
    }
}

/// A model that was trained on one split, and its performance on the test rows.
pub(super) struct ScoredModel<M> {
    pub model: M,
    pub predictions: PathPredictions,
    /// The score of each of `predictions.sizes`.
    pub scores: Vec<Score>,
}

impl<M> ScoredModel<M> {
    pub fn get_chosen_score(&self) -> Score {
        self.scores[self.predictions.chosen_index].clone()
    }
}

/// Trains `learner` on the training rows of `split`, and scores it with `scorer`, which holds the
/// response of the test rows.
pub(super) fn fit_and_score<L: Learner>(
    learner: &L,
    split: &Split,
    scorer: &Scorer,
    observer: &dyn Observer,
) -> Result<ScoredModel<L::Model>> {
    let model = learner.fit(split, observer)?;
    let predictions = learner.predict(&model, split)?;
    let scores = predictions.sizes.iter().map(|(_, eta)| scorer.compute_score(eta)).collect();
    Ok(ScoredModel { model, predictions, scores })
}
