// Opens a part of the picture in place, as one of the scene's insets filled with that part's values.
/** @import { Inset, Page, Scene } from "./types.js" */
import { actionButton, button } from "./controls.js";
import { datum, element, one, setAttributes, shapes } from "./dom.js";
import { createTimeline, MOTION, wantsMotion } from "./timeline.js";

const THICKEST_PIPE = 17;

/** @type {(scene: Scene, key: string) => Inset | undefined} */
export const insetFor = (scene, key) => scene.insets.find((inset) => key in inset.values);

/**
 * @param {HTMLElement} box
 * @param {Inset} inset
 * @param {string} key
 * @param {{ isNarrow: boolean, close: string, from?: Element, change: Page["change"] }} options
 */
export function createInset(box, inset, key, { isNarrow, close, from, change }) {
  const values = Object.fromEntries(inset.names.map((name, n) => [name, inset.values[key][n]]));
  /** @type {(name: string) => number} */
  const number = (name) => +values[name].replace("−", "-");
  /** @type {(text: string) => string} */
  const filled = (text) =>
    text.replace(/\{(\w+)(\*?)\}/g, (_, name, brackets) =>
      brackets && number(name) < 0 ? `(${values[name]})` : values[name],
    );

  const { svg: markup, size } = isNarrow ? inset.narrow : inset.wide;
  box.innerHTML = `<div class="head"><b></b><span class="beats"></span>${button("close")}</div>
    <svg class="seqviz-scene" role="img" viewBox="0 0 ${size.join(" ")}" width="${size[0]}" height="${size[1]}">${markup}</svg>`;
  /** @type {SVGSVGElement} */
  const svg = one(box, "svg.seqviz-scene");
  const closer = one(box, "[data-action=close]");
  box.ariaLabel = svg.ariaLabel = one(box, "b").textContent = filled(inset.title);
  closer.ariaLabel = closer.title = close;
  const chips = inset.beats.map(([name], beat) => actionButton(name, { action: "beat", beat }));
  one(box, ".beats").append(...chips);
  for (const [textContent, changes] of inset.buttons)
    if (change) closer.before(element("button", { textContent, onclick: () => change(changes) }));

  for (const text of svg.querySelectorAll("text")) text.textContent = filled(text.textContent);
  const pipes = shapes(svg, "[data-pipe]").map((pipe) => ({
    pipe,
    value: number(datum(pipe, "pipe")),
  }));
  const fullest = Math.max(0.05, ...pipes.map(({ value }) => Math.abs(value)));
  for (const { pipe, value } of pipes) {
    setAttributes(pipe, { "stroke-width": 1 + (THICKEST_PIPE * Math.abs(value)) / fullest });
    pipe.classList.add(value < 0 ? "negative" : value > 0 ? "positive" : "empty");
  }
  for (const dial of svg.querySelectorAll("[data-valve]"))
    dial.setAttribute("stroke-dasharray", `${number(datum(dial, "valve"))} 1`);

  box.hidden = false;
  if (from && wantsMotion()) {
    const [small, large] = [from, box].map((part) => part.getBoundingClientRect());
    const shrunk = `translate(${small.x - large.x}px, ${small.y - large.y}px)
      scale(${small.width / large.width}, ${small.height / large.height})`;
    box.animate({ transform: [shrunk, "none"], opacity: [0.3, 1] }, { ...MOTION, duration: 380 });
  }

  const seek = createTimeline(svg);
  return {
    key,
    svg,
    beats: chips.length,
    /** Gives the beat's caption. @param {number} beat */
    show(beat) {
      seek(beat);
      for (const [n, chip] of chips.entries()) chip.ariaCurrent = n === beat ? "step" : null;
      return inset.beats[beat][1];
    },
  };
}
