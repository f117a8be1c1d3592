//! The weighted cross product `left' diag(weights) right`, of which a Gram matrix is the symmetric case.
//!
//! A general matrix product would need the weighted columns in memory, and would then pack both operands
//! into its own layout, which for a few dozen columns costs as much as the multiplication. It could not
//! skip half of a symmetric result either.
//!
//! One blocked kernel serves all callers. It is generic over its innermost [`Tile`], which determines the
//! rounding: [`ReproducibleTile`] for regressions, and the faster [`FusedTile`] for polynomial networks.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use nalgebra::DMatrix;

use super::columns::{AlignedColumns, BLOCK_ROW_COUNT};
use super::vector::compute_dot_products;

/// The entries of a product that the caller reads. The others may hold partial results.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MatrixPart {
    /// All entries.
    Full,
    /// The entries on and below the diagonal of a symmetric product.
    LowerTriangle,
    /// The entries on and above the diagonal of a symmetric product.
    UpperTriangle,
}

impl MatrixPart {
    /// The rows, out of `row_count`, that this part has in any of `columns`.
    #[inline(always)]
    fn get_row_range(self, row_count: usize, columns: &Range<usize>) -> Range<usize> {
        match self {
            Self::Full => 0..row_count,
            Self::LowerTriangle => columns.start..row_count,
            Self::UpperTriangle => 0..columns.end.min(row_count),
        }
    }
}

/// An operand of a product: a matrix whose columns are slices.
pub(crate) trait ColumnSource {
    /// The number of columns.
    fn column_count(&self) -> usize;

    /// The column at `index`.
    fn column(&self, index: usize) -> &[f64];
}

impl ColumnSource for [&[f64]] {
    #[inline(always)]
    fn column_count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn column(&self, index: usize) -> &[f64] {
        self[index]
    }
}

/// `matrix' diag(weights) matrix`, over the first `weights.len()` rows. It is bitwise the same on every CPU.
pub(crate) fn compute_gram(matrix: &(impl ColumnSource + ?Sized), weights: &[f64]) -> DMatrix<f64> {
    let mut gram = DMatrix::zeros(matrix.column_count(), matrix.column_count());
    add_tiled_product(ReproducibleTile, matrix, weights, matrix, MatrixPart::UpperTriangle, &mut gram);
    gram.fill_lower_triangle_with_upper_triangle();
    gram
}

/// `left' diag(weights) right`, over the first `weights.len()` rows. Its rounding depends on the CPU.
pub(crate) fn compute_cross_product(left: &[&[f64]], weights: &[f64], right: &[&[f64]]) -> DMatrix<f64> {
    let mut product = DMatrix::zeros(left.len(), right.len());
    add_cross_product(left, weights, right, MatrixPart::Full, &mut product);
    product
}

/// Adds `part` of [`compute_cross_product`] to `sums`.
pub(crate) fn add_cross_product(
    left: &[&[f64]],
    weights: &[f64],
    right: &[&[f64]],
    part: MatrixPart,
    sums: &mut DMatrix<f64>,
) {
    add_tiled_product(FusedTile, left, weights, right, part, sums);
}

/// Adds `part` of `left' diag(weights) right` to `sums`, one block of rows and one `tile` at a time.
fn add_tiled_product<const HEIGHT: usize, const WIDTH: usize, M: ColumnSource + ?Sized>(
    tile: impl Tile<HEIGHT, WIDTH>,
    left: &M,
    weights: &[f64],
    right: &M,
    part: MatrixPart,
    sums: &mut DMatrix<f64>,
) {
    let mut scratch = AlignedColumns::new(BLOCK_ROW_COUNT.min(weights.len()), WIDTH);
    dispatch!(Level::new(), simd => {
        for (block_index, weights) in weights.chunks(BLOCK_ROW_COUNT).enumerate() {
            let block = block_index * BLOCK_ROW_COUNT..block_index * BLOCK_ROW_COUNT + weights.len();
            for j in (0..right.column_count()).step_by(WIDTH) {
                for (index, column) in get_tile_columns::<WIDTH>(right, j, &block).into_iter().enumerate() {
                    for ((weighted, x), weight) in scratch.column_mut(index).iter_mut().zip(column).zip(weights) {
                        *weighted = x * weight;
                    }
                }
                let weighted = std::array::from_fn(|index| &scratch.column(index)[..weights.len()]);
                let columns = j..right.column_count().min(j + WIDTH);
                let rows = part.get_row_range(left.column_count(), &columns);
                for i in rows.clone().step_by(HEIGHT) {
                    let products = tile.multiply(simd, get_tile_columns(left, i, &block), weighted);
                    for (column_offset, products) in products.iter().enumerate().take(columns.len()) {
                        for (row_offset, product) in products.iter().enumerate().take(rows.end - i) {
                            sums[(i + row_offset, j + column_offset)] += product;
                        }
                    }
                }
            }
        }
    })
}

/// The rows `block` of `N` columns of `matrix` from `first_column` on, padded with its last column.
#[inline(always)]
fn get_tile_columns<'a, const N: usize>(
    matrix: &'a (impl ColumnSource + ?Sized),
    first_column: usize,
    block: &Range<usize>,
) -> [&'a [f64]; N] {
    let last_column = matrix.column_count() - 1;
    std::array::from_fn(|offset| &matrix.column(last_column.min(first_column + offset))[block.clone()])
}

