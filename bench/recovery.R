# Fits LogicReg's default run to a file that recovery.py wrote, and prints the fit's CPU seconds and
# then each tree, one to a line. Usage: Rscript recovery.R FILE binary|linear TREES LEAVES
suppressMessages(library(LogicReg))
arguments <- commandArgs(TRUE)
study <- as.matrix(read.csv(arguments[1], colClasses = "numeric"))
trees <- min(as.integer(arguments[3]), 5)
leaves <- as.integer(arguments[4])

# LogicReg keeps a tree as a heap: 1 is and, 2 is or, 3 is a leaf, and 0 is nothing.
format_tree <- function(heap, node = 1) {
  format_gate <- function(gate) sprintf("(%s %s %s)", format_tree(heap, 2 * node), gate, format_tree(heap, 2 * node + 1))
  switch(heap$conc[node] + 1, "", format_gate("&"), format_gate("|"), sprintf("%sx%d", strrep("!", heap$neg[node]), heap$knot[node]))
}

timing <- system.time(capture.output(
  fit <- logreg(study[, "y"], study[, colnames(study) != "y"], type = if (arguments[2] == "linear") 2 else 3,
                select = 1, ntrees = trees, nleaves = leaves, seed = 1,
                tree.control = logreg.tree.control(treesize = if (leaves > 4 * trees) 16 else 8))
))
writeLines(c(timing[["user.self"]] + timing[["sys.self"]], vapply(fit$model$trees, function(tree) format_tree(tree$trees), "")))
