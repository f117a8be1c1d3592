//! `boolgrow show`.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow_report::{Notation, export, text};
use clap::Args;

use crate::flags::{Choices, ModelFlags};
use crate::interface::CommandInterface;
use crate::output::Destination;

const NOTATIONS: Choices<Notation> = Choices::new(&["dnf", "sql", "python", "r", "dot"]);

/// Print a saved model, or export it as code
#[derive(Args)]
#[command(after_help = "\
Examples:
  boolgrow show model.json --size 3
  boolgrow show model.json --as sql --out score.sql")]
pub(crate) struct ShowCommand {
    #[command(flatten)]
    model: ModelFlags,
    /// Export the model: its rules in disjunctive normal form, prediction code, or a Graphviz graph
    #[arg(long = "as", value_name = "NOTATION", conflicts_with = "json", help_heading = "Output")]
    #[arg(value_parser = NOTATIONS.into_parser())]
    notation: Option<Notation>,
    /// Write to this file
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Print the model file; with --size, that of the model of that size
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl ShowCommand {
    pub fn run(self) -> Result<()> {
        let destination = Destination::new(self.out.as_deref(), std::slice::from_ref(&self.model.path))?;
        let model = self.model.read_model()?;
        destination.write_text(&match self.notation {
            Some(notation) => export(&model, notation)?,
            None if self.json => model.to_json(),
            None => text::format_model(&model, &CommandInterface),
        })
    }
}
