//! A collection of named columns of equal length.

use std::borrow::Cow;

use boolgrow_messages::{Error, Result, RowLocation, TableError};
use foldhash::{HashMap, HashMapExt};

use crate::column::Column;
use crate::metadata::TableMetadata;
use crate::summary::TableSummary;

/// The maximum number of names that are suggested for an unknown column.
const MAX_SUGGESTION_COUNT: usize = 3;

/// A suggested name's Jaro-Winkler similarity must be above this.
const MIN_SUGGESTION_SIMILARITY: f64 = 0.82;

/// A suggested name's similarity must be within this of the highest.
const SUGGESTION_SIMILARITY_MARGIN: f64 = 0.03;

/// The characters of a name that are compared. The cost is the product of the two lengths.
const MAX_COMPARED_CHARACTER_COUNT: usize = 100;

/// Columns of equal length, with distinct names.
///
/// ```
/// use boolgrow::data::{Column, Table};
///
/// let table = Table::new(vec![Column::from_numbers("smoker", &[0.0, 1.0, 1.0])?])?;
/// assert_eq!(table.rows(), 3);
/// assert!(table.column("Smoker").unwrap_err().to_string().contains("did you mean `smoker`?"));
/// # Ok::<(), boolgrow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    column_indices: HashMap<String, usize>,
    row_count: usize,
    metadata: TableMetadata,
}

impl Table {
    /// A table of `columns`. Fails if two differ in length or have the same name.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let row_count = columns.first().map_or(0, |column| column.values.row_count());
        Self::with_metadata(columns, row_count, TableMetadata::default())
    }

    /// A table of `row_count` rows, even if `columns` is empty. Fails if a column or the sample IDs of
    /// `metadata` have another length, or if two columns have the same name.
    pub fn with_metadata(columns: Vec<Column>, row_count: usize, metadata: TableMetadata) -> Result<Self> {
        let mut column_indices = HashMap::with_capacity(columns.len());
        for (index, Column { name, values, .. }) in columns.iter().enumerate() {
            if values.row_count() != row_count {
                return Err(Error::Table(TableError::ColumnLengthMismatch {
                    column: name.clone(),
                    row_count: values.row_count(),
                    expected_row_count: row_count,
                }));
            }
            if let Some(first_index) = column_indices.insert(name.clone(), index) {
                let column = name.clone();
                return Err(
                    TableError::DuplicateColumnName { column, first_index, second_index: index }.into()
                );
            }
        }
        let id_lists = metadata.ids.iter().flat_map(|ids| ids.families.iter().chain([&ids.samples]));
        if let Some(id_count) = id_lists.map(Vec::len).find(|&id_count| id_count != row_count) {
            return Err(TableError::SampleIdCountMismatch { id_count, row_count }.into());
        }
        Ok(Self { columns, column_indices, row_count, metadata })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_count
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The default response, sample IDs and notices.
    pub fn metadata(&self) -> &TableMetadata {
        &self.metadata
    }

    /// The columns and the metadata.
    pub fn into_parts(self) -> (Vec<Column>, TableMetadata) {
        (self.columns, self.metadata)
    }

    /// The location of `row` in the source: a line of a text file, otherwise a row counted from 1.
    pub fn locate_row(&self, row: usize) -> RowLocation {
        self.metadata.lines.locate_row(row)
    }

    /// The index of the column `name`, if there is one.
    pub fn find_column_index(&self, name: &str) -> Option<usize> {
        self.column_indices.get(name).copied()
    }

    /// The index of the column `name`. The error for an unknown name suggests similar ones.
    pub fn get_column_index(&self, name: &str) -> Result<usize> {
        self.find_column_index(name)
            .ok_or_else(|| make_unknown_column_error(name, self.columns.iter().map(|column| &*column.name)))
    }

    /// The column `name`. The error for an unknown name suggests similar ones.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.get_column_index(name)?])
    }

    /// The rows at the indices `rows`, in that order. Indices may repeat.
    pub fn select_rows(&self, rows: &[u32]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.select_rows(rows)).collect(),
            column_indices: self.column_indices.clone(),
            row_count: rows.len(),
            metadata: self.metadata.select_rows(rows),
        }
    }

    /// [`select_rows`](Self::select_rows), replacing one column at a time so that peak memory stays flat.
    pub fn into_selected_rows(mut self, rows: &[u32]) -> Self {
        self.columns.iter_mut().for_each(|column| column.values = column.values.select_rows(rows));
        Self { row_count: rows.len(), metadata: self.metadata.select_rows(rows), ..self }
    }

    /// Summarises every column, in parallel when called inside `boolgrow::with_threads`.
    ///
    /// ```
    /// use boolgrow::data::{Column, Table};
    ///
    /// let table = Table::new(vec![Column::from_numbers("age", &[61.0, f64::NAN, 47.0])?])?;
    /// let age = &table.summary().columns[0];
    /// assert_eq!((age.kind, age.missing, age.range), ("numeric", 1, Some([47.0, 61.0])));
    /// # Ok::<(), boolgrow::Error>(())
    /// ```
    pub fn summary(&self) -> TableSummary {
        TableSummary::new(&self.columns, self.row_count, &self.metadata)
    }

    /// The [`summary`](Self::summary), in which the columns `target` and `exclude` are not predictors.
    /// Fails if one of them, or of `categorical`, is not in the table.
    pub fn summarize_with_options(
        &self,
        target: Option<&String>,
        exclude: &[String],
        categorical: &[String],
    ) -> Result<TableSummary> {
        let mut summary = self.summary();
        categorical.iter().try_for_each(|name| self.get_column_index(name).map(drop))?;
        for name in exclude.iter().chain(target) {
            summary.ignore_column(self.get_column_index(name)?);
        }
        summary.target = target.cloned().or(summary.target);
        Ok(summary)
    }
}

impl<'a> From<&'a Table> for Cow<'a, Table> {
    fn from(table: &'a Table) -> Self {
        Self::Borrowed(table)
    }
}

impl From<Table> for Cow<'_, Table> {
    fn from(table: Table) -> Self {
        Self::Owned(table)
    }
}

/// The error for a column `name` that is not among `column_names`.
pub fn make_unknown_column_error<'a>(name: &str, column_names: impl IntoIterator<Item = &'a str>) -> Error {
    let column_names: Vec<String> = column_names.into_iter().map(String::from).collect();
    let similar_names = find_similar_names(name, &column_names);
    TableError::UnknownColumn { column: name.into(), similar_names, column_names }.into()
}

/// The `candidates` that are most similar to `name`, ignoring case, in descending order of similarity.
fn find_similar_names(name: &str, candidates: &[String]) -> Vec<String> {
    let fold_case = |name: &str| -> String {
        name.trim().chars().take(MAX_COMPARED_CHARACTER_COUNT).flat_map(char::to_lowercase).collect()
    };
    let folded_name = fold_case(name);
    let mut matches: Vec<(f64, &String)> = candidates
        .iter()
        .map(|candidate| (strsim::jaro_winkler(&folded_name, &fold_case(candidate)), candidate))
        .filter(|&(similarity, _)| similarity > MIN_SUGGESTION_SIMILARITY)
        .collect();
    matches.sort_by(|a, b| b.0.total_cmp(&a.0));
    matches
        .iter()
        .take(MAX_SUGGESTION_COUNT)
        .filter(|&&(similarity, _)| similarity > matches[0].0 - SUGGESTION_SIMILARITY_MARGIN)
        .map(|&(_, candidate)| candidate.clone())
        .collect()
}
