// Puts handles on the rows that a scene has marked (draw/touch.py), and lets their tokens be edited.
//
// An edit is a row's number and a function from its tokens to new ones. It is sketched over the
// picture at once. One edit at a time goes to the server (ui/touch.py), which rewrites the text;
// the others wait, and are applied to the rows that come back.

const ANSWER_TIMEOUT = 15_000; // the connection is lost, so the sketch is taken back
const REFUSAL_TIME = 6000;
const TIP_TIME = 1500;
const HANDLE = { width: 7, inward: 7, outward: 18 }; // it takes little of its own token from a finger

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function createTouch(root, player) {
  const [view, frame] = [".view", ".stage"].map((selector) => root.querySelector(selector));
  const sketch = view.appendChild(element("div", { className: "sketch", ariaHidden: "true" }));
  let offer, send, drag, editor, sent, answerTimer, pressed;
  let waiting = [];
  let motion = [];
  let shortened = []; // rows as they were, so that a row grows back with its own tokens

  const isInSight = (part) => part.checkVisibility({ visibilityProperty: true }) && !part.closest("[data-away]");
  const inSight = (selector) => [...frame.querySelectorAll(selector)].find(isInSight);
  const handleOf = (b) => inSight(`.handle[data-sequence="${b}"]`);
  const cellOf = (token) => [...token.querySelectorAll(".cell")].find(isInSight) ?? token.querySelector(".cell");
  const placeOf = (token) => token.dataset.token.split(",").map(Number);
  const tokenAt = (event) => event.target.closest(".touchable [data-token] > .cell")?.parentNode;
  const marks = (part) => JSON.parse(part.closest("[data-rows]").dataset.rows);
  const pending = () => [sent, ...waiting, drag].filter(Boolean);
  const lengthOf = (b) => pending().findLast((edit) => edit.row === b && "length" in edit)?.length ?? offer.rows[b].length;
  // Row numbers are about to change.
  const isRemoving = () => [sent, ...waiting].some((edit) => edit?.length === 0);

  // A row with all that it can grow by.
  function grown(b) {
    const row = offer.rows[b];
    const own = shortened.find((old) => old.length > row.length && row.every((token, t) => token === old[t]));
    return [...(own ?? row), ...offer.following[b]];
  }

  function createHandle(token, b, { pitch, most }) {
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => +token.querySelector("rect").getAttribute(name));
    const length = offer.rows[b].length;
    const [middle, side] = pitch[0] ? [[x + width + 2, y + height / 2], height] : [[x + width / 2, y + height + 2], width];
    const tall = Math.min(side - 4, 20);
    const reach = `M${-HANDLE.inward} ${-side / 2 - 1}H${HANDLE.outward}v${side + 2}H${-HANDLE.inward}z`;
    const look = shape(
      "g",
      { transform: `translate(${middle}) rotate(${pitch[0] ? 0 : 90})` },
      shape("path", { class: "reach", d: reach }),
      shape("rect", { x: -HANDLE.width / 2, y: -tall / 2, width: HANDLE.width, height: tall, rx: HANDLE.width / 2 }),
      shape("path", { class: "grip", d: `M0 ${-tall / 4}v${tall / 2}` }),
    );
    const attributes = {
      class: "handle added",
      "data-kind": "handle",
      "data-sequence": b,
      tabindex: 0,
      role: "slider",
      "aria-label": offer.words.length.replace("#", b),
      "aria-orientation": pitch[0] ? "horizontal" : "vertical",
      "aria-valuemin": 1,
      "aria-valuenow": length,
      "aria-valuemax": Math.min(most ?? Infinity, offer.most, grown(b).length),
    };
    return shape("g", attributes, shape("title", {}, offer.words.drag), look);
  }

  function createAddButton() {
    return shape(
      "g",
      { class: "new-row added", "data-kind": "handle", tabindex: 0, role: "button", "aria-label": offer.words.add },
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
      const isTyped = `${marked.lengths}` === `${offer?.rows.map((row) => row.length)}`;
      if (!rows.closest("[data-panel]").classList.toggle("touchable", isTyped)) continue;
      for (const token of rows.querySelectorAll("[data-token]")) {
        const [b, t] = placeOf(token);
        token.append(shape("title", { class: "added" }, offer.words.edit));
        if (t < marked.lengths[b] - 1) continue;
        token.append(createHandle(token, b, marked));
        // What is drawn last lies on top, and the handle reaches over the padding beside it.
        token.parentNode.append(token);
      }
      const place = rows.querySelector("[data-new-row]");
      if (!place || !offer.newRow) continue;
      place.append(createAddButton());
      place.parentNode.append(place); // Tab comes to it after the handles
    }
  }

  // The way from one token to the next, in the screen's pixels.
  function pitchOf(handle) {
    const scale = handle.closest("[data-rows]").getScreenCTM().a;
    return marks(handle).pitch.map((side) => side * scale);
  }

  function lay(over, box, [x, y] = [0, 0]) {
    const corner = view.getBoundingClientRect();
    const sides = { left: box.x - corner.x + x, top: box.y - corner.y + y, width: box.width, height: box.height };
    for (const [name, value] of Object.entries(sides)) over.style[name] = `${value}px`;
    over.style.fontSize = `${Math.max(11, box.height * 0.56)}px`;
    return over;
  }

  function sketchRow(handle, b, length) {
    const [drawn, pitch, cell] = [offer.rows[b].length, pitchOf(handle), cellOf(handle.parentNode)];
    for (const token of handle.closest("[data-rows]").querySelectorAll(`[data-token^="${b},"]`))
      token.classList.toggle("leaving", placeOf(token)[1] >= length);
    const box = cell.firstChild.getBoundingClientRect();
    for (const [n, text] of grown(b).slice(drawn, length).entries()) {
      const ghost = element("span", { className: "ghost", textContent: text });
      ghost.style.setProperty("--own", getComputedStyle(cell).color);
      sketch.append(lay(ghost, box, pitch.map((side) => side * (n + 1))));
    }
    const offset = pitch.map((side) => side * ((drag?.row === b ? drag.exact : length) - drawn));
    const scale = handle.parentNode.getScreenCTM().a;
    // The ghosts lie over the picture, so the handle is sketched over them too.
    const knob = element("span", { className: length ? "knob" : "knob removes" });
    if (!length) knob.append(element("b", { textContent: offer.words.remove }));
    handle.style.translate = "";
    sketch.append(lay(knob, handle.querySelector("rect").getBoundingClientRect(), offset));
    handle.style.translate = offset.map((side) => `${side / scale}px`).join(" ");
    handle.ariaValueNow = Math.max(1, length);
  }

  function drawSketch() {
    sketch.replaceChildren();
    for (const token of frame.querySelectorAll(".leaving")) token.classList.remove("leaving");
    for (const handle of frame.querySelectorAll(".handle[style]")) {
      handle.removeAttribute("style");
      handle.ariaValueNow = offer.rows[handle.dataset.sequence].length;
    }
    for (const b of new Set(pending().filter((edit) => "length" in edit).map((edit) => edit.row))) {
      stopMotion();
      if (handleOf(b)) sketchRow(handleOf(b), b, lengthOf(b));
    }
  }

  function stopMotion() {
    for (const each of motion.splice(0)) each.finish();
  }

  function sendNext() {
    if (sent || !waiting.length) return;
    sent = { ...waiting.shift(), number: Math.max(Date.now(), offer.answered + 1) };
    const { row = offer.rows.length, number } = sent;
    const tokens = "length" in sent ? grown(row).slice(0, sent.length) : sent.tokens(offer.rows[row]);
    if (`${tokens.map(encodeURI)}` === `${offer.rows[row]?.map(encodeURI)}`) {
      sent = null;
      return sendNext();
    }
    if (sent.length && sent.length < offer.rows[row].length) {
      const whole = grown(row).slice(0, -offer.following[row].length);
      shortened = [whole, ...shortened].slice(0, 32);
    }
    send({ number, version: offer.version, row, tokens });
    answerTimer = setTimeout(giveUp, ANSWER_TIMEOUT);
  }

  function giveUp() {
    [sent, waiting, drag] = [null, [], null];
    drawSketch();
  }

  function request(edit) {
    if (isRemoving()) return;
    player.pause();
    const last = waiting.at(-1);
    if (last?.row === edit.row && last?.length && edit.length) waiting.pop();
    waiting.push(edit);
    sendNext();
    drawSketch();
  }

  const addRow = () => request({ tokens: () => offer.newRow });
  const removeRow = (b) => offer.rows.length > 1 && request({ row: b, length: 0 });

  // A line of text cannot end in a space, so such a length is passed over.
  function allowed(b, wanted, least, most) {
    const [tokens, way] = [grown(b), wanted < lengthOf(b) ? -1 : 1];
    let length = Math.max(least, Math.min(wanted, most));
    while (tokens[length - 1]?.trim() === "" && length > least && length < most) length += way;
    return length;
  }

  function startDrag(event, handle) {
    const row = +handle.dataset.sequence;
    const length = lengthOf(row);
    stopMotion();
    player.pause();
    const limits = [offer.rows.length > 1 ? 0 : 1, +handle.ariaValueMax];
    drag = { row, length, exact: length, from: length, x: event.x, y: event.y, pitch: pitchOf(handle), limits, pointer: event.pointerId };
    frame.setPointerCapture(event.pointerId); // the handle itself may be replaced meanwhile
  }

  function moveDrag(event) {
    if (event.pointerId !== drag?.pointer) return;
    const { pitch, limits, row, from } = drag;
    const moved = pitch[0] ? (event.x - drag.x) / pitch[0] : (event.y - drag.y) / pitch[1];
    drag.exact = Math.max(limits[0], Math.min(from + moved, limits[1]));
    drag.length = allowed(row, Math.round(drag.exact), ...limits);
    drawSketch();
  }

  function endDrag(event) {
    if (event.pointerId !== drag?.pointer) return;
    const { row, length, from } = drag;
    drag = null;
    if (event.type === "pointerup" && length !== from) {
      player.focus(); // after a drag, the arrow keys step again
      request({ row, length });
    }
    drawSketch();
  }

  function closeEditor(refocus) {
    const { form, token } = editor ?? {};
    editor = null;
    form?.remove();
    if (refocus && token?.isConnected) player.focus(cellOf(token));
  }

  function openEditor(token, text, refusal) {
    closeEditor();
    stopMotion();
    player.pause();
    const [b, t] = placeOf(token);
    const input = element("input", { value: text ?? offer.rows[b][t], maxLength: 200, spellcheck: false, enterKeyHint: "done" });
    input.setAttribute("autocapitalize", "off");
    input.ariaLabel = offer.words.token.replace("#", b).replace("@", t);
    const form = element("form", { className: "editor" });
    const below = element("div");
    if (refusal) below.append(element("p", { role: "alert", innerHTML: refusal }));
    if (offer.rows.length > 1) {
      const remove = below.appendChild(element("button", { type: "button", textContent: offer.words.remove }));
      remove.onpointerdown = (event) => event.preventDefault(); // Safari would blur the box first
      remove.onclick = () => (closeEditor(), player.focus(), removeRow(b));
    }
    form.append(input, below);

    function submit(refocus) {
      const typed = input.value.toWellFormed();
      closeEditor(refocus);
      request({ row: b, typed, at: t, tokens: (row) => row.map((token, n) => (n === t ? typed : token)) });
    }
    form.onsubmit = (event) => (event.preventDefault(), submit(true));
    form.addEventListener("focusout", (event) => {
      if (editor?.form !== form || form.contains(event.relatedTarget)) return;
      if (input.value === text) closeEditor();
      else submit(false);
    });
    // Streamlit's shortcuts would take keys typed in a shadow root.
    form.onkeyup = form.onkeypress = (event) => event.stopPropagation();
    form.onkeydown = (event) => {
      event.stopPropagation();
      if (event.key === "Escape" && !event.isComposing) closeEditor(true);
    };
    editor = { form, token, input, text };
    view.append(form);
    placeEditor();
    input.focus({ preventScroll: true });
    input.select();
  }

  function placeEditor() {
    const { form, token } = editor;
    const box = cellOf(token).firstChild.getBoundingClientRect();
    lay(form, box);
    form.classList.toggle("to-the-left", box.x > view.getBoundingClientRect().right - 240);
  }

  function showTip(token) {
    const tip = element("div", { className: "tip", ariaHidden: "true" });
    tip.append(element("span", { textContent: offer.words.again }));
    view.append(lay(tip, cellOf(token).firstChild.getBoundingClientRect()));
    setTimeout(() => tip.remove(), TIP_TIME);
  }

  function refuse({ row, at, typed }) {
    const token = inSight(`.touchable [data-token="${row},${at}"]`);
    if (token) return openEditor(token, typed, offer.refusal);
    const note = view.appendChild(element("p", { className: "refusal", role: "alert", innerHTML: offer.refusal }));
    setTimeout(() => note.remove(), REFUSAL_TIME);
  }

  function onHandleKey({ key }, handle) {
    const b = +handle.dataset.sequence;
    const [length, most] = [lengthOf(b), +handle.ariaValueMax];
    const up = handle.ariaOrientation === "vertical" ? -1 : 1;
    const wanted = { ArrowRight: length + 1, ArrowLeft: length - 1, ArrowUp: length + up, ArrowDown: length - up, Home: 1, End: most }[key];
    if (wanted !== undefined) request({ row: b, length: allowed(b, wanted, 1, most) });
    else if (key === "Delete" || key === "Backspace") removeRow(b);
    else if (key === "Enter") openEditor(handle.parentNode);
    else return false;
    return true;
  }

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { target, key } = event;
    if (drag && key === "Escape") endDrag({ pointerId: drag.pointer });
    else if (target.matches(".new-row") && (key === "Enter" || key === " ")) addRow();
    else if (tokenAt(event) && (key === "Enter" || key === "F2")) openEditor(tokenAt(event));
    else if (!(target.matches(".handle") && onHandleKey(event, target))) return;
    event.preventDefault();
    event.stopPropagation();
  }

  const isOpened = () => Boolean(frame.closest(".opened"));
  frame.addEventListener("keydown", onKey);
  frame.addEventListener("pointerdown", (event) => {
    const handle = event.target.closest(".handle");
    if (handle && !event.button && !drag && !isRemoving() && !isOpened()) startDrag(event, handle);
  });
  frame.addEventListener("pointermove", moveDrag);
  frame.addEventListener("pointerup", endDrag);
  frame.addEventListener("pointercancel", endDrag);
  // Safari knows no `touch-action` inside an SVG.
  frame.addEventListener("touchstart", (event) => drag && event.preventDefault(), { passive: false });
  // The first click or tap on a token points at it, and the second edits it.
  frame.addEventListener(
    "click",
    (event) => {
      const token = isOpened() ? null : tokenAt(event);
      view.querySelector(".tip")?.remove();
      if (token && token === pressed) openEditor(token);
      else if (token) showTip(token);
      else if (event.target.closest(".new-row") && !isOpened()) addRow();
      pressed = token === pressed ? null : token;
    },
    true,
  );

  // Gives a function that finds, in the next scene, the part that has the keyboard now.
  function keepFocus(removed) {
    const part = frame.querySelector(":focus");
    if (!part) return () => {};
    const [b, token] = [part.dataset.sequence, part.closest("[data-token]")?.dataset.token];
    return () => {
      const again = b ? handleOf(removed ? Math.min(b, offer?.rows.length - 1) : b) : part.matches(".new-row") && inSight(".new-row");
      const same = inSight(`.touchable [data-token="${token}"]`);
      if (again) again.focus();
      else if (!part.matches(":focus")) player.focus(same && cellOf(same));
    };
  }

  // The rows after a removed one move up, and only a token's key says which row it is in.
  const withoutRow = (row) => (key) => {
    const [, b, t] = key.match(/^(\d+),(\d+|end)$/) ?? [];
    return b === undefined || +b === row ? "removed" : `${b - (b > row)},${t}`;
  };

  return {
    // `draw` puts the server's new scene on the stage, if there is one.
    update(newOffer, newSend, draw) {
      const answered = sent && (!newOffer || newOffer.answered === sent.number) ? sent : null;
      const isRefused = Boolean(answered && newOffer?.refusal);
      const isRemoval = Boolean(answered) && newOffer?.rows.length < offer.rows.length;
      const isOtherText = offer?.version !== newOffer?.version;
      const morph = answered && !isRefused && wantsMotion() && prepareMorph(frame, isRemoval ? withoutRow(answered.row) : undefined);
      const [restoreFocus, svg] = [keepFocus(isRemoval), frame.firstChild];
      if (answered) sent = (clearTimeout(answerTimer), null);
      if (isRefused || isRemoval || !newOffer || (isOtherText && !answered)) [waiting, drag] = [[], null];
      [offer, send] = [newOffer, newSend];
      draw();
      if (svg !== frame.firstChild || isOtherText) {
        addHandles();
        restoreFocus();
      }
      if (editor) {
        const isSameRow = !isRemoval && (answered || !isOtherText);
        editor.token = isSameRow && inSight(`.touchable [data-token="${editor.token.dataset.token}"]`);
        if (editor.token) placeEditor();
        else closeEditor();
      }
      if (isRefused) refuse(answered);
      sendNext();
      drawSketch();
      if (morph && !pending().length) motion = morph();
    },
  };
}
