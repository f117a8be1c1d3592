//! Upper bounds on the statistics of sixteen tables at once, with no logarithm and no iteration.
//!
//! Only a table whose bound reaches the threshold gets its exact statistic. The GPU evaluates the same
//! bounds, in `crates/cuda/kernels/table_filter.cuh`.
//!
//! - *Interaction.* The best main-effects model fits no worse than any other, so the deviance of the one
//!   that adds the marginal effects is a bound.
//! - *Logic.* A rule is a set of cells, and its fit is convex in that set's row count and sum. Lines of a
//!   few slopes enclose every such set in a polygon, and the fit is highest at one of its vertices.
//! - *Binary.* `x ln(x/m) - (x - m)` lies between `3 (x-m)² / (4m + 2x)` and
//!   `(x-m)² (2m + x) / (m (2m + 4x))`, which are Padé approximants.
//! - *Linear.* Counted values are quantized. A sum of squares is the squared norm of a projection, so
//!   the error of its root is at most the norm of the quantization errors.

use boolgrow_cuda::TableBound;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::options::ScanTest;
use super::response::ScanResponse;
use super::statistic::AssociationTest;

/// The row count and the response sum of one cell in each of sixteen tables.
pub(super) type CellLanes<S> = [f32x16<S>; 2];

/// About the statistic of the weakest hit. It only determines where the polygon is tightest.
const TYPICAL_THRESHOLD: f64 = 30.0;

/// The maximum ratio of consecutive slopes of the polygon. At the maximum row count, a side then has
/// 15 slopes, which [`TableBound`] can hold.
const MAX_SLOPE_RATIO: f64 = 3.0;

/// Keeps odds finite. Any main effects give a bound, so it needs no tolerance.
const PSEUDOCOUNT: f32 = 0.01;

/// The allowance for single precision that is added to every bound.
const ABSOLUTE_TOLERANCE: f32 = 0.02;

/// The constants of the bounds for one test and response.
#[derive(Clone, Debug)]
pub(super) struct StatisticBound {
    /// The response value of one unit of a counted sum.
    pub quantization_step: f32,
    /// A lower bound on the sum of a linear response's squares over all rows.
    pub sum_of_squares: f32,
    test: ScanTest,
    /// For a linear response, the Euclidean norm of the quantization errors.
    rounding_error: Option<f32>,
    /// The minimum and the maximum of the response.
    extremes: [f32; 2],
    /// For each side of the mean, the polygon's slopes as decreasing fractions of the steepest.
    slopes: [Vec<f32>; 2],
    /// The relative allowance for single precision.
    relative_tolerance: f32,
}

impl StatisticBound {
    pub fn new(test: &AssociationTest) -> Self {
        let (row_count, mean, variance, extremes, quantization_step, rounding_error) = match &test.response {
            ScanResponse::Binary(response) => {
                let mean = response.case_mask.count() as f64 / response.case_mask.len() as f64;
                (response.case_mask.len(), mean, mean * (1.0 - mean), [0.0, 1.0], 1.0, None)
            }
            ScanResponse::Linear(residuals) => {
                let step = residuals.quantization_step;
                let iter_counted =
                    || residuals.iter_quantized().map(|step_count| f64::from(step_count) * step);
                let squared_error: f64 =
                    iter_counted().zip(&residuals.values).map(|(a, b)| (a - b).powi(2)).sum();
                let extremes = [iter_counted().fold(0.0, f64::min), iter_counted().fold(0.0, f64::max)];
                (residuals.values.len(), 0.0, 1.0, extremes, step as f32, Some(squared_error.sqrt() as f32))
            }
        };
        let min_slope = 0.7 * (TYPICAL_THRESHOLD * variance / row_count as f64).sqrt();
        let slopes = extremes.map(|extreme| {
            let ratio = ((extreme - mean).abs() / min_slope).max(2.0);
            let step_count = ratio.log(MAX_SLOPE_RATIO).ceil();
            (1..=step_count as i32)
                .map(|step| ratio.powf(-f64::from(step) / step_count) as f32)
                .chain([0.0])
                .collect()
        });
        Self {
            quantization_step,
            sum_of_squares: 0.9999 * row_count as f32,
            test: test.kind,
            rounding_error,
            extremes: extremes.map(|extreme| extreme as f32),
            slopes,
            relative_tolerance: 1e-3 + 2e-6 * (row_count as f32).sqrt(),
        }
    }

