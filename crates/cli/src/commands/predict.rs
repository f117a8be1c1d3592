//! `boolgrow predict`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use boolgrow::Observer;
use boolgrow::data::SampleIds;
use boolgrow::model::{PredictedValues, Prediction};
use boolgrow_report::csv;
use clap::Args;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::console::Console;
use crate::flags::{DataFlags, ModelFlags};
use crate::output::Destination;

/// Predict new rows with a saved model, as CSV: prediction, and p_<label> for each class
///
/// The prediction is the most probable class, a mean, an expected count or a hazard. A Cox model's hazard is
/// relative to a row in which no rule holds and each main effect is average; --at gives survival probabilities.
#[derive(Args)]
#[command(after_help = "\
Example:
  boolgrow predict model.json new.csv --id patient --out predictions.csv")]
pub(crate) struct PredictCommand {
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    data: DataFlags,
    /// Forecast this many rows past the end of a time series, with a model from poly --lags
    #[arg(long, value_name = "H", help_heading = "Output")]
    horizon: Option<usize>,
    /// With a survival model, add the survival probability at each of these times
    #[arg(
        long,
        value_name = "TIMES",
        value_delimiter = ',',
        conflicts_with = "horizon",
        help_heading = "Output"
    )]
    at: Vec<f64>,
    /// Add each row's linear predictor by term, as columns contribution_<term>
    #[arg(long, conflicts_with = "horizon", help_heading = "Output")]
    contributions: bool,
    /// Write the predictions to this file
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Print one JSON object, with an array for each column and unescaped labels
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl PredictCommand {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut input_paths = self.data.list_input_files();
        input_paths.push(self.model.path.clone());
        let destination = Destination::new(self.out.as_deref(), &input_paths)?;
        let model = self.model.read_model()?;
        let table =
            boolgrow_io::read(&self.data.path, &self.data.reader.to_options().for_model(&model), console)?;
        let prediction = match self.horizon {
            Some(horizon) => model.forecast(&table, horizon),
            None if self.at.is_empty() => model.predict(&table),
            None => model.predict_survival(&table, &self.at),
        };
        let mut prediction = prediction.with_context(|| self.data.path.display().to_string())?;
        if self.contributions {
            prediction.columns.extend(model.predict_contributions(&table)?);
        }
        prediction.notices.iter().for_each(|notice| console.on_notice(notice));
        let ids = table.metadata().ids.as_ref().filter(|_| self.horizon.is_none());
        match self.json {
            true => destination.write_json(&PredictionJson { prediction: &prediction, ids }),
            false => destination.write_with(|writer| csv::write_prediction(writer, &prediction, ids)),
        }
    }
}

/// The columns of the CSV output, as a JSON object.
struct PredictionJson<'a> {
    prediction: &'a Prediction,
    ids: Option<&'a SampleIds>,
}

impl Serialize for PredictionJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { prediction, ids } = *self;
        let mut object = serializer.serialize_map(None)?;
        csv::get_id_columns(ids).into_iter().try_for_each(|(name, ids)| object.serialize_entry(name, ids))?;
        match &prediction.predicted {
            PredictedValues::Numeric(numbers) => object.serialize_entry("prediction", numbers)?,
            PredictedValues::Classes { labels, codes } => {
                let labels: Vec<_> = codes.iter().map(|&code| &labels[code as usize]).collect();
                object.serialize_entry("prediction", &labels)?;
            }
        }
        prediction.columns.iter().try_for_each(|(name, numbers)| object.serialize_entry(name, numbers))?;
        object.end()
    }
}
