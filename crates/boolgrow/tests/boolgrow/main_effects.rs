//! Main effects compete with rules. The expected values are those of the simulations.

use boolgrow::data::{Column, Table};
use boolgrow::model::{LogicModel, Model};
use boolgrow::{ErrorKind, FamilyKind, MainEffects, Options, Silent};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, Poisson, StandardNormal};

/// Columns of random numbers under construction.
struct Simulator {
    rng: ChaCha8Rng,
    row_count: usize,
    columns: Vec<(String, Vec<f64>)>,
}

impl Simulator {
    fn new(seed: u64, row_count: usize) -> Self {
        Self { rng: ChaCha8Rng::seed_from_u64(seed), row_count, columns: Vec::new() }
    }

    fn add_column(&mut self, name: &str, mut draw: impl FnMut(&mut ChaCha8Rng, usize) -> f64) -> Vec<f64> {
        let values = Vec::from_iter((0..self.row_count).map(|row| draw(&mut self.rng, row)));
        self.columns.push((name.into(), values.clone()));
        values
    }

    fn add_normal(&mut self, name: &str) -> Vec<f64> {
        self.add_column(name, |rng, _| (100.0 * draw_normal(rng)).round() / 100.0)
    }

    fn add_boolean(&mut self, name: &str) -> Vec<f64> {
        self.add_column(name, |rng, _| f64::from(rng.random_bool(0.5)))
    }

    /// Adds a response `y` of `family` with the linear predictor `eta`, and returns its options.
    fn add_response(&mut self, family: FamilyKind, eta: impl Fn(usize) -> f64) -> Options {
        let mut options = Options { family: Some(family), ..Options::new("y") };
        if family == FamilyKind::Cox {
            self.add_column("time", |rng, row| rng.sample::<f64, _>(Exp1) / eta(row).exp());
            options.time = Some("time".into());
        }
        self.add_column("y", |rng, row| match family {
            FamilyKind::Binary => draw_bernoulli(rng, eta(row)),
            FamilyKind::Multiclass => draw_bernoulli(rng, eta(row)) * f64::from(rng.random_range(1..=2)),
            FamilyKind::Poisson => rng.sample(Poisson::new(eta(row).exp()).unwrap()),
            FamilyKind::Cox => f64::from(rng.random_bool(0.8)),
            _ => eta(row) + draw_normal(rng),
        });
        options
    }

    fn build_table(&self) -> Table {
        let columns = self.columns.iter().map(|(name, values)| Column::from_numbers(name, values).unwrap());
        Table::new(columns.collect()).unwrap()
    }

    fn fit_model(&self, options: &Options) -> LogicModel {
        boolgrow::fit(self.build_table(), options, &Silent).unwrap()
    }
}

fn draw_normal(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(StandardNormal)
}

fn draw_bernoulli(rng: &mut ChaCha8Rng, log_odds: f64) -> f64 {
    f64::from(rng.random::<f64>() * (1.0 + (-log_odds).exp()) < 1.0)
}

/// The rules of `model` that read several columns.
fn list_interactions(model: &LogicModel) -> Vec<String> {
    let rules = model
        .fit
        .rules()
        .filter(|rule| rule.leaves().windows(2).any(|pair| pair[0].column != pair[1].column));
    rules.map(ToString::to_string).collect()
}

/// Slopes of `u` and `v`, a shift by `c`, and `rule_effect` where `a & b`.
fn simulate_additive(seed: u64, family: FamilyKind, rule_effect: f64) -> (Simulator, Options) {
    let mut simulator = Simulator::new(seed, 1500);
    let [u, v, _] = ["u", "v", "w"].map(|name| simulator.add_normal(name));
    let [a, b, c] = ["a", "b", "c"].map(|name| simulator.add_boolean(name));
    let eta = |row: usize| 0.7 * u[row] - 0.5 * v[row] + 0.6 * c[row] + rule_effect * a[row] * b[row] - 0.5;
    let options = simulator.add_response(family, eta);
    (simulator, options)
}

