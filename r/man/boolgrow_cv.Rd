\name{boolgrow_cv}
\alias{boolgrow_cv}
\alias{print.boolgrow_result}
\alias{as.data.frame.boolgrow_result}
\title{Cross-validation}
\description{Scores the model of each size on held-out rows. Each fold repeats the whole search.}
\usage{
boolgrow_cv(formula, data = NULL, adjust = NULL, weights = NULL, ...,
            folds = NULL, poly = FALSE, seed = NULL,
            threads = getOption("boolgrow.threads"))
}
\arguments{
\item{formula, data, adjust, weights, seed, threads}{as for \code{\link{boolgrow}}.}
\item{...}{options of the search, as for \code{\link{boolgrow}} or \code{\link{boolgrow_poly}}.}
\item{folds}{the number of folds, by default 5. They keep strata whole.}
\item{poly}{whether to score polynomial networks in place of logic models.}
}
\value{
A list with \code{print}, \code{\link[=plot.boolgrow]{plot}} and \code{as.data.frame} methods.
\item{table}{for each \code{size}, the \code{deviance} per row and its \code{standard_error}; as the family
  allows, \code{auc}, \code{accuracy}, \code{concordance} and \code{r_squared}.}
\item{chosen}{the same scores for the sizes that the folds chose, which is what a fit can expect.}
\item{main_effects_only}{the same scores for main effects with no rule.}
\item{details}{everything, as the command's \code{--json} gives it.}
}
\examples{
set.seed(1)
scores <- boolgrow_cv(case ~ ., logic_study[c(1:10, 24)], max_leaves = 6)
scores
plot(scores)
}
