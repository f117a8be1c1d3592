//! Multinomial logistic regression.

use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::design::Design;
use super::family::{Family, GlmFit, MIN_INTERCEPT_COUNT, has_fractional_weights};
use crate::numeric::{dot, exp, gather_rows, ln, sum_by_group};

/// The number of rows whose shift gains are computed together, so that their buffers stay in the cache.
const GAIN_BLOCK_LENGTH: usize = 4096;

/// The shift gains of more rows than this are computed in parallel.
const PARALLEL_GAIN_THRESHOLD: usize = 4 * GAIN_BLOCK_LENGTH;

/// The likelihood of a response with several classes. The first class is the reference, and each other
/// class has a linear predictor: its log odds against the reference.
#[derive(Clone, Debug)]
pub struct Multiclass {
    /// For each class except the reference, the weight of that class in each row.
    counts: Vec<Vec<f64>>,
    /// The total weight of each row.
    trials: Vec<f64>,
    is_weighted: bool,
    has_fractional_weights: bool,
    observation_count: f64,
}

impl Multiclass {
    /// The family in which `response` gives each row's class, out of `class_count >= 2`, with optional row
    /// `weights`.
    pub fn new(response: &[u32], class_count: usize, weights: Option<&[f64]>) -> Self {
        let trials = weights.map_or_else(|| vec![1.0; response.len()], <[f64]>::to_vec);
        let get_class_weights = |class: u32| {
            response
                .iter()
                .zip(&trials)
                .map(|(&observed, weight)| f64::from(observed == class) * weight)
                .collect()
        };
        Self {
            counts: (1..class_count as u32).map(get_class_weights).collect(),
            is_weighted: weights.is_some(),
            has_fractional_weights: has_fractional_weights(weights),
            observation_count: trials.iter().sum(),
            trials,
        }
    }

    /// The family whose per-row columns are those of this family after `transform`.
    fn map_columns(&self, transform: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let counts = self.counts.iter().map(|counts| transform(counts)).collect();
        let trials = transform(&self.trials);
        Self { counts, observation_count: trials.iter().sum(), trials, ..*self }
    }

    /// The probability of each class except the reference, in the layout of `eta`.
    fn compute_probabilities(&self, eta: &[f64]) -> Vec<f64> {
        let mut probabilities = vec![0.0; eta.len()];
        softmax(eta, self.rows(), &mut probabilities);
        probabilities
    }

    /// [`Family::compute_shift_gains`] for the `gains.len()` rows that start at `first_row`.
    fn compute_block_shift_gains(
        &self,
        first_row: usize,
        eta: &[f64],
        shifts: &[f64],
        signs: &[f64],
        gains: &mut [f64],
    ) {
        let (row_count, block) = (gains.len(), first_row..first_row + gains.len());
        let mut eta = Vec::from_iter(eta.chunks_exact(self.rows()).map(|eta| &eta[block.clone()])).concat();
        let mut scratch = vec![0.0; eta.len()];
        let old_log_sums = softmax(&eta, row_count, &mut scratch);
        gains.fill(0.0);
        for ((eta, counts), shift) in eta.chunks_exact_mut(row_count).zip(&self.counts).zip(shifts) {
            for ((eta, gain), (count, sign)) in
                eta.iter_mut().zip(&mut *gains).zip(counts[first_row..].iter().zip(&signs[first_row..]))
            {
                *eta += sign * shift;
                *gain += count * sign * shift;
            }
        }
        let new_log_sums = softmax(&eta, row_count, &mut scratch);
        for ((gain, trials), (old, new)) in
            gains.iter_mut().zip(&self.trials[block]).zip(old_log_sums.iter().zip(&new_log_sums))
        {
            *gain = 2.0 * (*gain - trials * (new - old));
        }
    }
}

