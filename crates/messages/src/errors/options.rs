//! [`OptionError`] and its messages.

use std::fmt;

use crate::interface::{Categorized, ErrorKind, Interface, Message};
use crate::names::{OptionName, TaskName};

/// An option, either with one particular value or with any value other than its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    pub option: OptionName,
    pub value: Option<&'static str>,
}

impl Setting {
    /// `option` with any value other than its default.
    pub const fn new(option: OptionName) -> Self {
        Self { option, value: None }
    }

    /// `option` with the given `value`.
    pub const fn with_value(option: OptionName, value: &'static str) -> Self {
        Self { option, value: Some(value) }
    }
}

impl From<OptionName> for Setting {
    fn from(option: OptionName) -> Self {
        Self::new(option)
    }
}

impl Message for Setting {
    fn render(&self, interface: &dyn Interface) -> String {
        match self.value {
            Some(value) => interface.format_setting(self.option, value),
            None => interface.format_option(self.option),
        }
    }
}

/// The valid values of a real-valued option.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Interval {
    /// The open interval (0, 1).
    OpenUnit,
    /// The closed interval from 0 to 1.
    ClosedUnit,
    /// The closed interval from `min` to `max`.
    Closed { min: f64, max: f64 },
    /// The finite numbers above 0.
    Positive,
    /// The numbers whose absolute value is below this bound.
    MagnitudeBelow(f64),
    /// The finite numbers from 0 up.
    NonNegative,
}

impl Interval {
    /// Whether `value` lies in the interval. NaN lies in none.
    pub fn contains(self, value: f64) -> bool {
        match self {
            Self::OpenUnit => value > 0.0 && value < 1.0,
            Self::ClosedUnit => (0.0..=1.0).contains(&value),
            Self::Closed { min, max } => (min..=max).contains(&value),
            Self::Positive => value > 0.0 && value.is_finite(),
            Self::MagnitudeBelow(bound) => value.abs() < bound,
            Self::NonNegative => value >= 0.0 && value.is_finite(),
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OpenUnit => formatter.write_str("strictly between 0 and 1"),
            Self::ClosedUnit => formatter.write_str("from 0 to 1"),
            Self::Closed { min, max } => write!(formatter, "from {min} to {max}"),
            Self::Positive => formatter.write_str("a positive number"),
            Self::MagnitudeBelow(bound) => write!(formatter, "below {bound:e} in absolute value"),
            Self::NonNegative => formatter.write_str("a non-negative number"),
        }
    }
}

/// An option has an invalid value, or conflicts with another option or with the task.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum OptionError {
    /// An integer option lies outside `min..=max`. A `max` of `usize::MAX` means no upper bound.
    OutOfRange { option: OptionName, value: usize, min: usize, max: usize },
    /// A real-valued option lies outside its interval.
    OutsideInterval { option: OptionName, value: f64, interval: Interval },
    /// `setting` applies only together with one of the settings in `required`.
    Requires { setting: Setting, required: Vec<Setting> },
    /// Two settings exclude each other.
    Conflicts { first: Setting, second: Setting },
    /// `setting` is not the default, but `task` would ignore it.
    UnusedByTask { setting: Setting, task: TaskName },
    /// There are more given rules than a model may have.
    TooManyRules { rule_count: usize, max_count: usize },
    /// Rules are given, so no search runs that `setting` could configure.
    SearchOptionWithRules { setting: Setting },
    /// Starting rules are combined with a `setting` that holds rows out.
    StartRulesWithResampling { setting: Setting },
    /// Starting rules are given to a `task` that holds rows out or permutes them.
    StartRulesInResamplingTask { task: TaskName },
    /// Prespecified rules are combined with a holdout, which they do not need.
    PrespecifiedWithHoldout,
    /// A holdout is combined with bagging.
    HoldoutWithBags,
    /// A simulation is asked for a family other than binary and linear.
    UnsupportedSimulationFamily { family: String },
    /// A simulation has another number of effects than of rules.
    EffectCountMismatch { effect_count: usize, rule_count: usize },
    /// A simulation has both ways to give the label noise.
    DuplicateLabelNoise,
    /// A planted rule reads the simulated response.
    PlantedRuleUsesResponse { column: String },
    /// A simulation has fewer columns than its rules read.
    TooFewSimulatedColumns { column_count: usize, min_count: usize },
    /// A simulated table would exceed the limit on columns or on cells.
    SimulationTooLarge { row_count: usize, column_count: usize, max_column_count: usize, max_cell_count: u64 },
}

impl OptionError {
    /// Fails with [`OutOfRange`](Self::OutOfRange) if `value` is given and lies outside `range`.
    pub fn check_range(
        option: OptionName,
        value: Option<usize>,
        range: std::ops::RangeInclusive<usize>,
    ) -> Result<(), Self> {
        match value.filter(|value| !range.contains(value)) {
            Some(value) => Err(Self::OutOfRange { option, value, min: *range.start(), max: *range.end() }),
            None => Ok(()),
        }
    }

