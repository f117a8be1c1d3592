//! The launches that screen a tile: prefix planes, the matrix product and the filter.

use std::sync::Arc;

use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, DevicePtr, PushKernelArg};

use super::driver::{Gpu, Module};
use super::memory::{MemoryPlan, TILE_PLANE_COUNT};
use super::operands::{PlaneSummer, Planes, THREAD_COUNT};
use super::parameters::{EncodingParameters, FilterBuffers, TileParameters, configure_launch};
use super::product::ProductKernel;
use crate::accelerator::{Limits, Tile};
use crate::candidates::{CandidateBuffer, Thresholds};
use crate::error::Result;
use crate::filter::{AccuracyScore, Filter, GateScore, TableBound};
use crate::job::{Job, Prefix};

/// The threads of each block of a filter kernel.
const FILTER_THREAD_COUNT: u32 = 128;

/// The arguments that are specific to a filter kernel.
enum FilterArguments {
    Table { bound: CudaSlice<TableBound>, totals: [u32; 2] },
    Gate(GateScore),
    Accuracy(AccuracyScore),
}

/// The kernels and buffers that screen tiles.
pub(super) struct Screener {
    stream: Arc<CudaStream>,
    encoding: EncodingParameters,
    limits: Limits,
    cell_count: usize,
    prefix_kernel: CudaFunction,
    summer: PlaneSummer,
    product: ProductKernel,
    filter_kernel: CudaFunction,
    filter_arguments: FilterArguments,
    occupancy: CudaSlice<u64>,
    /// The end and the weights of each run, and then a run that no step ends.
    runs: CudaSlice<u32>,
    prefixes: CudaSlice<u32>,
    prefix_planes: Planes,
    sums: CudaSlice<u32>,
    candidate_count: CudaSlice<u32>,
    records: CudaSlice<u32>,
}

impl Screener {
    pub fn new(gpu: &Gpu, job: &Job, plan: &MemoryPlan, product: ProductKernel) -> Result<Self> {
        let (stream, encoding, limits) = (gpu.create_stream()?, EncodingParameters::new(job), plan.limits);
        let occupancy = job.layout.get_occupancy();
        let (module, name, filter_arguments) = match job.filter {
            Filter::Table(bound) => {
                let totals = job.layout.sum_intersection(&occupancy, &occupancy);
                let module = if job.is_triple { Module::TripleFilter } else { Module::PairFilter };
                (
                    module,
                    "filter_tables",
                    FilterArguments::Table { bound: stream.clone_htod(&[bound])?, totals },
                )
            }
            Filter::Gate(score) => {
                (Module::ScoreFilter, "filter_by_gate_score", FilterArguments::Gate(score))
            }
            Filter::Accuracy(score) => {
                (Module::ScoreFilter, "filter_by_accuracy", FilterArguments::Accuracy(score))
            }
        };
        let runs = job.layout.runs.iter().flat_map(|run| {
            let [first, second] = run.weights.to_bits();
            [run.end_step as u32, first, second]
        });
        let record_words = CandidateBuffer::get_record_words(job.cell_count());
        Ok(Self {
            encoding,
            limits,
            cell_count: job.cell_count(),
            prefix_kernel: gpu.load_kernel(Module::Planes, "build_prefix_planes")?,
            summer: PlaneSummer::new(gpu, &stream, &job.layout)?,
            product,
            filter_kernel: gpu.load_kernel(module, name)?,
            filter_arguments,
            occupancy: stream.clone_htod(&occupancy)?,
            runs: stream.clone_htod(&Vec::from_iter(runs.chain([0; 3])))?,
            prefixes: stream.alloc_zeros(4 * limits.prefix_count)?,
            prefix_planes: Planes::allocate(
                &stream,
                limits.prefix_count,
                encoding.prefix_plane_count,
                encoding.plane_words,
            )?,
            sums: stream.alloc_zeros(2 * plan.sum_shape[0] * plan.sum_shape[1])?,
            candidate_count: stream.alloc_zeros(1)?,
            records: stream.alloc_zeros(limits.candidate_count * record_words)?,
            stream,
        })
    }

    pub fn load_prefixes(&mut self, block: &Planes, prefixes: &[Prefix]) -> Result<()> {
        assert!(
            prefixes
                .iter()
                .flat_map(|prefix| prefix.columns)
                .all(|index| (index as usize) < block.item_count)
        );
        let words = prefixes
            .iter()
            .flat_map(|Prefix { columns, partners }| [columns[0], columns[1], partners.start, partners.end]);
        // This also checks that there is room for the prefixes.
        self.stream.memcpy_htod(&Vec::from_iter(words), &mut self.prefixes)?;

        let plane_count = prefixes.len() as u32 * self.encoding.prefix_plane_count;
        let mut launch = self.stream.launch_builder(&self.prefix_kernel);
        launch
            .arg(&self.encoding)
            .arg(&self.prefixes)
            .arg(&block.words)
            .arg(&block.annotations)
            .arg(&self.occupancy);
        launch.arg(&mut self.prefix_planes.words).arg(&mut self.prefix_planes.annotations);
        // SAFETY: The arguments match the kernel, and the prefixes and their columns are in range.
        unsafe { launch.launch(configure_launch(plane_count, 1, THREAD_COUNT)) }?;
        self.summer.enqueue(&self.stream, &mut self.prefix_planes, plane_count)?;
        self.prefix_planes.item_count = prefixes.len();
        Ok(self.stream.synchronize()?)
    }

