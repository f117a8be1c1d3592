\name{boolgrow_poly}
\alias{boolgrow_poly}
\title{Polynomial networks (GMDH)}
\description{
Grows a polynomial network for a numeric or binary response, or a time series. Every input and node is
clamped to its training range, so predictions stay bounded.
}
\usage{
boolgrow_poly(formula, data = NULL, weights = NULL, ..., method = NULL,
              lags = NULL, seed = NULL, threads = getOption("boolgrow.threads"))
}
\arguments{
\item{formula, data, weights, seed, threads}{as for \code{\link{boolgrow}}.}
\item{...}{\code{family} (\code{"linear"} or \code{"binary"}), \code{positive}, or any of the \sQuote{Further options}.}
\item{method}{\code{"grow"}, the default, adds products one at a time and chooses the size by
  cross-validation. \code{"ivakhnenko"} is the classic search, in generations of quadratics in pairs.
  \code{"combi"} finds the best subset of polynomial terms.}
\item{lags}{take the rows as a time series, oldest first, and predict from this many earlier values of the response.}
}
\section{Further options}{
\describe{
\item{\code{criterion}}{for \code{"ivakhnenko"} and \code{"combi"}: \code{"regularity"}, \code{"minimum-bias"} or \code{"leave-one-out"}.}
\item{\code{train_rows}}{for the same: train on this many first rows, and check on the rest.}
\item{\code{keep}, \code{threshold}}{for \code{"ivakhnenko"}: the survivors of each generation, or the error under which a pair survives.}
\item{\code{degree}}{for \code{"combi"}: the highest degree of a term, by default 2.}
\item{\code{difference}}{whether to model a series by its changes; by default, if it trends or wanders.}
}
}
\value{A model of class \code{"boolgrow"}, as \code{\link{boolgrow}} gives.}
\examples{
set.seed(1)
box <- data.frame(a = runif(200), b = runif(200), c = runif(200))
box$y <- 5 + 3 * box$a * box$b
coef(boolgrow_poly(y ~ ., box))

sales <- data.frame(units = 100 + 10 * sin(1:120 / 3) + rnorm(120, sd = 0.2))
predict(boolgrow_poly(units ~ 1, sales, lags = 4), horizon = 6)
}
