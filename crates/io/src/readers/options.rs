//! The options of the readers.

use std::path::PathBuf;

use boolgrow::Result;
use boolgrow::data::{ColumnType, DecimalSeparator, Response};
use boolgrow::messages::{Interval, OptionError, OptionName};
use boolgrow::model::Model;
use serde::{Deserialize, Serialize};

const MINOR_ALLELE_FREQUENCY_RANGE: Interval = Interval::Closed { min: 0.0, max: 0.5 };

/// The options of [`read`](crate::read()). The defaults read every column of most files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The columns to read. A name that is not in the file is ignored. Default: all.
    pub only: Option<Vec<String>>,
    /// Columns that the caller will not use. One that fails to parse is returned with every cell missing.
    pub exclude: Vec<String>,
    /// Columns whose cells are read as labels, even if they parse as numbers, Booleans or dates.
    pub text: Vec<String>,
    /// Missing-value tokens. They replace the default tokens, unless all are numbers, which extend them.
    pub na: Option<Vec<String>>,
    /// The decimal separator. Default: inferred, with an error if it is ambiguous.
    pub decimal: Option<DecimalSeparator>,
    /// A workbook's sheet, by name or by number from 1. Default: the first that holds a table.
    pub sheet: Option<String>,
    /// The column of sample IDs. Default: the row names, or PLINK's `FID` and `IID`.
    pub id: Option<String>,
    /// The response, which is read with PLINK's coding if it is in the `pheno` file. Default: that
    /// file's first column.
    pub target: Option<String>,
    /// A phenotype file, joined by sample ID.
    pub pheno: Option<PathBuf>,
    /// A covariate file, joined by sample ID.
    pub covar: Option<PathBuf>,
    /// Additional covariate files.
    pub more_covar: Vec<PathBuf>,
    /// Phenotypes have 0 for a control and 1 for a case, instead of PLINK's 1 and 2.
    pub pheno_01: bool,
    /// A file that lists the IDs of the variants to keep.
    pub extract: Option<PathBuf>,
    /// The minimum minor allele frequency of a variant.
    pub maf: Option<f64>,
    /// The maximum fraction of missing calls in a variant.
    pub geno: Option<f64>,
    /// The number of threads. Default: one per core. The table does not depend on it.
    pub threads: Option<usize>,
}

impl ReadOptions {
    /// These options, restricted to the columns that `model` requires. Its text columns are read as
    /// labels, and its missing-value tokens apply unless `na` is set.
    pub fn for_model(mut self, model: &Model) -> Self {
        self.na = self.na.or_else(|| model.missing_tokens().map(<[String]>::to_vec));
        let selected_names = self.only.get_or_insert_default();
        for column in model.get_required_columns() {
            selected_names.push(column.name.clone());
            if matches!(column.column_type, ColumnType::Text { .. }) {
                self.text.push(column.name.clone());
            }
        }
        self
    }

    /// These options, extended to the target, time and weight columns of `response`.
    pub fn with_response(mut self, response: &Response) -> Self {
        let names = [&response.target].into_iter().chain(&response.time).chain(&response.weights);
        if let Some(selected_names) = &mut self.only {
            selected_names.extend(names.cloned());
        }
        self.text.extend((!response.labels.is_empty()).then(|| response.target.clone()));
        self
    }

    pub(crate) fn iter_covariate_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.covar.iter().chain(&self.more_covar)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        OptionError::check_interval(OptionName::Maf, self.maf, MINOR_ALLELE_FREQUENCY_RANGE)?;
        OptionError::check_interval(OptionName::Geno, self.geno, Interval::ClosedUnit)?;
        Ok(())
    }
}
