//! The result of a scan, and the merging of its shards.

use boolgrow_messages::{ScanError, ShardDifference};
use boolgrow_table::Locus;
use serde::{Deserialize, Serialize};

use super::options::ScanOptions;
use super::top_k::Rank;
use crate::execution::Shard;
use crate::preprocessing::{DroppedRowCounts, Response};
use crate::rules::Rule;
use crate::{Notice, Result};

/// The result of a scan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scan {
    /// What was scanned.
    #[serde(flatten)]
    pub scope: Scope,
    /// The best pairs or triples: by p-value, and then by the order of their columns.
    pub hits: Vec<Hit>,
}

/// What a scan covers, over all its shards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scope {
    /// What is tested.
    pub options: ScanOptions,
    /// The response.
    pub response: Response,
    /// The columns that are adjusted for.
    pub covariates: Vec<String>,
    /// The number of rows that are used, each as often as its weight.
    pub rows: usize,
    /// The numbers of rows that are dropped, by cause.
    pub dropped: DroppedRowCounts,
    /// The number of scanned columns.
    pub columns: usize,
    /// The scanned columns with more than three values, which are pooled into three levels.
    pub pooled: Vec<String>,
    /// The number of predictors that are excluded because they are constant or identify the rows.
    pub left_out: usize,
    /// The number of pairs or triples.
    pub tests: u64,
    /// Bonferroni's threshold for a p-value: 0.05 over the number of tests.
    pub threshold: f64,
    /// What the scan skipped, assumed or corrected.
    pub notices: Vec<Notice>,
}

/// A pair or triple, and its test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The names of its columns, in the table's order.
    pub columns: Vec<String>,
    /// The locus of each column that is a variant.
    pub loci: Vec<Option<Locus>>,
    /// The number of rows in which they are all called.
    pub rows: usize,
    /// The likelihood-ratio statistic, to six decimals.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub df: u32,
    /// The p-value, adjusted for the number of rules but not for the number of tuples. Its minimum is about
    /// 1e-304, while `log10_p` has no minimum.
    pub p: f64,
    /// The p-value's logarithm to base 10.
    pub log10_p: f64,
    /// The Boolean rule of these columns that best separates the response.
    pub rule: Rule,
}

/// A hit, with its ranks before and after any refit with covariates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RankedHit {
    pub screened: Rank,
    pub refitted: Rank,
    pub hit: Hit,
}

/// The result of one shard, for [`merge`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShardResult {
    /// Which shard it is.
    pub shard: Shard,
    /// A hash of the data, the options and the program's version.
    pub(super) fingerprint: String,
    /// What the whole scan covers.
    pub scope: Scope,
    #[serde(rename = "entries")]
    pub(super) hits: Vec<RankedHit>,
}

impl Scope {
    /// The number of tuples that screening keeps: more if they are refitted, since that changes their order.
    pub(super) fn get_screening_capacity(&self) -> usize {
        let top = self.options.top;
        if self.covariates.is_empty() { top } else { top.saturating_mul(2).saturating_add(100) }
    }
}

/// Merges the shards of a scan, in any order, into exactly what the whole scan would give.
///
/// Fails if a shard is missing or repeated, or comes from other data or options.
///
/// ```
/// use boolgrow::scan::{ScanOptions, Shard, merge, scan, scan_shard};
/// use boolgrow::{Options, Silent, Simulation, simulate};
///
/// let table = simulate(&Simulation { rules: vec!["x1 & x2".into()], ..Simulation::default() })?;
/// let (options, pairs) = (Options::new("y"), ScanOptions::default());
/// let run_shard = |index| scan_shard(&table, &options, &pairs, Shard::new(index, 2)?, &Silent);
/// assert_eq!(merge(vec![run_shard(2)?, run_shard(1)?])?, scan(&table, &options, &pairs, &Silent)?);
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn merge(shards: Vec<ShardResult>) -> Result<Scan> {
    validate_shards(&shards)?;
    let scope = shards[0].scope.clone();
    let mut hits: Vec<RankedHit> = shards.into_iter().flat_map(|shard| shard.hits).collect();
    hits.sort_by_key(|hit| hit.screened);
    hits.truncate(scope.get_screening_capacity());
    hits.sort_by_key(|hit| hit.refitted);
    Ok(Scan { hits: hits.into_iter().take(scope.options.top).map(|ranked| ranked.hit).collect(), scope })
}

/// Fails unless `results` has each shard of one scan exactly once.
fn validate_shards(results: &[ShardResult]) -> Result<(), ScanError> {
    let first = results.first().ok_or(ScanError::NoShards)?;
    let shard_count = first.shard.count();
    let mut is_present = vec![false; shard_count as usize];
    for result in results {
        let differences = [
            (result.shard.count() != shard_count, ShardDifference::ShardCount),
            (result.scope.options != first.scope.options, ShardDifference::Options),
            (result.fingerprint != first.fingerprint, ShardDifference::Fingerprint),
        ];
        if let Some((_, difference)) = differences.into_iter().find(|&(differs, _)| differs) {
            let shards = [first.shard, result.shard].map(|shard| [shard.index(), shard.count()]);
            return Err(ScanError::ShardMismatch { shards, difference });
        }
        let index = result.shard.index();
        if std::mem::replace(&mut is_present[index as usize - 1], true) {
            return Err(ScanError::DuplicateShard { index, shard_count });
        }
    }
    let indices = Vec::from_iter((1..=shard_count).filter(|&index| !is_present[index as usize - 1]));
    if indices.is_empty() { Ok(()) } else { Err(ScanError::MissingShards { indices, shard_count }) }
}
