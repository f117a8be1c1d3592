# Resampling, scans, networks, files, figures and interrupts.
source("support/helpers.R")

fit_with_seed <- function(seed, ...) {
  set.seed(seed)
  boolgrow(case ~ ., binary, holdout = 0.4, ...)
}
fit <- fit_with_seed(1)
stopifnot(
  identical(fit$json, fit_with_seed(1, threads = 1)$json),
  identical(fit$json, boolgrow(case ~ ., binary, holdout = 0.4, seed = fit$seed)$json),
  !identical(fit$json, fit_with_seed(2)$json)
)

scores <- boolgrow_cv(case ~ ., binary, folds = 3, max_leaves = 5, main_effects = "none")
with(as.data.frame(scores), stopifnot(size[1] == 0, auc[1] == 0.5, max(auc) > 0.75, which.min(deviance) > 2))
test <- boolgrow_test(case ~ ., binary, permutations = 19, conditional = TRUE)
stopifnot(test$p_value == 1 / 20, length(test$details$null_statistics) == 19, nrow(test$table) > 2)
bagged <- boolgrow(level ~ ., study[c(1:10, 23)], bags = 8)
stopifnot(setequal(summary(bagged)$variables$name[1:5], paste0("X", 1:5)), nrow(summary(bagged)$pairs) >= 4)

hits <- boolgrow_scan(case ~ . - age - sex, binary, test = "interaction", top = 3)
best <- hits$table[1, ]
models <- lapply(c("+", "*"), function(sign) glm(paste("case ~", best$a, sign, best$b), binomial, binary))
assert_equal(best$statistic, deviance(models[[1]]) - deviance(models[[2]]), 1e-5)
assert_equal(hits$threshold, 0.05 / choose(8, 2))
triples <- boolgrow_scan(case ~ . - age - sex, binary, order = 3)
stopifnot(triples$table[1, c("a", "b", "c")] == c("X1", "X2", "X3"))
stopifnot("X1 & (X2 | X3)" %in% get_rules(boolgrow(case ~ ., binary, start_from = triples)))

uniform <- data.frame(a = runif(150), b = runif(150), c = runif(150))
uniform$y <- 5 + 3 * uniform$a * uniform$b
network <- boolgrow_poly(y ~ ., uniform)
assert_equal(coef(network), c(5, 3))
stopifnot(identical(names(coef(network)), c("(Intercept)", "a*b")))
assert_equal(suppressMessages(predict(network, uniform)), uniform$y)
stopifnot(boolgrow_cv(y ~ ., uniform, poly = TRUE, method = "combi", folds = 3)$chosen[["r_squared"]] > 0.99)
wave <- sin(1:103 / 3)
assert_equal(predict(boolgrow_poly(y ~ 1, list(y = wave[1:100]), lags = 2), horizon = 3), wave[101:103], 1e-4)

# Models are plain data, which a new R process can use.
file <- tempfile()
saveRDS(fit, file)
script <- sprintf("library(boolgrow); saveRDS(predict(readRDS('%1$s'), logic_study), '%1$s')", file)
stopifnot(system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(script)), env = "R_TESTS=") == 0)
stopifnot(identical(readRDS(file), predict(fit)))
for (model in list(bagged, network)) {
  loaded <- read_boolgrow(write_boolgrow(model, file))
  stopifnot(identical(loaded$json, model$json), identical(capture.output(loaded), capture.output(model)))
}
assert_error(predict(loaded), "holds no data")
writeLines(substr(fit$json, 1, 200), file)
assert_error(read_boolgrow(file), "damaged")
assert_error(read_boolgrow(tempfile()), "there is no file")
exported <- new.env()
eval(parse(text = boolgrow_export(fit, "r")), exported)
assert_equal(exported$predict_boolgrow(binary)$p_1, predict(fit))

# Figures reach the device with their text unchanged.
markup_names <- stats::setNames(binary[c(1:3, 11)], c("a<b>&c", "X2", "X3", "case"))
pdf(file, compress = FALSE, useKerning = FALSE)
figure_names <- lapply(list(boolgrow(case ~ ., markup_names), bagged, network, scores, test, hits), function(x) names(plot(x)))
assert_error(plot(fit, "pie"), "rule-1")
invisible(dev.off())
stopifnot(
  identical(figure_names[[1]], c("rule-1", "effects", "roc", "calibration", "path")),
  c("importance-columns", "network", "cv", "null", "hits") %in% unlist(figure_names),
  any(grepl("(`a<b>&c`) Tj", readLines(file, warn = FALSE), fixed = TRUE, useBytes = TRUE))
)
stopifnot(any(grepl("not the set of training rows", readLines(boolgrow_report(fit, file, binary[1:100, ])))))
for (result in list(fit, summary(fit), summary(bagged), summary(network), scores, test, hits)) {
  text <- capture.output(result)
  stopifnot(length(text) > 3, !grepl("--[a-z]", text))
}

# A forked process can fit, and an interrupt or a time limit stops a job of hours.
run_long_test <- function() boolgrow_test(case ~ ., binary, permutations = 1e7)
job <- parallel::mcparallel({
  system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
  stopped <- tryCatch(run_long_test(), interrupt = function(condition) "interrupted")
  c(stopped, fit_with_seed(1)$json)
})
stopifnot(identical(parallel::mccollect(job)[[1]], c("interrupted", fit$json)))
assert_error({ setTimeLimit(elapsed = 0.5, transient = TRUE); run_long_test() }, gettext("reached elapsed time limit", domain = "R"))
