//! The rows of a survival response in risk-set order, and cumulative sums over that order.
//!
//! A *position* indexes the rows sorted by stratum and then by descending time, with censored rows before
//! the events at the same time. A *step* is one factor of the partial likelihood under Efron's approximation
//! for ties: in each successive step of a tie, a larger fraction of its events has left the risk set.

use std::ops::Range;

use rayon::prelude::*;

use super::outcome::group_rows_by_stratum;
use crate::Bits;
use crate::execution::is_in_thread_pool;
use crate::numeric::encode_sort_key;

/// The maximum number of steps that frequency weights add to one tie. Its events then share the steps.
const MAX_EFRON_STEP_COUNT: usize = 1 << 14;

/// A stratum with more rows than this is sorted in parallel.
const PARALLEL_SORT_THRESHOLD: usize = 1 << 16;

/// A right-censored response, by row.
#[derive(Clone, Debug)]
pub(super) struct SurvivalData {
    pub times: Vec<f64>,
    pub events: Bits,
    pub strata: Option<Vec<u32>>,
    pub weights: Option<Vec<f64>>,
    /// Whether the weights count repeated rows, and therefore tied events. A subset of the rows inherits it.
    pub has_frequency_weights: bool,
}

impl SurvivalData {
    fn get_weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    fn has_event(&self, row: u32) -> bool {
        self.events.get(row as usize)
    }

    /// The key that sorts the rows of a stratum by position. Adding 0 makes -0 equal to 0.
    fn get_sort_key(&self, row: u32) -> (i64, bool) {
        (!encode_sort_key(self.times[row as usize] + 0.0), self.has_event(row))
    }
}

/// The events at one time in one stratum.
#[derive(Clone, Debug)]
pub(super) struct TiedEvents {
    /// The first position that is at risk at this time, but not at the stratum's next event.
    first_new_position: usize,
    /// The positions of the events, which are the last of the risk set.
    pub events: Range<usize>,
    pub steps: Range<usize>,
    /// Whether it is the latest event of its stratum, at which the risk set starts empty.
    starts_stratum: bool,
}

/// The positions, ties and steps of a survival response.
#[derive(Clone, Debug, Default)]
pub(super) struct EventOrder {
    /// The row at each position.
    pub rows: Vec<u32>,
    /// For each position, the first row of its stratum.
    pub reference_rows: Vec<u32>,
    /// The position of each row.
    pub positions: Vec<u32>,
    /// The weight at each position.
    pub weights: Vec<f64>,
    /// The weight at each position that has an event, and 0 at the others.
    pub event_weights: Vec<f64>,
    pub ties: Vec<TiedEvents>,
    /// For each step, the fraction of its tie that has left the risk set.
    removed_fractions: Vec<f64>,
    /// For each step, the weight of its events.
    pub step_weights: Vec<f64>,
}

impl EventOrder {
    /// Sorts the rows of `data`, and finds their ties.
    pub fn new(data: &SurvivalData) -> Self {
        let row_count = data.times.len();
        let (rows, reference_rows) = (Vec::with_capacity(row_count), Vec::with_capacity(row_count));
        let mut order = Self { rows, reference_rows, positions: vec![0; row_count], ..Self::default() };
        for mut stratum in group_rows_by_stratum(row_count, data.strata.as_deref()) {
            if stratum.len() > PARALLEL_SORT_THRESHOLD && is_in_thread_pool() {
                stratum.par_sort_by_cached_key(|&row| data.get_sort_key(row));
            } else {
                stratum.sort_by_cached_key(|&row| data.get_sort_key(row));
            }
            order.append_stratum(&stratum, data);
        }
        (0..).zip(&order.rows).for_each(|(position, &row)| order.positions[row as usize] = position);
        order.weights = order.rows.iter().map(|&row| data.get_weight(row)).collect();
        let weighted_rows = order.rows.iter().zip(&order.weights);
        order.event_weights =
            weighted_rows.map(|(&row, weight)| f64::from(data.has_event(row)) * weight).collect();
        order
    }

