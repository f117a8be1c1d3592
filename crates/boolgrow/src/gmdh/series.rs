//! Time series: lagged values of the response as predictors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::formula::Formula;
use crate::numeric::dot;

/// A series has a trend if the absolute value of its correlation with time exceeds this.
const MAX_STATIONARY_TIME_CORRELATION: f64 = 0.3;

/// The asymptotic 5% critical value of the Dickey-Fuller statistic with a constant and no trend.
const DICKEY_FULLER_CRITICAL_VALUE: f64 = -2.86;

/// The autoregressive structure of a model. Rows are equally spaced in time, oldest first.
///
/// A missing value is replaced by the previous value. Before the first value, the series equals its input's
/// fill value, and its differences are 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Series {
    /// The index of the response among the model's inputs.
    #[serde(rename = "input")]
    pub input_index: usize,
    /// The number of lags that were candidate variables.
    #[serde(rename = "lags")]
    pub lag_count: usize,
    /// Whether the network predicts the first difference, which is then added to the previous value.
    #[serde(rename = "differenced")]
    pub is_differenced: bool,
}

impl Series {
    /// The number of earlier rows that one prediction may read.
    pub fn get_lookback_length(&self) -> usize {
        self.lag_count + usize::from(self.is_differenced)
    }

    /// One formula for each lag. A differenced series has lagged differences, because its values would
    /// leave their training range.
    pub(crate) fn create_lag_formulas(&self) -> impl Iterator<Item = Formula> {
        (1..=self.lag_count).map(|lag| {
            if self.is_differenced { Formula::LaggedDifference { lag } } else { Formula::Lag { lag } }
        })
    }
}

/// The values of a time series, with the last observation carried forward into missing rows.
#[derive(Default)]
pub(crate) struct SeriesValues {
    /// The row of the first observed value.
    pub start_row: usize,
    /// The values from `start_row` to the last observed value.
    values: Vec<f64>,
    /// The value of the series before `start_row`.
    fill_value: f64,
}

impl SeriesValues {
    /// `numbers` has one value for each row, with NaN for a missing value.
    pub(super) fn new(numbers: &[f64], fill_value: f64) -> Self {
        let start_row = numbers.iter().position(|number| !number.is_nan()).unwrap_or(0);
        let end_row = numbers.iter().rposition(|number| !number.is_nan()).map_or(0, |last_row| last_row + 1);
        let mut values = numbers[start_row..end_row].to_vec();
        for index in 1..values.len() {
            if values[index].is_nan() {
                values[index] = values[index - 1];
            }
        }
        Self { start_row, values, fill_value }
    }

    /// The row after the last value.
    pub fn get_end_row(&self) -> usize {
        self.start_row + self.values.len()
    }

    /// Appends the forecast `value`.
    pub fn push(&mut self, value: f64) {
        self.values.push(value);
    }

    /// The value at `row - lag`, or `None` before the start. A row past the end has the last value.
    fn find_lagged_value(&self, row: usize, lag: usize) -> Option<f64> {
        self.values.get(row.checked_sub(self.start_row + lag)?).or(self.values.last()).copied()
    }

    /// The value at `row - lag`.
    pub fn get_lagged_value(&self, row: usize, lag: usize) -> f64 {
        self.find_lagged_value(row, lag).unwrap_or(self.fill_value)
    }

    /// The first difference at `row - lag`.
    pub(super) fn get_lagged_difference(&self, row: usize, lag: usize) -> f64 {
        self.find_lagged_value(row, lag + 1)
            .map_or(0.0, |previous| self.get_lagged_value(row, lag) - previous)
    }

    /// Whether the series is likely to leave its range: it is correlated with time, or a Dickey-Fuller test
    /// at the 5% level does not reject a unit root.
    pub fn is_non_stationary(&self) -> bool {
        let values = &self.values;
        let times: Vec<f64> = (0..values.len()).map(|index| index as f64).collect();
        let differences: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let correlation = compute_correlation(&values[..differences.len()], &differences);
        let degrees_of_freedom = differences.len() as f64 - 2.0;
        let statistic = correlation * (degrees_of_freedom / (1.0 - correlation * correlation)).sqrt();
        compute_correlation(&times, values).abs() > MAX_STATIONARY_TIME_CORRELATION
            || statistic > DICKEY_FULLER_CRITICAL_VALUE
    }
}

/// Pearson's correlation of `x` and `y`, or 0 if either is constant.
fn compute_correlation(x: &[f64], y: &[f64]) -> f64 {
    let (x, y) = (rescale_and_centre(x), rescale_and_centre(y));
    dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt().max(f64::MIN_POSITIVE)
}

/// `values` divided by their maximum magnitude, so that no square overflows, and then centred.
fn rescale_and_centre(values: &[f64]) -> Vec<f64> {
    let max_magnitude = values.iter().fold(f64::MIN_POSITIVE, |max, value| value.abs().max(max));
    let mean = values.iter().map(|value| value / max_magnitude).sum::<f64>() / values.len() as f64;
    values.iter().map(|value| value / max_magnitude - mean).collect()
}
