//! The atomic file writer.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use boolgrow_io::{write_file, write_file_with};

fn list_file_names(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn failed_write_keeps_old_file_and_removes_temporary_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("model.json");
    write_file(&path, "old").unwrap();
    let result = write_file_with(&path, |file| {
        file.write_all(b"partial")?;
        Err(io::Error::from(ErrorKind::StorageFull))
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::StorageFull);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(list_file_names(directory.path()), ["model.json"]);
}

#[test]
fn failed_rename_removes_temporary_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("model.json");
    write_file_with(&path, |_| fs::create_dir(&path)).unwrap_err();
    assert_eq!(list_file_names(directory.path()), ["model.json"]);
}

#[test]
fn missing_directory_gives_same_error_as_standard_library() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("absent/model.json");
    let (actual, expected) = (write_file(&path, "").unwrap_err(), fs::write(&path, "").unwrap_err());
    assert_eq!((actual.raw_os_error(), actual.to_string()), (expected.raw_os_error(), expected.to_string()));
}

#[test]
fn rejects_read_only_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("model.json");
    fs::write(&path, "old").unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_eq!(write_file(&path, "new").unwrap_err().kind(), ErrorKind::PermissionDenied);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn get_mode(path: &Path) -> u32 {
        path.metadata().unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn new_file_has_default_mode_and_replaced_file_keeps_its_mode() {
        let directory = tempfile::tempdir().unwrap();
        let [path, reference] = ["model.json", "reference"].map(|name| directory.path().join(name));
        fs::write(&reference, "").unwrap();
        write_file(&path, "old").unwrap();
        assert_eq!(get_mode(&path), get_mode(&reference));
        fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
        write_file(&path, "new").unwrap();
        assert_eq!(get_mode(&path), 0o640);
    }

    #[test]
    fn writes_through_symlinks_to_missing_and_existing_targets() {
        let directory = tempfile::tempdir().unwrap();
        let [outer, inner, target] = ["outer", "inner", "target"].map(|name| directory.path().join(name));
        symlink("inner", &outer).unwrap();
        symlink("target", &inner).unwrap();
        for contents in ["created", "replaced"] {
            write_file(&outer, contents).unwrap();
            assert_eq!(fs::read_to_string(&target).unwrap(), contents);
            assert!(outer.is_symlink() && inner.is_symlink());
        }
    }

    #[test]
    fn rejects_symlink_cycle() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("cycle");
        symlink("cycle", &path).unwrap();
        assert!(write_file(&path, "").is_err() && path.is_symlink());
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn writes_directly_to_unlinked_file() {
        let file = tempfile::tempfile().unwrap();
        write_file(format!("/dev/fd/{}", file.as_raw_fd()), "unlinked").unwrap();
        assert_eq!(io::read_to_string(file).unwrap(), "unlinked");
    }

    #[test]
    fn writes_directly_to_pipe() {
        let (mut reader, writer) = io::pipe().unwrap();
        write_file(format!("/dev/fd/{}", writer.as_raw_fd()), "piped").unwrap();
        let mut received = [0; 5];
        reader.read_exact(&mut received).unwrap();
        assert_eq!(&received, b"piped");
    }
}
