//! The experiments of section 4 of Farlow (2010). The `paper` example runs them too.

use boolgrow::logic::Rule;
use boolgrow::{Bits, Method, Options, Silent, Simulation};

/// The rules of experiments 1 and 2.
pub const RULES: [&str; 2] = ["!x15 | x35", "(x5 | x10) & (x15 | x20)"];

const TRAINING_ROW_COUNT: usize = 150;
const CHECKING_ROW_COUNT: usize = 100;

/// Rules over more columns than this are not compared by truth table, and count as different.
const MAX_COMPARED_COLUMN_COUNT: usize = 20;

/// Runs the paper's method on `draw_count` tables in which a fraction `q` of the labels follows `rule`.
///
/// Returns the fraction of draws that recover `rule` exactly, and the mean accuracy on the training rows
/// and on the checking rows.
pub fn run_experiment(rule: &str, q: f64, draw_count: u64) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for seed in 0..draw_count {
        let simulation = Simulation {
            rules: vec![rule.into()],
            rows: TRAINING_ROW_COUNT + CHECKING_ROW_COUNT,
            columns: Some(50),
            q: Some(q),
            seed,
            ..Simulation::default()
        };
        let options =
            Options { method: Method::Farlow, train_rows: Some(TRAINING_ROW_COUNT), ..Options::new("y") };
        let model = boolgrow::fit(boolgrow::simulate(&simulation).unwrap(), &options, &Silent).unwrap();
        let history = model.generations.as_ref().unwrap();
        let best = &history.generations[history.selected_index].survivors[0];
        let is_recovered = are_equivalent(&best.expression.parse().unwrap(), &rule.parse().unwrap());
        sums[0] += f64::from(is_recovered);
        sums[1] += best.training_correct_count as f64 / TRAINING_ROW_COUNT as f64;
        sums[2] += best.checking_correct_count as f64 / CHECKING_ROW_COUNT as f64;
    }
    sums.map(|sum| sum / draw_count as f64)
}

/// Whether two rules over 0/1 columns agree on every input.
pub fn are_equivalent(left: &Rule, right: &Rule) -> bool {
    let mut column_names: Vec<&String> =
        [left, right].into_iter().flat_map(Rule::leaves).map(|leaf| &leaf.column).collect();
    column_names.sort();
    column_names.dedup();
    column_names.len() <= MAX_COMPARED_COLUMN_COUNT
        && compute_truth_table(left, &column_names) == compute_truth_table(right, &column_names)
}

/// The value of `rule` for every assignment of `column_names`, which must be sorted.
fn compute_truth_table(rule: &Rule, column_names: &[&String]) -> Bits {
    let row_count = 1 << column_names.len();
    rule.evaluate(row_count, &mut |leaf| {
        let column_index = column_names.binary_search(&&leaf.column).unwrap();
        Bits::from_fn(row_count, |row| row >> column_index & 1 == 1)
    })
}

/// The expected rates are those of an independent NumPy implementation, over 200 draws.
#[test]
fn recovery_rates_match_an_independent_implementation() {
    for (rule, q, expected) in [(RULES[0], 0.7, 1.0), (RULES[1], 0.9, 0.97), (RULES[1], 0.6, 0.59)] {
        let [recovery_rate, ..] = run_experiment(rule, q, 80);
        let tolerance = 0.02 + 0.3 * f64::sqrt(expected * (1.0 - expected));
        assert!((recovery_rate - expected).abs() < tolerance, "{rule} at q = {q}: {recovery_rate}");
    }
}
