//! The entry points that read a data file into a table.

use std::io::Read;
use std::path::{Path, PathBuf};

use boolgrow::data::{Table, Typing};
use boolgrow::{Observer, Result, with_threads};

use super::context::ReadContext;
use super::dispatch::read_table_parts;
use super::genetic::{PLINK_EXTENSIONS, resolve_bed_path};
use super::options::ReadOptions;
use super::sample_files::join_sample_files;
use super::source::Source;

/// Reads the file at `path`, or standard input if `path` is `-`.
///
/// A PLINK fileset may be given by its .bed, .bim or .fam file, or by their common stem. An error
/// names the file and, where applicable, the line and the column.
///
/// ```
/// use boolgrow_io::{ReadOptions, read};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("study.csv");
/// std::fs::write(&path, "smoker;weight\nyes;71,5\nno;NA\n")?;
/// let table = read(&path, &ReadOptions::default(), &boolgrow::Silent)?;
/// assert_eq!(table.column("weight")?.values.numbers().unwrap()[0], 71.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(path: impl AsRef<Path>, options: &ReadOptions, observer: &dyn Observer) -> Result<Table> {
    let path = path.as_ref();
    let source = Source::open(resolve_bed_path(path).as_deref().unwrap_or(path))?;
    read_source(source, options, observer)
}

/// Reads `contents` from memory or a stream, as [`read`] reads standard input. Errors use `name` as the
/// file's name.
///
/// ```
/// let table = boolgrow_io::read_from("a,b\n0,1\n".as_bytes(), "text", &Default::default(), &boolgrow::Silent)?;
/// assert_eq!((table.rows(), table.columns().len()), (1, 2));
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn read_from(
    contents: impl Read + Send,
    name: &str,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Table> {
    read_source(Source::from_stream(contents, name)?, options, observer)
}

/// Every file that [`read`] opens for `path` and `options`, so that a caller can avoid overwriting one.
pub fn list_input_files(path: &Path, options: &ReadOptions) -> Vec<PathBuf> {
    let mut paths = match resolve_bed_path(path) {
        Some(bed_path) => PLINK_EXTENSIONS.map(|extension| bed_path.with_extension(extension)).into(),
        None => vec![path.to_owned()],
    };
    paths.extend(options.pheno.iter().chain(options.iter_covariate_paths()).chain(&options.extract).cloned());
    paths
}

fn read_source(source: Source, options: &ReadOptions, observer: &dyn Observer) -> Result<Table> {
    options.validate()?;
    // Starting a thread pool takes longer than reading a small file.
    let is_parallel = source.is_large() && options.threads != Some(1);
    let context = ReadContext::new(options, observer, is_parallel);
    match is_parallel {
        true => with_threads(options.threads, || read_table(source, &context)),
        false => read_table(source, &context),
    }
}

fn read_table(source: Source, context: &ReadContext) -> Result<Table> {
    let file_name = source.name.clone();
    let mut parts = read_table_parts(source, context).map_err(|error| error.in_file(&file_name))?;
    join_sample_files(&mut parts, context)?;
    parts.metadata.missing_tokens = context.options.na.as_deref().map(Typing::resolve_missing_tokens);
    let table = Table::with_metadata(parts.columns, parts.row_count, parts.metadata)
        .map_err(|error| error.in_file(&file_name))?;
    table.metadata().notices.iter().for_each(|notice| context.observer.on_notice(notice));
    Ok(table)
}