#[test]
fn every_family_separates_a_rule_from_main_effects() {
    use FamilyKind::{Binary, Cox, Linear, Multiclass, Poisson};

    for family in [Binary, Linear, Multiclass, Poisson, Cox] {
        for (rule_effect, expected_rules) in [(0.0, &[][..]), (2.2, &["a & b"])] {
            let (simulator, options) = simulate_additive(2, family, rule_effect);
            let model = simulator.fit_model(&options);
            assert_eq!(list_interactions(&model), expected_rules, "{family}");
            let largest =
                Vec::from_iter(model.fit.get_main_effects()[..2].iter().map(|effect| &effect.column));
            assert_eq!(largest, ["u", "v"], "{family}");
        }
    }
}

#[test]
fn rules_alone_imitate_main_effects_by_interactions() {
    let (simulator, options) = simulate_additive(1, FamilyKind::Linear, 0.0);
    let model = simulator.fit_model(&Options { main_effects: MainEffects::None, ..options });
    assert!(model.fit.get_main_effects().is_empty() && !list_interactions(&model).is_empty());
}

#[test]
fn predictions_recover_a_slope_and_a_curve() {
    let mut simulator = Simulator::new(2, 3000);
    let [u, v] = ["u", "v"].map(|name| simulator.add_normal(name));
    let get_mean = |row: usize| 0.8 * u[row] + v[row].abs();
    let options = simulator.add_response(FamilyKind::Linear, get_mean);
    let model = simulator.fit_model(&options);
    let [line, curve] = model.fit.get_main_effects() else { panic!("expected two main effects") };
    assert!((line.slope.as_ref().unwrap()[0] - 0.8).abs() < 0.06 && curve.slope.is_none());

    let contributions = Model::from(model).predict_contributions(&simulator.build_table()).unwrap();
    let compute_error =
        |row: usize| contributions.iter().map(|(_, values)| values[row]).sum::<f64>() - get_mean(row);
    assert!((0..3000).map(|row| compute_error(row).powi(2)).sum::<f64>() / 3000.0 < 0.01);
}

#[test]
fn noise_and_pure_rules_seldom_get_main_effects() {
    let has_main_effects = |seed: u64| {
        let mut simulator = Simulator::new(seed, 400);
        let [a, b, ..] = ["a", "b", "c", "d", "e", "f"].map(|name| simulator.add_boolean(name));
        simulator.add_normal("u");
        let rule_effect = 3.0 * (seed % 2) as f64;
        let options = simulator.add_response(FamilyKind::Binary, |row| rule_effect * a[row] * b[row] - 1.0);
        !simulator.fit_model(&options).fit.get_main_effects().is_empty()
    };
    assert!((0..60).filter(|&seed| has_main_effects(seed)).count() <= 6);
}

#[test]
fn a_covariate_curve_does_not_pass_to_a_predictor() {
    let mut simulator = Simulator::new(3, 3000);
    let age = simulator.add_normal("age");
    let get_signal = |row: usize| age[row].powi(2) - 1.0;
    simulator.add_column("x", |rng, row| draw_bernoulli(rng, 1.5 * get_signal(row)));
    let options =
        Options { adjust: vec!["age".into()], ..simulator.add_response(FamilyKind::Binary, get_signal) };
    let model = simulator.fit_model(&options);
    assert!(model.fit.terms.is_empty() && model.fit.covariates[0].curve.is_some());

    let given = Options { rules: vec!["x".into()], prespecified: true, ..options };
    let get_p_value =
        |options| simulator.fit_model(options).fit.terms[0].inference.as_ref().unwrap().p_value[0];
    let curved = Options { spline: vec!["age".into()], ..given.clone() };
    assert!(get_p_value(&given) < 1e-10 && get_p_value(&curved) > 0.01);

    let invalid = Options { spline: vec!["x".into()], ..given.clone() };
    assert_eq!(
        boolgrow::fit(simulator.build_table(), &invalid, &Silent).unwrap_err().kind(),
        ErrorKind::Options
    );
}

