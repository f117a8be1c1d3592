//! Delimited text in the dialects and encodings that other programs write.

use std::io::Write;

use boolgrow::data::{Column, Table, Typing};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::support::{
    assert_error_contains, draw_random_bits, format_cells, format_columns, get_column_names, read_contents,
    read_table,
};

const PLAIN: &str = "smoker,âge,site,y\n1,61.5,Zürich,0\n0,47.25,Genève,1\n1,NA,Zürich,1\n";

#[test]
fn all_dialects_and_encodings_give_equal_columns() {
    let map_lines = |transform: &dyn Fn(usize, &str) -> String| -> String {
        PLAIN.lines().enumerate().map(|(index, line)| transform(index, line) + "\n").collect()
    };
    let texts = [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.trim_end().to_owned(),
        format!("\u{feff}{PLAIN}"),
        PLAIN.replace(',', "\t"),
        PLAIN.replace(',', "|"),
        PLAIN.replace(',', ";").replace('.', ","),
        PLAIN.replace(',', " , "),
        map_lines(&|_, line| format!("  {} ", line.replace(',', "   "))),
        map_lines(&|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        map_lines(&|_, line| format!("{line},,")),
        map_lines(&|index, line| format!("{line}{}", if index == 0 { "" } else { "," })),
        map_lines(&|_, line| format!(",,{line}")),
        map_lines(&|_, line| format!("\n{line}\n,,,")),
        format!("Smoking study\n\n{PLAIN}"),
        format!("Smoking study,,,\nExported,2024-02-29,,\n,,,\n{PLAIN}"),
        format!("Smoking, age, and place\n{PLAIN}"),
        format!("{}{PLAIN}", "# one, two, three, four\n".repeat(50)),
        format!("sep=,\n{PLAIN}"),
        map_lines(&|index, line| {
            if index == 0 { format!(",{line}") } else { format!("{},{line}", index - 1) }
        }),
        map_lines(&|index, line| {
            if index == 0 {
                line.replace(',', " ")
            } else {
                format!("\"{index}\" {}", line.replace(',', " "))
            }
        }),
    ];
    let mut files: Vec<Vec<u8>> = texts.map(String::into_bytes).into();
    let encode_utf16 = || format!("\u{feff}{PLAIN}").encode_utf16().collect::<Vec<_>>().into_iter();
    files.push(encode_utf16().flat_map(u16::to_le_bytes).collect());
    files.push(encode_utf16().flat_map(u16::to_be_bytes).collect());
    files.push(encoding_rs::WINDOWS_1252.encode(PLAIN).0.into());
    files.push(zstd::encode_all(PLAIN.as_bytes(), 1).unwrap());
    files.push([compress_gzip(&PLAIN.as_bytes()[..20]), compress_gzip(&PLAIN.as_bytes()[20..])].concat());
    let expected = read_table(PLAIN);
    assert_eq!(format_cells(&expected, "âge"), "61.5 47.25 _");
    for file in files {
        let table = read_contents(&file, json!({}));
        let actual =
            table.map(|table| format_columns(&table).replace("[(47.25, \"47,25\"), (61.5, \"61,5\")]", "[]"));
        assert_eq!(actual, Ok(format_columns(&expected)), "{}", String::from_utf8_lossy(&file));
    }
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn detects_encoding_after_first_block() {
    let text = format!("site,y\n{}Zürich,1\n", "Bern,0\n".repeat(20_000));
    for file in [text.as_bytes(), &encoding_rs::WINDOWS_1252.encode(&text).0] {
        assert_eq!(read_table(file).columns()[0].labels().1, ["Bern", "Zürich"]);
    }
}

#[test]
fn does_not_split_single_column_at_spaces_or_decimal_commas() {
    assert_eq!(format_cells(&read_table("city\nNew York\nSan Juan\n"), "city"), "New York San Juan");
    assert_eq!(read_table("dose\n1,5\n2,25\n").columns()[0].values.numbers().unwrap(), [1.5, 2.25]);
    assert_eq!(format_cells(&read_table("x\n1\n\"\"\n0\n"), "x"), "1 _ 0");
}

#[test]
fn keeps_sample_ids_verbatim_and_out_of_columns() {
    let get_ids =
        |table: &Table| table.metadata().ids.clone().map(|ids| (ids.name, ids.samples.join(" "))).unwrap();
    let table = read_contents("x,code\n1,007\n0,NA\n1,2\n", json!({"id": "code"})).unwrap();
    assert_eq!((get_ids(&table), get_column_names(&table)), (("code".into(), "007 NA 2".into()), vec!["x"]));
    assert_eq!(get_ids(&read_table("\"\",\"x\"\n\"a\",1\n\"b\",0\n")), ("id".into(), "a b".into()));
    assert_error_contains(read_contents("x,code\n1,7\n", json!({"id": "Code"})), &["did you mean `code`?"]);
}

#[test]
fn ignores_errors_in_unselected_columns() {
    let table = read_contents("a,b,b,c\n1,2,inf,0\n0,3,4,1\n", json!({"only": ["c", "absent"]})).unwrap();
    assert_eq!((get_column_names(&table), table.rows()), (vec!["c"], 2));
    assert_eq!(read_contents("a\n1\n0\n", json!({"only": []})).unwrap().rows(), 2);
}

#[test]
fn rejects_malformed_files_with_cause() {
    let valid_rows = "1,0,1\n".repeat(100);
    for (file, substrings) in [
        (String::new(), &["empty"][..]),
        ("a,b\n\n".into(), &["no rows"]),
        ("a,b,a\n1,2,3\n".into(), &["columns 1 and 3", "`a`"]),
        (format!("a,b,c\n{valid_rows}\n1,0\n"), &["line 103", "2 cells", "header has 3"]),
        (format!("a,b,c\n\"1\n\",0,1\n{valid_rows}1,0,1,1\n"), &["line 104", "4 cells"]),
        (format!("a,b,c\n1,0,1,\n{valid_rows}"), &["line 2", "4 cells"]),
        (format!("a,b\n{valid_rows}"), &["line 2", "3 cells"]),
        (format!("a,b,c\n{valid_rows}1,\"0,1\n{valid_rows}"), &["line 102", "never closed"]),
        (valid_rows.clone(), &["no header"]),
        ("a,b\n1.5,0,2.5,1\n3.5,1,0.5,0\n".into(), &["no header", "2 names for 4 cells"]),
        ("\0\u{1}\u{2}".into(), &["not text"]),
        (format!("a{}\n", ",".repeat(2_000_001)), &["limit of 2000000"]),
        ("x".repeat(61_000_000), &["line 1", "limit of 60 MB"]),
    ] {
        assert_error_contains(read_contents(file, json!({})), substrings);
    }
    let compressed = compress_gzip(format!("a,b,c\n{valid_rows}").as_bytes());
    assert_error_contains(read_contents(&compressed[..compressed.len() - 12], json!({})), &["truncated"]);
    assert_error_contains(read_contents(PLAIN, json!({"maf": 0.1})), &["`maf`"]);
    assert_error_contains(read_contents(PLAIN, json!({"sheet": "1"})), &["`sheet`"]);
}

/// The values from which a column draws its cells.
fn get_cell_pool(pool_index: u8) -> Vec<String> {
    let create_pool = |values: &[&str]| values.iter().map(|&value| value.to_owned()).collect();
    match pool_index {
        0 => create_pool(&["0", "1", "2", "NA", ""]),
        1 => create_pool(&["a,b", "say \"hi\"", "two\nlines", "x", "\"", "1", " x ", ","]),
        2 => (0..200).map(|number| (f64::from(number) / 4.0).to_string()).chain(["NA".into()]).collect(),
        3 => (0..40).map(|number| format!("level {number}")).collect(),
        4..=8 => create_pool(&["0", "1", "2"]),
        _ => create_pool(&["0", "1"]),
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The csv crate writes the file, and the expected columns are built from their labels without a reader.
    #[test]
    fn table_round_trips_on_any_thread_count(
        pool_indices in prop_oneof![prop::collection::vec(0..5u8, 2..40), prop::collection::vec(0..12u8, 2..40), prop::collection::vec(3..99u8, 2..600)],
        row_count in prop_oneof![60..70usize, 120..900usize],
        delimiter in prop::sample::select(b",;\t ".as_slice()),
        uses_crlf: bool,
        quotes_all_cells in prop::bool::weighted(0.2),
        mut state: u64,
    ) {
        let pools: Vec<Vec<String>> = pool_indices.iter().map(|&pool_index| get_cell_pool(pool_index)).collect();
        let mut draw_code = |pool: &Vec<String>| draw_random_bits(&mut state) % pool.len() as u32;
        let mut codes: Vec<Vec<u32>> = pools.iter().map(|pool| (0..row_count).map(|_| draw_code(pool)).collect()).collect();
        // A row of empty cells would be skipped.
        codes[0].iter_mut().for_each(|code| *code %= 4);
        let terminator = if uses_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        // Between spaces, an empty cell must be quoted.
        let style = if quotes_all_cells || delimiter == b' ' { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new().quote_style(style).delimiter(delimiter).terminator(terminator).from_writer(Vec::new());
        writer.write_record((0..pool_indices.len()).map(|index| format!("c{index}"))).unwrap();
        for row in 0..row_count {
            writer.write_record(pools.iter().zip(&codes).map(|(pool, codes)| &pool[codes[row] as usize])).unwrap();
        }
        let file = writer.into_inner().unwrap();
        let create_column = |(index, codes)| Column::from_labels(format!("c{index}"), codes, Vec::as_slice(&pools[index]), false, &Typing::default()).unwrap();
        let expected = format_columns(&Table::new(codes.into_iter().enumerate().map(create_column).collect()).unwrap());
        for threads in [1, 3] {
            prop_assert!(format_columns(&read_contents(&file, json!({"threads": threads})).unwrap()) == expected, "on {threads} threads");
        }
    }
}
