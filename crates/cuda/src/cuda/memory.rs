//! How a job divides the GPU's memory among its buffers.

use boolgrow_messages::DeviceError;

use crate::accelerator::Limits;
use crate::candidates::CandidateBuffer;
use crate::error::Result;
use crate::job::Job;

/// The widest tile of a thread block, in planes. The product reads and writes whole tiles, so each
/// operand has this many spare planes, and each side of the sums is a multiple of it.
pub(super) const TILE_PLANE_COUNT: usize = 256;

/// The most prefix planes and partner planes of one launch. Their sums take 1 GiB.
const MAX_LAUNCH_SHAPE: [usize; 2] = [1 << 13, 1 << 14];

/// The size of each transfer to the device.
const STAGING_BYTES: usize = 16 << 20;

/// The most candidates of one tile. The host evaluates them in a few milliseconds.
const MAX_CANDIDATE_COUNT: usize = 1 << 16;

/// The buffers other than the blocks take at most this fraction of the memory, if they can.
const WORKSPACE_DIVISOR: usize = 4;

/// The bytes of the totals of a plane, and of an annotation.
const PLANE_OVERHEAD_BYTES: usize = 24;

/// The sizes of the buffers of a job.
#[derive(Clone, Copy, Debug)]
pub(super) struct MemoryPlan {
    pub limits: Limits,
    /// The rows and the columns of each matrix of sums.
    pub sum_shape: [usize; 2],
    /// The columns of one transfer.
    pub staging_column_count: usize,
}

impl MemoryPlan {
    /// Fits `job` into `available_bytes`, with launches of at most `max_launch_work` bit products.
    pub fn new(job: &Job, available_bytes: usize, max_launch_work: u64) -> Result<Self> {
        let (plane_count, position_count) = (job.encoding.plane_count(), job.layout.position_count());
        let plane_bytes = position_count / 8 + PLANE_OVERHEAD_BYTES;
        let column_bytes = plane_count * job.layout.source_word_count() * 8;
        let staging_column_count = (STAGING_BYTES / column_bytes).clamp(1, job.column_count.max(1));

        let prefix_count = job.column_count.saturating_pow(job.prefix_length() as u32);
        let needed_shape =
            [prefix_count.saturating_mul(job.prefix_plane_count()), job.column_count * plane_count];
        let mut shape = [0, 1].map(|side| {
            needed_shape[side].clamp(TILE_PLANE_COUNT, MAX_LAUNCH_SHAPE[side]).next_power_of_two()
        });
        let get_candidate_count = |[rows, columns]: [usize; 2]| MAX_CANDIDATE_COUNT.min(rows * columns);
        let get_workspace_bytes = |shape @ [rows, columns]: [usize; 2]| {
            let record_bytes = 4 * CandidateBuffer::get_record_words(job.cell_count());
            let layout_bytes = 5 * position_count;
            (rows + TILE_PLANE_COUNT) * plane_bytes
                + 8 * rows * columns
                + get_candidate_count(shape) * record_bytes
                + staging_column_count * column_bytes
                + layout_bytes
        };
        while shape != [TILE_PLANE_COUNT; 2]
            && (get_workspace_bytes(shape) > available_bytes / WORKSPACE_DIVISOR
                || (shape[0] * shape[1]) as u64 * position_count as u64 > max_launch_work)
        {
            shape[usize::from(shape[1] >= shape[0])] /= 2;
        }

        let get_block_bytes =
            |column_count: usize| (column_count * plane_count + TILE_PLANE_COUNT) * plane_bytes;
        let workspace_bytes = get_workspace_bytes(shape);
        let resident_bytes = get_block_bytes(job.column_count);
        let required_bytes = workspace_bytes + resident_bytes.min(3 * get_block_bytes(TILE_PLANE_COUNT));
        if available_bytes < required_bytes {
            return Err(DeviceError::InsufficientMemory { required_bytes, available_bytes }.into());
        }
        let block_column_count = match available_bytes - workspace_bytes {
            bytes if bytes >= resident_bytes => job.column_count.max(2),
            bytes => (bytes / 3 / plane_bytes - TILE_PLANE_COUNT) / plane_count,
        };
        let limits = Limits {
            block_column_count,
            prefix_count: shape[0] / job.prefix_plane_count(),
            partner_count: shape[1] / plane_count,
            candidate_count: get_candidate_count(shape),
        };
        Ok(Self { limits, sum_shape: shape, staging_column_count })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Encoding, Error, Filter, RunLayout, TableBound, Weights};

    const MIB: usize = 1 << 20;

    /// 100,000 rows of 200,000 genotypes, whose planes take 4,786 MiB.
    fn create_genome_job() -> Job {
        Job {
            column_count: 200_000,
            encoding: Encoding { has_third_level: true, has_missing: false },
            is_triple: false,
            layout: RunLayout::new(100_000, [(0..100_000, Weights::Integer([1, 1]))]),
            filter: Filter::Table(TableBound::default()),
        }
    }

    #[test]
    fn keeps_columns_resident_if_they_fit() {
        let plan = MemoryPlan::new(&create_genome_job(), 8000 * MIB, u64::MAX).unwrap();
        assert_eq!((plan.limits.block_column_count, plan.sum_shape), (200_000, MAX_LAUNCH_SHAPE));
    }

    #[test]
    fn fits_three_blocks_and_the_sums_into_limited_memory() {
        for available_bytes in [100 * MIB, 1000 * MIB, 5000 * MIB] {
            let plan = MemoryPlan::new(&create_genome_job(), available_bytes, u64::MAX).unwrap();
            let plane_count = 3 * (2 * plan.limits.block_column_count + 256) + plan.sum_shape[0] + 256;
            let used_bytes = plane_count * 12_544 + 8 * plan.sum_shape[0] * plan.sum_shape[1];
            assert!((available_bytes * 3 / 4..available_bytes).contains(&used_bytes), "{plan:?}");
        }
    }

    #[test]
    fn limits_the_work_of_a_launch() {
        let plan = MemoryPlan::new(&create_genome_job(), 8000 * MIB, 1 << 40).unwrap();
        assert_eq!(plan.sum_shape, [4096, 2048]);
    }

    #[test]
    fn reports_the_least_memory_that_suffices() {
        let job = create_genome_job();
        let Err(Error::Device(DeviceError::InsufficientMemory { required_bytes, .. })) =
            MemoryPlan::new(&job, MIB, u64::MAX)
        else {
            panic!("1 MiB was accepted");
        };
        assert!(MemoryPlan::new(&job, required_bytes - 1, u64::MAX).is_err());
        assert_eq!(MemoryPlan::new(&job, required_bytes, u64::MAX).unwrap().limits.block_column_count, 256);
    }
}
