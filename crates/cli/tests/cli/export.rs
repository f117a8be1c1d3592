//! `boolgrow show --as`: exported code is run in its own language, and compared with `predict`.

use boolgrow::logic::Rule;

use crate::escaping_fixture;
use crate::support::{TestDirectory, find_program, parse_csv, run_successfully};

/// Exports each kind of model, runs it on new.csv with `program`, and compares the output with `predict`.
fn assert_export_matches_predict(program: &str, notation: &str, arguments: &[&str]) {
    let directory = TestDirectory::new();
    let Some(mut command) = find_program(&[program], &directory) else { return };
    command.args(arguments).env("LC_ALL", "C.UTF-8").env("PYTHONUTF8", "1");
    for model in escaping_fixture::fit_models(&directory) {
        directory.run(&format!("show {model}.json --as {notation} --out exported"));
        let (actual, expected) = (
            parse_csv(&run_successfully(&mut command).0),
            directory.run_json(&format!("predict {model}.json new.csv")),
        );
        assert_eq!(actual.len(), 201, "{model}");
        for (name, column) in expected.as_object().unwrap() {
            let index = actual[0]
                .iter()
                .position(|heading| heading == name)
                .unwrap_or_else(|| panic!("{model} lacks {name}"));
            for (row, expected) in actual[1..].iter().zip(column.as_array().unwrap()) {
                let cell = &row[index];
                let is_near = |number: f64| {
                    (cell.parse::<f64>().unwrap() - number).abs() <= 1e-9 * (1.0 + number.abs())
                };
                assert!(
                    expected.as_f64().map_or(expected == cell, is_near),
                    "{model}, {name}: {cell} for {expected}"
                );
            }
        }
    }
}

#[test]
fn sql_matches_predict() {
    let nulls = r#"UPDATE data SET "a""b" = NULL WHERE "a""b" = 'NA'; UPDATE data SET "rs 1\" = NULL WHERE "rs 1\" = 'NN';"#;
    assert_export_matches_predict(
        "sqlite3",
        "sql",
        &["-bail", "-csv", "-header", ":memory:", ".import new.csv data", nulls, ".read exported"],
    );
}

#[test]
fn python_matches_predict() {
    let script = "
import csv, runpy, sys
predict = runpy.run_path('exported')['predict']
rows = list(csv.DictReader(open('new.csv', newline='')))
# Half of the rows are typed as a data frame would type them.
for row in rows[::2]:
    for name in ['a\"b', '=1+1', 'é\\nb']:
        row[name] = float('nan' if row[name] in ('', 'NA') else row[name])
results = [predict(row) for row in rows]
csv.writer(sys.stdout).writerows([results[0].keys(), *(result.values() for result in results)])
";
    assert_export_matches_predict("python3", "python", &["-c", script]);
}

#[test]
fn r_matches_predict() {
    let script = "source('exported'); write.csv(predict_boolgrow(read.csv('new.csv', check.names = FALSE)), row.names = FALSE)";
    assert_export_matches_predict("Rscript", "r", &["--vanilla", "--default-packages=utils", "-e", script]);
}

#[test]
fn dnf_export_is_an_equivalent_disjunction_of_conjunctions() {
    let directory = TestDirectory::new();
    directory.run("simulate --rule x1 --flip 0.2 --out data.csv");
    directory
        .run("fit data.csv --target y --rule '(x1 | x2) & !(x3 & x1)' --rule 'x4 ^ x5' --out model.json");
    let dnf = directory.run("show model.json --as dnf");
    assert_eq!(dnf, "(x1 & !x3) | (x2 & !x3) | (x2 & !x1)\n(x4 & !x5) | (!x4 & x5)\n");
    assert!(dnf.lines().all(|line| line.parse::<Rule>().is_ok()));

    let parity: Vec<_> = (1..=14).map(|number| format!("x{number}")).collect();
    directory.run(&format!("fit data.csv --target y --rule '{}' --out parity.json", parity.join("^")));
    directory.assert_rejects("show parity.json --as dnf", "over 1024 conjunctions");
}

#[test]
fn dot_export_escapes_column_names() {
    let directory = TestDirectory::new();
    escaping_fixture::fit_models(&directory);
    let graph = directory.run("show given.json --as dot");
    assert!(graph.contains(r#"[label="20 < `a\"b` <= 50.5", shape=box];"#), "{graph}");
    assert!(graph.contains(r#"[label="`rs 1\\\\` = \"AG\"", shape=box];"#), "{graph}");
    for graph in [graph, directory.run("show ivakhnenko.json --as dot")] {
        let unescaped = graph.replace("\\\\", "").replace("\\\"", "");
        assert!(
            graph.contains(" -> ")
                && unescaped.lines().all(|line| matches!(line.matches('"').count(), 0 | 2))
        );
    }
    directory.assert_rejects("show network.json --as dnf", "no rules");
    directory.run(&format!(
        "poly {} --lags 2 --out series.json",
        escaping_fixture::format_arguments("amount", "")
    ));
    directory.assert_rejects("show series.json --as sql", "time series");
}
