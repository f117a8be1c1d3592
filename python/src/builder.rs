//! A table, built from arrays a few columns at a time.

use boolgrow::data::{self, Column, TableMetadata, Typing, Values};
use boolgrow::{Bits, messages::BindingError};
use numpy::ndarray::Axis;
use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::dense::{self, Element};
use crate::execution::run_interruptibly;
use crate::messages::to_exception;
use crate::table::Table;

/// Fewer cells than this are read in less time than threads take to start.
const MIN_PARALLEL_CELL_COUNT: usize = 500_000;

/// The most memory that sparse columns of other numbers than 0, 1 and 2 may take once they are dense.
const MAX_DENSIFIED_BYTES: usize = 8 << 30;

#[pyclass(module = "boolgrow._native")]
pub(crate) struct TableBuilder {
    row_count: usize,
    thread_count: Option<usize>,
    columns: Vec<Column>,
    metadata: TableMetadata,
}

impl TableBuilder {
    /// Appends the `column_count` columns that `read` returns. Its argument says whether it runs in a pool.
    fn append_columns(
        &mut self,
        py: Python,
        column_count: usize,
        read: impl FnOnce(bool) -> boolgrow::Result<Vec<Column>> + Send,
    ) -> PyResult<()> {
        self.columns.extend(match self.row_count * column_count < MIN_PARALLEL_CELL_COUNT {
            true => read(false).map_err(to_exception)?,
            false => run_interruptibly(py, self.thread_count, |_| read(true))?,
        });
        Ok(())
    }

    fn add_typed_matrix<T: Element>(
        &mut self,
        matrix: &Bound<PyAny>,
        selection: &[(String, usize)],
    ) -> PyResult<()> {
        let borrowed: PyReadonlyArray2<T> = matrix.extract()?;
        let view = borrowed.as_array();
        self.append_columns(matrix.py(), selection.len(), |parallel| {
            dense::convert_columns(view, selection, parallel)
        })
    }

    fn add_typed_vectors<T: Element>(
        &mut self,
        py: Python,
        names: &[String],
        vectors: &[Bound<PyAny>],
    ) -> PyResult<()> {
        let borrowed = vectors.iter().map(|vector| vector.extract::<PyReadonlyArray1<T>>());
        let borrowed = borrowed.collect::<Result<Vec<_>, _>>()?;
        let views: Vec<_> = borrowed.iter().map(|vector| vector.as_array().insert_axis(Axis(1))).collect();
        let column = |index: usize| {
            Ok(dense::convert_columns(views[index], &[(names[index].clone(), 0)], false)?.remove(0))
        };
        self.append_columns(py, names.len(), |parallel| {
            dense::map_indices(names.len(), parallel, column).into_iter().collect()
        })
    }
}

/// Calls a method of the builder for the element type that NumPy names `dtype`.
macro_rules! dispatch_dtype {
    ($dtype:expr, $builder:ident.$method:ident $arguments:tt) => {
        match $dtype {
            "u1" => $builder.$method::<u8> $arguments,
            "i1" => $builder.$method::<i8> $arguments,
            "i2" => $builder.$method::<i16> $arguments,
            "i4" => $builder.$method::<i32> $arguments,
            "i8" => $builder.$method::<i64> $arguments,
            "f4" => $builder.$method::<f32> $arguments,
            _ => $builder.$method::<f64> $arguments,
        }
    };
}

#[pymethods]
impl TableBuilder {
    #[new]
    fn new(row_count: usize, thread_count: Option<usize>) -> Self {
        Self { row_count, thread_count, columns: Vec::new(), metadata: TableMetadata::default() }
    }

    /// Adds the `selection` columns of a matrix, each given by its name and index.
    fn add_matrix(
        &mut self,
        matrix: &Bound<PyAny>,
        selection: Vec<(String, usize)>,
        dtype: &str,
    ) -> PyResult<()> {
        dispatch_dtype!(dtype, self.add_typed_matrix(matrix, &selection))
    }

