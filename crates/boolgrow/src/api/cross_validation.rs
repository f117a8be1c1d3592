//! The entry points that cross-validate a logic model.

use std::borrow::Cow;

use boolgrow_table::Table;

use super::options::Options;
use super::tasks::CrossValidationTask;
use crate::Result;
use crate::execution::Observer;
use crate::glm::{FamilyFactory, create_built_in_family};
use crate::resampling::{CrossValidation, LogicLearner, PredictionScope, RuleSource, cross_validate_learner};

/// Scores logic models of each size on held-out rows. Each fold repeats all that [`fit`](crate::fit())
/// does, from the choice of thresholds to that of the size.
///
/// ```
/// use boolgrow::data::{Column, Table};
/// use boolgrow::{Bits, Options, Silent};
///
/// let column = |name, is_true: fn(usize) -> bool| Column::boolean(name, Bits::from_fn(200, is_true));
/// let (a, b) = (column("a", |row| row % 2 == 0), column("b", |row| row % 3 == 0));
/// let table = Table::new(vec![a, b, column("y", |row| row % 6 == 0)])?;
/// let scores = boolgrow::cross_validate(&table, &Options::new("y"), &Silent)?;
/// assert_eq!((scores.sizes[0].score.auc, scores.chosen.auc), (Some(0.5), Some(1.0)));
/// # Ok::<(), boolgrow::Error>(())
/// ```
pub fn cross_validate<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<CrossValidation> {
    cross_validate_with(table, options, &create_built_in_family, observer)
}

/// [`cross_validate`] under a custom likelihood, as in [`fit_with`](crate::fit_with).
///
/// Each fold is searched, fitted and scored by the deviance of the family that `family_factory` creates.
/// The other measures, such as AUC and R², are those of the `family` in `options`.
pub fn cross_validate_with<'a>(
    table: impl Into<Cow<'a, Table>>,
    options: &Options,
    family_factory: FamilyFactory,
    observer: &dyn Observer,
) -> Result<CrossValidation> {
    let task = CrossValidationTask::try_from(options)?;
    task.setup.run_on_data(table.into(), family_factory, |data| {
        let splits = task.k_fold.draw_splits(&data.frame.outcome, 0)?;
        let validate_source = |rule_source: &RuleSource| {
            let learner = LogicLearner { data, rule_source, scope: PredictionScope::WholePath };
            cross_validate_learner(&learner, &data.frame, family_factory, &splits, observer)
        };
        let mut result = validate_source(&task.rule_source)?;
        if let Some(rule_source) = task.rule_source.to_main_effects_only() {
            result.main_effects_only = Some(validate_source(&rule_source)?.chosen);
        }
        Ok(CrossValidation { row_count: data.original_row_count, notices: data.collect_notices(), ..result })
    })
}
