\name{boolgrow_at}
\alias{boolgrow_at}
\title{A model at another size or prevalence}
\description{A logic model holds the best model of every size. This picks another, with no new search.}
\usage{boolgrow_at(object, size = NULL, prevalence = NULL)}
\arguments{
\item{object}{a model from \code{\link{boolgrow}}.}
\item{size}{take the largest model on the path that has at most this many leaves. It has no bags.}
\item{prevalence}{move the intercept of a case-control model to a population with this share of cases.}
}
\value{A model, which every function takes as it takes \code{object}.}
\examples{
fit <- boolgrow(case ~ X1 + X2 + X3 + X4 + X5, logic_study)
coef(boolgrow_at(fit, size = 3))
coef(boolgrow_at(fit, prevalence = 0.01))
}
