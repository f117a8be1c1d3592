//! The operations that the pipeline needs from a device.

use std::ops::Range;

use crate::candidates::{CandidateBuffer, Thresholds};
use crate::error::Result;
use crate::job::{ColumnSource, Job, Prefix};

/// The sizes of an accelerator's buffers.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The columns in a block: at least 2. If it is below the job's column count, three blocks fit.
    pub block_column_count: usize,
    /// The prefixes that can be loaded at once.
    pub prefix_count: usize,
    /// The partners in a tile.
    pub partner_count: usize,
    /// The candidates that a tile may return: at least 1.
    pub candidate_count: usize,
}

/// The rectangle of tuples that one call screens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile {
    /// Indices among the loaded prefixes.
    pub prefixes: Range<usize>,
    /// Partner columns. Each prefix is screened with those that are in its own range too.
    pub partners: Range<u32>,
}

/// A device that is set up for one [`Job`].
///
/// Every call blocks until the device is done. `upload` may run concurrently with the other calls.
pub trait Accelerator: Sync {
    /// Device memory for the planes of some columns.
    type Block: Send + Sync;

    /// The job.
    fn job(&self) -> &Job;

    /// The sizes of the buffers.
    fn limits(&self) -> Limits;

    /// Allocates a block for [`Limits::block_column_count`] columns.
    fn allocate_block(&self) -> Result<Self::Block>;

    /// Replaces the contents of `block` with these `columns` of `source`.
    fn upload(&self, block: &mut Self::Block, source: &dyn ColumnSource, columns: &[u32]) -> Result<()>;

    /// Replaces the loaded prefixes. The columns of `prefixes` are indices into `block`.
    fn load_prefixes(&self, block: &Self::Block, prefixes: &[Prefix]) -> Result<()>;

    /// Returns the candidates of `tile`, or `None` if there are more than [`Limits::candidate_count`].
    ///
    /// `block` holds consecutive columns from `first_column` on, the tile's partners among them.
    fn screen(
        &self,
        block: &Self::Block,
        first_column: u32,
        tile: &Tile,
        thresholds: &Thresholds,
    ) -> Result<Option<CandidateBuffer>>;
}
