//! The evaluation of rules on a table.

use boolgrow_messages::{RuleError, RuleNotice};
use boolgrow_table::{AlignedColumn, ColumnSchema, Table, Values};
use foldhash::HashMap;

use super::rule::Rule;
use crate::{Bits, Notice, Result};

/// Columns of a table, each aligned with its training schema, on which any number of rules can be evaluated.
#[derive(Clone, Debug)]
pub struct RuleEvaluator<'a> {
    columns: Vec<(&'a ColumnSchema, AlignedColumn<'a>)>,
    column_indices: HashMap<&'a str, usize>,
    row_count: usize,
}

impl<'a> RuleEvaluator<'a> {
    /// Aligns `table` with each of `schemas`. Fails if the table lacks a column, or codes it incompatibly.
    pub fn new(table: &'a Table, schemas: impl IntoIterator<Item = &'a ColumnSchema>) -> Result<Self> {
        let (mut columns, mut column_indices) = (Vec::new(), HashMap::default());
        for schema in schemas {
            if !column_indices.contains_key(schema.name.as_str()) {
                column_indices.insert(schema.name.as_str(), columns.len());
                columns.push((schema, schema.align(table)?));
            }
        }
        Ok(Self { columns, column_indices, row_count: table.rows() })
    }

    /// [`new`](Self::new) for a `table` other than the training data. It also fails if the distribution of a
    /// column shows that its coding has changed.
    pub(crate) fn for_new_data(
        table: &'a Table,
        schemas: impl IntoIterator<Item = &'a ColumnSchema>,
    ) -> Result<Self> {
        let evaluator = Self::new(table, schemas)?;
        evaluator.columns.iter().try_for_each(|(schema, column)| schema.check_coding_unchanged(column))?;
        Ok(evaluator)
    }

    /// [`new`](Self::new) for only those `schemas` that `rules` use.
    pub fn for_rules<'r>(
        table: &'a Table,
        schemas: &'a [ColumnSchema],
        rules: impl IntoIterator<Item = &'r Rule>,
    ) -> Result<Self> {
        let leaves = rules.into_iter().flat_map(Rule::leaves);
        let used_schemas = leaves.map(|leaf| ColumnSchema::find_by_name(schemas, &leaf.column));
        Self::new(table, used_schemas.collect::<Result<Vec<_>>>()?)
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// The schema and the aligned cells of the column called `name`.
    pub fn get_column(&self, name: &str) -> Result<(&'a ColumnSchema, &Values)> {
        let index = self
            .column_indices
            .get(name)
            .ok_or_else(|| RuleError::ColumnNotInSchema { column: name.into() })?;
        let (schema, column) = &self.columns[*index];
        Ok((schema, &column.values))
    }

    /// The rows that satisfy `rule`.
    pub fn evaluate(&self, rule: &Rule) -> Result<Bits> {
        rule.leaves().iter().try_for_each(|leaf| self.get_column(&leaf.column).map(drop))?;
        Ok(rule.evaluate(self.row_count, &mut |leaf| {
            let (schema, column) = &self.columns[self.column_indices[leaf.column.as_str()]];
            leaf.evaluate(&column.values, &schema.column_type)
        }))
    }

    /// One notice for each column with levels that are not in its schema, and one for all imputed cells.
    pub fn collect_notices(&self) -> Vec<Notice> {
        let (mut notices, mut cell_counts) = (Vec::new(), Vec::new());
        for (schema, column) in &self.columns {
            notices.extend(create_unseen_level_notice(&schema.name, column));
            let missing_count = column.values.get_missing_mask().map_or(0, |missing| missing.count());
            if missing_count > 0 {
                cell_counts.push((schema.name.clone(), missing_count));
            }
        }
        if !cell_counts.is_empty() {
            notices.push(RuleNotice::ImputedCells { cell_counts });
        }
        notices.into_iter().map(Notice::from).collect()
    }
}

fn create_unseen_level_notice(name: &str, aligned: &AlignedColumn) -> Option<RuleNotice> {
    let cell_count = Some(aligned.unseen_cell_count).filter(|&count| count > 0)?;
    let (column, levels) = (name.to_owned(), aligned.unseen_levels.clone());
    Some(match *aligned.values {
        Values::Boolean { .. } => RuleNotice::UnseenBooleanValues { column, cell_count, values: levels },
        _ => RuleNotice::UnseenLevels { column, cell_count, levels },
    })
}

impl Rule {
    /// The rows of `table` that satisfy the rule, with its columns aligned with `schemas`.
    pub fn apply(&self, table: &Table, schemas: &[ColumnSchema]) -> Result<Bits> {
        RuleEvaluator::for_rules(table, schemas, [self])?.evaluate(self)
    }
}
