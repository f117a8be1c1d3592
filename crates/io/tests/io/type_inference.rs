//! Type inference, through the reader of delimited text.

use boolgrow::data::{Column, DecimalSeparator, Role, Table, Typing};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::{assert_error_contains, format_cells, format_columns, read_contents, read_table};

/// A file with the column `x`, which has the `|`-separated `cells`.
fn create_file(cells: &str) -> String {
    cells.split('|').fold("x\tother\n".to_owned(), |file, cell| file + cell + "\t1\n")
}

/// A file whose column `x` has `count` distinct numbers and then `last_cells`.
fn create_numeric_file(count: usize, last_cells: &str) -> String {
    create_file(&((10..10 + count).map(|number| format!("{number}|")).collect::<String>() + last_cells))
}

#[track_caller]
fn assert_inferred_type(input_cells: &str, options: Value, expected_type: &str, labels: &str) {
    let table = read_contents(create_file(input_cells), options).unwrap();
    assert_eq!(
        (table.summary().columns[0].kind, &*format_cells(&table, "x")),
        (expected_type, labels),
        "{input_cells}"
    );
}

#[test]
fn infers_type_from_all_cells_and_preserves_spelling() {
    for (input_cells, expected_type, labels) in [
        ("0|1|NA|NaN|?|.|#N/A|", "boolean", "0 1 _ _ _ _ _ _"),
        ("Yes|No|yes|TRUE|false", "boolean", "Yes No Yes Yes No"),
        ("1.0|0.0|1.00", "boolean", "1.0 0.0 1.0"),
        ("1|2|2", "dosage", "1 2 2"),
        ("0.0|2.0||1.0", "dosage", "0.0 2.0 _ 1.0"),
        ("-1|+1|-1", "numeric", "-1 +1 -1"),
        ("2|4|more|more", "text", "2 4 more more"),
        ("AG|GA|AA|00|G/G", "genotype", "AG AG AA _ G/G"),
        ("CA|GA|NY", "text", "CA GA NY"),
        ("CA|GA|GA", "text", "CA GA GA"),
        ("NA|", "empty", "_ _"),
        ("1-2|3-5|1.2.3", "text", "1-2 3-5 1.2.3"),
        ("Male|male|Male|Zu\u{308}g|Züg|Züg", "text", "Male Male Male Züg Züg Züg"),
        ("AaBb|aabb|AABB|m|M", "text", "AaBb aabb AABB m M"),
        ("ill|ill.|ｉｌｌ|ill", "text", "ill ill ill ill"),
        ("March|May", "text", "March May"),
    ] {
        assert_inferred_type(input_cells, json!({}), expected_type, labels);
    }
    assert_inferred_type("007|7|1", json!({"text": ["x"]}), "text", "007 7 1");
    assert_inferred_type("NA|EU|-", json!({"na": ["-"]}), "text", "NA EU _");
    assert_inferred_type("1|-9.0|0", json!({"na": ["-9"]}), "boolean", "1 _ 0");
    assert_inferred_type("1|2|0", json!({"na": ["0"]}), "dosage", "1 2 _");
}

#[test]
fn ignores_date_columns() {
    for date in [
        "2024-02-29",
        "2024-02",
        "2024-02-29T10:15:00Z",
        "2/29/24 10:15",
        "29.02.2024",
        "29FEB2024",
        "29-Feb-24",
        "February 29, 2024",
        "Thu, 29 Feb 2024",
        "10:15:00",
    ] {
        let table = read_table(create_file(date));
        assert_eq!(
            (table.summary().columns[0].kind, table.columns()[0].role),
            ("date", Role::Ignored),
            "{date}"
        );
        assert_eq!(table.columns()[0].to_categorical().role, Role::Predictor);
        assert_inferred_type(date, json!({"text": ["x"]}), "text", date);
    }
}

