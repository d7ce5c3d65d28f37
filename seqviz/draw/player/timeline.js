// Puts a drawing's elements into their state at a step: classes by span, and changing attributes.

const MOTION = { duration: 620, easing: "cubic-bezier(.45, 0, .2, 1)", fill: "backwards" };
const MOST_MOVES = 90;
// An attribute's value as the CSS that animates it.
const AS_CSS = {
  transform: (value) => value.replace(/([-\d.]+) ([-\d.]+)/, "$1px, $2px"),
  d: (value) => `path("${value}")`,
};

const wantsMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

function createTimeline(root) {
  const spans = [...root.querySelectorAll("[data-when]")].flatMap((element) =>
    element.dataset.when.split(" ").map((span) => {
      const [name, start, stop] = span.split(":");
      return { element, name, start: +start, stop: +stop, on: false };
    }),
  );
  const changes = [...root.querySelectorAll("[data-changes]")].map((element) => {
    const [name, values] = JSON.parse(element.dataset.changes);
    return { element, name, values: [[0, element.getAttribute(name)], ...values] };
  });

  // Gives the spans that changed, and a function that shows the attributes' changes as motion.
  return function seek(index) {
    const changed = spans.filter((span) => span.on !== (span.start <= index && index < span.stop));
    for (const span of changed) span.on = !span.on;
    // Off before on: two spans of one element may share a class.
    for (const { element, name, on } of changed) if (!on) element.classList.remove(name);
    for (const { element, name, on } of changed) if (on) element.classList.add(name);

    const moves = [];
    for (const { element, name, values } of changes) {
      const [from, [, to]] = [element.getAttribute(name), values.findLast(([start]) => start <= index)];
      if (from === to) continue;
      element.setAttribute(name, to);
      if (element.closest(".gone, .unseen")) continue;
      moves.push(() => element.animate({ [name]: [from, to].map(AS_CSS[name]) }, MOTION));
    }
    return { changed, move: () => (moves.length > MOST_MOVES ? [] : moves.map((move) => move())) };
  };
}
