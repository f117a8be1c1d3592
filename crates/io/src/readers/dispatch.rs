//! Selects the reader for a source's format.

use boolgrow::Result;
use boolgrow::messages::{FileError, OptionName};

use super::context::{ReadContext, TableParts};
use super::error::IntoError;
use super::options::ReadOptions;
use super::source::{Format, Source};
use super::{delimited, genetic, parquet, workbook};

pub(crate) fn read_table_parts(source: Source, context: &ReadContext) -> Result<TableParts> {
    reject_inapplicable_options(context.options, source.format)?;
    match source.format {
        Format::Text => delimited::read_delimited(source, context),
        Format::Workbook => workbook::read_workbook(source, context),
        Format::Parquet => parquet::read_parquet(source, context),
        Format::Bed => genetic::read_plink(&source, context),
        Format::Vcf => genetic::read_vcf(source, context),
    }
}

fn reject_inapplicable_options(options: &ReadOptions, format: Format) -> Result<()> {
    if options.sheet.is_some() && format != Format::Workbook {
        return Err(FileError::OptionRequiresWorkbook { option: OptionName::Sheet }.into_error());
    }
    let variant_filters = [
        (OptionName::Extract, options.extract.is_some()),
        (OptionName::Maf, options.maf.is_some()),
        (OptionName::Geno, options.geno.is_some()),
    ];
    match variant_filters.into_iter().find(|&(_, is_set)| is_set) {
        Some((option, _)) if !matches!(format, Format::Bed | Format::Vcf) => {
            Err(FileError::OptionRequiresGenotypes { option }.into_error())
        }
        _ => Ok(()),
    }
}
