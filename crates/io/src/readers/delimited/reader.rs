//! Streams delimited text into a table, in batches of tiles.

use boolgrow::Result;
use boolgrow::data::{Lines, TableMetadata, Typing};
use boolgrow::messages::{IoNotice, TabularError};

use super::delimiter::{Delimiter, Record};
use super::dialect::{detect_delimiter, get_sample};
use super::records::RecordScanner;
use super::row_parser::RowLayout;
use super::tile::{TILE_ROW_COUNT, Tile};
use crate::readers::context::{MAX_ROW_COUNT, ReadContext, TableParts};
use crate::readers::error::IntoError;
use crate::readers::header::{Header, Row};
use crate::readers::source::Source;
use crate::readers::table_builder::TableBuilder;
use crate::readers::text::TextBuffer;

/// A parallel batch has about this many bytes for each thread, up to [`MAX_BATCH_BYTES`].
const BYTES_PER_THREAD: usize = 512 << 10;
const MAX_BATCH_BYTES: usize = 8 << 20;
/// The maximum number of columns that one task appends to, so that the ends of their buffers stay in cache.
const MAX_STRIP_WIDTH: usize = 256;
/// The estimate of the row count is raised by the reciprocal of this, to make a reallocation unlikely.
const ROW_COUNT_MARGIN_DIVISOR: usize = 32;

pub(crate) fn read_delimited(source: Source, context: &ReadContext) -> Result<TableParts> {
    let mut buffer = TextBuffer::new(source);
    let mut scanner = RecordScanner::new(detect_delimiter(&mut buffer)?);
    scanner.scan_all(&buffer)?;
    while scanner.records.is_empty() && !buffer.is_at_end {
        scanner.advance(&mut buffer)?;
    }
    let mut reader = BatchReader::from_header(&mut scanner, &buffer, context)?;
    let min_batch_bytes = match context.thread_count() {
        1 => 0,
        thread_count => MAX_BATCH_BYTES.min(thread_count * BYTES_PER_THREAD),
    };
    while !buffer.is_at_end {
        let record_count = scanner.records.len() / TILE_ROW_COUNT * TILE_ROW_COUNT;
        if record_count > 0 && buffer.window.len() >= min_batch_bytes {
            reader.read_batch(&buffer.window, &scanner.records[..record_count])?;
            scanner.records.drain(..record_count);
        }
        buffer.report_progress(context)?;
        scanner.advance(&mut buffer)?;
    }
    if !scanner.records.is_empty() {
        reader.read_batch(&buffer.window, &scanner.records)?;
    }
    let BatchReader { mut builder, typing, .. } = reader;
    if scanner.empty_row_count > 0 {
        builder
            .metadata
            .notices
            .push(IoNotice::SkippedEmptyRows { row_count: scanner.empty_row_count }.into());
    }
    builder.finish(&typing, context)
}

/// Appends batches of records to a table.
struct BatchReader<'a> {
    builder: TableBuilder,
    layout: RowLayout,
    /// The context's typing, with the file's decimal separator.
    typing: Typing,
    /// Reused between batches.
    tiles: Vec<Tile>,
    context: &'a ReadContext<'a>,
}

impl<'a> BatchReader<'a> {
    /// Detects the header and the decimal separator, and removes the records before the data from `scanner`.
    fn from_header(
        scanner: &mut RecordScanner,
        buffer: &TextBuffer,
        context: &'a ReadContext<'a>,
    ) -> Result<Self> {
        let delimiter = scanner.delimiter;
        let sample = get_sample(&scanner.records, &buffer.window);
        let rows: Vec<Row> =
            sample.iter().map(|record| delimiter.parse_row(&buffer.window, record)).collect();
        let header = Header::detect(&rows, context)?;
        let layout =
            RowLayout { delimiter, column_count: header.names.len(), max_cell_count: header.max_cell_count };
        let expected_row_count = estimate_row_count(
            &sample[header.first_data_row..],
            buffer.get_uncompressed_size(),
            layout.column_count,
        );
        let mut typing =
            Typing { expects_decimal_comma: delimiter == Delimiter::SEMICOLON, ..context.typing.clone() };
        // A separator between two digits takes at least three bytes.
        let long_cells = rows[header.first_data_row..].iter().flatten().filter(|cell| cell.len() > 2);
        typing.infer_decimal_separator(long_cells.map(|cell| &**cell))?;
        scanner.records.drain(..header.first_data_row);

        let metadata = TableMetadata {
            format: format!("{}-separated text", delimiter.name()),
            lines: Lines::for_text_file(),
            notices: header.notices,
            ..TableMetadata::default()
        };
        let mut builder = TableBuilder::new(header.names, expected_row_count, metadata, context)?;
        builder.header_omits_row_name_column = header.omits_row_name_column;
        Ok(Self { builder, layout, typing, tiles: Vec::new(), context })
    }

    /// Appends `records` of `text`, which are whole tiles or the last rows of the file.
    ///
    /// Parsing is parallel over tiles, and appending over strips of columns, so each column receives its
    /// cells in order on any number of threads.
    fn read_batch(&mut self, text: &[u8], records: &[Record]) -> Result<()> {
        let Self { builder, layout, typing, tiles, context } = self;
        if builder.row_count + records.len() > MAX_ROW_COUNT {
            return Err(TabularError::TooManyRows { max_row_count: MAX_ROW_COUNT }.into_error());
        }
        let (tile_count, strip_width) = match context.thread_count() {
            1 => (1, MAX_STRIP_WIDTH),
            thread_count => (
                records.len().div_ceil(TILE_ROW_COUNT),
                MAX_STRIP_WIDTH.min(layout.column_count.div_ceil(2 * thread_count)),
            ),
        };
        tiles.resize_with(tile_count.max(tiles.len()), Tile::default);
        for records in records.chunks(tile_count * TILE_ROW_COUNT) {
            let tasks = tiles.iter_mut().zip(records.chunks(TILE_ROW_COUNT)).collect();
            let parsed_tiles =
                context.try_map(tasks, |(tile, records)| tile.parse_records(text, records, *layout))?;
            context.try_map(
                builder.sinks.chunks_mut(strip_width).enumerate().collect(),
                |(strip_index, sinks)| {
                    for (tile, first_row) in
                        parsed_tiles.iter().zip((builder.row_count..).step_by(TILE_ROW_COUNT))
                    {
                        tile.append_to_columns(text, sinks, strip_index * strip_width, first_row, typing);
                    }
                    Ok(())
                },
            )?;
            for record in records {
                builder.metadata.lines.record_line(builder.row_count, record.line);
                builder.row_count += 1;
            }
        }
        Ok(())
    }
}

/// Extrapolates from the `sample` records to `file_bytes`, so that most columns are allocated once.
fn estimate_row_count(sample: &[Record], file_bytes: Option<u64>, column_count: usize) -> usize {
    let sample_bytes: usize = sample.iter().map(|record| record.end - record.start + 1).sum();
    let bytes_per_row = (sample_bytes / sample.len().max(1)).max(2 * column_count).max(1);
    let row_count = file_bytes.map_or(0, |file_bytes| file_bytes as usize / bytes_per_row);
    row_count + row_count / ROW_COUNT_MARGIN_DIVISOR
}
