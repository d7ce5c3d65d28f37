// Put before each component's own code.

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Calls `listener(address)` now and after each change, for as long as `node` is on the page.
// The address (address.js) arrives at the end of the first run.
function watchAddress(node, listener) {
  const call = () => {
    if (!node.isConnected) removeEventListener("seqviz-address", call);
    else if (window.seqvizAddress) listener(window.seqvizAddress);
  };
  addEventListener("seqviz-address", call);
  call();
}

// On a phone, Streamlit's sidebar is a drawer that covers the page.
function closeDrawer() {
  if (matchMedia("(max-width: 767.98px)").matches)
    document.querySelector("[data-collapsed=false] [data-testid=stSidebarCollapseButton] button")?.click();
}

// The visitor's own sequences, kept in this tab while they look at an example.
const ownText = {
  get: () => sessionStorage.getItem("seqviz-own-text"),
  set(text) {
    if (text.trim() && text.length <= 1_000_000) sessionStorage.setItem("seqviz-own-text", text);
  },
};

// Shows why input was turned down before it reached the server; no text takes that away again.
function showRefusal(parent, text) {
  parent.querySelector(".seqviz-error")?.remove();
  if (text) parent.append(element("div", { className: "seqviz-notice seqviz-error", role: "alert", textContent: text }));
}

