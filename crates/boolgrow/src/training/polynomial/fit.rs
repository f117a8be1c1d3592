//! Builds the regression problem of a model frame, runs the search, and converts its networks to models.

use boolgrow_messages::{PolynomialError, PolynomialNotice};
use boolgrow_table::{ColumnSchema, Table};
use foldhash::HashSet;
use rayon::prelude::*;

use super::calibration::calibrate_network;
use super::task::PolynomialTask;
use crate::execution::Observer;
use crate::glm::FamilyKind;
use crate::gmdh::{
    InputReader, Network, NetworkSearchResult, PathScope, RegressionProblem, ResponseType, Series,
    SeriesOptions, SeriesValues, SizedNetwork, TrainingRows, create_predictor_formulas, search_network,
};
use crate::model::polynomial::PolyModel;
use crate::preprocessing::ModelFrame;
use crate::rules::RuleEvaluator;
use crate::{Notice, Result};

/// The minimum number of rows: two to fit a line, and two to check it.
const MIN_ROW_COUNT: usize = 4;

/// The models of one search.
pub(crate) struct ModelPath {
    /// Each size and its model, in ascending order of size.
    pub models: Vec<(usize, PolyModel)>,
    /// The index in `models` of the selected size.
    pub selected_index: usize,
}

/// Fits the models of the sizes in `scope` to `frame`. A time series reads its lags from `source_table`, the
/// table that `frame` was built from.
pub(crate) fn fit_model_path(
    source_table: &Table,
    frame: &ModelFrame,
    task: &PolynomialTask,
    scope: PathScope,
    observer: &dyn Observer,
) -> Result<ModelPath> {
    let inputs = infer_inputs(frame, task)?;
    let aligned_columns =
        RuleEvaluator::new(if task.is_time_series() { source_table } else { &frame.table }, &inputs)?;
    let mut reader = InputReader::new(&aligned_columns, &inputs)?;
    let predictor_count = inputs.len() - usize::from(task.is_time_series());
    let series =
        task.network_options.series.map(|options| load_series(&mut reader, predictor_count, options));

    let mut notices = Vec::new();
    let mut formulas = create_predictor_formulas(&reader, &frame.table, predictor_count, &mut notices);
    let mut rows = get_training_rows(frame);
    if let Some(series) = &series {
        formulas.extend(series.create_lag_formulas());
        check_no_blank_lines(source_table)?;
        // A row that the frame dropped still occupies a time step.
        rows.indices = frame.find_source_row_indices(source_table, &task.frame_options)?;
        convert_to_autoregression(&mut rows, series, &reader.series_values);
    }
    check_row_count(rows.indices.len(), series.as_ref())?;
    let problem = RegressionProblem::new(&reader, formulas, rows, get_response_type(frame, task))?;
    notices.extend(create_exclusion_notice(&problem, &inputs[..predictor_count]));

    let NetworkSearchResult { path, history, mut held_out } =
        search_network(&problem, &task.network_options, scope, observer)?;
    let selected_index = path.partition_point(|entry| entry.size < history.get_selected_size());
    let mut models = Vec::with_capacity(path.len());
    for SizedNetwork { size, mut network } in path {
        observer.check_cancelled()?;
        if problem.response_type == ResponseType::Binary {
            network = calibrate_network(
                network,
                &problem,
                held_out.take_if(|_| size == history.get_selected_size()),
            );
        }
        network.tighten_ranges(&reader, &problem.rows);
        let mut series = series.clone();
        let model = PolyModel {
            response: frame.response.clone(),
            row_count: problem.rows.len(),
            dropped_rows: frame.dropped_rows,
            inputs: extract_used_inputs(&inputs, &mut network, series.as_mut()),
            series,
            network,
            history: history.clone(),
            notices: notices.clone(),
            missing_tokens: source_table.metadata().missing_tokens.clone(),
        };
        models.push((size, model));
    }
    Ok(ModelPath { models, selected_index })
}

/// The schemas of the predictors of `frame`, followed by that of the response if it is a time series.
fn infer_inputs(frame: &ModelFrame, task: &PolynomialTask) -> Result<Vec<ColumnSchema>> {
    let mut column_indices = frame.predictor_indices.clone();
    if task.is_time_series() {
        column_indices.push(frame.table.get_column_index(&frame.response.target)?);
    }
    let (columns, weights) = (frame.table.columns(), frame.outcome.weights.as_deref());
    Ok(column_indices.par_iter().map(|&index| ColumnSchema::from_column(&columns[index], weights)).collect())
}

