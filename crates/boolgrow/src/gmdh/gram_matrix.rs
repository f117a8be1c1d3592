//! Least squares and ridge regression by the normal equations.

use nalgebra::DMatrix;

use crate::numeric::Cholesky;

/// The weighted cross-products of the constant, the terms and the response, in that order.
///
/// Term `k` is therefore column `k + 1`, and a vector of `coefficients` starts with the intercept.
#[derive(Clone)]
pub(super) struct GramMatrix(pub DMatrix<f64>);

impl GramMatrix {
    /// The number of coefficients, which is also the column index of the response.
    pub fn coefficient_count(&self) -> usize {
        self.0.nrows() - 1
    }

    /// The sum of the row weights.
    pub fn total_weight(&self) -> f64 {
        self.0[(0, 0)]
    }

    /// The sum of squares of `column` about its mean.
    pub fn compute_centred_sum_of_squares(&self, column: usize) -> f64 {
        (self.0[(column, column)] - self.0[(0, column)].powi(2) / self.total_weight()).max(0.0)
    }

    /// The Gram matrix of the rows of both `self` and `other`.
    pub fn pool_rows(&self, other: &Self) -> Self {
        Self(&self.0 + &other.0)
    }

    /// The Gram matrix of the constant, the terms at `term_indices` and the response.
    pub fn select_terms(&self, term_indices: &[usize]) -> Self {
        let term_columns = term_indices.iter().map(|term_index| term_index + 1);
        let columns: Vec<usize> =
            [0].into_iter().chain(term_columns).chain([self.coefficient_count()]).collect();
        Self(DMatrix::from_fn(columns.len(), columns.len(), |i, j| self.0[(columns[i], columns[j])]))
    }

    /// The Cholesky factor of the normal equations, with `penalties[k]` added to the diagonal of term `k`.
    pub fn factorise(&self, penalties: &[f64]) -> Cholesky {
        let size = self.coefficient_count();
        let mut matrix = self.0.view((0, 0), (size, size)).into_owned();
        for (term_index, penalty) in penalties.iter().enumerate() {
            matrix[(term_index + 1, term_index + 1)] += penalty;
        }
        Cholesky::new(matrix)
    }

    /// The coefficients, given the `cholesky` factor of the normal equations. A term in the span of the
    /// earlier terms has the coefficient 0.
    pub fn solve_coefficients(&self, cholesky: &Cholesky) -> Vec<f64> {
        let mut coefficients = self.get_design_products(self.coefficient_count()).to_vec();
        cholesky.solve(&mut coefficients);
        coefficients
    }

    /// The ridge coefficients, with one of `penalties` for each term.
    pub fn fit_ridge(&self, penalties: &[f64]) -> Vec<f64> {
        self.solve_coefficients(&self.factorise(penalties))
    }

    /// The least-squares coefficients.
    pub fn fit_least_squares(&self) -> Vec<f64> {
        self.fit_ridge(&[])
    }

    /// The inner product of `column` and the fitted values of `coefficients`.
    pub fn compute_fitted_product(&self, coefficients: &[f64], column: usize) -> f64 {
        let products = self.get_design_products(column).iter().zip(coefficients);
        products.map(|(product, coefficient)| product * coefficient).sum()
    }

    /// The sum of squares of the fitted values of `coefficients`.
    pub fn compute_fitted_sum_of_squares(&self, coefficients: &[f64]) -> f64 {
        let columns = coefficients.iter().enumerate();
        columns
            .map(|(column, coefficient)| coefficient * self.compute_fitted_product(coefficients, column))
            .sum()
    }

    /// The residual sum of squares of `coefficients`.
    pub fn compute_residual_sum_of_squares(&self, coefficients: &[f64]) -> f64 {
        let response_column = self.coefficient_count();
        let sum_of_squares = self.0[(response_column, response_column)]
            - 2.0 * self.compute_fitted_product(coefficients, response_column)
            + self.compute_fitted_sum_of_squares(coefficients);
        sum_of_squares.max(0.0)
    }

    /// The cross-products of `column` with the constant and each term.
    fn get_design_products(&self, column: usize) -> &[f64] {
        &self.0.as_slice()[column * self.0.nrows()..][..self.coefficient_count()]
    }
}
