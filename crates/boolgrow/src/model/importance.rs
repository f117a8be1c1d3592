//! Each column's contribution to the variance of a model's predictions.

use std::collections::BTreeMap;

use boolgrow_table::{Column, ColumnType, Table, Values};
use rand::RngExt;

use super::logic::LogicModel;
use super::polynomial::PolyModel;
use super::prediction::PredictedValues;
use super::predictor::Predictor;
use crate::Result;
use crate::gmdh::Formula;
use crate::numeric::random;

/// The number of random rows in the estimate of a Sobol index.
const SOBOL_SAMPLE_COUNT: usize = 2000;

/// The names of the random streams of the two independent samples.
const BASE_STREAM: &str = "probe";
const RESAMPLE_STREAM: &str = "probe again";

/// The probability of a missing value in a sampled column whose missingness the network tests.
const MISSING_PROBABILITY: f64 = 0.5;

/// For each column, the sum over its leaves of their equal parts of their terms' variances, plus the
/// variance of its main effect.
pub(super) fn compute_term_variances(model: &LogicModel) -> BTreeMap<String, f64> {
    let mut variances = BTreeMap::new();
    for fit in model.get_member_fits() {
        for effect in fit.get_main_effects() {
            let variance = effect.standard_deviation.powi(2) * fit.intercept.len() as f64;
            *variances.entry(effect.column.clone()).or_default() += variance;
        }
        for term in &fit.terms {
            let true_fraction = term.support as f64 / fit.observation_count as f64;
            let squared_norm: f64 =
                term.coefficient.iter().map(|coefficient| coefficient * coefficient).sum();
            let variance = true_fraction * (1.0 - true_fraction) * squared_norm;
            let leaves = term.expression.leaves();
            for leaf in &leaves {
                *variances.entry(leaf.column.clone()).or_default() += variance / leaves.len() as f64;
            }
        }
    }
    variances
}

/// Jansen's estimator, up to a constant factor: for each column, the sum of the squared changes in the
/// output when that column alone is resampled.
pub(super) fn compute_total_sobol_effects(model: &PolyModel) -> Result<BTreeMap<String, f64>> {
    let base_columns: Vec<Column> =
        (0..model.inputs.len()).map(|index| draw_input_column(model, index, BASE_STREAM)).collect();
    let base_outputs = predict_outputs(model, base_columns.clone())?;
    let mut effects = BTreeMap::new();
    for (index, input) in model.inputs.iter().enumerate() {
        let mut columns = base_columns.clone();
        columns[index] = draw_input_column(model, index, RESAMPLE_STREAM);
        let outputs = predict_outputs(model, columns)?;
        let squared_changes = outputs.iter().zip(&base_outputs).map(|(output, base)| (output - base).powi(2));
        effects.insert(input.name.clone(), squared_changes.sum());
    }
    Ok(effects)
}

/// The predicted value, or probability of the positive class, of each row of the sampled `columns`.
fn predict_outputs(model: &PolyModel, columns: Vec<Column>) -> Result<Vec<f64>> {
    let mut prediction =
        model.predict(&Table::with_metadata(columns, SOBOL_SAMPLE_COUNT, Default::default())?)?;
    Ok(match prediction.predicted {
        PredictedValues::Numeric(values) => values,
        PredictedValues::Classes { .. } => prediction.columns.swap_remove(1).1,
    })
}

/// A sample of the input with index `input`, uniform on its training range or levels.
fn draw_input_column(model: &PolyModel, input: usize, stream_name: &str) -> Column {
    let schema = &model.inputs[input];
    let mut rng = random::create_rng(0, stream_name, input as u64);
    let find_node = |formula: Formula| model.network.nodes.iter().find(|node| node.formula == formula);
    let missing_probability =
        if find_node(Formula::Missing { input }).is_some() { MISSING_PROBABILITY } else { 0.0 };
    let uniforms =
        (0..SOBOL_SAMPLE_COUNT).map(|_| (!rng.random_bool(missing_probability)).then(|| rng.random::<f64>()));
    let (low, high) = find_node(Formula::Column { input }).map_or((0.0, 0.0), |node| (node.low, node.high));
    let to_number = |uniform: f64| match schema.column_type {
        ColumnType::Numeric { .. } => low + uniform * (high - low),
        _ => (low + uniform * (high - low + 1.0)).floor(),
    };
    let values = match &schema.column_type {
        ColumnType::Text { levels, .. } => {
            let to_code = |uniform: f64| (uniform * levels.len() as f64) as u32;
            let codes = uniforms.map(|uniform| uniform.map_or(Values::MISSING_CODE, to_code)).collect();
            Values::Text { codes, levels: levels.clone() }
        }
        _ => Values::Numeric(uniforms.map(|uniform| uniform.map_or(f64::NAN, to_number)).collect()),
    };
    Column::new(&schema.name, values)
}
