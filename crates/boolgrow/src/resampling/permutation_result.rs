//! The result of a permutation test, and the merging of its shards.

use boolgrow_messages::TrainingError;
use serde::{Deserialize, Serialize};

use crate::preprocessing::{DroppedRowCounts, Response};
use crate::rules::Rule;
use crate::{Notice, Result};

/// Statistics within this of each other are ties. Equal data give equal statistics only to the
/// convergence tolerance of the search's fits.
const TIE_TOLERANCE: f64 = 0.01;

/// The test of whether any rule adds to a null model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConditionalTestResult {
    /// The rules of the null model, which also has the covariates.
    #[serde(rename = "given")]
    pub given_rules: Vec<Rule>,
    /// The best rules that the search added to the null model.
    pub rules: Vec<Rule>,
    /// Their reduction of the loss, minus their penalty. It is negative if the penalty is larger.
    pub statistic: f64,
    /// The number of permutations whose statistic was at least as large.
    #[serde(rename = "as_large")]
    pub exceedance_count: usize,
    /// `(exceedance_count + 1) / (permutation_count + 1)`, which is never 0.
    pub p_value: f64,
    /// The statistic of each permutation.
    pub null_statistics: Vec<f64>,
}

impl ConditionalTestResult {
    /// The result before any permutation.
    pub(super) fn new(given_rules: Vec<Rule>, rules: Vec<Rule>, statistic: f64) -> Self {
        Self { given_rules, rules, statistic, exceedance_count: 0, p_value: 1.0, null_statistics: Vec::new() }
    }

    /// Appends the `statistics` of further permutations, and updates the p-value.
    pub(super) fn add_null_statistics(&mut self, statistics: Vec<f64>) {
        self.null_statistics.extend(statistics);
        let threshold = self.statistic - TIE_TOLERANCE;
        self.exceedance_count =
            self.null_statistics.iter().filter(|&&statistic| statistic >= threshold).count();
        self.p_value = (self.exceedance_count + 1) as f64 / (self.null_statistics.len() + 1) as f64;
    }
}

/// Whether the rules that a search finds fit better than those that it finds under the null hypothesis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PermutationTest {
    /// The response and its family.
    #[serde(flatten)]
    pub response: Response,
    /// The number of rows that were used.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// The numbers of rows that were dropped, by cause.
    pub dropped: DroppedRowCounts,
    /// The columns whose effects the permutations preserve.
    pub covariates: Vec<String>,
    /// The number of permutations in each test.
    #[serde(rename = "permutations")]
    pub permutation_count: usize,
    /// The test of the null model of the covariates and any given rules.
    #[serde(flatten)]
    pub null: ConditionalTestResult,
    /// The test of whether a rule of several columns adds to main effects, if the data support any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub main_effects_only: Option<ConditionalTestResult>,
    /// If they were requested, the tests of each model on the path, up to the chosen one.
    pub conditional: Vec<ConditionalTestResult>,
    /// How the covariates and weights were interpreted.
    pub notices: Vec<Notice>,
}

/// Merges the results of [`run_permutation_shard`](crate::run_permutation_shard) for all `shards`, in
/// order, into exactly the result of the unsharded test.
pub fn merge_permutation_shards(shards: Vec<PermutationTest>) -> Result<PermutationTest> {
    let mut shards = shards.into_iter();
    let mut merged = shards.next().ok_or(TrainingError::NoShards)?;
    for shard in shards {
        if shard.null.statistic != merged.null.statistic
            || shard.conditional.len() != merged.conditional.len()
        {
            return Err(TrainingError::IncompatibleShards.into());
        }
        merged.permutation_count += shard.permutation_count;
        merged.null.add_null_statistics(shard.null.null_statistics);
        if let Some((test, shard_test)) = merged.main_effects_only.as_mut().zip(shard.main_effects_only) {
            test.add_null_statistics(shard_test.null_statistics);
        }
        for (test, shard_test) in merged.conditional.iter_mut().zip(shard.conditional) {
            test.add_null_statistics(shard_test.null_statistics);
        }
    }
    Ok(merged)
}
