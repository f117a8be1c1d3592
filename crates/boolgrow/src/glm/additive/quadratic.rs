//! Variational inference for the additive model, under a quadratic approximation of the loss.
//!
//! The unpenalised coefficients (intercept, covariates and rules) are profiled out exactly. The posterior
//! of the others is approximated as independent between components, and found by coordinate ascent. No step
//! reads the rows, so many sets of rules can be compared at little cost.

use std::ops::Range;

use nalgebra::DMatrix;

use super::basis::ComponentKind;
use super::mixture::{Direction, MixturePrior, VarianceCounts};
use crate::glm::design::Design;
use crate::numeric::{Cholesky, dot, ln};

/// Coordinate ascent stops when a sweep lowers the objective by less than this.
const SWEEP_TOLERANCE: f64 = 0.02;

const MAX_SWEEP_COUNT: usize = 60;

/// The coefficients of one component for one predictor.
#[derive(Clone, Debug)]
pub(super) struct ComponentBlock {
    pub kind: ComponentKind,
    /// Its indices among the additive coefficients.
    pub range: Range<usize>,
}

/// The approximate posterior of the additive part.
#[derive(Clone, Debug)]
pub(crate) struct AdditiveEstimate {
    /// The posterior mean of each additive coefficient.
    pub(super) coefficients: Vec<f64>,
    pub(super) prior: MixturePrior,
    /// The cost of the additive part. With the loss at the posterior mean, it bounds −2 ln(marginal likelihood).
    pub(super) complexity: f64,
    /// The approximate loss plus `complexity`.
    pub objective: f64,
    /// For each predictor, the coefficients of the base design and then of the selected indicators.
    pub(super) fixed_coefficients: Vec<f64>,
}

/// The loss as `constant − 2 · linear'β + β' information β`.
///
/// For each predictor in turn, `β` holds the base design, the indicators and the additive functions.
pub(crate) struct QuadraticModel {
    pub(super) constant: f64,
    pub(super) linear: Vec<f64>,
    pub(super) information: DMatrix<f64>,
    pub(super) layout: CoefficientLayout,
    pub(super) blocks: Vec<ComponentBlock>,
    /// The number of components of each kind that screening has fixed at 0.
    pub(super) null_counts: [usize; ComponentKind::COUNT],
    /// The factor by which the scores vary more than the likelihood assumes.
    pub(super) overdispersion: f64,
    /// The prior precision of an unpenalised coefficient, which keeps it finite under separation.
    pub(super) ridge: f64,
}

/// The number of coefficients of each part, for each of `predictor_count` predictors.
#[derive(Clone, Copy)]
pub(super) struct CoefficientLayout {
    pub base_count: usize,
    pub indicator_count: usize,
    pub function_count: usize,
    pub predictor_count: usize,
}

impl CoefficientLayout {
    pub fn column_count(&self) -> usize {
        self.base_count + self.indicator_count + self.function_count
    }

    fn repeat_for_predictors(&self, columns: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
        let starts = (0..self.predictor_count).map(|predictor| predictor * self.column_count());
        starts.flat_map(|start| columns.clone().map(move |column| start + column)).collect()
    }

    /// The indices of the coefficients of the base design and of the indicators at `indicator_indices`.
    pub fn get_fixed_indices(&self, indicator_indices: &[usize]) -> Vec<usize> {
        self.repeat_for_predictors(
            (0..self.base_count).chain(indicator_indices.iter().map(|index| self.base_count + index)),
        )
    }

    pub fn get_additive_indices(&self) -> Vec<usize> {
        self.repeat_for_predictors(self.base_count + self.indicator_count..self.column_count())
    }
}

/// A [`QuadraticModel`] of the additive coefficients alone, with the others at their optimum.
struct ProfiledModel {
    constant: f64,
    linear: Vec<f64>,
    information: DMatrix<f64>,
}

/// The eigenvectors and eigenvalues of the information of one component.
struct BlockEigensystem {
    vectors: DMatrix<f64>,
    values: Vec<f64>,
}

