//! The validated options of a search for a polynomial network.
//!
//! Each method has its own type, which holds only the options that the method uses.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The maximum number of lags of a time series.
pub(crate) const MAX_LAG_COUNT: usize = 1000;

/// The default maximum degree of a term in the combinatorial search.
pub(crate) const DEFAULT_DEGREE: usize = 2;

/// The upper limit of that degree.
pub(crate) const MAX_DEGREE: usize = 12;

/// The maximum number of columns in a generation of Ivakhnenko's method. The cross-moments of `n`
/// columns take `80 n²` bytes.
pub(crate) const MAX_GENERATION_WIDTH: usize = 1000;

/// The search method that trains a polynomial network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum PolyMethod {
    /// Forward selection of products, with the number of terms selected by cross-validation.
    #[default]
    #[serde(rename = "grow")]
    Grow,
    /// Section 2 of Farlow (2010): generations of quadratics in pairs of columns.
    #[serde(rename = "ivakhnenko")]
    Ivakhnenko,
    /// Best-subset selection of polynomial terms.
    #[serde(rename = "combi")]
    Combi,
}

/// The external criterion that scores a candidate: a sum of squares, divided by `Σy²` on the same rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Criterion {
    /// The paper's criterion: the residuals on the checking set of a fit to the training set.
    #[default]
    #[serde(rename = "regularity")]
    Regularity,
    /// The differences, on all rows, between a fit to the training set and a fit to the checking set.
    #[serde(rename = "minimum-bias")]
    MinimumBias,
    /// The residual of each row under a fit to all the other rows.
    #[serde(rename = "leave-one-out")]
    LeaveOneOut,
}

/// The options of one search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NetworkOptions {
    pub method: MethodOptions,
    /// Present if the rows are a time series.
    pub series: Option<SeriesOptions>,
    pub seed: u64,
}

/// A [`PolyMethod`] with its options.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MethodOptions {
    Grow,
    Ivakhnenko(IvakhnenkoOptions),
    Combinatorial(CombinatorialOptions),
}

impl MethodOptions {
    pub fn to_method(self) -> PolyMethod {
        match self {
            Self::Grow => PolyMethod::Grow,
            Self::Ivakhnenko(_) => PolyMethod::Ivakhnenko,
            Self::Combinatorial(_) => PolyMethod::Combi,
        }
    }
}

/// The options of Ivakhnenko's method.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IvakhnenkoOptions {
    pub scoring: CriterionOptions,
    /// From 1 to [`MAX_GENERATION_WIDTH`]. The default depends on the number of variables.
    pub max_survivor_count: Option<usize>,
    /// A pair survives only if its criterion `r` is below this positive value.
    pub threshold: Option<f64>,
}

/// The options of the combinatorial search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CombinatorialOptions {
    pub scoring: CriterionOptions,
    /// From 1 to [`MAX_DEGREE`]. The default depends on the number of variables.
    pub max_degree: Option<usize>,
}

/// An external criterion, and the split of the rows on which it is evaluated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CriterionOptions {
    pub criterion: Criterion,
    /// The number of leading rows in the training set. The default is half of the rows, drawn at random
    /// unless they are a time series. It is `None` under leave-one-out.
    pub training_row_count: Option<usize>,
}

/// The options of a time series.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeriesOptions {
    /// From 1 to [`MAX_LAG_COUNT`].
    pub lag_count: usize,
    /// Whether to model first differences. The default is to do so if the series is non-stationary.
    pub is_differenced: Option<bool>,
}
