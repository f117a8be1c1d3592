//! Stratified random splits of the rows into training and test rows.

use boolgrow_messages::{OptionError, OptionName, TrainingError};
use rand::Rng;

use crate::Result;
use crate::glm::{FamilyKind, Outcome};
use crate::numeric::{StratifiedOrder, random};

/// From this many strata, each is a matched set and is never divided. Fewer strata are large groups,
/// such as the sexes: a few whole ones would not be representative, so each is divided.
const MIN_MATCHED_SET_COUNT: usize = 20;

pub(crate) const DEFAULT_FOLD_COUNT: usize = 5;

/// More folds would exhaust time or memory.
const MAX_FOLD_COUNT: usize = 100_000;

/// One partition of the row indices. Both parts are sorted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Split {
    pub training_rows: Vec<u32>,
    pub test_rows: Vec<u32>,
}

impl Split {
    /// The split whose test rows are those of the units of `order` whose positions satisfy `is_test_position`.
    fn from_order(order: &StratifiedOrder, is_test_position: impl Fn(usize) -> bool) -> Self {
        let (test_rows, training_rows) = order.partition_rows(is_test_position);
        Self { training_rows, test_rows }
    }
}

/// A random order of the sampling units of `outcome`: its matched sets, or else its rows, stratified by
/// stratum and class.
fn shuffle_units(outcome: &Outcome, rng: &mut impl Rng) -> StratifiedOrder {
    let strata = outcome.group_rows_by_stratum();
    if strata.len() >= MIN_MATCHED_SET_COUNT {
        return StratifiedOrder::shuffle_groups(strata, rng);
    }
    let get_class = |row: u32| match outcome.family {
        FamilyKind::Linear => 0,
        FamilyKind::Poisson => u32::from(outcome.values[row as usize] > 0.0),
        _ => outcome.values[row as usize] as u32,
    };
    StratifiedOrder::shuffle_strata(strata, get_class, rng)
}

/// The validated configuration of stratified k-fold cross-validation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KFold {
    fold_count: usize,
    seed: u64,
}

impl KFold {
    /// Fails if `fold_count` is out of range. `None` means [`DEFAULT_FOLD_COUNT`].
    pub fn new(fold_count: Option<usize>, seed: u64) -> Result<Self> {
        OptionError::check_range(OptionName::Folds, fold_count, 2..=MAX_FOLD_COUNT)?;
        Ok(Self { fold_count: fold_count.unwrap_or(DEFAULT_FOLD_COUNT), seed })
    }

    pub fn fold_count(self) -> usize {
        self.fold_count
    }

    /// One split of the rows of `outcome` for each fold. Each `repeat_index` gives independent folds.
    pub fn draw_splits(self, outcome: &Outcome, repeat_index: u64) -> Result<Vec<Split>> {
        let order = shuffle_units(outcome, &mut random::create_rng(self.seed, "folds", repeat_index));
        let (fold_count, row_count) = (self.fold_count(), outcome.row_count());
        match order.unit_count() {
            unit_count if unit_count >= fold_count => Ok((0..fold_count)
                .map(|fold| Split::from_order(&order, |position| position % fold_count == fold))
                .collect()),
            stratum_count if stratum_count < row_count => {
                Err(TrainingError::TooFewStrataForFolds { stratum_count, fold_count }.into())
            }
            _ => Err(TrainingError::TooFewRowsForFolds { row_count, fold_count }.into()),
        }
    }
}

/// A stratified split with `test_fraction` of the rows as test rows, or `None` if a part would be empty.
pub(super) fn draw_split(outcome: &Outcome, test_fraction: f64, rng: &mut impl Rng) -> Option<Split> {
    let count_test_units = |unit_count: usize| (unit_count as f64 * test_fraction).round();
    let is_test_position = |position| count_test_units(position + 1) > count_test_units(position);
    let split = Split::from_order(&shuffle_units(outcome, rng), is_test_position);
    (!split.training_rows.is_empty() && !split.test_rows.is_empty()).then_some(split)
}
