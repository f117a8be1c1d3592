//! Bit columns and the counting kernels of boolgrow.
//!
//! A search needs sums of row weights over `a & b`, for very many pairs of columns. [`Runs`] makes rows
//! of equal weight contiguous, so that a weighted sum costs one counting pass. A [`Panel`] interleaves
//! columns, so that each vector lane counts a different pair and scores can be vectorised too.
//! [`compute_joint_sums`] counts, and [`find_best_pairs`] runs it on all threads and keeps the best
//! pairs under a [`PairScore`].
//!
//! A scan needs whole contingency tables of genotypes, which [`CarrierLists`] counts from their rarer
//! cells alone.

mod carriers;
mod column;
mod joint_sums;
mod pair_search;
mod panel;
mod runs;
mod top_pairs;
mod weight_planes;

pub use carriers::{CarrierLists, IntegerSums, Tile, WeightLayer};
pub use column::Bits;
pub use joint_sums::{
    LEFT_BLOCK_WIDTH, WeightedSums, compute_column_sums, compute_joint_sums, list_summation_spans,
};
pub use pair_search::{PairSet, find_best_pairs};
pub use panel::{LANES, Panel};
pub use runs::Runs;
pub use top_pairs::{PairScore, ScoredPair, TopPairs};
pub use weight_planes::WeightPlanes;

/// Every instruction set that this CPU has and that the kernels are built for, best first.
pub fn get_simd_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;

    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels
        .extend([best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)].into_iter().flatten());
    levels.push(Level::baseline());
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}
