//! Cache-aligned column storage, and element-wise operations on columns.

use fearless_simd::{Level, dispatch};

/// The number of rows that a kernel processes at a time, so that a few hundred columns stay in the cache.
pub(crate) const BLOCK_ROW_COUNT: usize = 512;

const VALUES_PER_CACHE_LINE: usize = 8;

/// Columns of equal length. Each starts a cache line, since a load that spans two lines costs double.
pub(crate) struct AlignedColumns {
    values: Vec<f64>,
    /// The index in `values` of the first column.
    offset: usize,
    /// The distance in `values` between consecutive columns.
    stride: usize,
    row_count: usize,
}

impl Default for AlignedColumns {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl AlignedColumns {
    /// `column_count` columns of `row_count` zeros.
    pub fn new(row_count: usize, column_count: usize) -> Self {
        // An odd number of lines maps consecutive columns to different cache sets.
        let stride = (row_count.div_ceil(VALUES_PER_CACHE_LINE) | 1) * VALUES_PER_CACHE_LINE;
        let values = vec![0.0; stride * column_count + VALUES_PER_CACHE_LINE - 1];
        let offset =
            values.as_ptr().align_offset(VALUES_PER_CACHE_LINE * size_of::<f64>()) % VALUES_PER_CACHE_LINE;
        Self { values, offset, stride, row_count }
    }

    /// Sets the shape, with unspecified contents. It reallocates only if the shape changes.
    pub fn reshape(&mut self, row_count: usize, column_count: usize) {
        if (self.row_count, self.values.len() / self.stride) != (row_count, column_count) {
            *self = Self::new(row_count, column_count);
        }
    }

    /// The column at `index`.
    pub fn column(&self, index: usize) -> &[f64] {
        &self.values[self.offset + index * self.stride..][..self.row_count]
    }

    /// The column at `index`, for writing.
    pub fn column_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[self.offset + index * self.stride..][..self.row_count]
    }

    /// The first `row_count` rows of the first `column_count` columns.
    pub fn get_submatrix(&self, row_count: usize, column_count: usize) -> Vec<&[f64]> {
        (0..column_count).map(|index| &self.column(index)[..row_count]).collect()
    }
}

/// Writes the element-wise product of `factors` to `output`. The empty product is 1.
pub(crate) fn multiply_elementwise(factors: &[&[f64]], output: &mut [f64]) {
    dispatch!(Level::new(), _ => {
        match factors {
            [] => output.fill(1.0),
            [factor] => output.copy_from_slice(&factor[..output.len()]),
            [a, b, ..] => {
                for ((product, a), b) in output.iter_mut().zip(*a).zip(*b) {
                    *product = a * b;
                }
            }
        }
        for factor in factors.iter().skip(2) {
            for (product, factor) in output.iter_mut().zip(*factor) {
                *product *= factor;
            }
        }
    })
}

/// Adds `coefficients[j] * columns[j]` to `output`, for each column `j`.
pub(crate) fn add_linear_combination(columns: &[&[f64]], coefficients: &[f64], output: &mut [f64]) {
    let (column_chunks, remaining_columns) = columns.as_chunks::<4>();
    let (coefficient_chunks, remaining_coefficients) = coefficients[..columns.len()].as_chunks::<4>();
    dispatch!(Level::new(), _ => {
        for ([a, b, c, d], beta) in column_chunks.iter().zip(coefficient_chunks) {
            for ((((sum, a), b), c), d) in output.iter_mut().zip(*a).zip(*b).zip(*c).zip(*d) {
                *sum += (beta[0] * a + beta[1] * b) + (beta[2] * c + beta[3] * d);
            }
        }
        for (column, coefficient) in remaining_columns.iter().zip(remaining_coefficients) {
            for (sum, x) in output.iter_mut().zip(*column) {
                *sum += coefficient * x;
            }
        }
    })
}
