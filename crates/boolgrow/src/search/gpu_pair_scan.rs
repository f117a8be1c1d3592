//! The scan of all pairs of a panel's columns, on a GPU if that is selected.
//!
//! The GPU adds the same terms in the same order as the CPU kernel, so its sums are identical. It keeps
//! the pairs that reach the minimum score, which the host then scores and ranks.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use boolgrow_bits::{PairScore, PairSet, Panel, Runs, ScoredPair, TopPairs, list_summation_spans};
use boolgrow_cuda::{
    Accelerator, Annotation, Candidate, CandidateSink, ColumnSource, Encoding, Filter, Job, Pipeline, Prefix,
    RunLayout, Thresholds, Weights,
};

use super::pair_scan::{PairProgress, scan_pairs};
use crate::Result;
use crate::execution::{GpuSelector, Observer};

/// The pairs times rows that one CPU thread scans in a second, roughly.
const CPU_THREAD_RATE: f64 = 6e11;

/// A score that a filter kernel also computes.
pub(super) trait GpuPairScore: PairScore {
    fn create_filter(&self) -> Filter;

    /// The constants of `column` that the filter reads.
    fn get_annotation(&self, column: usize) -> Annotation;
}

/// The best pairs of the columns of `panel`, whose rows are in the order of `runs`.
pub(super) fn scan_all_pairs(
    runs: &Runs,
    panel: &Panel,
    scorer: &impl GpuPairScore,
    top_pairs: TopPairs,
    gpu: &GpuSelector,
    observer: &dyn Observer,
) -> Result<Vec<ScoredPair>> {
    let scan = AllPairs { pairs: PairSet::within(runs, panel), scorer };
    let thread_seconds =
        (panel.column_count() as f64).powi(2) / 2.0 * runs.position_count() as f64 / CPU_THREAD_RATE;
    match gpu.start_job(thread_seconds, || scan.create_job(), &scan, observer)? {
        Some(pipeline) => scan.run(pipeline, top_pairs, observer),
        None => scan_pairs(scan.pairs, scorer, top_pairs, observer),
    }
}

/// All pairs of one panel, and their score.
struct AllPairs<'a, S> {
    pairs: PairSet<'a>,
    scorer: &'a S,
}

impl<S: GpuPairScore> AllPairs<'_, S> {
    /// The job, whose rows are the panel's positions.
    fn create_job(&self) -> Job {
        let spans = list_summation_spans(self.pairs.runs).into_iter();
        let runs = spans
            .map(|(positions, weights)| (positions.map(|position| position as u32), Weights::Float(weights)));
        Job {
            column_count: self.pairs.left.column_count(),
            encoding: Encoding::BOOLEAN,
            is_triple: false,
            layout: RunLayout::new(self.pairs.runs.position_count(), runs),
            filter: self.scorer.create_filter(),
        }
    }

    fn run(
        &self,
        mut pipeline: Pipeline<impl Accelerator>,
        top_pairs: TopPairs,
        observer: &dyn Observer,
    ) -> Result<Vec<ScoredPair>> {
        let end = self.pairs.left.column_count() as u32;
        let prefixes =
            Vec::from_iter((0..end).map(|column| Prefix { columns: [column; 2], partners: column + 1..end }));
        let progress = PairProgress::new(&self.pairs, observer);
        let sink = TopPairsSink { scorer: self.scorer, top_pairs: Mutex::new(top_pairs), progress };
        pipeline.screen(self, &prefixes, &sink)?;
        Ok(sink.top_pairs.into_inner().unwrap_or_else(PoisonError::into_inner).into_sorted())
    }
}

impl<S: GpuPairScore> ColumnSource for AllPairs<'_, S> {
    fn write_plane(&self, column: usize, _: usize, words: &mut [u64]) {
        words.copy_from_slice(self.pairs.left.get_column(column).words());
    }

    fn get_annotation(&self, column: usize) -> Annotation {
        self.scorer.get_annotation(column)
    }
}

/// Scores candidates and keeps the best.
struct TopPairsSink<'a, S> {
    scorer: &'a S,
    top_pairs: Mutex<TopPairs>,
    progress: PairProgress<'a>,
}

