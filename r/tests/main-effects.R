# Main effects, and the test of a rule against them.
source("support/helpers.R")

set.seed(1)
study <- data.frame(u = round(rnorm(800), 2), v = round(rnorm(800), 2), a = rbinom(800, 1, 0.5), b = rbinom(800, 1, 0.5))
study$y <- with(study, 2 * u + v^2 + rnorm(800))

fit <- boolgrow(y ~ ., study)
effects <- summary(fit)$main_effects
stopifnot(!length(fit$details$terms), effects$column[1:2] == c("u", "v"), abs(effects$slope[1] - 2) < 0.1)
stopifnot(all.equal(rowSums(predict(fit, study, type = "contributions")), predict(fit, study)))
stopifnot(!length(boolgrow(y ~ ., study, main_effects = "none")$details$main_effects))

given <- boolgrow(y ~ a + b, study, rules = "a & b", prespecified = TRUE)
expected <- coef(summary(lm(y ~ a * b, study)))["a:b", 4]
stopifnot(all.equal(summary(given)$coefficients$interaction_p_value, c(NA, expected), tolerance = 1e-6))

curved <- boolgrow(y ~ a + b, study, adjust = ~ u + v, rules = "a & b", spline = "v")
stopifnot(deviance(curved) / 800 < 1.3)
