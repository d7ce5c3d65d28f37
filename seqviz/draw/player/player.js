// Plays any scene: steps, keys, pointing, the projector view and hidden answers.
/** @import { Page, Room, Scene, Step, View } from "./types.js" */
/** @typedef {SVGGraphicsElement} Part */
/** @typedef {ReturnType<typeof createPlayer>} Player */
import { actionButton, createControls, ICONS, nameButton, switchElement } from "./controls.js";
import { all, datum, element, one, within } from "./dom.js";
import { createInset, insetFor } from "./inset.js";
import { keepTabInside, stepOffset, UP_DOWN } from "./keys.js";
import { pngFile, saveFile, svgFile } from "./pictures.js";
import { createStage, widthFor } from "./stage.js";
import { wantsMotion } from "./timeline.js";
import { FIRST_STEP, LAST_STEP } from "./view.js";

const PLAY_INTERVAL = 1700;
const PASSING_INTERVAL = 430;
const PHONE_BELOW = 620;
const NARROW_BELOW = 830; // a wide drawing would be too small to read
const SMALLER_CAPTIONS = ["0.85em", "0.68em"]; // the last fits three lines in place of two
const OWN_THEIR_KEYS = "input, textarea, select, canvas, [contenteditable], [role=listbox]";
const OWN_THEIR_ARROWS = "[role=tab], [role=slider], [role=radio], [role=radiogroup] *";

