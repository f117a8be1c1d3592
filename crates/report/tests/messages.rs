//! The spelling of options in rendered results, and the typed errors of reports and exports.

use boolgrow::data::Table;
use boolgrow::messages::{Interface, OptionName, ReportError, TaskName};
use boolgrow::model::Model;
use boolgrow::{Error, Options, Silent, Simulation};
use boolgrow_report::{Notation, Report, export, text};

/// An interface whose names cannot occur in any other text.
struct TaggedInterface;

impl Interface for TaggedInterface {
    fn format_option(&self, option: OptionName) -> String {
        format!("<option {}>", option.as_str())
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("<setting {} {value}>", option.as_str())
    }

    fn format_task(&self, task: TaskName) -> String {
        format!("<task {}>", task.as_str())
    }
}

fn simulate_table(rule: &str) -> Table {
    boolgrow::simulate(&Simulation { rules: vec![rule.into()], q: Some(0.8), ..Default::default() }).unwrap()
}

fn fit_model(table: &Table, options: &Options) -> Model {
    boolgrow::fit(table, options, &Silent).unwrap().into()
}

#[test]
fn text_names_options_as_the_interface_does() {
    let model = fit_model(&simulate_table("x1 & x2"), &Options::new("y"));
    let tagged = text::format_model(&model, &TaggedInterface);
    for expected in ["<option holdout>", "<task permutation_test>", "<task show>", "<setting size N>"] {
        assert!(tagged.contains(expected), "{expected} is not in {tagged}");
    }
    assert!(!text::model(&model).contains("--"));
}

#[test]
fn html_names_options_neutrally() {
    let model = fit_model(&simulate_table("x1 & x2"), &Options::new("y"));
    let html = Report::of_model(&model, None).unwrap().html();
    assert!(html.contains("`holdout` and `permutation_test`") && !html.contains("--"), "{html}");
}

#[test]
fn an_oversized_normal_form_is_an_error_that_names_the_rule() {
    // A parity of 12 leaves has 2,048 conjunctions.
    let rule = (1..=12).map(|number| format!("x{number}")).collect::<Vec<_>>().join(" ^ ");
    let mut options = Options::new("y");
    options.rules = vec![rule.clone()];
    let model = fit_model(&simulate_table(&rule), &options);
    let expected = ReportError::DnfTooLarge { rule_number: 1, max_conjunction_count: 1024 };
    assert_eq!(export(&model, Notation::Dnf), Err(Error::Report(expected)));
}