/// Writes the probability of each class except the reference to `probabilities`, in the layout of `eta`.
/// Returns the log-sum-exp of each of the `row_count` rows: minus the log probability of the reference.
pub(crate) fn softmax(eta: &[f64], row_count: usize, probabilities: &mut [f64]) -> Vec<f64> {
    let (mut maxima, mut sums) = (vec![0.0f64; row_count], vec![0.0; row_count]);
    let stride = row_count.max(1);
    dispatch!(Level::new(), _ => {
        for eta in eta.chunks_exact(stride) {
            for (max, eta) in maxima.iter_mut().zip(eta) {
                *max = max.max(*eta);
            }
        }
        for (sum, max) in sums.iter_mut().zip(&maxima) {
            *sum = exp(-max);
        }
        for (eta, probabilities) in eta.chunks_exact(stride).zip(probabilities.chunks_exact_mut(stride)) {
            for (((probability, eta), max), sum) in probabilities.iter_mut().zip(eta).zip(&maxima).zip(&mut sums) {
                *probability = exp(eta - max);
                *sum += *probability;
            }
        }
        for probabilities in probabilities.chunks_exact_mut(stride) {
            for (probability, sum) in probabilities.iter_mut().zip(&sums) {
                *probability /= sum;
            }
        }
        for (sum, max) in sums.iter_mut().zip(&maxima) {
            *sum = max + ln(*sum);
        }
    });
    sums
}

impl Family for Multiclass {
    fn rows(&self) -> usize {
        self.trials.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        let row_count = self.rows();
        // `variance` holds the probabilities until the loop overwrites them.
        let mut half_deviance = dot(&softmax(eta, row_count, variance), &self.trials);
        for (class, counts) in self.counts.iter().enumerate() {
            let offset = class * row_count;
            half_deviance -= dot(counts, &eta[offset..][..row_count]);
            let outputs = residual[offset..].iter_mut().zip(&mut variance[offset..]);
            for ((residual, variance), (count, trials)) in outputs.zip(counts.iter().zip(&self.trials)) {
                let probability = *variance;
                *residual = count - trials * probability;
                *variance = probability * (trials * (1.0 - probability));
            }
        }
        2.0 * half_deviance
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        Box::new(self.map_columns(|values| gather_rows(values, rows)))
    }

    fn predictor_count(&self) -> usize {
        self.counts.len()
    }

    fn get_initial_intercepts(&self) -> Vec<f64> {
        let totals: Vec<f64> = self.counts.iter().map(|counts| counts.iter().sum()).collect();
        let reference_total = (self.observation_count - totals.iter().sum::<f64>()).max(MIN_INTERCEPT_COUNT);
        totals.iter().map(|total| ln(total.max(MIN_INTERCEPT_COUNT) / reference_total)).collect()
    }

    fn observation_count(&self) -> f64 {
        self.observation_count
    }

    fn weights(&self) -> Option<&[f64]> {
        self.is_weighted.then_some(&self.trials)
    }

    fn may_have_heavy_tails(&self) -> bool {
        self.has_fractional_weights
    }

    fn compute_information(&self, design: &Design, eta: &[f64], variance: &[f64]) -> DMatrix<f64> {
        let (row_count, width) = (self.rows(), design.column_count());
        let probabilities = self.compute_probabilities(eta);
        let mut information = DMatrix::zeros(width * self.predictor_count(), width * self.predictor_count());
        let mut set_block = |row_class: usize, column_class: usize, weights: &[f64]| {
            let mut block = information.view_mut((row_class * width, column_class * width), (width, width));
            block.copy_from(&design.compute_gram(weights));
        };
        let mut covariances = vec![0.0; row_count];
        for (a, probabilities_a) in probabilities.chunks_exact(row_count.max(1)).enumerate() {
            set_block(a, a, &variance[a * row_count..][..row_count]);
            for (b, probabilities_b) in probabilities.chunks_exact(row_count).enumerate().take(a) {
                for ((covariance, trials), (p_a, p_b)) in
                    covariances.iter_mut().zip(&self.trials).zip(probabilities_a.iter().zip(probabilities_b))
                {
                    *covariance = -trials * p_a * p_b;
                }
                set_block(b, a, &covariances);
            }
        }
        information.fill_lower_triangle_with_upper_triangle();
        information
    }

