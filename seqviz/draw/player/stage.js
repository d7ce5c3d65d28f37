// Draws a scene at a step. It knows elements, spans of steps and layouts, and nothing of PyTorch.

const FLIGHT = { duration: 620, easing: "cubic-bezier(.45, 0, .2, 1)", fill: "backwards" };
const MOST_FLIGHTS = 120;
const SCALES = { desk: [0.78, 1.45], phone: [0.75, 1.2], projector: [0.8, 3] };

function createStage(frame, scene) {
  frame.innerHTML = `<svg class="seqviz-scene" role="group">${scene.svg}</svg>`;
  const svg = frame.firstChild;
  svg.setAttribute("aria-label", scene.title);
  const blocks = [...svg.querySelectorAll("[data-panel]")];
  const cells = [...svg.querySelectorAll("[data-key]")];
  const byKey = new Map();
  for (const cell of cells) {
    if (!byKey.has(cell.dataset.key)) byKey.set(cell.dataset.key, []);
    byKey.get(cell.dataset.key).push(cell);
  }
  const spans = [...svg.querySelectorAll("[data-when]")].flatMap((element) =>
    element.dataset.when.split(" ").map((span) => {
      const [name, start, stop] = span.split(":");
      return { element, name, start: +start, stop: +stop, on: false };
    }),
  );
  let layout = null;
  let scale = 1;
  let pointed = [];
  let tabStop = null;
  let flights = [];

  const placeOf = (cell) => layout.places[blocks.indexOf(cell.closest("[data-panel]"))];
  const isDrawn = (cell) => placeOf(cell) && !cell.closest(".gone, .future");

  // From the attributes, because asking the browser would force a layout.
  function position(cell) {
    const [x, y] = placeOf(cell);
    const box = cell.firstChild;
    return [x + +box.getAttribute("x"), y + +box.getAttribute("y")];
  }

  function fly(arrivals) {
    for (const [order, cell] of arrivals.slice(0, MOST_FLIGHTS).entries()) {
      const source = byKey
        .get(cell.dataset.key)
        .find((other) => other.closest("[data-panel]").dataset.panel === cell.dataset.source);
      if (!source || !placeOf(source) || !placeOf(cell)) continue;
      const [[fromX, fromY], [x, y]] = [position(source), position(cell)];
      const transform = [`translate(${fromX - x}px, ${fromY - y}px)`, "none"];
      const delay = order * Math.min(60, 300 / arrivals.length);
      flights.push(cell.animate({ transform }, { ...FLIGHT, delay }));
    }
  }

  function scrollToAction(index) {
    const inView = ({ element }) => element.classList.contains("cell") && placeOf(element);
    const lit = spans.findLast((span) => span.name === "lit" && span.on && inView(span));
    const isNew = (span) => span.name === "future" && span.stop === index && inView(span);
    const cell = (lit ?? spans.find(isNew))?.element;
    if (!cell) return;
    const [x, y] = position(cell).map((value) => value * scale);
    if (x < frame.scrollLeft || x + 60 > frame.scrollLeft + frame.clientWidth)
      frame.scrollLeft = x - frame.clientWidth / 2;
    if (y < frame.scrollTop || y + 30 > frame.scrollTop + frame.clientHeight)
      frame.scrollTop = y - frame.clientHeight / 2;
  }

  function setTabStop(cell) {
    if (cell === tabStop) return;
    const previous = tabStop;
    const hadFocus = previous?.matches(":focus");
    tabStop = cell;
    cell?.setAttribute("tabindex", "0");
    cell?.setAttribute("role", "img");
    cell?.setAttribute("aria-label", cell.textContent || cell.dataset.key);
    if (hadFocus) cell?.focus();
    previous?.removeAttribute("tabindex");
  }

  function scaleFor({ size }, { screen, width, height }) {
    const [least, most] = SCALES[screen];
    return Math.max(least, Math.min(width / size[0], height / size[1], most));
  }

  return {
    svg,

    // The frame keeps one height for the whole timeline, so that the caption stays put.
    heightFor(room) {
      const used = new Set(scene.steps.map((step) => scene.layouts[step.layout[room.screen]]));
      return Math.max(...[...used].map((each) => each.size[1] * scaleFor(each, room)));
    },

    show(index, layoutIndex, room, moving) {
      for (const flight of flights) flight.cancel();
      flights = [];
      if (layout !== scene.layouts[layoutIndex]) {
        layout = scene.layouts[layoutIndex];
        svg.setAttribute("viewBox", `0 0 ${layout.size.join(" ")}`);
        blocks.forEach((block, n) => {
          block.classList.toggle("gone", !layout.places[n]);
          if (layout.places[n]) block.setAttribute("transform", `translate(${layout.places[n]})`);
        });
      }
      scale = scaleFor(layout, room);
      const [width, height] = layout.size.map((side) => Math.floor(side * scale));
      // Even an unchanged size would make the browser lay out every label again.
      for (const [name, value] of Object.entries({ width, height }))
        if (+svg.getAttribute(name) !== value) svg.setAttribute(name, value);

      const changed = spans.filter((span) => span.on !== (span.start <= index && index < span.stop));
      for (const span of changed) span.on = !span.on;
      // Off before on: two spans of one element may share a class.
      for (const { element, name, on } of changed) if (!on) element.classList.remove(name);
      for (const { element, name, on } of changed) if (on) element.classList.add(name);

      if (moving && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
        const shown = changed.filter(({ name, on }) => !on && ["future", "gone"].includes(name));
        fly(shown.map((span) => span.element).filter((element) => element.dataset.source));
      }
      if (width > room.width || height > room.height) scrollToAction(index);
      if (!tabStop || !isDrawn(tabStop)) setTabStop(cells.find(isDrawn));
    },

    point(cell) {
      for (const other of pointed) other.classList.remove("pointed");
      pointed = cell ? byKey.get(cell.dataset.key) : [];
      // Cells with a detail of their own would drown the one pointed at.
      pointed = pointed.filter((other) => other === cell || !other.dataset.detail);
      for (const other of pointed) other.classList.add("pointed");
    },

    focusBeside(cell, offset) {
      const drawn = cells.filter(isDrawn);
      setTabStop(drawn.at((drawn.indexOf(cell) + offset) % drawn.length));
    },
  };
}
