//! Parsers of numeric literals with a fixed decimal separator.

/// Parses `cell` as a finite number with a decimal point and no digit grouping. `-0` gives 0.
#[inline(always)]
pub(crate) fn parse_plain_number(cell: &[u8]) -> Option<f64> {
    let is_negative = cell.first() == Some(&b'-');
    match parse_short_decimal(&cell[usize::from(is_negative)..]) {
        Some(magnitude) => Some(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63) + 0.0),
        None => {
            fast_float2::parse(cell).ok().map(|number: f64| number + 0.0).filter(|number| number.is_finite())
        }
    }
}

/// Parses a `cell` of 2 to 8 bytes, all digits apart from at most one point, within one register (SWAR).
///
/// Most cells have this form, and this takes half the time of a general parser. The result is correctly
/// rounded, because it is one division of exactly representable numbers.
#[inline(always)]
fn parse_short_decimal(cell: &[u8]) -> Option<f64> {
    const BYTE_ONES: u64 = u64::MAX / 255;
    const POWERS_OF_TEN: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

    // The last byte of the cell becomes the most significant, and zeros precede the first.
    let padding_bits = 8 * 8usize.checked_sub(cell.len())?;
    let bytes = match (cell.first_chunk(), cell.last_chunk()) {
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) << padding_bits | u64::from(u32::from_le_bytes(tail)) << 32
        }
        _ => {
            u64::from(u16::from_le_bytes(*cell.first_chunk()?)) << padding_bits
                | u64::from(u16::from_le_bytes(*cell.last_chunk()?)) << 48
        }
    };
    let mut digits = bytes ^ (BYTE_ONES * u64::from(b'0')) << padding_bits;
    // Sets the high bit of each byte above 9.
    let flag_non_digits = |digits: u64| (digits.wrapping_add(BYTE_ONES * 0x76) | digits) & BYTE_ONES << 7;
    let mut fraction_digit_count = 0;
    if flag_non_digits(digits) != 0 {
        let point_shift = flag_non_digits(digits).trailing_zeros() - 7;
        digits = (digits & !(u64::MAX << point_shift)) << 8 | digits & u64::MAX << point_shift << 8;
        if (bytes >> point_shift) as u8 != b'.' || flag_non_digits(digits) != 0 {
            return None;
        }
        fraction_digit_count = 7 - point_shift as usize / 8;
    }
    let digit_pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let digit_quads = (digit_pairs * 100 + (digit_pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let significand = (digit_quads as u32) * 10_000 + (digit_quads >> 32) as u32;
    Some(f64::from(significand) / POWERS_OF_TEN[fraction_digit_count])
}

/// Parses the unsigned number `text`, whose integer part may be in groups of three digits, divided by
/// `group_separator`, spaces or apostrophes.
pub(crate) fn parse_grouped_number(
    text: &str,
    decimal_separator: char,
    group_separator: char,
) -> Option<f64> {
    let (integer_part, fraction) = text.split_once(decimal_separator).unwrap_or((text, ""));
    if integer_part.len() < text.len() && integer_part.contains(['e', 'E']) {
        return None;
    }
    let groups: Vec<&str> =
        integer_part.split([group_separator, ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let (first, rest) = groups.split_first()?;
    let is_valid_grouping =
        first.len() <= 3 && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3);
    let point = if fraction.is_empty() { "" } else { "." };
    parse_plain_number(format!("{}{point}{fraction}", groups.concat()).as_bytes())
        .filter(|_| rest.is_empty() || is_valid_grouping)
}

/// Whether `cell` is `inf`, or a number that overflows `f64`.
pub(crate) fn is_infinite(cell: &str) -> bool {
    fast_float2::parse(cell).is_ok_and(f64::is_infinite)
}
