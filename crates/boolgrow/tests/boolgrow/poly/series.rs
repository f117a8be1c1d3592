//! Time series: lags, differencing, missing values and forecasts.

use boolgrow::data::Table;
use boolgrow::messages::PolynomialNotice;
use boolgrow::poly::{PolyMethod, PolyModel, PolyOptions};
use boolgrow::{FamilyKind, Notice};

use super::fixtures::*;

fn create_series_options(method: PolyMethod, lag_count: usize) -> PolyOptions {
    PolyOptions { lags: Some(lag_count), ..create_options(method) }
}

fn forecast_values(model: &PolyModel, table: &Table, horizon: usize) -> Vec<f64> {
    unwrap_numeric(model.forecast(table, horizon).unwrap().predicted)
}

#[test]
fn recovers_and_forecasts_henon_map() {
    let mut y = vec![0.1, 0.3];
    (2..310).for_each(|t| y.push(1.0 - 1.4 * y[t - 1] * y[t - 1] + 0.3 * y[t - 2]));
    let table = build_table(&[], &y[..300]);
    for method in METHODS {
        let model = fit_model(&table, &create_series_options(method, 3));
        assert!(!model.series.as_ref().unwrap().is_differenced && model.row_count == 297);
        assert!(compute_max_difference(&forecast_values(&model, &table, 10), &y[300..]) < 1e-7, "{method:?}");
        assert!(compute_max_difference(&predict_values(&model, &table)[3..], &y[3..]) < 1e-9);
    }
}

#[test]
fn differencing_extrapolates_trend_beyond_training_range() {
    let y: Vec<f64> = (0..260).map(|t| 2.0 * f64::from(t) + [0.0, 9.0, 4.0, -5.0][t as usize % 4]).collect();
    let seasonal_table = build_table(&[], &y[..200]);
    let linear_table = build_table(&[], &(0..50).map(|t| 3.0 * f64::from(t)).collect::<Vec<_>>());
    for method in METHODS {
        let options = create_series_options(method, 4);
        let forecasts = forecast_values(&fit_model(&seasonal_table, &options), &seasonal_table, 60);
        assert!(compute_max_difference(&forecasts, &y[200..]) < 1e-6, "{method:?}");
        let linear_model = fit_model(&linear_table, &create_series_options(method, 2));
        assert_eq!(forecast_values(&linear_model, &linear_table, 2), [150.0, 153.0]);
        let undifferenced_model =
            fit_model(&seasonal_table, &PolyOptions { difference: Some(false), ..options });
        assert!(forecast_values(&undifferenced_model, &seasonal_table, 60)[59] < 420.0);
    }
}

#[test]
fn forecast_reads_future_predictors_and_missing_rows_occupy_time_steps() {
    let x = draw_normal_columns(303, 1, 1);
    let mut y = vec![0.0];
    (1..303).for_each(|t| y.push(0.5 * y[t - 1] + x[0][t]));
    let mut observed = y.clone();
    observed[300..].fill(f64::NAN);
    let table = build_table(&x, &observed);
    let model = fit_model(&table, &create_series_options(PolyMethod::Grow, 2));
    assert!(compute_max_difference(&forecast_values(&model, &table, 3), &y[300..]) < 1e-9);
    let expected_notice = Notice::from(PolynomialNotice::PredictorsCarriedForward { target: "y".into() });
    assert!(model.forecast(&table, 4).unwrap().notices.contains(&expected_notice));

    observed[100] = f64::NAN;
    let incomplete_table = build_table(&x, &observed);
    assert!((predict_values(&model, &incomplete_table)[101] - (0.5 * y[99] + x[0][101])).abs() < 1e-9);
    assert_eq!(fit_model(&incomplete_table, &create_series_options(PolyMethod::Combi, 2)).row_count, 297);
}

#[test]
fn checking_rows_follow_training_rows() {
    // The period is 2 in the first half and 4 in the second. Only a split by time gives r = √2.
    let y: Vec<f64> =
        (0..201).map(|t| if t <= 100 { [1.0, -1.0][t % 2] } else { [1.0, 1.0, -1.0, -1.0][t % 4] }).collect();
    let mut options =
        PolyOptions { difference: Some(false), ..create_series_options(PolyMethod::Ivakhnenko, 1) };
    options.common.family = Some(FamilyKind::Linear);
    assert!((fit_model(&build_table(&[], &y), &options).history.curve[0].error - 2f64.sqrt()).abs() < 1e-9);
}

#[test]
fn predicts_sunspots_better_than_persistence_forecast() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/regression/sunspots_monthly.csv");
    let Ok(text) = std::fs::read_to_string(path) else { return eprintln!("skipped: cannot read {path}") };
    let y: Vec<f64> =
        text.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().trim().parse().unwrap()).collect();
    let test_start = y.len() * 4 / 5;
    let persistence_error = sum_squared_differences(&y[test_start..], &y[test_start - 1..]);
    for method in METHODS {
        let model = fit_model(&build_table(&[], &y[..test_start]), &create_series_options(method, 12));
        let predictions = predict_values(&model, &build_table(&[], &y));
        let ratio = sum_squared_differences(&y[test_start..], &predictions[test_start..]) / persistence_error;
        assert!(ratio < 1.0, "{method:?}: the error ratio is {ratio}");
    }
}
