//! Permuted responses in which the covariates keep their effects, and the predictors have none.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::Bits;
use crate::glm::{Cox, FamilyKind, Outcome};
use crate::numeric::{exp, gather_rows, ln};

/// The sweeps of the Markov chain. Each proposes about two swaps for each row. Too few sweeps would
/// only make a test conservative.
const SWEEP_COUNT: usize = 16;

/// Draws permutations of a response within its strata.
pub(super) struct NullSampler<'a> {
    outcome: &'a Outcome,
    /// The rows of each stratum. A conditional scheme sorts them by their fitted values.
    strata: Vec<Vec<u32>>,
    scheme: PermutationScheme,
}

enum PermutationScheme {
    /// The rows are exchangeable, so every permutation is equally likely.
    Uniform,
    /// Freedman and Lane's: the residuals are permuted and added to the fitted values.
    FreedmanLane { fitted_values: Vec<f64> },
    /// The conditional permutation test: each permutation is drawn in proportion to its likelihood under
    /// the null model.
    Conditional(PairingLikelihood),
}

/// The part of a log-likelihood that depends on which response is paired with which row: a sum of
/// products of the response's sufficient statistics and the row's natural parameters.
struct PairingLikelihood {
    statistics: Vec<Vec<f64>>,
    natural_parameters: Vec<Vec<f64>>,
}

impl PairingLikelihood {
    /// Counts are taken as negative binomial, with a moment estimate of the dispersion, so that they
    /// keep their overdispersion.
    fn from_counts(outcome: &Outcome, eta: &[f64]) -> Self {
        let get_exposure = |row: usize| outcome.times.as_ref().map_or(1.0, |times| times[row]);
        let means: Vec<f64> = (0..outcome.row_count()).map(|row| exp(eta[row]) * get_exposure(row)).collect();
        let excess_variance: f64 =
            outcome.values.iter().zip(&means).map(|(count, mean)| (count - mean).powi(2) - count).sum();
        let dispersion = (excess_variance / means.iter().map(|mean| mean.powi(2)).sum::<f64>()).max(0.0);
        let natural_parameters = means.iter().map(|mean| ln(mean / (1.0 + dispersion * mean))).collect();
        Self { statistics: vec![outcome.values.clone()], natural_parameters: vec![natural_parameters] }
    }

    /// Survival `times` are taken to have proportional hazards, with Breslow's baseline.
    fn from_survival_times(outcome: &Outcome, times: &[f64], eta: &[f64]) -> Self {
        let events = Bits::from_test(&outcome.values, |value| value > 0.0);
        let cox = Cox::new(times, &events, outcome.strata.as_deref(), outcome.weights.as_deref());
        let max_eta = eta.iter().copied().fold(f64::MIN, f64::max);
        Self {
            statistics: vec![outcome.values.clone(), cox.compute_baseline_hazards(eta)],
            natural_parameters: vec![eta.to_vec(), eta.iter().map(|eta| -exp(eta - max_eta)).collect()],
        }
    }

    /// Classes are taken as multinomial, with the log odds `eta`.
    fn from_classes(outcome: &Outcome, eta: &[f64]) -> Self {
        let indicate_class =
            |class: usize| outcome.values.iter().map(|&value| f64::from(value == class as f64)).collect();
        Self {
            statistics: (1..outcome.class_count).map(indicate_class).collect(),
            natural_parameters: eta.chunks(outcome.row_count()).map(<[f64]>::to_vec).collect(),
        }
    }

    /// Runs a Markov chain of pairwise swaps, with Barker's acceptance rule, on `source_rows`: the rows
    /// from which `rows` take their responses.
    ///
    /// The distance to a partner is drawn at every scale, since under a strong covariate only rows with
    /// similar fitted values can swap.
    fn run_swap_chain(&self, rows: &[u32], source_rows: &mut [u32], rng: &mut impl Rng) {
        let row_count = rows.len();
        if row_count < 2 {
            return;
        }
        let scale_count = row_count.ilog2() + 1;
        for _ in 0..SWEEP_COUNT {
            for first in 0..row_count {
                let max_distance =
                    (row_count - 1) >> if rng.random() { 0 } else { rng.random_range(0..scale_count) };
                let second =
                    (first + 1 + rng.random_range(0..max_distance.max(1) as u32) as usize) % row_count;
                let get_difference = |values: &[f64], rows: &[u32]| {
                    values[rows[first] as usize] - values[rows[second] as usize]
                };
                let log_likelihood_decrease: f64 = (self.statistics.iter().zip(&self.natural_parameters))
                    .map(|(statistic, parameter)| {
                        get_difference(statistic, source_rows) * get_difference(parameter, rows)
                    })
                    .sum();
                if rng.random::<f64>() * (1.0 + exp(log_likelihood_decrease)) < 1.0 {
                    source_rows.swap(first, second);
                }
            }
        }
    }
}