    /// Adds `vectors` that all have one type.
    fn add_vectors(
        &mut self,
        py: Python,
        names: Vec<String>,
        vectors: Vec<Bound<PyAny>>,
        dtype: &str,
    ) -> PyResult<()> {
        dispatch_dtype!(dtype, self.add_typed_vectors(py, &names, &vectors))
    }

    /// Adds a matrix in compressed sparse columns, with no repeated cell.
    fn add_sparse(
        &mut self,
        py: Python,
        names: Vec<String>,
        offsets: Vec<usize>,
        row_indices: PyReadonlyArray1<u32>,
        numbers: PyReadonlyArray1<f64>,
    ) -> PyResult<()> {
        let (row_count, row_indices, numbers) =
            (self.row_count, row_indices.as_slice()?, numbers.as_slice()?);
        let columns = run_interruptibly(py, self.thread_count, |_| {
            let needs_densifying = |bounds: &&[usize]| {
                !numbers[bounds[0]..bounds[1]].iter().all(|&x| Column::is_dosage_value(x))
            };
            let dense_column_count = offsets.windows(2).filter(needs_densifying).count();
            if 8 * row_count * dense_column_count > MAX_DENSIFIED_BYTES {
                return Err(BindingError::SparseMatrixTooLarge {
                    column_count: dense_column_count,
                    byte_count: 8 * row_count * dense_column_count,
                    max_byte_count: MAX_DENSIFIED_BYTES,
                }
                .into());
            }
            let column = |(name, bounds): (String, &[usize])| {
                Column::from_sparse(
                    name,
                    row_count,
                    (bounds[0]..bounds[1]).map(|index| (row_indices[index] as usize, numbers[index])),
                )
            };
            let columns: Vec<_> = names.into_par_iter().zip(offsets.par_windows(2)).map(column).collect();
            columns.into_iter().collect::<Result<Vec<_>, _>>()
        })?;
        self.columns.extend(columns);
        Ok(())
    }

    /// Adds labels, typed as a file's cells are. Numeric labels stay labels if `is_categorical`.
    fn add_labels(
        &mut self,
        name: String,
        codes: PyReadonlyArray1<u32>,
        levels: Vec<String>,
        as_text: bool,
        is_categorical: bool,
    ) -> PyResult<()> {
        let (py, codes, typing) = (codes.py(), codes.to_vec()?, Typing::default());
        let as_text =
            as_text || is_categorical && levels.iter().any(|level| typing.parse_number(level).is_some());
        let column = py.detach(|| Column::from_labels(name, codes, &levels, as_text, &typing));
        self.columns.push(column.map_err(to_exception)?);
        Ok(())
    }

    /// Adds a classifier's response, whose distinct `levels` stay exactly as they are.
    fn add_classes(
        &mut self,
        name: String,
        codes: PyReadonlyArray1<u32>,
        levels: Vec<String>,
    ) -> PyResult<()> {
        self.columns.push(Column::new(name, Values::Text { codes: codes.to_vec()?, levels }));
        Ok(())
    }

    /// Adds a placeholder for a column that is excluded, so that its name is still known.
    fn add_placeholder(&mut self, name: String) {
        self.columns.push(Column::boolean(name, Bits::filled(self.row_count, false)));
    }

    /// Adds the columns of `table` that have these `names`, and takes its sample IDs.
    fn add_table_columns(&mut self, table: &Table, names: Vec<String>) -> PyResult<()> {
        for name in names {
            self.columns.push(table.0.column(&name).map_err(to_exception)?.clone());
        }
        self.metadata = table.0.metadata().clone();
        Ok(())
    }

    fn finish(&mut self) -> PyResult<Table> {
        let (columns, metadata) = (std::mem::take(&mut self.columns), std::mem::take(&mut self.metadata));
        data::Table::with_metadata(columns, self.row_count, metadata).map(Table).map_err(to_exception)
    }
}
