//! Sources of false positives and biased estimates. Most tests also show that a naive analysis fails.

use boolgrow::data::{Column, ModelFrame, Table};
use boolgrow::family::{Design, build_intercept_design, create_built_in_family, newton};
use boolgrow::model::CovarianceType;
use boolgrow::{FamilyKind, Options, Silent, cross_validate, permutation_test};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, LogNormal, Poisson};

use super::scenario::Scenario;
use super::{append_columns, create_column, create_text_column, fit_model, format_rules, get_numbers};

const ROW_COUNT: usize = 600;

/// The penalty of one leaf with 30 features and 600 rows.
const LEAF_PENALTY: f64 = 15.2;

/// Thirty independent 0/1 columns of this `density`, and a response `y` from `draw_response`.
fn simulate_null_table(
    seed: u64,
    density: f64,
    mut draw_response: impl FnMut(&mut ChaCha8Rng) -> f64,
) -> Table {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut columns: Vec<Column> = (0..30)
        .map(|index| create_column(&format!("x{index}"), ROW_COUNT, |_| f64::from(rng.random_bool(density))))
        .collect();
    columns.push(create_column("y", ROW_COUNT, |_| draw_response(rng)));
    Table::new(columns).unwrap()
}

/// The largest likelihood-ratio statistic of one column, where `to_loss` converts a deviance to that scale.
fn compute_naive_statistic(table: &Table, options: &Options, to_loss: fn(f64) -> f64) -> f64 {
    let frame = ModelFrame::new(table, &options.into()).unwrap();
    let family = create_built_in_family(&frame.outcome);
    let null_design = build_intercept_design(&*family);
    let compute_loss = |design: &Design| {
        to_loss(newton(&*family, design, &family.get_initial_intercepts(), 0.0, 1e-6).deviance)
    };
    let compute_gain = |&index: &usize| {
        let mut design = null_design.clone();
        design.push(table.columns()[index].values.numbers().unwrap());
        compute_loss(&null_design) - compute_loss(&design)
    };
    frame.predictor_indices.iter().map(compute_gain).fold(0.0, f64::max)
}

/// Of 20 tables from `simulate`, the number in which a column's naive statistic exceeds the penalty, and
/// the number in which a fit reports a rule.
fn count_false_positives(
    options: &Options,
    to_loss: fn(f64) -> f64,
    simulate: impl Fn(u64) -> Table,
) -> (usize, usize) {
    let tables: Vec<Table> = (0..20).map(simulate).collect();
    let naive_count =
        tables.iter().filter(|table| compute_naive_statistic(table, options, to_loss) > LEAF_PENALTY).count();
    (naive_count, tables.iter().filter(|table| !fit_model(table, options).fit.terms.is_empty()).count())
}

#[test]
fn skewed_null_response_gives_no_rule() {
    let simulate =
        |seed| simulate_null_table(seed, 0.02, |rng| rng.sample(LogNormal::new(0.0, 1.5).unwrap()));
    let (naive_count, reported_count) =
        count_false_positives(&Options::new("y"), |squares| ROW_COUNT as f64 * squares.ln(), simulate);
    assert!(naive_count >= 6 && reported_count <= 1, "{naive_count} {reported_count}");
}

#[test]
fn overdispersed_counts_give_no_rule_and_wider_intervals() {
    let draw_count = |rng: &mut ChaCha8Rng| {
        let mean = 8.0 * rng.sample::<f64, _>(Exp1);
        rng.sample(Poisson::new(mean).unwrap())
    };
    let options = Options { family: Some(FamilyKind::Poisson), ..Options::new("y") };
    let (naive_count, reported_count) = count_false_positives(
        &options,
        |deviance| deviance,
        |seed| simulate_null_table(seed, 0.3, draw_count),
    );
    assert!(naive_count >= 18 && reported_count <= 1, "{naive_count} {reported_count}");
    let given = Options { rules: vec!["x0".into()], prespecified: true, ..options };
    assert!(matches!(
        fit_model(&simulate_null_table(0, 0.3, draw_count), &given).fit.covariance_type,
        Some(CovarianceType::Overdispersed(6.0..12.0))
    ));
}

#[test]
fn sampling_weights_do_not_inflate_significance() {
    let options = Options { weights: Some("w".into()), ..Options::new("y") };
    let simulate = |seed| {
        let table = simulate_null_table(seed, 0.3, |rng| f64::from(rng.random_bool(0.5)));
        let y = get_numbers(&table, "y");
        append_columns(
            &table,
            [create_column("w", ROW_COUNT, |row| (0.5 + (row % 7) as f64) * (40.5 - 39.0 * y[row]))],
        )
    };
    let (naive_count, reported_count) = count_false_positives(&options, |deviance| deviance, simulate);
    assert!(naive_count >= 18 && reported_count <= 1, "{naive_count} {reported_count}");
}

