\name{boolgrow}
\alias{boolgrow}
\title{Logic regression}
\description{
Finds short Boolean rules \eqn{L_j} that explain a response, in the model
\deqn{g(E[y]) = b_0 + \mathrm{covariates} + \sum_j b_j L_j.}{g(E[y]) = b0 + covariates + sum(bj * Lj).}
The number and size of the rules are chosen for you. \link{logicreg-guide} redoes the analyses of the
\pkg{LogicReg} package.
}
\usage{
boolgrow(formula, data = NULL, adjust = NULL, weights = NULL, ...,
         family = NULL, max_terms = NULL, max_leaves = NULL, rules = NULL,
         select = NULL, holdout = NULL, bags = NULL, seed = NULL,
         threads = getOption("boolgrow.threads"))
}
\arguments{
\item{formula}{the response, and the columns that may enter rules. See \sQuote{Formulas}.}
\item{data}{a data frame, a list or a matrix.}
\item{adjust}{covariates, which stay in the model during the search: a formula such as
  \code{~ age + sex}, or their names.}
\item{weights}{row weights, looked for first in \code{data}. A weight of 2 counts as a repeated row.
  Weights that are not whole numbers are taken as sampling weights.}
\item{...}{any of the \sQuote{Further options}.}
\item{family}{\code{"binary"}, \code{"linear"}, \code{"multiclass"}, \code{"poisson"}, \code{"cox"} or
  \code{"exponential"}; or \code{binomial}, \code{gaussian} or \code{poisson} as for \code{\link{glm}}. By
  default two values are binary, other numbers linear, other labels multiclass, a \code{Surv} response
  Cox, and a response with an offset Poisson.}
\item{max_terms, max_leaves}{the most rules, and the most leaves over all the rules.}
\item{rules}{rules to fit as they are, with no search, such as \code{'smoker & (age > 50 | odor = "foul")'}.
  \code{!} is not, and \code{^} is xor. Any rule that a model prints can be given.}
\item{select}{how the size is chosen: \code{"bic"}, the default, aims at the true rule, and \code{"cv"} at
  the best predictions.}
\item{holdout}{the share of the rows to keep from the search. They give valid intervals and p-values.}
\item{bags}{a number of resamples to search. Their models predict together, and rank the columns.}
\item{seed}{the seed of every random choice. By default it is drawn from \R's generator, so
  \code{\link{set.seed}} repeats a result. The \command{boolgrow} command's default is 0.}
\item{threads}{the number of threads, by default one per core. No result depends on it.}
}
\section{Formulas}{
\tabular{ll}{
\code{y ~ .} \tab every column that the response, \code{adjust}, \code{weights}, offset and strata do not use\cr
\code{y ~ . - id} \tab the same, less \code{id}\cr
\code{y ~ a + log(b) + snps} \tab columns, expressions, and each column of a matrix\cr
\code{Surv(time, event) ~ .} \tab right-censored survival, with \pkg{survival} attached\cr
\code{y ~ . + strata(set)} \tab conditional logistic regression, or a stratified Cox model\cr
\code{y ~ . + offset(log(years))} \tab Poisson regression
}
Interactions such as \code{a:b} are refused, since finding them is the search's job.
}
\section{Columns}{
Columns are read as the command reads a file, so the same data, options and seed give the same model.
\tabular{ll}{
logical, 0/1, yes/no \tab \code{x}\cr
factor (ordered too) or text \tab \code{x = "level"}\cr
numbers with few values, such as genotypes \tab \code{x >= k} and \code{x = k}\cr
other numbers \tab cuts, such as \code{x > 50}\cr
dates, constants and identifiers \tab left out
}
In a rule, a missing predictor takes the training mode or median, and \code{x is missing} is a feature of its own,
except in genotypes. A row that lacks its response or a covariate is dropped. The printed model counts
both. Labels such as \code{""}, \code{"NA"} and \code{"?"} are missing too. The reference level of a
covariate, and of a multiclass response, is the first in sorted order.

The positive class is printed. It is \code{TRUE}, or the larger number. Of two labels, it is a factor's
second level if you put the levels out of alphabetical order. Otherwise it is the label that names an event
(\code{"case"} against \code{"control"}, where \code{glm} would take \code{"control"}), and failing that
the later one.
}
\section{Further options}{
\describe{
\item{\code{positive}}{the class of a binary response whose probability is modelled.}
\item{\code{main_effects}}{\code{"auto"} lets shrunken slopes, curves and level effects compete with the rules,
  and \code{"none"} gives rules alone.}
\item{\code{spline}}{the names of numeric covariates that get a curve. In a search, the others get one where
  the data show it.}
\item{\code{no_xor}}{\code{TRUE} leaves xor gates out of the search.}
\item{\code{device}}{\code{"auto"}, \code{"cpu"} or \code{"cuda"}: where the search counts pairs.}
\item{\code{effort}}{\code{"quick"}, \code{"normal"}, or \code{"exhaustive"}, which tries every pair of features.}
\item{\code{prespecified}}{\code{TRUE} says that \code{rules} were fixed before these rows were seen, so
  intervals and p-values are valid.}
\item{\code{force_rule}}{\code{TRUE} reports the best rule even if it does not earn its penalty.}
\item{\code{sampling_weights}}{\code{TRUE} takes \code{weights} as sampling weights even if they are whole.}
\item{\code{count_weights}}{\code{TRUE} takes whole \code{weights} as counts even if they look like a survey's.}
\item{\code{folds}}{the number of folds for \code{select = "cv"}, by default 5.}
\item{\code{start_from}}{the result of \code{\link{boolgrow_scan}}, or rules, to start the search from.}
\item{\code{method}}{\code{"grow"}, or \code{"farlow"} for the search of Farlow (2010) exactly. That takes
  \code{keep}, the survivors of each generation, and \code{train_rows}, a number of first rows to train on.}
}
}
\section{Long runs and failures}{
Any call can be interrupted, or bounded with \code{\link{setTimeLimit}}. In an interactive session it shows
its progress after a second, unless \code{options(boolgrow.progress = FALSE)}. Notices are messages, and
the library's failures are errors of class \code{"boolgrow_error"}.
}
\value{
A model of class \code{"boolgrow"}, for \code{\link{predict.boolgrow}}, \code{\link{summary.boolgrow}},
\code{\link{plot.boolgrow}} and \code{\link{write_boolgrow}}. It is a plain list, so \code{\link{saveRDS}}
keeps it. \code{details} has the fields of the model file, and \code{seed} the seed. Like \code{\link{lm}},
it holds the training rows of the columns that it uses; a model file does not.
}
\seealso{\code{\link{boolgrow_cv}}, \code{\link{boolgrow_test}}, \code{\link{boolgrow_scan}}, \code{\link{boolgrow_poly}}}
\examples{
fit <- boolgrow(case ~ . - level - years - event, logic_study, adjust = ~ age + sex)
fit
head(predict(fit, logic_study, type = "prob"))

# A rule from an earlier study has valid intervals.
known <- boolgrow(case ~ X1 + X2 + X3, logic_study, rules = "X1 & (X2 | X3)", prespecified = TRUE)
exp(confint(known))
}
