# Prints the CPU seconds of LogicReg's default run on a study that families.py wrote.
# Usage: Rscript families.R FILE logistic|cox
suppressMessages(library(LogicReg))
arguments <- commandArgs(TRUE)
study <- read.csv(arguments[1])
predictors <- as.matrix(study[startsWith(names(study), "x")])
model <- if (arguments[2] == "cox") list(resp = study$z, cens = study$y, type = 4) else
  list(resp = study$y, sep = as.matrix(study["z"]), type = 3)
timing <- system.time(capture.output(
  fit <- do.call(logreg, c(model, list(bin = predictors, select = 1, ntrees = 2, nleaves = 4, seed = 1)))
))
cat(timing[["user.self"]] + timing[["sys.self"]])
