//! Reads model files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use boolgrow::messages::{FileError, IoError, ModelError};
use boolgrow::model::Model;
use boolgrow::{Error, Result};

/// Reads the model file at `path`. An error names the file.
pub fn read_model(path: impl AsRef<Path>) -> Result<Model> {
    let name = path.as_ref().display().to_string();
    let file = File::open(path).map_err(|error| convert_error(&name, error))?;
    // The size of a pipe is reported as 0.
    let byte_count =
        file.metadata().map_or(0, |metadata| usize::try_from(metadata.len()).unwrap_or(usize::MAX));
    if byte_count > Model::MAX_FILE_BYTES {
        let error = ModelError::FileTooLarge { byte_count, max_byte_count: Model::MAX_FILE_BYTES };
        return Err(Error::from(error).in_file(&name));
    }
    read_model_from(file, &name)
}

/// Reads the `contents` of a model file from memory or a stream. Errors use `name` as the file's name.
pub fn read_model_from(contents: impl Read, name: &str) -> Result<Model> {
    // One byte over the limit makes `from_json` fail, so an endless stream is not read to its end.
    let mut limited_contents = contents.take(Model::MAX_FILE_BYTES as u64 + 1);
    let mut json = Vec::new();
    limited_contents.read_to_end(&mut json).map_err(|error| convert_error(name, error))?;
    Model::from_json(json).map_err(|error| error.in_file(name))
}

fn convert_error(file_name: &str, error: io::Error) -> Error {
    IoError::File(FileError::ModelReadFailed { file_name: file_name.into(), cause: error.into() }).into()
}
