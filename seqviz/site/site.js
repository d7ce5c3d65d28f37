// Plays a static page's scene. Its step and view are kept in the address's fragment.

const SOLUTION = "solution"; // the step that answers a practice question
// A picture leaves room for a face of ordinary width, and some systems' own is wider.
const ORDINARY_WIDTH = "svg { font-size-adjust: ch-width 0.55 } [data-answer] { cursor: pointer }";

function fragmentOf({ step, projector, hide }) {
  const kept = Object.entries({ step, view: projector && "projector", hide: hide && "1" });
  return `#${new URLSearchParams(kept.filter(([, value]) => value))}`;
}

function stateInFragment() {
  const now = new URLSearchParams(location.hash.slice(1));
  return { step: now.get("step") ?? undefined, projector: now.get("view") === "projector", hide: now.get("hide") === "1" };
}

function playLesson(lesson) {
  const root = document.querySelector("#picture").attachShadow({ mode: "open" });
  root.append(textElement("style", PLAYER_STYLE + ORDINARY_WIDTH));
  const saveScript = () => saveFile(new Blob([lesson.script], { type: "text/x-python" }), lesson.scriptName);
  let state, opened, writeTimer;
  const player = createPlayer(root);
  player.show(lesson.scene, {
    ownsKeys: true,
    start: stateInFragment(),
    remember(now) {
      const fragment = fragmentOf((state = now));
      document.querySelector("#code").hidden = state.hide || (lesson.isQuestion && state.step !== SOLUTION);
      for (const link of document.querySelectorAll("a[lang]")) link.hash = fragment;
      opened ??= fragment; // an untouched page keeps its plain address
      if (fragment === opened && !location.hash) return;
      clearTimeout(writeTimer); // browsers ration history updates
      writeTimer = setTimeout(() => history.replaceState(null, "", fragment), 120);
    },
    link: (now) => new URL(fragmentOf(now), location).href,
    open: (path) => location.assign(`${path || "index"}.html`),
    runOn(offset) {
      const [file, step] = offset > 0 ? [lesson.next, FIRST_STEP] : [lesson.previous, LAST_STEP];
      if (file) location.assign(file + fragmentOf({ ...state, step }));
    },
    canDownload: (kind) => kind === "python" && Boolean(lesson.script),
    download: saveScript,
  });
  addEventListener("hashchange", () => player.restore(stateInFragment()));
  root.addEventListener("click", ({ target }) => target.closest("[data-answer]") && player.restore({ ...state, step: SOLUTION }));
  document.querySelector("#script")?.addEventListener("click", saveScript);

  for (const button of document.querySelectorAll(".listing button")) {
    const [code, label] = [button.nextElementSibling, button.textContent];
    button.onclick = async () => {
      if (!navigator.clipboard) return getSelection().selectAllChildren(code); // plain http
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = lesson.copied;
      setTimeout(() => (button.textContent = label), 2000);
    };
  }
}

for (const data of document.querySelectorAll("#lesson")) playLesson(JSON.parse(data.textContent));
