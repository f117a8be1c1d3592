//! Inference against R's, the `cv` and `test` commands, and the public data sets as they are.

use serde_json::Value;

use crate::support::{TestDirectory, get_repository_path, parse_numeric_column, report_skip};

const GIVEN_RULE_FLAGS: &str = "--adjust age,site --rule 'a & b' --rule 'g >= 1'";
const SEARCH_ARGUMENTS: &str =
    "data.csv --exclude level,grade,years,logyears,visits,bursts,time,event,set,centre,repeats,share";

fn write_reference_data() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("data.csv", include_str!("reference/data.csv"));
    directory
}

/// A number, or each of a list.
fn flatten_numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(
        || value.as_f64().into_iter().collect(),
        |list| list.iter().flat_map(flatten_numbers).collect(),
    )
}

#[test]
fn prespecified_rules_agree_with_r() {
    let directory = write_reference_data();
    for line in include_str!("reference/expected.tsv").lines() {
        let (options, expected) = line.split_once('\t').unwrap();
        let model = directory.run_json(&format!("fit data.csv {options} {GIVEN_RULE_FLAGS} --prespecified"));
        let effects = || ["covariates", "terms"].into_iter().flat_map(|list| model[list].as_array().unwrap());
        let intercept = &model["intercept_inference"];
        let collect_field = |first: &Value, key: &str| {
            let first = if intercept.is_null() { Vec::new() } else { flatten_numbers(first) };
            first.into_iter().chain(effects().flat_map(|effect| flatten_numbers(&effect[key]))).collect()
        };
        let actual: [(&str, Vec<f64>); 4] = [
            ("deviance", flatten_numbers(&model["deviance"])),
            ("coefficients", collect_field(&model["intercept"], "coefficient")),
            ("errors", collect_field(&intercept["standard_error"], "standard_error")),
            ("p-values", collect_field(&intercept["p_value"], "p_value")),
        ];
        for ((name, actual), expected) in
            actual.iter().zip(expected.split('\t')).filter(|(_, value)| *value != "NA")
        {
            let expected: Vec<f64> = expected.split(' ').map(|number| number.parse().unwrap()).collect();
            let is_near = actual.len() == expected.len()
                && actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6);
            assert!(is_near, "{options}: {name} are {actual:?}, but R has {expected:?}");
        }
    }
}

#[test]
fn training_rows_give_no_p_values() {
    let directory = write_reference_data();
    for options in [GIVEN_RULE_FLAGS, "--force-rule", "--select cv", "--bags 4"] {
        let printed = directory.run(&format!("fit {SEARCH_ARGUMENTS} --target ill {options} --json"));
        assert!(!printed.contains("p_value") && !printed.contains("lower"), "{options}");
    }
    let line = format!("fit {SEARCH_ARGUMENTS} --target ill --force-rule --holdout 0.25");
    let model = directory.run_json(&line);
    assert_eq!((&model["observations"], &model["holdout"]["training_rows"]), (&60.into(), &180.into()));
    assert!(model["terms"][0]["p_value"].is_f64());
    assert!(directory.run(&line).contains("come from 60 held-out rows"));
}

#[test]
fn predictions_of_counts_use_the_exposure() {
    let directory = write_reference_data();
    let total: f64 = parse_numeric_column(&directory.read("data.csv"), "visits").iter().sum();
    for exposure in ["--offset logyears", "--family poisson --time years"] {
        directory
            .run(&format!("fit data.csv --target visits {exposure} {GIVEN_RULE_FLAGS} --out model.json"));
        let predicted: f64 =
            parse_numeric_column(&directory.run("predict model.json data.csv"), "prediction").iter().sum();
        assert!((predicted - total).abs() < 1e-6, "{exposure}: {predicted} against {total}");
    }
}

#[test]
fn cv_and_test_print_their_results() {
    let directory = write_reference_data();
    let scores = directory.run_json(&format!("cv {SEARCH_ARGUMENTS} --target ill --adjust age --folds 4"));
    assert_eq!((&scores["folds"], &scores["sizes"][0]["size"]), (&4.into(), &0.into()));
    assert!(scores["chosen"]["auc"].as_f64().unwrap() > 0.5);
    assert!(directory.run(&format!("cv {SEARCH_ARGUMENTS} --target ill")).contains("as chosen"));

    let line = "test data.csv --target level --exclude ill,grade,visits,bursts,time,event --permutations 19";
    assert_eq!(directory.run_json(line)["p_value"], 0.05);
    let printed = directory.run(&format!("{line} --adjust age --conditional"));
    assert!(printed.contains("(no rule)") && printed.contains("keep their effect: age"), "{printed}");
    assert!(
        directory.run(&format!("fit {SEARCH_ARGUMENTS} --target ill --bags 5")).contains("averages 5 bags")
    );
}

#[test]
fn rejects_invalid_option_combinations() {
    let directory = write_reference_data();
    for (line, expected_error) in [
        ("fit data.csv --target event", "pass --time time"),
        ("fit data.csv --target ill --prespecified", "requires --rule"),
        ("fit data.csv --target ill --holdout 1", "between 0 and 1"),
        ("fit data.csv --target ill --holdout 0.001", "no rows"),
        ("fit data.csv --target ill --holdout 0.3 --bags 5", "choose one"),
        ("fit data.csv --target ill --rule ill", "part of the response"),
        ("fit data.csv --target ill --adjust ill", "both --target and --adjust"),
        ("fit data.csv --target ill --weights logyears", "a weight cannot be negative"),
        ("fit data.csv --target ill --strata set --weights share", "one weight to a stratum"),
        ("fit data.csv --target level --strata set", "takes no --strata"),
        ("fit data.csv --target level --family cox", "needs --time"),
        ("fit data.csv --target level --time time", "must be the event"),
        ("fit data.csv --target logyears --family poisson", "cannot be negative"),
        ("fit data.csv --target site --family linear", "holds text"),
        ("fit data.csv --target ill --positive maybe", "is not one of them"),
        ("cv data.csv --target ill --folds 1", "must be from 2 to"),
        ("cv data.csv --target ill --strata set --folds 61", "60 strata are too few"),
        ("test data.csv --target ill --permutations 0", "must be from 1 to"),
    ] {
        directory.assert_rejects(line, expected_error);
    }
}

