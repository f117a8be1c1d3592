//! An order of the rows in which those of equal weight are contiguous.

use crate::column::Bits;

/// Marks a position that holds no row.
const PADDING: u32 = u32::MAX;

/// Rows sorted into runs, each padded to whole 32-bit words and with two weights.
///
/// A row's index in this order is its *position*. Padding is zero in every column.
#[derive(Clone, Debug)]
pub struct Runs {
    row_by_position: Vec<u32>,
    /// The index of the word after each run's last.
    pub(crate) ends: Vec<usize>,
    pub(crate) weights: Vec<[f32; 2]>,
    sizes: Vec<usize>,
}

impl Runs {
    /// Marks a row that is in no run.
    pub const EXCLUDED: u8 = u8::MAX;

    /// One run of `row_count` rows in their original order, with weights of 1.
    pub fn unsorted(row_count: usize) -> Self {
        let mut row_by_position: Vec<u32> = (0..row_count as u32).collect();
        row_by_position.resize(row_count.next_multiple_of(32), PADDING);
        Self {
            row_by_position,
            ends: vec![row_count.div_ceil(32)],
            weights: vec![[1.0; 2]],
            sizes: vec![row_count],
        }
    }

    /// The same rows in new runs, and the new run of each of this order's positions.
    pub(crate) fn regroup_rows(&self, run_by_row: &[u8], weights: &[[f32; 2]]) -> (Self, Vec<u8>) {
        assert!(weights.len() <= usize::from(Self::EXCLUDED));
        let run_by_position: Vec<u8> = self
            .row_by_position
            .iter()
            .map(|&row| *run_by_row.get(row as usize).unwrap_or(&Self::EXCLUDED))
            .collect();
        let mut sizes = [0; 256];
        run_by_position.iter().for_each(|&run| sizes[usize::from(run)] += 1);
        let sizes = sizes[..weights.len()].to_vec();

        let (mut next_position, mut ends, mut word_count) = ([0; 256], Vec::with_capacity(sizes.len()), 0);
        for (next_position, &size) in next_position.iter_mut().zip(&sizes) {
            *next_position = 32 * word_count;
            word_count += usize::div_ceil(size, 32);
            ends.push(word_count);
        }
        let mut row_by_position = vec![PADDING; 32 * word_count];
        for (&row, &run) in
            self.row_by_position.iter().zip(&run_by_position).filter(|&(_, &run)| run != Self::EXCLUDED)
        {
            row_by_position[next_position[usize::from(run)]] = row;
            next_position[usize::from(run)] += 1;
        }
        (Self { row_by_position, ends, weights: weights.to_vec(), sizes }, run_by_position)
    }

    /// The number of positions, padding included.
    pub fn position_count(&self) -> usize {
        self.row_by_position.len()
    }

    /// The positions that hold a row.
    pub fn get_occupancy_mask(&self) -> Bits {
        Bits::from_test(&self.row_by_position, |row| row != PADDING)
    }

    /// Both weights, summed over all rows.
    pub fn sum_weights(&self) -> [f32; 2] {
        let sum_weight = |k: usize| {
            self.weights
                .iter()
                .zip(&self.sizes)
                .map(|(weight, &size)| f64::from(weight[k]) * size as f64)
                .sum::<f64>()
        };
        [sum_weight(0) as f32, sum_weight(1) as f32]
    }

    /// Converts `column` from row order to position order.
    pub fn permute_column(&self, column: &Bits) -> Bits {
        Bits::from_test(&self.row_by_position, |row| row != PADDING && column.get(row as usize))
    }

    /// The first word of `run`.
    pub(crate) fn get_start_word_index(&self, run: usize) -> usize {
        run.checked_sub(1).map_or(0, |previous| self.ends[previous])
    }
}
