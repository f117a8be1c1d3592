//! The prior of the additive model: a mixture of centred normal distributions on a grid of variances.
//!
//! The first variance is 0. The mixture weights are estimated by expectation-maximisation, separately for
//! each kind of component, which is known as adaptive shrinkage.

use super::basis::ComponentKind;
use crate::numeric::{exp, find_max, ln};

/// The largest prior variance of a component, as a multiple of the null model's dispersion.
const MAX_RELATIVE_VARIANCE: f64 = 16.0;

/// The ratio of neighbouring variances in the grid.
const GRID_RATIO: f64 = 4.0;

/// The grid ends where the variance times the information is below this, since smaller effects equal none.
const MIN_SIGNAL_TO_NOISE_RATIO: f64 = 0.2;

const MAX_GRID_LENGTH: usize = 24;

/// The number of fictitious components, spread evenly over the grid, that keep every weight positive.
const PSEUDO_COUNT: f64 = 0.5;

/// The initial weight of the variance 0.
const INITIAL_NULL_WEIGHT: f64 = 0.5;

/// One uncorrelated direction of a component's likelihood `score · β − information · β² / 2`.
#[derive(Clone, Copy)]
pub(super) struct Direction {
    pub score: f64,
    pub information: f64,
}

/// The prior of every kind of component.
#[derive(Clone, Debug)]
pub(super) struct MixturePrior {
    pub variances: Vec<f64>,
    /// For each kind of component, the weight of each of `variances`.
    weights: [Vec<f64>; ComponentKind::COUNT],
}

/// For each kind of component, the expected number of components that have each variance.
pub(super) struct VarianceCounts([Vec<f64>; ComponentKind::COUNT]);

impl VarianceCounts {
    /// Counts `null_counts` components of each kind at the variance 0.
    pub fn new(prior: &MixturePrior, null_counts: [usize; ComponentKind::COUNT]) -> Self {
        Self(null_counts.map(|null_count| {
            let mut counts = vec![0.0; prior.variances.len()];
            counts[0] = null_count as f64;
            counts
        }))
    }

    /// Counts one component of `kind`, which has each variance with the given `probabilities`.
    pub fn add_component(&mut self, kind: ComponentKind, probabilities: &[f64]) {
        self.0[kind as usize]
            .iter_mut()
            .zip(probabilities)
            .for_each(|(count, probability)| *count += probability);
    }
}

impl MixturePrior {
    /// The prior for a response with `null_dispersion`, and `information` on a function of variance 1.
    pub fn new(null_dispersion: f64, information: f64) -> Self {
        let largest = MAX_RELATIVE_VARIANCE * null_dispersion;
        let divide = |variance: &f64| {
            Some(variance / GRID_RATIO).filter(|next| next * information > MIN_SIGNAL_TO_NOISE_RATIO)
        };
        let mut variances = vec![0.0];
        variances.extend(std::iter::successors(Some(largest), divide).take(MAX_GRID_LENGTH));
        let mut weights = vec![(1.0 - INITIAL_NULL_WEIGHT) / (variances.len() - 1) as f64; variances.len()];
        weights[0] = INITIAL_NULL_WEIGHT;
        Self { variances, weights: std::array::from_fn(|_| weights.clone()) }
    }

    /// Writes each variance's Bayes factor against 0 to `factors`, divided by the largest. Returns the
    /// logarithm of that divisor.
    pub fn compute_bayes_factors(&self, directions: &[Direction], factors: &mut [f64]) -> f64 {
        for (factor, variance) in factors.iter_mut().zip(&self.variances) {
            let compute_term = |direction: &Direction| {
                let precision_ratio = 1.0 + variance * direction.information;
                direction.score * direction.score * variance / precision_ratio - ln(precision_ratio)
            };
            *factor = directions.iter().map(compute_term).sum::<f64>() / 2.0;
        }
        let log_divisor = find_max(factors.iter().copied());
        factors.iter_mut().for_each(|factor| *factor = exp(*factor - log_divisor));
        log_divisor
    }

    /// Replaces the Bayes `factors` of a component of `kind` by the posterior probability of each variance.
    /// Returns their mean under the prior.
    pub fn compute_posterior(&self, kind: ComponentKind, factors: &mut [f64]) -> f64 {
        factors.iter_mut().zip(&self.weights[kind as usize]).for_each(|(factor, weight)| *factor *= weight);
        let mean: f64 = factors.iter().sum();
        factors.iter_mut().for_each(|factor| *factor /= mean);
        mean
    }

    /// The log prior probability that `null_counts` components of each kind all have the variance 0.
    pub fn compute_null_log_probability(&self, null_counts: [usize; ComponentKind::COUNT]) -> f64 {
        self.weights.iter().zip(null_counts).map(|(weights, count)| count as f64 * ln(weights[0])).sum()
    }

    /// The maximisation step: sets the weights in proportion to `counts`.
    pub fn update_weights(&mut self, counts: &VarianceCounts) {
        let pseudo_count = PSEUDO_COUNT / self.variances.len() as f64;
        for (weights, counts) in self.weights.iter_mut().zip(&counts.0) {
            let total = counts.iter().sum::<f64>() + PSEUDO_COUNT;
            weights
                .iter_mut()
                .zip(counts)
                .for_each(|(weight, count)| *weight = (count + pseudo_count) / total);
        }
    }
}
