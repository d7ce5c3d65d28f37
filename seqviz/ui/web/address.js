// The browser owns the settings and the page, and the server follows (ui/address.py). Everything
// that changes them comes through here. address_state.js decides; this has the clock and the DOM.
/** @import { Changes, View } from "../../draw/player/types.js" */
/** @import { Happening } from "./address_state.js" */
/** @import { Given, Reply, RowEdit, ServerRequest } from "./types.js" */
/** @typedef {ReturnType<typeof createAddress>} Address */
import { datum, within } from "../../draw/player/dom.js";
import { viewIn } from "../../draw/player/view.js";
import { after, opened, requestOf, valuesOf } from "./address_state.js";
import { createHistory } from "./history.js";
import { openPage, STREAMLIT, streamlitPart } from "./streamlit.js";
import { ADDRESS_CHANGED } from "./watching.js";

const TYPING_PAUSE = 300; // the picture follows after this
const ANSWER_WAIT = 3000; // an idle server that has not answered by now never will
// These hand out what the server last drew, so a click on one waits for the new picture.
const HANDS_OUT = `${STREAMLIT.download}, button.share, .menu button, .copy`;

// A number or a token counts once its box is left, which a tap elsewhere does not always do.
function finishTyping() {
  const focused = document.activeElement?.shadowRoot?.activeElement ?? document.activeElement;
  if (focused instanceof HTMLInputElement) focused.blur();
}

/** @param {Reply} first */
function createAddress(first) {
  let state = opened(first, location.search, viewIn(location.search));
  let [sendTimer, repeatTimer, repeated] = [0, 0, 0];
  /** @type {(request: ServerRequest) => void} */
  let deliver;
  /** @type {HTMLElement | undefined} */
  let heldClick;

  const isDrawn = () => state.drawn === state.number;
  const place = () => ({ entry: state.entry, query: state.query, view: state.view });
  const announce = () => dispatchEvent(new Event(ADDRESS_CHANGED));
  const places = createHistory(first.path, (place) => {
    heldClick = undefined;
    happen({ type: "restore", place });
  });

  const effects = {
    push: () => places.push(place()),
    write: () => places.write(place()),
    writeSoon: () => places.writeSoon(place()),
    openPage,
    send() {
      clearTimeout(sendTimer);
      deliver(requestOf(state));
      awaitAnswer();
    },
    // The other components of this run are called in the same frame.
    awaitDrawing() {
      const { number } = state;
      clearTimeout(repeatTimer);
      requestAnimationFrame(() => setTimeout(() => settle(number)));
    },
  };

  /** @param {Happening} event */
  function happen(event) {
    const [next, ...wanted] = after(state, event);
    const isNews = next !== state;
    state = next;
    for (const effect of wanted) effects[effect]();
    if (isNews) announce();
  }

  /** @param {number} number */
  function settle(number) {
    happen({ type: "drawn", number });
    if (!isDrawn()) return;
    const waiting = heldClick;
    heldClick = undefined;
    waiting?.click();
  }

  // Overlapping runs share their widgets' state, so a request can get lost. It is repeated once.
  function awaitAnswer() {
    clearTimeout(repeatTimer);
    repeatTimer = setTimeout(() => {
      if (state.sent !== state.number || repeated === state.number) return;
      if (!streamlitPart("idleApp")) return awaitAnswer();
      repeated = state.number + 1;
      happen({ type: "repeat" });
    }, ANSWER_WAIT);
  }

  const flush = () => happen({ type: "flush" });

  function flushAfterPause() {
    clearTimeout(sendTimer);
    sendTimer = setTimeout(flush, TYPING_PAUSE);
  }

  /** @param {PointerEvent} event */
  function onPointerDown(event) {
    const target = within(event, "button, a");
    if (target && within(event, `a[data-path], ${HANDS_OUT}`)) finishTyping();
    if (isDrawn()) return;
    flushAfterPause();
    // The new picture may move the button from under the pointer before it is let go.
    target?.setPointerCapture(event.pointerId);
  }

  /** @param {MouseEvent} event */
  function onClick(event) {
    flush();
    const [link, handsOut] = [within(event, "a[data-path]"), within(event, HANDS_OUT)];
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
      event.preventDefault();
      const [path, changes] = [datum(link, "path"), JSON.parse(datum(link, "changes") || "{}")];
      if (path !== state.entry.path) change({ tab: null, ...changes }, path);
    } else if (handsOut && !isDrawn()) {
      heldClick = handsOut;
      event.stopPropagation();
    }
  }

  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("click", onClick, true);

  /**
   * Changes settings, and with `path` the page too. Back undoes it.
   * @param {Changes} values
   * @param {string} [path]
   * @param {string} [step] Where the player goes; "" is where the new scene opens.
   */
  function change(values, path, step) {
    if (path !== undefined && path !== state.entry.path) finishTyping();
    const texts = Object.entries(values).map(([name, value]) => [name, value?.toString() ?? null]);
    happen({ type: "change", changes: Object.fromEntries(texts), path, step });
  }

  /** The server reads it in `Session.told`. @param {Record<string, unknown>} told */
  const tell = (told) => happen({ type: "tell", told });

  return {
    change,
    tell,
    isDrawn,
    /** @param {string} name */
    value: (name) => valuesOf(state.entry)[name],
    view: () => state.view,
    movesPlayer: () => state.movesPlayer,
    applyTyping: flush,
    redraw: () => happen({ type: "repeat" }),

    /**
     * An input method's unfinished syllable is kept, but not drawn.
     * @type {(name: string, text: string, how: { startsEntry: boolean, isComposing: boolean }) => void}
     */
    type(name, text, { startsEntry, isComposing }) {
      happen({ type: "key", name, text, startsEntry, at: Date.now() });
      if (isComposing) clearTimeout(sendTimer);
      else flushAfterPause();
    },

    /** Gives the edit's number. @param {RowEdit} row */
    editRow(row) {
      happen({ type: "row", row });
      return state.number;
    },

    /** Stepping adds no entry. @type {(path: string, view: View) => void} */
    rememberView: (path, view) => happen({ type: "view", path, view }),

    /** @type {(reply: Reply, send: typeof deliver) => void} */
    connect(reply, send) {
      deliver = send;
      const kept = reply === first && places.reloaded?.entry;
      const entry = kept && { ...kept, path: first.path };
      if (entry && JSON.stringify(entry) !== JSON.stringify(state.entry))
        happen({ type: "restore", place: { ...place(), entry } });
      else happen({ type: "reply", reply });
    },
  };
}

/** @param {Given<Reply & { language: string }>} given */
export function render({ data, setStateValue }) {
  document.documentElement.lang = data.language;
  window.seqvizAddress ??= createAddress(data);
  window.seqvizAddress.connect(data, (request) => setStateValue("request", request));
}
