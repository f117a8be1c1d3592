//! The training of a whole logic model, from given rules or by a search.

use super::evaluation::{Learner, PathPredictions};
use super::penalty_selection::select_penalty;
use super::splits::{KFold, Split};
use super::test_rows::predict_rows;
use crate::Result;
use crate::execution::Observer;
use crate::model::LogicModel;
use crate::preprocessing::{ModelFrame, TrainingData};
use crate::training::{DEFAULT_PENALTY_FACTOR, GivenRules, RuleSearch, fit_path};

/// Where the rules of a logic model come from.
#[derive(Clone, Debug)]
pub(crate) enum RuleSource {
    /// The user gives them.
    Given(GivenRules),
    /// A search under the default penalty.
    Search(RuleSearch),
    /// A search whose penalty is selected by cross-validation.
    TunedSearch { search: RuleSearch, k_fold: KFold },
}

impl RuleSource {
    /// The source of main effects with no rule, or `None` if this one fits no main effects.
    pub fn to_main_effects_only(&self) -> Option<Self> {
        match self {
            Self::Given(_) => None,
            Self::Search(search) | Self::TunedSearch { search, .. } => {
                search.to_main_effects_only().map(Self::Search)
            }
        }
    }

    /// Trains a model on `data`, with no intervals.
    ///
    /// Given rules are bound to `full_frame`, of which `data` may be a subset: a rule may name a level
    /// that the subset lacks.
    pub fn train_model(
        &self,
        data: &TrainingData,
        full_frame: &ModelFrame,
        observer: &dyn Observer,
    ) -> Result<LogicModel> {
        let (path, penalty_selection) = match self {
            Self::Given(rules) => (rules.bind(full_frame)?, None),
            Self::Search(search) => (search.find_path(data, DEFAULT_PENALTY_FACTOR, observer)?, None),
            Self::TunedSearch { search, k_fold } => {
                let selection = select_penalty(data, search, *k_fold, observer)?;
                (search.find_path(data, selection.factor, observer)?, Some(selection))
            }
        };
        Ok(LogicModel { penalty_selection, ..fit_path(data, path, observer)? })
    }
}

/// Which regressions of a logic model predict the test rows.
#[derive(Clone, Copy)]
pub(crate) enum PredictionScope {
    WholePath,
    ChosenModel,
}

/// Trains a whole logic model on the training rows.
pub(crate) struct LogicLearner<'a> {
    pub data: &'a TrainingData<'a>,
    pub rule_source: &'a RuleSource,
    pub scope: PredictionScope,
}

impl Learner for LogicLearner<'_> {
    type Model = LogicModel;

    fn fit(&self, split: &Split, observer: &dyn Observer) -> Result<LogicModel> {
        self.rule_source.train_model(
            &self.data.select_rows(&split.training_rows)?,
            &self.data.frame,
            observer,
        )
    }

    fn predict(&self, model: &LogicModel, split: &Split) -> Result<PathPredictions> {
        let (fits, chosen_index) = match self.scope {
            PredictionScope::WholePath => (&model.path[..], model.chosen_index),
            PredictionScope::ChosenModel => (std::slice::from_ref(&model.fit), 0),
        };
        let predictions = predict_rows(&self.data.frame.table, fits, &model.inputs, &split.test_rows)?;
        Ok(PathPredictions { chosen_index, ..predictions })
    }
}
