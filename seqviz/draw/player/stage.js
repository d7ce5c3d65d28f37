// Draws a scene at a step. It knows elements, spans of steps and layouts, and nothing of PyTorch.
/** @import { Layout, Pair, Room, Scene } from "./types.js" */
/** @typedef {SVGGraphicsElement} Part */
import { datum, numbers, one, setAttributes, shapes } from "./dom.js";
import { createTimeline, MOTION, wantsMotion } from "./timeline.js";

const MOST_FLIGHTS = 24;
// Below 1, a phone's labels would be too small to read; it scrolls instead.
const SCALES = { desk: [0.78, 1.45], phone: [1, 1.2], projector: [0.62, 3] };
// A new scale or size lays out every label again, so a scene with more keeps one of each.
const MOST_RESCALED = 160;
const MOST_ANIMATED = 5000; // elements; with more, every frame of a motion would be slow
const OUT_OF_SIGHT = [-1e5, 0];

/** @type {(svg: SVGSVGElement, name: string) => Map<string, Part[]>} */
function groupedBy(svg, name) {
  const groups = new Map();
  for (const part of shapes(svg, `[data-${name}]`)) {
    const key = datum(part, name);
    if (groups.has(key)) groups.get(key).push(part);
    else groups.set(key, [part]);
  }
  return groups;
}

/**
 * @param {HTMLElement} frame
 * @param {Scene} scene
 */
