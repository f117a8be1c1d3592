//! `boolgrow simulate`.

use crate::support::{TestDirectory, get_repository_path, parse_csv, parse_numeric_column};

fn compute_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[test]
fn labels_follow_the_rule_at_the_requested_rate() {
    for (noise, expected) in [("", 1.0), ("--q 0.6", 0.8), ("--flip 0.1", 0.9)] {
        let data = TestDirectory::new()
            .run(&format!("simulate --rule 'smoker & !x2' --rows 10000 --columns 4 --density 0.3 {noise}"));
        assert_eq!(parse_csv(&data)[0], ["smoker", "x1", "x2", "x3", "y"]);
        let [smoker, x2, y] = ["smoker", "x2", "y"].map(|name| parse_numeric_column(&data, name));
        let agreement =
            compute_mean((0..y.len()).map(|row| f64::from(y[row] == smoker[row] * (1.0 - x2[row]))));
        assert!((agreement - expected).abs() <= 0.1 * (1.0 - expected), "{noise}: {agreement}");
        assert!((compute_mean(x2.into_iter()) - 0.3).abs() < 0.02);
    }
}

#[test]
fn effects_move_the_mean_or_the_log_odds() {
    for (family, expected) in [("linear", [1.0, 3.0, -2.0, 0.0]), ("binary", [0.731, 0.953, 0.119, 0.5])] {
        let rules = "--genotypes --rule 'x1 >= 1' --rule 'x2 = 1' --effect 2,-3 --intercept 1";
        let data =
            TestDirectory::new().run(&format!("simulate {rules} --family {family} --rows 40000 --columns 2"));
        let [x1, x2, y] = ["x1", "x2", "y"].map(|name| parse_numeric_column(&data, name));
        for (cell, expected) in expected.into_iter().enumerate() {
            let rows = (0..y.len())
                .filter(|&row| usize::from(x1[row] >= 1.0) + 2 * usize::from(x2[row] == 1.0) == cell);
            assert!((compute_mean(rows.map(|row| y[row])) - expected).abs() < 0.04, "{family}, cell {cell}");
        }
    }
}

#[test]
fn example_file_matches_its_simulate_command() {
    let readme = std::fs::read_to_string(get_repository_path("examples/README.md")).unwrap();
    let line = readme.lines().find_map(|line| line.strip_prefix("boolgrow simulate")).unwrap();
    let line = line.strip_suffix("--out examples/study.csv").unwrap();
    let example = std::fs::read_to_string(get_repository_path("examples/study.csv")).unwrap();
    for threads in [1, 2] {
        assert!(
            TestDirectory::new()
                .run(&format!("simulate {line} --threads {threads}"))
                .lines()
                .eq(example.lines())
        );
    }
}

#[test]
fn rejects_invalid_simulation_options() {
    for (flags, expected_error) in [
        ("--rule 'x1 &'", "at character 5"),
        ("--rule x9 --columns 3", "at least 9"),
        ("--rule x1 --rule x2", "one value for each rule"),
        ("--rule y", "the response"),
        ("--density nan", "from 0 to 1"),
        ("--q 0.5 --flip 0.1", "not both"),
        ("--rows 0", "--rows must be"),
        ("--rows 100000000 --columns 1000000", "too many"),
    ] {
        TestDirectory::new().assert_rejects(&format!("simulate {flags} --out data.csv"), expected_error);
    }
}
