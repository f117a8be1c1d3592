//! The R dialect: a function in base R, vectorised over the rows of a data frame.

use super::cell_parser::{CellParser, get_default_missing_tokens};
use super::dialect::{Dialect, Operators, format_escaped_string, format_string_list};
use super::program::{Output, Program};

pub(super) struct R;

/// The hand-written part of the generated code.
const PRELUDE: &str = r#"  column <- function(name) {
    if (!name %in% names(data)) stop("there is no column ", name, call. = FALSE)
    data[[name]]
  }
  read_label <- function(name, missing, aliases, levels) {
    text <- trimws(as.character(column(name)))
    text[text %in% missing] <- NA
    index <- match(tolower(text), aliases)
    ifelse(is.na(index), text, levels[index])
  }
  read_number <- function(name) {
    if (is.numeric(column(name))) return(as.numeric(column(name)))
    text <- read_label(name, missing_words, c("true", "yes", "false", "no"), c("1", "1", "0", "0"))
    numbers <- suppressWarnings(as.numeric(text))
    if (any(is.na(numbers) & !is.na(text))) stop("column ", name, " must hold numbers", call. = FALSE)
    numbers
  }"#;

impl Dialect for R {
    fn operators(&self) -> Operators {
        Operators { and: "&", or: "|", equal: "==", remainder: "%%" }
    }

    fn can_represent(&self, character: char) -> bool {
        character != '\0'
    }

    fn format_string(&self, text: &str) -> String {
        format_escaped_string(text)
    }

    fn format_cell_read(&self, column: &str, parser: &CellParser) -> String {
        let name = format_escaped_string(column);
        let CellParser::Label { missing_tokens, aliases } = parser else {
            return format!("read_number({name})");
        };
        let has_default_tokens = missing_tokens.iter().copied().eq(get_default_missing_tokens());
        let missing = if has_default_tokens {
            "missing_words".into()
        } else {
            format!("c({})", format_string_list(self, missing_tokens))
        };
        format!(
            "read_label({name}, {missing}, c({}), c({}))",
            format_string_list(self, aliases.keys()),
            format_string_list(self, aliases.values())
        )
    }

    fn format_null_test(&self, cell: &str, is_negated: bool) -> String {
        format!("{}is.na({cell})", if is_negated { "!" } else { "" })
    }

    fn format_conditional(&self, condition: &str, if_true: &str, if_false: &str) -> String {
        format!("ifelse({condition}, {if_true}, {if_false})")
    }

    fn format_indicator(&self, condition: &str) -> String {
        format!("as.numeric({condition})")
    }

    fn format_clamp(&self, value: &str, min: &str, max: &str) -> String {
        format!("pmin(pmax({value}, {min}), {max})")
    }

    fn format_exp(&self, value: &str) -> String {
        format!("exp({value})")
    }

    fn format_max(&self, values: &[String]) -> String {
        format!("pmax({})", values.join(", "))
    }

    fn format_argmax_label(&self, values: &[String], labels: &[String]) -> String {
        format!("c({})[max.col(cbind({}), \"first\")]", format_string_list(self, labels), values.join(", "))
    }

    fn format_program(&self, program: &Program) -> String {
        let mut lines: Vec<_> = program.header_comments.iter().map(|line| format!("# {line}")).collect();
        lines.push(
            "# Give it a data frame whose names are the file's: read.csv(file, check.names = FALSE).".into(),
        );
        lines.push("predict_boolgrow <- function(data) {".into());
        lines.extend([
            format!("  missing_words <- c({})", format_string_list(self, get_default_missing_tokens())),
            PRELUDE.into(),
        ]);
        for assignment in program.stages.iter().flatten() {
            lines.extend(assignment.comment.iter().map(|comment| format!("  # {comment}")));
            lines.push(format!("  {} <- {}", assignment.name, assignment.code));
        }
        lines.push("  result <- data.frame(row.names = seq_len(nrow(data)))".into());
        for Output { name, code } in &program.outputs {
            lines.push(format!("  result[[{}]] <- rep_len({code}, nrow(data))", format_escaped_string(name)));
        }
        lines.push("  result\n}\n".into());
        lines.join("\n")
    }
}
