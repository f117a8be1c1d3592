# The S3 methods of models and results.

is_polynomial <- function(object) object$details$kind == "polynomial"

get_logic_details <- function(object, quantity) {
  if (is_polynomial(object)) signal_error("a polynomial network has no ", quantity, "; boolgrow_cv(poly = TRUE) scores it")
  object$details
}

print.boolgrow <- function(x, ...) {
  printed <- run_model_task(x, "show")$value
  cat(if (is_polynomial(x)) printed$summary else printed$text)
  invisible(x)
}

nobs.boolgrow <- function(object, ...) {
  object$details[[if (is_polynomial(object)) "rows" else "observations"]]
}

deviance.boolgrow <- function(object, ...) get_logic_details(object, "deviance")$deviance

# One row for each coefficient, and in a multiclass model for each class but the first.
build_coefficient_table <- function(object) {
  details <- get_logic_details(object, "intervals")
  response <- object$response
  has_intercept <- response$family != "cox" && is.null(response[["strata"]])
  intercept <- c(list(name = "(Intercept)", coefficient = details[["intercept"]]), details$intercept_inference)
  rules <- lapply(details$terms, function(term) c(term, name = term$expression))
  effects <- c(if (has_intercept) list(intercept), details$covariates, rules)
  get_field <- function(name) as.numeric(unlist(lapply(effects, `[[`, name)))
  classes <- if (response$family == "multiclass") response$labels[-1]
  names <- rep(vapply(effects, `[[`, "", "name"), each = max(1, length(classes)))
  table <- sapply(c("coefficient", "standard_error", "lower", "upper", "p_value"), get_field, simplify = FALSE)
  table <- c(list(term = names, class = rep(classes, length(effects))), table)
  table <- list2DF(table[lengths(table) == length(names) & !vapply(table, is.null, NA)])
  interaction_p_values <- get_optional_field(effects, "interaction_p_value", max(1, length(classes)))
  if (!all(is.na(interaction_p_values))) table$interaction_p_value <- interaction_p_values
  table
}

# The `value_count` numbers in the `field` of each record, or NA where a record lacks it.
get_optional_field <- function(records, field, value_count) {
  get_values <- function(record) if (is.null(record[[field]])) rep(NA, value_count) else record[[field]]
  as.numeric(unlist(lapply(records, get_values)))
}

# One row for each main effect. A multiclass model has a slope for each class, so only `details` holds those.
build_main_effect_table <- function(object) {
  effects <- object$details$main_effects
  table <- to_data_frame(effects, "column", "standard_deviation")
  if (length(effects) && object$response$family != "multiclass") table$slope <- get_optional_field(effects, "slope", 1)
  table
}

get_coefficient_names <- function(table) {
  if (is.null(table$class)) table$term else paste0(table$class, ":", table$term)
}

coef.boolgrow <- function(object, ...) {
  reject_dots(...)
  if (is_polynomial(object)) {
    printed <- run_model_task(object, "show")$value
    if (!length(printed$terms)) signal_error("this network does not expand to a short polynomial; summary() prints its equations")
    return(stats::setNames(printed$coefficients, printed$terms))
  }
  table <- build_coefficient_table(object)
  if (is.null(table$class)) return(stats::setNames(table$coefficient, table$term))
  classes <- unique(table$class)
  matrix(table$coefficient, length(classes), dimnames = list(classes, table$term[table$class == classes[1]]))
}

confint.boolgrow <- function(object, parm, level = 0.95, ...) {
  table <- build_coefficient_table(object)
  if (is.null(table$lower)) {
    signal_error("the rows that chose the rules give no valid interval; fit with `holdout`, or with `rules` and `prespecified`")
  }
  if (!identical(level, 0.95)) signal_error("a model holds 95% intervals only; summary() has the standard errors")
  intervals <- matrix(c(table$lower, table$upper), ncol = 2, dimnames = list(get_coefficient_names(table), c("2.5 %", "97.5 %")))
  if (missing(parm)) intervals else intervals[parm, , drop = FALSE]
}

logLik.boolgrow <- function(object, ...) {
  reject_dots(...)
  deviance <- get_logic_details(object, "likelihood")$deviance
  family <- object$response$family
  observation_count <- nobs(object)
  weights <- object$response[["weights"]]
  if (!is.null(weights)) {
    weights <- get_training_columns(object)[[weights]]
    if (any(weights %% 1 != 0, na.rm = TRUE)) signal_error("weights that are not whole numbers give no likelihood")
    if (isTRUE(object$sampling_weights)) signal_error("sampling weights give no likelihood")
  }
  value <- switch(family,
    linear = -observation_count / 2 * (log(2 * pi * deviance / observation_count) + 1),
    poisson = compute_saturated_poisson_log_likelihood(object, weights) - deviance / 2,
    -deviance / 2
  )
  curves <- Filter(length, lapply(object$details$covariates, `[[`, "curve"))
  effect_count <- length(object$details$main_effects) + length(curves)
  df <- nrow(build_coefficient_table(object)) + effect_count * length(object$details[["intercept"]])
  structure(value, df = df + (family == "linear"), nobs = observation_count, class = "logLik")
}

get_training_columns <- function(object) {
  if (is.null(object$frame)) signal_error("this likelihood needs the training rows, which a model file does not hold")
  object$frame$columns
}

