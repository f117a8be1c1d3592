//! The missing values in the columns that rules read.

use std::collections::BTreeSet;

use boolgrow_messages::{ImputedColumn, ImputedValue, TrainingNotice};
use boolgrow_table::{ColumnSchema, ColumnType, Table, Values};

use crate::model::LogicModel;
use crate::rules::{Predicate, Rule};
use crate::{Bits, Notice, Result};

/// The notice of which values the chosen rules of `model` impute in `table`, if they impute any.
pub(crate) fn describe_imputed_values(model: &LogicModel, table: &Table) -> Result<Option<Notice>> {
    let leaves = model.fit.rules().flat_map(Rule::leaves).filter(|leaf| leaf.predicate != Predicate::Missing);
    let mut columns = Vec::new();
    for name in leaves.map(|leaf| &leaf.column).collect::<BTreeSet<_>>() {
        let values = &table.column(name)?.values;
        let missing_count = values.get_missing_mask().map_or(0, |mask| mask.count());
        if missing_count > 0 {
            let value =
                get_imputed_value(&ColumnSchema::find_by_name(&model.inputs, name)?.column_type, values);
            columns.push(ImputedColumn { column: name.clone(), missing_count, value });
        }
    }
    Ok((!columns.is_empty()).then(|| TrainingNotice::MissingValuesImputed { columns }.into()))
}

/// The fill value of `column_type`, with a Boolean one spelled by the labels of `values`.
fn get_imputed_value(column_type: &ColumnType, values: &Values) -> ImputedValue {
    match (column_type, values) {
        (ColumnType::Text { fill, .. }, _) => ImputedValue::Level(fill.clone()),
        (ColumnType::Boolean { fill }, Values::Boolean { labels, .. }) => {
            ImputedValue::BooleanLabel(labels[usize::from(*fill)].clone())
        }
        (ColumnType::Dosage { fill, alleles: Some(alleles) }, _) => {
            ImputedValue::Dosage { copy_count: *fill, allele: alleles.counted.clone() }
        }
        _ => ImputedValue::Number(column_type.get_numeric_fill().unwrap_or_default()),
    }
}

/// The complete cases: the rows of `table` in which `rules` read no imputed value, or `None` if all
/// rows are complete. A column that some leaf tests with `is missing` does not count.
pub(crate) fn find_complete_rows(table: &Table, rules: &[Rule]) -> Result<Option<Vec<u32>>> {
    let leaves = || rules.iter().flat_map(Rule::leaves);
    let mut incomplete = Bits::filled(table.rows(), false);
    for leaf in leaves() {
        if !leaves().any(|other| other.column == leaf.column && other.predicate == Predicate::Missing) {
            table.column(&leaf.column)?.values.get_missing_mask().iter().for_each(|mask| incomplete |= mask);
        }
    }
    Ok(incomplete.any().then(|| (!incomplete).ones().map(|row| row as u32).collect()))
}
