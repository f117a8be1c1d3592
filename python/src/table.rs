//! A packed table.

use boolgrow::data::{self, Role, Values};
use boolgrow::messages::BindingError;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::json::to_json;
use crate::messages::{PythonInterface, to_exception};

/// The maximum number of predictors in a printed table.
const MAX_PRINTED_COLUMN_COUNT: usize = 20;

#[pyclass(frozen, module = "boolgrow._native")]
pub(crate) struct Table(pub data::Table);

#[pymethods]
impl Table {
    /// Unpickles a table.
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let table = py.detach(|| {
            let (columns, row_count, metadata) =
                postcard::from_bytes(bytes).map_err(|_| BindingError::InvalidPickle)?;
            data::Table::with_metadata(columns, row_count, metadata)
        });
        table.map(Self).map_err(to_exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        let bytes =
            py.detach(|| postcard::to_allocvec(&(self.0.columns(), self.0.rows(), self.0.metadata())));
        (py.get_type::<Self>(), (PyBytes::new(py, &bytes.expect("a table is plain data")),))
    }

    fn row_count(&self) -> usize {
        self.0.rows()
    }

    fn get_column_names(&self) -> Vec<&str> {
        self.0.columns().iter().map(|column| &*column.name).collect()
    }

    /// The columns that a fit uses when no option names them.
    fn get_predictor_names(&self) -> Vec<&str> {
        let predictors = self.0.columns().iter().filter(|column| column.role != Role::Ignored);
        predictors.map(|column| &*column.name).collect()
    }

    fn get_id_columns(&self) -> Vec<(&str, Vec<String>)> {
        let columns = boolgrow_report::csv::get_id_columns(self.0.metadata().ids.as_ref());
        columns.into_iter().map(|(name, ids)| (name, ids.to_vec())).collect()
    }

    /// A column's numbers, or else its codes (-1 for missing) and their levels.
    fn get_column<'py>(
        &self,
        py: Python<'py>,
        name: &str,
    ) -> PyResult<(Bound<'py, PyAny>, Option<Vec<String>>)> {
        let column = self.0.column(name).map_err(to_exception)?;
        let has_text_labels =
            matches!(&column.values, Values::Boolean { labels, .. } if *labels != ["0", "1"]);
        Ok(match (column.values.numbers().filter(|_| !has_text_labels), &column.values) {
            (Some(numbers), Values::Numeric(_)) => (numbers.into_pyarray(py).into_any(), None),
            (Some(numbers), _) => {
                let codes = numbers.iter().map(|&number| if number.is_nan() { -1 } else { number as i8 });
                (Vec::from_iter(codes).into_pyarray(py).into_any(), None)
            }
            (None, _) => {
                let (codes, levels) = column.labels();
                let codes = Vec::from_iter(codes.into_iter().map(u32::cast_signed));
                (codes.into_pyarray(py).into_any(), Some(levels))
            }
        })
    }

    fn select_rows(&self, py: Python, rows: PyReadonlyArray1<u32>) -> PyResult<Self> {
        let rows = rows.as_slice()?;
        Ok(Self(py.detach(|| self.0.select_rows(rows))))
    }

    fn get_summary_json(&self, py: Python) -> String {
        py.detach(|| to_json(&self.0.summary()))
    }

    fn format_text(&self, py: Python) -> String {
        py.detach(|| {
            boolgrow_report::text::format_table_summary(
                &self.0.summary(),
                Some(MAX_PRINTED_COLUMN_COUNT),
                &PythonInterface,
            )
        })
    }
}
