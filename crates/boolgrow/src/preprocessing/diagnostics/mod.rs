//! Checks that reject tables which could be fitted, but would give a misleading result.

mod data_errors;
mod frequency_weights;
mod leakage;

pub(super) use data_errors::{check_rare_response_values, check_sentinel_values, check_summary_row};
pub(super) use frequency_weights::check_frequency_weights;
pub(super) use leakage::{check_survival_leakage, find_follow_up_time, is_event_indicator};
