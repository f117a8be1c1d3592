//! The options of a scan.

use boolgrow_messages::{OptionError, OptionName, ScanError};
use serde::{Deserialize, Serialize};

use crate::Result;

/// More hits than this would take more memory than the scan itself.
const MAX_HIT_COUNT: usize = 10_000_000;

/// What a scan tests. The response and covariates are in [`Options`](crate::Options).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScanOptions {
    /// 2 for pairs (the default), or 3 for triples.
    pub order: usize,
    /// The statistic.
    pub test: ScanTest,
    /// The number of hits to keep. Default: 100.
    pub top: usize,
    /// Variants on one chromosome that are fewer base pairs apart are not tested together.
    pub min_distance: u64,
}

impl Default for ScanOptions {
    fn default() -> Self {
        Self { order: 2, test: ScanTest::default(), top: 100, min_distance: 0 }
    }
}

impl ScanOptions {
    /// Fails if a value is out of range. A scan checks this too, but only once it has the data.
    pub fn validate(&self) -> Result<()> {
        if !(2..=3).contains(&self.order) {
            return Err(ScanError::InvalidOrder { order: self.order }.into());
        }
        Ok(OptionError::check_range(OptionName::Top, Some(self.top), 1..=MAX_HIT_COUNT)?)
    }

    /// What is tested: `pairs` or `triples`.
    pub fn get_tuple_noun(&self) -> &'static str {
        if self.order == 2 { "pairs" } else { "triples" }
    }
}

/// The statistic of a scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ScanTest {
    /// What the best Boolean rule explains beyond the best single column.
    #[default]
    Logic,
    /// The likelihood ratio of the full table against main effects.
    Interaction,
}
