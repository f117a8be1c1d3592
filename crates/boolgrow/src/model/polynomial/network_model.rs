//! A fitted polynomial network, and its predictions and forecasts.

use boolgrow_messages::{InvalidNetwork, OptionError, OptionName, PolynomialError, PolynomialNotice};
use boolgrow_table::{ColumnSchema, Table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::expansion::{ExpandedPolynomial, expand_network};
use super::validation::{validate_history, validate_input_names, validate_network, validate_series};
use crate::execution::with_threads;
use crate::glm::FamilyKind;
use crate::gmdh::{InputReader, Network, NetworkOutputs, Series, TrainingHistory};
use crate::model::{Prediction, Predictor};
use crate::preprocessing::{DroppedRowCounts, Response};
use crate::rules::RuleEvaluator;
use crate::{Error, Notice, Result};

/// The maximum number of rows in a forecast.
const MAX_HORIZON: usize = 100_000;

/// A polynomial network, with everything that is needed to predict new rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PolyModel {
    /// The response. For a binary response, the network's output is the log odds of the positive class.
    #[serde(rename = "response")]
    pub response: Response,
    /// The number of training rows.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// The numbers of rows that were excluded from training.
    #[serde(rename = "dropped")]
    pub dropped_rows: DroppedRowCounts,
    /// The columns that the network reads.
    #[serde(rename = "inputs")]
    pub inputs: Vec<ColumnSchema>,
    /// The autoregressive structure, if the response is a time series.
    #[serde(rename = "series")]
    pub series: Option<Series>,
    /// The nodes, of which the last is the output.
    #[serde(rename = "network")]
    pub network: Network,
    /// The record of the search.
    #[serde(rename = "course")]
    pub history: TrainingHistory,
    /// The notices of the fit, such as the columns that were excluded.
    #[serde(rename = "notices")]
    pub notices: Vec<Notice>,
    /// The tokens that meant a missing value in the training file, unless they were the defaults.
    #[serde(rename = "missing_words", default, skip_serializing_if = "Option::is_none")]
    pub missing_tokens: Option<Vec<String>>,
}

impl PolyModel {
    /// Forecasts the `horizon` rows after the last observed value of the series in `table`. Each forecast is a
    /// lagged value for the later ones.
    ///
    /// Other predictors are read from the rows of `table` after that value. Past the end of `table`, they keep
    /// their last values.
    pub fn forecast(&self, table: &Table, horizon: usize) -> Result<Prediction> {
        let series = self.series.as_ref().ok_or(PolynomialError::NotTimeSeries)?;
        OptionError::check_range(OptionName::Horizon, Some(horizon), 1..=MAX_HORIZON)?;
        let aligned_columns = RuleEvaluator::new(table, &self.inputs)?;
        let mut reader = self.create_reader(&aligned_columns)?;
        let (column, first_row) = (self.response.target.clone(), reader.series_values.get_end_row());
        let (value_count, min_count) =
            (first_row - reader.series_values.start_row, series.get_lookback_length());
        if value_count < min_count {
            return Err(PolynomialError::TooFewValuesToForecast { column, value_count, min_count }.into());
        }
        let mut notices = aligned_columns.collect_notices();
        if self.inputs.len() > 1 && first_row + horizon > table.rows() {
            notices.push(PolynomialNotice::PredictorsCarriedForward { target: column }.into());
        }
        let outputs =
            with_threads(Some(1), || Ok::<_, Error>(self.forecast_recursively(&mut reader, horizon)))?;
        notices.extend(create_clamping_notice(&outputs));
        Ok(Prediction::from_values(outputs.values, notices))
    }

    /// The number of rows of `table` in which an input or a node is outside its training range.
    pub fn count_clamped_rows(&self, table: &Table) -> Result<usize> {
        Ok(self.compute_table_outputs(table)?.clamped_row_count)
    }

    /// The output as one polynomial, if that has at most `max_term_count` terms and no inner node is a hinge.
    pub fn expanded(&self, max_term_count: usize) -> Option<ExpandedPolynomial> {
        expand_network(&self.network, &self.inputs, max_term_count)
    }

    /// The predictions (log odds, for a binary response) of all rows of `table`.
    pub(crate) fn compute_table_outputs(&self, table: &Table) -> Result<NetworkOutputs> {
        let aligned_columns = RuleEvaluator::new(table, &self.inputs)?;
        self.compute_all_outputs(&self.create_reader(&aligned_columns)?, table.rows())
    }

