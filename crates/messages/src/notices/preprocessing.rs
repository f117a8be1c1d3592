//! [`PreprocessingNotice`] and its messages.

use crate::interface::{Interface, Message};
use crate::names::OptionName;

/// How the covariates and weights were interpreted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PreprocessingNotice {
    /// The covariate or level indicator `name` is aliased, and is not in the model.
    CovariateDropped { name: String, is_stratified: bool },
    /// Sampling weights, declared or inferred from their fractions, were rescaled.
    WeightsRescaled { effective_sample_size: f64, is_declared: bool },
    /// Integer weights of undeclared type were interpreted as frequency weights.
    FrequencyWeightsAssumed { weight_sum: f64, row_count: usize },
}

impl Message for PreprocessingNotice {
    fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::CovariateDropped { name, is_stratified } => {
                let scope = if *is_stratified { " within strata" } else { "" };
                format!("covariate `{name}` is dropped: it is constant{scope}, or collinear with the others")
            }
            Self::WeightsRescaled { effective_sample_size, is_declared } => {
                let reason = if *is_declared { "sampling weights" } else { "not whole numbers" };
                format!(
                    "the weights are {reason}, so they are scaled to {effective_sample_size:.0} effective \
                     observations"
                )
            }
            Self::FrequencyWeightsAssumed { weight_sum, row_count } => format!(
                "the weights are whole numbers, so they are frequency weights that expand {row_count} rows to \
                 {weight_sum:.0}; survey weights need {}, or the search selects spurious rules",
                interface.format_option(OptionName::SamplingWeights)
            ),
        }
    }
}
