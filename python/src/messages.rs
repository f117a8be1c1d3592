//! The library's errors and notices as Python's exceptions and warnings.

use std::collections::BTreeMap;
use std::path::Path;

use boolgrow::messages::{Interface, NeutralInterface, OptionName, TaskName};
use boolgrow::{Error, ErrorKind, Notice};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

/// The Python module that defines the exception classes and issues warnings.
const MESSAGES_MODULE: &str = "boolgrow._messages";

/// The keyword arguments that take scikit-learn's name instead of the option's.
const KEYWORD_NAMES: [(OptionName, &str); 4] = [
    (OptionName::Adjust, "covariates"),
    (OptionName::Seed, "random_state"),
    (OptionName::Threads, "n_jobs"),
    (OptionName::Weights, "sample_weight"),
];

/// Renders options as keyword arguments, and tasks as the package's functions and methods.
pub(crate) struct PythonInterface;

fn get_python_name(option: OptionName) -> &'static str {
    match option {
        OptionName::Target => "y",
        OptionName::Out => "save",
        OptionName::Json => "model_",
        OptionName::Size => "at_size",
        OptionName::At => "times",
        OptionName::All => "describe",
        _ => KEYWORD_NAMES
            .iter()
            .find(|(renamed, _)| *renamed == option)
            .map_or(option.as_str(), |pair| pair.1),
    }
}

impl Interface for PythonInterface {
    fn format_option(&self, option: OptionName) -> String {
        format!("`{}`", get_python_name(option))
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("`{}={value:?}`", get_python_name(option))
    }

    fn format_task(&self, task: TaskName) -> String {
        match task {
            TaskName::Poly => "a GMDH estimator".into(),
            TaskName::Show => "`report`".into(),
            TaskName::Inspect => "`Table.describe`".into(),
            _ => NeutralInterface.format_task(task),
        }
    }
}

/// The library's option name for each keyword argument that is named differently.
#[pyfunction]
pub(crate) fn get_library_option_names() -> BTreeMap<&'static str, &'static str> {
    KEYWORD_NAMES.iter().map(|&(option, keyword)| (keyword, option.as_str())).collect()
}

/// The package's exception for `error`.
pub(crate) fn to_exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let class_name = match error.kind() {
        ErrorKind::Options => "OptionError",
        ErrorKind::Rule => "RuleError",
        ErrorKind::Model => "ModelFileError",
        _ => "DataError",
    };
    Python::attach(|py| {
        let message = error.render(&PythonInterface);
        let exception =
            py.import(MESSAGES_MODULE).and_then(|module| module.call_method1(class_name, (message,)));
        exception.map_or_else(|import_error| import_error, PyErr::from_value)
    })
}

/// The `OSError` that Python's own file functions raise for `error` on `path`.
pub(crate) fn to_os_error(py: Python, error: std::io::Error, path: &Path) -> PyErr {
    let Some(number) = error.raw_os_error() else {
        return std::io::Error::new(error.kind(), format!("{}: {error}", path.display())).into();
    };
    match py.import("os").and_then(|os| os.call_method1("strerror", (number,))) {
        Ok(description) => PyOSError::new_err((number, description.unbind(), path.as_os_str().to_owned())),
        Err(import_error) => import_error,
    }
}

/// Issues each of `notices` as a warning.
pub(crate) fn warn_of_notices(py: Python, notices: &[Notice]) -> PyResult<()> {
    for notice in notices {
        py.import(MESSAGES_MODULE)?.call_method1("warn", (notice.render(&PythonInterface),))?;
    }
    Ok(())
}
