// Keeps places in the browser's history. `history.state` survives a reload, and has room for text
// that the URL has not.
//
// Safari allows 100 calls in 30 seconds, over all frames, and then throws. So a write may wait; if
// its entry is left meanwhile, the place is kept here until the visitor returns.
/** @import { Place } from "./types.js" */
import { withView } from "../../draw/player/view.js";
import { CLOUD_FRAME, takePushState } from "./streamlit.js";

// Slow writes add at most 30 calls to these, which leaves a few for changes of page.
const RATION = { period: 30_000, freeWrites: 40, pushes: 64 };
const SLOW_INTERVAL = 2000; // between writes, past the free ones
const QUICK_INTERVAL = 400; // between the writes of keys or steps
const EMBEDDING = ["embed", "embed_options"];

// Community Cloud's page around the app. Another site may embed the inner address itself.
function cloudPage() {
  if (parent === window || !location.pathname.includes(CLOUD_FRAME)) return null;
  try {
    return parent.location.origin === location.origin ? parent : null;
  } catch {
    return null;
  }
}

/**
 * @param {string} firstPath
 * @param {(place: Place) => void} onReturn Back or Forward.
 */
export function createHistory(firstPath, onReturn) {
  const pushState = takePushState();
  const page = firstPath ? location.pathname.replace(/\/$/, "") : location.pathname;
  const root = page.replace(/[^/]*$/, "");
  const embedding = [...new URLSearchParams(location.search)].filter(([name]) =>
    EMBEDDING.includes(name),
  );
  const outer = cloudPage();
  if (outer) focus(); // or the frame gets no keys

  /** @type {Map<number, Place>} */
  const unwritten = new Map();
  /** @type {number[]} */
  let calls = [];
  let id = history.state?.id ?? Math.random();
  let timer = 0;

  /** @param {Place} place */
  function urlOf({ entry, query, view }) {
    const given = new URLSearchParams(query);
    for (const name of EMBEDDING) given.delete(name);
    // A step belongs to a link format's example, so it never stands alone.
    if (withView("", view).toString() && !given.has("v")) given.set("v", entry.settings.v ?? "");
    const parameters = withView(given.toString(), view);
    for (const [name, value] of embedding) parameters.append(name, value);
    return root + entry.path + `?${parameters}`.replace(/\?$/, "");
  }

  function used() {
    calls = calls.filter((time) => performance.now() - time < RATION.period);
    return calls.length;
  }

  /** @type {(call: () => void) => boolean} */
  function succeeds(call) {
    calls.push(performance.now());
    try {
      call();
      return true;
    } catch {
      return false; // another frame has used up the ration
    }
  }

  /** @type {(method: History["pushState"], id: number, place: Place) => boolean} */
  function record(method, id, place) {
    const url = urlOf(place);
    if (!succeeds(() => method.call(history, { id, seqviz: place }, "", url))) return false;
    // Community Cloud reloads the address around its frame.
    const outside = url.replace(CLOUD_FRAME, "");
    if (outer && outer.location.pathname + outer.location.search !== outside)
      succeeds(() => outer.history.replaceState(outer.history.state, "", outside));
    return true;
  }

  function flush() {
    clearTimeout(timer);
    const place = unwritten.get(id);
    if (!place) return;
    if (record(history.replaceState, id, place)) unwritten.delete(id);
    else timer = setTimeout(flush, SLOW_INTERVAL);
  }

  /** @type {(place: Place, interval?: number) => void} */
  function write(place, interval = 0) {
    unwritten.set(id, place);
    const pause = used() < RATION.freeWrites ? interval : SLOW_INTERVAL;
    const wait = (calls.at(-1) ?? -Infinity) + pause - performance.now();
    clearTimeout(timer);
    if (wait > 0) timer = setTimeout(flush, wait);
    else flush();
  }

  /** Past the ration, as under a held key, changes share an entry. @param {Place} place */
  function push(place) {
    if (used() < RATION.freeWrites) flush();
    const next = Math.random();
    const isMove = location.pathname !== root + place.entry.path;
    if ((isMove || used() < RATION.pushes) && record(pushState, next, place)) id = next;
    else write(place);
  }

  addEventListener("popstate", ({ isTrusted, state }) => {
    if (!isTrusted || !state?.seqviz) return; // ours, or only the fragment changed
    id = state.id;
    onReturn(unwritten.get(id) ?? state.seqviz);
  });
  for (const type of ["beforeunload", "pagehide"]) addEventListener(type, flush);

  return {
    push,
    write,
    /** @param {Place} place */
    writeSoon: (place) => write(place, QUICK_INTERVAL),
    /** What this entry held before a reload. @type {Place | undefined} */
    reloaded: history.state?.id ? history.state.seqviz : undefined,
  };
}
