//! The partition of a large regression into cache-sized blocks of rows.

use rayon::prelude::*;

use super::covariate_patterns::CovariatePatterns;
use super::design::Design;
use super::family::{Family, build_design};
use crate::Bits;

/// A regression with fewer rows stays in the cache without blocking.
pub(super) const MIN_BLOCKED_ROW_COUNT: usize = 30_000;

/// The number of rows in a block, unless a larger group of dependent rows cannot be sliced.
pub(super) const TARGET_BLOCK_LENGTH: usize = 4096;

/// Rows whose deviance is one term of the total.
pub(super) struct RowBlock {
    /// The indices of the rows in the whole regression.
    pub rows: Vec<u32>,
    /// The likelihood of those rows.
    pub family: Box<dyn Family>,
    /// Any intercept, and the covariates.
    pub design: Design,
    /// If the block comes from [`Family::split_into_slices`], its index among the slices of its group.
    /// Its first row is then a placeholder for the rows of the earlier slices.
    pub slice_index: Option<usize>,
}

impl RowBlock {
    fn new(rows: Vec<u32>, family: Box<dyn Family>, covariates: &Design, slice_index: Option<usize>) -> Self {
        Self { design: build_design(&*family, &covariates.select_rows(&rows)), rows, family, slice_index }
    }
}

/// The blocks of the rows that are set in `row_mask`, or of all rows. Slices precede the other blocks.
///
/// Returns `None` if `family` has few rows, converges in one step, or cannot be partitioned.
pub(super) fn split_into_blocks(
    family: &dyn Family,
    covariates: &Design,
    row_mask: Option<&Bits>,
) -> Option<Vec<RowBlock>> {
    if family.rows() < MIN_BLOCKED_ROW_COUNT || family.is_quadratic() {
        return None;
    }
    let all_rows = Vec::from_iter(0..family.rows() as u32);
    let groups = match family.get_dependent_groups() {
        Some(groups) => groups,
        None if CovariatePatterns::supports_family(family) => all_rows.chunks(TARGET_BLOCK_LENGTH).collect(),
        None => return None,
    };
    let (mut blocks, mut unsliced_rows) = (Vec::new(), Vec::<Vec<u32>>::new());
    for group in groups {
        let rows = group.iter().copied().filter(|&row| row_mask.is_none_or(|mask| mask.get(row as usize)));
        if group.len() > 2 * TARGET_BLOCK_LENGTH
            && let Some(slices) = slice_group(family, covariates, &Vec::from_iter(rows.clone()))
        {
            blocks.extend(slices);
        } else if let Some(last) =
            unsliced_rows.last_mut().filter(|last| last.len() < TARGET_BLOCK_LENGTH / 2)
        {
            last.extend(rows);
        } else {
            unsliced_rows.push(rows.collect());
        }
    }
    unsliced_rows.retain(|rows| !rows.is_empty());
    blocks.par_extend(unsliced_rows.into_par_iter().map(|rows| {
        let block_family = family.select(&rows);
        RowBlock::new(rows, block_family, covariates, None)
    }));
    (!blocks.is_empty()).then_some(blocks)
}

/// One block for each slice of the dependent `rows`, unless `family` does not support slicing.
fn slice_group(family: &dyn Family, covariates: &Design, mut rows: &[u32]) -> Option<Vec<RowBlock>> {
    let mut blocks = Vec::new();
    for (slice_index, slice) in family.split_into_slices(rows, TARGET_BLOCK_LENGTH)?.into_iter().enumerate() {
        let slice_rows = rows.split_off(..slice.rows() - 1)?;
        // The placeholder repeats the first row, until an evaluation overwrites it.
        let block_rows = [&slice_rows[..1], slice_rows].concat();
        blocks.push(RowBlock::new(block_rows, slice, covariates, Some(slice_index)));
    }
    Some(blocks)
}
