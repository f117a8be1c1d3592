//! The host logic: blocks of columns, tiles of tuples, buffer overflow and the rising threshold.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::accelerator::{Accelerator, Tile};
use crate::candidates::{Candidate, CandidateBuffer, CandidateSink};
use crate::error::{Error, Result};
use crate::job::{ColumnSource, Prefix};
use crate::self_check::check_tile;

/// The candidates that are evaluated first, to raise the threshold for the rest.
const FIRST_WAVE_LENGTH: usize = 64;

/// The longest wave of candidates, which bounds the delay of a cancellation.
const MAX_WAVE_LENGTH: usize = 4096;

/// The prefixes that repay the transfer of every column, when the columns do not fit on the device.
const STREAMING_PREFIX_COUNT: usize = 1 << 15;

/// Screens the tuples of a job on an accelerator.
pub struct Pipeline<A: Accelerator> {
    accelerator: A,
    storage: Storage<A::Block>,
}

/// Where the columns are.
enum Storage<B> {
    /// One block holds them all.
    Resident(B),
    /// One block holds the columns of some prefixes, while all partners stream through two others.
    Streaming { prefix_block: B, partner_blocks: [B; 2] },
}

/// Prefixes, and the same prefixes with their columns as indices into a block.
#[derive(Clone, Copy)]
struct LocatedPrefixes<'a, B> {
    global: &'a [Prefix],
    local: &'a [Prefix],
    block: &'a B,
}

impl<A: Accelerator> Pipeline<A> {
    /// Checks one tile against the CPU, and uploads the columns of `source` if they all fit.
    pub fn new(accelerator: A, source: &dyn ColumnSource) -> Result<Self> {
        let (mut block, column_count) = (accelerator.allocate_block()?, accelerator.job().column_count);
        check_tile(&accelerator, &mut block, source)?;
        let storage = if column_count <= accelerator.limits().block_column_count {
            accelerator.upload(&mut block, source, &Vec::from_iter(0..column_count as u32))?;
            Storage::Resident(block)
        } else {
            let partner_blocks = [accelerator.allocate_block()?, accelerator.allocate_block()?];
            Storage::Streaming { prefix_block: block, partner_blocks }
        };
        Ok(Self { accelerator, storage })
    }

    /// The number of blocks into which the columns are split.
    pub fn block_count(&self) -> usize {
        self.accelerator.job().column_count.div_ceil(self.accelerator.limits().block_column_count)
    }

    /// The minimum number of prefixes with which [`screen`](Self::screen) saturates the device.
    pub fn get_efficient_prefix_count(&self) -> usize {
        let limits = self.accelerator.limits();
        match self.storage {
            Storage::Resident(_) => limits.prefix_count,
            Storage::Streaming { .. } => limits.block_column_count.min(STREAMING_PREFIX_COUNT),
        }
    }

    /// Passes `sink` every tuple of `prefixes` whose bound reaches the sink's final threshold, and
    /// some others. It is fastest if neighbouring prefixes have similar partners.
    ///
    /// `source` is the one given to [`new`](Self::new).
    ///
    /// # Panics
    /// If a column of a prefix is out of range.
    pub fn screen(
        &mut self,
        source: &dyn ColumnSource,
        prefixes: &[Prefix],
        sink: &dyn CandidateSink,
    ) -> Result<()> {
        let Self { accelerator, storage } = self;
        let column_count = accelerator.job().column_count as u32;
        assert!(prefixes.iter().flat_map(|prefix| prefix.columns).all(|column| column < column_count));
        match storage {
            Storage::Resident(block) => {
                let located = LocatedPrefixes { global: prefixes, local: prefixes, block: &*block };
                screen_block(accelerator, &located, block, 0..column_count, sink)
            }
            Storage::Streaming { prefix_block, partner_blocks } => {
                let mut remaining = prefixes;
                while !remaining.is_empty() {
                    let (columns, local) =
                        localize_prefixes(remaining, accelerator.limits().block_column_count);
                    let global;
                    (global, remaining) = remaining.split_at(local.len());
                    accelerator.upload(prefix_block, source, &columns)?;
                    let located = LocatedPrefixes { global, local: &local, block: &*prefix_block };
                    stream_partners(accelerator, source, &located, partner_blocks, sink)?;
                }
                Ok(())
            }
        }
    }
}

/// Takes leading `prefixes` while they have at most `capacity` distinct columns. Returns those
/// columns, and the prefixes with indices into them.
fn localize_prefixes(prefixes: &[Prefix], capacity: usize) -> (Vec<u32>, Vec<Prefix>) {
    let (mut columns, mut local, mut index_by_column) = (Vec::new(), Vec::new(), HashMap::default());
    for prefix in prefixes {
        let previous_count = columns.len();
        let indices = prefix.columns.map(|column| {
            *index_by_column.entry(column).or_insert_with(|| {
                columns.push(column);
                columns.len() as u32 - 1
            })
        });
        if columns.len() > capacity {
            columns.truncate(previous_count);
            break;
        }
        local.push(Prefix { columns: indices, partners: prefix.partners.clone() });
    }
    (columns, local)
}

