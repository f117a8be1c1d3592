//! The check of one tile against the CPU, which precedes every job.

use boolgrow_messages::DeviceError;

use crate::accelerator::{Accelerator, Tile};
use crate::error::Result;
use crate::job::{ColumnSource, Prefix};
use crate::reference::ReferenceAccelerator;

/// The planes on each side of the checked tile: the tile of one thread block.
const SIDE_PLANE_COUNT: usize = 128;

/// A tuple's prefix index, partner and cells.
type Table = (usize, u32, Vec<[u32; 2]>);

/// Fails unless `accelerator` and the CPU compute the same cells for a tile of evenly spaced columns
/// of `source`. It overwrites `block`.
pub(crate) fn check_tile<A: Accelerator>(
    accelerator: &A,
    block: &mut A::Block,
    source: &dyn ColumnSource,
) -> Result<()> {
    let (job, limits) = (accelerator.job(), accelerator.limits());
    let caps = [job.column_count, limits.block_column_count, limits.partner_count, limits.candidate_count];
    let column_count = caps.into_iter().fold(SIDE_PLANE_COUNT / job.encoding.plane_count(), usize::min);
    if column_count == 0 {
        return Ok(());
    }
    let caps = [column_count, limits.prefix_count, limits.candidate_count / column_count];
    let prefix_count = caps.into_iter().fold(SIDE_PLANE_COUNT / job.prefix_plane_count(), usize::min);

    let columns =
        Vec::from_iter((0..column_count).map(|index| (index * job.column_count / column_count) as u32));
    let partners = 0..column_count as u32;
    let prefixes = Vec::from_iter(partners.clone().rev().take(prefix_count).map(|index| Prefix {
        columns: [index, if job.is_triple { index / 2 } else { index }],
        partners: partners.clone(),
    }));

    let reference = ReferenceAccelerator::new(job.clone(), limits, |_| (0.0, 0));
    let expected = compute_tables(&reference, &mut reference.allocate_block()?, source, &columns, &prefixes)?;
    let actual = compute_tables(accelerator, block, source, &columns, &prefixes)?;
    if actual == expected { Ok(()) } else { Err(DeviceError::SelfCheckFailed.into()) }
}

/// The sorted tables of `prefixes` with all `columns`.
fn compute_tables<A: Accelerator>(
    accelerator: &A,
    block: &mut A::Block,
    source: &dyn ColumnSource,
    columns: &[u32],
    prefixes: &[Prefix],
) -> Result<Vec<Table>> {
    accelerator.upload(block, source, columns)?;
    accelerator.load_prefixes(block, prefixes)?;
    let tile = Tile { prefixes: 0..prefixes.len(), partners: 0..columns.len() as u32 };
    let candidates =
        accelerator.screen(block, 0, &tile, &[f32::NEG_INFINITY; 4])?.ok_or(DeviceError::SelfCheckFailed)?;
    let mut tables: Vec<Table> =
        candidates.iter().map(|tuple| (tuple.prefix_index, tuple.partner, tuple.cells.to_vec())).collect();
    tables.sort_unstable();
    Ok(tables)
}
