//! Cross-validation, holdouts, permutation tests and bags.

use boolgrow::data::Table;
use boolgrow::model::{Fit, LogicModel, Model, Predictor};
use boolgrow::{MainEffects, Options, Select, Silent, cross_validate, permutation_test};

use super::scenario::{RESPONSE_KINDS, Scenario};
use super::{append_columns, create_column, fit_model, format_rules, get_numbers, hash_to_unit_interval};

/// The `null_rates` example measures each family alone, on many more draws.
#[test]
fn p_values_are_uniform_under_null() {
    let designs = RESPONSE_KINDS.into_iter().flat_map(|kind| [(kind, false), (kind, true)]);
    let scenarios: Vec<Scenario> = designs
        .map(|(kind, is_confounded)| Scenario { kind, row_count: 160, effect: 0.0, is_confounded })
        .collect();
    for (compute_p_value, draw_count) in [
        (Scenario::compute_permutation_p_value as fn(Scenario, u64) -> f64, 112),
        (Scenario::compute_holdout_p_value, 560),
    ] {
        let p_values: Vec<f64> = scenarios
            .iter()
            .cycle()
            .zip(0..draw_count)
            .map(|(&scenario, seed)| compute_p_value(scenario, seed))
            .collect();
        for level in [0.05, 0.5] {
            let rate =
                p_values.iter().filter(|&&p_value| p_value <= level).count() as f64 / draw_count as f64;
            assert!(
                (rate - level).abs() < 2.4 * (level * (1.0 - level) / draw_count as f64).sqrt(),
                "{rate} at {level}"
            );
        }
    }
}

#[test]
fn planted_rule_has_minimum_p_value_and_no_further_rule_is_significant() {
    for kind in RESPONSE_KINDS {
        let (table, options) =
            Scenario { kind, row_count: 600, effect: 2.0, is_confounded: true }.simulate(1);
        let options = Options { permutations: Some(19), ..options };
        assert_eq!(permutation_test(&table, &options, &Silent).unwrap().null.p_value, 0.05, "{kind}");
        let given_rule = Options { rules: vec!["x2 & (x3 | x4)".into()], ..options };
        assert!(permutation_test(&table, &given_rule, &Silent).unwrap().null.statistic < 0.0, "{kind}");
    }
    let (table, options) =
        Scenario { kind: "linear", row_count: 600, effect: 2.0, is_confounded: false }.simulate(1);
    let options = Options { permutations: Some(19), conditional: true, ..options };
    let tests = permutation_test(&table, &options, &Silent).unwrap().conditional;
    let (last, smaller) = tests.split_last().unwrap();
    assert!(last.given_rules[0].leaf_count() == 3 && last.p_value > 0.05);
    assert!(!smaller.is_empty() && smaller.iter().all(|test| test.p_value == 0.05));
}

#[test]
fn cross_validation_selects_true_size_and_is_unbiased_on_noise() {
    for kind in RESPONSE_KINDS {
        let (table, options) =
            Scenario { kind, row_count: 1200, effect: 1.5, is_confounded: true }.simulate(2);
        let result = cross_validate(&table, &options, &Silent).unwrap();
        let best = result
            .sizes
            .iter()
            .min_by(|left, right| left.score.deviance.total_cmp(&right.score.deviance))
            .unwrap();
        assert!(
            (3..=5).contains(&best.size) && result.chosen.deviance < result.sizes[0].score.deviance,
            "{kind}"
        );
    }
    // Thresholds chosen on all the rows would make the best of many numeric columns look predictive.
    let columns = (1..40)
        .map(|index| create_column(&format!("u{index}"), 300, |row| hash_to_unit_interval(index, row)));
    let table = Table::new(
        columns.chain([create_column("y", 300, |row| hash_to_unit_interval(0, row).round())]).collect(),
    )
    .unwrap();
    let result = cross_validate(&table, &Options { force_rule: true, ..Options::new("y") }, &Silent).unwrap();
    assert!(result.chosen.auc.unwrap() < 0.56 && result.chosen.deviance > result.sizes[0].score.deviance);
}

#[test]
fn cross_validated_penalty_keeps_weak_effects_that_bic_omits() {
    let (table, options) =
        Scenario { kind: "linear", row_count: 500, effect: 0.0, is_confounded: false }.simulate(3);
    let mut y = get_numbers(&table, "y");
    for name in (1..=10).map(|index| format!("x{index}")) {
        y.iter_mut().zip(get_numbers(&table, &name)).for_each(|(y, x)| *y += 0.25 * x);
    }
    let table = append_columns(&table, [create_column("sum", 500, |row| y[row])]);
    let options = Options {
        target: Some("sum".into()),
        exclude: vec!["y".into()],
        main_effects: MainEffects::None,
        ..options
    };
    let tuned = fit_model(&table, &Options { select: Select::Cv, ..options.clone() });
    assert!(
        tuned.penalty_selection.unwrap().factor < 1.0
            && tuned.fit.leaf_count > fit_model(&table, &options).fit.leaf_count
    );
}

