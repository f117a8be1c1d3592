//! The response in the form that a scan counts.

use boolgrow_bits::WeightLayer;

use super::tail_probability::HeavyTailCorrection;
use crate::Bits;
use crate::numeric::{dot, ln};

/// What is summed in each cell of a table.
#[derive(Clone, Debug)]
pub(super) enum ScanResponse {
    Binary(BinaryResponse),
    Linear(StandardizedResiduals),
}

/// A binary response.
#[derive(Clone, Debug)]
pub(super) struct BinaryResponse {
    /// The rarer class. No statistic depends on which one is counted.
    pub case_mask: Bits,
    /// `n ln n` for every count.
    n_ln_n: Vec<f64>,
}

impl BinaryResponse {
    pub fn new(class_mask: Bits) -> Self {
        let n_ln_n = (0..=class_mask.len()).map(|n| n as f64 * ln(n.max(1) as f64)).collect();
        Self {
            case_mask: if 2 * class_mask.count() > class_mask.len() { !class_mask } else { class_mask },
            n_ln_n,
        }
    }

    /// Twice the log-likelihood of `row_count` rows with `case_count` cases, at their case fraction.
    #[inline]
    pub fn compute_fit(&self, row_count: f64, case_count: f64) -> f64 {
        let (rows, cases) = (row_count as u32 as usize, case_count as u32 as usize);
        2.0 * (self.n_ln_n[cases] + self.n_ln_n[rows - cases] - self.n_ln_n[rows])
    }
}

/// A linear response, or the residuals of any response on its covariates, with mean 0 and variance 1.
#[derive(Clone, Debug)]
pub(super) struct StandardizedResiduals {
    pub values: Vec<f64>,
    pub squares: Vec<f64>,
    pub tails: Option<HeavyTailCorrection>,
    /// The number of covariates that were regressed out.
    pub covariate_count: usize,
    /// The values are counted as integer multiples of this.
    pub quantization_step: f64,
}

impl StandardizedResiduals {
    /// `residuals` have mean 0, and are not all 0.
    pub fn new(residuals: &[f64], covariate_count: usize) -> Self {
        let row_count = residuals.len() as f64;
        let max_magnitude = residuals.iter().fold(0.0, |max_magnitude, value| value.abs().max(max_magnitude));
        let mut values: Vec<f64> = residuals.iter().map(|value| value / max_magnitude).collect();
        let standard_deviation = (dot(&values, &values) / row_count).sqrt();
        values.iter_mut().for_each(|value| *value /= standard_deviation);
        // Rounding to this step moves no z-score by more than about 0.3, and every sum fits an i32.
        let quantization_step = row_count.sqrt().recip().max(row_count / f64::from(1 << 30));
        let squares = values.iter().map(|value| value * value).collect();
        Self {
            tails: HeavyTailCorrection::estimate(&values),
            values,
            squares,
            covariate_count,
            quantization_step,
        }
    }

    /// Each value, rounded to a number of quantization steps.
    pub fn iter_quantized(&self) -> impl Iterator<Item = i32> {
        self.values.iter().map(|value| (value / self.quantization_step).round() as i32)
    }
}

impl ScanResponse {
    /// The layers whose two sums are a cell's row count, and its case count or its quantized values.
    pub fn get_weight_layers(&self) -> Vec<WeightLayer> {
        match self {
            Self::Binary(BinaryResponse { case_mask, .. }) => vec![
                WeightLayer { rows: case_mask.clone(), weights: [1, 1] },
                WeightLayer { rows: !case_mask.clone(), weights: [1, 0] },
            ],
            Self::Linear(residuals) => {
                // In base -2, small numbers of either sign have no high digits, so those layers are short.
                const ODD_BITS: u32 = 0xaaaa_aaaa;
                let digits: Vec<u32> = residuals
                    .iter_quantized()
                    .map(|value| (value as u32).wrapping_add(ODD_BITS) ^ ODD_BITS)
                    .collect();
                let used_bits = digits.iter().fold(0, |used_bits, digits| used_bits | digits);
                let create_layer = |bit: u32| WeightLayer {
                    rows: Bits::from_test(&digits, |digits| digits >> bit & 1 == 1),
                    weights: [0, (-2i32).wrapping_pow(bit)],
                };
                let count_layer = WeightLayer { rows: Bits::filled(digits.len(), true), weights: [1, 0] };
                (0..32)
                    .filter(|bit| used_bits >> bit & 1 == 1)
                    .map(create_layer)
                    .chain([count_layer])
                    .collect()
            }
        }
    }

    /// The total number of rows in the weight layers, which bounds the length of a prefix's row lists.
    pub fn get_list_length(&self) -> usize {
        self.get_weight_layers().iter().map(|layer| layer.rows.count()).sum()
    }
}
