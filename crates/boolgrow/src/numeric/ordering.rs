//! Integer sort keys for floating-point numbers.

/// An integer whose order is that of `number` under [`f64::total_cmp`].
pub(crate) fn encode_sort_key(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    bits ^ (((bits >> 63) as u64) >> 1) as i64
}
