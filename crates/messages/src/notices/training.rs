//! [`TrainingNotice`] and its messages.

use std::fmt;

use crate::interface::{Interface, Message};

/// The value that replaces the missing values of a column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ImputedValue {
    /// The most frequent level of a text column.
    Level(String),
    /// The more frequent label of a Boolean column.
    BooleanLabel(String),
    /// The most frequent number of copies of the counted `allele` of a variant.
    Dosage { copy_count: u8, allele: String },
    /// The median of a numeric column, or the mode of a dosage with unknown alleles.
    Number(f64),
}

/// The imputation of one column.
#[derive(Clone, Debug, PartialEq)]
pub struct ImputedColumn {
    pub column: String,
    pub missing_count: usize,
    pub value: ImputedValue,
}

impl fmt::Display for ImputedColumn {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} in `{}` as ", self.missing_count, self.column)?;
        match &self.value {
            ImputedValue::Level(level) => write!(formatter, "{level:?}"),
            ImputedValue::BooleanLabel(label) => formatter.write_str(label),
            ImputedValue::Dosage { copy_count, allele } => {
                write!(formatter, "{copy_count} of allele {allele}")
            }
            ImputedValue::Number(number) => write!(formatter, "{number}"),
        }
    }
}

/// What a fit dropped or imputed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TrainingNotice {
    /// The chosen rules read columns that have missing values.
    MissingValuesImputed { columns: Vec<ImputedColumn> },
    /// A rule is aliased with the intercept, the covariates and the earlier rules.
    RuleDropped { rule: String },
    /// A rule is aliased in the rows that give the intervals.
    RuleDroppedFromInference { rule: String },
    /// The intervals come from a complete-case analysis, which leaves out some rows.
    IncompleteRowsExcluded { excluded_count: usize, row_count: usize },
    /// The intervals are quasi-Poisson, with this dispersion.
    Overdispersion { dispersion: f64 },
}

impl Message for TrainingNotice {
    fn render(&self, _interface: &dyn Interface) -> String {
        match self {
            Self::MissingValuesImputed { columns } => {
                let columns: Vec<String> = columns.iter().map(ToString::to_string).collect();
                format!("the rules impute missing values by the mode or median: {}", columns.join(", "))
            }
            Self::RuleDropped { rule } => {
                format!(
                    "rule `{rule}` is dropped: it is constant, or collinear with the covariates and other rules"
                )
            }
            Self::RuleDroppedFromInference { rule } => format!(
                "rule `{rule}` is dropped: it is constant in the rows that give the intervals, or collinear \
                 with the covariates and other rules"
            ),
            Self::IncompleteRowsExcluded { excluded_count, row_count } => format!(
                "the coefficients and intervals leave out {excluded_count} of {row_count} rows, in which a \
                 rule's column is missing"
            ),
            Self::Overdispersion { dispersion } => format!(
                "the variance of the counts is {dispersion:.2} times that of Poisson counts, so the intervals \
                 are quasi-Poisson"
            ),
        }
    }
}
