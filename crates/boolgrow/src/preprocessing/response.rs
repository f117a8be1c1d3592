//! The response of a model, and the inference of its family.

use boolgrow_messages::{
    ColumnUse, Error, NumericConstraint, OptionName, PreprocessingError, ResponseError, Result,
};
use boolgrow_table::{Column, Table, Values};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::classes::{EncodedResponse, encode_classes};
use super::diagnostics::check_rare_response_values;
use super::numeric_columns::{MAX_MAGNITUDE, read_constrained_column, read_numeric_column};
use super::options::FrameOptions;
use crate::glm::{FamilyKind, Outcome};

/// The response of a model: its family, its classes and the columns of its likelihood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Response {
    /// The likelihood.
    #[serde(rename = "family")]
    pub family: FamilyKind,
    /// The response column, which is the event in a survival model.
    #[serde(rename = "target")]
    pub target: String,
    /// The classes, as the data wrote them. The first is the reference, so the second of two is the
    /// positive class. A survival model has the label of its event last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "labels")]
    pub labels: Vec<String>,
    /// The column of follow-up times, or of a count's exposure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "time")]
    pub time: Option<String>,
    /// The column that is added to the log of an expected count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "offset")]
    pub offset: Option<String>,
    /// The column of strata or matched sets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "strata")]
    pub strata: Option<String>,
    /// The column of row weights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "weights")]
    pub weights: Option<String>,
}

impl Response {
    /// The label of the positive class of a binary response, or of a survival model's event.
    pub fn get_positive_label(&self) -> Option<&str> {
        self.labels.last().filter(|_| self.family != FamilyKind::Multiclass).map(String::as_str)
    }

    /// Whether the model is a conditional logistic one, which gives odds ratios but no probabilities.
    pub fn is_conditional(&self) -> bool {
        self.family == FamilyKind::Binary && self.strata.is_some()
    }

    /// Whether a model of this response predicts the probability of each class.
    pub fn has_probabilities(&self) -> bool {
        matches!(self.family, FamilyKind::Binary | FamilyKind::Multiclass) && !self.is_conditional()
    }

    /// Reads the response `target` from `table`, in which no column of the likelihood has a missing cell.
    pub(super) fn from_table(
        table: &Table,
        target: String,
        options: &FrameOptions,
    ) -> Result<(Self, Outcome)> {
        use FamilyKind::*;

        let column = table.column(&target)?;
        let family = match options.family {
            // With two classes the models are the same, and only the binary one has a positive class.
            Some(Multiclass) if column.labels().1.len() == 2 => Binary,
            family => family.unwrap_or_else(|| infer_family(column, options)),
        };
        check_family_options(family, options)?;
        if options.family.is_none() && matches!(family, Linear | Multiclass) {
            check_rare_response_values(table, column, family).map_err(PreprocessingError::Diagnostic)?;
        }
        let EncodedResponse { values, labels } = match family {
            Linear | Poisson => {
                EncodedResponse { values: read_numeric_response(table, &target, family)?, labels: Vec::new() }
            }
            _ => encode_classes(column, family, options.positive.as_deref())
                .map_err(|cause| make_response_error(&target, cause))?,
        };
        let FrameOptions { time, offset, strata, weights, .. } = options.clone();
        let response = Self { family, target, labels, time, offset, strata, weights };
        let outcome = Outcome {
            family,
            values,
            class_count: if matches!(family, Binary | Multiclass) { response.labels.len() } else { 0 },
            times: response.read_times(table)?,
            strata: response.read_strata(table)?,
            weights: response.read_weights(table)?,
        };
        Ok((response, outcome))
    }

