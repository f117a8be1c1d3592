//! A fitted logic model and its predictions.

use boolgrow_messages::{Interval, ModelError, OptionError, OptionName};
use boolgrow_table::{ColumnSchema, Table};
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::baseline_hazard::BaselineHazard;
use super::ensemble::{Ensemble, to_averaging_scale};
use super::holdout::Holdout;
use super::logic_fit::{Fit, get_imputed_values};
use super::penalty_selection::PenaltySelection;
use super::prediction::Prediction;
use super::predictor::Predictor;
use super::scalar_or_vector::ScalarOrVector;
use crate::glm::FamilyKind;
use crate::numeric::exp;
use crate::preprocessing::{DroppedRowCounts, Response, SearchSummary};
use crate::rules::{Rule, RuleEvaluator};
use crate::search::GenerationHistory;
use crate::{Bits, Notice, Result};

/// The bound on the absolute value of log odds, within which their exponential is finite.
const MAX_LOG_ODDS: f64 = 700.0;

/// A regression on Boolean rules, with the best regressions of other sizes that the search found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LogicModel {
    /// The response and its family.
    #[serde(flatten)]
    pub response: Response,
    /// The number of rows of the table that were used.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// The numbers of rows that were dropped, by cause.
    #[serde(rename = "dropped")]
    pub dropped: DroppedRowCounts,
    /// The chosen model. It is the chosen entry of the path, refitted if it has intervals.
    #[serde(flatten)]
    pub fit: Fit,
    /// The best model of each size, from the one with no rule upwards.
    #[serde(rename = "path")]
    pub path: Vec<Fit>,
    /// The model with neither rules nor main effects, if the path starts with main effects.
    #[serde(rename = "null_model", default, skip_serializing_if = "Option::is_none")]
    pub null_fit: Option<Fit>,
    /// The index of the chosen model on the path.
    #[serde(rename = "chosen")]
    pub chosen_index: usize,
    /// Every column that a model on the path or in the ensemble uses.
    #[serde(rename = "inputs")]
    pub inputs: Vec<ColumnSchema>,
    /// What was searched, unless the rules were given.
    #[serde(rename = "coverage", default, skip_serializing_if = "Option::is_none")]
    pub search_summary: Option<SearchSummary>,
    /// The generations of Farlow's search, if that was the method.
    #[serde(rename = "generations", default, skip_serializing_if = "Option::is_none")]
    pub generations: Option<GenerationHistory>,
    /// The selection of the penalty, if it was cross-validated.
    #[serde(rename = "selection", default, skip_serializing_if = "Option::is_none")]
    pub penalty_selection: Option<PenaltySelection>,
    /// The holdout, if there was one. The path is then fitted to the training rows.
    #[serde(rename = "holdout", default, skip_serializing_if = "Option::is_none")]
    pub holdout: Option<Holdout>,
    /// The bagged ensemble, if there is one. It then predicts instead of the chosen model.
    #[serde(rename = "ensemble", default, skip_serializing_if = "Option::is_none")]
    pub ensemble: Option<Ensemble>,
    /// What the fit dropped, imputed or assumed.
    #[serde(rename = "notices", default)]
    pub notices: Vec<Notice>,
    /// The tokens for a missing value in the training file, unless they were the default ones.
    #[serde(rename = "missing_words", default, skip_serializing_if = "Option::is_none")]
    pub missing_tokens: Option<Vec<String>>,
    /// The cumulative hazard of a Cox model with no strata, where its relative hazard is 1.
    #[serde(rename = "baseline", default, skip_serializing_if = "Option::is_none")]
    pub baseline_hazard: Option<BaselineHazard>,
}

impl LogicModel {
    /// Every regression: the chosen one, those of the path, and those that predict.
    pub(super) fn iter_fits(&self) -> impl Iterator<Item = &Fit> {
        [&self.fit].into_iter().chain(&self.path).chain(self.get_member_fits())
    }

