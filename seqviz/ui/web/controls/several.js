// Any of some names, in the order picked: a button for each one taken, and a menu of the rest.
/** @import { Bound } from "../types.js" */
/** @typedef {{ names: string[], empty: [string, string | null], add: string, remove: string }} Names */
import { element } from "../../../draw/player/dom.js";
import { control, fill, labelWith } from "./control.js";

export const render = control("several", (holder, label, set) => {
  const [field, taken] = [element("div", { className: "seqviz-field" }), element("span")];
  const menu = element("select");
  field.append(taken, menu);
  holder.append(label, field);
  labelWith(label, menu);

  /** @type {(data: Bound & Names, value: string | null) => void} */
  const show = ({ names, empty, add, remove }, value) => {
    const picked = (value?.split("\t") ?? []).filter((name) => names.includes(name));
    const rest = names.filter((name) => !picked.includes(name));
    /** @param {string[]} wanted */
    const pick = (wanted) => set(wanted.join("\t") || empty[1]);

    /** @param {string} name */
    function chip(name) {
      function onclick() {
        menu.focus();
        pick(picked.filter((each) => each !== name));
      }
      return element("button", { textContent: name, ariaLabel: `${remove}: ${name}`, onclick });
    }

    const offered = [picked.length ? add : empty[0], ...rest];
    fill(taken, [picked, remove], () => picked.map(chip));
    fill(menu, offered, () => offered.map((name) => new Option(name)));
    menu.onchange = () => menu.selectedIndex && pick([...picked, offered[menu.selectedIndex]]);
  };
  return show;
});
