// Lets the parts that a scene marks with `data-answer` be clicked. answer.js holds the answer.
/** @import { Player } from "../../draw/player/player.js" */
import { datum, numbers, one, shape, shapes, within } from "../../draw/player/dom.js";
import { LEFT_RIGHT } from "../../draw/player/keys.js";

/** @type {(root: ShadowRoot, player: Player) => void} */
export function createPicks(root, player) {
  const frame = one(root, ".stage");
  const parts = () => shapes(frame, "[data-answer]");
  let pressedKey = ""; // of the part that keeps the keyboard's focus in the next picture

  /** @type {(slot: Element, number: string) => void} */
  function fill(slot, number) {
    if (slot.textContent === number) return;
    const [box] = slot.children;
    const [x, y, width, height] = numbers(box, "x", "y", "width", "height");
    slot.classList.remove("wrong");
    slot.replaceChildren(box, shape("text", { x: x + width / 2, y: y + height / 2 + 5 }, number));
  }

  function mark() {
    if (!frame.isConnected) return removeEventListener("seqviz-answer", mark);
    const form = window.seqvizAnswer?.isConnected() ? window.seqvizAnswer : null;
    one(root, ".player").classList.toggle("answering", Boolean(form));
    if (!form) return;
    const picked = form.picked();
    for (const part of parts()) {
      part.classList.toggle("picked", picked.includes(datum(part, "answer")));
      part.role = "button";
      part.ariaLabel = part.textContent || datum(part, "answer");
      part.ariaPressed = form.takesSeveral()
        ? String(picked.includes(datum(part, "answer")))
        : null;
    }
    for (const slot of frame.querySelectorAll("[data-slot]"))
      fill(slot, picked[Number(datum(slot, "slot"))] ?? "");
  }

  /** @type {(event: Event) => SVGGraphicsElement | undefined} */
  const partOf = (event) => within(event, "[data-answer]");
  /** @type {(part: Element | undefined) => void} */
  const pick = (part) => part && window.seqvizAnswer?.pick(datum(part, "answer"));

  frame.addEventListener("click", (event) => pick(partOf(event)));
  frame.addEventListener("focusin", (event) => partOf(event)?.setAttribute("role", "button"));
  frame.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [part, all] = [partOf(event), parts()];
    // In the projector view, Space and ← → step.
    const isFree = all.length && !frame.closest(".projector");
    if (part && (event.key === "Enter" || (event.key === " " && isFree))) {
      pressedKey = datum(part, "key");
      pick(part);
    } else if (isFree && LEFT_RIGHT[event.key]) {
      player.focus(all.at(part ? (all.indexOf(part) + LEFT_RIGHT[event.key]) % all.length : 0));
    } else {
      return;
    }
    event.preventDefault();
  });

  new MutationObserver(() => {
    const part = parts().find((each) => each.dataset.key === pressedKey);
    if (part && document.activeElement === document.body) player.focus(part);
    pressedKey = "";
    mark();
  }).observe(frame, { childList: true });
  addEventListener("seqviz-answer", mark);
}
