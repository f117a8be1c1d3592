//! Families, covariates, weights, resampling and the validation of options.

mod custom_family;
mod false_positives;
mod families;
mod options;
mod resampling;
mod scenario;

use boolgrow::data::{Column, Table, Typing};
use boolgrow::model::LogicModel;
use boolgrow::{Options, Silent};

fn fit_model(table: &Table, options: &Options) -> LogicModel {
    boolgrow::fit(table, options, &Silent).unwrap()
}

fn format_rules(model: &LogicModel) -> Vec<String> {
    model.fit.rules().map(ToString::to_string).collect()
}

fn create_column(name: &str, row_count: usize, get_value: impl FnMut(usize) -> f64) -> Column {
    Column::from_numbers(name, &(0..row_count).map(get_value).collect::<Vec<_>>()).unwrap()
}

fn create_text_column(
    name: &str,
    row_count: usize,
    levels: &[&str],
    get_code: impl FnMut(usize) -> u32,
) -> Column {
    Column::from_labels(name, (0..row_count).map(get_code).collect(), levels, false, &Typing::default())
        .unwrap()
}

fn append_columns(table: &Table, columns: impl IntoIterator<Item = Column>) -> Table {
    Table::new(table.columns().iter().cloned().chain(columns).collect()).unwrap()
}

fn get_numbers(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).unwrap().values.numbers().unwrap()
}

/// A deterministic pseudo-random number from 0 to 1 for each `column` and `row`.
fn hash_to_unit_interval(column: usize, row: usize) -> f64 {
    (((column * 1000 + row) as f64).sin() * 43_758.5).fract().abs()
}
