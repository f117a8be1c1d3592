//! The assignment of tuples to shards and tasks.
//!
//! A *prefix* is a tuple without its last column. It is tested with every later column, so later
//! prefixes are less work, which snake-order assignment balances. A *work unit* is one prefix of a
//! pair scan, or a square block of prefixes of a triple scan, which share the counts of their columns.

use crate::execution::Shard;

/// The maximum total length of the row lists of a task's prefixes, which share each fetch of a tile.
const MAX_TASK_LIST_LENGTH: u64 = 1 << 22;

/// The range of the number of prefixes in a task of a pair scan.
const TASK_PREFIX_COUNTS: (u64, u64) = (16, 256);

/// A scan has this many tasks if it has the work units for them, so that all threads finish together.
const MIN_TASK_COUNT: u64 = 16;

/// The number of first columns, and of second columns, in a block of prefixes.
const PREFIX_BLOCK_WIDTH: usize = 8;

/// A prime above any task count, so that multiplication by it permutes the task indices.
const LARGE_PRIME: u128 = 11_400_714_819_323_198_549;

/// The indices of a prefix's sorted columns. A prefix of one column repeats it.
pub(super) type Prefix = [usize; 2];

/// The work unit that `worker_index` gets in `round`, under snake-order assignment to `worker_count` workers.
fn get_snake_order_index(round: u64, worker_index: u64, worker_count: u64) -> u64 {
    round * worker_count
        + if round.is_multiple_of(2) { worker_index } else { worker_count - 1 - worker_index }
}

/// The prefixes of one shard, in tasks of equal work. It depends on neither the threads nor the device.
#[derive(Clone, Debug)]
pub(super) struct ScanPlan {
    order: usize,
    pub shard: Shard,
    /// The number of columns that a prefix may have: all but the last.
    prefix_column_count: usize,
    /// The number of work units of all shards.
    work_unit_count: u64,
    pub task_count: u64,
}

impl ScanPlan {
    /// `list_length` is the total number of rows in the response's weight layers.
    pub fn new(column_count: usize, list_length: usize, order: usize, shard: Shard) -> Self {
        let prefix_column_count = column_count - 1;
        let (work_unit_count, units_per_task) = if order == 2 {
            let (min, max) = TASK_PREFIX_COUNTS;
            (prefix_column_count as u64, (MAX_TASK_LIST_LENGTH / list_length as u64).clamp(min, max))
        } else {
            let side = prefix_column_count.div_ceil(PREFIX_BLOCK_WIDTH) as u64;
            (side * (side + 1) / 2, 1)
        };
        let shard_unit_count = work_unit_count.div_ceil(shard.count());
        let task_count = shard_unit_count
            .div_ceil(units_per_task)
            .next_multiple_of(4)
            .max(MIN_TASK_COUNT)
            .min(shard_unit_count);
        Self { order, shard, prefix_column_count, work_unit_count, task_count }
    }

    /// The typical number of prefixes in a task.
    pub fn estimate_task_prefix_count(&self) -> u64 {
        let unit_prefix_count = if self.order == 2 { 1 } else { PREFIX_BLOCK_WIDTH.pow(2) as u64 };
        self.work_unit_count.div_ceil(self.shard.count() * self.task_count) * unit_prefix_count
    }

    /// The prefixes of `task`, by increasing last column.
    pub fn get_prefixes(&self, task: u64) -> Vec<Prefix> {
        // A task of a triple scan is a single block. Shuffling makes any range of tasks representative.
        let task = (u128::from(task) * LARGE_PRIME % u128::from(self.task_count)) as u64;
        let work_units = (0..)
            .map(|round| get_snake_order_index(round, task, self.task_count))
            .map(|round| get_snake_order_index(round, self.shard.index() - 1, self.shard.count()))
            .take_while(|&unit| unit < self.work_unit_count);
        if self.order == 2 {
            work_units.map(|column| [column as usize; 2]).collect()
        } else {
            work_units.flat_map(|unit| self.iter_block_prefixes(unit)).collect()
        }
    }

    /// The prefixes of the block with index `unit` in the lower triangle of blocks.
    fn iter_block_prefixes(&self, unit: u64) -> impl Iterator<Item = Prefix> + use<> {
        let row = ((8 * unit + 1).isqrt() - 1) / 2;
        let [first, second] =
            [unit - row * (row + 1) / 2, row].map(|index| PREFIX_BLOCK_WIDTH * index as usize);
        let seconds = second..self.prefix_column_count.min(second + PREFIX_BLOCK_WIDTH);
        seconds.flat_map(move |b| (first..b.min(first + PREFIX_BLOCK_WIDTH)).map(move |a| [a, b]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_every_prefix_once_with_equal_work() {
        for (order, column_count, shard_count) in [(2, 5000, 7), (2, 100_000, 1000), (3, 1000, 13)] {
            let (mut covered, mut tuple_counts) = (Vec::new(), Vec::new());
            for index in 1..=shard_count {
                let plan =
                    ScanPlan::new(column_count, 10_000, order, Shard::new(index, shard_count).unwrap());
                let prefixes: Vec<_> =
                    (0..plan.task_count).flat_map(|task| plan.get_prefixes(task)).collect();
                tuple_counts.push(prefixes.iter().map(|prefix| column_count - 1 - prefix[1]).sum::<usize>());
                covered.extend(prefixes);
            }
            let iter_prefixes = |b: usize| (if order == 2 { b..b + 1 } else { 0..b }).map(move |a| [a, b]);
            covered.sort_unstable_by_key(|&[a, b]| (b, a));
            assert_eq!(covered, (0..column_count - 1).flat_map(iter_prefixes).collect::<Vec<_>>());
            assert!(
                *tuple_counts.iter().max().unwrap() as f64
                    <= 1.03 * *tuple_counts.iter().min().unwrap() as f64
            );
        }
    }
}