    pub fn screen(
        &mut self,
        block: &Planes,
        first_column: u32,
        tile: &Tile,
        thresholds: &Thresholds,
    ) -> Result<Option<CandidateBuffer>> {
        assert!(
            tile.prefixes.end <= self.prefix_planes.item_count
                && tile.partners.len() <= self.limits.partner_count
        );
        assert!(
            first_column <= tile.partners.start
                && tile.partners.end - first_column <= block.item_count as u32
        );
        let (prefix_count, partner_count) = (tile.prefixes.len() as u32, tile.partners.len() as u32);
        let parameters = TileParameters {
            prefix_start: tile.prefixes.start as u32,
            prefix_count,
            partner_start: tile.partners.start,
            partner_count,
            block_offset: tile.partners.start - first_column,
            row_stride: (partner_count * self.encoding.column_plane_count)
                .next_multiple_of(TILE_PLANE_COUNT as u32),
            matrix_size: self.sums.len() as u32 / 2,
        };
        self.enqueue_product(block, &parameters)?;
        self.enqueue_filter(block, &parameters, thresholds)?;

        let count = self.download(&self.candidate_count, 1)?[0] as usize;
        if count > self.limits.candidate_count {
            return Ok(None);
        }
        let words =
            self.download(&self.records, count * CandidateBuffer::get_record_words(self.cell_count))?;
        Ok(Some(CandidateBuffer::from_words(words, self.cell_count)))
    }

    fn enqueue_product(&mut self, block: &Planes, tile: &TileParameters) -> Result<()> {
        let row_count = tile.prefix_count * self.encoding.prefix_plane_count;
        let column_count = tile.partner_count * self.encoding.column_plane_count;
        let mut launch = self.stream.launch_builder(&self.product.function);
        launch.arg(&self.encoding).arg(tile).arg(&self.prefixes).arg(&self.prefix_planes.words);
        launch.arg(&block.words).arg(&self.runs).arg(&mut self.sums);
        // SAFETY: The arguments match the kernel. The tile is within the limits, and the operands and
        // the sums have room for the whole tiles of its thread blocks.
        unsafe { launch.launch(self.product.configure_launch(row_count, column_count)) }?;
        Ok(())
    }

    fn enqueue_filter(
        &mut self,
        block: &Planes,
        tile: &TileParameters,
        thresholds: &Thresholds,
    ) -> Result<()> {
        self.stream.memset_zeros(&mut self.candidate_count)?;
        let stream = &self.stream;
        let buffers = FilterBuffers {
            prefixes: self.prefixes.device_ptr(stream).0,
            sums: self.sums.device_ptr(stream).0,
            prefix_totals: self.prefix_planes.totals.device_ptr(stream).0,
            block_totals: block.totals.device_ptr(stream).0,
            prefix_annotations: self.prefix_planes.annotations.device_ptr(stream).0,
            block_annotations: block.annotations.device_ptr(stream).0,
            candidate_count: self.candidate_count.device_ptr(stream).0,
            records: self.records.device_ptr(stream).0,
            capacity: self.limits.candidate_count as u64,
        };
        let mut launch = stream.launch_builder(&self.filter_kernel);
        launch.arg(&self.encoding).arg(tile).arg(&buffers).arg(thresholds);
        match &self.filter_arguments {
            FilterArguments::Table { bound, totals } => launch.arg(bound).arg(&totals[0]).arg(&totals[1]),
            FilterArguments::Gate(score) => launch.arg(score),
            FilterArguments::Accuracy(score) => launch.arg(score),
        };
        let grid_width = tile.partner_count.div_ceil(FILTER_THREAD_COUNT);
        // SAFETY: The arguments match the kernel, which reads the tile's sums and stores at most
        // `capacity` records.
        unsafe { launch.launch(configure_launch(grid_width, tile.prefix_count, FILTER_THREAD_COUNT)) }?;
        Ok(())
    }

    /// Waits for the stream, and returns the first `length` words of `buffer`.
    fn download(&self, buffer: &CudaSlice<u32>, length: usize) -> Result<Vec<u32>> {
        if length == 0 {
            return Ok(Vec::new());
        }
        let words = self.stream.clone_dtoh(&buffer.slice(..length))?;
        self.stream.synchronize()?;
        Ok(words)
    }
}
