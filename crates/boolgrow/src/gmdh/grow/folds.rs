//! The inner folds of the default method, and the marginal screening of the variables within each fold.

use rayon::prelude::*;

use crate::gmdh::comparison::round_score;
use crate::gmdh::problem::{RegressionProblem, ResponseType};
use crate::numeric::{StratifiedOrder, dot, multiply_elementwise, random};

pub(super) const FOLD_COUNT: usize = 6;

/// The maximum number of rows on which one fold selects its terms.
const MAX_TRAINING_ROW_COUNT: usize = 10_000;

/// The same limit for the final fold, which holds no rows out.
const MAX_FINAL_TRAINING_ROW_COUNT: usize = MAX_TRAINING_ROW_COUNT * FOLD_COUNT / (FOLD_COUNT - 1);

/// The maximum number of rows on which one fold is scored.
const MAX_CHECKING_ROW_COUNT: usize = 4_000;

/// The maximum number of rows that the selected terms are refitted to. More would add under 0.001 to R².
const MAX_REFIT_ROW_COUNT: usize = 200_000;

/// A column whose centred sum of squares is below this fraction of its uncentred one is constant.
const CONSTANT_TOLERANCE: f64 = 1e-9;

/// The rows of each stage of the default method.
pub(super) struct FoldSet {
    pub folds: Vec<Fold>,
    /// The concatenated checking rows of `folds`.
    pub checking_rows: Vec<u32>,
    /// The fold on which the final terms are selected. It has no checking rows.
    pub final_fold: Fold,
    /// The rows that the final terms are fitted to.
    pub refit_rows: Vec<u32>,
}

impl FoldSet {
    pub fn new(problem: &RegressionProblem, seed: u64) -> Self {
        let row_order = if problem.response_type == ResponseType::TimeSeries {
            StratifiedOrder::from_rows(problem.rows.clone())
        } else {
            StratifiedOrder::shuffle_rows(
                problem.rows.clone(),
                &mut random::create_rng(seed, "poly folds", 0),
            )
        };
        let folds: Vec<Fold> = (0..FOLD_COUNT)
            .into_par_iter()
            .map(|index| create_fold(problem, &row_order, index, seed))
            .collect();
        let final_rows = select_last_rows(&row_order, MAX_FINAL_TRAINING_ROW_COUNT);
        Self {
            checking_rows: folds.iter().flat_map(|fold| &fold.checking_rows).copied().collect(),
            folds,
            final_fold: Fold::new(problem, FOLD_COUNT, seed, final_rows, Vec::new()),
            refit_rows: select_last_rows(&row_order, MAX_REFIT_ROW_COUNT),
        }
    }
}

/// The fold whose checking rows are segment `index` of `row_order`. A time series uses forward chaining: the
/// segments partition its second half, and each fold trains on the rows before its segment.
fn create_fold(problem: &RegressionProblem, row_order: &StratifiedOrder, index: usize, seed: u64) -> Fold {
    let (row_count, is_series) = (row_order.unit_count(), problem.response_type == ResponseType::TimeSeries);
    let offset = if is_series { row_count / 2 } else { 0 };
    let get_boundary = |index: usize| offset + (row_count - offset) * index / FOLD_COUNT;
    let (start, end) = (get_boundary(index), get_boundary(index + 1));
    let later_positions = if is_series { 0..0 } else { end..row_count };
    let training_rows =
        row_order.select_rows(later_positions.chain(0..start).rev().take(MAX_TRAINING_ROW_COUNT));
    let checking_rows = row_order.select_rows((start..end).take(MAX_CHECKING_ROW_COUNT));
    Fold::new(problem, index, seed, training_rows, checking_rows)
}

/// The last `max_count` rows of `row_order`, in ascending order.
fn select_last_rows(row_order: &StratifiedOrder, max_count: usize) -> Vec<u32> {
    row_order.select_rows(row_order.unit_count().saturating_sub(max_count)..row_order.unit_count())
}

