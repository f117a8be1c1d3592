# The figures of a report, on any graphics device.
#
# The library draws them as SVG with four elements, one to a line, so that every interface shows the same.

plot.boolgrow <- function(x, which = NULL, data = NULL, ask = grDevices::dev.interactive(TRUE), ...) {
  plot_page(create_report_page(x, data), which, ask)
}

plot.boolgrow_result <- function(x, which = NULL, ask = grDevices::dev.interactive(TRUE), ...) {
  plot_page(x$page, which, ask)
}

plot_page <- function(page, which, ask) {
  figures <- stats::setNames(as.character(page$figures), as.character(page$names))
  valid_choices <- if (is.numeric(which)) seq_along(figures) else names(figures)
  if (!all(which %in% valid_choices)) signal_error("`which` must select from these figures: ", toString(names(figures)))
  if (!is.null(which)) figures <- figures[which]
  if (ask && length(figures) > prod(graphics::par("mfrow"))) {
    previous_ask <- grDevices::devAskNewPage(TRUE)
    on.exit(grDevices::devAskNewPage(previous_ask))
  }
  for (figure in figures) draw_svg(figure)
  invisible(figures)
}

draw_svg <- function(svg) {
  elements <- regmatches(svg, gregexpr("<g |</g>|<(svg|rect|circle|path|text) [^>]*>[^<\n]*", svg, perl = TRUE))[[1]]
  size <- as.numeric(parse_svg_attributes(elements[1])[c("width", "height")])
  previous_parameters <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(previous_parameters))
  graphics::plot.new()
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush(), add = TRUE)
  # A pixel is a point, unless the figure would not fit. Devices round type to whole points, which must fit too.
  available_size <- 72 * graphics::par("pin")
  scale <- min(available_size / size, 1.25)
  if (scale > 1 / 3) scale <- floor(12 * scale) / 12
  margin <- (available_size / scale - size) / 2
  graphics::plot.window(c(-margin[1], size[1] + margin[1]), c(size[2] + margin[2], -margin[2]), xaxs = "i", yaxs = "i")
  font <- 1
  for (element in elements[-1]) {
    if (element %in% c("<g ", "</g>")) font <- 3 - font else draw_element(element, scale, font)
  }
}

parse_svg_attributes <- function(element) {
  parts <- strsplit(sub(">.*", "", element), "\"", fixed = TRUE)[[1]]
  values <- 2 * seq_len(length(parts) %/% 2)
  stats::setNames(parts[values], sub(".* (.*)=$", "\\1", parts[values - 1]))
}

draw_element <- function(element, scale, font) {
  attributes <- parse_svg_attributes(element)
  get_number <- function(name, default = 0) if (is.na(attributes[name])) default else as.numeric(attributes[[name]])
  get_colour <- function(name) {
    if (attributes[name] %in% c(NA, "none")) return(NA)
    hex <- sub("^#(.)(.)(.)$", "#\\1\\1\\2\\2\\3\\3", attributes[[name]])
    grDevices::adjustcolor(hex, get_number(paste0(name, "-opacity"), 1))
  }
  line_width <- get_number("stroke-width", 1) * scale * 96 / 72
  draw_rounded_rectangle <- function(x, y, width, height, radius) {
    angle <- pi / 2 * (rep(0:3, each = 7) + (0:6) / 6)
    radius <- min(radius, width / 2, height / 2)
    graphics::polygon(x + radius * (1 + cos(angle)) + rep(c(1, 0, 0, 1), each = 7) * (width - 2 * radius),
                      y + radius * (1 + sin(angle)) + rep(c(1, 1, 0, 0), each = 7) * (height - 2 * radius),
                      col = get_colour("fill"), border = get_colour("stroke"), lwd = line_width)
  }
  radius <- get_number("r")
  switch(sub("^<([a-z]+).*", "\\1", element),
    rect = draw_rounded_rectangle(get_number("x"), get_number("y"), get_number("width"), get_number("height"), get_number("rx")),
    circle = draw_rounded_rectangle(get_number("cx") - radius, get_number("cy") - radius, 2 * radius, 2 * radius, radius),
    path = graphics::lines(parse_svg_path(attributes[["d"]]), col = get_colour("stroke"), lwd = line_width,
                           lty = if (is.na(attributes["stroke-dasharray"])) "solid" else "dashed"),
    text = graphics::text(get_number("x"), get_number("y"), parse_svg_text(element), col = get_colour("fill"), family = "mono",
                          font = font, cex = 12 * scale / graphics::par("ps") / graphics::par("cex"),
                          adj = c(c(start = 0, middle = 0.5, end = 1)[[attributes[["text-anchor"]]]], 0))
  )
}

# The points of straight lines, or along one cubic curve.
parse_svg_path <- function(path_data) {
  points <- matrix(as.numeric(strsplit(substring(path_data, 2), "[ LC]")[[1]]), ncol = 2, byrow = TRUE)
  if (!grepl("C", path_data, fixed = TRUE)) return(points)
  outer(seq(0, 1, length.out = 20), 0:3, function(position, point) stats::dbinom(point, 3, position)) %*% points
}

parse_svg_text <- function(element) {
  text <- sub("^[^>]*>", "", element)
  escapes <- gregexpr("&#[0-9]+;", text)
  codes <- as.integer(gsub("[&#;]", "", regmatches(text, escapes)[[1]]))
  regmatches(text, escapes) <- list(intToUtf8(codes, multiple = TRUE))
  text
}
