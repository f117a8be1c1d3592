//! Many columns, interleaved for counting.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use crate::column::Bits;
use crate::runs::Runs;

/// The columns in a group: one per 32-bit lane of the widest vector.
pub const LANES: usize = 16;

/// The groups in a tile. A row of a tile is then one vector, which is what sorting rows needs.
pub(crate) const TILE_GROUP_COUNT: usize = 32;

/// The spare words of each column, for the padding of as many runs.
const PADDING_WORD_COUNT: usize = 24;

/// Up to this many tiles are double-buffered, which avoids mapping new memory for each sort.
const MAX_DOUBLE_BUFFERED_TILES: usize = 4;

/// One word of each column in a group. It fills a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct WordGroup(pub [u32; LANES]);

/// Columns of equal length, in groups of [`LANES`] whose 32-bit words are interleaved.
#[derive(Clone, Debug)]
pub struct Panel {
    /// Tiles are separate allocations, so that a panel can be sorted in little more than its own memory.
    tiles: Vec<Vec<WordGroup>>,
    /// Of a panel with few tiles, the memory that each had before the last sort, and will have after the next.
    back_buffers: Vec<Vec<WordGroup>>,
    word_count: usize,
    column_count: usize,
}

impl Panel {
    /// A panel with no columns yet, for columns of `row_count` rows.
    pub fn new(row_count: usize) -> Self {
        Self {
            tiles: Vec::new(),
            back_buffers: Vec::new(),
            word_count: row_count.div_ceil(32),
            column_count: 0,
        }
    }

    /// A panel of these columns of `row_count` rows.
    pub fn from_columns<'a>(row_count: usize, columns: impl IntoIterator<Item = &'a Bits>) -> Self {
        let mut panel = Self::new(row_count);
        columns.into_iter().for_each(|column| panel.push(column));
        panel
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.column_count
    }

    /// The number of groups. The last may end in columns of zeros.
    pub fn group_count(&self) -> usize {
        self.column_count.div_ceil(LANES)
    }

    /// Appends a column.
    pub fn push(&mut self, column: &Bits) {
        assert_eq!(column.len().div_ceil(32), self.word_count);
        let lane = self.column_count % LANES;
        if self.column_count.is_multiple_of(LANES * TILE_GROUP_COUNT) {
            self.tiles.push(Vec::with_capacity(if self.column_count == 0 {
                0
            } else {
                TILE_GROUP_COUNT * (self.word_count + PADDING_WORD_COUNT)
            }));
        }
        let tile = &mut self.tiles[self.column_count / (LANES * TILE_GROUP_COUNT)];
        if lane == 0 {
            tile.resize(tile.len() + self.word_count, WordGroup::default());
        }
        let first = tile.len() - self.word_count;
        let (pairs, odd) = tile[first..].as_chunks_mut::<2>();
        for ([low, high], &word) in pairs.iter_mut().zip(column.words()) {
            (low.0[lane], high.0[lane]) = (word as u32, (word >> 32) as u32);
        }
        if let [last] = odd {
            last.0[lane] = column.words()[self.word_count / 2] as u32;
        }
        self.column_count += 1;
    }

    /// A column, with its length rounded up to whole 32-bit words.
    pub fn get_column(&self, index: usize) -> Bits {
        let lane = index % LANES;
        let join_halves = |pair: &[WordGroup]| {
            u64::from(pair[0].0[lane]) | pair.get(1).map_or(0, |high| u64::from(high.0[lane]) << 32)
        };
        Bits::from_words(
            self.get_group(index / LANES).chunks(2).map(join_halves).collect(),
            32 * self.word_count,
        )
    }

    /// Makes every column its xor with `mask`.
    pub fn xor_all(&mut self, mask: &Bits) {
        assert_eq!(mask.len().div_ceil(32), self.word_count);
        dispatch!(Level::new(), _ => {
            for group in self.tiles.iter_mut().flat_map(|tile| tile.chunks_mut(self.word_count)) {
                for (index, words) in group.iter_mut().enumerate() {
                    let half = (mask.words()[index / 2] >> (32 * (index % 2))) as u32;
                    words.0 = words.0.map(|word| word ^ half);
                }
            }
        });
    }

    /// Sorts the rows, which are now in the order `runs`, into new runs, and updates `runs`.
    ///
    /// `run_by_row` indexes `weights`. A row whose run is [`Runs::EXCLUDED`] is removed permanently.
    pub fn sort_rows(&mut self, runs: &mut Runs, run_by_row: &[u8], weights: &[[f32; 2]]) {
        self.sort_rows_with_level(Level::new(), runs, run_by_row, weights);
    }

    /// [`sort`](Self::sort), with the instruction set given.
    pub fn sort_rows_with_level(
        &mut self,
        level: Level,
        runs: &mut Runs,
        run_by_row: &[u8],
        weights: &[[f32; 2]],
    ) {
        assert_eq!(runs.position_count(), 32 * self.word_count);
        let (sorted, run_by_position) = runs.regroup_rows(run_by_row, weights);
        let has_many_tiles = self.tiles.len() > MAX_DOUBLE_BUFFERED_TILES;
        let sort_one_tile = |(tile, back_buffer): (&mut Vec<WordGroup>, &mut Vec<WordGroup>)| {
            dispatch!(level, simd => sort_tile(simd, tile, &run_by_position, &sorted, back_buffer));
            // Replacing many tiles with slightly larger ones would fragment the heap.
            if has_many_tiles {
                tile.clone_from(&std::mem::take(back_buffer))
            } else {
                std::mem::swap(tile, back_buffer)
            }
        };
        self.back_buffers.resize(self.tiles.len(), Vec::new());
        if self.tiles.len() > 1 {
            self.tiles.par_iter_mut().zip(&mut self.back_buffers).for_each(sort_one_tile);
        } else {
            self.tiles.iter_mut().zip(&mut self.back_buffers).for_each(sort_one_tile);
        }
        self.word_count = sorted.position_count() / 32;
        *runs = sorted;
    }

    /// The first tile, and the words in each of its groups.
    pub(crate) fn get_first_tile(&self) -> (&[WordGroup], usize) {
        (self.tiles.first().map_or(&[], Vec::as_slice), self.word_count)
    }

    /// The words of one group.
    #[inline]
    pub(crate) fn get_group(&self, group: usize) -> &[WordGroup] {
        &self.tiles[group / TILE_GROUP_COUNT][group % TILE_GROUP_COUNT * self.word_count..][..self.word_count]
    }
}

