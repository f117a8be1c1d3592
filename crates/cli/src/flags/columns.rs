//! The flags that assign roles to columns.

use boolgrow::{FamilyKind, Options};
use clap::Args;

use super::choices::Choices;

const FAMILIES: Choices<FamilyKind> =
    Choices::new(&["binary", "linear", "multiclass", "poisson", "cox", "exponential"]);

/// The response column, and the columns that are excluded or categorical.
#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub(crate) struct TargetFlags {
    /// The response column [default: the phenotype of a PLINK study]
    #[arg(long, short, value_name = "COL")]
    target: Option<String>,
    /// Columns to exclude, separated by commas
    #[arg(long, value_name = "COLS")]
    exclude: Vec<String>,
    /// Numeric columns to treat as unordered categories
    #[arg(long, value_name = "COLS", hide_short_help = true)]
    categorical: Vec<String>,
}

impl TargetFlags {
    pub fn apply_to(self, options: &mut Options) {
        options.target = self.target;
        options.exclude = parse_name_lists(&self.exclude);
        options.categorical = parse_name_lists(&self.categorical);
    }
}

/// The response with its family, covariates, weights and strata.
#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub(crate) struct ResponseFlags {
    #[command(flatten)]
    target: TargetFlags,
    /// The class of a binary response whose probability is modelled
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true, hide_short_help = true)]
    positive: Option<String>,
    /// Covariates, which stay in the model during the search
    #[arg(long, value_name = "COLS")]
    adjust: Vec<String>,
    /// The column of row weights; a weight of 2 counts as a repeated row
    #[arg(long, value_name = "COL", hide_short_help = true)]
    weights: Option<String>,
    /// Treat --weights as sampling weights, whose scale is irrelevant, even if they are integers
    #[arg(long, hide_short_help = true)]
    sampling_weights: bool,
    /// Treat --weights as frequency weights, even if they resemble sampling or class weights
    #[arg(long, hide_short_help = true)]
    count_weights: bool,
    /// The column of follow-up times, with the target as the event indicator; or a count's exposure
    #[arg(long, value_name = "COL", hide_short_help = true)]
    time: Option<String>,
    /// The column that is added to the log of an expected count
    #[arg(long, value_name = "COL", hide_short_help = true)]
    offset: Option<String>,
    /// The column of strata or matched sets
    #[arg(long, value_name = "COL", hide_short_help = true)]
    strata: Option<String>,
    /// The likelihood [default: inferred from the response]
    #[arg(long, value_parser = FAMILIES.into_parser(), hide_short_help = true, help_heading = "Model")]
    family: Option<FamilyKind>,
}

impl ResponseFlags {
    pub fn apply_to(self, options: &mut Options) {
        self.target.apply_to(options);
        options.positive = self.positive;
        options.adjust = parse_name_lists(&self.adjust);
        options.weights = self.weights;
        options.sampling_weights = self.sampling_weights;
        options.count_weights = self.count_weights;
        options.time = self.time;
        options.offset = self.offset;
        options.strata = self.strata;
        options.family = self.family;
    }
}

/// The names in `lists` such as ``a,b,`c, d` ``. Commas separate names, except between backticks.
pub(super) fn parse_name_lists(lists: &[String]) -> Vec<String> {
    let mut is_quoted = false;
    let mut is_separator = |character: char| {
        is_quoted ^= character == '`';
        character == ',' && !is_quoted
    };
    let mut names = Vec::new();
    for list in lists {
        let items = list.split(&mut is_separator).map(str::trim).filter(|item| !item.is_empty());
        names.extend(items.map(|item| strip_backticks(item).to_owned()));
    }
    names
}

fn strip_backticks(name: &str) -> &str {
    name.strip_prefix('`').and_then(|name| name.strip_suffix('`')).unwrap_or(name)
}
