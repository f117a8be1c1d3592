//! The design matrix of a regression.

use fearless_simd::{Level, dispatch};
use nalgebra::{DMatrix, DMatrixView};

use crate::Bits;
use crate::numeric::{BLOCK_ROW_COUNT, ColumnSource, compute_gram, dot};

/// A variance below this fraction of the column's second moment is rounding error.
const MIN_RELATIVE_VARIANCE: f64 = 1e-13;

/// A column-major design matrix, whose columns are the intercept, covariates and rule indicators.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    row_count: usize,
    column_count: usize,
    values: Vec<f64>,
}

impl Design {
    /// A design with `row_count` rows and no columns.
    pub fn new(row_count: usize) -> Self {
        Self::with_capacity(row_count, 0)
    }

    /// A design with `row_count` rows and no columns, with memory for `column_capacity` columns.
    pub(crate) fn with_capacity(row_count: usize, column_capacity: usize) -> Self {
        Self { row_count, column_count: 0, values: Vec::with_capacity(row_count * column_capacity) }
    }

    /// Appends `column`.
    ///
    /// # Panics
    ///
    /// If `column` does not have one value for each row.
    pub fn push(&mut self, column: impl IntoIterator<Item = f64>) {
        let previous_length = self.values.len();
        self.values.extend(column);
        assert_eq!(self.values.len() - previous_length, self.row_count);
        self.column_count += 1;
    }

    /// Appends a column that is 1 where `indicator` is set, and 0 elsewhere.
    pub(crate) fn push_indicator(&mut self, indicator: &Bits) {
        self.push(std::iter::repeat_n(0.0, indicator.len()));
        indicator.add_to(&mut self.values[(self.column_count - 1) * self.row_count..], 1.0);
    }

    /// A copy with one additional column for each of `indicators`.
    pub(crate) fn with_indicators<'a>(
        &self,
        indicators: impl IntoIterator<Item = &'a Bits, IntoIter: ExactSizeIterator>,
    ) -> Self {
        let indicators = indicators.into_iter();
        let mut design = Self::with_capacity(self.row_count, self.column_count + indicators.len());
        self.columns().for_each(|column| design.push(column.iter().copied()));
        indicators.for_each(|indicator| design.push_indicator(indicator));
        design
    }

    /// Overwrites the first row with `values`.
    pub(super) fn set_first_row(&mut self, values: &[f64]) {
        self.values.iter_mut().step_by(self.row_count).zip(values).for_each(|(entry, value)| *entry = *value);
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.column_count
    }

    /// The columns, in order.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.column_count).map(|index| self.column(index))
    }

    /// The column at `index`.
    #[inline]
    pub fn column(&self, index: usize) -> &[f64] {
        &self.values[index * self.row_count..][..self.row_count]
    }

    /// The design of `rows`, in the given order. Rows may repeat.
    pub fn select_rows(&self, rows: &[u32]) -> Self {
        let mut selected = Self::with_capacity(rows.len(), self.column_count);
        self.columns().for_each(|column| selected.push(rows.iter().map(|&row| column[row as usize])));
        selected
    }

    /// Writes the linear predictors `X β` to `eta`. `coefficients` holds one `β` after another, one for
    /// each predictor.
    pub fn predict(&self, coefficients: &[f64], eta: &mut [f64]) {
        eta.fill(0.0);
        let predictors =
            eta.chunks_mut(self.row_count.max(1)).zip(coefficients.chunks(self.column_count.max(1)));
        dispatch!(Level::new(), _ => {
            for (eta, coefficients) in predictors {
                for (block_index, eta) in eta.chunks_mut(BLOCK_ROW_COUNT).enumerate() {
                    for (column, coefficient) in self.columns().zip(coefficients) {
                        for (eta, x) in eta.iter_mut().zip(&column[block_index * BLOCK_ROW_COUNT..]) {
                            *eta += coefficient * x;
                        }
                    }
                }
            }
        });
    }

    /// `X' v`, concatenated over the vectors `v` in `values`, of which there is one for each predictor.
    pub fn multiply_transposed(&self, values: &[f64]) -> Vec<f64> {
        values
            .chunks(self.row_count.max(1))
            .flat_map(|values| self.columns().map(|column| dot(column, values)))
            .collect()
    }

    /// The Gram matrix `X' diag(weights) X`.
    pub fn compute_gram(&self, weights: &[f64]) -> DMatrix<f64> {
        compute_gram(self, &weights[..self.row_count])
    }

    /// `X' diag(weights) X - M' diag(mean_weights) M`, where `M` is `means`: a covariance matrix from its
    /// moments. A column whose variance is rounding error gets a zero row and column.
    pub(super) fn compute_centered_gram(
        &self,
        weights: &[f64],
        means: &Self,
        mean_weights: &[f64],
    ) -> DMatrix<f64> {
        let mut gram = self.compute_gram(weights);
        let second_moments = gram.diagonal();
        if means.row_count > 0 {
            gram -= means.compute_gram(mean_weights);
        }
        for (index, second_moment) in second_moments.iter().enumerate() {
            if gram[(index, index)] <= MIN_RELATIVE_VARIANCE * second_moment.abs() {
                gram.fill_row(index, 0.0);
                gram.fill_column(index, 0.0);
            }
        }
        gram
    }

    /// `x' matrix x` for each row `x`.
    pub(crate) fn compute_quadratic_forms(&self, matrix: DMatrixView<f64>) -> Vec<f64> {
        let (mut forms, mut product) = (vec![0.0; self.row_count], vec![0.0; self.row_count]);
        for (entries, column) in matrix.column_iter().zip(self.columns()) {
            self.predict(entries.as_slice(), &mut product);
            forms.iter_mut().zip(product.iter().zip(column)).for_each(|(form, (a, b))| *form += a * b);
        }
        forms
    }
}

impl ColumnSource for Design {
    #[inline(always)]
    fn column_count(&self) -> usize {
        self.column_count
    }

    #[inline(always)]
    fn column(&self, index: usize) -> &[f64] {
        Design::column(self, index)
    }
}
