//! The incremental construction of a column from text cells, without storing each cell's text.

use boolgrow_messages::Result;
use foldhash::HashMap;

use crate::bit_planes::{BitPlanes, DIGITS, decode_token};
use crate::column::Column;
use crate::dictionary::DictionaryColumn;
use crate::lines::Lines;
use crate::number_parsing::parse_plain_number;
use crate::separator_tracker::SeparatorTracker;
use crate::type_inference::TypeInference;
use crate::typing::{DecimalSeparator, SeparatorEvidence, Typing};
use crate::values::Values;

/// Accumulates the cells of a column, and then infers its type from all of them.
///
/// A column with few distinct tokens takes one to four bits per row while it is read.
///
/// ```
/// use boolgrow::data::{ColumnBuilder, Typing, Values};
///
/// let typing = Typing::default();
/// let mut builder = ColumnBuilder::new(false, 0);
/// for cell in ["yes", "No", "NA", "TRUE"] {
///     builder.push(cell.as_bytes(), &typing);
/// }
/// let column = builder.finish("smoker", &typing, &Default::default())?;
/// let Values::Boolean { truth, labels, .. } = column.values else { unreachable!() };
/// assert_eq!((truth.count(), labels), (2, ["No".to_owned(), "yes".to_owned()]));
/// # Ok::<(), boolgrow::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ColumnBuilder {
    storage: Storage,
    row_count: usize,
    expected_row_count: usize,
    as_text: bool,
}

/// The representation of the cells so far, from the narrowest to the widest.
#[derive(Clone, Debug)]
enum Storage {
    BitPlanes(BitPlanes),
    Numbers { numbers: Vec<f64>, separators: Box<SeparatorTracker> },
    Labels { codes: Vec<u32>, dictionary: LabelDictionary },
}

/// The code of each distinct token.
type LabelDictionary = HashMap<Box<[u8]>, u32>;

impl ColumnBuilder {
    /// An empty builder. With `as_text`, numeric and Boolean literals remain labels. `expected_row_count`
    /// is a capacity hint.
    pub fn new(as_text: bool, expected_row_count: usize) -> Self {
        Self { storage: Storage::BitPlanes(BitPlanes::default()), row_count: 0, expected_row_count, as_text }
    }

    /// Appends `cell`, which is UTF-8 without padding.
    #[inline]
    pub fn push(&mut self, cell: &[u8], typing: &Typing) {
        match &mut self.storage {
            Storage::BitPlanes(planes) if self.row_count.is_multiple_of(64) => {
                planes.start_word(self.row_count / 64, 0, 0, self.expected_row_count)
            }
            Storage::BitPlanes(_) => {}
            Storage::Numbers { numbers, .. } => numbers.push(0.0),
            Storage::Labels { codes, .. } => codes.push(0),
        }
        self.row_count += 1;
        self.set_cell(self.row_count - 1, cell, typing);
    }

    /// Appends `cell_count` cells, from 1 to 64, that are `1` in the bits of `ones`, `2` in those of
    /// `twos`, and otherwise `0`. The current number of rows must be a multiple of 64.
    #[inline]
    pub fn push_digits(&mut self, ones: u64, twos: u64, cell_count: usize) {
        assert!(self.row_count.is_multiple_of(64) && (1..=64).contains(&cell_count));
        let get_digit = |bit: usize| (ones >> bit & 1) as u32 + 2 * (twos >> bit & 1) as u32;
        match &mut self.storage {
            Storage::BitPlanes(planes) => {
                planes.start_word(self.row_count / 64, ones, twos, self.expected_row_count)
            }
            Storage::Numbers { numbers, .. } if ones | twos == 0 => {
                numbers.resize(self.row_count + cell_count, 0.0)
            }
            Storage::Numbers { numbers, .. } => numbers.extend((0..cell_count).map(get_digit).map(f64::from)),
            Storage::Labels { codes, .. } => codes.extend((0..cell_count).map(get_digit)),
        }
        self.row_count += cell_count;
    }

    /// Stores `cell` at `row`, which the last [`push_digits`](Self::push_digits) must have set to `0`.
    #[inline(always)]
    pub fn set_cell(&mut self, row: usize, cell: &[u8], typing: &Typing) {
        debug_assert_eq!(row / 64, (self.row_count - 1) / 64);
        while !self.try_set_cell(row, cell, typing) {
            self.widen_storage(cell, typing);
        }
    }

    /// Stores `cell` at `row`. Returns false if the current storage cannot represent it.
    #[inline(always)]
    fn try_set_cell(&mut self, row: usize, cell: &[u8], typing: &Typing) -> bool {
        match &mut self.storage {
            Storage::BitPlanes(planes) => return planes.try_set_cell(row, cell),
            Storage::Numbers { numbers, separators } => {
                let uses_decimal_point = match typing.decimal_separator {
                    Some(separator) => separator == DecimalSeparator::Point,
                    None => separators.has_decimal_point(),
                };
                numbers[row] = if uses_decimal_point && let Some(number) = parse_plain_number(cell) {
                    number
                } else if let Some((number, evidence)) = typing.parse_number_with_separator(cell) {
                    separators.record_cell(evidence, cell, || row);
                    number
                } else if typing.is_missing(cell) {
                    f64::NAN
                } else {
                    return false;
                };
            }
            Storage::Labels { codes, dictionary } => codes[row] = intern_label(dictionary, cell),
        }
        true
    }

