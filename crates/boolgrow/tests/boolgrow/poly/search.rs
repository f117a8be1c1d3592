//! The recovery of planted functions, and the invariances of the searches.

use boolgrow::Error;
use boolgrow::messages::PolynomialError;
use boolgrow::poly::{PolyMethod, PolyModel, PolyOptions};

use super::fixtures::*;

/// Fits the default method to `function` plus noise. Returns the model, and its R² against `function` on new rows.
fn fit_and_score_planted(
    row_count: usize,
    column_count: usize,
    noise_sd: f64,
    function: impl Fn(&[f64]) -> f64,
) -> (PolyModel, f64) {
    let (x, test_x) =
        (draw_normal_columns(row_count, column_count, 1), draw_normal_columns(1000, column_count, 2));
    let model =
        fit_model(&build_table(&x, &simulate_response(&x, noise_sd, &function)), &PolyOptions::new("y"));
    let expected = simulate_response(&test_x, 0.0, &function);
    let r_squared = compute_r_squared(&expected, &predict_values(&model, &build_table(&test_x, &expected)));
    (model, r_squared)
}

#[test]
fn recovers_planted_polynomial_of_degree_four() {
    let evaluate_planted = |x: &[f64]| {
        1.0 + 2.0 * x[0] - 3.0 * x[1] * x[2] + 0.5 * (x[0] * x[3]).powi(2) + x[1] * x[2] * x[3] * x[4]
    };
    let expected = [("", 1.0), ("x1", 2.0), ("x1*x1*x4*x4", 0.5), ("x2*x3", -3.0), ("x2*x3*x4*x5", 1.0)];
    for seed in 0..3 {
        let x = draw_normal_columns(400, 6, seed);
        let table = build_table(&x, &simulate_response(&x, 0.0, evaluate_planted));
        assert_terms(&fit_model(&table, &create_options(PolyMethod::Grow)), &expected, 1e-7);
        let beam_model =
            fit_model(&table, &PolyOptions { degree: Some(4), ..create_options(PolyMethod::Combi) });
        assert!(!beam_model.history.is_exhaustive);
        assert_terms(&beam_model, &expected, 1e-7);
    }
}

#[test]
fn recovers_product_of_two_quadratics_in_two_generations() {
    // On a full factorial grid, the best quadratics are the two factors themselves, up to scale.
    let x: Columns = (0..4)
        .map(|column| (0..162).map(|row| f64::from(row / 3u32.pow(column) % 3) - 1.0).collect())
        .collect();
    let y = simulate_response(&x, 0.0, |x| (2.0 + x[0] * x[1]) * (3.0 + x[2] * x[3]));
    let mut options = create_options(PolyMethod::Ivakhnenko);
    options.common.train_rows = Some(81);
    let model = fit_model(&build_table(&x, &y), &options);
    assert_eq!(model.history.selected_index, 1);
    assert_terms(&model, &[("", 6.0), ("x1*x2", 3.0), ("x1*x2*x3*x4", 1.0), ("x3*x4", 2.0)], 1e-8);
}

#[test]
fn default_method_selects_few_terms_for_sparse_polynomial() {
    let (model, r_squared) = fit_and_score_planted(500, 8, 0.5, |x| 2.0 * x[0] + x[1] * x[2]);
    let term_count = model.network.count_terms();
    assert!(r_squared > 0.98 && term_count <= 4, "R² is {r_squared} with {term_count} terms");
}

#[test]
fn default_method_fits_piecewise_and_dense_linear_functions() {
    let (_, piecewise) =
        fit_and_score_planted(500, 4, 0.2, |x| x[0].abs() * x[1].max(0.0) + (2.0 * x[2]).tanh());
    let (_, dense) = fit_and_score_planted(200, 40, 3.0, |x| x.iter().sum());
    assert!(piecewise > 0.93 && dense > 0.88, "R² is {piecewise} and {dense}");
}