impl<'a> NullSampler<'a> {
    /// `eta` holds the linear predictors of the null model. They matter only if it `has_covariates`, or
    /// is of counts with exposures.
    pub fn new(outcome: &'a Outcome, eta: &[f64], has_covariates: bool) -> Self {
        let scheme = match (outcome.family, &outcome.times) {
            (FamilyKind::Poisson, times) if has_covariates || times.is_some() => {
                PermutationScheme::Conditional(PairingLikelihood::from_counts(outcome, eta))
            }
            _ if !has_covariates => PermutationScheme::Uniform,
            (FamilyKind::Linear, _) => PermutationScheme::FreedmanLane { fitted_values: eta.to_vec() },
            (FamilyKind::Cox | FamilyKind::Exponential, Some(times)) => {
                PermutationScheme::Conditional(PairingLikelihood::from_survival_times(outcome, times, eta))
            }
            _ => PermutationScheme::Conditional(PairingLikelihood::from_classes(outcome, eta)),
        };
        let mut strata = outcome.group_rows_by_stratum();
        if let PermutationScheme::Conditional(likelihood) = &scheme {
            let fitted_values = &likelihood.natural_parameters[0];
            for rows in &mut strata {
                rows.sort_by(|&left, &right| {
                    fitted_values[left as usize].total_cmp(&fitted_values[right as usize])
                });
            }
        }
        Self { outcome, strata, scheme }
    }

    /// One response under the null hypothesis. Weights and exposures stay with their rows.
    pub fn draw_outcome(&self, rng: &mut impl Rng) -> Outcome {
        let permutation = self.draw_permutation(rng);
        let mut outcome =
            Outcome { values: gather_rows(&self.outcome.values, &permutation), ..self.outcome.clone() };
        if outcome.family != FamilyKind::Poisson {
            outcome.times = outcome.times.map(|times| gather_rows(&times, &permutation));
        }
        if let PermutationScheme::FreedmanLane { fitted_values } = &self.scheme {
            for ((value, fitted), &source_row) in
                outcome.values.iter_mut().zip(fitted_values).zip(&permutation)
            {
                *value = fitted + (*value - fitted_values[source_row as usize]);
            }
        }
        outcome
    }

    /// For each row, the row of its stratum from which it takes its response.
    fn draw_permutation(&self, rng: &mut impl Rng) -> Vec<u32> {
        let mut permutation = vec![0; self.outcome.row_count()];
        for rows in &self.strata {
            let mut source_rows = rows.clone();
            match &self.scheme {
                PermutationScheme::Conditional(likelihood) => {
                    likelihood.run_swap_chain(rows, &mut source_rows, rng)
                }
                _ => source_rows.shuffle(rng),
            }
            rows.iter()
                .zip(source_rows)
                .for_each(|(&row, source_row)| permutation[row as usize] = source_row);
        }
        permutation
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glm::FamilyKind::*;
    use crate::glm::{GlmFit, build_intercept_design, create_built_in_family, estimate_coefficients};
    use crate::numeric::random::create_rng;

    /// A response of `family` that is a monotone function of `event_times`.
    fn create_outcome(family: FamilyKind, strata: Option<Vec<u32>>, event_times: &[f64]) -> Outcome {
        let to_response = |&time: &f64| match family {
            Linear => -time.ln(),
            Poisson => (2.0 / (0.1 + time)).floor(),
            Multiclass => f64::from(time < 0.5) + f64::from(time < 2.0),
            _ => f64::from(time < 1.5),
        };
        let censored_times = event_times.iter().map(|time| time.min(1.5));
        Outcome {
            family,
            values: event_times.iter().map(to_response).collect(),
            class_count: 2 * usize::from(family == Binary) + 3 * usize::from(family == Multiclass),
            times: matches!(family, Cox | Exponential).then(|| censored_times.collect()),
            strata,
            weights: None,
        }
    }

    fn fit_covariate(outcome: &Outcome, covariate: &[f64]) -> GlmFit {
        let family = create_built_in_family(outcome);
        let mut design = build_intercept_design(&*family);
        design.push(covariate.iter().copied());
        estimate_coefficients(&*family, &design).fit
    }

    #[test]
    fn preserves_covariate_effect_that_uniform_permutation_removes() {
        let rng = &mut create_rng(0, "test", 0);
        let covariate: Vec<f64> = (0..2000).map(|_| rng.random_range(-2.0..2.0)).collect();
        let event_times: Vec<f64> =
            covariate.iter().map(|value| -rng.random::<f64>().ln() / value.exp()).collect();
        let sets = Some((0..2000).map(|row| row / 5).collect::<Vec<u32>>());
        let designs = [
            (Binary, None),
            (Binary, sets.clone()),
            (Cox, sets),
            (Cox, None),
            (Exponential, None),
            (Linear, None),
            (Poisson, None),
            (Multiclass, None),
        ];
        for (family, strata) in designs {
            let outcome = create_outcome(family, strata, &event_times);
            let observed = fit_covariate(&outcome, &covariate);
            let [conditional_ratio, uniform_ratio] = [true, false].map(|has_covariates| {
                let permuted = NullSampler::new(&outcome, &observed.eta, has_covariates).draw_outcome(rng);
                assert!(permuted.values != outcome.values);
                fit_covariate(&permuted, &covariate).coefficients.last().unwrap()
                    / observed.coefficients.last().unwrap()
            });
            assert!(
                (conditional_ratio - 1.0).abs() < 0.2 && uniform_ratio.abs() < 0.2,
                "{family}: {conditional_ratio} and {uniform_ratio}"
            );
        }
    }
}
