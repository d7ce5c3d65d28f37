// Puts handles on the rows that a scene has marked (draw/touch.py), and lets their tokens be edited.
//
// An edit is a row's number and its new tokens. It goes into the address at once, and is sketched
// over the picture until the server (ui/touch.py) has rewritten the text.
/** @import { Player } from "../../draw/player/player.js" */
/**
 * @typedef {object} Offer
 * @property {string} version
 * @property {string[][]} rows
 * @property {string[][]} following What each row can grow by.
 * @property {number} most
 * @property {string[] | null} newRow
 * @property {number} answered The number of the last edit that is in the picture.
 * @property {{ number: number, html: string } | null} refusal
 * @property {Record<string, string>} words
 *
 * @typedef {SVGGraphicsElement} Part
 * @typedef {{ lengths: number[], pitches: number[], isDown: boolean, most?: number }} Marks
 * @typedef {{ row: number, tokens: string[], at?: number }} Edit `at` is a token that was typed.
 *
 * @typedef {object} Drag
 * @property {number} row
 * @property {number} length
 * @property {number} exact The handle's offset, in pixels.
 * @property {number} from
 * @property {number} x
 * @property {number} y
 * @property {boolean} isDown
 * @property {(length: number) => number} reach How far the handle is from where it is drawn, in pixels.
 * @property {[least: number, most: number]} limits
 * @property {number} pointer
 */
import {
  datum,
  element,
  isVisible,
  numbers,
  one,
  shape,
  shapes,
  within,
} from "../../draw/player/dom.js";
import { DRAWN } from "../../draw/player/stage.js";
import { wantsMotion } from "../../draw/player/timeline.js";
import { prepareMorph, scaleOf } from "./morph.js";
import { withAddress } from "./watching.js";

const REFUSAL_TIME = 6000;
const TIP_TIME = 1500;
const GAP = 3; // between two tokens
const HANDLE = { width: 7, inward: 7, outward: 18 }; // it takes little of its own token from a finger

/** @type {Offer} */
const NO_OFFER = {
  version: "",
  rows: [],
  following: [],
  most: 0,
  newRow: null,
  answered: Infinity,
  refusal: null,
  words: {},
};

/**
 * @param {ShadowRoot} root
 * @param {Player} player
 * @param {string} path Of the page.
 */