    /// The same model, with the largest entry of its path that has at most `max_leaf_count` leaves as the
    /// chosen one. The result has no ensemble, and has intervals only if that entry was chosen already.
    pub fn with_max_leaf_count(&self, max_leaf_count: usize) -> Self {
        let mut model = Self { ensemble: None, ..self.clone() };
        let index = self.path.iter().rposition(|fit| fit.leaf_count <= max_leaf_count);
        if let Some(index) = index.filter(|&index| index != self.chosen_index) {
            (model.fit, model.chosen_index, model.holdout) = (self.path[index].clone(), index, None);
        }
        model.baseline_hazard.take_if(|_| model.chosen_index != self.chosen_index || self.ensemble.is_some());
        model
    }

    /// The same model for a population in which the positive class has this `prevalence`, as after a
    /// case-control study. Only the intercepts change.
    pub fn with_prevalence(&self, prevalence: f64) -> Result<Self> {
        OptionError::check_interval(OptionName::Prevalence, Some(prevalence), Interval::OpenUnit)?;
        if self.response.family != FamilyKind::Binary || self.response.is_conditional() {
            return Err(ModelError::PrevalenceUnsupported.into());
        }
        let mut model = self.clone();
        let bags = model.ensemble.iter_mut().flat_map(|ensemble| &mut ensemble.bags);
        for fit in [&mut model.fit].into_iter().chain(&mut model.path).chain(bags) {
            let shift = compute_log_odds(prevalence) - compute_log_odds(fit.mean_response[0]);
            fit.intercept = fit.intercept.iter().map(|intercept| intercept + shift).collect();
            (fit.mean_response, fit.intercept_inference) = (ScalarOrVector::Scalar(prevalence), None);
        }
        Ok(model)
    }

    /// The rows of `table` in which each chosen rule is true, and notices of how the rows were matched.
    pub fn evaluate_rules(&self, table: &Table) -> Result<(Vec<Bits>, Vec<Notice>)> {
        let names = self.fit.rules().flat_map(Rule::leaves).map(|leaf| leaf.column.as_str());
        let evaluator = RuleEvaluator::for_new_data(table, self.select_inputs(names))?;
        let masks = self.fit.rules().map(|rule| evaluator.evaluate(rule)).collect::<Result<_>>()?;
        Ok((masks, evaluator.collect_notices()))
    }

    /// The regressions whose mean is the prediction: the bags, or else the chosen model alone.
    pub fn get_member_fits(&self) -> &[Fit] {
        self.ensemble.as_ref().map_or(std::slice::from_ref(&self.fit), |ensemble| &ensemble.bags)
    }

    /// The inputs that have one of `names`.
    fn select_inputs<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<&ColumnSchema> {
        let names: HashSet<&str> = names.collect();
        self.inputs.iter().filter(|input| names.contains(input.name.as_str())).collect()
    }

    /// The time and offset columns of a Poisson model, which scale its expected count.
    fn get_exposure_columns(&self) -> impl Iterator<Item = &str> {
        let Response { family, time, offset, .. } = &self.response;
        time.iter().chain(offset).filter(move |_| *family == FamilyKind::Poisson).map(String::as_str)
    }

