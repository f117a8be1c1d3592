//! The back end that counts tables as a 1-bit matrix product on a GPU.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use boolgrow_cuda::{
    Accelerator, Annotation, Candidate, CandidateSink, ColumnSource, Filter, Job, Pipeline, Prefix,
    RunLayout, Thresholds, Weights,
};

use super::interface::{PROGRESS_STAGE, ScanBackend};
use crate::Result;
use crate::execution::Observer;
use crate::scanning::bound::StatisticBound;
use crate::scanning::contingency_table::{CellTotals, MAX_CELL_COUNT};
use crate::scanning::evaluator::TupleEvaluator;
use crate::scanning::plan::ScanPlan;
use crate::scanning::response::ScanResponse;
use crate::scanning::sorted_columns::SortedColumns;

/// The maximum number of prefixes that are listed and sorted at a time, roughly.
const MAX_CHUNK_PREFIX_COUNT: u64 = 1 << 18;

/// The maximum number of digits into which a linear response is split.
const MAX_DIGIT_COUNT: u32 = 4;

/// The cost of the end of a run, which is padding and the update of the sums, as a number of rows.
const RUN_OVERHEAD: usize = 640;

/// Some rows, and what each of them adds to a cell's row count and sum.
type Run = (Vec<u32>, [i32; 2]);

/// A [`ScanBackend`] on an accelerator.
pub(in crate::scanning) struct GpuBackend<A: Accelerator> {
    pipeline: Pipeline<A>,
}

impl<A: Accelerator> GpuBackend<A> {
    /// `pipeline` runs the job of [`create_job`].
    pub fn new(pipeline: Pipeline<A>) -> Self {
        Self { pipeline }
    }
}

impl<A: Accelerator + Send> ScanBackend for GpuBackend<A> {
    fn get_task_batch_size(&self, plan: &ScanPlan) -> u64 {
        (self.pipeline.get_efficient_prefix_count() as u64 / plan.estimate_task_prefix_count()).max(1)
    }

    fn run_tasks(
        &mut self,
        evaluator: &TupleEvaluator,
        plan: &ScanPlan,
        tasks: Range<u64>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let chunk_size = MAX_CHUNK_PREFIX_COUNT.div_ceil(plan.estimate_task_prefix_count());
        for start in tasks.clone().step_by(chunk_size as usize) {
            let chunk = start..tasks.end.min(start + chunk_size);
            let prefixes = list_prefixes(plan, chunk.clone(), evaluator.columns.column_count() as u32);
            let sink = EvaluatorSink {
                evaluator,
                observer,
                tasks: chunk,
                task_count: plan.task_count,
                tuple_count: prefixes.iter().map(|prefix| prefix.partners.len() as u64).sum(),
                screened_count: AtomicU64::new(0),
            };
            self.pipeline.screen(&evaluator.columns, &prefixes, &sink)?;
        }
        Ok(())
    }
}

/// The prefixes of `tasks`, each with all later columns as partners, by increasing last column.
fn list_prefixes(plan: &ScanPlan, tasks: Range<u64>, column_count: u32) -> Vec<Prefix> {
    let columns =
        tasks.flat_map(|task| plan.get_prefixes(task)).map(|prefix| prefix.map(|column| column as u32));
    let mut prefixes =
        Vec::from_iter(columns.map(|columns| Prefix { columns, partners: columns[1] + 1..column_count }));
    prefixes.sort_unstable_by_key(|prefix| prefix.partners.start);
    prefixes
}

/// Passes the candidates of some tasks to the evaluator, and their progress to the observer.
struct EvaluatorSink<'a> {
    evaluator: &'a TupleEvaluator<'a>,
    observer: &'a dyn Observer,
    tasks: Range<u64>,
    /// The number of tasks in the shard.
    task_count: u64,
    /// The number of tuples in `tasks`, and how many of them have been screened.
    tuple_count: u64,
    screened_count: AtomicU64,
}

impl CandidateSink for EvaluatorSink<'_> {
    fn get_thresholds(&self) -> Thresholds {
        self.evaluator.top_k.get_thresholds()
    }

    fn evaluate(&self, columns: [u32; 2], candidate: &Candidate) {
        let mut cells = [CellTotals::default(); MAX_CELL_COUNT];
        for (cell, &[row_count, sum]) in cells.iter_mut().zip(candidate.cells) {
            *cell = CellTotals { row_count: row_count.into(), sum: sum.cast_signed().into() };
        }
        let prefix = columns.map(|column| column as usize);
        self.evaluator.evaluate(prefix, candidate.partner as usize, &cells[..candidate.cells.len()]);
    }

    fn report_progress(&self, tuple_count: u64) -> ControlFlow<()> {
        let fraction = (self.screened_count.fetch_add(tuple_count, Relaxed) + tuple_count) as f64
            / self.tuple_count as f64;
        let done = self.tasks.start + (fraction * (self.tasks.end - self.tasks.start) as f64) as u64;
        self.observer.on_progress(PROGRESS_STAGE, done, self.task_count);
        if self.observer.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl ColumnSource for SortedColumns<'_> {
    fn write_plane(&self, column: usize, plane: usize, words: &mut [u64]) {
        words.copy_from_slice(self.get_plane(column, plane).words());
    }

    fn get_annotation(&self, column: usize) -> Annotation {
        [self.missing_squares[column], 0.0, 0.0, 0.0]
    }
}

