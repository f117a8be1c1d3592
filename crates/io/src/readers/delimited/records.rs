//! Splits text into records, whose quoted cells may span lines.

use boolgrow::Result;
use boolgrow::messages::TabularError;
use memchr::{memchr_iter, memchr2, memchr3, memrchr};

use super::delimiter::{Cell, Delimiter, Record, find_closing_quote};
use crate::readers::error::IntoError;
use crate::readers::text::TextBuffer;

/// Finds the records in the window of a [`TextBuffer`].
pub(super) struct RecordScanner {
    pub delimiter: Delimiter,
    /// The records that have been found and not yet consumed.
    pub records: Vec<Record>,
    /// The number of rows that consist only of delimiters. They are skipped, as blank lines are.
    pub empty_row_count: usize,
    /// The start of the next record in the window.
    next_offset: usize,
    next_line: usize,
}

/// The line terminator of a record.
struct RecordEnd {
    offset: usize,
    /// A quoted cell was parsed on the way, so the record may contain line feeds.
    may_span_lines: bool,
}

impl RecordScanner {
    pub fn new(delimiter: Delimiter) -> Self {
        Self { delimiter, records: Vec::new(), empty_row_count: 0, next_offset: 0, next_line: 1 }
    }

    /// Discards the consumed text from `buffer`, reads a block, and scans it.
    pub fn advance(&mut self, buffer: &mut TextBuffer) -> Result<()> {
        let consumed_bytes = self.records.first().map_or(self.next_offset, |record| record.start);
        if consumed_bytes > 0 {
            buffer.window.drain(..consumed_bytes);
            self.next_offset -= consumed_bytes;
            for record in &mut self.records {
                (record.start, record.end) = (record.start - consumed_bytes, record.end - consumed_bytes);
            }
        }
        self.read_block(buffer)?;
        self.scan_all(buffer)
    }

    pub fn read_block(&self, buffer: &mut TextBuffer) -> Result<()> {
        buffer.read_block(buffer.window.len() - self.next_offset, self.next_line)
    }

    /// Scans every complete record in the window.
    pub fn scan_all(&mut self, buffer: &TextBuffer) -> Result<()> {
        while self.scan_record(buffer) {}
        if buffer.is_at_end && self.next_offset < buffer.window.len() {
            return Err(TabularError::UnclosedQuote { line: self.next_line }.into_error());
        }
        Ok(())
    }

    /// Scans the next record or blank line. Returns false if the window does not contain all of it.
    pub fn scan_record(&mut self, buffer: &TextBuffer) -> bool {
        let Some(RecordEnd { offset: end, may_span_lines }) = self.find_record_end(buffer) else {
            return false;
        };
        let (window, start) = (&buffer.window[..], self.next_offset);
        let row = &window[start..end];
        let mut record = Record { start, end, line: self.next_line };
        if self.delimiter == Delimiter::SPACES {
            record.end = start + row.trim_ascii_end().len();
        }
        if self.is_empty_row(window, row, &record) {
            self.empty_row_count +=
                usize::from(row.contains(&self.delimiter.0) && self.delimiter != Delimiter::SPACES);
        } else {
            self.records.push(record);
        }
        self.next_offset = window.len().min(end + if window[end..].starts_with(b"\r\n") { 2 } else { 1 });
        self.next_line += 1 + if may_span_lines { memchr_iter(b'\n', row).count() } else { 0 };
        true
    }

    /// Finds the first line terminator after `next_offset` that is outside quotes.
    #[inline(always)]
    fn find_record_end(&self, buffer: &TextBuffer) -> Option<RecordEnd> {
        let (window, start) = (&buffer.window[..], self.next_offset);
        let (mut offset, mut may_span_lines) = (start + find_unquoted_offset(&window[start..]), false);
        let end = loop {
            let is_next_cell_quoted = window.get(offset..offset + 2) == Some(&[self.delimiter.0, b'"']);
            let distance =
                if is_next_cell_quoted { Some(1) } else { memchr3(b'\n', b'\r', b'"', &window[offset..]) };
            match distance.map(|distance| offset + distance) {
                Some(quote_offset) if window[quote_offset] == b'"' => {
                    offset = quote_offset + 1;
                    if is_next_cell_quoted || self.delimiter.is_cell_start(&window[start..quote_offset]) {
                        offset = find_closing_quote(window, quote_offset)?.offset + 1;
                        may_span_lines = true;
                    }
                }
                // A carriage return at the end of the window may be the first half of CRLF.
                Some(end) if end + 1 < window.len() || buffer.is_at_end => break end,
                None if buffer.is_at_end && start < window.len() => break window.len(),
                _ => return None,
            }
        };
        Some(RecordEnd { offset: end, may_span_lines })
    }

    /// Whether every cell of `record` is empty. `row` is its untrimmed text in `window`.
    #[inline(always)]
    fn is_empty_row(&self, window: &[u8], row: &[u8], record: &Record) -> bool {
        // A lone pair of quotes is not skipped: it is a missing cell in a table of one column.
        row.iter().all(|&byte| byte <= b' ' || byte == self.delimiter.0 || byte == b'"')
            && row != b"\"\""
            && self.delimiter.iter_cells(window, record).all(Cell::is_empty)
    }
}

/// An offset in the first line of `text` that is known, without parsing, to be outside quotes.
///
/// A single quote character after a letter or digit cannot open a cell, so any earlier quoted cell has
/// ended by then. This avoids parsing a row in which every label is quoted.
fn find_unquoted_offset(text: &[u8]) -> usize {
    let Some(line_end) = memchr2(b'\n', b'\r', text) else { return 0 };
    match memrchr(b'"', &text[..line_end]) {
        Some(last_quote) if last_quote > 0 && text[last_quote - 1].is_ascii_alphanumeric() => last_quote + 1,
        Some(_) => 0,
        None => line_end,
    }
}
