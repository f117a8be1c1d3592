//! Planes in device memory, and their transfer from the host.

use std::sync::Arc;

use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, PinnedHostSlice, PushKernelArg};
use rayon::prelude::*;

use super::driver::{Gpu, Module};
use super::memory::{MemoryPlan, TILE_PLANE_COUNT};
use super::parameters::{EncodingParameters, configure_launch};
use crate::error::Result;
use crate::job::{Annotation, ColumnSource, Job};
use crate::layout::{RunLayout, STEP_BITS};

/// The threads of each block of the kernels in `planes.cu`.
pub(super) const THREAD_COUNT: u32 = 128;

/// The planes that each block of `permute_planes` writes.
const PERMUTE_PLANE_COUNT: u32 = 8;

/// The planes of some items, which are columns or prefixes, in run order.
pub struct Planes {
    pub(super) words: CudaSlice<u32>,
    /// Both integer weights, summed over each plane.
    pub(super) totals: CudaSlice<u32>,
    pub(super) annotations: CudaSlice<f32>,
    /// The number of items that have been written.
    pub(super) item_count: usize,
}

impl Planes {
    /// Allocates room for `capacity` items of `plane_count` planes of `plane_words` words.
    pub(super) fn allocate(
        stream: &Arc<CudaStream>,
        capacity: usize,
        plane_count: u32,
        plane_words: u32,
    ) -> Result<Self> {
        let plane_count = capacity * plane_count as usize;
        let planes = Self {
            words: stream.alloc_zeros((plane_count + TILE_PLANE_COUNT) * plane_words as usize)?,
            totals: stream.alloc_zeros(2 * plane_count)?,
            annotations: stream.alloc_zeros(4 * capacity)?,
            item_count: 0,
        };
        stream.synchronize()?;
        Ok(planes)
    }
}

/// Computes the totals of planes. Only table filters read them.
pub(super) struct PlaneSummer {
    kernel: CudaFunction,
    /// The two weights of each step.
    step_weights: CudaSlice<u32>,
    plane_words: u32,
}

impl PlaneSummer {
    pub fn new(gpu: &Gpu, stream: &Arc<CudaStream>, layout: &RunLayout) -> Result<Self> {
        let mut weights = Vec::new();
        layout.runs.iter().for_each(|run| weights.resize(run.end_step, run.weights.to_bits()));
        weights.resize(layout.position_count() / STEP_BITS, [0; 2]);
        Ok(Self {
            kernel: gpu.load_kernel(Module::Planes, "sum_planes")?,
            step_weights: stream.clone_htod(weights.as_flattened())?,
            plane_words: (layout.position_count() / 32) as u32,
        })
    }

    /// Enqueues the totals of the first `plane_count` planes.
    pub fn enqueue(&self, stream: &CudaStream, planes: &mut Planes, plane_count: u32) -> Result<()> {
        assert!(2 * plane_count as usize <= planes.totals.len());
        let mut launch = stream.launch_builder(&self.kernel);
        launch.arg(&planes.words).arg(&self.plane_words).arg(&plane_count);
        launch.arg(&self.step_weights).arg(&mut planes.totals);
        // SAFETY: The arguments match the kernel, and both buffers have `plane_count` planes.
        unsafe { launch.launch(configure_launch(plane_count.div_ceil(THREAD_COUNT / 32), 1, THREAD_COUNT)) }?;
        Ok(())
    }
}

/// Copies columns to the device and permutes them into run order.
pub(super) struct Uploader {
    stream: Arc<CudaStream>,
    encoding: EncodingParameters,
    permute_kernel: CudaFunction,
    summer: PlaneSummer,
    row_by_position: CudaSlice<u32>,
    /// The 64-bit words of a plane in row order.
    source_word_count: usize,
    /// The host fills one buffer while the device reads the other.
    host_buffers: [PinnedHostSlice<u64>; 2],
    device_buffer: CudaSlice<u64>,
}

