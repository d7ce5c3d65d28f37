// The box and the buttons under a practice question. picks.js brings the clicks in the picture.
//
// The tab keeps what is typed for each question, and the latest tries. The server (ui/answer.py) is
// sent all of those each time, so neither an interrupted run nor a reload loses one.

const NUMBERS = /(?<![\w.])-?\d+/g;
const forms = new WeakMap();

const stored = (name) => sessionStorage.getItem(`seqviz-practice-${name}`);
const store = (name, text) => sessionStorage.setItem(`seqviz-practice-${name}`, text);
const storedTries = () => JSON.parse(stored("tries") ?? "[]");

function createForm(parent) {
  const box = element("input", { id: "seqviz-answer", className: "seqviz-field", autocomplete: "off", spellcheck: false });
  const label = element("label", { htmlFor: box.id, className: "seqviz-label" });
  const [check, show, next] = ["submit", "button", "button"].map((type) => element("button", { type }));
  const field = element("div");
  const form = element("form", { className: "seqviz-answer" });
  field.append(label, box);
  form.append(field, check, show, next);
  parent.append(form);
  let data, send;

  const takesSeveral = () => ["order", "set"].includes(data.clicks);
  const picked = () => (takesSeveral() ? (box.value.normalize("NFKC").match(NUMBERS) ?? []) : []);
  const announce = () => dispatchEvent(new Event("seqviz-answer"));

  function keep() {
    store(data.name, box.value.slice(0, 10 * data.longest));
    announce();
  }

  function submit(typed) {
    const tries = storedTries();
    const number = Math.max(tries.at(-1)?.number ?? 0, data.answered) + 1;
    // One character too many, so that the server can say that it is too long.
    tries.push({ number, name: data.name, typed: typed?.slice(0, data.longest + 1).toWellFormed() ?? null });
    store("tries", JSON.stringify(tries.slice(-data.mostTries)));
    send(storedTries());
  }

  function pick(answer) {
    const before = picked();
    const after = before.includes(answer) ? before.filter((each) => each !== answer) : [...before, answer];
    if (data.clicks === "set") after.sort((a, b) => a - b);
    box.value = after.join(", ");
    keep();
    if (data.clicks === "one" || (data.clicks === "order" && after.length === data.choices)) submit(box.value);
  }

  box.oninput = keep;
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(box.value);
  };
  show.onclick = () => submit(null);
  next.onclick = () => window.seqvizAddress?.change(data.following);

  return function update(newData, newSend) {
    const [isFirst, isOther] = [!data, `${data?.name}` !== `${newData.name}`];
    [data, send] = [newData, newSend];
    if (isOther) box.value = stored(data.name) ?? "";
    for (const [name, node] of Object.entries({ label, check, show, next }))
      if (node.textContent !== data.words[name]) node.textContent = data.words[name];
    field.hidden = check.hidden = !data.isTyped;
    check.className = data.isSolved ? "" : "seqviz-primary";
    next.className = data.isSolved ? "seqviz-primary" : "";
    window.seqvizAnswer = { pick, picked, takesSeveral, isConnected: () => form.isConnected };
    announce();
    // The page was reloaded, or the server has started again.
    if ((isFirst || !data.answered) && storedTries().at(-1)?.number > data.answered) send(storedTries());
  };
}

export default function ({ data, parentElement, setStateValue }) {
  if (!forms.has(parentElement)) forms.set(parentElement, createForm(parentElement));
  forms.get(parentElement)(data, (tries) => setStateValue("tries", tries));
}
