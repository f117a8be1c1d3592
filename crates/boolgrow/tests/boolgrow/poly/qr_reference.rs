//! Ivakhnenko's method and the combinatorial search, compared with naive versions that run one QR decomposition for
//! each candidate.

use boolgrow::data::Column;
use boolgrow::messages::PolynomialError;
use boolgrow::poly::{Criterion, PolyMethod, PolyOptions};
use nalgebra::{DMatrix, DVector};

use super::fixtures::*;

const CRITERIA: [Criterion; 3] = [Criterion::Regularity, Criterion::MinimumBias, Criterion::LeaveOneOut];

/// A candidate's criterion `r`, and its fit to the training rows.
struct ReferenceFit {
    criterion_value: f64,
    coefficients: DVector<f64>,
    /// On all rows.
    fitted_values: Vec<f64>,
}

fn solve_least_squares(design: &DMatrix<f64>, y: &[f64], rows: impl Iterator<Item = usize>) -> DVector<f64> {
    let rows: Vec<usize> = rows.collect();
    let qr = design.select_rows(&rows).qr();
    let y = DVector::from_iterator(rows.len(), rows.iter().map(|&row| y[row]));
    qr.r().solve_upper_triangular(&(qr.q().transpose() * y)).unwrap()
}

/// Fits `design` to the first `training_row_count` rows (to all, under leave-one-out), and evaluates `criterion`.
fn fit_reference(
    design: &DMatrix<f64>,
    y: &[f64],
    training_row_count: usize,
    criterion: Criterion,
) -> ReferenceFit {
    let row_count = y.len();
    let training_end = if criterion == Criterion::LeaveOneOut { row_count } else { training_row_count };
    let coefficients = solve_least_squares(design, y, 0..training_end);
    let fitted = design * &coefficients;
    let sum_squares = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
    let ratio = match criterion {
        Criterion::Regularity => {
            sum_squared_differences(&y[training_end..], &fitted.as_slice()[training_end..])
                / sum_squares(&y[training_end..])
        }
        Criterion::MinimumBias => {
            (&fitted - design * solve_least_squares(design, y, training_end..row_count)).norm_squared()
                / sum_squares(y)
        }
        Criterion::LeaveOneOut => {
            let predict_held_out_row = |held_out_row| {
                let other_rows = (0..row_count).filter(|&row| row != held_out_row);
                (design.row(held_out_row) * solve_least_squares(design, y, other_rows))[0]
            };
            sum_squared_differences(y, &(0..row_count).map(predict_held_out_row).collect::<Vec<_>>())
                / sum_squares(y)
        }
        _ => unreachable!("no reference for {criterion:?}"),
    };
    ReferenceFit { criterion_value: ratio.sqrt(), coefficients, fitted_values: fitted.as_slice().to_vec() }
}

fn build_quadratic_design(u: &[f64], v: &[f64]) -> DMatrix<f64> {
    DMatrix::from_fn(u.len(), 6, |i, j| [1.0, u[i], v[i], u[i] * u[i], v[i] * v[i], u[i] * v[i]][j])
}

/// The quadratic of each pair of columns of `x`, in ascending order of `criterion`.
fn fit_all_pairs(
    x: &Columns,
    y: &[f64],
    training_row_count: usize,
    criterion: Criterion,
) -> Vec<ReferenceFit> {
    let mut fits = Vec::new();
    for (index, u) in x.iter().enumerate() {
        for v in &x[index + 1..] {
            fits.push(fit_reference(&build_quadratic_design(u, v), y, training_row_count, criterion));
        }
    }
    fits.sort_by(|a, b| a.criterion_value.total_cmp(&b.criterion_value));
    fits
}

/// Predictors, the first of them not standardised, and a noisy quadratic response.
fn simulate_quadratic(row_count: usize, column_count: usize) -> (Columns, Vec<f64>) {
    let mut x = draw_normal_columns(row_count, column_count, 3);
    let y = simulate_response(&x, 0.5, |x| 4.0 + x[0] * x[1] + x[2] * x[2] - x[column_count - 1]);
    x[0].iter_mut().for_each(|value| *value = 3.0 * *value + 5.0);
    (x, y)
}

