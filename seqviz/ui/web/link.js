// A link to a page. It stays the same element, or a reply that arrives during a click would undo it.
/** @import { Given, Written } from "./types.js" */
import { element } from "../../draw/player/dom.js";

/** @param {Given<{ path: string, query: string, label: string, changes: Written }>} given */
export function render({ data, parentElement }) {
  const link =
    parentElement.querySelector("a") ??
    parentElement.appendChild(element("a", { className: "seqviz-link" }));
  link.href = `./${data.path}?${data.query}`;
  link.dataset.path = data.path;
  link.dataset.changes = JSON.stringify(data.changes);
  if (link.textContent !== data.label) link.textContent = data.label;
}
