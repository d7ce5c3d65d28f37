// Which keys step, and Tab in the projector view.

const LEFT_RIGHT = { ArrowRight: 1, ArrowLeft: -1 };
const UP_DOWN = { ArrowDown: 1, ArrowUp: -1 };
// Outside the projector view, these scroll the page.
const CLICKER = { ...UP_DOWN, PageDown: 1, PageUp: -1, " ": 1 };

function stepOffset({ key, shiftKey }, isProjected) {
  if (!isProjected) return LEFT_RIGHT[key];
  return key === " " && shiftKey ? -1 : (LEFT_RIGHT[key] ?? CLICKER[key]);
}

function keepTabInside(event, player) {
  const inOrder = [...player.querySelectorAll("button, input, [tabindex='0']")].filter((element) =>
    element.checkVisibility({ visibilityProperty: true }),
  );
  if (event.shiftKey) inOrder.reverse();
  const focused = player.querySelector(":focus");
  if (focused && focused !== inOrder.at(-1)) return;
  event.preventDefault();
  inOrder[0].focus();
}
