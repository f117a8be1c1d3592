//! Atomic file output: the contents go to a temporary file, which is renamed over the destination.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const TEMPORARY_FILE_PREFIX: &str = ".boolgrow-";
/// The maximum length of a chain of symbolic links, as on Linux.
const MAX_SYMLINK_DEPTH: usize = 40;

/// Writes `contents` to `path` atomically: after a failure, an existing file is unchanged and no
/// temporary file remains.
///
/// - A symbolic link stays a link, and its target is written.
/// - An existing file keeps its permissions, and a read-only file is an error.
/// - A device or pipe cannot be replaced, so it is written directly.
///
/// As with [`std::fs::write`], an error does not name `path`, and keeps the operating system's code.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("model.json");
/// boolgrow_io::write_file(&path, "{}")?;
/// assert_eq!(std::fs::read_to_string(&path)?, "{}");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    write_file_with(path, |file| file.write_all(contents.as_ref()))
}

/// Like [`write_file`], with the contents that `write_contents` writes to an unbuffered writer.
pub fn write_file_with(
    path: impl AsRef<Path>,
    write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.as_ref();
    let destination = resolve_symlinks(path)?;
    // `/dev/stdout` may also lead to a regular file that has been unlinked, and so has no name to replace.
    if path.exists() && !destination.is_file() {
        return write_contents(&mut File::create(path)?);
    }
    let permissions = get_writable_permissions(&destination)?;
    let mut temporary = TemporaryFile::create_in(get_parent_directory(&destination))?;
    if let Some(permissions) = permissions {
        temporary.file.set_permissions(permissions)?;
    }
    write_contents(&mut temporary.file)?;
    temporary.file.sync_data()?;
    temporary.rename_to(&destination)
}

/// Removes the temporary file of every write in progress, for a process that is about to exit on a signal.
///
/// No write starts or completes while the returned guard is alive.
#[must_use = "writes resume when the guard is dropped"]
pub fn abort_pending_writes() -> impl Sized {
    let mut paths = lock_temporary_paths();
    for path in paths.drain(..) {
        // The process is exiting, so a failure cannot be handled.
        fs::remove_file(path).ok();
    }
    paths
}

/// The directory that contains `path`, which is `.` for a bare file name.
pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|&parent| parent != "").unwrap_or(Path::new("."))
}

/// Follows `path` while it is a symbolic link. Unlike in [`fs::canonicalize`], the target need not exist.
fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = path.to_owned();
    for _ in 0..MAX_SYMLINK_DEPTH {
        let Ok(target) = fs::read_link(&resolved) else { return Ok(resolved) };
        resolved = get_parent_directory(&resolved).join(target);
    }
    // This returns the operating system's error for a cycle of links.
    fs::canonicalize(path)
}

/// The permissions of the file at `path`, if it exists. Fails if the file is read-only, which a rename
/// would ignore.
fn get_writable_permissions(path: &Path) -> io::Result<Option<Permissions>> {
    let Ok(metadata) = fs::metadata(path) else { return Ok(None) };
    let permissions = metadata.permissions();
    // The mode bits alone do not show whether this user may write the file.
    let is_denied = |error: io::Error| error.kind() == ErrorKind::PermissionDenied;
    if permissions.readonly() || File::options().write(true).open(path).is_err_and(is_denied) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    Ok(Some(permissions))
}

/// Locks the paths of the temporary files that exist. Each is created, renamed and removed under this lock.
fn lock_temporary_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    static TEMPORARY_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    TEMPORARY_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An open temporary file, which is removed unless it is renamed.
struct TemporaryFile {
    /// Declared first, so that the file is closed before it is removed.
    file: File,
    path: RegisteredPath,
}

impl TemporaryFile {
    fn create_in(directory: &Path) -> io::Result<Self> {
        let mut paths = lock_temporary_paths();
        let mut os_error_code = None;
        // `create_new` applies the umask, whereas tempfile's default mode is private to the owner.
        let created = tempfile::Builder::new()
            .prefix(TEMPORARY_FILE_PREFIX)
            .disable_cleanup(true)
            .make_in(directory, |path| {
                File::create_new(path).inspect_err(|error| os_error_code = error.raw_os_error())
            });
        // tempfile's error names the temporary path and hides the code.
        let created = created.map_err(|error| os_error_code.map_or(error, io::Error::from_raw_os_error))?;
        let path = created.path().to_owned();
        paths.push(path.clone());
        Ok(Self { file: created.into_file(), path: RegisteredPath(path) })
    }

    fn rename_to(self, destination: &Path) -> io::Result<()> {
        let Self { file, path } = self;
        drop(file);
        let mut paths = lock_temporary_paths();
        fs::rename(&path.0, destination)?;
        paths.retain(|other| *other != path.0);
        Ok(())
    }
}

/// The path of a temporary file. Dropping it removes the file, if the path is still registered.
struct RegisteredPath(PathBuf);

impl Drop for RegisteredPath {
    fn drop(&mut self) {
        let mut paths = lock_temporary_paths();
        if let Some(index) = paths.iter().position(|path| *path == self.0) {
            // The error that ended the write is the one to report.
            fs::remove_file(paths.swap_remove(index)).ok();
        }
    }
}
