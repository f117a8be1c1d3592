//! A temporary directory to run the command in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// An empty directory, which is the working directory of every command run through it.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files in the directory, sorted.
    pub fn list_files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `boolgrow` with the arguments of `line`, which is split as a shell would split it.
    pub fn build_command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_boolgrow"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    /// Runs a command that must succeed, and returns its standard output and standard error.
    #[track_caller]
    pub fn run_with_stderr(&self, line: &str) -> (String, String) {
        run_successfully(&mut self.build_command(line))
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.run_with_stderr(line).0
    }

    /// Runs a command with `--json`.
    #[track_caller]
    pub fn run_json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Runs a command that must exit with 2, print `expected_error`, print no result and leave no new file.
    #[track_caller]
    pub fn assert_rejects(&self, line: &str, expected_error: &str) {
        let before = self.list_files();
        let Output { status, stdout, stderr } = self.build_command(line).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(stderr.contains(expected_error), "`{line}` did not print `{expected_error}`, but:\n{stderr}");
        assert_eq!((status.code(), stdout.len(), self.list_files()), (Some(2), 0, before), "{line}");
    }
}

/// Runs any program that must succeed, and returns its standard output and standard error.
#[track_caller]
pub fn run_successfully(command: &mut Command) -> (String, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.success(), "{command:?} failed:\n{stderr}");
    (String::from_utf8(stdout).unwrap(), stderr)
}

/// A path from the root of the repository.
pub fn get_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The header and the rows of CSV text.
pub fn parse_csv(text: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.into_records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

/// The column called `name` of CSV text, as numbers.
pub fn parse_numeric_column(text: &str, name: &str) -> Vec<f64> {
    let rows = parse_csv(text);
    let index = rows[0].iter().position(|heading| heading == name).unwrap();
    rows[1..].iter().map(|row| row[index].parse().unwrap()).collect()
}

/// A command for the first of `names` that is installed. Without one, a test may skip, but not in CI.
pub fn find_program(names: &[&str], directory: &TestDirectory) -> Option<Command> {
    let actual =
        names.iter().find(|name| Command::new(name).arg("--version").stdin(Stdio::null()).output().is_ok());
    if actual.is_none() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{} must be installed in CI", names[0]);
        report_skip(&format!("{} is not on the PATH", names[0]));
    }
    let mut command = Command::new(actual?);
    command.current_dir(directory.path("")).stdin(Stdio::null());
    Some(command)
}

/// Prints why a test is skipped. It bypasses the test harness, which hides what a passing test prints.
pub fn report_skip(reason: &str) {
    use std::io::Write;

    let line = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// A directory whose `d.csv` has this `header`, and a `line` for each of 200 rows.
pub fn write_data(header: &str, line: impl Fn(usize) -> String) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("d.csv", (0..200).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n"));
    directory
}

#[track_caller]
pub fn assert_contains(output: &str, expected: &str) {
    assert!(output.contains(expected), "no `{expected}` in:\n{output}");
}