impl BlockEigensystem {
    fn new(information: &DMatrix<f64>, range: &Range<usize>) -> Self {
        let block = information.view_range(range.clone(), range.clone());
        if range.len() == 1 {
            return Self { vectors: DMatrix::identity(1, 1), values: vec![block[(0, 0)].max(0.0)] };
        }
        let eigen = block.clone_owned().symmetric_eigen();
        Self {
            vectors: eigen.eigenvectors,
            values: eigen.eigenvalues.iter().map(|value| value.max(0.0)).collect(),
        }
    }
}

/// The state of coordinate ascent on a [`ProfiledModel`], in units of the overdispersion.
struct CoordinateAscent<'a> {
    model: &'a ProfiledModel,
    coefficients: Vec<f64>,
    /// `linear − information · coefficients`.
    gradient: Vec<f64>,
    prior: MixturePrior,
    /// Buffers for the component that is being updated.
    directions: Vec<Direction>,
    probabilities: Vec<f64>,
    means: Vec<f64>,
}

impl<'a> CoordinateAscent<'a> {
    fn new(model: &'a ProfiledModel, start: &AdditiveEstimate) -> Self {
        let rows = model.information.column_iter().zip(&model.linear);
        let gradient = rows.map(|(row, linear)| linear - dot(row.as_slice(), &start.coefficients)).collect();
        Self {
            model,
            coefficients: start.coefficients.clone(),
            gradient,
            prior: start.prior.clone(),
            directions: Vec::new(),
            probabilities: vec![0.0; start.prior.variances.len()],
            means: Vec::new(),
        }
    }

    /// Sets `block` to its posterior given the others, and returns its complexity.
    fn update_block(&mut self, block: &ComponentBlock, eigensystem: &BlockEigensystem) -> f64 {
        let (gradient, coefficients) =
            (&self.gradient[block.range.clone()], &self.coefficients[block.range.clone()]);
        self.directions.clear();
        for (vector, &information) in eigensystem.vectors.column_iter().zip(&eigensystem.values) {
            let terms = vector.iter().zip(gradient.iter().zip(coefficients));
            let score = terms
                .map(|(weight, (gradient, coefficient))| weight * (gradient + information * coefficient))
                .sum();
            self.directions.push(Direction { score, information });
        }
        let log_divisor = self.prior.compute_bayes_factors(&self.directions, &mut self.probabilities);
        let mean_factor = self.prior.compute_posterior(block.kind, &mut self.probabilities);
        let mut complexity = -2.0 * (log_divisor + ln(mean_factor));

        self.means.clear();
        self.means.resize(block.range.len(), 0.0);
        for (vector, Direction { score, information }) in
            eigensystem.vectors.column_iter().zip(&self.directions)
        {
            let shrinkages = self.probabilities.iter().zip(&self.prior.variances);
            let mean = score
                * shrinkages
                    .map(|(probability, variance)| probability * variance / (1.0 + variance * information))
                    .sum::<f64>();
            complexity += mean * (2.0 * score - information * mean);
            self.means.iter_mut().zip(&vector).for_each(|(sum, weight)| *sum += weight * mean);
        }
        for (index, &mean) in block.range.clone().zip(&self.means) {
            let change = mean - std::mem::replace(&mut self.coefficients[index], mean);
            let column = self.model.information.column(index);
            self.gradient
                .iter_mut()
                .zip(column.as_slice())
                .for_each(|(gradient, entry)| *gradient -= change * entry);
        }
        complexity
    }

    /// The change of the loss from that at zero coefficients.
    fn compute_loss_change(&self) -> f64 {
        -dot(&self.coefficients, &self.model.linear) - dot(&self.coefficients, &self.gradient)
    }
}

