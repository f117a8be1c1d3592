//! The sums over the cells of a prefix, from those over its columns' planes by inclusion and exclusion.

use std::ops::Range;

use boolgrow_bits::{IntegerSums, Tile};
use fearless_simd::{i32x16, prelude::*};

/// The row count and the response sum of one cell, for each of sixteen columns.
pub type SumLanes<S> = [i32x16<S>; 2];

/// The sums over some rows, within each column of a tile.
pub type TileSums = [IntegerSums; Tile::GROUP_COUNT];

/// The sums over some rows, within each column of a group.
pub trait GroupSums {
    fn load_group<S: Simd>(&self, simd: S, group: usize) -> SumLanes<S>;
}

impl GroupSums for TileSums {
    #[inline(always)]
    fn load_group<S: Simd>(&self, simd: S, group: usize) -> SumLanes<S> {
        self[group].load(simd)
    }
}

/// Totals are the sums within a column that has every row.
impl GroupSums for [i32; 2] {
    #[inline(always)]
    fn load_group<S: Simd>(&self, simd: S, _: usize) -> SumLanes<S> {
        [i32x16::splat(simd, self[0]), i32x16::splat(simd, self[1])]
    }
}

/// The sums over the planes of a prefix's first column, of any second one, and of their intersections.
pub struct PrefixSums<'a, T> {
    first: &'a [T],
    second: &'a [T],
    intersections: &'a [T],
}

impl<'a, T: GroupSums> PrefixSums<'a, T> {
    /// `listed` has the sums over the prefix's row lists. A prefix of two columns also has the `ranges`
    /// of its columns' planes in `single_planes`.
    pub fn new(listed: &'a [T], single_planes: &'a [T], ranges: Option<[Range<usize>; 2]>) -> Self {
        match ranges {
            Some([first, second]) => {
                Self { first: &single_planes[first], second: &single_planes[second], intersections: listed }
            }
            None => Self { first: listed, second: &[], intersections: &[] },
        }
    }

    /// Writes to `cells` the sums of `group` over each cell of the prefix, given its `total` over all rows.
    #[inline(always)]
    pub fn complete_cells<S: Simd>(
        &self,
        simd: S,
        group: usize,
        total: SumLanes<S>,
        rare_level_count: usize,
        cells: &mut [SumLanes<S>; 9],
    ) {
        let (plane_count, mut remainder) = (self.first.len(), total);
        for (i, first) in self.first.iter().enumerate() {
            let mut exclusive = first.load_group(simd, group);
            remainder = subtract_sums(remainder, exclusive);
            for j in 0..self.second.len() {
                let intersection = self.intersections[i + plane_count * j].load_group(simd, group);
                exclusive = subtract_sums(exclusive, intersection);
                if i < rare_level_count && j < rare_level_count {
                    cells[i + 1 + 3 * (j + 1)] = intersection;
                }
            }
            if i < rare_level_count {
                cells[i + 1] = exclusive;
            }
        }
        for (j, second) in self.second.iter().enumerate() {
            let mut exclusive = second.load_group(simd, group);
            for intersection in &self.intersections[plane_count * j..][..plane_count] {
                exclusive = subtract_sums(exclusive, intersection.load_group(simd, group));
            }
            remainder = subtract_sums(remainder, exclusive);
            if j < rare_level_count {
                cells[3 * (j + 1)] = exclusive;
            }
        }
        cells[0] = remainder;
    }
}

#[inline(always)]
pub fn subtract_sums<S: Simd>(a: SumLanes<S>, b: SumLanes<S>) -> SumLanes<S> {
    [a[0] - b[0], a[1] - b[1]]
}
