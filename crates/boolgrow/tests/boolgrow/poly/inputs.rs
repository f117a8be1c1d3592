//! Column types, weights, extreme values, and the stored form of a model.

use boolgrow::Notice;
use boolgrow::data::{Column, Table};
use boolgrow::messages::PolynomialNotice;
use boolgrow::model::{Model, Predictor};
use boolgrow::poly::{Criterion, Formula, Network, PolyMethod, PolyModel, PolyOptions};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::fixtures::*;

#[test]
fn uses_text_levels_and_missingness_as_predictors() {
    let ((training_table, _), (test_table, y)) = (simulate_mixed_table(400, 1), simulate_mixed_table(300, 2));
    for method in METHODS {
        let model = fit_model(&training_table, &create_options(method));
        assert!(compute_r_squared(&y, &predict_values(&model, &test_table)) > 0.95, "{method:?}");
        assert_eq!(
            model.notices[0],
            Notice::from(PolynomialNotice::ColumnsExcluded { columns: vec!["name".into()] })
        );
        assert_eq!(model.inputs.len(), 2);
    }
}

/// A table with a binary response from a logistic model, and the true probabilities.
fn simulate_binary_table(seed: u64) -> (Table, Vec<f64>) {
    let (x, mut rng) = (draw_normal_columns(1500, 3, seed), ChaCha8Rng::seed_from_u64(seed + 10));
    let probabilities = simulate_response(&x, 0.0, |x| 1.0 / (1.0 + (1.0 - 2.0 * x[0] - x[1] * x[2]).exp()));
    let y: Vec<f64> =
        probabilities.iter().map(|&probability| f64::from(rng.random_bool(probability))).collect();
    (build_table(&x, &y), probabilities)
}

#[test]
fn calibrates_probabilities_of_binary_response() {
    let ((training_table, _), (test_table, true_probabilities)) =
        (simulate_binary_table(1), simulate_binary_table(2));
    for method in METHODS {
        let columns =
            fit_model(&training_table, &create_options(method)).predict(&test_table).unwrap().columns;
        let ((negative_name, negatives), (positive_name, positives)) = (&columns[0], &columns[1]);
        assert_eq!((negative_name.as_str(), positive_name.as_str()), ("p_0", "p_1"));
        assert!(
            negatives
                .iter()
                .zip(positives)
                .all(|(negative, positive)| (negative + positive - 1.0).abs() < 1e-12)
        );
        assert!(compute_r_squared(&true_probabilities, positives) > 0.85, "{method:?}");
    }
}

#[test]
fn default_method_fits_heavily_weighted_rows() {
    let x = draw_normal_columns(400, 2, 1);
    let y = simulate_response(&x, 0.1, |x| x[0] * x[1].signum());
    let weights = simulate_response(&x, 0.0, |x| if x[1] > 0.0 { 1000.0 } else { 1.0 });
    let mut options = PolyOptions::new("y");
    options.common.weights = Some("w".into());
    let table = build_table_with(&x[..1], &y, vec![Column::from_numbers("w", &weights).unwrap()]);
    let expected = vec![-1.5, -0.5, 0.25, 1.5];
    let test_table = build_table(std::slice::from_ref(&expected), &expected);
    assert!(
        compute_max_difference(&expected, &predict_values(&fit_model(&table, &options), &test_table)) < 0.1
    );
}

