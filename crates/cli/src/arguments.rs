//! The top level of the command line: global flags and subcommands.

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    CompletionsCommand, CvCommand, FitCommand, InspectCommand, MergeCommand, PolyCommand, PredictCommand,
    ReportCommand, ScanCommand, ShowCommand, SimulateCommand, TestCommand,
};
use crate::console::Console;

/// Finds short Boolean rules that explain a response
#[derive(Parser)]
#[command(name = "boolgrow", bin_name = "boolgrow", version, max_term_width = 100)]
#[command(after_help = "\
Example:
  boolgrow simulate --rule 'x1 & !x2' --flip 0.1 --out data.csv
  boolgrow fit data.csv --target y --out model.json
  boolgrow predict model.json data.csv")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The number of threads; no result depends on it [default: one per core]
    #[arg(long, value_name = "N", global = true, hide_short_help = true, help_heading = "Running")]
    pub threads: Option<usize>,
    /// Suppress progress and notices
    #[arg(long, short, global = true, hide_short_help = true, help_heading = "Running")]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    Inspect(InspectCommand),
    Fit(FitCommand),
    Predict(PredictCommand),
    Show(ShowCommand),
    Cv(CvCommand),
    Test(TestCommand),
    Poly(PolyCommand),
    Scan(ScanCommand),
    Merge(MergeCommand),
    Report(ReportCommand),
    Simulate(SimulateCommand),
    Completions(CompletionsCommand),
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Inspect(command) => command.run(console),
            Self::Fit(command) => command.run(console),
            Self::Predict(command) => command.run(console),
            Self::Show(command) => command.run(),
            Self::Cv(command) => command.run(console),
            Self::Test(command) => command.run(console),
            Self::Poly(command) => command.run(console),
            Self::Scan(command) => command.run(console),
            Self::Merge(command) => command.run(console),
            Self::Report(command) => command.run(console),
            Self::Simulate(command) => command.run(),
            Self::Completions(command) => command.run(Arguments::command()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flag_definitions_are_consistent() {
        Arguments::command().debug_assert();
    }

    #[test]
    fn only_fit_and_scan_accept_device() {
        let parse_device = |subcommand, device| {
            Arguments::try_parse_from(["boolgrow", subcommand, "data.csv", "--device", device])
        };
        for subcommand in ["fit", "scan"] {
            assert!(["auto", "cpu", "cuda"].iter().all(|device| parse_device(subcommand, device).is_ok()));
            assert!(parse_device(subcommand, "gpu").is_err());
        }
        assert!(["cv", "test", "poly"].iter().all(|subcommand| parse_device(subcommand, "cpu").is_err()));
    }
}
