//! The check that a column's numbers use one decimal separator and one unit.

use boolgrow_messages::CellError;

use crate::typing::{SeparatorEvidence, Typing};

/// A cell that is kept for an error message.
#[derive(Clone, Debug)]
struct ExampleCell {
    row: usize,
    text: String,
}

/// The first cell of a column with each kind of [`SeparatorEvidence`], and the first percentage.
#[derive(Clone, Debug, Default)]
pub(crate) struct SeparatorTracker {
    point: Option<ExampleCell>,
    comma: Option<ExampleCell>,
    ambiguous: Option<ExampleCell>,
    percent: Option<ExampleCell>,
    /// Whether a percentage is below 1, in which case other numbers below 1 need not be fractions.
    has_small_percent: bool,
}

impl SeparatorTracker {
    /// Whether a recorded cell implies a decimal point.
    pub fn has_decimal_point(&self) -> bool {
        self.point.is_some()
    }

    /// Records a numeric `cell` and its `evidence`. `find_row` is called only if the cell is kept.
    pub fn record_cell(&mut self, evidence: SeparatorEvidence, cell: &[u8], find_row: impl Fn() -> usize) {
        let make_example =
            || ExampleCell { row: find_row(), text: String::from_utf8_lossy(cell).into_owned() };
        if cell.ends_with(b"%") {
            self.percent.get_or_insert_with(make_example);
            self.has_small_percent |=
                cell.starts_with(b"0.") || cell.starts_with(b"0,") || cell.starts_with(b".");
        }
        let first_example = match evidence {
            SeparatorEvidence::None => return,
            SeparatorEvidence::Point => &mut self.point,
            SeparatorEvidence::Comma => &mut self.comma,
            SeparatorEvidence::Ambiguous => &mut self.ambiguous,
        };
        first_example.get_or_insert_with(make_example);
    }

    /// The row and cause of an error, if the recorded cells, parsed as `numbers`, have two interpretations.
    pub fn find_inconsistency(&self, numbers: &[f64], typing: &Typing) -> Option<(usize, CellError)> {
        if let Some(percent) = self.percent.as_ref().filter(|_| !self.has_small_percent)
            && let Some(&fraction) = numbers.iter().find(|&&number| 0.0 < number && number < 1.0)
        {
            let value = percent.text.clone();
            return Some((percent.row, CellError::MixedPercentAndFraction { value, fraction }));
        }
        match (&self.point, &self.comma, &self.ambiguous) {
            (Some(point), Some(comma), _) => {
                let (value, point_value) = (comma.text.clone(), point.text.clone());
                Some((comma.row, CellError::MixedDecimalSeparators { value, point_value }))
            }
            (point, None, Some(ambiguous)) if point.is_some() || !typing.expects_decimal_comma => {
                Some((ambiguous.row, CellError::AmbiguousComma { value: ambiguous.text.clone() }))
            }
            _ => None,
        }
    }
}
