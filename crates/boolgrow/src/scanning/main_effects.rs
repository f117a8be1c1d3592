//! The main-effects model of a contingency table.

use nalgebra::DMatrix;

use super::contingency_table::{ContingencyTable, MAX_CELL_COUNT, get_cell_level, iter_design_row};
use super::response::BinaryResponse;
use crate::Bits;
use crate::glm::{Binary, Design, newton};
use crate::numeric::{Cholesky, ln};

/// Iterative proportional fitting that needs more iterations is on a ridge, or approaches a boundary.
const MAX_IPF_ITERATIONS: usize = 24;

/// The sum of the margins' squared z-scores at which the fit has converged.
const TOLERANCE: f64 = 1e-11;

/// The deviance of the logistic main-effects model from the saturated one, or `None` once it is known
/// to be below `threshold`.
///
/// Iterative proportional fitting converges in a few cheap iterations for unlinked variants. Newton's
/// method takes over where it does not.
pub(super) fn compute_logistic_deviance(
    table: &ContingencyTable,
    response: &BinaryResponse,
    threshold: f64,
) -> Option<f64> {
    let saturated_fit: f64 =
        table.iter_nonempty_cells().map(|(_, cell)| response.compute_fit(cell.row_count, cell.sum)).sum();
    let compute_deviance = |fitted: &[[f64; 2]]| saturated_fit - 2.0 * compute_log_likelihood(table, fitted);
    let (cells, mean) = (table.cells(), table.total.mean());
    let fitted = &mut [[0.0; 2]; MAX_CELL_COUNT][..cells.len()];
    for (counts, cell) in fitted.iter_mut().zip(cells) {
        *counts = [cell.row_count * mean, cell.row_count * (1.0 - mean)];
    }
    for iteration in 0..MAX_IPF_ITERATIONS {
        if run_ipf_iteration(table, fitted) < TOLERANCE {
            return Some(compute_deviance(fitted));
        }
        if iteration == 1 && compute_deviance(fitted) < threshold {
            return None;
        }
    }
    (compute_deviance(fitted) >= threshold).then(|| saturated_fit + compute_newton_deviance(table))
}

/// The log-likelihood of `table`, given the `fitted` cases and controls of each cell.
#[inline]
fn compute_log_likelihood(table: &ContingencyTable, fitted: &[[f64; 2]]) -> f64 {
    let compute_term = |count: f64, probability: f64| count * ln(probability.max(f64::MIN_POSITIVE));
    let terms = table.iter_nonempty_cells().map(|(index, cell)| {
        compute_term(cell.sum, fitted[index][0] / cell.row_count)
            + compute_term(cell.row_count - cell.sum, fitted[index][1] / cell.row_count)
    });
    terms.sum()
}

/// Scales the `fitted` cases and controls to each margin of `table` in turn. Returns the sum of the
/// margins' squared z-scores before their scaling.
#[inline]
fn run_ipf_iteration(table: &ContingencyTable, fitted: &mut [[f64; 2]]) -> f64 {
    let mut discrepancy = 0.0;
    for (column, margin) in table.margins[..table.order].iter().enumerate() {
        let mut scales = [[0.0; 2]; 3];
        for (index, counts) in fitted.iter().enumerate() {
            let sums = &mut scales[get_cell_level(index, column)];
            *sums = [sums[0] + counts[0], sums[1] + counts[1]];
        }
        for (scale, level) in scales.iter_mut().zip(margin) {
            let ([cases, controls], residual) = (scale.map(|sum| sum.max(1e-100)), level.sum - scale[0]);
            discrepancy += residual * residual / cases.min(controls).max(1e-9);
            *scale = [level.sum / cases, (level.row_count - level.sum) / controls];
        }
        for (index, (counts, cell)) in fitted.iter_mut().zip(table.cells()).enumerate() {
            let scale = scales[get_cell_level(index, column)];
            let scaled = [counts[0] * scale[0], counts[1] * scale[1]];
            let normalizer = cell.row_count / (scaled[0] + scaled[1]).max(1e-100);
            *counts = scaled.map(|count| count * normalizer);
        }
    }
    discrepancy
}

/// Minus twice the log-likelihood of the logistic main-effects model.
fn compute_newton_deviance(table: &ContingencyTable) -> f64 {
    let counts: Vec<f64> =
        table.iter_nonempty_cells().flat_map(|(_, cell)| [cell.sum, cell.row_count - cell.sum]).collect();
    let family = Binary::new(&Bits::from_fn(counts.len(), |row| row % 2 == 0), Some(&counts));
    let mut design = Design::new(counts.len());
    for column in 0..=2 * table.order {
        let values = table
            .iter_nonempty_cells()
            .flat_map(|(index, _)| iter_design_row(table.order, index).nth(column));
        design.push(values.flat_map(|value| [value; 2]));
    }
    newton(&family, &design, &[], 0.0, 1e-9).deviance
}

/// The least-squares mean of each cell under the main-effects model.
pub(super) fn fit_linear_means(table: &ContingencyTable) -> [f64; MAX_CELL_COUNT] {
    let coefficient_count = 1 + 2 * table.order;
    let mut gram = DMatrix::zeros(coefficient_count, coefficient_count);
    let mut coefficients = vec![0.0; coefficient_count];
    for (index, cell) in table.iter_nonempty_cells() {
        for (i, x) in iter_design_row(table.order, index).enumerate().filter(|&(_, x)| x != 0.0) {
            coefficients[i] += x * cell.sum;
            iter_design_row(table.order, index)
                .enumerate()
                .for_each(|(j, z)| gram[(j, i)] += z * cell.row_count);
        }
    }
    Cholesky::new(gram).solve(&mut coefficients);
    std::array::from_fn(|index| {
        iter_design_row(table.order, index).zip(&coefficients).map(|(x, coefficient)| x * coefficient).sum()
    })
}
