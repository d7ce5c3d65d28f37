// What the visitor has done, in order, as a pure function of a state and an event.
//
// Every edit and page change gets the next number, and goes into the history at once. An entry is
// the settings that the server last gave, and the edits since. A request carries all of those, so
// any request may be lost but the last. A reply counts only if it answers the latest number, so a
// late one never undoes a newer edit. A change that the server makes itself, such as taking an
// upload, raises the reply's `revision` and becomes an entry too.
/** @import { View } from "../../draw/player/types.js" */
/** @import { Edit, Entry, Place, Reply, RowEdit, ServerRequest, Written } from "./types.js" */

/**
 * @typedef {object} Progress
 * @property {string} session The server's name for this visitor.
 * @property {number} revision
 * @property {number} mostBytes Of a text that the server takes.
 * @property {number} number Of the latest event that the server must hear of.
 * @property {number} sent
 * @property {number} drawn
 * @property {number} restoredAt The number of a Back or Forward that has no answer yet, or 0.
 * @property {boolean} movesPlayer The player must go to `view`, instead of reporting its own.
 * @property {boolean} isAsOpened Nothing was changed, so the link stays as it was written.
 * @property {{ name: string, at: number } | null} burst The latest key.
 * @property {Record<string, unknown>} told What the server should know, and Back does not undo.
 *
 * @typedef {Place & Progress} State
 *
 * @typedef {{ type: "change", changes: Written, path?: string, step?: string }
 *   | { type: "key", name: string, text: string, at: number, startsEntry: boolean }
 *   | { type: "row", row: RowEdit }
 *   | { type: "tell", told: Record<string, unknown> }
 *   | { type: "view", path: string, view: View }
 *   | { type: "restore", place: Place }
 *   | { type: "flush" }
 *   | { type: "repeat" }
 *   | { type: "reply", reply: Reply }
 *   | { type: "drawn", number: number }} Happening
 *
 * @typedef {"push" | "write" | "writeSoon" | "send" | "openPage" | "awaitDrawing"} Effect
 * @typedef {[State, ...Effect[]]} Outcome
 */

const BURST_PAUSE = 3000; // keys closer together than this are one entry
const LONG_TEXT = 100_000;

/** @type {(reply: Reply, query: string, view: View) => State} */
export function opened({ session, revision, mostBytes, answered, path, settings }, query, view) {
  return {
    entry: { path, settings, edits: [] },
    query,
    view,
    session,
    revision,
    mostBytes,
    number: answered,
    sent: answered,
    drawn: answered,
    restoredAt: 0,
    movesPlayer: false,
    isAsOpened: true,
    burst: null,
    told: {},
  };
}

/** The settings, as far as the browser can know them. @type {(entry: Entry) => Written} */
export const valuesOf = ({ settings, edits }) =>
  Object.assign({}, settings, ...edits.map((edit) => edit.changes));

/** @type {(state: State, event: Happening) => Outcome} */
export function after(state, event) {
  switch (event.type) {
    case "change":
      return changed(state, event.changes, event.path ?? state.entry.path, event.step);
    case "key":
      return typed(state, event.name, event.text, event.at, event.startsEntry);
    case "row":
      return sending([edited(state, { changes: {}, row: event.row }), "push"]);
    case "tell":
      return told(state, { ...state.told, ...event.told });
    case "view":
      if (state.movesPlayer || event.path !== state.entry.path) return [state];
      return [{ ...state, view: event.view }, "writeSoon"];
    case "restore":
      return restored({ ...state, ...event.place });
    case "flush":
      return sending([state]);
    case "repeat":
      return sending([{ ...state, number: state.number + 1 }]);
    case "reply":
      return answered(state, event.reply);
    case "drawn":
      if (event.number !== state.number) return [state];
      return [{ ...state, drawn: event.number, movesPlayer: false }];
  }
}

/** @type {(outcome: Outcome) => Outcome} */
function sending([state, ...effects]) {
  if (state.sent === state.number) return [state, ...effects];
  return [{ ...state, sent: state.number }, ...effects, "send"];
}

/** @type {(state: State, edit: Omit<Edit, "number">, earlier?: Edit[]) => State} */
function edited(state, edit, earlier = state.entry.edits) {
  const number = state.number + 1;
  const entry = { ...state.entry, edits: [...earlier, { ...edit, number }] };
  return { ...state, entry, number, burst: null, isAsOpened: false };
}

