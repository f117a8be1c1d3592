//! ROC, calibration and Kaplan-Meier curves, as `(x, y)` points.

use super::concordance::{RiskObservation, compute_concordance};

/// The number of bins of a calibration curve, which are therefore deciles.
const CALIBRATION_BIN_COUNT: usize = 10;

/// One row of the input of a curve.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The row's predicted score or probability, or its follow-up time.
    pub value: f64,
    /// Whether the row is in the positive class, or is not censored.
    pub is_event: bool,
    /// The row's positive weight.
    pub weight: f64,
}

/// The observations that have the same value.
struct TieGroup {
    value: f64,
    event_weight: f64,
    non_event_weight: f64,
}

impl TieGroup {
    fn from_ties(ties: &[Observation]) -> Self {
        let sum_weights =
            |is_event: bool| ties.iter().filter(|row| row.is_event == is_event).map(|row| row.weight).sum();
        Self { value: ties[0].value, event_weight: sum_weights(true), non_event_weight: sum_weights(false) }
    }

    fn total_weight(&self) -> f64 {
        self.event_weight + self.non_event_weight
    }
}

/// One group for each distinct value of `observations`, in ascending order.
fn group_ties(observations: &[Observation]) -> Vec<TieGroup> {
    let mut sorted = observations.to_vec();
    sorted.sort_by(|a, b| a.value.total_cmp(&b.value));
    sorted.chunk_by(|a, b| a.value == b.value).map(TieGroup::from_ties).collect()
}

/// A receiver operating characteristic curve.
#[derive(Clone, Debug, PartialEq)]
pub struct RocCurve {
    /// The false and true positive rates at each threshold, from `(0, 0)` to `(1, 1)`.
    pub points: Vec<(f64, f64)>,
    /// The area under the curve.
    pub auc: f64,
}

impl RocCurve {
    /// The curve of `observations` whose values are scores, or `None` unless both classes occur.
    pub fn new(observations: &[Observation]) -> Option<Self> {
        let to_risk = |&Observation { value, is_event, weight }| RiskObservation {
            risk: value,
            time: 0.0,
            is_event,
            weight,
        };
        let auc = compute_concordance([observations.iter().map(to_risk).collect()])?;
        let (mut negative_weight, mut positive_weight) = (0.0, 0.0);
        let mut points = vec![(0.0, 0.0)];
        for group in group_ties(observations).iter().rev() {
            negative_weight += group.non_event_weight;
            positive_weight += group.event_weight;
            points.push((negative_weight, positive_weight));
        }
        for (x, y) in &mut points {
            *x /= negative_weight;
            *y /= positive_weight;
        }
        Some(Self { points, auc })
    }
}

/// The weighted sums over one bin of a calibration curve.
#[derive(Clone, Copy, Default)]
struct CalibrationBin {
    probability_sum: f64,
    event_weight: f64,
    total_weight: f64,
}

/// The mean predicted probability and the observed fraction of events, in each decile of `observations`.
///
/// Tied probabilities stay in one bin. With at most ten distinct probabilities, each has its own bin.
pub fn compute_calibration_curve(observations: &[Observation]) -> Vec<(f64, f64)> {
    let groups = group_ties(observations);
    let total_weight: f64 = groups.iter().map(TieGroup::total_weight).sum();
    let mut bins = [CalibrationBin::default(); CALIBRATION_BIN_COUNT];
    let mut cumulative_weight = 0.0;
    for (group_index, group) in groups.iter().enumerate() {
        let weight = group.total_weight();
        let bin_index = if groups.len() <= CALIBRATION_BIN_COUNT {
            group_index
        } else {
            (CALIBRATION_BIN_COUNT as f64 * (cumulative_weight + weight / 2.0) / total_weight) as usize
        };
        let bin = &mut bins[bin_index.min(CALIBRATION_BIN_COUNT - 1)];
        bin.probability_sum += group.value * weight;
        bin.event_weight += group.event_weight;
        bin.total_weight += weight;
        cumulative_weight += weight;
    }
    bins.iter()
        .filter(|bin| bin.total_weight > 0.0)
        .map(|bin| (bin.probability_sum / bin.total_weight, bin.event_weight / bin.total_weight))
        .collect()
}

