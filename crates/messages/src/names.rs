//! The options and tasks that a message can name.

use strum::{EnumString, IntoStaticStr};

/// An option of any task. Its neutral name is that of its field, such as `max_leaves`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is documented as the field of the same name")]
pub enum OptionName {
    Adjust,
    All,
    At,
    Bags,
    Categorical,
    Columns,
    Conditional,
    Contributions,
    CountWeights,
    Covar,
    Criterion,
    Decimal,
    Degree,
    Density,
    Device,
    Difference,
    Effects,
    Effort,
    Exclude,
    Extract,
    Family,
    Flip,
    Folds,
    ForceRule,
    Geno,
    Genotypes,
    Holdout,
    Horizon,
    Id,
    Intercept,
    Json,
    Keep,
    Lags,
    Maf,
    MainEffects,
    MaxLeaves,
    MaxTerms,
    Method,
    MinDistance,
    Na,
    NoXor,
    Offset,
    Order,
    Out,
    Permutations,
    Pheno,
    #[strum(serialize = "pheno_01")]
    Pheno01,
    Positive,
    Prespecified,
    Prevalence,
    Q,
    Rows,
    Rules,
    SamplingWeights,
    Sd,
    Seed,
    Select,
    Shard,
    Sheet,
    Size,
    Spline,
    StartFrom,
    Strata,
    Target,
    Test,
    Threads,
    Threshold,
    Time,
    Top,
    TrainRows,
    Weights,
}

impl OptionName {
    /// The neutral name, in snake case.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A task that users call: a subcommand, or a function of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum TaskName {
    /// Fits a logic model.
    Fit,
    /// Cross-validates a search.
    CrossValidate,
    /// Tests a search against permuted responses.
    PermutationTest,
    /// Fits a polynomial network.
    Poly,
    /// Scans all pairs or triples.
    Scan,
    /// Merges the shards of a scan.
    Merge,
    /// Predicts new rows.
    Predict,
    /// Prints a model in full.
    Show,
    /// Summarises the columns of a table.
    Inspect,
    /// Simulates a table.
    Simulate,
}

impl TaskName {
    /// The neutral name, in snake case.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
