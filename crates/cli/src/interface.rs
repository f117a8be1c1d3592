//! The command's spelling of options and tasks in messages.

use boolgrow::messages::{Interface, OptionName, TaskName};

/// Renders options as flags, and tasks as subcommands.
pub(crate) struct CommandInterface;

impl Interface for CommandInterface {
    fn format_option(&self, option: OptionName) -> String {
        match option {
            OptionName::Rules => "--rule".into(),
            OptionName::Effects => "--effect".into(),
            _ => format!("--{}", option.as_str().replace('_', "-")),
        }
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("{} {value}", self.format_option(option))
    }

    fn format_task(&self, task: TaskName) -> String {
        match task {
            TaskName::CrossValidate => "`cv`".into(),
            TaskName::PermutationTest => "`test`".into(),
            _ => format!("`{}`", task.as_str()),
        }
    }
}

/// `error` after each of its contexts, with options spelled as flags.
pub(crate) fn render_error(error: &anyhow::Error) -> String {
    let render = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref::<boolgrow::Error>() {
        Some(cause) => cause.render(&CommandInterface),
        None => cause.to_string(),
    };
    error.chain().map(render).collect::<Vec<_>>().join(": ")
}