fn create_split_options(method: PolyMethod, criterion: Criterion, training_row_count: usize) -> PolyOptions {
    let mut options = PolyOptions { criterion: Some(criterion), ..create_options(method) };
    options.common.train_rows = (criterion != Criterion::LeaveOneOut).then_some(training_row_count);
    options
}

#[test]
fn pair_coefficients_and_criteria_match_qr() {
    for criterion in CRITERIA {
        let (row_count, training_row_count) =
            if criterion == Criterion::LeaveOneOut { (90, 0) } else { (1300, 700) };
        let (x, y) = simulate_quadratic(row_count, 4);
        let options = create_split_options(PolyMethod::Ivakhnenko, criterion, training_row_count);
        for (u, v) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            let expected =
                fit_reference(&build_quadratic_design(&x[u], &x[v]), &y, training_row_count, criterion);
            let model = fit_model(&build_table(&[x[u].clone(), x[v].clone()], &y), &options);
            assert!((model.history.curve[0].error - expected.criterion_value).abs() < 1e-10, "{criterion:?}");
            let term_columns = [("", 0), ("x1", 1), ("x1*x1", 3), ("x1*x2", 5), ("x2", 2), ("x2*x2", 4)];
            assert_terms(
                &model,
                &term_columns.map(|(name, column)| (name, expected.coefficients[column])),
                1e-10,
            );
        }
    }
}

#[test]
fn two_valued_column_matches_qr_without_its_square() {
    for criterion in CRITERIA {
        let (row_count, training_row_count) =
            if criterion == Criterion::LeaveOneOut { (90, 0) } else { (1300, 700) };
        let (mut x, y) = simulate_quadratic(row_count, 4);
        // The mode is the higher value of x[1], and the lower value of x[2].
        x[1].iter_mut().for_each(|value| *value = if *value > -0.5 { 7.0 } else { 2.0 });
        x[2].iter_mut().for_each(|value| *value = f64::from(*value > 0.5));
        let options = create_split_options(PolyMethod::Ivakhnenko, criterion, training_row_count);
        for (u, v, aliased_columns) in
            [(0, 1, &[4][..]), (0, 2, &[4]), (1, 2, &[3, 4]), (1, 3, &[3]), (2, 3, &[3])]
        {
            let design = build_quadratic_design(&x[u], &x[v]).remove_columns_at(aliased_columns);
            let expected = fit_reference(&design, &y, training_row_count, criterion);
            let table = build_table(&[x[u].clone(), x[v].clone()], &y);
            let model = fit_model(&table, &options);
            assert!((model.history.curve[0].error - expected.criterion_value).abs() < 1e-10, "{criterion:?}");
            assert!(compute_max_difference(&predict_values(&model, &table), &expected.fitted_values) < 1e-9);
        }
    }
}

#[test]
fn rmin_curve_and_predictions_match_naive_generations() {
    // The last two cases have generations that are too wide to be cached.
    let cases = [
        (Criterion::Regularity, 1300, 7, 7),
        (Criterion::MinimumBias, 300, 7, 4),
        (Criterion::LeaveOneOut, 60, 7, 4),
        (Criterion::Regularity, 100, 130, 4),
        (Criterion::Regularity, 100, 17, 130),
    ];
    for (criterion, row_count, column_count, survivor_count) in cases {
        let (mut columns, y) = simulate_quadratic(row_count, column_count);
        let table = build_table(&columns, &y);
        let mut options = create_split_options(PolyMethod::Ivakhnenko, criterion, row_count / 2);
        options.common.keep = Some(survivor_count);
        let model = fit_model(&table, &options);
        let history = &model.history;
        assert!(history.curve[..=history.selected_index].is_sorted_by(|a, b| a.error > b.error));
        // With more survivors than columns, later generations differ only by rounding error.
        let compared_count = if survivor_count > column_count { 4 } else { usize::MAX };
        for (index, point) in history.curve.iter().enumerate().take(compared_count) {
            let fits = fit_all_pairs(&columns, &y, row_count / 2, criterion);
            assert_eq!(point.candidate_count, fits.len() as u64);
            // Survivors become more collinear in each generation, and normal equations square the condition number.
            let (tolerance, rmin) = (if index < 2 { 1e-10 } else { 1e-4 }, fits[0].criterion_value);
            assert!((point.error - rmin).abs() < tolerance, "{criterion:?}: {point:?}, expected {rmin}");
            if index == history.selected_index {
                assert!(
                    compute_max_difference(&predict_values(&model, &table), &fits[0].fitted_values)
                        < 100.0 * tolerance
                );
            }
            columns = fits.into_iter().take(survivor_count).map(|fit| fit.fitted_values).collect();
        }
    }
}

