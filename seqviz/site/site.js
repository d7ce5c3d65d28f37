// Plays a static page's scene. Its step and view are kept in the address's fragment.
/** @import { Scene, View } from "../draw/player/types.js" */
/**
 * @typedef {object} Lesson
 * @property {Scene} scene
 * @property {string} script
 * @property {string} scriptName
 * @property {string | null} previous
 * @property {string | null} next
 * @property {{ copy: string, copied: string }} words
 * @property {Record<string, [isRight: boolean, html: string]> | null} verdicts Of a question's
 *   parts, by their `data-answer`. Empty if one click is no answer to it.
 */
import { all, datum, element, one, within } from "../draw/player/dom.js";
import { saveFile } from "../draw/player/pictures.js";
import { createPlayer } from "../draw/player/player.js";
import { FIRST_STEP, LAST_STEP, viewIn, withView } from "../draw/player/view.js";
import { offerCopying } from "../ui/web/copying.js";

const SOLUTION = "solution"; // the step that answers a practice question
const WRITE_INTERVAL = 400; // Safari allows 100 history calls in 30 seconds
// A picture leaves room for a face of ordinary width, and some systems' own is wider.
const ORDINARY_WIDTH = "svg { font-size-adjust: ch-width 0.55 }";

/** @type {(view: View) => string} */
const fragmentOf = (view) => `#${withView("", view)}`;
const viewInFragment = () => viewIn(location.hash.slice(1));

/**
 * Marks a wrong click and says why; a right one leads to the solution. Gives what takes both away.
 * @type {(root: ShadowRoot, verdicts: NonNullable<Lesson["verdicts"]>, reveal: () => void) => () => void}
 */
function gradeClicks(root, verdicts, reveal) {
  const said = one(document, "#verdict");
  /** @type {Element[]} */
  let marked = [];

  function clear() {
    for (const part of marked) part.classList.remove("wrong");
    said.replaceChildren();
  }

  /** @param {Event} event */
  function grade(event) {
    const answer = datum(within(event, "[data-answer]"), "answer");
    if (!(answer in verdicts) || one(root, ".player").dataset.step === SOLUTION) return;
    const [isRight, html] = verdicts[answer];
    clear();
    marked = isRight ? [] : all(root, `[data-answer="${answer}"]:not(.wrong)`);
    for (const part of marked) part.classList.add("wrong");
    if (isRight) reveal();
    said.className = isRight ? "good" : "warning";
    said.innerHTML = html;
  }

  // This keeps the cell under the pointer from looking like the right one.
  one(root, ".player").classList.add("answering");
  root.addEventListener("click", grade);
  one(root, ".stage").addEventListener("keydown", (event) => event.key === "Enter" && grade(event));
  return clear;
}

/** @type {(lesson: Lesson, style: string) => void} */
function playLesson(lesson, style) {
  const root = one(document, "#picture").attachShadow({ mode: "open" });
  root.append(element("style", { textContent: style + ORDINARY_WIDTH }));
  const saveScript = () =>
    saveFile(new Blob([lesson.script], { type: "text/x-python" }), lesson.scriptName);
  const player = createPlayer(root);
  let view = viewInFragment();
  let [opened, writeTimer] = ["", 0];
  const reveal = () => player.restore({ ...view, step: SOLUTION });
  const clearVerdict = lesson.verdicts && gradeClicks(root, lesson.verdicts, reveal);

  player.show(lesson.scene, {
    ownsKeys: true,
    start: view,
    remember(now) {
      if (now.step !== view.step) clearVerdict?.();
      view = now;
      const fragment = fragmentOf(view);
      const isAsking = lesson.verdicts && view.step !== SOLUTION;
      one(document, "#code").hidden = Boolean(view.hide || isAsking);
      for (const link of document.querySelectorAll("a")) if (link.lang) link.hash = fragment;
      opened ||= fragment; // an untouched page keeps its plain address
      clearTimeout(writeTimer);
      if (fragment === opened && !location.hash) return;
      writeTimer = setTimeout(() => history.replaceState(null, "", fragment), WRITE_INTERVAL);
    },
    link: (now) => new URL(fragmentOf(now), location.href).href,
    open: (path) => location.assign(`${path || "index"}.html`),
    runOn(offset) {
      const [file, step] = offset > 0 ? [lesson.next, FIRST_STEP] : [lesson.previous, LAST_STEP];
      if (file) location.assign(file + fragmentOf({ ...view, step }));
    },
    canDownload: (kind) => kind === "python" && Boolean(lesson.script),
    download: saveScript,
  });
  addEventListener("hashchange", () => player.restore(viewInFragment()));
  document.querySelector("#script")?.addEventListener("click", saveScript);
  for (const listing of all(document, ".listing"))
    offerCopying(one(listing, "button"), one(listing, "code"), lesson.words);
}

/** @param {string} style The player's. */
export function start(style) {
  for (const data of all(document, "#lesson")) playLesson(JSON.parse(data.textContent), style);
}
