\name{plot.boolgrow}
\alias{plot.boolgrow}
\alias{plot.boolgrow_result}
\alias{boolgrow_report}
\title{Figures and reports}
\description{
\code{plot} draws the figures of a model, cross-validation, test or scan on the current device, one to a
panel. \code{boolgrow_report} writes the same figures, with words and tables, as one HTML page that opens offline.
}
\usage{
\method{plot}{boolgrow}(x, which = NULL, data = NULL,
     ask = grDevices::dev.interactive(TRUE), ...)
\method{plot}{boolgrow_result}(x, which = NULL, ask = grDevices::dev.interactive(TRUE), ...)
boolgrow_report(object, file, data = NULL)
}
\arguments{
\item{x, object}{a model, or the result of \code{\link{boolgrow_cv}}, \code{\link{boolgrow_test}} or
  \code{\link{boolgrow_scan}}.}
\item{which}{the names or positions of figures; by default all.}
\item{data}{rows, with their response, to compare a model's predictions with. By default the training rows,
  and the figures then say so.}
\item{ask}{whether to wait before each new page.}
\item{file}{the path to write.}
\item{...}{not used.}
}
\details{
\tabular{ll}{
\code{"rule-1"}, \dots \tab each rule as a tree\cr
\code{"effects"} \tab the effects, with intervals where they are valid\cr
\code{"roc"}, \code{"calibration"} \tab for classes\cr
\code{"survival-1"}, \dots \tab Kaplan-Meier curves by each rule\cr
\code{"predicted"} \tab predicted against observed numbers\cr
\code{"path"}, \code{"rmax"}, \code{"rmin"}, \code{"selection"} \tab the course of the search\cr
\code{"importance-columns"}, \code{"importance-conjunctions"} \tab for bags\cr
\code{"network"} \tab a polynomial network\cr
\code{"cv"} \tab the held-out deviance at each size\cr
\code{"null"}, \code{"conditional-1"}, \dots \tab a statistic against its permutations\cr
\code{"hits"}, \code{"columns"} \tab the best of a scan
}
}
\value{
\code{plot} gives, invisibly, the figures that it drew as named SVG documents, which \code{\link{writeLines}}
saves. \code{boolgrow_report} gives \code{file}, invisibly.
}
\examples{
fit <- boolgrow(case ~ X1 + X2 + X3 + X4 + X5, logic_study)
plot(fit, c("rule-1", "roc"))
boolgrow_report(fit, tempfile(fileext = ".html"))
}