#[test]
fn differential_missingness_biases_no_search_interval_or_test() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut draw_call = |row: usize| match row % 2 == 1 && rng.random_bool(0.2) {
        true => f64::NAN,
        false => f64::from(rng.random_bool(0.45)) + f64::from(rng.random_bool(0.45)),
    };
    let calls: Vec<f64> = (0..8000).map(&mut draw_call).collect();
    let create_table = |fill: f64| {
        let variant = create_column("rs1", 8000, |row| if calls[row].is_nan() { fill } else { calls[row] });
        Table::new(vec![variant, create_column("y", 8000, |row| (row % 2) as f64)]).unwrap()
    };
    let given = Options { rules: vec!["rs1 = 1".into()], prespecified: true, ..Options::new("y") };
    let permuted = Options { permutations: Some(19), ..Options::new("y") };
    let detect_effect = |table: &Table| {
        let p_value = fit_model(table, &given).fit.terms[0].inference.as_ref().unwrap().p_value[0];
        let test = permutation_test(table, &permuted, &Silent).unwrap().null.p_value;
        [
            fit_model(table, &Options::new("y")).fit.get_column_names().next().is_some(),
            p_value < 0.05,
            test <= 0.05,
        ]
    };
    assert_eq!(
        (detect_effect(&create_table(1.0)), detect_effect(&create_table(f64::NAN))),
        ([true; 3], [false; 3])
    );
}

#[test]
fn rejects_follow_up_time_as_predictor_of_event() {
    let (table, _) = Scenario { kind: "cox", row_count: 400, effect: 0.0, is_confounded: false }.simulate(1);
    let y = get_numbers(&table, "y");
    let table = append_columns(&table, [create_column("vitalStatus", 400, |row| y[row])]);
    let options = Options { exclude: vec!["y".into()], ..Options::new("vitalStatus") };
    let message = boolgrow::fit(&table, &options, &Silent).unwrap_err().to_string();
    for remedy in ["`time = time`", "`exclude = time`", "`family = binary`"] {
        assert!(message.contains(remedy), "{message}");
    }
    let binary = fit_model(&table, &Options { family: Some(FamilyKind::Binary), ..options.clone() });
    assert!(binary.fit.get_column_names().any(|name| name == "time"));
    assert!(format_rules(&fit_model(&table, &Options { time: Some("time".into()), ..options })).is_empty());
}

#[test]
fn uses_firth_estimates_only_under_separation() {
    // With one coefficient for each group, Firth's fit adds 0.5 to each count of the 2 x 2 table.
    let create_table = |case_count: usize| {
        let y =
            create_column("y", 40, |row| f64::from(if row < 10 { row < case_count } else { row % 3 == 0 }));
        Table::new(vec![
            y,
            create_text_column("site", 40, &["a", "b"], |row| u32::from(row < 10)),
            create_column("x", 40, |_| 0.0),
        ])
        .unwrap()
    };
    let options = Options { adjust: vec!["site".into()], ..Options::new("y") };
    let (separated, mixed) =
        (fit_model(&create_table(10), &options).fit, fit_model(&create_table(9), &options).fit);
    assert!(
        separated.is_firth
            && (separated.covariates[0].coefficient[0] - (21.0 * 20.5 / 10.5f64).ln()).abs() < 1e-5
    );
    assert!(!mixed.is_firth && (mixed.covariates[0].coefficient[0] - 18f64.ln()).abs() < 1e-8);

    for kind in ["multiclass", "poisson", "cox", "exponential", "matched"] {
        let (table, options) =
            Scenario { kind, row_count: 200, effect: 0.0, is_confounded: true }.simulate(2);
        let y = get_numbers(&table, "y");
        let table = append_columns(
            &table,
            [create_column("no_event", 200, |row| f64::from(y[row] == 0.0 && row % 3 == 0))],
        );
        let model =
            fit_model(&table, &Options { rules: vec!["no_event".into()], prespecified: true, ..options });
        assert!(model.fit.is_firth && (-8.0..-1.5).contains(&model.fit.terms[0].coefficient[0]), "{kind}");
    }
}

#[test]
fn holdout_removes_selection_bias_from_p_values() {
    let scenario = Scenario { kind: "binary", row_count: 300, effect: 0.0, is_confounded: false };
    let naive_rejections = (0..20).filter(|&seed| {
        let (table, options) = scenario.simulate(seed);
        let chosen = fit_model(&table, &Options { force_rule: true, ..options.clone() });
        assert!(chosen.fit.terms[0].inference.is_none());
        let refitted =
            fit_model(&table, &Options { rules: format_rules(&chosen), prespecified: true, ..options });
        refitted.fit.terms[0].inference.as_ref().unwrap().p_value[0] < 0.05
    });
    let (naive_count, holdout_count) = (
        naive_rejections.count(),
        (0..20).filter(|&seed| scenario.compute_holdout_p_value(seed) < 0.05).count(),
    );
    assert!(naive_count >= 6 && holdout_count <= 3, "{naive_count} {holdout_count}");

    let (table, options) = scenario.simulate(0);
    let started = Options { start_from: vec!["x1 & x2".into()], ..options };
    let errors = [
        boolgrow::fit(&table, &Options { holdout: Some(0.5), ..started.clone() }, &Silent).unwrap_err(),
        cross_validate(&table, &started, &Silent).unwrap_err(),
        permutation_test(&table, &started, &Silent).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains("`start_from`")));
}

#[test]
fn permutation_statistics_do_not_tie_at_null_model() {
    let (table, options) =
        Scenario { kind: "linear", row_count: 300, effect: 0.0, is_confounded: false }.simulate(3);
    let options = Options { permutations: Some(19), ..options };
    let mut statistics = permutation_test(&table, &options, &Silent).unwrap().null.null_statistics;
    assert!(statistics.iter().filter(|&&gain| gain < 0.0).count() >= 18);
    statistics.sort_by(f64::total_cmp);
    statistics.dedup();
    assert_eq!(statistics.len(), 19);
}
