//! Main effects in the command's text, reports and predictions.

use crate::escaping_fixture;
use crate::support::{TestDirectory, assert_contains, parse_csv, parse_numeric_column, write_data};

#[test]
fn text_and_report_describe_each_kind_of_effect() {
    let directory = write_data("dose,age,site,y", |row| {
        let (dose, age, site) = ((row * 37 % 41) as f64 / 4.0, (row * 11 % 53) as f64 + 0.5, row % 3);
        let noise = (row as f64 * 1.7).sin();
        let y = 0.5 * dose + (age - 26.0).powi(2) / 100.0 + site as f64 + noise;
        format!("{dose},{age},{},{y}", ["east", "north", "west"][site])
    });
    let text = directory.run("fit d.csv -t y --out m.json --report m.html");
    for expected in ["No rule found", "Main effects on the mean", "per unit", " at 0.5,", " for west"] {
        assert_contains(&text, expected);
    }
    assert_contains(&directory.read("m.html"), "The effect of age");
    assert_eq!(directory.run_json("show m.json")["version"], 3);
    assert_contains(&directory.run("cv d.csv -t y"), "main effects only");
    assert_contains(&directory.run("test d.csv -t y --permutations 9"), "(main effects only)");
    assert_contains(
        &directory.run("fit d.csv -t y --rule 'dose > 5 & age > 9' --prespecified"),
        "Interaction p",
    );
}

#[test]
fn contributions_sum_to_the_linear_predictor() {
    let directory = TestDirectory::new();
    escaping_fixture::fit_models(&directory);
    for name in ["linear", "curved"] {
        let output = directory.run(&format!("predict {name}.json new.csv --contributions"));
        let rows = parse_csv(&output);
        assert_eq!(rows[0][1], "contribution_(intercept)");
        for (row, expected) in rows[1..].iter().zip(parse_numeric_column(&output, "prediction")) {
            let sum: f64 = row[1..].iter().map(|cell| cell.parse::<f64>().unwrap()).sum();
            assert!((sum - expected).abs() < 1e-9, "{name}");
        }
    }
    directory.assert_rejects("predict network.json new.csv --contributions", "only to logic models");
}
