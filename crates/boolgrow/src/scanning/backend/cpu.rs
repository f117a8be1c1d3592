//! The back end that counts tables on the CPU, from lists of the rows in each prefix's planes.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use boolgrow_bits::{CarrierLists, LANES, Panel, Tile, WeightLayer};
use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use rayon::prelude::*;

use super::interface::{PROGRESS_STAGE, ScanBackend};
use super::prefix_sums::{GroupSums, PrefixSums, SumLanes, TileSums, subtract_sums};
use crate::execution::Observer;
use crate::scanning::bound::{CellLanes, StatisticBound};
use crate::scanning::contingency_table::CellTotals;
use crate::scanning::evaluator::TupleEvaluator;
use crate::scanning::plan::{Prefix, ScanPlan};
use crate::scanning::sorted_columns::SortedColumns;
use crate::{Bits, Result};

/// The number of row lists that share each fetch of a tile. More of them evict data from the L1 cache,
/// which pays only once the tile exceeds the L2 cache.
fn get_batch_list_count(row_count: usize) -> usize {
    match row_count.div_ceil(CarrierLists::SEGMENT_ROW_COUNT) {
        ..=1 => 1,
        2..=32 => 48,
        _ => 192,
    }
}

/// Consecutive sorted columns, stored for counting against any prefix.
struct ColumnBlock {
    columns: Range<usize>,
    /// Each group of columns has one group here for each plane.
    tile: Tile,
    /// The sums of the planes over all rows.
    totals: TileSums,
}

impl ColumnBlock {
    /// `all_rows` has one cell, which lists every row.
    fn new(source: &SortedColumns, columns: Range<usize>, all_rows: &CarrierLists) -> Self {
        let (mut panel, padding) = (Panel::new(source.row_count()), Bits::filled(source.row_count(), false));
        for start in columns.clone().step_by(LANES) {
            let group = start..columns.end.min(start + LANES);
            for plane in 0..source.encoding.plane_count() {
                group.clone().for_each(|column| panel.push(&source.get_plane(column, plane)));
                (group.len()..LANES).for_each(|_| panel.push(&padding));
            }
        }
        let (tile, mut totals) = (Tile::from_panel(&panel), Vec::new());
        all_rows.sum_tile(Level::new(), &tile, false, &mut totals);
        Self { columns, tile, totals: totals[0] }
    }
}

/// The buffers that one thread reuses from task to task.
#[derive(Default)]
struct Workspace {
    /// The row lists of each batch of prefixes, and the sums of the current batch.
    batch_lists: Vec<CarrierLists>,
    batch_sums: Vec<TileSums>,
    /// The same for the single columns of two-column prefixes.
    single_lists: CarrierLists,
    single_sums: Vec<TileSums>,
}

/// The planes of one prefix, counted against one block.
struct CountedPrefix<'a> {
    prefix: Prefix,
    block: &'a ColumnBlock,
    sums: PrefixSums<'a, TileSums>,
    totals: PrefixSums<'a, [i32; 2]>,
}

/// A [`ScanBackend`] on the threads of the current pool.
///
/// A prefix of two columns lists only the rows that are in a plane of both.
pub(in crate::scanning) struct CpuBackend {
    level: Level,
    bound: StatisticBound,
    layers: Vec<WeightLayer>,
    blocks: Vec<ColumnBlock>,
    /// The sums of the layers over all rows.
    totals: [i32; 2],
    /// [`SortedColumns::missing_squares`], padded to whole vectors.
    missing_squares: Vec<f32>,
}

impl ScanBackend for CpuBackend {
    fn get_task_batch_size(&self, _: &ScanPlan) -> u64 {
        rayon::current_num_threads() as u64
    }

    fn run_tasks(
        &mut self,
        evaluator: &TupleEvaluator,
        plan: &ScanPlan,
        tasks: Range<u64>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (next_task, completed_count) = (AtomicU64::new(tasks.start), AtomicU64::new(tasks.start));
        (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
            let mut workspace = Workspace::default();
            for task in std::iter::repeat_with(|| next_task.fetch_add(1, Relaxed))
                .take_while(|&task| task < tasks.end)
            {
                self.scan_prefixes(evaluator, &plan.get_prefixes(task), &mut workspace, observer)?;
                observer.on_progress(
                    PROGRESS_STAGE,
                    completed_count.fetch_add(1, Relaxed) + 1,
                    plan.task_count,
                );
            }
            Ok(())
        })
    }
}

