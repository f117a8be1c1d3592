//! The sentences on a logic model's goodness of fit, and the caveats on its estimates.

use std::collections::BTreeSet;

use boolgrow::FamilyKind;
use boolgrow::logic::{Expr, Predicate};
use boolgrow::messages::{Interface, OptionName, TaskName};
use boolgrow::model::{Fit, LogicModel};

use super::effects::has_intervals;
use super::scores::describe_score;
use crate::format::{format_count, format_number, format_percent};

/// The reason that `model` has no rule, or `None` if it has one.
pub(crate) fn explain_empty_model(model: &LogicModel, interface: &dyn Interface) -> Option<String> {
    if !model.fit.terms.is_empty() {
        return None;
    }
    let has_better_fit =
        model.path.iter().any(|fit| fit.score.map_or(fit.leaf_count > 0, |score| score < 0.0));
    Some(match &model.search_summary {
        _ if has_better_fit => "No rule at this size.".into(),
        None => "No rule: none of those given could be fitted.".into(),
        Some(_) if model.generations.is_some() => "No rule found: a constant predicts best.".into(),
        Some(_) if model.holdout.is_none() && !model.fit.get_main_effects().is_empty() => {
            "No rule found: none adds more to the main effects than a search would find by chance.".into()
        }
        Some(_) if model.holdout.is_some() => format!(
            "No rule found in the training rows. {} uses all rows, so it has more power.",
            interface.format_task(TaskName::PermutationTest)
        ),
        Some(_) => "No rule found: none explains more than a search would find by chance.".into(),
    })
}

/// The goodness of fit of `model`, its performance on held-out rows, and the caveats on its estimates.
pub(crate) fn describe_fit(model: &LogicModel, interface: &dyn Interface) -> Vec<String> {
    let fit = &model.fit;
    let has_rules = !fit.terms.is_empty();
    let mut sentences = Vec::new();
    if has_rules || !fit.get_main_effects().is_empty() {
        sentences.extend(describe_goodness_of_fit(model));
    }
    if let Some(holdout) = &model.holdout {
        sentences.push(format!(
            "The effects, intervals and p-values come from {} held-out rows; the {}, from the other {}.",
            format_count(holdout.held_out_row_count),
            if fit.get_main_effects().is_empty() { "rules" } else { "rules and main effects" },
            format_count(holdout.training_row_count)
        ));
        sentences.push(format!("Predicting the held-out rows: {}.", describe_score(&holdout.score)));
    }
    if fit.terms.iter().any(|term| term.interaction_p_value.is_some()) {
        sentences.push(
            "Interaction p tests a rule against the main effects of its own columns. Only it can show an interaction."
                .into(),
        );
    }
    sentences.extend(describe_imputation_corrections(fit));
    if has_rules && model.generations.is_some() {
        sentences.push(format!(
            "{} returns its best rule even on noise; {} shows whether it predicts.",
            interface.format_setting(OptionName::Method, "farlow"),
            interface.format_task(TaskName::CrossValidate)
        ));
    }
    if fit.is_firth {
        sentences.push(
            "The data show separation, so the effects are Firth's penalised estimates, which are finite."
                .into(),
        );
    }
    if has_rules && !has_intervals(fit) {
        sentences.push(explain_missing_p_values(model, interface));
    }
    sentences
}

/// The misclassification rate, explained variance or deviance of `model`, relative to the null model.
fn describe_goodness_of_fit(model: &LogicModel) -> Option<String> {
    let fit = &model.fit;
    let row_count = format_count(fit.observation_count);
    if fit.perfect && fit.get_main_effects().is_empty() {
        let subject = if fit.terms.len() == 1 { "rule is" } else { "rules are" };
        return Some(format!("The {subject} perfect: all {row_count} rows are fitted exactly."));
    }
    let null_fit = find_comparable_null_fit(model);
    let null_name = if fit.get_main_effects().is_empty() { "no rule" } else { "no rule or main effect" };
    if let Some(error_count) = fit.misclassified_count {
        let comparison = match null_fit.and_then(|null_fit| null_fit.misclassified_count) {
            Some(null_error_count) => {
                format!(", against {} with {null_name}", format_count(null_error_count))
            }
            None => String::new(),
        };
        return Some(format!(
            "Misclassifies {} of these {row_count} rows ({}){comparison}.",
            format_count(error_count),
            format_percent(error_count as f64 / fit.observation_count as f64),
        ));
    }
    let null_deviance = null_fit.map(|null_fit| null_fit.deviance).filter(|&deviance| deviance > 0.0)?;
    Some(match model.response.family {
        FamilyKind::Linear => format!(
            "Explains {} of the variance {}in these {row_count} rows.",
            format_percent((1.0 - fit.deviance / null_deviance).max(0.0)),
            if fit.covariates.is_empty() { "" } else { "that the covariates leave " },
        ),
        _ => format!(
            "The deviance is {}, against {} with {null_name}.",
            format_number(fit.deviance),
            format_number(null_deviance)
        ),
    })
}

/// The fit of `model` with no rule or main effect, if it is to the same rows as the final fit.
fn find_comparable_null_fit(model: &LogicModel) -> Option<&Fit> {
    // With a holdout, the path and the final fit use different rows, even if their counts are equal.
    model.null_fit.as_ref().or(model.path.first()).filter(|null_fit| {
        model.holdout.is_none()
            && null_fit.terms.is_empty()
            && null_fit.observation_count == model.fit.observation_count
    })
}

/// One caveat for each column that the rules of `fit` test both for its value and for missingness.
fn describe_imputation_corrections(fit: &Fit) -> Vec<String> {
    let (missingness_leaves, value_leaves): (Vec<_>, Vec<_>) =
        fit.rules().flat_map(Expr::leaves).partition(|leaf| leaf.predicate == Predicate::Missing);
    let value_columns: BTreeSet<_> = value_leaves.iter().map(|leaf| &leaf.column).collect();
    let corrections: BTreeSet<_> = missingness_leaves
        .iter()
        .filter(|leaf| value_columns.contains(&leaf.column))
        .map(ToString::to_string)
        .collect();
    let describe_correction = |leaf| {
        format!(
            "`{leaf}` corrects for the cells that were imputed to test that column's value; it is no evidence \
             that missingness matters."
        )
    };
    corrections.into_iter().map(describe_correction).collect()
}

fn explain_missing_p_values(model: &LogicModel, interface: &dyn Interface) -> String {
    match model.search_summary {
        Some(_) => format!(
            "No p-values, since the rules were selected on these rows: {} and {} give valid ones.",
            interface.format_option(OptionName::Holdout),
            interface.format_task(TaskName::PermutationTest)
        ),
        None => format!(
            "No p-values: add {} if the rules were fixed before these rows were seen.",
            interface.format_option(OptionName::Prespecified)
        ),
    }
}
