//! Opens a Parquet file, and distributes its columns among threads.

use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use boolgrow::data::TableMetadata;
use boolgrow::messages::{IoNotice, TabularError};
use boolgrow::{Notice, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::column::{LeafColumn, convert_parquet_error};
use crate::readers::column_sink::ColumnSink;
use crate::readers::context::{MAX_ROW_COUNT, ReadContext, TableParts};
use crate::readers::error::{IntoError, convert_read_error};
use crate::readers::source::Source;
use crate::readers::table_builder::TableBuilder;

pub(crate) fn read_parquet(mut source: Source, context: &ReadContext) -> Result<TableParts> {
    // Parquet's metadata is in a footer, so a stream must first be spooled to a seekable file.
    let mut spool_file = None;
    let path = match source.path.take() {
        Some(path) => path,
        None => {
            let file = spool_file.insert(tempfile::NamedTempFile::new().map_err(convert_read_error)?);
            io::copy(&mut source.stream, file).map_err(convert_read_error)?;
            file.path().to_owned()
        }
    };
    // The parquet crate panics on some corrupt files.
    catch_unwind(AssertUnwindSafe(|| read_file(&path, context)))
        .unwrap_or_else(|_| Err(TabularError::InvalidParquetPage.into_error()))
}

fn open_file(path: &Path) -> Result<SerializedFileReader<File>> {
    SerializedFileReader::new(File::open(path).map_err(convert_read_error)?).map_err(convert_parquet_error)
}

fn read_file(path: &Path, context: &ReadContext) -> Result<TableParts> {
    let file = open_file(path)?;
    let file_metadata = file.metadata().file_metadata();
    let row_count = usize::try_from(file_metadata.num_rows())
        .ok()
        .filter(|&count| count <= MAX_ROW_COUNT)
        .ok_or_else(|| TabularError::TooManyRows { max_row_count: MAX_ROW_COUNT }.into_error())?;
    let descriptors = file_metadata.schema_descr().columns();
    let flat_indices: Vec<usize> =
        (0..descriptors.len()).filter(|&index| is_flat(&descriptors[index])).collect();
    let mut metadata = TableMetadata { format: "Parquet".into(), ..TableMetadata::default() };
    metadata.notices.extend(create_nested_column_notice(descriptors));
    let names = flat_indices.iter().map(|&index| descriptors[index].name().trim().to_owned()).collect();
    let mut builder = TableBuilder::new(names, 0, metadata, context)?;
    builder.row_count = row_count;

    let mut selected: Vec<_> = (flat_indices.into_iter().zip(&builder.names).zip(&mut builder.sinks))
        .filter(|(_, sink)| !matches!(sink, ColumnSink::Skip))
        .map(|((index, name), sink)| {
            (LeafColumn::new(index, name, &descriptors[index], row_count, context), sink)
        })
        .collect();
    let columns_per_task = selected.len().div_ceil(context.thread_count()).max(1);
    context.try_map(
        selected.chunks_mut(columns_per_task).enumerate().collect(),
        |(task_index, columns)| {
            // Cloned file handles share one seek position, so each task after the first reopens the file.
            let reopened_file = if task_index == 0 { None } else { Some(open_file(path)?) };
            let column_count = columns.len() as u64;
            for (completed_count, (column, sink)) in (0..).zip(columns) {
                if task_index == 0 {
                    context.report_progress(completed_count, column_count)?;
                }
                column.read_into(reopened_file.as_ref().unwrap_or(&file), sink)?;
            }
            Ok(())
        },
    )?;
    builder.finish(&context.typing, context)
}

/// Whether a leaf column is a top-level scalar, as opposed to part of a list, map or struct.
fn is_flat(descriptor: &ColumnDescriptor) -> bool {
    descriptor.path().parts().len() == 1 && descriptor.max_rep_level() == 0
}

fn create_nested_column_notice(descriptors: &[ColumnDescPtr]) -> Option<Notice> {
    let nested = descriptors.iter().filter(|descriptor| !is_flat(descriptor));
    let mut columns: Vec<String> =
        nested.filter_map(|descriptor| descriptor.path().parts().first().cloned()).collect();
    columns.dedup();
    (!columns.is_empty()).then(|| IoNotice::SkippedNestedColumns { columns }.into())
}
