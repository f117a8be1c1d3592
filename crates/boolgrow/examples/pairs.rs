//! Times the search's scan of all pairs, scoring included, against a scalar loop that only counts.
//!
//! `cargo run --release --example pairs`

use std::hint::black_box;
use std::time::Instant;

use boolgrow::search::benchmark::PairScanBenchmark;
use boolgrow::{Bits, Error, with_threads};
use fearless_simd::{Level, dispatch};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const ROW_COUNT: usize = 4096;
const WORD_COUNT: usize = ROW_COUNT / 64;
const COLUMN_COUNT: usize = 2000;
const REPETITION_COUNT: usize = 40;
const TOP_PAIR_COUNT: usize = 64;

/// The number of columns in a tile of the scalar loop. A tile fits in the L1 cache.
const TILE_WIDTH: usize = 32;

/// The throughput of the fastest run of `scan`, in billions of pairs times rows per second.
fn measure_throughput<T>(scan: impl Fn() -> T) -> f64 {
    let measure_seconds = |_| {
        let start = Instant::now();
        black_box(scan());
        start.elapsed().as_secs_f64()
    };
    let min_seconds = (0..REPETITION_COUNT).map(measure_seconds).fold(f64::MAX, f64::min);
    (COLUMN_COUNT * (COLUMN_COUNT - 1) / 2 * ROW_COUNT) as f64 / 1e9 / min_seconds
}

/// The largest joint count of any pair of `columns`, by AND and POPCNT on one word at a time.
fn count_pairs_scalar(columns: &[[u64; WORD_COUNT]]) -> u32 {
    // SSE4.2 has the POPCNT instruction, and no vector instructions that would be faster than it.
    #[cfg(target_arch = "x86_64")]
    let level = Level::new().as_sse4_2().map_or(Level::baseline(), Level::Sse4_2);
    #[cfg(not(target_arch = "x86_64"))]
    let level = Level::baseline();
    dispatch!(level, _ => {
        let mut max_count = 0;
        for tile_start in (0..COLUMN_COUNT).step_by(TILE_WIDTH) {
            for (right_index, right) in columns.iter().enumerate().skip(tile_start) {
                for left in &columns[tile_start..right_index.min(tile_start + TILE_WIDTH)] {
                    let mut count = 0;
                    for word in 0..WORD_COUNT {
                        count += u64::from((left[word] & right[word]).count_ones());
                    }
                    max_count = max_count.max(count as u32);
                }
            }
        }
        max_count
    })
}

fn main() -> Result<(), Error> {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let words: Vec<[u64; WORD_COUNT]> =
        (0..=COLUMN_COUNT).map(|_| std::array::from_fn(|_| rng.random())).collect();
    let columns: Vec<Bits> = words.iter().map(|words| Bits::from_words(words.to_vec(), ROW_COUNT)).collect();
    let (features, response) = (&columns[..COLUMN_COUNT], &columns[COLUMN_COUNT]);
    let benchmark = with_threads(None, || Ok::<_, Error>(PairScanBenchmark::new(features, response)))?;

    let baseline = measure_throughput(|| count_pairs_scalar(black_box(&words[..COLUMN_COUNT])));
    println!("{:10}{:>10}{:>10}{:>12}", "", "10^9 / s", "x scalar", "2 threads");
    println!("{:10}{baseline:10.0}", "scalar");
    for level in boolgrow_bits::get_simd_levels() {
        let measure =
            || Ok::<_, Error>(measure_throughput(|| benchmark.scan_all_pairs(level, TOP_PAIR_COUNT)));
        let (one_thread, two_threads) = (with_threads(Some(1), measure)?, with_threads(Some(2), measure)?);
        let level_name = format!("{level:?}");
        println!(
            "{:10}{one_thread:10.0}{:10.2}{:11.2}x",
            level_name.split('(').next().unwrap_or_default(),
            one_thread / baseline,
            two_threads / one_thread
        );
    }
    Ok(())
}
