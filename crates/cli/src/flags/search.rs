//! The flags that constrain a logic model and configure its search.

use std::path::PathBuf;

use anyhow::Result;
use boolgrow::{Effort, MainEffects, Method, Options, Select};
use clap::Args;

use super::choices::Choices;
use super::columns::parse_name_lists;
use super::data::DataFlags;
use super::execution::SeedFlag;
use crate::input::{read_hit_rules, read_model_rules};

const METHODS: Choices<Method> = Choices::new(&["grow", "farlow"]);
const SELECTION_CRITERIA: Choices<Select> = Choices::new(&["bic", "cv"]);
const MAIN_EFFECTS: Choices<MainEffects> = Choices::new(&["auto", "none"]);
const EFFORTS: Choices<Effort> = Choices::new(&["quick", "normal", "exhaustive"]);

/// The constraints on a logic model, and the settings of its search.
#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchFlags {
    /// The maximum number of rules in a model
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Model")]
    max_terms: Option<usize>,
    /// The maximum number of leaves in a model, over all its rules
    #[arg(long, value_name = "N", help_heading = "Model")]
    max_leaves: Option<usize>,
    /// Whether slopes, curves and level effects compete with rules; none gives rules alone
    #[arg(long, default_value = MAIN_EFFECTS.get_name(Options::default().main_effects))]
    #[arg(value_parser = MAIN_EFFECTS.into_parser(), help_heading = "Model")]
    main_effects: MainEffects,
    /// Numeric covariates that get a curve; in a search, the others get one where the data show it
    #[arg(long, value_name = "COLS", hide_short_help = true, help_heading = "Model")]
    spline: Vec<String>,
    /// Exclude xor gates from the search
    #[arg(long, hide_short_help = true, help_heading = "Model")]
    no_xor: bool,
    /// A fixed rule to fit with no search; repeatable
    #[arg(long = "rule", value_name = "EXPR", allow_hyphen_values = true)]
    #[arg(hide_short_help = true, help_heading = "Model")]
    rules: Vec<String>,
    /// Read fixed rules from this model file, as for a replication; its covariates are not included
    #[arg(long, value_name = "MODEL", hide_short_help = true, help_heading = "Model")]
    rules_from: Option<PathBuf>,
    /// The search method: beam and stepwise search on the likelihood, or the paper's algorithm
    #[arg(long, default_value = METHODS.get_name(Options::default().method), value_parser = METHODS.into_parser())]
    #[arg(hide_short_help = true)]
    method: Method,
    /// The criterion for the size: bic to recover the true rule, cv to predict best
    #[arg(long, default_value = SELECTION_CRITERIA.get_name(Options::default().select))]
    #[arg(value_parser = SELECTION_CRITERIA.into_parser())]
    select: Select,
    /// The search budget; exhaustive evaluates every pair of features
    #[arg(long, default_value = EFFORTS.get_name(Options::default().effort), value_parser = EFFORTS.into_parser())]
    #[arg(hide_short_help = true)]
    effort: Effort,
    /// Start the search from the hits in the CSV file that `scan` wrote
    #[arg(long, value_name = "SCAN.csv", hide_short_help = true)]
    start_from: Option<PathBuf>,
    #[arg(long, value_name = "N", hide_short_help = true)]
    #[arg(help = format!("The number of cross-validation folds [default: {}]", Options::DEFAULT_FOLD_COUNT))]
    folds: Option<usize>,
    /// The number of survivors in each generation of --method farlow [default: the number of predictors]
    #[arg(long, value_name = "N", hide_short_help = true)]
    keep: Option<usize>,
    /// Train --method farlow on the first N rows; the rest are the checking set [default: a random half]
    #[arg(long, value_name = "N", hide_short_help = true)]
    train_rows: Option<usize>,
    #[command(flatten)]
    seed: SeedFlag,
}

impl SearchFlags {
    /// Every file that a search of `data` reads, which no output may replace.
    pub fn list_input_files(&self, data: &DataFlags) -> Vec<PathBuf> {
        data.list_input_files()
            .into_iter()
            .chain(self.start_from.clone())
            .chain(self.rules_from.clone())
            .collect()
    }

    /// Fails if the file of `--rules-from` or `--start-from` cannot be read.
    pub fn apply_to(self, options: &mut Options) -> Result<()> {
        options.max_terms = self.max_terms;
        options.max_leaves = self.max_leaves;
        options.main_effects = self.main_effects;
        options.spline = parse_name_lists(&self.spline);
        options.no_xor = self.no_xor;
        options.rules = self.rules_from.as_deref().map(read_model_rules).transpose()?.unwrap_or_default();
        options.rules.extend(self.rules);
        options.method = self.method;
        options.select = self.select;
        options.effort = self.effort;
        options.start_from = self.start_from.as_deref().map(read_hit_rules).transpose()?.unwrap_or_default();
        options.folds = self.folds;
        options.keep = self.keep;
        options.train_rows = self.train_rows;
        options.seed = self.seed.seed;
        Ok(())
    }
}
