//! The partitioning of rows into folds, holdout sets and subsamples.

use rand::Rng;
use rand::seq::SliceRandom;

/// A sequence of sampling units, each of which is one row or one indivisible group of rows.
///
/// Callers select units by their position in the sequence. After [`shuffle_strata`](Self::shuffle_strata),
/// every `k`-th position is a systematic sample that is balanced over the strata and classes.
pub(crate) struct StratifiedOrder {
    /// The rows of all units, in order.
    rows: Vec<u32>,
    /// The offset in `rows` of each unit, followed by the length of `rows`. `None` if each row is a unit.
    unit_offsets: Option<Vec<usize>>,
}

impl StratifiedOrder {
    /// One unit for each of `rows`, in the given order.
    pub fn from_rows(rows: Vec<u32>) -> Self {
        Self { rows, unit_offsets: None }
    }

    /// One unit for each of `groups`, in the given order.
    pub fn from_groups(groups: &[impl AsRef<[u32]>]) -> Self {
        let (mut rows, mut unit_offsets) = (Vec::new(), vec![0]);
        for group in groups {
            rows.extend_from_slice(group.as_ref());
            unit_offsets.push(rows.len());
        }
        Self { rows, unit_offsets: Some(unit_offsets) }
    }

    /// One unit for each of `rows`, in random order.
    pub fn shuffle_rows(mut rows: Vec<u32>, rng: &mut impl Rng) -> Self {
        rows.shuffle(rng);
        Self::from_rows(rows)
    }

    /// One unit for each of `groups`, in random order.
    pub fn shuffle_groups(mut groups: Vec<Vec<u32>>, rng: &mut impl Rng) -> Self {
        groups.shuffle(rng);
        Self::from_groups(&groups)
    }

    /// One unit for each row of `strata`, ordered by stratum, then by `get_class(row)`, then at random.
    pub fn shuffle_strata<C: Ord>(
        mut strata: Vec<Vec<u32>>,
        get_class: impl Fn(u32) -> C,
        rng: &mut impl Rng,
    ) -> Self {
        for stratum in &mut strata {
            stratum.shuffle(rng);
            stratum.sort_by_key(|&row| get_class(row));
        }
        Self::from_rows(strata.concat())
    }

    /// The number of units.
    pub fn unit_count(&self) -> usize {
        self.unit_offsets.as_ref().map_or(self.rows.len(), |offsets| offsets.len() - 1)
    }

    /// The rows of the units at `positions`, in ascending order.
    pub fn select_rows(&self, positions: impl IntoIterator<Item = usize>) -> Vec<u32> {
        let mut rows: Vec<u32> =
            positions.into_iter().flat_map(|position| self.get_unit(position)).copied().collect();
        rows.sort_unstable();
        rows
    }

    /// The rows of the units whose position satisfies `is_selected`, and the remaining rows. Both are in
    /// ascending order. It takes linear time.
    pub fn partition_rows(&self, is_selected: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<u32>) {
        let row_limit = self.rows.iter().max().map_or(0, |&row| row as usize + 1);
        let mut selections = vec![None; row_limit];
        for position in 0..self.unit_count() {
            let selection = Some(is_selected(position));
            self.get_unit(position).iter().for_each(|&row| selections[row as usize] = selection);
        }
        (0..row_limit as u32)
            .filter(|&row| selections[row as usize].is_some())
            .partition(|&row| selections[row as usize] == Some(true))
    }

    fn get_unit(&self, position: usize) -> &[u32] {
        match &self.unit_offsets {
            Some(offsets) => &self.rows[offsets[position]..offsets[position + 1]],
            None => &self.rows[position..=position],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::create_rng;

    #[test]
    fn systematic_sample_is_balanced_over_strata_and_classes() {
        let strata = vec![Vec::from_iter(0..40), Vec::from_iter(40..120)];
        let order = StratifiedOrder::shuffle_strata(strata, |row| row % 2, &mut create_rng(0, "test", 0));
        let (selected, remaining) = order.partition_rows(|position| position % 4 == 1);
        let count_rows = |is_first_stratum: bool, class: u32| {
            selected.iter().filter(|&&row| (row < 40) == is_first_stratum && row % 2 == class).count()
        };
        assert_eq!([0, 1].map(|class| [count_rows(true, class), count_rows(false, class)]), [[5, 10]; 2]);
        assert_eq!(selected, order.select_rows((1..120).step_by(4)));
        assert_eq!(remaining, Vec::from_iter((0..120).filter(|row| !selected.contains(row))));
    }

    #[test]
    fn groups_are_never_split() {
        let groups = Vec::from_iter((0..10).map(|group| vec![group, group + 10, group + 20]));
        let order = StratifiedOrder::shuffle_groups(groups, &mut create_rng(0, "test", 0));
        let (selected, remaining) = order.partition_rows(|position| position < 3);
        assert_eq!((order.unit_count(), selected.len(), remaining.len()), (10, 9, 21));
        assert!(selected.iter().all(|row| selected.contains(&((row + 10) % 30))));
    }

    #[test]
    fn partition_omits_rows_outside_the_order() {
        let order = StratifiedOrder::from_rows(vec![9, 2, 7, 4]);
        assert_eq!(order.partition_rows(|position| position % 2 == 0), (vec![7, 9], vec![2, 4]));
    }
}
