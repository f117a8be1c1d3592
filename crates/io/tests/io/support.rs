//! Functions that the tests share.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use boolgrow::data::{Table, Values};
use boolgrow::{Result, Silent};
use boolgrow_io::ReadOptions;
use serde_json::Value;

fn parse_options(json: Value) -> ReadOptions {
    serde_json::from_value(json).unwrap()
}

/// Reads `contents` as a file named `data`.
pub fn read_contents(contents: impl AsRef<[u8]>, options: Value) -> Result<Table> {
    boolgrow_io::read_from(contents.as_ref(), "data", &parse_options(options), &Silent)
}

/// Reads valid `contents` with the default options.
#[track_caller]
pub fn read_table(contents: impl AsRef<[u8]>) -> Table {
    read_contents(contents, serde_json::json!({})).unwrap()
}

pub fn read_file(path: impl AsRef<Path>, options: Value) -> Result<Table> {
    boolgrow_io::read(path, &parse_options(options), &Silent)
}

#[track_caller]
pub fn assert_error_contains(result: Result<Table>, substrings: &[&str]) {
    let message = result.expect_err(substrings[0]).to_string();
    assert!(substrings.iter().all(|substring| message.contains(substring)), "{message}");
}

/// The cells of the column `name` as space-separated labels, with `_` for a missing one.
#[track_caller]
pub fn format_cells(table: &Table, name: &str) -> String {
    let (codes, levels) = table.column(name).unwrap().labels();
    let get_label = |&code: &u32| if code == Values::MISSING_CODE { "_" } else { &levels[code as usize] };
    codes.iter().map(get_label).collect::<Vec<_>>().join(" ")
}

pub fn get_column_names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| &*column.name).collect()
}

/// The debug representation of all columns, in which NaN equals NaN.
pub fn format_columns(table: &Table) -> String {
    format!("{:?}", table.columns())
}

/// Steps the linear congruential generator `state`, and returns 31 random bits.
pub fn draw_random_bits(state: &mut u64) -> u32 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    (*state >> 33) as u32
}

/// The directory of public data beside the repository. If it is absent, reports that the test is skipped.
pub fn find_public_data() -> Option<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !directory.is_dir() {
        report_skipped_test(&format!("there is no directory {}", directory.display()));
    }
    directory.is_dir().then_some(directory)
}

/// Whether `program` is on the PATH. If not, fails under `CI=true`, and otherwise reports that the test is
/// skipped.
pub fn require_program(program: &str) -> bool {
    if !Command::new(program)
        .arg("--version")
        .output()
        .is_err_and(|error| error.kind() == ErrorKind::NotFound)
    {
        return true;
    }
    assert!(!std::env::var("CI").is_ok_and(|value| value == "true"), "{program} is required under CI=true");
    report_skipped_test(&format!("{program} is not on the PATH"));
    false
}

/// Writes to standard error directly, since the test harness discards the `eprintln!` of a passing test.
fn report_skipped_test(reason: &str) {
    let thread = std::thread::current();
    let mut stderr = std::io::stderr().lock();
    writeln!(stderr, "skipped {}: {reason}", thread.name().unwrap_or("a test")).unwrap();
}
