//! The JSON in which options arrive from Python, and results return to it.

use boolgrow::messages::BindingError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::messages::to_exception;

/// Deserialises options, or the shards of a result. An error names the invalid option.
pub(crate) fn parse_json<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
        let (path, cause) = (error.path().to_string(), error.inner().to_string());
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause).into();
        let name = (path != ".").then(|| path.trim_start_matches("common.").into());
        to_exception(BindingError::InvalidArgument { name, cause })
    })
}

pub(crate) fn to_json(result: &impl Serialize) -> String {
    serde_json::to_string(result).expect("a result is plain data with string keys")
}
