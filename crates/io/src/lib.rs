//! Reads data files and model files, and writes files atomically.
//!
//! `read` detects the format of a data file from its contents: delimited text, a workbook, Parquet, PLINK 1
//! or VCF. All formats share one type inference, so each gives the same table for the same data. These
//! readers and their dependencies are the default Cargo feature `readers`.

mod atomic_write;
mod model_file;
#[cfg(feature = "readers")]
mod readers;

#[doc(hidden)]
pub use atomic_write::{abort_pending_writes, get_parent_directory};
pub use atomic_write::{write_file, write_file_with};
pub use model_file::{read_model, read_model_from};
#[cfg(feature = "readers")]
#[doc(hidden)]
pub use readers::list_input_files;
#[cfg(feature = "readers")]
pub use readers::{ReadOptions, read, read_from};
