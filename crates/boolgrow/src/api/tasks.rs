//! The validated options of the three tasks on logic models.
//!
//! Each task's `TryFrom<&Options>` is its only validation. It fails if an option is out of range,
//! conflicts with another, or would be ignored.

use std::borrow::Cow;

use boolgrow_messages::{Interval, OptionError, OptionName, TaskName};
use boolgrow_table::Table;

use super::options::{CV_SELECTION, FARLOW_METHOD, FRAME_OPTIONS, Options, Select};
use crate::execution::with_threads;
use crate::glm::FamilyFactory;
use crate::preprocessing::{CurveOptions, FrameOptions, ModelFrame, TrainingData};
use crate::resampling::{Bagging, HoldoutValidation, KFold, PermutationPlan, RuleSource};
use crate::search::{MAX_TERM_COUNT, Method};
use crate::training::{GivenRules, RuleSearch};
use crate::{Error, Result};

// Larger counts would exhaust time or memory.
const MAX_BAG_COUNT: usize = 100_000;
const MAX_PERMUTATION_COUNT: usize = 10_000_000;
const MAX_RULE_COUNT: usize = 500;

/// The options that every task on logic models accepts, besides the frame and search options.
const COMMON_OPTIONS: &[OptionName] =
    &[OptionName::MainEffects, OptionName::Spline, OptionName::Rules, OptionName::Seed, OptionName::Device];

/// The options of the penalised search, which neither Farlow's method nor given rules use.
const PENALIZED_SEARCH_OPTIONS: &[OptionName] = &[
    OptionName::MaxTerms,
    OptionName::MaxLeaves,
    OptionName::NoXor,
    OptionName::Effort,
    OptionName::ForceRule,
];

/// The options of Farlow's method alone.
const FARLOW_OPTIONS: &[OptionName] = &[OptionName::Keep, OptionName::TrainRows];

/// How a task prepares its data and threads.
pub(super) struct TaskSetup {
    frame_options: FrameOptions,
    curve_options: CurveOptions,
    /// Whether rows are drawn or permuted, so that frequency weights must become repeated rows.
    resamples_rows: bool,
    thread_count: Option<usize>,
}

impl TaskSetup {
    /// `runs_search` is false if the task only fits given rules.
    fn new(options: &Options, runs_search: bool, resamples_rows: bool) -> Self {
        let curve_options =
            CurveOptions { spline_columns: options.spline.clone(), detects_curves: runs_search };
        Self { frame_options: options.into(), curve_options, resamples_rows, thread_count: options.threads }
    }

    /// Builds the training data of `table`, and runs `job` on it in the task's thread pool.
    pub fn run_on_data<T: Send>(
        &self,
        table: Cow<Table>,
        family_factory: FamilyFactory,
        job: impl FnOnce(&TrainingData) -> Result<T> + Send,
    ) -> Result<T> {
        with_threads(self.thread_count, || {
            let frame = ModelFrame::new(table, &self.frame_options)?;
            let data = TrainingData::new(frame, family_factory, self.resamples_rows)?;
            job(&data.with_covariate_curves(&self.curve_options)?)
        })
    }
}

/// What a fit estimates besides its rules and coefficients.
pub(super) enum FitMode {
    PointEstimates,
    /// Intervals from all rows, for rules that were fixed in advance.
    Prespecified,
    Holdout(HoldoutValidation),
    Bagging(Bagging),
}

/// The validated options of [`fit`](crate::fit()).
pub(super) struct FitTask {
    pub setup: TaskSetup,
    pub rule_source: RuleSource,
    pub mode: FitMode,
}

impl TryFrom<&Options> for FitTask {
    type Error = Error;

    fn try_from(options: &Options) -> Result<Self> {
        use OptionName::{Bags, Folds, Holdout, Prespecified, StartFrom};

        let fit_options =
            [OptionName::Method, OptionName::Select, StartFrom, Prespecified, Holdout, Bags, Folds];
        let used_options =
            [FRAME_OPTIONS, COMMON_OPTIONS, PENALIZED_SEARCH_OPTIONS, FARLOW_OPTIONS, &fit_options];
        options.reject_unused(TaskName::Fit, &used_options)?;
        let (rule_source, mode) = (validate_rule_source(options)?, validate_fit_mode(options)?);
        if options.folds.is_some() && options.select != Select::Cv {
            return Err(OptionError::requires(Folds, [CV_SELECTION]).into());
        }
        let resampling = options.find_setting(&[OptionName::Select, Holdout, Bags]);
        if let Some(setting) = resampling {
            if !options.start_from.is_empty() {
                return Err(OptionError::StartRulesWithResampling { setting }.into());
            }
            // `train_rows` counts rows of the whole table, not of a subsample.
            if options.train_rows.is_some() {
                return Err(OptionError::conflicts(OptionName::TrainRows, setting).into());
            }
        }
        let setup = TaskSetup::new(
            options,
            options.rules.is_empty(),
            resampling.is_some() || options.method == Method::Farlow,
        );
        Ok(Self { setup, rule_source, mode })
    }
}

/// The validated options of [`cross_validate`](crate::cross_validate).
pub(super) struct CrossValidationTask {
    pub setup: TaskSetup,
    pub rule_source: RuleSource,
    pub k_fold: KFold,
}

impl TryFrom<&Options> for CrossValidationTask {
    type Error = Error;

