//! The distribution of the cases in a matched set, given their number.
//!
//! The probability of that number is a discrete Fourier sum over the characteristic function of a sum of
//! independent Bernoulli variables. The function decays like a Gaussian, so about twenty of its values give
//! the sum to machine precision in a set of any size, where the usual recursion takes rows × cases steps.

use std::f64::consts::TAU;

use nalgebra::Complex;

use crate::Bits;
use crate::numeric::{exp, ln};

/// The Fourier sum has this many angles, plus the number below per standard deviation of the case count. It
/// aliases counts that differ by the number of angles, and counts that far from the mean are negligible.
const BASE_ANGLE_COUNT: usize = 20;
const ANGLES_PER_STANDARD_DEVIATION: f64 = 9.0;

/// The sum stops at the angle where the characteristic function is below `e` to the minus this power.
const MAX_LOG_DECAY: f64 = 40.0;

/// The limits of the search for a centring intercept: its steps, and its error in the expected case count.
const MAX_CENTERING_STEP_COUNT: usize = 100;
const CENTERING_TOLERANCE: f64 = 0.1;

/// A stratum with both cases and controls. Other strata do not contribute to the conditional likelihood.
#[derive(Clone, Debug)]
pub(super) struct MatchedSet {
    pub rows: Vec<u32>,
    pub case_count: usize,
    pub weight: f64,
}

/// The distribution of one set's cases, as a mixture with complex weights of independent rows.
///
/// One value is loaded with one set after another, which reuses its buffers.
#[derive(Default)]
pub(super) struct CaseDistribution {
    /// The weight of each component. Their real parts sum to 1.
    component_weights: Vec<Complex<f64>>,
    /// For each component, the probability that each row is a case.
    component_probabilities: Vec<Complex<f64>>,
    case_probabilities: Vec<f64>,
}

impl CaseDistribution {
    /// The conditional probability that each row of the set is a case.
    pub fn case_probabilities(&self) -> &[f64] {
        &self.case_probabilities
    }

    /// The weight of each component, and the probability in it that each row is a case.
    pub fn iter_components(&self) -> impl Iterator<Item = (&Complex<f64>, &[Complex<f64>])> {
        self.component_weights.iter().zip(self.component_probabilities.chunks(self.case_probabilities.len()))
    }

    /// Loads a set with one case. Its distribution is the softmax `probabilities`, and has no components.
    pub fn load_single_case(&mut self, probabilities: &[f64]) {
        self.component_weights.clear();
        probabilities.clone_into(&mut self.case_probabilities);
    }

    /// Loads `set` at the linear predictors `eta`, and returns its conditional log-likelihood of `response`.
    pub fn load_multiple_cases(&mut self, set: &MatchedSet, eta: &[f64], response: &Bits) -> f64 {
        let unconditional_log_likelihood = self.load_independent_rows(set, eta, response);
        self.compute_components(set.case_count);
        unconditional_log_likelihood - ln(self.condition_on_case_count())
    }

    /// Sets the probabilities of a logistic model with a centring intercept, and returns its log-likelihood.
    fn load_independent_rows(&mut self, set: &MatchedSet, eta: &[f64], response: &Bits) -> f64 {
        // The buffer holds the linear predictors until the loop converts them.
        let values = &mut self.case_probabilities;
        values.clear();
        values.extend(set.rows.iter().map(|&row| eta[row as usize]));
        let intercept = find_centering_intercept(values, set.case_count as f64);
        let mut log_likelihood = 0.0;
        for (value, &row) in values.iter_mut().zip(&set.rows) {
            let eta = *value + intercept;
            let log_odds_against = if response.get(row as usize) { -eta } else { eta };
            log_likelihood -= log_odds_against.max(0.0) + ln(1.0 + exp(-eta.abs()));
            *value = 1.0 / (1.0 + exp(-eta));
        }
        log_likelihood
    }

    /// Sets one component for each term of the Fourier sum for the probability of `case_count` cases.
    fn compute_components(&mut self, case_count: usize) {
        self.component_weights.clear();
        self.component_probabilities.clear();
        let variance: f64 = self.case_probabilities.iter().map(|p| p * (1.0 - p)).sum();
        let sufficient_count = BASE_ANGLE_COUNT + (ANGLES_PER_STANDARD_DEVIATION * variance.sqrt()) as usize;
        // An odd number of angles avoids the zero of the characteristic function at π.
        let angle_count = (self.case_probabilities.len() + 1).min(sufficient_count) | 1;
        for index in 0..=angle_count / 2 {
            let unit_root = Complex::new(0.0, TAU * index as f64 / angle_count as f64).exp();
            if variance * (1.0 - unit_root.re) > MAX_LOG_DECAY {
                break;
            }
            let phase_angle = -TAU * (index * case_count % angle_count) as f64 / angle_count as f64;
            // Each angle except 0 also represents its complex conjugate.
            let multiplicity = if index == 0 { 1.0 } else { 2.0 };
            let mut weight = Complex::new(0.0, phase_angle).exp() * multiplicity / angle_count as f64;
            for &p in &self.case_probabilities {
                let factor = unit_root * p + (1.0 - p);
                weight *= factor;
                self.component_probabilities.push(unit_root * p / factor);
            }
            self.component_weights.push(weight);
        }
    }

    /// Normalises the components, sets the conditional probabilities, and returns the normalising constant:
    /// the unconditional probability of the case count.
    fn condition_on_case_count(&mut self) -> f64 {
        let total = self.component_weights.iter().map(|weight| weight.re).sum::<f64>().max(f64::MIN_POSITIVE);
        self.case_probabilities.fill(0.0);
        let components = self.component_probabilities.chunks(self.case_probabilities.len());
        for (weight, probabilities) in self.component_weights.iter_mut().zip(components) {
            *weight /= total;
            for (marginal, probability) in self.case_probabilities.iter_mut().zip(probabilities) {
                *marginal += (*weight * probability).re;
            }
        }
        total
    }
}

/// An intercept at which rows with the linear predictors `eta` expect about `case_count` cases, so that the
/// probability of that count is large. It uses Newton's method, safeguarded by bisection.
fn find_centering_intercept(eta: &[f64], case_count: f64) -> f64 {
    let row_count = eta.len() as f64;
    let log_odds = ln(case_count / (row_count - case_count));
    let (mut lower, mut upper) = (f64::MAX, f64::MIN);
    for eta in eta {
        (lower, upper) = (lower.min(log_odds - eta), upper.max(log_odds - eta));
    }
    let mut intercept = log_odds - eta.iter().sum::<f64>() / row_count;
    for _ in 0..MAX_CENTERING_STEP_COUNT {
        let (mut excess, mut variance) = (-case_count, 0.0);
        for eta in eta {
            let probability = 1.0 / (1.0 + exp(-eta - intercept));
            excess += probability;
            variance += probability * (1.0 - probability);
        }
        if excess.abs() < CENTERING_TOLERANCE {
            break;
        }
        if excess > 0.0 {
            upper = intercept;
        } else {
            lower = intercept;
        }
        let next = intercept - excess / variance;
        intercept = if lower < next && next < upper { next } else { (lower + upper) / 2.0 };
    }
    intercept
}