# The log-likelihood from which a Poisson deviance is measured.
compute_saturated_poisson_log_likelihood <- function(object, weights) {
  columns <- get_training_columns(object)
  counts <- as.numeric(columns[[object$response$target]])
  if (is.null(weights)) weights <- rep(1, length(counts))
  covariates <- unname(columns[c(object$adjust, object$response[["offset"]])])
  is_used <- do.call(stats::complete.cases, c(list(counts, weights), covariates))
  if (sum(weights[is_used]) != nobs(object)) signal_error("the coefficients come from a part of the rows, so use deviance()")
  sum((weights * (counts * log(counts + (counts == 0)) - counts - lgamma(counts + 1)))[is_used])
}

summary.boolgrow <- function(object, ...) {
  reject_dots(...)
  details <- object$details
  parts <- list(call = object$call, text = run_model_task(object, "show")$value$text)
  if (is_polynomial(object)) {
    parts$path <- to_data_frame(details$course$curve, "size", "error")
  } else {
    path <- lapply(details$path, function(fit) {
      replace(fit, c("terms", "rules"), list(length(fit$terms), format_rules(lapply(fit$terms, `[[`, "expression"))))
    })
    parts$coefficients <- build_coefficient_table(object)
    parts$main_effects <- build_main_effect_table(object)
    parts$path <- to_data_frame(path, "leaves", "terms", "deviance", "score", "misclassified", "rules")
    parts$path$chosen <- seq_along(path) == details[["chosen"]] + 1
    parts$log_likelihood <- tryCatch(logLik(object), boolgrow_error = function(error) NULL)
    if (!is.null(details$ensemble)) parts <- c(parts, build_bag_tables(details$ensemble))
  }
  structure(parts, class = "summary.boolgrow")
}

build_bag_tables <- function(ensemble) {
  pairs <- lapply(ensemble$pairs, function(pair) list(a = pair$name[1], b = pair$name[2], share = pair$share))
  list(
    out_of_bag = unlist(ensemble$out_of_bag),
    variables = to_data_frame(ensemble$variables, "name", "importance", "share"),
    conjunctions = to_data_frame(ensemble$conjunctions, "name", "importance", "share"),
    pairs = to_data_frame(pairs, "a", "b", "share"),
    rules = to_data_frame(ensemble$rules, "name", "share")
  )
}

print.summary.boolgrow <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  if (!is.null(x$call)) cat("Call:\n", paste(deparse(x$call, nlines = 10), collapse = "\n"), "\n\n", sep = "")
  cat(x$text)
  if (NROW(x$coefficients)) {
    cat("\nCoefficients:\n")
    print(x$coefficients, digits = digits, row.names = FALSE)
  }
  if (!is.null(x$log_likelihood)) {
    cat(sprintf("\nLog-likelihood: %.2f, with %d coefficients\n", x$log_likelihood, nrow(x$coefficients)))
  }
  invisible(x)
}

predict.boolgrow <- function(object, newdata = NULL,
                             type = c("response", "link", "class", "prob", "rules", "survival", "contributions"),
                             horizon = NULL, times = NULL, ...) {
  reject_dots(...)
  type <- match.arg(type)
  if ((type == "survival") != (length(times) > 0)) signal_error("type = \"survival\" and `times` go together")
  required_names <- if (type == "rules") get_rule_columns(object) else unlist(object$needed_inputs)
  frame <- build_model_frame(object, newdata, required_names)
  is_by_term <- type %in% c("rules", "contributions")
  reply <- run_model_task(object, if (is_by_term) type else "predict", frame, horizon = horizon,
                          times = if (length(times)) as.list(unname(times)))
  print_notices(reply$value$notices)
  as_matrix <- function(columns, names) {
    matrix(as.numeric(unlist(columns, use.names = FALSE)), frame$rows, length(names), dimnames = list(NULL, names))
  }
  if (is_by_term) return(as_matrix(reply$columns, names(reply$columns)))
  if (type == "survival") return(as_matrix(reply$columns[-1], times))

  values <- reply$columns[[1]]
  family <- object$response$family
  if (length(reply$columns) == 1) {
    if (type %in% c("class", "prob")) signal_error("this model gives no probabilities of classes; use type = \"response\"")
    return(if (type == "link" && family != "linear") log(values) else values)
  }
  labels <- object$response$labels
  probabilities <- as_matrix(reply$columns[1 + seq_along(labels)], labels)
  switch(type,
    class = factor(labels[values], labels),
    prob = probabilities,
    response = if (family == "binary") unname(probabilities[, 2]) else probabilities,
    link = {
      log_odds <- log(probabilities[, -1, drop = FALSE]) - log(probabilities[, 1])
      if (family == "binary") as.vector(log_odds) else log_odds
    }
  )
}

# With bags, the chosen model's columns need not be among those that predict.
get_rule_columns <- function(object) {
  unlist(object[[if (is.null(object$details$ensemble)) "needed_inputs" else "inputs"]])
}

fitted.boolgrow <- function(object, ...) predict(object, ...)

boolgrow_at <- function(object, size = NULL, prevalence = NULL) {
  description <- run_model_task(object, "open", size = size, prevalence = prevalence)$value
  object[names(description)] <- description
  object
}

print.boolgrow_result <- function(x, ...) {
  cat(x$text)
  invisible(x)
}

print.boolgrow_scan <- function(x, n = 10, ...) {
  NextMethod()
  cat("\n")
  print(utils::head(x$table[setdiff(names(x$table), c("log10_p", "rows"))], n), digits = 4)
  if (nrow(x$table) > n) cat("... and", nrow(x$table) - n, "more in as.data.frame()\n")
  invisible(x)
}

as.data.frame.boolgrow_result <- function(x, ...) x$table
