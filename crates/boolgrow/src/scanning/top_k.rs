//! The best tuples so far, which all threads share, and the thresholds that they set.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::contingency_table::TableShape;
use super::statistic::AssociationTest;

/// A tuple's sort key: its p-value, and then the indices of its columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Rank {
    pub ln_p: f64,
    /// The indices of its columns among those scanned, in increasing order. A pair ends in 0.
    pub columns: [u32; 3],
}

impl Eq for Rank {}

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        self.ln_p.total_cmp(&other.ln_p).then(self.columns.cmp(&other.columns))
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The best ranks. They depend neither on the order of insertion nor on duplicates.
#[derive(Debug)]
pub(super) struct TopK {
    /// The ranks, and the number inserted since the thresholds were updated.
    ranks: Mutex<(BTreeSet<Rank>, usize)>,
    capacity: usize,
    order: usize,
    /// The bits of an `f32` for each [`TableShape::ternary_count`].
    thresholds: [AtomicU32; 4],
}

impl TopK {
    pub fn new(capacity: usize, order: usize) -> Self {
        let thresholds = std::array::from_fn(|_| AtomicU32::new((-1f32).to_bits()));
        Self { ranks: Mutex::default(), capacity, order, thresholds }
    }

    /// For each [`TableShape::ternary_count`], a statistic that is too low to be kept.
    #[inline]
    pub fn get_thresholds(&self) -> [f32; 4] {
        self.thresholds.each_ref().map(|threshold| f32::from_bits(threshold.load(Relaxed)))
    }

    /// Inserts `rank`, and drops the worst rank if there are then too many.
    pub fn insert(&self, rank: Rank, test: &AssociationTest) {
        let (ranks, insertion_count) = &mut *self.ranks.lock().unwrap_or_else(PoisonError::into_inner);
        ranks.insert(rank);
        if ranks.len() > self.capacity && ranks.pop_last() == Some(rank) {
            return;
        }
        *insertion_count += 1;
        // An update costs as much as several exact tests, and the thresholds rise slowly.
        if let Some(worst) =
            ranks.last().filter(|_| ranks.len() == self.capacity && *insertion_count > self.capacity / 16)
        {
            *insertion_count = 0;
            for (ternary_count, threshold) in self.thresholds[..=self.order].iter().enumerate() {
                let statistic =
                    test.find_threshold(worst.ln_p, TableShape { order: self.order, ternary_count });
                threshold.store((statistic as f32).next_down().to_bits(), Relaxed);
            }
        }
    }

    /// The ranks, best first.
    pub fn get_ranks(&self) -> Vec<Rank> {
        self.ranks.lock().unwrap_or_else(PoisonError::into_inner).0.iter().copied().collect()
    }
}
