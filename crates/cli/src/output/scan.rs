//! The output of `scan` and `merge`: hits as CSV or JSON, and a report.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::scan::Scan;
use boolgrow_report::{Report, csv, text};
use clap::Args;

use super::destination::Destination;
use super::report::{ReportFlags, ReportOutput};
use crate::console::Console;
use crate::interface::CommandInterface;

/// The output flags of `scan` and `merge`.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ScanOutputFlags {
    /// Write the result to this file
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Write JSON, which also has positions, row counts and the number of tests
    #[arg(long, hide_short_help = true)]
    json: bool,
    #[command(flatten)]
    report: ReportFlags,
}

impl ScanOutputFlags {
    /// Fails if an output file cannot be created or is one of `input_paths`.
    pub fn validate(&self, input_paths: &[PathBuf]) -> Result<ScanOutput> {
        Ok(ScanOutput {
            destination: Destination::new(self.out.as_deref(), input_paths)?,
            is_json: self.json,
            report: self.report.validate(input_paths, self.out.as_deref())?,
        })
    }
}

/// The validated destinations of a scan.
pub(crate) struct ScanOutput {
    pub destination: Destination,
    is_json: bool,
    report: ReportOutput,
}

impl ScanOutput {
    /// Writes the hits of `scan`, a note on their significance, and any report.
    pub fn write_scan(&self, scan: &Scan, console: &Console) -> Result<()> {
        match self.is_json {
            true => self.destination.write_json(scan)?,
            false => self.destination.write_with(|writer| csv::write_hits(writer, scan))?,
        }
        console.print_note(&text::describe_scan_significance(scan, &CommandInterface));
        self.report.write_report(|| Ok(Report::from_scan(scan)))
    }
}
