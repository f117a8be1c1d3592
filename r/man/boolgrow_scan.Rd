\name{boolgrow_scan}
\alias{boolgrow_scan}
\alias{print.boolgrow_scan}
\title{Rank every pair or triple of columns}
\description{
Tests every pair or triple for a binary or linear response. Each column has at most three levels, as a
genotype has; others are pooled into three. Missing cells are left out of each test.
}
\usage{
boolgrow_scan(formula, data = NULL, adjust = NULL, weights = NULL,
              order = NULL, test = NULL, top = NULL, family = NULL,
              positive = NULL, threads = getOption("boolgrow.threads"),
              count_weights = NULL, device = NULL)
\method{print}{boolgrow_scan}(x, n = 10, ...)
}
\arguments{
\item{count_weights}{\code{TRUE} takes whole \code{weights} as counts even if they look like a survey's.}
\item{formula, data, adjust, weights, family, positive, threads}{as for \code{\link{boolgrow}}. Weights must be small whole numbers.}
\item{device}{\code{"auto"}, the default, \code{"cpu"} or \code{"cuda"}: where tables are counted. The hits do not depend on it.}
\item{order}{2 for pairs, the default, or 3 for triples.}
\item{test}{\code{"logic"}, the default, is what the best rule explains beyond the best single column.
  \code{"interaction"} is the likelihood ratio of the full table against main effects.}
\item{top}{the number of hits to keep, by default 100.}
\item{x, n}{a scan, and the number of its hits to print.}
\item{...}{not used.}
}
\value{
A list with \code{print}, \code{\link[=plot.boolgrow]{plot}} and \code{as.data.frame} methods, which
\code{\link{boolgrow}} takes as \code{start_from}.
\item{table}{the hits, best first: columns \code{a}, \code{b} and \code{c}, the \code{statistic}, \code{df},
  \code{p}, \code{log10_p}, the \code{rows} used and the best \code{rule}. \code{p} does not allow for the other tests.}
\item{threshold}{Bonferroni's threshold for \code{p}.}
\item{details}{everything, as the command's \code{--json} gives it.}
}
\examples{
study <- logic_study[c(1:20, 24)]
hits <- boolgrow_scan(case ~ ., study, top = 5)
hits
coef(boolgrow(case ~ ., study, start_from = hits))
}
