//! Rules that the user gives instead of searching for them.

use boolgrow_messages::TrainingError;

use super::rule_path::RulePath;
use crate::Result;
use crate::preprocessing::ModelFrame;
use crate::rules::Rule;

/// The unparsed rules of a call.
#[derive(Clone, Debug)]
pub(crate) struct GivenRules {
    pub expressions: Vec<String>,
    /// Columns that no rule may read, besides the response and its time.
    pub excluded_columns: Vec<String>,
}

impl GivenRules {
    /// Parses the rules and binds them to the columns of `frame`. The path's chosen model has all of them.
    pub fn bind(&self, frame: &ModelFrame) -> Result<RulePath> {
        let (mut rules, mut inputs) = (Vec::new(), Vec::new());
        for expression in &self.expressions {
            let rule: Rule = expression.parse()?;
            if let Some(leaf) = rule.leaves().into_iter().find(|leaf| self.is_reserved(&leaf.column, frame)) {
                return Err(TrainingError::RuleUsesReservedColumn { column: leaf.column.clone() }.into());
            }
            rules.push(rule.bind(&frame.table, frame.outcome.weights.as_deref(), &mut inputs)?);
        }
        Ok(RulePath::from_rules(rules, inputs))
    }

    fn is_reserved(&self, column: &String, frame: &ModelFrame) -> bool {
        *column == frame.response.target
            || frame.response.time.as_ref() == Some(column)
            || self.excluded_columns.contains(column)
    }
}
