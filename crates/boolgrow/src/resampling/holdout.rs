//! Sample splitting: rules are selected on one part of the rows, and their effects estimated on the rest.

use boolgrow_messages::TrainingError;

use super::evaluation::{Metrics, Scorer, fit_and_score};
use super::rule_source::{LogicLearner, PredictionScope, RuleSource};
use super::splits::draw_split;
use crate::Result;
use crate::execution::Observer;
use crate::glm::Outcome;
use crate::model::{Holdout, LogicModel};
use crate::numeric::random;
use crate::preprocessing::TrainingData;
use crate::training::{InferenceMode, refit_with_inference};

/// The validated configuration of a holdout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HoldoutValidation {
    /// The fraction of the rows that is held out.
    pub fraction: f64,
    pub seed: u64,
}

impl HoldoutValidation {
    /// The model whose rules come from `rule_source` on the training rows of `data`, and whose
    /// coefficients and intervals come from the held-out rows.
    pub fn train_model(
        self,
        data: &TrainingData,
        rule_source: &RuleSource,
        observer: &dyn Observer,
    ) -> Result<LogicModel> {
        let outcome = &data.frame.outcome;
        let split = draw_split(outcome, self.fraction, &mut random::create_rng(self.seed, "holdout", 0))
            .filter(|split| {
                is_informative(outcome, &split.training_rows) && is_informative(outcome, &split.test_rows)
            })
            .ok_or(TrainingError::DegenerateHoldout { fraction: self.fraction })?;

        let test_outcome = outcome.select_rows(&split.test_rows);
        let metrics = Metrics::from_reference(&test_outcome);
        let scorer = Scorer::new(test_outcome, data.family_factory, metrics);
        let learner = LogicLearner { data, rule_source, scope: PredictionScope::ChosenModel };
        let scored = fit_and_score(&learner, &split, &scorer, observer)?;

        let holdout = Holdout {
            training_row_count: split.training_rows.len(),
            held_out_row_count: split.test_rows.len(),
            score: scored.get_chosen_score(),
        };
        let mut model = LogicModel { holdout: Some(holdout), ..scored.model };
        refit_with_inference(&mut model, &data.select_rows(&split.test_rows)?, InferenceMode::Robust)?;
        Ok(model)
    }
}

/// Whether the response varies among the non-empty `rows`. With times, it is enough that there are events.
fn is_informative(outcome: &Outcome, rows: &[u32]) -> bool {
    let first_value = outcome.values[rows[0] as usize];
    rows.iter().any(|&row| outcome.values[row as usize] != first_value)
        || (first_value != 0.0 && outcome.times.is_some())
}
