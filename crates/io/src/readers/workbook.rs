//! Reads one sheet of an Excel or OpenDocument workbook.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::ops::Range;

use boolgrow::Result;
use boolgrow::data::{DecimalSeparator, TableMetadata, Typing};
use boolgrow::messages::{IoNotice, TabularError};
use calamine::{Data, DataType, Reader, SheetType, SheetVisible, Sheets};

use super::context::{ReadContext, TableParts};
use super::error::{IntoError, convert_read_error};
use super::header::{Header, Row, SAMPLE_ROW_COUNT};
use super::source::Source;
use super::table_builder::TableBuilder;

/// A workbook is loaded into memory whole. Excel cannot open a larger one either.
const MAX_WORKBOOK_BYTES: u64 = 1 << 30;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// A non-empty cell, with its row and column counted from 0.
struct PositionedCell {
    row: u32,
    column: u32,
    value: Data,
}

/// A sheet in sparse form, so that one distant cell does not allocate the range up to it.
struct Sheet {
    name: String,
    /// In row-major order.
    cells: Vec<PositionedCell>,
    /// From the first non-empty column to the last.
    column_range: Range<usize>,
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: &str) -> Result<Self, TabularError> {
        let cells = read_cells(workbook, name)
            .map_err(|error| TabularError::InvalidSheet { sheet: name.into(), cause: error.to_string() })?;
        let columns = cells.iter().map(|cell| cell.column as usize);
        let column_range = columns.clone().min().unwrap_or(0)..columns.max().map_or(0, |last| last + 1);
        Ok(Self { name: name.into(), cells, column_range })
    }

    /// The cells of each non-empty row.
    fn iter_rows(&self) -> impl Iterator<Item = &[PositionedCell]> + Clone {
        self.cells.chunk_by(|left, right| left.row == right.row)
    }

    /// Whether the sheet has at least two rows and two columns. A single column more often holds notes
    /// than data.
    fn is_table(&self) -> bool {
        self.column_range.len() > 1 && self.iter_rows().nth(1).is_some()
    }

    /// The dense row of text for the `cells` of one row.
    fn format_row<'a>(&self, cells: &'a [PositionedCell], typing: &Typing) -> Row<'a> {
        let mut row = vec![Cow::Borrowed(""); self.column_range.len()];
        for cell in cells {
            row[cell.column as usize - self.column_range.start] = format_cell(&cell.value, typing);
        }
        row
    }
}

pub(crate) fn read_workbook(mut source: Source, context: &ReadContext) -> Result<TableParts> {
    let mut bytes = Vec::new();
    source
        .stream
        .by_ref()
        .take(MAX_WORKBOOK_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(convert_read_error)?;
    if bytes.len() as u64 > MAX_WORKBOOK_BYTES {
        return Err(TabularError::WorkbookTooLarge { max_bytes: MAX_WORKBOOK_BYTES }.into_error());
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..]))
        .map_err(|_| TabularError::InvalidWorkbook.into_error())?;
    let sheet = match &context.options.sheet {
        Some(requested) => read_requested_sheet(&mut workbook, requested),
        None => read_default_sheet(&mut workbook),
    };
    let sheet = sheet.map_err(IntoError::into_error)?;
    let format = format!("sheet `{}` of a workbook", sheet.name);
    let mut metadata = TableMetadata { format, ..TableMetadata::default() };
    let sheet_names = workbook.sheet_names();
    if context.options.sheet.is_none() && sheet_names.len() > 1 {
        metadata.notices.push(IoNotice::SelectedSheet { sheet: sheet.name.clone(), sheet_names }.into());
    }
    convert_sheet(&sheet, metadata, context)
}

