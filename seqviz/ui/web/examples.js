// The menu of examples. Each is a name, the settings that it changes, and perhaps a page and a step.
/** @import { Given, Written } from "./types.js" */
/** @import { Address } from "./address.js" */
/**
 * @typedef {[name: string, changes: Written, path?: string | null, step?: string | null]} Example
 * @typedef {{ examples: Example[], fresh: Written, label: string, placeholder: string, own: string }} Data
 */
import { element } from "../../draw/player/dom.js";
import { ownText } from "./storage.js";
import { closeDrawer } from "./streamlit.js";
import { watchAddress } from "./watching.js";

const menus = new WeakMap();

/** @type {(menu: HTMLSelectElement, address: Address) => void} */
function draw(menu, address) {
  /** @type {Data} */
  const { examples, fresh, label, placeholder, own } = menus.get(menu);
  const text = address.value("upload") ? null : address.value("seqs");
  /** @type {(seqs: string) => boolean} */
  const isExample = (seqs) => examples.some(([, changes]) => changes.seqs === seqs);
  const kept = ownText.get();
  const offered = [...examples];
  if (kept !== null && kept !== text && !isExample(kept)) offered.push([own, { seqs: kept }]);

  const names = [placeholder, ...offered.map(([name]) => name)];
  if (menu.textContent !== names.join(""))
    menu.replaceChildren(...names.map((name) => new Option(name)));
  menu.options[0].disabled = true;
  const place = 1 + offered.findIndex(([, changes]) => changes.seqs === text);
  if (menu.selectedIndex !== place) menu.selectedIndex = place;
  menu.ariaLabel = label;
  menu.disabled = false;
  menu.onchange = () => {
    const typed = address.value("seqs") ?? "";
    if (!isExample(typed)) ownText.set(typed);
    const [, changes, path, step] = offered[menu.selectedIndex - 1];
    address.change(
      { ...fresh, ...(path && { tab: null }), ...changes },
      path ?? undefined,
      step ?? undefined,
    );
    closeDrawer();
  };
}

/** @param {Given<Data>} given */
export function render({ data, parentElement }) {
  const found = parentElement.querySelector("select");
  const menu =
    found ??
    parentElement.appendChild(element("select", { className: "seqviz-field", disabled: true }));
  menus.set(menu, data);
  if (!found) watchAddress(menu, (address) => draw(menu, address));
  else if (window.seqvizAddress) draw(menu, window.seqvizAddress);
}
