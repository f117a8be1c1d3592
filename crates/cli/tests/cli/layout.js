// Lists what is wrong with the layout of a report, in the page's title.
const errors = [];
const overlap = (a, b) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
const figures = [...document.querySelectorAll("figure svg")];
for (const svg of figures) {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  texts.forEach(([label, box], index) => {
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) {
      errors.push(`${label} is cut off`);
    }
    for (const [otherLabel, otherBox] of texts.slice(0, index)) {
      if (overlap(box, otherBox)) errors.push(`${label} overlaps ${otherLabel}`);
    }
  });
  const saved = decodeURIComponent(svg.parentNode.querySelector("a").href.split(",")[1]);
  if (new DOMParser().parseFromString(saved, "image/svg+xml").querySelector("parsererror")) errors.push("an SVG file is malformed");
}
for (const box of [document.documentElement, ...document.querySelectorAll(".table, pre")]) {
  if (box.scrollWidth > box.clientWidth) errors.push(`${box.tagName} is too wide`);
}
if (document.querySelectorAll("script, img, b").length !== 1) errors.push("a name became markup");
errors.push(...performance.getEntriesByType("resource").map((request) => `${request.name} was requested`));
document.title = errors.length || !figures.length ? `errors: ${errors.join("; ")}` : "ok";
