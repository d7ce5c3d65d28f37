// Draws a scene at a step. It knows elements, spans of steps and layouts, and nothing of PyTorch.
// Only the blocks of the step's layout are in the page; each is parsed when it is first needed.
/** @import { Layout, Picture, Room, Scene } from "./types.js" */
/** @import { Frame } from "./motion.js" */
/** @typedef {SVGGraphicsElement} Part */
/** @typedef {{ element: SVGElement, seek: ReturnType<typeof createTimeline> }} Block */
import { datum, one, setAttributes, shape, shapes } from "./dom.js";
import { glide, moversIn, positions } from "./motion.js";
import { createTimeline, wantsMotion } from "./timeline.js";

// A picture is drawn for a scale of 1, or 4/3 on a projector. A far larger one scrolls in its frame.
const SCALES = { desk: [0.9, 1.45], phone: [0.9, 1.3], projector: [0.9, 2.4] };
export const DRAWN = "drawn"; // the frame's event, once other blocks are in the page

/** @type {(room: Room) => "narrow" | "wide"} */
export const widthFor = ({ screen }) => (screen === "phone" ? "narrow" : "wide");

/** @type {(layout: Layout, room: Room) => number} */
function scaleFor({ size }, room) {
  const [least, most] = SCALES[room.screen];
  // Only a projector cannot grow.
  const byHeight = Math.max(room.height / size[1], room.screen === "projector" ? 0 : 1);
  return Math.max(least, Math.min(room.width / size[0], byHeight, most));
}

/**
 * @param {HTMLElement} frame
 * @param {Scene} scene
 */