#[test]
fn two_class_multiclass_fit_is_binary() {
    assert!(
        write_reference_data()
            .run(&format!("fit data.csv --target ill --family multiclass {GIVEN_RULE_FLAGS}"))
            .contains("(binary;")
    );
}

#[test]
fn worked_analysis_matches_its_documented_output() {
    let directory = TestDirectory::new();
    directory.write("cohort.csv", std::fs::read(get_repository_path("examples/cohort.csv")).unwrap());
    let page = std::fs::read_to_string(get_repository_path("docs/analysis.md")).unwrap();
    let lines = page.lines().filter_map(|line| line.strip_prefix("boolgrow "));
    let shorten_command =
        |line: &str| line.replace("examples/", "").replace("199", "9").replace("--bags 100", "--bags 4");
    let printed: Vec<String> = lines.map(|line| directory.run(&shorten_command(line))).collect();
    let chosen = |output: &str| output.split("Misclassifies").next().unwrap().to_owned();
    assert!(chosen(&printed[0]).contains("rs1 >= 1") && !chosen(&printed[1]).contains("rs1 "));
    for line in
        [&printed[0], &printed[1], &printed[3]].map(|output| output.lines().nth(3).unwrap().to_owned())
    {
        assert!(page.contains(&line) || line.contains("rs1 >= 1"), "the page lacks `{line}`");
    }
}

#[test]
fn fits_unmodified_public_data_sets() {
    let data = get_repository_path("../shared/data");
    if !data.exists() {
        return report_skip("the public data sets are not here");
    }
    let directory = TestDirectory::new();
    let fit = |file: &str, options: &str| format!("fit '{}' {options}", data.join(file).display());

    let asthma = directory
        .run_json(&fit("genetics/asthma.csv", "--target casecontrol --adjust country,gender,age,bmi,smoke"));
    assert_eq!((&asthma["firth"], asthma["covariates"].as_array().unwrap().len()), (&true.into(), 13));
    assert!(
        asthma["covariates"]
            .as_array()
            .unwrap()
            .iter()
            .all(|value| flatten_numbers(&value["coefficient"])[0].abs() < 10.0)
    );

    directory.assert_rejects(&fit("survival/actg320.csv", "--target event"), "--time time");
    let trial = directory.run_json(&fit("survival/actg320.csv", "--target event --time time"));
    assert!(trial["family"] == "cox" && trial["main_effects"][0]["column"] == "cd4");

    let car = directory.run_json(&fit("classification/car.csv", "--target class"));
    assert!(car["family"] == "multiclass" && car["misclassified"].as_u64().unwrap() < 1728 / 10);

    let hiv = directory.run_json(&fit("genetics/hiv_3tc_binary.csv", "--target foldLog10_3TC"));
    assert!(hiv["terms"].to_string().contains("p184V"));
}

/// R: `survfit(coxph(Surv(time, event) ~ I(a & b) + age, data), data[1:3, ])`, at times 2 and 6.
#[test]
fn survival_probabilities_agree_with_r() {
    let directory = TestDirectory::new();
    let data = get_repository_path("crates/cli/tests/cli/reference/data.csv");
    directory.write("d.csv", std::fs::read(data).unwrap());
    let fit = "fit d.csv -t event --time time --adjust age";
    directory.run(&format!("{fit} --rule 'a & b' --out m.json"));
    let predicted = directory.run("predict m.json d.csv --at 2,6");
    for (column, expected) in [
        ("survival_2", [0.875863787, 0.820395716, 0.818642879]),
        ("survival_6", [0.718616436, 0.610470163, 0.607223751]),
    ] {
        let actual = crate::support::parse_numeric_column(&predicted, column);
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-7), "{:?}", &actual[..3]);
    }
    directory.assert_rejects("predict m.json d.csv --at 1000", "no row was followed as long as 1000");
    directory.assert_rejects("predict m.json d.csv --at 2 --size 0", "no baseline hazard");
    assert_eq!(directory.run(&format!("{fit} --rules-from m.json --json")), directory.read("m.json"));
}

#[test]
fn thinned_baseline_hazard_approximates_nelson_aalen() {
    let directory = TestDirectory::new();
    let rows = (1..=5000).map(|time| format!("{},{time},yes\n", time % 2));
    directory.write("d.csv", rows.fold(String::from("x,time,event\n"), |text, row| text + &row));
    let model = directory.run_json("fit d.csv -t event --time time --out m.json");
    assert!(model["baseline"]["times"].as_array().unwrap().len() < 2000);
    for time in [3, 2500, 4990, 4999] {
        let hazard: f64 = (0..time).map(|event_count| f64::from(5000 - event_count).recip()).sum();
        let actual = crate::support::parse_numeric_column(
            &directory.run(&format!("predict m.json d.csv --at {time}")),
            &format!("survival_{time}"),
        );
        assert!((actual[0].ln() / -hazard - 1.0).abs() < 0.005, "{time}");
    }
}
