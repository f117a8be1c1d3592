//! The table of a logic model's main effects, in the units of their columns.

use boolgrow::FamilyKind;
use boolgrow::data::{ColumnSchema, ColumnType};
use boolgrow::model::{LogicModel, MainEffect};

use super::grid::{CaptionedGrid, Grid};
use crate::format::{format_quantity, format_significant, format_trimmed};

/// The maximum number of main effects that are listed.
const MAX_LISTED_COUNT: usize = 12;

/// A main effect is listed only if its standard deviation is at least this fraction of the largest.
const MIN_LISTED_FRACTION: f64 = 0.1;

/// The maximum number of knots or levels in the description of an effect.
const MAX_DESCRIBED_NODE_COUNT: usize = 5;

const DIGIT_COUNT: usize = 3;

/// The main effects of `model` that are large enough to list.
pub(crate) fn select_listed_effects(model: &LogicModel) -> &[MainEffect] {
    let effects = model.fit.get_main_effects();
    let is_large = |effect: &MainEffect| {
        effect.standard_deviation >= MIN_LISTED_FRACTION * effects[0].standard_deviation
    };
    &effects[..effects.iter().take(MAX_LISTED_COUNT).take_while(|effect| is_large(effect)).count()]
}

/// The scale of the linear predictor of `family`.
pub(crate) fn get_scale_name(family: FamilyKind) -> &'static str {
    match family {
        FamilyKind::Binary | FamilyKind::Multiclass => "log odds",
        FamilyKind::Poisson => "log rate",
        FamilyKind::Cox | FamilyKind::Exponential => "log hazard",
        _ => "mean",
    }
}

/// The listed main effects and the covariates' curves of `model`, or `None` if it has neither.
pub(crate) fn build_main_effects_table(model: &LogicModel) -> Option<CaptionedGrid> {
    model.fit.iter_column_effects().next()?;
    let listed = select_listed_effects(model);
    let labelled_effects = listed.iter().map(|effect| (effect.column.clone(), effect));
    let curves = model.fit.covariates.iter().flat_map(|covariate| &covariate.curve);
    let labelled_curves =
        curves.map(|curve| (format!("{} (covariate, besides its slope)", curve.column), curve));

    let mut grid = Grid::new(&["Column", ">SD", "Class", "Effect"]);
    for (label, effect) in labelled_effects.chain(labelled_curves) {
        let schema = model.inputs.iter().find(|schema| schema.name == effect.column);
        let mut leading_cells = [label, format_significant(effect.standard_deviation, 2)];
        for predictor in 0..effect.missing.len() {
            let class = (effect.missing.len() > 1).then(|| model.response.labels[predictor + 1].clone());
            let cells = [class.unwrap_or_default(), describe_effect(effect, predictor, schema)];
            grid.push(std::mem::take(&mut leading_cells).into_iter().chain(cells));
        }
    }
    let mut caption = format!("Main effects on the {}", get_scale_name(model.response.family));
    match model.fit.get_main_effects().len() - listed.len() {
        0 => {}
        count => caption += &format!(", besides {}", format_quantity(count, "smaller one", "smaller ones")),
    }
    caption += " (SD is the effect's standard deviation over the rows):";
    Some(CaptionedGrid { caption, grid: grid.without_empty_columns() })
}

/// The effect on the linear predictor at index `predictor`, as a slope or as its values at a few nodes.
fn describe_effect(effect: &MainEffect, predictor: usize, schema: Option<&ColumnSchema>) -> String {
    let get_value = |node: usize| effect.values[node][predictor];
    let mut parts = match &effect.slope {
        Some(slope) => vec![format!("{} {}", format_signed(slope[predictor]), describe_unit(schema))],
        None if effect.levels.is_empty() => select_turning_knots(effect, predictor)
            .into_iter()
            .map(|node| {
                format!("{} at {}", format_signed(get_value(node)), format_trimmed(effect.knots[node], 4))
            })
            .collect(),
        None => {
            let mut nodes = Vec::from_iter(0..effect.levels.len());
            nodes.sort_by(|&left, &right| get_value(right).abs().total_cmp(&get_value(left).abs()));
            let other_count = nodes.len().saturating_sub(MAX_DESCRIBED_NODE_COUNT);
            let describe_level =
                |&node: &usize| format!("{} for {}", format_signed(get_value(node)), effect.levels[node]);
            let others =
                (other_count > 0).then(|| format_quantity(other_count, "other level", "other levels"));
            nodes.iter().take(MAX_DESCRIBED_NODE_COUNT).map(describe_level).chain(others).collect()
        }
    };
    if effect.missing[predictor].abs() > MIN_LISTED_FRACTION * effect.standard_deviation {
        parts.push(format!("{} if missing", format_signed(effect.missing[predictor])));
    }
    parts.join(", ")
}

fn describe_unit(schema: Option<&ColumnSchema>) -> String {
    match schema.map(|schema| &schema.column_type) {
        Some(ColumnType::Boolean { .. }) => "if true".into(),
        Some(ColumnType::Dosage { alleles: Some(alleles), .. }) => format!("per {} allele", alleles.counted),
        _ => "per unit".into(),
    }
}

/// The indices of the end knots of `effect`, and of the inner ones without which a line through the others
/// would be furthest from the curve.
fn select_turning_knots(effect: &MainEffect, predictor: usize) -> Vec<usize> {
    let (knots, get_value) = (&effect.knots, |node: usize| effect.values[node][predictor]);
    let mut nodes = Vec::from_iter(0..knots.len());
    while nodes.len() > MAX_DESCRIBED_NODE_COUNT {
        let compute_deviation = |index: usize| {
            let (left, node, right) = (nodes[index - 1], nodes[index], nodes[index + 1]);
            let fraction = (knots[node] - knots[left]) / (knots[right] - knots[left]);
            (get_value(node) - get_value(left) - fraction * (get_value(right) - get_value(left))).abs()
        };
        let straightest =
            (1..nodes.len() - 1).min_by(|&a, &b| compute_deviation(a).total_cmp(&compute_deviation(b)));
        nodes.remove(straightest.unwrap_or_default());
    }
    nodes
}

fn format_signed(number: f64) -> String {
    format!("{}{}", if number > 0.0 { "+" } else { "" }, format_significant(number, DIGIT_COUNT))
}
