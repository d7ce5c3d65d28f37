// Real links, so that a new tab gets the input too. address.js takes a plain click on one.
/** @import { Given } from "./types.js" */
/**
 * @typedef {object} Data
 * @property {[key: string, tag: string, name: string][]} languages The other ones.
 * @property {[name: string, pages: [path: string, name: string][]][]} sections
 * @property {string} current
 * @property {string} query
 */
import { element } from "../../draw/player/dom.js";
import { closeDrawer } from "./streamlit.js";
import { withAddress } from "./watching.js";

/** @param {Given<Data>} given */
export function render({ data, parentElement }) {
  // One button that changes its name, so that it keeps the focus.
  const [[key, lang, textContent]] = data.languages;
  const other =
    parentElement.querySelector("button") ?? parentElement.appendChild(element("button"));
  Object.assign(other, {
    lang,
    textContent,
    onclick: () => withAddress((address) => address.change({ lang: key })),
  });
  const nav = parentElement.querySelector("nav") ?? parentElement.appendChild(element("nav"));
  const drawn = JSON.stringify(data.sections);
  if (nav.dataset.drawn !== drawn) {
    nav.dataset.drawn = drawn;
    nav.replaceChildren();
    let number = 0;
    for (const [section, pages] of data.sections) {
      const list = element("ol", { start: number + 1 });
      for (const [path, name] of pages) {
        const link = list
          .appendChild(element("li"))
          .appendChild(element("a", { textContent: name, onclick: closeDrawer }));
        Object.assign(link.dataset, { path, number: ++number });
      }
      nav.appendChild(element("section")).append(element("p", { textContent: section }), list);
    }
  }
  for (const link of nav.querySelectorAll("a")) {
    link.href = `./${link.dataset.path}?${data.query}`;
    link.ariaCurrent = link.dataset.path === data.current ? "page" : null;
  }
}
