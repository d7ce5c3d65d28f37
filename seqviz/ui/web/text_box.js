// A text box for the setting `data.name`. Its text comes from the address, never from a reply.

function createBox(name) {
  const box = element("textarea", { id: `seqviz-${name}`, spellcheck: false, readOnly: true });
  box.setAttribute("autocapitalize", "off");
  let startsEntry = false;
  const typed = (isComposing) => {
    window.seqvizAddress.type(name, box.value.toWellFormed(), { startsEntry, isComposing });
    startsEntry = false;
    if (name === "seqs") ownText.set(box.value);
  };
  box.addEventListener("beforeinput", (event) => {
    const replaces = box.selectionStart !== box.selectionEnd && !event.isComposing;
    startsEntry ||= replaces || event.inputType === "insertFromPaste";
  });
  box.addEventListener("input", (event) => typed(event.isComposing));
  box.addEventListener("compositionend", () => typed(false));
  box.addEventListener("blur", () => (startsEntry = true));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
    event.preventDefault();
    window.seqvizAddress?.applyTyping();
  });
  return box;
}

export default function ({ data, parentElement }) {
  if (!parentElement.querySelector("textarea")) {
    const box = createBox(data.name);
    parentElement.append(element("label", { htmlFor: box.id, className: "seqviz-label" }), box);
    box.className = "seqviz-field";
    watchAddress(box, (address) => {
      box.readOnly = false;
      // Assigning would move the caret, and end an input method's syllable.
      if (box.value.toWellFormed() !== address.value(data.name)) box.value = address.value(data.name);
    });
  }
  const [label, box] = parentElement.querySelectorAll("label, textarea");
  label.textContent = data.label;
  box.placeholder = data.placeholder ?? "";
  box.style.height ||= `${data.height}px`;
}
