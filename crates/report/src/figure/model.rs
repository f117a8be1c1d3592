//! Figures that require no data: the effects, search history and importances of a model.

use boolgrow::FamilyKind;
use boolgrow::data::Response;
use boolgrow::model::{Ensemble, Importance, Inference, LogicModel, PenaltySelection, ScalarOrVector};
use boolgrow::poly::{PolyMethod, TrainingHistory};
use boolgrow::search::GenerationHistory;

use super::canvas::{Figure, Point};
use super::category_chart::{CategoryChart, CategoryRow, CategoryStyle, MAX_RANKING_ROW_COUNT};
use super::xy_chart::{SeriesStyle, XyChart};
use crate::format::{format_count, format_percent, format_significant, truncate_text};
use crate::text::effects::{get_ratio_name, has_intervals};

/// The maximum number of characters of a rule whose expression is in its label in the forest plot.
const MAX_EFFECT_RULE_LENGTH: usize = 36;
/// The number of significant digits of an annotation in the forest plot.
const EFFECT_DIGIT_COUNT: usize = 3;
/// The maximum number of characters of a label in a chart of importances.
const MAX_IMPORTANCE_LABEL_LENGTH: usize = 260;

/// The forest plot of the rules and covariates of `model`, with valid intervals. `None` if it has neither.
pub(crate) fn draw_effects(model: &LogicModel) -> Option<Figure> {
    let (fit, response) = (&model.fit, &model.response);
    let mut rows = Vec::new();
    for (rule_number, term) in (1..).zip(&fit.terms) {
        let (mut label, expression) = (format!("Rule {rule_number}"), term.expression.to_string());
        if expression.chars().count() <= MAX_EFFECT_RULE_LENGTH && response.family != FamilyKind::Multiclass {
            label += &format!(": {expression}");
        }
        rows.extend(build_effect_rows(&label, &term.coefficient, term.inference.as_ref(), response));
    }
    for covariate in &fit.covariates {
        rows.extend(build_effect_rows(
            &covariate.name,
            &covariate.coefficient,
            covariate.inference.as_ref(),
            response,
        ));
    }
    let title = if has_intervals(fit) { "Effects, with 95% intervals" } else { "Effects" };
    let (axis_title, style) = match get_ratio_name(response.family) {
        Some(ratio_name) => (ratio_name, CategoryStyle::Ratios),
        None => ("Difference in the mean", CategoryStyle::Differences),
    };
    (!rows.is_empty()).then(|| CategoryChart { axis_title, style, rows }.into_figure("effects", title))
}

/// One row for each of the `coefficients` of the regressor called `label`.
fn build_effect_rows(
    label: &str,
    coefficients: &ScalarOrVector,
    inference: Option<&Inference>,
    response: &Response,
) -> Vec<CategoryRow> {
    let is_ratio = get_ratio_name(response.family).is_some();
    let format_effect =
        |value: f64| format_significant(if is_ratio { value.exp() } else { value }, EFFECT_DIGIT_COUNT);
    let mut rows = Vec::new();
    for (index, &value) in coefficients.iter().enumerate() {
        let interval = inference.map(|inference| [inference.lower[index], inference.upper[index]]);
        let mut annotation = format_effect(value);
        if let Some([lower, upper]) = interval {
            annotation += &format!(" ({} to {})", format_effect(lower), format_effect(upper));
        }
        let label = match response.family {
            FamilyKind::Multiclass => format!("{label}, for {}", response.labels[index + 1]),
            _ => label.into(),
        };
        rows.push(CategoryRow { label, value, interval, annotation });
    }
    rows
}

/// The RMAX curve of Farlow's search, or the path of the default one. `None` for rules that were given.
pub(crate) fn draw_search_history(model: &LogicModel) -> Option<Figure> {
    match &model.generations {
        Some(history) => Some(draw_rmax_curve(history)),
        None => draw_path(model),
    }
}

