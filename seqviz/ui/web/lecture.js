// Leads the projector view on to the next stop of a lesson plan (ui/lecture.py), or back.
/** @import { Written } from "./types.js" */
/** @typedef {Partial<Record<"next" | "previous", { path: string, changes: Written }>>} Neighbours */
import { FIRST_STEP, LAST_STEP } from "../../draw/player/view.js";
import { ADDRESS_CHANGED } from "./watching.js";

const BETWEEN_STOPS = "data-between-stops";

/** @type {(neighbours: Neighbours, offset: number) => void} */
export function runOn(neighbours, offset) {
  const stop = neighbours[offset > 0 ? "next" : "previous"];
  const [address, page] = [window.seqvizAddress, document.documentElement];
  if (!stop || !address || page.hasAttribute(BETWEEN_STOPS)) return;
  address.change({ tab: null, ...stop.changes }, stop.path, offset > 0 ? FIRST_STEP : LAST_STEP);
  page.setAttribute(BETWEEN_STOPS, "");
  const arrive = () => {
    if (!address.isDrawn()) return;
    page.removeAttribute(BETWEEN_STOPS);
    removeEventListener(ADDRESS_CHANGED, arrive);
  };
  addEventListener(ADDRESS_CHANGED, arrive);
  arrive();
}
