# Makes one call of the R package on a data frame, and prints its best time. run.py runs it.
library(boolgrow)

arguments <- commandArgs(trailingOnly = TRUE)
saved <- sub("csv$", "rds", arguments[1])
if (!file.exists(saved)) {
  # read.csv() takes minutes on the wide table. Its first row shows which columns hold labels.
  first <- lapply(0:1, function(skip) scan(arguments[1], "", sep = ",", skip = skip, nlines = 1, quiet = TRUE))
  what <- stats::setNames(ifelse(grepl("^[A-Za-z]", first[[2]]), list(""), list(0)), first[[1]])
  columns <- scan(arguments[1], what, sep = ",", skip = 1, quiet = TRUE)
  saveRDS(list2DF(rapply(columns, factor, "character", how = "replace")), saved, compress = FALSE)
  rm(columns)
}
data <- readRDS(saved)
if (arguments[2] != "-") model <- read_boolgrow(arguments[2])
if (grepl("survival::", arguments[3])) invisible(loadNamespace("survival"))

call <- str2lang(arguments[3])
times <- numeric()
while (length(times) < 20 && sum(times) < 1) {
  start <- Sys.time()
  suppressMessages(eval(call))
  times <- c(times, difftime(Sys.time(), start, units = "secs"))
}
cat(min(times))
