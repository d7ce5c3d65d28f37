// Lets the parts that a scene marks with `data-answer` be clicked. answer.js holds the answer.

function createPicks(root, player) {
  const frame = root.querySelector(".stage");
  const parts = () => [...frame.querySelectorAll("[data-answer]")].filter((part) => !part.closest("[data-away]"));
  let pressedKey = null; // of the part that keeps the keyboard's focus in the next picture

  function fill(slot, number) {
    if (slot.textContent === number) return;
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => +slot.firstChild.getAttribute(name));
    slot.classList.remove("wrong");
    slot.replaceChildren(slot.firstChild, shape("text", { x: x + width / 2, y: y + height / 2 + 5 }, number));
  }

  function mark() {
    if (!frame.isConnected) return removeEventListener("seqviz-answer", mark);
    const form = window.seqvizAnswer?.isConnected() ? window.seqvizAnswer : null;
    frame.closest(".player").classList.toggle("answering", Boolean(form));
    if (!form) return;
    const picked = form.picked();
    for (const part of parts()) {
      part.classList.toggle("picked", picked.includes(part.dataset.answer));
      part.role = "button";
      part.ariaLabel = part.textContent || part.dataset.answer;
      part.ariaPressed = form.takesSeveral() ? picked.includes(part.dataset.answer) : null;
    }
    for (const slot of frame.querySelectorAll("[data-slot]")) fill(slot, picked[slot.dataset.slot] ?? "");
  }

  const partOf = (event) => event.target.closest("[data-answer]");
  const pick = (part) => window.seqvizAnswer?.pick(part.dataset.answer);

  frame.addEventListener("click", (event) => partOf(event) && pick(partOf(event)));
  frame.addEventListener("focusin", (event) => partOf(event)?.setAttribute("role", "button"));
  frame.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [part, all] = [partOf(event), parts()];
    // In the projector view, Space and ← → step.
    const isFree = all.length && !frame.closest(".projector");
    if (part && (event.key === "Enter" || (event.key === " " && isFree))) {
      pressedKey = part.dataset.key;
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
    pressedKey = null;
    mark();
  }).observe(frame, { childList: true });
  addEventListener("seqviz-answer", mark);
}
