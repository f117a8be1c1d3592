//! The Python dialect: a function of one row, which imports only the standard library.

use super::cell_parser::{CellParser, get_default_missing_tokens};
use super::dialect::{Dialect, Operators, format_escaped_string, format_string_list};
use super::program::{Output, Program};

pub(super) struct Python;

/// The hand-written part of the generated code.
const PRELUDE: &str = r#"TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def read_number(cell: object) -> Any:
    text = str(cell).strip()
    if cell is None or text in MISSING:
        return None
    return TRUTHS[text.lower()] if text.lower() in TRUTHS else float(text)


def read_label(cell: object, missing: Container[str], aliases: Mapping[str, str]) -> Any:
    text = str(cell).strip()
    if cell is None or text in missing or (isinstance(cell, float) and math.isnan(cell)):
        return None
    return aliases.get(text.lower(), text)


def predict(row: Mapping[str, object]) -> dict[str, Any]:
    """Predicts one row: a dict from csv.DictReader, say, or a row of a pandas DataFrame.""""#;

impl Dialect for Python {
    fn operators(&self) -> Operators {
        Operators { and: "and", or: "or", equal: "==", remainder: "%" }
    }

    fn can_represent(&self, _: char) -> bool {
        true
    }

    fn format_string(&self, text: &str) -> String {
        format_escaped_string(text)
    }

    fn format_cell_read(&self, column: &str, parser: &CellParser) -> String {
        let cell = format!("row[{}]", format_escaped_string(column));
        let CellParser::Label { missing_tokens, aliases } = parser else {
            return format!("read_number({cell})");
        };
        let has_default_tokens = missing_tokens.iter().copied().eq(get_default_missing_tokens());
        let missing = if has_default_tokens {
            "MISSING".into()
        } else {
            format!("[{}]", format_string_list(self, missing_tokens))
        };
        let aliases: Vec<_> = aliases
            .iter()
            .map(|(alias, level)| {
                format!("{}: {}", format_escaped_string(alias), format_escaped_string(level))
            })
            .collect();
        format!("read_label({cell}, {missing}, {{{}}})", aliases.join(", "))
    }

    fn format_null_test(&self, cell: &str, is_negated: bool) -> String {
        format!("{cell} is {}None", if is_negated { "not " } else { "" })
    }

    fn format_conditional(&self, condition: &str, if_true: &str, if_false: &str) -> String {
        format!("{if_true} if {condition} else {if_false}")
    }

    fn format_indicator(&self, condition: &str) -> String {
        format!("float({condition})")
    }

    fn format_clamp(&self, value: &str, min: &str, max: &str) -> String {
        format!("min(max({value}, {min}), {max})")
    }

    fn format_exp(&self, value: &str) -> String {
        format!("math.exp({value})")
    }

    fn format_max(&self, values: &[String]) -> String {
        format!("max({})", values.join(", "))
    }

    fn format_argmax_label(&self, values: &[String], labels: &[String]) -> String {
        format!(
            "[{}][[{}].index({})]",
            format_string_list(self, labels),
            values.join(", "),
            self.format_max(values)
        )
    }

    fn format_program(&self, program: &Program) -> String {
        let mut lines: Vec<_> = program.header_comments.iter().map(|line| format!("# {line}")).collect();
        lines.push(
            "\nimport math\nfrom collections.abc import Container, Mapping\nfrom typing import Any\n".into(),
        );
        lines.extend([
            format!("MISSING = {{{}}}", format_string_list(self, get_default_missing_tokens())),
            PRELUDE.into(),
        ]);
        for assignment in program.stages.iter().flatten() {
            lines.extend(assignment.comment.iter().map(|comment| format!("    # {comment}")));
            lines.push(format!("    {} = {}", assignment.name, assignment.code));
        }
        lines.push("    return {".into());
        for Output { name, code } in &program.outputs {
            lines.push(format!("        {}: {code},", format_escaped_string(name)));
        }
        lines.push("    }\n".into());
        lines.join("\n")
    }
}
