//! Wald inference: the covariance of the coefficients, intervals and p-values.

use boolgrow_messages::TrainingError;
use nalgebra::DMatrix;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::beta::beta_reg;
use statrs::function::erf::erfc;
use statrs::function::gamma::gamma_ur;

use crate::Result;
use crate::glm::{Design, Estimate, Family, FamilyKind, GlmFit, Outcome, factor_information};
use crate::model::{CovarianceType, Inference, ScalarOrVector};
use crate::preprocessing::TrainingData;

/// The probability below the upper end of a 95% interval.
const UPPER_QUANTILE: f64 = 0.975;

/// The [`UPPER_QUANTILE`] of the standard normal distribution.
const NORMAL_CRITICAL_VALUE: f64 = 1.959_963_984_540_054;

/// From this many degrees of freedom, the normal distribution replaces Student's t.
const MIN_NORMAL_DEGREES_OF_FREEDOM: f64 = 1e7;

/// The cap on a row's leverage in the HC3 estimator, which keeps its weight finite.
const MAX_LEVERAGE: f64 = 0.9;

/// The significance level of Pearson's test for overdispersion.
const OVERDISPERSION_TEST_LEVEL: f64 = 0.05;

/// The cap on a Wald statistic, which keeps its square finite.
const MAX_WALD_STATISTIC: f64 = 1e100;

/// Whether a regression gives intervals and p-values, and under which assumptions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum InferenceMode {
    /// Point estimates only.
    None,
    /// Under the assumptions of the family.
    ModelBased,
    /// As `ModelBased`, but assuming neither a constant hazard nor a variance function for counts.
    Robust,
}

/// A linear function of the coefficients of one linear predictor, as (design column, multiplier) pairs.
pub(super) type Contrast = [(usize, f64)];

/// The estimated sampling distribution of a regression's coefficients.
pub(super) struct WaldDistribution {
    pub covariance_type: CovarianceType,
    covariance: DMatrix<f64>,
    /// The degrees of freedom of Student's t, or `None` for the normal distribution.
    degrees_of_freedom: Option<f64>,
    /// The half-width of an interval, in standard errors.
    critical_value: f64,
}

impl WaldDistribution {
    /// The distribution of `estimate`, which is the regression on `design` under `family`. That is the family
    /// of `data`, with any offset.
    pub fn new(
        data: &TrainingData,
        family: &dyn Family,
        design: &Design,
        estimate: &Estimate,
        mode: InferenceMode,
    ) -> Result<Self> {
        let (outcome, fit) = (&data.frame.outcome, &estimate.fit);
        let is_robust = mode == InferenceMode::Robust
            && matches!(outcome.family, FamilyKind::Poisson | FamilyKind::Exponential);
        let unit_scores =
            (data.has_sampling_weights || is_robust).then(|| family.compute_unit_scores(design, fit));
        let observation_count = match &unit_scores {
            Some(scores) if data.has_sampling_weights => scores.row_count() as f64,
            _ => family.observation_count(),
        };
        let coefficient_count = design.column_count();
        let residual_df = observation_count - coefficient_count as f64;
        if residual_df < 1.0 {
            return Err(TrainingError::TooFewObservations { observation_count, coefficient_count }.into());
        }

        let inverse_information = factor_information(family, design, fit).compute_inverse();
        let (covariance_type, covariance) = match (unit_scores, outcome.family) {
            (Some(scores), _) => {
                let mut weights = vec![observation_count / residual_df; scores.row_count()];
                if !data.has_sampling_weights {
                    fill_hc3_weights(&mut weights, outcome, design, fit, &inverse_information);
                }
                let mut sandwich =
                    &inverse_information * scores.compute_gram(&weights) * &inverse_information;
                if is_robust || estimate.is_firth {
                    // A group with no event has residuals near 0, so the sandwich understates its variance.
                    sandwich.set_diagonal(&sandwich.diagonal().sup(&inverse_information.diagonal()));
                }
                (CovarianceType::Robust, sandwich)
            }
            (None, FamilyKind::Linear) => {
                let dispersion = family.estimate_dispersion(fit.deviance);
                (
                    CovarianceType::ModelBased,
                    inverse_information * dispersion * observation_count / residual_df,
                )
            }
            (None, FamilyKind::Poisson) => match estimate_overdispersion(fit, residual_df) {
                Some(dispersion) => {
                    (CovarianceType::Overdispersed(dispersion), inverse_information * dispersion)
                }
                None => (CovarianceType::ModelBased, inverse_information),
            },
            (None, _) => (CovarianceType::ModelBased, inverse_information),
        };

        let has_estimated_dispersion = outcome.family == FamilyKind::Linear
            || matches!(covariance_type, CovarianceType::Overdispersed(_));
        let degrees_of_freedom =
            (has_estimated_dispersion && residual_df < MIN_NORMAL_DEGREES_OF_FREEDOM).then_some(residual_df);
        let critical_value = compute_critical_value(degrees_of_freedom);
        Ok(Self { covariance_type, covariance, degrees_of_freedom, critical_value })
    }

