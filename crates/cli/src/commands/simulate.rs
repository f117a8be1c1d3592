//! `boolgrow simulate`.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::{FamilyKind, Simulation};
use clap::Args;

use crate::flags::{Choices, SeedFlag};
use crate::output::Destination;

const FAMILIES: Choices<FamilyKind> = Choices::new(&["binary", "linear"]);

/// Generate a CSV file of random predictors and a response y that follows planted rules
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow simulate --rule '(x1 | x2) & !x3' --rows 500 --flip 0.1 --out data.csv")]
pub(crate) struct SimulateCommand {
    /// A rule to plant, over x1, x2, ... or any other names; repeatable
    #[arg(long = "rule", value_name = "EXPR", help_heading = "Response")]
    rules: Vec<String>,
    /// The effect of each rule on the mean or the log odds
    #[arg(
        long = "effect",
        value_name = "B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "Response"
    )]
    effects: Vec<f64>,
    /// The mean or log odds where no rule holds [default: 0, or log odds that average 0]
    #[arg(
        long,
        value_name = "B",
        allow_negative_numbers = true,
        hide_short_help = true,
        help_heading = "Response"
    )]
    intercept: Option<f64>,
    /// The distribution of the response
    #[arg(long, default_value = FAMILIES.get_name(Simulation::default().family))]
    #[arg(value_parser = FAMILIES.into_parser(), help_heading = "Response")]
    family: FamilyKind,
    /// The fraction of binary labels that are flipped
    #[arg(long, value_name = "FRACTION", help_heading = "Response")]
    flip: Option<f64>,
    /// The paper's q: the fraction of binary labels that follow the rule; the rest are random
    #[arg(long, value_name = "FRACTION", hide_short_help = true, help_heading = "Response")]
    q: Option<f64>,
    #[arg(help = format!("The standard deviation of a linear response's noise [default: {}]", Simulation::DEFAULT_SD))]
    #[arg(long, hide_short_help = true, help_heading = "Response")]
    sd: Option<f64>,
    /// The number of rows
    #[arg(long, value_name = "N", default_value_t = Simulation::default().rows, help_heading = "Predictors")]
    rows: usize,
    #[arg(help = format!(
        "The number of predictors [default: {}, or as many as the rules need]",
        Simulation::DEFAULT_COLUMN_COUNT
    ))]
    #[arg(long, value_name = "N", help_heading = "Predictors")]
    columns: Option<usize>,
    /// The fraction of ones in a column, or the frequency of the counted allele
    #[arg(long, value_name = "FRACTION", default_value_t = Simulation::default().density)]
    #[arg(hide_short_help = true, help_heading = "Predictors")]
    density: f64,
    /// Generate 0/1/2 genotypes as predictors, for rules such as 'x1 >= 1 & x2 = 2'
    #[arg(long, hide_short_help = true, help_heading = "Predictors")]
    genotypes: bool,
    /// Write the data to this file
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedFlag,
}

impl SimulateCommand {
    pub fn run(self) -> Result<()> {
        let destination = Destination::new(self.out.as_deref(), &[])?;
        let table = boolgrow::simulate(&Simulation {
            rules: self.rules,
            effects: self.effects,
            intercept: self.intercept,
            family: self.family,
            rows: self.rows,
            columns: self.columns,
            density: self.density,
            genotypes: self.genotypes,
            q: self.q,
            flip: self.flip,
            sd: self.sd,
            seed: self.seed.seed,
            ..Simulation::default()
        })?;
        destination.write_with(|writer| boolgrow_report::csv::write_table(writer, &table))
    }
}
