//! A response as runs of rows that have equal weights.

/// The positions that one matrix instruction consumes. Each run is padded to a multiple of it.
pub(crate) const STEP_BITS: usize = 256;

/// The positions in one cache line of a plane. A plane is padded to a multiple of it.
const LINE_BITS: usize = 1024;

/// The row of a position that is padding.
pub(crate) const PADDING: u32 = u32::MAX;

/// The two weights of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weights {
    /// Sums wrap, so they are exact whenever the true sum fits.
    Integer([i32; 2]),
    /// Each run adds `count * weight`, rounded after the product and after the sum.
    Float([f32; 2]),
}

/// An order of rows in which each run of equal weights is contiguous. A row may be in any number of runs.
///
/// A row's index in this order is its *position*. Padding is zero in every plane.
#[derive(Clone, Debug)]
pub struct RunLayout {
    pub(crate) row_count: usize,
    pub(crate) row_by_position: Vec<u32>,
    pub(crate) runs: Vec<Run>,
}

/// One run of a [`RunLayout`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// The step after its last one.
    pub end_step: usize,
    pub weights: Weights,
}

impl Weights {
    /// The weights as the kernels take them.
    pub(crate) fn to_bits(self) -> [u32; 2] {
        match self {
            Self::Integer(weights) => weights.map(i32::cast_unsigned),
            Self::Float(weights) => weights.map(f32::to_bits),
        }
    }

    /// Adds the weights of `count` rows to `sums`, which are the bits of numbers of the same type.
    pub(crate) fn add_to(self, sums: [u32; 2], count: u32) -> [u32; 2] {
        [0, 1].map(|index| match self {
            Self::Integer(weights) => {
                sums[index].wrapping_add_signed(weights[index].wrapping_mul(count as i32))
            }
            Self::Float(weights) => (f32::from_bits(sums[index]) + count as f32 * weights[index]).to_bits(),
        })
    }
}

impl RunLayout {
    /// Lays out `runs` in order. Each has its rows, which are below `row_count`, and its weights.
    ///
    /// # Panics
    /// If a row is out of range, or if integer and float weights are mixed.
    pub fn new<R: IntoIterator<Item = u32>>(
        row_count: usize,
        runs: impl IntoIterator<Item = (R, Weights)>,
    ) -> Self {
        let mut layout = Self { row_count, row_by_position: Vec::new(), runs: Vec::new() };
        for (rows, weights) in runs {
            let start = layout.row_by_position.len();
            layout
                .row_by_position
                .extend(rows.into_iter().inspect(|&row| assert!((row as usize) < row_count)));
            let end_step = layout.row_by_position.len().div_ceil(STEP_BITS);
            if end_step * STEP_BITS > start {
                layout.row_by_position.resize(end_step * STEP_BITS, PADDING);
                layout.runs.push(Run { end_step, weights });
                assert_eq!(layout.has_float_weights(), matches!(weights, Weights::Float(_)));
            }
        }
        let position_count = layout.row_by_position.len().max(1).next_multiple_of(LINE_BITS);
        layout.row_by_position.resize(position_count, PADDING);
        layout
    }

    /// The number of positions, padding included. The work of a tuple is proportional to it.
    pub fn position_count(&self) -> usize {
        self.row_by_position.len()
    }

    /// The 64-bit words of a plane in row order.
    pub(crate) fn source_word_count(&self) -> usize {
        self.row_count.div_ceil(64).max(1)
    }

    pub(crate) fn has_float_weights(&self) -> bool {
        self.runs.first().is_some_and(|run| matches!(run.weights, Weights::Float(_)))
    }

    /// Converts a `plane` from row order to run order.
    pub(crate) fn permute(&self, plane: &[u64]) -> Vec<u64> {
        let get_bit = |row: u32| if row == PADDING { 0 } else { plane[row as usize / 64] >> (row % 64) & 1 };
        let pack_word = |rows: &[u32]| rows.iter().rfold(0, |word, &row| word << 1 | get_bit(row));
        self.row_by_position.chunks(64).map(pack_word).collect()
    }

    /// The plane of the positions that hold a row.
    pub(crate) fn get_occupancy(&self) -> Vec<u64> {
        self.permute(&vec![u64::MAX; self.source_word_count()])
    }

    /// The bits of both weighted sums over the positions that are set in `left` and in `right`.
    pub(crate) fn sum_intersection(&self, left: &[u64], right: &[u64]) -> [u32; 2] {
        let (mut sums, mut start) = ([0; 2], 0);
        for run in &self.runs {
            let end = run.end_step * STEP_BITS / 64;
            let count =
                left[start..end].iter().zip(&right[start..end]).map(|(a, b)| (a & b).count_ones()).sum();
            (sums, start) = (run.weights.add_to(sums, count), end);
        }
        sums
    }
}
