//! Decodes Parquet's physical values according to their logical types.

use std::borrow::Cow;

use chrono::DateTime;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::schema::types::ColumnDescriptor;

const SECONDS_PER_DAY: i64 = 86_400;

/// The interpretation of a column's stored integers or bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ValueEncoding {
    /// The physical type, with byte arrays as text if they are valid UTF-8.
    Plain,
    Unsigned,
    /// A fixed-point number with `scale` decimal places.
    Decimal {
        scale: i32,
    },
    /// Days since the Unix epoch.
    Date,
    /// A timestamp or a time of day.
    Timestamp {
        ticks_per_second: i64,
    },
    Float16,
    /// Bytes that are shown in hexadecimal.
    Opaque,
}

impl ValueEncoding {
    /// From the logical type, or else from the legacy converted type.
    pub fn from_descriptor(descriptor: &ColumnDescriptor) -> Self {
        use ConvertedType as Legacy;
        match (descriptor.logical_type_ref(), descriptor.converted_type()) {
            (Some(LogicalType::Timestamp(timestamp)), _) => Self::from_time_unit(&timestamp.unit),
            (Some(LogicalType::Time(time)), _) => Self::from_time_unit(&time.unit),
            (Some(LogicalType::Float16), _) => Self::Float16,
            (Some(LogicalType::Uuid), _) | (_, Legacy::INTERVAL) => Self::Opaque,
            (_, Legacy::TIMESTAMP_MILLIS | Legacy::TIME_MILLIS) => Self::from_time_unit(&TimeUnit::MILLIS),
            (_, Legacy::TIMESTAMP_MICROS | Legacy::TIME_MICROS) => Self::from_time_unit(&TimeUnit::MICROS),
            (_, Legacy::DATE) => Self::Date,
            (_, Legacy::DECIMAL) => Self::Decimal { scale: descriptor.type_scale() },
            (_, Legacy::UINT_32 | Legacy::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        }
    }

    fn from_time_unit(unit: &TimeUnit) -> Self {
        let ticks_per_second = match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            _ => 1_000_000_000,
        };
        Self::Timestamp { ticks_per_second }
    }

    /// Decodes `raw`, which was sign-extended from `bit_width` bits.
    #[inline]
    pub fn decode_integer(self, raw: i128, bit_width: u32) -> Value<'static> {
        match self {
            Self::Unsigned => Value::Integer(raw & ((1 << bit_width) - 1)),
            Self::Decimal { scale: 0 } => Value::Integer(raw),
            Self::Decimal { scale } => Value::Number(format!("{raw}e-{scale}").parse().unwrap_or(f64::NAN)),
            Self::Date => Value::Timestamp((raw as i64).saturating_mul(SECONDS_PER_DAY)),
            Self::Timestamp { ticks_per_second } => {
                Value::Timestamp((raw as i64).div_euclid(ticks_per_second))
            }
            _ => Value::Integer(raw),
        }
    }

    /// Decodes a byte array. A decimal is a big-endian two's-complement integer.
    #[inline]
    pub fn decode_bytes(self, bytes: &[u8]) -> Value<'_> {
        match (self, bytes) {
            (Self::Decimal { .. }, [first, rest @ ..]) if bytes.len() <= size_of::<i128>() => {
                let raw =
                    rest.iter().fold(i128::from(*first as i8), |raw, &byte| raw << 8 | i128::from(byte));
                self.decode_integer(raw, i128::BITS)
            }
            (Self::Decimal { scale }, [first, rest @ ..]) => {
                // A negative number is accumulated as its complement, since its leading ones would round.
                let is_negative = (*first as i8) < 0;
                let mask = if is_negative { u8::MAX } else { 0 };
                let magnitude = rest
                    .iter()
                    .fold(f64::from(first ^ mask), |sum, byte| sum * 256.0 + f64::from(byte ^ mask));
                Value::Number(if is_negative { -1.0 - magnitude } else { magnitude } / 10f64.powi(scale))
            }
            (Self::Float16, &[low, high]) => Value::Number(half::f16::from_le_bytes([low, high]).to_f64()),
            (Self::Plain, _) if str::from_utf8(bytes).is_ok() => Value::Text(bytes.trim_ascii()),
            _ => Value::Binary(bytes),
        }
    }
}

/// One decoded cell.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Boolean(bool),
    Integer(i128),
    Number(f64),
    /// Seconds since the Unix epoch.
    Timestamp(i64),
    Text(&'a [u8]),
    Binary(&'a [u8]),
}

impl<'a> Value<'a> {
    /// The value as a number, or NaN if it is null or not numeric.
    #[inline]
    pub fn to_number(self) -> f64 {
        match self {
            Self::Boolean(boolean) => f64::from(boolean),
            Self::Integer(integer) => integer as f64,
            Self::Number(number) => number,
            _ => f64::NAN,
        }
    }

    /// The value as the UTF-8 text of a CSV cell.
    #[inline]
    pub fn to_text(self) -> Cow<'a, [u8]> {
        let text = match self {
            Self::Text(text) => return text.into(),
            Self::Boolean(boolean) => boolean.to_string(),
            Self::Integer(integer) => integer.to_string(),
            Self::Number(number) if !number.is_nan() => number.to_string(),
            Self::Number(_) | Self::Null => String::new(),
            Self::Timestamp(seconds) => match DateTime::from_timestamp(seconds, 0) {
                Some(timestamp) if seconds % SECONDS_PER_DAY == 0 => timestamp.date_naive().to_string(),
                Some(timestamp) => timestamp.naive_utc().to_string(),
                None => String::new(),
            },
            Self::Binary(bytes) => {
                bytes.iter().fold("0x".to_owned(), |text, byte| text + &format!("{byte:02x}"))
            }
        };
        text.into_bytes().into()
    }
}

/// Converts through the shortest decimal representation, as a CSV file would: 0.1, not 0.10000000149.
#[inline]
pub(super) fn widen_f32(number: f32) -> f64 {
    if number.fract() == 0.0 { number.into() } else { number.to_string().parse().unwrap_or(f64::NAN) }
}