#[test]
fn leaf_cap_on_wide_table_binds_only_rejected_penalties() {
    let select_penalty = |effect: f64| {
        let x = |index: usize, row: usize| hash_to_unit_interval(index, row).round();
        let y = create_column("y", 900, |row| {
            hash_to_unit_interval(0, row) + effect * (1..=16).map(|index| x(index, row)).sum::<f64>()
        });
        let columns = (1..=1000).map(|index| create_column(&format!("x{index}"), 900, |row| x(index, row)));
        let options = Options {
            select: Select::Cv,
            folds: Some(3),
            main_effects: MainEffects::None,
            ..Options::new("y")
        };
        fit_model(&Table::new(columns.chain([y]).collect()).unwrap(), &options).penalty_selection.unwrap()
    };
    let null = select_penalty(0.0);
    assert!(
        null.factor == 1.0 && null.penalties.iter().all(|penalty| penalty.mean_leaf_count <= 6.0),
        "{null:?}"
    );
    let weak = select_penalty(0.11);
    assert!(
        weak.factor < 1.0
            && weak.penalties[1].mean_leaf_count > 2.0 * weak.penalties[0].mean_leaf_count + 10.0,
        "{weak:?}"
    );
}

#[test]
fn splits_never_divide_matched_sets() {
    // A divided set would lose its case or its controls, and change the deviance with no rule.
    let (table, options) =
        Scenario { kind: "matched", row_count: 400, effect: 0.0, is_confounded: false }.simulate(4);
    let null_deviance = 2.0 * 4f64.ln() / 4.0;
    let cross_validated = cross_validate(&table, &options, &Silent).unwrap();
    assert!((cross_validated.sizes[0].score.deviance - null_deviance).abs() < 1e-12);
    let holdout_model = fit_model(&table, &Options { holdout: Some(0.3), ..options.clone() });
    assert!((holdout_model.path[0].deviance - 280.0 * null_deviance).abs() < 1e-9);
    for bag in fit_model(&table, &Options { bags: Some(8), ..options }).ensemble.unwrap().bags {
        assert!(bag.observation_count % 4 == 0 && bag.mean_response[0] == 0.25);
    }
}

#[test]
fn bags_rank_planted_variables_and_conjunctions_first() {
    for kind in RESPONSE_KINDS {
        let (table, options) =
            Scenario { kind, row_count: 800, effect: 2.5, is_confounded: true }.simulate(5);
        let model = fit_model(&table, &Options { bags: Some(8), ..options });
        let ensemble = model.ensemble.as_ref().unwrap();
        let mut variables: Vec<&str> = ensemble.variables[..3].iter().map(|entry| &*entry.name).collect();
        let mut conjunctions: Vec<String> =
            ensemble.conjunctions[..2].iter().map(|entry| entry.name.to_string()).collect();
        variables.sort_unstable();
        conjunctions.sort_unstable();
        assert_eq!(
            (variables, conjunctions),
            (vec!["x2", "x3", "x4"], vec!["x2 & x3".into(), "x2 & x4".into()]),
            "{kind}"
        );
        assert_eq!(
            (ensemble.rules[0].name.to_string(), ensemble.pairs[0].bag_fraction),
            (format_rules(&model).remove(0), 1.0),
            "{kind}"
        );
        let saved = Model::from_json(Model::from(model.clone()).to_json()).unwrap();
        assert_eq!(saved.predict(&table), model.predict(&table));
    }
}

#[test]
fn ensemble_predicts_mean_of_its_bags() {
    let (table, options) =
        Scenario { kind: "binary", row_count: 300, effect: 1.0, is_confounded: false }.simulate(6);
    let model = fit_model(&table, &Options { bags: Some(5), ..options });
    let predict_probability = |model: &LogicModel| model.predict(&table).unwrap().columns[1].1[0];
    let predict_bag = |bag: &Fit| {
        let mut member = model.clone();
        (member.fit, member.ensemble) = (bag.clone(), None);
        predict_probability(&member)
    };
    assert!(
        (predict_probability(&model) - model.get_member_fits().iter().map(predict_bag).sum::<f64>() / 5.0)
            .abs()
            < 1e-12
    );
}

#[test]
fn results_are_independent_of_thread_count() {
    let (table, options) =
        Scenario { kind: "cox", row_count: 200, effect: 1.0, is_confounded: true }.simulate(7);
    let [sequential, parallel] = [1, 2].map(|threads| {
        let options = Options { threads: Some(threads), ..options.clone() };
        let test = permutation_test(&table, &Options { permutations: Some(9), ..options.clone() }, &Silent);
        let model = fit_model(&table, &Options { bags: Some(4), select: Select::Cv, ..options.clone() });
        (model, cross_validate(&table, &options, &Silent).unwrap(), test.unwrap())
    });
    assert_eq!(sequential, parallel);
}

#[test]
fn excludes_identifier_column_when_weights_repeat_rows() {
    let columns = [
        create_column("id", 200, |row| row as f64),
        create_column("w", 200, |_| 3.0),
        create_column("x", 200, |row| (row % 2) as f64),
    ];
    let table =
        Table::new([columns.to_vec(), vec![create_column("y", 200, |row| f64::from(row < 100))]].concat())
            .unwrap();
    let model = fit_model(&table, &Options { weights: Some("w".into()), ..Options::new("y") });
    assert_eq!(
        (format_rules(&model).len(), model.search_summary.unwrap().identifier_columns),
        (0, vec!["id".to_owned()])
    );
}
