//! Conditional logistic regression, by the exact likelihood.
//!
//! The likelihood of a stratum is the probability of its cases, given their number.

use fearless_simd::{Level, dispatch};
use nalgebra::{Complex, DMatrix};

use super::case_distribution::{CaseDistribution, MatchedSet};
use super::design::Design;
use super::family::{Family, GlmFit, has_fractional_weights};
use super::outcome::group_rows_by_stratum;
use crate::Bits;
use crate::numeric::{exp, find_max, gather_rows, ln};

/// Most sets have one case and too few rows to fill a vector, so this many sets are evaluated together.
const SETS_PER_BATCH: usize = 256;

/// The likelihood of a binary response, given the number of cases in each stratum.
#[derive(Clone, Debug)]
pub struct Conditional {
    response: Bits,
    strata: Vec<u32>,
    weights: Option<Vec<f64>>,
    sets: Vec<MatchedSet>,
}

/// The buffers for the softmax of a batch of sets that each have one case.
#[derive(Default)]
struct SoftmaxBuffers {
    /// The probability that each row is its set's case, for one set after another.
    probabilities: Vec<f64>,
    /// The log of each set's normalising constant.
    log_sums: Vec<f64>,
}

impl Conditional {
    /// The family whose cases are the rows set in `response`, matched by `strata`. The rows of a stratum
    /// must have equal `weights`, which multiply that stratum's log-likelihood.
    pub fn new(response: &Bits, strata: &[u32], weights: Option<&[f64]>) -> Self {
        let create_set = |rows: Vec<u32>| MatchedSet {
            case_count: rows.iter().filter(|&&row| response.get(row as usize)).count(),
            weight: weights.map_or(1.0, |weights| weights[rows[0] as usize]),
            rows,
        };
        let sets = group_rows_by_stratum(strata.len(), Some(strata)).into_iter().map(create_set);
        Self {
            response: response.clone(),
            strata: strata.to_vec(),
            weights: weights.map(<[f64]>::to_vec),
            sets: sets.filter(|set| (1..set.rows.len()).contains(&set.case_count)).collect(),
        }
    }

    /// Calls `visit` with each set and its distribution at `eta`, and returns the deviance.
    fn visit_sets(&self, eta: &[f64], mut visit: impl FnMut(&MatchedSet, &CaseDistribution)) -> f64 {
        let (mut distribution, mut buffers) = (CaseDistribution::default(), SoftmaxBuffers::default());
        let mut deviance = 0.0;
        for batch in self.sets.chunks(SETS_PER_BATCH) {
            deviance = self.evaluate_single_case_sets(batch, eta, &mut buffers, deviance);
            let mut probabilities = &buffers.probabilities[..];
            for set in batch {
                if set.case_count == 1 {
                    distribution
                        .load_single_case(probabilities.split_off(..set.rows.len()).unwrap_or_default());
                } else {
                    deviance -= 2.0 * set.weight * distribution.load_multiple_cases(set, eta, &self.response);
                }
                visit(set, &distribution);
            }
        }
        deviance
    }

    /// Writes to `buffers` the softmax of `eta` in each set of `batch` that has one case. Returns `deviance`
    /// plus the deviance of those sets.
    fn evaluate_single_case_sets(
        &self,
        batch: &[MatchedSet],
        eta: &[f64],
        buffers: &mut SoftmaxBuffers,
        mut deviance: f64,
    ) -> f64 {
        let SoftmaxBuffers { probabilities, log_sums } = buffers;
        let sets = batch.iter().filter(|set| set.case_count == 1);
        probabilities.clear();
        for MatchedSet { rows, weight, .. } in sets.clone() {
            let max_eta = find_max(rows.iter().map(|&row| eta[row as usize]));
            for &row in rows {
                let shifted_eta = eta[row as usize] - max_eta;
                probabilities.push(shifted_eta);
                deviance -= 2.0 * weight * f64::from(self.response.get(row as usize)) * shifted_eta;
            }
        }
        dispatch!(Level::new(), _ => for value in probabilities.iter_mut() { *value = exp(*value) });
        let mut remaining = &mut probabilities[..];
        log_sums.clear();
        for odds in sets.clone().filter_map(|set| remaining.split_off_mut(..set.rows.len())) {
            let sum: f64 = odds.iter().sum();
            log_sums.push(sum);
            let scale = sum.recip();
            odds.iter_mut().for_each(|odds| *odds *= scale);
        }
        dispatch!(Level::new(), _ => for sum in log_sums.iter_mut() { *sum = ln(*sum) });
        deviance + 2.0 * sets.zip(&*log_sums).map(|(set, log_sum)| set.weight * log_sum).sum::<f64>()
    }

