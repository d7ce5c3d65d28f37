// A row of buttons of which one is chosen: segments, or tabs.
/** @import { Bound } from "../types.js" */
/** @typedef {{ options: [key: string, html: string][], areTabs: boolean }} Choices */
import { all, element } from "../../../draw/player/dom.js";
import { control, fill, labelWith } from "./control.js";

export const render = control("segments", (holder, label, set) => {
  const group = element("div");
  holder.append(label, group);
  labelWith(label, group);

  group.onkeydown = (event) => {
    const buttons = all(group, "button");
    const at = buttons.findIndex((button) => button.matches(":focus"));
    const wanted = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (wanted === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const button = buttons.at(wanted % buttons.length);
    button?.focus();
    button?.click();
  };

  /** @type {(data: Bound & Choices, value: string | null) => void} */
  const show = ({ options, shown, areTabs }, value) => {
    group.setAttribute("role", areTabs ? "tablist" : "radiogroup");
    fill(group, options, () => options.map(([, innerHTML]) => element("button", { innerHTML })));
    const chosen = options.some(([key]) => key === value) ? value : shown;
    for (const [n, button] of all(group, "button").entries()) {
      const [key] = options[n];
      button.setAttribute("role", areTabs ? "tab" : "radio");
      button.setAttribute(areTabs ? "aria-selected" : "aria-checked", String(key === chosen));
      button.tabIndex = key === chosen ? 0 : -1;
      button.onclick = () => key !== chosen && set(key);
    }
  };
  return show;
});
