//! The trait that each back end implements.

use std::ops::Range;

use crate::Result;
use crate::execution::Observer;
use crate::scanning::evaluator::TupleEvaluator;
use crate::scanning::plan::ScanPlan;

/// The stage of a back end's progress reports, which count tasks.
pub const PROGRESS_STAGE: &str = "scanning";

/// Counts the tables of tuples, and passes those that may be hits to an evaluator.
pub(in crate::scanning) trait ScanBackend: Send + Sync {
    /// The number of tasks of `plan` that keep the back end busy.
    fn get_task_batch_size(&self, plan: &ScanPlan) -> u64;

    /// Passes `evaluator` every tuple of `tasks` whose statistic may reach its threshold.
    ///
    /// `evaluator` is the one for which the back end was created.
    fn run_tasks(
        &mut self,
        evaluator: &TupleEvaluator,
        plan: &ScanPlan,
        tasks: Range<u64>,
        observer: &dyn Observer,
    ) -> Result<()>;
}
