//! The export of rules in disjunctive normal form.

use boolgrow::Result;
use boolgrow::logic::{Expr, Rule};
use boolgrow::messages::ReportError;
use boolgrow::model::Model;

/// The maximum number of conjunctions per rule. The normal form can be exponentially longer than the rule.
const MAX_CONJUNCTION_COUNT: usize = 1024;

/// One line for each rule of `model`, in order. Each parses to a rule with the same truth table.
pub(super) fn format_dnf(model: &Model) -> Result<String> {
    let Model::Logic(model) = model else { return Err(ReportError::PolynomialDnfExport.into()) };
    let mut text = String::new();
    for (rule_number, rule) in (1..).zip(model.fit.rules()) {
        let conjunctions = rule
            .conjunctions(MAX_CONJUNCTION_COUNT)
            .ok_or(ReportError::DnfTooLarge { rule_number, max_conjunction_count: MAX_CONJUNCTION_COUNT })?;
        text += &format_disjunction(&conjunctions);
        text.push('\n');
    }
    Ok(text)
}

/// Formats each of `conjunctions` separately, since a rule that joined them would merge equalities into a set.
fn format_disjunction(conjunctions: &[Rule]) -> String {
    let format_operand = |conjunction: &Rule| match conjunction {
        Expr::Node(..) => format!("({conjunction})"),
        _ => conjunction.to_string(),
    };
    match conjunctions {
        [] => "false".into(),
        [conjunction] => conjunction.to_string(),
        _ => conjunctions.iter().map(format_operand).collect::<Vec<_>>().join(" | "),
    }
}
