// The box and the buttons under a practice question. picks.js brings the clicks in the picture.
//
// The tab keeps what is typed for each question, and the latest tries. The server (ui/answer.py) is
// sent all of those each time, so neither an interrupted run nor a reload loses one.
/** @import { Given } from "./types.js" */
/** @import { Changes } from "../../draw/player/types.js" */
/**
 * @typedef {object} Data
 * @property {[quiz: number, number: number, kind: string]} name
 * @property {string} visit Changes when the question is opened again.
 * @property {"one" | "order" | "set" | null} clicks
 * @property {number} choices
 * @property {boolean} isTyped
 * @property {boolean} isSolved
 * @property {boolean} isHiding
 * @property {Changes} following
 * @property {number} answered
 * @property {number} longest
 * @property {number} mostTries
 * @property {Record<string, string>} words
 *
 * @typedef {object} AnswerForm
 * @property {(answer: string) => void} pick
 * @property {() => string[]} picked
 * @property {() => boolean} takesSeveral
 * @property {() => boolean} isConnected
 */
import { element } from "../../draw/player/dom.js";
import { store, stored } from "./storage.js";
import { watchAddress, withAddress } from "./watching.js";

const NUMBERS = /(?<![\w.])-?\d+/g;
const forms = new WeakMap();

const storedTries = () => JSON.parse(stored("practice-tries") ?? "[]");
const sendTries = () => withAddress((address) => address.tell({ tries: storedTries() }));

/** @type {(parent: ParentNode, data: Data) => (data: Data) => void} */
function createForm(parent, data) {
  const box = element("input", {
    id: "seqviz-answer",
    className: "seqviz-field",
    autocomplete: "off",
    spellcheck: false,
  });
  const label = element("label", { htmlFor: box.id, className: "seqviz-label" });
  const [check, show, next] = [0, 1, 2].map((n) =>
    element("button", { type: n ? "button" : "submit", className: "seqviz-button" }),
  );
  const field = element("div");
  const form = element("form", { className: "seqviz-answer" });
  field.append(label, box);
  form.append(field, check, show, next);
  parent.append(form);
  let shownName = "";

  const takesSeveral = () => data.clicks === "order" || data.clicks === "set";
  /** @type {() => string[]} */
  const picked = () => (takesSeveral() ? (box.value.normalize("NFKC").match(NUMBERS) ?? []) : []);
  const announce = () => dispatchEvent(new Event("seqviz-answer"));

  function keep() {
    store(`practice-${data.name}`, box.value.slice(0, 10 * data.longest));
    announce();
  }

  /** @type {(typed: string | null) => void} */
  function submit(typed) {
    const tries = storedTries();
    const number = Math.max(tries.at(-1)?.number ?? 0, data.answered) + 1;
    // One character too many, so that the server can say that it is too long.
    tries.push({
      number,
      name: data.name,
      visit: data.visit,
      typed: typed?.slice(0, data.longest + 1).toWellFormed() ?? null,
    });
    store("practice-tries", JSON.stringify(tries.slice(-data.mostTries)));
    sendTries();
  }

  /** @type {(answer: string) => void} */
  function pick(answer) {
    const before = picked();
    const after = before.includes(answer)
      ? before.filter((each) => each !== answer)
      : [...before, answer];
    if (data.clicks === "set") after.sort((a, b) => Number(a) - Number(b));
    box.value = after.join(", ");
    keep();
    if (data.clicks === "one" || (data.clicks === "order" && after.length === data.choices))
      submit(box.value);
  }

  box.oninput = keep;
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(box.value);
  };
  show.onclick = () => submit(null);
  next.onclick = () => withAddress((address) => address.change(data.following));
  // With answers hidden, the server draws a solved question afresh.
  watchAddress(form, (address) => {
    if (address.isDrawn() && Boolean(address.view().hide) !== data.isHiding) address.redraw();
  });

  return function update(newData) {
    data = newData;
    const name = `${data.name} ${data.isHiding && data.visit}`;
    if (name !== shownName) box.value = (!data.isHiding && stored(`practice-${data.name}`)) || "";
    shownName = name;
    for (const [name, node] of Object.entries({ label, check, show, next }))
      if (node.textContent !== data.words[name]) node.textContent = data.words[name];
    field.hidden = check.hidden = !data.isTyped;
    check.classList.toggle("seqviz-primary", !data.isSolved);
    next.classList.toggle("seqviz-primary", data.isSolved);
    window.seqvizAnswer = { pick, picked, takesSeveral, isConnected: () => form.isConnected };
    announce();
    // The page was reloaded.
    if (storedTries().at(-1)?.number > data.answered) sendTries();
  };
}

/** @param {Given<Data>} given */
export function render({ data, parentElement }) {
  if (!forms.has(parentElement)) forms.set(parentElement, createForm(parentElement, data));
  forms.get(parentElement)(data);
}