    /// The same constants, for the GPU's filter kernel.
    pub fn to_kernel_parameters(&self) -> TableBound {
        let mut parameters = TableBound {
            is_linear: self.rounding_error.is_some().into(),
            is_interaction: (self.test == ScanTest::Interaction).into(),
            quantization_step: self.quantization_step,
            rounding_error: self.rounding_error.unwrap_or(0.0),
            relative_tolerance: self.relative_tolerance,
            sum_of_squares: self.sum_of_squares,
            extremes: self.extremes,
            slope_counts: self.slopes.each_ref().map(|slopes| slopes.len() as u32),
            ..TableBound::default()
        };
        for (target, slopes) in parameters.slopes.iter_mut().zip(&self.slopes) {
            target[..slopes.len()].copy_from_slice(slopes);
        }
        parameters
    }

    /// The bit mask of the lanes that have something to test, and whose statistic may reach its threshold.
    ///
    /// `thresholds` is indexed by the number of columns with three levels. `squares` is a lower bound on
    /// the sum of a linear response's squares in each table.
    #[inline(always)]
    pub fn get_passing_lanes<S: Simd, const CELL_COUNT: usize>(
        &self,
        simd: S,
        cells: &[CellLanes<S>; CELL_COUNT],
        squares: f32x16<S>,
        thresholds: &[f32; 4],
    ) -> u64 {
        let (zero, order) = (f32x16::splat(simd, 0.0), if CELL_COUNT == 9 { 2 } else { 3 });
        let mut margins = [[[zero; 2]; 3]; 3];
        for line in 0..CELL_COUNT / 3 {
            for component in 0..2 {
                for level in 0..3 {
                    margins[0][level][component] += cells[3 * line + level][component];
                }
                let sum = cells[3 * line][component]
                    + cells[3 * line + 1][component]
                    + cells[3 * line + 2][component];
                margins[1][line % 3][component] += sum;
                margins[2][line / 3][component] += sum;
            }
        }
        let [a, b, c] = margins[0];
        let table =
            TableLanes { cells, margins, order, total: [a[0] + b[0] + c[0], a[1] + b[1] + c[1]], zero };

        let (mut min_level_count, mut total_level_count) = (zero + 3.0, zero);
        for [a, b, c] in &margins[..order] {
            let level_count = a[0].min(1.0) + b[0].min(1.0) + c[0].min(1.0);
            (min_level_count, total_level_count) =
                (min_level_count.min(level_count), total_level_count + level_count);
        }
        let mut threshold = f32x16::splat(simd, thresholds[0]);
        for (ternary_count, &value) in thresholds[..=order].iter().enumerate().skip(1) {
            let has_shape = total_level_count.simd_eq((2 * order + ternary_count) as f32);
            threshold = has_shape.select(f32x16::splat(simd, value), threshold);
        }

        let bound = match self.rounding_error {
            Some(rounding_error) => self.bound_linear_statistic(&table, squares, rounding_error),
            None if self.test == ScanTest::Interaction => {
                table.bound_logistic_deviance() * (1.0 + self.relative_tolerance)
            }
            None => {
                self.bound_best_rule_fit::<S, CELL_COUNT, true>(&table) * (1.0 + self.relative_tolerance)
                    - table.bound_best_column_fit::<true>() * (1.0 - self.relative_tolerance)
            }
        };
        // A bound that is not a number passes, and no statistic is negative.
        !((bound + ABSOLUTE_TOLERANCE).simd_lt(threshold) & threshold.simd_gt(0.0)).to_bitmask()
            & min_level_count.simd_ge(2.0).to_bitmask()
    }

