// Lets the parts of a new scene move in from where the old scene had them.
/** @typedef {(key: string) => string} Rename */
import { datum, one, shapes } from "../../draw/player/dom.js";
import { MOTION } from "../../draw/player/timeline.js";

const MOST_MORPHED = 160; // with more, every frame of the motion would be slow
const MORPH = { ...MOTION, duration: 420 };
const FADED_IN = "[data-kind=wire], .wire, .feed, .spot";

/** Pixels of the screen to one unit of the picture. @type {(part: Node | null) => number} */
export const scaleOf = (part) =>
  (part instanceof SVGGraphicsElement && part.getScreenCTM()?.a) || 1;

/** @type {(svg: Element, selector: string) => SVGGraphicsElement[]} */
const drawnParts = (svg, selector) =>
  shapes(svg, selector).filter((part) => !part.closest(".gone, .unseen"));

// The parts in sight, each under a name that it has in the next scene too.
/**
 * @param {Element} svg
 * @param {Rename} rename
 */
function partsOf(svg, rename = (key) => key) {
  const all = drawnParts(svg, "[data-key], .handle");
  /** @type {Map<string, { part: SVGGraphicsElement, box: DOMRect }>} */
  const parts = new Map();
  for (const part of all.length > MOST_MORPHED ? [] : all) {
    const box = part.getBoundingClientRect();
    if (!box.width) continue;
    const key = rename(part.dataset.key ?? `${part.dataset.sequence},end`);
    let name = `${datum(part.closest("[data-panel]"), "panel")} ${key}`;
    while (parts.has(name)) name += "'";
    parts.set(name, { part, box });
  }
  return parts;
}

// Call it before the scene is replaced, and what it returns after. `rename` maps old keys to new.
/** @type {(frame: HTMLElement, rename?: Rename) => () => Animation[]} */
export function prepareMorph(frame, rename) {
  // From the frame's corner, since the page around it may shift.
  const corner = frame.getBoundingClientRect();
  const before = partsOf(one(frame, "svg"), rename);
  return function morph() {
    const svg = one(frame, "svg");
    const [now, parts] = [frame.getBoundingClientRect(), partsOf(svg)];
    /** @type {(part: Element) => Animation} */
    const fadeIn = (part) =>
      part.animate(
        [
          { opacity: 0, offset: 0 },
          { opacity: 0, offset: 0.4 },
        ],
        MORPH,
      );
    // Everything is measured before anything moves, so that the browser lays out once.
    const moves = [...parts].map(([name, { part, box }]) => {
      const old = before.get(name)?.box;
      if (!old) return () => fadeIn(part);
      const scale = scaleOf(part.parentNode);
      const x = (old.x - corner.x - box.x + now.x) / scale;
      const y = (old.y - corner.y - box.y + now.y) / scale;
      if (Math.abs(x) + Math.abs(y) + Math.abs(old.width - box.width) < 1) return null;
      const transform = [
        `translate(${x}px, ${y}px) scale(${old.width / box.width}, ${old.height / box.height})`,
        "none",
      ];
      return () => part.animate({ transform, transformBox: ["fill-box", "fill-box"] }, MORPH);
    });
    if (!before.size || !moves.some(Boolean)) return [];
    return [...moves.flatMap((move) => move?.() ?? []), ...drawnParts(svg, FADED_IN).map(fadeIn)];
  };
}
