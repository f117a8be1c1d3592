//! Comparison of scores that is insensitive to rounding error.

/// A mean squared error below this fraction of the response's variance is rounding error, if it was
/// computed from cross-moments.
pub(super) const MIN_RELATIVE_ERROR: f64 = 1e-13;

/// The number of low mantissa bits that [`round_score`] clears, which leaves about five decimal digits.
const ROUNDED_BIT_COUNT: u32 = 36;

/// Rounds `score` so that candidates which differ only by rounding error tie. The choice between them
/// then does not change when a column is shifted or rescaled.
pub(super) fn round_score(score: f64) -> f64 {
    let precision = 1u64 << ROUNDED_BIT_COUNT;
    f64::from_bits(score.to_bits().saturating_add(precision / 2) & !(precision - 1))
}

/// The index of the first minimum of `values`, or 0 if there are none.
pub(super) fn find_min_index(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}
