// Finding and making elements.

/**
 * An element that must be there.
 * @template {Element} [T=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {T}
 */
export function one(parent, selector) {
  const found = parent.querySelector(selector);
  if (!found) throw new Error(`Nothing matches ${selector}`);
  return /** @type {T} */ (found);
}

/** @type {(parent: ParentNode, selector: string) => HTMLElement[]} */
export const all = (parent, selector) => Array.from(parent.querySelectorAll(selector));

/** @type {(parent: ParentNode, selector: string) => SVGGraphicsElement[]} */
export const shapes = (parent, selector) => Array.from(parent.querySelectorAll(selector));

/**
 * The event's target or the nearest element around it that matches, across shadow roots.
 * @template {Element} [T=HTMLElement]
 * @param {Event} event
 * @param {string} selector
 * @returns {T | undefined}
 */
export function within(event, selector) {
  const found = event
    .composedPath()
    .find((node) => node instanceof Element && node.matches(selector));
  return /** @type {T | undefined} */ (found);
}

/** The value of `data-<name>`. @type {(part: Element | null | undefined, name: string) => string} */
export const datum = (part, name) => part?.getAttribute(`data-${name}`) ?? "";

/** @type {(part: Element | null, ...names: string[]) => number[]} */
export const numbers = (part, ...names) => names.map((name) => Number(part?.getAttribute(name)));

/** @type {(part: Element) => boolean} */
export const isVisible = (part) =>
  part.getClientRects().length > 0 && getComputedStyle(part).visibility === "visible";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** @type {(part: Element, attributes: Record<string, unknown>) => void} */
export function setAttributes(part, attributes) {
  for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, String(value));
}

/** @type {(tag: string, attributes: Record<string, unknown>, ...children: (Node | string)[]) => SVGElement} */
export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(node, attributes);
  node.append(...children);
  return node;
}
