//! A fitted model of any kind.

use std::collections::BTreeMap;
use std::path::PathBuf;

use boolgrow::data::ColumnType;
use boolgrow::model::{self, PredictedValues, Prediction};
use boolgrow_report::{Report, export, text};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::execution::run_interruptibly;
use crate::json::{parse_json, to_json};
use crate::messages::{PythonInterface, to_exception, to_os_error, warn_of_notices};
use crate::table::Table;

/// The predicted numbers or class codes, and the probability of each class.
type PredictionArrays<'py> = (Bound<'py, PyAny>, Vec<Bound<'py, PyArray1<f64>>>);

/// A page, and its figures by name.
type ReportContents = (String, Vec<(String, String)>);

#[pyclass(frozen, module = "boolgrow._native")]
pub(crate) struct Model(pub model::Model);

#[pymethods]
impl Model {
    /// Reads the contents of a model file.
    #[new]
    fn new(json: &[u8]) -> PyResult<Self> {
        model::Model::from_json(json).map(Self).map_err(to_exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        (py.get_type::<Self>(), (self.to_json(py),))
    }

    /// The contents of its model file.
    fn to_json<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.to_json().as_bytes())
    }

    /// Writes its model file to `path` atomically.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| boolgrow_io::write_file(&path, self.0.to_json()))
            .map_err(|error| to_os_error(py, error, &path))
    }

    fn is_polynomial(&self) -> bool {
        matches!(self.0, model::Model::Polynomial(_))
    }

    fn get_class_labels(&self) -> Vec<String> {
        self.0.response().labels.clone()
    }

    /// The columns that predictions need, and whether each holds labels.
    fn get_required_columns(&self) -> BTreeMap<&str, bool> {
        let inputs = self.0.get_required_columns().into_iter();
        inputs.map(|input| (&*input.name, matches!(input.column_type, ColumnType::Text { .. }))).collect()
    }

    fn with_adjustments(&self, size: Option<usize>, prevalence: Option<f64>) -> PyResult<Self> {
        self.0.clone().with_adjustments(size, prevalence).map(Self).map_err(to_exception)
    }

    /// Predicts the rows of `table`, or forecasts `horizon` rows past them.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
        thread_count: Option<usize>,
        horizon: Option<usize>,
    ) -> PyResult<PredictionArrays<'py>> {
        let Prediction { predicted, columns, notices, .. } = match (&self.0, horizon) {
            (_, Some(horizon)) => {
                run_interruptibly(py, thread_count, |_| self.0.forecast(&table.0, horizon))?
            }
            // Rules need no threads.
            (model::Model::Logic(_), _) => py.detach(|| self.0.predict(&table.0)).map_err(to_exception)?,
            _ => run_interruptibly(py, thread_count, |_| self.0.predict(&table.0))?,
        };
        warn_of_notices(py, &notices)?;
        let predicted = match predicted {
            PredictedValues::Numeric(numbers) => numbers.into_pyarray(py).into_any(),
            PredictedValues::Classes { codes, .. } => codes.into_pyarray(py).into_any(),
        };
        Ok((predicted, columns.into_iter().map(|(_, numbers)| numbers.into_pyarray(py)).collect()))
    }

    /// For each of `times`, each row's survival probability.
    fn predict_survival<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
        times: Vec<f64>,
    ) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
        let Prediction { columns, notices, .. } =
            py.detach(|| self.0.predict_survival(&table.0, &times)).map_err(to_exception)?;
        warn_of_notices(py, &notices)?;
        Ok(columns.into_iter().map(|(_, probabilities)| probabilities.into_pyarray(py)).collect())
    }

    /// Each term's name, with its contribution to the linear predictor of each row.
    fn predict_contributions<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
    ) -> PyResult<Vec<(String, Bound<'py, PyArray1<f64>>)>> {
        let columns = py.detach(|| self.0.predict_contributions(&table.0)).map_err(to_exception)?;
        Ok(columns.into_iter().map(|(name, values)| (name, values.into_pyarray(py))).collect())
    }

    /// The rows in which each selected rule is true. A network has none.
    fn evaluate_rules<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
    ) -> PyResult<Vec<Bound<'py, PyArray1<bool>>>> {
        let model::Model::Logic(model) = &self.0 else { return Ok(Vec::new()) };
        let (indicators, notices) = py.detach(|| model.evaluate_rules(&table.0)).map_err(to_exception)?;
        warn_of_notices(py, &notices)?;
        Ok(indicators
            .into_iter()
            .map(|indicator| Vec::from_iter(indicator.iter()).into_pyarray(py))
            .collect())
    }

    fn compute_importances(&self, py: Python) -> PyResult<BTreeMap<String, f64>> {
        run_interruptibly(py, None, |_| self.0.importances())
    }

    /// The intercept and then the terms of a network's output, expanded if that is short.
    fn get_polynomial_terms(&self) -> Vec<(String, f64)> {
        let model::Model::Polynomial(model) = &self.0 else { return Vec::new() };
        text::get_expanded_terms(model).unwrap_or_else(|| text::get_output_terms(model))
    }

    fn format_text(&self) -> String {
        match &self.0 {
            model::Model::Polynomial(model) => text::format_poly_summary(model, &PythonInterface),
            model => text::format_model(model, &PythonInterface),
        }
    }

    fn export(&self, notation: &str) -> PyResult<String> {
        export(&self.0, parse_json(notation)?).map_err(to_exception)
    }

    fn create_report(&self, py: Python, table: Option<&Table>) -> PyResult<ReportContents> {
        let report = run_interruptibly(py, None, |_| Report::of_model(&self.0, table.map(|table| &table.0)))?;
        Ok((
            report.html(),
            report.figures().map(|figure| (figure.name.clone(), figure.svg.clone())).collect(),
        ))
    }

    /// Its response: the family, and the columns that go with it.
    fn get_response_json(&self) -> String {
        to_json(self.0.response())
    }
}
