//! The reading and range checks of columns that must be numeric.

use boolgrow_messages::{ColumnUse, NumericConstraint, PreprocessingError, Result};
use boolgrow_table::Table;

/// Sums of squares overflow for larger values, and underflow for differences below the reciprocal.
pub(super) const MAX_MAGNITUDE: f64 = 1e100;

/// An offset of this magnitude or more is taken to be an exposure whose logarithm was not taken.
const MAX_OFFSET_MAGNITUDE: f64 = 50.0;

/// The numbers of the column `name`. Fails if it is text, or has a magnitude above [`MAX_MAGNITUDE`].
pub(super) fn read_numeric_column(table: &Table, name: &str, usage: ColumnUse) -> Result<Vec<f64>> {
    let Some(numbers) = table.column(name)?.values.numbers() else {
        return Err(PreprocessingError::NonNumericColumn { column: name.into(), usage }.into());
    };
    let Some(row) = numbers.iter().position(|number| number.abs() > MAX_MAGNITUDE) else {
        return Ok(numbers);
    };
    let (column, location, value) = (name.into(), table.locate_row(row), numbers[row]);
    Err(PreprocessingError::ValueTooLarge { column, location, value, max_magnitude: MAX_MAGNITUDE }.into())
}

/// [`read_numeric_column`] for a column without missing cells, whose values must satisfy `constraint`.
pub(super) fn read_constrained_column(
    table: &Table,
    name: &str,
    usage: ColumnUse,
    constraint: NumericConstraint,
) -> Result<Vec<f64>> {
    let numbers = read_numeric_column(table, name, usage)?;
    let Some(row) = numbers.iter().position(|&number| !satisfies_constraint(number, constraint)) else {
        return Ok(numbers);
    };
    let (column, location, value) = (name.into(), table.locate_row(row), numbers[row]);
    Err(PreprocessingError::ConstraintViolated { column, location, value, constraint }.into())
}

fn satisfies_constraint(number: f64, constraint: NumericConstraint) -> bool {
    match constraint {
        NumericConstraint::PositiveWeight => number > 1.0 / MAX_MAGNITUDE,
        NumericConstraint::NonNegativeTime | NumericConstraint::NonNegativeCount => number >= 0.0,
        NumericConstraint::PositiveTime => number > 0.0,
        NumericConstraint::LogScaleOffset => number.abs() < MAX_OFFSET_MAGNITUDE,
    }
}
