//! Conversions from the readers' errors to the library's [`Error`].

use boolgrow::Error;
use boolgrow::messages::{FileError, IoError};

/// An error that [`IoError`] groups.
pub(crate) trait IntoError: Into<IoError> {
    fn into_error(self) -> Error {
        Error::Io(self.into())
    }
}

impl<T: Into<IoError>> IntoError for T {}

/// Converts the failure of a read from an open file or stream.
pub(crate) fn convert_read_error(error: std::io::Error) -> Error {
    FileError::from(error).into_error()
}
