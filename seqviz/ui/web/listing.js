// Code with a copy button. `data.html` is Pygments' output, in which all text is escaped.
export default function ({ data, parentElement }) {
  if (!parentElement.querySelector("section")) {
    const innerHTML = `<button type="button" class="copy"></button><pre tabindex="0"><code></code></pre>`;
    parentElement.append(element("section", { innerHTML }));
  }
  const [button, code] = parentElement.querySelectorAll("button, code");
  code.innerHTML = data.html;
  button.textContent = data.copy;
  button.onclick = async () => {
    if (!navigator.clipboard) return getSelection().selectAllChildren(code); // plain http
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = data.copied;
    setTimeout(() => (button.textContent = data.copy), 2000);
  };
}
