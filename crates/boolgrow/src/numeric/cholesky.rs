//! The Cholesky factorisation of normal equations whose columns may be collinear.

use nalgebra::DMatrix;

/// A column is aliased if the earlier columns leave less than this fraction of its sum of squares.
const ALIASING_TOLERANCE: f64 = 1e-11;

/// The Cholesky factor `L` of a Gram matrix, without each column that the earlier columns span.
///
/// nalgebra's factorisation fails on a singular matrix, and its pivoted factorisations lose the column
/// order, which determines the column to drop.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    /// Column `i` holds row `i` of `L`, with the reciprocal of its diagonal entry, or 0 if `i` is aliased.
    factor: DMatrix<f64>,
}

impl Cholesky {
    /// Factors the symmetric positive semidefinite `matrix`, of which it reads the upper triangle.
    pub fn new(mut matrix: DMatrix<f64>) -> Self {
        let size = matrix.nrows();
        for i in 0..size {
            let (factored, remaining) = matrix.as_mut_slice().split_at_mut(i * size);
            let (row, diagonal) = remaining.split_at_mut(i);
            solve_lower_triangular(factored, size, row);
            let pivot = diagonal[0] - compute_short_dot(row, row);
            diagonal[0] =
                if pivot > ALIASING_TOLERANCE * diagonal[0].abs() { pivot.sqrt().recip() } else { 0.0 };
        }
        Self { factor: matrix }
    }

    /// Whether the earlier columns span `column`.
    pub fn is_aliased(&self, column: usize) -> bool {
        self.factor[(column, column)] == 0.0
    }

    /// Whether any column is aliased.
    pub fn is_singular(&self) -> bool {
        (0..self.factor.nrows()).any(|column| self.is_aliased(column))
    }

    /// Replaces `values` by `L⁻¹ values`, whose squared norm is their quadratic form in the inverse matrix.
    pub fn whiten(&self, values: &mut [f64]) {
        solve_lower_triangular(self.factor.as_slice(), self.factor.nrows(), values);
    }

    /// Replaces the right-hand side `values` by the solution, which is 0 for aliased columns.
    pub fn solve(&self, values: &mut [f64]) {
        self.whiten(values);
        for (i, row) in self.factor.as_slice().chunks_exact(values.len().max(1)).enumerate().rev() {
            let solution = values[i] * row[i];
            values[i] = solution;
            values[..i].iter_mut().zip(row).for_each(|(value, entry)| *value -= solution * entry);
        }
    }

    /// The inverse matrix, with zeros in the aliased rows and columns.
    pub fn compute_inverse(&self) -> DMatrix<f64> {
        let size = self.factor.nrows();
        let mut inverse = DMatrix::identity(size, size);
        inverse.as_mut_slice().chunks_exact_mut(size.max(1)).for_each(|column| self.solve(column));
        inverse
    }

    /// The log determinant of the matrix without its aliased rows and columns.
    pub fn compute_log_determinant(&self) -> f64 {
        self.factor.diagonal().iter().filter(|&&entry| entry > 0.0).map(|entry| -2.0 * entry.ln()).sum()
    }
}

/// Forward substitution on `values`, with the rows of `factor` at intervals of `stride`.
fn solve_lower_triangular(factor: &[f64], stride: usize, values: &mut [f64]) {
    for i in 0..values.len() {
        let row = &factor[i * stride..][..=i];
        values[i] = (values[i] - compute_short_dot(&row[..i], &values[..i])) * row[i];
    }
}

/// The dot product without run-time dispatch, whose overhead exceeds its benefit on short rows. Long rows
/// use eight accumulators.
#[inline]
fn compute_short_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_remainder), (b_chunks, b_remainder)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let remainder_sum: f64 = a_remainder.iter().zip(b_remainder).map(|(a, b)| a * b).sum();
    if a_chunks.is_empty() {
        return remainder_sum;
    }
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let [a, b, c, d] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (a + c) + (b + d) + remainder_sum
}
