//! The conversion of a column of new data to the type and coding that it had in training.

use std::borrow::Cow;

use boolgrow_bits::Bits;
use boolgrow_messages::{CellError, CellValue, Error, ExpectedType, Result, RowLocation, TableError};
use foldhash::HashMap;

use crate::column_type::ColumnType;
use crate::level_matcher::{LevelMatcher, parse_numeric_label};
use crate::lines::Lines;
use crate::literals::is_unknown_allele;
use crate::values::{Alleles, Values, is_dosage_value};

/// The largest count that a Boolean column accepts as true. Larger values are probably missing-value codes.
const MAX_COUNT_AS_TRUE: f64 = 6.0;

/// A strand flip is reported if the homozygotes of the training data's minor allele outnumber those of
/// its major allele by more than this factor plus [`STRAND_FLIP_MARGIN`] rows.
const STRAND_FLIP_RATIO: usize = 3;
const STRAND_FLIP_MARGIN: usize = 100;

/// A column of new data, converted to the type of a [`ColumnSchema`](crate::ColumnSchema).
#[derive(Clone, Debug)]
pub struct AlignedColumn<'a> {
    /// The cells, without imputation. A dosage column with values other than 0, 1 and 2 remains numeric.
    pub values: Cow<'a, Values>,
    /// The number of cells whose level did not occur in training.
    pub unseen_cell_count: usize,
    /// The distinct levels that did not occur in training.
    pub unseen_levels: Vec<String>,
}

impl<'a> AlignedColumn<'a> {
    fn new(values: Cow<'a, Values>) -> Self {
        Self { values, unseen_cell_count: 0, unseen_levels: Vec::new() }
    }

    /// `values` as text with the `training_levels`, in their order, followed by the labels that match none.
    pub fn from_levels(values: &Values, training_levels: &[String]) -> Self {
        let (codes, labels) = encode_as_labels(values, training_levels);
        let matcher = LevelMatcher::new(training_levels);
        let mut levels = training_levels.to_vec();
        let mut intern_label = |label: &String| {
            let index = matcher.find_index(label).unwrap_or(levels.len());
            levels.extend((index == levels.len()).then(|| label.clone()));
            index as u32
        };
        let mut cached_indices = vec![None; labels.len()];
        let codes: Vec<u32> = (codes.iter())
            .map(|&code| match cached_indices.get_mut(code as usize) {
                None => Values::MISSING_CODE,
                Some(index) => *index.get_or_insert_with(|| intern_label(&labels[code as usize])),
            })
            .collect();
        let is_unseen =
            |&&code: &&u32| code != Values::MISSING_CODE && code as usize >= training_levels.len();
        Self {
            unseen_cell_count: codes.iter().filter(is_unseen).count(),
            unseen_levels: levels[training_levels.len()..].to_vec(),
            values: Cow::Owned(Values::Text { codes, levels }),
        }
    }
}

/// Converts values to the training type of one column.
pub(crate) struct ColumnAligner<'s> {
    pub column_name: &'s str,
    pub column_type: &'s ColumnType,
}

