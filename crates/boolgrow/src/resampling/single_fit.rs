//! The learner of one logic regression under a fixed penalty, for penalty selection and bagging.

use boolgrow_table::ColumnSchema;

use super::evaluation::{Learner, PathPredictions};
use super::splits::Split;
use super::test_rows::predict_rows;
use crate::Result;
use crate::execution::Observer;
use crate::model::Fit;
use crate::preprocessing::TrainingData;
use crate::rules::{Rule, RuleEvaluator};
use crate::training::{InferenceMode, RulePath, RuleRegression, RuleSearch};

/// The rows from which the levels and fill values of a regression's columns are learned.
#[derive(Clone, Copy)]
pub(super) enum SchemaSource {
    TrainingRows,
    /// All rows, so that the regressions of different splits share one schema for each column.
    AllRows,
}

/// A regression, and the schemas of the columns that it reads.
pub(super) struct SingleFit {
    pub fit: Fit,
    pub inputs: Vec<ColumnSchema>,
}

/// Searches the training rows, and fits only the rule set that the penalty selects.
pub(super) struct SingleFitLearner<'a> {
    pub data: &'a TrainingData<'a>,
    pub search: &'a RuleSearch,
    pub penalty_factor: f64,
    pub schema_source: SchemaSource,
}

impl SingleFitLearner<'_> {
    /// The schemas, from all rows, of the covariates and of the columns that the chosen model of `path` reads.
    fn infer_shared_schemas(&self, path: &RulePath) -> Result<Vec<ColumnSchema>> {
        let frame = &self.data.frame;
        let mut schemas = self.data.covariates.schemas.clone();
        let leaf_columns = path.get_chosen_rules().iter().flat_map(Rule::leaves).map(|leaf| &leaf.column);
        for name in leaf_columns.chain(path.get_chosen_set().main_effects.iter().map(|effect| &effect.column))
        {
            if schemas.iter().all(|schema| schema.name != *name) {
                let column = frame.table.column(name)?;
                schemas.push(ColumnSchema::from_column(column, frame.outcome.weights.as_deref()));
            }
        }
        Ok(schemas)
    }
}

impl Learner for SingleFitLearner<'_> {
    type Model = SingleFit;

    fn fit(&self, split: &Split, observer: &dyn Observer) -> Result<SingleFit> {
        let training = self.data.select_rows(&split.training_rows)?;
        let mut path = self.search.find_path(&training, self.penalty_factor, observer)?;
        let mut inputs = match self.schema_source {
            SchemaSource::TrainingRows => std::mem::take(&mut path.inputs),
            SchemaSource::AllRows => self.infer_shared_schemas(&path)?,
        };
        ColumnSchema::merge(&mut inputs, training.covariates.schemas.iter().cloned());
        let evaluator = RuleEvaluator::new(&training.frame.table, &inputs)?;
        let fit = RuleRegression::new(&training, evaluator).fit(
            path.get_chosen_rules(),
            &path.get_chosen_set().main_effects,
            InferenceMode::None,
        )?;
        Ok(SingleFit { fit, inputs })
    }

    fn predict(&self, model: &SingleFit, split: &Split) -> Result<PathPredictions> {
        predict_rows(
            &self.data.frame.table,
            std::slice::from_ref(&model.fit),
            &model.inputs,
            &split.test_rows,
        )
    }
}
