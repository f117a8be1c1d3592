//! The entry point that cross-validates the whole search for a polynomial network.

use boolgrow_messages::{PolynomialError, TaskName};
use boolgrow_table::Table;

use super::options::PolyOptions;
use crate::Result;
use crate::execution::{Observer, with_threads};
use crate::glm::create_built_in_family;
use crate::gmdh::PathScope;
use crate::model::polynomial::PolyModel;
use crate::numeric::gather_rows;
use crate::preprocessing::ModelFrame;
use crate::resampling::{CrossValidation, KFold, Learner, PathPredictions, Split, cross_validate_learner};
use crate::training::polynomial::{ModelPath, PolynomialTask, fit_model_path};

/// Scores polynomial networks on held-out rows. Each fold repeats all steps of [`poly`](crate::poly()).
///
/// A size is a generation number in the paper's method, and otherwise a number of terms. A time series is scored
/// by forward chaining: each segment of its second half is predicted one step ahead, by a network that is fitted
/// to the rows before that segment.
pub fn cross_validate(
    table: &Table,
    options: &PolyOptions,
    observer: &dyn Observer,
) -> Result<CrossValidation> {
    let task = options.to_task(TaskName::CrossValidate)?;
    let k_fold = KFold::new(options.common.folds, options.common.seed)?;
    with_threads(options.common.threads, || {
        let frame = task.build_model_frame(table)?;
        if task.is_time_series() {
            let splits = create_forward_chaining_splits(frame.table.rows(), k_fold.fold_count())?;
            let source_rows = frame.find_source_row_indices(table, &task.frame_options)?;
            let learner = SeriesLearner { source_table: table, source_rows, task: &task };
            cross_validate_learner(&learner, &frame, &create_built_in_family, &splits, observer)
        } else {
            let splits = k_fold.draw_splits(&frame.outcome, 0)?;
            let learner = NetworkLearner { source_table: table, frame: &frame, task: &task };
            cross_validate_learner(&learner, &frame, &create_built_in_family, &splits, observer)
        }
    })
}

/// Fits networks to independent rows.
struct NetworkLearner<'a> {
    source_table: &'a Table,
    frame: &'a ModelFrame<'a>,
    task: &'a PolynomialTask,
}

impl Learner for NetworkLearner<'_> {
    type Model = ModelPath;

    fn fit(&self, split: &Split, observer: &dyn Observer) -> Result<ModelPath> {
        let training_frame = self.frame.select_rows(&split.training_rows);
        fit_model_path(self.source_table, &training_frame, self.task, PathScope::AllSizes, observer)
    }

    fn predict(&self, path: &ModelPath, split: &Split) -> Result<PathPredictions> {
        let test_table = self.frame.table.select_rows(&split.test_rows);
        predict_path(path, |model| Ok(model.compute_table_outputs(&test_table)?.values))
    }
}

/// Fits networks to a time series, whose lags are read from the source table.
struct SeriesLearner<'a> {
    source_table: &'a Table,
    /// The row of `source_table` of each row of the model frame.
    source_rows: Vec<u32>,
    task: &'a PolynomialTask,
}

impl Learner for SeriesLearner<'_> {
    type Model = ModelPath;

    fn fit(&self, split: &Split, observer: &dyn Observer) -> Result<ModelPath> {
        let first_test_row = self.source_rows[split.training_rows.len()];
        let training_table = self.source_table.select_rows(&Vec::from_iter(0..first_test_row));
        let training_frame = self.task.build_model_frame(&training_table)?;
        fit_model_path(&training_table, &training_frame, self.task, PathScope::AllSizes, observer)
    }

    fn predict(&self, path: &ModelPath, split: &Split) -> Result<PathPredictions> {
        let test_rows = gather_rows(&self.source_rows, &split.test_rows);
        predict_path(path, |model| {
            Ok(gather_rows(&model.compute_table_outputs(self.source_table)?.values, &test_rows))
        })
    }
}

/// Applies `predict_test_rows` to each model of `path`.
fn predict_path(
    path: &ModelPath,
    predict_test_rows: impl Fn(&PolyModel) -> Result<Vec<f64>>,
) -> Result<PathPredictions> {
    let sizes = path.models.iter().map(|(size, model)| Ok((*size, predict_test_rows(model)?)));
    Ok(PathPredictions { sizes: sizes.collect::<Result<_>>()?, chosen_index: path.selected_index })
}

/// `fold_count` splits whose test rows partition the second half of `row_count` rows. Each trains on all rows
/// before its test rows.
fn create_forward_chaining_splits(row_count: usize, fold_count: usize) -> Result<Vec<Split>> {
    if fold_count > row_count / 2 {
        return Err(PolynomialError::SeriesTooShortForFolds { row_count, fold_count }.into());
    }
    let get_boundary = |index: usize| (row_count - row_count / 2 * (fold_count - index) / fold_count) as u32;
    let create_split = |index| Split {
        training_rows: (0..get_boundary(index)).collect(),
        test_rows: (get_boundary(index)..get_boundary(index + 1)).collect(),
    };
    Ok((0..fold_count).map(create_split).collect())
}
