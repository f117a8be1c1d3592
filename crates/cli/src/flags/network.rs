//! The flags that apply only to polynomial networks.

use boolgrow::poly::{Criterion, PolyMethod, PolyOptions};
use clap::Args;
use clap::builder::BoolishValueParser;

use super::choices::Choices;

pub(crate) const POLY_METHODS: Choices<PolyMethod> = Choices::new(&["grow", "ivakhnenko", "combi"]);
const CRITERIA: Choices<Criterion> = Choices::new(&["regularity", "minimum-bias", "leave-one-out"]);

/// The settings of a polynomial network, for `poly` and `cv --poly`.
#[derive(Args)]
#[command(next_help_heading = "Polynomial networks")]
pub(crate) struct NetworkFlags {
    /// Treat the rows as a time series, oldest first, and predict from the last N values of the target
    #[arg(long, value_name = "N")]
    lags: Option<usize>,
    /// Whether to model the first differences of the series [default: if it is non-stationary]
    #[arg(long, value_name = "yes|no", num_args = 0..=1, default_missing_value = "yes", hide_short_help = true)]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    difference: Option<bool>,
    #[arg(long, value_parser = CRITERIA.into_parser(), hide_short_help = true)]
    #[arg(help = format!(
        "The external criterion of ivakhnenko and combi [default: {}]",
        CRITERIA.get_name(Criterion::default())
    ))]
    criterion: Option<Criterion>,
    /// In ivakhnenko, keep the pairs whose r is below this
    #[arg(long, value_name = "R", allow_negative_numbers = true, hide_short_help = true)]
    threshold: Option<f64>,
    #[arg(long, value_name = "N", hide_short_help = true)]
    #[arg(help = format!("In combi, the maximum degree of a term [default: {}]", PolyOptions::DEFAULT_DEGREE))]
    degree: Option<usize>,
}

impl NetworkFlags {
    pub fn into_options(self, method: PolyMethod) -> PolyOptions {
        let Self { lags, difference, criterion, threshold, degree } = self;
        PolyOptions { method, lags, difference, criterion, threshold, degree, ..PolyOptions::default() }
    }
}
