//! R's spelling of options and tasks in messages.

use boolgrow::messages::{Interface, NeutralInterface, OptionName, TaskName};

/// Renders options as arguments or parts of a formula, and tasks as the package's functions.
pub(crate) struct RInterface;

/// What R users write instead of `option`, if it is not an argument of the same name.
fn get_r_construct(option: OptionName) -> Option<&'static str> {
    Some(match option {
        OptionName::Target => "the response",
        OptionName::Time => "Surv(time, event)",
        OptionName::Strata => "strata()",
        OptionName::Offset => "offset()",
        OptionName::Categorical => "factor()",
        OptionName::Exclude => "`. - column` in the formula",
        OptionName::Extract => "the formula",
        OptionName::Na => "replace(x, ..., NA)",
        OptionName::Decimal => "as.numeric()",
        OptionName::Json => "summary()",
        OptionName::Size => "boolgrow_at(size)",
        OptionName::Out => "write_boolgrow()",
        OptionName::At => "`times`",
        _ => return None,
    })
}

impl Interface for RInterface {
    fn format_option(&self, option: OptionName) -> String {
        get_r_construct(option).map_or_else(|| NeutralInterface.format_option(option), String::from)
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        match get_r_construct(option) {
            Some(construct) => construct.into(),
            None if value.parse::<f64>().is_ok() => format!("`{} = {value}`", option.as_str()),
            None => format!("`{} = {value:?}`", option.as_str()),
        }
    }

    fn format_task(&self, task: TaskName) -> String {
        let function = match task {
            TaskName::Fit => "boolgrow",
            TaskName::CrossValidate => "boolgrow_cv",
            TaskName::PermutationTest => "boolgrow_test",
            TaskName::Poly => "boolgrow_poly",
            TaskName::Scan => "boolgrow_scan",
            TaskName::Show => "summary",
            _ => task.as_str(),
        };
        format!("{function}()")
    }
}
