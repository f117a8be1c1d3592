//! The output of a report: an HTML page, a directory of SVG figures, or both.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, bail};
use boolgrow_report::Report;
use clap::Args;

use super::destination::Destination;

/// The flags of a command that can also write a report.
#[derive(Args)]
pub(super) struct ReportFlags {
    /// Also write a report, as one HTML page
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Also write each of the report's figures to this directory, as SVG
    #[arg(long, value_name = "DIR", hide_short_help = true, help_heading = "Output")]
    figures: Option<PathBuf>,
}

impl ReportFlags {
    /// Fails if the page would replace one of `input_paths`, or the command's main result at `result_path`.
    pub fn validate(&self, input_paths: &[PathBuf], result_path: Option<&Path>) -> Result<ReportOutput> {
        if let Some(page_path) = &self.report
            && (page_path == "-"
                || result_path.is_some_and(|path| absolute(path).ok() == absolute(page_path).ok()))
        {
            bail!("--report needs a file of its own");
        }
        ReportOutput::new(self.report.as_deref(), self.figures.clone(), input_paths)
    }
}

/// The validated destinations of a report, of which there may be none.
pub(crate) struct ReportOutput {
    page: Option<Destination>,
    figure_directory: Option<PathBuf>,
    input_paths: Vec<PathBuf>,
}

impl ReportOutput {
    pub fn new(
        page_path: Option<&Path>,
        figure_directory: Option<PathBuf>,
        input_paths: &[PathBuf],
    ) -> Result<Self> {
        if let Some(path) = figure_directory.as_ref().filter(|path| path.is_file()) {
            bail!("--figures needs a directory, but {} is a file", path.display());
        }
        let page = Destination::from_optional_path(page_path, input_paths)?;
        Ok(Self { page, figure_directory, input_paths: input_paths.to_vec() })
    }

    pub fn is_requested(&self) -> bool {
        self.page.is_some() || self.figure_directory.is_some()
    }

    /// Calls `create_report` and writes its result, if a report is requested.
    pub fn write_report(&self, create_report: impl FnOnce() -> Result<Report>) -> Result<()> {
        if !self.is_requested() {
            return Ok(());
        }
        let report = create_report()?;
        if let Some(directory) = &self.figure_directory {
            std::fs::create_dir_all(directory)
                .with_context(|| format!("cannot create the directory {}", directory.display()))?;
            for figure in report.figures() {
                let path = directory.join(format!("{}.svg", figure.name));
                Destination::new(Some(&path), &self.input_paths)?.write_text(&figure.svg)?;
            }
        }
        self.page.iter().try_for_each(|page| page.write_text(&report.html()))
    }
}