    /// The standard errors, intervals and p-values of `estimates`, which are the values of `contrast`
    /// in each linear predictor.
    pub fn infer_contrast(&self, contrast: &Contrast, estimates: &[f64]) -> Inference {
        let column_count = self.covariance.nrows() / estimates.len();
        let standard_error: ScalarOrVector = (0..estimates.len())
            .map(|predictor| self.compute_standard_error(contrast, predictor * column_count))
            .collect();
        let pairs = || estimates.iter().zip(standard_error.iter());
        Inference {
            lower: pairs().map(|(estimate, error)| estimate - self.critical_value * error).collect(),
            upper: pairs().map(|(estimate, error)| estimate + self.critical_value * error).collect(),
            p_value: pairs().map(|(&estimate, &error)| self.compute_p_value(estimate, error)).collect(),
            standard_error,
        }
    }

    /// The standard error of `contrast` in the linear predictor whose coefficients start at `offset`.
    fn compute_standard_error(&self, contrast: &Contrast, offset: usize) -> f64 {
        let mut variance = 0.0;
        for &(row, row_multiplier) in contrast {
            for &(column, column_multiplier) in contrast {
                variance +=
                    row_multiplier * column_multiplier * self.covariance[(offset + row, offset + column)];
            }
        }
        variance.max(0.0).sqrt()
    }

    /// The two-sided p-value of `estimate` against 0.
    fn compute_p_value(&self, estimate: f64, standard_error: f64) -> f64 {
        let statistic = (estimate / standard_error.max(f64::MIN_POSITIVE)).abs().min(MAX_WALD_STATISTIC);
        let p_value = match self.degrees_of_freedom {
            Some(df) => beta_reg(df / 2.0, 0.5, df / (df + statistic * statistic)),
            None => erfc(statistic * std::f64::consts::FRAC_1_SQRT_2),
        };
        p_value.clamp(f64::MIN_POSITIVE, 1.0)
    }
}

/// The [`UPPER_QUANTILE`] of Student's t with `degrees_of_freedom`, or else of the normal distribution.
fn compute_critical_value(degrees_of_freedom: Option<f64>) -> f64 {
    let student = degrees_of_freedom.and_then(|df| StudentsT::new(0.0, 1.0, df).ok());
    student.map_or(NORMAL_CRITICAL_VALUE, |distribution| distribution.inverse_cdf(UPPER_QUANTILE))
}

/// Sets each row's weight in the HC3 sandwich estimator, which undoes the shrinkage of its residual by
/// its leverage. A row of frequency weight `w` counts as `w` rows, each with `1 / w` of its score.
fn fill_hc3_weights(
    weights: &mut [f64],
    outcome: &Outcome,
    design: &Design,
    fit: &GlmFit,
    inverse_information: &DMatrix<f64>,
) {
    for (row, quadratic_form) in
        design.compute_quadratic_forms(inverse_information.as_view()).into_iter().enumerate()
    {
        let leverage = (quadratic_form * fit.variance[row] / outcome.get_weight(row)).min(MAX_LEVERAGE);
        weights[row] = (outcome.get_weight(row) * (1.0 - leverage).powi(2)).recip();
    }
}

/// Pearson's estimate of the dispersion of counts, if it is significantly above 1.
fn estimate_overdispersion(fit: &GlmFit, residual_df: f64) -> Option<f64> {
    let chi_squared: f64 = (fit.residual.iter().zip(&fit.variance))
        .map(|(residual, variance)| residual * residual / variance.max(f64::MIN_POSITIVE))
        .sum();
    let is_significant = chi_squared.is_finite()
        && chi_squared > residual_df
        && gamma_ur(residual_df / 2.0, chi_squared / 2.0) < OVERDISPERSION_TEST_LEVEL;
    is_significant.then_some(chi_squared / residual_df)
}