    fn create_reader<'a>(&self, aligned_columns: &'a RuleEvaluator) -> Result<InputReader<'a>> {
        let mut reader = InputReader::new(aligned_columns, &self.inputs)?;
        if let Some(series) = &self.series {
            reader.load_series(series.input_index);
        }
        Ok(reader)
    }

    /// [`Self::compute_outputs`] of the first `row_count` rows, on the current thread pool.
    fn compute_all_outputs(&self, reader: &InputReader, row_count: usize) -> Result<NetworkOutputs> {
        with_threads(None, || Ok(self.compute_outputs(reader, &Vec::from_iter(0..row_count as u32))))
    }

    /// The network's output on `rows`, plus the previous value if the series is differenced.
    fn compute_outputs(&self, reader: &InputReader, rows: &[u32]) -> NetworkOutputs {
        let mut outputs = self.network.compute_outputs(reader, rows);
        if self.series.as_ref().is_some_and(|series| series.is_differenced) {
            for (value, &row) in outputs.values.iter_mut().zip(rows) {
                *value = (*value + reader.series_values.get_lagged_value(row as usize, 1))
                    .clamp(f64::MIN, f64::MAX);
            }
        }
        outputs
    }

    /// Predicts the `horizon` rows after the series of `reader`, and appends each prediction to that series.
    fn forecast_recursively(&self, reader: &mut InputReader, horizon: usize) -> NetworkOutputs {
        let mut forecasts = NetworkOutputs { values: Vec::with_capacity(horizon), clamped_row_count: 0 };
        for _ in 0..horizon {
            let outputs = self.compute_outputs(reader, &[reader.series_values.get_end_row() as u32]);
            reader.series_values.push(outputs.values[0]);
            forecasts.values.push(outputs.values[0]);
            forecasts.clamped_row_count += outputs.clamped_row_count;
        }
        forecasts
    }

    /// Fails if the model's parts are invalid, or inconsistent with each other.
    fn validate_structure(&self) -> Result<(), InvalidNetwork> {
        validate_network(&self.network, &self.inputs, self.series.as_ref())?;
        match (self.response.family, self.response.labels.len(), &self.series) {
            (FamilyKind::Linear, 0, _) | (FamilyKind::Binary, 2, None) => (),
            _ => return Err(InvalidNetwork::Response),
        }
        validate_input_names(&self.inputs)?;
        if let Some(series) = &self.series {
            validate_series(series, &self.inputs)?;
        }
        validate_history(&self.history)
    }
}

impl Predictor for PolyModel {
    fn get_required_columns(&self) -> Vec<&ColumnSchema> {
        self.inputs.iter().collect()
    }

    fn predict(&self, table: &Table) -> Result<Prediction> {
        let aligned_columns = RuleEvaluator::for_new_data(table, &self.inputs)?;
        let reader = self.create_reader(&aligned_columns)?;
        let outputs = self.compute_all_outputs(&reader, table.rows())?;
        let mut notices = aligned_columns.collect_notices();
        if let Some(series) = &self.series {
            let row_count = table.rows().min(reader.series_values.start_row + series.get_lookback_length());
            notices.push(
                PolynomialNotice::IncompleteLags { target: self.response.target.clone(), row_count }.into(),
            );
        }
        notices.extend(create_clamping_notice(&outputs));
        if self.response.family != FamilyKind::Binary {
            return Ok(Prediction::from_values(outputs.values, notices));
        }
        let negative_probabilities =
            outputs.values.iter().map(|log_odds| 1.0 / (1.0 + log_odds.exp())).collect();
        let positive_probabilities =
            outputs.values.iter().map(|log_odds| 1.0 / (1.0 + (-log_odds).exp())).collect();
        let probabilities = vec![negative_probabilities, positive_probabilities];
        Ok(Prediction::from_probabilities(&self.response.labels, probabilities, notices))
    }

    fn validate(&self) -> Result<()> {
        self.inputs.iter().try_for_each(ColumnSchema::validate)?;
        self.validate_structure().map_err(|cause| PolynomialError::InvalidNetwork(cause).into())
    }
}

/// The notice of the clamped rows in `outputs`, if there are any.
fn create_clamping_notice(outputs: &NetworkOutputs) -> Option<Notice> {
    let (clamped_row_count, row_count) = (outputs.clamped_row_count, outputs.values.len());
    (clamped_row_count > 0).then(|| PolynomialNotice::RowsClamped { clamped_row_count, row_count }.into())
}
