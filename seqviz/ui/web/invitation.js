// A button that leads to the text box, which on a phone lies in the closed drawer.
export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button") ?? parentElement.appendChild(element("button"));
  Object.assign(button, { className: "seqviz-invitation", textContent: data.label });
  button.onclick = () => {
    document.querySelector("[data-testid=stExpandSidebarButton]")?.click();
    document.querySelector("[data-testid=stSidebar] textarea")?.focus();
  };
}
