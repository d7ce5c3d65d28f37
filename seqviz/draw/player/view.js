// The step and the view, as parameters of an address.
/** @import { View } from "./types.js" */

// Names that every scene answers to.
export const FIRST_STEP = "_first";
export const LAST_STEP = "_last";

/** @type {(parameters: string) => View} */
export function viewIn(parameters) {
  const given = new URLSearchParams(parameters);
  return {
    step: given.get("step"),
    projector: given.get("view") === "projector",
    hide: given.get("hide") === "1",
  };
}

/** @type {(parameters: string, view: View) => URLSearchParams} */
export function withView(parameters, { step, projector, hide }) {
  const result = new URLSearchParams(parameters);
  const wanted = { step, view: projector && "projector", hide: hide && "1" };
  for (const [name, value] of Object.entries(wanted)) {
    result.delete(name);
    if (value) result.append(name, value);
  }
  return result;
}
