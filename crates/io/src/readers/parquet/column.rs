//! Reads one Parquet column across all row groups.

use std::fs::File;

use boolgrow::data::{Column, Values};
use boolgrow::messages::TabularError;
use boolgrow::{Error, Result};
use parquet::basic::Type;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::value::{Value, ValueEncoding, widen_f32};
use crate::readers::column_sink::ColumnSink;
use crate::readers::context::ReadContext;
use crate::readers::error::IntoError;

/// The number of rows that one call of the parquet crate decodes.
const BATCH_ROW_COUNT: usize = 8192;

pub(super) fn convert_parquet_error(error: ParquetError) -> Error {
    TabularError::InvalidParquet { cause: error.to_string() }.into_error()
}

/// A top-level scalar column of a Parquet file.
pub(super) struct LeafColumn<'a> {
    /// The index among the leaves of the schema.
    index: usize,
    name: &'a String,
    physical_type: Type,
    encoding: ValueEncoding,
    row_count: usize,
    context: &'a ReadContext<'a>,
}

impl<'a> LeafColumn<'a> {
    pub fn new(
        index: usize,
        name: &'a String,
        descriptor: &ColumnDescriptor,
        row_count: usize,
        context: &'a ReadContext<'a>,
    ) -> Self {
        let (physical_type, encoding) =
            (descriptor.physical_type(), ValueEncoding::from_descriptor(descriptor));
        Self { index, name, physical_type, encoding, row_count, context }
    }

    /// Reads the column from `file` into `sink`. Numbers bypass text unless they are IDs or labels.
    pub fn read_into(&self, file: &SerializedFileReader<File>, sink: &mut ColumnSink) -> Result<()> {
        let typing = &self.context.typing;
        if !self.is_numeric()
            || matches!(sink, ColumnSink::Ids(_))
            || self.context.options.text.contains(self.name)
        {
            return self.for_each_value(file, |value| sink.push(&value.to_text(), typing));
        }
        let mut numbers = Vec::new();
        self.for_each_value(file, |value| numbers.push(value.to_number()))?;
        for missing_code in typing.iter_missing_numbers() {
            numbers
                .iter_mut()
                .filter(|number| **number == missing_code)
                .for_each(|number| *number = f64::NAN);
        }
        let mut column = Column::from_numbers(self.name, &numbers);
        if self.physical_type == Type::BOOLEAN
            && let Ok(Column { values: Values::Boolean { labels, .. }, .. }) = &mut column
        {
            *labels = [false, true].map(|boolean| boolean.to_string());
        }
        *sink = ColumnSink::Finished(Box::new(column));
        Ok(())
    }

    fn is_numeric(&self) -> bool {
        match self.encoding {
            ValueEncoding::Plain => {
                !matches!(self.physical_type, Type::INT96 | Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY)
            }
            ValueEncoding::Unsigned | ValueEncoding::Decimal { .. } | ValueEncoding::Float16 => true,
            ValueEncoding::Date | ValueEncoding::Timestamp { .. } | ValueEncoding::Opaque => false,
        }
    }

    fn for_each_value(
        &self,
        file: &SerializedFileReader<File>,
        mut consume: impl FnMut(Value),
    ) -> Result<()> {
        let mut value_count = 0;
        for group_index in 0..file.num_row_groups() {
            self.context.observer.check_cancelled()?;
            value_count += (file.get_row_group(group_index))
                .and_then(|group| group.get_column_reader(self.index))
                .and_then(|reader| self.decode_chunk(reader, self.row_count - value_count, &mut consume))
                .map_err(convert_parquet_error)?;
        }
        if value_count < self.row_count {
            let (column, row_count) = (self.name.clone(), self.row_count);
            return Err(TabularError::ParquetColumnTooShort { column, value_count, row_count }.into_error());
        }
        Ok(())
    }

    /// Calls [`read_column_chunk`] with the decoder for the physical type of `reader`.
    fn decode_chunk(
        &self,
        reader: ColumnReader,
        max_count: usize,
        consume: &mut impl FnMut(Value),
    ) -> Result<usize, ParquetError> {
        use ColumnReader::*;
        let encoding = self.encoding;
        match reader {
            BoolColumnReader(reader) => {
                read_column_chunk(reader, max_count, consume, |&raw| Value::Boolean(raw))
            }
            Int32ColumnReader(reader) => read_column_chunk(reader, max_count, consume, |&raw| {
                encoding.decode_integer(raw.into(), i32::BITS)
            }),
            Int64ColumnReader(reader) => read_column_chunk(reader, max_count, consume, |&raw| {
                encoding.decode_integer(raw.into(), i64::BITS)
            }),
            Int96ColumnReader(reader) => {
                read_column_chunk(reader, max_count, consume, |raw| Value::Timestamp(raw.to_seconds()))
            }
            FloatColumnReader(reader) => {
                read_column_chunk(reader, max_count, consume, |&raw| Value::Number(widen_f32(raw)))
            }
            DoubleColumnReader(reader) => {
                read_column_chunk(reader, max_count, consume, |&raw| Value::Number(raw))
            }
            ByteArrayColumnReader(reader) => {
                read_column_chunk(reader, max_count, consume, |raw| encoding.decode_bytes(raw.data()))
            }
            FixedLenByteArrayColumnReader(reader) => {
                read_column_chunk(reader, max_count, consume, |raw| encoding.decode_bytes(raw.data()))
            }
        }
    }
}

/// Passes up to `max_count` values of a column chunk through `decode` to `consume`, and returns their number.
fn read_column_chunk<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    max_count: usize,
    consume: &mut impl FnMut(Value),
    decode: impl Fn(&T::T) -> Value,
) -> Result<usize, ParquetError> {
    let (mut definition_levels, mut raw_values, mut value_count) = (Vec::new(), Vec::new(), 0);
    loop {
        let requested_count = BATCH_ROW_COUNT.min(max_count - value_count);
        let (row_count, ..) =
            reader.read_records(requested_count, Some(&mut definition_levels), None, &mut raw_values)?;
        if row_count == 0 {
            return Ok(value_count);
        }
        // A required column stores no definition levels.
        definition_levels.resize(row_count, 1);
        let mut non_null = raw_values.iter();
        for level in definition_levels.drain(..) {
            consume(if level == 0 { Value::Null } else { non_null.next().map_or(Value::Null, &decode) });
        }
        raw_values.clear();
        value_count += row_count;
    }
}
