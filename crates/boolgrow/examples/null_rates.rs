//! The false-positive rates at 0.05 of permutation tests and of holdout p-values.
//!
//! Run it as `cargo run --release --example null_rates [DRAWS [KIND...]]`.

#[path = "../tests/boolgrow/statistics/scenario.rs"]
mod scenario;

use rayon::prelude::*;
use scenario::{RESPONSE_KINDS, Scenario};

const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// A permutation test runs 20 searches and a holdout one, so the holdout gets this many times the draws.
const HOLDOUT_DRAW_FACTOR: u64 = 5;

/// The fraction of `draw_count` null tables of `kind` whose p-value is significant, first without and
/// then with a confounder.
fn estimate_rejection_rates(
    kind: &'static str,
    compute_p_value: fn(Scenario, u64) -> f64,
    draw_count: u64,
) -> [f64; 2] {
    [false, true].map(|is_confounded| {
        let scenario = Scenario { kind, row_count: 400, effect: 0.0, is_confounded };
        let is_rejected = |&seed: &u64| compute_p_value(scenario, seed) <= SIGNIFICANCE_LEVEL;
        (0..draw_count).into_par_iter().filter(is_rejected).count() as f64 / draw_count as f64
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let test_draw_count: u64 = arguments.next().map_or(Ok(1000), |argument| argument.parse())?;
    let holdout_draw_count = HOLDOUT_DRAW_FACTOR * test_draw_count;
    let requested_kinds: Vec<String> = arguments.collect();

    let margins = [test_draw_count, holdout_draw_count]
        .map(|count| 1.96 * (SIGNIFICANCE_LEVEL * (1.0 - SIGNIFICANCE_LEVEL) / count as f64).sqrt());
    println!(
        "19 in 20 valid rates are within {margins:.3?} of {SIGNIFICANCE_LEVEL}, for the test and the holdout"
    );
    println!("{:12}  test  confounded  holdout  confounded", "");
    for kind in RESPONSE_KINDS {
        if requested_kinds.is_empty() || requested_kinds.iter().any(|requested| requested == kind) {
            let test = estimate_rejection_rates(kind, Scenario::compute_permutation_p_value, test_draw_count);
            let holdout =
                estimate_rejection_rates(kind, Scenario::compute_holdout_p_value, holdout_draw_count);
            println!("{kind:12} {:5.3} {:11.3} {:8.3} {:11.3}", test[0], test[1], holdout[0], holdout[1]);
        }
    }
    Ok(())
}
