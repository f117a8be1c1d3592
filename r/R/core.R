# The calls into the Rust library, and its errors, notices and progress.

# Runs a task. `frame` is a list of `columns` and their number of `rows`; `model` is a model file.
run_task <- function(task, frame = NULL, model = raw(), options = list(), task_options = list(), text = NULL) {
  request <- list(task = task, row_count = frame$rows, options = validate_options(options), task_options = validate_options(task_options))
  print_progress <- create_progress_printer()
  on.exit(print_progress(NULL))
  poll <- function(events) {
    print_notices(events$notices)
    print_progress(events)
    # Lets R handle an interrupt or a time limit.
    Sys.sleep(0)
  }
  reply <- .Call(C_run, request[lengths(request) > 0], encode_columns(frame$columns, text), model, poll)
  if (!is.null(reply$value[["error"]])) signal_error(reply$value[["error"]])
  reply
}

# Runs a task on a fitted model.
run_model_task <- function(object, task, frame = NULL, ...) {
  if (!inherits(object, "boolgrow")) signal_error("a model from boolgrow() or boolgrow_poly() is needed")
  options <- list(threads = getOption("boolgrow.threads"))
  text <- c(object$text_inputs, if (length(object$response[["labels"]])) object$response$target)
  run_task(task, frame, charToRaw(object$json), options, list(...), text)
}

# The options that are not NULL, in UTF-8.
validate_options <- function(options) {
  options <- options[!vapply(options, is.null, NA)]
  for (name in names(options)) {
    value <- options[[name]]
    if (!is.atomic(unlist(value)) || anyNA(value) || is.numeric(value) && any(is.infinite(value))) {
      signal_error("argument `", name, "` must hold finite numbers, text, TRUE or FALSE, and no NA")
    }
  }
  rapply(options, to_utf8, classes = "character", how = "replace")
}

to_utf8 <- function(text, subject = "an argument") {
  text <- enc2utf8(text)
  if (!all(validUTF8(text))) signal_error(subject, " has text that is not valid in its encoding; convert it with iconv()")
  text
}

signal_error <- function(...) stop(errorCondition(paste0(...), class = "boolgrow_error"))

print_notices <- function(notices) for (notice in notices) message("Note: ", notice)

reject_dots <- function(...) {
  if (...length()) signal_error("unused arguments: ", toString(sub("^list\\((.*)\\)$", "\\1", deparse1(substitute(list(...))))))
}

# A function that prints the progress of a long task, and that clears the line when given NULL.
create_progress_printer <- function() {
  poll_count <- 0
  line_width <- 0
  function(events) {
    poll_count <<- poll_count + 1
    if (is.null(events)) {
      if (line_width) cat("\r", strrep(" ", line_width), "\r", sep = "", file = stderr())
    } else if (poll_count > 20 && events$total > 0 && isTRUE(getOption("boolgrow.progress", interactive()))) {
      line <- sprintf("%s: %.0f%%", events$stage, 100 * events$done / events$total)
      line_width <<- max(line_width, nchar(line))
      cat("\r", formatC(line, width = -line_width), sep = "", file = stderr())
    }
  }
}
