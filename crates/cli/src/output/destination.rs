//! The destination of one result: standard output, or a file that is written atomically.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;
use serde::Serialize;

use crate::interrupt;

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    /// The file at `path`, or standard output if `path` is `None` or `-`.
    ///
    /// Fails if `path` is a directory, has no parent directory, or is the same file as one of `input_paths`.
    pub fn new(path: Option<&Path>, input_paths: &[PathBuf]) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != "-") else { return Ok(Self::Stdout) };
        let (name, directory) = (path.display(), boolgrow_io::get_parent_directory(path));
        if path.is_dir() {
            bail!("cannot write {name}: it is a directory; expected a file name");
        }
        if !directory.is_dir() {
            bail!("cannot write {name}: there is no directory {}", directory.display());
        }
        if is_input_file(path, input_paths) {
            bail!("cannot write {name}: it is an input of this command; choose another name");
        }
        Ok(Self::File(path.to_owned()))
    }

    /// Like [`new`](Self::new), but there is no destination if `path` is `None`.
    pub fn from_optional_path(path: Option<&Path>, input_paths: &[PathBuf]) -> Result<Option<Self>> {
        path.map(|path| Self::new(Some(path), input_paths)).transpose()
    }

    pub fn write_text(&self, text: &str) -> Result<()> {
        self.write_with(|writer| writer.write_all(text.as_bytes()))
    }

    pub fn write_json(&self, value: &impl Serialize) -> Result<()> {
        self.write_with(|writer| {
            serde_json::to_writer_pretty(&mut *writer, value)?;
            writeln!(writer)
        })
    }

    /// Calls `write_contents` with a buffered writer, to which it writes the whole result.
    pub fn write_with(&self, write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        interrupt::clear_progress_bar();
        match self {
            Self::Stdout => {
                write_buffered(io::stdout().lock(), write_contents).context("cannot write to standard output")
            }
            Self::File(path) => {
                interrupt::install_handler();
                boolgrow_io::write_file_with(path, |file| write_buffered(file, write_contents))
                    .with_context(|| format!("cannot write {}", path.display()))
            }
        }
    }
}

/// Whether `path` is the same file as one of `input_paths`, in which `-` is standard input.
fn is_input_file(path: &Path, input_paths: &[PathBuf]) -> bool {
    let Some(output) = open_regular_file(path) else { return false };
    let open_input =
        |path: &PathBuf| if path == "-" { Handle::stdin().ok() } else { open_regular_file(path) };
    input_paths.iter().filter_map(open_input).any(|input| input == output)
}

/// Other types of file are skipped, since opening a named pipe blocks until its other end is opened.
fn open_regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// Calls `write_contents` with a buffer around `writer`. A broken pipe, as after `head` exits, is not an error.
fn write_buffered(
    writer: impl Write,
    write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffered =
        BufWriter::with_capacity(BUFFER_BYTES, BrokenPipeDetector { writer, is_broken: false });
    let result = write_contents(&mut buffered).and_then(|()| buffered.flush());
    if buffered.get_ref().is_broken { Ok(()) } else { result }
}

/// Records a broken pipe where it occurs, because the CSV and JSON serialisers wrap the error in other types.
struct BrokenPipeDetector<W> {
    writer: W,
    is_broken: bool,
}

impl<W> BrokenPipeDetector<W> {
    fn record_result<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.is_broken |= error.kind() == ErrorKind::BrokenPipe)
    }
}

impl<W: Write> Write for BrokenPipeDetector<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.writer.write(bytes);
        self.record_result(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.writer.flush();
        self.record_result(result)
    }
}
