# Each family finds the planted rules, and agrees with R's own regression on them.
source("support/helpers.R")

X <- as.matrix(study[1:10])
planted <- with(study, cbind(X1 & (X2 | X3), !X4 | X5)) + 0
planted_rules <- c("X1 & (X2 | X3)", "!X4 | X5")
study$a <- planted[, 1]
study$b <- planted[, 2]

assert_matches_reference <- function(fit, reference) {
  assert_equal(coef(fit), coef(reference), 1e-5)
  assert_equal(c(logLik(fit)), c(logLik(reference)))
  assert_equal(attr(logLik(fit), "df"), attr(logLik(reference), "df"))
}

linear <- boolgrow(level ~ X, study, adjust = ~ age + sex)
reference <- lm(level ~ age + sex + a + b, study)
stopifnot(identical(get_rules(linear), planted_rules), nobs(linear) == 600)
assert_matches_reference(linear, reference)
assert_equal(fitted(linear), fitted(reference))
assert_equal(deviance(linear), deviance(reference))
assert_equal(predict(linear, study, type = "rules"), planted)
assert_error(confint(linear), "no valid interval")

logistic <- boolgrow(case ~ X, study, adjust = c("age", "sex"), family = binomial)
reference <- glm(case ~ age + sex + a + b, binomial, study)
assert_matches_reference(logistic, reference)
assert_equal(predict(logistic, study), fitted(reference))
assert_equal(predict(logistic, study, type = "link"), predict(reference))
assert_equal(predict(logistic, study, type = "prob"), cbind(1 - fitted(reference), fitted(reference)))
stopifnot(identical(predict(logistic, type = "class"), factor(as.integer(fitted(reference) > 0.5))))
prespecified <- boolgrow(case ~ X, study, adjust = ~ age + sex, rules = planted_rules, prespecified = TRUE)
assert_equal(confint(prespecified), confint.default(reference), 1e-4)
assert_equal(summary(prespecified)$coefficients$p_value, coef(summary(reference))[, 4], 1e-3)
assert_equal(coef(boolgrow_at(logistic, prevalence = 0.01))[1], coef(logistic)[1] + qlogis(0.01) - qlogis(mean(study$case)))
path <- summary(logistic)$path
stopifnot(path$leaves[path$chosen] == 5, identical(get_rules(boolgrow_at(logistic, size = 3)), planted_rules[1]))

set.seed(1)
study$times <- sample(0:3, 600, replace = TRUE)
weighted <- boolgrow(case ~ X, study, weights = times, rules = planted_rules)
assert_matches_reference(weighted, glm(case ~ a + b, binomial, study[rep(1:600, study$times), ]))
assert_error(logLik(boolgrow(case ~ X, study, weights = age / 7, rules = planted_rules)), "not whole numbers")
assert_error(logLik(boolgrow(case ~ X, study, weights = round(age), sampling_weights = TRUE, rules = planted_rules)), "sampling")

study$count <- rpois(600, study$years * exp(study$a - study$b))
study$count[1:5] <- NA
counts <- boolgrow(count ~ X + offset(log(years)), study, rules = planted_rules)
reference <- glm(count ~ a + b + offset(log(years)), poisson, study)
assert_matches_reference(counts, reference)
assert_equal(predict(counts, study[11:20, ]), predict(reference, study[11:20, ], type = "response"))
assert_error(predict(counts, type = "class"), "no probabilities")

# With one rule the multinomial model is saturated, so it reproduces the fraction of each class.
study$grade <- cut(study$level, c(-Inf, 3, 4.5, Inf), labels = 1:3)
classes <- boolgrow(grade ~ X, study, rules = planted_rules[1])
class_fractions <- unclass(prop.table(table(study$a, study$grade), 1))
assert_equal(predict(classes, type = "prob"), class_fractions[study$a + 1, ], 1e-5)
log_odds <- log(class_fractions[, -1] / class_fractions[, 1])
assert_equal(coef(classes), cbind(log_odds[1, ], log_odds[2, ] - log_odds[1, ]), 1e-5)
stopifnot(identical(dimnames(coef(classes)), list(c("2", "3"), c("(Intercept)", planted_rules[1]))))

if (require(survival)) {
  cox <- boolgrow(Surv(years, event) ~ X, study, adjust = ~ age + sex, main_effects = "none")
  assert_matches_reference(cox, coxph(Surv(years, event) ~ age + sex + a + b, study))
  assert_matches_reference(boolgrow(Surv(years, event + 1) ~ X + strata(sex), study, rules = planted_rules),
         coxph(Surv(years, event) ~ a + b + strata(sex), study))
  pdf(NULL)
  stopifnot("survival-1" %in% names(plot(boolgrow(Surv(years, event == 1) ~ X, study), data = study[1:200, ])))
  study$outcome <- with(study, Surv(years, event))
  assert_equal(coef(boolgrow(outcome ~ X, study, adjust = ~ age + sex, main_effects = "none")), coef(cox))
  exponential <- boolgrow(Surv(years, event) ~ X, study, family = "exponential", rules = planted_rules)
  reference <- survreg(Surv(years, event) ~ a + b, study, dist = "exponential")
  assert_equal(coef(exponential), -coef(reference), 1e-5)
  assert_equal(c(logLik(exponential)), c(logLik(reference)))
  study$set <- rep(1:150, 4)
  assert_matches_reference(boolgrow(case ~ X + strata(set), study, rules = planted_rules), clogit(case ~ a + b + strata(set), study))
  assert_error(boolgrow(Surv(years, years + 1, event) ~ X, study), "right-censored")
}

# Survival probabilities equal those of survfit().
set.seed(2)
trial <- data.frame(a = rbinom(300, 1, 0.5), age = rnorm(300, 60, 8), dead = rbinom(300, 1, 0.7))
trial$months <- ceiling(rexp(300, exp(trial$a) / 20))
actual <- boolgrow(survival::Surv(months, dead) ~ a, trial, adjust = ~ age, rules = "a")
expected <- survival::survfit(survival::coxph(survival::Surv(months, dead) ~ a + age, trial), trial[1:4, ])
assert_equal(predict(actual, trial[1:4, ], type = "survival", times = c(6, 12)), t(summary(expected, times = c(6, 12))$surv))
assert_equal(dim(predict(actual, trial[1:4, ], type = "survival", times = 6)), c(4, 1))

# Of several outcomes, `positive` names the event.
trial$end <- ifelse(trial$dead == 1, "dead", c("alive", "lost"))
three_outcomes <- boolgrow(survival::Surv(months, end) ~ a, trial, adjust = ~ age, rules = "a", positive = "dead")
assert_equal(coef(three_outcomes), coef(actual))
