//! [`TableError`] and its messages.

use std::fmt;

use crate::format::{format_labels, format_names};
use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::OptionName;

/// The location of a table's row in its source, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowLocation {
    /// A line of a text file.
    Line(usize),
    /// A row of a sheet or an array.
    Row(usize),
}

impl fmt::Display for RowLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(number) => write!(formatter, "line {number}"),
            Self::Row(number) => write!(formatter, "row {number}"),
        }
    }
}

/// A column or table cannot be built, or does not match a schema.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TableError {
    /// The table has no column `column`. `similar_names` are the closest of its `column_names`.
    UnknownColumn { column: String, similar_names: Vec<String>, column_names: Vec<String> },
    /// The columns at two indices, counted from 0, have the same name.
    DuplicateColumnName { column: String, first_index: usize, second_index: usize },
    /// A column's length differs from the table's.
    ColumnLengthMismatch { column: String, row_count: usize, expected_row_count: usize },
    /// The number of sample IDs differs from the number of rows.
    SampleIdCountMismatch { id_count: usize, row_count: usize },
    /// A categorical code is not the index of a level.
    CodeOutOfRange { column: String, code: u32, level_count: usize },
    /// A cell with a decimal comma suggests that the point in `grouped_value` separates thousands.
    AmbiguousPointWithDecimalComma { grouped_value: String, comma_value: String },
    /// A semicolon delimiter suggests that the point in `grouped_value` separates thousands.
    AmbiguousPointWithSemicolons { grouped_value: String },
    /// The cell of `column` at `location` is invalid.
    InvalidCell { column: String, location: RowLocation, cause: CellError },
    /// All labels of a column are unseen, and either they or the training levels are one-character codes.
    RecodedLevels { column: String, labels: Vec<String>, training_levels: Vec<String> },
    /// A variant has other alleles than in training. Each pair is the counted and the other allele.
    AlleleMismatch { column: String, alleles: Box<[String; 2]>, training_alleles: Box<[String; 2]> },
    /// The major allele of an A/T or C/G variant was the minor allele in training.
    StrandFlip { column: String, alleles: [String; 2] },
    /// A model uses a column for which it has no schema.
    MissingSchema { column: String },
    /// A stored column schema violates an invariant.
    InvalidSchema { column: String, cause: SchemaError },
}

/// The cause of a [`TableError::InvalidCell`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CellError {
    /// The value is infinite, or overflows.
    Infinite { value: String },
    /// The value is text, in a column of which `number_count` of `value_count` values are numbers.
    NotANumber { value: String, number_count: usize, value_count: usize },
    /// The value is a number only under the decimal separator that the file does not use.
    WrongDecimalSeparator { value: String },
    /// The value has a decimal comma, and `point_value` in the same column has a decimal point.
    MixedDecimalSeparators { value: String, point_value: String },
    /// The comma in the value is either a decimal or a thousands separator.
    AmbiguousComma { value: String },
    /// The value is a percentage, and the same column has a `fraction` between 0 and 1.
    MixedPercentAndFraction { value: String, fraction: f64 },
    /// The value cannot be converted to the type that the column had in training.
    TypeMismatch { value: Box<CellValue>, expected: ExpectedType },
}

/// The value of a cell that is not missing.
#[derive(Clone, Debug, PartialEq)]
pub enum CellValue {
    /// A cell of a Boolean, dosage or numeric column.
    Number(f64),
    /// A cell of a text column.
    Label(String),
}

/// The values that a column had in training.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ExpectedType {
    /// Boolean literals.
    Boolean,
    /// Genotypes of the counted and the other allele.
    Genotype { alleles: Box<[String; 2]> },
    /// Numbers.
    Number,
}

/// The cause of a [`TableError::InvalidSchema`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SchemaError {
    /// The imputation value of a dosage column is above 2.
    FillNotDosage { fill: u8 },
    /// The imputation value of a numeric column is not finite.
    FillNotFinite { fill: f64 },
    /// The imputation value of a text column is not one of its levels.
    FillNotLevel { fill: String },
    /// The levels of a text column are not strictly increasing.
    UnsortedLevels,
}

