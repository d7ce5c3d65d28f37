import { element } from "../../draw/player/dom.js";

/**
 * Shows why input was turned down before it reached the server. No text takes that away again.
 * @type {(parent: ParentNode, text: string) => void}
 */
export function showRefusal(parent, text) {
  parent.querySelector(".seqviz-error")?.remove();
  const className = "seqviz-notice seqviz-error";
  if (text) parent.append(element("div", { className, role: "alert", textContent: text }));
}
