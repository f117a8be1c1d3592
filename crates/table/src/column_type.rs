//! The type of a training column, with its imputation value.

use boolgrow_bits::Bits;
use boolgrow_messages::SchemaError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::values::{Alleles, Values, sum_level_weights};

/// The type of a column in training. `fill` is its mode, or the median of a numeric column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum ColumnType {
    /// True or false.
    #[serde(rename = "boolean")]
    Boolean {
        /// The value imputed for a missing cell.
        #[serde(rename = "fill")]
        fill: bool,
    },
    /// 0, 1 or 2.
    #[serde(rename = "dosage")]
    Dosage {
        /// The value imputed for a missing cell.
        #[serde(rename = "fill")]
        fill: u8,
        /// The alleles, if they are known.
        #[serde(rename = "alleles")]
        alleles: Option<Alleles>,
    },
    /// Any finite number.
    #[serde(rename = "numeric")]
    Numeric {
        /// The value imputed for a missing cell.
        #[serde(rename = "fill")]
        fill: f64,
    },
    /// Labels. A label that did not occur in training equals none of the levels.
    #[serde(rename = "text")]
    Text {
        /// The value imputed for a missing cell.
        #[serde(rename = "fill")]
        fill: String,
        /// The labels that occurred in training, sorted.
        #[serde(rename = "levels")]
        levels: Vec<String>,
    },
}

impl ColumnType {
    /// The type of `values`, with their mode or median under the frequency `weights`.
    pub(crate) fn from_values(values: &Values, weights: Option<&[f64]>) -> Self {
        match values {
            Values::Boolean { truth, missing, .. } => {
                Self::Boolean { fill: compute_boolean_mode(truth, missing.as_ref(), weights) }
            }
            Values::Dosage { low, high, alleles } => {
                let fill = select_dosage_mode(sum_dosage_weights(low, high, weights), alleles.as_ref());
                Self::Dosage { fill, alleles: alleles.clone() }
            }
            Values::Numeric(numbers) => Self::Numeric { fill: compute_lower_median(numbers, weights) },
            Values::Text { codes, levels } => {
                let level_weights = sum_level_weights(codes, levels.len(), weights);
                let mut observed: Vec<_> =
                    levels.iter().zip(level_weights).filter(|&(_, weight)| weight > 0.0).collect();
                observed.sort_by_key(|&(level, _)| level);
                // `min_by` in reverse order selects the first of tied levels, and `max_by` the last.
                let mode = observed.iter().min_by(|a, b| b.1.total_cmp(&a.1));
                Self::Text {
                    fill: mode.map_or_else(String::new, |&(level, _)| level.clone()),
                    levels: observed.into_iter().map(|(level, _)| level.clone()).collect(),
                }
            }
        }
    }

    /// Fails if an invariant of [`from_values`](Self::from_values) does not hold.
    pub(crate) fn validate(&self) -> Result<(), SchemaError> {
        Err(match self {
            &Self::Dosage { fill: fill @ 3.., .. } => SchemaError::FillNotDosage { fill },
            &Self::Numeric { fill } if !fill.is_finite() => SchemaError::FillNotFinite { fill },
            Self::Text { levels, .. } if !levels.is_sorted_by(|a, b| a < b) => SchemaError::UnsortedLevels,
            Self::Text { fill, levels } if !levels.is_empty() && !levels.contains(fill) => {
                SchemaError::FillNotLevel { fill: fill.clone() }
            }
            _ => return Ok(()),
        })
    }

    /// The number imputed for a missing cell, or `None` for text.
    pub fn get_numeric_fill(&self) -> Option<f64> {
        match *self {
            Self::Boolean { fill } => Some(f64::from(fill)),
            Self::Dosage { fill, .. } => Some(f64::from(fill)),
            Self::Numeric { fill } => Some(fill),
            Self::Text { .. } => None,
        }
    }

    /// The alleles of a variant, if they are known.
    pub fn alleles(&self) -> Option<&Alleles> {
        match self {
            Self::Dosage { alleles, .. } => alleles.as_ref(),
            _ => None,
        }
    }
}

/// Whether the true rows have a higher total weight than the false rows.
fn compute_boolean_mode(truth: &Bits, missing: Option<&Bits>, weights: Option<&[f64]>) -> bool {
    let Some(weights) = weights else {
        return 2 * truth.count() > truth.len() - missing.map_or(0, Bits::count);
    };
    let false_rows = !missing.map_or_else(|| truth.clone(), |missing| truth | missing);
    truth.sum_masked(weights) > false_rows.sum_masked(weights)
}

/// The total weight of the rows with dosage 0, 1 and 2 in the bit planes `low` and `high`.
fn sum_dosage_weights(low: &Bits, high: &Bits, weights: Option<&[f64]>) -> [f64; 3] {
    let Some(weights) = weights else {
        let missing_count = low.count_and(high);
        let [one_count, two_count] = [low, high].map(|plane| plane.count() - missing_count);
        let zero_count = low.len() - missing_count - one_count - two_count;
        return [zero_count, one_count, two_count].map(|count| count as f64);
    };
    let ones = low.zip_with(high, |low, high| low & !high);
    let twos = low.zip_with(high, |low, high| high & !low);
    [!(low | high), ones, twos].map(|mask| mask.sum_masked(weights))
}

/// The dosage with the highest of `dosage_weights`. Ties go to the heterozygote, and then to the
/// homozygote of the first of `alleles` in sorted order.
fn select_dosage_mode(dosage_weights: [f64; 3], alleles: Option<&Alleles>) -> u8 {
    let [zero_weight, one_weight, two_weight] = dosage_weights;
    let counted_sorts_first = alleles.is_some_and(|alleles| alleles.counted < alleles.other);
    if one_weight > 0.0 && one_weight >= zero_weight.max(two_weight) {
        1
    } else if two_weight > zero_weight || two_weight == zero_weight && counted_sorts_first {
        2
    } else {
        0
    }
}

/// The lower weighted median, which is always one of `numbers`, or 0 if all are missing.
fn compute_lower_median(numbers: &[f64], weights: Option<&[f64]>) -> f64 {
    let Some(weights) = weights else {
        let mut present: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
        return match present.len() {
            0 => 0.0,
            count => *present.select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1,
        };
    };
    let mut present: Vec<(f64, f64)> = std::iter::zip(numbers.iter().copied(), weights.iter().copied())
        .filter(|&(number, weight)| !number.is_nan() && weight > 0.0)
        .collect();
    present.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut remaining_weight = present.iter().map(|&(_, weight)| weight).sum::<f64>() / 2.0;
    let median = present.iter().find(|&&(_, weight)| {
        remaining_weight -= weight;
        remaining_weight <= 0.0
    });
    median.map_or(0.0, |&(number, _)| number)
}
