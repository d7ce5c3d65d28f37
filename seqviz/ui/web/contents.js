// Real links, so that a new tab gets the input too. A plain click switches page in this session.
export default function ({ data, parentElement, setTriggerValue }) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const nav = parentElement.querySelector("nav") ?? parentElement.appendChild(element("nav"));
  const drawn = JSON.stringify([data.sections, data.current]);
  if (nav.dataset.drawn !== drawn) {
    const focused = parentElement.activeElement?.dataset.page;
    nav.dataset.drawn = drawn;
    nav.replaceChildren();
    for (const [section, pages] of data.sections) {
      nav.append(element("p", { textContent: section }));
      for (const [page, name] of pages) {
        const link = nav.appendChild(element("a", { textContent: name, href: "#" }));
        link.dataset.page = page;
        if (page === data.current) link.ariaCurrent = "page";
        if (page === focused) link.focus();
      }
    }
  }
  for (const link of nav.querySelectorAll("a"))
    link.href = `./${link.dataset.page === data.home ? "" : link.dataset.page}?${data.query}`;
  nav.onclick = (event) => {
    const { page } = event.target.dataset;
    if (!page || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    setTriggerValue("chosen", page);
  };
}
