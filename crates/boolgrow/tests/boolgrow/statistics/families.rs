//! The search and the regression in every family, with covariates and weights.

use boolgrow::data::{ModelFrame, Table};
use boolgrow::family::{Conditional, Design, Family, GlmFit, create_built_in_family};
use boolgrow::logic::RuleEvaluator;
use boolgrow::model::{Model, Predictor};
use boolgrow::{Bits, Options};

use super::scenario::{RESPONSE_KINDS, Scenario};
use super::{append_columns, create_column, create_text_column, fit_model, format_rules, get_numbers};

#[test]
fn recovers_planted_rule_in_every_family() {
    for (kind, is_confounded) in RESPONSE_KINDS.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let (table, options) = Scenario { kind, row_count: 1600, effect: 1.5, is_confounded }.simulate(1);
        let model = fit_model(&table, &options);
        assert_eq!(format_rules(&model), ["x2 & (x3 | x4)"], "{kind}");
        let model = Model::from(model);
        let saved = Model::from_json(model.to_json()).unwrap();
        assert_eq!((&saved, saved.predict(&table).unwrap().row_count()), (&model, 1600), "{kind}");
    }
}

#[test]
fn adjustment_removes_confounded_predictor() {
    for kind in RESPONSE_KINDS {
        let (table, options) =
            Scenario { kind, row_count: 1000, effect: 0.0, is_confounded: true }.simulate(2);
        assert!(format_rules(&fit_model(&table, &options)).is_empty(), "{kind}");
        let unadjusted = Options { adjust: Vec::new(), exclude: vec!["z".into()], ..options };
        assert_eq!(format_rules(&fit_model(&table, &unadjusted)), ["x1"], "{kind}");
    }
}

#[test]
fn frequency_weights_equal_repeated_rows() {
    for kind in RESPONSE_KINDS {
        let (table, options) =
            Scenario { kind, row_count: 400, effect: 1.5, is_confounded: true }.simulate(3);
        let repeated_rows: Vec<u32> = (0..400).flat_map(|row| vec![row; row as usize % 3]).collect();
        let weighted = append_columns(&table, [create_column("w", 400, |row| (row % 3) as f64)]);
        let model = fit_model(&weighted, &Options { weights: Some("w".into()), ..options.clone() });
        assert_eq!(model.path, fit_model(&table.select_rows(&repeated_rows), &options).path, "{kind}");
        assert_eq!((model.row_count, model.dropped.missing_weight), (266, 134));
    }
}

/// Weights that are too large to expand into rows are handled by the likelihoods instead.
#[test]
fn weighted_likelihood_equals_likelihood_of_repeated_rows() {
    for kind in RESPONSE_KINDS.into_iter().filter(|&kind| kind != "matched") {
        let (table, options) = Scenario { kind, row_count: 60, effect: 1.0, is_confounded: true }.simulate(4);
        let unweighted = ModelFrame::new(&table, &(&options).into()).unwrap().outcome;
        let mut weighted = unweighted.clone();
        weighted.weights = Some((0..60).map(|row| f64::from(1 + row % 3)).collect());
        let repeated_rows: Vec<u32> = (0..60).flat_map(|row| vec![row; 1 + row as usize % 3]).collect();
        let design = create_design(&table);
        let [(loss, information), (expected_loss, expected_information)] = [
            (create_built_in_family(&weighted), design.clone()),
            (
                create_built_in_family(&unweighted.select_rows(&repeated_rows)),
                design.select_rows(&repeated_rows),
            ),
        ]
        .map(|(family, design)| {
            let fit = GlmFit::from_coefficients(&*family, &design, get_test_coefficients(&*family));
            (family.compute_loss(fit.deviance), family.compute_information(&design, &fit.eta, &fit.variance))
        });
        assert!(
            (loss - expected_loss).abs() < 1e-8 && (information - expected_information).amax() < 1e-8,
            "{kind}"
        );
    }
}

fn create_design(table: &Table) -> Design {
    let mut design = Design::new(table.rows());
    ["z", "x1", "x2"].into_iter().for_each(|name| design.push(get_numbers(table, name)));
    design
}

fn get_test_coefficients(family: &dyn Family) -> Vec<f64> {
    [0.4, -0.7, 0.2, -0.1, 0.5, 0.9][..3 * family.predictor_count()].to_vec()
}

