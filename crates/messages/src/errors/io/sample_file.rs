//! Errors in joining a phenotype or covariate file by sample ID.

use crate::errors::table::RowLocation;
use crate::format::format_names;
use crate::interface::{Interface, Message};
use crate::names::OptionName;

/// A phenotype or covariate file cannot be joined to the data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SampleFileError {
    /// The data has no sample IDs on which to join the file of `option`.
    DataHasNoIds { option: OptionName },
    /// The file's ID column is empty.
    FileHasNoIds,
    /// The file has only ID columns.
    NoValueColumns,
    /// The file has two rows for one sample.
    DuplicateSampleInFile { id: String, first: RowLocation, second: RowLocation },
    /// Two samples of a PLINK fileset match one row of the file.
    DuplicateSampleInData { id: String },
    /// The file and the data have no ID in common. The fields hold the first few IDs of each.
    NoMatchingSamples { file_ids: Vec<String>, data_ids: Vec<String> },
    /// The file and the data both have the column.
    ColumnNameConflict { column: String },
    /// A phenotype of 0, 1 and 2 may be in PLINK's case-control coding, or may be numeric.
    AmbiguousPhenotypeCoding { column: String },
}

impl Message for SampleFileError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::DataHasNoIds { option } => format!(
                "{} joins by sample ID, but the data has none; name the ID column with {}",
                interface.format_option(*option),
                interface.format_option(OptionName::Id)
            ),
            Self::FileHasNoIds => "the first column has no sample IDs".into(),
            Self::NoValueColumns => "the file has sample IDs, but no column of values".into(),
            Self::DuplicateSampleInFile { id, first, second } => {
                format!("sample `{id}` is on both {first} and {second}; keep one")
            }
            Self::DuplicateSampleInData { id } => {
                format!("the data has two samples `{id}`; identify them by FID and IID")
            }
            Self::NoMatchingSamples { file_ids, data_ids } => format!(
                "no sample matches: the file's first IDs are {}, and the data's are {}",
                format_names(file_ids),
                format_names(data_ids)
            ),
            Self::ColumnNameConflict { column } => {
                format!("the data already has a column `{column}`; rename one")
            }
            Self::AmbiguousPhenotypeCoding { column } => format!(
                "`{column}` has 0, 1 and 2, which PLINK reads as missing, control and case; name the ID column \
                 IID to use that coding, or set {} to keep the numbers",
                interface.format_option(OptionName::Pheno01)
            ),
        }
    }
}
