// A text box for the setting `data.name`. Its text comes from the address, never from a reply.
/** @import { Given } from "../types.js" */
/**
 * @typedef {object} Data
 * @property {string} name
 * @property {string} label
 * @property {string | null} placeholder
 * @property {number} height
 * @property {number} mostBytes
 * @property {string} tooLarge
 */
import { element, one } from "../../../draw/player/dom.js";
import { showRefusal } from "../refusal.js";
import { ownText } from "../storage.js";
import { watchAddress } from "../watching.js";

const latest = new WeakMap(); // each box's data

/** @type {(name: string, parent: ParentNode) => HTMLTextAreaElement} */
function createBox(name, parent) {
  const box = element("textarea", { id: `seqviz-${name}`, spellcheck: false, readOnly: true });
  box.setAttribute("autocapitalize", "off");
  let startsEntry = false;
  /** @type {(isComposing: boolean) => void} */
  const typed = (isComposing) => {
    window.seqvizAddress?.type(name, box.value.toWellFormed(), { startsEntry, isComposing });
    startsEntry = false;
    if (name === "seqs") ownText.set(box.value);
  };
  box.addEventListener("beforeinput", (event) => {
    const { mostBytes, tooLarge } = latest.get(box);
    const text = [
      box.value.slice(0, box.selectionStart),
      event.data ?? "",
      box.value.slice(box.selectionEnd),
    ];
    const isTooLarge = (event.data?.length ?? 0) > 1 && new Blob(text).size > mostBytes;
    showRefusal(parent, isTooLarge ? tooLarge : "");
    if (isTooLarge) return event.preventDefault();
    const replaces = box.selectionStart !== box.selectionEnd && !event.isComposing;
    startsEntry ||= replaces || event.inputType === "insertFromPaste";
  });
  box.addEventListener("input", (event) => typed(event.isComposing));
  box.addEventListener("compositionend", () => typed(false));
  box.addEventListener("blur", () => {
    startsEntry = true;
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
    event.preventDefault();
    window.seqvizAddress?.applyTyping();
  });
  return box;
}

/** @param {Given<Data>} given */
export function render({ data, parentElement }) {
  if (!parentElement.querySelector("textarea")) {
    const box = createBox(data.name, parentElement);
    parentElement.append(element("label", { htmlFor: box.id, className: "seqviz-label" }), box);
    box.className = "seqviz-field";
    watchAddress(box, (address) => {
      box.readOnly = false;
      const text = address.value(data.name) ?? "";
      // Assigning would move the caret, and end an input method's syllable.
      if (box.value.toWellFormed() !== text) box.value = text;
    });
  }
  /** @type {HTMLTextAreaElement} */
  const box = one(parentElement, "textarea");
  latest.set(box, data);
  one(parentElement, "label").textContent = data.label;
  box.placeholder = data.placeholder ?? "";
  box.style.height ||= `${data.height}px`;
}
