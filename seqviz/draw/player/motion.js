// Lets the parts of a picture glide from where they stood, also when their drawing was swapped.
/** @import { Pair } from "./types.js" */
/** @typedef {SVGGraphicsElement} Part */
/** @typedef {{ scale: number, corner: Pair }} Frame Where the picture is, in the screen's pixels. */
import { datum, numbers, shapes } from "./dom.js";
import { MOTION } from "./timeline.js";

const MOST_GLIDES = 64; // with more, every frame of the motion would be slow
const MOVERS = "[data-lane], .cell[data-key]";
const UNDRAWN = ".gone, .future, .unseen";

/** @type {(part: Element) => string} */
const panelOf = (part) => datum(part.closest("[data-panel]"), "panel");
/** @type {(part: Element, panel?: string) => string} */
const nameOf = (part, panel = panelOf(part)) =>
  `${panel} ${datum(part, "key") || `lane ${datum(part, "lane")}`}`;

// From the attributes, because asking the browser would force a layout.
/** @type {(part: Element, frame: Frame) => Pair} */
function position(part, { scale, corner }) {
  let [x, y] = part.matches(".cell") ? numbers(part.firstElementChild, "x", "y") : [0, 0];
  for (
    let own = /** @type {Element | null} */ (part);
    own?.tagName === "g";
    own = own.parentElement
  ) {
    const [, across = 0, down = 0] = own.getAttribute("transform")?.match(/\((\S+) (\S+?)\)/) ?? [];
    [x, y] = [x + +across, y + +down];
  }
  return [corner[0] + x * scale, corner[1] + y * scale];
}

/**
 * Where each lane and each cell stands, by name, but for those that have only just `come`.
 * @type {(svg: Element, frame: Frame, come?: Part[]) => Map<string, Pair>}
 */
export function positions(svg, frame, come = []) {
  const drawn = shapes(svg, MOVERS).filter(
    (part) => !come.includes(part) && !part.closest(UNDRAWN),
  );
  return new Map(drawn.reverse().map((part) => [nameOf(part), position(part, frame)]));
}

/**
 * Each of `parts` comes from where its name stood `before`, or else from its source panel.
 * @type {(parts: Part[], before: Map<string, Pair>, frame: Frame) => Animation[]}
 */
export function glide(parts, before, frame) {
  /** @type {Map<Element | null, Pair>} */
  const offsets = new Map();
  const moves = parts.flatMap((part) => {
    const from = before.get(nameOf(part)) ?? before.get(nameOf(part, datum(part, "source")));
    if (!from || part.closest(UNDRAWN)) return [];
    const to = position(part, frame);
    offsets.set(part, [(from[0] - to[0]) / frame.scale, (from[1] - to[1]) / frame.scale]);
    const [x, y] = offsets.get(part) ?? [0, 0];
    // Its lane carries it part of the way.
    const carried = offsets.get(part.parentElement?.closest("[data-lane]") ?? null) ?? [0, 0];
    const [across, down] = [x - carried[0], y - carried[1]];
    return Math.abs(across) + Math.abs(down) < 2 ? [] : [{ part, across, down }];
  });
  return moves
    .filter(({ part }) => moves.length <= MOST_GLIDES || part.dataset.lane)
    .map(({ part, across, down }) =>
      part.animate({ translate: [`${across}px ${down}px`, "0 0"] }, MOTION),
    );
}

/** @type {(block: Element) => Part[]} */
export const moversIn = (block) => shapes(block, MOVERS);