#[test]
fn screening_finds_signal_in_wide_table_without_overfitting_noise() {
    let (_, r_squared) = fit_and_score_planted(120, 1500, 0.5, |x| 2.0 * x[700] - x[1400] * x[1400]);
    assert!(r_squared > 0.85, "R² is {r_squared}");
    let (noise, test_noise) = (draw_normal_columns(120, 1501, 4), draw_normal_columns(300, 1501, 5));
    let table = build_table(&noise[1..], &noise[0]);
    let model = fit_model(&table, &PolyOptions::new("y"));
    let predictions = predict_values(&model, &build_table(&test_noise[1..], &test_noise[0]));
    assert!(compute_r_squared(&test_noise[0], &predictions) > -0.15);
    assert_eq!(
        expect_fit_error(&table, &create_options(PolyMethod::Ivakhnenko)),
        PolynomialError::TooManyVariables { variable_count: 1500, max_count: 1000 }
    );
}

/// Skewed, rounded, binary, constant, duplicated and collinear columns, and a response.
fn simulate_ill_conditioned(row_count: usize, seed: u64) -> (Columns, Vec<f64>) {
    let mut x = draw_normal_columns(row_count, 4, seed);
    let y = simulate_response(&x, 0.3, |x| x[0].abs() + x[1] * x[2] + 2.0 * f64::from(x[3] > 0.0));
    x[1].iter_mut().for_each(|value| *value = (*value / 2.0).exp());
    x[2].iter_mut().for_each(|value| *value = (*value * 2.0).round());
    x[3].iter_mut().for_each(|value| *value = f64::from(*value > 0.0));
    x.extend([vec![7.0; row_count], x[0].clone(), simulate_response(&x, 0.0, |x| x[0] + 2.0 * x[2])]);
    (x, y)
}

fn transform_columns(x: &Columns, transform: fn(f64) -> f64) -> Columns {
    x.iter().map(|column| column.iter().copied().map(transform).collect()).collect()
}

#[test]
fn predictions_are_invariant_to_shifting_and_rescaling_columns() {
    let transforms: [fn(f64) -> f64; 3] = [|x| x + 1e5, |x| x * 1e-200, |x| x * -3e250];
    for (method, seed) in METHODS.into_iter().flat_map(|method| (0..3).map(move |seed| (method, seed))) {
        let ((x, y), (test_x, test_y)) =
            (simulate_ill_conditioned(300, seed), simulate_ill_conditioned(200, 9));
        let fit_and_predict = |transform: fn(f64) -> f64| {
            let model =
                fit_model(&build_table(&transform_columns(&x, transform), &y), &create_options(method));
            predict_values(&model, &build_table(&transform_columns(&test_x, transform), &test_y))
        };
        let expected = fit_and_predict(|x| x);
        let r_squared = compute_r_squared(&test_y, &expected);
        assert!(r_squared > 0.5, "{method:?}: R² is {r_squared}");
        for (index, transform) in transforms.into_iter().enumerate() {
            let difference = compute_max_difference(&expected, &fit_and_predict(transform))
                / compute_standard_deviation(&y);
            assert!(difference < 1e-6, "{method:?}, seed {seed}, transform {index}: {difference}");
        }
    }
}

#[test]
fn model_is_independent_of_thread_count() {
    for (method, row_count) in
        [(PolyMethod::Grow, 600), (PolyMethod::Ivakhnenko, 20_000), (PolyMethod::Combi, 20_000)]
    {
        let (x, y) = simulate_ill_conditioned(row_count, 6);
        let [serial_model, parallel_model] = [1, 3].map(|thread_count| {
            let mut options = create_options(method);
            options.common.threads = Some(thread_count);
            fit_model(&build_table(&x, &y), &options)
        });
        assert!(serial_model == parallel_model, "{method:?}");
    }
}

#[test]
fn search_stops_on_cancellation() {
    struct CancellingObserver;
    impl boolgrow::Observer for CancellingObserver {
        fn is_cancelled(&self) -> bool {
            true
        }
    }
    let (x, y) = simulate_ill_conditioned(100, 7);
    for method in METHODS {
        let result = boolgrow::poly(&build_table(&x, &y), &create_options(method), &CancellingObserver);
        assert_eq!(result, Err(Error::Cancelled));
    }
}
