// Says why the uploader turns a file down, which it shows only by an icon. The server never sees it.
/** @import { Given } from "./types.js" */
import { within } from "../../draw/player/dom.js";
import { showRefusal } from "./refusal.js";

/** @param {Given<{ megabytes: number, text: string }>} given */
export function render({ data, parentElement, setStateValue }) {
  /** @type {(event: Event) => void} */
  const check = (event) => {
    if (!within(event, ".st-key-uploader")) return;
    /** @type {HTMLInputElement | undefined} */
    const input = within(event, "input");
    const source = event instanceof DragEvent ? event.dataTransfer : input;
    const file = source?.files?.[0];
    const isTooLarge = file && file.size > data.megabytes * 1e6;
    showRefusal(parentElement, isTooLarge ? `${file.name}: ${data.text}` : "");
    if (isTooLarge) setStateValue("refused", Date.now()); // the error of an earlier file must go
  };
  const listening = new AbortController();
  for (const type of ["change", "drop"])
    addEventListener(type, check, { capture: true, signal: listening.signal });
  return () => listening.abort();
}