/// The vertices of the Kaplan-Meier step function of `observations`, whose values are follow-up times.
///
/// The first is `(0, 1)`. Each distinct time then has two: the survival just before it, and at it.
pub fn compute_kaplan_meier_curve(observations: &[Observation]) -> Vec<(f64, f64)> {
    let mut weight_at_risk: f64 = observations.iter().map(|row| row.weight).sum();
    let (mut points, mut survival) = (vec![(0.0, 1.0)], 1.0);
    for group in group_ties(observations) {
        points.push((group.value, survival));
        survival *= (1.0 - group.event_weight / weight_at_risk).max(0.0);
        points.push((group.value, survival));
        weight_at_risk -= group.total_weight();
    }
    points
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::random::create_rng;

    /// The number of distinct values in [`draw_observations`], which are 0, 1, 2, ...
    const VALUE_COUNT: u32 = 15;

    fn create_observations(values: &[f64], events: &[u8]) -> Vec<Observation> {
        let rows = values.iter().zip(events);
        rows.map(|(&value, &event)| Observation { value, is_event: event == 1, weight: 1.0 }).collect()
    }

    /// Observations with tied values and unequal weights.
    fn draw_observations() -> Vec<Observation> {
        let mut rng = create_rng(1, "test", 0);
        let draw = |row: u32| Observation {
            value: f64::from(row % VALUE_COUNT),
            is_event: rng.random(),
            weight: rng.random_range(0.2..3.0),
        };
        (0..100).map(draw).collect()
    }

    fn sum_weights(observations: &[Observation], predicate: impl Fn(&Observation) -> bool) -> f64 {
        observations.iter().filter(|row| predicate(row)).map(|row| row.weight).sum()
    }

    fn assert_points_close(actual: &[(f64, f64)], expected: &[(f64, f64)]) {
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.iter().zip(expected) {
            let distance = (actual.0 - expected.0).hypot(actual.1 - expected.1);
            assert!(distance < 1e-12, "{actual:?} != {expected:?}");
        }
    }

    #[test]
    fn auc_is_the_fraction_of_concordant_pairs() {
        // Of the 3 x 3 pairs of an event and a non-event, 6 are concordant and 2 are tied.
        let observations = create_observations(&[0.1, 0.4, 0.4, 0.7, 0.7, 0.9], &[0, 0, 1, 0, 1, 1]);
        let RocCurve { points, auc } = RocCurve::new(&observations).unwrap();
        assert_eq!((auc, points.len(), points[4]), (7.0 / 9.0, 5, (1.0, 1.0)));
    }

    #[test]
    fn roc_curve_requires_both_classes() {
        assert_eq!(RocCurve::new(&create_observations(&[0.1, 0.2], &[1, 1])), None);
        assert_eq!(RocCurve::new(&create_observations(&[0.1, 0.2], &[0, 0])), None);
    }

    #[test]
    fn roc_curve_matches_a_count_at_each_threshold() {
        let observations = draw_observations();
        let compute_rate = |threshold: f64, is_event: bool| {
            sum_weights(&observations, |row| row.is_event == is_event && row.value >= threshold)
                / sum_weights(&observations, |row| row.is_event == is_event)
        };
        let expected: Vec<_> = (0..=VALUE_COUNT)
            .rev()
            .map(f64::from)
            .map(|threshold| (compute_rate(threshold, false), compute_rate(threshold, true)))
            .collect();
        let curve = RocCurve::new(&observations).unwrap();
        assert_points_close(&curve.points, &expected);
        let trapezoid_area: f64 =
            expected.windows(2).map(|ends| (ends[1].0 - ends[0].0) * (ends[0].1 + ends[1].1) / 2.0).sum();
        assert!((curve.auc - trapezoid_area).abs() < 1e-12);
    }

    #[test]
    fn calibration_has_a_bin_for_each_of_few_probabilities() {
        let observations = create_observations(&[0.25, 0.25, 0.75], &[0, 1, 1]);
        assert_eq!(compute_calibration_curve(&observations), [(0.25, 0.5), (0.75, 1.0)]);
    }

    #[test]
    fn calibration_matches_means_over_sorted_deciles() {
        let mut rng = create_rng(2, "test", 0);
        let draw = |_| Observation { value: rng.random(), is_event: rng.random(), weight: 1.0 };
        let mut observations: Vec<_> = (0..70).map(draw).collect();
        let actual = compute_calibration_curve(&observations);
        observations.sort_by(|a, b| a.value.total_cmp(&b.value));
        let mut expected = Vec::new();
        for decile in observations.chunks(7) {
            let probability_sum: f64 = decile.iter().map(|row| row.value).sum();
            expected.push((probability_sum / 7.0, sum_weights(decile, |row| row.is_event) / 7.0));
        }
        assert_points_close(&actual, &expected);
    }

    #[test]
    fn calibration_treats_weight_two_as_a_duplicated_row() {
        let (mut weighted, mut duplicated) = (Vec::new(), Vec::new());
        for row in draw_observations() {
            let copy_count = row.weight.ceil();
            weighted.push(Observation { weight: copy_count, ..row });
            duplicated.extend(vec![Observation { weight: 1.0, ..row }; copy_count as usize]);
        }
        assert_points_close(&compute_calibration_curve(&weighted), &compute_calibration_curve(&duplicated));
    }

    #[test]
    fn censored_rows_are_at_risk_at_their_censoring_time() {
        let curve =
            compute_kaplan_meier_curve(&create_observations(&[1.0, 2.0, 2.0, 3.0, 4.0], &[1, 1, 0, 1, 0]));
        let steps: Vec<_> = curve.into_iter().step_by(2).collect();
        assert_points_close(&steps, &[(0.0, 1.0), (1.0, 0.8), (2.0, 0.6), (3.0, 0.3), (4.0, 0.3)]);
    }

    #[test]
    fn kaplan_meier_matches_the_product_over_risk_sets() {
        let observations = draw_observations();
        let (mut expected, mut survival) = (vec![(0.0, 1.0)], 1.0);
        for time in (0..VALUE_COUNT).map(f64::from) {
            expected.push((time, survival));
            let event_weight = sum_weights(&observations, |row| row.is_event && row.value == time);
            survival *= 1.0 - event_weight / sum_weights(&observations, |row| row.value >= time);
            expected.push((time, survival));
        }
        assert_points_close(&compute_kaplan_meier_curve(&observations), &expected);
    }
}
