//! Predicates on the cells of one column.

use std::fmt::{self, Display};
use std::ops::Range;

use boolgrow_table::{ColumnType, Values};

use super::lexical::write_quoted;
use crate::Bits;

/// The magnitudes that are printed in decimal notation. Others, except 0, use scientific notation.
const DECIMAL_NOTATION_RANGE: Range<f64> = 1e-5..1e15;

/// A predicate on a cell. Each except `Missing` evaluates a missing cell at its imputed value.
#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    /// `x`
    True,
    /// `x = "label"`
    Level(String),
    /// `x = 1`
    Equals(f64),
    /// `x >= 1`
    AtLeast(f64),
    /// `x > 50`
    Above(f64),
    /// `x is missing`
    Missing,
}

impl Predicate {
    /// The rows of `values` that satisfy the predicate. A missing cell has the fill value of `column_type`.
    ///
    /// No label satisfies a numeric predicate, and no number equals a label.
    pub fn evaluate(&self, values: &Values, column_type: &ColumnType) -> Bits {
        let accepts_missing = self.accepts_imputed_value(column_type);
        // For each value of a bit-packed cell, a word of ones if it is accepted and of zeros otherwise.
        let to_mask = |is_accepted: bool| if is_accepted { u64::MAX } else { 0 };
        let [if_zero, if_one, if_two] = [0.0, 1.0, 2.0].map(|number| to_mask(self.accepts_number(number)));
        let if_missing = to_mask(accepts_missing);
        match values {
            Values::Boolean { truth: ones, missing: None, .. } => {
                ones.zip_with(ones, |ones, _| ones & if_one | !ones & if_zero)
            }
            Values::Boolean { truth: ones, missing: Some(missing), .. } => ones
                .zip_with(missing, |ones, missing| {
                    ones & if_one | !(ones | missing) & if_zero | missing & if_missing
                }),
            Values::Dosage { low, high, .. } => low.zip_with(high, |low, high| {
                !high & (!low & if_zero | low & if_one) | high & (!low & if_two | low & if_missing)
            }),
            Values::Numeric(numbers) => self.evaluate_numbers(numbers, accepts_missing),
            Values::Text { codes, levels } => {
                let level_index =
                    levels.iter().position(|level| matches!(self, Self::Level(label) if label == level));
                let accepted_code = level_index.unwrap_or(levels.len()) as u32;
                Bits::from_test(codes, |code| {
                    (code == accepted_code) | (code == Values::MISSING_CODE) & accepts_missing
                })
            }
        }
    }

    /// Each predicate has its own loop, so that the loop vectorises. A missing number is NaN.
    fn evaluate_numbers(&self, numbers: &[f64], accepts_missing: bool) -> Bits {
        let is_accepted_missing = |x: f64| x.is_nan() & accepts_missing;
        match *self {
            Self::True => Bits::from_test(numbers, |x| if x.is_nan() { accepts_missing } else { x != 0.0 }),
            Self::Equals(value) => Bits::from_test(numbers, |x| (x == value) | is_accepted_missing(x)),
            Self::AtLeast(threshold) => {
                Bits::from_test(numbers, |x| (x >= threshold) | is_accepted_missing(x))
            }
            Self::Above(threshold) => Bits::from_test(numbers, |x| (x > threshold) | is_accepted_missing(x)),
            Self::Level(_) | Self::Missing => Bits::from_test(numbers, is_accepted_missing),
        }
    }

    /// Whether a cell that holds `number` satisfies the predicate.
    pub fn accepts_number(&self, number: f64) -> bool {
        match *self {
            Self::True => number != 0.0,
            Self::Equals(value) => number == value,
            Self::AtLeast(threshold) => number >= threshold,
            Self::Above(threshold) => number > threshold,
            Self::Level(_) | Self::Missing => false,
        }
    }

    /// Whether a missing cell in a column of `column_type` satisfies the predicate.
    pub fn accepts_imputed_value(&self, column_type: &ColumnType) -> bool {
        match (self, column_type) {
            (Self::Missing, _) => true,
            (Self::Level(label), ColumnType::Text { fill, .. }) => label == fill,
            _ => column_type.get_numeric_fill().is_some_and(|fill| self.accepts_number(fill)),
        }
    }

    /// The label or number with which the predicate compares a cell, as a rule prints it.
    pub fn display_operand(&self) -> impl Display {
        fmt::from_fn(move |formatter| match *self {
            Self::Level(ref label) => write_quoted(formatter, label, '"'),
            Self::Equals(number) | Self::AtLeast(number) | Self::Above(number) => {
                if number == 0.0 || DECIMAL_NOTATION_RANGE.contains(&number.abs()) {
                    // Adding 0 turns -0 into 0.
                    write!(formatter, "{}", number + 0.0)
                } else {
                    write!(formatter, "{number:e}")
                }
            }
            Self::True | Self::Missing => Ok(()),
        })
    }
}
