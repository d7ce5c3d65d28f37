// Mounts the player in Streamlit. The server never learns the step: it lives in the address.
/** @import { Page, Scene, View } from "../../draw/player/types.js" */
/** @import { Neighbours } from "./lecture.js" */
/** @import { Offer } from "./touch.js" */
/** @import { Given } from "./types.js" */
/**
 * @typedef {object} Data
 * @property {string} scene As JSON.
 * @property {boolean} [isFigure] If so, it has none of the rest.
 * @property {string} path
 * @property {string} link
 * @property {string | null} noLink
 * @property {number | null} pastedBatch A checksum of the padded batch that was pasted, if one was.
 * @property {Offer | null} touch
 * @property {Neighbours} neighbours
 * @property {{ id: number, name: string, html: string } | null} file
 */
import { saveFile } from "../../draw/player/pictures.js";
import { createPlayer } from "../../draw/player/player.js";
import { viewIn, withView } from "../../draw/player/view.js";
import { runOn } from "./lecture.js";
import { createPicks } from "./picks.js";
import { CLOUD_FRAME } from "./streamlit.js";
import { createTouch } from "./touch.js";
import { watchAddress, withAddress } from "./watching.js";

const HIDE_ANSWERS = "data-hide-answers";
const AS_GIVEN = "given"; // the step that shows a pasted batch

/** @type {() => HTMLElement | null} */
const scriptButton = () => document.querySelector(".st-key-export_python button");

/** Only the app has handles, so only here does the picture mention them. @param {Data} data */
function sceneOf({ scene: text, touch }) {
  /** @type {Scene} */
  const scene = JSON.parse(text);
  if (touch && text.includes("data-rows")) scene.words.hint = touch.words.hint;
  return scene;
}

/** @param {boolean} narrow */
const redraw = (narrow) => withAddress((address) => address.tell({ narrow }));

/** The main picture speaks for the page, or two of unequal width could ask in turn. @param {boolean} narrow */
function redrawFigure(narrow) {
  if (!document.querySelector("[data-seqviz=leads]")) redraw(narrow);
}

/** @param {ShadowRoot} root */
function mountFigure(root) {
  const player = createPlayer(root);
  let shown = "";
  /** @param {Data} data */
  function update(data) {
    if (data.scene !== shown) player.show(sceneOf(data), { isFigure: true, redraw: redrawFigure });
    shown = data.scene;
  }
  return { update, destroy: player.destroy };
}

/** The page's main picture. @type {(root: ShadowRoot, path: string) => ReturnType<typeof mountFigure>} */
function mountLeader(root, path) {
  const player = createPlayer(root);
  const touch = createTouch(root, player, path);
  createPicks(root, player);
  let [shown, view, remembered] = ["", "", ""];
  let [isLoading, mustMove, awaitedFile] = [false, false, 0];
  /** @type {number | null} */
  let pastedBatch = null;

  function remember() {
    remembered ||= view; // an untouched page keeps its plain address
    if (remembered === view || !window.seqvizAddress) return;
    remembered = view;
    window.seqvizAddress.rememberView(path, JSON.parse(view));
  }

  /** @type {(data: Data) => Page} */
  const pageOf = (data) => ({
    ownsKeys: true,
    start: window.seqvizAddress?.view() ?? viewIn(location.search),
    remember(now) {
      document.documentElement.toggleAttribute(HIDE_ANSWERS, now.hide);
      view = JSON.stringify(now);
      // A new scene's step belongs to the history entry that may be about to be added for it.
      if (!isLoading || !remembered) remember();
    },
    change: (changes) => withAddress((address) => address.change(changes)),
    redraw,
    open: (other) => withAddress((address) => address.change({ tab: null }, other)),
    runOn: (offset) => withAddress(() => runOn(data.neighbours, offset)),
    noLink: data.noLink,
    link: (now) =>
      `${location.origin}${location.pathname.replace(CLOUD_FRAME, "")}?${withView(data.link, now)}`,
    canDownload: (kind) => kind === "html" || Boolean(scriptButton()),
    download(kind, { step, hide }) {
      if (kind === "python") return scriptButton()?.click();
      // The server learns the step only now, and sends the file with its next run.
      awaitedFile = Date.now();
      withAddress((address) => address.tell({ export: { id: awaitedFile, path, step, hide } }));
    },
  });

  /** @param {View} wanted */
  function moveTo(wanted) {
    const wasLoading = isLoading;
    isLoading = true;
    player.restore(wanted);
    [isLoading, remembered] = [wasLoading, view];
  }

  function stopAwaitingFile() {
    if (awaitedFile) window.seqvizAddress?.tell({ export: null });
    awaitedFile = 0;
  }

  watchAddress(root, (address) => {
    mustMove ||= address.movesPlayer();
    if (!shown || !address.isDrawn()) return;
    const moves = mustMove;
    mustMove = false;
    if (moves) moveTo(address.view());
    remember();
  });

  return {
    update(data) {
      if (data.file?.id === awaitedFile) {
        saveFile(new Blob([data.file.html], { type: "text/html" }), data.file.name);
        stopAwaitingFile();
      }
      isLoading = true;
      touch.update(data.touch, () => {
        const page = pageOf(data);
        if (data.scene === shown) return player.setPage(page);
        const scene = sceneOf(data);
        const isNewBatch =
          data.pastedBatch !== pastedBatch && scene.steps.some((step) => step.name === AS_GIVEN);
        player.show(scene, page);
        pastedBatch = data.pastedBatch;
        // A new scene keeps the step, but someone who pastes a batch wants to see its faults.
        if (shown && isNewBatch) player.restore({ ...JSON.parse(view), step: AS_GIVEN });
        // Or the old scene's step would show for a moment.
        if (shown && mustMove && page.start) moveTo(page.start);
      });
      [isLoading, shown] = [false, data.scene];
    },
    destroy() {
      stopAwaitingFile();
      player.destroy();
      if (!document.querySelector("[data-seqviz=leads]"))
        document.documentElement.removeAttribute(HIDE_ANSWERS);
    },
  };
}

/** @type {WeakMap<ShadowRoot, ReturnType<typeof mountFigure>>} */
const mounted = new WeakMap();

/** @param {Given<Data> & { parentElement: ShadowRoot }} given */
export function render({ data, parentElement: root }) {
  const own =
    mounted.get(root) ?? (data.isFigure ? mountFigure(root) : mountLeader(root, data.path));
  mounted.set(root, own);
  own.update(data);
  // Streamlit also calls this when two runs overlap.
  return () => root.isConnected || own.destroy();
}
