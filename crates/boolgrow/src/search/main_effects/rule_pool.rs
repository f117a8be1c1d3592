//! The rules of several searches, as expressions over one list of evaluated conditions.

use boolgrow_table::{ColumnSchema, Table, Values};

use crate::rules::{Condition, Expr, Rule};
use crate::search::parameters::PARAMETERS;
use crate::search::penalty::Penalty;
use crate::{Bits, Result};

/// A rule with its rows and its cost.
#[derive(Clone)]
pub(super) struct PooledRule {
    /// Its leaves are indices of the pool's conditions.
    pub expression: Expr<u32>,
    pub mask: Bits,
    /// Its penalty, before any penalty factor.
    pub cost: f64,
}

/// The distinct conditions of all rules that have been imported.
pub(super) struct RulePool<'a> {
    table: &'a Table,
    pub penalty: Penalty,
    conditions: Vec<(Condition, Bits)>,
    /// The columns that the conditions read, and possibly others.
    pub schemas: Vec<ColumnSchema>,
}

impl<'a> RulePool<'a> {
    pub fn new(table: &'a Table, penalty: Penalty) -> Self {
        Self { table, penalty, conditions: Vec::new(), schemas: Vec::new() }
    }

    /// Adds those of `schemas` whose columns are not known yet.
    pub fn add_schemas(&mut self, schemas: &[ColumnSchema]) {
        ColumnSchema::merge(&mut self.schemas, schemas.iter().cloned());
    }

    /// Evaluates `rules`, whose columns must have been added with [`add_schemas`](Self::add_schemas).
    pub fn import_rules(&mut self, rules: &[Rule]) -> Result<Vec<PooledRule>> {
        for condition in rules.iter().flat_map(Rule::leaves) {
            if self.find_condition(condition).is_none() {
                let mask = Rule::leaf(condition.clone()).apply(self.table, &self.schemas)?;
                self.conditions.push((condition.clone(), mask));
            }
        }
        let import = |rule: &Rule| {
            self.evaluate(rule.map(|condition| self.find_condition(condition).unwrap_or_default()))
        };
        Ok(rules.iter().map(import).collect())
    }

    fn find_condition(&self, condition: &Condition) -> Option<u32> {
        self.conditions.iter().position(|(known, _)| known == condition).map(|index| index as u32)
    }

    /// Whether the condition at `index` reads a column of numbers, so that its threshold was optimised.
    fn is_threshold(&self, index: u32) -> bool {
        let column = self.table.column(&self.conditions[index as usize].0.column);
        column.is_ok_and(|column| matches!(column.values, Values::Numeric(_)))
    }

    pub fn evaluate(&self, expression: Expr<u32>) -> PooledRule {
        let mask =
            expression.evaluate(self.table.rows(), &mut |&leaf| self.conditions[leaf as usize].1.clone());
        let threshold_count =
            expression.leaves().into_iter().filter(|&&leaf| self.is_threshold(leaf)).count();
        let threshold_cost = PARAMETERS.main_effects.threshold_cost * threshold_count as f64;
        PooledRule {
            cost: self.penalty.term_cost + self.penalty.compute_structure_cost(&expression) + threshold_cost,
            mask,
            expression,
        }
    }

    pub fn to_rule(&self, rule: &PooledRule) -> Rule {
        rule.expression.map(|&leaf| self.conditions[leaf as usize].0.clone())
    }
}

pub(super) fn list_masks(rules: &[PooledRule]) -> Vec<&Bits> {
    rules.iter().map(|rule| &rule.mask).collect()
}

pub(super) fn sum_costs<'a>(rules: impl IntoIterator<Item = &'a PooledRule>) -> f64 {
    rules.into_iter().map(|rule| rule.cost).sum()
}

pub(super) fn count_leaves(rules: &[PooledRule]) -> usize {
    rules.iter().map(|rule| rule.expression.leaf_count()).sum()
}
