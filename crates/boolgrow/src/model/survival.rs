//! Survival probabilities at given times.

use boolgrow_messages::ModelError;

use super::baseline_hazard::BaselineHazard;
use super::prediction::{PredictedValues, Prediction};
use crate::glm::FamilyKind;
use crate::numeric::exp;

/// The maximum number of times in one call.
const MAX_TIME_COUNT: usize = 1000;

/// The cumulative hazard at each of `times` of a row whose predicted hazard is 1, in a model of `family`.
pub(super) fn compute_cumulative_hazards(
    family: FamilyKind,
    baseline_hazard: Option<&BaselineHazard>,
    times: &[f64],
) -> Result<Vec<f64>, ModelError> {
    if times.len() > MAX_TIME_COUNT {
        return Err(ModelError::TooManySurvivalTimes { time_count: times.len(), max_count: MAX_TIME_COUNT });
    }
    if let Some(&time) = times.iter().find(|time| !time.is_finite() || **time < 0.0) {
        return Err(ModelError::InvalidSurvivalTime { time });
    }
    match (family, baseline_hazard) {
        (FamilyKind::Exponential, _) => Ok(times.to_vec()),
        (FamilyKind::Cox, Some(baseline)) => {
            times.iter().map(|&time| baseline.get_cumulative_hazard(time)).collect()
        }
        (FamilyKind::Cox, None) => Err(ModelError::BaselineHazardMissing),
        _ => Err(ModelError::SurvivalModelRequired),
    }
}

/// Appends to `prediction`, whose values are hazards, a column of survival probabilities for each of
/// `times`. `cumulative_hazards` is the result of [`compute_cumulative_hazards`] for those times.
pub(super) fn append_survival_columns(
    prediction: &mut Prediction,
    times: &[f64],
    cumulative_hazards: &[f64],
) {
    let PredictedValues::Numeric(hazards) = &prediction.predicted else { return };
    for (time, cumulative_hazard) in times.iter().zip(cumulative_hazards) {
        let probabilities = hazards.iter().map(|hazard| exp(-hazard * cumulative_hazard));
        prediction.columns.push((format!("survival_{time}"), probabilities.collect()));
    }
}
