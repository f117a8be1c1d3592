//! The values of a response, row by row.

use super::family_kind::FamilyKind;
use crate::numeric::gather_rows;

/// The per-row data from which a family is created.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The built-in family that determines the meaning of `values`.
    pub family: FamilyKind,
    /// The response: a number, the index of a class among the labels, or 1 for an event.
    pub values: Vec<f64>,
    /// The number of classes of a binary or multiclass response, and otherwise 0.
    pub class_count: usize,
    /// Follow-up times, or a count's exposure: its time multiplied by `e^offset`.
    pub times: Option<Vec<f64>>,
    /// The index of each row's stratum.
    pub strata: Option<Vec<u32>>,
    /// The positive weight of each row, or `None` if all are 1.
    pub weights: Option<Vec<f64>>,
}

impl Outcome {
    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.values.len()
    }

    /// The weight of `row`.
    pub fn get_weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The outcome of `rows`, in the given order. Rows may repeat.
    pub fn select_rows(&self, rows: &[u32]) -> Self {
        Self {
            values: gather_rows(&self.values, rows),
            times: self.times.as_ref().map(|times| gather_rows(times, rows)),
            strata: self.strata.as_ref().map(|strata| gather_rows(strata, rows)),
            weights: self.weights.as_ref().map(|weights| gather_rows(weights, rows)),
            ..*self
        }
    }

    /// The rows of each stratum. Without strata, all rows form one group.
    pub(crate) fn group_rows_by_stratum(&self) -> Vec<Vec<u32>> {
        group_rows_by_stratum(self.row_count(), self.strata.as_deref())
    }
}

/// The ascending rows of each non-empty stratum, in the order of `strata`. `None` gives one group.
pub(super) fn group_rows_by_stratum(row_count: usize, strata: Option<&[u32]>) -> Vec<Vec<u32>> {
    let mut order: Vec<u32> = (0..row_count as u32).collect();
    let Some(strata) = strata else { return vec![order] };
    order.sort_by_key(|&row| strata[row as usize]);
    order.chunk_by(|&a, &b| strata[a as usize] == strata[b as usize]).map(<[u32]>::to_vec).collect()
}