/** @param {ShadowRoot} root */
export function createPlayer(root) {
  const player = root.appendChild(createControls());
  /** @type {(selector: string) => HTMLElement} */
  const find = (selector) => one(player, selector);
  /** @type {(action: string) => HTMLElement} */
  const control = (action) => find(`[data-action="${action}"]`);
  const [view, frame, status] = [".view", ".stage", ".status"].map(find);
  /** @type {HTMLInputElement} */
  const scrubber = one(player, "[type=range]");
  /** @type {Scene} */
  let scene;
  /** @type {Page} */
  let page;
  /** @type {ReturnType<typeof createStage>} */
  let stage;
  /** @type {Room} */
  let room;
  let [timer, statusTimer, passingTimer] = [0, 0, 0];
  let isUnstepped = true; // it stands where the scene opens, and nobody chose that step
  let at = 0;
  let hiding = false;
  let covered = false; // the step's question is up, over the picture of the step before
  /** @type {Part | undefined} */
  let pinned;
  /** @type {ReturnType<typeof createInset> | undefined} */
  let inset; // the part that is open
  let beat = 0;
  let reply = ""; // to the guess that led to this step

  const isProjected = () => player.classList.contains("projector");
  // A step's name, and after a hyphen the part that was opened by hand.
  const place = () =>
    scene.steps[at].name + (inset && inset.key !== scene.steps[at].opens ? `-${inset.key}` : "");
  const state = () => ({ step: place(), projector: isProjected(), hide: hiding });
  const stops = () => scene.steps.flatMap((step, index) => (step.isPassing ? [] : [index]));
  /** @type {(index: number) => number} */
  const stopBefore = (index) => stops().findLast((stop) => stop < index) ?? 0;
  const lastStop = () => stops().at(-1) ?? 0;
  const isAtEnd = () => at >= lastStop() && !covered && !inset;
  const isStill = () => scene.steps.length === 1 || (scene.isQuiz && !isProjected());
  /** @type {(step: Step, positions?: string[]) => boolean} */
  const isOnTrack = (step, positions = scene.steps[at].positions) =>
    `${step.positions}` === `${positions}`;

  /** @type {(view: View) => number} */
  function stepFor({ step: name, hide }) {
    if (name === FIRST_STEP) return stops()[0];
    if (name === LAST_STEP) return lastStop();
    const exact = scene.steps.findIndex((step) => step.name === name);
    const sameStage = scene.steps.findIndex(
      (step) => step.name.split(".")[0] === name?.split(".")[0],
    );
    return [exact, sameStage].find((index) => index >= 0) ?? (hide ? 0 : scene.opensOn);
  }

  /** @type {(kept: View) => void} */
  function goToPlace(kept) {
    const [name, key] = kept.step?.split("-") ?? [];
    at = stepFor({ ...kept, step: name });
    open(key ?? scene.steps[at].opens, inset ? beat : 0);
  }

  /** @type {(key: string, firstBeat?: number, from?: Part) => void} */
  function open(key, firstBeat = 0, from = undefined) {
    const hadFocus = find(".inset").matches(":focus-within");
    const was = inset?.key ?? "";
    find(".inset").hidden = true;
    const isNarrow = () => (view.clientWidth || 1000) < NARROW_BELOW; // asking forces a layout
    const wanted = insetFor(scene, key);
    inset =
      wanted &&
      createInset(find(".inset"), wanted, key, {
        isNarrow: isNarrow(),
        close: scene.words.close,
        from,
        change: page.change,
      });
    beat = Math.min(firstBeat, inset ? inset.beats - 1 : 0);
    player.classList.toggle("opened", Boolean(inset));
    if (hadFocus)
      (inset ? find(".inset [data-action=close]") : (stage.focusable(was) ?? player)).focus();
  }

  function measure(width = view.clientWidth || 1000) {
    const phone = width < PHONE_BELOW;
    player.classList.toggle("phone", phone);
    player.classList.toggle("single", isStill());
    find(".bar").hidden = control("hide").hidden = isStill();
    frame.style.height = "";
    const screen = width < NARROW_BELOW ? "phone" : isProjected() ? "projector" : "desk";
    const codeLines = scene.isStory ? 3 : scene.code.length;
    const onPage = screen === "phone" ? Infinity : innerHeight - 310 - 18 * codeLines;
    room = { screen, width, height: Math.max(380, onPage) }; // `draw` measures a projector's
    if (screen === "desk") frame.style.height = `${Math.ceil(stage.heightFor(room))}px`;
    if (!scene.pictures[widthFor(room)]) page.redraw?.(screen === "phone");
  }

  // With `from`, the picture runs through the passing steps that lead here.
  /** @type {(moving: boolean, from: number) => void} */
  function drawPicture(moving, from) {
    clearTimeout(passingTimer);
    const last = covered ? stopBefore(at) : at;
    const index = from < last && wantsMotion() ? from : last;
    stage.show(index, room, moving);
    const interval = Math.min(PASSING_INTERVAL, (6 * PASSING_INTERVAL) / (at - stopBefore(at)));
    if (index < last) passingTimer = setTimeout(drawPicture, interval, true, index + 1);
  }

  /** @type {(step: Step) => void} */
  function drawChoices(step) {
    const stages = [
      ...new Set(scene.steps.filter((s) => isOnTrack(s) || scene.isStory).map((s) => s.stage)),
    ];
    if (find(".stages").textContent !== stages.join(""))
      find(".stages").replaceChildren(
        ...stages.map((name) => actionButton(name, { action: "stage" })),
      );
    for (const chip of find(".stages").children)
      chip.ariaCurrent = chip.textContent === step.stage ? "step" : null;
    find(".switches").hidden = !step.positions.length;
    for (const option of all(player, "[data-position]"))
      option.ariaPressed = String(step.positions.includes(datum(option, "position")));
    for (const each of all(player, ".switches > *"))
      each.hidden = !each.querySelector("[aria-pressed=true]");
    const guesses = (covered ? [] : step.guesses).map((_, guess) =>
      actionButton("", { action: "guess", guess }),
    );
    for (const [n, guess] of guesses.entries()) guess.innerHTML = step.guesses[n][0];
    const choices = (covered ? [] : step.choices).map(([name, to]) =>
      actionButton(name, { action: "choose", to }),
    );
    if (step.link && page.open) choices.unshift(actionButton(step.link[0], { action: "leave" }));
    find(".guesses").replaceChildren(...guesses, ...choices);
  }

  function draw(moving = false, from = at) {
    if (isStill()) at = 0;
    const step = scene.steps[at];
    drawChoices(step);
    const caption = (covered && step.question) || step.caption;
    find(".caption").innerHTML = inset
      ? inset.show(beat)
      : reply
        ? `<b>${reply}</b> ${caption}`
        : caption;
    control("reveal").hidden = !(covered || (scene.isQuiz && !isStill() && !at)) || Boolean(inset);
    player.classList.toggle("covered", covered);
    const [count, total] = [
      Math.min(stops().filter((stop) => stop < at).length + 1, stops().length),
      stops().length,
    ];
    scrubber.valueAsNumber = at;
    scrubber.ariaValueText = `${count} / ${total}: ${step.stage}`;
    find(".count").textContent = `${count}/${total}`;
    control("previous").ariaDisabled = String(at === 0 && !inset);
    control("next").ariaDisabled = String(isAtEnd());
    for (const [n, line] of all(player, ".code > *").entries())
      line.classList.toggle("lit", n === step.line);
    // A quiz's notes are on the answer that was given, and its solution shows another.
    find(".remarks").hidden = !scene.notes || (scene.isQuiz && at > 0);
    player.dataset.step = step.name;
    describe(pinned);
    fitCaption();
    if (isProjected()) room = { ...room, height: frame.clientHeight };
    drawPicture(moving, from);
    stage.point(pinned);
    page.remember?.(state());
  }

  // On a projector a long caption is set smaller, so that the picture keeps its room.
  function fitCaption() {
    const [caption, said] = [find(".caption"), find(".said")];
    caption.style.fontSize = "";
    if (!isProjected() || player.classList.contains("phone")) return;
    const height = Number.parseFloat(getComputedStyle(said).minHeight);
    for (const size of SMALLER_CAPTIONS)
      if (said.offsetHeight > height + 1) caption.style.fontSize = size;
  }

  /** @type {(cell: Part | undefined) => void} */
  function point(cell) {
    stage.point(cell);
    describe(cell);
  }

  /** @type {(cell: Part | undefined) => void} */
  function describe(cell) {
    const key = cell ? (cell.dataset.detail ?? datum(cell, "key")) : scene.steps[at].detail;
    const isDead = cell?.dataset.change && !page.change;
    const detail = covered || inset || isDead ? null : scene.details[key];
    find(".detail").classList.toggle("pointing", Boolean(detail));
    find(".detail").innerHTML = detail ?? scene.words.hint;
    if (detail && cell?.matches(":focus")) cell.ariaLabel = find(".detail").textContent;
  }

  /** @type {(cell: Part | undefined) => void} */
  function pin(cell) {
    pinned = cell;
    point(cell);
  }

  /** @type {(index: number, how?: { isStep?: boolean, moving?: boolean, answer?: string, isChosen?: boolean }) => void} */
  function go(
    index,
    { isStep = false, moving = isStep, answer = "", isChosen = Boolean(answer) } = {},
  ) {
    const target = Math.max(0, Math.min(index, scene.steps.length - 1));
    if (target === at && !inset) return;
    const from = at;
    covered = hiding && target > at && !isChosen && Boolean(scene.steps[target].question);
    [at, reply, isUnstepped] = [target, answer, false];
    const { opens } = scene.steps[at];
    open(covered ? "" : opens, 0, stage.part(opens));
    draw(moving, isStep && target > from ? from + 1 : at);
  }

  /** @type {(offset: number, answer?: string) => void} */
  function advance(offset, answer = "") {
    if (inset && beat + offset >= 0 && beat + offset < inset.beats) {
      beat += offset;
      draw();
    } else if (inset && inset.key !== scene.steps[at].opens) {
      closeInset();
    } else if (covered && offset > 0) {
      covered = false;
      open(scene.steps[at].opens);
      draw(true, stopBefore(at) + 1);
    } else if (
      isProjected() &&
      !timer &&
      page.runOn &&
      (offset > 0 ? at >= lastStop() : at === 0)
    ) {
      page.runOn(offset);
    } else if (offset > 0) {
      go(stops().find((stop) => stop > at) ?? at, { isStep: true, answer });
    } else {
      go(stopBefore(at), { isStep: true });
    }
  }

  /** @type {(part: Part | undefined) => void} */
  function openPart(part) {
    if (part?.dataset.change) page.change?.(JSON.parse(part.dataset.change));
    if (!part || !insetFor(scene, datum(part, "key")) || part.closest(".ahead")) return;
    const hadFocus = part.matches(":focus");
    setPlaying(false);
    open(datum(part, "key"), 0, part);
    if (hadFocus) find(".inset [data-action=close]").focus({ preventScroll: true });
    draw();
  }

  /** @type {(playing: boolean) => void} */
  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(tick, PLAY_INTERVAL) : 0;
    nameButton(control("play"), scene.words[playing ? "pause" : "play"]);
    one(control("play"), "path").setAttribute("d", ICONS[playing ? "pause" : "play"]);
  }

  function tick() {
    advance(1);
    if (isAtEnd() || scene.steps[at].guesses.length) setPlaying(false);
  }

  /** @type {(move: () => void) => void} */
  function byHand(move) {
    setPlaying(false);
    move();
  }

  /** @type {(on: boolean, asks?: boolean) => void} */
  function setHiding(on, asks = true) {
    hiding = on;
    covered = on && asks && at > 0 && Boolean(scene.steps[at].question);
    player.classList.toggle("hiding", on);
    control("hide").ariaPressed = String(on);
  }

  // A popover lies in the top layer, above the page's sidebar and header.
  /** @type {(on: boolean) => void} */
  function setProjected(on) {
    // Only who took the full screen gives it up: the page may hold other players.
    if (isProjected() && !on && document.fullscreenElement) document.exitFullscreen();
    player.classList.toggle("projector", on);
    control("projector").ariaPressed = String(on);
    player.popover = on ? "manual" : null;
    if (on) player.showPopover?.(); // Safari 16 has none
    if (on) player.focus();
  }

  function redraw() {
    measure();
    if (inset) open(inset.key, beat);
    draw();
  }

  /** @type {(...parts: (string | Node)[]) => void} */
  function tell(...parts) {
    clearTimeout(statusTimer);
    status.replaceChildren(...parts);
    if (parts.length === 1) statusTimer = setTimeout(tell, 2500);
  }

  async function copyLink() {
    if (page.noLink) {
      return tell(page.noLink, actionButton(scene.words.html, { action: "html" }));
    }
    const link = page.link?.(state()) ?? "";
    try {
      await navigator.clipboard.writeText(link);
      tell(scene.words.copied);
    } catch {
      // Plain http has no clipboard.
      const box = element("input", { value: link, readOnly: true });
      box.ariaLabel = scene.words.link;
      tell(scene.words.copy_by_hand, box);
      box.select();
    }
  }

  /** @type {(make: typeof svgFile | typeof pngFile, extension: string) => Promise<void>} */
  async function savePicture(make, extension) {
    for (const flight of view.getAnimations({ subtree: true })) flight.finish();
    const file = await make((inset ?? stage).svg, getComputedStyle(player).backgroundColor);
    if (file) saveFile(file, `seqviz-${scene.steps[at].name}.${extension}`);
  }

  /** @type {(open: boolean) => void} */
  function setMenu(open) {
    find(".menu").hidden = !open;
    control("export").ariaExpanded = String(open);
    for (const kind of /** @type {const} */ (["html", "python"]))
      control(kind).hidden = !page.canDownload?.(kind);
  }

  /** @type {(step: Step | undefined) => void} */
  function moveTo(step) {
    if (step) byHand(() => go(scene.steps.indexOf(step), { moving: true }));
  }

  function closeInset() {
    open("");
    draw();
  }

  async function toggleProjector() {
    const on = !isProjected();
    // Full screen first: it takes the top layer too, and the player must lie above it.
    if (on) await document.documentElement.requestFullscreen?.().catch(() => {});
    setProjected(on);
    redraw();
  }

  /** @type {Record<string, (pressed: HTMLElement) => void>} */
  const actions = {
    previous: () => byHand(() => advance(-1)),
    next: () => byHand(() => advance(1)),
    reveal() {
      byHand(() => advance(1));
      player.focus();
    },
    stage(chip) {
      const steps = scene.steps.filter(
        (step) => step.stage === chip.textContent && !step.isPassing,
      );
      moveTo(steps.find((step) => scene.isStory || isOnTrack(step)));
    },
    flip(option) {
      const position = datum(option, "position");
      const { positions, counterpart } = scene.steps[at];
      const flipped = scene.switches.find((each) => each.some(([key]) => key === position));
      const wanted = positions.map((own) =>
        flipped?.some(([key]) => key === own) ? position : own,
      );
      const track = scene.steps.filter((step) => isOnTrack(step, wanted));
      const target =
        track.find((step) => step.counterpart === counterpart) ??
        track.findLast((step) => !step.opens);
      if (!positions.includes(position)) moveTo(target);
    },
    guess({ dataset }) {
      player.focus({ preventScroll: true });
      byHand(() => advance(1, scene.steps[at].guesses[Number(dataset.guess)][1]));
    },
    choose({ dataset }) {
      byHand(() => go(stepFor({ step: dataset.to }), { isChosen: true }));
      (all(player, ".guesses button")[0] ?? player).focus({ preventScroll: true });
    },
    leave: () => page.open?.(scene.steps[at].link?.[1] ?? ""),
    beat({ dataset }) {
      beat = Number(dataset.beat);
      byHand(draw);
    },
    close: closeInset,
    play() {
      if (timer) return setPlaying(false);
      setPlaying(true);
      if (isAtEnd()) go(0);
      else tick();
    },
    projector: toggleProjector,
    hide() {
      // As with a link that hides them: the step that a scene opens on may be past a question.
      if (!hiding && isUnstepped) goToPlace({ hide: true });
      setHiding(!hiding);
      draw();
    },
    link: copyLink,
    svg: () => savePicture(svgFile, "svg"),
    png: () => savePicture(pngFile, "png"),
    html: () => page.download?.("html", state()),
    python: () => page.download?.("python", state()),
  };

  /** @type {(event: Event) => Part | undefined} */
  const cellOf = (event) => within(event, "[data-key]");
  player.onclick = (event) => {
    if (within(event, ".status input")) return;
    const pressed = within(event, "[data-action]");
    if (pressed?.closest(".menu")) control("export").focus();
    setMenu(pressed === control("export") && Boolean(find(".menu").hidden));
    tell();
    if (pressed) actions[datum(pressed, "action")]?.(pressed);
  };
  scrubber.oninput = () => byHand(() => go(+scrubber.value));
  frame.onpointerover = (event) => point(cellOf(event) ?? pinned);
  frame.onpointerleave = () => point(pinned);
  frame.onclick = (event) => {
    if (inset) return closeInset();
    pin(cellOf(event));
    openPart(pinned);
  };
  frame.addEventListener("focusin", (event) => pin(cellOf(event)));
  frame.addEventListener("focusout", () => pin(undefined));

  /** @type {(event: KeyboardEvent) => void} */
  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    const path = event.composedPath().filter((node) => node instanceof Element);
    const [target = document.body] = path;
    const inside = path.includes(player);
    const cell = inside && target instanceof SVGGraphicsElement && target.dataset.key && target;
    // Keys pressed outside any player go to the page's first one, unless a widget needs them.
    const elsewhere = path.some((node) => node !== root.host && node.hasAttribute("data-seqviz"));
    const leads = document.querySelector("[data-seqviz=leads]") === root.host;
    if (!inside && (elsewhere || !leads)) return;
    if (event.key === "Escape") {
      setMenu(false);
      tell();
      if (inset) closeInset();
      else if (isProjected()) toggleProjector();
      return;
    }
    if (event.key === "Tab" && isProjected()) return keepTabInside(event, player);
    if (event.key === "Enter" && cell) {
      event.preventDefault(); // or it would press the button that takes the focus
      return openPart(cell);
    }
    if (target !== scrubber && target.matches(OWN_THEIR_KEYS)) return;
    if (event.key.startsWith("Arrow") && target.matches(OWN_THEIR_ARROWS)) return;
    const offset = stepOffset(event, isProjected());
    if (cell && UP_DOWN[event.key]) {
      stage.focusBeside(cell, UP_DOWN[event.key]);
    } else if (offset && (isProjected() || !isStill())) {
      byHand(() => advance(offset));
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  const listening = new AbortController();
  const { signal } = listening;
  player.addEventListener("keydown", onKey, { signal });
  document.addEventListener("keydown", onKey, { signal });
  document.addEventListener(
    "fullscreenchange",
    () => !document.fullscreenElement && isProjected() && toggleProjector(),
    { signal },
  );
  addEventListener("resize", () => stage && redraw(), { signal });
  const resizing = new ResizeObserver(() => {
    if (!stage) return;
    // In the projector view, a longer detail leaves the picture less room.
    const isSqueezed = isProjected() && view.clientHeight < room.height - 2;
    if (isSqueezed || Math.abs(view.clientWidth - room.width) > 20) requestAnimationFrame(redraw);
  });
  resizing.observe(view);

  return {
    // Called again for each new scene; the step, the view and playing carry over.
    /** @type {(newScene: Scene, newPage?: Page) => void} */
    show(newScene, newPage = {}) {
      const isFirst = !scene;
      const kept = isFirst ? (newPage.start ?? {}) : state();
      [scene, page, pinned, at] = [newScene, newPage, undefined, 0];
      if (isFirst) isUnstepped = !kept.step;
      const { steps, words } = scene;
      stage = createStage(frame, scene);
      reply = "";
      goToPlace(kept);

      root.host.setAttribute("data-seqviz", page.ownsKeys ? "leads" : "");
      player.lang = scene.language;
      player.style.setProperty("--detail-lines", String(scene.detailLines));
      player.classList.toggle("figure", Boolean(page.isFigure));
      for (const each of all(player, "[data-action]:not(.inset *)")) {
        const word = words[datum(each, "action")];
        if (word) nameButton(each, word);
      }
      player.classList.toggle("story", scene.isStory);
      // A button that is replaced while it is pressed loses its click.
      if (
        find(".switches").textContent !==
        scene.switches
          .flat()
          .map(([, name]) => name)
          .join("")
      )
        find(".switches").replaceChildren(...scene.switches.map(switchElement));
      find(".code").replaceChildren(
        ...scene.code.map((line) => element("span", { textContent: line })),
      );
      scrubber.max = String(steps.length - 1);
      scrubber.ariaLabel = words.step;
      find(".remarks").innerHTML = scene.notes;
      find(".code").hidden = !scene.code.length;
      find(".detail").hidden = !Object.keys(scene.details).length;
      find(".foot").hidden = Boolean(page.isFigure);
      control("link").hidden = !page.link;

      setPlaying(Boolean(timer) && at < steps.length - 1);
      setMenu(false);
      tell();
      setHiding(Boolean(kept.hide), isFirst ? kept.step !== LAST_STEP : covered);
      if (isFirst) setProjected(Boolean(kept.projector));
      measure(room?.width); // asking again would lay the new picture out twice
      draw();
    },

    // Back and Forward.
    /** @type {(kept: View) => void} */
    restore(kept) {
      goToPlace(kept);
      isUnstepped = !kept.step;
      setPlaying(false);
      setHiding(Boolean(kept.hide), kept.step !== LAST_STEP);
      if (Boolean(kept.projector) !== isProjected()) setProjected(!isProjected());
      redraw();
    },

    pause: () => timer && setPlaying(false),
    /** @type {(cell?: Part) => void} */
    focus: (cell) =>
      (cell ? stage.focusable(datum(cell, "key"), cell) : player)?.focus({ preventScroll: true }),

    /** @type {(newPage: Page) => void} */
    setPage(newPage) {
      page = newPage;
      page.remember?.(state());
    },

    destroy() {
      clearInterval(timer);
      clearTimeout(passingTimer);
      listening.abort();
      resizing.disconnect();
      player.remove();
    },
  };
}
