//! A sliding window of UTF-8 text over a source, with detection of the source's encoding.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use boolgrow::Result;
use boolgrow::messages::FileError;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult};

use super::context::ReadContext;
use super::error::{IntoError, convert_read_error};
use super::source::Source;

/// The size of one read. A block stays in the CPU cache until it is parsed.
pub(crate) const BLOCK_BYTES: usize = 64 << 10;
/// Enough for a VCF record of a million samples with their read depths.
const MAX_LINE_BYTES: usize = 60_000_000;
/// Encoding detection is slow, so it sees only this many bytes.
const ENCODING_SAMPLE_BYTES: usize = 16 << 10;
/// The ASCII bytes that the detector sees before the first non-ASCII byte of a line.
const ENCODING_CONTEXT_BYTES: usize = 64;
/// A NUL among this many bytes of the first line marks a binary file.
const BINARY_SAMPLE_BYTES: usize = 512;
/// The length of the text that an error shows before an invalid byte sequence.
const ERROR_CONTEXT_BYTES: usize = 30;

/// A line that is not blank, without trailing whitespace.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'a str,
}

pub(crate) struct TextBuffer<'a> {
    source: Source<'a>,
    /// The text that has been read and not yet consumed.
    pub window: Vec<u8>,
    /// Whether the source is exhausted.
    pub is_at_end: bool,
    /// `None` while all input has been ASCII, which needs no decoding.
    decoder: Option<Decoder>,
    bytes_read: u64,
}

impl<'a> TextBuffer<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, window: Vec::new(), is_at_end: false, decoder: None, bytes_read: 0 }
    }

    /// The size of the whole text in bytes, if it is known.
    pub fn get_uncompressed_size(&self) -> Option<u64> {
        self.source.size.filter(|_| self.source.compressed_bytes_read.is_none())
    }

    pub fn report_progress(&self, context: &ReadContext) -> Result<()> {
        let compressed_bytes_read =
            self.source.compressed_bytes_read.as_ref().map(|count| count.load(Relaxed));
        context
            .report_progress(compressed_bytes_read.unwrap_or(self.bytes_read), self.source.size.unwrap_or(0))
    }

    /// Appends a block to the window, whose last `partial_line_bytes` are the start of line number `line`.
    ///
    /// A partial line longer than a block doubles with each call, so that the repeated searches for its
    /// end take linear time in total.
    pub fn read_block(&mut self, partial_line_bytes: usize, line: usize) -> Result<()> {
        if partial_line_bytes > MAX_LINE_BYTES {
            return Err(FileError::LineTooLong { line, max_bytes: MAX_LINE_BYTES }.into_error());
        }
        let block_start = self.window.len();
        let requested_bytes = partial_line_bytes.min(MAX_LINE_BYTES - partial_line_bytes).max(BLOCK_BYTES);
        let is_first_block = self.bytes_read == 0;
        self.window.reserve(requested_bytes);
        let mut block = self.source.stream.by_ref().take(requested_bytes as u64);
        let received_bytes = block.read_to_end(&mut self.window).map_err(convert_read_error)?;
        self.is_at_end = received_bytes < requested_bytes;
        self.bytes_read += received_bytes as u64;
        if self.decoder.is_some() || !self.window[block_start..].is_ascii() {
            self.decode_tail(block_start).map_err(IntoError::into_error)?;
        }
        if is_first_block && is_binary(&self.window) {
            return Err(FileError::UnknownBinaryFormat.into_error());
        }
        Ok(())
    }

    /// Converts the window from offset `start` on to UTF-8.
    fn decode_tail(&mut self, start: usize) -> Result<(), FileError> {
        let encoded = self.window.split_off(start);
        let decoder = self.decoder.get_or_insert_with(|| create_decoder(&encoded));
        self.window.resize(start + decoder.max_utf8_buffer_length(encoded.len()).unwrap_or(0), 0);
        let (result, _, written_bytes) =
            decoder.decode_to_utf8_without_replacement(&encoded, &mut self.window[start..], self.is_at_end);
        self.window.truncate(start + written_bytes);
        match result {
            DecoderResult::InputEmpty => Ok(()),
            _ if encoded.contains(&0) => Err(FileError::UnknownBinaryFormat),
            _ => {
                let preceding_bytes = &self.window[self.window.len().saturating_sub(ERROR_CONTEXT_BYTES)..];
                let preceding_text = String::from_utf8_lossy(preceding_bytes).into_owned();
                Err(FileError::InvalidEncoding { encoding: decoder.encoding().name(), preceding_text })
            }
        }
    }

    /// Calls `process_batch` with all remaining lines, in batches of about `batch_bytes`.
    pub fn for_each_line_batch(
        mut self,
        batch_bytes: usize,
        context: &ReadContext,
        mut process_batch: impl FnMut(Vec<Line>) -> Result<()>,
    ) -> Result<()> {
        // The first `complete_bytes` of the window are complete lines.
        let (mut line_number, mut complete_bytes) = (1, 0);
        while !self.is_at_end {
            self.read_block(self.window.len() - complete_bytes, line_number)?;
            if self.is_at_end {
                complete_bytes = self.window.len();
            } else if let Some(offset) = memchr::memrchr(b'\n', &self.window[complete_bytes..]) {
                complete_bytes += offset + 1;
            }
            if complete_bytes >= batch_bytes || self.is_at_end {
                let batch = str::from_utf8(&self.window[..complete_bytes])
                    .map_err(|error| convert_read_error(io::Error::other(error)))?;
                let mut lines = Vec::new();
                for text in batch.lines().flat_map(|line| line.split('\r')).map(str::trim_ascii_end) {
                    lines.extend((!text.is_empty()).then_some(Line { number: line_number, text }));
                    line_number += 1;
                }
                process_batch(lines)?;
                self.window.drain(..std::mem::take(&mut complete_bytes));
                self.report_progress(context)?;
            }
        }
        Ok(())
    }
}

fn is_binary(first_block: &[u8]) -> bool {
    first_block.iter().take(BINARY_SAMPLE_BYTES).take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0)
}

/// A decoder for the encoding that the non-ASCII lines of `bytes` suggest. A byte-order mark overrides it.
fn create_decoder(bytes: &[u8]) -> Decoder {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut remaining_bytes = ENCODING_SAMPLE_BYTES;
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        let first_non_ascii = line.iter().position(|byte| !byte.is_ascii()).unwrap_or(0);
        let sample = &line[first_non_ascii.saturating_sub(ENCODING_CONTEXT_BYTES)..];
        detector.feed(&sample[..sample.len().min(remaining_bytes)], false);
        remaining_bytes = remaining_bytes.saturating_sub(sample.len());
    }
    detector.guess(None, Utf8Detection::Allow).new_decoder()
}

/// Calls `process_line` with the number and the whitespace-separated fields of each line of the file at
/// `path`, such as a .bim file. Errors name the file.
pub(crate) fn for_each_line(
    path: &Path,
    context: &ReadContext,
    mut process_line: impl FnMut(usize, &[&str]) -> Result<()>,
) -> Result<()> {
    let source = Source::open(path)?;
    let file_name = source.name.clone();
    let result = TextBuffer::new(source).for_each_line_batch(BLOCK_BYTES, context, |lines| {
        let mut fields = Vec::new();
        for line in lines {
            fields.clear();
            fields.extend(line.text.split_ascii_whitespace());
            process_line(line.number, &fields)?;
        }
        Ok(())
    });
    result.map_err(|error| error.in_file(&file_name))
}
