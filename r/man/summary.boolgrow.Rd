\name{summary.boolgrow}
\alias{summary.boolgrow}
\alias{print.boolgrow}
\alias{print.summary.boolgrow}
\alias{coef.boolgrow}
\alias{confint.boolgrow}
\alias{logLik.boolgrow}
\alias{deviance.boolgrow}
\alias{nobs.boolgrow}
\title{The coefficients, path and likelihood of a model}
\description{\code{print} shows what the \command{boolgrow} command shows. \code{summary} also gives the tables as data frames.}
\usage{
\method{print}{boolgrow}(x, ...)
\method{summary}{boolgrow}(object, ...)
\method{coef}{boolgrow}(object, ...)
\method{confint}{boolgrow}(object, parm, level = 0.95, ...)
\method{logLik}{boolgrow}(object, ...)
\method{deviance}{boolgrow}(object, ...)
\method{nobs}{boolgrow}(object, ...)
}
\arguments{
\item{x, object}{a model from \code{\link{boolgrow}} or \code{\link{boolgrow_poly}}.}
\item{parm}{the names or positions of coefficients; by default all.}
\item{level}{0.95, the level of the intervals that a model holds.}
\item{...}{not used.}
}
\details{
The rows that chose a rule give it no valid interval or p-value. So \code{confint} needs a model fitted with
\code{holdout}, or with \code{rules} and \code{prespecified = TRUE}. With \code{holdout}, the coefficients,
deviance, likelihood and \code{nobs} are all those of the held-out rows. With \code{bags}, they are those of
the one model of all the rows.

\code{logLik} agrees with \code{glm} and \code{coxph} on the same rules, with whole weights as repeated rows.
Its degrees of freedom count the coefficients, one for each main effect or curve, and not the search, so \code{\link{AIC}} flatters rules that
were searched for: compare those with \code{\link{boolgrow_cv}}. There is no likelihood for a polynomial
network, for sampling weights, or for a Poisson model whose coefficients come from a part of its rows.
}
\value{
\code{coef} gives a named vector, or for a multiclass model a matrix with a row for each class but the first.
For a network it gives the polynomial, if that has at most 40 terms.

\code{summary} gives a list:
\item{coefficients}{each \code{term} and \code{coefficient}; where they are valid, \code{standard_error},
  \code{lower}, \code{upper}, \code{p_value} and \code{interaction_p_value}.}
\item{main_effects}{each \code{column} with a main effect, its \code{standard_deviation} and any \code{slope}.}
\item{path}{the best model of each size, with its penalised \code{score} (lower is better) and the
  \code{chosen} row marked. For a network, the \code{error} at each \code{size}.}
\item{out_of_bag}{with \code{bags}, the scores on the rows that each bag left out.}
\item{variables, conjunctions}{with \code{bags}, the rise in out-of-bag deviance without each, and the share
  of bags that hold it.}
\item{pairs, rules}{with \code{bags}, the share that hold each pair of columns in one rule, and each rule.}
}
\examples{
set.seed(1)
fit <- boolgrow(level ~ . - case - years - event, logic_study, adjust = ~ age + sex, holdout = 0.4)
summary(fit)$coefficients
confint(fit)
logLik(fit)
}
