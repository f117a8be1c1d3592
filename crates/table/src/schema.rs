//! The schema that a model stores for each of its input columns.

use boolgrow_messages::{Result, TableError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::alignment::{AlignedColumn, ColumnAligner};
use crate::column::Column;
use crate::column_type::ColumnType;
use crate::table::Table;

/// The name and type of a column in training, which determine how it is read in new data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ColumnSchema {
    /// The column's name.
    #[serde(rename = "name")]
    pub name: String,
    /// The column's type and imputation value.
    #[serde(flatten)]
    pub column_type: ColumnType,
}

impl ColumnSchema {
    /// The schema of `column`, with its mode or median under the frequency `weights`.
    ///
    /// Ties do not depend on the order of the rows: they go to false, to the heterozygote, to the
    /// first allele or label in sorted order, and to the lower of two middle numbers.
    pub fn from_column(column: &Column, weights: Option<&[f64]>) -> Self {
        Self { name: column.name.clone(), column_type: ColumnType::from_values(&column.values, weights) }
    }

    /// Appends to `schemas` those of `additional` whose column names it lacks.
    pub fn merge(schemas: &mut Vec<Self>, additional: impl IntoIterator<Item = Self>) {
        let mut known_names: foldhash::HashSet<String> =
            schemas.iter().map(|schema| schema.name.clone()).collect();
        schemas.extend(additional.into_iter().filter(|schema| known_names.insert(schema.name.clone())));
    }

    /// The schema of the column `name` among a model's `schemas`.
    pub fn find_by_name<'a>(schemas: &'a [Self], name: &str) -> Result<&'a Self> {
        let schema = schemas.iter().find(|schema| schema.name == name);
        schema.ok_or_else(|| TableError::MissingSchema { column: name.into() }.into())
    }

    /// Fails if [`from_column`](Self::from_column) cannot produce this schema, as in a corrupt model file.
    pub fn validate(&self) -> Result<()> {
        let make_error = |cause| TableError::InvalidSchema { column: self.name.clone(), cause }.into();
        self.column_type.validate().map_err(make_error)
    }

    /// Finds this column in `table` by name, and converts it to the training type.
    ///
    /// Types are inferred for each file, so they can differ: a few rows of a numeric column may all be
    /// 0 or 1. Swapped alleles are flipped, and labels are mapped to the training levels.
    pub fn align<'a>(&self, table: &'a Table) -> Result<AlignedColumn<'a>> {
        self.to_aligner().align_values(&table.column(&self.name)?.values, &table.metadata().lines)
    }

    /// Fails if each cell of `aligned` is valid, but their distribution implies another coding or strand.
    pub fn check_coding_unchanged(&self, aligned: &AlignedColumn) -> Result<()> {
        self.to_aligner().check_coding_unchanged(aligned)
    }

    fn to_aligner(&self) -> ColumnAligner<'_> {
        ColumnAligner { column_name: &self.name, column_type: &self.column_type }
    }
}

#[cfg(test)]
mod tests {
    use boolgrow_bits::Bits;

    use super::*;
    use crate::typing::Typing;
    use crate::values::{Alleles, Values};

    const NAN: f64 = f64::NAN;

    fn make_numeric_column(numbers: &[f64]) -> Column {
        Column::from_numbers("x", numbers).unwrap()
    }

    fn make_text_column(labels: &[&str]) -> Column {
        Column::from_labels("x", (0..labels.len() as u32).collect(), labels, true, &Typing::default())
            .unwrap()
    }

    fn make_variant(counted: &str, other: &str, dosages: &[f64]) -> Column {
        let [low, high] =
            [1.0, 2.0].map(|copies| Bits::from_test(dosages, |dosage| dosage == copies || dosage.is_nan()));
        let alleles = Some(Alleles { counted: counted.into(), other: other.into() });
        Column::new("x", Values::Dosage { low, high, alleles })
    }

    /// The cells of `new_column` aligned to `training_column`, and the number with an unseen level.
    fn align_cells(training_column: &Column, new_column: Column) -> Result<(String, usize)> {
        let table = Table::new(vec![new_column])?;
        let aligned = ColumnSchema::from_column(training_column, None).align(&table)?;
        let (codes, levels) = Column::new("x", aligned.values.into_owned()).labels();
        let cells: Vec<_> =
            codes.iter().map(|&code| levels.get(code as usize).map_or("-", |level| level)).collect();
        Ok((cells.join(" "), aligned.unseen_cell_count))
    }

    #[test]
    fn flips_swapped_alleles_and_rejects_others() {
        let (training_column, dosages) = (make_variant("A", "G", &[0.0, 1.0]), [0.0, 1.0, 2.0, NAN]);
        let align_dosages = |counted, other| {
            align_cells(&training_column, make_variant(counted, other, &dosages)).map(|(cells, _)| cells)
        };
        for (counted, other) in [("A", "G"), ("a", "g"), ("0", "G"), ("0", "0")] {
            assert_eq!(align_dosages(counted, other).unwrap(), "0 1 2 -");
        }
        for (counted, other) in [("G", "A"), ("0", "A")] {
            assert_eq!(align_dosages(counted, other).unwrap(), "2 1 0 -");
        }
        for (counted, other) in [("T", "C"), ("A", "T"), ("0", "T")] {
            assert!(align_dosages(counted, other).unwrap_err().to_string().contains("had A/G in training"));
        }
        assert_eq!(
            align_cells(&make_variant("0", "G", &[0.0]), make_variant("G", "A", &dosages)).unwrap().0,
            "2 1 0 -"
        );
    }

