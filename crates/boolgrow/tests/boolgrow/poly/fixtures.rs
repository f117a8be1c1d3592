//! Simulated tables, fitting shortcuts and assertions for the tests of polynomial networks.

use boolgrow::data::{Column, Table, Values};
use boolgrow::messages::PolynomialError;
use boolgrow::model::{PredictedValues, Predictor};
use boolgrow::poly::{PolyMethod, PolyModel, PolyOptions};
use boolgrow::{Error, Silent};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

pub const METHODS: [PolyMethod; 3] = [PolyMethod::Grow, PolyMethod::Ivakhnenko, PolyMethod::Combi];

pub type Columns = Vec<Vec<f64>>;

/// Independent standard normal values.
pub fn draw_normal_columns(row_count: usize, column_count: usize, seed: u64) -> Columns {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..column_count).map(|_| (0..row_count).map(|_| rng.sample(StandardNormal)).collect()).collect()
}

/// `function` of each row of `x`, plus normal noise with standard deviation `noise_sd`.
pub fn simulate_response(x: &Columns, noise_sd: f64, function: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let errors = draw_normal_columns(x[0].len(), 1, x[0][0].to_bits()).remove(0);
    let get_row = |row: usize| x.iter().map(|column| column[row]).collect::<Vec<_>>();
    errors.iter().enumerate().map(|(row, error)| function(&get_row(row)) + noise_sd * error).collect()
}

/// The table of the columns x1, x2, ..., then y, then `extra_columns`.
pub fn build_table_with(x: &[Vec<f64>], y: &[f64], extra_columns: Vec<Column>) -> Table {
    let predictors =
        x.iter().enumerate().map(|(index, values)| Column::from_numbers(format!("x{}", index + 1), values));
    let columns = predictors.chain([Column::from_numbers("y", y)]).map(Result::unwrap);
    Table::new(columns.chain(extra_columns).collect()).unwrap()
}

pub fn build_table(x: &[Vec<f64>], y: &[f64]) -> Table {
    build_table_with(x, y, Vec::new())
}

/// A table and its response, which depends on a numeric column, on that column's missingness and on a text column
/// `colour`. The column `name` is an identifier.
pub fn simulate_mixed_table(row_count: usize, seed: u64) -> (Table, Vec<f64>) {
    let mut x = draw_normal_columns(row_count, 3, seed);
    let get_colour_code = |value: f64| (value + 1.5).clamp(0.0, 2.0) as u32;
    let y = simulate_response(&x, 0.1, |x| {
        3.0 * f64::from(get_colour_code(x[1]) == 1) + if x[2] > 1.0 { -4.0 } else { x[0] }
    });
    x[0] = simulate_response(&x, 0.0, |x| if x[2] > 1.0 { f64::NAN } else { x[0] });
    let colours = Values::Text {
        codes: x[1].iter().map(|&value| get_colour_code(value)).collect(),
        levels: ["red", "green", "blue"].map(String::from).to_vec(),
    };
    let names = Values::Text {
        codes: (0..row_count as u32).collect(),
        levels: (0..row_count).map(|row| format!("s{row}")).collect(),
    };
    (build_table_with(&x[..1], &y, vec![Column::new("colour", colours), Column::new("name", names)]), y)
}

/// The default options of `method`, with the response y.
pub fn create_options(method: PolyMethod) -> PolyOptions {
    PolyOptions { method, ..PolyOptions::new("y") }
}

/// Fits a model, and asserts that it is valid.
pub fn fit_model(table: &Table, options: &PolyOptions) -> PolyModel {
    let model = boolgrow::poly(table, options, &Silent).unwrap();
    model.validate().unwrap();
    model
}

/// The error of a fit that is expected to fail with a [`PolynomialError`].
pub fn expect_fit_error(table: &Table, options: &PolyOptions) -> PolynomialError {
    match boolgrow::poly(table, options, &Silent).unwrap_err() {
        Error::Polynomial(error) => error,
        error => panic!("unexpected error: {error}"),
    }
}

pub fn unwrap_numeric(predicted: PredictedValues) -> Vec<f64> {
    let PredictedValues::Numeric(values) = predicted else { panic!("the response is not numeric") };
    values
}

pub fn predict_values(model: &PolyModel, table: &Table) -> Vec<f64> {
    unwrap_numeric(model.predict(table).unwrap().predicted)
}

pub fn sum_squared_differences(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| (left - right).powi(2)).sum()
}

pub fn compute_standard_deviation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (sum_squared_differences(values, &vec![mean; values.len()]) / values.len() as f64).sqrt()
}

pub fn compute_r_squared(y: &[f64], predictions: &[f64]) -> f64 {
    1.0 - sum_squared_differences(y, predictions) / y.len() as f64 / compute_standard_deviation(y).powi(2)
}

pub fn compute_max_difference(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| (left - right).abs()).max_by(f64::total_cmp).unwrap()
}

/// The names and coefficients of the terms of the expanded polynomial, sorted by name. A name is like `x1*x2`, and
/// that of the intercept is empty.
fn list_expanded_terms(model: &PolyModel) -> Vec<(String, f64)> {
    let polynomial = model.expanded(40).expect("the polynomial has at most 40 terms");
    let get_name =
        |&node: &usize| model.inputs[model.network.nodes[node].formula.input().unwrap()].name.as_str();
    let mut terms = vec![(String::new(), polynomial.intercept)];
    for term in &polynomial.terms {
        let mut names: Vec<_> = term.factors.iter().map(get_name).collect();
        names.sort_unstable();
        terms.push((names.join("*"), term.coefficient));
    }
    terms.sort_by(|a, b| a.0.cmp(&b.0));
    terms
}

/// Asserts that `model` expands to the `expected` terms, with each coefficient within `tolerance`.
pub fn assert_terms(model: &PolyModel, expected: &[(&str, f64)], tolerance: f64) {
    let actual = list_expanded_terms(model);
    let all_match =
        actual.iter().zip(expected).all(|((name, coefficient), (expected_name, expected_coefficient))| {
            name == expected_name && (coefficient - expected_coefficient).abs() < tolerance
        });
    assert!(all_match && actual.len() == expected.len(), "expected {expected:?}, got {actual:?}");
}
