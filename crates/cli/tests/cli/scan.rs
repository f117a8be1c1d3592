//! `scan`, `merge` and `fit --start-from`.

use std::process::Stdio;

use crate::support::{TestDirectory, parse_csv, parse_numeric_column};

fn simulate_study(rows: usize, columns: usize) -> TestDirectory {
    let directory = TestDirectory::new();
    let rule = "--rule 'x3 >= 1 ^ x7 >= 1' --genotypes --density 0.3 --flip 0.05";
    directory.run(&format!("simulate {rule} --rows {rows} --columns {columns} --out d.csv"));
    directory
}

#[test]
fn hits_are_csv_with_the_best_first() {
    let directory = simulate_study(3000, 12);
    let (out, notices) = directory.run_with_stderr("scan d.csv --target y --top 5");
    let rows = parse_csv(&out);
    assert_eq!(rows[0], ["a", "b", "statistic", "df", "p", "rule"]);
    assert_eq!((rows.len(), &rows[1][..2]), (6, &["x3", "x7"].map(String::from)[..]));
    assert!(notices.contains("66 pairs of 12 columns") && notices.contains("below 7.6e-4"), "{notices}");

    // The best p is too small for an f64, and is still written in full.
    let hits = &directory.run_json("scan d.csv --target y --top 5")["hits"];
    let (digits, exponent) = rows[1][4].split_once('e').unwrap();
    let written = digits.parse::<f64>().unwrap().log10() + exponent.parse::<f64>().unwrap();
    assert!(written < -400.0 && (written - hits[0]["log10_p"].as_f64().unwrap()).abs() < 1e-5);
    assert!((parse_numeric_column(&out, "p")[1] / hits[1]["p"].as_f64().unwrap() - 1.0).abs() < 1e-5);
    assert!(directory.run("scan d.csv --target y --order 3").starts_with("a,b,c,statistic,df,p,rule\n"));
}

#[test]
fn hit_names_are_escaped_and_hit_rules_start_a_fit() {
    let directory = simulate_study(400, 8);
    directory
        .write("d.csv", directory.read("d.csv").replacen("x3", "=1+1", 1).replacen("x7", "\"a;b|c,d\"", 1));
    directory.run("scan d.csv --target y --top 3 --out hits.csv");
    assert_eq!(parse_csv(&directory.read("hits.csv"))[1][..2], ["'=1+1", "a;b|c,d"]);
    let model = directory.run_json("fit d.csv --target y --start-from hits.csv");
    assert_eq!(model["terms"][0]["leaves"], 2);
    directory.assert_rejects("fit d.csv --target y --start-from d.csv", "the CSV file that `scan` wrote");
    directory.assert_rejects("fit d.csv --target y --start-from hits.csv --out hits.csv", "is an input");
    directory.assert_rejects("cv d.csv --target y --start-from hits.csv", "--start-from");
    directory.write("hits.csv", "a,b,rule\nx1,absent,x1 >= 1 & absent >= 1\n");
    directory.assert_rejects("fit d.csv --target y --start-from hits.csv", "absent");
}

#[test]
fn merged_shards_equal_unsharded_scan() {
    let directory = simulate_study(300, 30);
    let scan = "scan d.csv --target y --test interaction --top 20";
    (1..=3).for_each(|index| drop(directory.run(&format!("{scan} --shard {index}/3 --out p{index}"))));
    assert_eq!(directory.run_with_stderr("merge p3 p1 p2"), directory.run_with_stderr(scan));
    assert_eq!(directory.run_json("merge p3 p1 p2"), directory.run_json(scan));

    directory.run(&format!("{scan} --exclude x1 --shard 3/3 --out other"));
    directory.assert_rejects("merge p1 p3", "shard 2/3 is missing");
    directory.assert_rejects("merge p1 p2 p3 p2", "shard 2/3 is given twice");
    directory.assert_rejects("merge p1 p2 other", "different data");
    directory.assert_rejects("merge p1 p2 d.csv", "d.csv is not the result of `scan --shard`");
    directory.assert_rejects("merge p1 p2 p3 --out p1", "is an input");
}

#[test]
fn a_killed_scan_resumes() {
    // It would take hours, so it is still running when it is killed. The library's tests finish a resumed scan.
    let directory = simulate_study(200, 20_000);
    let scan = "scan d.csv --target y --order 3 --threads 1 --out hits.csv";
    let kill_after = |is_trigger: &dyn Fn(&str) -> bool| {
        let mut child = directory.build_command(scan).stderr(Stdio::piped()).spawn().unwrap();
        let lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
        let stopped = lines.map(Result::unwrap).any(|line| is_trigger(&line));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(stopped);
    };
    kill_after(&|line| line.contains("this will take about"));
    assert!(directory.path("hits.csv.checkpoint").exists() && !directory.path("hits.csv").exists());
    kill_after(&|line| line.contains("resuming from hits.csv.checkpoint"));
    directory.assert_rejects(&format!("{scan} --top 7"), "remove it to start afresh");
}

#[test]
fn rejects_invalid_scan_options() {
    let directory = simulate_study(100, 8);
    for (flags, expected_error) in [
        ("--order 4", "--order must be 2 or 3"),
        ("--top 0", "--top must be from 1"),
        ("--shard 0/3", "must be from 1 to 3"),
        ("--shard 3", "I/N"),
        ("--min-distance 1000", "positions"),
        ("--family poisson", "binary or linear"),
        ("--strata x1", "--adjust"),
        ("--exclude x1,x2,x3,x4,x5,x6,x7", "needs 2 predictors"),
        ("--out o --checkpoint ./o", "a file of its own"),
        ("--checkpoint d.csv", "is an input"),
    ] {
        directory.assert_rejects(&format!("scan d.csv --target y {flags}"), expected_error);
    }
}