export function createStage(frame, scene) {
  frame.innerHTML = `<svg class="seqviz-scene" role="group">${scene.svg}</svg>`;
  /** @type {SVGSVGElement} */
  const svg = one(frame, "svg");
  svg.setAttribute("aria-label", scene.title);
  const blocks = shapes(svg, "[data-panel]");
  const cells = shapes(svg, "[data-key]");
  const byKey = groupedBy(svg, "key");
  const echoes = groupedBy(svg, "echo");
  const keepsScale = svg.querySelectorAll("text").length > MOST_RESCALED;
  const isAnimated = svg.querySelectorAll("*").length <= MOST_ANIMATED;
  svg.classList.toggle("large", keepsScale);
  const seek = createTimeline(svg);
  /** @type {Layout | undefined} */
  let layout;
  let left = 0; // centres the layout in a larger picture
  /** @type {Part[]} */
  let pointed = [];
  /** @type {Part | undefined} */
  let tabStop;
  /** @type {Animation[]} */
  let flights = [];

  /** @type {(cell: Part) => Pair | null | undefined} */
  const placeOf = (cell) => layout?.places[blocks.indexOf(cell.closest("[data-panel]") ?? svg)];
  /** @type {(cell: Part) => boolean} */
  const isDrawn = (cell) =>
    Boolean(placeOf(cell)) && !cell.closest(".gone, .future, .ahead, .unseen");

  // From the attributes, because asking the browser would force a layout.
  /** @type {(cell: Part | undefined) => Pair | null} */
  function position(cell) {
    const place = cell && placeOf(cell);
    if (!place) return null;
    const [x, y] = numbers(cell.firstElementChild, "x", "y");
    return [place[0] + x, place[1] + y];
  }

  /** @param {Part[]} arrivals */
  function fly(arrivals) {
    for (const [order, cell] of arrivals.slice(0, MOST_FLIGHTS).entries()) {
      const source = byKey
        .get(datum(cell, "key"))
        ?.find((other) => datum(other.closest("[data-panel]"), "panel") === cell.dataset.source);
      const [from, to] = [position(source), position(cell)];
      if (!from || !to) continue;
      const transform = [`translate(${from[0] - to[0]}px, ${from[1] - to[1]}px)`, "none"];
      const delay = order * Math.min(60, 300 / arrivals.length);
      flights.push(cell.animate({ transform }, { ...MOTION, delay }));
    }
  }

  // Brings into view what the step points at, or else what it adds.
  /** @type {(changed: ReturnType<typeof seek>["changed"]) => void} */
  function follow(changed) {
    /** @type {(parts: Part[]) => Part[]} */
    const shown = (parts) =>
      parts.filter((part) => placeOf(part) && !part.closest(".gone, .unseen"));
    /** @type {(selector: string) => Part | undefined} */
    const last = (selector) => shown(shapes(svg, selector)).at(-1);
    const added = changed
      .filter(({ name, on }) => name === "future" && !on)
      .map((span) => span.element);
    const part = last(".spot") ?? last(".focus") ?? last(".cell.lit") ?? shown(added)[0];
    if (!part) return;
    const [box, view] = [part, frame].map((element) => element.getBoundingClientRect());
    /** @type {(...edges: number[]) => number} */
    const offset = (low, high, start, end) =>
      low >= start && high <= end
        ? 0
        : high - Math.min(high - low, end - start) / 2 - (start + end) / 2;
    frame.scrollBy({
      left: offset(box.left, box.right, view.left, view.right),
      top: box.height > view.height ? 0 : offset(box.top, box.bottom, view.top, view.bottom),
    });
  }

  /** @type {(cell: Part | undefined) => void} */
  function setTabStop(cell) {
    if (cell === tabStop) return;
    const previous = tabStop;
    const hadFocus = previous?.matches(":focus");
    tabStop = cell;
    if (cell)
      setAttributes(cell, {
        tabindex: 0,
        role: "img",
        "aria-label": cell.textContent || cell.dataset.key,
      });
    if (hadFocus) cell?.focus();
    previous?.removeAttribute("tabindex");
  }

  /** @type {(room: Room) => Layout[]} */
  const layoutsFor = ({ screen }) => [
    ...new Set(scene.steps.map((step) => scene.layouts[step.layout[screen]])),
  ];

  /** @type {(layout: Layout, room: Room) => number} */
  function scaleFor(layout, room) {
    const [least, most] = SCALES[room.screen];
    // A tall picture takes more of the window before it shrinks.
    /** @type {(height: number) => number} */
    const byHeight = (height) =>
      Math.max(room.height / height, Math.min(1, (room.spare ?? 0) / height));
    /** @type {(layout: Layout) => number} */
    const fits = ({ size }) => Math.min(room.width / size[0], byHeight(size[1]), most);
    return Math.max(least, Math.min(...(keepsScale ? layoutsFor(room) : [layout]).map(fits)));
  }

  return {
    svg,
    /** @type {(key: string) => Part | undefined} */
    part: (key) => byKey.get(key)?.find(placeOf),

    /** @type {(key: string, cell?: Part) => Part | undefined} */
    focusable(key, cell = byKey.get(key)?.find(isDrawn)) {
      setTabStop(cell ?? tabStop);
      return tabStop;
    },

    // The frame keeps one height for the whole timeline, so that what is below it stays put.
    /** @type {(room: Room) => number} */
    heightFor: (room) =>
      Math.max(...layoutsFor(room).map((each) => each.size[1] * scaleFor(each, room))),

    /** @type {(index: number, layoutIndex: number, room: Room, moving: boolean) => void} */
    show(index, layoutIndex, room, moving) {
      for (const flight of flights) flight.cancel();
      flights = [];
      const next = scene.layouts[layoutIndex];
      const sizes = (keepsScale && room.screen !== "phone" ? layoutsFor(room) : [next]).map(
        (each) => each.size,
      );
      const size = [0, 1].map((axis) => Math.max(...sizes.map((each) => each[axis])));
      const scale = scaleFor(next, room);
      const [width, height] = size.map((side) => Math.floor(side * scale));
      const margin = width > room.width ? 0 : (size[0] - next.size[0]) / 2;
      if (layout !== next || margin !== left) {
        [layout, left] = [next, margin];
        // Moved away and not hidden: showing a block again would lay out all its labels.
        for (const [n, block] of blocks.entries()) {
          const [x, y] = layout.places[n] ?? OUT_OF_SIGHT;
          block.toggleAttribute("data-away", !layout.places[n]);
          block.ariaHidden = layout.places[n] ? null : "true";
          block.setAttribute("transform", `translate(${x + left} ${y})`);
        }
      }
      // Even an unchanged size would make the browser lay out every label again.
      const frameOf = { width, height, viewBox: `0 0 ${width / scale} ${height / scale}` };
      for (const [name, value] of Object.entries(frameOf))
        if (svg.getAttribute(name) !== String(value)) svg.setAttribute(name, String(value));

      const { changed, move } = seek(index);
      if (width > room.width || height > room.height) follow(changed);
      if (moving && isAnimated && wantsMotion()) {
        flights = move();
        const shown = changed.filter(({ name, on }) => !on && ["future", "gone"].includes(name));
        fly(shown.map((span) => span.element).filter((element) => element.dataset.source));
      }
      if (!tabStop || !isDrawn(tabStop)) setTabStop(cells.find(isDrawn));
    },

    /** @type {(cell: Part | undefined) => void} */
    point(cell) {
      for (const other of pointed) other.classList.remove("pointed");
      pointed = byKey.get(datum(cell, "key")) ?? [];
      // Cells with a detail of their own would drown the one pointed at.
      pointed = pointed.filter((other) => other === cell || !other.dataset.detail);
      pointed.push(...(echoes.get(datum(cell, "key")) ?? []));
      for (const other of pointed) other.classList.add("pointed");
    },

    /** @type {(cell: Part, offset: number) => void} */
    focusBeside(cell, offset) {
      const drawn = cells.filter(isDrawn);
      setTabStop(drawn.at((drawn.indexOf(cell) + offset) % drawn.length));
    },
  };
}