/// Streams through a tile 32 rows at a time: transposes them to one vector per row, appends those to
/// their runs, and transposes each 32 of a run back into columns. All of `sorted` is written.
#[inline(always)]
fn sort_tile<S: Simd>(
    simd: S,
    tile: &[WordGroup],
    run_by_position: &[u8],
    runs: &Runs,
    sorted: &mut Vec<WordGroup>,
) {
    let (old_word_count, new_word_count) = (run_by_position.len() / 32, runs.position_count() / 32);
    let groups = tile.len().checked_div(old_word_count).unwrap_or(0);
    let zero = u32x16::splat(simd, 0);
    if sorted.capacity() < groups * new_word_count {
        *sorted = Vec::with_capacity(groups * (new_word_count + PADDING_WORD_COUNT));
    }
    sorted.resize(groups * new_word_count, WordGroup::default());
    let mut pending_rows = vec![[zero; 32]; runs.ends.len()];
    let mut next: Vec<usize> = (0..runs.ends.len()).map(|run| 32 * runs.get_start_word_index(run)).collect();
    for (word, run_by_position) in run_by_position.chunks_exact(32).enumerate() {
        for (row, &run) in load_tile_rows(simd, tile, old_word_count, word).iter().zip(run_by_position) {
            if run != Runs::EXCLUDED {
                let (block, next) = (&mut pending_rows[usize::from(run)], &mut next[usize::from(run)]);
                block[*next % 32] = *row;
                *next += 1;
                if next.is_multiple_of(32) {
                    store_rows(block, sorted, *next / 32 - 1, new_word_count);
                }
            }
        }
    }
    for (block, &next) in pending_rows.iter_mut().zip(&next) {
        if !next.is_multiple_of(32) {
            block[next % 32..].fill(zero);
            store_rows(block, sorted, next / 32, new_word_count);
        }
    }
}

/// The 32 rows in one `word` of a tile whose groups have `words` words. Group `g` is in bit `g`.
#[inline(always)]
pub(crate) fn load_tile_rows<S: Simd>(
    simd: S,
    tile: &[WordGroup],
    words: usize,
    word: usize,
) -> [u32x16<S>; 32] {
    let mut rows = [u32x16::splat(simd, 0); 32];
    for (slot, words) in rows.iter_mut().zip(tile.iter().skip(word).step_by(words)) {
        *slot = u32x16::from_slice(simd, &words.0);
    }
    transpose(&mut rows);
    rows
}

#[inline(always)]
fn store_rows<S: Simd>(rows: &mut [u32x16<S>; 32], tile: &mut [WordGroup], word: usize, words: usize) {
    transpose(rows);
    for (slot, group) in tile[word..].iter_mut().step_by(words).zip(rows) {
        group.store_slice(&mut slot.0);
    }
}

/// Transposes the 32 x 32 bit matrix in each lane, by swapping ever smaller off-diagonal blocks.
#[inline(always)]
fn transpose<S: Simd>(matrix: &mut [u32x16<S>; 32]) {
    swap_blocks::<S, 16, 0x0000_ffff>(matrix);
    transpose_halves(matrix);
}

/// Transposes the 16 x 16 bit matrix in each half of each lane, for every 16 vectors.
#[inline(always)]
pub(crate) fn transpose_halves<S: Simd>(matrix: &mut [u32x16<S>]) {
    swap_blocks::<S, 8, 0x00ff_00ff>(matrix);
    swap_blocks::<S, 4, 0x0f0f_0f0f>(matrix);
    swap_blocks::<S, 2, 0x3333_3333>(matrix);
    swap_blocks::<S, 1, 0x5555_5555>(matrix);
}

#[inline(always)]
fn swap_blocks<S: Simd, const SIZE: usize, const MASK: u32>(matrix: &mut [u32x16<S>]) {
    for pair in 0..matrix.len() / 2 {
        let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
        let difference = ((matrix[upper] >> SIZE as u32) ^ matrix[upper + SIZE]) & MASK;
        matrix[upper + SIZE] ^= difference;
        matrix[upper] ^= difference << SIZE as u32;
    }
}
