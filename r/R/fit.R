# The functions that take a formula.

boolgrow <- function(formula, data = NULL, adjust = NULL, weights = NULL, ..., family = NULL, max_terms = NULL,
                     max_leaves = NULL, rules = NULL, select = NULL, holdout = NULL, bags = NULL, seed = NULL,
                     threads = getOption("boolgrow.threads")) {
  dataset <- build_dataset(formula, data, adjust, substitute(weights), parent.frame())
  options <- list(..., family = family, max_terms = max_terms, max_leaves = max_leaves, rules = rules,
                  select = select, holdout = holdout, bags = bags, seed = seed, threads = threads)
  model <- new_model(run_analysis("fit", dataset, options), dataset, match.call())
  model$sampling_weights <- options[["sampling_weights"]]
  model
}

boolgrow_poly <- function(formula, data = NULL, weights = NULL, ..., method = NULL, lags = NULL, seed = NULL,
                          threads = getOption("boolgrow.threads")) {
  dataset <- build_dataset(formula, data, NULL, substitute(weights), parent.frame())
  options <- list(..., method = method, lags = lags, seed = seed, threads = threads)
  new_model(run_analysis("poly", dataset, options, polynomial_option_names), dataset, match.call())
}

boolgrow_cv <- function(formula, data = NULL, adjust = NULL, weights = NULL, ..., folds = NULL, poly = FALSE,
                        seed = NULL, threads = getOption("boolgrow.threads")) {
  if (!isTRUE(poly) && !isFALSE(poly)) signal_error("`poly` must be TRUE or FALSE")
  dataset <- build_dataset(formula, data, adjust, substitute(weights), parent.frame())
  options <- list(..., folds = folds, seed = seed, threads = threads)
  result <- if (poly) run_analysis("poly_cv", dataset, options, polynomial_option_names) else run_analysis("cv", dataset, options)
  new_result(result, "boolgrow_cv", match.call(), table = to_data_frame(result$details$sizes, "size", score_fields),
             chosen = unlist(result$details[["chosen"]]), main_effects_only = unlist(result$details$main_effects_only))
}

boolgrow_test <- function(formula, data = NULL, adjust = NULL, weights = NULL, ..., permutations = NULL,
                          conditional = FALSE, seed = NULL, threads = getOption("boolgrow.threads")) {
  dataset <- build_dataset(formula, data, adjust, substitute(weights), parent.frame())
  options <- list(..., permutations = permutations, conditional = conditional, seed = seed, threads = threads)
  result <- run_analysis("test", dataset, options)
  tests <- lapply(c(list(result$details), result$details$conditional), function(test) {
    replace(test, c("given", "rules"), list(format_rules(test$given), format_rules(test$rules)))
  })
  table <- to_data_frame(tests, "given", "rules", "statistic", "as_large", "p_value")
  new_result(result, "boolgrow_test", match.call(), table = table, p_value = result$details$p_value,
             interaction_p_value = result$details$main_effects_only$p_value)
}

boolgrow_scan <- function(formula, data = NULL, adjust = NULL, weights = NULL, order = NULL, test = NULL,
                          top = NULL, family = NULL, positive = NULL, threads = getOption("boolgrow.threads"),
                          count_weights = NULL, device = NULL) {
  dataset <- build_dataset(formula, data, adjust, substitute(weights), parent.frame())
  # A scan uses no random numbers, so it does not advance R's generator.
  options <- list(order = order, test = test, top = top, family = family, positive = positive, seed = 0,
                  count_weights = count_weights, threads = threads, device = device)
  result <- run_analysis("scan", dataset, options, c("order", "test", "top"))
  hits <- result$details$hits
  order <- result$details$options$order
  columns <- matrix(as.character(unlist(lapply(hits, `[[`, "columns"))), ncol = order, byrow = TRUE,
                    dimnames = list(NULL, letters[seq_len(order)]))
  table <- cbind(as.data.frame(columns), to_data_frame(hits, "statistic", "df", "p", "log10_p", "rows", "rule"))
  new_result(result, "boolgrow_scan", match.call(), table = table, threshold = result$details$threshold)
}

polynomial_option_names <- c("method", "criterion", "threshold", "degree", "lags", "difference")
score_fields <- c("deviance", "standard_error", "auc", "accuracy", "concordance", "r_squared")

# The library's options that name columns, and the R construct that replaces each.
formula_options <- c(
  target = "write the response before the ~", time = "use Surv(time, event) as the response",
  offset = "add offset(x) to the formula", strata = "add strata(x) to the formula",
  exclude = "write . - x in the formula", categorical = "make the columns factors"
)

# Runs `task` on `dataset`. The options in `task_option_names` are specific to the task, and the rest are common to all.
run_analysis <- function(task, dataset, options, task_option_names = NULL) {
  names <- names(options)
  if (!all(nzchar(names)) || anyDuplicated(names)) signal_error("each option must be named, and given once")
  for (name in intersect(names, names(formula_options))) {
    signal_error("there is no argument `", name, "`; ", formula_options[[name]])
  }
  if (inherits(options[["start_from"]], "boolgrow_scan")) options$start_from <- options$start_from$table$rule
  for (name in c("rules", "start_from", "spline")) options[[name]] <- as.list(unname(options[[name]]))
  options$family <- get_family_name(options[["family"]])
  if (!is.null(options[["positive"]])) {
    options$positive <- as.character(options$positive)
  } else if (is.null(options[["family"]]) || identical(options$family, "binary")) {
    options$positive <- get_positive_level(dataset$frame$columns[[dataset$options$target]])
  }
  if (is.null(options[["seed"]])) options$seed <- sample.int(.Machine$integer.max, 1)
  is_task_option <- names(options) %in% task_option_names
  reply <- run_task(task, dataset$frame, options = c(dataset$options, options[!is_task_option]), task_options = options[is_task_option])
  c(reply$value, list(seed = options$seed))
}

# Accepts the families of glm() too.
get_family_name <- function(family) {
  if (is.function(family)) family <- family()
  if (inherits(family, "family")) {
    link <- c(binomial = "logit", gaussian = "identity", poisson = "log")[family$family]
    if (!identical(unname(link), family$link)) {
      signal_error("there is no ", family$family, " family with the ", family$link, " link; see ?boolgrow")
    }
    family <- family$family
  }
  if (identical(family, "binomial")) "binary" else if (identical(family, "gaussian")) "linear" else family
}

# A model keeps, of its training rows, the columns that it reads and those of its response.
new_model <- function(description, dataset = NULL, call = NULL) {
  frame <- dataset$frame
  if (!is.null(frame)) frame$columns <- frame$columns[names(frame$columns) %in% c(description$inputs, unlist(dataset$options))]
  training_fields <- list(call = call, frame = frame, design = dataset$design, adjust = unlist(dataset$options$adjust))
  structure(c(description, training_fields), class = "boolgrow")
}

new_result <- function(result, class, call, ...) {
  structure(c(list(..., call = call), result), class = c(class, "boolgrow_result"))
}

# A data frame of those of the fields that every record has.
to_data_frame <- function(records, ...) {
  columns <- sapply(c(...), function(field) unlist(lapply(records, `[[`, field)), simplify = FALSE)
  list2DF(columns[lengths(columns) == length(records) & lengths(columns) > 0])
}

format_rules <- function(rules) paste(unlist(rules), collapse = "; ")
