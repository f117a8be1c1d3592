//! The mean deviance, and the measures that derive from the squared error.

use crate::glm::{Family, Linear};

/// The cap on a mean deviance. An extreme predicted count can overflow, and sums of scores must stay finite.
const MAX_MEAN_DEVIANCE: f64 = 1e280;

/// The deviance of `family` per observation, at the linear predictors `eta`.
pub(crate) fn compute_mean_deviance(family: &dyn Family, eta: &[f64]) -> f64 {
    let deviance = family.evaluate(eta, &mut vec![0.0; eta.len()], &mut vec![0.0; eta.len()]);
    (deviance / family.observation_count()).min(MAX_MEAN_DEVIANCE)
}

/// The weighted mean squared error of `predicted` as a prediction of `observed`.
pub(super) fn compute_mean_squared_error(
    observed: &[f64],
    predicted: &[f64],
    weights: Option<&[f64]>,
) -> f64 {
    compute_mean_deviance(&Linear::new(observed, weights), predicted)
}

/// The weighted variance of `values`, whose denominator is the total weight.
pub(super) fn compute_variance(values: &[f64], weights: Option<&[f64]>) -> f64 {
    let family = Linear::new(values, weights);
    compute_mean_deviance(&family, &vec![family.get_initial_intercepts()[0]; values.len()])
}

/// The weighted coefficient of determination of `predicted`, or `None` if `observed` is constant or a sum
/// of squares overflows.
pub fn compute_r_squared(observed: &[f64], predicted: &[f64], weights: &[f64]) -> Option<f64> {
    let error = compute_mean_squared_error(observed, predicted, Some(weights));
    let variance = compute_variance(observed, Some(weights));
    (variance > 0.0 && error.max(variance) < MAX_MEAN_DEVIANCE).then(|| 1.0 - error / variance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn r_squared_matches_sums_over_duplicated_rows() {
        let actual = compute_r_squared(&[1.0, 2.0, 7.0], &[1.5, 3.0, 5.0], &[2.0, 1.0, 1.0]).unwrap();
        let (observed, predicted) = ([1.0, 1.0, 2.0, 7.0_f64], [1.5, 1.5, 3.0, 5.0]);
        let mean = observed.iter().sum::<f64>() / 4.0;
        let residual_sum: f64 = observed.iter().zip(predicted).map(|(y, fitted)| (y - fitted).powi(2)).sum();
        let total_sum: f64 = observed.iter().map(|y| (y - mean).powi(2)).sum();
        assert!((actual - (1.0 - residual_sum / total_sum)).abs() < 1e-12);
    }

    #[test]
    fn r_squared_is_undefined_for_a_constant_response_or_on_overflow() {
        assert_eq!(compute_r_squared(&[3.0, 3.0], &[1.0, 2.0], &[1.0, 1.0]), None);
        assert_eq!(compute_r_squared(&[1.0, 2.0], &[1e200, 2.0], &[1.0, 1.0]), None);
    }
}
