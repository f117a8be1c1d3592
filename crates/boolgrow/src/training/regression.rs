//! The regression of a response on covariates and given rules.

use std::borrow::Cow;

use super::inference::{Contrast, InferenceMode, WaldDistribution};
use super::interaction_test::InteractionTest;
use super::rescaled_effects::RescaledEffects;
use crate::glm::{
    BaseModel, ColumnEffect, FamilyKind, OffsetFamily, Outcome, Solver, estimate_coefficients,
    find_aliased_columns,
};
use crate::metrics::get_argmax_classes;
use crate::model::{Covariate, Fit, Inference, MainEffect, ScalarOrVector, Term};
use crate::preprocessing::{CovariateCurve, TrainingData};
use crate::rules::{Rule, RuleEvaluator};
use crate::{Bits, Result};

/// Fits any number of rule sets to the same training data.
pub(crate) struct RuleRegression<'a> {
    data: &'a TrainingData<'a>,
    evaluator: RuleEvaluator<'a>,
    solver: Solver,
    /// Each row's weighted response, or for more than two classes, its weighted indicator of each.
    /// The mean response of a set of rows is the sum of these over the sum of the `denominators`.
    numerators: Vec<Vec<f64>>,
    /// Each row's weighted time, or its weight. `None` means 1.
    denominators: Option<Vec<f64>>,
}

/// The coefficients of a standardised design, whose contrasts are the reported coefficients.
struct ContrastEstimator<'a> {
    coefficients: &'a [f64],
    predictor_count: usize,
    distribution: Option<WaldDistribution>,
}

impl ContrastEstimator<'_> {
    /// The value of `contrast` in each linear predictor, with its inference if there is a distribution.
    fn estimate_contrast(&self, contrast: &Contrast) -> (ScalarOrVector, Option<Inference>) {
        let column_count = self.coefficients.len() / self.predictor_count;
        let evaluate = |predictor: usize| {
            let coefficients = &self.coefficients[predictor * column_count..];
            contrast.iter().fold(0.0, |sum, &(column, multiplier)| sum + multiplier * coefficients[column])
        };
        let estimates: ScalarOrVector = (0..self.predictor_count).map(evaluate).collect();
        let inference = self.distribution.as_ref().map(|wald| wald.infer_contrast(contrast, &estimates));
        (estimates, inference)
    }

    /// The sum of the functions of `curve`, where the covariates' design starts at `first_column`.
    fn estimate_curve(&self, curve: &CovariateCurve, first_column: usize) -> MainEffect {
        let (mut node_values, mut variance) = (Vec::new(), 0.0);
        for coefficients in self.coefficients.chunks(self.coefficients.len() / self.predictor_count) {
            let mut sums = vec![0.0; curve.functions[0].1.len()];
            for (index, function) in &curve.functions {
                let coefficient = coefficients[first_column + index];
                sums.iter_mut().zip(function).for_each(|(sum, value)| *sum += coefficient * value);
                variance += coefficient * coefficient / self.predictor_count as f64;
            }
            node_values.push(sums);
        }
        let effect = ColumnEffect {
            column_index: 0,
            nodes: curve.nodes.clone(),
            node_values,
            linear_size: 0.0,
            slopes: None,
            is_linear: false,
            standard_deviation: variance.sqrt(),
        };
        MainEffect::from_column_effect(curve.column.clone(), effect)
    }
}

impl<'a> RuleRegression<'a> {
    /// `evaluator` holds the columns of `data` that the rules will read.
    pub fn new(data: &'a TrainingData<'a>, evaluator: RuleEvaluator<'a>) -> Self {
        let outcome = &data.frame.outcome;
        let weigh_class = |class: usize| {
            apply_weights(outcome, outcome.values.iter().map(|&value| f64::from(value == class as f64)))
        };
        let numerators = match outcome.class_count {
            0..=2 => vec![apply_weights(outcome, outcome.values.iter().copied())],
            class_count => (0..class_count).map(weigh_class).collect(),
        };
        let denominators = match &outcome.times {
            Some(times) => Some(apply_weights(outcome, times.iter().copied())),
            None => outcome.weights.clone(),
        };
        let solver = Solver::new(&*data.family, &data.covariates.design);
        Self { data, evaluator, solver, numerators, denominators }
    }

