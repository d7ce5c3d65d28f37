// Code with a copy button. `data.html` is Pygments' output, in which all text is escaped.
/** @import { Given } from "./types.js" */
import { all, element } from "../../draw/player/dom.js";
import { offerCopying } from "./copying.js";

/** @param {Given<{ html: string, copy: string, copied: string }>} given */
export function render({ data, parentElement }) {
  if (!parentElement.querySelector("section")) {
    const innerHTML = `<button type="button" class="copy"></button><pre tabindex="0"><code></code></pre>`;
    parentElement.append(element("section", { innerHTML }));
  }
  const [button, code] = all(parentElement, "button, code");
  code.innerHTML = data.html;
  offerCopying(button, code, data);
}
