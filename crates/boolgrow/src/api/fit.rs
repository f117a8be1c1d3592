//! The entry points that fit a logic model.

use std::borrow::Cow;

use boolgrow_table::Table;

use super::options::Options;
use super::tasks::{FitMode, FitTask};
use crate::Result;
use crate::execution::{Observer, Shard};
use crate::glm::{FamilyFactory, create_built_in_family};
use crate::model::LogicModel;
use crate::preprocessing::TrainingData;
use crate::resampling::Bag;
use crate::training::{
    InferenceMode, describe_imputed_values, estimate_baseline_hazard, refit_with_inference,
};

/// Finds Boolean rules that explain the response in `table`, or fits those that `options` gives.
///
/// Pass a large table by value: rows that cannot be used are then dropped without a copy.
///
/// ```
/// use boolgrow::data::{Column, Table};
/// use boolgrow::{Bits, Options, Silent};
///
/// let column = |name, is_true: fn(usize) -> bool| Column::boolean(name, Bits::from_fn(200, is_true));
/// let table = Table::new(vec![
///     column("smoker", |row| row % 2 == 0),
///     column("carrier", |row| row % 3 == 0),
///     column("tall", |row| row % 5 == 0),
///     column("ill", |row| row % 6 == 0),
/// ])?;
/// let model = boolgrow::fit(&table, &Options::new("ill"), &Silent)?;
/// assert_eq!(model.fit.terms[0].expression.to_string(), "smoker & carrier");
/// assert!(model.fit.perfect);
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn fit<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<LogicModel> {
    fit_with(table, options, &create_built_in_family, observer)
}

/// [`fit`] under a custom likelihood.
///
/// `family_factory` creates its [`Family`](crate::family::Family) for any set of rows. The `family` in
/// `options` still determines how the response is read, and how `predict` converts a linear predictor to
/// a mean. The `huber` example fits a robust linear model in this way.
pub fn fit_with<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    family_factory: FamilyFactory,
    observer: &dyn Observer,
) -> Result<LogicModel> {
    let task = FitTask::try_from(options)?;
    task.setup.run_on_data(table.into(), family_factory, |data| train_model(&task, data, &[], observer))
}

/// Trains one `shard` of the bags that `options` request, for [`fit_from_bags`].
pub fn train_bag_shard<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    shard: Shard,
    observer: &dyn Observer,
) -> Result<Vec<Bag>> {
    let task = FitTask::try_from(options)?;
    let FitMode::Bagging(bagging) = &task.mode else { return Ok(Vec::new()) };
    task.setup.run_on_data(table.into(), &create_built_in_family, |data| {
        bagging.train_bags(data, shard.get_work_range(bagging.bag_count), observer)
    })
}

/// Exactly the result of [`fit`], from the concatenated `bags` of every [`train_bag_shard`] of the same
/// table and options.
pub fn fit_from_bags<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    bags: &[Bag],
    observer: &dyn Observer,
) -> Result<LogicModel> {
    let task = FitTask::try_from(options)?;
    task.setup
        .run_on_data(table.into(), &create_built_in_family, |data| train_model(&task, data, bags, observer))
}

/// Runs `task` on `data`. An ensemble takes its first bags from `pretrained_bags`.
fn train_model(
    task: &FitTask,
    data: &TrainingData,
    pretrained_bags: &[Bag],
    observer: &dyn Observer,
) -> Result<LogicModel> {
    let mut model = match task.mode {
        FitMode::Holdout(holdout) => holdout.train_model(data, &task.rule_source, observer)?,
        _ => task.rule_source.train_model(data, &data.frame, observer)?,
    };
    match &task.mode {
        FitMode::Prespecified => refit_with_inference(&mut model, data, InferenceMode::ModelBased)?,
        FitMode::Bagging(bagging) => {
            model.ensemble =
                Some(bagging.train_ensemble(data, pretrained_bags, &mut model.inputs, observer)?);
        }
        FitMode::PointEstimates | FitMode::Holdout(_) => {}
    }
    model.baseline_hazard = estimate_baseline_hazard(&model, &data.frame)?;
    model.row_count = data.original_row_count;
    if let Some(summary) = &mut model.search_summary {
        summary.identifier_columns.extend(data.identifier_names.iter().cloned());
    }
    let imputation_notice = describe_imputed_values(&model, &data.frame.table)?;
    model.notices.splice(0..0, data.collect_notices().into_iter().chain(imputation_notice));
    Ok(model)
}
