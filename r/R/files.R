# Model files, exports and reports.

read_boolgrow <- function(file) {
  if (!utils::file_test("-f", file)) signal_error("there is no file `", file, "`")
  new_model(run_task("open", task_options = list(path = path.expand(file)))$value)
}

write_boolgrow <- function(object, file) {
  if (!inherits(object, "boolgrow")) signal_error("only a model from boolgrow() or boolgrow_poly() has a model file")
  write_text(object$json, file)
}

boolgrow_export <- function(object, as = c("dnf", "sql", "python", "r", "dot")) {
  run_model_task(object, "show", notation = match.arg(as))$value$text
}

boolgrow_report <- function(object, file, data = NULL) write_text(create_report_page(object, data)$html, file)

# The page and figures of a result, or of a model on `data`, which are by default its training rows.
create_report_page <- function(object, data) {
  if (inherits(object, "boolgrow_result")) {
    if (!is.null(data)) signal_error("only a model takes `data`")
    return(object$page)
  }
  frame <- if (inherits(object, "boolgrow") && (!is.null(data) || !is.null(object$frame))) {
    response <- object$response
    weights <- intersect(response[["weights"]], names(data))
    build_model_frame(object, data, c(get_rule_columns(object), response$target, response[["time"]], weights))
  }
  run_model_task(object, "report", frame)$value
}

# Writes `text` to `file` atomically, so that a failure leaves an existing file unchanged.
write_text <- function(text, file) {
  force(text)
  error_text <- .Call(C_write_file, to_utf8(path.expand(file)), charToRaw(text))
  if (!is.null(error_text)) signal_error("cannot write `", file, "`: ", error_text)
  invisible(file)
}
