//! The assignment of a table's columns to the predictors and covariates.

use boolgrow_messages::{OptionName, PreprocessingError, Result};
use boolgrow_table::{Column, Role, Table, TextFormat};

use super::options::FrameOptions;

/// The indices of the predictors and covariates among the columns of a table.
pub(super) struct ColumnRoles {
    pub predictor_indices: Vec<usize>,
    pub covariate_indices: Vec<usize>,
}

/// Assigns the columns of `table` by `options`, and those that no option names by their default [`Role`].
/// Fails if a named column does not exist, has two roles, or holds dates where they are not usable.
pub(super) fn assign_column_roles(
    table: &Table,
    target: &String,
    options: &FrameOptions,
) -> Result<ColumnRoles> {
    let mut assigned_options = vec![None; table.columns().len()];
    let mut covariate_indices = Vec::new();
    for (option, name) in iter_named_columns(target, options) {
        let index = table.get_column_index(name)?;
        let accepts_dates = matches!(option, OptionName::Strata | OptionName::Exclude);
        if table.columns()[index].text_format == TextFormat::Dates && !accepts_dates {
            return Err(PreprocessingError::DateColumn { column: name.clone(), option }.into());
        }
        match assigned_options[index].replace(option) {
            Some(first_option) if first_option != option => {
                let column = name.clone();
                return Err(PreprocessingError::ConflictingColumnRoles {
                    column,
                    first_option,
                    second_option: option,
                }
                .into());
            }
            None if option == OptionName::Adjust => covariate_indices.push(index),
            _ => {}
        }
    }
    if covariate_indices.is_empty() {
        covariate_indices = find_unassigned_columns(table.columns(), &assigned_options, Role::Covariate);
    }
    let predictor_indices = find_unassigned_columns(table.columns(), &assigned_options, Role::Predictor);
    Ok(ColumnRoles { predictor_indices, covariate_indices })
}

/// Each option that assigns a role, with each column that it names.
fn iter_named_columns<'a>(
    target: &'a String,
    options: &'a FrameOptions,
) -> impl Iterator<Item = (OptionName, &'a String)> {
    [
        (OptionName::Target, std::slice::from_ref(target)),
        (OptionName::Time, options.time.as_slice()),
        (OptionName::Offset, options.offset.as_slice()),
        (OptionName::Weights, options.weights.as_slice()),
        (OptionName::Strata, options.strata.as_slice()),
        (OptionName::Adjust, &options.adjust),
        (OptionName::Exclude, &options.exclude),
    ]
    .into_iter()
    .flat_map(|(option, names)| std::iter::repeat(option).zip(names))
}

/// The indices of the `columns` that have the default `role` and no entry in `assigned_options`.
fn find_unassigned_columns(
    columns: &[Column],
    assigned_options: &[Option<OptionName>],
    role: Role,
) -> Vec<usize> {
    (0..columns.len())
        .filter(|&index| columns[index].role == role && assigned_options[index].is_none())
        .collect()
}
