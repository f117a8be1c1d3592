# From a formula to columns. stats::terms() is not used: its memory use is quadratic in their number.

# The terms of one side of a formula: those `added` and `removed`, and the arguments of `offset` and `strata`.
parse_formula_terms <- function(side) {
  terms <- list()
  signs <- logical()
  stack <- list(list(side, TRUE))
  # A stack, since R would not recurse through a sum of thousands of columns.
  stack_size <- 1
  while (stack_size) {
    term <- stack[[stack_size]][[1]]
    sign <- stack[[stack_size]][[2]]
    stack_size <- stack_size - 1
    call_name <- get_call_name(term)
    if (call_name %in% c("+", "-", "(")) {
      for (index in length(term):2) {
        stack_size <- stack_size + 1
        stack[[stack_size]] <- list(term[[index]], xor(sign, call_name == "-" && index == length(term)))
      }
    } else if (call_name %in% c(":", "*", "^", "/", "|", "&", "%in%")) {
      signal_error("`", deparse1(term), "`: join columns with +, since the search finds their interactions; ",
           "put arithmetic in I(), and a given rule in `rules`")
    } else if (is.language(term)) {
      terms[[length(terms) + 1]] <- term
      signs[length(terms)] <- sign
    } else if (!identical(term, 1) || !sign) {
      signal_error("a formula cannot hold `", if (!sign) "- ", deparse1(term), "`: the family decides the intercept")
    }
  }
  call_names <- vapply(terms, get_call_name, "")
  is_special <- call_names %in% c("offset", "strata")
  get_arguments <- function(call_name) do.call(c, lapply(terms[signs & call_names == call_name], function(term) as.list(term)[-1]))
  list(added = terms[signs & !is_special], removed = terms[!signs],
       offset = get_arguments("offset"), strata = get_arguments("strata"))
}

# The name of the function that a term calls, less any package, or "".
get_call_name <- function(term) {
  if (!is.call(term)) return("")
  call_name <- term[[1]]
  if (is.call(call_name) && identical(call_name[[1]], quote(`::`))) call_name <- call_name[[3]]
  if (is.symbol(call_name)) as.character(call_name) else ""
}

get_term_name <- function(term) if (is.symbol(term)) as.character(term) else deparse1(term)

validate_data <- function(data, argument = "data") {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.null(data) && !is.list(data)) signal_error("`", argument, "` must be a data frame, a list or a matrix")
  data
}

# The columns of a term's value: a vector gives one, and a matrix or a Surv object several.
split_into_columns <- function(value, term) {
  name <- get_term_name(term)
  if (inherits(value, "Surv")) {
    if (attr(value, "type") != "right") signal_error("`", name, "` must be right-censored, as Surv(time, event) is")
    return(stats::setNames(list(unclass(value)[, 1], unclass(value)[, 2]), paste0(name, c(".time", ".event"))))
  }
  if (length(dim(value)) != 2) return(stats::setNames(list(value), name))
  names <- colnames(value)
  if (is.null(names) || !all(grepl("^[^0-9]", names))) {
    names <- if (ncol(value) == 1) name else paste0(name, seq_len(ncol(value)))
  }
  parts <- if (is.list(value)) as.list(value) else lapply(seq_along(names), function(index) value[, index])
  stats::setNames(parts, names)
}

# The `columns` of some terms, and as `sources`, how to make those that are not simply in the data.
evaluate_terms <- function(terms, data, env) {
  values <- lapply(terms, function(term) if (is.symbol(term)) as.character(term) else NA_character_)
  indices <- match(unlist(values), names(data))
  values[!is.na(indices)] <- unclass(data)[indices[!is.na(indices)]]
  values[is.na(indices)] <- lapply(terms[is.na(indices)], function(term) {
    if (is.symbol(term) && (!exists(get_term_name(term), env) || is.function(get(get_term_name(term), env)))) {
      signal_error("there is no column `", get_term_name(term), "`")
    }
    eval(term, data, env)
  })
  is_plain <- vapply(terms, is.symbol, NA) & lengths(lapply(values, dim)) != 2
  parts <- vector("list", length(terms))
  parts[!is_plain] <- Map(split_into_columns, values[!is_plain], terms[!is_plain])
  # makepredictcall() keeps what scale(), poly() and splines learn from the training rows.
  describe_source <- function(index) {
    list(term = stats::makepredictcall(values[[index]], terms[[index]]), names = names(parts[[index]]),
         needs = intersect(all.vars(terms[[index]]), names(data)))
  }
  sources <- lapply(which(!is_plain), describe_source)
  names(values)[is_plain] <- vapply(terms[is_plain], as.character, "")
  parts[is_plain] <- lapply(which(is_plain), function(index) values[index])
  list(columns = do.call(c, parts), sources = sources)
}

create_frame <- function(columns, rows) {
  row_counts <- vapply(columns, NROW, 0)
  mismatch_index <- which(row_counts != rows)[1]
  if (!is.na(mismatch_index)) signal_error("`", names(columns)[mismatch_index], "` has ", row_counts[mismatch_index], " values, but there are ", rows, " rows")
  list(columns = columns, rows = rows)
}

