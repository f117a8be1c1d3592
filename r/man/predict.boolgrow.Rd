\name{predict.boolgrow}
\alias{predict.boolgrow}
\alias{fitted.boolgrow}
\title{Predict with a model}
\description{
Columns are matched by name, and only those in use are needed. Missing cells are filled as in training, and
a level that training did not see equals none of the known ones. Messages count both. A bagged model
predicts the mean of its bags.
}
\usage{
\method{predict}{boolgrow}(object, newdata = NULL,
        type = c("response", "link", "class", "prob", "rules", "survival",
                 "contributions"),
        horizon = NULL, times = NULL, ...)
\method{fitted}{boolgrow}(object, ...)
}
\arguments{
\item{object}{a model from \code{\link{boolgrow}} or \code{\link{boolgrow_poly}}.}
\item{newdata}{a data frame, a list or a matrix. By default, every row of the training data.}
\item{type}{see \sQuote{Value}.}
\item{horizon}{for a network with \code{lags}, the number of values to forecast past the end of the series.}
\item{times}{for \code{type = "survival"}, the times to predict at.}
\item{...}{passed by \code{fitted} to \code{predict}, which takes no more.}
}
\value{
\describe{
\item{\code{"response"}}{the mean, the expected count, the hazard, or the probability of the positive class.
  A multiclass model gives what \code{"prob"} gives. Cox and conditional models give the hazard or odds
  relative to a row in which no rule holds, with average main effects and numeric covariates.}
\item{\code{"link"}}{the same on the scale of the coefficients, with any offset.}
\item{\code{"class"}}{a factor of the most probable classes.}
\item{\code{"prob"}}{a matrix with the probability of each class.}
\item{\code{"rules"}}{a 0/1 matrix with a column for each rule.}
\item{\code{"contributions"}}{a matrix with a column for the intercept and for each rule, main effect and
  covariate. Each row sums to the linear predictor, without any offset.}
\item{\code{"survival"}}{a matrix with the chance of no event until each of \code{times}, as
  \code{survfit} gives it. A Cox model must have no strata.}
}
}
\examples{
fit <- boolgrow(case ~ ., logic_study[1:400, c(1:20, 24)])
new <- logic_study[401:600, ]
table(predicted = predict(fit, new, type = "class"), observed = new$case)
head(predict(fit, new, type = "rules"))
}
