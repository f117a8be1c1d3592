//! Score tests of each column's components, one at a time, on the residuals of a model.
//!
//! They estimate cheaply whether an additive part has any evidence, and select the columns to fit.

use boolgrow_table::Values;
use rayon::prelude::*;

use super::basis::{ColumnBasis, ComponentKind};
use super::mixture::{Direction, MixturePrior, VarianceCounts};
use crate::glm::family::{Family, GlmFit};
use crate::numeric::{dot, ln};

/// The number of expectation-maximisation steps for the mixture weights.
const EM_STEP_COUNT: usize = 12;

/// The maximum number of coefficients of the additive part, whose fit takes time in their square.
const MAX_COEFFICIENT_COUNT: usize = 600;

/// The minimum number of cells in one parallel task.
const MIN_TASK_CELL_COUNT: usize = 1 << 18;

/// A column that may have a main effect.
#[derive(Clone, Copy)]
pub(crate) struct AdditiveColumn<'a> {
    pub values: &'a Values,
    /// Whether its missing values may have an effect of their own.
    pub models_missingness: bool,
}

impl<'a> AdditiveColumn<'a> {
    pub(super) fn create_basis(&self, family: &dyn Family) -> Option<ColumnBasis<'a>> {
        ColumnBasis::new(self.values, family, self.models_missingness)
    }
}

/// The residuals of one linear predictor.
struct PredictorResiduals<'a> {
    values: &'a [f64],
    total: f64,
    /// The information on a function of variance 1, times the dispersion.
    unit_information: f64,
    /// The squared residuals of single observations and their total, if the tails may be heavy.
    squares: Option<(Vec<f64>, f64)>,
}

impl<'a> PredictorResiduals<'a> {
    fn new(family: &dyn Family, values: &'a [f64], variance: &[f64]) -> Self {
        let squares = family.may_have_heavy_tails().then(|| {
            let squares = square_residuals(family, values);
            let total = squares.iter().sum();
            (squares, total)
        });
        Self { values, total: values.iter().sum(), unit_information: variance.iter().sum(), squares }
    }

    /// Appends to `tests` those of the components of `basis`.
    fn test_components(
        &self,
        basis: &ColumnBasis,
        dispersion: f64,
        prior: &MixturePrior,
        tests: &mut ColumnTests,
    ) {
        let sum_by_node = |values, total| basis.row_nodes.sum_by_node(values, total, basis.node_count());
        let sums = sum_by_node(self.values, self.total);
        let square_sums = self.squares.as_ref().map(|(squares, total)| sum_by_node(squares, *total));
        for component in &basis.components {
            let test_function = |(function, variance): (&Vec<f64>, &f64)| {
                let (score, information) =
                    (dot(function, &sums) / dispersion, variance * self.unit_information / dispersion);
                // The empirical variance of the score limits what a few outliers can contribute to it.
                let squares =
                    square_sums.iter().flatten().zip(function).map(|(sum, value)| sum * value * value);
                let inflation = (squares.sum::<f64>() / (dispersion * dispersion * information)).max(1.0);
                Direction { score: score / inflation.sqrt(), information }
            };
            let directions =
                Vec::from_iter(component.functions.iter().zip(&component.variances).map(test_function));
            let start = tests.bayes_factors.len();
            tests.bayes_factors.resize(start + prior.variances.len(), 0.0);
            tests.log_divisor += prior.compute_bayes_factors(&directions, &mut tests.bayes_factors[start..]);
            tests.kinds.push(component.kind);
        }
        tests.coefficient_count += basis.function_count();
    }
}

/// Each of `residuals` squared, for one observation, times the number of observations in its row.
pub(super) fn square_residuals(family: &dyn Family, residuals: &[f64]) -> Vec<f64> {
    let mut squares = Vec::from_iter(residuals.iter().map(|residual| residual * residual));
    let weights = family.weights().unwrap_or_default().iter().cycle();
    squares.iter_mut().zip(weights).for_each(|(square, weight)| *square /= weight.max(f64::MIN_POSITIVE));
    squares
}

