// Whatever the order of edits, page changes, Back, replies and losses, the server ends up with
// what the visitor did, in the order in which they did it, and so does every entry of the history.
import assert from "node:assert/strict";
import { test } from "node:test";
import { after, opened, requestOf, valuesOf } from "../../seqviz/ui/web/address_state.js";

const DEFAULTS = { seqs: "a", flag: "0", size: "1", upload: null };
const PATHS = ["", "pad", "pack"];
const MOST_BYTES = 300_000;

// A row edit depends on the text that it meets, so one made twice or out of order shows.
const rewritten = (settings, row) => ({ ...settings, seqs: `${settings.seqs} ${row.tokens}` });

function seeded(seed) {
  let state = seed;
  return (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
}

// As ui/address.py, which tests/ui/test_address.py holds to the same rules.
class Server {
  static sessions = 0;
  session = `session ${Server.sessions++}`;
  settings = DEFAULTS;
  answered = 0;
  revision = 0;

  run(request, path) {
    if (request?.number > this.answered) {
      if (request.restoring?.number > this.answered)
        this.settings = { ...DEFAULTS, ...request.restoring.settings };
      for (const { number, changes, row } of request.edits) {
        if (number <= this.answered) continue;
        this.settings = row ? rewritten(this.settings, row) : { ...this.settings, ...changes };
      }
      this.answered = request.number;
    }
    return { ...this, path, query: JSON.stringify(this.settings), mostBytes: MOST_BYTES };
  }
}

class Tab {
  requests = [];
  replies = [];
  drawings = [];
  at = 0;

  constructor() {
    this.load("");
    this.history = [this.state.entry];
    // What each entry should hold, had the server answered everything at once.
    this.meant = [{ path: "", settings: DEFAULTS }];
  }

  load(path) {
    [this.server, this.page, this.request] = [new Server(), path, null];
    [this.requests, this.replies, this.drawings] = [[], [], []];
    this.state = opened(this.server.run(null, path), "", {});
  }

  // Like Streamlit: every run gets the latest request, and the page that was last opened.
  rerun() {
    this.requests.push([this.request, this.page]);
  }

  happen(event) {
    const before = JSON.stringify(this.state);
    const [state, ...effects] = after(this.state, event);
    assert.equal(JSON.stringify(this.state), before, "the old state is left as it was");
    this.state = state;
    for (const effect of effects) {
      if (effect === "push") this.history.splice(++this.at, Infinity, state.entry);
      if (effect === "write" || effect === "writeSoon") this.history[this.at] = state.entry;
      if (effect === "send") this.request = structuredClone(requestOf(state));
      if (effect === "openPage") this.page = state.entry.path;
      if (effect === "send" || effect === "openPage") this.rerun();
      if (effect === "awaitDrawing") this.drawings.push(state.number);
    }
    return effects;
  }

  // Each change is one entry, except that keys may share one.
  act(event, change, path = this.meant[this.at].path) {
    const [from, before] = [this.at, this.meant[this.at]];
    const meant = { path, settings: change(before.settings) };
    const isPushed = this.happen(event).includes("push");
    if (event.type !== "key" && !isPushed) assert.deepEqual(meant, before);
    if (isPushed) this.meant.splice(from + 1, Infinity, meant);
    else this.meant[from] = meant;
  }

  go(to) {
    if (to < 0 || to >= this.history.length) return;
    const entry = structuredClone(this.history[to]);
    [this.at, this.page] = [to, entry.path];
    this.rerun();
    this.happen({ type: "restore", place: { entry, query: "", view: {} } });
  }

  serve() {
    if (this.requests.length) this.replies.push(this.server.run(...this.requests.shift()));
  }

  deliver() {
    if (this.replies.length) this.happen({ type: "reply", reply: this.replies.shift() });
  }

  draw() {
    if (this.drawings.length) this.happen({ type: "drawn", number: this.drawings.shift() });
  }

  settle() {
    for (const type of ["flush", "repeat"]) {
      if (type === "flush" || this.state.drawn !== this.state.number) this.happen({ type });
      for (let n = 0; this.requests.length + this.replies.length + this.drawings.length; n++) {
        assert.ok(n < 500, "requests and replies come to an end");
        this.serve();
        this.deliver();
        this.draw();
      }
    }
    const { path, settings } = this.meant[this.at];
    assert.equal(this.state.drawn, this.state.number);
    assert.deepEqual([this.page, this.server.settings], [path, settings]);
    assert.deepEqual(this.state.entry, { path, settings, edits: [] });
  }
}

function moves(tab, pick, now) {
  const set = (changes, path) =>
    tab.act({ type: "change", changes, path }, (old) => ({ ...old, ...changes }), path);
  const key = (name) => {
    const event = { type: "key", name, text: `typed ${now}`, at: now, startsEntry: !pick(5) };
    tab.act(event, (old) => ({ ...old, [name]: event.text }));
  };
  const row = { tokens: [`token${now}`] };
  return [
    () => set({ flag: `${pick(2)}` }),
    () => set({ size: `${pick(3)}`, seqs: `example ${pick(2)}` }),
    () => set({}, PATHS[pick(PATHS.length)]),
    () => key("seqs"),
    () => key(pick(2) ? "seqs" : "size"),
    () => tab.act({ type: "row", row }, (old) => rewritten(old, row)),
    () => tab.happen({ type: "tell", told: { tries: now } }),
    () => tab.happen({ type: "flush" }),
    () => tab.go(tab.at - 1),
    () => tab.go(tab.at + 1),
    () => tab.rerun(), // a fold was opened
    () => tab.requests.shift(), // interrupted before it began
    () => tab.replies.shift(), // interrupted before it ended
    ...Array(3).fill(() => tab.serve()),
    ...Array(3).fill(() => tab.deliver()),
    () => tab.draw(),
    () => pick(4) || rareMoves(tab, now)[pick(4)](),
  ];
}

function rareMoves(tab, now) {
  return [
    () => tab.settle(),
    function restartServer() {
      [tab.server, tab.requests] = [new Server(), []];
      tab.rerun();
      tab.serve();
      while (tab.replies.length) tab.deliver();
    },
    function reload() {
      tab.load(tab.history[tab.at].path);
      tab.go(tab.at);
    },
    function upload() {
      tab.settle();
      tab.server.settings = { ...tab.server.settings, upload: `file ${now}` };
      tab.server.revision++;
      tab.meant.splice(tab.at + 1, Infinity, { path: tab.page, settings: tab.server.settings });
      tab.rerun();
      tab.settle();
    },
  ];
}

test("no order of events loses an edit, repeats one or swaps two", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const [tab, pick] = [new Tab(), seeded(seed * 7919)];
    try {
      for (let now = 0; now < 80_000; now += 1000) {
        const possible = moves(tab, pick, now);
        possible[pick(possible.length)]();
        // The controls never fall back to an older value, whatever has been answered.
        const [shown, meant] = [valuesOf(tab.state.entry), tab.meant[tab.at].settings];
        assert.deepEqual([shown.flag, shown.size], [meant.flag, meant.size]);
      }
      tab.settle();
      assert.equal(tab.history.length, tab.meant.length);
      for (const to of tab.history.keys()) {
        tab.go(to);
        tab.settle();
      }
    } catch (cause) {
      throw new Error(`seed ${seed}`, { cause });
    }
  }
});

