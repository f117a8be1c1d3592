//! A parallel map over folds, bags or permutations that reports its progress.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::Result;
use crate::execution::{CancellationOnly, Observer};

/// Runs `job` on each of `indices` in parallel, and reports progress towards `total_count` in `stage`.
///
/// The results, and the error if any job fails, are those that a sequential run would give. The
/// observer that `job` receives forwards only cancellation.
pub(super) fn map_with_progress<T: Send>(
    stage: &str,
    indices: Range<usize>,
    total_count: usize,
    observer: &dyn Observer,
    job: impl Fn(usize, &dyn Observer) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let completed_count = AtomicU64::new(indices.start as u64);
    observer.on_progress(stage, indices.start as u64, total_count as u64);
    let run_job = |index| {
        observer.check_cancelled()?;
        let result = job(index, &CancellationOnly(observer));
        observer.on_progress(stage, completed_count.fetch_add(1, Ordering::Relaxed) + 1, total_count as u64);
        result
    };
    indices.into_par_iter().with_max_len(1).map(run_job).collect::<Vec<_>>().into_iter().collect()
}
