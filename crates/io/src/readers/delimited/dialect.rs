//! Detects the delimiter: the one that splits the largest number of the first rows into equally many cells.

use boolgrow::Result;
use boolgrow::messages::TabularError;

use super::delimiter::{Delimiter, Record};
use super::records::RecordScanner;
use crate::readers::error::IntoError;
use crate::readers::header::{SAMPLE_ROW_COUNT, find_modal_width};
use crate::readers::text::TextBuffer;

const MAX_COLUMN_COUNT: usize = 2_000_000;
/// With long rows, the sample ends after this many bytes and [`MIN_SAMPLE_ROW_COUNT`] rows.
const SAMPLE_BYTES: usize = 8 << 10;
const MIN_SAMPLE_ROW_COUNT: usize = 4;
/// The maximum number of lines above the header that start with `#`.
const MAX_COMMENT_LINE_COUNT: usize = 2_000;

/// How a candidate delimiter splits the sample.
enum DelimiterFit {
    /// No row, or most rows have one cell.
    NoSplit,
    /// One name above values that each contain the candidate, such as a space or a decimal comma.
    SingleColumn,
    /// Several columns. `score` is the number of rows that are consistent with the modal width.
    Columns { score: usize },
}

/// Reads a sample of rows into `buffer`, and returns the delimiter that fits it best.
pub(super) fn detect_delimiter(buffer: &mut TextBuffer) -> Result<Delimiter> {
    // Under a wrong delimiter a quote may never close, so only the comma decides how much is read.
    let mut comma_scanner = RecordScanner::new(Delimiter::COMMA);
    while !scan_sample(&mut comma_scanner, buffer) && !buffer.is_at_end {
        comma_scanner.read_block(buffer)?;
    }
    let sample_end = comma_scanner.records.last().map_or(buffer.window.len(), |record| record.end);
    let (mut best_delimiter, mut best_score) = (Delimiter::COMMA, 0);
    for delimiter in Delimiter::CANDIDATES {
        if memchr::memchr(delimiter.0, &buffer.window[..sample_end]).is_none() {
            continue;
        }
        match evaluate_delimiter(delimiter, buffer)? {
            // The commas are decimal separators, as in a semicolon-separated file.
            DelimiterFit::SingleColumn if delimiter == Delimiter::COMMA && best_score == 0 => {
                (best_delimiter, best_score) = (Delimiter::SEMICOLON, 1);
            }
            DelimiterFit::Columns { score } if score > best_score => {
                (best_delimiter, best_score) = (delimiter, score);
            }
            _ => {}
        }
    }
    Ok(best_delimiter)
}

fn evaluate_delimiter(delimiter: Delimiter, buffer: &TextBuffer) -> Result<DelimiterFit> {
    let mut scanner = RecordScanner::new(delimiter);
    scan_sample(&mut scanner, buffer);
    let (records, text) = (&scanner.records, &buffer.window);
    let widths: Vec<usize> =
        records.iter().map(|record| delimiter.iter_cells(text, record).count()).collect();
    if let Some(index) = widths.iter().position(|&width| width > MAX_COLUMN_COUNT) {
        let line = records[index].line;
        return Err(TabularError::TooManyColumns { line, max_column_count: MAX_COLUMN_COUNT }.into_error());
    }
    // The last comment may be the header.
    let widths = &widths[count_comment_lines(records, text).saturating_sub(1)..];
    let Some(mode) = find_modal_width(widths.iter().copied()).filter(|mode| mode.width > 1) else {
        return Ok(DelimiterFit::NoSplit);
    };
    let is_one_name_over_pairs = widths[0] == 1 && mode.width == 2 && mode.row_count + 1 == widths.len();
    // The first row is a title if the second can be the header.
    if is_one_name_over_pairs && !can_be_header(&records[1], delimiter, text) {
        return Ok(DelimiterFit::SingleColumn);
    }
    // R's header omits the column of row names, and then also counts as consistent.
    let omits_row_name_column = widths[0] + 1 == mode.width && mode.width > 2;
    Ok(DelimiterFit::Columns { score: mode.row_count + usize::from(omits_row_name_column) })
}

/// Whether `record` has no numeric cell. Space-separated words are more likely one value than two names.
fn can_be_header(record: &Record, delimiter: Delimiter, text: &[u8]) -> bool {
    delimiter != Delimiter::SPACES
        && delimiter.parse_row(text, record).iter().all(|cell| cell.parse::<f64>().is_err())
}

/// Scans records until the sample is complete. Returns false if the window ends first.
fn scan_sample(scanner: &mut RecordScanner, buffer: &TextBuffer) -> bool {
    while !is_sample_complete(&scanner.records, &buffer.window) {
        let previous_count = scanner.records.len();
        while scanner.records.len() == previous_count {
            if !scanner.scan_record(buffer) {
                return false;
            }
        }
    }
    true
}

/// The shortest prefix of `records` that suffices to detect the header.
pub(super) fn get_sample<'a>(records: &'a [Record], text: &[u8]) -> &'a [Record] {
    let sample_size = (1..records.len()).find(|&count| is_sample_complete(&records[..count], text));
    &records[..sample_size.unwrap_or(records.len())]
}

fn is_sample_complete(records: &[Record], text: &[u8]) -> bool {
    let rows = &records[count_comment_lines(records, text)..];
    rows.len() >= SAMPLE_ROW_COUNT
        || rows.len() >= MIN_SAMPLE_ROW_COUNT && rows[rows.len() - 1].end - rows[0].start > SAMPLE_BYTES
}

fn count_comment_lines(records: &[Record], text: &[u8]) -> usize {
    records.iter().take(MAX_COMMENT_LINE_COUNT).take_while(|record| text[record.start] == b'#').count()
}
