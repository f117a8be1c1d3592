//! The cross-moments of a generation's columns, from which the normal equations of every pair follow.

use nalgebra::DMatrix;

use super::population::{ColumnBuffers, GenerationEvaluator, RowBlock};
use crate::Result;
use crate::execution::Observer;
use crate::gmdh::gram_matrix::GramMatrix;
use crate::numeric::{
    AlignedColumns, BLOCK_ROW_COUNT, MatrixPart, add_cross_product, dot, multiply_elementwise,
    reduce_pairwise,
};

/// The powers of `u` and `v` in each term of the paper's equation 1.
pub(super) const QUADRATIC_POWERS: [(usize, usize); 6] = [(0, 0), (1, 0), (0, 1), (2, 0), (0, 2), (1, 1)];

/// The maximum degree of a product of two such terms.
const MAX_MOMENT_DEGREE: usize = 4;

/// The blocks are summed in about this many parallel tasks, unless a task would have fewer blocks than
/// [`MIN_TASK_BLOCK_LIMIT`].
const TARGET_TASK_COUNT: usize = 64;
const MIN_TASK_BLOCK_LIMIT: usize = 8;

/// How the moments of a column's square and cube are obtained.
#[derive(Clone, Copy)]
enum ColumnKind {
    /// They are summed over the rows. The field is the column's index among the general columns.
    General(usize),
    /// The field is the column's only non-zero value, so its powers are multiples of the column.
    Indicator(f64),
}

/// A column raised to a power.
#[derive(Clone, Copy)]
struct ColumnPower {
    column: usize,
    power: usize,
}

/// Weighted sums over rows. Entry `(u, v)` of a matrix is the sum that its name gives: `uv2` is `Σ uv²`.
///
/// A column with a power above 1 is indexed by its [`ColumnKind::General`] index. Of a symmetric matrix, only
/// the lower triangle is valid.
struct MomentSums {
    uv: DMatrix<f64>,
    uv2: DMatrix<f64>,
    uv3: DMatrix<f64>,
    u2v2: DMatrix<f64>,
    yuv: DMatrix<f64>,
    y2: f64,
}

impl MomentSums {
    fn new(column_count: usize, general_count: usize) -> Self {
        Self {
            uv: DMatrix::zeros(column_count, column_count),
            uv2: DMatrix::zeros(column_count, general_count),
            uv3: DMatrix::zeros(column_count, general_count),
            u2v2: DMatrix::zeros(general_count, general_count),
            yuv: DMatrix::zeros(column_count, column_count),
            y2: 0.0,
        }
    }

    /// Adds the rows of `block`, whose values are `columns`. `powers` is a buffer with one column for each
    /// index in `general_columns`.
    fn add_block(
        &mut self,
        block: &RowBlock,
        columns: &[&[f64]],
        general_columns: &[usize],
        powers: &mut AlignedColumns,
    ) {
        let RowBlock { response, weights, .. } = block;
        let weighted_response = &mut [0.0; BLOCK_ROW_COUNT][..weights.len()];
        multiply_elementwise(&[response, weights], weighted_response);
        self.y2 += dot(weighted_response, response);
        add_cross_product(columns, weighted_response, columns, MatrixPart::LowerTriangle, &mut self.yuv);
        add_cross_product(columns, weights, columns, MatrixPart::LowerTriangle, &mut self.uv);
        let squares = compute_powers(columns, general_columns, 2, powers);
        add_cross_product(&squares, weights, &squares, MatrixPart::LowerTriangle, &mut self.u2v2);
        add_cross_product(columns, weights, &squares, MatrixPart::Full, &mut self.uv2);
        let cubes = compute_powers(columns, general_columns, 3, powers);
        add_cross_product(columns, weights, &cubes, MatrixPart::Full, &mut self.uv3);
    }

    /// The sums over the rows of both `self` and `other`.
    fn pool_rows(mut self, other: &Self) -> Self {
        self.uv += &other.uv;
        self.uv2 += &other.uv2;
        self.uv3 += &other.uv3;
        self.u2v2 += &other.u2v2;
        self.yuv += &other.yuv;
        self.y2 += other.y2;
        self
    }
}

/// Raises the `columns` at `column_indices` to `power` (at most 3), in `buffer`.
fn compute_powers<'a>(
    columns: &[&[f64]],
    column_indices: &[usize],
    power: usize,
    buffer: &'a mut AlignedColumns,
) -> Vec<&'a [f64]> {
    for (buffer_index, &column_index) in column_indices.iter().enumerate() {
        multiply_elementwise(&[columns[column_index]; 3][..power], buffer.column_mut(buffer_index));
    }
    buffer.get_submatrix(columns[0].len(), column_indices.len())
}

