/** @import { Bound } from "../types.js" */
/**
 * @typedef {object} Limits
 * @property {number} low
 * @property {number} high
 * @property {boolean} isWhole
 * @property {boolean} isInline
 * @property {string} wanted What to say of any other number.
 * @property {[placeholder: string, value: string | null] | null} empty If it may be cleared.
 */
import { element, setAttributes } from "../../../draw/player/dom.js";
import { showRefusal } from "../refusal.js";
import { control, labelWith } from "./control.js";

export const render = control("number", (holder, label, set) => {
  const box = element("input", { type: "number" });
  // For a pointer. The keyboard has ↑ and ↓.
  const [less, more] = ["−", "+"].map((textContent) =>
    element("button", { textContent, type: "button", tabIndex: -1, ariaHidden: "true" }),
  );
  const field = element("div", { className: "seqviz-field" });
  field.append(box, less, more);
  holder.append(label, field);
  labelWith(label, box);
  /** @type {string | undefined} */
  let written;

  /** @param {string} text */
  function refuse(text) {
    box.ariaInvalid = text ? "true" : null;
    showRefusal(field, text);
  }

  /** @type {(data: Bound & Limits, value: string | null) => void} */
  const show = ({ low, high, isWhole, isInline, wanted, empty }, value) => {
    holder.classList.toggle("inline", isInline);
    setAttributes(box, { min: low, max: high, step: isWhole ? 1 : "any" });
    box.placeholder = empty?.[0] ?? "";
    const text = value && Number.isFinite(Number(value)) ? value : "";
    // A reply leaves alone what is being typed.
    if (text !== written) {
      box.value = written = text;
      refuse("");
    }

    function commit() {
      refuse(box.validity.valid ? "" : wanted);
      if (!box.validity.valid) return;
      if (box.value) set(String(box.valueAsNumber));
      else if (empty) set(empty[1]);
      else box.value = text;
    }

    /** @param {number} offset */
    function step(offset) {
      const from = Number(box.value || box.placeholder);
      box.valueAsNumber = Number.isNaN(from)
        ? Math.max(low, Math.min(0, high))
        : Math.max(low, Math.min(from + offset, high));
      commit();
    }

    box.onchange = commit;
    less.onclick = () => step(-1);
    more.onclick = () => step(1);
  };
  return show;
});
