# Simulated: see ?logic_study. R runs this once, when the package is built.
logic_study <- local({
  set.seed(2010, "Mersenne-Twister", "Inversion", "Rejection")
  rows <- 600
  study <- as.data.frame(matrix(stats::rbinom(rows * 20, 1, 0.5), rows, dimnames = list(NULL, paste0("X", 1:20))))
  study$age <- round(stats::runif(rows, 40, 80))
  study$sex <- factor(sample(c("female", "male"), rows, replace = TRUE))
  risk <- with(study, 2 * (X1 & (X2 | X3)) + 1.5 * (!X4 | X5) - 1.5 + 0.03 * (age - 60) + 0.4 * (sex == "male"))
  study$level <- round(3 + risk + stats::rnorm(rows), 2)
  study$case <- stats::rbinom(rows, 1, stats::plogis(1.3 * risk - 1))
  onset <- stats::rexp(rows, 0.1 * exp(risk))
  end <- stats::runif(rows, 2, 20)
  study$years <- ceiling(100 * pmin(onset, end)) / 100
  study$event <- as.integer(onset <= end)
  study
})
