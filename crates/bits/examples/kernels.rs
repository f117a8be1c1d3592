//! Times the two ways to count a genotype pair's table, on one thread and each instruction set.
//!
//! `cargo run --release -p boolgrow-bits --example kernels`

use std::hint::black_box;
use std::time::Instant;

use boolgrow_bits::{
    Bits, CarrierLists, LANES, Panel, Runs, Tile, WeightLayer, WeightedSums, compute_joint_sums,
    get_simd_levels,
};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// The variants on each side. Each has two columns of bits: its heterozygotes and rare homozygotes.
const VARIANT_COUNT: usize = Tile::GROUP_COUNT * LANES / 2;

/// The minimum time that `job` takes, in nanoseconds for each pair of variants.
fn measure_pair_time(mut job: impl FnMut()) -> f64 {
    let time_once = |_| {
        let start = Instant::now();
        job();
        start.elapsed().as_secs_f64()
    };
    1e9 * (0..30).map(time_once).fold(f64::MAX, f64::min) / (VARIANT_COUNT * VARIANT_COUNT) as f64
}

fn main() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    println!("rows\tinstructions\tdense\tcarriers (ns for a pair)");
    for row_count in [500, 2_000, 4_000, 10_000, 100_000] {
        let mut draw_variant = |_| {
            let copies: Vec<u8> =
                (0..row_count).map(|_| (0..2).map(|_| u8::from(rng.random_bool(0.2))).sum()).collect();
            [1, 2].map(|level| Bits::from_test(&copies, |copies| copies == level))
        };
        let variants: Vec<[Bits; 2]> = (0..VARIANT_COUNT).map(&mut draw_variant).collect();
        let classes: Vec<u8> = (0..row_count).map(|_| rng.random_range(0..2)).collect();
        let layers = [0, 1].map(|class| WeightLayer {
            rows: Bits::from_test(&classes, |row_class| row_class == class),
            weights: [1, class.into()],
        });
        let mut panel = Panel::from_columns(row_count, variants.as_flattened());
        let (tile, mut runs) = (Tile::from_panel(&panel), Runs::unsorted(row_count));
        panel.sort_rows(&mut runs, &classes, &[[1.0, 0.0], [1.0, 1.0]]);
        let batch = if row_count > CarrierLists::SEGMENT_ROW_COUNT { 16 } else { 1 };
        let build_lists = |variants: &[[Bits; 2]]| {
            let mut carriers = CarrierLists::default();
            carriers.rebuild(variants.as_flattened(), &layers);
            carriers
        };
        let lists: Vec<CarrierLists> = variants.chunks(batch).map(build_lists).collect();

        for level in get_simd_levels() {
            let (mut sums, mut tile_sums) = (vec![WeightedSums::default(); 32 * 4], Vec::new());
            let dense = measure_pair_time(|| {
                for (left, group) in
                    (0..2 * VARIANT_COUNT).step_by(32).flat_map(|left| (0..8).map(move |g| (left, 4 * g)))
                {
                    compute_joint_sums(
                        level,
                        &runs,
                        (&panel, left..left + 32),
                        (&panel, group..group + 4),
                        black_box(&mut sums),
                    );
                }
            });
            let carriers = measure_pair_time(|| {
                lists.iter().for_each(|list| list.sum_tile(level, &tile, false, black_box(&mut tile_sums)))
            });
            let name = format!("{level:?}");
            println!(
                "{row_count}\t{}\t{dense:.1}\t{carriers:.1}",
                name.split('(').next().unwrap_or_default()
            );
        }
    }
}