    /// `n ln(1 + explained / residual)` is at most `n explained / residual`.
    #[inline(always)]
    fn bound_linear_statistic<S: Simd, const CELL_COUNT: usize>(
        &self,
        table: &TableLanes<S, CELL_COUNT>,
        squares: f32x16<S>,
        rounding_error: f32,
    ) -> f32x16<S> {
        let (rounding_error, scale) =
            (rounding_error + self.relative_tolerance, 1.0 + self.relative_tolerance);
        let explained = match self.test {
            ScanTest::Interaction => square(table.bound_linear_residual().sqrt() * scale + rounding_error),
            ScanTest::Logic => {
                square(
                    self.bound_best_rule_fit::<S, CELL_COUNT, false>(table).sqrt() * scale + rounding_error,
                ) - square((table.bound_best_column_fit::<false>().sqrt() / scale - rounding_error).max(0.0))
            }
        };
        let mut between_squares = table.zero;
        for &[rows, sum] in table.cells {
            between_squares += sum * sum / rows.max(1.0);
        }
        let residual = squares - square(between_squares.sqrt() * scale + rounding_error);
        table.total[0] * explained.max(0.0) / residual.max(1e-12)
    }

    /// The best fit at a vertex of the polygon. The sets above the mean and those below it are each
    /// other's complements, so each side takes the half of the boundary where its sums are small.
    #[inline(always)]
    fn bound_best_rule_fit<S: Simd, const CELL_COUNT: usize, const IS_BINARY: bool>(
        &self,
        table: &TableLanes<S, CELL_COUNT>,
    ) -> f32x16<S> {
        let ([total_rows, sum], zero) = (table.total, table.zero);
        let mean = sum / total_rows.max(1.0);
        let complement = (total_rows - sum) / total_rows.max(1.0);
        let mut excesses = [zero; CELL_COUNT];
        for (excess, &[rows, sum]) in excesses.iter_mut().zip(table.cells) {
            *excess = sum - mean * rows;
        }
        let mut best = zero;
        for (side, sign) in [-1f32, 1.0].into_iter().enumerate() {
            let max_slope = ((zero + self.extremes[side] - mean) * sign).max(1e-9);
            let (mut previous_slope, mut previous_intercept) = (max_slope, zero);
            for &fraction in &self.slopes[side] {
                let slope = max_slope * fraction;
                // The line of this slope that supports the sets passes through (0, intercept).
                let mut intercept = [zero; 3];
                for (cell, (&excess, &[rows, _])) in excesses.iter().zip(table.cells).enumerate() {
                    let height =
                        if side == 0 { rows.mul_add(-slope, -excess) } else { rows.mul_add(-slope, excess) };
                    intercept[cell % 3] += height.max(0.0);
                }
                let intercept = intercept[0] + intercept[1] + intercept[2];
                let inside = ((intercept - previous_intercept) / (previous_slope - slope)).max(0.0);
                let excess = inside.mul_add(previous_slope, previous_intercept) * sign;
                let (inside, outside) = (inside.max(1e-3), (total_rows - inside).max(1e-3));
                best = best.max(if IS_BINARY {
                    let (mean, complement) = (mean.max(1e-9), complement.max(1e-9));
                    bound_deviance(excess, inside * mean, inside * complement)
                        + bound_deviance(-excess, outside * mean, outside * complement)
                } else {
                    excess * excess * total_rows / (inside * outside)
                });
                (previous_slope, previous_intercept) = (slope, intercept);
            }
        }
        best
    }
}

#[inline(always)]
fn square<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    value * value
}

