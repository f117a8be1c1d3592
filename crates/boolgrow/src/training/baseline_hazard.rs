//! The estimate of a Cox model's baseline hazard.

use crate::glm::{Cox, FamilyKind};
use crate::model::{BaselineHazard, LogicModel, PredictedValues, Predictor};
use crate::numeric::ln;
use crate::preprocessing::ModelFrame;
use crate::{Bits, Result};

/// A cumulative hazard with more steps than this is thinned.
const MAX_EXACT_STEP_COUNT: usize = 1000;

/// Thinning removes the steps that raise the hazard by less than this fraction, which changes no
/// survival probability by more than 0.002.
const MIN_RELATIVE_HAZARD_STEP: f64 = 0.005;

/// Efron's estimate of the cumulative baseline hazard, from the predictions of `model` on `frame`.
/// It is `None` unless the family is Cox with no strata.
pub(crate) fn estimate_baseline_hazard(
    model: &LogicModel,
    frame: &ModelFrame,
) -> Result<Option<BaselineHazard>> {
    let outcome = &frame.outcome;
    let (FamilyKind::Cox, Some(follow_up_times), None) = (outcome.family, &outcome.times, &outcome.strata)
    else {
        return Ok(None);
    };
    let PredictedValues::Numeric(relative_hazards) = model.predict(&frame.table)?.predicted else {
        return Ok(None);
    };
    let events = Bits::from_test(&outcome.values, |value| value > 0.0);
    let cox = Cox::new(follow_up_times, &events, None, outcome.weights.as_deref());
    let mut steps = cox.compute_hazard_curve(&Vec::from_iter(relative_hazards.into_iter().map(ln)));
    if steps.len() > MAX_EXACT_STEP_COUNT {
        steps.dedup_by(|(_, next), (_, kept)| *next < *kept * (1.0 + MIN_RELATIVE_HAZARD_STEP));
    }
    let (times, cumulative_hazards) = steps.into_iter().unzip();
    let max_follow_up_time = follow_up_times.iter().copied().fold(0.0, f64::max);
    Ok(Some(BaselineHazard { times, cumulative_hazards, max_follow_up_time })
        .filter(BaselineHazard::is_valid))
}
