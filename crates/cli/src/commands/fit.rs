//! `boolgrow fit`.

use anyhow::Result;
use boolgrow::Options;
use boolgrow::model::Model;
use boolgrow_report::text;
use clap::Args;

use crate::console::Console;
use crate::flags::{DataFlags, DeviceFlag, ResponseFlags, SearchFlags};
use crate::interface::CommandInterface;
use crate::output::ModelOutputFlags;

/// Find Boolean rules that explain a response
#[derive(Args)]
#[command(after_help = "\
Examples:
  boolgrow fit study.csv --target disease --out model.json
  boolgrow fit genotypes.bed --covar pcs.txt --holdout 0.3")]
pub(crate) struct FitCommand {
    #[command(flatten)]
    response: ResponseFlags,
    #[command(flatten)]
    search: SearchFlags,
    /// Report the best rule even if its gain is below its penalty
    #[arg(long, hide_short_help = true, help_heading = "Model")]
    force_rule: bool,
    /// Hold out this fraction of the rows, for valid intervals and p-values
    #[arg(long, value_name = "FRACTION", help_heading = "Validation")]
    holdout: Option<f64>,
    /// Declare that each --rule was chosen independently of these rows, and print intervals and p-values
    #[arg(long, hide_short_help = true, help_heading = "Validation")]
    prespecified: bool,
    /// Also search N resamples (bagging), to average their predictions and rank the columns
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Validation")]
    bags: Option<usize>,
    #[command(flatten)]
    output: ModelOutputFlags,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    device: DeviceFlag,
}

impl FitCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = self.output.validate(&self.search.list_input_files(&self.data))?;
        let Self { force_rule, holdout, prespecified, bags, device: DeviceFlag { device }, .. } = self;
        let mut options = Options { force_rule, holdout, prespecified, bags, device, ..Options::default() };
        self.response.apply_to(&mut options);
        self.search.apply_to(&mut options)?;

        let table = self.data.read_table(&options, console)?;
        // If the table is passed by value, its unusable rows are dropped without a copy.
        let (model, table) = match output.needs_table() {
            true => (boolgrow::fit(&table, &options, console)?, Some(table)),
            false => (boolgrow::fit(table, &options, console)?, None),
        };
        let model = Model::from(model);
        output.write_model(&model, || text::format_model(&model, &CommandInterface), table.as_ref())
    }
}
