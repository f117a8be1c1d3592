//! The library's one error type.

use std::fmt;

use crate::errors::*;
use crate::interface::{Categorized, ErrorKind, Interface, Message, NeutralInterface};

/// The result of any fallible call of the library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its `Display` text names options by their fields; see [`Error::render`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// An option has an invalid value, or conflicts with another option or with the task.
    Options(OptionError),
    /// A column or table cannot be built, or does not match a schema.
    Table(TableError),
    /// A table cannot be used as the options ask.
    Preprocessing(PreprocessingError),
    /// A rule does not parse, or does not apply to a table.
    Rule(RuleError),
    /// The threads or the shard of a call are invalid.
    Execution(ExecutionError),
    /// A search for rules cannot run on the data.
    Search(SearchError),
    /// A polynomial network cannot be trained or applied.
    Polynomial(PolynomialError),
    /// A model is invalid, or cannot predict as asked.
    Model(ModelError),
    /// A model cannot be fitted or resampled.
    Training(TrainingError),
    /// A scan cannot run, resume or merge.
    Scan(ScanError),
    /// A GPU is unavailable or has failed.
    Device(DeviceError),
    /// A file cannot be read or written.
    Io(IoError),
    /// A result cannot be presented or exported as asked.
    Report(ReportError),
    /// A value from Python or R cannot be converted.
    Binding(BindingError),
    /// An error in the contents of a file.
    InFile {
        /// The file's path or description.
        file_name: String,
        /// The error.
        source: Box<Error>,
    },
    /// The observer requested cancellation.
    Cancelled,
}

impl Error {
    /// The category of the error, which selects an exception class in Python.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Options(error) => error.kind(),
            Self::Table(error) => error.kind(),
            Self::Preprocessing(error) => error.kind(),
            Self::Rule(error) => error.kind(),
            Self::Execution(error) => error.kind(),
            Self::Search(error) => error.kind(),
            Self::Polynomial(error) => error.kind(),
            Self::Model(error) => error.kind(),
            Self::Training(error) => error.kind(),
            Self::Scan(error) => error.kind(),
            Self::Device(error) => error.kind(),
            Self::Io(error) => error.kind(),
            Self::Report(error) => error.kind(),
            Self::Binding(error) => error.kind(),
            Self::InFile { source, .. } => source.kind(),
            Self::Cancelled => ErrorKind::Cancelled,
        }
    }

    /// The message, with options and tasks spelled as in `interface`.
    pub fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::Options(error) => error.render(interface),
            Self::Table(error) => error.render(interface),
            Self::Preprocessing(error) => error.render(interface),
            Self::Rule(error) => error.render(interface),
            Self::Execution(error) => error.render(interface),
            Self::Search(error) => error.render(interface),
            Self::Polynomial(error) => error.render(interface),
            Self::Model(error) => error.render(interface),
            Self::Training(error) => error.render(interface),
            Self::Scan(error) => error.render(interface),
            Self::Device(error) => error.render(interface),
            Self::Io(error) => error.render(interface),
            Self::Report(error) => error.render(interface),
            Self::Binding(error) => error.render(interface),
            Self::InFile { file_name, source } => format!("{file_name}: {}", source.render(interface)),
            Self::Cancelled => "interrupted".into(),
        }
    }

    /// This error, attributed to the file `file_name`. A cancellation is returned unchanged.
    pub fn in_file(self, file_name: &str) -> Self {
        match self {
            Self::Cancelled => self,
            source => Self::InFile { file_name: file_name.into(), source: Box::new(source) },
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(&NeutralInterface))
    }
}

impl std::error::Error for Error {}

impl_from_variants!(Error {
    Options(OptionError),
    Table(TableError),
    Preprocessing(PreprocessingError),
    Rule(RuleError),
    Execution(ExecutionError),
    Search(SearchError),
    Polynomial(PolynomialError),
    Model(ModelError),
    Training(TrainingError),
    Scan(ScanError),
    Device(DeviceError),
    Io(IoError),
    Report(ReportError),
    Binding(BindingError),
});
