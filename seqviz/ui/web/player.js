// Mounts the player in Streamlit. The server never learns the step: it lives in the address.

const players = new WeakMap();
// Browsers ration history updates, and a held key or the scrubber would use them up.
const ADDRESS_DELAY = 120;

function withState(parameters, { step, projector, hide }) {
  const wanted = { step, view: projector && "projector", hide: hide && "1" };
  for (const [name, value] of Object.entries(wanted))
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  return parameters;
}

function leadingPage(data, held) {
  const now = new URLSearchParams(location.search);
  const path = location.pathname;
  return {
    ownsKeys: true,
    start: {
      step: now.get("step") ?? undefined,
      projector: now.get("view") === "projector",
      // Streamlit drops the parameter on a page switch, and the lecture goes on.
      hide: now.get("hide") === "1" || Boolean(window.seqvizHidesAnswers),
    },
    remember(state) {
      document.documentElement.toggleAttribute("data-hide-answers", state.hide);
      window.seqvizHidesAnswers = state.hide;
      // An untouched page keeps its plain address.
      held.untouched ??= JSON.stringify(state);
      if (held.untouched === JSON.stringify(state)) return;
      held.untouched = "";
      clearTimeout(held.timer);
      held.timer = setTimeout(() => {
        const query = withState(new URLSearchParams(location.search), state);
        if (location.pathname === path) history.replaceState(history.state, "", `?${query}`);
      }, ADDRESS_DELAY);
    },
    noLink: data.noLink,
    link(state) {
      // Community Cloud serves the app in a frame under /~/+.
      const address = location.origin + location.pathname.replace("/~/+", "");
      return `${address}?${withState(new URLSearchParams(data.link), state)}`;
    },
    // The server builds these files on demand, behind the buttons at the end of the page.
    download: (kind) => document.querySelector(`.st-key-export_${kind} button`),
  };
}

export default function ({ data, parentElement }) {
  if (!players.has(parentElement)) players.set(parentElement, { player: createPlayer(parentElement) });
  const held = players.get(parentElement);
  const page = data.isFigure ? { isFigure: true } : leadingPage(data, held);
  if (held.scene === data.scene) held.player.setPage(page);
  else held.player.show(JSON.parse(data.scene), page);
  held.scene = data.scene;
  return () => {
    clearTimeout(held.timer);
    held.player.destroy();
    players.delete(parentElement);
    if (!data.isFigure) document.documentElement.removeAttribute("data-hide-answers");
  };
}