#[test]
fn incomplete_columns_do_not_hide_a_complete_one() {
    let mut simulator = Simulator::new(4, 500);
    let y = simulator.add_boolean("y");
    simulator.add_column("age", |rng, row| y[row] + draw_normal(rng));
    for name in ["a", "b", "c", "d", "e"] {
        simulator.add_column(
            name,
            |rng, row| if rng.random() { f64::NAN } else { 2.0 * y[row] + draw_normal(rng) },
        );
    }
    let options = Options { main_effects: MainEffects::None, ..Options::new("y") };
    assert!(!simulator.fit_model(&options).fit.terms.is_empty());
    assert!(simulator.fit_model(&Options::new("y")).fit.get_column_names().any(|name| name == "age"));
    let options = Options { permutations: Some(19), ..options };
    assert_eq!(
        boolgrow::permutation_test(simulator.build_table(), &options, &Silent).unwrap().null.p_value,
        0.05
    );
}

#[test]
fn column_order_does_not_change_predictions() {
    for main_effects in [MainEffects::Auto, MainEffects::None] {
        let (mut simulator, options) = simulate_additive(5, FamilyKind::Binary, 1.5);
        let options = Options { main_effects, ..options };
        let predict = |simulator: &Simulator| {
            let model = Model::from(simulator.fit_model(&options));
            model.predict(&simulator.build_table()).unwrap().columns.swap_remove(1).1
        };
        let expected = predict(&simulator);
        simulator.columns.reverse();
        assert!(
            predict(&simulator)
                .iter()
                .zip(expected)
                .all(|(actual, expected)| (actual - expected).abs() < 1e-6)
        );
    }
}

#[test]
fn interaction_p_value_is_that_of_the_rule_given_its_leaves() {
    for family in [FamilyKind::Binary, FamilyKind::Linear, FamilyKind::Multiclass, FamilyKind::Cox] {
        let (simulator, options) = simulate_additive(6, family, 0.4);
        let fit_rules = |rules: &[&str]| {
            let rules = rules.iter().map(ToString::to_string).collect();
            simulator.fit_model(&Options { rules, prespecified: true, ..options.clone() }).fit.terms
        };
        let (actual, with_leaves) = (fit_rules(&["a | c"]), fit_rules(&["a | c", "a", "c"]));
        let expected = &with_leaves[0].inference.as_ref().unwrap().p_value;
        let pairs = actual[0].interaction_p_value.as_ref().unwrap().iter().zip(expected.iter());
        pairs.for_each(|(actual, expected)| assert!((actual - expected).abs() < 1e-5, "{family}"));
        assert!(with_leaves[1].interaction_p_value.is_none());
    }
}

#[test]
fn resampling_compares_rules_with_main_effects_only() {
    for (rule_effect, has_interaction) in [(0.0, false), (2.5, true)] {
        let (simulator, options) = simulate_additive(7, FamilyKind::Binary, rule_effect);
        let test_options = Options { permutations: Some(19), ..options.clone() };
        let test = boolgrow::permutation_test(simulator.build_table(), &test_options, &Silent).unwrap();
        assert_eq!(test.null.p_value, 0.05);
        assert_eq!(test.main_effects_only.unwrap().p_value == 0.05, has_interaction);

        let scores = boolgrow::cross_validate(simulator.build_table(), &options, &Silent).unwrap();
        assert_eq!(
            scores.main_effects_only.unwrap().deviance - scores.chosen.deviance > 0.02,
            has_interaction
        );
    }
}

#[test]
fn bags_and_importances_include_main_effects() {
    let (simulator, options) = simulate_additive(8, FamilyKind::Linear, 0.0);
    let model = simulator.fit_model(&Options { bags: Some(4), ..options });
    assert_eq!(model.ensemble.as_ref().unwrap().variables[0].name, "u");
    let expected_fraction = 0.7f64.powi(2) / (0.7f64.powi(2) + 0.5f64.powi(2) + 0.3f64.powi(2));
    assert!((Model::from(model).importances().unwrap()["u"] - expected_fraction).abs() < 0.06);
}
