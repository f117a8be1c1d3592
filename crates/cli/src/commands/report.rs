//! `boolgrow report`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use boolgrow_report::Report;
use clap::Args;

use crate::console::Console;
use crate::flags::{ModelFlags, ReadFlags};
use crate::output::ReportOutput;

/// Write one HTML page on a saved model, with its rules as trees, its effects and its fit
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow report model.json --data test.csv --out report.html")]
pub(crate) struct ReportCommand {
    #[command(flatten)]
    model: ModelFlags,
    /// Data with the response: adds ROC and calibration, survival curves, or predicted against observed
    #[arg(long, value_name = "FILE", help_heading = "Reading")]
    data: Option<PathBuf>,
    /// Write the page to this file
    #[arg(long, short, value_name = "FILE", help_heading = "Output", required_unless_present = "figures")]
    out: Option<PathBuf>,
    /// Write each figure to this directory, as SVG
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    reader: ReadFlags,
}

impl ReportCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let options = self.reader.to_options();
        let data_files = self.data.iter().flat_map(|path| boolgrow_io::list_input_files(path, &options));
        let input_paths: Vec<_> = data_files.chain([self.model.path.clone()]).collect();
        let output = ReportOutput::new(self.out.as_deref(), self.figures, &input_paths)?;
        let model = self.model.read_model()?;
        let Some(path) = &self.data else {
            return output.write_report(|| Ok(Report::of_model(&model, None)?));
        };
        let table =
            boolgrow_io::read(path, &options.for_model(&model).with_response(model.response()), console)?;
        output.write_report(|| {
            Report::of_model(&model, Some(&table)).with_context(|| path.display().to_string())
        })
    }
}
