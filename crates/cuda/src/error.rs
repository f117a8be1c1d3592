//! The errors of a GPU job.

use boolgrow_messages::DeviceError;

/// The result of a GPU operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a GPU job cannot start or finish. It converts to the library's error, which has the message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The GPU is unavailable or has failed.
    Device(DeviceError),
    /// The sink asked to stop.
    Cancelled,
}

impl From<DeviceError> for Error {
    fn from(error: DeviceError) -> Self {
        Self::Device(error)
    }
}

impl From<Error> for boolgrow_messages::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Device(error) => error.into(),
            Error::Cancelled => Self::Cancelled,
        }
    }
}
