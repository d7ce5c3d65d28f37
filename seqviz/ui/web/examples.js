// The menu of examples. Each is a name, the settings that it changes, and perhaps a page and a step.

const menus = new WeakMap();

function draw(menu, address) {
  const { examples, fresh, label, placeholder, own } = menus.get(menu);
  const text = address.value("upload") ? null : address.value("seqs");
  const isExample = (seqs) => examples.some(([, changes]) => changes.seqs === seqs);
  const kept = ownText.get();
  const offered = [...examples];
  if (kept !== null && kept !== text && !isExample(kept)) offered.push([own, { seqs: kept }]);

  const names = [placeholder, ...offered.map(([name]) => name)];
  if (menu.textContent !== names.join("")) menu.replaceChildren(...names.map((name) => new Option(name)));
  menu.options[0].disabled = true;
  menu.selectedIndex = 1 + offered.findIndex(([, changes]) => changes.seqs === text);
  menu.ariaLabel = label;
  menu.disabled = false;
  menu.onchange = () => {
    if (!isExample(address.value("seqs"))) ownText.set(address.value("seqs"));
    const [, changes, path, step] = offered[menu.selectedIndex - 1];
    address.change({ ...fresh, ...(path && { tab: null }), ...changes }, path ?? undefined, step);
    closeDrawer();
  };
}

export default function ({ data, parentElement }) {
  const found = parentElement.querySelector("select");
  const menu = found ?? parentElement.appendChild(element("select", { className: "seqviz-field", disabled: true }));
  menus.set(menu, data);
  if (!found) watchAddress(menu, (address) => draw(menu, address));
  else if (window.seqvizAddress) draw(menu, window.seqvizAddress);
}
