// Saves what the stage shows as a file that other programs can open.

const MARGIN = 8;
const PAINT = [
  "fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray",
  "stroke-linecap", "stroke-linejoin", "opacity", "font-size", "font-weight", "text-anchor",
];

function isInSight(element, style = getComputedStyle(element)) {
  if (style.display === "none" && element.tagName !== "defs") return false;
  return style.visibility !== "hidden" && !element.matches("[data-away], .gone, .added");
}

// Slide programs know neither CSS variables nor color-mix(), so each element gets plain values.
function flattened(element) {
  const style = getComputedStyle(element);
  if (!isInSight(element, style)) return null;
  const copy = element.cloneNode(!element.firstElementChild);
  for (const name of copy.getAttributeNames())
    if (/^(data-|aria-|class|role|tabindex)/.test(name)) copy.removeAttribute(name);
  if (element.matches("rect, text, tspan, path, circle"))
    for (const name of PAINT) copy.setAttribute(name, portable(style.getPropertyValue(name)));
  else if (style.opacity !== "1") copy.setAttribute("opacity", style.opacity);
  copy.append(...[...element.children].map(flattened).filter(Boolean));
  // The file cannot use the page's font, and a wider one would overrun its cells and the edge.
  if (element.tagName === "text" && copy.textContent) {
    copy.setAttribute("textLength", widthInSight(element).toFixed(1));
    copy.setAttribute("lengthAdjust", "spacingAndGlyphs");
    if (style.whiteSpace === "pre") copy.style.whiteSpace = "pre";
  }
  return copy;
}

function widthInSight(text) {
  if (!text.firstElementChild) return text.getComputedTextLength();
  const parts = [...text.children].filter((part) => part.textContent && isInSight(part));
  return parts.reduce((sum, part) => sum + part.getComputedTextLength() + +part.getAttribute("dx"), 0);
}

function portable(value) {
  const mixed = value.match(/^color\(srgb (\S+) (\S+) ([^\s)]+)/);
  if (mixed) return `rgb(${mixed.slice(1).map((channel) => Math.round(channel * 255))})`;
  return value.replaceAll('"', "");
}

function svgFile(svg, paper) {
  const copy = flattened(svg);
  const background = document.createElementNS(svg.namespaceURI, "rect");
  const box = svg.viewBox.baseVal;
  const frame = { x: -MARGIN, y: -MARGIN, width: box.width + 2 * MARGIN, height: box.height + 2 * MARGIN };
  const scale = svg.getAttribute("width") / box.width;
  for (const [name, value] of Object.entries(frame)) background.setAttribute(name, value);
  for (const side of ["width", "height"]) copy.setAttribute(side, Math.round(frame[side] * scale));
  copy.setAttribute("viewBox", Object.values(frame).join(" "));
  background.setAttribute("fill", portable(paper));
  copy.prepend(background);
  copy.setAttribute("font-family", "Helvetica, Arial, Liberation Sans, sans-serif");
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

async function pngFile(svg, paper) {
  const image = new Image();
  image.src = URL.createObjectURL(svgFile(svg, paper));
  await image.decode();
  const canvas = document.createElement("canvas");
  const scale = Math.min(2560 / image.width, 8000 / image.height);
  canvas.width = image.width * scale;
  canvas.height = image.height * scale;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function saveFile(blob, name) {
  const anchor = Object.assign(document.createElement("a"), { download: name });
  anchor.href = URL.createObjectURL(blob);
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 10_000);
}