    #[test]
    fn converts_between_genotypes_and_dosages() {
        assert_eq!(
            align_cells(&make_variant("A", "G", &[0.0]), make_text_column(&["GG", "G/A", "AA", ""]))
                .unwrap()
                .0,
            "0 1 2 -"
        );
        let training_column = make_text_column(&["AA", "GA", "GG"]);
        assert_eq!(
            align_cells(&training_column, make_variant("A", "G", &[0.0, 1.0, 2.0])).unwrap(),
            ("GG GA AA".into(), 0)
        );
    }

    #[test]
    fn maps_labels_to_training_levels() {
        let training_column = make_text_column(&["Red", "x", "X1", "x1"]);
        assert_eq!(
            align_cells(&training_column, make_text_column(&["RED", "x1", "blue", "X", ""])).unwrap(),
            ("Red x1 blue x -".into(), 1)
        );
        assert_eq!(
            align_cells(&make_text_column(&["Aa", "aa"]), make_text_column(&["AA"])).unwrap(),
            ("AA".into(), 1)
        );
        assert_eq!(
            align_cells(&make_text_column(&["01", "2.0"]), make_numeric_column(&[2.0, 1.0, 7.0])).unwrap(),
            ("2.0 01 7".into(), 1)
        );
        assert_eq!(
            align_cells(&make_text_column(&["maybe", "no", "yes"]), make_numeric_column(&[1.0, NAN]))
                .unwrap(),
            ("yes -".into(), 0)
        );
    }

    #[test]
    fn ignores_letter_order_only_in_genotypes() {
        assert_eq!(
            align_cells(&make_text_column(&["AA", "AG"]), make_text_column(&["ga"])).unwrap(),
            ("AG".into(), 0)
        );
        assert_eq!(
            align_cells(&make_text_column(&["CA", "NY"]), make_text_column(&["AC"])).unwrap(),
            ("AC".into(), 1)
        );
    }

    #[test]
    fn converts_numeric_types_and_rejects_recoded_booleans() {
        let boolean = make_numeric_column(&[0.0, 1.0]);
        assert_eq!(
            align_cells(&make_numeric_column(&[0.5, 7.0]), make_numeric_column(&[0.0, 1.0, NAN])).unwrap().0,
            "0 1 -"
        );
        assert_eq!(
            align_cells(&make_numeric_column(&[0.0, 2.0]), make_numeric_column(&[0.5, 3.0])).unwrap().0,
            "0.5 3"
        );
        assert_eq!(
            align_cells(&boolean, make_numeric_column(&[0.0, 1.0, 2.0])).unwrap(),
            ("0 1 1".into(), 1)
        );
        for recoded in [
            make_numeric_column(&[1.0, 2.0]),
            make_numeric_column(&[1.0, -1.0]),
            make_numeric_column(&[0.0, 0.5]),
            make_text_column(&["yes", "maybe"]),
        ] {
            assert!(align_cells(&boolean, recoded).unwrap_err().to_string().starts_with("row 2, column `x`"));
        }
    }

    #[test]
    fn fill_value_is_invariant_to_row_order_and_weight_expansion() {
        let columns = [
            make_numeric_column(&[1.0, 0.0, 0.0, NAN, 1.0]),
            make_numeric_column(&[2.0, 0.0, 0.0, NAN, 1.0]),
            make_numeric_column(&[9.5, 3.0, 4.0, NAN, 7.0]),
            make_text_column(&["c", "b", "b", "", "a"]),
        ];
        for column in &columns {
            for pattern in 0..243_u32 {
                let get_frequency = |row: u32| pattern / 3_u32.pow(row) % 3;
                let weights: Vec<f64> = (0..5).map(|row| get_frequency(row).into()).collect();
                let rows: Vec<u32> =
                    (0..5).rev().flat_map(|row| vec![row; get_frequency(row) as usize]).collect();
                assert_eq!(
                    ColumnSchema::from_column(column, Some(&weights)),
                    ColumnSchema::from_column(&column.select_rows(&rows), None)
                );
            }
        }
        let column_types = columns.map(|column| ColumnSchema::from_column(&column, None).column_type);
        assert_eq!(
            column_types.each_ref().map(ColumnType::get_numeric_fill),
            [Some(0.0), Some(0.0), Some(4.0), None]
        );
        assert!(matches!(&column_types[3], ColumnType::Text { fill, .. } if fill == "b"));
    }

    #[test]
    fn fill_genotype_is_invariant_to_counted_allele() {
        for dosages in [[0.0, 2.0], [0.0, 1.0], [2.0, 2.0]] {
            let get_fill = |column: Column| {
                ColumnSchema::from_column(&column, None).column_type.get_numeric_fill().unwrap()
            };
            assert_eq!(
                get_fill(make_variant("A", "G", &dosages)),
                2.0 - get_fill(make_variant("G", "A", &dosages.map(|dosage| 2.0 - dosage)))
            );
        }
    }
}
