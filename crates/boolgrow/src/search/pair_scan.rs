//! The scan of pairs of columns, with progress reports and cancellation.

use std::sync::atomic::{AtomicU64, Ordering};

use boolgrow_bits::{PairScore, PairSet, ScoredPair, TopPairs, find_best_pairs};

use crate::execution::Observer;
use crate::{Error, Result};

/// A scan of fewer pairs times rows than this ends before a progress bar could show it.
const MIN_REPORTED_WORK: f64 = 1e11;

/// [`find_best_pairs`], which reports a long scan's progress to `observer` and stops if that cancels.
pub(super) fn scan_pairs(
    pairs: PairSet,
    scorer: &impl PairScore,
    top_pairs: TopPairs,
    observer: &dyn Observer,
) -> Result<Vec<ScoredPair>> {
    let progress = PairProgress::new(&pairs, observer);
    let should_continue = |pair_count: usize| progress.advance(pair_count as u64);
    find_best_pairs(pairs, scorer, top_pairs, &should_continue).ok_or(Error::Cancelled)
}

/// Reports the progress of a scan of pairs, if that is long.
pub(super) struct PairProgress<'a> {
    observer: &'a dyn Observer,
    pair_count: u64,
    scanned_count: AtomicU64,
    is_reported: bool,
}

impl<'a> PairProgress<'a> {
    pub fn new(pairs: &PairSet, observer: &'a dyn Observer) -> Self {
        let ordered_count = pairs.left.column_count() as u64 * pairs.right.column_count() as u64;
        let pair_count = if pairs.triangle_start.is_some() { ordered_count / 2 } else { ordered_count };
        let is_reported = pair_count as f64 * pairs.runs.position_count() as f64 > MIN_REPORTED_WORK;
        Self { observer, pair_count, scanned_count: AtomicU64::new(0), is_reported }
    }

    /// Adds `pair_count` scanned pairs. Returns false if the observer has cancelled the scan.
    pub fn advance(&self, pair_count: u64) -> bool {
        if self.is_reported {
            let previous_count = self.scanned_count.fetch_add(pair_count, Ordering::Relaxed);
            self.observer.on_progress("pairs", previous_count.min(self.pair_count), self.pair_count);
        }
        !self.observer.is_cancelled()
    }
}