fn get_response_type(frame: &ModelFrame, task: &PolynomialTask) -> ResponseType {
    match frame.response.family {
        FamilyKind::Binary => ResponseType::Binary,
        _ if task.is_time_series() => ResponseType::TimeSeries,
        _ => ResponseType::Numeric,
    }
}

/// All rows of `frame`, with their responses and weights.
fn get_training_rows(frame: &ModelFrame) -> TrainingRows {
    let row_count = frame.table.rows();
    TrainingRows {
        indices: (0..row_count as u32).collect(),
        response: frame.outcome.values.clone(),
        weights: (0..row_count).map(|row| frame.outcome.get_weight(row)).collect(),
    }
}

/// Makes input `input_index` the time series of `reader`, and decides whether to difference it.
fn load_series(reader: &mut InputReader, input_index: usize, options: SeriesOptions) -> Series {
    reader.load_series(input_index);
    let is_differenced = options.is_differenced.unwrap_or_else(|| reader.series_values.is_non_stationary());
    Series { input_index, lag_count: options.lag_count, is_differenced }
}

/// Fails if `table` is a file of one column with a blank line. Readers skip such a line, but in a time series it
/// may be a missing value.
fn check_no_blank_lines(table: &Table) -> Result<()> {
    match table.metadata().lines.find_first_gap().filter(|_| table.columns().len() == 1) {
        Some(row) => Err(PolynomialError::BlankLineInSeries { next_row: table.locate_row(row) }.into()),
        None => Ok(()),
    }
}

/// Drops the leading `rows` whose lags are incomplete, and differences the response if `series` is differenced.
fn convert_to_autoregression(rows: &mut TrainingRows, series: &Series, series_values: &SeriesValues) {
    let first_complete_row = series_values.start_row + series.get_lookback_length();
    let dropped_count = rows.indices.partition_point(|&row| (row as usize) < first_complete_row);
    rows.indices.drain(..dropped_count);
    rows.response.drain(..dropped_count);
    rows.weights.drain(..dropped_count);
    if series.is_differenced {
        for (value, &row) in rows.response.iter_mut().zip(&rows.indices) {
            *value -= series_values.get_lagged_value(row as usize, 1);
        }
    }
}

/// Fails if `row_count` is below [`MIN_ROW_COUNT`].
fn check_row_count(row_count: usize, series: Option<&Series>) -> Result<()> {
    if row_count < MIN_ROW_COUNT {
        let lag_count = series.map(|series| series.lag_count);
        return Err(PolynomialError::TooFewRows { row_count, min_count: MIN_ROW_COUNT, lag_count }.into());
    }
    Ok(())
}

/// The notice of the `predictors` that gave `problem` no variable, if there are any.
fn create_exclusion_notice(problem: &RegressionProblem, predictors: &[ColumnSchema]) -> Option<Notice> {
    let used_indices: HashSet<usize> = problem.iter_used_inputs().collect();
    let unused_indices = (0..predictors.len()).filter(|index| !used_indices.contains(index));
    let columns: Vec<String> = unused_indices.map(|index| predictors[index].name.clone()).collect();
    (!columns.is_empty()).then(|| PolynomialNotice::ColumnsExcluded { columns }.into())
}

/// The `inputs` that `network` or `series` reads. Renumbers the input indices of both to match.
fn extract_used_inputs(
    inputs: &[ColumnSchema],
    network: &mut Network,
    series: Option<&mut Series>,
) -> Vec<ColumnSchema> {
    let node_references = network.nodes.iter_mut().filter_map(|node| node.formula.input_mut());
    let references: Vec<&mut usize> =
        node_references.chain(series.map(|series| &mut series.input_index)).collect();
    let mut used_indices: Vec<usize> = references.iter().map(|index| **index).collect();
    used_indices.sort_unstable();
    used_indices.dedup();
    for index in references {
        *index = used_indices.partition_point(|used_index| used_index < index);
    }
    used_indices.into_iter().map(|index| inputs[index].clone()).collect()
}
