\name{logicreg-guide}
\alias{logicreg-guide}
\alias{boolgrow-package}
\title{LogicReg's standard analyses, in boolgrow}
\description{
boolgrow fits the same kind of model as \code{logreg()} in the \pkg{LogicReg} package. A tree is called a rule
here. You give no size and no annealing schedule, and predictors need not be recoded as 0/1.

The examples redo each standard analysis on \code{\link{logic_study}}, under the \code{logreg()} call that it
replaces. \code{example("logicreg-guide")} runs them.
}
\section{Arguments}{
\tabular{ll}{
\strong{LogicReg} \tab \strong{boolgrow}\cr
\code{resp}, \code{bin} \tab the formula, in which a matrix stands for its columns\cr
\code{sep} \tab \code{adjust}; a factor needs no dummy columns\cr
\code{wgt} \tab \code{weights}\cr
\code{cens} \tab \code{Surv(time, event)} as the response\cr
\code{type} \tab inferred from the response, or \code{family}\cr
\code{ntrees}, \code{nleaves} \tab \code{max_terms}, \code{max_leaves}: upper bounds, and optional\cr
\code{penalty} \tab set from the size of the data; \code{select = "cv"} tunes it\cr
\code{kfold}, \code{nrep} \tab \code{folds}, \code{permutations}\cr
\code{seed} \tab \code{set.seed()}, or \code{seed}\cr
\code{anneal.control} \tab none; \code{effort} sets the amount of work\cr
\code{tree.control} \tab none; \code{no_xor = TRUE} keeps to and and or\cr
\code{mc.control} \tab \code{bags}
}
}
\section{Differences to expect}{
\itemize{
\item A rule may be the complement of LogicReg's tree, with the sign of its coefficient reversed.
\item Scores are deviances, as \code{glm} and \code{coxph} give them. A linear model's is the residual sum of squares.
\item A row that lacks a predictor is kept, with the cell filled in.
\item Bags give shares of resamples, which are not the posterior probabilities of Monte Carlo logic regression.
}
}
\examples{
set.seed(1)
d <- logic_study
X <- as.matrix(d[1:20])

## 1. One model (select = 1)
# logreg(d$level, X, type = 2, select = 1, ntrees = 2, nleaves = 5)
fit <- boolgrow(level ~ X, d)
fit                            # the two planted rules, with no size given
plot(fit, c("rule-1", "rule-2"))

## 2. The best model of each size (select = 2)
# logreg(d$level, X, type = 2, select = 2, ntrees = c(1, 2), nleaves = c(1, 7))
summary(fit)$path              # the same search has found them already
plot(fit, "path")
coef(boolgrow_at(fit, size = 3))

## 3. Cross-validation (select = 3)
# logreg(d$level, X, type = 2, select = 3, ntrees = c(1, 2), nleaves = c(1, 7), kfold = 10)
scores <- boolgrow_cv(level ~ X, d, folds = 10, max_leaves = 7)
scores                         # the error stops falling at five leaves
plot(scores)

## 4. Is there any signal? (select = 4)
# logreg(d$level, X, type = 2, select = 4, ntrees = 2, nleaves = 5, nrep = 99)
null <- boolgrow_test(level ~ X, d, permutations = 99)
null$p_value                   # the least that 99 permutations can give
plot(null)

## 5. How large a model do the data support? (select = 5)
# logreg(oldfit = models_of_each_size, select = 5, nrep = 19)
sizes <- boolgrow_test(level ~ X, d, permutations = 19, conditional = TRUE)
as.data.frame(sizes)[c("given", "p_value")]   # stop at the first large p

## 6. A fast search (select = 6)
# logreg(d$level, X, type = 2, select = 6, ntrees = 2, nleaves = 5)
coef(boolgrow(level ~ X, d, effort = "quick"))

## 7. Which variables, and which pairs? (select = 7; logicFS)
# logreg(d$level, X, type = 2, select = 7, ntrees = 2, nleaves = 8)
bagged <- boolgrow(level ~ X, d, bags = 20)
head(summary(bagged)$variables)
head(summary(bagged)$pairs)
plot(bagged, "importance-conjunctions")

## 8. Logistic regression with covariates, and classification (type = 3, 1)
# logreg(d$case, X, sep = cbind(d$age, d$sex == "male"), type = 3, select = 1, ntrees = 2)
logistic <- boolgrow(case ~ X, d, adjust = ~ age + sex)
exp(coef(logistic))
# logreg(d$case, X, type = 1, select = 1)
classifier <- boolgrow(case ~ X, d, max_terms = 1)
table(predict(classifier, type = "class"), d$case)

## 9. Survival (type = 4, 5)
# logreg(d$years, X, cens = d$event, type = 4, select = 1, ntrees = 2)
if (require(survival)) {
  cox <- boolgrow(Surv(years, event) ~ X, d, adjust = ~ age + sex)
  print(exp(coef(cox)))
  plot(cox, "survival-1")
  print(coef(boolgrow(Surv(years, event) ~ X, d, family = "exponential")))
}

## 10. New rows, and the rules as columns
# predict(fit, newbin = X[1:3, ]); frame.logreg(fit)
predict(fit, d[1:3, ])
predict(fit, d[1:3, ], type = "rules")

## 11. Intervals, from rows that had no part in the search
confint(boolgrow(level ~ X, d, adjust = ~ age + sex, holdout = 0.4))
}
