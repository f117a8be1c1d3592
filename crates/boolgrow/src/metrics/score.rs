//! The performance of linear predictors on held-out rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::classification::compute_accuracy;
use super::concordance::{RiskObservation, compute_concordance};
use super::deviance::{compute_mean_deviance, compute_mean_squared_error, compute_variance};
use crate::glm::{Family, FamilyKind, Outcome};

/// A standard error below this multiple of the mean is rounding error, from folds whose scores are equal.
const MIN_RELATIVE_STANDARD_ERROR: f64 = 1e-12;

/// The performance on held-out rows. A metric that does not apply to the family is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Score {
    /// The deviance per observation, which for a linear model is the mean squared error. Lower is better.
    #[serde(rename = "deviance")]
    pub deviance: f64,
    /// The standard error of `deviance` over folds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "standard_error")]
    pub standard_error: Option<f64>,
    /// The area under the ROC curve of a binary response, within strata if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "auc")]
    pub auc: Option<f64>,
    /// The fraction of observations whose most probable class is the observed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "accuracy")]
    pub accuracy: Option<f64>,
    /// Harrell's concordance of survival times, within strata if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "concordance")]
    pub concordance: Option<f64>,
    /// The fraction of a linear response's variance that is explained.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "r_squared")]
    pub r_squared: Option<f64>,
}

impl Score {
    /// The score of the linear predictors `eta` on `outcome`, whose likelihood is `family`.
    ///
    /// The R² is relative to `response_variance`, and is absent without it.
    #[doc(hidden)]
    pub fn new(outcome: &Outcome, family: &dyn Family, eta: &[f64], response_variance: Option<f64>) -> Self {
        let has_predicted_classes = outcome.class_count > 0 && outcome.strata.is_none();
        let mut score = Self {
            deviance: compute_mean_deviance(family, eta),
            accuracy: has_predicted_classes.then(|| compute_accuracy(outcome, eta)),
            ..Self::default()
        };
        match (outcome.family, outcome.times.as_deref(), response_variance) {
            (FamilyKind::Binary, ..) => score.auc = compute_stratified_concordance(outcome, eta, None),
            (FamilyKind::Cox | FamilyKind::Exponential, Some(times), _) => {
                score.concordance = compute_stratified_concordance(outcome, eta, Some(times));
            }
            (.., Some(variance)) => {
                let error = compute_mean_squared_error(&outcome.values, eta, outcome.weights.as_deref());
                score.r_squared = Some(1.0 - error / variance);
            }
            _ => {}
        }
        score
    }

    /// The variance of `outcome`, if it is linear and not constant: the baseline for the R² of any subset.
    pub(crate) fn compute_response_variance(outcome: &Outcome) -> Option<f64> {
        (outcome.family == FamilyKind::Linear)
            .then(|| compute_variance(&outcome.values, outcome.weights.as_deref()))
            .filter(|&variance| variance > 0.0)
    }

    /// The mean of each metric over those of `scores` that have it, with the deviance's standard error.
    pub(crate) fn from_folds<'a>(scores: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let deviances: Vec<f64> = scores.clone().map(|score| score.deviance).collect();
        let deviance = compute_mean(deviances.iter().copied()).unwrap_or(0.0);
        let average_metric =
            |get_metric: fn(&Self) -> Option<f64>| compute_mean(scores.clone().filter_map(get_metric));
        Self {
            deviance,
            standard_error: compute_standard_error(&deviances, deviance),
            auc: average_metric(|score| score.auc),
            accuracy: average_metric(|score| score.accuracy),
            concordance: average_metric(|score| score.concordance),
            r_squared: average_metric(|score| score.r_squared),
        }
    }
}

/// The concordance of `risks` with the events of `outcome`, within its strata. Without `times`, the AUC.
fn compute_stratified_concordance(outcome: &Outcome, risks: &[f64], times: Option<&[f64]>) -> Option<f64> {
    let get_observation = |row: u32| {
        let row = row as usize;
        RiskObservation {
            risk: risks[row],
            time: times.map_or(0.0, |times| times[row]),
            is_event: outcome.values[row] > 0.0,
            weight: outcome.get_weight(row),
        }
    };
    let strata = outcome.group_rows_by_stratum().into_iter();
    compute_concordance(strata.map(|rows| rows.into_iter().map(get_observation).collect()))
}

fn compute_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The standard error of the `mean` of `values`, or `None` if there are fewer than two or it overflows.
fn compute_standard_error(values: &[f64], mean: f64) -> Option<f64> {
    let variance = compute_mean(values.iter().map(|value| (value - mean).powi(2)))?;
    let standard_error = (variance / (values.len() as f64 - 1.0)).sqrt();
    if standard_error < MIN_RELATIVE_STANDARD_ERROR * mean.abs() {
        return Some(0.0);
    }
    standard_error.is_finite().then_some(standard_error)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn average_deviances(deviances: &[f64]) -> Score {
        let scores: Vec<_> =
            deviances.iter().map(|&deviance| Score { deviance, ..Score::default() }).collect();
        Score::from_folds(scores.iter())
    }

    #[test]
    fn standard_error_is_the_sample_deviation_over_the_root_of_the_fold_count() {
        let score = average_deviances(&[1.0, 2.0, 6.0]);
        assert_eq!(score.deviance, 3.0);
        assert!((score.standard_error.unwrap() - (7.0_f64 / 3.0).sqrt()).abs() < 1e-12);
        assert_eq!(average_deviances(&[0.1; 3]).standard_error, Some(0.0));
        assert_eq!(average_deviances(&[0.1]).standard_error, None);
    }

    #[test]
    fn a_metric_is_averaged_over_the_folds_that_have_it() {
        let scores = [Some(0.5), None, Some(1.0)].map(|auc| Score { auc, ..Score::default() });
        let mean = Score::from_folds(scores.iter());
        assert_eq!((mean.auc, mean.accuracy), (Some(0.75), None));
    }

    #[test]
    fn concordance_uses_the_strata_weights_and_times_of_the_outcome() {
        let outcome = Outcome {
            family: FamilyKind::Cox,
            values: vec![1.0, 1.0, 1.0, 0.0],
            class_count: 0,
            times: Some(vec![1.0, 1.0, 2.0, 2.0]),
            strata: Some(vec![0, 1, 0, 1]),
            weights: Some(vec![3.0, 1.0, 1.0, 1.0]),
        };
        // Rows 0 and 2 are a concordant pair of weight 3, and rows 1 and 3 a discordant pair of weight 1.
        let risks = [2.0, 3.0, 1.0, 4.0];
        assert_eq!(compute_stratified_concordance(&outcome, &risks, outcome.times.as_deref()), Some(0.75));
        assert_eq!(compute_stratified_concordance(&outcome, &risks, None), Some(0.0));
    }
}
