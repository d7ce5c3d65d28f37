// Lets the parts of a new scene move in from where the old scene had them.

const MOST_MORPHED = 160; // with more, every frame of the motion would be slow
const MORPH = { ...MOTION, duration: 420 };
const FADED_IN = "[data-kind=wire], .wire, .feed, .spot";

const drawnParts = (svg, selector) =>
  [...svg.querySelectorAll(selector)].filter((part) => !part.closest("[data-away], .gone, .unseen"));

// The parts in sight, each under a name that it has in the next scene too.
function partsOf(svg, rename = (key) => key) {
  const all = drawnParts(svg, "[data-key], .handle");
  const parts = new Map();
  for (const part of all.length > MOST_MORPHED ? [] : all) {
    const box = part.getBoundingClientRect();
    if (!box.width) continue;
    const key = rename(part.dataset.key ?? `${part.dataset.sequence},end`);
    let name = `${part.closest("[data-panel]").dataset.panel} ${key}`;
    while (parts.has(name)) name += "'";
    parts.set(name, { part, box });
  }
  return parts;
}

// Call it before the scene is replaced, and what it returns after. `rename` maps old keys to new.
function prepareMorph(frame, rename) {
  // From the frame's corner, since the page around it may shift.
  const corner = frame.getBoundingClientRect();
  const before = partsOf(frame.firstChild, rename);
  return function morph() {
    const svg = frame.firstChild;
    const [now, parts] = [frame.getBoundingClientRect(), partsOf(svg)];
    const fadeIn = (part) => part.animate([{ opacity: 0, offset: 0 }, { opacity: 0, offset: 0.4 }], MORPH);
    // Everything is measured before anything moves, so that the browser lays out once.
    const moves = [...parts].map(([name, { part, box }]) => {
      const old = before.get(name)?.box;
      if (!old) return () => fadeIn(part);
      const scale = part.parentNode.getScreenCTM().a;
      const x = (old.x - corner.x - box.x + now.x) / scale;
      const y = (old.y - corner.y - box.y + now.y) / scale;
      if (Math.abs(x) + Math.abs(y) + Math.abs(old.width - box.width) < 1) return null;
      const transform = [`translate(${x}px, ${y}px) scale(${old.width / box.width}, ${old.height / box.height})`, "none"];
      return () => part.animate({ transform, transformBox: ["fill-box", "fill-box"] }, MORPH);
    });
    if (!before.size || !moves.some(Boolean)) return [];
    return [...moves.filter(Boolean).map((move) => move()), ...drawnParts(svg, FADED_IN).map(fadeIn)];
  };
}
