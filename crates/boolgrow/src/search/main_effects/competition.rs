//! The choice between rules alone and rules with an additive part.

use boolgrow_table::{Column, Values};

use super::columns::{compute_additive_part_cost, list_additive_columns, list_candidate_columns};
use super::joint_path::PathBuilder;
use super::pruning::{JointModel, JointSelector};
use super::rule_pool::{PooledRule, RulePool, count_leaves, list_masks, sum_costs};
use crate::Result;
use crate::execution::Observer;
use crate::glm::{AdditiveFitter, BaseModel, OffsetFamily};
use crate::rules::{Condition, Predicate, Rule};
use crate::search::options::SearchOptions;
use crate::search::parameters::PARAMETERS;
use crate::search::penalty::Penalty;
use crate::search::problem::{PathEntry, SearchProblem, SearchResult};

/// Searches for rules alone under the given problem and options.
pub(in crate::search) type RuleSearcher<'a> =
    &'a (dyn Fn(SearchProblem, f64, &SearchOptions) -> Result<SearchResult> + Sync);

/// The better of `rules_only`, which is the result of `search_rules` for `problem`, and the best model that
/// also has main effects.
pub(in crate::search) fn add_main_effects(
    problem: SearchProblem,
    rules_only: SearchResult,
    penalty_factor: f64,
    options: &SearchOptions,
    search_rules: RuleSearcher,
    observer: &dyn Observer,
) -> Result<SearchResult> {
    let (family, parameters) = (problem.family, PARAMETERS.main_effects);
    let is_perfect = rules_only.path[rules_only.selected_index].loss
        <= family.compute_loss(0.0) + parameters.max_perfect_loss;
    if is_perfect || family.predictor_count() > parameters.max_predictor_count {
        return Ok(rules_only);
    }
    // Main effects compete under the full penalty. Under a lower one, overfitted rules would always win.
    let create_penalty =
        |factor| Penalty::new(rules_only.summary.feature_count, family, factor, !options.no_xor);
    let mut pool = RulePool::new(problem.table, create_penalty(1.0));
    pool.add_schemas(&rules_only.inputs);
    let is_discounted = penalty_factor < 1.0;
    let selected_index =
        if is_discounted { find_best_entry(&rules_only.path, &mut pool)? } else { rules_only.selected_index };
    let selected_rules = &rules_only.path[selected_index].rules;
    let rules = pool.import_rules(selected_rules)?;
    let fitter = AdditiveFitter::new(BaseModel { family, covariates: problem.covariates });
    let model = JointModel { fit: fitter.fit_without_effects(&list_masks(&rules)), rules };
    let columns = list_candidate_columns(problem);
    let additive_part_cost = compute_additive_part_cost(columns.len());
    let selector = JointSelector { fitter, pool, penalty_factor: 1.0, additive_part_cost, observer };
    let max_objective = selector.compute_objective(&model) - additive_part_cost;
    let mut competition = Competition { problem, columns, selector, options, search_rules };

    let is_staircase = has_staircase(selected_rules);
    let Some(model) = competition.start_additive_part(model, selected_rules) else { return Ok(rules_only) };
    let model = competition.simplify_rules(model)?;
    if !is_staircase && competition.selector.compute_objective(&model) >= max_objective {
        return Ok(rules_only);
    }
    let (model, final_factor) = if is_discounted {
        (model, penalty_factor)
    } else {
        let (model, last_search) = competition.optimize(model)?;
        if !competition.is_smooth_interaction(&model) {
            return match competition.selector.compute_objective(&model) < max_objective {
                true => competition.into_path_builder(false).build_result(model, last_search, &rules_only),
                false => Ok(rules_only),
            };
        }
        (model, parameters.smooth_penalty_factor)
    };
    competition.selector.penalty_factor = final_factor;
    competition.selector.pool.penalty = create_penalty(final_factor);
    let (model, last_search) = competition.optimize(model)?;
    competition.into_path_builder(true).build_result(model, last_search, &rules_only)
}

/// The index of the entry of `path` with the lowest loss plus the penalty of `pool`.
fn find_best_entry(path: &[PathEntry], pool: &mut RulePool) -> Result<usize> {
    let mut objectives = Vec::new();
    for entry in path {
        objectives.push(entry.loss + sum_costs(&pool.import_rules(&entry.rules)?));
    }
    Ok((0..path.len()).min_by(|&left, &right| objectives[left].total_cmp(&objectives[right])).unwrap_or(0))
}

/// The state of the search for rules with main effects.
struct Competition<'a> {
    problem: SearchProblem<'a>,
    /// The columns that may have a main effect.
    columns: Vec<&'a Column>,
    selector: JointSelector<'a>,
    options: &'a SearchOptions,
    search_rules: RuleSearcher<'a>,
}