impl Message for TableError {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::UnknownColumn { column, similar_names, column_names } => {
                let hint = match (&similar_names[..], &column_names[..]) {
                    ([], []) => String::new(),
                    ([], _) => format!("; the columns are {}", format_names(column_names)),
                    _ => format!("; did you mean `{}`?", similar_names.join("` or `")),
                };
                format!("there is no column `{column}`{hint}")
            }
            Self::DuplicateColumnName { column, first_index, second_index } => format!(
                "columns {} and {} are both named `{column}`; rename one",
                first_index + 1,
                second_index + 1
            ),
            Self::ColumnLengthMismatch { column, row_count, expected_row_count } => {
                format!("column `{column}` has {row_count} rows, but the table has {expected_row_count}")
            }
            Self::SampleIdCountMismatch { id_count, row_count } => {
                format!("there are {id_count} sample IDs for {row_count} rows")
            }
            Self::CodeOutOfRange { column, code, level_count } => {
                format!("column `{column}` has code {code}, but {level_count} levels")
            }
            Self::AmbiguousPointWithDecimalComma { grouped_value, comma_value } => format!(
                "`{comma_value}` has a decimal comma, so the point in `{grouped_value}` may separate \
                 thousands; {}",
                format_decimal_remedy(interface)
            ),
            Self::AmbiguousPointWithSemicolons { grouped_value } => format!(
                "in a file with semicolons, the point in `{grouped_value}` may separate thousands; {}",
                format_decimal_remedy(interface)
            ),
            Self::InvalidCell { column, location, cause } => {
                format!("{location}, column `{column}`: {}", cause.render(interface))
            }
            Self::RecodedLevels { column, labels, training_levels } => format!(
                "column `{column}` has {}, but had {} in training; use the training data's coding",
                format_labels(labels),
                format_labels(training_levels)
            ),
            Self::AlleleMismatch { column, alleles, training_alleles } => format!(
                "variant `{column}` has alleles {}, but had {} in training; put both files on the same \
                 strand and genome build",
                alleles.join("/"),
                training_alleles.join("/")
            ),
            Self::StrandFlip { column, alleles } => format!(
                "the major allele of variant `{column}` ({}) was the minor allele in training, as it would \
                 be on the other strand; put both files on the same strand",
                alleles.join("/")
            ),
            Self::MissingSchema { column } => format!("column `{column}` is not among the model's inputs"),
            Self::InvalidSchema { column, cause } => format!("input `{column}`: {cause}"),
        }
    }
}

impl Categorized for TableError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::MissingSchema { .. } | Self::InvalidSchema { .. } => ErrorKind::Model,
            _ => ErrorKind::Data,
        }
    }
}

impl Message for CellError {
    fn render(&self, interface: &dyn Interface) -> String {
        let [na, categorical, exclude] = [OptionName::Na, OptionName::Categorical, OptionName::Exclude]
            .map(|option| interface.format_option(option));
        let decimal_remedy = format_decimal_remedy(interface);
        match self {
            Self::Infinite { value } => {
                format!("`{value}` is infinite; correct it, or read it as missing with {na}")
            }
            Self::NotANumber { value, number_count, value_count } => format!(
                "`{value:.60}` is not a number, but {number_count} of the column's {value_count} values are; \
                 correct it, read it as missing with {na}, declare the column with {categorical}, or omit \
                 it with {exclude}"
            ),
            Self::WrongDecimalSeparator { value } => format!(
                "`{value}` does not have the file's decimal mark; correct it, declare the column with \
                 {categorical}, or {decimal_remedy}"
            ),
            Self::MixedDecimalSeparators { value, point_value } => format!(
                "`{value}` has a decimal comma, but the column also has `{point_value}`; {decimal_remedy}"
            ),
            Self::AmbiguousComma { value } => format!(
                "the comma in `{value}` may be a decimal mark or separate thousands; {decimal_remedy}"
            ),
            Self::MixedPercentAndFraction { value, fraction } => format!(
                "`{value}` is a percentage, but the column also has the fraction {fraction}; use one unit \
                 for the whole column"
            ),
            Self::TypeMismatch { value, expected } => format!(
                "{value} does not fit the model, which was trained on {expected}; use the training data's \
                 coding"
            ),
        }
    }
}

fn format_decimal_remedy(interface: &dyn Interface) -> String {
    let [point, comma] = ["point", "comma"].map(|value| interface.format_setting(OptionName::Decimal, value));
    format!("specify the decimal mark with {point} or {comma}")
}

impl fmt::Display for CellValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Label(label) => write!(formatter, "{label:?}"),
        }
    }
}

impl fmt::Display for ExpectedType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Boolean => formatter.write_str("0/1, true/false or yes/no"),
            Self::Genotype { alleles } => write!(formatter, "genotypes of alleles {}", alleles.join("/")),
            Self::Number => formatter.write_str("numbers"),
        }
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::FillNotDosage { fill } => write!(formatter, "its fill value is not 0, 1 or 2, but {fill}"),
            Self::FillNotFinite { fill } => write!(formatter, "its fill value is not finite, but {fill}"),
            Self::FillNotLevel { fill } => {
                write!(formatter, "its fill value is not one of its levels, but {fill:?}")
            }
            Self::UnsortedLevels => formatter.write_str("its levels are not sorted and distinct"),
        }
    }
}
