\name{boolgrow_test}
\alias{boolgrow_test}
\title{Permutation tests}
\description{
Tests whether the rules that a search finds are more than chance. Each permutation repeats the whole search,
and keeps the effects of the covariates and of any given \code{rules}. The statistic is the best rules' gain,
less their penalty.
}
\usage{
boolgrow_test(formula, data = NULL, adjust = NULL, weights = NULL, ...,
              permutations = NULL, conditional = FALSE, seed = NULL,
              threads = getOption("boolgrow.threads"))
}
\arguments{
\item{formula, data, adjust, weights, seed, threads}{as for \code{\link{boolgrow}}.}
\item{...}{options of the search, as for \code{\link{boolgrow}}. \code{rules} are a part of the null model:
  the test is whether any other adds to them.}
\item{permutations}{their number, by default 999.}
\item{conditional}{whether also to test, for each size up to the chosen one, if a larger model adds anything.}
}
\value{
A list with \code{print}, \code{\link[=plot.boolgrow]{plot}} and \code{as.data.frame} methods.
\item{p_value}{that of the null model. It is at least \code{1 / (permutations + 1)}.}
\item{interaction_p_value}{that of the null model of main effects only, if the data support any.}
\item{table}{a row for each test: the \code{given} rules, the best \code{rules} beyond them, the
  \code{statistic}, the permutations that were \code{as_large}, and the \code{p_value}.}
\item{details}{everything, with the \code{null_statistics}, as the command's \code{--json} gives it.}
}
\examples{
set.seed(1)
boolgrow_test(case ~ ., logic_study[c(1:10, 24)], permutations = 99)
}