#[test]
fn clamps_predictions_of_extreme_inputs_to_fitted_range() {
    let x = draw_normal_columns(300, 3, 1);
    let y = simulate_response(&x, 0.2, |x| x[0].exp() * x[1] + x[2].abs());
    let extremes = [f64::MIN, -1e9, -3.0, 5e-324, 3.0, 1e150, f64::MAX];
    let grid: Columns =
        (0..3).map(|column| (0..343).map(|row| extremes[row / 7usize.pow(column) % 7]).collect()).collect();
    let (training_table, extreme_table) = (build_table(&x, &y), build_table(&grid, &grid[0]));
    for method in METHODS {
        let model = fit_model(&training_table, &create_options(method));
        let fitted = predict_values(&model, &training_table);
        let (low, high) =
            fitted.iter().fold((f64::MAX, f64::MIN), |(low, high), &y| (low.min(y), high.max(y)));
        assert!(
            predict_values(&model, &extreme_table).iter().all(|y| (low..=high).contains(y)),
            "{method:?}"
        );
        assert_eq!(model.count_clamped_rows(&training_table), Ok(0));
        let clamped_row_count = model.count_clamped_rows(&extreme_table).unwrap();
        assert!(clamped_row_count >= 343 - 27);
        let expected = Notice::from(PolynomialNotice::RowsClamped { clamped_row_count, row_count: 343 });
        assert_eq!(model.predict(&extreme_table).unwrap().notices[0], expected);
    }
}

#[test]
fn fits_finite_model_to_tiny_and_degenerate_tables() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let values = [0.0, 0.0, 1.0, 1.0, 2.5, -1e300, 1e-300, f64::NAN];
    for case in 0..300 {
        let (row_count, column_count, value_count) =
            (rng.random_range(4..30), rng.random_range(0..4), rng.random_range(1..=values.len()));
        let x: Columns = (0..column_count)
            .map(|_| (0..row_count).map(|_| values[rng.random_range(0..value_count)]).collect())
            .collect();
        let y: Vec<f64> =
            (0..row_count).map(|row| if case % 2 == 0 { (row % 2) as f64 } else { rng.random() }).collect();
        let mut options = create_options(METHODS[case % 3]);
        options.lags = (case % 10 == 1 && row_count > 8).then_some(2);
        if options.method != PolyMethod::Grow && case % 5 == 2 {
            options.criterion = Some([Criterion::LeaveOneOut, Criterion::MinimumBias][case / 30 % 2]);
        }
        let model = Model::Polynomial(fit_model(&build_table(&x, &y), &options));
        assert_eq!(Model::from_json(model.to_json()).as_ref(), Ok(&model), "case {case}");
    }
}

/// The output of `network` on one `row` of numeric columns, by the formula in the documentation of [`Network`].
fn evaluate_as_documented(model: &PolyModel, network: &Network, table: &Table, row: usize) -> f64 {
    let (mut factors, mut value) = (Vec::<f64>::new(), 0.0);
    for node in &network.nodes {
        value = match &node.formula {
            Formula::Column { input } => {
                table.column(&model.inputs[*input].name).unwrap().values.numbers().unwrap()[row]
            }
            Formula::Polynomial { intercept, terms } => {
                let multiply_nodes =
                    |indices: &[usize]| indices.iter().map(|&index| factors[index]).product::<f64>();
                terms
                    .iter()
                    .fold(*intercept, |sum, term| sum + term.coefficient * multiply_nodes(&term.factors))
            }
            formula => panic!("unexpected formula for a numeric table: {formula:?}"),
        }
        .clamp(node.low, node.high);
        factors.push((value - node.centre) / node.scale);
    }
    value
}

#[test]
fn public_fields_reproduce_predictions_in_standardised_and_original_units() {
    let draw_scaled_columns = |seed| {
        let mut columns = draw_normal_columns(300, 3, seed);
        columns.iter_mut().flatten().for_each(|value| *value = 40.0 * *value + 7.0);
        columns
    };
    let x = draw_scaled_columns(1);
    let y = simulate_response(&x, 1.0, |x| x[0].abs() + x[1].max(0.0) * x[2] / 50.0);
    let test_table = build_table(&draw_scaled_columns(2), &y);
    for method in METHODS {
        let model = fit_model(&build_table(&x, &y), &create_options(method));
        let evaluate_rows = |network: &Network| {
            (0..50).map(|row| evaluate_as_documented(&model, network, &test_table, row)).collect::<Vec<_>>()
        };
        let expected = predict_values(&model, &test_table);
        assert_eq!(evaluate_rows(&model.network), expected[..50]);
        assert!(
            compute_max_difference(&evaluate_rows(&model.network.to_original_units()), &expected) < 1e-6,
            "{method:?}"
        );
    }
}
