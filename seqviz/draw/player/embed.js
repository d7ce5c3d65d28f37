// Plays a scene in a page that is not ours, such as a notebook's.
/** @import { Page, Scene } from "./types.js" */
import { all, element } from "./dom.js";
import { createPlayer } from "./player.js";

/** @type {(selector: string, style: string, scene: Scene, page: Page) => void} */
export function embed(selector, style, scene, page) {
  // A notebook can show one output twice.
  for (const host of all(document, selector).filter((each) => !each.shadowRoot)) {
    const root = host.attachShadow({ mode: "open" });
    root.append(element("style", { textContent: style }));
    createPlayer(root).show(scene, page);
  }
}