    fn compute_shift_gains(
        &self,
        eta: &[f64],
        _residual: &[f64],
        _variance: &[f64],
        shifts: &[f64],
        signs: &[f64],
        gains: &mut [f64],
    ) {
        let fill_block = |(block_index, gains): (usize, &mut [f64])| {
            self.compute_block_shift_gains(block_index * GAIN_BLOCK_LENGTH, eta, shifts, signs, gains);
        };
        if gains.len() > PARALLEL_GAIN_THRESHOLD {
            gains.par_chunks_mut(GAIN_BLOCK_LENGTH).enumerate().for_each(fill_block);
        } else {
            gains.chunks_mut(GAIN_BLOCK_LENGTH).enumerate().for_each(fill_block);
        }
    }

    fn aggregate_rows(&self, pattern_indices: &[u32], pattern_count: usize) -> Option<Box<dyn Family>> {
        let sums =
            self.map_columns(|values| sum_by_group(values.iter().copied(), pattern_indices, pattern_count));
        Some(Box::new(Self { is_weighted: true, ..sums }))
    }

    fn can_separate(&self) -> bool {
        true
    }

    fn compute_jeffreys_gradient(
        &self,
        design: &Design,
        fit: &GlmFit,
        covariance: &DMatrix<f64>,
    ) -> Vec<f64> {
        let (row_count, width) = (self.rows(), design.column_count());
        let probabilities = self.compute_probabilities(&fit.eta);
        // For each row, the derivatives of trace(Cov(eta) Var(response)) with respect to the probabilities.
        let mut derivatives = vec![0.0; probabilities.len()];
        for (a, derivatives) in derivatives.chunks_exact_mut(row_count.max(1)).enumerate() {
            for (b, probabilities) in probabilities.chunks_exact(row_count).enumerate() {
                let forms =
                    design.compute_quadratic_forms(covariance.view((a * width, b * width), (width, width)));
                for ((derivative, form), probability) in derivatives.iter_mut().zip(forms).zip(probabilities)
                {
                    *derivative += form * (f64::from(a == b) - 2.0 * probability);
                }
            }
        }
        // The chain rule through the softmax gives the derivatives with respect to the linear predictors.
        for row in 0..row_count {
            let indices = (row..probabilities.len()).step_by(row_count);
            let mean: f64 = indices.clone().map(|index| probabilities[index] * derivatives[index]).sum();
            for index in indices {
                derivatives[index] =
                    self.trials[row] * probabilities[index] * (derivatives[index] - mean) / 2.0;
            }
        }
        design.multiply_transposed(&derivatives)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shift_gains_equal_row_deviance_reductions_in_every_block() {
        for row_count in [GAIN_BLOCK_LENGTH + 3, PARALLEL_GAIN_THRESHOLD + 3] {
            let classes: Vec<u32> = (0..row_count as u32).map(|row| row % 7 % 3).collect();
            let weights: Vec<f64> = (0..row_count).map(|row| (1 + row % 5) as f64).collect();
            let signs: Vec<f64> = (0..row_count).map(|row| if row % 3 == 0 { -1.0 } else { 1.0 }).collect();
            let eta: Vec<f64> = (0..2 * row_count).map(|index| (index as f64).sin()).collect();
            let (shifts, mut gains) = ([0.7, -1.2], vec![f64::NAN; row_count]);
            let family = Multiclass::new(&classes, 3, Some(&weights));
            family.compute_shift_gains(&eta, &[], &[], &shifts, &signs, &mut gains);
            for row in 0..row_count {
                let compute_deviance = |sign: f64| {
                    let logits = [0.0, eta[row] + sign * shifts[0], eta[row_count + row] + sign * shifts[1]];
                    let total: f64 = logits.iter().map(|logit| logit.exp()).sum();
                    2.0 * weights[row] * (total.ln() - logits[classes[row] as usize])
                };
                let expected = compute_deviance(0.0) - compute_deviance(signs[row]);
                assert!((gains[row] - expected).abs() < 1e-9, "row {row}");
            }
        }
    }
}
