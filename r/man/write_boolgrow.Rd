\name{write_boolgrow}
\alias{write_boolgrow}
\alias{read_boolgrow}
\alias{boolgrow_export}
\title{Model files and exported code}
\description{
A model file is the JSON that the \command{boolgrow} command and the Python package read and write.
\code{boolgrow_export} gives a model as code that predicts without boolgrow, missing values included.
}
\usage{
write_boolgrow(object, file)
read_boolgrow(file)
boolgrow_export(object, as = c("dnf", "sql", "python", "r", "dot"))
}
\arguments{
\item{object}{a model from \code{\link{boolgrow}} or \code{\link{boolgrow_poly}}.}
\item{file}{a path.}
\item{as}{each rule as an or of ands, a query of a table called \code{data}, a function in Python or in base
  \R, or a graph for Graphviz.}
}
\details{
A model file holds no rows and no \R code. If the formula had a term such as \code{log(dose)}, the file and
the exports read a column of that very name. \code{\link{saveRDS}} keeps the formula too.
}
\value{\code{read_boolgrow} gives a model, \code{write_boolgrow} its \code{file}, invisibly, and \code{boolgrow_export} one string.}
\examples{
fit <- boolgrow(case ~ X1 + X2 + X3 + X4 + X5, logic_study)
file <- write_boolgrow(fit, tempfile(fileext = ".json"))
coef(read_boolgrow(file))
cat(boolgrow_export(fit, "dnf"))
}