fn draw_rmax_curve(history: &GenerationHistory) -> Figure {
    let points = (1..)
        .zip(&history.generations)
        .map(|(number, generation)| (f64::from(number), generation.rmax as f64));
    let y_title = format!("Checking rows predicted, of {}", format_count(history.checking_row_count));
    let chart = XyChart::new("Generation", y_title).with_integer_x();
    add_selection_curve(chart, points.collect(), history.selected_index).into_figure("rmax", "The RMAX curve")
}

fn draw_path(model: &LogicModel) -> Option<Figure> {
    let points: Vec<_> =
        model.path.iter().map(|fit| Some((fit.leaf_count as f64, fit.score?))).collect::<Option<_>>()?;
    let chart = XyChart::new("Leaves", "Penalised score (lower is better)").with_integer_x();
    (points.len() > 1).then(|| {
        add_selection_curve(chart, points, model.chosen_index)
            .into_figure("path", "The best model of each size")
    })
}

/// The cross-validated deviance of each candidate penalty, against the mean model size under it.
pub(crate) fn draw_penalty_selection(selection: &PenaltySelection) -> Figure {
    let points =
        selection.penalties.iter().map(|penalty| (penalty.mean_leaf_count, penalty.score.deviance)).collect();
    let selected_index =
        selection.penalties.iter().position(|penalty| penalty.factor == selection.factor).unwrap_or(0);
    let chart = XyChart::new("Mean leaves under each penalty", "Held-out deviance per row (lower is better)");
    add_selection_curve(chart, points, selected_index)
        .into_figure("selection", "Cross-validation of the penalty")
}

/// The RMIN curve of a network's `history`, or its criterion at each size. `None` if there was no search.
pub(crate) fn draw_criterion_curve(history: &TrainingHistory) -> Option<Figure> {
    let (name, title, x_title) = match history.method {
        PolyMethod::Ivakhnenko => ("rmin", "The RMIN curve", "Generation"),
        _ => ("path", "The error at each size", "Terms"),
    };
    let points: Vec<_> = history.curve.iter().map(|stage| (stage.size as f64, stage.error)).collect();
    let chart = XyChart::new(x_title, "The criterion r (lower is better)").with_integer_x();
    (!points.is_empty())
        .then(|| add_selection_curve(chart, points, history.selected_index).into_figure(name, title))
}

/// `chart` with a curve through `points`, of which the one at `selected_index` is highlighted.
fn add_selection_curve(chart: XyChart, points: Vec<Point>, selected_index: usize) -> XyChart {
    let selected = points.get(selected_index).copied();
    chart.with_series(SeriesStyle::LineWithMarkers, "", points).with_series(
        SeriesStyle::Highlight,
        "chosen",
        selected,
    )
}

/// The bar charts of the most important columns and conjunctions of `ensemble`.
pub(crate) fn draw_importances(ensemble: &Ensemble) -> Vec<Figure> {
    let columns = draw_importance_ranking("importance-columns", "Importance of columns", &ensemble.variables);
    let conjunctions = draw_importance_ranking(
        "importance-conjunctions",
        "Importance of conjunctions",
        &ensemble.conjunctions,
    );
    columns.into_iter().chain(conjunctions).collect()
}

fn draw_importance_ranking<T: ToString>(
    name: &str,
    title: &str,
    entries: &[Importance<T>],
) -> Option<Figure> {
    let to_row = |entry: &Importance<T>| CategoryRow {
        label: truncate_text(&entry.name.to_string(), MAX_IMPORTANCE_LABEL_LENGTH),
        value: entry.importance,
        interval: None,
        annotation: format!("in {} of bags", format_percent(entry.bag_fraction)),
    };
    let chart = CategoryChart {
        axis_title: "Rise in out-of-bag deviance without it",
        style: CategoryStyle::Bars,
        rows: entries.iter().take(MAX_RANKING_ROW_COUNT).map(to_row).collect(),
    };
    (!entries.is_empty()).then(|| chart.into_figure(name, title))
}