# The dataset that the arguments describe: its `frame`, the `options` that name its columns, and the
# `design` that makes them again from new data. `weights` is an expression, written in `caller`.
build_dataset <- function(formula, data, adjust, weights, caller) {
  if (!inherits(formula, "formula") || length(formula) != 3) signal_error("`formula` must have a response, as y ~ . has")
  data <- validate_data(data)
  env <- environment(formula)
  if (is.character(adjust)) adjust <- call("~", Reduce(function(a, b) call("+", a, b), lapply(adjust, as.symbol), 1))
  if (!is.null(adjust) && (get_call_name(adjust) != "~" || length(adjust) != 2)) {
    signal_error("`adjust` must be a one-sided formula, such as ~ age + sex")
  }
  predictor_side <- parse_formula_terms(formula[[3]])
  adjust_side <- parse_formula_terms(if (is.null(adjust)) 1 else adjust[[2]])
  if (length(adjust_side$removed)) signal_error("`adjust` must list its columns, with + between them")
  offset <- c(predictor_side$offset, adjust_side$offset)
  strata <- c(predictor_side$strata, adjust_side$strata)
  if (length(offset) > 1) offset <- list(Reduce(function(a, b) call("+", a, b), offset))
  if (length(strata) > 1) strata <- list(as.call(c(quote(interaction), strata, drop = TRUE)))

  reserved_names <- unlist(lapply(c(formula[[2]], adjust_side$added, offset, strata, weights), all.vars))
  parts <- list(
    response = evaluate_terms(get_response_terms(formula[[2]], data, env), data, env),
    adjust = evaluate_terms(adjust_side$added, data, env),
    offset = evaluate_terms(offset, data, env),
    strata = evaluate_terms(strata, data, env),
    weights = if (!is.null(eval(weights, data, caller))) evaluate_terms(list(weights), data, caller),
    predictors = evaluate_terms(get_predictor_terms(predictor_side, data, reserved_names), data, env)
  )
  column_names <- lapply(parts, function(part) names(part$columns))
  is_survival <- length(column_names$response) == 2 &&
    (get_call_name(formula[[2]]) == "Surv" || inherits(eval(formula[[2]], data, env), "Surv"))
  if (length(column_names$response) != 1 && !is_survival) signal_error("the response must be one column, or Surv(time, event)")

  role_columns <- do.call(c, unname(lapply(parts[names(parts) != "predictors"], `[[`, "columns")))
  columns <- c(parts$predictors$columns[!column_names$predictors %in% names(role_columns)], role_columns[!duplicated(names(role_columns))])
  list(
    frame = create_frame(columns, NROW(role_columns[[1]])),
    options = list(
      target = column_names$response[1 + is_survival], time = if (is_survival) column_names$response[1],
      adjust = as.list(column_names$adjust), offset = column_names$offset, strata = column_names$strata, weights = column_names$weights
    ),
    design = list(env = env, sources = do.call(c, unname(lapply(parts, `[[`, "sources"))))
  )
}

# Surv(time, status) gives its two arguments as they are, so that a model file names the event as the data code it.
get_response_terms <- function(term, data, env) {
  if (get_call_name(term) == "Surv") {
    arguments <- as.list(match.call(survival::Surv, term))[-1]
    if (identical(eval(arguments$type, data, env), "right")) arguments$type <- NULL
    if (length(arguments) == 2 && is.null(arguments$origin) && is.null(arguments$type)) return(unname(arguments))
  }
  list(term)
}

# The predictors, in which `.` is every column of the data whose name is not `reserved_names`.
get_predictor_terms <- function(predictor_side, data, reserved_names) {
  names <- vapply(predictor_side$added, get_term_name, "")
  removed <- vapply(predictor_side$removed, get_term_name, "")
  terms <- predictor_side$added
  if ("." %in% names) {
    if (is.null(names(data))) signal_error("a formula with `.` needs `data` whose columns have names")
    invalid_index <- which(duplicated(names(data)) | is.na(names(data)) | !nzchar(names(data)))[1]
    if (!is.na(invalid_index)) signal_error("column ", invalid_index, " of `data` needs a unique name; see make.unique()")
    other_names <- setdiff(names(data), reserved_names)
    terms <- append(terms, lapply(other_names, as.symbol), match(".", names))
    names <- append(names, other_names, match(".", names))
  }
  unknown <- setdiff(removed, c(names, names(data)))
  if (length(unknown)) signal_error("there is no column `", unknown[1], "` to exclude")
  terms[!duplicated(names) & !names %in% c(".", removed)]
}

# The columns named in `required_names`, from new data or else from the training rows. The library reports absent ones.
build_model_frame <- function(object, data, required_names) {
  if (is.null(data)) {
    if (is.null(object$frame)) signal_error("a model file holds no data, so give the rows to use")
    return(object$frame)
  }
  data <- validate_data(data, "newdata")
  columns <- unclass(data)[intersect(required_names, names(data))]
  for (source in object$design$sources) {
    missing_names <- setdiff(intersect(source$names, required_names), names(columns))
    # What the data lack must not be taken from the workspace, where it may hold the training rows.
    if (!length(missing_names) || is.symbol(source$term) && !get_term_name(source$term) %in% names(data)) next
    absent <- setdiff(source$needs, names(data))
    if (length(absent)) signal_error("there is no column `", absent[1], "`, which the model needs")
    parts <- split_into_columns(eval(source$term, data, object$design$env), source$term)
    if (length(parts) != length(source$names)) signal_error("`", get_term_name(source$term), "` has other columns than in training")
    # A matrix is matched by its own column names, where it has the same ones.
    if (!setequal(names(parts), source$names)) names(parts) <- source$names
    columns[missing_names] <- parts[missing_names]
  }
  create_frame(columns, if (is.data.frame(data) || !length(data)) NROW(data) else NROW(data[[1]]))
}
