//! The public options of polynomial networks, and their validation.

use boolgrow_messages::{Interval, OptionError, OptionName, PolynomialError, Setting, TaskName};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::api::Options;
use crate::glm::FamilyKind;
use crate::gmdh::{
    CombinatorialOptions, Criterion, CriterionOptions, DEFAULT_DEGREE, IvakhnenkoOptions, MAX_DEGREE,
    MAX_GENERATION_WIDTH, MAX_LAG_COUNT, MethodOptions, NetworkOptions, PolyMethod, SeriesOptions,
};
use crate::preprocessing::FrameOptions;
use crate::training::polynomial::PolynomialTask;

/// The fields of [`Options`] that a polynomial network uses.
const USED_COMMON_OPTIONS: &[OptionName] = &[
    OptionName::Target,
    OptionName::Exclude,
    OptionName::Categorical,
    OptionName::Positive,
    OptionName::Weights,
    OptionName::Family,
    OptionName::Keep,
    OptionName::TrainRows,
    OptionName::Seed,
];

const IVAKHNENKO_METHOD: Setting = Setting::with_value(OptionName::Method, "ivakhnenko");
const COMBI_METHOD: Setting = Setting::with_value(OptionName::Method, "combi");
const LEAVE_ONE_OUT_CRITERION: Setting = Setting::with_value(OptionName::Criterion, "leave-one-out");

/// The options of a polynomial network. Each field is the command's option of the same name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolyOptions {
    /// Of these, a network uses `target`, `exclude`, `categorical`, `positive`, `weights`, `family` (linear or
    /// binary), `keep`, `train_rows`, `seed` and `threads`, and its cross-validation also uses `folds`. Setting
    /// any other is an error.
    pub common: Options,
    /// The search method.
    pub method: PolyMethod,
    /// The external criterion of `ivakhnenko` and `combi`. Default: regularity.
    pub criterion: Option<Criterion>,
    /// In `ivakhnenko`, only the pairs whose criterion `r` is below this value survive.
    pub threshold: Option<f64>,
    /// In `combi`, the maximum degree of a term. Default: 2.
    pub degree: Option<usize>,
    /// Treats the rows as a time series, with this many lagged values of the response as predictors.
    pub lags: Option<usize>,
    /// Whether to model the first differences of a series. Default: if it has a trend or a unit root.
    pub difference: Option<bool>,
}

impl PolyOptions {
    /// The default of `degree`.
    #[doc(hidden)]
    pub const DEFAULT_DEGREE: usize = DEFAULT_DEGREE;

    /// The defaults, with `target` as the response.
    pub fn new(target: impl Into<String>) -> Self {
        Self { common: Options::new(target), ..Self::default() }
    }

    /// Fails if an option has an invalid value, or would have no effect on [`poly`](crate::poly()).
    pub fn validate(&self) -> Result<()> {
        self.to_task(TaskName::Poly).map(drop)
    }

    /// The validated options of `task_name`, which is `Poly` or `CrossValidate`. The caller validates `folds`.
    pub(super) fn to_task(&self, task_name: TaskName) -> Result<PolynomialTask> {
        self.reject_unused_common_options(task_name)?;
        if let Some(family) =
            self.common.family.filter(|family| !matches!(family, FamilyKind::Linear | FamilyKind::Binary))
        {
            return Err(PolynomialError::UnsupportedFamily { family: family.to_string() }.into());
        }
        let network_options = NetworkOptions {
            method: self.to_method_options()?,
            series: self.to_series_options()?,
            seed: self.common.seed,
        };
        Ok(PolynomialTask { frame_options: FrameOptions::from(&self.common), network_options })
    }

    /// Fails if a field of `common` is set that `task_name` does not use.
    fn reject_unused_common_options(&self, task_name: TaskName) -> Result<()> {
        let resampling_options: &[OptionName] =
            if task_name == TaskName::CrossValidate { &[OptionName::Folds] } else { &[] };
        // The error names `poly` in both tasks, since cross-validation of a logic model may use the option.
        self.common.reject_unused(TaskName::Poly, &[USED_COMMON_OPTIONS, resampling_options])?;
        Ok(())
    }

    /// Fails if an option is set that only other methods use.
    fn reject_unused_method_options(&self) -> Result<(), OptionError> {
        let method_setting = match self.method {
            PolyMethod::Grow => None,
            PolyMethod::Ivakhnenko => Some(IVAKHNENKO_METHOD),
            PolyMethod::Combi => Some(COMBI_METHOD),
        };
        let require_method = |option: OptionName, is_set: bool, methods: &[Setting]| {
            let is_used = method_setting.is_some_and(|setting| methods.contains(&setting));
            if is_set && !is_used {
                Err(OptionError::requires(option, methods.iter().copied()))
            } else {
                Ok(())
            }
        };
        let criterion_methods = [IVAKHNENKO_METHOD, COMBI_METHOD];
        require_method(OptionName::Keep, self.common.keep.is_some(), &[IVAKHNENKO_METHOD])?;
        require_method(OptionName::Threshold, self.threshold.is_some(), &[IVAKHNENKO_METHOD])?;
        require_method(OptionName::Criterion, self.criterion.is_some(), &criterion_methods)?;
        require_method(OptionName::TrainRows, self.common.train_rows.is_some(), &criterion_methods)?;
        require_method(OptionName::Degree, self.degree.is_some(), &[COMBI_METHOD])
    }

    fn to_method_options(&self) -> Result<MethodOptions> {
        self.reject_unused_method_options()?;
        OptionError::check_range(OptionName::Keep, self.common.keep, 1..=MAX_GENERATION_WIDTH)?;
        OptionError::check_range(OptionName::Degree, self.degree, 1..=MAX_DEGREE)?;
        OptionError::check_interval(OptionName::Threshold, self.threshold, Interval::Positive)?;
        let scoring = self.to_criterion_options()?;
        Ok(match self.method {
            PolyMethod::Grow => MethodOptions::Grow,
            PolyMethod::Ivakhnenko => MethodOptions::Ivakhnenko(IvakhnenkoOptions {
                scoring,
                max_survivor_count: self.common.keep,
                threshold: self.threshold,
            }),
            PolyMethod::Combi => {
                MethodOptions::Combinatorial(CombinatorialOptions { scoring, max_degree: self.degree })
            }
        })
    }

    fn to_criterion_options(&self) -> Result<CriterionOptions> {
        let (criterion, training_row_count) = (self.criterion.unwrap_or_default(), self.common.train_rows);
        if criterion == Criterion::LeaveOneOut && training_row_count.is_some() {
            return Err(OptionError::conflicts(OptionName::TrainRows, LEAVE_ONE_OUT_CRITERION).into());
        }
        if criterion == Criterion::LeaveOneOut && self.lags.is_some() {
            return Err(PolynomialError::LeaveOneOutWithLags.into());
        }
        Ok(CriterionOptions { criterion, training_row_count })
    }

    fn to_series_options(&self) -> Result<Option<SeriesOptions>, OptionError> {
        if self.lags.is_none() && self.difference.is_some() {
            return Err(OptionError::requires(OptionName::Difference, [OptionName::Lags]));
        }
        OptionError::check_range(OptionName::Lags, self.lags, 1..=MAX_LAG_COUNT)?;
        Ok(self.lags.map(|lag_count| SeriesOptions { lag_count, is_differenced: self.difference }))
    }
}
