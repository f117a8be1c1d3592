//! The division of a job into shards that run separately.

use std::fmt;
use std::str::FromStr;

use boolgrow_messages::ExecutionError;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A larger shard count is assumed to be an input error.
const MAX_SHARD_COUNT: u64 = 1_000_000;

/// Shard `I` of a job that is divided into `N` shards of equal work, written `I/N`. `I` is one-based.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The only shard of an undivided job.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Shard `index` of `count`. Fails unless `1 <= index <= count <= 1_000_000`.
    pub fn new(index: u64, count: u64) -> Result<Self> {
        if !(1..=MAX_SHARD_COUNT).contains(&count) {
            return Err(ExecutionError::InvalidShardCount { count, max_count: MAX_SHARD_COUNT }.into());
        }
        if !(1..=count).contains(&index) {
            return Err(ExecutionError::InvalidShardIndex { index, count }.into());
        }
        Ok(Self { index, count })
    }

    /// The one-based index of this shard.
    pub fn index(self) -> u64 {
        self.index
    }

    /// This shard's range of `unit_count` work units, such as permutations.
    pub(crate) fn get_work_range(self, unit_count: usize) -> std::ops::Range<usize> {
        let get_boundary = |index: u64| (unit_count as u64 * index / self.count) as usize;
        get_boundary(self.index - 1)..get_boundary(self.index)
    }

    /// The number of shards.
    pub fn count(self) -> u64 {
        self.count
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let (index, count) =
            numbers.ok_or_else(|| ExecutionError::InvalidShardSyntax { text: text.into() })?;
        Self::new(index, count)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
