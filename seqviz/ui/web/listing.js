// Code with a copy button. `data.html` is Pygments' output, in which all text is escaped.
export default function ({ data, parentElement }) {
  const box = parentElement.querySelector("section") ?? parentElement.appendChild(document.createElement("section"));
  box.innerHTML = `<button type="button"></button><pre tabindex="0"><code>${data.html}</code></pre>`;
  const [button, code] = box.querySelectorAll("button, code");
  button.textContent = data.copy;
  button.onclick = async () => {
    if (!navigator.clipboard) return getSelection().selectAllChildren(code); // plain http
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = data.copied;
    setTimeout(() => (button.textContent = data.copy), 2000);
  };
}
