//! The options of every interface. They deserialise, so a binding passes them by name.

use boolgrow_messages::{OptionError, OptionName, Result, Setting, TaskName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::execution::Device;
use crate::glm::FamilyKind;
use crate::preprocessing::FrameOptions;
use crate::search::SearchOptions;
use crate::search::{Effort, MainEffects, Method};

/// The options that assign roles to columns and choose the family.
pub(crate) const FRAME_OPTIONS: &[OptionName] = &[
    OptionName::Target,
    OptionName::Exclude,
    OptionName::Categorical,
    OptionName::Positive,
    OptionName::Adjust,
    OptionName::Weights,
    OptionName::SamplingWeights,
    OptionName::CountWeights,
    OptionName::Time,
    OptionName::Offset,
    OptionName::Strata,
    OptionName::Family,
];

/// The setting of [`Method::Farlow`], for messages.
pub(super) const FARLOW_METHOD: Setting = Setting::with_value(OptionName::Method, "farlow");

/// The setting of [`Select::Cv`], for messages.
pub(super) const CV_SELECTION: Setting = Setting::with_value(OptionName::Select, "cv");

/// The options of a task. Each field is the command's option of the same name.
///
/// A task fails if an option that it would ignore differs from its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The response column. Default: the table's own, which PLINK files have.
    pub target: Option<String>,
    /// Columns that are not predictors.
    pub exclude: Vec<String>,
    /// Numeric columns whose values are unordered labels.
    pub categorical: Vec<String>,
    /// The label of a binary response whose probability is modelled.
    pub positive: Option<String>,
    /// Covariates, which stay in the model during the search.
    pub adjust: Vec<String>,
    /// Numeric covariates that get a curve. In a search, the others get one where the data show it.
    pub spline: Vec<String>,
    /// The column of row weights.
    pub weights: Option<String>,
    /// The weights are sampling weights even if they are integers, which otherwise are frequency weights.
    pub sampling_weights: bool,
    /// The weights are frequency weights, even if they resemble survey or class weights.
    pub count_weights: bool,
    /// The column of follow-up times, which makes the target the event indicator; or a count's exposure.
    pub time: Option<String>,
    /// The column that is added to the log of an expected count.
    pub offset: Option<String>,
    /// The column of strata or matched sets.
    pub strata: Option<String>,

    /// The likelihood. Default: inferred from the response.
    pub family: Option<FamilyKind>,
    /// The maximum number of rules in a model.
    pub max_terms: Option<usize>,
    /// The maximum number of leaves in a model, over all its rules.
    pub max_leaves: Option<usize>,
    /// Leave xor gates out of the search.
    pub no_xor: bool,
    /// Whether slopes, curves and level effects compete with the rules.
    pub main_effects: MainEffects,
    /// Rules to fit as they are, with no search.
    pub rules: Vec<String>,
    /// The rules were fixed before these rows were seen, so intervals and p-values are valid.
    pub prespecified: bool,
    /// Report the best rule even if its gain is less than its penalty.
    pub force_rule: bool,

    /// The search method.
    pub method: Method,
    /// How the model's size is chosen.
    pub select: Select,
    /// The work budget of the search.
    pub effort: Effort,
    /// Rules to start the search from, such as a scan's hits.
    pub start_from: Vec<String>,
    /// The number of survivors of each generation in the paper's methods. Default: the number of predictors.
    pub keep: Option<usize>,
    /// Train the paper's methods on this many first rows, and check on the rest.
    pub train_rows: Option<usize>,

    /// The fraction of the rows that is held out of the search, and gives intervals and p-values.
    pub holdout: Option<f64>,
    /// The number of searches on subsamples, whose predictions are averaged.
    pub bags: Option<usize>,
    /// The number of folds in cross-validation. Default: 5. A fit uses it only with [`Select::Cv`].
    pub folds: Option<usize>,
    /// The number of permutations in a test. Default: 999.
    pub permutations: Option<usize>,
    /// Also test, for each size up to the chosen one, whether a larger model adds anything.
    pub conditional: bool,

    /// The seed of every random choice.
    pub seed: u64,
    /// The number of threads. Default: one per core. The result does not depend on it.
    pub threads: Option<usize>,
    /// Where `fit` and `scan` count pairs. The result does not depend on it.
    pub device: Device,
}

