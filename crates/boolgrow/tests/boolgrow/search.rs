//! The default search, on data whose rules are known.

use std::sync::atomic::{AtomicUsize, Ordering};

use boolgrow::data::{Column, Table, Typing};
use boolgrow::logic::Rule;
use boolgrow::model::LogicModel;
use boolgrow::{Bits, Effort, Error, ErrorKind, FamilyKind, Observer, Options, Silent, Simulation, simulate};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::paper::are_equivalent;

fn fit_model(table: &Table, options: Options) -> LogicModel {
    boolgrow::fit(table, &Options { target: Some("y".into()), ..options }, &Silent).unwrap()
}

fn format_rules(model: &LogicModel) -> Vec<String> {
    model.fit.rules().map(ToString::to_string).collect()
}

fn simulate_planted_rule(rule: &str, rows: usize, flip: f64) -> Table {
    simulate(&Simulation {
        rules: vec![rule.into()],
        rows,
        columns: Some(40),
        flip: Some(flip),
        ..Simulation::default()
    })
    .unwrap()
}

fn create_numeric_table(columns: Vec<(String, Vec<f64>)>) -> Table {
    Table::new(
        columns.into_iter().map(|(name, values)| Column::from_numbers(name, &values).unwrap()).collect(),
    )
    .unwrap()
}

/// Asserts that the rules of `model` are `expected`, up to order and complement.
#[track_caller]
fn assert_recovers_rules(model: &LogicModel, expected: &[&str]) {
    let is_found = |text: &&str| {
        let rule: Rule = text.parse().unwrap();
        model.fit.rules().any(|found| are_equivalent(found, &rule) || are_equivalent(found, &!rule.clone()))
    };
    assert!(
        model.fit.terms.len() == expected.len() && expected.iter().all(is_found),
        "{:?}",
        format_rules(model)
    );
}

#[test]
fn recovers_one_rule_of_any_shape() {
    for rule in [
        "(x1 | x2) & (x3 | x4)",
        "(x1 | x2) & (x3 | !x4) & (x5 | x6) | (x7 & x8 | x9 & !x10) & (x11 | x12)",
        "x1 & x2 & !x3 | !x1 & x4 & x5 | x2 & x6 & x7",
        "x1 & x2 | x1 & x3 | x2 & x3",
        "(x1 ^ x2) & (x3 | x4)",
        "x7 ^ x19 ^ x33",
        "x2 ^ x9 ^ x17 ^ x40",
    ] {
        assert_recovers_rules(
            &fit_model(&simulate_planted_rule(rule, 3000, 0.1), Options::default()),
            &[rule],
        );
    }
}

#[test]
fn recovers_additive_rules_as_separate_terms() {
    let rules = ["x1", "x2", "x3 & x4", "x5 & x6 & x7", "x8 & x9 & x10 & x11", "x12 & x13 | x14 & x15"];
    for seed in 0..3 {
        let effects = vec![1.5, 1.5, 3.5, 7.0, 7.0, -7.0];
        let simulation = Simulation {
            rules: rules.map(String::from).into(),
            effects,
            family: FamilyKind::Linear,
            seed,
            ..Simulation::default()
        };
        assert_recovers_rules(&fit_model(&simulate(&simulation).unwrap(), Options::default()), &rules);
    }
}

#[test]
fn recovers_the_tic_tac_toe_rule() {
    let lines = [[1, 2, 3], [4, 5, 6], [7, 8, 9], [1, 4, 7], [2, 5, 8], [3, 6, 9], [1, 5, 9], [3, 5, 7]];
    let rule = lines.map(|[a, b, c]| format!("x{a} & x{b} & x{c}")).join(" | ");
    assert_recovers_rules(&fit_model(&simulate_planted_rule(&rule, 4000, 0.0), Options::default()), &[&rule]);
}

#[test]
fn selects_the_null_model_on_noise_and_returns_a_path() {
    for (seed, family) in (0..20).zip([FamilyKind::Binary, FamilyKind::Linear].into_iter().cycle()) {
        let model = fit_model(
            &simulate(&Simulation { rows: 400, family, seed, ..Simulation::default() }).unwrap(),
            Options::default(),
        );
        assert!(model.fit.terms.is_empty() && model.path.len() > 1, "{:?}", format_rules(&model));
    }
}