/// The cross-moments of all pairs of columns on one set of rows.
pub(super) struct CrossMoments {
    column_kinds: Vec<ColumnKind>,
    sums: MomentSums,
}

impl CrossMoments {
    /// Sums the moments of the current columns of `evaluator` over `blocks`.
    pub fn from_blocks(
        evaluator: &GenerationEvaluator,
        blocks: &[RowBlock],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (mut general_columns, mut column_kinds) = (Vec::new(), Vec::new());
        for (column, indicator_value) in evaluator.indicator_values().iter().enumerate() {
            column_kinds.push(
                indicator_value.map_or(ColumnKind::General(general_columns.len()), ColumnKind::Indicator),
            );
            general_columns.extend(indicator_value.is_none().then_some(column));
        }
        let sum_blocks = |blocks: &[RowBlock]| {
            let mut sums = MomentSums::new(column_kinds.len(), general_columns.len());
            let mut powers = AlignedColumns::new(BLOCK_ROW_COUNT, general_columns.len());
            let mut buffers = ColumnBuffers::default();
            for block in blocks {
                observer.check_cancelled()?;
                sums.add_block(
                    block,
                    &evaluator.get_columns(block, &mut buffers),
                    &general_columns,
                    &mut powers,
                );
            }
            Ok(sums)
        };
        let pool_sums = |left: Result<MomentSums>, right: Result<MomentSums>| Ok(left?.pool_rows(&right?));
        let task_block_limit = (blocks.len() / TARGET_TASK_COUNT).max(MIN_TASK_BLOCK_LIMIT);
        let sums = reduce_pairwise(blocks, task_block_limit, &sum_blocks, &pool_sums)?;
        Ok(Self { column_kinds, sums })
    }

    /// The Gram matrix of the quadratic in the columns `u ≤ v`.
    pub fn build_gram_matrix(&self, u: usize, v: usize) -> GramMatrix {
        let mut moments = [[0.0; MAX_MOMENT_DEGREE + 1]; MAX_MOMENT_DEGREE + 1];
        for (u_power, moments) in moments.iter_mut().enumerate() {
            for (v_power, moment) in moments[..MAX_MOMENT_DEGREE + 1 - u_power].iter_mut().enumerate() {
                *moment = self.get_moment(
                    ColumnPower { column: u, power: u_power },
                    ColumnPower { column: v, power: v_power },
                );
            }
        }
        let response_products =
            [(0, 0), (u, 0), (v, 0), (u, u), (v, v), (v, u)].map(|entry| self.sums.yuv[entry]);
        let response_column = QUADRATIC_POWERS.len();
        let mut gram = DMatrix::from_element(response_column + 1, response_column + 1, self.sums.y2);
        for (i, (u_power, v_power)) in QUADRATIC_POWERS.into_iter().enumerate() {
            for (j, (other_u_power, other_v_power)) in QUADRATIC_POWERS.into_iter().enumerate() {
                gram[(i, j)] = moments[u_power + other_u_power][v_power + other_v_power];
            }
            gram[(i, response_column)] = response_products[i];
            gram[(response_column, i)] = response_products[i];
        }
        GramMatrix(gram)
    }

    /// The weighted sum of `first × second`, whose powers add up to at most [`MAX_MOMENT_DEGREE`].
    fn get_moment(&self, first: ColumnPower, second: ColumnPower) -> f64 {
        use ColumnKind::{General, Indicator};

        let MomentSums { uv, uv2, uv3, u2v2, .. } = &self.sums;
        let (lower, higher) = if first.power <= second.power { (first, second) } else { (second, first) };
        let (u, v) = (lower.column, higher.column);
        let raise_v = |power| ColumnPower { column: v, power };
        let get_symmetric = |sums: &DMatrix<f64>, i: usize, j: usize| sums[(i.max(j), i.min(j))];
        match ((lower.power, self.column_kinds[u]), (higher.power, self.column_kinds[v])) {
            (_, (0, _)) => uv[(0, 0)],
            ((0, _), (1, _)) => uv[(v, 0)],
            (_, (1, _)) => get_symmetric(uv, u, v),
            ((0, _), (power, _)) => self.get_moment(raise_v(power / 2), raise_v(power - power / 2)),
            (_, (power, Indicator(value))) => value * self.get_moment(lower, raise_v(power - 1)),
            ((1, _), (2, General(v))) => uv2[(u, v)],
            ((1, _), (_, General(v))) => uv3[(u, v)],
            ((_, Indicator(value)), (_, General(v))) => value * uv2[(u, v)],
            ((_, General(u)), (_, General(v))) => get_symmetric(u2v2, u, v),
        }
    }
}