    /// The mean over the member fits of their predictions for `evaluator`, on the averaging scale.
    fn average_members(&self, evaluator: &RuleEvaluator) -> Result<Vec<f64>> {
        let fits = self.get_member_fits();
        let mut sums = Vec::new();
        for fit in fits {
            let eta = fit.compute_linear_predictors(evaluator)?;
            let values = to_averaging_scale(&self.response, eta, evaluator.row_count());
            if sums.is_empty() {
                sums = values;
            } else {
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
        }
        sums.iter_mut().for_each(|sum| *sum /= fits.len() as f64);
        Ok(sums)
    }

    /// Converts the linear predictors `eta` of `table` to expected values, by applying the offset, the
    /// inverse link and the exposure time.
    fn compute_expected_values(
        &self,
        mut eta: Vec<f64>,
        table: &Table,
        evaluator: &RuleEvaluator,
    ) -> Result<Vec<f64>> {
        if let Some(column) = &self.response.offset {
            eta.iter_mut()
                .zip(get_imputed_values(evaluator, column)?)
                .for_each(|(eta, offset)| *eta += offset);
        }
        if self.response.family == FamilyKind::Linear {
            return Ok(eta);
        }
        let mut rates: Vec<f64> = eta.into_iter().map(exp).collect();
        if let (FamilyKind::Poisson, Some(column)) = (self.response.family, &self.response.time) {
            let times = get_imputed_values(evaluator, column)?;
            if let Some(row) = times.iter().position(|&time| time < 0.0) {
                let (column, location) = (column.clone(), table.locate_row(row));
                return Err(ModelError::NegativeExposure { column, value: times[row], location }.into());
            }
            rates.iter_mut().zip(times).for_each(|(rate, time)| *rate *= time);
        }
        Ok(rates)
    }

    /// The number of linear predictors. Fails if the labels or the offset contradict the family.
    fn validate_response(&self) -> Result<usize, ModelError> {
        let Response { family, labels, offset, .. } = &self.response;
        match (family, labels.len()) {
            _ if offset.is_some() && *family != FamilyKind::Poisson => Err(ModelError::ResponseMismatch),
            (FamilyKind::Binary, class_count @ 2) | (FamilyKind::Multiclass, class_count @ 3..) => {
                Ok(class_count - 1)
            }
            (FamilyKind::Binary | FamilyKind::Multiclass, _) => Err(ModelError::ResponseMismatch),
            _ => Ok(1),
        }
    }

    /// Whether the path, the generations and the ensemble all contain a chosen model.
    fn has_chosen_model(&self) -> bool {
        let has_selection =
            |history: &GenerationHistory| history.selected_index < history.generations.len().max(1);
        self.chosen_index < self.path.len()
            && !self.get_member_fits().is_empty()
            && self.generations.iter().all(has_selection)
    }
}

impl Predictor for LogicModel {
    fn get_required_columns(&self) -> Vec<&ColumnSchema> {
        let fit_columns = self.get_member_fits().iter().flat_map(Fit::get_column_names);
        self.select_inputs(fit_columns.chain(self.get_exposure_columns()))
    }

    /// Predicts classes and their probabilities, or else the expected response. For survival that is the
    /// hazard, and for Cox and conditional models, the hazard or odds relative to a row in which no
    /// rule is true and the covariates are at their centres.
    fn predict(&self, table: &Table) -> Result<Prediction> {
        let evaluator = RuleEvaluator::for_new_data(table, self.get_required_columns())?;
        let means = self.average_members(&evaluator)?;
        if self.response.has_probabilities() {
            let labels = &self.response.labels;
            let probabilities = add_reference_class(&means, labels.len(), table.rows());
            return Ok(Prediction::from_probabilities(labels, probabilities, evaluator.collect_notices()));
        }
        let values = self.compute_expected_values(means, table, &evaluator)?;
        Ok(Prediction::from_values(values, evaluator.collect_notices()))
    }

    fn validate(&self) -> Result<()> {
        let predictor_count = self.validate_response()?;
        if !self.has_chosen_model() {
            return Err(ModelError::ChosenModelMissing.into());
        }
        if !self.baseline_hazard.iter().all(BaselineHazard::is_valid) {
            return Err(ModelError::InvalidBaselineHazard.into());
        }
        self.inputs.iter().try_for_each(ColumnSchema::validate)?;
        self.get_exposure_columns()
            .try_for_each(|name| ColumnSchema::find_by_name(&self.inputs, name).map(drop))?;
        let mut fits = self.iter_fits();
        fits.try_for_each(|fit| fit.validate(predictor_count, &self.inputs))
    }
}

fn compute_log_odds(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln().clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS)
}

/// One column of `row_count` probabilities for each of `class_count` classes, from the concatenated
/// `probabilities` of all classes but the first.
fn add_reference_class(probabilities: &[f64], class_count: usize, row_count: usize) -> Vec<Vec<f64>> {
    let mut columns = vec![vec![1.0; row_count]];
    for class in 1..class_count {
        let column = probabilities[(class - 1) * row_count..][..row_count].to_vec();
        for (remainder, probability) in columns[0].iter_mut().zip(&column) {
            *remainder = (*remainder - probability).max(0.0);
        }
        columns.push(column);
    }
    columns
}
