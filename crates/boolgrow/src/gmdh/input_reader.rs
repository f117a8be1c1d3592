//! Reads the values of a network's input nodes from the columns of a table.

use boolgrow_table::{ColumnSchema, ColumnType, Values};

use super::formula::Formula;
use super::series::SeriesValues;
use crate::Result;
use crate::rules::RuleEvaluator;

/// The columns of a model's inputs, in the order of the inputs.
pub(crate) struct InputReader<'a> {
    columns: Vec<(&'a ColumnSchema, &'a Values)>,
    /// The time series that lags refer to. It is empty until [`Self::load_series`] is called.
    pub series_values: SeriesValues,
}

impl<'a> InputReader<'a> {
    /// Looks up `inputs` in `aligned_columns`, where each column has its input's type, and a text column
    /// lists its input's levels first.
    pub fn new(aligned_columns: &'a RuleEvaluator, inputs: &[ColumnSchema]) -> Result<Self> {
        let columns = inputs.iter().map(|input| aligned_columns.get_column(&input.name));
        Ok(Self { columns: columns.collect::<Result<_>>()?, series_values: SeriesValues::default() })
    }

    /// Makes input `input_index` the time series that lags refer to.
    pub fn load_series(&mut self, input_index: usize) {
        let (schema, values) = self.columns[input_index];
        let fill_value = schema.column_type.get_numeric_fill().unwrap_or_default();
        self.series_values = SeriesValues::new(&values.numbers().unwrap_or_default(), fill_value);
    }

    /// The schema and the values of input `input_index`.
    pub(super) fn get_column(&self, input_index: usize) -> (&'a ColumnSchema, &'a Values) {
        self.columns[input_index]
    }

    /// Writes the values of `formula`, which must not be a polynomial, on `rows` to `output`. A row past the
    /// end of a column, as in a forecast, has the column's last value.
    pub(super) fn read_values(&self, formula: &Formula, rows: &[u32], output: &mut [f64]) {
        let series = &self.series_values;
        match *formula {
            Formula::Lag { lag } => {
                map_rows(rows, usize::MAX, output, |row| series.get_lagged_value(row, lag))
            }
            Formula::LaggedDifference { lag } => {
                map_rows(rows, usize::MAX, output, |row| series.get_lagged_difference(row, lag));
            }
            _ => self.read_column(formula, rows, output),
        }
    }

    /// [`Self::read_values`] for a `formula` that reads an input column.
    fn read_column(&self, formula: &Formula, rows: &[u32], output: &mut [f64]) {
        let (schema, values) = self.columns[formula.input().expect("the formula reads an input column")];
        match (formula, values, &schema.column_type) {
            (Formula::Level { level, .. }, Values::Text { codes, .. }, ColumnType::Text { fill, levels }) => {
                let level_code = levels.binary_search(level).ok().map(|code| code as u32);
                let is_fill_level = fill == level;
                map_rows(rows, codes.len().saturating_sub(1), output, |row| {
                    let code = codes[row];
                    f64::from(Some(code) == level_code || is_fill_level && code == Values::MISSING_CODE)
                });
            }
            (Formula::Missing { .. }, ..) => {
                read_numbers(values, rows, f64::NAN, output);
                output.iter_mut().for_each(|value| *value = f64::from(value.is_nan()));
            }
            (_, _, column_type) => {
                read_numbers(values, rows, column_type.get_numeric_fill().unwrap_or_default(), output);
            }
        }
    }
}

/// Writes `values` on `rows` to `output` as numbers, with `fill_value` for a missing cell. The number of a
/// text level is its code.
fn read_numbers(values: &Values, rows: &[u32], fill_value: f64, output: &mut [f64]) {
    let last_row = values.row_count().saturating_sub(1);
    let impute = |is_missing: bool, value: f64| if is_missing { fill_value } else { value };
    match values {
        Values::Numeric(numbers) => {
            map_rows(rows, last_row, output, |row| impute(numbers[row].is_nan(), numbers[row]));
        }
        Values::Boolean { truth, missing, .. } => map_rows(rows, last_row, output, |row| {
            impute(missing.as_ref().is_some_and(|missing| missing.get(row)), f64::from(truth.get(row)))
        }),
        Values::Dosage { low, high, .. } => map_rows(rows, last_row, output, |row| {
            let (low_bit, high_bit) = (low.get(row), high.get(row));
            impute(low_bit && high_bit, f64::from(u8::from(low_bit) + 2 * u8::from(high_bit)))
        }),
        Values::Text { codes, .. } => map_rows(rows, last_row, output, |row| {
            impute(codes[row] == Values::MISSING_CODE, f64::from(codes[row]))
        }),
    }
}

/// Writes `get_value(min(row, last_row))` to `output` for each of `rows`.
fn map_rows(rows: &[u32], last_row: usize, output: &mut [f64], get_value: impl Fn(usize) -> f64) {
    for (output, &row) in output.iter_mut().zip(rows) {
        *output = get_value(last_row.min(row as usize));
    }
}
