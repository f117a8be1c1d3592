//! The flags that select and adjust a saved model.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::model::Model;
use clap::Args;

use crate::input;

/// A model file, with the adjustments to apply to it.
#[derive(Args)]
pub(crate) struct ModelFlags {
    /// A model file from `fit --out` or `poly --out`; - is standard input
    #[arg(id = "model", value_name = "MODEL", help_heading = "Arguments")]
    pub path: PathBuf,
    /// Use the largest model on the path that has at most N leaves, instead of the selected one
    #[arg(long, value_name = "N", help_heading = "Model")]
    size: Option<usize>,
    /// Adjust the intercept to a population with this fraction of cases, as after a case-control study
    #[arg(long, value_name = "FRACTION", hide_short_help = true, help_heading = "Model")]
    prevalence: Option<f64>,
}

impl ModelFlags {
    pub fn read_model(&self) -> Result<Model> {
        Ok(input::read_model(&self.path)?.with_adjustments(self.size, self.prevalence)?)
    }
}