impl Options {
    /// The number of folds if `folds` is `None`.
    pub const DEFAULT_FOLD_COUNT: usize = crate::resampling::DEFAULT_FOLD_COUNT;

    /// The number of permutations if `permutations` is `None`. With the observed response that makes 1,000.
    pub const DEFAULT_PERMUTATION_COUNT: usize = 999;

    /// The defaults, with `target` as the response.
    pub fn new(target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..Self::default() }
    }

    /// Fails on the first option that differs from its default and is in none of the groups of
    /// `used_options`, since `task` would ignore it. Every task accepts `threads`.
    pub(crate) fn reject_unused(&self, task: TaskName, used_options: &[&[OptionName]]) -> Result<()> {
        let is_used = |option| used_options.iter().any(|group| group.contains(&option));
        match self.list_settings().into_iter().find(|setting| !is_used(setting.option)) {
            Some(setting) => Err(OptionError::UnusedByTask { setting, task }.into()),
            None => Ok(()),
        }
    }

    /// The setting of the first field that is among `options` and differs from its default.
    pub(crate) fn find_setting(&self, options: &[OptionName]) -> Option<Setting> {
        self.list_settings().into_iter().find(|setting| options.contains(&setting.option))
    }

    /// The options other than `threads` that differ from their defaults, in the order of the fields.
    fn list_settings(&self) -> Vec<Setting> {
        let defaults = Self::default();
        // The pattern is exhaustive, so a new field does not compile until it is listed.
        macro_rules! compare_fields {
            ($($field:ident => $setting:expr,)*) => {{
                let Self { $($field,)* threads: _ } = self;
                [$((*$field != defaults.$field).then(|| Setting::from($setting)),)*]
            }};
        }
        let settings = compare_fields! {
            target => OptionName::Target,
            exclude => OptionName::Exclude,
            categorical => OptionName::Categorical,
            positive => OptionName::Positive,
            adjust => OptionName::Adjust,
            spline => OptionName::Spline,
            weights => OptionName::Weights,
            sampling_weights => OptionName::SamplingWeights,
            count_weights => OptionName::CountWeights,
            time => OptionName::Time,
            offset => OptionName::Offset,
            strata => OptionName::Strata,
            family => OptionName::Family,
            max_terms => OptionName::MaxTerms,
            max_leaves => OptionName::MaxLeaves,
            no_xor => OptionName::NoXor,
            main_effects => OptionName::MainEffects,
            rules => OptionName::Rules,
            prespecified => OptionName::Prespecified,
            force_rule => OptionName::ForceRule,
            method => FARLOW_METHOD,
            select => CV_SELECTION,
            effort => OptionName::Effort,
            start_from => OptionName::StartFrom,
            keep => OptionName::Keep,
            train_rows => OptionName::TrainRows,
            holdout => OptionName::Holdout,
            bags => OptionName::Bags,
            folds => OptionName::Folds,
            permutations => OptionName::Permutations,
            conditional => OptionName::Conditional,
            seed => OptionName::Seed,
            device => OptionName::Device,
        };
        settings.into_iter().flatten().collect()
    }
}

/// How a model's size is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Select {
    /// A BIC-type penalty, which aims to recover the true rules.
    #[default]
    #[serde(rename = "bic")]
    Bic,
    /// The penalty that predicts best when the whole search is repeated inside folds.
    #[serde(rename = "cv")]
    Cv,
}

impl From<&Options> for FrameOptions {
    fn from(options: &Options) -> Self {
        Self {
            target: options.target.clone(),
            exclude: options.exclude.clone(),
            categorical: options.categorical.clone(),
            positive: options.positive.clone(),
            adjust: options.adjust.clone(),
            weights: options.weights.clone(),
            sampling_weights: options.sampling_weights,
            count_weights: options.count_weights,
            time: options.time.clone(),
            offset: options.offset.clone(),
            strata: options.strata.clone(),
            family: options.family,
            rules: options.rules.clone(),
        }
    }
}

impl From<&Options> for SearchOptions {
    fn from(options: &Options) -> Self {
        Self {
            max_terms: options.max_terms,
            max_leaves: options.max_leaves,
            no_xor: options.no_xor,
            main_effects: options.main_effects,
            excludes_rules: false,
            effort: options.effort,
            start_from: options.start_from.clone(),
            keep: options.keep,
            train_rows: options.train_rows,
            seed: options.seed,
            threads: options.threads,
            device: options.device,
        }
    }
}
