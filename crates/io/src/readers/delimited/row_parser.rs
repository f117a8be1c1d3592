//! Parses one row with SIMD, separating its digit cells (`0`, `1`, `2`) from its text cells (all others).

use boolgrow::messages::TabularError;
use fearless_simd::{prelude::*, u8x32, u8x64};

use super::delimiter::{Cell, Delimiter, Record};
use crate::readers::header::SAMPLE_ROW_COUNT;

/// The number of digit cells in one vector.
pub(super) const LANE_COUNT: usize = 32;
/// The number of bytes that one bit mask covers.
const MASK_BYTES: usize = 64;
/// The number of characters by which an error identifies a row.
const EXCERPT_LENGTH: usize = 30;

/// The structure that every row must have.
#[derive(Clone, Copy)]
pub(super) struct RowLayout {
    pub delimiter: Delimiter,
    pub column_count: usize,
    /// A row may have up to this many cells, if those after `column_count` are empty.
    pub max_cell_count: usize,
}

impl RowLayout {
    /// The error for a `record` of `text` that does not have this layout.
    #[cold]
    pub fn create_mismatch_error(self, text: &[u8], record: &Record) -> TabularError {
        let (line, column_count, delimiter_name) = (record.line, self.column_count, self.delimiter.name());
        let cell_count = self.delimiter.iter_cells(text, record).count();
        let row = String::from_utf8_lossy(&text[record.start..record.end]);
        let excerpt = row.lines().next().unwrap_or_default().chars().take(EXCERPT_LENGTH).collect();
        if column_count == 1 {
            let searched_row_count = SAMPLE_ROW_COUNT;
            TabularError::DelimiterInSingleColumn {
                line,
                excerpt,
                cell_count,
                delimiter_name,
                searched_row_count,
            }
        } else if cell_count < column_count {
            TabularError::TooFewCells { line, excerpt, cell_count, column_count }
        } else {
            TabularError::TooManyCells { line, excerpt, cell_count, column_count, delimiter_name }
        }
    }
}

/// A cell other than `0`, `1` or `2`. The limit on line length keeps a window under 4 GB, so its offsets
/// fit in 32 bits.
#[derive(Clone, Copy)]
pub(super) struct TextCell {
    pub column: u32,
    pub start: u32,
    pub end: u32,
    pub has_escaped_quotes: bool,
}

/// The state of parsing one row.
pub(super) struct RowParser<'a> {
    /// The whole window. A vector load may extend past the end of the row.
    window: &'a [u8],
    /// The window up to the end of the row.
    row: &'a [u8],
    layout: RowLayout,
    /// The value of each digit cell, and 0 for each text cell.
    digits: &'a mut [u8],
    text_cells: &'a mut Vec<TextCell>,
    /// The column of the next cell.
    column: usize,
    /// The start of the next cell.
    offset: usize,
}

impl<'a> RowParser<'a> {
    /// A parser of `record` that overwrites `digits`, which has [`LANE_COUNT`] bytes of padding after the
    /// last column, and appends to `text_cells`.
    #[inline(always)]
    pub fn new(
        window: &'a [u8],
        record: &Record,
        layout: RowLayout,
        digits: &'a mut [u8],
        text_cells: &'a mut Vec<TextCell>,
    ) -> Self {
        Self {
            window,
            row: &window[..record.end],
            layout,
            digits,
            text_cells,
            column: 0,
            offset: record.start,
        }
    }

    /// Returns false if the row does not have the layout. `is_text_heavy` only selects the fast path.
    #[inline(always)]
    pub fn parse_row<S: Simd>(mut self, simd: S, is_text_heavy: bool) -> bool {
        loop {
            if is_text_heavy {
                while self.parse_plain_cells(simd) {}
            } else {
                while self.parse_digit_run(simd) {}
            }
            let (cell, next_offset) = self.layout.delimiter.parse_cell(self.row, self.offset);
            if self.column < self.layout.column_count {
                self.push_cell(cell);
            } else if cell.is_empty() {
                self.column += 1;
            } else {
                return false;
            }
            match next_offset {
                Some(offset) => self.offset = offset,
                None => {
                    return (self.layout.column_count..=self.layout.max_cell_count).contains(&self.column);
                }
            }
        }
    }

