//! The SQL dialect: a query with one common table expression for each stage.

use std::collections::{BTreeMap, HashSet};

use boolgrow::logic::is_unprintable;

use super::cell_parser::{CellParser, FALSE_TOKENS, TRUE_TOKENS, get_default_missing_tokens};
use super::dialect::{Dialect, Operators, format_string_list};
use super::program::{Output, Program};

pub(super) struct Sql;

impl Dialect for Sql {
    fn operators(&self) -> Operators {
        Operators { and: "AND", or: "OR", equal: "=", remainder: "%" }
    }

    fn can_represent(&self, character: char) -> bool {
        !is_unprintable(character) || matches!(character, '\n' | '\t')
    }

    fn format_string(&self, text: &str) -> String {
        format!("'{}'", text.replace('\'', "''"))
    }

    fn format_cell_read(&self, column: &str, parser: &CellParser) -> String {
        // SQLite treats an unqualified quoted name that matches no column as a string literal.
        let cell = format!("data.{}", quote_identifier(column));
        let text = format!("TRIM(CAST({cell} AS TEXT))");
        let format_missing_arm = |tokens: String| format_when(&format!("{text} IN ({tokens})"), "NULL");
        let format_alias_arm = |aliases: &[&str], result: &str| {
            format_when(&format!("LOWER({text}) IN ({})", format_string_list(self, aliases)), result)
        };
        match parser {
            CellParser::Number => {
                let arms = [
                    format_missing_arm(format_string_list(self, get_default_missing_tokens())),
                    format_alias_arm(&TRUE_TOKENS, "1.0"),
                    format_alias_arm(&FALSE_TOKENS, "0.0"),
                ];
                format_case(&arms, &format!("CAST({cell} AS DOUBLE PRECISION)"))
            }
            CellParser::Label { missing_tokens, aliases } => {
                let mut aliases_by_level: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
                for (alias, level) in aliases {
                    aliases_by_level.entry(level).or_default().push(alias);
                }
                let mut arms = vec![format_missing_arm(format_string_list(self, missing_tokens))];
                for (level, aliases) in aliases_by_level {
                    arms.push(format_alias_arm(&aliases, &self.format_string(level)));
                }
                format_case(&arms, &text)
            }
        }
    }

    fn format_null_test(&self, cell: &str, is_negated: bool) -> String {
        format!("{cell} IS {}NULL", if is_negated { "NOT " } else { "" })
    }

    fn format_conditional(&self, condition: &str, if_true: &str, if_false: &str) -> String {
        format_case(&[format_when(condition, if_true)], if_false)
    }

    fn format_indicator(&self, condition: &str) -> String {
        self.format_conditional(condition, "1", "0")
    }

    fn format_clamp(&self, value: &str, min: &str, max: &str) -> String {
        let arms =
            [format_when(&format!("{value} < {min}"), min), format_when(&format!("{value} > {max}"), max)];
        format_case(&arms, value)
    }

    fn format_exp(&self, value: &str) -> String {
        format!("EXP({value})")
    }

    fn format_max(&self, values: &[String]) -> String {
        format_argmax_lookup(values, values)
    }

    fn format_argmax_label(&self, values: &[String], labels: &[String]) -> String {
        format_argmax_lookup(
            values,
            &labels.iter().map(|label| self.format_string(label)).collect::<Vec<_>>(),
        )
    }

    fn format_program(&self, program: &Program) -> String {
        let mut lines: Vec<_> = program.header_comments.iter().map(|line| format!("-- {line}")).collect();
        lines.push("-- It reads a table or view called data. To keep a key, put it in place of ROW_NUMBER() OVER ().".into());
        let (mut source_table, mut key) = ("data".to_owned(), "ROW_NUMBER() OVER () AS row_id");
        let mut live_variables: Vec<&str> = Vec::new();
        for (index, stage) in program.stages.iter().enumerate() {
            // A stage selects only the variables that later code uses, since the column count is limited.
            let later_identifiers = collect_identifiers_after(program, index);
            live_variables.retain(|name| later_identifiers.contains(name));
            let stage_table = format!("stage_{}", index + 1);
            // Without MATERIALIZED, a query planner inlines each expression into all that use it.
            lines.push(format!(
                "{} {stage_table} AS MATERIALIZED (SELECT",
                if index == 0 { "WITH" } else { "," }
            ));
            for assignment in stage {
                lines.extend(assignment.comment.iter().map(|comment| format!("  -- {comment}")));
                lines.push(format!("  {} AS {},", assignment.code, assignment.name));
            }
            let live_columns: String = live_variables.iter().map(|name| format!("{name}, ")).collect();
            lines.push(format!("  {live_columns}{key}\nFROM {source_table})"));
            live_variables.extend(stage.iter().map(|assignment| assignment.name.as_str()));
            (source_table, key) = (stage_table, "row_id");
        }
        let outputs: String = (program.outputs.iter())
            .map(|Output { name, code }| format!(",\n  {code} AS {}", quote_identifier(name)))
            .collect();
        lines.push(format!("SELECT\n  {key}{outputs}\nFROM {source_table} ORDER BY row_id;\n"));
        lines.join("\n")
    }
}

fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// One arm of a `CASE` expression.
fn format_when(condition: &str, result: &str) -> String {
    format!("WHEN {condition} THEN {result} ")
}

fn format_case(arms: &[String], default: &str) -> String {
    format!("CASE {}ELSE {default} END", arms.concat())
}

/// The element of `results` at the index of the first maximum of `values`.
fn format_argmax_lookup(values: &[String], results: &[String]) -> String {
    let last_index = values.len() - 1;
    let mut arms = Vec::new();
    for index in 0..last_index {
        let comparisons: Vec<_> =
            values[index + 1..].iter().map(|later| format!("{} >= {later}", values[index])).collect();
        arms.push(format_when(&comparisons.join(" AND "), &results[index]));
    }
    format_case(&arms, &results[last_index])
}

/// A superset of the variables that the outputs and the stages after `stage_index` use.
fn collect_identifiers_after(program: &Program, stage_index: usize) -> HashSet<&str> {
    let assignments = program.stages[stage_index + 1..].iter().flatten().map(|assignment| &assignment.code);
    let is_delimiter = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    assignments
        .chain(program.outputs.iter().map(|output| &output.code))
        .flat_map(|code| code.split(is_delimiter))
        .collect()
}
