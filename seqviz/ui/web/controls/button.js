// A button that changes settings, and perhaps the page.
/** @import { Given, Written } from "../types.js" */
import { element } from "../../../draw/player/dom.js";
import { withAddress } from "../watching.js";

/** @param {Given<{ label: string, changes: Written, path?: string, isPrimary: boolean }>} given */
export function render({ data, parentElement }) {
  const button =
    parentElement.querySelector("button") ?? parentElement.appendChild(element("button"));
  button.className = data.isPrimary ? "seqviz-button seqviz-primary" : "seqviz-button";
  if (button.textContent !== data.label) button.textContent = data.label;
  button.onclick = () => withAddress((address) => address.change(data.changes, data.path));
}
