//! Splits a record into cells, with RFC 4180 quoting.
//!
//! A quote is special only at the start of a cell, so `5"` needs no escape.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use crate::readers::header::Row;

/// The byte between cells. A space stands for any run of spaces and tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Delimiter(pub u8);

/// The byte range of one row in the window, without its line terminator.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub start: usize,
    pub end: usize,
    /// The line on which the row starts, counted from 1.
    pub line: usize,
}

/// The byte range of one cell in the window, without its padding and enclosing quotes.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub start: usize,
    pub end: usize,
    /// The cell contains doubled quotes, each pair of which stands for one.
    pub has_escaped_quotes: bool,
}

impl Cell {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The cell's contents in `text`, unescaped.
    pub fn to_text(self, text: &[u8]) -> Cow<'_, str> {
        let contents = String::from_utf8_lossy(&text[self.start..self.end]);
        if self.has_escaped_quotes { contents.replace("\"\"", "\"").into() } else { contents }
    }
}

impl Delimiter {
    pub const COMMA: Self = Self(b',');
    pub const SEMICOLON: Self = Self(b';');
    pub const SPACES: Self = Self(b' ');
    /// In order of precedence: an earlier one is less likely to occur inside a cell.
    pub const CANDIDATES: [Self; 5] = [Self(b'\t'), Self::SEMICOLON, Self::COMMA, Self(b'|'), Self::SPACES];

    pub fn name(self) -> &'static str {
        match self.0 {
            b'\t' => "tab",
            b';' => "semicolon",
            b',' => "comma",
            b'|' => "bar",
            _ => "space",
        }
    }

    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || byte == b'\t' && self.0 != b'\t'
    }

    /// Parses the cell at `offset` of a record that ends where `text` does. Also returns the offset of the
    /// next cell, if there is one.
    #[inline(always)]
    pub fn parse_cell(self, text: &[u8], offset: usize) -> (Cell, Option<usize>) {
        let mut start = offset;
        while text.get(start).is_some_and(|&byte| self.is_padding(byte)) {
            start += 1;
        }
        let closing_quote =
            if text.get(start) == Some(&b'"') { find_closing_quote(text, start) } else { None };
        let search_start = closing_quote.map_or(start, |quote| quote.offset + 1);
        let delimiter_distance = match self {
            Self::SPACES => memchr2(b' ', b'\t', &text[search_start..]),
            _ => find_nearby_byte(self.0, &text[search_start..]),
        };
        let mut end = delimiter_distance.map_or(text.len(), |distance| search_start + distance);
        while end > start && text[end - 1] <= b' ' {
            end -= 1;
        }
        let mut cell = Cell { start, end, has_escaped_quotes: false };
        // The quotes enclose the cell only if nothing follows the closing one.
        if let Some(ClosingQuote { offset, has_escaped_quotes }) =
            closing_quote.filter(|_| end == search_start)
        {
            let contents = &text[start + 1..offset];
            let start = offset - contents.trim_ascii_start().len();
            cell = Cell { start, end: start + contents.trim_ascii().len(), has_escaped_quotes };
        }
        (cell, delimiter_distance.map(|distance| search_start + distance + 1))
    }

    pub fn iter_cells<'a>(self, text: &'a [u8], record: &Record) -> impl Iterator<Item = Cell> + use<'a> {
        let (text, mut next_offset) = (&text[..record.end], Some(record.start));
        std::iter::from_fn(move || {
            let cell;
            (cell, next_offset) = self.parse_cell(text, next_offset?);
            Some(cell)
        })
    }

    /// The cells of `record` as text, also trimmed of Unicode whitespace.
    pub fn parse_row<'a>(self, text: &'a [u8], record: &Record) -> Row<'a> {
        let trim_cell =
            |cell: Cow<'a, str>| if cell.trim() == cell { cell } else { cell.trim().to_owned().into() };
        self.iter_cells(text, record).map(|cell| trim_cell(cell.to_text(text))).collect()
    }

    /// Whether the byte after `record_prefix` is the first of a cell.
    #[inline]
    pub fn is_cell_start(self, record_prefix: &[u8]) -> bool {
        let mut preceding = record_prefix.iter().rev();
        match self {
            Self::SPACES => preceding.next().is_none_or(|&byte| self.is_padding(byte)),
            _ => preceding.find(|&&byte| !self.is_padding(byte)).is_none_or(|&byte| byte == self.0),
        }
    }
}

/// The end of a quoted cell.
#[derive(Clone, Copy)]
pub(super) struct ClosingQuote {
    pub offset: usize,
    /// There are doubled quotes between the opening and the closing one.
    has_escaped_quotes: bool,
}

/// Finds the quote that closes the one at `opening_offset` in `text`.
#[inline]
pub(super) fn find_closing_quote(text: &[u8], opening_offset: usize) -> Option<ClosingQuote> {
    let (mut offset, mut has_escaped_quotes) = (opening_offset + 1, false);
    loop {
        offset += find_nearby_byte(b'"', &text[offset..])?;
        if text.get(offset + 1) != Some(&b'"') {
            return Some(ClosingQuote { offset, has_escaped_quotes });
        }
        (offset, has_escaped_quotes) = (offset + 2, true);
    }
}

/// Like `memchr`, with a SWAR fast path for the usual case that `needle` is among the first eight bytes.
#[inline(always)]
fn find_nearby_byte(needle: u8, haystack: &[u8]) -> Option<usize> {
    const LOW_BITS: u64 = u64::MAX / 255;
    let differences = haystack
        .first_chunk()
        .map_or(u64::MAX, |&chunk| u64::from_le_bytes(chunk) ^ (LOW_BITS * u64::from(needle)));
    match differences.wrapping_sub(LOW_BITS) & !differences & LOW_BITS << 7 {
        0 => memchr(needle, haystack),
        zero_byte_mask => Some(zero_byte_mask.trailing_zeros() as usize / 8),
    }
}
