// Saves what the stage shows as a file that other programs can open.
import { element, numbers, setAttributes, shape } from "./dom.js";

const MARGIN = 8;
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "opacity",
  "font-size",
  "font-weight",
  "text-anchor",
];

/** @type {(part: Element) => boolean} */
function isInSight(part) {
  const style = getComputedStyle(part);
  if (style.display === "none" && part.tagName !== "defs") return false;
  return style.visibility !== "hidden" && !part.matches(".gone, .added");
}

// Slide programs know neither CSS variables nor color-mix(), so each element gets plain values.
/** @type {(part: Element) => SVGElement} */
function flattened(part) {
  const style = getComputedStyle(part);
  const copy = /** @type {SVGElement} */ (part.cloneNode(!part.firstElementChild));
  for (const name of copy.getAttributeNames())
    if (/^(data-|aria-|class|role|tabindex)/.test(name)) copy.removeAttribute(name);
  if (part.matches("rect, text, tspan, path, circle"))
    for (const name of PAINT) copy.setAttribute(name, portable(style.getPropertyValue(name)));
  else if (style.opacity !== "1") copy.setAttribute("opacity", style.opacity);
  copy.append(...[...part.children].filter(isInSight).map(flattened));
  // The file cannot use the page's font, and a wider one would overrun its cells and the edge.
  if (part instanceof SVGTextElement && copy.textContent) {
    copy.setAttribute("textLength", widthInSight(part).toFixed(1));
    copy.setAttribute("lengthAdjust", "spacingAndGlyphs");
    if (style.whiteSpace === "pre") copy.style.whiteSpace = "pre";
  }
  return copy;
}

/** @type {(text: SVGTextElement) => number} */
function widthInSight(text) {
  if (!text.firstElementChild) return text.getComputedTextLength();
  const parts = [...text.querySelectorAll("tspan")].filter(
    (part) => part.textContent && isInSight(part),
  );
  return parts.reduce(
    (sum, part) => sum + part.getComputedTextLength() + numbers(part, "dx")[0],
    0,
  );
}

/** @type {(value: string) => string} */
function portable(value) {
  const mixed = value.match(/^color\(srgb (\S+) (\S+) ([^\s)]+)/);
  if (mixed) return `rgb(${mixed.slice(1).map((channel) => Math.round(+channel * 255))})`;
  return value.replaceAll('"', "");
}

/** @type {(svg: SVGSVGElement, paper: string) => Blob} */
export function svgFile(svg, paper) {
  const copy = flattened(svg);
  const box = svg.viewBox.baseVal;
  const frame = {
    x: -MARGIN,
    y: -MARGIN,
    width: box.width + 2 * MARGIN,
    height: box.height + 2 * MARGIN,
  };
  const scale = numbers(svg, "width")[0] / box.width;
  setAttributes(copy, {
    width: Math.round(frame.width * scale),
    height: Math.round(frame.height * scale),
    viewBox: Object.values(frame).join(" "),
  });
  copy.prepend(shape("rect", { ...frame, fill: portable(paper) }));
  copy.setAttribute("font-family", "Helvetica, Arial, Liberation Sans, sans-serif");
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

/** @type {(svg: SVGSVGElement, paper: string) => Promise<Blob | null>} */
export async function pngFile(svg, paper) {
  const image = new Image();
  image.src = URL.createObjectURL(svgFile(svg, paper));
  await image.decode();
  const canvas = document.createElement("canvas");
  const scale = Math.min(2560 / image.width, 8000 / image.height);
  canvas.width = image.width * scale;
  canvas.height = image.height * scale;
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** @type {(blob: Blob, name: string) => void} */
export function saveFile(blob, name) {
  const anchor = element("a", { download: name });
  anchor.href = URL.createObjectURL(blob);
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 10_000);
}
