// What every control of a setting shares. They are not Streamlit's widgets, whose values would
// travel beside the address, in no order with it, and be dropped when the page changes.
/** @import { Bound, Given } from "../types.js" */
import { element } from "../../../draw/player/dom.js";
import { watchAddress, withAddress } from "../watching.js";

/**
 * Makes a component. `create` fills `holder` once, and gives the function that shows a value.
 * @template {Bound & { path?: string, step?: string }} Data
 * @param {string} kind
 * @param {(holder: HTMLElement, label: HTMLElement, set: (value: string | null) => void) =>
 *   (data: Data, value: string | null) => void} create
 * @returns {(given: Given<Data>) => void}
 */
export function control(kind, create) {
  /** @type {WeakMap<Node, (data: Data) => void>} */
  const updates = new WeakMap();

  /** @type {(parent: ParentNode, data: Data) => void} */
  function mount(parent, data) {
    const holder = parent.appendChild(element("div", { className: `seqviz-${kind}` }));
    const label = element("span", { className: "seqviz-label", id: `seqviz-${Math.random()}` });
    const show = create(holder, label, (value) => {
      const { name, path, step } = data;
      withAddress((address) => address.change({ [name]: value }, path, step));
    });
    // The address is ahead of a page that is still being drawn.
    function draw() {
      const value = window.seqvizAddress ? window.seqvizAddress.value(data.name) : data.value;
      if (label.innerHTML !== data.label) label.innerHTML = data.label;
      label.hidden = !data.isLabelled;
      show(data, value === data.value ? data.shown : value);
    }
    updates.set(parent, (next) => {
      data = next;
      draw();
    });
    watchAddress(holder, draw);
  }

  return ({ data, parentElement }) => {
    if (!updates.has(parentElement)) mount(parentElement, data);
    updates.get(parentElement)?.(data);
  };
}

/**
 * Replaces children only if `content` is new: one that is replaced while pressed loses its click.
 * @type {(parent: HTMLElement, content: unknown, make: () => Node[]) => void}
 */
export function fill(parent, content, make) {
  const drawn = JSON.stringify(content);
  if (filled.get(parent) !== drawn) parent.replaceChildren(...make());
  filled.set(parent, drawn);
}

/** @type {WeakMap<HTMLElement, string>} */
const filled = new WeakMap();

/** @type {(label: HTMLElement, ...named: HTMLElement[]) => void} */
export function labelWith(label, ...named) {
  for (const each of named) each.setAttribute("aria-labelledby", label.id);
}