    fn try_from(options: &Options) -> Result<Self> {
        let task_options = [OptionName::Method, OptionName::Select, OptionName::Keep, OptionName::Folds];
        validate_resampling_task(options, TaskName::CrossValidate, &task_options)?;
        Ok(Self {
            setup: TaskSetup::new(options, options.rules.is_empty(), true),
            rule_source: validate_rule_source(options)?,
            k_fold: KFold::new(options.folds, options.seed)?,
        })
    }
}

/// The validated options of [`permutation_test`](crate::permutation_test).
pub(super) struct PermutationTask {
    pub setup: TaskSetup,
    pub plan: PermutationPlan,
}

impl TryFrom<&Options> for PermutationTask {
    type Error = Error;

    fn try_from(options: &Options) -> Result<Self> {
        use OptionName::{Conditional, ForceRule, Permutations, Rules};

        validate_resampling_task(options, TaskName::PermutationTest, &[Permutations, Conditional])?;
        OptionError::check_range(Permutations, options.permutations, 1..=MAX_PERMUTATION_COUNT)?;
        if options.conditional && !options.rules.is_empty() {
            return Err(OptionError::conflicts(Conditional, Rules).into());
        }
        // The statistic is always that of a model with a rule; only the sizes to test depend on the choice.
        if options.force_rule && !options.conditional {
            return Err(OptionError::requires(ForceRule, [Conditional]).into());
        }
        let plan = PermutationPlan {
            null_rules: validate_given_rules(options)?,
            search: validate_search(options)?,
            permutation_count: options.permutations.unwrap_or(Options::DEFAULT_PERMUTATION_COUNT),
            tests_each_size: options.conditional,
            seed: options.seed,
        };
        Ok(Self { setup: TaskSetup::new(options, true, true), plan })
    }
}

/// Fails if `options` has starting rules, or sets an option that is neither common to the tasks nor
/// among `task_options`.
fn validate_resampling_task(options: &Options, task: TaskName, task_options: &[OptionName]) -> Result<()> {
    if !options.start_from.is_empty() {
        return Err(OptionError::StartRulesInResamplingTask { task }.into());
    }
    options.reject_unused(task, &[FRAME_OPTIONS, COMMON_OPTIONS, PENALIZED_SEARCH_OPTIONS, task_options])
}

fn validate_rule_source(options: &Options) -> Result<RuleSource> {
    let search = validate_search(options)?;
    if options.rules.is_empty() {
        return Ok(match options.select {
            Select::Bic => RuleSource::Search(search),
            Select::Cv => {
                RuleSource::TunedSearch { search, k_fold: KFold::new(options.folds, options.seed)? }
            }
        });
    }
    let search_options = [OptionName::Method, OptionName::Select, OptionName::StartFrom, OptionName::Bags];
    match options.find_setting(&[&search_options, PENALIZED_SEARCH_OPTIONS].concat()) {
        Some(setting) => Err(OptionError::SearchOptionWithRules { setting }.into()),
        None => Ok(RuleSource::Given(validate_given_rules(options)?)),
    }
}

fn validate_given_rules(options: &Options) -> Result<GivenRules, OptionError> {
    if options.rules.len() > MAX_RULE_COUNT {
        return Err(OptionError::TooManyRules { rule_count: options.rules.len(), max_count: MAX_RULE_COUNT });
    }
    Ok(GivenRules { expressions: options.rules.clone(), excluded_columns: options.exclude.clone() })
}

fn validate_search(options: &Options) -> Result<RuleSearch, OptionError> {
    OptionError::check_range(OptionName::MaxTerms, options.max_terms, 1..=MAX_TERM_COUNT)?;
    OptionError::check_range(OptionName::MaxLeaves, options.max_leaves, 1..=usize::MAX)?;
    OptionError::check_range(OptionName::Keep, options.keep, 1..=usize::MAX)?;
    let error = match options.method {
        Method::Grow => options
            .find_setting(FARLOW_OPTIONS)
            .map(|setting| OptionError::requires(setting, [FARLOW_METHOD])),
        Method::Farlow => {
            let unused_options =
                [&[OptionName::Select, OptionName::StartFrom], PENALIZED_SEARCH_OPTIONS].concat();
            options
                .find_setting(&unused_options)
                .map(|setting| OptionError::conflicts(setting, FARLOW_METHOD))
        }
    };
    match error {
        Some(error) => Err(error),
        None => {
            Ok(RuleSearch { method: options.method, options: options.into(), force_rule: options.force_rule })
        }
    }
}

fn validate_fit_mode(options: &Options) -> Result<FitMode, OptionError> {
    OptionError::check_interval(OptionName::Holdout, options.holdout, Interval::OpenUnit)?;
    OptionError::check_range(OptionName::Bags, options.bags, 2..=MAX_BAG_COUNT)?;
    let seed = options.seed;
    match (options.holdout, options.bags) {
        _ if options.prespecified && options.rules.is_empty() => {
            Err(OptionError::requires(OptionName::Prespecified, [OptionName::Rules]))
        }
        (Some(_), _) if options.prespecified => Err(OptionError::PrespecifiedWithHoldout),
        (Some(_), Some(_)) => Err(OptionError::HoldoutWithBags),
        (Some(fraction), None) => Ok(FitMode::Holdout(HoldoutValidation { fraction, seed })),
        (None, Some(bag_count)) => {
            Ok(FitMode::Bagging(Bagging { bag_count, search: validate_search(options)?, seed }))
        }
        (None, None) if options.prespecified => Ok(FitMode::Prespecified),
        (None, None) => Ok(FitMode::PointEstimates),
    }
}
