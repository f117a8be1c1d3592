//! The candidate thresholds of a numeric column: short decimals near its quantiles.

use crate::numeric::encode_sort_key;

/// The initial thresholds divide a column into this many bins of equal weight.
const QUANTILE_BIN_COUNT: usize = 16;

/// The fraction of the weight in each tail that gets another threshold, in columns whose bins are large.
const TAIL_FRACTION: f64 = 0.015;

/// The minimum weight of a tail that gets a threshold.
const MIN_TAIL_ROW_COUNT: f64 = 10.0;

/// How far a threshold may move from its quantile to be shorter, as a fraction of the bin or tail.
const RELATIVE_TOLERANCE: f64 = 0.25;

/// The maximum number of significant digits in a rounded threshold.
const MAX_DIGIT_COUNT: i32 = 15;

/// One step of an empirical distribution function.
#[derive(Clone, Copy)]
struct Step {
    value: f64,
    /// The weight of the rows whose value is at most `value`.
    cumulative_weight: f64,
}

/// A range of cumulative probabilities, `probability ± tolerance`, in which to put a threshold.
struct QuantileWindow {
    probability: f64,
    tolerance: f64,
}

/// The weighted empirical distribution function of a column.
pub(super) struct EmpiricalDistribution {
    /// One step for each distinct value, ascending.
    steps: Vec<Step>,
}

impl EmpiricalDistribution {
    /// The distribution of the `numbers` that are not missing, under the frequency `weights`.
    pub fn new(numbers: &[f64], weights: Option<&[f64]>) -> Self {
        let (mut steps, mut cumulative_weight) = (Vec::<Step>::new(), 0.0);
        let mut add_value = |value: f64, weight: f64| {
            cumulative_weight += weight;
            match steps.last_mut() {
                Some(last) if last.value == value => last.cumulative_weight = cumulative_weight,
                _ => steps.push(Step { value, cumulative_weight }),
            }
        };
        if let Some(weights) = weights {
            sort_with_row_indices(numbers).for_each(|(value, row)| add_value(value, weights[row as usize]));
        } else {
            let present = numbers.iter().filter(|number| !number.is_nan());
            let mut keys: Vec<i64> = present.map(|&number| encode_sort_key(number)).collect();
            keys.sort_unstable();
            keys.into_iter().for_each(|key| add_value(decode_sort_key(key), 1.0));
        }
        Self { steps }
    }

    /// The distinct values, ascending.
    pub fn iter_distinct_values(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.steps.iter().map(|step| step.value)
    }

    /// Short decimals near the quantiles, ascending. Each splits the rows into two non-empty sets.
    pub fn compute_thresholds(&self) -> Vec<f64> {
        let steps = &self.steps[..];
        let [.., _, Step { cumulative_weight: total_weight, .. }] = *steps else { return Vec::new() };
        let find_quantile_index = |probability: f64| {
            steps
                .partition_point(|step| step.cumulative_weight < probability * total_weight)
                .min(steps.len() - 2)
        };
        let mut thresholds = Vec::new();
        for QuantileWindow { probability, tolerance } in list_quantile_windows(total_weight) {
            let low = find_quantile_index(probability - tolerance);
            let high = find_quantile_index(probability + tolerance);
            thresholds.push(find_shortest_decimal_between(steps[low].value, steps[high + 1].value));
            // A point mass heavier than a bin, as at zero, gets a threshold on both sides.
            if low == high
                && low > 0
                && steps[low].cumulative_weight - steps[low - 1].cumulative_weight
                    > total_weight / QUANTILE_BIN_COUNT as f64
            {
                thresholds.push(find_shortest_decimal_between(steps[low - 1].value, steps[low].value));
            }
        }
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        thresholds
    }
}

/// The windows around the bin boundaries and, if `total_weight` is large enough, in the two tails.
fn list_quantile_windows(total_weight: f64) -> Vec<QuantileWindow> {
    let bin_count = QUANTILE_BIN_COUNT as f64;
    let mut windows: Vec<_> = (1..QUANTILE_BIN_COUNT)
        .map(|bin| QuantileWindow {
            probability: bin as f64 / bin_count,
            tolerance: RELATIVE_TOLERANCE / bin_count,
        })
        .collect();
    if TAIL_FRACTION * total_weight >= MIN_TAIL_ROW_COUNT {
        let tolerance = RELATIVE_TOLERANCE * TAIL_FRACTION;
        windows.extend(
            [TAIL_FRACTION, 1.0 - TAIL_FRACTION].map(|probability| QuantileWindow { probability, tolerance }),
        );
    }
    windows
}