export function createTouch(root, player, path) {
  const [view, frame] = [".view", ".stage"].map((selector) => one(root, selector));
  const sketch = view.appendChild(element("div", { className: "sketch", ariaHidden: "true" }));
  let offer = NO_OFFER;
  /** @type {(Edit & { number: number })[]} */
  let unanswered = [];
  /** @type {Drag | null} */
  let drag = null;
  /** @type {{ form: HTMLElement, token: Part } | null} */
  let editor = null;
  /** @type {Part | undefined} */
  let pressed;
  /** @type {Animation[]} */
  let motion = [];
  /** Rows as they were, so that a row grows back with its own tokens. @type {string[][]} */
  let shortened = [];

  /** @type {(selector: string) => Part | undefined} */
  const inSight = (selector) => shapes(frame, selector).find(isVisible);
  /** @type {(b: number) => Part | undefined} */
  const handleOf = (b) => inSight(`.handle[data-sequence="${b}"]`);
  /** @type {(token: Element) => Part} */
  const cellOf = (token) => shapes(token, ".cell").find(isVisible) ?? one(token, ".cell");
  /** @type {(token: Element) => DOMRect} */
  const boxOf = (token) => cellOf(token).children[0].getBoundingClientRect();
  /** @type {(token: Element) => number[]} */
  const placeOf = (token) => datum(token, "token").split(",").map(Number);
  /** @type {(event: Event) => Part | undefined} */
  const tokenAt = (event) =>
    within(event, ".touchable [data-token] > .cell") && within(event, "[data-token]");
  /** @type {(handle: Part) => Part} */
  const tokenOf = (handle) => handle.closest("[data-token]") ?? handle;
  /** @type {(part: Element) => Marks} */
  const marks = (part) => JSON.parse(datum(part.closest("[data-rows]"), "rows"));
  /** A row as it will be. @type {(b: number) => string[]} */
  const rowOf = (b) => unanswered.findLast((edit) => edit.row === b)?.tokens ?? offer.rows[b] ?? [];
  /** @type {(b: number) => number} */
  const lengthOf = (b) => (drag?.row === b ? drag.length : rowOf(b).length);
  // Row numbers are about to change.
  const isRemoving = () => unanswered.some((edit) => !edit.tokens.length);

  /** A row with all that it can grow by. @type {(b: number) => string[]} */
  function grown(b) {
    const row = rowOf(b);
    const own = shortened.find(
      (old) => old.length > row.length && row.every((token, t) => token === old[t]),
    );
    return own ?? [...row, ...[...offer.rows[b], ...offer.following[b]].slice(row.length)];
  }

  /** @type {(token: Part, b: number, marks: Marks) => SVGElement} */
  function createHandle(token, b, { isDown, most }) {
    const [x, y, width, height] = numbers(token.querySelector("rect"), "x", "y", "width", "height");
    const length = offer.rows[b].length;
    const [middle, side] = !isDown
      ? [[x + width + 2, y + height / 2], height]
      : [[x + width / 2, y + height + 2], width];
    const tall = Math.min(side - 4, 20);
    const reach = `M${-HANDLE.inward} ${-side / 2 - 1}H${HANDLE.outward}v${side + 2}H${-HANDLE.inward}z`;
    const look = shape(
      "g",
      { transform: `translate(${middle}) rotate(${isDown ? 90 : 0})` },
      shape("path", { class: "reach", d: reach }),
      shape("rect", {
        x: -HANDLE.width / 2,
        y: -tall / 2,
        width: HANDLE.width,
        height: tall,
        rx: HANDLE.width / 2,
      }),
      shape("path", { class: "grip", d: `M0 ${-tall / 4}v${tall / 2}` }),
    );
    const attributes = {
      class: "handle added",
      "data-kind": "handle",
      "data-sequence": b,
      tabindex: 0,
      role: "slider",
      "aria-label": offer.words.length.replace("#", `${b}`),
      "aria-orientation": isDown ? "vertical" : "horizontal",
      "aria-valuemin": 1,
      "aria-valuenow": length,
      "aria-valuemax": Math.min(most ?? Infinity, offer.most, grown(b).length),
    };
    return shape("g", attributes, shape("title", {}, offer.words.drag), look);
  }

  function createAddButton() {
    return shape(
      "g",
      {
        class: "new-row added",
        "data-kind": "handle",
        tabindex: 0,
        role: "button",
        "aria-label": offer.words.add,
      },
      shape("title", {}, offer.words.add),
      shape("circle", { class: "reach", r: 14 }),
      shape("circle", { r: 7 }),
      shape("path", { d: "M-3.5 0h7M0-3.5v7" }),
    );
  }

  function addHandles() {
    for (const part of frame.querySelectorAll(".added")) part.remove();
    for (const rows of frame.querySelectorAll("[data-rows]")) {
      const marked = marks(rows);
      const isTyped = `${marked.lengths}` === `${offer.rows.map((row) => row.length)}`;
      if (!rows.closest("[data-panel]")?.classList.toggle("touchable", isTyped)) continue;
      for (const token of shapes(rows, "[data-token]")) {
        const [b, t] = placeOf(token);
        token.append(shape("title", { class: "added" }, offer.words.edit));
        if (t < marked.lengths[b] - 1) continue;
        token.append(createHandle(token, b, marked));
        // What is drawn last lies on top, and the handle reaches over the padding beside it.
        token.parentNode?.append(token);
      }
      const place = rows.querySelector("[data-new-row]");
      if (!place || !offer.newRow) continue;
      place.append(createAddButton());
      place.parentNode?.append(place); // Tab comes to it after the handles
    }
  }

  // Columns differ in size. Beyond those that are drawn, the nearest one stands for the rest.
  /** @type {(handle: Part) => Drag["reach"]} */
  function reachOf(handle) {
    const [{ pitches }, scale] = [marks(handle), scaleOf(handle.closest("[data-rows]"))];
    const [column] = numbers(tokenOf(handle), "data-column");
    const drawn = placeOf(tokenOf(handle))[1] + 1;
    /** @param {number} length The size of the column that a row of this length ends in. */
    const pitch = (length) =>
      pitches[Math.max(0, Math.min(column + length - drawn, pitches.length - 1))] * scale;
    return (length) => {
      let pixels = 0;
      for (let n = drawn + 1; n <= length; n++) pixels += pitch(n);
      for (let n = drawn; n > length; n--) pixels -= pitch(n);
      return pixels;
    };
  }

  /** @type {(over: HTMLElement, box: DOMRect, offset?: number[]) => HTMLElement} */
  function lay(over, box, [x, y] = [0, 0]) {
    const corner = view.getBoundingClientRect();
    const sides = {
      left: box.x - corner.x + x,
      top: box.y - corner.y + y,
      width: box.width,
      height: box.height,
    };
    for (const [name, value] of Object.entries(sides)) over.style.setProperty(name, `${value}px`);
    over.style.fontSize = `${Math.max(12, box.height * 0.56)}px`;
    return over;
  }

  /** @type {(handle: Part, b: number, length: number) => void} */
  function sketchRow(handle, b, length) {
    const [drawn, reach, cell] = [offer.rows[b].length, reachOf(handle), cellOf(tokenOf(handle))];
    const { isDown } = marks(handle);
    /** @param {number} pixels */
    const along = (pixels) => (isDown ? [0, pixels] : [pixels, 0]);
    for (const token of shapes(handle.closest("[data-rows]") ?? frame, `[data-token^="${b},"]`))
      token.classList.toggle("leaving", placeOf(token)[1] >= length);
    const box = boxOf(tokenOf(handle));
    for (const [n, text] of grown(b).slice(drawn, length).entries()) {
      const ghost = element("span", { className: "ghost", textContent: text });
      ghost.style.setProperty("--own", getComputedStyle(cell).color);
      const [start, size] = [reach(drawn + n) + GAP, reach(drawn + n + 1) - reach(drawn + n) - GAP];
      const place = isDown
        ? new DOMRect(box.x, box.bottom + start, box.width, size)
        : new DOMRect(box.right + start, box.y, size, box.height);
      sketch.append(lay(ghost, place));
    }
    const offset = along(drag?.row === b ? drag.exact : reach(length));
    const scale = scaleOf(handle.parentNode);
    // The ghosts lie over the picture, so the handle is sketched over them too.
    const knob = element("span", { className: length ? "knob" : "knob removes" });
    if (!length) knob.append(element("b", { textContent: offer.words.remove }));
    handle.style.translate = "";
    sketch.append(lay(knob, one(handle, "rect").getBoundingClientRect(), offset));
    handle.style.translate = offset.map((side) => `${side / scale}px`).join(" ");
    handle.setAttribute("aria-valuenow", `${Math.max(1, length)}`);
  }

  function drawSketch() {
    sketch.replaceChildren();
    for (const token of frame.querySelectorAll(".leaving")) token.classList.remove("leaving");
    for (const handle of frame.querySelectorAll(".handle[style]")) {
      handle.removeAttribute("style");
      handle.setAttribute(
        "aria-valuenow",
        `${offer.rows[numbers(handle, "data-sequence")[0]].length}`,
      );
    }
    const resized = [
      ...unanswered.filter((edit) => edit.at === undefined),
      ...(drag ? [drag] : []),
    ];
    for (const b of new Set(resized.map((edit) => edit.row))) {
      stopMotion();
      const handle = handleOf(b);
      if (handle) sketchRow(handle, b, lengthOf(b));
    }
  }

  function stopMotion() {
    for (const each of motion.splice(0)) each.finish();
  }

  /** @param {Edit} edit */
  function request(edit) {
    const { row, tokens } = edit;
    if (isRemoving() || JSON.stringify(tokens) === JSON.stringify(rowOf(row))) return;
    player.pause();
    const [sent, { version }] = [{ ...edit, number: Infinity }, offer];
    unanswered.push(sent);
    withAddress((address) => {
      sent.number = address.editRow({ version, row, tokens, path });
    });
    drawSketch();
  }

  /** @type {(row: number, length: number) => void} */
  function resize(row, length) {
    if (length && length < rowOf(row).length) shortened = [grown(row), ...shortened].slice(0, 32);
    request({ row, tokens: grown(row).slice(0, length) });
  }

  function addRow() {
    const row = Math.max(offer.rows.length, ...unanswered.map((edit) => edit.row + 1));
    if (offer.newRow) request({ row, tokens: offer.newRow });
  }

  /** @param {number} b */
  const removeRow = (b) => offer.rows.length > 1 && resize(b, 0);

  // A line of text cannot end in a space, so such a length is passed over.
  /** @type {(b: number, wanted: number, least: number, most: number) => number} */
  function allowed(b, wanted, least, most) {
    const [tokens, way] = [grown(b), wanted < lengthOf(b) ? -1 : 1];
    let length = Math.max(least, Math.min(wanted, most));
    while (tokens[length - 1]?.trim() === "" && length > least && length < most) length += way;
    return length;
  }

  /** @type {(event: PointerEvent, handle: Part) => void} */
  function startDrag(event, handle) {
    const [row, most] = numbers(handle, "data-sequence", "aria-valuemax");
    const [length, reach] = [lengthOf(row), reachOf(handle)];
    stopMotion();
    player.pause();
    drag = {
      row,
      length,
      exact: reach(length),
      from: length,
      x: event.x,
      y: event.y,
      isDown: marks(handle).isDown,
      reach,
      limits: [offer.rows.length > 1 ? 0 : 1, most],
      pointer: event.pointerId,
    };
    frame.setPointerCapture(event.pointerId); // the handle itself may be replaced meanwhile
  }

  /** @type {(event: PointerEvent) => void} */
  function moveDrag(event) {
    if (event.pointerId !== drag?.pointer) return;
    const { isDown, reach, limits, row, from } = drag;
    const moved = reach(from) + (isDown ? event.y - drag.y : event.x - drag.x);
    drag.exact = Math.max(reach(limits[0]), Math.min(moved, reach(limits[1])));
    let nearest = limits[0];
    while (nearest < limits[1] && reach(nearest) + reach(nearest + 1) < 2 * moved) nearest++;
    drag.length = allowed(row, nearest, ...limits);
    drawSketch();
  }

  /** @type {(event: { pointerId: number, type?: string }) => void} */
  function endDrag(event) {
    if (event.pointerId !== drag?.pointer) return;
    const { row, length, from } = drag;
    drag = null;
    if (event.type === "pointerup" && length !== from) {
      player.focus(); // after a drag, the arrow keys step again
      resize(row, length);
    }
    drawSketch();
  }

  /** @type {(refocus?: boolean) => void} */
  function closeEditor(refocus) {
    const { form, token } = editor ?? {};
    editor = null;
    form?.remove();
    if (refocus && token?.isConnected) player.focus(cellOf(token));
  }

  /** @type {(token: Part, text?: string, refusal?: string) => void} */
  function openEditor(token, text, refusal) {
    closeEditor();
    stopMotion();
    player.pause();
    const [b, t] = placeOf(token);
    const input = element("input", {
      value: text ?? rowOf(b)[t],
      maxLength: 200,
      spellcheck: false,
      enterKeyHint: "done",
    });
    input.setAttribute("autocapitalize", "off");
    input.ariaLabel = offer.words.token.replace("#", `${b}`).replace("@", `${t}`);
    const form = element("form", { className: "editor" });
    const below = element("div");
    if (refusal) below.append(element("p", { role: "alert", innerHTML: refusal }));
    if (offer.rows.length > 1) {
      const remove = below.appendChild(
        element("button", { type: "button", textContent: offer.words.remove }),
      );
      remove.onpointerdown = (event) => event.preventDefault(); // Safari would blur the box first
      remove.onclick = () => {
        closeEditor();
        player.focus();
        removeRow(b);
      };
    }
    form.append(input, below);

    /** @type {(refocus: boolean) => void} */
    function submit(refocus) {
      const typed = input.value.toWellFormed();
      closeEditor(refocus);
      request({ row: b, at: t, tokens: rowOf(b).map((old, n) => (n === t ? typed : old)) });
    }
    form.onsubmit = (event) => {
      event.preventDefault();
      submit(true);
    };
    form.addEventListener("focusout", (event) => {
      if (editor?.form !== form || form.contains(/** @type {Node | null} */ (event.relatedTarget)))
        return;
      if (input.value === text) closeEditor();
      else submit(false);
    });
    // Streamlit's shortcuts would take keys typed in a shadow root.
    form.onkeyup = form.onkeypress = (event) => event.stopPropagation();
    form.onkeydown = (event) => {
      event.stopPropagation();
      if (event.key === "Escape" && !event.isComposing) closeEditor(true);
    };
    editor = { form, token };
    view.append(form);
    placeEditor(form, token);
    input.focus({ preventScroll: true });
    input.select();
  }

  /** @type {(form: HTMLElement, token: Part) => void} */
  function placeEditor(form, token) {
    const box = boxOf(token);
    lay(form, box);
    form.classList.toggle("to-the-left", box.x > view.getBoundingClientRect().right - 240);
  }

  /** @type {(token: Part) => void} */
  function showTip(token) {
    const tip = element("div", { className: "tip", ariaHidden: "true" });
    tip.append(element("span", { textContent: offer.words.again }));
    view.append(lay(tip, boxOf(token)));
    setTimeout(() => tip.remove(), TIP_TIME);
  }

  /** @type {(edit: Edit, html: string) => void} */
  function refuse({ row, at, tokens }, html) {
    const token = inSight(`.touchable [data-token="${row},${at}"]`);
    if (token && at !== undefined) return openEditor(token, tokens[at], html);
    const note = view.appendChild(
      element("p", { className: "refusal", role: "alert", innerHTML: html }),
    );
    setTimeout(() => note.remove(), REFUSAL_TIME);
  }

  /** @type {(event: KeyboardEvent, handle: Part) => boolean} */
  function onHandleKey({ key }, handle) {
    const [b, most] = numbers(handle, "data-sequence", "aria-valuemax");
    const length = lengthOf(b);
    const up = handle.getAttribute("aria-orientation") === "vertical" ? -1 : 1;
    const wanted = {
      ArrowRight: length + 1,
      ArrowLeft: length - 1,
      ArrowUp: length + up,
      ArrowDown: length - up,
      Home: 1,
      End: most,
    }[key];
    if (wanted !== undefined) resize(b, allowed(b, wanted, 1, most));
    else if (key === "Delete" || key === "Backspace") removeRow(b);
    else if (key === "Enter") openEditor(tokenOf(handle));
    else return false;
    return true;
  }

  /** @type {(event: Event) => Part | undefined} */
  const handleAt = (event) => within(event, ".handle");

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [{ key }, token, handle] = [event, tokenAt(event), handleAt(event)];
    if (drag && key === "Escape") endDrag({ pointerId: drag.pointer });
    else if (within(event, ".new-row") && (key === "Enter" || key === " ")) addRow();
    else if (token && (key === "Enter" || key === "F2")) openEditor(token);
    else if (!(handle && onHandleKey(event, handle))) return;
    event.preventDefault();
    event.stopPropagation();
  }

  const isOpened = () => Boolean(frame.closest(".opened"));
  frame.addEventListener(DRAWN, addHandles);
  frame.addEventListener("keydown", onKey);
  frame.addEventListener("pointerdown", (event) => {
    const handle = handleAt(event);
    if (handle && !event.button && !drag && !isRemoving() && !isOpened()) startDrag(event, handle);
  });
  frame.addEventListener("pointermove", moveDrag);
  frame.addEventListener("pointerup", endDrag);
  frame.addEventListener("pointercancel", endDrag);
  // Safari knows no `touch-action` inside an SVG.
  frame.addEventListener("touchstart", (event) => drag && event.preventDefault(), {
    passive: false,
  });
  // The first click or tap on a token points at it, and the second edits it.
  frame.addEventListener(
    "click",
    (event) => {
      const token = isOpened() ? undefined : tokenAt(event);
      view.querySelector(".tip")?.remove();
      if (token && token === pressed) openEditor(token);
      else if (token) showTip(token);
      else if (within(event, ".new-row") && !isOpened()) addRow();
      pressed = token === pressed ? undefined : token;
    },
    true,
  );

  // Gives a function that finds, in the next scene, the part that has the keyboard now.
  /** @type {(removed: boolean) => () => void} */
  function keepFocus(removed) {
    const part = frame.querySelector(":focus");
    if (!part) return () => {};
    const [b, token] = [datum(part, "sequence"), datum(part.closest("[data-token]"), "token")];
    return () => {
      const again = b
        ? handleOf(removed ? Math.min(+b, offer.rows.length - 1) : +b)
        : part.matches(".new-row") && inSight(".new-row");
      const same = inSight(`.touchable [data-token="${token}"]`);
      if (again) again.focus();
      else if (!part.matches(":focus")) player.focus(same && cellOf(same));
    };
  }

  // The rows after a removed one move up, and only a token's key says which row it is in.
  /** @type {(row: number) => (key: string) => string} */
  const withoutRow = (row) => (key) => {
    const [, b, t] = key.match(/^(\d+),(\d+|end)$/) ?? [];
    return b === undefined || +b === row ? "removed" : `${+b > row ? +b - 1 : b},${t}`;
  };

  return {
    /**
     * @param {Offer | null} newOffer
     * @param {() => void} draw Puts the server's new scene on the stage, if there is one.
     */
    update(newOffer, draw) {
      const { refusal, rows, version, answered: last } = newOffer ?? NO_OFFER;
      const answered = unanswered.filter((edit) => edit.number <= last);
      const refused = answered.find((edit) => edit.number === refusal?.number);
      const removal =
        rows.length < offer.rows.length ? answered.find((edit) => !edit.tokens.length) : undefined;
      const isOtherText = offer.version !== version;
      const areOtherRows = Boolean(removal) || !newOffer || (isOtherText && !answered.length);
      const morph =
        answered.length > 0 &&
        !refused &&
        wantsMotion() &&
        prepareMorph(frame, removal && withoutRow(removal.row));
      const [restoreFocus, svg] = [keepFocus(Boolean(removal)), frame.firstChild];
      unanswered = unanswered.filter((edit) => edit.number > last);
      if (refused || areOtherRows) drag = null;
      offer = newOffer ?? NO_OFFER;
      draw();
      if (svg === frame.firstChild && isOtherText) addHandles();
      if (svg !== frame.firstChild || isOtherText) restoreFocus();
      const token =
        !areOtherRows && inSight(`.touchable [data-token="${datum(editor?.token, "token")}"]`);
      if (editor && token) {
        editor.token = token;
        placeEditor(editor.form, token);
      } else closeEditor();
      if (refused && refusal) refuse(refused, refusal.html);
      drawSketch();
      if (morph && !unanswered.length && !drag) motion = morph();
    },
  };
}
