//! The validation of options for each task.

use boolgrow::messages::{OptionError, OptionName, Setting, TaskName};
use boolgrow::{Error, Options, Silent, cross_validate, fit, permutation_test};
use serde_json::{Value, json};

use super::scenario::Scenario;

/// Runs `task` on a small table, with the options that `fields` sets.
fn run_task(task: TaskName, mut fields: Value) -> Result<(), Error> {
    let (table, _) =
        Scenario { kind: "binary", row_count: 80, effect: 0.0, is_confounded: false }.simulate(0);
    fields["target"] = "y".into();
    let options: Options = serde_json::from_value(fields).unwrap();
    match task {
        TaskName::Fit => fit(table, &options, &Silent).map(drop),
        TaskName::CrossValidate => cross_validate(table, &options, &Silent).map(drop),
        _ => permutation_test(table, &options, &Silent).map(drop),
    }
}

#[track_caller]
fn assert_rejected(task: TaskName, fields: Value, expected: OptionError) {
    assert_eq!(run_task(task, fields), Err(expected.into()));
}

const FARLOW_METHOD: Setting = Setting::with_value(OptionName::Method, "farlow");
const CV_SELECTION: Setting = Setting::with_value(OptionName::Select, "cv");

#[test]
fn rejects_options_of_other_tasks() {
    use TaskName::{CrossValidate, Fit, PermutationTest};

    let cases: [(Value, Setting, &[TaskName]); 10] = [
        (json!({ "permutations": 9 }), OptionName::Permutations.into(), &[Fit, CrossValidate]),
        (json!({ "conditional": true }), OptionName::Conditional.into(), &[Fit, CrossValidate]),
        (json!({ "holdout": 0.5 }), OptionName::Holdout.into(), &[CrossValidate, PermutationTest]),
        (json!({ "bags": 4 }), OptionName::Bags.into(), &[CrossValidate, PermutationTest]),
        (json!({ "prespecified": true }), OptionName::Prespecified.into(), &[CrossValidate, PermutationTest]),
        (json!({ "train_rows": 40 }), OptionName::TrainRows.into(), &[CrossValidate, PermutationTest]),
        (json!({ "folds": 3 }), OptionName::Folds.into(), &[PermutationTest]),
        (json!({ "keep": 3 }), OptionName::Keep.into(), &[PermutationTest]),
        (json!({ "select": "cv" }), CV_SELECTION, &[PermutationTest]),
        (json!({ "method": "farlow" }), FARLOW_METHOD, &[PermutationTest]),
    ];
    for (fields, setting, tasks) in cases {
        for &task in tasks {
            assert_rejected(task, fields.clone(), OptionError::UnusedByTask { setting, task });
        }
    }
}

#[test]
fn rejects_options_without_the_setting_that_uses_them() {
    use OptionName::{Conditional, Folds, ForceRule, Keep, Prespecified, Rules};

    assert_rejected(TaskName::Fit, json!({ "folds": 9 }), OptionError::requires(Folds, [CV_SELECTION]));
    assert_rejected(TaskName::Fit, json!({ "keep": 9 }), OptionError::requires(Keep, [FARLOW_METHOD]));
    assert_rejected(
        TaskName::Fit,
        json!({ "prespecified": true }),
        OptionError::requires(Prespecified, [Rules]),
    );
    let expected = OptionError::requires(ForceRule, [Conditional]);
    assert_rejected(TaskName::PermutationTest, json!({ "force_rule": true }), expected);
}

#[test]
fn rejects_penalized_search_options_if_no_such_search_runs() {
    let cases = [
        (OptionName::MaxTerms, json!(2)),
        (OptionName::MaxLeaves, json!(2)),
        (OptionName::NoXor, json!(true)),
        (OptionName::Effort, json!("quick")),
        (OptionName::ForceRule, json!(true)),
    ];
    for (option, value) in cases {
        for task in [TaskName::Fit, TaskName::CrossValidate] {
            let expected = OptionError::SearchOptionWithRules { setting: option.into() };
            assert_rejected(task, json!({ "rules": ["x1"], option.as_str(): value }), expected);
            let expected = OptionError::conflicts(option, FARLOW_METHOD);
            assert_rejected(task, json!({ "method": "farlow", option.as_str(): value }), expected);
        }
    }
}

#[test]
fn rejects_counts_out_of_range() {
    let expected = OptionError::OutOfRange { option: OptionName::Folds, value: 1, min: 2, max: 100_000 };
    assert_rejected(TaskName::CrossValidate, json!({ "folds": 1 }), expected.clone());
    assert_rejected(TaskName::Fit, json!({ "folds": 1, "select": "cv" }), expected);
}

#[test]
fn accepts_options_where_they_apply() {
    for (task, fields) in [
        (TaskName::Fit, json!({ "folds": 3, "select": "cv", "bags": 2, "max_leaves": 2 })),
        (TaskName::Fit, json!({ "method": "farlow", "keep": 4, "train_rows": 40 })),
        (TaskName::Fit, json!({ "rules": ["x1"], "holdout": 0.5, "seed": 1 })),
        (TaskName::CrossValidate, json!({ "rules": ["x1"], "folds": 3 })),
        (TaskName::CrossValidate, json!({ "method": "farlow", "keep": 4 })),
        (TaskName::PermutationTest, json!({ "rules": ["x1"], "max_leaves": 2, "permutations": 3 })),
        (TaskName::PermutationTest, json!({ "conditional": true, "force_rule": true, "permutations": 3 })),
    ] {
        assert_eq!(run_task(task, fields.clone()), Ok(()), "{fields}");
    }
}
