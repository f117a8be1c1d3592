//! `boolgrow inspect`.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::Options;
use boolgrow_report::text;
use clap::Args;

use crate::console::Console;
use crate::flags::{DataFlags, TargetFlags};
use crate::interface::CommandInterface;
use crate::output::Destination;

/// The number of predictors that are shown without `--all`.
const MAX_DISPLAYED_COLUMN_COUNT: usize = 100;

/// Show how each column of a file is read, with its missing cells and its values
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow inspect study.bed --covar covariates.txt --maf 0.05")]
pub(crate) struct InspectCommand {
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    columns: TargetFlags,
    /// Show every column, with no limit on their number
    #[arg(long, help_heading = "Output")]
    all: bool,
    /// Write the result to this file
    #[arg(long, short, value_name = "FILE", hide_short_help = true, help_heading = "Output")]
    out: Option<PathBuf>,
    /// Print one JSON object, with every column
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl InspectCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let destination = Destination::new(self.out.as_deref(), &self.data.list_input_files())?;
        let mut options = Options::default();
        self.columns.apply_to(&mut options);
        let summary = self.data.read_table(&options, console)?.summarize_with_options(
            options.target.as_ref(),
            &options.exclude,
            &options.categorical,
        )?;
        match self.json {
            true => destination.write_json(&summary),
            false => destination.write_text(&text::format_table_summary(
                &summary,
                (!self.all).then_some(MAX_DISPLAYED_COLUMN_COUNT),
                &CommandInterface,
            )),
        }
    }
}
