# Formulas, the types of columns, and bad input.
source("support/helpers.R")

set.seed(1)
mixed <- data.frame(
  site = factor(sample(c(10, 20, 30, 40), 400, replace = TRUE)),
  `eye colour` = sample(c("gr\u00fcn", "a\"b", "<script>"), 400, replace = TRUE),
  smoker = runif(400) < 0.6,
  dose = rexp(400),
  seen = as.Date("2020-01-01") + 1:400,
  check.names = FALSE
)
mixed$y <- with(mixed, site == 20 | `eye colour` == "gr\u00fcn" & smoker)
fit <- boolgrow(y ~ ., mixed)
stopifnot(grepl("site = \"20\"", get_rules(fit)), grepl("gr\u00fcn", get_rules(fit)))
stopifnot(predict(fit, mixed, type = "class") == mixed$y)

# New rows are matched by name and label, whatever their order, type or encoding.
new <- rev(mixed[400:1, 1:3])
new$site <- factor(new$site, rev(levels(new$site)))
new$`eye colour` <- iconv(new$`eye colour`, "UTF-8", "latin1")
assert_equal(predict(fit, new), rev(predict(fit)))
stopifnot(length(predict(fit, new[0, ])) == 0, identical(dim(predict(fit, new[1, ], type = "prob")), 1:2))
assert_error(predict(fit, new[-1]), "no column `smoker`")
new$`eye colour`[1] <- "violet"
stopifnot(grepl("violet", tryCatch(predict(fit, new), message = conditionMessage)))

# A missing predictor is imputed, and a missing response drops its row.
incomplete <- mixed
incomplete$smoker[1:10] <- NA
incomplete$y[11:15] <- NA
fit <- boolgrow(y ~ ., incomplete, rules = "smoker")
stopifnot(nobs(fit) == 395, length(fitted(fit)) == 400)
assert_equal(predict(fit, data.frame(smoker = NA)), predict(fit, data.frame(smoker = TRUE)))

get_positive_label <- function(labels, levels, ...) {
  boolgrow(factor(labels[mixed$y + 1], levels) ~ smoker, mixed, ...)$response$labels[2]
}
stopifnot(
  get_positive_label(c("low", "high"), c("low", "high")) == "high",
  get_positive_label(c("control", "case"), c("case", "control")) == "case",
  get_positive_label(c("low", "high"), c("low", "high"), positive = "low") == "low"
)

# Expressions are evaluated again on new rows, with what they learned in training.
fit <- boolgrow(case ~ X1, study, adjust = ~ poly(age, 2) + scale(years), rules = "X1")
reference <- glm(case ~ poly(age, 2) + scale(years) + X1, binomial, study)
assert_equal(predict(fit, study[1:5, ]), predict(reference, study[1:5, ], type = "response"))

count_scanned_columns <- function(...) boolgrow_scan(...)$details$columns
stopifnot(
  count_scanned_columns(case ~ ., binary) == 10,
  count_scanned_columns(case ~ . - (X1 + X2) - sex, binary, adjust = ~ log(age)) == 6,
  count_scanned_columns(case ~ X1 + X2 + X2 + I(age > 60), binary) == 3
)
X <- as.matrix(binary[1:8])
fit <- boolgrow(binary$case ~ X)
assert_equal(predict(fit, list(X = X[1:9, 8:1])), predict(fit, X[1:9, ]))
assert_error(predict(fit, binary["X1"]), "absent")
assert_equal(predict(fit, X), fitted(boolgrow(case ~ . - age - sex, binary)))
stopifnot(length(predict(boolgrow(case ~ X7 + X8, binary), binary[1:3, ])) == 3)

# terms() would need gigabytes for this many columns.
wide <- as.data.frame(matrix(rbinom(100 * 20000, 1, 0.5), 100))
stopifnot(identical(get_rules(boolgrow(V1 ~ ., wide, rules = "V2 & V20000")), "V2 & V20000"))

assert_error(boolgrow(~X1, binary), "must have a response")
assert_error(boolgrow(case ~ X1 * X2, binary), "join columns with +")
assert_error(boolgrow(case ~ . - 1, binary), "intercept")
assert_error(boolgrow(case ~ X1 + X99, binary), "no column `X99`")
assert_error(boolgrow(case ~ . - X99, binary), "no column `X99`")
assert_error(boolgrow(case ~ ., cbind(binary, X1 = 1)), "needs a unique name")
assert_error(boolgrow(cbind(case, X1) ~ X2, binary), "must be one column")
assert_error(boolgrow(case ~ ., binary[0, ]), "no rows")
assert_error(boolgrow(case ~ ., binary, weights = 1:3), "has 3 values")
assert_error(boolgrow(case ~ ., binary, weights = -age), "cannot be negative")
assert_error(boolgrow(case ~ I(1 / X1), binary), "is infinite")
assert_error(boolgrow(case ~ I(1i * X1), binary), "of type complex")
assert_error(boolgrow(case ~ ., binary, max_leafs = 3), "argument `max_leafs`")
assert_error(boolgrow(case ~ ., binary, max_leaves = 2.5), "argument `max_leaves`")
assert_error(boolgrow(case ~ ., binary, max_leaves = 0), "`max_leaves` must be at least 1")
assert_error(boolgrow(case ~ ., binary, folds = 9), "`select = \"cv\"`")
assert_error(boolgrow(case ~ ., binary, no_xor = NA), "no NA")
assert_error(boolgrow(case ~ ., binary, exclude = "X1"), ". - x")
assert_error(boolgrow(case ~ ., binary, family = binomial("probit")), "probit link")
assert_error(boolgrow(event ~ ., transform(study, time = years)), "pass Surv(time, event)")
assert_error(predict(fit, new_data = binary), "unused arguments: new_data")
stopifnot(inherits(tryCatch(boolgrow(case ~ ., binary, rules = "X1 &"), error = identity), "boolgrow_error"))

# A column that new data lack is not taken from the workspace.
dose <- mixed$dose
logged <- boolgrow(smoker ~ log(dose), mixed, rules = "`log(dose)` > 0")
assert_error(predict(logged, mixed["site"]), "there is no column `dose`")

# A file is replaced atomically, and no temporary file remains.
output_directory <- tempfile()
dir.create(output_directory)
writeLines("older", file.path(output_directory, "model.json"))
write_boolgrow(logged, file.path(output_directory, "model.json"))
assert_equal(read_boolgrow(file.path(output_directory, "model.json"))$json, logged$json)
assert_equal(dir(output_directory, all.files = TRUE, no.. = TRUE), "model.json")
