//! Backward elimination of rules, subtrees and gates, with the additive part refitted at every step.

use rayon::prelude::*;

use super::rule_pool::{PooledRule, RulePool, list_masks, sum_costs};
use crate::Result;
use crate::execution::Observer;
use crate::glm::{AdditiveEstimate, AdditiveFit, AdditiveFitter, QuadraticModel};
use crate::search::parameters::PARAMETERS;
use crate::search::rewrites::{list_gate_changes, list_prunings};

/// Rules, and the additive part that is fitted together with them.
#[derive(Clone)]
pub(super) struct JointModel {
    pub rules: Vec<PooledRule>,
    pub fit: AdditiveFit,
}

/// A subset of the indicators of a quadratic model, with its approximate fit.
#[derive(Clone)]
struct Selection {
    indices: Vec<usize>,
    estimate: AdditiveEstimate,
    objective: f64,
}

/// Compares joint models by their penalised marginal likelihood.
pub(super) struct JointSelector<'a> {
    pub fitter: AdditiveFitter<'a>,
    pub pool: RulePool<'a>,
    pub penalty_factor: f64,
    /// The margin by which a model with main effects must beat one without.
    pub additive_part_cost: f64,
    pub observer: &'a dyn Observer,
}

impl JointSelector<'_> {
    /// Minus twice the log marginal likelihood of `model`, plus the penalty of its rules.
    pub fn compute_objective(&self, model: &JointModel) -> f64 {
        model.fit.estimate.objective + self.penalty_factor * sum_costs(&model.rules)
    }

    /// The exact fit of `rules`, starting from the quadratic approximation at `nearby`.
    pub fn refit(&self, nearby: &JointModel, rules: Vec<PooledRule>) -> JointModel {
        let masks = list_masks(&rules);
        let quadratic = self.fitter.approximate_loss(&list_masks(&nearby.rules), &masks, &nearby.fit);
        let indices = Vec::from_iter(nearby.rules.len()..nearby.rules.len() + rules.len());
        let fit = self.fitter.fit(&masks, quadratic.estimate(&indices, &nearby.fit.estimate));
        JointModel { rules, fit }
    }

    /// Whether main effects of the selected columns lower the objective of `model`, which has none,
    /// by joining its rules, by replacing one, or by replacing all.
    ///
    /// A rule absorbs part of the main effects of its own columns, so its residuals alone would not show them.
    pub fn can_improve_by_effects(&self, model: &JointModel) -> bool {
        let quadratic = self.fitter.approximate_loss(&list_masks(&model.rules), &[], &model.fit);
        let all_indices = 0..model.rules.len();
        let omit_rule = |omitted| Vec::from_iter(all_indices.clone().filter(|&index| index != omitted));
        let mut subsets = vec![Vec::from_iter(all_indices.clone()), Vec::new()];
        subsets.extend(all_indices.clone().filter(|_| model.rules.len() > 1).map(omit_rule));
        let max_objective = self.compute_objective(model) - self.additive_part_cost
            + PARAMETERS.main_effects.screening_margin;
        subsets.into_iter().any(|indices| {
            let Selection { indices, estimate, objective } =
                self.select(&quadratic, &model.rules, indices, &model.fit.estimate);
            // The approximation understates the loss of a rule that nearly separates, so a fit confirms it.
            objective < max_objective && {
                let rules = Vec::from_iter(indices.into_iter().map(|index| model.rules[index].clone()));
                let trial = JointModel { fit: self.fitter.fit(&list_masks(&rules), estimate), rules };
                self.compute_objective(&trial) < max_objective
            }
        })
    }

    /// Simplifies the rules of `model` while that lowers the objective.
    pub fn prune(&self, mut model: JointModel) -> Result<JointModel> {
        for _ in 0..PARAMETERS.main_effects.max_pruning_round_count {
            match self.find_improvement(&model)? {
                Some(improved) => model = improved,
                None => break,
            }
        }
        Ok(model)
    }

    /// Changes each rule of `model` at most once under one quadratic approximation. Returns the result if its
    /// exact objective is lower, and otherwise tries the first half of the changes.
    fn find_improvement(&self, model: &JointModel) -> Result<Option<JointModel>> {
        if model.rules.is_empty() {
            return Ok(None);
        }
        let mut candidates = model.rules.clone();
        let mut variant_ranges = Vec::new();
        for rule in &model.rules {
            let start = candidates.len();
            candidates.extend(self.list_variants(rule));
            variant_ranges.push(start..candidates.len());
        }
        let masks = list_masks(&candidates);
        let (current_masks, variant_masks) = masks.split_at(model.rules.len());
        let quadratic = self.fitter.approximate_loss(current_masks, variant_masks, &model.fit);
        let select = |indices, start: &AdditiveEstimate| self.select(&quadratic, &candidates, indices, start);

        let mut steps = vec![select(Vec::from_iter(0..model.rules.len()), &model.fit.estimate)];
        for (rule_index, variant_range) in variant_ranges.into_iter().enumerate().rev() {
            self.observer.check_cancelled()?;
            let current = &steps[steps.len() - 1];
            let replace_rule = |variant: Option<usize>| {
                let indices = current
                    .indices
                    .iter()
                    .filter_map(|&index| if index == rule_index { variant } else { Some(index) });
                select(indices.collect(), &current.estimate)
            };
            let variants = Vec::from_iter([None].into_iter().chain(variant_range.map(Some)));
            let trials: Vec<Selection> = variants.into_par_iter().map(replace_rule).collect();
            let best = trials.into_iter().min_by(|left, right| left.objective.total_cmp(&right.objective));
            let max_objective = current.objective - PARAMETERS.main_effects.min_improvement;
            steps.extend(best.filter(|best| best.objective < max_objective));
        }

        let mut step_count = steps.len() - 1;
        while step_count > 0 {
            let Selection { indices, estimate, .. } = steps[step_count].clone();
            let rules = Vec::from_iter(indices.into_iter().map(|index| candidates[index].clone()));
            let trial = JointModel { fit: self.fitter.fit(&list_masks(&rules), estimate), rules };
            if self.compute_objective(&trial) < self.compute_objective(model) {
                return Ok(Some(trial));
            }
            step_count /= 2;
        }
        Ok(None)
    }

    fn select(
        &self,
        quadratic: &QuadraticModel,
        candidates: &[PooledRule],
        indices: Vec<usize>,
        start: &AdditiveEstimate,
    ) -> Selection {
        let estimate = quadratic.estimate(&indices, start);
        let objective = estimate.objective
            + self.penalty_factor * sum_costs(indices.iter().map(|&index| &candidates[index]));
        Selection { indices, estimate, objective }
    }

    /// `rule` without one subtree, and if it is small, with another gate. Given the main effects, all gates
    /// over two leaves have the same interaction, so the search alone cannot choose between them.
    fn list_variants(&self, rule: &PooledRule) -> Vec<PooledRule> {
        let mut expressions = list_prunings(&rule.expression);
        if rule.expression.leaf_count() <= PARAMETERS.main_effects.max_regated_leaf_count {
            expressions.extend(list_gate_changes(&rule.expression, self.pool.penalty.allows_xor));
        }
        let mut variants: Vec<PooledRule> = Vec::new();
        for expression in expressions {
            let complement = !expression.clone();
            let has_fewer_negations = complement.negation_count() < expression.negation_count();
            let variant = self.pool.evaluate(if has_fewer_negations { complement } else { expression });
            let complement_mask = !variant.mask.clone();
            let is_equivalent = |other: &PooledRule| {
                other.cost <= variant.cost && (other.mask == variant.mask || other.mask == complement_mask)
            };
            if variant.mask.any()
                && complement_mask.any()
                && !variants.iter().chain([rule]).any(is_equivalent)
            {
                variants.push(variant);
            }
        }
        variants
    }
}
