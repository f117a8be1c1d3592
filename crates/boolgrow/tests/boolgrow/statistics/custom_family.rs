//! A user-defined family in cross-validation, holdouts, bags and permutation tests.

use boolgrow::data::{Outcome, Table};
use boolgrow::family::Family;
use boolgrow::{
    Options, Select, Silent, cross_validate, cross_validate_with, fit_with, permutation_test,
    permutation_test_with,
};

use super::scenario::Scenario;
use super::{append_columns, create_column, format_rules, get_numbers};

/// The pseudo-Huber loss plus `constant` for each row, which changes no estimate. It implements only the
/// required methods.
struct Huber {
    response: Vec<f64>,
    constant: f64,
}

impl Family for Huber {
    fn rows(&self) -> usize {
        self.response.len()
    }

    fn evaluate(&self, eta: &[f64], residual: &mut [f64], variance: &mut [f64]) -> f64 {
        let mut deviance = 0.0;
        for (row, value) in self.response.iter().enumerate() {
            let error = value - eta[row];
            let root = error.hypot(1.0);
            (residual[row], variance[row]) = (error / root, root.powi(-3));
            deviance += 2.0 * (root - 1.0) + self.constant;
        }
        deviance
    }

    fn select(&self, rows: &[u32]) -> Box<dyn Family> {
        let response = rows.iter().map(|&row| self.response[row as usize]).collect();
        Box::new(Self { response, constant: self.constant })
    }
}

fn create_huber_factory(constant: f64) -> impl Fn(&Outcome) -> Box<dyn Family> + Sync {
    move |outcome| Box::new(Huber { response: outcome.values.clone(), constant })
}

/// A linear response with the planted `effect`, and an outlier of 1000 in every 50th row.
fn simulate_with_outliers(effect: f64, is_confounded: bool, seed: u64) -> (Table, Options) {
    let (table, options) = Scenario { kind: "linear", row_count: 400, effect, is_confounded }.simulate(seed);
    let response = get_numbers(&table, "y");
    let contaminated =
        create_column("contaminated", 400, |row| if row % 50 == 0 { 1000.0 } else { response[row] });
    let options = Options { target: Some("contaminated".into()), exclude: vec!["y".into()], ..options };
    (append_columns(&table, [contaminated]), options)
}

#[test]
fn cross_validation_searches_under_custom_family() {
    let (table, options) = simulate_with_outliers(2.0, true, 1);
    let robust = cross_validate_with(&table, &options, &create_huber_factory(0.0), &Silent).unwrap();
    assert_eq!(robust.chosen_sizes, [3; 5]);
    assert!(robust.chosen.deviance < robust.sizes[0].score.deviance);
    assert_eq!(cross_validate(&table, &options, &Silent).unwrap().chosen_sizes, [0; 5]);
}

#[test]
fn held_out_scores_are_deviances_of_custom_family() {
    let (table, options) = simulate_with_outliers(2.0, false, 2);
    let [base_deviances, shifted_deviances] = [0.0, 7.0].map(|constant| {
        let factory = create_huber_factory(constant);
        let fit_model = |options: Options| fit_with(&table, &options, &factory, &Silent).unwrap();
        let holdout_model = fit_model(Options { holdout: Some(0.3), ..options.clone() });
        assert_eq!(format_rules(&holdout_model), ["x2 & (x3 | x4)"]);
        let tuned_model = fit_model(Options { select: Select::Cv, ..options.clone() });
        [
            cross_validate_with(&table, &options, &factory, &Silent).unwrap().chosen.deviance,
            holdout_model.holdout.unwrap().score.deviance,
            tuned_model.penalty_selection.unwrap().penalties[0].score.deviance,
            fit_model(Options { bags: Some(4), ..options.clone() }).ensemble.unwrap().out_of_bag.deviance,
        ]
    });
    for (base, shifted) in base_deviances.into_iter().zip(shifted_deviances) {
        assert!((shifted - base - 7.0).abs() < 1e-3, "{base_deviances:?} and {shifted_deviances:?}");
    }
}

#[test]
fn permutation_test_has_power_of_custom_family() {
    for is_confounded in [false, true] {
        let (table, options) = simulate_with_outliers(2.0, is_confounded, 3);
        let options = Options { permutations: Some(19), ..options };
        let robust =
            permutation_test_with(&table, &options, &create_huber_factory(0.0), &Silent).unwrap().null;
        assert_eq!((robust.p_value, robust.rules[0].to_string()), (0.05, "x2 & (x3 | x4)".into()));
        assert!(permutation_test(&table, &options, &Silent).unwrap().null.p_value > 0.05);
    }
}

#[test]
fn permutation_p_values_of_custom_family_are_uniform_under_null() {
    const DRAW_COUNT: u64 = 40;
    let compute_p_value = |seed: u64| {
        let (table, options) = simulate_with_outliers(0.0, seed % 2 == 1, seed);
        let options = Options { permutations: Some(9), ..options };
        permutation_test_with(&table, &options, &create_huber_factory(0.0), &Silent).unwrap().null.p_value
    };
    // A p-value that is uniform on 0.1, 0.2, ..., 1 has a mean of 0.55 and a standard deviation of 0.29.
    let mean = (0..DRAW_COUNT).map(compute_p_value).sum::<f64>() / DRAW_COUNT as f64;
    assert!((mean - 0.55).abs() < 3.0 * 0.29 / (DRAW_COUNT as f64).sqrt(), "{mean}");
}
