//! The results of tasks, in the form that R receives.

use boolgrow::data::{ColumnType, Table};
use boolgrow::messages::BindingError;
use boolgrow::model::{Model, PredictedValues, Prediction};
use boolgrow::resampling::{CrossValidation, PermutationTest};
use boolgrow::scan::Scan;
use boolgrow::{Bits, Notice, Result};
use boolgrow_report::{Report, text};
use serde::Serialize;
use serde_json::{Value, json};

use crate::interface::RInterface;

/// The result of a task. Per-row numbers are in `columns`, since JSON values would be slow.
pub(crate) struct Reply {
    pub value: Value,
    pub columns: Vec<(String, Vec<f64>)>,
}

impl From<Value> for Reply {
    fn from(value: Value) -> Self {
        Self { value, columns: Vec::new() }
    }
}

impl Reply {
    /// The file of `model`, its fields, and the columns that it reads.
    pub fn from_model(model: &Model) -> Self {
        let inputs = match model {
            Model::Logic(model) => &model.inputs,
            Model::Polynomial(model) => &model.inputs,
        };
        let get_names = |is_included: fn(&ColumnType) -> bool| -> Vec<_> {
            inputs.iter().filter(|input| is_included(&input.column_type)).map(|input| &input.name).collect()
        };
        json!({
            "json": model.to_json(),
            "details": model,
            "response": model.response(),
            "inputs": get_names(|_| true),
            "text_inputs": get_names(|column_type| matches!(column_type, ColumnType::Text { .. })),
            "needed_inputs": model.get_required_columns().iter().map(|input| &input.name).collect::<Vec<_>>(),
        })
        .into()
    }

    /// The printed text of `model`, with a network's short summary and expanded terms.
    pub fn from_model_text(model: &Model) -> Self {
        let full_text = text::format_model(model, &RInterface);
        let Model::Polynomial(network) = model else { return json!({ "text": full_text }).into() };
        let (terms, coefficients): (Vec<_>, Vec<_>) =
            text::get_expanded_terms(network).into_iter().flatten().unzip();
        let summary = text::format_poly_summary(network, &RInterface);
        json!({ "text": full_text, "summary": summary, "terms": terms, "coefficients": coefficients }).into()
    }

    /// The HTML page of `report`, and its figures with their names.
    pub fn from_report(report: &Report) -> Self {
        let (names, figures): (Vec<_>, Vec<_>) =
            report.figures().map(|figure| (&figure.name, &figure.svg)).unzip();
        json!({ "html": report.html(), "names": names, "figures": figures }).into()
    }

    fn from_result(result: &impl Serialize, text: &str, report: &Report) -> Self {
        json!({ "details": result, "text": text, "page": Self::from_report(report).value }).into()
    }

    /// `size_unit` is what the size of a model counts.
    pub fn from_cross_validation(result: &CrossValidation, size_unit: &str) -> Self {
        let text = text::format_cross_validation(result, size_unit, &RInterface);
        Self::from_result(result, &text, &Report::from_cross_validation(result, size_unit))
    }

    pub fn from_permutation_test(test: &PermutationTest) -> Self {
        let text = text::format_permutation_test(test, &RInterface);
        Self::from_result(test, &text, &Report::from_permutation_test(test))
    }

    pub fn from_scan(scan: &Scan) -> Self {
        let mut lines = text::describe_scan_scope(&scan.scope, &RInterface);
        lines.push(text::describe_scan_significance(scan, &RInterface));
        Self::from_result(scan, &(lines.join("\n") + "\n"), &Report::from_scan(scan))
    }

    pub fn from_columns(columns: Vec<(String, Vec<f64>)>, notices: &[Notice]) -> Self {
        let notices: Vec<_> = notices.iter().map(|notice| notice.render(&RInterface)).collect();
        Self { value: json!({ "notices": notices }), columns }
    }

    /// The predicted values, with classes numbered from 1, and then the probability of each class.
    pub fn from_prediction(prediction: Prediction) -> Self {
        let Prediction { predicted, mut columns, notices, .. } = prediction;
        let numbers = match predicted {
            PredictedValues::Numeric(numbers) => numbers,
            PredictedValues::Classes { codes, .. } => {
                codes.into_iter().map(|code| f64::from(code + 1)).collect()
            }
        };
        columns.insert(0, ("prediction".into(), numbers));
        Self::from_columns(columns, &notices)
    }

    /// A 0/1 column for each rule of `model`, evaluated on `table`.
    pub fn from_rule_indicators(model: &Model, table: &Table) -> Result<Self> {
        let Model::Logic(model) = model else { return Err(BindingError::NoRulesInPolynomialModel.into()) };
        let (indicators, notices) = model.evaluate_rules(table)?;
        let to_column = |(rule, indicator): (_, Bits)| {
            (ToString::to_string(rule), indicator.iter().map(f64::from).collect())
        };
        Ok(Self::from_columns(model.fit.rules().zip(indicators).map(to_column).collect(), &notices))
    }
}
