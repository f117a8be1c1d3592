//! The curves and level effects of a logic model.

use boolgrow::model::{LogicModel, MainEffect};

use super::canvas::Figure;
use super::category_chart::{CategoryChart, CategoryRow, CategoryStyle};
use super::xy_chart::{SeriesStyle, XyChart};
use crate::format::format_significant;
use crate::text::main_effects::get_scale_name;

/// The maximum number of figures of main effects on a page.
const MAX_FIGURE_COUNT: usize = 40;

/// A figure for each main effect of `model` that is not a slope, and for each curved covariate.
pub(crate) fn draw_main_effects(model: &LogicModel) -> Vec<Figure> {
    let effects = model.fit.get_main_effects().iter().filter(|effect| effect.slope.is_none());
    let slopes_and_curves = (model.fit.covariates.iter())
        .filter_map(|covariate| Some((&covariate.coefficient[..], covariate.curve.as_ref()?)))
        .chain(effects.map(|effect| (&[][..], effect)));
    let axis_title = format!("Effect on the {}", get_scale_name(model.response.family));
    let draw_effect = |(number, (slopes, effect)): (usize, (&[f64], &MainEffect))| {
        let (name, title) = (format!("main-effect-{number}"), format!("The effect of {}", effect.column));
        let labels = if effect.missing.len() > 1 { &model.response.labels[1..] } else { &[String::new()] };
        if effect.levels.is_empty() {
            build_curve_chart(effect, slopes, labels, &axis_title).into_figure(&name, &title)
        } else {
            let rows = list_level_rows(effect, labels);
            CategoryChart { axis_title: &axis_title, style: CategoryStyle::Bars, rows }
                .into_figure(&name, &title)
        }
    };
    (1..).zip(slopes_and_curves).take(MAX_FIGURE_COUNT).map(draw_effect).collect()
}

/// One line for each of `class_labels`: `effect`, plus any of `slopes` from the middle knot.
fn build_curve_chart(effect: &MainEffect, slopes: &[f64], class_labels: &[String], y_title: &str) -> XyChart {
    let middle_knot = effect.knots[effect.knots.len() / 2];
    let mut chart = XyChart::new(&effect.column, y_title);
    for (predictor, label) in class_labels.iter().enumerate() {
        let slope = slopes.get(predictor).copied().unwrap_or(0.0);
        let points = (effect.knots.iter().zip(&effect.values))
            .map(|(&knot, values)| (knot, values[predictor] + slope * (knot - middle_knot)));
        chart = chart.with_series(SeriesStyle::LineWithMarkers, label, points);
    }
    chart
}

fn list_level_rows(effect: &MainEffect, class_labels: &[String]) -> Vec<CategoryRow> {
    let mut rows = Vec::new();
    for (level, values) in effect.levels.iter().zip(&effect.values) {
        for (class, &value) in class_labels.iter().zip(values.iter()) {
            let label = if class.is_empty() { level.clone() } else { format!("{level}, for {class}") };
            rows.push(CategoryRow { label, value, interval: None, annotation: format_significant(value, 3) });
        }
    }
    rows
}