impl<'a> Competition<'a> {
    /// Selects the columns of the additive part and fits it with the rules of `model`, which are `rules`.
    /// Returns `None` if quick tests show that it cannot win.
    fn start_additive_part(&mut self, mut model: JointModel, rules: &[Rule]) -> Option<JointModel> {
        let columns = list_additive_columns(&self.columns, self.problem.table.rows());
        let leaves = Vec::from_iter(rules.iter().flat_map(Rule::leaves));
        let is_in_rule = Vec::from_iter(
            self.columns.iter().map(|column| leaves.iter().any(|leaf| leaf.column == column.name)),
        );
        let screening = self.selector.fitter.screen_columns(&columns, &model.fit);
        let indices = screening.select_columns(|index| is_in_rule[index]);
        let rule_columns = Vec::from_iter(indices.iter().copied().filter(|&index| is_in_rule[index]));

        // Thresholds imitate a slope, and a rule of one leaf is a main effect, so the residuals show less.
        let has_thresholds =
            rule_columns.iter().any(|&index| matches!(columns[index].values, Values::Numeric(_)));
        let has_single_leaf = rules.iter().any(|rule| rule.leaf_count() == 1);
        let min_evidence = self.selector.additive_part_cost
            - f64::from(has_single_leaf) * PARAMETERS.main_effects.screening_margin;
        if !has_thresholds && screening.evidence < min_evidence {
            self.selector.fitter.select_columns(&columns, &rule_columns, Some(&screening), &mut model.fit);
            if rule_columns.is_empty() || !self.selector.can_improve_by_effects(&model) {
                return None;
            }
        }
        let fitter = &mut self.selector.fitter;
        fitter.select_columns(&columns, &indices, Some(&screening), &mut model.fit);
        let fit = fitter.fit(&list_masks(&model.rules), model.fit.estimate);
        Some(JointModel { fit, rules: model.rules })
    }

    /// The better of `model` after pruning, and the model with no rule.
    fn simplify_rules(&self, model: JointModel) -> Result<JointModel> {
        if model.rules.is_empty() {
            return Ok(model);
        }
        let selector = &self.selector;
        let additive_only = selector.refit(&model, Vec::new());
        let is_worse = |model: &JointModel| {
            selector.compute_objective(model) > selector.compute_objective(&additive_only)
        };
        // Pruning many leaves is slow, and the next search finds any rule among them that still matters.
        if count_leaves(&model.rules) > PARAMETERS.main_effects.max_pruned_leaf_count && is_worse(&model) {
            return Ok(additive_only);
        }
        let pruned = selector.prune(model)?;
        Ok(if is_worse(&pruned) { additive_only } else { pruned })
    }

    /// Alternates between searching and pruning, from `best`. Also returns the result of the last search.
    fn optimize(&mut self, mut best: JointModel) -> Result<(JointModel, SearchResult)> {
        let mut round_count = 0;
        loop {
            let result = self.search_with_offset(&best)?;
            round_count += 1;
            let rules = self.selector.pool.import_rules(&result.path[result.selected_index].rules)?;
            let is_known = |rule: &PooledRule| best.rules.iter().any(|known| known.mask == rule.mask);
            if rules.iter().all(is_known) {
                return Ok((best, result));
            }
            let trial = self.selector.prune(self.selector.refit(&best, rules))?;
            let improvement =
                self.selector.compute_objective(&best) - self.selector.compute_objective(&trial);
            if improvement > 0.0 {
                best = trial;
            }
            if improvement < PARAMETERS.main_effects.min_round_improvement
                || round_count == PARAMETERS.main_effects.max_search_round_count
            {
                return Ok((best, result));
            }
        }
    }

    /// Whether `model` has so many leaves, and thresholds on one column, that it approximates a smooth
    /// interaction. There is then no short true rule to recover, and a lower penalty predicts better.
    fn is_smooth_interaction(&self, model: &JointModel) -> bool {
        let rules = Vec::from_iter(model.rules.iter().map(|rule| self.selector.pool.to_rule(rule)));
        count_leaves(&model.rules) >= PARAMETERS.main_effects.min_smooth_leaf_count && has_staircase(&rules)
    }

    fn into_path_builder(self, always_keeps_effects: bool) -> PathBuilder<'a> {
        let Self { problem, columns, selector, options, .. } = self;
        PathBuilder { problem, columns, selector, options, always_keeps_effects }
    }

    /// Searches for rules from those of `model`, with its additive part as an offset.
    fn search_with_offset(&mut self, model: &JointModel) -> Result<SearchResult> {
        let family = OffsetFamily::new(self.problem.family, self.selector.fitter.compute_offset(&model.fit));
        let mut options = self.options.clone();
        options
            .start_from
            .extend(model.rules.iter().map(|rule| self.selector.pool.to_rule(rule).to_string()));
        let result = (self.search_rules)(
            SearchProblem { family: &family, ..self.problem },
            self.selector.penalty_factor,
            &options,
        )?;
        self.selector.pool.add_schemas(&result.inputs);
        Ok(result)
    }
}

/// Whether `rules` cut one column at many thresholds, as they must to approximate a slope or a curve.
fn has_staircase(rules: &[Rule]) -> bool {
    let is_threshold =
        |leaf: &&Condition| matches!(leaf.predicate, Predicate::Above(_) | Predicate::AtLeast(_));
    let mut thresholds: Vec<&Condition> = Vec::new();
    for leaf in rules.iter().flat_map(Rule::leaves).filter(is_threshold) {
        if !thresholds.contains(&leaf) {
            thresholds.push(leaf);
        }
    }
    thresholds.iter().any(|leaf| {
        thresholds.iter().filter(|other| other.column == leaf.column).count()
            >= PARAMETERS.main_effects.min_staircase_length
    })
}
