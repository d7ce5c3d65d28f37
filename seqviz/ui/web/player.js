// Mounts the player in Streamlit. The server never learns the step: it lives in the address.

const players = new WeakMap();

function withState(parameters, { step, projector, hide }) {
  const wanted = { step, view: projector && "projector", hide: hide && "1" };
  for (const [name, value] of Object.entries(wanted)) if (value) parameters.set(name, value);
  return parameters;
}

function stateInAddress() {
  const now = new URLSearchParams(location.search);
  return {
    step: now.get("step") ?? undefined,
    projector: now.get("view") === "projector",
    hide: now.get("hide") === "1",
  };
}

function remember(held) {
  const state = JSON.stringify(held.state);
  // An untouched page keeps its plain address.
  held.remembered ??= state;
  if (held.remembered === state || !window.seqvizAddress) return;
  held.remembered = state;
  window.seqvizAddress.rememberView(held.path, withState(new URLSearchParams(), held.state));
}

const scriptButton = () => document.querySelector(".st-key-export_python button");

function leadingPage(data, held) {
  return {
    ownsKeys: true,
    start: stateInAddress(),
    remember(state) {
      document.documentElement.toggleAttribute("data-hide-answers", state.hide);
      held.state = state;
      // A new scene's step belongs to the history entry that is about to be added for it.
      if (!held.isLoading || !held.remembered) remember(held);
    },
    change: (settings) => window.seqvizAddress?.change(settings),
    open: (path) => window.seqvizAddress?.change({ tab: null }, path),
    runOn: (offset) => runOn(data.neighbours, offset),
    noLink: data.noLink,
    link(state) {
      // Community Cloud serves the app in a frame under /~/+.
      const address = location.origin + location.pathname.replace("/~/+", "");
      return `${address}?${withState(new URLSearchParams(data.link), state)}`;
    },
    canDownload: (kind) => kind === "html" || Boolean(scriptButton()),
    download(kind, { step, hide } = {}) {
      if (kind === "python") return scriptButton().click();
      // The server learns the step only now, and sends the file with its next run.
      held.awaitedFile = Date.now();
      held.trigger("export", { id: held.awaitedFile, step, hide });
    },
  };
}

function followAddress(held, address) {
  if (!address.isDrawn()) return;
  if (address.isRestoring()) held.player.restore(stateInAddress());
  remember(held);
}

// Only the app has handles, so only here does the picture mention them.
function withHint(scene, touch) {
  if (touch && scene.svg.includes("data-rows")) scene.words.hint = touch.words.hint;
  return scene;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const isNew = !players.has(parentElement);
  if (isNew) players.set(parentElement, { player: createPlayer(parentElement), path: data.path });
  const held = players.get(parentElement);
  const page = data.isFigure ? { isFigure: true } : leadingPage(data, held);
  held.trigger = setTriggerValue;
  if (data.file && data.file.id === held.awaitedFile) {
    held.awaitedFile = null;
    saveFile(new Blob([data.file.html], { type: "text/html" }), data.file.name);
  }
  if (isNew && !data.isFigure) createPicks(parentElement, held.player);
  held.isLoading = true;
  held.touch ??= createTouch(parentElement, held.player);
  held.touch.update(data.touch, (edit) => setTriggerValue("edit", edit), () => {
    if (held.scene === data.scene) held.player.setPage(page);
    else held.player.show(withHint(JSON.parse(data.scene), data.touch), page);
  });
  held.isLoading = false;
  held.scene = data.scene;
  if (isNew && !data.isFigure) watchAddress(parentElement, (address) => followAddress(held, address));
  return () => {
    if (parentElement.isConnected) return; // Streamlit also calls this when two runs overlap
    held.player.destroy();
    if (!document.querySelector("[data-seqviz=leads]")) document.documentElement.removeAttribute("data-hide-answers");
  };
}
