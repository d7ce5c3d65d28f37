/** @import { Bound } from "../types.js" */
import { element } from "../../../draw/player/dom.js";
import { control } from "./control.js";

export const render = control("toggle", (holder, label, set) => {
  const box = element("input", { type: "checkbox", role: "switch" });
  holder.appendChild(element("label")).append(box, label);

  /** @type {(data: Bound & { off: string, on: string }, value: string | null) => void} */
  const show = ({ off, on }, value) => {
    box.checked = value === on;
    box.onchange = () => set(box.checked ? on : off);
  };
  return show;
});