/// The score tests of one column, for each predictor and component.
#[derive(Default)]
struct ColumnTests {
    kinds: Vec<ComponentKind>,
    /// Each component's scaled Bayes factors, one for each variance of the prior.
    bayes_factors: Vec<f64>,
    /// The logarithm of the product of the divisors of those factors.
    log_divisor: f64,
    coefficient_count: usize,
}

/// The score tests of all columns.
pub(crate) struct Screening {
    tests: Vec<ColumnTests>,
    /// Twice the log Bayes factor of all main effects against none, if the columns were uncorrelated.
    pub evidence: f64,
}

impl Screening {
    /// Tests `columns` on the residuals of `fit`, whose scores have the given `dispersion`.
    pub(super) fn new(
        columns: &[AdditiveColumn],
        family: &dyn Family,
        fit: &GlmFit,
        dispersion: f64,
        prior: &MixturePrior,
    ) -> Self {
        let row_count = family.rows();
        let predictors = fit.residual.chunks(row_count).zip(fit.variance.chunks(row_count));
        let residuals = Vec::from_iter(
            predictors.map(|(values, variance)| PredictorResiduals::new(family, values, variance)),
        );
        let test_column = |column: &AdditiveColumn| {
            let mut tests = ColumnTests::default();
            if let Some(basis) = column.create_basis(family) {
                residuals
                    .iter()
                    .for_each(|predictor| predictor.test_components(&basis, dispersion, prior, &mut tests));
            }
            tests
        };
        let tests: Vec<_> =
            columns.par_iter().with_min_len(1 + MIN_TASK_CELL_COUNT / row_count).map(test_column).collect();
        Self { evidence: maximize_evidence(&tests, prior.clone()), tests }
    }

    /// The indices of the columns to fit, in increasing order: as many as the limit on coefficients allows,
    /// first those for which `is_required` holds, and then by decreasing evidence.
    pub fn select_columns(&self, is_required: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut indices =
            Vec::from_iter((0..self.tests.len()).filter(|&index| self.tests[index].coefficient_count > 0));
        let get_evidence = |index: usize| self.tests[index].log_divisor;
        indices.sort_by(|&left, &right| {
            is_required(right)
                .cmp(&is_required(left))
                .then(get_evidence(right).total_cmp(&get_evidence(left)))
        });
        let mut coefficient_count = 0;
        indices.retain(|&index| {
            let is_first = coefficient_count == 0;
            coefficient_count += self.tests[index].coefficient_count;
            is_first || coefficient_count <= MAX_COEFFICIENT_COUNT
        });
        indices.sort_unstable();
        indices
    }

    /// The number of components of each kind outside the columns at the sorted `indices`.
    pub(super) fn count_other_components(&self, indices: &[usize]) -> [usize; ComponentKind::COUNT] {
        let mut counts = [0; ComponentKind::COUNT];
        for (_, tests) in
            self.tests.iter().enumerate().filter(|(index, _)| indices.binary_search(index).is_err())
        {
            tests.kinds.iter().for_each(|&kind| counts[kind as usize] += 1);
        }
        counts
    }
}

/// Twice the log Bayes factor of the components in `tests`, at the estimated weights of `prior`.
fn maximize_evidence(tests: &[ColumnTests], mut prior: MixturePrior) -> f64 {
    let mut probabilities = vec![0.0; prior.variances.len()];
    let mut log_factor = 0.0;
    for step in 1..=EM_STEP_COUNT {
        let mut counts = VarianceCounts::new(&prior, [0; ComponentKind::COUNT]);
        for column in tests {
            for (&kind, factors) in column.kinds.iter().zip(column.bayes_factors.chunks(probabilities.len()))
            {
                probabilities.copy_from_slice(factors);
                let mean_factor = prior.compute_posterior(kind, &mut probabilities);
                counts.add_component(kind, &probabilities);
                if step == EM_STEP_COUNT {
                    log_factor += ln(mean_factor);
                }
            }
        }
        prior.update_weights(&counts);
    }
    2.0 * (log_factor + tests.iter().map(|column| column.log_divisor).sum::<f64>())
}
