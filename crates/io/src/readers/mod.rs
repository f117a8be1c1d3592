//! The readers of data files.

mod column_sink;
mod context;
mod delimited;
mod dispatch;
mod error;
mod genetic;
mod header;
mod options;
mod parquet;
mod phenotype;
mod read;
mod sample_files;
mod source;
mod table_builder;
mod text;
mod workbook;

pub use options::ReadOptions;
pub use read::{list_input_files, read, read_from};
