//! The output of `cv` and `test`: text or JSON, and a report.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow_report::Report;
use clap::Args;
use serde::Serialize;

use super::destination::Destination;
use super::report::{ReportFlags, ReportOutput};

/// The output flags of `cv` and `test`.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ResultOutputFlags {
    /// Write the result to this file
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Format the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportFlags,
}

impl ResultOutputFlags {
    /// Fails if an output file cannot be created or is one of `input_paths`.
    pub fn validate(self, input_paths: &[PathBuf]) -> Result<ResultOutput> {
        Ok(ResultOutput {
            destination: Destination::new(self.out.as_deref(), input_paths)?,
            is_json: self.json,
            report: self.report.validate(input_paths, self.out.as_deref())?,
        })
    }
}

/// The validated destinations of a result.
pub(crate) struct ResultOutput {
    destination: Destination,
    is_json: bool,
    report: ReportOutput,
}

impl ResultOutput {
    /// Writes any report, and then `result` as JSON or as its `text`.
    pub fn write_result(
        self,
        result: &impl Serialize,
        text: &str,
        create_report: impl FnOnce() -> Report,
    ) -> Result<()> {
        self.report.write_report(|| Ok(create_report()))?;
        if self.is_json { self.destination.write_json(result) } else { self.destination.write_text(text) }
    }
}
