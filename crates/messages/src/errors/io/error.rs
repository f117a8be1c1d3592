//! [`IoError`], which groups the errors of the readers.

use super::file::{FileError, OsError};
use super::genotype::GenotypeFileError;
use super::sample_file::SampleFileError;
use super::tabular::TabularError;
use crate::interface::{Categorized, ErrorKind, Interface, Message};

/// A file cannot be read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum IoError {
    /// A file cannot be opened, decompressed or decoded.
    File(FileError),
    /// Delimited text, a workbook or a Parquet file is malformed.
    Tabular(TabularError),
    /// A PLINK or VCF file is malformed.
    Genotype(GenotypeFileError),
    /// A phenotype or covariate file cannot be joined to the data.
    SampleFile(SampleFileError),
}

impl IoError {
    /// The underlying error, if opening or reading the file failed.
    pub fn get_os_error(&self) -> Option<&OsError> {
        match self {
            Self::File(
                FileError::OpenFailed { cause, .. }
                | FileError::ReadFailed { cause }
                | FileError::ModelReadFailed { cause, .. },
            ) => Some(cause),
            _ => None,
        }
    }
}

impl Message for IoError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::File(error) => error.render(interface),
            Self::Tabular(error) => error.render(interface),
            Self::Genotype(error) => error.render(interface),
            Self::SampleFile(error) => error.render(interface),
        }
    }
}

impl Categorized for IoError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::File(
                FileError::OptionRequiresWorkbook { .. } | FileError::OptionRequiresGenotypes { .. },
            )
            | Self::Tabular(TabularError::UnknownSheet { .. })
            | Self::SampleFile(SampleFileError::DataHasNoIds { .. }) => ErrorKind::Options,
            _ => ErrorKind::Data,
        }
    }
}

impl_from_variants!(IoError {
    File(FileError),
    Tabular(TabularError),
    Genotype(GenotypeFileError),
    SampleFile(SampleFileError),
});
