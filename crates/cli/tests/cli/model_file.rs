//! The model file.

use boolgrow::model::Model;
use boolgrow_report::{Notation, Report, export, text};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use serde_json::{Value, json};

use crate::escaping_fixture;
use crate::support::{TestDirectory, get_repository_path, parse_csv};

#[test]
fn the_committed_schema_is_current() {
    let path = get_repository_path("docs/model.schema.json");
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, Model::schema()).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(Model::schema().lines()), "rerun this test with UPDATE_SCHEMA=1");
}

#[test]
fn every_model_kind_round_trips_byte_for_byte() {
    let directory = TestDirectory::new();
    for name in escaping_fixture::fit_models(&directory) {
        let file = directory.read(&format!("{name}.json"));
        assert_eq!(Model::from_json(&file).unwrap().to_json(), file, "{name}");
    }
}

/// These files represent those that users have saved. Add to them, but never rewrite them.
///
/// Each `NAME.json` has its predictions of `data.csv` in `NAME.csv`, and any others in `NAME-*.csv`.
#[test]
fn released_model_files_round_trip_and_predict_unchanged() {
    let (directory, saved) = (TestDirectory::new(), get_repository_path("crates/cli/tests/cli/saved"));
    for file in std::fs::read_dir(saved).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), directory.path(file.file_name().to_str().unwrap())).unwrap();
    }
    let files = directory.list_files();
    let names = Vec::from_iter(files.iter().filter_map(|file| file.strip_suffix(".json")));
    assert!(names.len() >= 20);
    for name in names {
        let file = directory.read(&format!("{name}.json"));
        let rewritten = Model::from_json(&file).unwrap().to_json();
        assert_eq!(rewritten.parse::<Value>().unwrap(), file.parse::<Value>().unwrap(), "{name}");
        assert!(!directory.run(&format!("show {name}.json")).is_empty());
        let data = if name.contains("variants") { "data.vcf" } else { "data.csv" };
        for (suffix, extra_flags) in [("", ""), ("-ahead", "--horizon 5"), ("-survival", "--at 50,70")] {
            let expected = format!("{name}{suffix}.csv");
            if suffix.is_empty() || files.contains(&expected) {
                let actual =
                    parse_csv(&directory.run(&format!("predict {name}.json {data} {extra_flags}"))).concat();
                let expected = parse_csv(&directory.read(&expected)).concat();
                let is_near = |a: &str, b: &str| {
                    Some((a.parse::<f64>().ok()? / b.parse::<f64>().ok()? - 1.0).abs() < 1e-10)
                };
                let is_same = |(a, b): (&String, &String)| a == b || is_near(a, b) == Some(true);
                assert!(
                    actual.len() == expected.len() && actual.iter().zip(&expected).all(is_same),
                    "{name}{suffix}"
                );
            }
        }
    }
}

#[test]
fn rejects_corrupt_and_newer_model_files() {
    let directory = TestDirectory::new();
    directory.run("simulate --rule 'x1 & x2' --flip 0.1 --out data.csv");
    let valid_file = directory.run("fit data.csv --target y --out -");
    for (file, expected_error) in [
        (String::new(), "not a boolgrow model"),
        ("{\"a\": 1}".into(), "not a boolgrow model"),
        (valid_file[..valid_file.len() / 2].into(), "damaged: EOF"),
        (format!("{{\"a\": {}", "[".repeat(100_000)), "damaged"),
        (
            valid_file.replace("\"version\": 1", "\"version\": 4").replace("logic", "future"),
            "install a newer boolgrow",
        ),
        (valid_file.replace("\"terms\"", "\"rules\""), "missing field `terms`"),
        (valid_file.replace("x1 & x2", "x1 & x99"), "`x99` is not among the model's inputs"),
        (valid_file.replace("x1 & x2", "x1 &"), "cannot read the rule"),
        (valid_file.replace("\"binary\"", "\"multiclass\""), "do not suit its family"),
    ] {
        directory.write("model.json", file);
        directory.assert_rejects("predict model.json data.csv --out out.csv", expected_error);
    }
}

/// The JSON pointer of every value under `value`, except for the middle elements of long arrays.
fn list_pointers(value: &Value, prefix: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => {
            let ends = items.iter().enumerate().filter(|&(index, _)| index < 3 || index + 1 == items.len());
            ends.map(|(index, child)| (index.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    let descendants =
        children.into_iter().flat_map(|(key, child)| list_pointers(child, &format!("{prefix}/{key}")));
    descendants.chain([prefix.to_owned()]).collect()
}

/// Set `PROPTEST_CASES` and `PROPTEST_RNG_SEED` to fuzz for longer.
#[test]
fn mutated_model_file_is_rejected_or_safe_to_use() {
    let directory = TestDirectory::new();
    let read = |name| serde_json::from_str::<Value>(&directory.read(&format!("{name}.json"))).unwrap();
    let files: Vec<_> = escaping_fixture::fit_models(&directory)
        .into_iter()
        .map(read)
        .map(|file| (list_pointers(&file, ""), file))
        .collect();
    escaping_fixture::write_table(&directory, "few.csv", 12, 3);
    let table = boolgrow_io::read(directory.path("few.csv"), &Default::default(), &boolgrow::Silent).unwrap();
    let edge_values = json!([
        null,
        true,
        0,
        1,
        2,
        -1,
        0.5,
        1e308,
        -1e308,
        1e-320,
        u64::MAX,
        "",
        "true",
        "cox",
        "multiclass",
        "linear",
        [],
        [0],
        [1, 2, 3],
        {}
    ]);
    let edit = (
        any::<Index>(),
        prop::option::weighted(0.6, select(edge_values.as_array().unwrap().clone())),
        any::<Index>(),
    );
    let mut runner = TestRunner::new(contextualize_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }));
    let outcome = runner.run(&(0..files.len(), prop::collection::vec(edit, 1..4)), |(kind, edits)| {
        let (pointers, original) = &files[kind];
        let mut file = original.clone();
        for (index, edge_value, source_pointer) in edits {
            if let Some(value) = file.pointer_mut(index.get::<String>(pointers)) {
                *value = edge_value.unwrap_or_else(|| {
                    original.pointer(source_pointer.get::<String>(pointers)).unwrap().clone()
                });
            }
        }
        let Ok(model) = Model::from_json(file.to_string()) else { return Ok(()) };
        let smaller = model
            .clone()
            .with_adjustments(Some(1), None)
            .into_iter()
            .chain(model.clone().with_adjustments(None, Some(0.1)));
        for model in smaller.chain([model]) {
            prop_assert!(!text::model(&model).is_empty());
            prop_assert!(model.predict(&table).ok().is_none_or(|prediction| prediction.row_count() == 12));
            for notation in [Notation::Dnf, Notation::Sql, Notation::Python, Notation::R, Notation::Dot] {
                export(&model, notation).ok();
            }
            let report =
                Report::of_model(&model, Some(&table)).or_else(|_| Report::of_model(&model, None))?;
            prop_assert!(report.figures().all(|figure| figure.svg.len() < 5_000_000));
        }
        Ok(())
    });
    outcome.unwrap();
}
