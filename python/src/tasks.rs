//! The library's long-running tasks. A shard is written `I/N`, and parts come as a JSON array.

use std::ffi::OsString;

use boolgrow::data::ModelFrame;
use boolgrow::metrics::Score;
use boolgrow::poly::PolyOptions;
use boolgrow::resampling::Bag;
use boolgrow::{Options, family, model, scan};
use pyo3::prelude::*;

use crate::execution::run_interruptibly;
use crate::json::{parse_json, to_json};
use crate::messages::to_exception;
use crate::model::Model;
use crate::table::Table;

/// Fits a logic model, with any `bags` that [`train_bag_shard`] has trained.
#[pyfunction]
#[pyo3(signature = (table, options, bags="[]"))]
pub(crate) fn fit(py: Python, table: &Table, options: &str, bags: &str) -> PyResult<Model> {
    let options: Options = parse_json(options)?;
    let bags: Vec<Bag> = parse_json::<Vec<Vec<Bag>>>(bags)?.into_iter().flatten().collect();
    let model = run_interruptibly(py, options.threads, |observer| {
        boolgrow::fit_from_bags(&table.0, &options, &bags, observer)
    });
    Ok(Model(model?.into()))
}

#[pyfunction]
pub(crate) fn train_bag_shard(py: Python, table: &Table, options: &str, shard: &str) -> PyResult<String> {
    let options: Options = parse_json(options)?;
    run_interruptibly(py, options.threads, |observer| {
        Ok(to_json(&boolgrow::train_bag_shard(&table.0, &options, shard.parse()?, observer)?))
    })
}

#[pyfunction]
pub(crate) fn fit_polynomial(py: Python, table: &Table, options: &str) -> PyResult<Model> {
    let options: PolyOptions = parse_json(options)?;
    let model = run_interruptibly(py, options.common.threads, |observer| {
        boolgrow::poly(&table.0, &options, observer)
    });
    Ok(Model(model::Model::Polynomial(model?)))
}

#[pyfunction]
pub(crate) fn cross_validate(py: Python, table: &Table, options: &str) -> PyResult<String> {
    let options: Options = parse_json(options)?;
    run_interruptibly(py, options.threads, |observer| {
        Ok(to_json(&boolgrow::cross_validate(&table.0, &options, observer)?))
    })
}

#[pyfunction]
pub(crate) fn cross_validate_polynomial(py: Python, table: &Table, options: &str) -> PyResult<String> {
    let options: PolyOptions = parse_json(options)?;
    run_interruptibly(py, options.common.threads, |observer| {
        Ok(to_json(&boolgrow::poly::cross_validate(&table.0, &options, observer)?))
    })
}

#[pyfunction]
pub(crate) fn run_permutation_shard(
    py: Python,
    table: &Table,
    options: &str,
    shard: &str,
) -> PyResult<String> {
    let options: Options = parse_json(options)?;
    run_interruptibly(py, options.threads, |observer| {
        Ok(to_json(&boolgrow::run_permutation_shard(&table.0, &options, shard.parse()?, observer)?))
    })
}

#[pyfunction]
pub(crate) fn merge_permutation_shards(parts: &str) -> PyResult<String> {
    Ok(to_json(&boolgrow::resampling::merge_permutation_shards(parse_json(parts)?).map_err(to_exception)?))
}

#[pyfunction]
pub(crate) fn run_scan_shard(
    py: Python,
    table: &Table,
    options: &str,
    scan_options: &str,
    shard: &str,
) -> PyResult<String> {
    let (options, scan_options): (Options, scan::ScanOptions) =
        (parse_json(options)?, parse_json(scan_options)?);
    run_interruptibly(py, options.threads, |observer| {
        Ok(to_json(&scan::scan_shard(&table.0, &options, &scan_options, shard.parse()?, observer)?))
    })
}

#[pyfunction]
pub(crate) fn merge_scan_shards(parts: &str) -> PyResult<String> {
    Ok(to_json(&scan::merge(parse_json(parts)?).map_err(to_exception)?))
}

/// Harrell's concordance of the log hazards in the column `risk_column` with the response that `options` name.
#[pyfunction]
pub(crate) fn compute_concordance(
    py: Python,
    table: &Table,
    options: &str,
    risk_column: &str,
) -> PyResult<Option<f64>> {
    let options: Options = parse_json(options)?;
    run_interruptibly(py, Some(1), |_| {
        let ModelFrame { table, outcome, .. } = ModelFrame::new(&table.0, &(&options).into())?;
        let risks = table.column(risk_column)?.values.numbers().unwrap_or_default();
        Ok(Score::new(&outcome, &*family::create_built_in_family(&outcome), &risks, None).concordance)
    })
}

/// Runs the `boolgrow` command, and returns its exit status.
#[pyfunction]
pub(crate) fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| boolgrow_cli::run(arguments))
}
