//! The rule sets that a search returns, before their coefficients are estimated.

use boolgrow_table::ColumnSchema;

use crate::model::MainEffect;
use crate::preprocessing::SearchSummary;
use crate::rules::Rule;
use crate::search::GenerationHistory;

/// The rules and main effects of one model.
pub(crate) struct RuleSet {
    pub rules: Vec<Rule>,
    pub main_effects: Vec<MainEffect>,
    /// The penalised loss minus that of the null model, if a penalised search found the rules.
    pub score: Option<f64>,
}

/// Rule sets of increasing size, starting with the empty one.
pub(crate) struct RulePath {
    pub rule_sets: Vec<RuleSet>,
    /// The index in `rule_sets` of the selected model.
    pub chosen_index: usize,
    /// The columns that the rules read.
    pub inputs: Vec<ColumnSchema>,
    pub search_summary: Option<SearchSummary>,
    pub generations: Option<GenerationHistory>,
}

impl RulePath {
    /// The path of the null model and, unless `rules` is empty, the chosen model with all of `rules`.
    pub fn from_rules(rules: Vec<Rule>, inputs: Vec<ColumnSchema>) -> Self {
        let mut rule_sets = vec![RuleSet { rules: Vec::new(), main_effects: Vec::new(), score: None }];
        if !rules.is_empty() {
            rule_sets.push(RuleSet { rules, main_effects: Vec::new(), score: None });
        }
        Self { chosen_index: rule_sets.len() - 1, rule_sets, inputs, search_summary: None, generations: None }
    }

    pub fn get_chosen_set(&self) -> &RuleSet {
        &self.rule_sets[self.chosen_index]
    }

    pub fn get_chosen_rules(&self) -> &[Rule] {
        &self.rule_sets[self.chosen_index].rules
    }
}