    /// Appends `sorted_rows`, which are one stratum of `data`, with their ties and steps.
    fn append_stratum(&mut self, sorted_rows: &[u32], data: &SurvivalData) {
        let (mut first_new_position, mut starts_stratum) = (self.rows.len(), true);
        for tied_rows in sorted_rows.chunk_by(|&a, &b| data.get_sort_key(a) == data.get_sort_key(b)) {
            let events = self.rows.len()..self.rows.len() + tied_rows.len();
            self.rows.extend(tied_rows);
            let total_weight: f64 = tied_rows.iter().map(|&row| data.get_weight(row)).sum();
            if data.has_event(tied_rows[0]) && total_weight > 0.0 {
                let step_count = if data.has_frequency_weights {
                    (total_weight as usize).min(MAX_EFRON_STEP_COUNT.max(tied_rows.len()))
                } else {
                    tied_rows.len()
                };
                let steps = self.step_count()..self.step_count() + step_count;
                self.removed_fractions.extend((0..step_count).map(|step| step as f64 / step_count as f64));
                self.step_weights.resize(steps.end, total_weight / step_count as f64);
                self.ties.push(TiedEvents { first_new_position, events, steps, starts_stratum });
                (first_new_position, starts_stratum) = (self.rows.len(), false);
            }
        }
        self.reference_rows.resize(self.rows.len(), sorted_rows.first().copied().unwrap_or(0));
    }

    /// The number of steps in all strata.
    pub fn step_count(&self) -> usize {
        self.removed_fractions.len()
    }

    /// For each step, the sum of `position_values` over the positions at risk.
    pub fn sum_over_risk_sets(&self, position_values: &[f64]) -> Vec<f64> {
        let (mut sums, mut running_sum) = (vec![0.0; self.step_count()], 0.0);
        for tie in &self.ties {
            let event_sum: f64 = position_values[tie.events.clone()].iter().sum();
            let added =
                event_sum + position_values[tie.first_new_position..tie.events.start].iter().sum::<f64>();
            running_sum = if tie.starts_stratum { added } else { running_sum + added };
            for step in tie.steps.clone() {
                sums[step] = running_sum - self.removed_fractions[step] * event_sum;
            }
        }
        sums
    }

    /// For each position, the sum of `step_values` over the steps at which it is at risk. In the steps of its
    /// own event, each value is multiplied by the fraction of the tie that remains, to the power `POWER`.
    pub fn accumulate_over_steps<const POWER: i32>(&self, step_values: &[f64]) -> Vec<f64> {
        let (mut sums, mut running_sum) = (vec![0.0; self.rows.len()], 0.0);
        for tie in self.ties.iter().rev() {
            let (mut full_sum, mut discounted_sum) = (0.0, 0.0);
            for step in tie.steps.clone() {
                full_sum += step_values[step];
                discounted_sum += step_values[step] * (1.0 - self.removed_fractions[step]).powi(POWER);
            }
            sums[tie.events.clone()].fill(running_sum + discounted_sum);
            running_sum += full_sum;
            sums[tie.first_new_position..tie.events.start].fill(running_sum);
            running_sum = if tie.starts_stratum { 0.0 } else { running_sum };
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::execution::with_threads;

    #[test]
    fn parallel_sort_orders_ties_as_sequential_sort() {
        let times: Vec<f64> = (0..PARALLEL_SORT_THRESHOLD + 5).map(|row| (row * 37 % 101) as f64).collect();
        let events: Bits = (0..times.len()).map(|row| row % 3 == 0).collect();
        let data = SurvivalData { times, events, strata: None, weights: None, has_frequency_weights: true };
        let sort_rows = || Ok::<_, Error>(EventOrder::new(&data).rows);
        assert_eq!(with_threads(Some(3), sort_rows).unwrap(), sort_rows().unwrap());
    }
}