export function createStage(frame, scene) {
  frame.innerHTML = `<svg class="seqviz-scene" role="group">${scene.patterns}</svg>`;
  /** @type {SVGSVGElement} */
  const svg = one(frame, "svg");
  svg.setAttribute("aria-label", scene.title);
  /** @type {Map<unknown, Block>} */
  const parsed = new Map();
  /** @type {Block[]} */
  let blocks = [];
  /** @type {Layout | undefined} */
  let layout;
  /** @type {Frame | undefined} */
  let placed;
  /** @type {Part[]} */
  let pointed = [];
  /** @type {Part | undefined} */
  let tabStop;
  /** @type {Animation[]} */
  let flights = [];

  /** @type {(cell: Part) => boolean} */
  const isDrawn = (cell) => cell.isConnected && !cell.closest(".gone, .future, .ahead, .unseen");
  /** @type {(name: string, key: string) => Part[]} */
  const having = (name, key) => (key ? shapes(svg, `[data-${name}="${CSS.escape(key)}"]`) : []);

  /** Until the drawing for this screen has come, the other one stands in. @param {Room} room */
  function layoutsFor(room) {
    const picture = scene.pictures[widthFor(room)] ?? Object.values(scene.pictures)[0];
    const chosen = picture.steps[room.screen] ?? Object.values(picture.steps)[0];
    return { picture, layouts: chosen.map((n) => picture.layouts[n]) };
  }

  /** @type {(drawing: Picture["blocks"][number]) => Block} */
  function blockOf(drawing) {
    const known = parsed.get(drawing);
    if (known) return known;
    const element = shape("g", { "data-panel": drawing[0] });
    element.innerHTML = drawing[1];
    const block = { element, seek: createTimeline(element) };
    parsed.set(drawing, block);
    return block;
  }

  /** Gives the blocks that were not in the page before. @type {(picture: Picture, next: Layout) => Block[]} */
  function arrange(picture, next) {
    const wanted = next.places.map(([n]) => blockOf(picture.blocks[n]));
    const arrived = wanted.filter((block) => !blocks.includes(block));
    for (const block of blocks) if (!wanted.includes(block)) block.element.remove();
    /** @type {Element | null} */
    let previous = svg.firstElementChild;
    for (const [n, block] of wanted.entries()) {
      block.element.setAttribute("transform", `translate(${next.places[n].slice(1).join(" ")})`);
      if (arrived.includes(block)) previous?.after(block.element);
      previous = block.element;
    }
    [layout, blocks] = [next, wanted];
    return arrived;
  }

  // Brings what the step points at into the view of a frame that scrolls.
  function follow() {
    const view = frame.getBoundingClientRect();
    const box = [".spot", ".focus", ".cell.lit", ".result"]
      .map((selector) => shapes(svg, selector).findLast(isDrawn)?.getBoundingClientRect())
      .find((each) => each && each.height <= view.height);
    if (!box) return;
    /** @type {(...edges: number[]) => number} */
    const offset = (low, high, start, end) =>
      low >= start && high <= end
        ? 0
        : high - Math.min(high - low, end - start) / 2 - (start + end) / 2;
    frame.scrollBy({
      left: offset(box.left, box.right, view.left, view.right),
      top: offset(box.top, box.bottom, view.top, view.bottom),
    });
  }

  /** @type {(cell: Part | undefined, hadFocus?: boolean) => void} */
  function setTabStop(cell, hadFocus = tabStop?.matches(":focus")) {
    if (cell === tabStop) return;
    const previous = tabStop;
    tabStop = cell;
    if (cell)
      setAttributes(cell, {
        tabindex: 0,
        role: cell.dataset.change ? "button" : "img",
        "aria-label": cell.textContent || cell.dataset.key,
      });
    if (hadFocus) cell?.focus({ preventScroll: true });
    previous?.removeAttribute("tabindex");
  }

  // The frame keeps one height for the whole timeline, so that what is below it stays put.
  /** @type {(room: Room) => number} */
  const heightFor = (room) =>
    Math.max(...layoutsFor(room).layouts.map((each) => each.size[1] * scaleFor(each, room)));

  /** Sizes the picture, which its frame centres. @type {(next: Layout, room: Room) => Frame} */
  function resize(next, room) {
    const scale = scaleFor(next, room);
    const [width, height] = next.size.map((side) => Math.floor(side * scale));
    // Even an unchanged size would make the browser lay out every label again.
    const sizes = { width, height, viewBox: `0 0 ${width / scale} ${height / scale}` };
    for (const [name, value] of Object.entries(sizes))
      if (svg.getAttribute(name) !== String(value)) svg.setAttribute(name, String(value));
    const tall = { phone: height, desk: heightFor(room), projector: room.height }[room.screen];
    return { scale, corner: [(room.width - width) / 2, (tall - height) / 2] };
  }

  return {
    svg,
    heightFor,
    /** @type {(key: string) => Part | undefined} */
    part: (key) => having("key", key)[0],

    /** @type {(key: string, cell?: Part) => Part | undefined} */
    focusable(key, cell = having("key", key).find(isDrawn)) {
      setTabStop(cell ?? tabStop);
      return tabStop;
    },

    /** @type {(index: number, room: Room, moving: boolean) => void} */
    show(index, room, moving) {
      for (const flight of flights) flight.cancel();
      const { picture, layouts } = layoutsFor(room);
      const [next, hadFocus] = [layouts[index], tabStop?.matches(":focus")];
      const [moves, isOther] = [moving && wantsMotion(), next !== layout];
      const before = moves && isOther && placed ? positions(svg, placed) : undefined;
      const arrived = isOther ? arrange(picture, next) : [];
      placed = resize(next, room);

      flights = [];
      const comers = arrived.flatMap((block) => (before ? moversIn(block.element) : []));
      for (const block of blocks) {
        const { changed, move } = block.seek(index);
        if (!moves || arrived.includes(block)) continue;
        flights.push(...move());
        const shown = changed.filter(({ name, on }) => !on && name === "future");
        comers.push(...shown.map((span) => span.element).filter((part) => part.dataset.source));
      }
      if (comers.length)
        flights.push(...glide(comers, before ?? positions(svg, placed, comers), placed));
      if (arrived.length) frame.dispatchEvent(new Event(DRAWN));
      if (placed.corner.some((margin) => margin < -1)) follow();
      if (!tabStop || !isDrawn(tabStop))
        setTabStop(shapes(svg, "[data-key]").find(isDrawn), hadFocus);
    },

    /** @type {(cell: Part | undefined) => void} */
    point(cell) {
      for (const other of pointed) other.classList.remove("pointed");
      // Cells with a detail of their own would drown the one pointed at.
      pointed = having("key", datum(cell, "key")).filter(
        (own) => own === cell || !own.dataset.detail,
      );
      pointed.push(...having("echo", datum(cell, "key")));
      for (const other of pointed) other.classList.add("pointed");
    },

    /** @type {(cell: Part, offset: number) => void} */
    focusBeside(cell, offset) {
      const drawn = shapes(svg, "[data-key]").filter(isDrawn);
      setTabStop(drawn.at((drawn.indexOf(cell) + offset) % drawn.length));
    },
  };
}