impl CpuBackend {
    /// A back end for the tuples of `evaluator`, which counts with the instruction set `level`.
    pub fn new(evaluator: &TupleEvaluator, level: Level) -> Self {
        let (columns, layers) = (&evaluator.columns, evaluator.test.response.get_weight_layers());
        let mut all_rows = CarrierLists::default();
        all_rows.rebuild(&[Bits::filled(columns.row_count(), true)], &layers);
        let (column_count, block_width) =
            (columns.column_count(), Tile::GROUP_COUNT / columns.encoding.plane_count() * LANES);
        let create_block =
            |start: usize| ColumnBlock::new(columns, start..column_count.min(start + block_width), &all_rows);
        let blocks = (0..column_count).into_par_iter().step_by(block_width).map(create_block).collect();
        let mut missing_squares = columns.missing_squares.clone();
        missing_squares.resize(column_count.next_multiple_of(LANES), 0.0);
        let bound = StatisticBound::new(&evaluator.test);
        Self { level, bound, layers, blocks, totals: all_rows.totals()[0], missing_squares }
    }

    /// Counts `prefixes`, which are in order of their last columns, against every later column.
    fn scan_prefixes(
        &self,
        evaluator: &TupleEvaluator,
        prefixes: &[Prefix],
        workspace: &mut Workspace,
        observer: &dyn Observer,
    ) -> Result<()> {
        let Workspace { batch_lists, batch_sums, single_lists, single_sums } = workspace;
        let (columns, is_triple) = (&evaluator.columns, evaluator.order == 3);
        let singles = SinglePlanes::new(columns, if is_triple { prefixes } else { &[] });
        single_lists.rebuild(&singles.planes, &self.layers);
        let list_count = columns.encoding.plane_count().pow(evaluator.order as u32 - 1);
        let batches = prefixes.chunks((get_batch_list_count(columns.row_count()) / list_count).max(1));
        batch_lists.resize_with(batch_lists.len().max(batches.len()), CarrierLists::default);
        let get_masks = |&prefix: &Prefix| {
            if is_triple { singles.intersect(prefix) } else { columns.get_planes(prefix[0]) }
        };
        for (batch, lists) in batches.clone().zip(&mut *batch_lists) {
            lists.rebuild(&Vec::from_iter(batch.iter().flat_map(get_masks)), &self.layers);
        }

        for block in &self.blocks {
            observer.check_cancelled()?;
            let batches = batches.clone().zip(&*batch_lists);
            for (index, (batch, lists)) in
                batches.take_while(|(batch, _)| batch[0][1] + 1 < block.columns.end).enumerate()
            {
                if index == 0 {
                    single_lists.sum_tile(self.level, &block.tile, true, single_sums);
                }
                lists.sum_tile(self.level, &block.tile, index == 0 && !is_triple, batch_sums);
                let counts = batch_sums.chunks(list_count).zip(lists.totals().chunks(list_count));
                for (&prefix, (sums, totals)) in batch.iter().zip(counts) {
                    let ranges = is_triple.then(|| prefix.map(|column| singles.get_range(column)));
                    let sums = PrefixSums::new(sums, single_sums, ranges.clone());
                    let totals = PrefixSums::new(totals, single_lists.totals(), ranges);
                    let counted = CountedPrefix { prefix, block, sums, totals };
                    match is_triple {
                        false => {
                            dispatch!(self.level, simd => self.screen_tables::<_, 9>(simd, evaluator, &counted))
                        }
                        true => {
                            dispatch!(self.level, simd => self.screen_tables::<_, 27>(simd, evaluator, &counted))
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Completes the tables of a prefix with each later column of its block, sixteen at a time, and
    /// evaluates those whose bound reaches the threshold.
    #[inline(always)]
    fn screen_tables<S: Simd, const CELL_COUNT: usize>(
        &self,
        simd: S,
        evaluator: &TupleEvaluator,
        counted: &CountedPrefix,
    ) {
        let &CountedPrefix { prefix, block, ref sums, ref totals } = counted;
        let encoding = evaluator.columns.encoding;
        let (plane_count, rare_level_count) = (encoding.plane_count(), encoding.rare_level_count());
        let (prefix_cell_count, first_column) = (CELL_COUNT / 3, block.columns.start.max(prefix[1] + 1));
        let zero = [i32x16::splat(simd, 0); 2];
        let (mut prefix_totals, mut plane_cells) = ([zero; 9], [zero; 9]);
        totals.complete_cells(simd, 0, self.totals.load_group(simd, 0), rare_level_count, &mut prefix_totals);
        let prefix_squares = self.bound.sum_of_squares
            - prefix[..evaluator.order - 1].iter().map(|&column| self.missing_squares[column]).sum::<f32>();

        let mut cells = [[f32x16::splat(simd, 0.0); 2]; CELL_COUNT];
        for start in (first_column / LANES * LANES..block.columns.end).step_by(LANES) {
            // The last column's most frequent level has the rows that are in none of its planes.
            let mut remainder = [zero; 9];
            remainder[..prefix_cell_count].copy_from_slice(&prefix_totals[..prefix_cell_count]);
            for plane in 0..plane_count {
                let group = (start - block.columns.start) / LANES * plane_count + plane;
                sums.complete_cells(
                    simd,
                    group,
                    block.totals.load_group(simd, group),
                    rare_level_count,
                    &mut plane_cells,
                );
                for cell in 0..prefix_cell_count {
                    remainder[cell] = subtract_sums(remainder[cell], plane_cells[cell]);
                    if plane < rare_level_count {
                        cells[cell + prefix_cell_count * (plane + 1)] = self.dequantize(plane_cells[cell]);
                    }
                }
            }
            for cell in 0..prefix_cell_count {
                cells[cell] = self.dequantize(remainder[cell]);
            }
            let squares = f32x16::splat(simd, prefix_squares)
                - f32x16::from_slice(simd, &self.missing_squares[start..start + LANES]);
            let mut lanes =
                self.bound.get_passing_lanes(simd, &cells, squares, &evaluator.top_k.get_thresholds());
            lanes &= u64::MAX << first_column.saturating_sub(start);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let mut table = [CellTotals::default(); CELL_COUNT];
                for (cell, [row_counts, sums]) in table.iter_mut().zip(&cells) {
                    *cell = CellTotals { row_count: f64::from(row_counts[lane]), sum: f64::from(sums[lane]) };
                }
                evaluator.evaluate(prefix, start + lane, &table);
            }
        }
    }

    #[inline(always)]
    fn dequantize<S: Simd>(&self, [row_counts, sums]: SumLanes<S>) -> CellLanes<S> {
        [row_counts.to_float(), sums.to_float::<f32x16<S>>() * self.bound.quantization_step]
    }
}

/// The planes of the distinct columns of some two-column prefixes.
struct SinglePlanes {
    /// The columns, in increasing order.
    columns: Vec<usize>,
    planes: Vec<Bits>,
    plane_count: usize,
}

impl SinglePlanes {
    fn new(source: &SortedColumns, prefixes: &[Prefix]) -> Self {
        let mut columns = prefixes.concat();
        columns.sort_unstable();
        columns.dedup();
        let planes = columns.iter().flat_map(|&column| source.get_planes(column)).collect();
        Self { columns, planes, plane_count: source.encoding.plane_count() }
    }

    /// The indices of the planes of `column`.
    fn get_range(&self, column: usize) -> Range<usize> {
        let start = self.plane_count * self.columns.partition_point(|&other| other < column);
        start..start + self.plane_count
    }

    /// The intersection of each plane of one column of `prefix` with each of the other.
    fn intersect(&self, prefix: Prefix) -> Vec<Bits> {
        let [first, second] = prefix.map(|column| &self.planes[self.get_range(column)]);
        second.iter().flat_map(|b| first.iter().map(move |a| a & b)).collect()
    }
}
