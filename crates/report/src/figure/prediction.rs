//! Figures that compare a model's predictions with the observed response.

use boolgrow::data::Table;
use boolgrow::metrics::{
    Observation, RocCurve, compute_calibration_curve, compute_kaplan_meier_curve, compute_r_squared,
};
use boolgrow::model::{LogicModel, Model, PredictedValues, Prediction};
use boolgrow::{FamilyKind, Result};

use super::canvas::{Figure, PALETTE};
use super::xy_chart::{SeriesStyle, XyChart};
use crate::format::{format_count, format_quantity};
use crate::observed::ObservedRow;

/// The maximum number of points in a scatter plot. More would only overlap.
const MAX_SCATTER_POINT_COUNT: usize = 2000;

/// The scores of one class, with that class as the event and all others as non-events.
struct OneVsRest<'a> {
    label: &'a str,
    observations: Vec<Observation>,
}

/// Draws figures of a model's performance on some observed rows.
pub(crate) struct PredictionFigures<'a> {
    /// At least one row.
    pub rows: &'a [ObservedRow],
    /// The name of `rows` in each title, such as `the training rows`.
    pub rows_label: &'a str,
}

impl PredictionFigures<'_> {
    /// The figures for the family of `model`, whose `prediction` is of all rows of `table`.
    pub fn draw_all(&self, model: &Model, table: &Table, prediction: &Prediction) -> Result<Vec<Figure>> {
        let response = model.response();
        Ok(match (&prediction.predicted, response.family, model) {
            (_, FamilyKind::Cox | FamilyKind::Exponential, Model::Logic(model)) => {
                self.draw_survival_curves(model, table)?
            }
            (PredictedValues::Classes { labels, .. }, ..) => {
                // The curves of a binary response's negative class are redundant.
                let classes: Vec<_> = (usize::from(labels.len() == 2)..labels.len())
                    .take(PALETTE.len())
                    .map(|class| {
                        self.collect_one_vs_rest(&labels[class], class, &prediction.columns[class].1)
                    })
                    .collect();
                let roc = self.draw_roc_curves("ROC curve", &classes);
                roc.into_iter().chain([self.draw_calibration_curves(&classes)]).collect()
            }
            // A conditional model predicts relative odds, which have no calibration curve.
            (PredictedValues::Numeric(odds), FamilyKind::Binary, _) => {
                let class =
                    self.collect_one_vs_rest(response.get_positive_label().unwrap_or_default(), 1, odds);
                Vec::from_iter(self.draw_roc_curves("ROC curve across all strata", &[class]))
            }
            (PredictedValues::Numeric(predicted), ..) => {
                vec![self.draw_scatter_plot(&response.target, predicted)]
            }
        })
    }

    /// The `scores` of the class that has the index `class` and the name `label`.
    fn collect_one_vs_rest<'a>(&self, label: &'a str, class: usize, scores: &[f64]) -> OneVsRest<'a> {
        let observations =
            self.rows.iter().map(|row| to_observation(row, scores[row.index], class)).collect();
        OneVsRest { label, observations }
    }

    /// The ROC curve of each of `classes` that has both events and non-events. `None` if there is none.
    fn draw_roc_curves(&self, title: &str, classes: &[OneVsRest]) -> Option<Figure> {
        let mut chart = create_unit_square_chart("False positive rate", "True positive rate");
        let mut has_curve = false;
        for OneVsRest { label, observations } in classes {
            if let Some(RocCurve { points, auc }) = RocCurve::new(observations) {
                chart = chart.with_series(SeriesStyle::Line, &format!("class {label}: AUC {auc:.3}"), points);
                has_curve = true;
            }
        }
        has_curve.then(|| chart.into_figure("roc", &self.format_title(title)))
    }

    fn draw_calibration_curves(&self, classes: &[OneVsRest]) -> Figure {
        let mut chart = create_unit_square_chart("Predicted probability", "Observed share");
        for OneVsRest { label, observations } in classes {
            let points = compute_calibration_curve(observations);
            chart = chart.with_series(SeriesStyle::LineWithMarkers, &format!("class {label}"), points);
        }
        chart.into_figure("calibration", &self.format_title("Calibration"))
    }

    /// One figure for each rule of `model`, with the Kaplan-Meier curves of the rows where it is true and
    /// false. A model with no rule has one figure, of all rows.
    fn draw_survival_curves(&self, model: &LogicModel, table: &Table) -> Result<Vec<Figure>> {
        let event_class = model.response.labels.len().saturating_sub(1);
        let to_survival = |row: &ObservedRow| to_observation(row, row.time, event_class);
        let time_column = model.response.time.as_deref().unwrap_or_default();
        let create_chart =
            || XyChart::new(time_column, "Share with no event yet").with_range_including((0.0, 0.0));
        if model.fit.terms.is_empty() {
            let observations: Vec<_> = self.rows.iter().map(to_survival).collect();
            let chart =
                create_chart().with_series(SeriesStyle::Line, "", compute_kaplan_meier_curve(&observations));
            return Ok(vec![chart.into_figure("survival", &self.format_title("Kaplan-Meier curve"))]);
        }
        let mut figures = Vec::new();
        for (rule_number, rule) in (1..).zip(model.fit.rules()) {
            let (rule_values, mut chart) = (rule.apply(table, &model.inputs)?, create_chart());
            for (rule_value, verb) in [(true, "holds"), (false, "does not hold")] {
                let group: Vec<_> = self
                    .rows
                    .iter()
                    .filter(|row| rule_values.get(row.index) == rule_value)
                    .map(to_survival)
                    .collect();
                let label =
                    format!("rule {rule_number} {verb} ({})", format_quantity(group.len(), "row", "rows"));
                chart = chart.with_series(SeriesStyle::Line, &label, compute_kaplan_meier_curve(&group));
            }
            let title = self.format_title(&format!("Kaplan-Meier curves by rule {rule_number}"));
            figures.push(chart.into_figure(&format!("survival-{rule_number}"), &title));
        }
        Ok(figures)
    }

    /// The `predicted` values of the column `target` against its observed values, at evenly spaced rows.
    fn draw_scatter_plot(&self, target: &str, predicted: &[f64]) -> Figure {
        let observed: Vec<_> = self.rows.iter().map(|row| row.response).collect();
        let predicted: Vec<_> = self.rows.iter().map(|row| predicted[row.index]).collect();
        let weights: Vec<_> = self.rows.iter().map(|row| row.weight).collect();
        let r_squared = compute_r_squared(&observed, &predicted, &weights);
        let stride = self.rows.len().div_ceil(MAX_SCATTER_POINT_COUNT);
        let mut legend = Vec::from_iter(r_squared.map(|r_squared| format!("R² {r_squared:.3}")));
        if stride > 1 {
            legend.push(format!("one row in {} is drawn", format_count(stride)));
        }
        let points: Vec<_> = observed.into_iter().zip(predicted).step_by(stride).collect();
        let coordinates = points.iter().flat_map(|&(x, y)| [x, y]);
        let (min, max) = (coordinates.clone().fold(f64::MAX, f64::min), coordinates.fold(f64::MIN, f64::max));
        XyChart::new(format!("Observed {target}"), "Predicted")
            .with_series(SeriesStyle::Scatter, &legend.join("; "), points)
            .with_series(SeriesStyle::ReferenceLine, "", [(min, min), (max, max)])
            .into_figure("predicted", &self.format_title("Predicted against observed"))
    }

    fn format_title(&self, subject: &str) -> String {
        format!("{subject}, on {}", self.rows_label)
    }
}

/// `row` as an observation of `value`, which is an event if its class is `event_class`.
fn to_observation(row: &ObservedRow, value: f64, event_class: usize) -> Observation {
    Observation { value, is_event: row.response == event_class as f64, weight: row.weight }
}

/// A chart with the diagonal from `(0, 0)` to `(1, 1)` as a reference line.
fn create_unit_square_chart(x_title: &str, y_title: &str) -> XyChart {
    XyChart::new(x_title, y_title).with_series(SeriesStyle::ReferenceLine, "", [(0.0, 0.0), (1.0, 1.0)])
}
