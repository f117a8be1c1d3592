//! The flags that name a data file and configure its reader.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::Options;
use boolgrow::data::{DecimalSeparator, Table};
use boolgrow_io::ReadOptions;
use clap::Args;

use super::choices::Choices;
use crate::console::Console;

const DECIMAL_SEPARATORS: Choices<DecimalSeparator> = Choices::new(&["point", "comma"]);

/// A data file, with the settings of its reader.
#[derive(Args)]
pub(crate) struct DataFlags {
    /// The data: CSV or TSV (also compressed), Excel, Parquet, PLINK .bed or VCF; - is standard input
    #[arg(value_name = "DATA", help_heading = "Arguments")]
    pub path: PathBuf,
    #[command(flatten)]
    pub reader: ReadFlags,
}

impl DataFlags {
    /// Every file that the reader opens, which no output may replace.
    pub fn list_input_files(&self) -> Vec<PathBuf> {
        boolgrow_io::list_input_files(&self.path, &self.reader.to_options())
    }

    /// Reads the table, with the target, excluded and categorical columns of `options`.
    pub fn read_table(&self, options: &Options, console: &Console) -> Result<Table> {
        let read_options = ReadOptions {
            target: options.target.clone(),
            exclude: options.exclude.clone(),
            text: options.categorical.clone(),
            ..self.reader.to_options()
        };
        Ok(boolgrow_io::read(&self.path, &read_options, console)?)
    }
}

/// The settings of a reader.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct ReadFlags {
    /// The column of sample IDs [default: the row names, or PLINK's FID and IID]
    #[arg(long, value_name = "COL", hide_short_help = true)]
    id: Option<String>,
    /// Missing-value tokens that replace NA, ? and the other defaults; a list of only numbers extends them
    #[arg(
        long,
        value_name = "TOKENS",
        value_delimiter = ',',
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    na: Option<Vec<String>>,
    /// The decimal separator, for a file in which it is ambiguous
    #[arg(long, value_name = "SEPARATOR", value_parser = DECIMAL_SEPARATORS.into_parser(), hide_short_help = true)]
    decimal: Option<DecimalSeparator>,
    /// A workbook's sheet, by name or by number [default: the first that holds a table]
    #[arg(long, hide_short_help = true)]
    sheet: Option<String>,
    /// A phenotype file, joined by sample ID; its first phenotype is the default target
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pheno: Option<PathBuf>,
    /// Phenotypes have 0 for a control and 1 for a case, instead of PLINK's 1 and 2
    #[arg(long = "pheno-01", hide_short_help = true)]
    pheno_01: bool,
    /// A covariate file, joined by sample ID; repeatable. All its columns are used unless --adjust selects some
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    covar: Vec<PathBuf>,
    /// A file that lists the IDs of the variants to keep
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    extract: Option<PathBuf>,
    /// Exclude variants whose minor allele frequency is below this
    #[arg(long, value_name = "FRACTION", hide_short_help = true)]
    maf: Option<f64>,
    /// Exclude variants whose fraction of missing calls is above this
    #[arg(long, value_name = "FRACTION", hide_short_help = true)]
    geno: Option<f64>,
}

impl ReadFlags {
    pub fn to_options(&self) -> ReadOptions {
        ReadOptions {
            id: self.id.clone(),
            na: self.na.clone(),
            decimal: self.decimal,
            sheet: self.sheet.clone(),
            pheno: self.pheno.clone(),
            pheno_01: self.pheno_01,
            covar: self.covar.first().cloned(),
            more_covar: self.covar.iter().skip(1).cloned().collect(),
            extract: self.extract.clone(),
            maf: self.maf,
            geno: self.geno,
            ..ReadOptions::default()
        }
    }
}