fn convert_sheet(sheet: &Sheet, mut metadata: TableMetadata, context: &ReadContext) -> Result<TableParts> {
    let mut typing = context.typing.clone();
    let sampled_cells = sheet.iter_rows().take(SAMPLE_ROW_COUNT).flatten();
    typing.infer_decimal_separator(sampled_cells.filter_map(|cell| cell.value.get_string()))?;
    let numbered_rows = sheet
        .iter_rows()
        .map(|cells| (cells[0].row as usize + 1, sheet.format_row(cells, &typing)))
        .filter(|(_, row)| row.iter().any(|cell| !cell.is_empty()));
    let sample: Vec<Row> = numbered_rows.clone().take(SAMPLE_ROW_COUNT).map(|(_, row)| row).collect();
    let mut header = Header::detect(&sample, context)?;
    header.names.resize(sheet.column_range.len(), String::new());
    metadata.notices.append(&mut header.notices);
    let mut builder = TableBuilder::new(header.names, sheet.iter_rows().count(), metadata, context)?;
    for (row_number, row) in numbered_rows.skip(header.first_data_row) {
        context.observer.check_cancelled()?;
        builder.sinks.iter_mut().zip(&row).for_each(|(sink, cell)| sink.push(cell.as_bytes(), &typing));
        builder.metadata.lines.record_line(builder.row_count, row_number);
        builder.row_count += 1;
    }
    builder.finish(&typing, context)
}

/// Reads the sheet whose name, or else whose number from 1, is `requested`.
fn read_requested_sheet(workbook: &mut Workbook, requested: &str) -> Result<Sheet, TabularError> {
    let sheet_names = workbook.sheet_names();
    let find_by_number = || sheet_names.get(requested.parse::<usize>().ok()?.checked_sub(1)?);
    let Some(name) = sheet_names.iter().find(|name| *name == requested).or_else(find_by_number) else {
        return Err(TabularError::UnknownSheet { sheet: requested.into(), sheet_names });
    };
    let sheet = Sheet::read(workbook, name)?;
    if sheet.cells.is_empty() { Err(TabularError::EmptySheet { sheet: sheet.name }) } else { Ok(sheet) }
}

/// Reads the first visible worksheet that is a table, or else the first that is not empty.
fn read_default_sheet(workbook: &mut Workbook) -> Result<Sheet, TabularError> {
    let mut first_nonempty = None;
    let candidates = workbook.sheets_metadata().to_vec();
    for candidate in candidates {
        if candidate.visible != SheetVisible::Visible || candidate.typ != SheetType::WorkSheet {
            continue;
        }
        let sheet = Sheet::read(workbook, &candidate.name)?;
        if sheet.is_table() {
            return Ok(sheet);
        }
        if first_nonempty.is_none() && !sheet.cells.is_empty() {
            first_nonempty = Some(sheet);
        }
    }
    first_nonempty.ok_or(TabularError::EmptyWorkbook)
}

/// The non-empty cells of a sheet in row-major order. Only .xlsx can be read without a dense range.
fn read_cells(workbook: &mut Workbook, sheet_name: &str) -> Result<Vec<PositionedCell>, calamine::Error> {
    let mut cells = Vec::new();
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(sheet_name)?;
        while let Some(cell) = reader.next_cell()? {
            let ((row, column), value) = (cell.get_position(), Data::from(cell.get_value().clone()));
            cells.extend((!value.is_empty()).then_some(PositionedCell { row, column, value }));
        }
        cells.sort_by_key(|cell| (cell.row, cell.column));
    } else {
        let range = workbook.worksheet_range(sheet_name)?;
        let (first_row, first_column) = range.start().unwrap_or_default();
        cells.extend(range.used_cells().map(|(row, column, value)| PositionedCell {
            row: first_row + row as u32,
            column: first_column + column as u32,
            value: value.clone(),
        }));
    }
    Ok(cells)
}

/// The text of `value` as in a CSV export of the sheet, but at full precision.
fn format_cell<'a>(value: &'a Data, typing: &Typing) -> Cow<'a, str> {
    let format_number = |number: f64| match typing.decimal_separator {
        Some(DecimalSeparator::Comma) => number.to_string().replace('.', ",").into(),
        _ => number.to_string().into(),
    };
    match value {
        Data::Empty => "".into(),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text.trim().into(),
        Data::Bool(boolean) => if *boolean { "TRUE" } else { "FALSE" }.into(),
        Data::Int(integer) => integer.to_string().into(),
        Data::Float(number) => format_number(*number),
        Data::DateTime(duration) if duration.is_duration() => format_number(duration.as_f64()),
        Data::DateTime(timestamp) => match timestamp.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}").into(),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").into()
            }
        },
        Data::Error(error) => error.to_string().into(),
    }
}
