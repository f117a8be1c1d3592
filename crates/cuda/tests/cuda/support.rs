//! Random columns, their naive tables, and a sink that records its candidates.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use boolgrow_cuda::{
    Accelerator, Annotation, Candidate, CandidateSink, ColumnSource, Encoding, Filter, Job, Pipeline, Prefix,
    RunLayout, TableBound, Thresholds, Weights,
};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// The code of a missing call.
const MISSING: u8 = 3;

/// The cells of each tuple, by its prefix and partner.
pub type Tables = BTreeMap<([u32; 2], u32), Vec<[u32; 2]>>;

/// Every combination of a third level and missing calls.
pub fn iter_encodings() -> impl Iterator<Item = Encoding> {
    (0..4).map(|flags| Encoding { has_third_level: flags & 1 == 1, has_missing: flags & 2 == 2 })
}

/// Random columns and a random response.
pub struct TestStudy {
    /// The level of each row of each column.
    columns: Vec<Vec<u8>>,
    encoding: Encoding,
    /// The run of each row.
    run_by_row: Vec<usize>,
    weights: Vec<[i32; 2]>,
}

impl TestStudy {
    /// A study whose rows are spread over runs with these `weights`.
    pub fn new(row_count: usize, column_count: usize, encoding: Encoding, weights: &[[i32; 2]]) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(row_count as u64);
        let run_by_row = (0..row_count).map(|_| rng.random_range(0..weights.len())).collect();
        let mut draw_level = |_| match encoding.has_missing && rng.random_bool(0.1) {
            true => MISSING,
            false => rng.random_range(0..=encoding.rare_level_count() as u8),
        };
        let columns = (0..column_count).map(|_| (0..row_count).map(&mut draw_level).collect()).collect();
        Self { columns, encoding, run_by_row, weights: weights.to_vec() }
    }

    /// The job that counts the tables of pairs or of triples.
    pub fn create_job(&self, is_triple: bool) -> Job {
        let runs = self.weights.iter().enumerate().map(|(run, &weights)| {
            let rows = (0..).zip(&self.run_by_row).filter(move |&(_, &row_run)| row_run == run);
            (rows.map(|(row, _)| row), Weights::Integer(weights))
        });
        Job {
            column_count: self.columns.len(),
            encoding: self.encoding,
            is_triple,
            layout: RunLayout::new(self.run_by_row.len(), runs),
            filter: Filter::Table(TableBound {
                quantization_step: 1.0,
                is_interaction: 1,
                ..TableBound::default()
            }),
        }
    }

    /// The prefixes of all pairs or triples.
    pub fn list_prefixes(&self, is_triple: bool) -> Vec<Prefix> {
        let end = self.columns.len() as u32;
        let prefixes = (0..end).flat_map(|last| {
            let firsts = if is_triple { 0..last } else { last..last + 1 };
            firsts.map(move |first| Prefix { columns: [first, last], partners: last + 1..end })
        });
        prefixes.collect()
    }

    /// The table of every tuple of `prefixes`, counted row by row.
    pub fn count_tables(&self, prefixes: &[Prefix], is_triple: bool) -> Tables {
        let count_table = |[first, second]: [u32; 2], partner: u32| {
            let members = if is_triple { &[partner, second, first][..] } else { &[partner, first] };
            let mut cells = vec![[0u32; 2]; if is_triple { 27 } else { 9 }];
            for (row, &run) in self.run_by_row.iter().enumerate() {
                let mut levels = members.iter().map(|&column| self.columns[column as usize][row]);
                let cell = levels
                    .try_fold(0, |cell, level| (level != MISSING).then_some(3 * cell + usize::from(level)));
                if let Some(cell) = cell {
                    cells[cell] =
                        [0, 1].map(|sum| cells[cell][sum].wrapping_add_signed(self.weights[run][sum]));
                }
            }
            cells
        };
        let tuples = prefixes
            .iter()
            .flat_map(|prefix| prefix.partners.clone().map(|partner| (prefix.columns, partner)));
        tuples.map(|(columns, partner)| ((columns, partner), count_table(columns, partner))).collect()
    }

    /// The tables that a pipeline on `accelerator` passes to a sink with no threshold, and its block count.
    pub fn screen_all(&self, accelerator: impl Accelerator, prefixes: &[Prefix]) -> (Tables, usize) {
        let (mut pipeline, sink) =
            (Pipeline::new(accelerator, self).unwrap(), RecordingSink::new(usize::MAX));
        pipeline.screen(self, prefixes, &sink).unwrap();
        let tables = sink.tables.into_inner().unwrap();
        assert_eq!(sink.screened_count.into_inner(), tables.len() as u64);
        (tables, pipeline.block_count())
    }
}

impl ColumnSource for TestStudy {
    fn write_plane(&self, column: usize, plane: usize, words: &mut [u64]) {
        let level = if plane < self.encoding.rare_level_count() { plane as u8 + 1 } else { MISSING };
        for (word, levels) in words.iter_mut().zip(self.columns[column].chunks(64)) {
            *word = levels.iter().rfold(0, |word, &row_level| word << 1 | u64::from(row_level == level));
        }
    }

    fn get_annotation(&self, _: usize) -> Annotation {
        [0.0; 4]
    }
}

/// Records every candidate. Its threshold is the lowest of the best `capacity` bounds.
pub struct RecordingSink {
    pub tables: Mutex<Tables>,
    pub screened_count: AtomicU64,
    /// It cancels the job after this many tuples.
    pub max_screened_count: u64,
    /// The bounds, highest first.
    bounds: Mutex<Vec<f32>>,
    capacity: usize,
}

impl RecordingSink {
    pub fn new(capacity: usize) -> Self {
        let (tables, screened_count, bounds) = Default::default();
        Self { tables, screened_count, max_screened_count: u64::MAX, bounds, capacity }
    }
}

impl CandidateSink for RecordingSink {
    fn get_thresholds(&self) -> Thresholds {
        [self.bounds.lock().unwrap().get(self.capacity - 1).copied().unwrap_or(f32::NEG_INFINITY); 4]
    }

    fn evaluate(&self, columns: [u32; 2], candidate: &Candidate) {
        let previous =
            self.tables.lock().unwrap().insert((columns, candidate.partner), candidate.cells.to_vec());
        assert!(previous.is_none(), "{columns:?} and {} were evaluated twice", candidate.partner);
        if self.capacity != usize::MAX {
            let mut bounds = self.bounds.lock().unwrap();
            let index = bounds.partition_point(|&bound| bound > candidate.bound);
            bounds.insert(index, candidate.bound);
        }
    }

    fn report_progress(&self, tuple_count: u64) -> ControlFlow<()> {
        match self.screened_count.fetch_add(tuple_count, Relaxed) + tuple_count > self.max_screened_count {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}
