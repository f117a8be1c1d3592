//! The functions that read or simulate tables, and that read models.

use std::path::PathBuf;

use boolgrow::{Error, Simulation};
use boolgrow_io::ReadOptions;
use pyo3::prelude::*;

use crate::execution::run_interruptibly;
use crate::json::parse_json;
use crate::messages::{to_exception, to_os_error};
use crate::model::Model;
use crate::table::Table;

/// Reads a file: all of it, or what `model` needs.
#[pyfunction]
#[pyo3(signature = (path, options, model=None))]
pub(crate) fn read(py: Python, path: PathBuf, options: &str, model: Option<&Model>) -> PyResult<Table> {
    let mut options: ReadOptions = parse_json(options)?;
    if let Some(model) = model {
        options = options.for_model(&model.0);
    }
    run_interruptibly(py, options.threads, |observer| boolgrow_io::read(path, &options, observer)).map(Table)
}

#[pyfunction]
pub(crate) fn simulate(py: Python, options: &str) -> PyResult<Table> {
    let options: Simulation = parse_json(options)?;
    run_interruptibly(py, options.threads, |_| boolgrow::simulate(&options)).map(Table)
}

/// Reads a model file. A failure of the operating system is an `OSError`.
#[pyfunction]
pub(crate) fn read_model(py: Python, path: PathBuf) -> PyResult<Model> {
    py.detach(|| boolgrow_io::read_model(&path)).map(Model).map_err(|error| {
        let cause = if let Error::InFile { source, .. } = &error { source } else { &error };
        let code = if let Error::Io(cause) = cause {
            cause.get_os_error().and_then(|cause| cause.code)
        } else {
            None
        };
        match code {
            Some(code) => to_os_error(py, std::io::Error::from_raw_os_error(code), &path),
            None => to_exception(error),
        }
    })
}
