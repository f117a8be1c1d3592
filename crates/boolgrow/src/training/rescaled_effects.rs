//! Main effects whose scale is estimated again together with the rules.
//!
//! The coefficient of a rule trades off against the main effects of its own columns. If those were a fixed
//! offset, their error would be missing from the rule's interval.

use crate::Result;
use crate::glm::{Design, Family, find_aliased_columns};
use crate::model::MainEffect;
use crate::rules::{Rule, RuleEvaluator};

/// The main effects that are regressors as well as an offset.
#[derive(Default)]
pub(super) struct RescaledEffects {
    regressors: Vec<EffectRegressor>,
}

/// The values of one main effect in one linear predictor, as a column of a design.
struct EffectRegressor {
    effect_index: usize,
    predictor: usize,
    column_index: usize,
}

impl RescaledEffects {
    /// Appends to `design` those of `effects` whose columns `rules` read, unless they are aliased.
    pub fn append_to_design(
        design: &mut Design,
        effects: &[MainEffect],
        rules: &[Rule],
        evaluator: &RuleEvaluator,
        family: &dyn Family,
    ) -> Result<Self> {
        let (mut candidates, mut sources) = (design.clone(), Vec::new());
        for (effect_index, effect) in effects.iter().enumerate() {
            if rules.iter().flat_map(Rule::leaves).any(|leaf| leaf.column == effect.column) {
                let mut values = vec![0.0; family.rows() * family.predictor_count()];
                effect.add_to_predictors(evaluator, &mut values)?;
                for (predictor, column) in values.chunks(family.rows()).enumerate() {
                    candidates.push(column.iter().map(|value| value / get_scale(effect)));
                    sources.push((candidates.column_count() - 1, effect_index, predictor));
                }
            }
        }
        let is_aliased = find_aliased_columns(family, &candidates);
        let mut regressors = Vec::new();
        for (index, effect_index, predictor) in sources.into_iter().filter(|source| !is_aliased[source.0]) {
            regressors.push(EffectRegressor { effect_index, predictor, column_index: design.column_count() });
            design.push(candidates.column(index).iter().copied());
        }
        Ok(Self { regressors })
    }

    /// `effects` plus their regressors times `coefficients`, which are those of the design for each of
    /// `predictor_count` linear predictors.
    pub fn apply(
        &self,
        effects: &[MainEffect],
        coefficients: &[f64],
        predictor_count: usize,
    ) -> Vec<MainEffect> {
        let rescale = |(effect_index, effect): (usize, &MainEffect)| {
            let regressors =
                self.regressors.iter().filter(|regressor| regressor.effect_index == effect_index);
            effect.map_values(|values| {
                let by_predictor =
                    values.iter().zip(coefficients.chunks(coefficients.len() / predictor_count));
                let update = |(value, coefficients): (&f64, &[f64])| {
                    let terms = regressors
                        .clone()
                        .map(|regressor| coefficients[regressor.column_index] * values[regressor.predictor]);
                    value + terms.sum::<f64>() / get_scale(effect)
                };
                by_predictor.map(update).collect()
            })
        };
        if self.regressors.is_empty() {
            return effects.to_vec();
        }
        let mut rescaled = Vec::from_iter(effects.iter().enumerate().map(rescale));
        rescaled.sort_by(|left, right| right.standard_deviation.total_cmp(&left.standard_deviation));
        rescaled
    }
}

/// The divisor that standardises the values of `effect`.
fn get_scale(effect: &MainEffect) -> f64 {
    effect.standard_deviation.max(f64::MIN_POSITIVE)
}
