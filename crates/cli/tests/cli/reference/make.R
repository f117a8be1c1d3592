# Simulates data.csv, and writes what R makes of it to expected.tsv. Run it in this directory.
# Each line has boolgrow's options, the deviance, and the coefficients, standard errors and p-values in
# the order intercept, covariates, rules. Integer weights reach R as repeated rows.
suppressMessages({library(survival); library(nnet)})
set.seed(2010)
n <- 240
d <- data.frame(a = rbinom(n, 1, 0.5), b = rbinom(n, 1, 0.5), g = rbinom(n, 2, 0.35),
                age = round(rnorm(n, 55, 12), 1), site = sample(c("east", "north", "west"), n, TRUE))
eta <- with(d, 0.9 * (a & b) - 0.6 * (g >= 1) + 0.03 * (age - 55) + 0.4 * (site == "west"))
d$level <- round(100 + 5 * eta + rnorm(n, sd = 4), 2)
d$ill <- rbinom(n, 1, plogis(eta - 0.3))
d$grade <- c("high", "low", "mid")[1 + sapply(eta, function(e) sample(0:2, 1, prob = exp(c(0, e, -e))))]
d$years <- round(runif(n, 0.5, 3), 2)
d$logyears <- round(log(d$years), 4)
d$visits <- rbinom(n, 40, d$years * exp(eta) / 80)
d$bursts <- rnbinom(n, size = 1, mu = 3 * exp(eta))
failure <- ceiling(rexp(n, exp(eta) / 12))
censoring <- ceiling(runif(n, 2, 30))
d$time <- pmin(failure, censoring)
d$event <- as.integer(failure <= censoring)
d$set <- rep(1:60, each = 4)
d$centre <- rep(1:2, c(170, 70))
d$repeats <- sample(0:3, n, TRUE)
d$share <- round(runif(n, 0.2, 3), 2)
write.csv(d, "data.csv", row.names = FALSE, quote = FALSE)

right <- "age + site + I(a & b) + I(g >= 1)"
model <- function(left, more = "") as.formula(paste(left, "~", right, more))
glm_control <- glm.control(epsilon = 1e-14, maxit = 100)
cox_control <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)
lines <- character()
record_result <- function(options, deviance, coefficients, errors, degrees_of_freedom = Inf) {
  numbers <- function(x) paste(sprintf("%.12g", x), collapse = " ")
  p <- 2 * pt(-abs(coefficients / errors), degrees_of_freedom)
  lines <<- c(lines, paste(options, numbers(deviance), numbers(coefficients), numbers(errors), numbers(p), sep = "\t"))
}
record_regression <- function(options, fit, degrees_of_freedom = Inf)
  record_result(options, deviance(fit), coef(fit), sqrt(diag(vcov(fit))), degrees_of_freedom)
record_partial_likelihood <- function(options, fit) record_result(options, -2 * fit$loglik[2], coef(fit), sqrt(diag(vcov(fit))))

for (weights in c("", " --weights repeats")) {
  r <- if (weights == "") d else d[rep(1:n, d$repeats), ]
  with_weights <- function(options) paste0(options, weights)
  left <- nrow(r) - 6
  record_regression(with_weights("--target level"), lm(model("level"), r), left)
  record_regression(with_weights("--target ill"), glm(model("ill"), binomial, r, control = glm_control))
  record_regression(with_weights("--target visits --offset logyears"),
             glm(model("visits", "+ offset(logyears)"), poisson, r, control = glm_control))
  record_regression(with_weights("--target visits --family poisson --time years"),
             glm(model("visits", "+ offset(log(years))"), poisson, r, control = glm_control))
  record_regression(with_weights("--target bursts --family poisson"), glm(model("bursts"), quasipoisson, r, control = glm_control), left)
  record_partial_likelihood(with_weights("--target event --time time"), coxph(model("Surv(time, event)"), r, control = cox_control))
  record_partial_likelihood(with_weights("--target event --time time --strata centre"),
          coxph(model("Surv(time, event)", "+ strata(centre)"), r, control = cox_control))
  record_partial_likelihood(with_weights("--target ill --strata set"), clogit(model("ill", "+ strata(set)"), r, control = cox_control))
  record_partial_likelihood(with_weights("--target ill --strata centre"), clogit(model("ill", "+ strata(centre)"), r, control = cox_control))
  # survreg models the log of the time, so its coefficients are minus the log hazard ratios.
  fit <- survreg(model("Surv(time, event)"), r, dist = "exponential", control = survreg.control(rel.tolerance = 1e-13))
  record_result(with_weights("--target event --time time --family exponential"), -2 * fit$loglik[2], -coef(fit), sqrt(diag(vcov(fit))))
  # multinom stops early, so the same model is also fitted as a log-linear one, which converges fully.
  x <- model.matrix(model("ill"), r)
  class <- rep(1:3, each = nrow(r))
  long <- rbind(cbind(0 * x, 0 * x), cbind(x, 0 * x), cbind(0 * x, x))
  chosen <- as.integer(rep(as.integer(factor(r$grade)), 3) == class)
  fit <- glm(chosen ~ 0 + long + factor(rep(1:nrow(r), 3)), poisson, control = glm_control)
  approximate_fit <- multinom(model("grade"), r, trace = FALSE, reltol = 1e-14, maxit = 1000)
  stopifnot(max(abs(c(t(coef(approximate_fit))) - coef(fit)[1:12])) < 1e-4)
  by_column <- c(rbind(1:6, 7:12))
  record_result(with_weights("--target grade"), deviance(fit), coef(fit)[by_column], sqrt(diag(vcov(fit)))[by_column])
}

# Sampling weights get the sandwich, times units / (units - coefficients). Their scale is free, and so
# is the deviance's.
record_sandwich <- function(options, fit, degrees_of_freedom = Inf) {
  x <- model.matrix(fit)
  bread <- summary(fit)$cov.unscaled
  meat <- crossprod(x * (fit$y - fitted(fit)) * d$share)
  record_result(options, NA, coef(fit), sqrt(diag(bread %*% meat %*% bread) * n / (n - 6)), degrees_of_freedom)
}
record_sandwich("--target level --weights share", glm(model("level"), gaussian, d, share), n - 6)
record_sandwich("--target ill --weights share", glm(model("ill"), quasibinomial, d, share, control = glm_control))
record_sandwich("--target bursts --family poisson --weights share", glm(model("bursts"), quasipoisson, d, share, control = glm_control))
fit <- coxph(model("Surv(time, event)", "+ strata(centre)"), d, share, robust = TRUE, control = cox_control)
record_result("--target event --time time --strata centre --weights share", NA, coef(fit), sqrt(diag(vcov(fit)) * n / (n - 5)))
writeLines(lines, "expected.tsv")