/** @type {(state: State, changes: Written, path: string, step?: string) => Outcome} */
function changed(state, changes, path, step) {
  const [values, isMove] = [valuesOf(state.entry), path !== state.entry.path];
  const isKnown = !state.entry.edits.some((edit) => edit.row);
  const isSame = isKnown && Object.entries(changes).every(([name, text]) => values[name] === text);
  if (isSame && !isMove) return [state];
  const next = edited({ ...state, entry: { ...state.entry, path } }, { changes });
  if (isMove || step !== undefined) next.view = { ...state.view, step: step || null };
  next.movesPlayer ||= step !== undefined;
  const outcome = sending([next, "push"]);
  return isMove ? [...outcome, "openPage"] : outcome;
}

/** @type {(state: State, name: string, text: string, at: number, startsEntry: boolean) => Outcome} */
function typed(state, name, text, at, startsEntry) {
  const { burst, entry } = state;
  if (valuesOf(entry)[name] === text) return [state];
  const goesOn = !startsEntry && burst?.name === name && at - burst.at < BURST_PAUSE;
  // Within a burst, the only edit that can be last is its previous key.
  const earlier = goesOn ? entry.edits.slice(0, -1) : entry.edits;
  const next = edited(state, { changes: { [name]: text } }, earlier);
  return [{ ...next, burst: { name, at } }, goesOn ? "writeSoon" : "push"];
}

/** @type {(state: State, all: State["told"]) => Outcome} */
function told(state, all) {
  if (JSON.stringify(all) === JSON.stringify(state.told)) return [state];
  return sending([{ ...state, told: all, number: state.number + 1 }]);
}

/** The entry's edits get new numbers, to be made again. @type {(state: State) => Outcome} */
function restored(state) {
  const restoredAt = state.number + 1;
  const edits = state.entry.edits.map((edit, n) => ({ ...edit, number: restoredAt + 1 + n }));
  const [entry, number] = [{ ...state.entry, edits }, restoredAt + edits.length];
  const reset = { movesPlayer: true, isAsOpened: false, burst: null };
  return sending([{ ...state, ...reset, entry, number, restoredAt }]);
}

/** @type {(state: State, reply: Reply) => Outcome} */
function answered(state, reply) {
  const { session, revision, path } = reply;
  // The connection was lost for long, or the server started again.
  if (session !== state.session) return restored({ ...state, session, revision });
  if (reply.answered !== state.number) return [state];
  if (path !== state.entry.path) return [state, "openPage"];

  const [values, settings] = [Object.entries(valuesOf(state.entry)), { ...reply.settings }];
  for (const [name, text] of values)
    if (settings[name] === clipped(text, state.mostBytes)) settings[name] = text;
  const isOwnChange =
    revision !== state.revision && values.some(([name, text]) => settings[name] !== text);
  const isAsOpened = state.isAsOpened && !isOwnChange;
  const next = {
    ...state,
    entry: { path, settings, edits: [] },
    query: isAsOpened ? state.query : reply.query,
    burst: isOwnChange ? null : state.burst,
    restoredAt: 0,
    revision,
    isAsOpened,
  };
  return [next, isOwnChange ? "push" : "write", "awaitDrawing"];
}

/**
 * The server hangs up on a huge message. Of a text that it would refuse, it gets just enough to do
 * so: the two ends, because a traceback has its error last.
 * @type {(text: string | null, mostBytes: number) => string | null}
 */
function clipped(text, mostBytes) {
  if (!text || text.length <= mostBytes / 3) return text;
  const [bytes, half] = [new TextEncoder().encode(text), mostBytes / 2 + 4];
  if (bytes.length <= 2 * half) return text;
  const ends = [bytes.subarray(0, half), bytes.subarray(-half)];
  return ends.map((end) => new TextDecoder().decode(end)).join("");
}

/** @type {(state: State) => ServerRequest} */
export function requestOf({ entry, number, restoredAt, mostBytes, told, view }) {
  /** A long text is left out if a later edit replaces it. @type {(texts: Written, later: Edit[]) => Written} */
  function short(texts, later) {
    const needed = Object.entries(texts).filter(
      ([name, text]) =>
        (text?.length ?? 0) < LONG_TEXT || !later.some((edit) => name in edit.changes),
    );
    return Object.fromEntries(needed.map(([name, text]) => [name, clipped(text, mostBytes)]));
  }
  const { settings, edits } = entry;
  return {
    number,
    restoring: restoredAt ? { number: restoredAt, settings: short(settings, edits) } : null,
    edits: edits.map((edit, n) => ({ ...edit, changes: short(edit.changes, edits.slice(n + 1)) })),
    told: { ...told, hide: Boolean(view.hide) },
  };
}
