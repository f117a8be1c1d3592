//! The stored baseline hazard of a Cox model.

use boolgrow_messages::ModelError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A cumulative hazard, as a step function that is 0 before its first step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BaselineHazard {
    /// The times of the steps, in increasing order.
    #[serde(rename = "times")]
    pub times: Vec<f64>,
    /// The cumulative hazard from each of those times on.
    #[serde(rename = "hazards")]
    pub cumulative_hazards: Vec<f64>,
    /// The longest follow-up time, after which the hazard is unknown.
    #[serde(rename = "end")]
    pub max_follow_up_time: f64,
}

impl BaselineHazard {
    /// Whether each time has a hazard, and both sequences are finite, non-negative and sorted.
    pub(crate) fn is_valid(&self) -> bool {
        let is_monotone = |values: &[f64]| {
            values.is_sorted() && values.iter().all(|value| value.is_finite() && *value >= 0.0)
        };
        self.times.len() == self.cumulative_hazards.len()
            && is_monotone(&self.times)
            && is_monotone(&self.cumulative_hazards)
    }

    /// The cumulative hazard at `time`. Fails after the longest follow-up time.
    pub(super) fn get_cumulative_hazard(&self, time: f64) -> Result<f64, ModelError> {
        if time > self.max_follow_up_time {
            return Err(ModelError::TimeBeyondFollowUp { time, max_time: self.max_follow_up_time });
        }
        let step_count = self.times.partition_point(|&step_time| step_time <= time);
        Ok(self.cumulative_hazards[..step_count].last().copied().unwrap_or(0.0))
    }
}