impl<S> TopPairsSink<'_, S> {
    fn lock_top_pairs(&self) -> MutexGuard<'_, TopPairs> {
        self.top_pairs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: PairScore> CandidateSink for TopPairsSink<'_, S> {
    fn get_thresholds(&self) -> Thresholds {
        [self.lock_top_pairs().min_score(); 4]
    }

    fn evaluate(&self, [left, _]: [u32; 2], candidate: &Candidate) {
        let joint_sums = candidate.cells[0].map(f32::from_bits);
        let pair = ScoredPair::new(self.scorer, left as usize, candidate.partner as usize, joint_sums);
        self.lock_top_pairs().insert(pair);
    }

    fn report_progress(&self, pair_count: u64) -> ControlFlow<()> {
        if self.progress.advance(pair_count) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

#[cfg(test)]
mod tests {
    use boolgrow_cuda::{CudaAccelerator, Gpu, Limits, ReferenceAccelerator, Settings};
    use rand::RngExt;

    use super::*;
    use crate::execution::Silent;
    use crate::numeric::random::create_rng;
    use crate::search::score_test::{GateScorer, GateSet, MarginalScores, ScoreTest, SkewCorrection};
    use crate::search::sorted_features::SortedFeatures;
    use crate::{Bits, Device, Method, Options, Simulation, fit, simulate};

    /// Asserts that the accelerator of `create_accelerator` finds the CPU's best pairs of random columns,
    /// some of them equal, under skewed residuals.
    fn assert_equal_to_cpu<A: Accelerator>(
        row_count: usize,
        column_count: usize,
        create_accelerator: impl Fn(Job) -> A,
    ) {
        let rng = &mut create_rng(0, "pairs", 0);
        let mut columns =
            Vec::from_iter((0..column_count).map(|index| {
                Bits::from_fn(row_count, |_| rng.random_bool([0.01, 0.2, 0.5, 0.9][index % 4]))
            }));
        columns.extend_from_within(..column_count / 2);
        let residuals = Vec::from_iter((0..row_count).map(|_| -rng.random::<f64>().ln() - 1.0));
        let variances = Vec::from_iter(residuals.iter().map(|residual| 1.0 + residual / 8.0));
        let mut features = SortedFeatures::new(Panel::from_columns(row_count, &columns), row_count);
        features.sort_by_values(&residuals, &variances);
        let test =
            ScoreTest::new(&features.runs, SkewCorrection::from_residuals(&residuals, &variances, None));
        let marginals = &MarginalScores::new(&features.panel, &features.runs, &test);
        for gate_set in [GateSet::LeftSpecializations, GateSet::Conjunctions, GateSet::All, GateSet::Xor] {
            for capacity in [1, 200] {
                let scorer = &GateScorer { test, left: marginals, right: marginals, gate_set };
                let scan = AllPairs { pairs: PairSet::within(&features.runs, &features.panel), scorer };
                let pipeline = Pipeline::new(create_accelerator(scan.create_job()), &scan).unwrap();
                let expected = scan_pairs(scan.pairs, scorer, TopPairs::new(capacity, 0.0), &Silent).unwrap();
                assert!(!expected.is_empty());
                assert_eq!(scan.run(pipeline, TopPairs::new(capacity, 0.0), &Silent).unwrap(), expected);
            }
        }
    }

    #[test]
    fn reference_accelerator_finds_cpu_pairs() {
        let limits =
            Limits { block_column_count: 16, prefix_count: 9, partner_count: 7, candidate_count: 20 };
        assert_equal_to_cpu(9001, 24, |job| ReferenceAccelerator::new(job, limits, |_| (f32::INFINITY, 0)));
    }

    #[test]
    fn gpu_finds_cpu_pairs() {
        let Some(gpu) = Gpu::get_for_test("gpu_finds_cpu_pairs") else { return };
        for (row_count, disable_tensor_cores) in [(333, false), (20_001, false), (20_001, true)] {
            let settings = Settings { disable_tensor_cores, ..Settings::default() };
            assert_equal_to_cpu(row_count, 700, |job| CudaAccelerator::new(gpu, job, settings).unwrap());
        }
    }

    #[test]
    fn gpu_fits_cpu_model_or_is_reported_missing() {
        let table =
            simulate(&Simulation { rules: vec!["x1 & x2 | x3 & !x4".into()], ..Simulation::default() })
                .unwrap();
        for method in [Method::default(), Method::Farlow] {
            let fit_on = |device| fit(&table, &Options { device, method, ..Options::new("y") }, &Silent);
            match Gpu::get_shared() {
                Ok(_) => assert_eq!(fit_on(Device::Cuda).unwrap(), fit_on(Device::Cpu).unwrap()),
                Err(error) => assert_eq!(fit_on(Device::Cuda).err(), Some(error.into())),
            }
        }
    }
}