    /// The regression on the covariates and `rules`, with `main_effects` as an offset. A rule that is aliased
    /// with the columns before it is dropped.
    pub fn fit(&self, rules: &[Rule], main_effects: &[MainEffect], mode: InferenceMode) -> Result<Fit> {
        let masks = rules.iter().map(|rule| self.evaluator.evaluate(rule)).collect::<Result<Vec<_>>>()?;
        let offset_family = self.create_offset_family(main_effects)?;
        let family = offset_family.as_ref().map_or(&*self.data.family, |family| family);
        let base = BaseModel { family, covariates: &self.data.covariates.design };
        // Inference needs the residual of each row, so only point estimates are fitted to aggregated rows.
        let problem = match mode {
            InferenceMode::None => self.solver.build_problem(base, &Vec::from_iter(&masks)),
            _ => self.solver.build_row_problem(base, &Vec::from_iter(&masks)),
        };
        let (family, design) = (problem.family(), &problem.design);

        // The columns are the intercept if there is one, the covariates, and the rules.
        let first_rule_column = design.column_count() - rules.len();
        let first_covariate_column = first_rule_column - self.data.covariates.design.column_count();
        if !rules.is_empty() {
            let is_aliased = &find_aliased_columns(family, design)[first_rule_column..];
            if is_aliased.contains(&true) {
                let kept = rules.iter().zip(is_aliased).filter(|(_, is_aliased)| !**is_aliased);
                return self.fit(&kept.map(|(rule, _)| rule.clone()).collect::<Vec<_>>(), main_effects, mode);
            }
        }

        let (mut design, mut rescaled_effects) = (Cow::Borrowed(design), RescaledEffects::default());
        if mode != InferenceMode::None && !main_effects.is_empty() {
            rescaled_effects = RescaledEffects::append_to_design(
                design.to_mut(),
                main_effects,
                rules,
                &self.evaluator,
                family,
            )?;
        }
        let design = &*design;

        let estimate = estimate_coefficients(family, design);
        let distribution = (mode != InferenceMode::None)
            .then(|| WaldDistribution::new(self.data, family, design, &estimate, mode))
            .transpose()?;
        let fitted = &estimate.fit;
        let estimator = ContrastEstimator {
            coefficients: &fitted.coefficients,
            predictor_count: family.predictor_count(),
            distribution,
        };
        let has_intercept = first_covariate_column > 0;
        let (intercept, intercept_inference) =
            estimator.estimate_contrast(&self.get_intercept_contrast(has_intercept));
        let interaction_test =
            InteractionTest { data: self.data, evaluator: &self.evaluator, family, design, mode };
        let mut terms = Vec::new();
        for (column, (rule, mask)) in (first_rule_column..).zip(rules.iter().zip(&masks)) {
            let mut term = self.build_term(&estimator, column, rule, mask);
            if mode != InferenceMode::None {
                term.interaction_p_value = interaction_test.compute_p_value(rule, column)?;
            }
            terms.push(term);
        }

        let frame = &self.data.frame;
        let all_rows = Bits::filled(self.data.row_count(), true);
        let misclassified_count = (frame.response.has_probabilities()).then(|| {
            self.count_observations(&find_misclassified_rows(
                &frame.outcome,
                &offset_family
                    .as_ref()
                    .map_or_else(|| fitted.eta.clone(), |family| family.add_offset(&fitted.eta)),
                problem.pattern_indices(),
            ))
        });
        // The linear loss has a lower bound, which only a perfect fit reaches.
        let has_zero_residuals = frame.response.family == FamilyKind::Linear
            && family.compute_loss(fitted.deviance) <= family.compute_loss(0.0);
        Ok(Fit {
            intercept,
            intercept_inference: intercept_inference.filter(|_| has_intercept),
            terms,
            main_effects: Some(rescaled_effects.apply(
                main_effects,
                &fitted.coefficients,
                family.predictor_count(),
            )),
            covariates: self.build_covariates(&estimator, has_intercept),
            leaf_count: rules.iter().map(Rule::leaf_count).sum(),
            observation_count: self.count_observations(&all_rows),
            mean_response: self.compute_mean_response(&all_rows),
            deviance: fitted.deviance,
            score: None,
            perfect: has_zero_residuals || misclassified_count == Some(0),
            misclassified_count,
            is_firth: estimate.is_firth,
            covariance_type: estimator.distribution.as_ref().map(|wald| wald.covariance_type),
        })
    }