    /// The rows of `design` in the order of the sets, each minus the first row of its set, so that a column
    /// on which the sets were matched is exactly zero.
    fn sort_and_shift_rows(&self, design: &Design) -> Design {
        let row_count = self.sets.iter().map(|set| set.rows.len()).sum();
        let mut sorted = Design::with_capacity(row_count, design.column_count());
        for column in design.columns() {
            sorted.push(self.sets.iter().flat_map(|set| {
                let reference = column[set.rows[0] as usize];
                set.rows.iter().map(move |&row| column[row as usize] - reference)
            }));
        }
        sorted
    }
}

/// The terms of the covariance of the cases' column sums: `X' diag(row_weights) X - M' diag(mean_weights) M`.
///
/// By the law of total covariance, that of a set is the covariance within its mixture's components plus the
/// covariance of their means.
struct CovarianceTerms<'a> {
    /// `X`, with its rows in the order of the sets.
    design: &'a Design,
    row_weights: Vec<f64>,
    /// The columns of `M`, which has one row for each set and two for each component.
    mean_columns: Vec<Vec<f64>>,
    mean_weights: Vec<f64>,
}

impl<'a> CovarianceTerms<'a> {
    fn new(design: &'a Design) -> Self {
        Self {
            design,
            row_weights: Vec::with_capacity(design.row_count()),
            mean_columns: vec![Vec::new(); design.column_count()],
            mean_weights: Vec::new(),
        }
    }

    /// Appends the terms of the next `set`, whose cases have `distribution`.
    #[inline]
    fn add_set(&mut self, set: &MatchedSet, distribution: &CaseDistribution) {
        let rows = self.row_weights.len()..self.row_weights.len() + set.rows.len();
        let probabilities = distribution.case_probabilities();
        self.row_weights.extend(probabilities.iter().map(|probability| set.weight * probability));
        self.mean_weights.push(set.weight);
        for (means, column) in self.mean_columns.iter_mut().zip(self.design.columns()) {
            means.push(column[rows.clone()].iter().zip(probabilities).map(|(x, p)| x * p).sum());
        }
        for (weight, probabilities) in distribution.iter_components() {
            let sqrt_weight = (weight * set.weight).sqrt();
            for (row_weight, probability) in self.row_weights[rows.clone()].iter_mut().zip(probabilities) {
                *row_weight -= (sqrt_weight * probability * sqrt_weight * probability).re;
            }
            // Re(z²) = Re(z)² - Im(z)², so each complex mean is two rows with opposite signs.
            self.mean_weights.extend([-1.0, 1.0]);
            for (means, column) in self.mean_columns.iter_mut().zip(self.design.columns()) {
                let sum: Complex<f64> =
                    column[rows.clone()].iter().zip(probabilities).map(|(x, p)| p * x).sum();
                let mean = sqrt_weight * sum;
                means.extend([mean.re, mean.im]);
            }
        }
    }

    fn into_covariance(self) -> DMatrix<f64> {
        let mut means = Design::new(self.mean_weights.len());
        self.mean_columns.into_iter().for_each(|column| means.push(column));
        self.design.compute_centered_gram(&self.row_weights, &means, &self.mean_weights)
    }
}

impl Family for Conditional {
    fn rows(&self) -> usize {
        self.strata.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        residual.fill(0.0);
        variance.fill(0.0);
        self.visit_sets(eta, |set, distribution| {
            for (&row, probability) in set.rows.iter().zip(distribution.case_probabilities()) {
                let row = row as usize;
                residual[row] = set.weight * (f64::from(self.response.get(row)) - probability);
                variance[row] = set.weight * (probability * (1.0 - probability)).max(0.0);
            }
        })
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        let weights = self.weights.as_ref().map(|weights| gather_rows(weights, rows));
        Box::new(Self::new(&self.response.select(rows), &gather_rows(&self.strata, rows), weights.as_deref()))
    }

    fn get_initial_intercepts(&self) -> Vec<f64> {
        Vec::new()
    }

    fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    fn get_dependent_groups(&self) -> Option<Vec<&[u32]>> {
        Some(self.sets.iter().map(|set| &set.rows[..]).collect())
    }

    fn may_have_heavy_tails(&self) -> bool {
        has_fractional_weights(self.weights())
    }

    fn compute_information(&self, design: &Design, eta: &[f64], _variance: &[f64]) -> DMatrix<f64> {
        let sorted = self.sort_and_shift_rows(design);
        let mut terms = CovarianceTerms::new(&sorted);
        self.visit_sets(eta, |set, distribution| terms.add_set(set, distribution));
        terms.into_covariance()
    }

    fn can_separate(&self) -> bool {
        true
    }

    fn compute_unit_scores(&self, design: &Design, fit: &GlmFit) -> Design {
        let mut scores = Design::new(self.sets.len());
        for column in design.columns() {
            let get_row_score = |&row: &u32| column[row as usize] * fit.residual[row as usize];
            scores.push(self.sets.iter().map(|set| set.rows.iter().map(get_row_score).sum()));
        }
        scores
    }
}