/// The inverse of [`encode_sort_key`], whose transformation of the bits is an involution.
fn decode_sort_key(key: i64) -> f64 {
    f64::from_bits(encode_sort_key(f64::from_bits(key as u64)) as u64)
}

/// The `numbers` that are not missing, ascending, each with its row index.
pub(crate) fn sort_with_row_indices(numbers: &[f64]) -> impl Iterator<Item = (f64, u32)> + use<> {
    let present = numbers.iter().zip(0..).filter(|(number, _)| !number.is_nan());
    let mut keyed_rows: Vec<(i64, u32)> =
        present.map(|(&number, row)| (encode_sort_key(number), row)).collect();
    keyed_rows.sort_unstable_by_key(|&(key, _)| key);
    keyed_rows.into_iter().map(|(key, row)| (decode_sort_key(key), row))
}

/// `number` rounded down and up on successively finer decimal grids: for 47.3, these are 0 and 100,
/// 0 and 50, 40 and 50, 45 and 50, and so on.
pub(crate) fn iter_roundings(number: f64) -> impl Iterator<Item = f64> {
    let max_exponent = if number == 0.0 { -1 } else { number.abs().log10().floor() as i32 };
    (0..MAX_DIGIT_COUNT)
        .flat_map(move |digit_index| [(10.0, max_exponent - digit_index), (5.0, max_exponent - digit_index)])
        .flat_map(move |(step, exponent)| round_to_grid(number, step, exponent))
        .filter(|rounded| rounded.is_finite())
}

/// The largest multiple of `step * 10^exponent` that is at most `number`, and the next multiple.
fn round_to_grid(number: f64, step: f64, exponent: i32) -> [f64; 2] {
    let floor = (scale_by_power_of_ten(number, -exponent) / step).floor() * step;
    // Adding zero turns -0 into 0.
    [floor, floor + step].map(|multiple| scale_by_power_of_ten(multiple, exponent) + 0.0)
}

/// `number * 10^exponent`. Division for a negative `exponent` gives the value of the decimal literal.
fn scale_by_power_of_ten(number: f64, exponent: i32) -> f64 {
    if exponent < 0 { number / 10f64.powi(-exponent) } else { number * 10f64.powi(exponent) }
}

/// The shortest decimal `c` with `low <= c < high`, so that `x > c` separates `low` from `high`.
pub(crate) fn find_shortest_decimal_between(low: f64, high: f64) -> f64 {
    iter_roundings(low.midpoint(high)).find(|threshold| (low..high).contains(threshold)).unwrap_or(low)
}

/// The precision of `threshold` in half digits: 0 for zero, 1 for 50 and 100, 2 for 40, 3 for 45, 4 for 47.
pub(super) fn compute_precision_cost(threshold: f64) -> usize {
    let scientific = format!("{:e}", threshold.abs());
    let digits: Vec<u8> =
        scientific.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).collect();
    match digits[..] {
        [b'0'] => 0,
        [b'1'] | [.., b'5'] => 2 * digits.len() - 1,
        _ => 2 * digits.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefers_short_decimals() {
        let cases = [
            ((47.3, 52.1), 50.0),
            ((50.0, 51.0), 50.0),
            ((49.0, 50.0), 49.0),
            ((-0.2, 0.7), 0.0),
            ((0.291, 0.304), 0.3),
            ((-1013.4, -1013.2), -1013.3),
        ];
        for ((low, high), expected) in cases {
            assert_eq!(find_shortest_decimal_between(low, high), expected);
        }
        assert_eq!([0.0, 50.0, 0.01, 40.0, -4.5, 47.0].map(compute_precision_cost), [0, 1, 1, 2, 3, 4]);
    }

    #[test]
    fn separates_extreme_numbers() {
        for (low, high) in [(f64::MIN, f64::MAX), (1e308, f64::MAX), (0.0, 5e-324), (1.0, 1.0 + f64::EPSILON)]
        {
            assert!((low..high).contains(&find_shortest_decimal_between(low, high)));
        }
    }

    #[test]
    fn weight_two_equals_duplicated_row() {
        let numbers: Vec<f64> = (0..200).map(|row| f64::from(row * row % 97) - 30.0).collect();
        let weights: Vec<f64> = (0..200).map(|row| if row < 50 { 2.0 } else { 1.0 }).collect();
        let repeated = [&numbers[..], &numbers[..50]].concat();
        let thresholds = EmpiricalDistribution::new(&repeated, None).compute_thresholds();
        assert!(thresholds.len() >= 12);
        assert_eq!(EmpiricalDistribution::new(&numbers, Some(&weights)).compute_thresholds(), thresholds);
    }
}