#[test]
fn only_pairs_under_threshold_survive() {
    let (x, y) = simulate_quadratic(200, 6);
    let (table, fits) = (build_table(&x, &y), fit_all_pairs(&x, &y, 100, Criterion::Regularity));
    let mut options = create_split_options(PolyMethod::Ivakhnenko, Criterion::Regularity, 100);
    options.threshold = Some((fits[4].criterion_value + fits[5].criterion_value) / 2.0);
    assert_eq!(fit_model(&table, &options).history.curve[1].candidate_count, 5 * 4 / 2);
    options.threshold = Some(fits[0].criterion_value / 2.0);
    assert!(matches!(
        expect_fit_error(&table, &options),
        PolynomialError::NoPairUnderThreshold { rmin, .. } if (rmin - fits[0].criterion_value).abs() < 1e-10
    ));
}

#[test]
fn combinatorial_search_finds_best_subset_of_each_size() {
    let (x, y) = simulate_quadratic(40, 6);
    for criterion in CRITERIA {
        let options =
            PolyOptions { degree: Some(1), ..create_split_options(PolyMethod::Combi, criterion, 22) };
        let history = fit_model(&build_table(&x, &y), &options).history;
        let mut expected = [f64::MAX; 6];
        for subset_mask in 1..64u32 {
            let columns: Vec<_> = (0..6).filter(|column| subset_mask >> column & 1 == 1).collect();
            let design =
                DMatrix::from_fn(
                    40,
                    columns.len() + 1,
                    |i, j| if j == 0 { 1.0 } else { x[columns[j - 1]][i] },
                );
            let min_error = &mut expected[columns.len() - 1];
            *min_error = min_error.min(fit_reference(&design, &y, 22, criterion).criterion_value);
        }
        let actual: Vec<f64> = history.curve.iter().map(|point| point.error).collect();
        assert!(history.is_exhaustive && actual.len() == 6, "{criterion:?}");
        assert!(compute_max_difference(&actual, &expected) < 1e-10, "{criterion:?}");
        assert!(expected.iter().all(|&error| error > actual[history.selected_index] - 1e-10));
    }
}

#[test]
fn integer_weights_equal_repeated_rows() {
    let (x, y) = simulate_quadratic(120, 4);
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row % 3)).collect();
    let weighted_table = build_table_with(&x, &y, vec![Column::from_numbers("w", &weights).unwrap()]);
    let repeated_rows: Vec<u32> = (0..120).flat_map(|row| vec![row; row as usize % 3]).collect();
    let repeated_table = build_table(&x, &y).select_rows(&repeated_rows);
    for method in [PolyMethod::Ivakhnenko, PolyMethod::Combi] {
        let mut options = create_split_options(method, Criterion::Regularity, 40);
        options.common.weights = Some("w".into());
        let actual = predict_values(&fit_model(&weighted_table, &options), &weighted_table);
        let repeated_model =
            fit_model(&repeated_table, &create_split_options(method, Criterion::Regularity, 60));
        assert!(compute_max_difference(&actual, &predict_values(&repeated_model, &weighted_table)) < 1e-7);
    }
}