    /// Fails with [`OutsideInterval`](Self::OutsideInterval) if `value` is given and lies outside `interval`.
    pub fn check_interval(option: OptionName, value: Option<f64>, interval: Interval) -> Result<(), Self> {
        match value.filter(|&value| !interval.contains(value)) {
            Some(value) => Err(Self::OutsideInterval { option, value, interval }),
            None => Ok(()),
        }
    }

    /// The error that `setting` applies only together with one of `required`.
    pub fn requires(setting: impl Into<Setting>, required: impl IntoIterator<Item: Into<Setting>>) -> Self {
        Self::Requires { setting: setting.into(), required: required.into_iter().map(Into::into).collect() }
    }

    /// The error that `first` and `second` exclude each other.
    pub fn conflicts(first: impl Into<Setting>, second: impl Into<Setting>) -> Self {
        Self::Conflicts { first: first.into(), second: second.into() }
    }
}

impl Message for OptionError {
    fn render(&self, interface: &dyn Interface) -> String {
        let name = |option| interface.format_option(option);
        match self {
            Self::OutOfRange { option, value, min, max: usize::MAX } => {
                format!("{} must be at least {min}, not {value}", name(*option))
            }
            Self::OutOfRange { option, value, min, max } => {
                format!("{} must be from {min} to {max}, not {value}", name(*option))
            }
            Self::OutsideInterval { option, value, interval } => {
                format!("{} must be {interval}, not {}", name(*option), format_number(*value))
            }
            Self::Requires { setting, required } => {
                let alternatives: Vec<String> =
                    required.iter().map(|other| other.render(interface)).collect();
                format!("{} requires {}", setting.render(interface), alternatives.join(" or "))
            }
            Self::Conflicts { first, second } => {
                format!("{} cannot be combined with {}", first.render(interface), second.render(interface))
            }
            Self::UnusedByTask { setting, task } => format!(
                "{} does not use {}; remove that option",
                interface.format_task(*task),
                setting.render(interface)
            ),
            Self::TooManyRules { rule_count, max_count } => {
                format!("the number of rules must be at most {max_count}, not {rule_count}")
            }
            Self::SearchOptionWithRules { setting } => format!(
                "{} cannot be combined with {}: given rules are fitted with no search",
                setting.render(interface),
                name(OptionName::Rules)
            ),
            Self::StartRulesWithResampling { setting } => {
                describe_start_rule_bias(interface, "combined with", &setting.render(interface))
            }
            Self::StartRulesInResamplingTask { task } => {
                describe_start_rule_bias(interface, "used in", &interface.format_task(*task))
            }
            Self::PrespecifiedWithHoldout => format!(
                "{} cannot be combined with {}: prespecified rules have valid intervals on all rows",
                name(OptionName::Prespecified),
                name(OptionName::Holdout)
            ),
            Self::HoldoutWithBags => format!(
                "{} gives intervals for one model and {} averages many; choose one",
                name(OptionName::Holdout),
                name(OptionName::Bags)
            ),
            Self::UnsupportedSimulationFamily { family } => format!(
                "{} generates a binary or a linear response, not {family}",
                interface.format_task(TaskName::Simulate)
            ),
            Self::EffectCountMismatch { effect_count, rule_count } => format!(
                "{} must have one value for each rule, not {effect_count} for {rule_count}",
                name(OptionName::Effects)
            ),
            Self::DuplicateLabelNoise => format!(
                "give {} or {}, not both: q equals a flip probability of (1 - q) / 2",
                name(OptionName::Q),
                name(OptionName::Flip)
            ),
            Self::PlantedRuleUsesResponse { column } => {
                format!("a rule cannot use `{column}`, which is the response")
            }
            Self::TooFewSimulatedColumns { column_count, min_count } => format!(
                "{} is {column_count}, but the rules need at least {min_count} columns",
                name(OptionName::Columns)
            ),
            Self::SimulationTooLarge { row_count, column_count, max_column_count, max_cell_count } => {
                format!(
                    "{row_count} rows of {column_count} columns are too many: the limits are {max_column_count} \
                 columns and {max_cell_count} cells"
                )
            }
        }
    }
}

impl Categorized for OptionError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Options
    }
}

/// `value` in decimal notation, or in scientific notation if it has more than 15 integer digits.
fn format_number(value: f64) -> String {
    if value.abs() < 1e15 { value.to_string() } else { format!("{value:e}") }
}

/// Why starting rules cannot be used with `resampling`, the rendered name of an option or task.
fn describe_start_rule_bias(interface: &dyn Interface, relation: &str, resampling: &str) -> String {
    format!(
        "{} cannot be {relation} {resampling}: its rules were selected on all rows, which biases held-out \
         scores and p-values",
        interface.format_option(OptionName::StartFrom)
    )
}
