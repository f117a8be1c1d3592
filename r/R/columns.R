# R's vectors as the library takes them: numbers, or factors whose labels it then types.

# The labels of the columns named in `text` stay labels, whatever they look like.
encode_columns <- function(columns, text = NULL) {
  if (!length(columns)) return(list())
  names <- names(columns) <- to_utf8(names(columns), "a column's name")
  encoded_indices <- which(!vapply(columns, is.numeric, NA) | vapply(columns, is.object, NA))
  columns[encoded_indices] <- Map(encode_column, columns[encoded_indices], names[encoded_indices], names[encoded_indices] %in% text)
  columns
}

encode_column <- function(column, name, as_text) {
  if (inherits(column, c("Date", "POSIXt"))) column <- format(column)
  if (is.factor(column)) {
    levels <- levels(column)
    codes <- as.integer(column)
    # A factor of numbers is unordered, but one of 0 and 1 is a Boolean column.
    as_text <- as_text || !all(suppressWarnings(as.numeric(levels)) %in% c(NA, 0, 1)) ||
      any(levels %in% 0:1) && length(levels) > 2
  } else if (is.character(column)) {
    levels <- unique(column)
    codes <- match(column, levels)
  } else if (is.logical(column)) {
    levels <- c("FALSE", "TRUE")
    codes <- as.integer(column) + 1L
  } else if (typeof(column) %in% c("double", "integer")) {
    return(as.double(column))
  } else {
    signal_error("column `", name, "` is of type ", typeof(column), "; give numbers, logicals, text or a factor")
  }
  levels <- to_utf8(as.character(levels), paste0("column `", name, "`"))
  structure(codes, levels = replace(levels, is.na(levels), ""), as_text = if (as_text) TRUE)
}

# The positive class of a factor: its second level, if its levels are not in the default order.
get_positive_level <- function(response) {
  if (!is.factor(response)) return(NULL)
  levels <- levels(droplevels(response, exclude = NA))
  if (length(levels) == 2 && is.unsorted(levels) && anyNA(suppressWarnings(as.numeric(levels)))) levels[2]
}
