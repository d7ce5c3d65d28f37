// Which keys step, and Tab in the projector view.
import { all, isVisible } from "./dom.js";

/** @type {Record<string, number>} */
export const LEFT_RIGHT = { ArrowRight: 1, ArrowLeft: -1 };
/** @type {Record<string, number>} */
export const UP_DOWN = { ArrowDown: 1, ArrowUp: -1 };
// Outside the projector view, these scroll the page.
/** @type {Record<string, number>} */
const CLICKER = { ...UP_DOWN, PageDown: 1, PageUp: -1, " ": 1 };

/** @type {(event: KeyboardEvent, isProjected: boolean) => number | undefined} */
export function stepOffset({ key, shiftKey }, isProjected) {
  if (!isProjected) return LEFT_RIGHT[key];
  return key === " " && shiftKey ? -1 : (LEFT_RIGHT[key] ?? CLICKER[key]);
}

/** @type {(event: KeyboardEvent, player: HTMLElement) => void} */
export function keepTabInside(event, player) {
  const inOrder = all(player, "button, input, [tabindex='0']").filter(isVisible);
  if (event.shiftKey) inOrder.reverse();
  const focused = player.querySelector(":focus");
  if (focused && focused !== inOrder.at(-1)) return;
  event.preventDefault();
  inOrder[0].focus();
}
