//! A tile of up to 64 rows, whose digit cells are transposed into one word of each bit plane per column.

use boolgrow::data::Typing;
use boolgrow::{Error, Result};
use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::delimiter::{Cell, Record};
use super::row_parser::{LANE_COUNT, RowLayout, RowParser, TextCell};
use crate::readers::column_sink::ColumnSink;
use crate::readers::error::IntoError;

pub(super) const TILE_ROW_COUNT: usize = 64;
/// The number of rows whose digits are packed into one byte per column and bit plane.
const GROUP_ROW_COUNT: usize = 8;
/// With more than one text cell in this many cells, runs of digits are too short for their fast path.
const TEXT_HEAVY_RATIO: usize = 5;

#[derive(Default)]
pub(super) struct Tile {
    /// For each column, the mask of the rows whose cell is `1`.
    ones: Vec<u64>,
    /// For each column, the mask of the rows whose cell is `2`.
    twos: Vec<u64>,
    /// In row-major order.
    text_cells: Vec<TextCell>,
    /// For each row, the end of its range in `text_cells`.
    row_ends: Vec<usize>,
    /// Scratch space for the digits of one group of rows.
    digits: Vec<u8>,
    /// Whether the previous row had many text cells, which predicts that the next one does.
    is_text_heavy: bool,
}

impl Tile {
    /// Replaces the contents of the tile with `records` of `text`.
    pub fn parse_records(&mut self, text: &[u8], records: &[Record], layout: RowLayout) -> Result<&Self> {
        let padded_column_count = layout.column_count.next_multiple_of(LANE_COUNT);
        let stride = padded_column_count + LANE_COUNT;
        for plane in [&mut self.ones, &mut self.twos] {
            plane.clear();
            plane.resize(padded_column_count, 0);
        }
        self.digits.resize(GROUP_ROW_COUNT * stride, 0);
        self.text_cells.clear();
        self.row_ends.clear();
        dispatch!(Level::new(), simd => {
            for (group_index, group) in records.chunks(GROUP_ROW_COUNT).enumerate() {
                for (record, digits) in group.iter().zip(self.digits.chunks_exact_mut(stride)) {
                    let row_start = self.text_cells.len();
                    let parser = RowParser::new(text, record, layout, digits, &mut self.text_cells);
                    if !parser.parse_row(simd, self.is_text_heavy) {
                        return Err(layout.create_mismatch_error(text, record).into_error());
                    }
                    let text_cell_count = self.text_cells.len() - row_start;
                    self.is_text_heavy = TEXT_HEAVY_RATIO * text_cell_count > layout.column_count;
                    self.row_ends.push(self.text_cells.len());
                }
                let digits = &self.digits[..group.len() * stride];
                pack_digits(simd, digits, stride, GROUP_ROW_COUNT * group_index, &mut self.ones, &mut self.twos);
            }
            Ok::<(), Error>(())
        })?;
        Ok(self)
    }

    /// Appends the tile's cells to `sinks`, the columns from `first_column` on, as the table's rows from
    /// `first_row` on.
    pub fn append_to_columns(
        &self,
        text: &[u8],
        sinks: &mut [ColumnSink],
        first_column: usize,
        first_row: usize,
        typing: &Typing,
    ) {
        let planes = self.ones[first_column..].iter().zip(&self.twos[first_column..]);
        for (sink, (&ones, &twos)) in sinks.iter_mut().zip(planes) {
            sink.push_digits(ones, twos, self.row_ends.len());
        }
        let mut row_start = 0;
        for (row, &row_end) in (first_row..).zip(&self.row_ends) {
            let cells = &self.text_cells[std::mem::replace(&mut row_start, row_end)..row_end];
            // The binary search is skipped if all earlier columns have text cells.
            let first_index = match cells.get(first_column) {
                Some(cell) if cell.column as usize == first_column => first_column,
                _ if first_column == 0 => 0,
                _ => cells.partition_point(|cell| (cell.column as usize) < first_column),
            };
            for cell in &cells[first_index..] {
                let Some(sink) = sinks.get_mut(cell.column as usize - first_column) else { break };
                let (start, end) = (cell.start as usize, cell.end as usize);
                if cell.has_escaped_quotes {
                    let unescaped = Cell { start, end, has_escaped_quotes: true }.to_text(text);
                    sink.set_cell(row, unescaped.as_bytes(), typing);
                } else {
                    sink.set_cell(row, &text[start..end], typing);
                }
            }
        }
    }
}

/// Transposes `digits`, a group of rows of `stride` bytes each, into the bits from `first_bit` up of each
/// column's word in `ones` and `twos`.
#[inline(always)]
fn pack_digits<S: Simd>(
    simd: S,
    digits: &[u8],
    stride: usize,
    first_bit: usize,
    ones: &mut [u64],
    twos: &mut [u64],
) {
    let chunks = ones.as_chunks_mut::<LANE_COUNT>().0.iter_mut().zip(twos.as_chunks_mut::<LANE_COUNT>().0);
    for (chunk_index, (ones, twos)) in chunks.enumerate() {
        let [mut low, mut high] = [u8x32::splat(simd, 0); 2];
        for row in (0..digits.len() / stride).rev() {
            let cells =
                u8x32::from_slice(simd, &digits[row * stride + chunk_index * LANE_COUNT..][..LANE_COUNT]);
            low = low + low + (cells & 1);
            high = high + high + (cells >> 1);
        }
        let (low, high): ([u8; LANE_COUNT], [u8; LANE_COUNT]) = (low.into(), high.into());
        for lane in 0..LANE_COUNT {
            ones[lane] |= u64::from(low[lane]) << first_bit;
        }
        for lane in 0..LANE_COUNT {
            twos[lane] |= u64::from(high[lane]) << first_bit;
        }
    }
}
