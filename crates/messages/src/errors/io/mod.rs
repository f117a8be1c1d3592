//! The errors of the file readers.

mod error;
mod file;
mod genotype;
mod sample_file;
mod tabular;

pub use error::IoError;
pub use file::{ConvertibleFormat, FileError, OsError};
pub use genotype::GenotypeFileError;
pub use sample_file::SampleFileError;
pub use tabular::TabularError;
