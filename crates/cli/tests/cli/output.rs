//! Help, pipes and output files, which are the same for every subcommand.

use std::process::Stdio;

use crate::support::TestDirectory;

#[test]
fn every_short_help_is_short_and_has_an_example() {
    let directory = TestDirectory::new();
    let overview = directory.run("-h");
    let listed =
        overview.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"predict"));
    for command in commands {
        let (short, long) =
            (directory.run(&format!("{command} -h")), directory.run(&format!("{command} --help")));
        assert!(short.contains(&format!("  boolgrow {command} ")) && short.lines().count() <= 40, "{short}");
        assert!(long.contains("--threads") && !short.contains("--threads"), "{long}");
    }
    directory.assert_rejects("simulate --row 5", "--rows");
}

#[test]
fn closed_pipe_is_not_an_error() {
    let directory = TestDirectory::new();
    let mut child = directory
        .build_command("simulate --rows 100000")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn rejects_invalid_output_path() {
    let directory = TestDirectory::new();
    directory.assert_rejects("simulate --out nowhere/data.csv", "there is no directory nowhere");
    directory.assert_rejects("simulate --out .", "it is a directory");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_clear_error() {
    let directory = TestDirectory::new();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = directory.build_command("simulate").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write to standard output: No space left")
    );
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let directory = TestDirectory::new();
    directory.write("real.csv", "old");
    std::fs::set_permissions(directory.path("real.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.csv", directory.path("link.csv")).unwrap();
    directory.run("simulate --out link.csv");
    assert!(directory.read("real.csv").starts_with("x1,") && directory.path("link.csv").is_symlink());
    assert_eq!(directory.path("real.csv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(target_os = "linux")]
#[test]
fn signal_keeps_existing_file_and_removes_temporary_file() {
    use std::process::Command;

    for signal in ["INT", "TERM"] {
        let directory = TestDirectory::new();
        directory.write("data.csv", "old");
        // A test run in the background, or under nohup, would pass on the signals that it ignores.
        let mut command = Command::new("env");
        command.args(["--default-signal", env!("CARGO_BIN_EXE_boolgrow")]).current_dir(directory.path("."));
        command.args("simulate --rows 2000000 --columns 200 --out data.csv".split(' '));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        while directory.list_files().len() == 1 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        crate::support::run_successfully(
            Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]),
        );
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(
            (directory.list_files(), directory.read("data.csv")),
            (vec!["data.csv".into()], "old".into())
        );
    }
}

#[test]
fn completions_list_commands_and_options() {
    let directory = TestDirectory::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = directory.run(&format!("completions {shell}"));
        assert!(script.contains("simulate") && script.contains("max-leaves"), "{shell}");
    }
}