/// Training and checking rows, and the variables ranked by their marginal effects on the training rows.
/// Screening on all rows would leak the checking rows into the selection.
pub(super) struct Fold {
    pub index: usize,
    pub seed: u64,
    pub training_rows: Vec<u32>,
    pub checking_rows: Vec<u32>,
    /// Variable indices, in descending order of explained sum of squares.
    ranked_variables: Vec<usize>,
    /// One for each variable.
    effects: Vec<MarginalEffect>,
}

impl Fold {
    fn new(
        problem: &RegressionProblem,
        index: usize,
        seed: u64,
        training_rows: Vec<u32>,
        checking_rows: Vec<u32>,
    ) -> Self {
        let effects = MarginalScreen::new(problem, &training_rows).compute_effects();
        let mut ranked_variables: Vec<usize> = (0..effects.len()).collect();
        ranked_variables.sort_by(|&a, &b| effects[b].sum_of_squares.total_cmp(&effects[a].sum_of_squares));
        Self { index, seed, training_rows, checking_rows, ranked_variables, effects }
    }

    /// The indices of up to `max_count` variables, in descending order of marginal effect.
    pub fn get_top_variables(&self, max_count: usize) -> &[usize] {
        &self.ranked_variables[..max_count.min(self.ranked_variables.len())]
    }

    /// Whether the marginal slope of the response on variable `variable_index` is negative.
    pub fn has_negative_slope(&self, variable_index: usize) -> bool {
        self.effects[variable_index].has_negative_slope
    }
}

/// The association of the response with one variable.
struct MarginalEffect {
    /// The rounded sum of squares that the variable or its square explains, whichever is larger.
    sum_of_squares: f64,
    has_negative_slope: bool,
}

/// Simple regressions of the response on single columns.
struct MarginalScreen<'a> {
    problem: &'a RegressionProblem<'a>,
    rows: &'a [u32],
    weights: Vec<f64>,
    total_weight: f64,
    /// The centred response times the weights.
    weighted_residuals: Vec<f64>,
}

impl<'a> MarginalScreen<'a> {
    fn new(problem: &'a RegressionProblem<'a>, rows: &'a [u32]) -> Self {
        let (response, weights) = (problem.gather_response(rows), problem.gather_weights(rows));
        let total_weight: f64 = weights.iter().sum();
        let mean = dot(&response, &weights) / total_weight;
        let weighted_residuals =
            response.iter().zip(&weights).map(|(y, weight)| weight * (y - mean)).collect();
        Self { problem, rows, weights, total_weight, weighted_residuals }
    }

    /// The effect of each variable.
    fn compute_effects(&self) -> Vec<MarginalEffect> {
        let allocate_buffers = || [(); 3].map(|()| vec![0.0; self.rows.len()]);
        let effects = self.problem.variables.par_iter().map_init(allocate_buffers, |buffers, variable| {
            let [values, squares, scratch] = buffers;
            self.problem.reader.read_values(&variable.node.formula, self.rows, scratch);
            variable.node.standardise_values(scratch, values);
            multiply_elementwise(&[values, values], squares);
            let linear = self.project_response(values, scratch);
            let quadratic = self.project_response(squares, scratch);
            let sum_of_squares = round_score(linear.powi(2).max(quadratic.powi(2)));
            MarginalEffect { sum_of_squares, has_negative_slope: linear < 0.0 }
        });
        effects.collect()
    }

    /// The coordinate of the response along the centred, normalised `column`, or 0 if that is constant.
    fn project_response(&self, column: &[f64], scratch: &mut [f64]) -> f64 {
        multiply_elementwise(&[column, &self.weights], scratch);
        let sum_of_squares = dot(scratch, column);
        let centred_sum_of_squares = sum_of_squares - dot(column, &self.weights).powi(2) / self.total_weight;
        if centred_sum_of_squares > CONSTANT_TOLERANCE * sum_of_squares {
            dot(column, &self.weighted_residuals) / centred_sum_of_squares.sqrt()
        } else {
            0.0
        }
    }
}