impl QuadraticModel {
    /// The model with the indicators at `indicator_indices`, found by coordinate ascent from `start`.
    pub fn estimate(&self, indicator_indices: &[usize], start: &AdditiveEstimate) -> AdditiveEstimate {
        let (fixed_indices, additive_indices) =
            (self.layout.get_fixed_indices(indicator_indices), self.layout.get_additive_indices());
        let factor = self.factor_fixed_information(&fixed_indices);
        let model = self.profile(&factor, &fixed_indices, &additive_indices);
        let eigensystems = Vec::from_iter(
            self.blocks.iter().map(|block| BlockEigensystem::new(&model.information, &block.range)),
        );
        let mut ascent = CoordinateAscent::new(&model, start);
        let (mut objective, mut complexity) = (f64::INFINITY, 0.0);
        for _ in 0..MAX_SWEEP_COUNT {
            let mut counts = VarianceCounts::new(&ascent.prior, self.null_counts);
            complexity = -2.0 * ascent.prior.compute_null_log_probability(self.null_counts);
            for (block, eigensystem) in self.blocks.iter().zip(&eigensystems) {
                complexity += ascent.update_block(block, eigensystem);
                counts.add_component(block.kind, &ascent.probabilities);
            }
            ascent.prior.update_weights(&counts);
            let previous_objective =
                std::mem::replace(&mut objective, ascent.compute_loss_change() + complexity);
            if (previous_objective - objective).abs() < SWEEP_TOLERANCE {
                break;
            }
        }

        let CoordinateAscent { coefficients, prior, .. } = ascent;
        let compute_right_side = |&fixed: &usize| {
            let cross_products = additive_indices
                .iter()
                .zip(&coefficients)
                .map(|(&index, value)| self.information[(index, fixed)] * value);
            self.linear[fixed] - cross_products.sum::<f64>()
        };
        let mut fixed_coefficients = Vec::from_iter(fixed_indices.iter().map(compute_right_side));
        factor.solve(&mut fixed_coefficients);
        let (objective, complexity) =
            (model.constant + self.overdispersion * objective, self.overdispersion * complexity);
        AdditiveEstimate { coefficients, prior, complexity, objective, fixed_coefficients }
    }

    /// The approximate loss with the indicators at `indicator_indices` and no additive part.
    pub fn compute_loss_without_effects(&self, indicator_indices: &[usize]) -> f64 {
        let fixed_indices = self.layout.get_fixed_indices(indicator_indices);
        self.profile(&self.factor_fixed_information(&fixed_indices), &fixed_indices, &[]).constant
    }

    /// The quadratic form of `step`, which has a value for every coefficient, in the information.
    pub(super) fn compute_step_size(&self, step: &[f64]) -> f64 {
        self.information
            .column_iter()
            .zip(step)
            .map(|(column, value)| value * dot(column.as_slice(), step))
            .sum()
    }

    fn factor_fixed_information(&self, indices: &[usize]) -> Cholesky {
        let get_entry = |i: usize, j: usize| {
            self.information[(indices[i], indices[j])] + if i == j { self.ridge } else { 0.0 }
        };
        Cholesky::new(DMatrix::from_fn(indices.len(), indices.len(), get_entry))
    }

    /// The Schur complement of the coefficients at `fixed_indices`, whose information has `factor`.
    fn profile(
        &self,
        factor: &Cholesky,
        fixed_indices: &[usize],
        additive_indices: &[usize],
    ) -> ProfiledModel {
        let whiten = |values: &[f64]| {
            let mut whitened = Vec::from_iter(fixed_indices.iter().map(|&index| values[index]));
            factor.whiten(&mut whitened);
            whitened
        };
        let fixed_linear = whiten(&self.linear);
        let mut cross_products = Design::with_capacity(fixed_indices.len(), additive_indices.len());
        additive_indices
            .iter()
            .for_each(|&index| cross_products.push(whiten(self.information.column(index).as_slice())));
        let mut information = cross_products.compute_gram(&vec![1.0; fixed_indices.len()]);
        for (mut column, &column_index) in information.column_iter_mut().zip(additive_indices) {
            let original = self.information.column(column_index);
            column
                .iter_mut()
                .zip(additive_indices)
                .for_each(|(entry, &index)| *entry = (original[index] - *entry) / self.overdispersion);
        }
        let profile_linear = |(&index, column): (&usize, &[f64])| {
            (self.linear[index] - dot(column, &fixed_linear)) / self.overdispersion
        };
        let linear = additive_indices.iter().zip(cross_products.columns()).map(profile_linear).collect();
        ProfiledModel { constant: self.constant - dot(&fixed_linear, &fixed_linear), linear, information }
    }
}