    #[inline(always)]
    fn push_cell(&mut self, cell: Cell) {
        if let [digit @ b'0'..=b'2'] = self.row[cell.start..cell.end] {
            self.digits[self.column] = digit - b'0';
        } else {
            self.digits[self.column] = 0;
            let (column, start, end) = (self.column as u32, cell.start as u32, cell.end as u32);
            self.text_cells.push(TextCell {
                column,
                start,
                end,
                has_escaped_quotes: cell.has_escaped_quotes,
            });
        }
        self.column += 1;
    }

    /// Parses up to [`LANE_COUNT`] consecutive digit cells. Returns whether the run may continue.
    #[inline(always)]
    fn parse_digit_run<S: Simd>(&mut self, simd: S) -> bool {
        let Some(bytes) = self.window.get(self.offset..self.offset + 2 * LANE_COUNT) else { return false };
        let max_run_length =
            self.layout.column_count.saturating_sub(self.column).min((self.row.len() - self.offset) / 2);
        if max_run_length == 0 {
            return false;
        }
        let (first_half, second_half) =
            (u8x32::from_slice(simd, &bytes[..LANE_COUNT]), u8x32::from_slice(simd, &bytes[LANE_COUNT..]));
        let (even_bytes, odd_bytes) = first_half.deinterleave(second_half);
        let digits = even_bytes - b'0';
        let run_length = (digits.simd_le(2) & odd_bytes.simd_eq(self.layout.delimiter.0))
            .to_bitmask()
            .trailing_ones() as usize;
        digits.store_slice(&mut self.digits[self.column..self.column + LANE_COUNT]);
        // A constant step removes the data dependency of the next load on this one.
        if run_length == LANE_COUNT && max_run_length >= LANE_COUNT {
            (self.column, self.offset) = (self.column + LANE_COUNT, self.offset + 2 * LANE_COUNT);
            return true;
        }
        let cell_count = run_length.min(max_run_length);
        (self.column, self.offset) = (self.column + cell_count, self.offset + 2 * cell_count);
        false
    }

    /// Parses the cells that end in the next [`MASK_BYTES`], stopping before one that has padding or any
    /// quote other than an enclosing pair. Returns whether the fast path may continue.
    #[inline(always)]
    fn parse_plain_cells<S: Simd>(&mut self, simd: S) -> bool {
        let (base_offset, delimiter) = (self.offset, self.layout.delimiter);
        let Some(bytes) = self.window.get(base_offset..base_offset + MASK_BYTES) else { return false };
        let bytes = u8x64::from_slice(simd, bytes);
        let mut delimiters =
            bytes.simd_eq(delimiter.0).to_bitmask() & create_low_mask(self.row.len() - base_offset);
        let quotes = bytes.simd_eq(b'"').to_bitmask();
        let whitespace = bytes.simd_le(b' ').to_bitmask() & !delimiters;
        let cell_starts = delimiters << 1 | 1;
        let padding = match delimiter {
            Delimiter::SPACES => whitespace | delimiters & cell_starts,
            _ => whitespace & (cell_starts | delimiters >> 1 | quotes << 1 | quotes >> 1),
        };
        delimiters &= create_low_mask(padding.trailing_zeros() as usize);
        while delimiters != 0 && self.column < self.layout.column_count {
            let (start, end) = (self.offset - base_offset, delimiters.trailing_zeros() as usize);
            let quote_width = (quotes >> start & 1) as usize;
            if quote_width == 1
                && (end < start + 2 || (quotes & create_low_mask(end)) >> start != 1 | 1 << (end - 1 - start))
            {
                return false;
            }
            self.push_cell(Cell {
                start: self.offset + quote_width,
                end: base_offset + end - quote_width,
                has_escaped_quotes: false,
            });
            self.offset = base_offset + end + 1;
            delimiters &= delimiters - 1;
        }
        self.offset > base_offset
    }
}

/// A mask of the lowest `bit_count` bits, saturating at 64.
#[inline(always)]
fn create_low_mask(bit_count: usize) -> u64 {
    u64::MAX.unbounded_shr(64 - bit_count.min(64) as u32)
}
