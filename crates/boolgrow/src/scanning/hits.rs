//! The conversion of the best tuples into hits, with their final statistics and rules.

use std::f64::consts::LN_10;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use boolgrow_messages::ScanError;
use rayon::prelude::*;

use super::refit::{TabulatedHit, refit_hits};
use super::result::{Hit, RankedHit};
use super::setup::ScanSetup;
use super::statistic::{AssociationTest, TailModel};
use super::top_k::Rank;
use crate::Result;
use crate::execution::Observer;
use crate::numeric::exp;
use crate::preprocessing::TrainingData;

/// The maximum number of hits that are refitted together.
const REFIT_BATCH_SIZE: usize = 8;

/// The hit of each tuple that the evaluator of `setup` has kept, best first.
pub(super) fn build_hits(
    data: &TrainingData,
    setup: &ScanSetup,
    observer: &dyn Observer,
) -> Result<Vec<RankedHit>> {
    let evaluator = &setup.evaluator;
    // Hits with the same incomplete columns have the same rows, so they can be refitted together.
    let get_incomplete_columns = |rank: &Rank| {
        let indices = rank.columns[..evaluator.order].iter().copied();
        Vec::from_iter(indices.filter(|&index| evaluator.columns.columns[index as usize].has_missing()))
    };
    let mut ranks = evaluator.top_k.get_ranks();
    ranks.sort_by_cached_key(|rank| (get_incomplete_columns(rank), rank.columns));
    let groups = ranks.chunk_by(|a, b| get_incomplete_columns(a) == get_incomplete_columns(b));
    let batches = Vec::from_iter(groups.flat_map(|group| group.chunks(REFIT_BATCH_SIZE)));

    let started_count = AtomicU64::new(0);
    let results = batches.into_par_iter().map(|batch| {
        observer.check_cancelled()?;
        let done = started_count.fetch_add(batch.len() as u64, Relaxed);
        observer.on_progress("fitting the hits", done, ranks.len() as u64);
        Ok(build_batch(data, setup, batch).ok_or(ScanError::CorruptCheckpoint)?)
    });
    let mut hits: Vec<RankedHit> = results.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    hits.sort_by_key(|hit| hit.screened);
    Ok(hits)
}

/// `None` if a tuple of `batch` has nothing to test. Only a corrupt checkpoint can supply such a tuple.
fn build_batch(data: &TrainingData, setup: &ScanSetup, batch: &[Rank]) -> Option<Vec<RankedHit>> {
    let (evaluator, test) = (&setup.evaluator, &setup.evaluator.test);
    let tabulate =
        |rank: &Rank| TabulatedHit::new(evaluator.columns.get_tuple(&rank.columns[..evaluator.order]), test);
    let hits: Vec<TabulatedHit> = batch.iter().map(tabulate).collect::<Option<_>>()?;
    let statistics = if setup.scope.covariates.is_empty() {
        let statistics =
            hits.iter().map(|hit| test.compute_statistic(&hit.table, hit.shape, -1.0, TailModel::Empirical));
        statistics.collect::<Option<_>>()?
    } else {
        refit_hits(data, &setup.null_coefficients, test, &hits)
    };
    let results = batch.iter().zip(hits).zip(statistics);
    Some(results.map(|((&rank, hit), statistic)| build_hit(test, rank, hit, statistic)).collect())
}

fn build_hit(test: &AssociationTest, screened: Rank, hit: TabulatedHit, statistic: f64) -> RankedHit {
    let TabulatedHit { columns, table, shape, rule } = hit;
    let ln_p = test.compute_ln_p(statistic, shape);
    let hit = Hit {
        columns: columns.iter().map(|column| column.column.name.clone()).collect(),
        loci: columns.iter().map(|column| column.column.locus.clone()).collect(),
        rows: table.total.row_count as usize,
        statistic,
        df: test.get_degrees_of_freedom(shape),
        p: exp(ln_p.min(0.0)),
        log10_p: ln_p.min(0.0) / LN_10,
        rule: test.templates.build_rule(rule, &columns),
    };
    RankedHit { screened, refitted: Rank { ln_p, ..screened }, hit }
}