impl ColumnAligner<'_> {
    /// Converts `values` to the training type. The error for an invalid cell has its location in `lines`.
    pub fn align_values<'a>(&self, values: &'a Values, lines: &Lines) -> Result<AlignedColumn<'a>> {
        let converted = match (self.column_type, values) {
            (
                ColumnType::Dosage { alleles: Some(training_alleles), .. },
                Values::Dosage { low, high, alleles: Some(alleles) },
            ) if self.are_alleles_swapped(training_alleles, alleles)? => {
                // This exchanges 0 and 2, and preserves 1 and missing.
                let high = low.zip_with(high, |low, high| !(low ^ high));
                Values::Dosage { low: low.clone(), high, alleles: Some(training_alleles.clone()) }
            }
            (ColumnType::Boolean { .. }, Values::Boolean { .. })
            | (ColumnType::Dosage { .. }, Values::Dosage { .. })
            | (ColumnType::Numeric { .. }, Values::Numeric(_)) => {
                return Ok(AlignedColumn::new(Cow::Borrowed(values)));
            }
            (ColumnType::Text { levels, .. }, _) => return Ok(AlignedColumn::from_levels(values, levels)),
            (ColumnType::Boolean { .. }, _) => {
                return self.convert_to_boolean(&self.convert_to_numbers(values, lines)?, lines);
            }
            (ColumnType::Numeric { .. }, _) => Values::Numeric(self.convert_to_numbers(values, lines)?),
            (ColumnType::Dosage { alleles, .. }, _) => {
                convert_to_dosages(self.convert_to_numbers(values, lines)?, alleles.as_ref())
            }
        };
        Ok(AlignedColumn::new(Cow::Owned(converted)))
    }

    /// Fails if each cell of `aligned` is valid, but their distribution implies another coding or strand.
    pub fn check_coding_unchanged(&self, aligned: &AlignedColumn) -> Result<()> {
        let AlignedColumn { values, unseen_cell_count, unseen_levels } = aligned;
        match (self.column_type, &**values) {
            // All levels may be new, as with other study sites, but not codes where training had words.
            (ColumnType::Text { levels, .. }, _)
                if unseen_levels.len() > 1
                    && *unseen_cell_count == values.row_count() - values.count_missing()
                    && are_single_characters(levels) != are_single_characters(unseen_levels) =>
            {
                Err(Error::Table(TableError::RecodedLevels {
                    column: self.column_name.into(),
                    labels: unseen_levels.clone(),
                    training_levels: levels.clone(),
                }))
            }
            (
                ColumnType::Dosage { fill: mode @ (0 | 2), alleles: Some(alleles) },
                Values::Dosage { low, high, .. },
            ) if is_strand_ambiguous(alleles) && is_major_allele_reversed(low, high, *mode) => {
                Err(TableError::StrandFlip { column: self.column_name.into(), alleles: alleles.to_array() }
                    .into())
            }
            _ => Ok(()),
        }
    }

    /// Whether `alleles` counts the other allele of `training_alleles`. Fails if they match in neither order.
    fn are_alleles_swapped(&self, training_alleles: &Alleles, alleles: &Alleles) -> Result<bool> {
        let direct_match_count = count_allele_matches(training_alleles, &alleles.counted, &alleles.other);
        let swapped_match_count = count_allele_matches(training_alleles, &alleles.other, &alleles.counted);
        if direct_match_count.is_none() && swapped_match_count.is_none() {
            return Err(Error::Table(TableError::AlleleMismatch {
                column: self.column_name.into(),
                alleles: alleles.to_array().into(),
                training_alleles: training_alleles.to_array().into(),
            }));
        }
        Ok(swapped_match_count > direct_match_count)
    }

    /// `values` as numbers. Each label must be a number, a Boolean or a genotype of the training alleles.
    fn convert_to_numbers(&self, values: &Values, lines: &Lines) -> Result<Vec<f64>> {
        let Values::Text { codes, levels } = values else { return Ok(values.numbers().unwrap_or_default()) };
        let parse_level = |level: &String| {
            parse_numeric_label(level).or_else(|| parse_dosage(level, self.column_type.alleles()?))
        };
        let level_values: Vec<Option<f64>> = levels.iter().map(parse_level).collect();
        let convert_cell = |(row, &code): (usize, &u32)| match level_values.get(code as usize) {
            None => Ok(f64::NAN),
            Some(&Some(number)) => Ok(number),
            Some(None) => {
                let value = CellValue::Label(levels[code as usize].clone());
                Err(self.make_type_mismatch_error(lines.locate_row(row), value))
            }
        };
        codes.iter().enumerate().map(convert_cell).collect()
    }

    /// `numbers` as Booleans. A rare variant or a count can be 0/1 in training and higher in new data, so
    /// small integers above 1 are true, and are reported as unseen levels.
    fn convert_to_boolean(&self, numbers: &[f64], lines: &Lines) -> Result<AlignedColumn<'static>> {
        // With ones but no zeros, higher numbers more probably belong to another coding, such as 1/2.
        let is_one_based = numbers.contains(&1.0) && !numbers.contains(&0.0);
        let max_value = if is_one_based { 1.0 } else { MAX_COUNT_AS_TRUE };
        let is_invalid = |&number: &f64| number < 0.0 || number.fract() > 0.0 || number > max_value;
        if let Some(row) = numbers.iter().position(is_invalid) {
            return Err(self.make_type_mismatch_error(lines.locate_row(row), CellValue::Number(numbers[row])));
        }
        let mut unseen_values: Vec<f64> = numbers.iter().copied().filter(|&number| number > 1.0).collect();
        let unseen_cell_count = unseen_values.len();
        unseen_values.sort_by(f64::total_cmp);
        unseen_values.dedup();
        let truth = Bits::from_test(numbers, |number| number > 0.0);
        let missing = Some(Bits::from_test(numbers, f64::is_nan)).filter(Bits::any);
        Ok(AlignedColumn {
            values: Cow::Owned(Values::from_truth_mask(truth, missing)),
            unseen_cell_count,
            unseen_levels: unseen_values.iter().map(f64::to_string).collect(),
        })
    }

    fn make_type_mismatch_error(&self, location: RowLocation, value: CellValue) -> Error {
        let expected = match self.column_type {
            ColumnType::Boolean { .. } => ExpectedType::Boolean,
            ColumnType::Dosage { alleles: Some(alleles), .. } => {
                ExpectedType::Genotype { alleles: alleles.to_array().into() }
            }
            _ => ExpectedType::Number,
        };
        let cause = CellError::TypeMismatch { value: value.into(), expected };
        TableError::InvalidCell { column: self.column_name.into(), location, cause }.into()
    }
}

