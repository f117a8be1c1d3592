//! Reruns the experiments behind Tables 6 and 7 of Farlow (2010), over many draws.
//!
//! `cargo run --release --example paper [DRAWS]`

#[path = "../tests/boolgrow/paper.rs"]
mod paper;

const DEFAULT_DRAW_COUNT: u64 = 1000;

fn main() -> Result<(), std::num::ParseIntError> {
    let draw_count = std::env::args().nth(1).map_or(Ok(DEFAULT_DRAW_COUNT), |argument| argument.parse())?;
    for rule in paper::RULES {
        println!("{rule}, {draw_count} draws\n   q  exact  training  checking");
        for q in [1.0, 0.9, 0.8, 0.7, 0.6, 0.5] {
            let [exact, training, checking] = paper::run_experiment(rule, q, draw_count);
            println!("{q:4.1}{exact:7.3}{training:10.3}{checking:10.3}");
        }
    }
    Ok(())
}
