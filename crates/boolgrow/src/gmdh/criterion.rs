//! The external criteria of GMDH: the split of the rows, and the error of a candidate on it.

use nalgebra::DMatrix;

use super::comparison::{MIN_RELATIVE_ERROR, round_score};
use super::generations::create_training_mask;
use super::gram_matrix::GramMatrix;
use super::history::{CurvePoint, TrainingHistory};
use super::options::{Criterion, CriterionOptions, PolyMethod};
use super::problem::{RegressionProblem, ResponseType};
use crate::Result;
use crate::numeric::{AlignedColumns, BLOCK_ROW_COUNT, add_linear_combination};

/// The lower bound of `1 - leverage`, which keeps the error of an interpolated row finite.
const MIN_LEVERAGE_COMPLEMENT: f64 = 1e-9;

/// An external criterion, its training set and checking set, and the constants that normalise its error.
pub(super) struct CriterionSplit {
    pub criterion: Criterion,
    pub training_rows: Vec<u32>,
    /// Empty under leave-one-out, where every row is in the training set.
    pub checking_rows: Vec<u32>,
    /// The total weight of the rows that the criterion sums over.
    total_weight: f64,
    /// The paper's uncentred `Σy²` over those rows, in the units of the standardised response.
    response_sum_of_squares: f64,
}

impl CriterionSplit {
    pub fn new(problem: &RegressionProblem, options: &CriterionOptions, seed: u64) -> Result<Self> {
        let (rows, criterion) = (&problem.rows, options.criterion);
        let (mut training_rows, mut checking_rows) = (rows.clone(), Vec::new());
        if criterion != Criterion::LeaveOneOut {
            let is_series = problem.response_type == ResponseType::TimeSeries;
            let training_row_count =
                options.training_row_count.or(is_series.then_some(rows.len().div_ceil(2)));
            let classes =
                (problem.response_type == ResponseType::Binary).then(|| problem.get_case_mask(rows));
            let training_mask = create_training_mask(rows.len(), classes.as_ref(), training_row_count, seed)?;
            training_rows = training_mask.ones().map(|index| rows[index]).collect();
            checking_rows = (!training_mask).ones().map(|index| rows[index]).collect();
        }
        let scored_rows = if criterion == Criterion::Regularity { &checking_rows } else { rows };
        let total_weight = problem.gather_weights(scored_rows).iter().sum();
        let standardised_zeros = vec![-problem.mean_node.centre / problem.mean_node.scale; scored_rows.len()];
        let response_sum_of_squares =
            total_weight * problem.compute_mean_squared_error(scored_rows, &standardised_zeros);
        Ok(Self { criterion, training_rows, checking_rows, total_weight, response_sum_of_squares })
    }

    /// The paper's `r` for the sum of squares `error`.
    pub fn compute_relative_error(&self, error: f64) -> f64 {
        (error / self.response_sum_of_squares.max(MIN_RELATIVE_ERROR)).sqrt()
    }

    /// The rounded mean of the sum of squares `error`. Errors that differ only by rounding have equal keys.
    pub fn compute_sort_key(&self, error: f64) -> f64 {
        round_score((error / self.total_weight).max(MIN_RELATIVE_ERROR))
    }

    /// The record of a search by `method` on this split, which selected `curve[selected_index]`.
    pub fn create_history(
        &self,
        method: PolyMethod,
        curve: Vec<CurvePoint>,
        selected_index: usize,
    ) -> TrainingHistory {
        TrainingHistory {
            method,
            criterion: Some(self.criterion),
            training_row_count: self.training_rows.len(),
            checking_row_count: self.checking_rows.len(),
            curve,
            selected_index,
            ..TrainingHistory::default()
        }
    }
}

/// The Gram matrices of the same terms on the training set and on the checking set.
pub(super) struct SplitGramMatrices {
    pub training: GramMatrix,
    pub checking: GramMatrix,
}

impl SplitGramMatrices {
    /// The matrices of the terms at `term_indices`.
    pub fn select_terms(&self, term_indices: &[usize]) -> Self {
        Self {
            training: self.training.select_terms(term_indices),
            checking: self.checking.select_terms(term_indices),
        }
    }

    /// The sum of squares of `criterion`. Leave-one-out needs the rows themselves (see [`LeaveOneOutFit`]),
    /// so for it this returns the training error, which is a lower bound.
    pub fn compute_error(&self, criterion: Criterion) -> f64 {
        let coefficients = self.training.fit_least_squares();
        match criterion {
            Criterion::Regularity => self.checking.compute_residual_sum_of_squares(&coefficients),
            Criterion::MinimumBias => {
                let pairs = coefficients.iter().zip(self.checking.fit_least_squares());
                let differences: Vec<f64> = pairs.map(|(training, checking)| training - checking).collect();
                let sum_of_squares = self.training.compute_fitted_sum_of_squares(&differences)
                    + self.checking.compute_fitted_sum_of_squares(&differences);
                sum_of_squares.max(0.0)
            }
            Criterion::LeaveOneOut => self.training.compute_residual_sum_of_squares(&coefficients),
        }
    }
}

/// A least-squares fit that computes its leave-one-out error (the PRESS statistic) from the leverages.
pub(super) struct LeaveOneOutFit {
    coefficients: Vec<f64>,
    /// Upper triangular. Column `i` maps a row of the design to its coordinate `i` in an orthonormal basis.
    whitening_matrix: DMatrix<f64>,
}

impl LeaveOneOutFit {
    pub fn new(gram: &GramMatrix) -> Self {
        let (cholesky, size) = (gram.factorise(&[]), gram.coefficient_count());
        let mut inverse_factor = DMatrix::identity(size, size);
        inverse_factor.as_mut_slice().chunks_exact_mut(size).for_each(|column| cholesky.whiten(column));
        Self {
            coefficients: gram.solve_coefficients(&cholesky),
            whitening_matrix: inverse_factor.transpose(),
        }
    }

    /// The weighted sum of squared leave-one-out residuals on one block of rows. `design` starts with the
    /// constant column. `scratch` has one column of [`BLOCK_ROW_COUNT`] rows.
    pub fn compute_block_error(
        &self,
        design: &[&[f64]],
        response: &[f64],
        weights: &[f64],
        scratch: &mut AlignedColumns,
    ) -> f64 {
        let mut leverages = [0.0; BLOCK_ROW_COUNT];
        let values = &mut scratch.column_mut(0)[..response.len()];
        for (index, whitening_column) in
            self.whitening_matrix.as_slice().chunks_exact(design.len()).enumerate()
        {
            values.fill(0.0);
            add_linear_combination(&design[..=index], whitening_column, values);
            for (leverage, coordinate) in leverages.iter_mut().zip(&*values) {
                *leverage += coordinate * coordinate;
            }
        }
        values.fill(0.0);
        add_linear_combination(design, &self.coefficients, values);
        for (((value, y), weight), leverage) in values.iter_mut().zip(response).zip(weights).zip(leverages) {
            *value = weight * ((y - *value) / (1.0 - weight * leverage).max(MIN_LEVERAGE_COMPLEMENT)).powi(2);
        }
        values.iter().sum()
    }
}
