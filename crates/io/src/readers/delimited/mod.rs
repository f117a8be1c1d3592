//! Delimited text. Rows are parsed 64 at a time, and the cells `0`, `1` and `2` go directly to bit planes.

mod delimiter;
mod dialect;
mod reader;
mod records;
mod row_parser;
mod tile;

pub(crate) use reader::read_delimited;
