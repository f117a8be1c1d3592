//! Workbooks, Parquet, and public example files of every format.

use std::fs;
use std::path::{Path, PathBuf};

use boolgrow::data::{Role, Table};
use serde_json::{Value, json};

use crate::support::{
    assert_error_contains, find_public_data, format_cells, get_column_names, read_contents, read_file,
};

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

fn assert_patient_columns(table: &Table) {
    let actual = ["smoker", "dose", "rs1", "site"].map(|name| format_cells(table, name).to_lowercase());
    assert_eq!(actual, ["true false _ true", "0.1 _ -3 12.25", "0 2 1 _", "north south north _"]);
    let column_types: Vec<&str> = table.summary().columns.iter().map(|column| column.kind).collect();
    assert_eq!(column_types[..5], ["boolean", "numeric", "dosage", "text", "date"]);
    assert_eq!(format_cells(table, "seen"), "2024-02-26 2024-02-27 2024-02-28 2024-02-29");
}

#[test]
fn reads_first_table_of_workbook() {
    let path = get_fixture_path("patients.xlsx");
    for options in
        [json!({}), json!({"sheet": "Patients"}), json!({"sheet": "2"}), json!({"decimal": "comma"})]
    {
        let table = read_file(&path, options.clone()).unwrap();
        if options.get("decimal").is_none() {
            assert_patient_columns(&table);
        }
        assert_eq!(table.column("dose").unwrap().values.numbers().unwrap()[3], 12.25);
    }
    assert_error_contains(
        read_file(&path, json!({"sheet": "Broken"})),
        &["row 3, column `ratio`", "#DIV/0!"],
    );
    assert_error_contains(read_file(&path, json!({"sheet": "Other"})), &["`Notes`, `Patients`, `Broken`"]);
    assert_error_contains(read_contents(&fs::read(path).unwrap()[..900], json!({})), &["corrupt"]);
}

#[test]
fn reads_parquet_types_across_row_groups() {
    let bytes = fs::read(get_fixture_path("patients.parquet")).unwrap();
    for table in [
        read_file(get_fixture_path("patients.parquet"), json!({})),
        read_contents(&bytes, json!({"threads": 3})),
    ] {
        let table = table.unwrap();
        assert_patient_columns(&table);
        let actual = ["nothing", "price", "large"].map(|name| format_cells(&table, name));
        assert_eq!(actual, ["_ _ _ _", "1.1 -2.25 0 30.07", "4294967295 5 6 7"]);
        assert_eq!(table.column("moment").unwrap().labels().1, ["2023-11-14 22:13:20"]);
        assert_eq!(table.metadata().notices[0].to_string(), "skipped 1 nested column: `visits`");
    }
    let table = read_contents(&bytes, json!({"only": ["rs1"], "text": ["rs1"], "id": "large"})).unwrap();
    assert_eq!((get_column_names(&table), table.summary().columns[0].kind), (vec!["rs1"], "text"));
    assert_eq!(table.metadata().ids.as_ref().unwrap().samples[0], "4294967295");
    assert_error_contains(read_contents(&bytes[..900], json!({})), &["corrupt"]);
}

#[test]
fn public_files_have_known_counts() {
    let Some(data_directory) = find_public_data() else { return };
    let read_public_file =
        |name: &str| read_file(data_directory.join("formats").join(name), json!({})).unwrap();
    let get_predictor_values = |table: &Table| -> Vec<Vec<f64>> {
        let columns = table.columns().iter().filter(|column| column.role == Role::Predictor);
        columns.map(|column| column.values.numbers().unwrap()).collect()
    };
    assert_eq!(
        get_predictor_values(&read_public_file("ENB2012_data.xlsx")),
        get_predictor_values(&read_public_file("../regression/energy_efficiency.csv"))
    );
    for (name, counts) in
        [("some_missing", (100, 100, 2182, 15176.0)), ("plink_sim_10s_100v_10pmiss", (10, 100, 111, 955.0))]
    {
        let table = read_public_file(&format!("plink/{name}.bed"));
        let calls = get_predictor_values(&table);
        let dosage_sum = calls.concat().iter().filter(|call| !call.is_nan()).sum::<f64>();
        assert_eq!((table.rows(), calls.len(), table.summary().missing_count, dosage_sum), counts);
    }
    for (name, sample_count, counts) in [
        ("1kg.vcf.gz", 629, "381 sites (0 multi-allelic), 133392 phased and 106257 missing"),
        ("freebayes.vcf.gz", 7, "104 sites (5 multi-allelic), 0 phased and 11 missing"),
        ("example-4.0.vcf", 3, "6 sites (2 multi-allelic), 11 phased and 1 missing"),
    ] {
        let table = read_public_file(&format!("vcf/{name}"));
        assert_eq!((table.rows(), &table.metadata().format), (sample_count, &format!("VCF: {counts} calls")));
    }
    for (name, counts) in [
        ("alltypes_plain", (8, 11, 0)),
        ("alltypes_plain.snappy", (2, 11, 0)),
        ("alltypes_dictionary", (2, 11, 0)),
        ("alltypes_tiny_pages", (7300, 13, 0)),
        ("int32_with_null_pages", (1000, 1, 275)),
        ("rle_boolean_encoding", (68, 1, 6)),
    ] {
        let summary = read_public_file(&format!("parquet/{name}.parquet")).summary();
        assert_eq!((summary.row_count, summary.columns.len(), summary.missing_count), counts, "{name}");
    }
}

#[test]
fn matches_csv_spectrum_expected_cells() {
    let Some(data_directory) = find_public_data() else { return };
    for entry in fs::read_dir(data_directory.join("formats/csv-spectrum/csvs")).unwrap() {
        let path = entry.unwrap().path();
        let expected_path = data_directory
            .join("formats/csv-spectrum/json")
            .join(path.file_name().unwrap())
            .with_extension("json");
        let table = read_file(&path, json!({})).unwrap();
        let Value::Array(rows) = serde_json::from_slice(&fs::read(expected_path).unwrap()).unwrap() else {
            // This file's expected JSON is wrong upstream.
            assert_eq!((table.rows(), table.columns().len()), (1, 4));
            continue;
        };
        assert_eq!(table.columns().len(), rows[0].as_object().unwrap().len());
        for name in get_column_names(&table) {
            let expected =
                rows.iter().map(|row| row[name].as_str().filter(|cell| !cell.is_empty()).unwrap_or("_"));
            assert_eq!(
                format_cells(&table, name),
                expected.collect::<Vec<_>>().join(" "),
                "{}",
                path.display()
            );
        }
    }
}