    /// The follow-up times in `table` or, with an offset, the exposures `time * exp(offset)`.
    fn read_times(&self, table: &Table) -> Result<Option<Vec<f64>>> {
        let constraint = match self.family {
            FamilyKind::Cox => NumericConstraint::NonNegativeTime,
            _ => NumericConstraint::PositiveTime,
        };
        let read_column = |name: &String| {
            read_constrained_column(table, name, ColumnUse::Option(OptionName::Time), constraint)
        };
        let times = self.time.as_ref().map(read_column).transpose()?;
        let Some(name) = &self.offset else { return Ok(times) };
        let usage = ColumnUse::Option(OptionName::Offset);
        let offsets = read_constrained_column(table, name, usage, NumericConstraint::LogScaleOffset)?;
        let get_time = |row: usize| times.as_ref().map_or(1.0, |times| times[row]);
        Ok(Some(offsets.iter().enumerate().map(|(row, offset)| get_time(row) * offset.exp()).collect()))
    }

    /// The stratum index of each row of `table`.
    fn read_strata(&self, table: &Table) -> Result<Option<Vec<u32>>> {
        self.strata.as_ref().map(|name| Ok(table.column(name)?.labels().0)).transpose()
    }

    /// The weights in `table`, unless all are 1.
    fn read_weights(&self, table: &Table) -> Result<Option<Vec<f64>>> {
        let Some(name) = &self.weights else { return Ok(None) };
        let usage = ColumnUse::Option(OptionName::Weights);
        let weights = read_constrained_column(table, name, usage, NumericConstraint::PositiveWeight)?;
        Ok(weights.iter().any(|&weight| weight != 1.0).then_some(weights))
    }
}

/// The default family for the response `column` under `options`.
fn infer_family(column: &Column, options: &FrameOptions) -> FamilyKind {
    match &column.values {
        _ if options.offset.is_some() => FamilyKind::Poisson,
        _ if options.time.is_some() => FamilyKind::Cox,
        _ if !has_more_than_two_values(column) => FamilyKind::Binary,
        Values::Text { .. } => FamilyKind::Multiclass,
        _ => FamilyKind::Linear,
    }
}

fn has_more_than_two_values(column: &Column) -> bool {
    match &column.values {
        Values::Boolean { .. } => false,
        Values::Numeric(numbers) => {
            let second_value = numbers.iter().find(|&&number| number != numbers[0]);
            numbers.iter().any(|number| *number != numbers[0] && Some(number) != second_value)
        }
        _ => column.labels().1.len() > 2,
    }
}

/// Fails if `options` lacks a column that `family` requires, or sets an option that it does not support.
fn check_family_options(family: FamilyKind, options: &FrameOptions) -> Result<()> {
    use FamilyKind::*;

    let option = match family {
        Cox | Exponential if options.time.is_none() => {
            return Err(PreprocessingError::FamilyRequiresTime { family: family.to_string() }.into());
        }
        Binary | Linear | Multiclass if options.time.is_some() => OptionName::Time,
        _ if family != Poisson && options.offset.is_some() => OptionName::Offset,
        _ if !matches!(family, Binary | Cox) && options.strata.is_some() => OptionName::Strata,
        Linear | Poisson | Multiclass if options.positive.is_some() => OptionName::Positive,
        _ => return Ok(()),
    };
    Err(PreprocessingError::OptionUnsupportedByFamily { family: family.to_string(), option }.into())
}

/// The column `name` as the response of the linear or Poisson `family`. Fails if it is constant.
fn read_numeric_response(table: &Table, name: &str, family: FamilyKind) -> Result<Vec<f64>> {
    let usage = ColumnUse::Response { family: family.to_string() };
    let values = match family {
        FamilyKind::Linear => read_numeric_column(table, name, usage)?,
        _ => read_constrained_column(table, name, usage, NumericConstraint::NonNegativeCount)?,
    };
    if values.iter().all(|value| (value - values[0]).abs() < 1.0 / MAX_MAGNITUDE) {
        return Err(make_response_error(name, ResponseError::Constant { value: values[0] }));
    }
    Ok(values)
}

fn make_response_error(column: &str, cause: ResponseError) -> Error {
    PreprocessingError::InvalidResponse { column: column.into(), cause }.into()
}
