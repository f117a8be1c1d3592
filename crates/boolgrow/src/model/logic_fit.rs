//! One regression on rules: an entry of the path, a bag, or the chosen model.

use boolgrow_messages::ModelError;
use boolgrow_table::ColumnSchema;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coefficients::{CovarianceType, Covariate, Inference, Term};
use super::main_effect::MainEffect;
use super::scalar_or_vector::ScalarOrVector;
use crate::rules::{Predicate, Rule, RuleEvaluator};
use crate::{Bits, Result};

/// A regression on rules: `intercept + Σ coefficient · (covariate − centre) + Σ coefficient · rule`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fit {
    /// The intercept, which is 0 in Cox and conditional models.
    #[serde(rename = "intercept")]
    pub intercept: ScalarOrVector,
    /// The intercept's interval and p-value, where they are valid.
    #[serde(rename = "intercept_inference", default, skip_serializing_if = "Option::is_none")]
    pub intercept_inference: Option<Inference>,
    /// The rules.
    #[serde(rename = "terms")]
    pub terms: Vec<Term>,
    /// The additive part, from the largest effect. It is empty if the data support none, and absent from
    /// the files of boolgrow 0.2.0 and earlier.
    #[serde(rename = "main_effects", default, skip_serializing_if = "Option::is_none")]
    pub main_effects: Option<Vec<MainEffect>>,
    /// The covariates.
    #[serde(rename = "covariates")]
    pub covariates: Vec<Covariate>,
    /// The size: the total number of leaves of the rules.
    #[serde(rename = "leaves")]
    pub leaf_count: usize,
    /// The number of observations that gave the coefficients: the rows, counted by any frequency weights.
    #[serde(rename = "observations")]
    pub observation_count: u64,
    /// The mean response of those observations: a mean, the proportion of cases or of each class, or
    /// events per unit of time.
    #[serde(rename = "overall")]
    pub mean_response: ScalarOrVector,
    /// The deviance as R gives it: the residual sum of squares of a linear model, and minus twice the
    /// log-likelihood of a survival or conditional one.
    #[serde(rename = "deviance")]
    pub deviance: f64,
    /// The search's penalised loss, minus that with no rule. Lower is better. Given rules have none.
    #[serde(rename = "score", default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The number of observations whose class is not the most probable one.
    #[serde(rename = "misclassified", default, skip_serializing_if = "Option::is_none")]
    pub misclassified_count: Option<u64>,
    /// Whether every observation is fitted exactly.
    #[serde(rename = "perfect")]
    pub perfect: bool,
    /// Whether the data are separated, so that the coefficients are Firth's penalised estimates.
    #[serde(rename = "firth")]
    pub is_firth: bool,
    /// The covariance estimator of the standard errors, if there are any.
    #[serde(rename = "errors", default, skip_serializing_if = "Option::is_none")]
    pub covariance_type: Option<CovarianceType>,
}