/// An upper bound on the deviance of a cell that has `excess` more cases than the `cases` expected.
#[inline(always)]
fn bound_deviance<S: Simd>(excess: f32x16<S>, cases: f32x16<S>, controls: f32x16<S>) -> f32x16<S> {
    let (observed_cases, observed_controls) = ((cases + excess).max(0.0), (controls - excess).max(0.0));
    let (first, second) =
        (cases * observed_cases.mul_add(2.0, cases), controls * observed_controls.mul_add(2.0, controls));
    let numerator =
        cases.mul_add(2.0, observed_cases).mul_add(second, controls.mul_add(2.0, observed_controls) * first);
    excess * excess * (numerator / (first * second).max(1e-30))
}

/// Sixteen tables with their margins.
struct TableLanes<'a, S: Simd, const CELL_COUNT: usize> {
    cells: &'a [CellLanes<S>; CELL_COUNT],
    margins: [[CellLanes<S>; 3]; 3],
    order: usize,
    total: CellLanes<S>,
    zero: f32x16<S>,
}

impl<S: Simd, const CELL_COUNT: usize> TableLanes<'_, S, CELL_COUNT> {
    /// An upper bound on the deviance of the model that multiplies the marginal odds ratios.
    #[inline(always)]
    fn bound_logistic_deviance(&self) -> f32x16<S> {
        let [total_rows, cases] = self.total;
        let inverse_odds = (total_rows - cases + PSEUDOCOUNT) / (cases + PSEUDOCOUNT);
        let mut odds = [[self.zero + 1.0; 3]; 3];
        for (column, odds) in odds[..self.order].iter_mut().enumerate() {
            for (level, &[rows, cases]) in self.margins[column].iter().enumerate() {
                let level_odds = (cases + PSEUDOCOUNT) / (rows - cases + PSEUDOCOUNT);
                odds[level] = if column == 0 { level_odds } else { level_odds * inverse_odds };
            }
        }
        let mut deviance = self.zero;
        for line in 0..CELL_COUNT / 3 {
            let ratio = odds[1][line % 3] * odds[2][line / 3];
            for (&[rows, cases], &odds) in self.cells[3 * line..].iter().zip(&odds[0]) {
                let odds = odds * ratio;
                let fraction = (odds + 1.0).recip();
                let controls = rows.max(1.0) * fraction;
                deviance +=
                    bound_deviance((cases - rows).mul_add(odds, cases) * fraction, controls * odds, controls);
            }
        }
        deviance
    }

    /// The sum of squares about the model that adds the marginal effects.
    #[inline(always)]
    fn bound_linear_residual(&self) -> f32x16<S> {
        let mean = self.total[1] / self.total[0].max(1.0);
        let mut effects = [[self.zero; 3]; 3];
        for (column, effects) in effects[..self.order].iter_mut().enumerate() {
            for (level, &[rows, sum]) in self.margins[column].iter().enumerate() {
                let level_mean = sum / rows.max(1.0);
                effects[level] = if column == 0 { level_mean } else { level_mean - mean };
            }
        }
        let mut squares = self.zero;
        for line in 0..CELL_COUNT / 3 {
            let effect = effects[1][line % 3] + effects[2][line / 3];
            for (&[rows, sum], &first) in self.cells[3 * line..].iter().zip(&effects[0]) {
                squares += square(sum - rows * (first + effect)) / rows.max(1.0);
            }
        }
        squares
    }

    /// A lower bound on the fit of the best single column.
    #[inline(always)]
    fn bound_best_column_fit<const IS_BINARY: bool>(&self) -> f32x16<S> {
        let mean = self.total[1] / self.total[0].max(1.0);
        let mut best = self.zero;
        for levels in &self.margins[..self.order] {
            let mut fit = self.zero;
            for &[rows, sum] in levels {
                let excess = sum - mean * rows;
                fit += if IS_BINARY {
                    let cases = mean * rows * 2.0 + sum;
                    excess * excess * 9.0 * rows / (cases * (rows * 3.0 - cases)).max(1e-3)
                } else {
                    excess * excess / rows.max(1.0)
                };
            }
            best = best.max(fit);
        }
        best
    }
}
