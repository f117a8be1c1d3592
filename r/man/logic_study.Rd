\name{logic_study}
\alias{logic_study}
\docType{data}
\title{A simulated study with two planted rules}
\description{
600 simulated people with three responses, all of which follow

\code{risk = 2 * (X1 & (X2 | X3)) + 1.5 * (!X4 | X5) - 1.5 + 0.03 * (age - 60) + 0.4 * (sex == "male")}
}
\usage{logic_study}
\format{
A data frame with 26 columns.
\tabular{ll}{
\code{X1}, \dots, \code{X20} \tab independent 0/1 predictors.\cr
\code{age}, \code{sex} \tab covariates.\cr
\code{level} \tab \code{3 + risk}, plus standard normal noise.\cr
\code{case} \tab 0 or 1, with log odds \code{1.3 * risk - 1}.\cr
\code{years}, \code{event} \tab a censored time with hazard \code{0.1 * exp(risk)}, and whether it ended in the event.
}
}
\keyword{datasets}
