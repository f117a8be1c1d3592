//! The statistic of a permutation test: the penalised gain of the best rules that a search finds.

use boolgrow_table::ColumnSchema;

use crate::Result;
use crate::glm::{Design, build_design, get_null_coefficients, newton};
use crate::rules::Rule;
use crate::search::{PathEntry, SearchProblem, SearchResult};
use crate::training::find_complete_rows;

/// The statistic of a search that has no rule to add: a gain of 0, minus more than any rule's penalty.
const NO_RULE_STATISTIC: f64 = -1e3;

/// The ridge penalty and the convergence tolerance of the complete-case fits.
const COMPLETE_CASE_RIDGE: f64 = 1e-3;
const COMPLETE_CASE_TOLERANCE: f64 = 1e-3;

/// The models that count as evidence against the null model.
#[derive(Clone, Copy)]
pub(super) enum Alternative {
    AnyRule,
    /// Those with a rule of several columns.
    Interaction,
}

impl Alternative {
    fn includes(self, entry: &PathEntry) -> bool {
        let joins_columns =
            |rule: &Rule| rule.leaves().windows(2).any(|pair| pair[0].column != pair[1].column);
        match self {
            Self::AnyRule => !entry.rules.is_empty(),
            Self::Interaction => entry.rules.iter().any(joins_columns),
        }
    }
}

/// The best model of an [`Alternative`].
pub(super) struct BestRules {
    /// The reduction of the loss, minus the penalty.
    pub penalized_gain: f64,
    pub rules: Vec<Rule>,
}

/// The model of `alternative` on the path of `result` with the largest penalised gain over the best of the
/// other models. A gain is capped by that on the complete cases.
///
/// The null model is never the result, since nearly every permutation would select it and tie.
pub(super) fn find_best_rules(
    problem: SearchProblem,
    result: &SearchResult,
    alternative: Alternative,
) -> Result<BestRules> {
    let get_gain = |entry: &PathEntry| result.path[0].loss - entry.loss;
    let get_upper_bound = |entry: &PathEntry| get_gain(entry) - entry.penalty;
    let (mut entries, other_entries): (Vec<_>, Vec<_>) =
        result.path[1..].iter().partition(|entry| alternative.includes(entry));
    if entries.is_empty() {
        return Ok(BestRules { penalized_gain: NO_RULE_STATISTIC, rules: Vec::new() });
    }
    entries.sort_by(|left, right| get_upper_bound(right).total_cmp(&get_upper_bound(left)));
    let mut best = BestRules { penalized_gain: f64::MIN, rules: Vec::new() };
    for entry in entries {
        if get_upper_bound(entry) > best.penalized_gain {
            let complete_case_gain = compute_complete_case_gain(problem, &entry.rules, &result.inputs)?;
            let penalized_gain = get_gain(entry).min(complete_case_gain) - entry.penalty;
            if penalized_gain > best.penalized_gain {
                best = BestRules { penalized_gain, rules: entry.rules.clone() };
            }
        }
    }
    best.penalized_gain -= other_entries.into_iter().map(get_upper_bound).fold(0.0, f64::max);
    Ok(best)
}

/// The reduction of the loss by `rules` on the rows in which they read no imputed value, or infinity if
/// those are all the rows.
fn compute_complete_case_gain(
    problem: SearchProblem,
    rules: &[Rule],
    inputs: &[ColumnSchema],
) -> Result<f64> {
    let Some(rows) = find_complete_rows(problem.table, rules)? else { return Ok(f64::INFINITY) };
    if rows.is_empty() {
        return Ok(0.0);
    }
    let family = problem.family.select(&rows);
    let compute_loss = |design: &Design| {
        let start = get_null_coefficients(&*family, design);
        family.compute_loss(
            newton(&*family, design, &start, COMPLETE_CASE_RIDGE, COMPLETE_CASE_TOLERANCE).deviance,
        )
    };
    let mut design = build_design(&*family, &problem.covariates.select_rows(&rows));
    let null_loss = compute_loss(&design);
    for rule in rules {
        design.push_indicator(&rule.apply(problem.table, inputs)?.select(&rows));
    }
    Ok(null_loss - compute_loss(&design))
}