impl Fit {
    /// The rules of the terms, in order.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.terms.iter().map(|term| &term.expression)
    }

    /// The main effects, from the largest.
    pub fn get_main_effects(&self) -> &[MainEffect] {
        self.main_effects.as_deref().unwrap_or_default()
    }

    /// The main effects, and then the curves of the covariates.
    pub fn iter_column_effects(&self) -> impl Iterator<Item = &MainEffect> {
        self.get_main_effects().iter().chain(self.covariates.iter().flat_map(|covariate| &covariate.curve))
    }

    /// The names of the columns that the rules, main effects and covariates read, with repeats.
    pub fn get_column_names(&self) -> impl Iterator<Item = &str> {
        let leaf_columns = self.rules().flat_map(Rule::leaves).map(|leaf| leaf.column.as_str());
        let effect_columns = self.iter_column_effects().map(|effect| effect.column.as_str());
        leaf_columns
            .chain(effect_columns)
            .chain(self.covariates.iter().map(|covariate| covariate.column.as_str()))
    }

    /// The linear predictor of each row of `evaluator`, without any offset. A multiclass model has one
    /// run of rows for each class but the first.
    #[doc(hidden)]
    pub fn compute_linear_predictors(&self, evaluator: &RuleEvaluator) -> Result<Vec<f64>> {
        let row_count = evaluator.row_count();
        let mut eta = Vec::with_capacity(row_count * self.intercept.len());
        self.intercept.iter().for_each(|&intercept| eta.resize(eta.len() + row_count, intercept));
        for term in &self.terms {
            add_masked_coefficients(&mut eta, &evaluator.evaluate(&term.expression)?, &term.coefficient);
        }
        for effect in self.iter_column_effects() {
            effect.add_to_predictors(evaluator, &mut eta)?;
        }
        for covariate in &self.covariates {
            add_covariate_effect(&mut eta, covariate, evaluator)?;
        }
        Ok(eta)
    }

    /// Fails unless the coefficients are finite and there is one for each of `predictor_count` linear
    /// predictors, and the rules and covariates match the types of `inputs`.
    pub(super) fn validate(&self, predictor_count: usize, inputs: &[ColumnSchema]) -> Result<()> {
        if !self.has_valid_numbers(predictor_count) {
            return Err(ModelError::InvalidCoefficients.into());
        }
        for Covariate { name, column, level, .. } in &self.covariates {
            let is_numeric =
                ColumnSchema::find_by_name(inputs, column)?.column_type.get_numeric_fill().is_some();
            if is_numeric == level.is_some() {
                return Err(ModelError::CovariateTypeMismatch { covariate: name.clone() }.into());
            }
        }
        for effect in self.iter_column_effects() {
            if !effect.is_valid(predictor_count, ColumnSchema::find_by_name(inputs, &effect.column)?) {
                return Err(ModelError::InvalidMainEffect { column: effect.column.clone() }.into());
            }
        }
        self.rules().try_for_each(|rule| rule.validate(inputs))
    }

    /// Whether the coefficients, intervals and means are finite, with the lengths that `predictor_count` implies.
    fn has_valid_numbers(&self, predictor_count: usize) -> bool {
        let estimates = (self.terms.iter().map(|term| (&term.coefficient, &term.inference)))
            .chain(self.covariates.iter().map(|covariate| (&covariate.coefficient, &covariate.inference)))
            .chain([(&self.intercept, &self.intercept_inference)]);
        let mut predictor_values = Vec::new();
        for (coefficient, inference) in estimates {
            predictor_values.push(coefficient);
            if let Some(Inference { standard_error, lower, upper, p_value }) = inference {
                predictor_values.extend([standard_error, lower, upper, p_value]);
            }
        }
        predictor_values.extend(self.terms.iter().flat_map(|term| &term.interaction_p_value));
        let means = self.terms.iter().flat_map(|term| [&term.mean_if_true, &term.mean_if_false]);
        let mean_count = if predictor_count > 1 { predictor_count + 1 } else { 1 };
        predictor_values.into_iter().all(|values| has_finite_values(values, predictor_count))
            && means.chain([&self.mean_response]).all(|values| has_finite_values(values, mean_count))
    }
}

fn has_finite_values(values: &[f64], expected_count: usize) -> bool {
    values.len() == expected_count && values.iter().all(|value| value.is_finite())
}

/// Adds the slope or level effect of `covariate` to the linear predictors `eta` of the rows of `evaluator`.
pub(super) fn add_covariate_effect(
    eta: &mut [f64],
    covariate: &Covariate,
    evaluator: &RuleEvaluator,
) -> Result<()> {
    if let Some(level) = &covariate.level {
        let (schema, values) = evaluator.get_column(&covariate.column)?;
        let mask = Predicate::Level(level.clone()).evaluate(values, &schema.column_type);
        add_masked_coefficients(eta, &mask, &covariate.coefficient);
        return Ok(());
    }
    let values = get_imputed_values(evaluator, &covariate.column)?;
    for (eta, coefficient) in eta.chunks_mut(evaluator.row_count().max(1)).zip(covariate.coefficient.iter()) {
        eta.iter_mut().zip(&values).for_each(|(eta, value)| *eta += coefficient * (value - covariate.center));
    }
    Ok(())
}

/// Adds each of `coefficients` to its linear predictor in `eta`, in the rows that are set in `mask`.
pub(crate) fn add_masked_coefficients(eta: &mut [f64], mask: &Bits, coefficients: &[f64]) {
    for (eta, coefficient) in eta.chunks_mut(mask.len().max(1)).zip(coefficients) {
        mask.ones().for_each(|row| eta[row] += coefficient);
    }
}

/// The values of a numeric `column`, with its fill value for the missing ones.
pub(super) fn get_imputed_values(evaluator: &RuleEvaluator, column: &str) -> Result<Vec<f64>> {
    let (schema, values) = evaluator.get_column(column)?;
    let (numbers, fill) = (values.numbers().zip(schema.column_type.get_numeric_fill()))
        .ok_or_else(|| ModelError::NonNumericInput { column: column.into() })?;
    Ok(numbers.into_iter().map(|number| if number.is_nan() { fill } else { number }).collect())
}
