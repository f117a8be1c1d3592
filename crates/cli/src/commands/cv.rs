//! `boolgrow cv`.

use anyhow::{Result, bail};
use boolgrow::Options;
use boolgrow::poly::{self, PolyMethod, PolyOptions};
use boolgrow_report::{Report, text};
use clap::Args;

use crate::console::Console;
use crate::flags::{DataFlags, NetworkFlags, POLY_METHODS, ResponseFlags, SearchFlags};
use crate::interface::CommandInterface;
use crate::output::ResultOutputFlags;

/// Cross-validate the search, scoring each model size on held-out rows
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow cv study.csv --target disease --adjust age,sex --folds 10")]
pub(crate) struct CvCommand {
    #[command(flatten)]
    response: ResponseFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[arg(long, value_name = "METHOD", num_args = 0..=1, value_parser = POLY_METHODS.into_parser())]
    #[arg(default_missing_value = POLY_METHODS.get_name(PolyOptions::default().method))]
    #[arg(help_heading = "Polynomial networks", help = format!(
        "Cross-validate polynomial networks with this method [default: {}]",
        POLY_METHODS.get_name(PolyOptions::default().method)
    ))]
    poly: Option<PolyMethod>,
    #[command(flatten)]
    network: NetworkFlags,
    #[command(flatten)]
    output: ResultOutputFlags,
    #[command(flatten)]
    data: DataFlags,
}

impl CvCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = self.output.validate(&self.search.list_input_files(&self.data))?;
        let mut options = Options::default();
        self.response.apply_to(&mut options);
        self.search.apply_to(&mut options)?;
        let poly_options = self.network.into_options(self.poly.unwrap_or_default());
        if self.poly.is_none() && poly_options != PolyOptions::default() {
            bail!("--lags, --difference, --criterion, --threshold and --degree need --poly");
        }
        let table = self.data.read_table(&options, console)?;
        let result = match self.poly {
            Some(_) => {
                poly::cross_validate(&table, &PolyOptions { common: options, ..poly_options }, console)?
            }
            None => boolgrow::cross_validate(table, &options, console)?,
        };
        let size_unit = text::get_size_unit(self.poly);
        output.write_result(
            &result,
            &text::format_cross_validation(&result, size_unit, &CommandInterface),
            || Report::from_cross_validation(&result, size_unit),
        )
    }
}
