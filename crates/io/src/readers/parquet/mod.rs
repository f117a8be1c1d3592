//! Parquet files, read one column at a time. Unselected columns are never decoded.

mod column;
mod reader;
mod value;

pub(crate) use reader::read_parquet;
