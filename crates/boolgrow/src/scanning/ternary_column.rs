//! The encoding of any column as at most three levels, like a genotype.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::OnceLock;

use boolgrow_table::{Column, ColumnSchema, Values};

use crate::Bits;
use crate::preprocessing::find_shortest_decimal_between;
use crate::rules::{Condition, Expr, Gate, Predicate, Rule};

/// The code of a missing value, after the three levels.
pub(super) const MISSING: usize = 3;

/// How a column's values became levels.
#[derive(Clone, Debug)]
enum LevelMapping {
    /// The values 0, 1 and 2 themselves.
    Identity,
    /// Levels 0 to 2 satisfy neither predicate, only the first, and both. `middle` selects level 1.
    Thresholds { predicates: Vec<Predicate>, middle: Option<Predicate> },
    /// These labels, and any others in level 2.
    Labels(Vec<String>),
}

/// A column whose rows have the codes 0, 1, 2 or [`MISSING`].
#[derive(Clone, Debug)]
pub(super) struct TernaryColumn<'a> {
    pub column: &'a Column,
    /// The low and the high bit of each row's code.
    pub bits: [Cow<'a, Bits>; 2],
    /// The number of rows that have each code.
    pub code_counts: [usize; 4],
    /// The levels, most frequent first.
    pub levels_by_frequency: [usize; 3],
    /// Whether some level holds several values.
    pub is_pooled: bool,
    mapping: LevelMapping,
    /// Inferred when the column is first in a hit.
    schema: OnceLock<ColumnSchema>,
}

impl<'a> TernaryColumn<'a> {
    /// `None` if the column has one value.
    pub fn new(column: &'a Column) -> Option<Self> {
        let row_count = column.values.row_count();
        let (bits, mapping, is_pooled) = match &column.values {
            Values::Dosage { low, high, .. } => {
                ([low, high].map(Cow::Borrowed), LevelMapping::Identity, false)
            }
            Values::Boolean { truth, missing, .. } => {
                let missing = missing.clone().unwrap_or_else(|| Bits::filled(row_count, false));
                ([truth | &missing, missing].map(Cow::Owned), LevelMapping::Identity, false)
            }
            Values::Numeric(numbers) => encode_tertiles(numbers),
            Values::Text { codes, levels } => encode_frequent_labels(codes, levels),
        };
        let (low, high, both) = (bits[0].count(), bits[1].count(), bits[0].count_and(&bits[1]));
        let code_counts = [row_count + both - low - high, low - both, high - both, both];
        let mut levels_by_frequency = [0, 1, 2];
        levels_by_frequency.sort_by_key(|&level| Reverse(code_counts[level]));
        (code_counts[levels_by_frequency[1]] > 0).then_some(Self {
            column,
            bits,
            code_counts,
            levels_by_frequency,
            is_pooled,
            mapping,
            schema: OnceLock::new(),
        })
    }

    /// Whether any row is missing.
    pub fn has_missing(&self) -> bool {
        self.code_counts[MISSING] > 0
    }

    /// The rows that have `code`.
    pub fn get_code_mask(&self, code: usize) -> Bits {
        let [flip_low, flip_high] = [1, 2].map(|bit| if code & bit == 0 { u64::MAX } else { 0 });
        self.bits[0].zip_with(&self.bits[1], |low, high| (low ^ flip_low) & (high ^ flip_high))
    }

    /// Everything that a hit shows of the column except its codes, as text for the fingerprint.
    pub fn describe(&self) -> String {
        let Column { name, locus, values, .. } = self.column;
        let alleles = if let Values::Dosage { alleles, .. } = values { alleles } else { &None };
        format!("{name:?} {locus:?} {alleles:?} {:?}", self.mapping)
    }

    /// The rule that holds in `level`.
    pub fn get_level_rule(&self, level: usize) -> Rule {
        let schema = self.schema.get_or_init(|| ColumnSchema::from_column(self.column, None));
        let to_leaf = |predicate: &Predicate| Expr::leaf(Condition::new(schema, predicate.clone()));
        match &self.mapping {
            LevelMapping::Identity if matches!(self.column.values, Values::Boolean { .. }) => {
                to_leaf(&Predicate::True).negated_if(level == 0)
            }
            LevelMapping::Identity => {
                to_leaf(&[Predicate::AtLeast(1.0), Predicate::Equals(1.0), Predicate::AtLeast(2.0)][level])
                    .negated_if(level == 0)
            }
            LevelMapping::Thresholds { middle: Some(predicate), .. } if level == 1 => to_leaf(predicate),
            LevelMapping::Thresholds { predicates, .. } => {
                let lower_bound = level.checked_sub(1).and_then(|index| predicates.get(index)).map(to_leaf);
                Expr::join(
                    Gate::And,
                    lower_bound.into_iter().chain(predicates.get(level).map(|predicate| !to_leaf(predicate))),
                )
            }
            LevelMapping::Labels(labels) => {
                let to_label_rule = |label: &String| to_leaf(&Predicate::Level(label.clone()));
                labels
                    .get(level)
                    .map_or_else(|| !Expr::join(Gate::Or, labels.iter().map(to_label_rule)), to_label_rule)
            }
        }
    }
}

