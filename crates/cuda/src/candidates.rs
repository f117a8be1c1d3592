//! The tuples that pass the filter, and their consumer.

use std::ops::ControlFlow;

/// The words of a record before its cells: prefix index, partner, bound and threshold index.
const HEADER_WORDS: usize = 4;

/// For each threshold index, the bound below which a tuple is no candidate.
pub type Thresholds = [f32; 4];

/// A tuple whose bound reached its threshold.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// The index of its prefix among those that the accelerator has loaded.
    pub prefix_index: usize,
    /// Its last column.
    pub partner: u32,
    /// An upper bound on its statistic or score.
    pub bound: f32,
    /// Which of the [`Thresholds`] applies to it.
    pub threshold_index: usize,
    /// The bits of both weighted sums of each cell, as the [`Filter`](crate::Filter) defines them.
    pub cells: &'a [[u32; 2]],
}

impl Candidate<'_> {
    /// Whether the bound reaches its threshold. A bound that is not a number does.
    pub fn reaches(&self, thresholds: &Thresholds) -> bool {
        self.bound.is_nan() || self.bound >= thresholds[self.threshold_index]
    }
}

/// Evaluates candidates exactly, and owns the threshold.
pub trait CandidateSink: Sync {
    /// The current thresholds. They may rise at any time, and never fall.
    fn get_thresholds(&self) -> Thresholds;

    /// Evaluates the tuple of the prefix `columns` and `candidate.partner`. No tuple is passed twice.
    fn evaluate(&self, columns: [u32; 2], candidate: &Candidate);

    /// Called often, with the number of tuples screened since the last call. `Break` cancels the job.
    fn report_progress(&self, tuple_count: u64) -> ControlFlow<()>;
}

/// The candidates of one tile, in the record format of the filter kernels.
#[derive(Clone, Debug)]
pub struct CandidateBuffer {
    words: Vec<u32>,
    record_words: usize,
}

impl CandidateBuffer {
    /// The words of a record that has `cell_count` cells.
    pub(crate) fn get_record_words(cell_count: usize) -> usize {
        HEADER_WORDS + 2 * cell_count
    }

    pub(crate) fn from_words(words: Vec<u32>, cell_count: usize) -> Self {
        Self { words, record_words: Self::get_record_words(cell_count) }
    }

    pub(crate) fn push(&mut self, candidate: &Candidate) {
        let Candidate { prefix_index, partner, bound, threshold_index, cells } = *candidate;
        self.words.extend([prefix_index as u32, partner, bound.to_bits(), threshold_index as u32]);
        self.words.extend(cells.as_flattened());
    }

    /// The number of candidates.
    pub fn count(&self) -> usize {
        self.words.len() / self.record_words
    }

    /// The candidates, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = Candidate<'_>> {
        self.words.chunks_exact(self.record_words).map(|record| Candidate {
            prefix_index: record[0] as usize,
            partner: record[1],
            bound: f32::from_bits(record[2]),
            threshold_index: record[3] as usize,
            cells: record[HEADER_WORDS..].as_chunks().0,
        })
    }
}
