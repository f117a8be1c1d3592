//! [`IoNotice`] and its messages.

use crate::format::{format_names, format_quantity};
use crate::interface::{Interface, Message};
use crate::names::OptionName;

/// What a reader skipped, filtered or matched.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum IoNotice {
    /// Titles or comments precede the header.
    SkippedLinesAboveHeader { line_count: usize },
    /// Some rows consist only of delimiters.
    SkippedEmptyRows { row_count: usize },
    /// An unnamed column supplies the sample IDs.
    UsedRowNames,
    /// Columns of dates are not predictors.
    IgnoredDateColumns { columns: Vec<String> },
    /// `label_count` labels were merged into more frequent spellings. The other fields give the first.
    MergedLabels { label_count: usize, column: String, original: String, replacement: String },
    /// The workbook has several sheets, and none was requested.
    SelectedSheet { sheet: String, sheet_names: Vec<String> },
    /// A Parquet file has list, map or struct columns.
    SkippedNestedColumns { columns: Vec<String> },
    /// A .bim file marks variants as excluded by a negative position.
    SkippedNegativePositions { variant_count: usize },
    /// A VCF file has calls with one missing allele.
    HalfCallsReadAsMissing { call_count: usize },
    /// The variant filters kept `kept_count` of `variant_count` variants.
    FilteredVariants { kept_count: usize, variant_count: usize, filter_counts: Vec<FilterCount> },
    /// Variants with duplicate IDs are named by ID and alleles.
    QualifiedDuplicateIds { variant_count: usize },
    /// A phenotype has only 0 and 1, which PLINK's coding reads as missing and control.
    PhenotypeHasNoCases { column: String },
    /// A phenotype or covariate file matched `matched_count` of the data's `sample_count` samples.
    MatchedSamples { matched_count: usize, sample_count: usize, unmatched_row_count: usize },
}

/// The number of variants that the filter `option` removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilterCount {
    pub option: OptionName,
    pub removed_count: usize,
}

impl Message for IoNotice {
    fn render(&self, interface: &dyn Interface) -> String {
        let format_variants = |count: &usize| format_quantity(*count, "variant", "variants");
        match self {
            Self::SkippedLinesAboveHeader { line_count } => {
                format!("skipped {} above the header", format_quantity(*line_count, "line", "lines"))
            }
            Self::SkippedEmptyRows { row_count } => {
                format!("skipped {}", format_quantity(*row_count, "empty row", "empty rows"))
            }
            Self::UsedRowNames => "used the unnamed column as row names".into(),
            Self::IgnoredDateColumns { columns } => format!(
                "ignored {} of dates: {}",
                format_quantity(columns.len(), "column", "columns"),
                format_names(columns)
            ),
            Self::MergedLabels { label_count, column, original, replacement } => format!(
                "merged {} into a more frequent spelling, such as `{original:.60}` into `{replacement:.60}` in \
                 `{column}`; {} keeps them distinct",
                format_quantity(*label_count, "label", "labels"),
                interface.format_option(OptionName::Categorical)
            ),
            Self::SelectedSheet { sheet, sheet_names } => format!(
                "read `{sheet}`, of the sheets {}; {} selects another",
                format_names(sheet_names),
                interface.format_option(OptionName::Sheet)
            ),
            Self::SkippedNestedColumns { columns } => format!(
                "skipped {}: {}",
                format_quantity(columns.len(), "nested column", "nested columns"),
                format_names(columns)
            ),
            Self::SkippedNegativePositions { variant_count } => {
                format!("skipped {} with a negative position", format_variants(variant_count))
            }
            Self::HalfCallsReadAsMissing { call_count } => format!(
                "read {} such as `./1` as missing",
                format_quantity(*call_count, "half call", "half calls")
            ),
            Self::FilteredVariants { kept_count, variant_count, filter_counts } => format!(
                "kept {kept_count} of {}: {}",
                format_variants(variant_count),
                format_filter_counts(filter_counts, interface)
            ),
            Self::QualifiedDuplicateIds { variant_count } => {
                format!(
                    "added the alleles to the names of {} with duplicate IDs",
                    format_variants(variant_count)
                )
            }
            Self::PhenotypeHasNoCases { column } => format!(
                "`{column}` has no case, since 0 is missing and 1 is a control; if 1 is a case, set {}",
                interface.format_option(OptionName::Pheno01)
            ),
            Self::MatchedSamples { matched_count, sample_count, unmatched_row_count } => {
                let matched = format!(
                    "matched {matched_count} of {}",
                    format_quantity(*sample_count, "sample", "samples")
                );
                match *unmatched_row_count {
                    0 => matched,
                    count => format!(
                        "{matched}, and skipped {} of other samples",
                        format_quantity(count, "row", "rows")
                    ),
                }
            }
        }
    }
}

pub(crate) fn format_filter_counts(filter_counts: &[FilterCount], interface: &dyn Interface) -> String {
    let format_one = |count: &FilterCount| {
        format!("{} removed {}", interface.format_option(count.option), count.removed_count)
    };
    filter_counts.iter().map(format_one).collect::<Vec<_>>().join(", ")
}
