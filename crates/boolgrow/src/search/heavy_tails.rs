//! A test of a term's gain against the empirical distribution of heavy-tailed residuals.
//!
//! The evidence is the Chernoff bound on the sum of the residuals in the direction of the change of
//! prediction. It equals the usual chi-squared statistic for normal residuals, and is far smaller when a
//! few outliers account for the gain.

use super::parameters::PARAMETERS;
use super::quadratic::{QuadraticApproximation, WorkingResiduals};
use crate::glm::{Family, GlmFit};

/// Rows are stratified by prediction in whole standard deviations, up to this many from the mean.
const MAX_STRATUM_OFFSET: usize = 4;
const STRATUM_COUNT: usize = 2 * MAX_STRATUM_OFFSET + 1;

/// A histogram has this many bins, and this many per square root of a standard deviation.
const BIN_COUNT: usize = 256;
const BINS_PER_ROOT_DEVIATION: f64 = 8.0;

/// The line search over the tilt starts at this multiple of the optimum for normal residuals, and
/// multiplies the tilt by `TILT_DECAY` at each step.
const INITIAL_TILT_RATIO: f64 = 3.0;
const TILT_DECAY: f64 = 0.75;

/// Whether the residuals of `approximation` have a heavier tail than `family` assumes.
pub(super) fn has_heavy_tails(family: &dyn Family, approximation: &QuadraticApproximation) -> bool {
    let parameters = PARAMETERS.robustness;
    let max_squared_residual = 2.0 * family.observation_count().max(2.0).ln() + parameters.outlier_margin;
    let get_weight = |row: usize| family.weights().map_or(1.0, |weights| weights[row]);
    let has_outlier = |working: &WorkingResiduals| {
        working.residuals.iter().zip(&working.variances).enumerate().any(|(row, (residual, variance))| {
            residual * residual > max_squared_residual * variance * get_weight(row)
        })
    };
    family.may_have_heavy_tails()
        && approximation.working_residuals.iter().any(|working| {
            working.skew.upper.max(working.skew.lower) > parameters.max_normal_skew || has_outlier(working)
        })
}

/// Whether `full` improves on `reduced` by `required_gain` units of chi-squared, under the null
/// distribution that resamples the residuals of `reduced` among rows of similar prediction.
///
/// The rows are stratified because the variance of a skewed response usually rises with its mean.
pub(super) fn is_gain_robust(
    reduced: &GlmFit,
    full: &GlmFit,
    weights: Option<&[f64]>,
    required_gain: f64,
) -> bool {
    let mut strata = stratify_rows(reduced, full, weights);
    if has_evidence(&mut strata, required_gain) {
        return true;
    }
    // One outlier among a term's rows can mask a shift of all its other rows.
    strata.iter_mut().for_each(Stratum::winsorize_residuals);
    has_evidence(&mut strata, required_gain + PARAMETERS.robustness.winsorizing_cost)
}

/// Rows of similar prediction.
struct Stratum {
    weights: Vec<f64>,
    /// The Pearson residuals of the reduced model.
    residuals: Vec<f64>,
    /// The change of the linear predictor from the reduced to the full model, times its information's root.
    shifts: Vec<f64>,
}

impl Stratum {
    fn with_capacity(row_count: usize) -> Self {
        let [weights, residuals, shifts] = std::array::from_fn(|_| Vec::with_capacity(row_count));
        Self { weights, residuals, shifts }
    }

    fn winsorize_residuals(&mut self) {
        let magnitudes = self.residuals.iter().map(|residual| residual.abs());
        let mean_magnitude = Moments::new(magnitudes.zip(self.weights.iter().copied())).mean;
        let limit = PARAMETERS.robustness.winsorizing_limit * mean_magnitude;
        self.residuals.iter_mut().for_each(|residual| *residual = residual.min(limit).max(-limit));
    }
}

fn stratify_rows(reduced: &GlmFit, full: &GlmFit, weights: Option<&[f64]>) -> [Stratum; STRATUM_COUNT] {
    let get_weight = |row: usize| weights.map_or(1.0, |weights| weights[row % weights.len()]);
    let Moments { mean, standard_deviation } =
        Moments::new(reduced.eta.iter().enumerate().map(|(row, &eta)| (eta, get_weight(row))));
    let inverse_width = standard_deviation.max(1e-9 * mean.abs()).max(f64::MIN_POSITIVE).recip();
    let get_stratum_index = |row: usize| {
        let offset = (reduced.eta[row] - mean) * inverse_width;
        ((offset + MAX_STRATUM_OFFSET as f64 + 0.5) as usize).min(STRATUM_COUNT - 1)
    };
    let mut row_counts = [0; STRATUM_COUNT];
    (0..reduced.eta.len()).for_each(|row| row_counts[get_stratum_index(row)] += 1);
    let mut strata = row_counts.map(Stratum::with_capacity);
    for row in (0..reduced.eta.len()).filter(|&row| reduced.variance[row] > 0.0) {
        let stratum = &mut strata[get_stratum_index(row)];
        let weight = get_weight(row);
        let scale = (reduced.variance[row] / weight).sqrt();
        stratum.weights.push(weight);
        stratum.residuals.push(reduced.residual[row] / weight / scale);
        stratum.shifts.push((full.eta[row] - reduced.eta[row]) * scale);
    }
    strata
}

