//! The path of a search in which main effects won: each size of rules, with its own additive part.

use std::collections::BTreeSet;

use boolgrow_table::{Column, ColumnSchema, Values};

use super::pruning::{JointModel, JointSelector};
use super::rule_pool::{PooledRule, count_leaves, list_masks, sum_costs};
use crate::Result;
use crate::glm::{AdditiveEstimate, ColumnEffect, QuadraticModel};
use crate::rules::{Condition, Predicate, Rule};
use crate::search::budget::Budget;
use crate::search::options::SearchOptions;
use crate::search::problem::{PathEntry, SearchProblem, SearchResult};

/// Builds the result of a search from its best joint model.
pub(super) struct PathBuilder<'a> {
    pub problem: SearchProblem<'a>,
    /// The columns that may have a main effect.
    pub columns: Vec<&'a Column>,
    pub selector: JointSelector<'a>,
    pub options: &'a SearchOptions,
    /// Whether an entry keeps its additive part even if that does not lower its objective.
    pub always_keeps_effects: bool,
}

impl PathBuilder<'_> {
    /// Makes a one-leaf rule of each Boolean column whose main effect in `model` exceeds a rule's penalty.
    fn promote_boolean_effects(&mut self, model: JointModel) -> Result<JointModel> {
        let selector = &mut self.selector;
        let quadratic = selector.fitter.approximate_loss(&list_masks(&model.rules), &[], &model.fit);
        let mut effects = selector.fitter.extract_effects(&model.fit.estimate, &quadratic);
        let min_size =
            selector.penalty_factor * (selector.pool.penalty.leaf_cost + selector.pool.penalty.term_cost);
        effects.retain(|effect| {
            effect.linear_size >= min_size
                && matches!(self.columns[effect.column_index].values, Values::Boolean { .. })
        });
        effects.sort_by(|left, right| right.linear_size.total_cmp(&left.linear_size));
        let budget = Budget::new(self.options);
        effects.truncate(budget.max_term_count.saturating_sub(model.rules.len()));
        effects.truncate(budget.max_leaf_count.saturating_sub(count_leaves(&model.rules)));
        if effects.is_empty() {
            return Ok(model);
        }
        let mut rules = model.rules.clone();
        for effect in effects {
            let schema =
                ColumnSchema::from_column(self.columns[effect.column_index], self.problem.family.weights());
            let rule = Rule::leaf(Condition::new(&schema, Predicate::True));
            selector.pool.add_schemas(&[schema]);
            rules.extend(selector.pool.import_rules(&[rule])?);
        }
        Ok(selector.refit(&model, rules))
    }

    /// The path of `model` and of the other sizes that `last_search` visited, each with its own additive part.
    pub fn build_result(
        mut self,
        model: JointModel,
        last_search: SearchResult,
        rules_only: &SearchResult,
    ) -> Result<SearchResult> {
        let max_score =
            model.fit.estimate.objective + self.selector.additive_part_cost + sum_costs(&model.rules);
        let model = self.promote_boolean_effects(model)?;
        let additive_only = self.selector.refit(&model, Vec::new());
        let mut path = vec![self.create_exact_entry(&additive_only)];
        let selected_size = count_leaves(&model.rules);
        let selected_entry = (selected_size > 0).then(|| {
            // Promotion only rewrites main effects as rules, so it must not worsen the score.
            let entry = self.create_exact_entry(&model);
            PathEntry { penalty: entry.penalty.min(max_score - entry.loss), ..entry }
        });
        path.extend(self.approximate_entries(&model, &last_search.path[1..])?);
        path.retain(|entry| entry.rules.is_empty() || entry.leaf_count() != selected_size);
        let selected_index = path.partition_point(|entry| entry.leaf_count() < selected_size);
        path.splice(selected_index..selected_index, selected_entry);

        let mut schemas = self.selector.pool.schemas;
        let effect_indices = BTreeSet::from_iter(
            path.iter().flat_map(|entry| &entry.effects).map(|(_, effect)| effect.column_index),
        );
        let create_schema =
            |index: usize| ColumnSchema::from_column(self.columns[index], self.problem.family.weights());
        ColumnSchema::merge(&mut schemas, effect_indices.into_iter().map(create_schema));
        let used_names = foldhash::HashSet::from_iter(path.iter().flat_map(PathEntry::list_column_names));
        schemas.retain(|schema| used_names.contains(schema.name.as_str()));

        let (budget, mut summary) = (Budget::new(self.options), last_search.summary);
        summary.searched_all_triples |= rules_only.summary.searched_all_triples;
        summary.is_at_size_limit =
            selected_size >= budget.max_leaf_count || model.rules.len() >= budget.max_term_count;
        Ok(SearchResult { path, selected_index, inputs: schemas, summary })
    }

    fn create_exact_entry(&self, model: &JointModel) -> PathEntry {
        let quadratic = self.selector.fitter.approximate_loss(&list_masks(&model.rules), &[], &model.fit);
        let loss_without_effects =
            self.selector.fitter.fit_without_effects(&list_masks(&model.rules)).estimate.objective;
        self.create_entry(&model.rules, &model.fit.estimate, &quadratic, loss_without_effects)
    }

    /// The rule sets of `entries`, each with the additive part that the approximation at `model` gives.
    fn approximate_entries(&mut self, model: &JointModel, entries: &[PathEntry]) -> Result<Vec<PathEntry>> {
        let (mut candidates, mut selections) = (model.rules.clone(), Vec::new());
        for entry in entries {
            let rules = self.selector.pool.import_rules(&entry.rules)?;
            let mut find_or_add = |rule: &PooledRule| {
                candidates.iter().position(|known| known.mask == rule.mask).unwrap_or_else(|| {
                    candidates.push(rule.clone());
                    candidates.len() - 1
                })
            };
            selections.push((Vec::from_iter(rules.iter().map(&mut find_or_add)), rules));
        }
        let masks = list_masks(&candidates);
        let (current_masks, other_masks) = masks.split_at(model.rules.len());
        let quadratic = self.selector.fitter.approximate_loss(current_masks, other_masks, &model.fit);
        let create_entry = |(indices, rules): &(Vec<usize>, Vec<PooledRule>)| {
            let estimate = quadratic.estimate(indices, &model.fit.estimate);
            self.create_entry(rules, &estimate, &quadratic, quadratic.compute_loss_without_effects(indices))
        };
        Ok(selections.iter().map(create_entry).collect())
    }

    /// The entry of `rules`, with the additive part `estimate` if that improves enough on `loss_without_effects`.
    fn create_entry(
        &self,
        rules: &[PooledRule],
        estimate: &AdditiveEstimate,
        quadratic: &QuadraticModel,
        loss_without_effects: f64,
    ) -> PathEntry {
        let loss_with_effects = estimate.objective + self.selector.additive_part_cost;
        let effects = if self.always_keeps_effects || loss_with_effects < loss_without_effects {
            self.selector.fitter.extract_effects(estimate, quadratic)
        } else {
            Vec::new()
        };
        let name_effect = |effect: ColumnEffect| (self.columns[effect.column_index].name.clone(), effect);
        PathEntry {
            rules: rules.iter().map(|rule| self.selector.pool.to_rule(rule)).collect(),
            effects: effects.into_iter().map(name_effect).collect(),
            loss: loss_with_effects.min(loss_without_effects),
            penalty: sum_costs(rules),
        }
    }
}