#[test]
fn derivatives_match_finite_differences() {
    const STEP: f64 = 1e-5;
    for kind in RESPONSE_KINDS {
        let (table, options) = Scenario { kind, row_count: 80, effect: 1.0, is_confounded: true }.simulate(5);
        let (family, design) = (
            create_built_in_family(&ModelFrame::new(&table, &(&options).into()).unwrap().outcome),
            create_design(&table),
        );
        let fit = GlmFit::from_coefficients(&*family, &design, get_test_coefficients(&*family));
        let information = family.compute_information(&design, &fit.eta, &fit.variance);
        let prior_gradient =
            family.compute_jeffreys_gradient(&design, &fit, &information.clone().try_inverse().unwrap());
        for index in 0..fit.coefficients.len() {
            let [up, down] = [STEP, -STEP].map(|offset| {
                let mut shifted = fit.coefficients.clone();
                shifted[index] += offset;
                GlmFit::from_coefficients(&*family, &design, shifted)
            });
            let differentiate =
                |function: &dyn Fn(&GlmFit) -> f64| (function(&up) - function(&down)) / (2.0 * STEP);
            let compute_log_prior = |fit: &GlmFit| {
                family.compute_information(&design, &fit.eta, &fit.variance).determinant().ln() / 2.0
            };
            let errors = [
                differentiate(&|fit| fit.deviance / -2.0) - design.multiply_transposed(&fit.residual)[index],
                differentiate(&|fit| design.multiply_transposed(&fit.residual)[0]) + information[(0, index)],
                differentiate(&compute_log_prior) - prior_gradient[index],
            ];
            assert!(errors.iter().all(|error| error.abs() < 1e-5), "{kind}: {errors:?}");
        }
    }
}

#[test]
fn conditional_likelihood_of_large_stratum_is_exact() {
    let (row_count, is_case) = (600, |row: usize| row % 7 < 2);
    let eta: Vec<f64> = (0..row_count).map(|row| 3.0 * (row as f64).sin() - 1.0).collect();
    // `sums[size]` is the log of the sum, over all sets of `size` rows, of the product of their odds.
    let mut sums = vec![f64::NEG_INFINITY; 1 + (0..row_count).filter(|&row| is_case(row)).count()];
    sums[0] = 0.0;
    for (row, eta) in eta.iter().enumerate() {
        for size in (1..sums.len().min(row + 2)).rev() {
            let (a, b) = (sums[size], sums[size - 1] + eta);
            sums[size] = a.max(b) + (-(a - b).abs()).exp().ln_1p();
        }
    }
    let observed: f64 = (0..row_count).filter(|&row| is_case(row)).map(|row| eta[row]).sum();
    let family = Conditional::new(&Bits::from_fn(row_count, is_case), &vec![0; row_count], None);
    let deviance = family.evaluate(&eta, &mut vec![0.0; row_count], &mut vec![0.0; row_count]);
    assert!((deviance - 2.0 * (sums[sums.len() - 1] - observed)).abs() < 1e-8);
}

#[test]
fn drops_and_reports_constant_and_collinear_covariates() {
    for kind in RESPONSE_KINDS {
        let (table, options) =
            Scenario { kind, row_count: 400, effect: 0.0, is_confounded: true }.simulate(6);
        let z = get_numbers(&table, "z");
        let covariates =
            [create_column("year", 400, |_| 2010.0), create_column("scaled", 400, |row| 1e6 + 3.0 * z[row])];
        let adjust = ["z", "year", "scaled"].map(String::from).to_vec();
        let model = fit_model(&append_columns(&table, covariates), &Options { adjust, ..options });
        assert_eq!(model.fit.covariates.len(), 1, "{kind}");
        assert!(
            model.notices[0].to_string().contains("`year`")
                && model.notices[1].to_string().contains("`scaled`"),
            "{kind}"
        );
    }
    let (table, options) =
        Scenario { kind: "matched", row_count: 400, effect: 0.0, is_confounded: false }.simulate(6);
    let matched = append_columns(&table, [create_column("age", 400, |row| 40.0 + 0.1 * (row / 4) as f64)]);
    let model = fit_model(&matched, &Options { adjust: vec!["age".into()], ..options });
    assert!(model.notices[0].to_string().contains("`age` is dropped: it is constant within strata"));
}