/// Centres each of `strata`, and tests whether the sum of residuals times shifts is worth `required_gain`.
fn has_evidence(strata: &mut [Stratum], required_gain: f64) -> bool {
    let (mut statistic, mut variance, mut max_product) = (0.0, 0.0, 0.0_f64);
    for Stratum { weights, residuals, shifts } in
        strata.iter_mut().filter(|stratum| !stratum.weights.is_empty())
    {
        let (residual_spread, shift_spread) =
            (center_values(residuals, weights), center_values(shifts, weights));
        let rows = weights.iter().zip(&*residuals).zip(&*shifts);
        statistic += rows.map(|((weight, residual), shift)| weight * residual * shift).sum::<f64>();
        variance += weights.iter().sum::<f64>()
            * (residual_spread.standard_deviation * shift_spread.standard_deviation).powi(2);
        max_product = max_product.max(residual_spread.max_magnitude * shift_spread.max_magnitude);
    }
    if statistic.is_nan() || statistic <= 0.0 {
        return false;
    }
    // Bernstein's inequality is weaker and far cheaper, and suffices for a term that covers many rows.
    statistic * statistic / (variance + max_product * statistic / 3.0) >= required_gain
        || reaches_chernoff_bound(strata, INITIAL_TILT_RATIO * statistic / variance, statistic, required_gain)
}

/// Whether any tilt up to `initial_tilt` gives `statistic` a Chernoff bound worth `required_gain`.
fn reaches_chernoff_bound(strata: &[Stratum], initial_tilt: f64, statistic: f64, required_gain: f64) -> bool {
    let histograms = Vec::from_iter(strata.iter().map(|Stratum { weights, residuals, shifts }| {
        [residuals, shifts].map(|values| compute_histogram(values, weights))
    }));
    // The evidence is concave in the tilt, so the search ends when it stops rising.
    let (mut tilt, mut previous_evidence) = (initial_tilt, f64::MIN);
    loop {
        let cumulants = histograms.iter().flat_map(|[residuals, shifts]| {
            shifts.iter().map(move |shift| shift.weight * compute_cumulant(residuals, tilt * shift.mean))
        });
        let evidence = 2.0 * (tilt * statistic - cumulants.sum::<f64>());
        if evidence >= required_gain || evidence <= previous_evidence || !evidence.is_finite() {
            return evidence >= required_gain;
        }
        (tilt, previous_evidence) = (TILT_DECAY * tilt, evidence);
    }
}

/// The weighted mean and standard deviation of a sample.
struct Moments {
    mean: f64,
    standard_deviation: f64,
}

impl Moments {
    /// `sample` yields each value with its weight.
    fn new(sample: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let (sum, total_weight) = sample
            .clone()
            .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + weight * value, total + weight));
        let mean = sum / total_weight;
        let sum_of_squares = sample.map(|(value, weight)| weight * (value - mean).powi(2)).sum::<f64>();
        Self { mean, standard_deviation: (sum_of_squares / total_weight).sqrt() }
    }

    fn from_slices(values: &[f64], weights: &[f64]) -> Self {
        Self::new(values.iter().copied().zip(weights.iter().copied()))
    }
}

/// The spread of a centred sample.
struct Spread {
    standard_deviation: f64,
    max_magnitude: f64,
}

/// Subtracts their weighted mean from `values`.
fn center_values(values: &mut [f64], weights: &[f64]) -> Spread {
    let Moments { mean, standard_deviation } = Moments::from_slices(values, weights);
    values.iter_mut().for_each(|value| *value -= mean);
    Spread { standard_deviation, max_magnitude: values.iter().fold(0.0, |max, value| value.abs().max(max)) }
}

/// The values in one bin of a histogram.
struct HistogramBin {
    mean: f64,
    weight: f64,
}

/// The non-empty bins of the centred `values`, in increasing order. Bins widen in the tails.
fn compute_histogram(values: &[f64], weights: &[f64]) -> Vec<HistogramBin> {
    let standard_deviation = Moments::from_slices(values, weights).standard_deviation.max(f64::MIN_POSITIVE);
    let mut bins = [(0.0, 0.0); BIN_COUNT];
    for (value, weight) in values.iter().zip(weights) {
        let offset = BINS_PER_ROOT_DEVIATION * (value.abs() / standard_deviation).sqrt().copysign(*value);
        let index = ((BIN_COUNT / 2) as f64 + offset).clamp(0.0, (BIN_COUNT - 1) as f64) as usize;
        let (sum, total_weight) = &mut bins[index];
        *sum += weight * value;
        *total_weight += weight;
    }
    let occupied_bins = bins.into_iter().filter(|&(_, weight)| weight > 0.0);
    occupied_bins.map(|(sum, weight)| HistogramBin { mean: sum / weight, weight }).collect()
}

/// The cumulant generating function of `histogram`: the logarithm of the mean of `exp(tilt * x)`.
fn compute_cumulant(histogram: &[HistogramBin], tilt: f64) -> f64 {
    let max_exponent = histogram.iter().map(|bin| tilt * bin.mean).fold(f64::MIN, f64::max);
    let (sum, total_weight) = histogram.iter().fold((0.0, 0.0), |(sum, total), bin| {
        (sum + bin.weight * (tilt * bin.mean - max_exponent).exp(), total + bin.weight)
    });
    max_exponent + (sum / total_weight).ln()
}