/// The bits of a column's codes, its mapping, and whether some level holds several values.
type EncodedColumn<'a> = ([Cow<'a, Bits>; 2], LevelMapping, bool);

fn encode_bits<'a, T: Copy>(values: &[T], get_code: impl Fn(T) -> usize) -> [Cow<'a, Bits>; 2] {
    [1, 2].map(|bit| Cow::Owned(Bits::from_test(values, |value| get_code(value) & bit != 0)))
}

/// Cuts `numbers` between distinct values, as close to their tertiles as ties allow.
fn encode_tertiles<'a>(numbers: &[f64]) -> EncodedColumn<'a> {
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let boundaries: Vec<usize> =
        (1..sorted.len()).filter(|&index| sorted[index - 1] < sorted[index]).collect();
    let find_nearest = |boundaries: &[usize], tertile: usize| {
        boundaries.iter().copied().min_by_key(|&boundary| (3 * boundary).abs_diff(tertile * sorted.len()))
    };
    let first = find_nearest(&boundaries[..boundaries.len().saturating_sub(1)], 1);
    let second =
        find_nearest(&boundaries[boundaries.partition_point(|&boundary| Some(boundary) <= first)..], 2);
    let is_pooled = boundaries.len() > 2;
    // The values are negated because a `>=` threshold may equal the upper neighbour, but not the lower.
    let get_threshold = |boundary: usize| match is_pooled {
        true => 0.0 - find_shortest_decimal_between(-sorted[boundary], -sorted[boundary - 1]),
        false => sorted[boundary],
    };
    let thresholds: Vec<f64> = first.into_iter().chain(second).map(get_threshold).collect();
    let middle = first.zip(second).filter(|&(first, second)| sorted[first] == sorted[second - 1]);
    let mapping = LevelMapping::Thresholds {
        predicates: thresholds.iter().copied().map(Predicate::AtLeast).collect(),
        middle: middle.map(|(first, _)| Predicate::Equals(sorted[first])),
    };
    let get_code = |x: f64| {
        if x.is_nan() { MISSING } else { thresholds.iter().filter(|&&threshold| x >= threshold).count() }
    };
    (encode_bits(numbers, get_code), mapping, is_pooled)
}

/// Keeps up to three labels as they are. Of more, it keeps the two most frequent and pools the rest.
fn encode_frequent_labels<'a>(codes: &[u32], labels: &[String]) -> EncodedColumn<'a> {
    let mut counts = vec![0usize; labels.len()];
    codes.iter().filter(|&&code| code != Values::MISSING_CODE).for_each(|&code| counts[code as usize] += 1);
    let mut kept: Vec<usize> = (0..labels.len()).filter(|&label| counts[label] > 0).collect();
    kept.sort_by_key(|&label| (Reverse(counts[label]), &labels[label]));
    let is_pooled = kept.len() > 3;
    kept.truncate(if is_pooled { 2 } else { 3 });
    let get_code = |code: u32| match code {
        Values::MISSING_CODE => MISSING,
        _ => kept.iter().position(|&label| label == code as usize).unwrap_or(2),
    };
    let mapping = LevelMapping::Labels(kept.iter().map(|&label| labels[label].clone()).collect());
    (encode_bits(codes, get_code), mapping, is_pooled)
}

/// The rows of each cell of the table of `columns`. The first column's level changes fastest.
pub(super) fn get_cell_masks(columns: &[&TernaryColumn]) -> Vec<Bits> {
    let cross_tabulate = |cells: Vec<Bits>, levels: Vec<Bits>| {
        levels.iter().flat_map(|level| cells.iter().map(move |cell| cell & level)).collect()
    };
    let levels = columns.iter().map(|column| (0..3).map(|level| column.get_code_mask(level)).collect());
    levels.reduce(cross_tabulate).unwrap_or_default()
}

/// The rows in which any of `columns` is missing.
pub(super) fn get_missing_mask(columns: &[&TernaryColumn]) -> Bits {
    let mut mask = columns[0].get_code_mask(MISSING);
    columns[1..].iter().for_each(|column| mask |= &column.get_code_mask(MISSING));
    mask
}