#[test]
fn adds_no_spurious_leaf_for_a_lognormal_response() {
    let mut recovered_count = 0;
    for seed in 0..10 {
        let (rules, effects) = (vec!["x1 & x2".into()], vec![1.5]);
        let simulation = Simulation {
            rules,
            effects,
            family: FamilyKind::Linear,
            density: 0.3,
            columns: Some(60),
            seed,
            ..Simulation::default()
        };
        let (mut columns, _) = simulate(&simulation).unwrap().into_parts();
        let log_response = columns.pop().unwrap().values.numbers().unwrap();
        columns.push(
            Column::from_numbers("y", &log_response.iter().map(|y| y.exp()).collect::<Vec<_>>()).unwrap(),
        );
        recovered_count += usize::from(
            format_rules(&fit_model(&Table::new(columns).unwrap(), Options::default())) == ["x1 & x2"],
        );
    }
    assert!(recovered_count >= 9, "{recovered_count} of 10");
}

#[test]
fn differential_missingness_does_not_change_the_rule() {
    let (row_count, rng) = (2000, &mut ChaCha8Rng::seed_from_u64(1));
    let mut genotypes: Vec<Vec<f64>> = (0..120)
        .map(|_| (0..row_count).map(|_| (0..2).map(|_| f64::from(rng.random_bool(0.28))).sum()).collect())
        .collect();
    let get_risk = |row: usize| if genotypes[0][row] >= 1.0 && genotypes[1][row] >= 1.0 { 0.65 } else { 0.4 };
    let y: Vec<f64> = (0..row_count).map(|row| f64::from(rng.random_bool(get_risk(row)))).collect();
    for column in &mut genotypes[2..] {
        (0..row_count)
            .filter(|&row| y[row] == 1.0 && rng.random_bool(0.2))
            .for_each(|row| column[row] = f64::NAN);
    }
    let columns = (1..).map(|index| format!("rs{index}")).zip(genotypes).chain([("y".into(), y)]);
    assert_eq!(
        format_rules(&fit_model(&create_numeric_table(columns.collect()), Options::default())),
        ["rs1 >= 1 & rs2 >= 1"]
    );
}

#[test]
fn recovers_round_thresholds_and_prints_an_interval() {
    let is_recovered = |&seed: &u64| {
        let (row_count, rng) = (3000, &mut ChaCha8Rng::seed_from_u64(seed));
        let age: Vec<f64> = (0..row_count).map(|_| rng.random_range(18.0..90.0)).collect();
        let dose: Vec<f64> =
            (0..row_count).map(|_| rng.sample::<f64, _>(StandardNormal).exp() / 10.0).collect();
        let is_positive = |row: usize| age[row] > 33.0 && age[row] <= 50.0 || dose[row] > 0.35;
        let y = (0..row_count).map(|row| f64::from(is_positive(row) != rng.random_bool(0.05))).collect();
        let table = create_numeric_table(vec![("age".into(), age), ("dose".into(), dose), ("y".into(), y)]);
        format_rules(&fit_model(&table, Options::default())) == ["dose > 0.35 | 33 < age <= 50"]
    };
    // A flipped label next to a threshold can make one with more digits fit better.
    let recovered_count = (0..20).filter(is_recovered).count();
    assert!(recovered_count >= 14, "{recovered_count} of 20");
}

#[test]
fn respects_size_limits_and_effort_options() {
    let table = simulate_planted_rule("(x1 ^ x2) & x3 | x4 & x5 & x6", 2000, 0.05);
    let leaf_limited = fit_model(&table, Options { max_leaves: Some(3), ..Options::default() });
    assert!(
        leaf_limited.path.iter().all(|fit| fit.leaf_count <= 3)
            && leaf_limited.search_summary.unwrap().is_at_size_limit
    );
    let without_xor = fit_model(&table, Options { no_xor: true, max_terms: Some(1), ..Options::default() });
    assert!(
        without_xor
            .path
            .iter()
            .all(|fit| fit.terms.len() <= 1 && fit.rules().all(|rule| rule.xor_count() == 0))
    );
    assert_recovers_rules(&without_xor, &["(x1 ^ x2) & x3 | x4 & x5 & x6"]);
    for effort in [Effort::Quick, Effort::Exhaustive] {
        assert_recovers_rules(
            &fit_model(&table, Options { effort, ..Options::default() }),
            &["(x1 ^ x2) & x3 | x4 & x5 & x6"],
        );
    }
}

