// The browser owns the settings: each entry of its history holds them whole, in `history.state`,
// which survives a reload and has room for text that the URL has not. The server follows.
//
// An edit made here goes into the history at once, and then to the server with a number. A reply
// counts only if it answers the latest number, so a late one never undoes newer typing. A change
// made in Python raises the reply's `revision`, and becomes an entry too.

const TYPING_PAUSE = 300; // the picture follows after this
const BURST_PAUSE = 3000; // keys closer together than this are one entry
const ANSWER_WAIT = 3000; // an idle server that has not answered by now never will
const WRITE_INTERVAL = 120; // browsers ration history updates
const NARROW = "(max-width: 1000px)"; // beside the sidebar, that leaves a phone's width
const PLAYER_PARAMETERS = ["step", "view", "hide"];
// These hand out what the server last drew, so a click on one waits for the new picture.
const HANDS_OUT = ".stDownloadButton button, button.share, .menu button, .copy";

function createAddress(first) {
  // Streamlit would add an entry for every late reply from a page that was left meanwhile.
  const pushState = history.pushState.bind(history);
  history.pushState = () => {};
  const root = (first.path ? location.pathname.replace(/\/$/, "") : location.pathname).replace(/[^/]*$/, "");
  // Community Cloud serves the app in a frame under /~/+, which gets no keys until it has the focus.
  if (root.includes("/~/+")) focus();

  // `settings` are as the server last gave them, and `changes` what it has yet to answer.
  let entry = { path: first.path, settings: first.settings, changes: {} };
  let query = location.search;
  let view = pick(PLAYER_PARAMETERS);
  let { session, revision, answered: edit } = first;
  let [sent, drawn] = [edit, edit];
  let restoring = null; // the entry that the server has been asked to go back to
  let burst = {};
  let request, sendTimer, writeTimer, repeatTimer, isUnwritten, heldClick, isStepAsked;

  function pick(names) {
    return [...new URLSearchParams(location.search)].filter(([name]) => names.includes(name));
  }

  function url() {
    const parameters = new URLSearchParams(query);
    for (const name of [...PLAYER_PARAMETERS, "embed", "embed_options"]) parameters.delete(name);
    // A step belongs to a link format's example, so it never stands alone.
    if (view.length && !parameters.has("v")) parameters.set("v", entry.settings.v);
    for (const pair of [...view, ...pick(["embed", "embed_options"])]) parameters.append(...pair);
    return root + entry.path + `?${parameters}`.replace(/\?$/, "");
  }

  function write() {
    isUnwritten = false;
    history.replaceState({ seqviz: entry }, "", url());
    // Community Cloud reloads the address around its frame.
    if (root.includes("/~/+")) top.history.replaceState(top.history.state, "", url().replace("/~/+", ""));
  }

  function writeSoon() {
    isUnwritten = true;
    if (writeTimer) return;
    write();
    writeTimer = setTimeout(() => {
      writeTimer = null;
      if (isUnwritten) writeSoon();
    }, WRITE_INTERVAL);
  }

  function push(next) {
    if (isUnwritten) write();
    if (next.path !== entry.path) view = view.filter(([name]) => name !== "step");
    [entry, burst] = [next, {}];
    pushState({ seqviz: entry }, "", url());
  }

  // The server hangs up on a huge message. Of a text that it would refuse, it gets just enough to
  // do so: the two ends, because a traceback has its error last.
  function clipped(text) {
    if (!(text?.length > first.mostBytes / 3)) return text;
    const [bytes, half] = [new TextEncoder().encode(text), first.mostBytes / 2 + 4];
    if (bytes.length <= 2 * half) return text;
    return [bytes.subarray(0, half), bytes.subarray(-half)].map((end) => new TextDecoder().decode(end)).join("");
  }

  const allClipped = (texts, except = {}) =>
    Object.fromEntries(Object.entries(texts).flatMap(([name, text]) => (name in except ? [] : [[name, clipped(text)]])));

  function send() {
    clearTimeout(sendTimer);
    if (sent === edit) return;
    sent = edit;
    const restored = restoring && { ...restoring, settings: allClipped(restoring.settings, entry.changes) };
    request({ edit, restoring: restored, changes: allClipped(entry.changes) });
    awaitAnswer();
  }

  // Overlapping runs share their widgets' state, so a request can get lost. It is repeated once.
  function awaitAnswer() {
    clearTimeout(repeatTimer);
    repeatTimer = setTimeout(() => {
      if (sent !== edit) return;
      if (!document.querySelector("[data-test-script-state=notRunning]")) return awaitAnswer();
      edit++;
      send();
      clearTimeout(repeatTimer);
    }, ANSWER_WAIT);
  }

  function sendAfterPause() {
    clearTimeout(sendTimer);
    sendTimer = setTimeout(send, TYPING_PAUSE);
  }

  const announce = () => dispatchEvent(new Event("seqviz-address"));
  // Streamlit opens the page that the path names.
  const openPage = () => dispatchEvent(new PopStateEvent("popstate"));
  const values = () => ({ ...entry.settings, ...entry.changes });
  const edited = (changes) => ({ ...entry, changes: { ...entry.changes, ...changes } });

  function restore(stored) {
    [entry, burst] = [stored, {}];
    restoring = { edit: ++edit, settings: entry.settings };
    send();
    announce();
  }

  function receive(reply) {
    if (reply.session !== session) {
      // The connection was lost for long, or the server started again.
      ({ session, revision } = reply);
      return restore(entry);
    }
    if (reply.answered !== edit) return;
    const next = { path: reply.path, settings: { ...reply.settings }, changes: {} };
    for (const [name, text] of Object.entries(values())) if (next.settings[name] === clipped(text)) next.settings[name] = text;
    const isChosen = reply.revision !== revision;
    if (!isChosen && next.path !== entry.path) return openPage();
    clearTimeout(repeatTimer);
    const differs = Object.entries(values()).some(([name, value]) => next.settings[name] !== value);
    if (isChosen && (differs || next.path !== entry.path)) push(next);
    // A link stays as it was opened until something changes.
    if (isChosen || edit > first.answered) query = reply.query;
    [entry, revision] = [next, reply.revision];
    write();
    announce();
    // The other components of this run are called in the same frame.
    requestAnimationFrame(() => setTimeout(() => reply.answered === edit && settle()));
  }

  function settle() {
    drawn = edit;
    announce();
    [restoring, isStepAsked] = [null, false];
    heldClick?.click();
    heldClick = null;
  }

  addEventListener("popstate", (event) => {
    if (!event.isTrusted) return;
    if (!event.state?.seqviz) return write(); // only the fragment changed
    [query, view, isUnwritten, heldClick] = [location.search, pick(PLAYER_PARAMETERS), false, null];
    restore(event.state.seqviz);
  });
  addEventListener("beforeunload", () => isUnwritten && write());

  const within = (event, selector) => event.composedPath().find((node) => node.matches?.(selector));

  function onPointerDown(event) {
    if (drawn === edit) return;
    sendAfterPause();
    // The new picture may move the button from under the pointer before it is let go.
    within(event, "button, a")?.setPointerCapture(event.pointerId);
  }

  function onClick(event) {
    send();
    const link = within(event, "a[data-path]");
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
      event.preventDefault();
      const { path, changes = "{}" } = link.dataset;
      if (path !== entry.path) address.change({ tab: null, ...JSON.parse(changes) }, path);
    } else if (drawn !== edit && within(event, HANDS_OUT)) {
      heldClick = within(event, HANDS_OUT);
      event.stopPropagation();
    }
  }

  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("click", onClick, true);

  const address = {
    value: (name) => values()[name],

    // Change settings, and with `path` and `step` the page and its step too. Back undoes it.
    change(changes, path = entry.path, step = null) {
      const isMove = path !== entry.path;
      const texts = Object.entries(changes).map(([name, value]) => [name, value?.toString() ?? null]);
      if (!isMove && texts.every(([name, text]) => values()[name] === text)) return;
      push({ ...edited(Object.fromEntries(texts)), path });
      if (step) [view, isStepAsked] = [[...view.filter(([name]) => name !== "step"), ["step", step]], true];
      write();
      edit++;
      send();
      if (isMove) openPage();
      announce();
    },

    // An input method's unfinished syllable is kept, but not drawn.
    type(name, text, { startsEntry, isComposing }) {
      if (text !== values()[name]) {
        const goesOn = !startsEntry && burst.name === name && Date.now() - burst.at < BURST_PAUSE;
        if (goesOn) entry = edited({ [name]: text });
        else push(edited({ [name]: text }));
        burst = { name, at: Date.now() };
        edit++;
        writeSoon();
        announce();
      }
      if (isComposing) clearTimeout(sendTimer);
      else sendAfterPause();
    },

    applyTyping() {
      burst = {};
      send();
    },

    // The player's step and view belong to the entry, but stepping does not add one.
    rememberView(path, parameters) {
      if (restoring || isStepAsked || path !== entry.path) return;
      view = [...parameters];
      writeSoon();
    },

    isDrawn: () => drawn === edit,
    isRestoring: () => restoring !== null || isStepAsked,

    connect(reply, sendRequest) {
      request = sendRequest;
      const stored = reply === first && history.state?.seqviz;
      const isOther = stored && JSON.stringify(stored) !== JSON.stringify(entry);
      if (isOther) restore({ ...stored, path: first.path });
      else receive(reply);
    },
  };
  return address;
}

export default function ({ data, setStateValue }) {
  window.seqvizAddress ??= createAddress(data);
  document.documentElement.lang = data.language;
  const narrow = (window.seqvizNarrow ??= matchMedia(NARROW));
  narrow.onchange = () => narrow.matches && setStateValue("narrow", true);
  if (!data.isNarrow) narrow.onchange();
  window.seqvizAddress.connect(data, (request) => setStateValue("request", request));
}
