//! The attributes of a table other than its columns.

use boolgrow_messages::Notice;
use serde::{Deserialize, Serialize};

use crate::lines::Lines;

/// The identifiers of a table's rows. They are not a column, so they are never a predictor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleIds {
    /// The column header of `samples` in output.
    pub name: String,
    /// The ID of each row.
    pub samples: Vec<String>,
    /// PLINK's family ID (`FID`) of each row.
    pub families: Option<Vec<String>>,
}

impl SampleIds {
    fn select_rows(&self, rows: &[u32]) -> Self {
        let select_ids = |ids: &Vec<String>| rows.iter().map(|&row| ids[row as usize].clone()).collect();
        Self {
            name: self.name.clone(),
            samples: select_ids(&self.samples),
            families: self.families.as_ref().map(select_ids),
        }
    }
}

/// The attributes that a reader records for a table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableMetadata {
    /// A description of the file format, such as `comma-separated text`. Empty for an in-memory table.
    pub format: String,
    /// The default response column: the phenotype of a PLINK fileset.
    pub target: Option<String>,
    /// The sample IDs, if the source has any.
    pub ids: Option<SampleIds>,
    /// The source line of each row.
    pub lines: Lines,
    /// What the reader skipped, filtered and matched. Its observer has received the same notices.
    pub notices: Vec<Notice>,
    /// The missing-value tokens, if the user specified any.
    #[serde(rename = "missing_words")]
    pub missing_tokens: Option<Vec<String>>,
}

impl TableMetadata {
    /// The metadata of the rows at the indices `rows`, in that order.
    pub(crate) fn select_rows(&self, rows: &[u32]) -> Self {
        Self {
            format: self.format.clone(),
            target: self.target.clone(),
            ids: self.ids.as_ref().map(|ids| ids.select_rows(rows)),
            lines: self.lines.select_rows(rows),
            notices: self.notices.clone(),
            missing_tokens: self.missing_tokens.clone(),
        }
    }
}
