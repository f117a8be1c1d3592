//! The options that assign roles to columns.

use boolgrow_messages::{OptionError, OptionName};

use crate::glm::FamilyKind;

/// The roles of the columns in a model frame.
#[derive(Clone, Debug, Default)]
pub struct FrameOptions {
    /// The response column. Default: the table's default target, which PLINK files have.
    pub target: Option<String>,
    /// Columns that are not predictors.
    pub exclude: Vec<String>,
    /// Numeric columns whose values are labels, with no order.
    pub categorical: Vec<String>,
    /// The label of a binary response whose probability is modelled.
    pub positive: Option<String>,
    /// Covariates, which stay in the model during the search.
    pub adjust: Vec<String>,
    /// The column of row weights.
    pub weights: Option<String>,
    /// The weights are sampling weights even if they are integers, which default to frequency weights.
    pub sampling_weights: bool,
    /// The weights are frequency weights, even if they resemble survey or class weights.
    pub count_weights: bool,
    /// The column of follow-up times, and the target is then the event; or a count's exposure.
    pub time: Option<String>,
    /// The column that is added to the log of an expected count.
    pub offset: Option<String>,
    /// The column of strata or matched sets.
    pub strata: Option<String>,
    /// The likelihood. Default: inferred from the response.
    pub family: Option<FamilyKind>,
    /// Rules to fit without a search. If there are any, the predictors are not checked for leakage.
    pub rules: Vec<String>,
}

impl FrameOptions {
    /// Fails if both types of weights are declared, or one is declared without a column of weights.
    pub(super) fn check_weight_options(&self) -> Result<(), OptionError> {
        use OptionName::{CountWeights, SamplingWeights, Weights};

        match (self.sampling_weights, self.count_weights, &self.weights) {
            (true, true, _) => Err(OptionError::conflicts(SamplingWeights, CountWeights)),
            (true, false, None) => Err(OptionError::requires(SamplingWeights, [Weights])),
            (false, true, None) => Err(OptionError::requires(CountWeights, [Weights])),
            _ => Ok(()),
        }
    }
}
