//! The output of `fit` and `poly`: a model file, a summary and a report.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::data::Table;
use boolgrow::model::Model;
use boolgrow_report::Report;
use clap::Args;

use super::destination::Destination;
use super::report::{ReportFlags, ReportOutput};

/// The output flags of `fit` and `poly`.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ModelOutputFlags {
    /// Write the model to this file
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the model as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportFlags,
}

impl ModelOutputFlags {
    /// Fails if an output file cannot be created or is one of `input_paths`.
    pub fn validate(self, input_paths: &[PathBuf]) -> Result<ModelOutput> {
        Ok(ModelOutput {
            model_file: Destination::from_optional_path(self.out.as_deref(), input_paths)?,
            prints_json: self.json,
            report: self.report.validate(input_paths, self.out.as_deref())?,
        })
    }
}

/// The validated destinations of a fitted model.
pub(crate) struct ModelOutput {
    model_file: Option<Destination>,
    prints_json: bool,
    report: ReportOutput,
}

impl ModelOutput {
    /// Whether [`write_model`](Self::write_model) needs the training table.
    pub fn needs_table(&self) -> bool {
        self.report.is_requested()
    }

    /// Saves `model`, prints its summary or its JSON, and writes any report on the training `table`.
    pub fn write_model(
        self,
        model: &Model,
        format_summary: impl FnOnce() -> String,
        table: Option<&Table>,
    ) -> Result<()> {
        if let Some(file) = &self.model_file {
            file.write_text(&model.to_json())?;
        }
        if !matches!(self.model_file, Some(Destination::Stdout)) {
            Destination::Stdout.write_text(&if self.prints_json {
                model.to_json()
            } else {
                format_summary()
            })?;
        }
        self.report.write_report(|| Ok(Report::of_model(model, table)?))
    }
}
