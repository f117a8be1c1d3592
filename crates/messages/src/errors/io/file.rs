//! Errors in opening, identifying and decoding a file of any format.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::interface::{Interface, Message};
use crate::names::OptionName;

/// A file cannot be opened, decompressed or decoded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FileError {
    /// The operating system cannot open the file.
    OpenFailed { path: PathBuf, cause: OsError },
    /// The path is that of a directory.
    IsDirectory { path: PathBuf },
    /// The operating system or a decompressor failed during a read.
    ReadFailed { cause: OsError },
    /// The operating system cannot open or read a model file.
    ModelReadFailed { file_name: String, cause: OsError },
    /// The file ends before its format allows.
    Truncated,
    /// The file is compressed with a `program` other than gzip and zstd.
    UnsupportedCompression { program: &'static str },
    /// The file is in BCF format.
    UnsupportedBcf,
    /// The file is in a genotype format that must first be converted with PLINK.
    UnsupportedGenotypeFormat { format: ConvertibleFormat, path: PathBuf },
    /// The file is binary, and in no known format.
    UnknownBinaryFormat,
    /// The bytes that follow `preceding_text` are invalid in the detected `encoding`.
    InvalidEncoding { encoding: &'static str, preceding_text: String },
    /// A line exceeds `max_bytes`.
    LineTooLong { line: usize, max_bytes: usize },
    /// An option for workbooks is set for a file of another format.
    OptionRequiresWorkbook { option: OptionName },
    /// A variant filter is set for a file that is neither PLINK nor VCF.
    OptionRequiresGenotypes { option: OptionName },
}

/// The contents of an [`io::Error`], which itself can be neither cloned nor compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OsError {
    pub kind: io::ErrorKind,
    /// The operating system's error number, if it was the source of the error.
    pub code: Option<i32>,
    pub message: String,
}

impl From<io::Error> for OsError {
    fn from(error: io::Error) -> Self {
        Self { kind: error.kind(), code: error.raw_os_error(), message: error.to_string() }
    }
}

impl fmt::Display for OsError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// A genotype format that PLINK converts to .bed in one command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConvertibleFormat {
    /// .pgen, .pvar and .psam.
    Plink2,
    /// .ped and .map.
    PlinkText,
    /// .bgen and .sample.
    Bgen,
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::ReadFailed { cause: error.into() },
        }
    }
}

impl Message for FileError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::OpenFailed { path, cause } => format!("cannot open {}: {cause}", path.display()),
            Self::IsDirectory { path } => format!("{} is a directory; expected a file", path.display()),
            Self::ReadFailed { cause } => format!("cannot read the file: {cause}"),
            Self::ModelReadFailed { file_name, cause } => format!("cannot read {file_name}: {cause}"),
            Self::Truncated => "unexpected end of file; the file may be truncated".into(),
            Self::UnsupportedCompression { program } => {
                format!("{program} compression is not supported; decompress the file, or use gzip or zstd")
            }
            Self::UnsupportedBcf => {
                "BCF files are not supported; convert to VCF with: bcftools view -Oz -o out.vcf.gz FILE"
                    .into()
            }
            Self::UnsupportedGenotypeFormat { format, path } => render_conversion_command(*format, path),
            Self::UnknownBinaryFormat => {
                "the file is not text (or is UTF-16 with no byte-order mark), nor a \
                workbook, Parquet, PLINK 1 or VCF file; save it as CSV in UTF-8"
                    .into()
            }
            Self::InvalidEncoding { encoding, preceding_text } => format!(
                "the text is not valid {encoding} after `{}`; save it as UTF-8",
                preceding_text.escape_debug()
            ),
            Self::LineTooLong { line, max_bytes } => format!(
                "line {line} is longer than the limit of {} MB, or opens a quote that is never closed",
                max_bytes / 1_000_000
            ),
            Self::OptionRequiresWorkbook { option } => {
                format!("{} applies only to workbooks", interface.format_option(*option))
            }
            Self::OptionRequiresGenotypes { option } => {
                format!("{} applies only to PLINK and VCF files", interface.format_option(*option))
            }
        }
    }
}

fn render_conversion_command(format: ConvertibleFormat, path: &Path) -> String {
    let stem = path.with_extension("");
    let (stem, path) = (stem.display(), path.display());
    let (format_name, command) = match format {
        ConvertibleFormat::Plink2 => ("PLINK 2", format!("plink2 --pfile {stem} --max-alleles 2")),
        ConvertibleFormat::PlinkText => ("PLINK text", format!("plink --file {stem}")),
        ConvertibleFormat::Bgen => ("BGEN", format!("plink2 --bgen {path} ref-first --sample {stem}.sample")),
    };
    format!("{format_name} files are not supported; convert to .bed with: {command} --make-bed --out {stem}")
}