/// `numbers` as dosages of `alleles` if all are 0, 1, 2 or NaN, and otherwise unchanged.
fn convert_to_dosages(numbers: Vec<f64>, alleles: Option<&Alleles>) -> Values {
    if !numbers.iter().copied().all(is_dosage_value) {
        return Values::Numeric(numbers);
    }
    let build_plane = |dosage: f64| Bits::from_test(&numbers, |number| number == dosage || number.is_nan());
    Values::Dosage { low: build_plane(1.0), high: build_plane(2.0), alleles: alleles.cloned() }
}

/// The number of copies of the counted allele in `label`, if it is a genotype of `alleles`.
fn parse_dosage(label: &str, alleles: &Alleles) -> Option<f64> {
    let Alleles { counted, other } = alleles;
    let letters = label.replace(['/', '|'], "");
    [(other, other, 0.0), (counted, other, 1.0), (other, counted, 1.0), (counted, counted, 2.0)]
        .into_iter()
        .find(|(first, second, _)| letters.eq_ignore_ascii_case(&format!("{first}{second}")))
        .map(|(.., dosage)| dosage)
}

/// How many of `counted` and `other` equal their counterpart in `expected`, skipping unknown alleles,
/// or `None` if one differs.
fn count_allele_matches(expected: &Alleles, counted: &str, other: &str) -> Option<usize> {
    [(&expected.counted, counted), (&expected.other, other)]
        .into_iter()
        .filter(|(expected, actual)| !is_unknown_allele(expected) && !is_unknown_allele(actual))
        .try_fold(0, |count, (expected, actual)| expected.eq_ignore_ascii_case(actual).then_some(count + 1))
}

/// Whether a variant has the same two alleles on either strand.
fn is_strand_ambiguous(Alleles { counted, other }: &Alleles) -> bool {
    ["AT", "TA", "CG", "GC"].contains(&&*format!("{counted}{other}").to_ascii_uppercase())
}

/// Whether the bit planes `low` and `high` mostly have the homozygote opposite to `training_mode`, 0 or 2.
fn is_major_allele_reversed(low: &Bits, high: &Bits, training_mode: u8) -> bool {
    let zero_count = (!(low | high)).count();
    let two_count = high.count() - high.count_and(low);
    let (mode_count, opposite_count) =
        if training_mode == 0 { (zero_count, two_count) } else { (two_count, zero_count) };
    opposite_count > STRAND_FLIP_MARGIN + STRAND_FLIP_RATIO * mode_count
}

fn are_single_characters(labels: &[String]) -> bool {
    labels.iter().all(|label| label.chars().count() == 1)
}

/// The dictionary encoding of any `values`, with labels in the notation of `training_levels`.
fn encode_as_labels<'a>(
    values: &'a Values,
    training_levels: &[String],
) -> (Cow<'a, [u32]>, Cow<'a, [String]>) {
    if let Values::Text { codes, levels } = values {
        return (codes.into(), levels.into());
    }
    let (mut codes_by_bits, mut labels) = (HashMap::default(), Vec::new());
    let mut codes = Vec::with_capacity(values.row_count());
    // Adding zero turns -0 into 0.
    for number in values.numbers().unwrap_or_default().into_iter().map(|number| number + 0.0) {
        codes.push(match number.is_nan() {
            true => Values::MISSING_CODE,
            false => *codes_by_bits.entry(number.to_bits()).or_insert_with(|| {
                labels.push(format_as_label(number, values, training_levels));
                labels.len() as u32 - 1
            }),
        });
    }
    (codes.into(), labels.into())
}

/// The label of `number`, a cell of `values`, in the notation of `training_levels`.
fn format_as_label(number: f64, values: &Values, training_levels: &[String]) -> String {
    match values {
        Values::Boolean { labels, .. } => labels[number as usize].clone(),
        // A model trained on letter genotypes can be applied to dosages.
        Values::Dosage { alleles: Some(Alleles { counted, other }), .. }
            if training_levels.iter().all(|level| parse_numeric_label(level).is_none()) =>
        {
            [1.0, 2.0].map(|copies| if number >= copies { counted.as_str() } else { other.as_str() }).concat()
        }
        _ => number.to_string(),
    }
}
