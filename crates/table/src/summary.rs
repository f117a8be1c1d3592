//! The inferred type and value counts of each column of a table.

use std::cmp::Reverse;

use boolgrow_messages::Notice;
use rayon::prelude::*;
use serde::Serialize;

use crate::column::{Column, Locus, Role};
use crate::metadata::TableMetadata;
use crate::values::{Alleles, TextFormat, Values};

/// The maximum length of [`ColumnSummary::value_counts`].
const MAX_LISTED_VALUE_COUNT: usize = 20;

/// The result of the `inspect` task.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TableSummary {
    /// A description of the file format.
    pub format: String,
    /// The number of rows.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// The number of missing cells in the predictors.
    #[serde(rename = "missing")]
    pub missing_count: usize,
    /// The column header of the sample IDs, if there are any.
    #[serde(rename = "ids")]
    pub id_column: Option<String>,
    /// The response column, if the options or the file name one.
    pub target: Option<String>,
    /// The summary of each column, in order.
    pub columns: Vec<ColumnSummary>,
    /// What the reader skipped, filtered and matched.
    pub notices: Vec<Notice>,
}

/// One column of a [`TableSummary`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// The column's name.
    pub name: String,
    /// `boolean`, `dosage`, `numeric`, `text`, `genotype` (pairs of letters), `date` or `empty`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// The column's default role.
    pub role: Role,
    /// The number of missing cells.
    pub missing: usize,
    /// The number of distinct values.
    #[serde(rename = "distinct")]
    pub distinct_count: usize,
    /// Each value as the source wrote it, with its row count. With more than 20 distinct values, a text
    /// column lists the 20 most frequent, and a numeric column none.
    #[serde(rename = "values")]
    pub value_counts: Vec<(String, usize)>,
    /// The minimum and maximum of a numeric column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// The alleles of a variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alleles: Option<Alleles>,
    /// The genomic position of a variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locus: Option<Locus>,
}

impl TableSummary {
    /// Summarises `columns`, in parallel if the current thread belongs to a thread pool.
    pub(crate) fn new(columns: &[Column], row_count: usize, metadata: &TableMetadata) -> Self {
        let columns: Vec<ColumnSummary> = match rayon::current_thread_index() {
            Some(_) => columns.par_iter().map(ColumnSummary::from_column).collect(),
            None => columns.iter().map(ColumnSummary::from_column).collect(),
        };
        let predictors = columns.iter().filter(|column| column.role == Role::Predictor);
        Self {
            format: metadata.format.clone(),
            row_count,
            missing_count: predictors.map(|column| column.missing).sum(),
            id_column: metadata.ids.as_ref().map(|ids| ids.name.clone()),
            target: metadata.target.clone(),
            columns,
            notices: metadata.notices.clone(),
        }
    }

    /// Sets the role of the column at `index` to [`Role::Ignored`], and updates `missing_count`.
    pub(crate) fn ignore_column(&mut self, index: usize) {
        let column = &mut self.columns[index];
        if std::mem::replace(&mut column.role, Role::Ignored) == Role::Predictor {
            self.missing_count -= column.missing;
        }
    }
}

impl ColumnSummary {
    fn from_column(column: &Column) -> Self {
        let mut summary = Self {
            name: column.name.clone(),
            kind: get_type_name(column),
            role: column.role,
            missing: column.values.count_missing(),
            distinct_count: 0,
            value_counts: Vec::new(),
            range: None,
            alleles: None,
            locus: column.locus.clone(),
        };
        let present_count = column.values.row_count() - summary.missing;
        match &column.values {
            Values::Boolean { truth, labels, .. } => {
                let true_count = truth.count();
                summary
                    .set_value_counts(labels.iter().cloned().zip([present_count - true_count, true_count]));
            }
            Values::Dosage { low, high, alleles } => {
                summary.alleles.clone_from(alleles);
                let [one_count, two_count] = [low, high].map(|plane| plane.count() - summary.missing);
                let labels = [0.0, 1.0, 2.0].map(|dosage| column.format_number(dosage));
                let counts = [present_count - one_count - two_count, one_count, two_count];
                summary.set_value_counts(labels.into_iter().zip(counts));
            }
            Values::Numeric(numbers) => summary.set_numeric_statistics(column, numbers),
            Values::Text { codes, levels } => {
                let mut counts = vec![0; levels.len()];
                for &code in codes.iter().filter(|&&code| code != Values::MISSING_CODE) {
                    counts[code as usize] += 1;
                }
                summary.set_value_counts(levels.iter().cloned().zip(counts));
            }
        }
        if summary.distinct_count == 0 && summary.alleles.is_none() {
            summary.kind = "empty";
        }
        summary
    }

    /// Sets `range`, `distinct_count` and `value_counts` from the `numbers` of `column`.
    fn set_numeric_statistics(&mut self, column: &Column, numbers: &[f64]) {
        let mut sorted: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        self.range = sorted.first().zip(sorted.last()).map(|(&min, &max)| [min, max]);
        let iter_runs = || sorted.chunk_by(|a, b| a == b);
        self.distinct_count = iter_runs().count();
        if self.distinct_count <= MAX_LISTED_VALUE_COUNT {
            self.set_value_counts(iter_runs().map(|run| (column.format_number(run[0]), run.len())));
        }
    }

    /// Sets `distinct_count` and `value_counts` from each possible value with its row count.
    fn set_value_counts(&mut self, value_counts: impl Iterator<Item = (String, usize)>) {
        self.value_counts = value_counts.filter(|&(_, count)| count > 0).collect();
        self.distinct_count = self.value_counts.len();
        if self.distinct_count > MAX_LISTED_VALUE_COUNT {
            self.value_counts.sort_by_key(|&(_, count)| Reverse(count));
            self.value_counts.truncate(MAX_LISTED_VALUE_COUNT);
        }
        self.value_counts.shrink_to_fit();
    }
}

fn get_type_name(column: &Column) -> &'static str {
    match (&column.values, column.text_format) {
        (Values::Boolean { .. }, _) => "boolean",
        (Values::Dosage { .. }, _) => "dosage",
        (Values::Numeric(_), _) => "numeric",
        (Values::Text { .. }, TextFormat::Plain) => "text",
        (Values::Text { .. }, TextFormat::Genotypes) => "genotype",
        (Values::Text { .. }, TextFormat::Dates) => "date",
    }
}
