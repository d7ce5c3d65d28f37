// A text box for the setting `data.name`. Its text comes from the address, never from a reply.

const latest = new WeakMap(); // each box's data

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
    const { mostBytes, tooLarge } = latest.get(box);
    const text = [box.value.slice(0, box.selectionStart), event.data ?? "", box.value.slice(box.selectionEnd)];
    const isTooLarge = event.data?.length > 1 && new Blob(text).size > mostBytes;
    showRefusal(box.parentElement, isTooLarge ? tooLarge : "");
    if (isTooLarge) return event.preventDefault();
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
  latest.set(box, data);
  label.textContent = data.label;
  box.placeholder = data.placeholder ?? "";
  box.style.height ||= `${data.height}px`;
}
