//! The entry points that run a permutation test.

use std::borrow::Cow;

use boolgrow_table::Table;

use super::options::Options;
use super::tasks::PermutationTask;
use crate::Result;
use crate::execution::{Observer, Shard};
use crate::glm::{FamilyFactory, create_built_in_family};
use crate::resampling::PermutationTest;

/// Tests whether any rule explains the response beyond the covariates and the rules in `options`.
///
/// ```
/// use boolgrow::data::{Column, Table};
/// use boolgrow::{Bits, Options, Silent};
///
/// let column = |name, is_true: fn(usize) -> bool| Column::boolean(name, Bits::from_fn(200, is_true));
/// let (a, b) = (column("a", |row| row % 2 == 0), column("b", |row| row % 3 == 0));
/// let table = Table::new(vec![a, b, column("y", |row| row % 6 == 0)])?;
/// let options = Options { permutations: Some(99), ..Options::new("y") };
/// assert_eq!(boolgrow::permutation_test(&table, &options, &Silent)?.null.p_value, 0.01);
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn permutation_test<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<PermutationTest> {
    permutation_test_with(table, options, &create_built_in_family, observer)
}

/// [`permutation_test`] under a custom likelihood, as in [`fit_with`](crate::fit_with).
///
/// The null model, the searches and the statistic all use the family that `family_factory` creates. The
/// `family` in `options` selects the permutation scheme. With covariates, that scheme reads the null
/// model's linear predictor through the link of that `family`, so the custom one must have the same link.
pub fn permutation_test_with<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    family_factory: FamilyFactory,
    observer: &dyn Observer,
) -> Result<PermutationTest> {
    let task = PermutationTask::try_from(options)?;
    task.setup
        .run_on_data(table.into(), family_factory, |data| task.plan.run_shard(data, Shard::WHOLE, observer))
}

/// A [`permutation_test`] with only one `shard` of its permutations, for
/// [`merge_permutation_shards`](crate::resampling::merge_permutation_shards).
pub fn run_permutation_shard<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    shard: Shard,
    observer: &dyn Observer,
) -> Result<PermutationTest> {
    let task = PermutationTask::try_from(options)?;
    task.setup
        .run_on_data(table.into(), &create_built_in_family, |data| task.plan.run_shard(data, shard, observer))
}
