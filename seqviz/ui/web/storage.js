// What this tab keeps over a reload. In another site's frame, a browser may allow no storage.

const LONGEST = 1_000_000;
const OWN_TEXT = "own-text";

/** @type {Map<string, string>} */
const untilReload = new Map();

/** @type {(name: string) => string | null} */
export function stored(name) {
  try {
    return sessionStorage.getItem(`seqviz-${name}`);
  } catch {
    return untilReload.get(name) ?? null;
  }
}

/** @type {(name: string, text: string) => void} */
export function store(name, text) {
  try {
    sessionStorage.setItem(`seqviz-${name}`, text);
  } catch {
    untilReload.set(name, text);
  }
}

// The visitor's own sequences, kept while they look at an example.
export const ownText = {
  get: () => stored(OWN_TEXT),
  /** @param {string} text */
  set(text) {
    if (text.trim() && text.length <= LONGEST) store(OWN_TEXT, text);
  },
};
