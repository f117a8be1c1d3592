# The package and the command write the same bytes. r/tools/check sets BOOLGROW_COMMAND.
source("support/helpers.R")

command <- Sys.getenv("BOOLGROW_COMMAND")
if (!nzchar(command)) {
  message("Skipped: BOOLGROW_COMMAND does not name the boolgrow command")
  quit()
}

set.seed(1)
study <- study[c(1:6, 21:26)]
study$X2 <- study$X2 == 1
study$X3 <- factor(study$X3, labels = c("no", "yes"))
study$X4 <- ifelse(study$X4 == 1, sample(c("AG", "GG"), 600, replace = TRUE), "AA")
study$times <- sample(1:2, 600, replace = TRUE)
for (name in c("X1", "X2", "X3", "X4", "age", "case")) study[[name]][sample(600, 8)] <- NA
table <- tempfile(fileext = ".csv")
file <- tempfile()

assert_matches_command <- function(fit, columns, arguments) {
  write.csv(study[c(1:8, match(columns, names(study)))], table, row.names = FALSE)
  stopifnot(system2(command, c(arguments, table, "--quiet --seed", fit$seed, "--out", file), stdout = FALSE) == 0)
  stopifnot(identical(readLines(file), readLines(write_boolgrow(fit, tempfile()))))
  predicted <- read.csv(text = system2(command, c("predict --quiet", file, table), stdout = TRUE))
  assert_equal(suppressMessages(predict(read_boolgrow(file), study)), predicted[[ncol(predicted)]])
}

assert_matches_command(boolgrow(case ~ ., study[c(1:8, 10)], seed = 0), "case", "fit --target case")
assert_matches_command(boolgrow(case ~ ., study[c(1:8, 10, 13)], adjust = ~ age + sex, weights = times, holdout = 0.3),
        c("case", "times"), "fit --target case --adjust age,sex --weights times --holdout 0.3")
assert_matches_command(boolgrow(level ~ ., study[1:9], bags = 3), "level", "fit --target level --bags 3")
assert_matches_command(boolgrow_poly(level ~ ., study[1:9], method = "ivakhnenko"), "level", "poly --target level --method ivakhnenko")
if (require(survival)) {
  study$event <- study$event + 1
  assert_matches_command(boolgrow(Surv(years, event) ~ ., study[c(1:8, 11, 12)]), c("years", "event"), "fit --target event --time years")
}
