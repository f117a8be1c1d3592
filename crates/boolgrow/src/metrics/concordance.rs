//! Harrell's concordance index, of which the area under the ROC curve is the case with equal times.

/// One row's predicted risk and observed outcome.
#[derive(Clone, Copy, Debug)]
pub(super) struct RiskObservation {
    pub risk: f64,
    /// The follow-up time. It is the same in every row of a binary response.
    pub time: f64,
    pub is_event: bool,
    pub weight: f64,
}

/// The weighted fraction of comparable pairs in which the event has the higher risk. Tied risks count half.
///
/// An event is comparable with each row of its stratum that has a later time, or is censored at the same
/// time. Returns `None` if `strata` have no comparable pair.
pub(super) fn compute_concordance(strata: impl IntoIterator<Item = Vec<RiskObservation>>) -> Option<f64> {
    let (mut concordant_weight, mut comparable_weight) = (0.0, 0.0);
    for mut stratum in strata {
        let mut distinct_risks: Vec<f64> = stratum.iter().map(|row| row.risk).collect();
        distinct_risks.sort_unstable_by(f64::total_cmp);
        distinct_risks.dedup();
        let get_rank = |row: &RiskObservation| distinct_risks.partition_point(|&risk| risk < row.risk);
        // In this order, each event is comparable with exactly the rows before its group of ties.
        stratum.sort_by(|a, b| b.time.total_cmp(&a.time).then(a.is_event.cmp(&b.is_event)));
        let mut weight_by_rank = FenwickTree::new(distinct_risks.len());
        for ties in stratum.chunk_by(|a, b| a.time == b.time && a.is_event == b.is_event) {
            for event in ties.iter().filter(|row| row.is_event) {
                let rank = get_rank(event);
                concordant_weight += event.weight
                    * (weight_by_rank.sum_prefix(rank) + weight_by_rank.sum_prefix(rank + 1))
                    / 2.0;
                comparable_weight += event.weight * weight_by_rank.sum_prefix(distinct_risks.len());
            }
            for row in ties {
                weight_by_rank.add(get_rank(row), row.weight);
            }
        }
    }
    (comparable_weight > 0.0).then(|| concordant_weight / comparable_weight)
}

/// An array with updates and prefix sums in logarithmic time.
struct FenwickTree {
    /// Node `i` holds the sum of the `lowest_set_bit(i)` elements that precede index `i`.
    nodes: Vec<f64>,
}

impl FenwickTree {
    /// An array of `length` zeros.
    fn new(length: usize) -> Self {
        Self { nodes: vec![0.0; length + 1] }
    }

    /// Adds `value` to the element at `index`.
    fn add(&mut self, index: usize, value: f64) {
        let mut node = index + 1;
        while node < self.nodes.len() {
            self.nodes[node] += value;
            node += node & node.wrapping_neg();
        }
    }

    /// The sum of the first `length` elements.
    fn sum_prefix(&self, length: usize) -> f64 {
        let (mut sum, mut node) = (0.0, length);
        while node > 0 {
            sum += self.nodes[node];
            node &= node - 1;
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::random::create_rng;

    fn compute_naive_concordance(strata: &[Vec<RiskObservation>]) -> f64 {
        let (mut concordant_weight, mut comparable_weight) = (0.0, 0.0);
        for stratum in strata {
            for event in stratum.iter().filter(|row| row.is_event) {
                for other in stratum {
                    if other.time > event.time || other.time == event.time && !other.is_event {
                        let credit = f64::from(event.risk > other.risk) + f64::from(event.risk >= other.risk);
                        comparable_weight += event.weight * other.weight;
                        concordant_weight += event.weight * other.weight * credit / 2.0;
                    }
                }
            }
        }
        concordant_weight / comparable_weight
    }

    #[test]
    fn concordance_matches_a_count_of_all_pairs() {
        let mut rng = create_rng(1, "test", 0);
        for time_count in [1, 12] {
            let mut strata = vec![Vec::new(); 3];
            for _ in 0..90 {
                strata[rng.random_range(0..3)].push(RiskObservation {
                    risk: f64::from(rng.random_range(0..7)),
                    time: f64::from(rng.random_range(0..time_count)),
                    is_event: rng.random(),
                    weight: f64::from(rng.random_range(0..3)) + 0.5,
                });
            }
            let expected = compute_naive_concordance(&strata);
            assert!((compute_concordance(strata).unwrap() - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn rows_of_different_strata_are_not_comparable() {
        let event = RiskObservation { risk: 1.0, time: 0.0, is_event: true, weight: 1.0 };
        let control = RiskObservation { risk: 0.0, is_event: false, ..event };
        assert_eq!(compute_concordance([vec![event, control]]), Some(1.0));
        assert_eq!(compute_concordance([vec![event], vec![control]]), None);
    }
}
