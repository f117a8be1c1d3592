//! Builds a table from a header and cells, for the formats that have named columns.

use boolgrow::data::{
    Column, ColumnBuilder, Role, SampleIds, TableMetadata, TextFormat, Typing, Values,
    make_unknown_column_error,
};
use boolgrow::messages::{IoNotice, TabularError};
use boolgrow::{Bits, Notice, Result};
use foldhash::{HashMap, HashMapExt, HashSet};

use super::column_sink::ColumnSink;
use super::context::{ReadContext, TableParts};
use super::error::IntoError;
use super::header::are_distinct;
use super::phenotype::{PHENOTYPE_COLUMN, set_default_target};

/// The names under which pandas writes an unnamed index to a file.
const PANDAS_INDEX_NAMES: [&str; 2] = ["Unnamed: 0", "__index_level_0__"];
/// The columns that follow FID and IID in the .raw file of `plink --recode A`.
const PEDIGREE_COLUMNS: [&str; 4] = ["PAT", "MAT", "SEX", PHENOTYPE_COLUMN];
/// Each thread finishes this many columns per batch, so that a wide table is never in memory twice.
const COLUMNS_PER_THREAD: usize = 64;

/// A table whose cells are being read. The reader fills `sinks`, and keeps `row_count` up to date.
pub(crate) struct TableBuilder {
    pub names: Vec<String>,
    pub sinks: Vec<ColumnSink>,
    pub row_count: usize,
    pub metadata: TableMetadata,
    /// The first column is assumed to hold row names only because the header is one name short.
    pub header_omits_row_name_column: bool,
    id_columns: IdColumns,
    /// The columns that have a generated name. Those with no values are dropped.
    unnamed_indices: HashSet<usize>,
}

/// The indices of the columns that identify the samples.
#[derive(Clone, Copy)]
struct IdColumns {
    family_index: Option<usize>,
    sample_index: Option<usize>,
}

impl TableBuilder {
    pub fn new(
        mut names: Vec<String>,
        expected_row_count: usize,
        metadata: TableMetadata,
        context: &ReadContext,
    ) -> Result<Self> {
        let row_name_indices: Vec<usize> =
            (0..names.len()).filter(|&index| is_row_name_column(index, &names[index])).collect();
        let id_columns = find_id_columns(&names, row_name_indices.first().copied(), context)?;
        let unnamed_indices: HashSet<usize> =
            (1..names.len()).filter(|&index| names[index].is_empty()).collect();
        for &index in &unnamed_indices {
            names[index] = format!("column {}", index + 1);
        }
        let text_names: HashSet<&String> = context.options.text.iter().collect();
        let mut indices_by_name = HashMap::with_capacity(names.len());
        let mut sinks = Vec::with_capacity(names.len());
        for (index, name) in names.iter().enumerate() {
            sinks.push(if [id_columns.sample_index, id_columns.family_index].contains(&Some(index)) {
                ColumnSink::Ids(Vec::with_capacity(expected_row_count))
            } else if row_name_indices.contains(&index) || !context.is_selected(name) {
                ColumnSink::Skip
            } else if let Some(first_index) = indices_by_name.insert(name, index) {
                let (name, first_column, second_column) = (name.clone(), first_index + 1, index + 1);
                return Err(
                    TabularError::DuplicateColumnName { name, first_column, second_column }.into_error()
                );
            } else {
                ColumnSink::Builder(ColumnBuilder::new(text_names.contains(name), expected_row_count))
            });
        }
        Ok(Self {
            names,
            sinks,
            row_count: 0,
            metadata,
            header_omits_row_name_column: false,
            id_columns,
            unnamed_indices,
        })
    }

    /// Infers each column's type with `typing`, which may have the file's decimal separator.
    pub fn finish(mut self, typing: &Typing, context: &ReadContext) -> Result<TableParts> {
        if self.row_count == 0 {
            return Err(TabularError::NoRows.into_error());
        }
        self.metadata.ids = self.take_sample_ids()?;
        let is_plink_raw = self.id_columns.family_index.is_some()
            && self.names.get(2..2 + PEDIGREE_COLUMNS.len()).is_some_and(|names| names == PEDIGREE_COLUMNS);
        let mut columns = self.take_columns(typing, context)?;
        let Self { row_count, mut metadata, .. } = self;
        if context.options.only.is_none() {
            metadata.notices.extend(create_date_notice(&columns));
        }
        metadata.notices.extend(create_merged_label_notice(&columns));
        if is_plink_raw {
            assign_pedigree_roles(&mut columns, &mut metadata, context);
        }
        Ok(TableParts { columns, row_count, metadata })
    }

    fn take_sample_ids(&mut self) -> Result<Option<SampleIds>> {
        let Some(sample_index) = self.id_columns.sample_index else { return Ok(None) };
        let Some(samples) = self.sinks[sample_index].take_ids() else { return Ok(None) };
        let families = self.id_columns.family_index.and_then(|index| self.sinks[index].take_ids());
        let mut name = self.names[sample_index].trim_start_matches('#');
        if name.is_empty() || PANDAS_INDEX_NAMES.contains(&name) {
            if self.header_omits_row_name_column && !are_distinct(samples.iter()) {
                let cell_count = self.names.len();
                return Err(
                    TabularError::HeaderTooShort { name_count: cell_count - 1, cell_count }.into_error()
                );
            }
            self.metadata.notices.push(IoNotice::UsedRowNames.into());
            name = "id";
        }
        Ok(Some(SampleIds { name: name.to_owned(), samples, families }))
    }