test("keys share an entry until a pause, and are sent only when flushed", () => {
  const tab = new Tab();
  for (const at of [0, 1000, 2000, 9000])
    tab.happen({ type: "key", name: "seqs", text: `${at}`, at, startsEntry: false });
  assert.deepEqual(
    tab.history.map((entry) => valuesOf(entry).seqs),
    ["a", "2000", "9000"],
  );
  assert.deepEqual(tab.requests, []);
});

test("a request carries one huge text, cut to its two ends, and the tab keeps it whole", () => {
  const tab = new Tab();
  const texts = ["x", "y", "z"].map((letter) => `first ${letter.repeat(10 * MOST_BYTES)} last`);
  for (const seqs of texts) tab.happen({ type: "change", changes: { seqs } });
  assert.ok(JSON.stringify(tab.request).length < 1.01 * MOST_BYTES);
  tab.happen({ type: "reply", reply: tab.server.run(tab.request, "") });
  assert.match(tab.server.settings.seqs, /^first z+ last$/);
  assert.ok(tab.server.settings.seqs.length > MOST_BYTES);
  assert.ok(tab.state.entry.settings.seqs === texts[2]);
});

test("a step stays on its page, and the view goes along", () => {
  const tab = new Tab();
  tab.happen({ type: "view", path: "", view: { step: "sort", hide: true } });
  tab.happen({ type: "change", changes: {}, path: "pad" });
  tab.happen({ type: "view", path: "", view: { step: "pack" } });
  assert.deepEqual(tab.state.view, { step: null, hide: true });
  assert.equal(tab.request.told.hide, true);
});