/// Screens `prefixes` with one block of partners after another, uploading each while the previous
/// one is screened.
fn stream_partners<A: Accelerator>(
    accelerator: &A,
    source: &dyn ColumnSource,
    prefixes: &LocatedPrefixes<A::Block>,
    [current, next]: &mut [A::Block; 2],
    sink: &dyn CandidateSink,
) -> Result<()> {
    let partners = span_partners(prefixes.global, &(0..accelerator.job().column_count as u32));
    let ranges = Vec::from_iter(split_range(partners, accelerator.limits().block_column_count));
    let upload = |block: &mut A::Block, index: usize| match ranges.get(index) {
        Some(range) => accelerator.upload(block, source, &Vec::from_iter(range.clone())),
        None => Ok(()),
    };
    upload(current, 0)?;
    for (index, range) in ranges.iter().enumerate() {
        let (screened, uploaded) = rayon::join(
            || screen_block(accelerator, prefixes, current, range.clone(), sink),
            || upload(next, index + 1),
        );
        screened.and(uploaded)?;
        std::mem::swap(current, next);
    }
    Ok(())
}

/// Screens `prefixes` with their partners among `columns`, which `block` holds.
///
/// The host evaluates each tile's candidates while the device screens the next tile. A tile that
/// overflows the candidate buffer is halved until it fits. That also bootstraps the threshold: the
/// first small tile raises it for the larger ones that follow.
fn screen_block<A: Accelerator>(
    accelerator: &A,
    prefixes: &LocatedPrefixes<A::Block>,
    block: &A::Block,
    columns: Range<u32>,
    sink: &dyn CandidateSink,
) -> Result<()> {
    let limits = accelerator.limits();
    let mut pending: Option<(&[Prefix], CandidateBuffer)> = None;
    for (batch, local) in
        prefixes.global.chunks(limits.prefix_count).zip(prefixes.local.chunks(limits.prefix_count))
    {
        let ranges = split_range(span_partners(batch, &columns), limits.partner_count);
        let mut tiles =
            Vec::from_iter(ranges.rev().map(|partners| Tile { prefixes: 0..batch.len(), partners }));
        if !tiles.is_empty() {
            accelerator.load_prefixes(prefixes.block, local)?;
        }
        while let Some(tile) = tiles.pop() {
            let screen = || accelerator.screen(block, columns.start, &tile, &sink.get_thresholds());
            let candidates = match pending.take() {
                Some((batch, candidates)) => {
                    let (screened, evaluated) =
                        rayon::join(screen, || evaluate_candidates(batch, &candidates, sink));
                    evaluated.and(screened)?
                }
                None => screen()?,
            };
            match candidates {
                Some(candidates) => {
                    pending = (candidates.count() > 0).then_some((batch, candidates));
                    report_progress(sink, count_tuples(&batch[tile.prefixes], &tile.partners))?;
                }
                None => tiles.extend(bisect_tile(tile).into_iter().rev()),
            }
        }
    }
    pending.map_or(Ok(()), |(batch, candidates)| evaluate_candidates(batch, &candidates, sink))
}

/// Evaluates the candidates of the loaded `prefixes` in waves, highest bound first, so that the
/// threshold rises early and rules out most of the rest.
fn evaluate_candidates(
    prefixes: &[Prefix],
    candidates: &CandidateBuffer,
    sink: &dyn CandidateSink,
) -> Result<()> {
    let mut sorted: Vec<Candidate> = candidates.iter().collect();
    sorted.par_sort_unstable_by(|a, b| b.bound.total_cmp(&a.bound));
    let (mut remaining, mut wave_length) = (&sorted[..], FIRST_WAVE_LENGTH);
    while !remaining.is_empty() {
        let wave;
        (wave, remaining) = remaining.split_at(wave_length.min(remaining.len()));
        wave.par_iter()
            .filter(|candidate| candidate.reaches(&sink.get_thresholds()))
            .for_each(|candidate| sink.evaluate(prefixes[candidate.prefix_index].columns, candidate));
        report_progress(sink, 0)?;
        wave_length = MAX_WAVE_LENGTH.min(2 * wave_length);
    }
    Ok(())
}

fn report_progress(sink: &dyn CandidateSink, tuple_count: u64) -> Result<()> {
    sink.report_progress(tuple_count).continue_value().ok_or(Error::Cancelled)
}

/// Halves the longer side of a tile that has more than one tuple.
fn bisect_tile(Tile { prefixes, partners }: Tile) -> [Tile; 2] {
    if prefixes.len() > partners.len() {
        let middle = prefixes.start.midpoint(prefixes.end);
        [prefixes.start..middle, middle..prefixes.end]
            .map(|prefixes| Tile { prefixes, partners: partners.clone() })
    } else {
        let middle = partners.start.midpoint(partners.end);
        [partners.start..middle, middle..partners.end]
            .map(|partners| Tile { prefixes: prefixes.clone(), partners })
    }
}

/// The partners of each of `prefixes` that are among `columns`.
fn clip_partners(prefixes: &[Prefix], columns: &Range<u32>) -> impl Iterator<Item = Range<u32>> {
    prefixes
        .iter()
        .map(|prefix| prefix.partners.start.max(columns.start)..prefix.partners.end.min(columns.end))
}

/// The shortest range that has all partners of `prefixes` that are among `columns`.
fn span_partners(prefixes: &[Prefix], columns: &Range<u32>) -> Range<u32> {
    let ranges = clip_partners(prefixes, columns).filter(|range| !range.is_empty());
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

fn count_tuples(prefixes: &[Prefix], columns: &Range<u32>) -> u64 {
    clip_partners(prefixes, columns).map(|range| range.len() as u64).sum()
}

fn split_range(range: Range<u32>, length: usize) -> impl DoubleEndedIterator<Item = Range<u32>> {
    range.clone().step_by(length).map(move |start| start..range.end.min(start.saturating_add(length as u32)))
}
