//! The predicted classes of linear predictors, and their accuracy.

use crate::glm::Outcome;

/// The most probable class of each of `row_count` rows. A tie goes to the lowest class.
///
/// `eta` holds `row_count` linear predictors for each class after the reference class 0, whose own are 0.
pub(crate) fn get_argmax_classes(eta: &[f64], row_count: usize) -> Vec<u32> {
    (0..row_count).map(|row| get_argmax_class(eta[row..].iter().step_by(row_count))).collect()
}

/// The most probable class of one row, given the linear predictors `row_eta` of classes 1, 2, ...
fn get_argmax_class<'a>(row_eta: impl Iterator<Item = &'a f64>) -> u32 {
    let (mut best_class, mut max_eta) = (0, 0.0);
    for (class, &eta) in (1..).zip(row_eta) {
        if eta > max_eta {
            (best_class, max_eta) = (class, eta);
        }
    }
    best_class
}

/// The weighted fraction of the rows of `outcome` whose most probable class under `eta` is the observed one.
pub(super) fn compute_accuracy(outcome: &Outcome, eta: &[f64]) -> f64 {
    let (mut correct_weight, mut total_weight) = (0.0, 0.0);
    for (row, class) in get_argmax_classes(eta, outcome.row_count()).into_iter().enumerate() {
        if f64::from(class) == outcome.values[row] {
            correct_weight += outcome.get_weight(row);
        }
        total_weight += outcome.get_weight(row);
    }
    correct_weight / total_weight
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glm::FamilyKind;

    /// Four rows of three classes: the linear predictors of class 1, then those of class 2.
    const ETA: [f64; 8] = [-1.0, 2.0, 0.5, 0.0, -2.0, 2.0, 0.7, 0.0];

    #[test]
    fn argmax_breaks_ties_toward_the_lowest_class() {
        assert_eq!(get_argmax_classes(&ETA, 4), [0, 1, 2, 0]);
    }

    #[test]
    fn accuracy_is_weighted() {
        let outcome = Outcome {
            family: FamilyKind::Multiclass,
            values: vec![0.0, 2.0, 2.0, 1.0],
            class_count: 3,
            times: None,
            strata: None,
            weights: Some(vec![1.0, 2.0, 4.0, 3.0]),
        };
        assert_eq!(compute_accuracy(&outcome, &ETA), 0.5);
    }
}
