//! The functions that run a whole scan, or one shard of it.

use std::borrow::Cow;

use boolgrow_table::Table;

use super::scanner::with_scanner;
use crate::Result;
use crate::api::Options;
use crate::execution::{Observer, Shard};
use crate::scanning::{Scan, ScanOptions, ShardResult, merge};

/// Ranks every pair or triple of the predictors in `table`, for a binary or linear response.
///
/// Of `options`, it reads those that name columns, `family`, `threads` and `device`.
///
/// ```
/// use boolgrow::data::{Column, Table};
/// use boolgrow::scan::{ScanOptions, scan};
/// use boolgrow::{Bits, Options, Silent};
///
/// let column = |name, test: fn(usize) -> bool| Column::boolean(name, Bits::from_fn(300, test));
/// let table = Table::new(vec![
///     column("a", |row| row % 2 == 0),
///     column("b", |row| row % 3 == 0),
///     column("c", |row| row % 5 == 0),
///     column("y", |row| (row % 2 == 0) != (row % 5 == 0)),
/// ])?;
/// let result = scan(&table, &Options::new("y"), &ScanOptions::default(), &Silent)?;
/// assert_eq!(result.hits[0].rule.to_string(), "a ^ c");
/// assert!(result.hits[0].p < result.scope.threshold);
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn scan<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    scan_options: &ScanOptions,
    observer: &dyn Observer,
) -> Result<Scan> {
    merge(vec![scan_shard(table, options, scan_options, Shard::WHOLE, observer)?])
}

/// One `shard` of a [`scan`]. Its result serialises, and [`merge`] combines those of all the shards.
pub fn scan_shard<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    scan_options: &ScanOptions,
    shard: Shard,
    observer: &dyn Observer,
) -> Result<ShardResult> {
    with_scanner(table, options, scan_options, shard, observer, |scanner| scanner.finish())
}
