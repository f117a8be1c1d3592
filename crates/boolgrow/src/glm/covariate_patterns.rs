//! Covariate patterns: groups of rows with equal regressors, which [`Family::aggregate_rows`] fits as one.

use foldhash::{HashMap, HashMapExt};

use super::design::Design;
use super::family::Family;
use crate::Bits;

/// The covariates alone must have at least this many rows per pattern.
const MIN_ROWS_PER_COVARIATE_PATTERN: usize = 4;

/// With indicators, aggregation is worthwhile up to this many patterns per row.
const MAX_PATTERNS_PER_ROW: f64 = 2.0 / 3.0;

/// The lookup table that renumbers patterns has one entry for this many rows, within the limits below, so
/// that it is quick to clear and stays in the cache.
const ROWS_PER_LOOKUP_ENTRY: usize = 4;
const MIN_LOOKUP_LENGTH: usize = 1 << 12;
const MAX_LOOKUP_LENGTH: usize = 1 << 17;

/// A partition of the rows into patterns, which are numbered in the order of their first rows.
#[derive(Clone)]
pub(super) struct CovariatePatterns {
    /// The pattern of each row.
    pub pattern_indices: Vec<u32>,
    /// The first row of each pattern.
    pub first_rows: Vec<u32>,
}

impl CovariatePatterns {
    /// Whether `family` can aggregate rows, which implies that its rows are independent.
    pub fn supports_family(family: &dyn Family) -> bool {
        family.rows() > 0 && family.select(&[0]).aggregate_rows(&[0], 1).is_some()
    }

    /// The patterns of `covariates`, unless `family` cannot aggregate rows or the patterns are too many.
    pub fn new(family: &dyn Family, covariates: &Design) -> Option<Self> {
        if !Self::supports_family(family) {
            return None;
        }
        let row_count = covariates.row_count();
        let (mut pattern_indices, mut first_rows) = (vec![0; row_count], vec![0]);
        for column in covariates.columns() {
            let mut new_indices = HashMap::new();
            first_rows.clear();
            for (row, (pattern, x)) in (0..).zip(pattern_indices.iter_mut().zip(column)) {
                *pattern = *new_indices.entry((*pattern, x.to_bits())).or_insert_with(|| {
                    first_rows.push(row);
                    first_rows.len() as u32 - 1
                });
                if MIN_ROWS_PER_COVARIATE_PATTERN * new_indices.len() > row_count {
                    return None;
                }
            }
        }
        Some(Self { pattern_indices, first_rows })
    }

    /// These patterns split by each of `indicators`, unless they become nearly as many as the rows.
    pub fn refine(mut self, mut indicators: &[&Bits]) -> Option<Self> {
        let row_count = self.pattern_indices.len();
        let lookup_length = (row_count / ROWS_PER_LOOKUP_ENTRY).clamp(MIN_LOOKUP_LENGTH, MAX_LOOKUP_LENGTH);
        while !indicators.is_empty() {
            // Each indicator doubles the length of the lookup table.
            let max_batch_length = (lookup_length / self.first_rows.len()).max(2).ilog2() as usize;
            self.split_by_indicators(indicators.split_off(..indicators.len().min(max_batch_length))?);
            if self.first_rows.len() as f64 / row_count as f64 > MAX_PATTERNS_PER_ROW {
                return None;
            }
        }
        Some(self)
    }

    fn split_by_indicators(&mut self, indicators: &[&Bits]) {
        const UNASSIGNED: u32 = u32::MAX;
        let pattern_count = self.first_rows.len();
        for (index, indicator) in indicators.iter().enumerate() {
            indicator.add_to(&mut self.pattern_indices, (pattern_count as u32) << index);
        }
        let mut new_indices = vec![UNASSIGNED; pattern_count << indicators.len()];
        self.first_rows.clear();
        for (row, pattern) in (0..).zip(&mut self.pattern_indices) {
            let new_index = &mut new_indices[*pattern as usize];
            if *new_index == UNASSIGNED {
                *new_index = self.first_rows.len() as u32;
                self.first_rows.push(row);
            }
            *pattern = *new_index;
        }
    }
}