/// A micro-kernel, which keeps `HEIGHT` × `WIDTH` entries of a product in registers.
trait Tile<const HEIGHT: usize, const WIDTH: usize> {
    /// The dot product of `left[i]` and `right[j]` at `[j][i]`. All columns have the same length.
    fn multiply<S: Simd>(
        &self,
        simd: S,
        left: [&[f64]; HEIGHT],
        right: [&[f64]; WIDTH],
    ) -> [[f64; HEIGHT]; WIDTH];
}

/// Sums in eight lanes with separate multiplications and additions, on every instruction set.
struct ReproducibleTile;

impl Tile<4, 1> for ReproducibleTile {
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, left: [&[f64]; 4], [right]: [&[f64]; 1]) -> [[f64; 4]; 1] {
        [compute_dot_products(simd, right, left)]
    }
}

/// Sums at the CPU's native vector width, with fused multiply-add where the CPU has it. Its twelve
/// accumulators and their operands fill the sixteen registers of AVX2.
struct FusedTile;

impl Tile<3, 4> for FusedTile {
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, left: [&[f64]; 3], right: [&[f64]; 4]) -> [[f64; 3]; 4] {
        let lane_count = S::f64s::LEN;
        let [a0, a1, a2] = left.map(|column| column.chunks_exact(lane_count));
        let [b0, b1, b2, b3] = right.map(|column| column.chunks_exact(lane_count));
        let mut accumulators = [[S::f64s::splat(simd, 0.0); 3]; 4];
        for (((a0, a1), a2), ((b0, b1), (b2, b3))) in a0.zip(a1).zip(a2).zip(b0.zip(b1).zip(b2.zip(b3))) {
            let a =
                [S::f64s::from_slice(simd, a0), S::f64s::from_slice(simd, a1), S::f64s::from_slice(simd, a2)];
            for (accumulators, b) in accumulators.iter_mut().zip([b0, b1, b2, b3]) {
                let b = S::f64s::from_slice(simd, b);
                for i in 0..a.len() {
                    accumulators[i] = a[i].mul_add(b, accumulators[i]);
                }
            }
        }
        let mut sums = [[0.0; 3]; 4];
        for j in 0..right.len() {
            for i in 0..left.len() {
                sums[j][i] = accumulators[j][i].reduce_sum();
            }
        }
        for row in left[0].len() / lane_count * lane_count..left[0].len() {
            for j in 0..right.len() {
                for i in 0..left.len() {
                    sums[j][i] += left[i][row] * right[j][row];
                }
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPES: [(usize, usize); 5] = [(1, 1), (7, 2), (64, 5), (513, 7), (1100, 13)];

    fn create_matrix(row_count: usize, column_count: usize, scale: f64) -> DMatrix<f64> {
        DMatrix::from_fn(row_count, column_count, |i, j| scale * ((i * 31 + j * j * 17) % 23) as f64)
    }

    #[test]
    fn products_equal_naive_sums_at_every_shape() {
        for (row_count, column_count) in SHAPES {
            let matrix = create_matrix(row_count, column_count, 1.0);
            let columns = Vec::from_iter(matrix.as_slice().chunks(row_count));
            let weights = columns[0];
            let weighted = DMatrix::from_fn(row_count, column_count, |i, j| weights[i] * columns[j][i]);
            let expected = matrix.transpose() * weighted;

            assert_eq!(compute_gram(&columns[..], weights), expected);
            let rectangle = compute_cross_product(&columns, weights, &columns[..column_count / 2]);
            assert_eq!(rectangle, expected.columns(0, column_count / 2));
            let mut lower = DMatrix::zeros(column_count, column_count);
            add_cross_product(&columns, weights, &columns, MatrixPart::LowerTriangle, &mut lower);
            assert_eq!(lower.lower_triangle(), expected.lower_triangle());
        }
    }

    /// The rounding that `compute_gram` must have on every CPU, for one block, in scalar arithmetic.
    fn sum_in_eight_lanes(terms: &[f64]) -> f64 {
        let (chunks, remainder) = terms.as_chunks::<8>();
        let [a, b, c, d, e, f, g, h]: [f64; 8] =
            std::array::from_fn(|lane| chunks.iter().map(|chunk| chunk[lane]).sum());
        remainder.iter().fold(((a + e) + (c + g)) + ((b + f) + (d + h)), |sum, term| sum + term)
    }

    #[test]
    fn gram_is_bitwise_equal_to_scalar_reference() {
        for (row_count, column_count) in SHAPES {
            let matrix = create_matrix(row_count, column_count, 0.137);
            let columns = Vec::from_iter(matrix.as_slice().chunks(row_count));
            let weights = columns[0];
            let expected = DMatrix::from_fn(column_count, column_count, |i, j| {
                let (left, right) = (columns[i.min(j)], columns[i.max(j)]);
                let terms = Vec::from_iter((0..row_count).map(|row| right[row] * weights[row] * left[row]));
                terms.chunks(BLOCK_ROW_COUNT).map(sum_in_eight_lanes).sum::<f64>()
            });
            assert_eq!(compute_gram(&columns[..], weights), expected);
        }
    }
}
