//! `boolgrow poly`.

use anyhow::Result;
use boolgrow::FamilyKind;
use boolgrow::model::Model;
use boolgrow::poly::{PolyMethod, PolyOptions};
use boolgrow_report::text;
use clap::Args;

use crate::console::Console;
use crate::flags::{Choices, DataFlags, NetworkFlags, POLY_METHODS, SeedFlag, TargetFlags};
use crate::interface::CommandInterface;
use crate::output::ModelOutputFlags;

const FAMILIES: Choices<FamilyKind> = Choices::new(&["linear", "binary"]);

/// Fit a polynomial network, for a numeric or binary response or a time series
#[derive(Args)]
#[command(after_help = "\
Examples:
  boolgrow poly concrete.csv --target strength --out model.json
  boolgrow poly sales.csv --target units --lags 12 --out model.json
  boolgrow predict model.json sales.csv --horizon 6")]
pub(crate) struct PolyCommand {
    #[command(flatten)]
    target: TargetFlags,
    /// The class of a binary response whose probability is modelled
    #[arg(
        long,
        value_name = "LABEL",
        allow_negative_numbers = true,
        hide_short_help = true,
        help_heading = "Columns"
    )]
    positive: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COL", hide_short_help = true, help_heading = "Columns")]
    weights: Option<String>,
    /// The likelihood [default: binary if the response has two values]
    #[arg(long, value_parser = FAMILIES.into_parser(), hide_short_help = true, help_heading = "Columns")]
    family: Option<FamilyKind>,
    /// The search method: products fitted to the residuals, the paper's generations of pairs, or the best subset of terms
    #[arg(long, default_value = POLY_METHODS.get_name(PolyOptions::default().method), help_heading = "Search")]
    #[arg(value_parser = POLY_METHODS.into_parser())]
    method: PolyMethod,
    /// The number of survivors in each generation of ivakhnenko [default: the number of variables]
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Search")]
    keep: Option<usize>,
    /// Train ivakhnenko or combi on the first N rows; the rest are the checking set [default: half]
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Search")]
    train_rows: Option<usize>,
    #[command(flatten)]
    network: NetworkFlags,
    #[command(flatten)]
    output: ModelOutputFlags,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    seed: SeedFlag,
}

impl PolyCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = self.output.validate(&self.data.list_input_files())?;
        let mut options = self.network.into_options(self.method);
        let common = &mut options.common;
        self.target.apply_to(common);
        (common.positive, common.weights, common.family) = (self.positive, self.weights, self.family);
        (common.keep, common.train_rows, common.seed) = (self.keep, self.train_rows, self.seed.seed);
        options.validate()?;

        let table = self.data.read_table(&options.common, console)?;
        let model = boolgrow::poly(&table, &options, console)?;
        let summary = text::format_poly_summary(&model, &CommandInterface);
        output.write_model(&Model::Polynomial(model), || summary, Some(&table))
    }
}