#[test]
fn parses_spreadsheet_number_formats() {
    let read_last_number = |file: String, options| {
        *read_contents(file, options).unwrap().columns()[0].values.numbers().unwrap().last().unwrap()
    };
    // Columns with few and with many distinct numbers have different representations.
    for count in [3, 40] {
        for (cell, number) in [
            ("1,5", 1.5),
            ("0,125", 0.125),
            ("1,5E+03", 1500.0),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1 234 567", 1234567.0),
            ("-$1,200.25", -1200.25),
            ("\u{2212}4", -4.0),
            ("45%", 45.0),
            ("($3.50)", -3.5),
        ] {
            assert_eq!(read_last_number(create_numeric_file(count, cell), json!({})), number, "{cell}");
        }
        let create_ambiguous_file = || create_numeric_file(count, "1,234");
        assert_error_contains(
            read_contents(create_ambiguous_file(), json!({})),
            &[&format!("line {}", count + 2), "`1,234`", "`decimal"],
        );
        assert_eq!(read_last_number(create_ambiguous_file(), json!({"decimal": "point"})), 1234.0);
        assert_eq!(read_last_number(create_ambiguous_file(), json!({"decimal": "comma"})), 1.234);
        assert_eq!(read_last_number(create_ambiguous_file().replace('\t', ";"), json!({})), 1.234);
        assert_error_contains(
            read_contents(create_numeric_file(count, "2,5|1.234"), json!({})),
            &["`2,5`", "`1.234`"],
        );
        assert_eq!(
            read_last_number(create_numeric_file(count, "2,5|1.234"), json!({"decimal": "comma"})),
            1234.0
        );
    }
}

#[test]
fn infers_decimal_separator_across_columns() {
    assert_eq!(read_table("a,b\n0.5,\"1,234\"\n").columns()[1].values.numbers().unwrap(), [1234.0]);
    assert_eq!(read_table("a;b\n0,5;1.234\n").columns()[1].values.numbers().unwrap(), [1234.0]);
    assert_eq!(read_table("a\tb\n0,5\t1,234\n").columns()[1].values.numbers().unwrap(), [1.234]);
    assert_error_contains(read_contents("a\tb\n0,5\t1.234\n", json!({})), &["`1.234`", "`decimal"]);
    assert_error_contains(read_contents("a,b\n1,0.5\n", json!({"decimal": "comma"})), &["line 2", "`0.5`"]);
}

#[test]
fn locates_non_numeric_and_infinite_cells() {
    for count in [3, 40, 1000] {
        let line = format!("data: line {}, column `x`", count + 2);
        assert_error_contains(
            read_contents(create_numeric_file(count, "unknown"), json!({})),
            &[&line, "`unknown`", "`na"],
        );
        assert_error_contains(
            read_contents(create_numeric_file(count, "-Inf|1e999"), json!({})),
            &[&line, "infinite"],
        );
        for options in [
            json!({"na": ["unknown"]}),
            json!({"text": ["x"]}),
            json!({"exclude": ["x"]}),
            json!({"only": ["other"]}),
        ] {
            assert_eq!(
                read_contents(create_numeric_file(count, "unknown"), options).unwrap().rows(),
                count + 1
            );
        }
    }
    assert_error_contains(
        read_contents(create_numeric_file(30, &["<5"; 30].join("|")), json!({})),
        &["line 32", "`<5`"],
    );
    assert_error_contains(
        read_contents(create_file(&("0|1|".repeat(50) + "x|x")), json!({})),
        &["line 102", "`x`"],
    );
}

#[test]
fn arrays_and_file_give_equal_tables() {
    let nan = f64::NAN;
    let create_column = |name, levels: &[&str]| {
        Column::from_labels(name, vec![1, u32::MAX, 0], levels, false, &Typing::default())
    };
    let columns = [
        Column::from_numbers("a", &[1.0, nan, 0.0]),
        Column::from_numbers("b", &[2.0, nan, 1.0]),
        Column::from_numbers("c", &[-0.0, nan, 2.5]),
        create_column("d", &["no", "yes", "unused"]),
        create_column("e", &["south", "north"]),
    ];
    let table = Table::new(columns.into_iter().map(Result::unwrap).collect()).unwrap();
    assert_eq!(
        format_columns(&table),
        format_columns(&read_table("a,b,c,d,e\n1,2,0,yes,north\nNA,,,,\n0,1,2.5,no,south\n"))
    );
    assert!(Column::from_numbers("x", &[1.0, f64::INFINITY]).unwrap_err().to_string().starts_with("row 2"));
}

proptest! {
    #![proptest_config(Config { cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn number_parser_matches_standard_library(
        cell in r"[-+]?[0-9]{0,5}\.?[0-9]{0,5}|[-0-9.e/:é]{0,6}",
    ) {
        let typing = Typing { decimal_separator: Some(DecimalSeparator::Point), ..Typing::default() };
        prop_assert_eq!(typing.parse_number(&cell), cell.parse::<f64>().ok().filter(|number| number.is_finite()));
    }
}