    /// The family with the sum of `main_effects` as its offset, unless there are none.
    fn create_offset_family(&self, main_effects: &[MainEffect]) -> Result<Option<OffsetFamily>> {
        if main_effects.is_empty() {
            return Ok(None);
        }
        let family = &*self.data.family;
        let mut offset = vec![0.0; family.rows() * family.predictor_count()];
        main_effects.iter().try_for_each(|effect| effect.add_to_predictors(&self.evaluator, &mut offset))?;
        Ok(Some(OffsetFamily::new(family, offset)))
    }

    /// The contrast that gives the intercept for unstandardised covariates. It is empty if there is none.
    fn get_intercept_contrast(&self, has_intercept: bool) -> Vec<(usize, f64)> {
        if !has_intercept {
            return Vec::new();
        }
        let regressors = (1..).zip(&self.data.covariates.regressors);
        let offsets = regressors.map(|(column, regressor)| (column, -regressor.mean / regressor.scale));
        [(0, 1.0)].into_iter().chain(offsets).collect()
    }

    /// The coefficients of the covariates, in their original units.
    fn build_covariates(&self, estimator: &ContrastEstimator, has_intercept: bool) -> Vec<Covariate> {
        let mut covariates = Vec::new();
        for (column, regressor) in (usize::from(has_intercept)..).zip(&self.data.covariates.regressors) {
            let (coefficient, inference) = estimator.estimate_contrast(&[(column, regressor.scale.recip())]);
            covariates.push(Covariate {
                name: regressor.name.clone(),
                coefficient,
                inference,
                column: regressor.column.clone(),
                level: regressor.level.clone(),
                center: if !has_intercept && regressor.level.is_none() { regressor.mean } else { 0.0 },
                curve: (self.data.covariates.curves.iter())
                    .find(|curve| curve.column == regressor.column)
                    .map(|curve| estimator.estimate_curve(curve, usize::from(has_intercept))),
            });
        }
        covariates
    }

    /// The term of `rule`, which is true in the rows of `mask` and is `column` of the design.
    fn build_term(&self, estimator: &ContrastEstimator, column: usize, rule: &Rule, mask: &Bits) -> Term {
        let (coefficient, inference) = estimator.estimate_contrast(&[(column, 1.0)]);
        Term {
            expression: rule.clone(),
            coefficient,
            inference,
            interaction_p_value: None,
            leaf_count: rule.leaf_count(),
            support: self.count_observations(mask),
            mean_if_true: self.compute_mean_response(mask),
            mean_if_false: self.compute_mean_response(&!mask.clone()),
        }
    }

    /// The number of rows in `mask`, each counted as often as its frequency weight.
    fn count_observations(&self, mask: &Bits) -> u64 {
        match self.data.frame.outcome.weights.as_ref().filter(|_| !self.data.has_sampling_weights) {
            Some(weights) => mask.sum_masked(weights) as u64,
            None => mask.count() as u64,
        }
    }

    /// The mean, class proportions or event rate of the rows in `mask`, or 0 if there are none.
    fn compute_mean_response(&self, mask: &Bits) -> ScalarOrVector {
        let total = match &self.denominators {
            Some(denominators) => mask.sum_masked(denominators),
            None => mask.count() as f64,
        };
        self.numerators
            .iter()
            .map(|values| if total > 0.0 { mask.sum_masked(values) / total } else { 0.0 })
            .collect()
    }
}

/// Each of `values` times the weight of its row in `outcome`.
fn apply_weights(outcome: &Outcome, values: impl Iterator<Item = f64>) -> Vec<f64> {
    values.enumerate().map(|(row, value)| outcome.get_weight(row) * value).collect()
}

/// The rows whose class is not the most probable one. The linear predictors `eta` are those of the rows,
/// or of the covariate patterns to which `pattern_indices` maps them.
fn find_misclassified_rows(outcome: &Outcome, eta: &[f64], pattern_indices: Option<&[u32]>) -> Bits {
    let predicted_classes = get_argmax_classes(eta, eta.len() / (outcome.class_count - 1));
    Bits::from_fn(outcome.row_count(), |row| {
        let index = pattern_indices.map_or(row, |indices| indices[row] as usize);
        f64::from(predicted_classes[index]) != outcome.values[row]
    })
}
