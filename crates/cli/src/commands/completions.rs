//! `boolgrow completions`.

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use crate::output::Destination;

/// Print a shell completion script
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow completions bash > ~/.local/share/bash-completion/completions/boolgrow")]
pub(crate) struct CompletionsCommand {
    /// The shell
    shell: Shell,
}

impl CompletionsCommand {
    /// Prints the completion script for the flag definitions of `root_command`.
    pub fn run(self, mut root_command: Command) -> Result<()> {
        // The generator panics on a write error, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root_command, "boolgrow", &mut script);
        Destination::Stdout.write_with(|writer| writer.write_all(&script))
    }
}
