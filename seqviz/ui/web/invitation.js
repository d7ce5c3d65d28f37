// A button that leads to the text box, which on a phone lies in the closed drawer.
/** @import { Given } from "./types.js" */
import { element } from "../../draw/player/dom.js";
import { streamlitPart } from "./streamlit.js";

/** @param {Given<{ label: string }>} given */
export function render({ data, parentElement }) {
  const button =
    parentElement.querySelector("button") ?? parentElement.appendChild(element("button"));
  Object.assign(button, { className: "seqviz-invitation", textContent: data.label });
  button.onclick = () => {
    streamlitPart("sidebarOpener")?.click();
    streamlitPart("sidebar")?.querySelector("textarea")?.focus();
  };
}