    fn take_columns(&mut self, typing: &Typing, context: &ReadContext) -> Result<Vec<Column>> {
        let (names, sinks) = (std::mem::take(&mut self.names), std::mem::take(&mut self.sinks));
        let excluded_names: HashSet<&String> = context.options.exclude.iter().collect();
        let mut columns = Vec::with_capacity(names.len());
        let mut pending = names.into_iter().zip(sinks).enumerate();
        while pending.len() > 0 {
            let batch = pending.by_ref().take(COLUMNS_PER_THREAD * context.thread_count()).collect();
            let finished = context.try_map(batch, |(index, (name, sink))| {
                let is_excluded = excluded_names.contains(&name);
                let column = self.finish_column(name, sink, is_excluded, typing)?;
                Ok(column.filter(|column| !self.is_unnamed_and_empty(index, column)))
            })?;
            columns.extend(finished.into_iter().flatten());
            context.observer.check_cancelled()?;
        }
        Ok(columns)
    }

    /// Converts `sink` to a column. An excluded column that fails to parse has every cell missing.
    fn finish_column(
        &self,
        name: String,
        sink: ColumnSink,
        is_excluded: bool,
        typing: &Typing,
    ) -> Result<Option<Column>> {
        let fallback_name = is_excluded.then(|| name.clone());
        match (sink.into_column(name, typing, &self.metadata.lines), fallback_name) {
            (Err(_), Some(name)) => Ok(Some(Column {
                role: Role::Ignored,
                ..Column::new(name, create_missing_values(self.row_count))
            })),
            (result, _) => result,
        }
    }

    fn is_unnamed_and_empty(&self, index: usize, column: &Column) -> bool {
        self.unnamed_indices.contains(&index) && column.values == create_missing_values(self.row_count)
    }
}

/// Whether the column at `index` holds the row names of R or the index of pandas.
fn is_row_name_column(index: usize, name: &str) -> bool {
    index == 0 && name.is_empty() || PANDAS_INDEX_NAMES.contains(&name)
}

/// Finds the ID columns from the `id` option, from PLINK's names, or else at `row_name_index`.
fn find_id_columns(
    names: &[String],
    row_name_index: Option<usize>,
    context: &ReadContext,
) -> Result<IdColumns> {
    let has_name = |index: usize, expected: &str| {
        names.get(index).is_some_and(|name| name.trim_start_matches('#') == expected)
    };
    let requested_name = context.options.id.as_ref();
    let requested_index = requested_name.and_then(|id| names.iter().position(|name| name == id));
    if let Some(name) = requested_name
        && requested_index.is_none()
        && !context.is_sample_file()
    {
        return Err(make_unknown_column_error(name, names.iter().map(String::as_str)));
    }
    if matches!(requested_index, None | Some(1)) && has_name(0, "FID") && has_name(1, "IID") {
        return Ok(IdColumns { family_index: Some(0), sample_index: Some(1) });
    }
    let default_index = if has_name(0, "IID") || context.is_sample_file() { Some(0) } else { row_name_index };
    Ok(IdColumns { family_index: None, sample_index: requested_index.or(default_index) })
}

fn create_date_notice(columns: &[Column]) -> Option<Notice> {
    let date_columns = columns.iter().filter(|column| column.text_format == TextFormat::Dates);
    let names: Vec<String> = date_columns.map(|column| column.name.clone()).collect();
    (!names.is_empty()).then(|| IoNotice::IgnoredDateColumns { columns: names }.into())
}

fn create_merged_label_notice(columns: &[Column]) -> Option<Notice> {
    let first_column = columns.iter().find(|column| !column.merged_labels.is_empty())?;
    let [original, replacement] = first_column.merged_labels[0].clone();
    let label_count = columns.iter().map(|column| column.merged_labels.len()).sum();
    Some(
        IoNotice::MergedLabels { label_count, column: first_column.name.clone(), original, replacement }
            .into(),
    )
}

/// Excludes the pedigree columns of a .raw file from the predictors, and makes its phenotype the default
/// target.
fn assign_pedigree_roles(columns: &mut [Column], metadata: &mut TableMetadata, context: &ReadContext) {
    let leading_columns = columns.iter_mut().take(PEDIGREE_COLUMNS.len());
    for column in leading_columns.filter(|column| PEDIGREE_COLUMNS.contains(&&*column.name)) {
        column.role = Role::Ignored;
        if column.name == PHENOTYPE_COLUMN {
            set_default_target(column, metadata, context);
        }
    }
}

/// The values of a column in which every cell is missing.
fn create_missing_values(row_count: usize) -> Values {
    let missing = Some(Bits::filled(row_count, true));
    Values::Boolean { truth: Bits::filled(row_count, false), missing, labels: ["0".into(), "1".into()] }
}