impl Uploader {
    pub fn new(gpu: &Gpu, job: &Job, plan: &MemoryPlan) -> Result<Self> {
        let (stream, source_word_count) = (gpu.create_stream()?, job.layout.source_word_count());
        let length = plan.staging_column_count * job.encoding.plane_count() * source_word_count;
        // SAFETY: Any bits are valid words, and `upload` writes each word before it is copied.
        let allocate_host_buffer = || unsafe { stream.context().alloc_pinned_with_flags::<u64>(length, 0) };
        Ok(Self {
            encoding: EncodingParameters::new(job),
            permute_kernel: gpu.load_kernel(Module::Planes, "permute_planes")?,
            summer: PlaneSummer::new(gpu, &stream, &job.layout)?,
            row_by_position: stream.clone_htod(&job.layout.row_by_position)?,
            source_word_count,
            host_buffers: [allocate_host_buffer()?, allocate_host_buffer()?],
            device_buffer: stream.alloc_zeros(length)?,
            stream,
        })
    }

    pub fn allocate_block(&self, column_count: usize) -> Result<Planes> {
        Planes::allocate(
            &self.stream,
            column_count,
            self.encoding.column_plane_count,
            self.encoding.plane_words,
        )
    }

    pub fn upload(&mut self, block: &mut Planes, source: &dyn ColumnSource, columns: &[u32]) -> Result<()> {
        let (plane_count, word_count) = (self.encoding.column_plane_count as usize, self.source_word_count);
        let annotations: Vec<Annotation> =
            columns.iter().map(|&column| source.get_annotation(column as usize)).collect();
        // This also checks that the block has room for the columns.
        self.stream.memcpy_htod(annotations.as_flattened(), &mut block.annotations)?;

        let chunk_length = self.device_buffer.len() / (plane_count * word_count);
        for (index, chunk) in columns.chunks(chunk_length).enumerate() {
            let words =
                &mut self.host_buffers[index % 2].as_mut_slice()?[..chunk.len() * plane_count * word_count];
            words.par_chunks_mut(plane_count * word_count).zip(chunk).for_each(|(planes, &column)| {
                for (plane, words) in planes.chunks_mut(word_count).enumerate() {
                    source.write_plane(column as usize, plane, words);
                }
            });
            // The previous copy must end before its buffer is filled again.
            self.stream.synchronize()?;
            self.stream.memcpy_htod(&*words, &mut self.device_buffer)?;
            self.enqueue_permutation(
                block,
                index * chunk_length * plane_count,
                (chunk.len() * plane_count) as u32,
            )?;
        }
        self.summer.enqueue(&self.stream, block, (columns.len() * plane_count) as u32)?;
        block.item_count = columns.len();
        Ok(self.stream.synchronize()?)
    }

    /// Enqueues the permutation of the `plane_count` staged planes into `block`, from `first_plane` on.
    fn enqueue_permutation(&self, block: &mut Planes, first_plane: usize, plane_count: u32) -> Result<()> {
        let (plane_words, source_words) = (self.encoding.plane_words, 2 * self.source_word_count as u32);
        let start = first_plane * plane_words as usize;
        let mut target = block.words.slice_mut(start..start + plane_count as usize * plane_words as usize);
        let mut launch = self.stream.launch_builder(&self.permute_kernel);
        launch.arg(&self.device_buffer).arg(&source_words).arg(&plane_count);
        launch.arg(&self.row_by_position).arg(&mut target).arg(&plane_words);
        let grid = (plane_count.div_ceil(PERMUTE_PLANE_COUNT), plane_words.div_ceil(THREAD_COUNT));
        // SAFETY: The arguments match the kernel, `target` has `plane_count` planes, and a layout's
        // rows are within a source plane.
        unsafe { launch.launch(configure_launch(grid.0, grid.1, THREAD_COUNT)) }?;
        Ok(())
    }
}
