library(boolgrow)
options(warn = 2, boolgrow.threads = 2)

study <- logic_study
binary <- study[c(1:8, 21, 22, 24)]

assert_equal <- function(actual, expected, tolerance = 1e-6) {
  comparison <- all.equal(expected, actual, tolerance = tolerance, check.attributes = FALSE)
  if (!isTRUE(comparison)) stop(deparse1(substitute(actual)), ": ", toString(comparison))
}

# Fails unless `code` raises an error whose message contains `expected_text`.
assert_error <- function(code, expected_text) {
  actual_text <- tryCatch({ code; "no error" }, error = conditionMessage)
  if (!grepl(expected_text, actual_text, fixed = TRUE)) stop("expected `", expected_text, "`, but got: ", actual_text)
}

get_rules <- function(fit) vapply(fit$details$terms, `[[`, "", "expression")
