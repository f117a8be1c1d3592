//! A scan in progress, which runs a few tasks at a time and can be checkpointed.

use boolgrow_messages::ScanError;
use serde::{Deserialize, Serialize};

use super::backend::{ScanBackend, create_backend};
use super::fingerprint::compute_fingerprint;
use super::hits::build_hits;
use super::options::ScanOptions;
use super::plan::ScanPlan;
use super::result::{Scope, ShardResult};
use super::setup::ScanSetup;
use super::top_k::Rank;
use crate::Result;
use crate::execution::{Device, Observer, Shard};
use crate::preprocessing::TrainingData;

/// The state of an unfinished scan, from which [`Scanner::resume`] continues.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    fingerprint: String,
    shard: Shard,
    #[serde(rename = "done")]
    completed_task_count: u64,
    ranks: Vec<Rank>,
}

/// One shard of a scan, as tasks of equal work. [`with_scanner`](crate::scan::with_scanner) creates one.
pub struct Scanner<'a> {
    data: &'a TrainingData<'a>,
    observer: &'a dyn Observer,
    pub(super) setup: ScanSetup<'a>,
    pub(super) backend: Box<dyn ScanBackend>,
    plan: ScanPlan,
    fingerprint: String,
    completed_task_count: u64,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(
        data: &'a TrainingData<'a>,
        options: &ScanOptions,
        shard: Shard,
        device: Device,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let setup = ScanSetup::new(data, options)?;
        observer.check_cancelled()?;
        let (evaluator, columns) = (&setup.evaluator, &setup.evaluator.columns);
        let list_length = evaluator.test.response.get_list_length();
        let plan = ScanPlan::new(columns.column_count(), list_length, options.order, shard);
        // Loading a GPU driver is serial, so the other threads hash the columns meanwhile.
        let (backend, fingerprint) = rayon::join(
            || create_backend(evaluator, setup.scope.tests / shard.count(), device, observer),
            || compute_fingerprint(data, &columns.columns, options),
        );
        Ok(Self { data, observer, setup, backend: backend?, plan, fingerprint, completed_task_count: 0 })
    }

    /// What the whole scan covers.
    pub fn scope(&self) -> &Scope {
        &self.setup.scope
    }

    /// The number of tasks in this shard.
    pub fn task_count(&self) -> u64 {
        self.plan.task_count
    }

    /// The number of tasks that are complete.
    pub fn completed_task_count(&self) -> u64 {
        self.completed_task_count
    }

    /// Runs at least `task_count` more tasks, or all that remain. The count is rounded up to keep every
    /// thread, or the GPU, busy.
    pub fn run_tasks(&mut self, task_count: u64) -> Result<()> {
        let batch_size = self.backend.get_task_batch_size(&self.plan);
        let rounded_count = task_count.min(self.task_count()).next_multiple_of(batch_size);
        let tasks =
            self.completed_task_count..self.task_count().min(self.completed_task_count + rounded_count);
        self.backend.run_tasks(&self.setup.evaluator, &self.plan, tasks.clone(), self.observer)?;
        self.completed_task_count = tasks.end;
        Ok(())
    }

    /// The work done so far.
    pub fn create_checkpoint(&self) -> Checkpoint {
        Checkpoint {
            fingerprint: self.fingerprint.clone(),
            shard: self.plan.shard,
            completed_task_count: self.completed_task_count,
            ranks: self.setup.evaluator.top_k.get_ranks(),
        }
    }

    /// Restores the work in `checkpoint`, which may come from any number of threads and any device.
    ///
    /// Fails if it comes from another scan or another shard.
    pub fn resume(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if (&checkpoint.fingerprint, checkpoint.shard) != (&self.fingerprint, self.plan.shard) {
            return Err(ScanError::CheckpointMismatch.into());
        }
        let evaluator = &self.setup.evaluator;
        let is_valid_tuple = |rank: &Rank| {
            let indices = &rank.columns[..evaluator.order];
            indices.is_sorted_by(|a, b| a < b)
                && indices.iter().all(|&index| (index as usize) < self.scope().columns)
        };
        if checkpoint.completed_task_count > self.task_count() || !checkpoint.ranks.iter().all(is_valid_tuple)
        {
            return Err(ScanError::CorruptCheckpoint.into());
        }
        checkpoint.ranks.iter().for_each(|&rank| evaluator.top_k.insert(rank, &evaluator.test));
        self.completed_task_count = self.completed_task_count.max(checkpoint.completed_task_count);
        Ok(())
    }

    /// Runs the remaining tasks, and returns the hits.
    pub fn finish(mut self) -> Result<ShardResult> {
        self.run_tasks(self.task_count())?;
        let hits = build_hits(self.data, &self.setup, self.observer)?;
        Ok(ShardResult {
            shard: self.plan.shard,
            fingerprint: self.fingerprint,
            scope: self.setup.scope,
            hits,
        })
    }
}