#[test]
fn reports_excluded_and_duplicate_columns() {
    let create_column =
        |name: &str, get_value: fn(usize) -> bool| Column::boolean(name, Bits::from_fn(100, get_value));
    let names: Vec<String> = (0..100).map(|row| format!("person {row}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let table = Table::new(vec![
        Column::from_numbers("number", &(0..100).map(f64::from).collect::<Vec<_>>()).unwrap(),
        Column::from_labels("name", (0..100).collect(), &names, false, &Typing::default()).unwrap(),
        create_column("always", |_| true),
        create_column("a", |row| row < 45),
        create_column("opposite", |row| row >= 45),
        create_column("y", |row| row < 50),
    ]);
    let model = fit_model(&table.unwrap(), Options::default());
    assert_eq!(format_rules(&model), ["a"]);
    let summary = model.search_summary.unwrap();
    assert_eq!(
        (summary.identifier_columns, summary.constant_columns),
        (vec!["number".into(), "name".into()], vec!["always".into()])
    );
    assert_eq!(
        (summary.feature_count, summary.equivalent_conditions),
        (1, vec![vec!["a".into(), "!opposite".into()]])
    );
}

#[test]
fn distinguishes_identifiers_from_predictors() {
    let is_identifier = |name: &str, values: Vec<f64>| {
        let y = (0..values.len()).map(|row| f64::from(2 * row < values.len())).collect();
        let model = fit_model(
            &create_numeric_table(vec![(name.into(), values), ("y".into(), y)]),
            Options::default(),
        );
        model.search_summary.unwrap().identifier_columns == [name]
    };
    let generate_values = |row_count: u32, get_value: fn(u32) -> u32| {
        (0..row_count).map(|row| f64::from(get_value(row))).collect()
    };
    assert!(is_identifier("subject", generate_values(100, |row| row + 1000 * (row / 50))));
    assert!(is_identifier("record", generate_values(100, |row| row.max(1))));
    assert!(is_identifier("patientID", generate_values(300, |row| row / 10 * 7)));
    assert!(!is_identifier("age", generate_values(25, |row| 31 + row * 3 / 2)));
    assert!(!is_identifier("URIC_ACID", generate_values(300, |row| row / 10 * 7)));
}

#[test]
fn tiny_tables_never_panic() {
    for seed in 0..150 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (row_count, column_count) = (rng.random_range(2..40), rng.random_range(1..5));
        let extreme_values =
            [0.0, 1.0, f64::NAN, 2.0, -1e100, 1e-200, 7.5, 3.0, 4.0, 5.0, 6.0, 8.0, 9.0, 10.0];
        let mut create_column = |name: String| {
            let value_count = rng.random_range(1..=extreme_values.len());
            (name, (0..row_count).map(|_| extreme_values[rng.random_range(0..value_count)]).collect())
        };
        let table = create_numeric_table(
            (0..column_count)
                .map(|index| format!("x{index}"))
                .chain(["y".into()])
                .map(&mut create_column)
                .collect(),
        );
        match boolgrow::fit(&table, &Options::new("y"), &Silent) {
            Ok(model) => assert!(
                model.fit.terms.iter().all(|term| term.coefficient.iter().all(|value| value.is_finite()))
            ),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Data, "{error}"),
        }
    }
}

#[test]
fn result_is_independent_of_thread_count() {
    for (rows, columns) in [(600, 1500), (30_000, 20)] {
        let rules = vec!["(x1 | x2) & x3 | x4 & x5".into()];
        let table = simulate(&Simulation {
            rules,
            rows,
            columns: Some(columns),
            flip: Some(0.1),
            ..Simulation::default()
        })
        .unwrap();
        let [serial, parallel] =
            [1, 3].map(|threads| fit_model(&table, Options { threads: Some(threads), ..Options::default() }));
        assert_recovers_rules(&serial, &["(x1 | x2) & x3 | x4 & x5"]);
        assert_eq!(serial, parallel);
    }
}

#[test]
fn stops_when_the_observer_cancels() {
    /// Cancels after a few polls.
    struct CancellingObserver(AtomicUsize);

    impl Observer for CancellingObserver {
        fn is_cancelled(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) > 5
        }
    }
    let result = boolgrow::fit(
        simulate_planted_rule("x1 & x2", 500, 0.1),
        &Options::new("y"),
        &CancellingObserver(AtomicUsize::new(0)),
    );
    assert_eq!(result.err(), Some(Error::Cancelled));
}