    /// Converts bit planes to numbers if they and the new `cell` are numeric, and all else to labels.
    #[cold]
    fn widen_storage(&mut self, cell: &[u8], typing: &Typing) {
        let capacity = self.expected_row_count.max(self.row_count);
        let is_numeric = |token: &[u8]| is_storable_as_number(token, typing);
        self.storage = match std::mem::replace(&mut self.storage, Storage::BitPlanes(BitPlanes::default())) {
            Storage::BitPlanes(planes)
                if !self.as_text && is_numeric(cell) && planes.iter_tokens().all(is_numeric) =>
            {
                convert_to_numbers(planes.into_dictionary_column(self.row_count), capacity, typing)
            }
            narrower => convert_to_labels(narrower, self.row_count, capacity),
        };
    }

    /// Infers the type of the column `name`. The error for an invalid cell has its location in `lines`.
    pub fn finish(self, name: impl Into<String>, typing: &Typing, lines: &Lines) -> Result<Column> {
        let name = name.into();
        let inference = TypeInference { column_name: &name, as_text: self.as_text, typing, lines };
        let inferred = match self.storage {
            Storage::BitPlanes(planes)
                if planes.iter_tokens().next().is_none()
                    && !self.as_text
                    && !DIGITS.iter().any(|digit| typing.is_missing(digit.as_bytes())) =>
            {
                let (ones, twos) = planes.into_digit_masks(self.row_count);
                Values::from_indicators(ones, twos, None).into()
            }
            Storage::BitPlanes(planes) => {
                inference.infer_column(planes.into_dictionary_column(self.row_count))?
            }
            Storage::Numbers { mut numbers, separators } => {
                inference.check_separators(&separators, &numbers)?;
                for sentinel in typing.iter_missing_numbers() {
                    numbers
                        .iter_mut()
                        .filter(|number| **number == sentinel)
                        .for_each(|number| *number = f64::NAN);
                }
                numbers.shrink_to_fit();
                Values::pack_numbers(&numbers).unwrap_or(Values::Numeric(numbers)).into()
            }
            Storage::Labels { codes, dictionary } => {
                let mut tokens = vec![String::new(); dictionary.len()];
                for (token, code) in dictionary {
                    tokens[code as usize] = decode_token(&token);
                }
                inference.infer_column(DictionaryColumn::from_codes(codes, tokens))?
            }
        };
        Ok(Column::from_inferred(name, inferred))
    }
}

/// Whether `token` is missing, or a number without leading zeros, which a code such as 007 would lose.
fn is_storable_as_number(token: &[u8], typing: &Typing) -> bool {
    !matches!(token, [b'0', b'0'..=b'9', ..])
        && (typing.is_missing(token) || typing.parse_number_with_separator(token).is_some())
}

/// The rows of `column` as [`Storage::Numbers`], allocated for `capacity` rows.
fn convert_to_numbers(column: DictionaryColumn, capacity: usize, typing: &Typing) -> Storage {
    let mut separators = Box::<SeparatorTracker>::default();
    let mut token_values = Vec::new();
    for (code, token) in column.tokens.iter().map(String::as_bytes).enumerate() {
        let (number, evidence) =
            typing.parse_number_with_separator(token).unwrap_or((f64::NAN, SeparatorEvidence::None));
        separators.record_cell(evidence, token, || column.find_first_row(code));
        token_values.push(number);
    }
    let mut numbers = Vec::with_capacity(capacity);
    numbers.extend(column.into_codes().iter().map(|&code| token_values[code as usize]));
    Storage::Numbers { numbers, separators }
}

/// The `row_count` rows of `storage` as [`Storage::Labels`], allocated for `capacity` rows.
fn convert_to_labels(storage: Storage, row_count: usize, capacity: usize) -> Storage {
    let mut dictionary = LabelDictionary::default();
    for digit in DIGITS {
        intern_label(&mut dictionary, digit.as_bytes());
    }
    let mut codes: Vec<u32> = match storage {
        Storage::BitPlanes(planes) => {
            for token in planes.iter_tokens() {
                intern_label(&mut dictionary, token);
            }
            planes.into_dictionary_column(row_count).into_codes()
        }
        Storage::Numbers { numbers, .. } => {
            let format_number =
                |number: &f64| if number.is_nan() { String::new() } else { number.to_string() };
            numbers
                .iter()
                .map(|number| intern_label(&mut dictionary, format_number(number).as_bytes()))
                .collect()
        }
        Storage::Labels { .. } => return storage,
    };
    codes.reserve(capacity - row_count);
    Storage::Labels { codes, dictionary }
}

/// The code of `cell`, which is added to `dictionary` if it is new.
fn intern_label(dictionary: &mut LabelDictionary, cell: &[u8]) -> u32 {
    dictionary.get(cell).copied().unwrap_or_else(|| {
        let code = dictionary.len() as u32;
        dictionary.insert(cell.into(), code);
        code
    })
}

#[cfg(test)]
mod tests {
    use boolgrow_messages::{CellError, RowLocation, TableError};

    use super::*;

    #[test]
    fn error_carries_column_line_and_value() {
        let typing = Typing::default();
        let mut builder = ColumnBuilder::new(false, 0);
        let mut lines = Lines::for_text_file();
        for (row, cell) in ["3.5", "4", "7", "absent"].into_iter().enumerate() {
            lines.record_line(row, row + 2);
            builder.push(cell.as_bytes(), &typing);
        }
        let cause = CellError::NotANumber { value: "absent".into(), number_count: 3, value_count: 4 };
        let expected =
            TableError::InvalidCell { column: "dose".into(), location: RowLocation::Line(5), cause };
        assert_eq!(builder.finish("dose", &typing, &lines), Err(expected.into()));
    }
}
