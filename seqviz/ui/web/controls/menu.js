/** @import { Bound } from "../types.js" */
import { element } from "../../../draw/player/dom.js";
import { control, fill, labelWith } from "./control.js";

export const render = control("menu", (holder, label, set) => {
  const menu = element("select", { className: "seqviz-field" });
  holder.append(label, menu);
  labelWith(label, menu);

  /** @type {(data: Bound & { options: [string | null, string][] }, value: string | null) => void} */
  const show = ({ options, shown }, value) => {
    fill(menu, options, () => options.map(([, name]) => new Option(name)));
    const places = [value, shown].map((wanted) => options.findIndex(([key]) => key === wanted));
    const place = places.find((each) => each >= 0) ?? 0;
    // Assigning would move the mark of a menu that is open.
    if (menu.selectedIndex !== place) menu.selectedIndex = place;
    menu.onchange = () => set(options[menu.selectedIndex][0]);
  };
  return show;
});
