//! The kernels' parameters. Each struct mirrors one in `kernels/`, where its fields are described.

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{DeviceRepr, LaunchConfig};

use crate::filter::{AccuracyScore, GateScore, TableBound};
use crate::job::Job;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct EncodingParameters {
    pub plane_words: u32,
    pub column_plane_count: u32,
    rare_level_count: u32,
    prefix_length: u32,
    pub prefix_plane_count: u32,
    first_prefix_cell: u32,
}

impl EncodingParameters {
    pub fn new(job: &Job) -> Self {
        Self {
            plane_words: (job.layout.position_count() / 32) as u32,
            column_plane_count: job.encoding.plane_count() as u32,
            rare_level_count: job.encoding.rare_level_count() as u32,
            prefix_length: job.prefix_length() as u32,
            prefix_plane_count: job.prefix_plane_count() as u32,
            first_prefix_cell: u32::from(!job.encoding.has_missing),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct TileParameters {
    pub prefix_start: u32,
    pub prefix_count: u32,
    pub partner_start: u32,
    pub partner_count: u32,
    pub block_offset: u32,
    pub row_stride: u32,
    pub matrix_size: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct FilterBuffers {
    pub prefixes: CUdeviceptr,
    pub sums: CUdeviceptr,
    pub prefix_totals: CUdeviceptr,
    pub block_totals: CUdeviceptr,
    pub prefix_annotations: CUdeviceptr,
    pub block_annotations: CUdeviceptr,
    pub candidate_count: CUdeviceptr,
    pub records: CUdeviceptr,
    pub capacity: u64,
}

// SAFETY: These are `repr(C)` structs of plain numbers.
unsafe impl DeviceRepr for EncodingParameters {}
unsafe impl DeviceRepr for TileParameters {}
unsafe impl DeviceRepr for FilterBuffers {}
unsafe impl DeviceRepr for TableBound {}
unsafe impl DeviceRepr for GateScore {}
unsafe impl DeviceRepr for AccuracyScore {}

/// A launch of `grid_width` by `grid_height` blocks of `thread_count` threads.
pub(super) fn configure_launch(grid_width: u32, grid_height: u32, thread_count: u32) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (grid_width, grid_height, 1),
        block_dim: (thread_count, 1, 1),
        shared_mem_bytes: 0,
    }
}
