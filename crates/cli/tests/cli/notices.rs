//! Ambiguous input is rejected or gets a notice, and the output states the limits of a result.

use crate::support::{assert_contains, write_data};

#[test]
fn holdout_fit_omits_comparison_with_training_null_model() {
    let directory = write_data("x,y", |row| format!("{},{}", row % 2, row * row % 23));
    for family in ["linear", "poisson"] {
        let fit = format!("fit d.csv -t y --family {family} --force-rule");
        let has_comparison = |output: String| output.contains("Explains") || output.contains("with no rule");
        assert!(has_comparison(directory.run(&fit)));
        let holdout_output = directory.run(&format!("{fit} --holdout 0.5"));
        assert_contains(&holdout_output, "from 100 held-out rows; the rules, from the other 100");
        assert!(!has_comparison(holdout_output));
    }
}

#[test]
fn reports_imputed_cells_with_their_fill_values() {
    let stage = |row: usize| ["I", "IV", "IV", "", "II"][row % 5];
    let directory = write_data("stage,x,y", |row| format!("{},{},{}", stage(row), row % 2, row % 7));
    let fit = "fit d.csv -t y --rule 'stage = \"IV\"' --rule x";
    let output = directory.run(&format!("{fit} --out m.json"));
    assert_contains(&output, "by the mode or median: 40 in `stage` as \"IV\".");
    assert!(!output.contains("corrects"));
    assert_contains(
        &directory.run(&format!("{fit} --rule 'stage is missing'")),
        "`stage is missing` corrects for",
    );
    assert_contains(
        &directory.run_with_stderr("predict m.json d.csv").1,
        "imputed 40 missing cells: 40 in `stage`\n",
    );
}

#[test]
fn large_integer_weights_follow_the_declared_weight_type() {
    let weight = |row: usize| [101, 303][row % 2];
    let line =
        |row| format!("{},{},{},{}", row % 3 / 2, row % 7 / 4, weight(row), f64::from(weight(row)) / 2.0);
    let directory = write_data("x,y,whole,half", line);
    let fit = |flags: &str| format!("fit d.csv -t y --rule x --prespecified --weights {flags}");
    directory.assert_rejects(&fit("whole"), "expand 200 rows to 40400");
    let error = |flags| directory.run_json(&fit(flags))["terms"][0]["standard_error"].as_f64().unwrap();
    assert!((error("whole --sampling-weights") - error("half")).abs() < 1e-9);
    assert!(error("half") > 10.0 * error("whole --count-weights"));
    directory.assert_rejects("fit d.csv -t y --sampling-weights", "requires --weights");
}

#[test]
fn target_named_censored_requires_positive_label() {
    for (name, is_rejected) in [("censored", true), ("is_censored", true), ("cens", false), ("censor", false)]
    {
        let directory =
            write_data(&format!("x,t,{name}"), |row| format!("{},{},{}", row % 2, row % 31, row % 3 / 2));
        let fit = format!("fit d.csv -t {name} --time t");
        match is_rejected {
            true => directory.assert_rejects(&fit, "the event with --positive"),
            false => assert_contains(&directory.run(&fit), "event: 1"),
        }
        assert_contains(&directory.run(&format!("{fit} --positive 0")), "event: 0");
    }
}

#[test]
fn rejects_rare_response_values_that_would_change_the_family() {
    for (values, family) in [(["0", "1", "9"], "linear"), (["alive", "dead", "daed"], "multiclass")] {
        let create_data = |rare_count: usize| {
            let value = |row| values[if (10..10 + rare_count).contains(&row) { 2 } else { row % 2 }];
            write_data("x,y", |row| format!("{},{}", row % 3, value(row)))
        };
        let (directory, rare_value) = (create_data(4), values[2]);
        directory.assert_rejects(
            "fit d.csv -t y",
            &format!("4 of 200 rows, where it is \"{rare_value}\" (first in line 12)"),
        );
        assert_contains(&directory.run(&format!("fit d.csv -t y --na {rare_value}")), "(binary");
        assert_contains(&directory.run(&format!("fit d.csv -t y --family {family}")), family);
        assert_contains(&create_data(5).run("fit d.csv -t y"), family);
    }
}

#[test]
fn path_sizes_increase_strictly() {
    let line = |row: usize| format!("{},{},{}", 1001 + row / 100 * 1000 + row % 100, row % 2, 1 - row / 100);
    let model = write_data("subject,x,y", line).run_json("fit d.csv -t y");
    let sizes: Vec<_> = model["path"].as_array().unwrap().iter().map(|fit| fit["leaves"].as_u64()).collect();
    assert!(sizes.len() > 1 && sizes.is_sorted_by(|a, b| a < b), "{sizes:?}");
    assert_eq!(model["path"][model["chosen"].as_u64().unwrap() as usize]["terms"], model["terms"]);
}

#[test]
fn farlow_output_warns_of_rules_on_noise() {
    let line = |row: usize| format!("{},{},{}", row % 2, row % 3 / 2, row % 6 / 5);
    assert_contains(&write_data("a,b,y", line).run("fit d.csv -t y --method farlow"), "even on noise");
}

#[test]
fn error_remedy_matches_the_command() {
    let line =
        |row: usize| format!("{},{},{},{}", ["", "1", "2", "3"][row % 4], 1 + row % 31, row % 2, row % 5);
    let directory = write_data("z,months,event,visits", line);
    directory.assert_rejects("poly d.csv -t event", "trivially; pass --exclude months");
    directory.assert_rejects("scan d.csv -t event", "trivially; pass --exclude months");
    directory.assert_rejects("fit d.csv -t visits --time months", "--family poisson");
    assert_contains(
        &directory.run("fit d.csv -t visits --adjust z"),
        "Dropped 50 rows with a missing covariate.",
    );
}

#[test]
fn scans_and_folds_print_short_numbers() {
    let line =
        |row: usize| format!("{},{},{}", (row as f64).sqrt(), row % 2, usize::from(row >= 133) * (row % 2));
    let (hits, notices) = write_data("age,x,y", line).run_with_stderr("scan d.csv -t y");
    assert_contains(&hits, "age >= 11.5 & x");
    assert_contains(&notices, "pooled 1 column (age) into");
    let scores =
        write_data("x,y", |row| format!("{},{}", row % 3 / 2, row % 5 / 4)).run_json("cv d.csv -t y");
    assert_eq!(scores["chosen"]["standard_error"], 0.0);
}
