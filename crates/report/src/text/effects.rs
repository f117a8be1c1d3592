//! The table of a logic model's coefficients.

use boolgrow::FamilyKind;
use boolgrow::data::Response;
use boolgrow::model::{Fit, Inference, LogicModel, ScalarOrVector};

use super::grid::Grid;
use crate::format::{format_count, format_number, format_p_value, format_percent};

/// How the last column of the effects table identifies a rule.
#[derive(Clone, Copy)]
pub(crate) enum TermLabel {
    /// By its expression.
    Expression,
    /// As `Rule 1`, `Rule 2`, ...
    Number,
}

/// The kind of regressor that a coefficient multiplies.
#[derive(Clone, Copy)]
enum Regressor<'a> {
    Rule { support: u64, mean_if_true: &'a ScalarOrVector, mean_if_false: &'a ScalarOrVector },
    Covariate,
    Intercept,
}

/// The estimates for one regressor. A multiclass model has one for each class but the reference class.
struct Effect<'a> {
    label: String,
    regressor: Regressor<'a>,
    coefficients: &'a ScalarOrVector,
    inference: Option<&'a Inference>,
    interaction_p_values: Option<&'a ScalarOrVector>,
}

/// The statistic that summarises the response on each side of a rule.
#[derive(Clone, Copy)]
enum ResponseSummary {
    Proportion,
    Mean,
    Rate,
}

impl ResponseSummary {
    fn from_response(response: &Response) -> Self {
        let has_exposure = response.time.is_some() || response.offset.is_some();
        match response.family {
            FamilyKind::Binary | FamilyKind::Multiclass => Self::Proportion,
            FamilyKind::Linear | FamilyKind::Poisson if !has_exposure => Self::Mean,
            _ => Self::Rate,
        }
    }

    fn get_title(self) -> &'static str {
        match self {
            Self::Proportion => "Share",
            Self::Mean => "Mean",
            Self::Rate => "Rate",
        }
    }

    fn format_value(self, value: f64) -> String {
        match self {
            Self::Proportion => format_percent(value),
            Self::Mean | Self::Rate => format_number(value),
        }
    }
}

/// The name of an exponentiated coefficient of `family`, or `None` for an identity link.
pub(crate) fn get_ratio_name(family: FamilyKind) -> Option<&'static str> {
    match family {
        FamilyKind::Binary | FamilyKind::Multiclass => Some("Odds ratio"),
        FamilyKind::Poisson => Some("Rate ratio"),
        FamilyKind::Cox | FamilyKind::Exponential => Some("Hazard ratio"),
        _ => None,
    }
}

/// Whether any rule or covariate of `fit` has a valid confidence interval.
pub(crate) fn has_intervals(fit: &Fit) -> bool {
    fit.terms.iter().any(|term| term.inference.is_some())
        || fit.covariates.iter().any(|covariate| covariate.inference.is_some())
}

/// One row for each rule, covariate and intercept of `model`; in a multiclass model, one for each class.
pub(crate) fn build_effects_table(model: &LogicModel, term_label: TermLabel) -> Grid {
    let response = &model.response;
    let ratio_title = format!(">{}", get_ratio_name(response.family).unwrap_or_default());
    let summary_title = format!(">{} inside", ResponseSummary::from_response(response).get_title());
    let mut grid = Grid::new(&[
        "Class",
        ">Interaction p",
        ">Effect",
        &ratio_title,
        ">95% interval",
        ">p",
        ">Rows",
        &summary_title,
        ">Outside",
        "Term",
    ]);
    for effect in list_effects(model, term_label) {
        append_effect_rows(&mut grid, &effect, response);
    }
    grid.without_empty_columns()
}

fn list_effects(model: &LogicModel, term_label: TermLabel) -> Vec<Effect<'_>> {
    let (fit, response) = (&model.fit, &model.response);
    let rules = (1..).zip(&fit.terms).map(|(rule_number, term)| Effect {
        label: match term_label {
            TermLabel::Expression => term.expression.to_string(),
            TermLabel::Number => format!("Rule {rule_number}"),
        },
        regressor: Regressor::Rule {
            support: term.support,
            mean_if_true: &term.mean_if_true,
            mean_if_false: &term.mean_if_false,
        },
        coefficients: &term.coefficient,
        inference: term.inference.as_ref(),
        interaction_p_values: term.interaction_p_value.as_ref(),
    });
    let covariates = fit.covariates.iter().map(|covariate| Effect {
        label: format!(
            "{} (covariate{})",
            covariate.name,
            if covariate.curve.is_some() { ", overall slope" } else { "" }
        ),
        regressor: Regressor::Covariate,
        coefficients: &covariate.coefficient,
        inference: covariate.inference.as_ref(),
        interaction_p_values: None,
    });
    let has_intercept = response.family != FamilyKind::Cox && !response.is_conditional();
    let intercept = has_intercept.then(|| Effect {
        label: "(intercept)".into(),
        regressor: Regressor::Intercept,
        coefficients: &fit.intercept,
        inference: fit.intercept_inference.as_ref(),
        interaction_p_values: None,
    });
    rules.chain(covariates).chain(intercept).collect()
}

fn append_effect_rows(grid: &mut Grid, effect: &Effect, response: &Response) {
    let is_multiclass = response.family == FamilyKind::Multiclass;
    // The reference class has no coefficient, so it has a row only for the proportions of a rule.
    let classes = match effect.regressor {
        _ if !is_multiclass => 0..1,
        Regressor::Rule { .. } => 0..effect.coefficients.len() + 1,
        _ => 1..effect.coefficients.len() + 1,
    };
    let summary = ResponseSummary::from_response(response);
    for class in classes.clone() {
        let is_first_row = class == classes.start;
        let mut cells = vec![if is_multiclass { response.labels[class].clone() } else { String::new() }];
        cells.extend(match class.checked_sub(usize::from(is_multiclass)) {
            Some(index) => format_estimate_cells(effect, index, response.family),
            None => Default::default(),
        });
        cells.extend(match effect.regressor {
            Regressor::Rule { support, mean_if_true, mean_if_false } => [
                if is_first_row { format_count(support) } else { String::new() },
                summary.format_value(mean_if_true[class]),
                summary.format_value(mean_if_false[class]),
            ],
            _ => Default::default(),
        });
        cells.push(if is_first_row { effect.label.clone() } else { String::new() });
        grid.push(cells);
    }
}

/// The coefficient of `effect` at `index`, with its ratio, interval and p-values where it has them.
fn format_estimate_cells(effect: &Effect, index: usize, family: FamilyKind) -> [String; 5] {
    let coefficient = effect.coefficients[index];
    let family_has_ratios = get_ratio_name(family).is_some();
    let is_ratio = family_has_ratios && !matches!(effect.regressor, Regressor::Intercept);
    let format_on_scale = |value: f64| format_number(if is_ratio { value.exp() } else { value });
    // Where the intervals are of ratios, an intercept has none, since its exponential is not a ratio.
    let interval = effect.inference.filter(|_| is_ratio == family_has_ratios).map(|inference| {
        format!("{} to {}", format_on_scale(inference.lower[index]), format_on_scale(inference.upper[index]))
    });
    [
        effect.interaction_p_values.map(|p_values| format_p_value(p_values[index])),
        Some(format_number(coefficient)),
        is_ratio.then(|| format_on_scale(coefficient)),
        interval,
        effect.inference.map(|inference| format_p_value(inference.p_value[index])),
    ]
    .map(Option::unwrap_or_default)
}
