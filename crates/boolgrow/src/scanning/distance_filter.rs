//! The exclusion of tuples whose variants are close on a chromosome.

use boolgrow_messages::ScanError;
use foldhash::HashMap;

use super::ternary_column::TernaryColumn;
use crate::Result;

/// Where a column lies. A column with no locus has a chromosome to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Coordinate {
    chromosome: usize,
    position: u64,
}

/// Decides which columns are too close to be tested together.
#[derive(Clone, Debug)]
pub(super) struct DistanceFilter {
    coordinates: Vec<Coordinate>,
    min_distance: u64,
}

impl DistanceFilter {
    /// Fails if `min_distance` is positive and none of `columns` has a position.
    pub fn new(columns: &[TernaryColumn], min_distance: u64) -> Result<Self> {
        let mut index_by_chromosome: HashMap<&str, usize> = HashMap::default();
        let mut coordinates = Vec::with_capacity(columns.len());
        for (index, column) in columns.iter().enumerate() {
            // PLINK writes 0 for an unknown position.
            let locus = column.column.locus.as_ref().filter(|locus| min_distance > 0 && locus.position > 0);
            coordinates.push(locus.map_or(Coordinate { chromosome: index, position: 0 }, |locus| {
                Coordinate {
                    chromosome: *index_by_chromosome.entry(&locus.chromosome).or_insert(index),
                    position: locus.position,
                }
            }));
        }
        if min_distance > 0 && index_by_chromosome.is_empty() {
            return Err(ScanError::MissingPositions.into());
        }
        Ok(Self { coordinates, min_distance })
    }

    fn are_close(&self, a: Coordinate, b: Coordinate) -> bool {
        a.chromosome == b.chromosome && a.position.abs_diff(b.position) < self.min_distance
    }

    /// Whether no two of `columns` are too close.
    pub fn allows_tuple(&self, columns: &[u32]) -> bool {
        let get_coordinate = |index: usize| self.coordinates[columns[index] as usize];
        (0..columns.len()).all(|b| (0..b).all(|a| !self.are_close(get_coordinate(a), get_coordinate(b))))
    }

    /// The number of allowed tuples of `order` columns.
    pub fn count_tuples(&self, order: usize) -> u64 {
        let mut sorted = self.coordinates.clone();
        sorted.sort_unstable();
        // In genome order, two columns that are far from one between them are far from each other.
        let count_with_second = |(index, &second): (usize, &Coordinate)| {
            let (before, after) = (&sorted[..index], &sorted[index + 1..]);
            let first_count = before.partition_point(|&other| !self.are_close(other, second)) as u64;
            let third_count =
                (after.len() - after.partition_point(|&other| self.are_close(other, second))) as u64;
            if order == 2 { first_count } else { first_count * third_count }
        };
        sorted.iter().enumerate().map(count_with_second).fold(0, u64::saturating_add)
    }
}
