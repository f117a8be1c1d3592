//! The four storage formats of a column's cells.

use boolgrow_bits::Bits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The numbers that [`Values::pack_numbers`] tests at a time, so that it exits early on other numbers.
const PACKING_CHUNK_LENGTH: usize = 1024;

/// The two alleles of a variant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Alleles {
    /// The allele whose copies a dosage counts.
    #[serde(rename = "counted")]
    pub counted: String,
    /// The other allele.
    #[serde(rename = "other")]
    pub other: String,
}

impl Alleles {
    /// The counted and the other allele, in that order.
    pub(crate) fn to_array(&self) -> [String; 2] {
        [self.counted.clone(), self.other.clone()]
    }
}

/// The format of a text column's labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextFormat {
    /// Categorical levels. Columns that are not text have this format too.
    #[default]
    #[serde(rename = "plain")]
    Plain,
    /// Unordered pairs of alleles, such as `AG`.
    #[serde(rename = "genotypes")]
    Genotypes,
    /// Dates or times, which are not treated as levels.
    #[serde(rename = "dates")]
    Dates,
}

/// The cells of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Values {
    /// 0/1, true/false or yes/no.
    Boolean {
        /// The mask of the true rows, which excludes missing rows.
        truth: Bits,
        /// The mask of the missing rows, if there are any.
        missing: Option<Bits>,
        /// The source's literals for false and true.
        labels: [String; 2],
    },
    /// The numbers 0, 1 and 2, such as allele counts, in two bit planes. Both bits set mean missing.
    Dosage {
        /// The mask of the rows that are 1 or missing.
        low: Bits,
        /// The mask of the rows that are 2 or missing.
        high: Bits,
        /// The alleles, if the source names them.
        alleles: Option<Alleles>,
    },
    /// Other finite numbers, with NaN for missing.
    Numeric(Vec<f64>),
    /// Dictionary-encoded labels.
    Text {
        /// Each row's index into `levels`, or [`Values::MISSING_CODE`].
        codes: Vec<u32>,
        /// The distinct labels, as the source wrote them.
        levels: Vec<String>,
    },
}

impl Values {
    /// The code of a missing label.
    pub const MISSING_CODE: u32 = u32::MAX;

    /// Boolean values with the labels `0` and `1`.
    pub(crate) fn from_truth_mask(truth: Bits, missing: Option<Bits>) -> Self {
        Self::Boolean { truth, missing, labels: ["0".into(), "1".into()] }
    }

    /// Boolean values or, if `twos` is given, dosages. The three row masks must be disjoint.
    pub(crate) fn from_indicators(ones: Bits, twos: Option<Bits>, missing: Option<Bits>) -> Self {
        match (twos, missing) {
            (None, missing) => Self::from_truth_mask(ones, missing),
            (Some(twos), None) => Self::Dosage { low: ones, high: twos, alleles: None },
            (Some(twos), Some(missing)) => {
                Self::Dosage { low: &ones | &missing, high: &twos | &missing, alleles: None }
            }
        }
    }

    /// `numbers` as Boolean values or dosages, if all are 0, 1, 2 or NaN.
    pub(crate) fn pack_numbers(numbers: &[f64]) -> Option<Self> {
        let is_unpackable = |number: f64| !is_dosage_value(number);
        if numbers.chunks(PACKING_CHUNK_LENGTH).any(|chunk| Bits::from_test(chunk, is_unpackable).any()) {
            return None;
        }
        let [ones, twos] = [1.0, 2.0].map(|dosage| Bits::from_test(numbers, |number| number == dosage));
        let missing = Some(Bits::from_test(numbers, f64::is_nan)).filter(Bits::any);
        Some(Self::from_indicators(ones, Some(twos).filter(Bits::any), missing))
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        match self {
            Self::Boolean { truth: bits, .. } | Self::Dosage { low: bits, .. } => bits.len(),
            Self::Numeric(numbers) => numbers.len(),
            Self::Text { codes, .. } => codes.len(),
        }
    }

    /// The mask of the missing rows, if there are any.
    pub fn get_missing_mask(&self) -> Option<Bits> {
        match self {
            Self::Boolean { missing, .. } => missing.clone(),
            Self::Dosage { low, high, .. } => Some(low & high),
            Self::Numeric(numbers) => Some(Bits::from_test(numbers, f64::is_nan)),
            Self::Text { codes, .. } => Some(Bits::from_test(codes, |code| code == Self::MISSING_CODE)),
        }
        .filter(Bits::any)
    }

    /// The number of missing rows.
    pub fn count_missing(&self) -> usize {
        self.get_missing_mask().as_ref().map_or(0, Bits::count)
    }

    /// The cells as numbers, with NaN for missing, or `None` for text.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        Some(match self {
            Self::Boolean { truth, missing, .. } => {
                let mut numbers: Vec<f64> = truth.iter().map(f64::from).collect();
                missing.iter().flat_map(Bits::ones).for_each(|row| numbers[row] = f64::NAN);
                numbers
            }
            Self::Dosage { low, high, .. } => decode_dosages(low, high, [0.0, 1.0, 2.0, f64::NAN]),
            Self::Numeric(numbers) => numbers.clone(),
            Self::Text { .. } => return None,
        })
    }

    /// The cells at the indices `rows`, in that order. Indices may repeat.
    pub fn select_rows(&self, rows: &[u32]) -> Self {
        match self {
            Self::Boolean { truth, missing, labels } => Self::Boolean {
                truth: truth.select(rows),
                missing: missing.as_ref().map(|missing| missing.select(rows)).filter(Bits::any),
                labels: labels.clone(),
            },
            Self::Dosage { low, high, alleles } => {
                Self::Dosage { low: low.select(rows), high: high.select(rows), alleles: alleles.clone() }
            }
            Self::Numeric(numbers) => Self::Numeric(rows.iter().map(|&row| numbers[row as usize]).collect()),
            Self::Text { codes, levels } => Self::Text {
                codes: rows.iter().map(|&row| codes[row as usize]).collect(),
                levels: levels.clone(),
            },
        }
    }
}

/// Whether `number` is 0, 1, 2 or NaN.
#[inline]
pub(crate) fn is_dosage_value(number: f64) -> bool {
    (number == 0.0) | (number == 1.0) | (number == 2.0) | number.is_nan()
}

/// Maps each row of the bit planes `low` and `high` to the entry of `outputs` for 0, 1, 2 or missing.
pub(crate) fn decode_dosages<T: Copy>(low: &Bits, high: &Bits, outputs: [T; 4]) -> Vec<T> {
    low.iter().zip(high.iter()).map(|(low, high)| outputs[usize::from(low) + 2 * usize::from(high)]).collect()
}

/// The sum of `weights` over the rows of each of `level_count` levels. Without weights, rows are counted.
pub fn sum_level_weights(codes: &[u32], level_count: usize, weights: Option<&[f64]>) -> Vec<f64> {
    let mut sums = vec![0.0; level_count];
    for (row, &code) in codes.iter().enumerate().filter(|&(_, &code)| code != Values::MISSING_CODE) {
        sums[code as usize] += weights.map_or(1.0, |weights| weights[row]);
    }
    sums
}
