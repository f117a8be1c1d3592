//! The reader of model files.

use std::io::{self, Read};

use boolgrow::model::Model;
use boolgrow::{Error, ErrorKind, Options, Silent};
use boolgrow_io::{read_model, read_model_from, write_file};

use crate::support::read_table;

#[test]
fn reads_written_model() {
    let table = read_table(format!("x,y\n{}", "0,0\n0,0\n0,1\n1,0\n1,1\n1,1\n".repeat(5)));
    let json = Model::from(boolgrow::fit(table, &Options::new("y"), &Silent).unwrap()).to_json();
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("model.json");
    write_file(&path, &json).unwrap();
    assert_eq!(read_model(&path).unwrap().to_json(), json);
}

#[test]
fn missing_file_keeps_os_error() {
    let directory = tempfile::tempdir().unwrap();
    let Err(Error::Io(error)) = read_model(directory.path().join("absent.json")) else {
        panic!("expected an I/O error")
    };
    let cause = error.get_os_error().unwrap();
    assert!(cause.kind == io::ErrorKind::NotFound && cause.code.is_some(), "{cause:?}");
}

#[test]
fn stops_reading_at_size_limit() {
    let mut contents = io::repeat(b' ').take(Model::MAX_FILE_BYTES as u64 + 10);
    let error = read_model_from(&mut contents, "large.json").unwrap_err();
    assert_eq!((error.kind(), contents.limit()), (ErrorKind::Model, 9));
    assert!(error.to_string().starts_with("large.json: "), "{error}");
}

#[test]
fn reports_size_of_oversized_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(300_000_000).unwrap();
    let error = read_model(file.path()).unwrap_err();
    assert!(error.kind() == ErrorKind::Model && error.to_string().contains("300000000 bytes"), "{error}");
}
