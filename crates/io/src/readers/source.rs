//! Opens a file or stream, decompresses it, and detects its format from its magic number.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use boolgrow::Result;
use boolgrow::messages::{ConvertibleFormat, FileError, GenotypeFileError};

use super::error::IntoError;

/// The file size from which parallel reading saves more time than a thread pool takes to start.
const MIN_PARALLEL_BYTES: u64 = 2 << 20;
/// The assumed ratio of uncompressed to compressed size.
const COMPRESSION_RATIO: u64 = 8;
/// The number of leading bytes from which the format is detected.
const PREFIX_BYTES: usize = 32;
const UTF8_BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Workbook,
    Parquet,
    Bed,
    Vcf,
}

type Stream<'a> = Box<dyn Read + Send + 'a>;

/// An open input of a known format.
pub(crate) struct Source<'a> {
    /// The file's name in messages.
    pub name: String,
    pub format: Format,
    /// The decompressed bytes, from offset 0.
    pub stream: Stream<'a>,
    /// The path, if it is that of an uncompressed regular file, which can be reopened.
    pub path: Option<PathBuf>,
    /// The size on disk in bytes, if it is known.
    pub size: Option<u64>,
    /// For a compressed input, the number of bytes that the decompressor has consumed.
    pub compressed_bytes_read: Option<Arc<AtomicU64>>,
}

impl<'a> Source<'a> {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_stream(io::stdin(), "standard input");
        }
        let name = path.display().to_string();
        reject_unsupported_extension(path).map_err(|error| error.into_error().in_file(&name))?;
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
        let (metadata, file) = opened
            .map_err(|error| FileError::OpenFailed { path: path.into(), cause: error.into() }.into_error())?;
        if metadata.is_dir() {
            return Err(FileError::IsDirectory { path: path.into() }.into_error());
        }
        let mut source = Self::from_stream(file, &name)?;
        if metadata.is_file() {
            source.size = Some(metadata.len());
            source.path = source.compressed_bytes_read.is_none().then(|| path.to_owned());
        }
        if path.extension().is_some_and(|extension| extension == "bed") && source.format != Format::Bed {
            return Err(GenotypeFileError::InvalidBedMagic { path: path.into() }.into_error());
        }
        Ok(source)
    }

    pub fn from_stream(stream: impl Read + Send + 'a, name: &str) -> Result<Self> {
        Self::decompress_and_detect(Box::new(stream), name).map_err(|error| error.into_error().in_file(name))
    }

    fn decompress_and_detect(stream: Stream<'a>, name: &str) -> Result<Self, FileError> {
        let (mut prefix, mut stream) = peek_prefix(stream)?;
        let mut compressed_bytes_read = None;
        let is_gzip = prefix.starts_with(b"\x1f\x8b");
        // The second magic number is that of a skippable frame.
        let is_zstd = matches!(prefix[..], [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..]);
        if is_gzip || is_zstd {
            let bytes_read = Arc::clone(compressed_bytes_read.insert(Arc::default()));
            let compressed = CountingReader { stream, bytes_read };
            (prefix, stream) = peek_prefix(match is_gzip {
                // A bgzip file is a concatenation of gzip members.
                true => Box::new(flate2::read::MultiGzDecoder::new(compressed)),
                false => Box::new(zstd::Decoder::new(compressed)?),
            })?;
        }
        let format = detect_format(&prefix)?;
        Ok(Self { name: name.to_owned(), format, stream, path: None, size: None, compressed_bytes_read })
    }

    /// Whether the input may be large enough to read in parallel.
    pub fn is_large(&self) -> bool {
        let is_compressed = self.compressed_bytes_read.is_some() || self.format == Format::Parquet;
        let min_size =
            if is_compressed { MIN_PARALLEL_BYTES / COMPRESSION_RATIO } else { MIN_PARALLEL_BYTES };
        self.size.is_none_or(|size| size >= min_size)
    }
}

/// Returns the first bytes of `stream`, and a stream that still starts with them.
fn peek_prefix(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut prefix = Vec::with_capacity(2 * PREFIX_BYTES);
    stream.by_ref().take(PREFIX_BYTES as u64).read_to_end(&mut prefix)?;
    Ok((prefix.clone(), Box::new(Cursor::new(prefix).chain(stream))))
}

fn detect_format(prefix: &[u8]) -> Result<Format, FileError> {
    match prefix.strip_prefix(UTF8_BYTE_ORDER_MARK).unwrap_or(prefix) {
        // A ZIP archive (.xlsx, .ods) or a compound file (.xls).
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Ok(Format::Workbook),
        [b'P', b'A', b'R', b'1', 0..=0x1f, ..] => Ok(Format::Parquet),
        [0x6c, 0x1b, ..] => Ok(Format::Bed),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
            Err(FileError::UnsupportedCompression { program: "bzip2" })
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Err(FileError::UnsupportedCompression { program: "xz" }),
        [b'B', b'C', b'F', 2, ..] => Err(FileError::UnsupportedBcf),
        text if text.starts_with(b"##fileformat=VCF") || text.starts_with(b"#CHROM\tPOS\tID\tREF") => {
            Ok(Format::Vcf)
        }
        _ => Ok(Format::Text),
    }
}

/// Fails if the extension of `path` is that of a genotype format that must be converted with PLINK.
fn reject_unsupported_extension(path: &Path) -> Result<(), FileError> {
    let format = match path.extension().and_then(|extension| extension.to_str()) {
        Some("pgen" | "pvar" | "psam") => ConvertibleFormat::Plink2,
        Some("ped") => ConvertibleFormat::PlinkText,
        Some("bgen") => ConvertibleFormat::Bgen,
        _ => return Ok(()),
    };
    Err(FileError::UnsupportedGenotypeFormat { format, path: path.into() })
}

/// Counts the bytes read from `stream`, for progress reports.
struct CountingReader<'a> {
    stream: Stream<'a>,
    bytes_read: Arc<AtomicU64>,
}

impl Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&count| _ = self.bytes_read.fetch_add(count as u64, Relaxed))
    }
}
