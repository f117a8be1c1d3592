//! `poly`, and polynomial models in `predict`, `show` and `cv`.

use crate::support::{TestDirectory, parse_numeric_column};

/// A directory with `d.csv`, in which `y` is an exact polynomial in a year, a dose and a site.
fn write_polynomial_data() -> TestDirectory {
    let row = |row: u32| {
        let (year, dose, north) = (f64::from(row % 11), f64::from(row % 7), row.is_multiple_of(3));
        let y = 4.0 + 0.5 * year * dose - 2.0 * f64::from(!north);
        format!("{},{dose},{},{y}\n", 2000.0 + year, if north { "north" } else { "south" })
    };
    let directory = TestDirectory::new();
    directory.write("d.csv", format!("year,dose mg,site,y\n{}", (0..231).map(row).collect::<String>()));
    directory
}

#[test]
fn a_network_is_shown_in_the_units_of_its_columns() {
    let directory = write_polynomial_data();
    let printed = directory.run("poly d.csv --target y --out m.json");
    assert_eq!(directory.run("show m.json"), printed);
    assert!(printed.contains("Inputs used: year, dose mg, site"), "{printed}");
    assert!(printed.contains("0.5*(`dose mg` - 3)*(year - 2005)"), "{printed}");
    assert!(
        printed.contains(r#"y = 4 + 5*`dose mg` - 2*[site = "south"] + 0.5*`dose mg`*(year - 2010)"#),
        "{printed}"
    );
}

#[test]
fn predict_counts_the_rows_that_it_clamps() {
    let directory = write_polynomial_data();
    directory.run("poly d.csv --target y --method combi --out m.json");
    directory.write("new.csv", "site,dose mg,year\nnorth,2,2003\nnorth,2,1e300\n");
    let (predictions, notices) = directory.run_with_stderr("predict m.json new.csv");
    let predictions = parse_numeric_column(&predictions, "prediction");
    assert!((predictions[0] - 7.0).abs() < 1e-9 && (predictions[1] - 14.0).abs() < 1e-9);
    assert!(notices.contains("1 of 2 rows were clamped"), "{notices}");
    directory.assert_rejects("predict m.json new.csv --horizon 3", "--lags");
}

#[test]
fn the_papers_method_prints_its_rmin_curve() {
    let directory = write_polynomial_data();
    let line = "poly d.csv --target y --method ivakhnenko --keep 3 --train-rows 100";
    let (text, json) = (directory.run(line), directory.run_json(line));
    assert!(text.contains("RMIN") && text.contains("100 training and 131 checking rows"), "{text}");
    assert_eq!(json["course"]["curve"][0]["candidates"], 3);
    directory
        .assert_rejects("poly d.csv --target y --keep 3 --out m.json", "--keep requires --method ivakhnenko");
    directory.assert_rejects("poly d.csv --target y --out d.csv", "it is an input");
}

#[test]
fn a_series_is_forecast_and_cross_validated() {
    let directory = TestDirectory::new();
    directory.write(
        "s.csv",
        format!("y\n{}", (0..120).map(|t| format!("{}\n", 3 * t + [0, 8, 1][t % 3])).collect::<String>()),
    );
    assert!(directory.run("poly s.csv --target y --lags 3 --out m.json").contains("Δy[t] ="));
    let forecasts = parse_numeric_column(&directory.run("predict m.json s.csv --horizon 3"), "prediction");
    assert_eq!(forecasts.iter().map(|y| y.round()).collect::<Vec<_>>(), [360.0, 371.0, 367.0]);
    directory.write("short.csv", "y\n5\n7\n");
    directory.assert_rejects("predict m.json short.csv --horizon 3", "the last 4 values");
    assert!(
        directory.run_json("cv s.csv --target y --poly --lags 3")["chosen"]["deviance"].as_f64().unwrap()
            < 1e-9
    );
}

#[test]
fn cv_scores_each_size_of_each_method() {
    let directory = write_polynomial_data();
    for method in ["grow", "ivakhnenko", "combi"] {
        let scores = directory.run_json(&format!("cv d.csv --target y --poly {method} --folds 3"));
        let [first, third, chosen] = [&scores["sizes"][0], &scores["sizes"][2], &scores["chosen"]]
            .map(|score| score["r_squared"].as_f64().unwrap());
        assert!(
            chosen > if method == "ivakhnenko" { 0.9 } else { 0.999 } && first < third,
            "{method}: {scores}"
        );
    }
    directory.assert_rejects("cv d.csv --target y --lags 2", "--poly");
}
