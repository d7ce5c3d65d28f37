// Puts a drawing's elements into their state at a step: classes by span, and changing attributes.
import { datum, shapes } from "./dom.js";

/** @type {KeyframeAnimationOptions} */
export const MOTION = { duration: 620, easing: "cubic-bezier(.45, 0, .2, 1)", fill: "backwards" };
const MOST_MOVES = 90;
// An attribute's value as the CSS that animates it.
/** @type {Record<string, (value: string) => string>} */
const AS_CSS = {
  transform: (value) => value.replace(/([-\d.]+) ([-\d.]+)/, "$1px, $2px"),
  d: (value) => `path("${value}")`,
};

export const wantsMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

/** @param {SVGElement} root */
export function createTimeline(root) {
  const spans = shapes(root, "[data-when]").flatMap((element) =>
    datum(element, "when")
      .split(" ")
      .map((span) => {
        const [name, start, stop] = span.split(":");
        return { element, name, start: +start, stop: +stop, on: false };
      }),
  );
  const changes = shapes(root, "[data-changes]").map((element) => {
    /** @type {[string, [number, string][]]} */
    const [name, values] = JSON.parse(datum(element, "changes"));
    return { element, name, first: element.getAttribute(name) ?? "", values };
  });

  /**
   * Gives the spans that changed, and a function that shows the attributes' changes as motion.
   * @param {number} index
   */
  return function seek(index) {
    const changed = spans.filter((span) => span.on !== (span.start <= index && index < span.stop));
    for (const span of changed) span.on = !span.on;
    // Off before on: two spans of one element may share a class.
    for (const { element, name, on } of changed) if (!on) element.classList.remove(name);
    for (const { element, name, on } of changed) if (on) element.classList.add(name);

    /** @type {(() => Animation)[]} */
    const moves = [];
    for (const { element, name, first, values } of changes) {
      const from = element.getAttribute(name) ?? "";
      const to = values.findLast(([start]) => start <= index)?.[1] ?? first;
      if (from === to) continue;
      element.setAttribute(name, to);
      if (element.closest(".gone, .unseen")) continue;
      moves.push(() => element.animate({ [name]: [from, to].map(AS_CSS[name]) }, MOTION));
    }
    return { changed, move: () => (moves.length > MOST_MOVES ? [] : moves.map((move) => move())) };
  };
}
