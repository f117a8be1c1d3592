//! The rendering of messages for one interface.

use crate::names::{OptionName, TaskName};

/// How the users of one interface (the command, Python, R) write options and tasks.
///
/// Each method returns a noun phrase, so that a message can use it as the subject or object of a clause.
pub trait Interface: Sync {
    /// The name of `option`, such as `` `max_leaves` `` or `--max-leaves`.
    fn format_option(&self, option: OptionName) -> String {
        format!("`{}`", option.as_str())
    }

    /// `option` with the given `value`, such as `` `select = cv` `` or `--select cv`.
    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("`{} = {value}`", option.as_str())
    }

    /// The name of `task`, such as `` `cross_validate` `` or `` `cv` ``.
    fn format_task(&self, task: TaskName) -> String {
        format!("`{}`", task.as_str())
    }
}

/// The spelling of the Rust library, which is also that of JSON output, model files and reports.
#[derive(Clone, Copy, Debug, Default)]
pub struct NeutralInterface;

impl Interface for NeutralInterface {}

/// An error or notice that can be rendered as text.
pub trait Message {
    /// The text, with options and tasks spelled as in `interface`. It has no final full stop.
    fn render(&self, interface: &dyn Interface) -> String;
}

/// The category of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option has an invalid value, or conflicts with another.
    Options,
    /// The data cannot be read, or cannot be used as the options ask.
    Data,
    /// A rule does not parse, or does not apply to the data.
    Rule,
    /// A model file is corrupt, or has an unknown version.
    Model,
    /// The observer requested cancellation.
    Cancelled,
}

/// An error that belongs to an [`ErrorKind`].
pub trait Categorized {
    /// The category of the error.
    fn kind(&self) -> ErrorKind;
}
