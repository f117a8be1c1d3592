//! Errors in PLINK 1 and VCF files.

use std::path::PathBuf;

use crate::format::format_quantity;
use crate::interface::{Interface, Message};
use crate::notices::{FilterCount, format_filter_counts};

/// A PLINK or VCF file is malformed. Lines are numbered from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GenotypeFileError {
    /// A .bed file is compressed or comes from a stream, so its .bim and .fam cannot be located.
    BedNotRegularFile,
    /// A file with the extension .bed lacks PLINK's magic number.
    InvalidBedMagic { path: PathBuf },
    /// A .bed file is in the obsolete sample-major mode.
    SampleMajorBed { stem: PathBuf },
    /// The mode byte of a .bed file is neither 0 nor 1.
    UnknownBedMode { mode: u8 },
    /// The size of a .bed file disagrees with its .bim and .fam.
    BedSizeMismatch { actual_bytes: u64, expected_bytes: u64, variant_count: u64, sample_count: usize },
    /// A line of a .bim or .fam file does not have PLINK's six fields.
    InvalidPlinkFieldCount { line: usize, extension: &'static str, field_count: usize },
    /// A .fam file has no lines.
    EmptyFam { path: PathBuf },
    /// A variant's base-pair position is not an integer.
    InvalidPosition { line: usize, position: String },
    /// A VCF file ends before its #CHROM line.
    MissingVcfHeader,
    /// The first line after the metadata of a VCF file is not a tab-separated #CHROM line.
    InvalidVcfHeader { line: usize },
    /// A VCF file has no sample columns.
    VcfHasNoSamples,
    /// A VCF record and the #CHROM line differ in their number of fields.
    InvalidVcfFieldCount { line: usize, field_count: usize, expected_count: usize },
    /// A site has more than `max_allele_count` alternate alleles.
    TooManyAlleles { line: usize, max_allele_count: usize },
    /// A site's FORMAT field does not start with GT.
    MissingGenotypeField { line: usize, format: String },
    /// A call is neither haploid nor diploid, or has an allele above `max_allele_index`.
    InvalidGenotype { line: usize, sample: String, genotype: String, max_allele_index: u16 },
    /// The file has no variants.
    NoVariants,
    /// The filters removed all `variant_count` variants.
    AllVariantsFiltered { variant_count: usize, filter_counts: Vec<FilterCount> },
}

impl Message for GenotypeFileError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::BedNotRegularFile => {
                "a .bed file must be given by its path, uncompressed, in the directory of its .bim and .fam"
                    .into()
            }
            Self::InvalidBedMagic { path } => {
                format!(
                    "{} does not start with the magic number of a PLINK 1 .bed file (6c 1b 01)",
                    path.display()
                )
            }
            Self::SampleMajorBed { stem } => format!(
                "sample-major .bed files are not supported; convert with: plink --bfile {0} --make-bed --out {0}-new",
                stem.display()
            ),
            Self::UnknownBedMode { mode } => {
                format!("the third byte is {mode:02x}; expected 01 in a PLINK 1 .bed file")
            }
            Self::BedSizeMismatch { actual_bytes, expected_bytes, variant_count, sample_count } => format!(
                "the file has {actual_bytes} bytes, but {} in the .bim and {} in the .fam need {expected_bytes}; \
                 it is truncated, or the three files are from different filesets",
                format_quantity(*variant_count, "variant", "variants"),
                format_quantity(*sample_count, "sample", "samples")
            ),
            Self::InvalidPlinkFieldCount { line, extension, field_count } => format!(
                "line {line} has {}; expected 6 in a .{extension} file",
                format_quantity(*field_count, "field", "fields")
            ),
            Self::EmptyFam { path } => format!("{} has no samples", path.display()),
            Self::InvalidPosition { line, position } => {
                format!("line {line}: the position `{position:.40}` is not an integer")
            }
            Self::MissingVcfHeader => "there is no #CHROM line".into(),
            Self::InvalidVcfHeader { line } => {
                format!("line {line}: expected the #CHROM line, with tabs between its fields")
            }
            Self::VcfHasNoSamples => "the file has sites, but no samples and so no genotypes".into(),
            Self::InvalidVcfFieldCount { line, field_count, expected_count } => format!(
                "line {line} has {}, but the #CHROM line has {expected_count}",
                format_quantity(*field_count, "field", "fields")
            ),
            Self::TooManyAlleles { line, max_allele_count } => {
                format!("line {line} has more alternate alleles than the limit of {max_allele_count}")
            }
            Self::MissingGenotypeField { line, format } => format!(
                "line {line}: FORMAT is `{format:.40}`, which does not start with the genotype (GT); dosages \
                 are not supported"
            ),
            Self::InvalidGenotype { line, sample, genotype, max_allele_index } => format!(
                "line {line}: sample `{sample}` has the genotype `{genotype:.40}`; expected one or two alleles \
                 from 0 to {max_allele_index}"
            ),
            Self::NoVariants => "the file has no variants".into(),
            Self::AllVariantsFiltered { variant_count, filter_counts } => format!(
                "none of the file's {} passes the filters: {}",
                format_quantity(*variant_count, "variant", "variants"),
                format_filter_counts(filter_counts, interface)
            ),
        }
    }
}
