//! The typed errors for invalid options, unsuitable data and corrupt models.

use boolgrow::messages::{
    Interval, InvalidNetwork, InvalidNode, OptionError, OptionName, PolynomialError, Setting, TaskName,
};
use boolgrow::model::Predictor;
use boolgrow::poly::{self, Formula, PolyMethod, PolyModel, PolyOptions};
use boolgrow::{Error, ErrorKind, Silent};

use super::fixtures::*;

const IVAKHNENKO: Setting = Setting::with_value(OptionName::Method, "ivakhnenko");
const COMBI: Setting = Setting::with_value(OptionName::Method, "combi");

/// The options in `json`, with y as the default response.
fn parse_options(json: &str) -> PolyOptions {
    let mut options: PolyOptions = serde_json::from_str(json).unwrap();
    options.common.target.get_or_insert("y".into());
    options
}

fn create_unused_error(option: OptionName) -> OptionError {
    OptionError::UnusedByTask { setting: option.into(), task: TaskName::Poly }
}

#[test]
fn rejects_invalid_and_unused_options() {
    let (table, _) = simulate_mixed_table(50, 1);
    let cases = [
        (r#"{"threshold": 0.5}"#, OptionError::requires(OptionName::Threshold, [IVAKHNENKO])),
        (
            r#"{"method": "combi", "common": {"keep": 3}}"#,
            OptionError::requires(OptionName::Keep, [IVAKHNENKO]),
        ),
        (
            r#"{"criterion": "minimum-bias"}"#,
            OptionError::requires(OptionName::Criterion, [IVAKHNENKO, COMBI]),
        ),
        (
            r#"{"common": {"train_rows": 9}}"#,
            OptionError::requires(OptionName::TrainRows, [IVAKHNENKO, COMBI]),
        ),
        (r#"{"method": "ivakhnenko", "degree": 2}"#, OptionError::requires(OptionName::Degree, [COMBI])),
        (r#"{"difference": true}"#, OptionError::requires(OptionName::Difference, [OptionName::Lags])),
        (
            r#"{"method": "combi", "criterion": "leave-one-out", "common": {"train_rows": 9}}"#,
            OptionError::conflicts(
                OptionName::TrainRows,
                Setting::with_value(OptionName::Criterion, "leave-one-out"),
            ),
        ),
        (
            r#"{"method": "ivakhnenko", "threshold": -1}"#,
            OptionError::OutsideInterval {
                option: OptionName::Threshold,
                value: -1.0,
                interval: Interval::Positive,
            },
        ),
        (
            r#"{"method": "combi", "degree": 0}"#,
            OptionError::OutOfRange { option: OptionName::Degree, value: 0, min: 1, max: 12 },
        ),
        (r#"{"common": {"adjust": ["x1"]}}"#, create_unused_error(OptionName::Adjust)),
        (r#"{"common": {"count_weights": true}}"#, create_unused_error(OptionName::CountWeights)),
    ];
    for (json, expected) in cases {
        assert_eq!(boolgrow::poly(&table, &parse_options(json), &Silent), Err(expected.into()), "{json}");
    }
}

#[test]
fn accepts_folds_only_in_cross_validation() {
    let (table, _) = simulate_mixed_table(50, 1);
    let options = parse_options(r#"{"method": "combi", "common": {"folds": 3}}"#);
    assert_eq!(boolgrow::poly(&table, &options, &Silent), Err(create_unused_error(OptionName::Folds).into()));
    assert_eq!(poly::cross_validate(&table, &options, &Silent).unwrap().fold_count, 3);
}

#[test]
fn rejects_unsupported_responses_and_series() {
    let (table, _) = simulate_mixed_table(50, 1);
    let cases = [
        (
            r#"{"common": {"family": "poisson"}}"#,
            PolynomialError::UnsupportedFamily { family: "poisson".into() },
        ),
        (
            r#"{"method": "combi", "criterion": "leave-one-out", "lags": 2}"#,
            PolynomialError::LeaveOneOutWithLags,
        ),
        (
            r#"{"lags": 48, "difference": false}"#,
            PolynomialError::TooFewRows { row_count: 2, min_count: 4, lag_count: Some(48) },
        ),
        (
            r#"{"common": {"target": "colour"}}"#,
            PolynomialError::MulticlassResponse { column: "colour".into(), class_count: 3 },
        ),
    ];
    for (json, expected) in cases {
        assert_eq!(expect_fit_error(&table, &parse_options(json)), expected, "{json}");
    }
}

#[test]
fn rejects_forecast_without_lags() {
    let (table, _) = simulate_mixed_table(50, 1);
    let model = fit_model(&table, &create_options(PolyMethod::Combi));
    assert_eq!(model.forecast(&table, 1).err(), Some(PolynomialError::NotTimeSeries.into()));
}

#[test]
fn rejects_corrupt_models() {
    let valid_model = fit_model(&simulate_mixed_table(100, 1).0, &create_options(PolyMethod::Combi));
    let assert_rejected = |corrupt: fn(&mut PolyModel), expected: InvalidNetwork| {
        let mut model = valid_model.clone();
        corrupt(&mut model);
        let error = model.validate().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Model);
        assert_eq!(error, Error::from(PolynomialError::InvalidNetwork(expected)));
    };
    let in_first_node = |cause| InvalidNetwork::Node { node_index: 0, cause };
    let (high, point_count) = (valid_model.network.nodes[0].high, valid_model.history.curve.len());

    assert_rejected(
        |model| model.network.nodes.clear(),
        InvalidNetwork::NodeCount { node_count: 0, max_count: 100_000 },
    );
    assert_rejected(|model| model.network.nodes.reverse(), in_first_node(InvalidNode::UnresolvedReference));
    assert_rejected(|model| model.inputs.reverse(), in_first_node(InvalidNode::UnresolvedReference));
    assert_rejected(
        |model| model.network.nodes[0].scale = 0.0,
        in_first_node(InvalidNode::NonPositiveScale { scale: 0.0 }),
    );
    assert_rejected(
        |model| model.network.nodes[0].centre = f64::NAN,
        in_first_node(InvalidNode::NonFiniteParameter),
    );
    assert_rejected(
        |model| model.network.nodes[0].low = f64::MAX,
        in_first_node(InvalidNode::EmptyRange { low: f64::MAX, high }),
    );
    assert_rejected(
        |model| model.network.nodes[0].formula = Formula::Lag { lag: 1 },
        in_first_node(InvalidNode::UnresolvedReference),
    );
    assert_rejected(
        |model| model.history.selected_index = 99,
        InvalidNetwork::SelectedIndex { selected_index: 99, point_count },
    );
}