#[test]
fn linear_model_is_invariant_to_shift_and_scale() {
    let (table, options) =
        Scenario { kind: "linear", row_count: 400, effect: 1.5, is_confounded: true }.simulate(7);
    let (y, original) = (get_numbers(&table, "y"), fit_model(&table, &options));
    for (shift, scale) in [(1e9, 1.0), (0.0, 1e-12), (-1e15, 1e12)] {
        let shifted = append_columns(&table, [create_column("shifted", 400, |row| shift + scale * y[row])]);
        let model = fit_model(
            &shifted,
            &Options { target: Some("shifted".into()), exclude: vec!["y".into()], ..options.clone() },
        );
        assert_eq!(format_rules(&model), format_rules(&original));
        assert!(
            (model.fit.terms[0].coefficient[0] / scale - original.fit.terms[0].coefficient[0]).abs() < 1e-5
        );
    }
}

#[test]
fn infers_positive_class_from_label_then_sort_order() {
    let find_positive_label = |levels: [&str; 2], requested: Option<&str>| {
        let table = Table::new(vec![create_text_column("y", 4, &levels, |row| row as u32 % 2)]).unwrap();
        let options = Options { positive: requested.map(String::from), ..Options::new("y") };
        let ModelFrame { response, outcome, .. } = ModelFrame::new(&table, &(&options).into()).unwrap();
        assert_eq!(outcome.values[0] == 1.0, response.get_positive_label() == Some(levels[0]));
        response.labels[1].clone()
    };
    assert_eq!(find_positive_label(["case", "control"], None), "case");
    assert_eq!(find_positive_label(["asthma", "no asthma"], None), "asthma");
    assert_eq!(find_positive_label(["edible", "poisonous"], None), "poisonous");
    assert_eq!(find_positive_label(["2", "1"], None), "2");
    assert_eq!(find_positive_label(["yes", "no"], Some("No")), "no");
}

#[test]
fn prevalence_scales_odds_of_all_rows_equally() {
    let (table, options) =
        Scenario { kind: "binary", row_count: 400, effect: 2.0, is_confounded: true }.simulate(8);
    let model = fit_model(&table, &options);
    let to_odds = |probability: f64| probability / (1.0 - probability);
    let sample_prevalence = get_numbers(&table, "y").iter().sum::<f64>() / 400.0;
    let [before, after] =
        [&model, &model.with_prevalence(0.01).unwrap()].map(|model| model.predict(&table).unwrap());
    for (&before, &after) in before.columns[1].1.iter().zip(&after.columns[1].1) {
        assert!(
            (to_odds(after) / to_odds(before) - to_odds(0.01) / to_odds(sample_prevalence)).abs() < 1e-12
        );
    }
    assert!(model.with_prevalence(1.0).is_err());
}

#[test]
fn each_path_entry_reproduces_its_deviance() {
    for kind in RESPONSE_KINDS {
        let (table, options) =
            Scenario { kind, row_count: 400, effect: 2.0, is_confounded: kind.len() > 6 }.simulate(9);
        let (model, family) = (
            fit_model(&table, &options),
            create_built_in_family(&ModelFrame::new(&table, &(&options).into()).unwrap().outcome),
        );
        for entry in &model.path {
            let resized = model.with_max_leaf_count(entry.leaf_count);
            let eta = resized
                .fit
                .compute_linear_predictors(
                    &RuleEvaluator::new(&table, resized.get_required_columns()).unwrap(),
                )
                .unwrap();
            let deviance = family.evaluate(&eta, &mut eta.clone(), &mut eta.clone());
            assert!((deviance - entry.deviance).abs() < 1e-7, "{kind}");
        }
    }
}

#[test]
fn ignores_column_observed_only_in_concordant_sets() {
    // The first ten sets have a case each, and no value of `x`. The others have no case.
    let x = create_column("x", 80, |row| if row < 40 { f64::NAN } else { (row % 3) as f64 });
    let y = create_column("y", 80, |row| f64::from(row < 40 && row % 4 == 0));
    let other = create_column("other", 80, |row| f64::from(row % 5 == 0));
    let table = Table::new(vec![x, other, y, create_column("set", 80, |row| (row / 4) as f64)]).unwrap();
    assert!(
        format_rules(&fit_model(&table, &Options { strata: Some("set".into()), ..Options::new("y") }))
            .is_empty()
    );

    let uninformative = Conditional::new(&Bits::filled(4, false), &[0, 0, 1, 1], None);
    let mut design = Design::new(4);
    design.push([0.0, 1.0, 0.0, 1.0]);
    assert_eq!(boolgrow::family::newton(&uninformative, &design, &[], 0.0, 1e-9).coefficients, [0.0]);
}
