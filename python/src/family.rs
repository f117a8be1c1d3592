//! The default family of each estimator class.

use boolgrow::FamilyKind;
use pyo3::prelude::*;
use serde::Deserialize;

use crate::json::parse_json;

/// What an estimator's class says about its response.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ResponseKind {
    TwoClasses,
    ManyClasses,
    Numeric,
    Survival,
}

/// The family for `response_kind` under `options`, or `None` to let the fit infer it.
#[pyfunction]
pub(crate) fn select_family(response_kind: &str, options: &str) -> PyResult<Option<String>> {
    /// The options that imply a count response.
    #[derive(Deserialize)]
    struct CountOptions {
        time: Option<String>,
        offset: Option<String>,
    }
    let CountOptions { time, offset } = parse_json(options)?;
    let family = match parse_json(response_kind)? {
        // An inferred binary family also rejects a predictor that is the response's follow-up time.
        ResponseKind::TwoClasses => return Ok(None),
        ResponseKind::ManyClasses => FamilyKind::Multiclass,
        ResponseKind::Numeric if time.is_some() || offset.is_some() => FamilyKind::Poisson,
        ResponseKind::Numeric => FamilyKind::Linear,
        ResponseKind::Survival => FamilyKind::Cox,
    };
    Ok(Some(family.to_string()))
}
