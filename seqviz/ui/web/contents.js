// Real links, so that a new tab gets the input too. address.js takes a plain click on one.
export default function ({ data, parentElement }) {
  const nav = parentElement.querySelector("nav") ?? parentElement.appendChild(element("nav"));
  const drawn = JSON.stringify(data.sections);
  if (nav.dataset.drawn !== drawn) {
    nav.dataset.drawn = drawn;
    nav.replaceChildren();
    for (const [section, pages] of data.sections) {
      nav.append(element("p", { textContent: section }));
      for (const [path, name] of pages) nav.appendChild(element("a", { textContent: name })).dataset.path = path;
    }
  }
  for (const link of nav.querySelectorAll("a")) {
    link.href = `./${link.dataset.path}?${data.query}`;
    link.ariaCurrent = link.dataset.path === data.current ? "page" : null;
  }
}