/// The job that screens the tuples of `evaluator`, whose sorted columns are its source.
pub(in crate::scanning) fn create_job(evaluator: &TupleEvaluator) -> Job {
    let (columns, response) = (&evaluator.columns, &evaluator.test.response);
    let runs: Vec<Run> = match response {
        ScanResponse::Binary(_) => {
            let layers = response.get_weight_layers().into_iter();
            layers.map(|layer| (layer.rows.ones().map(|row| row as u32).collect(), layer.weights)).collect()
        }
        ScanResponse::Linear(residuals) => find_cheapest_runs(&Vec::from_iter(residuals.iter_quantized())),
    };
    let runs = runs.into_iter().map(|(rows, weights)| (rows, Weights::Integer(weights)));
    Job {
        column_count: columns.column_count(),
        encoding: columns.encoding,
        is_triple: evaluator.order == 3,
        layout: RunLayout::new(columns.row_count(), runs),
        filter: Filter::Table(StatisticBound::new(&evaluator.test).to_kernel_parameters()),
    }
}

/// The runs of `values` with the number of digits that costs least. Each digit lists the rows once
/// more, but takes a root of the number of runs.
fn find_cheapest_runs(values: &[i32]) -> Vec<Run> {
    let candidates = (1..=MAX_DIGIT_COUNT).map(|digit_count| split_into_digit_runs(values, digit_count));
    let get_cost = |runs: &Vec<Run>| runs.iter().map(|(rows, _)| rows.len() + RUN_OVERHEAD).sum::<usize>();
    candidates.min_by_key(get_cost).unwrap_or_default()
}

/// Writes the excess of each of `values` over their minimum with `digit_count` digits, and returns a
/// run for each value of each digit. The weights of a row's runs sum to 1 and to its value.
fn split_into_digit_runs(values: &[i32], digit_count: u32) -> Vec<Run> {
    let (min, max) =
        values.iter().fold((i32::MAX, i32::MIN), |(min, max), &value| (min.min(value), max.max(value)));
    let base = f64::from(max - min + 1).powf(1.0 / f64::from(digit_count)) as i32 + 1;
    let mut runs = Vec::new();
    for exponent in 0..digit_count {
        let unit = base.pow(exponent);
        let mut rows_by_digit = vec![Vec::new(); base as usize];
        for (row, value) in (0..).zip(values) {
            rows_by_digit[((value - min) / unit % base) as usize].push(row);
        }
        // The runs of the lowest digit also count the rows, and add the minimum.
        let get_weights = |digit: i32| if exponent == 0 { [1, digit + min] } else { [0, digit * unit] };
        let digit_runs = rows_by_digit.into_iter().zip(0..).filter(|(rows, _)| !rows.is_empty());
        runs.extend(
            digit_runs
                .map(|(rows, digit)| (rows, get_weights(digit)))
                .filter(|(_, weights)| *weights != [0, 0]),
        );
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digit_runs_sum_to_each_value() {
        let spread = Vec::from_iter((0..5000).map(|row| row * row % 2311 - 1400));
        for values in [spread, vec![-3, 60], vec![-64, 0, 63, 64, 1_000_000], vec![5; 3]] {
            for digit_count in 1..=MAX_DIGIT_COUNT {
                let mut sums = vec![[0, 0]; values.len()];
                for (rows, weights) in split_into_digit_runs(&values, digit_count) {
                    for row in rows {
                        sums[row as usize] = [0, 1].map(|index| sums[row as usize][index] + weights[index]);
                    }
                }
                assert_eq!(sums, Vec::from_iter(values.iter().map(|&value| [1, value])));
            }
        }
    }

    #[test]
    fn few_distinct_values_take_one_run_each() {
        let values = Vec::from_iter((0..9000).map(|row| [-120, 7, 113][row % 3]));
        assert_eq!(
            Vec::from_iter(find_cheapest_runs(&values).iter().map(|run| run.1)),
            [[1, -120], [1, 7], [1, 113]]
        );
    }
}
