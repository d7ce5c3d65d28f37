// Plays any scene: steps, keys, pointing, the projector view and hidden answers.
//
// `page` is what the surrounding page offers, all of it optional: `isFigure` (no tools), `start`
// and `remember` (the step and view, as kept in the address), `link`, `noLink` (why there is
// none), `canDownload` and `download` (of "html" or "python", at a state), `change` (of settings, by name), `open`
// (another page, by its path) and `runOn` (a lecture, past the last step or before the first).

const PLAY_INTERVAL = 1700;
const PASSING_INTERVAL = 430;
const PHONE_BELOW = 620;
const INSET_NARROW_BELOW = 760;
const [FIRST_STEP, LAST_STEP] = ["_first", "_last"]; // names that every scene answers to
const OWN_THEIR_KEYS = "input, textarea, select, canvas, [contenteditable], [role=listbox]";
const OWN_THEIR_ARROWS = "[role=tab], [role=slider], [role=radio], [role=radiogroup] *";

function createPlayer(root) {
  const player = root.appendChild(createControls());
  const find = (selector) => player.querySelector(selector);
  const control = (action) => find(`[data-action="${action}"]`);
  const [view, frame, scrubber, status] = [".view", ".stage", "[type=range]", ".status"].map(find);
  let scene, page, stage, room, timer, statusTimer, passingTimer;
  let at = 0;
  let hiding = false;
  let covered = false; // the step's question is up, over the picture of the step before
  let pinned = null;
  let inset = null; // the part that is open
  let beat = 0;
  let reply = ""; // to the guess that led to this step

  const isProjected = () => player.classList.contains("projector");
  // A step's name, and after a hyphen the part that was opened by hand.
  const place = () => scene.steps[at].name + (inset && inset.key !== scene.steps[at].opens ? `-${inset.key}` : "");
  const state = () => ({ step: place(), projector: isProjected(), hide: hiding });
  const stops = () => scene.steps.flatMap((step, index) => (step.isPassing ? [] : [index]));
  const stopBefore = (index) => stops().findLast((stop) => stop < index) ?? 0;
  const isAtEnd = () => at >= stops().at(-1) && !covered && !inset;
  const isStill = () => scene.steps.length === 1 || (scene.isQuiz && !isProjected());
  const isOnTrack = (step, positions = scene.steps[at].positions) => `${step.positions}` === `${positions}`;

  function stepFor({ step: name, hide }) {
    if (name === FIRST_STEP || name === LAST_STEP) return stops().at(name === FIRST_STEP ? 0 : -1);
    const exact = scene.steps.findIndex((step) => step.name === name);
    const sameStage = scene.steps.findIndex((step) => step.name.split(".")[0] === name?.split(".")[0]);
    return [exact, sameStage, hide ? 0 : scene.opensOn].find((index) => index >= 0);
  }

  function goToPlace(kept) {
    const [name, key] = kept.step?.split("-") ?? [];
    at = stepFor({ ...kept, step: name });
    open(key ?? scene.steps[at].opens, inset ? beat : 0);
  }

  function open(key, firstBeat = 0, from = null) {
    const hadFocus = find(".inset").matches(":focus-within");
    const was = inset?.key;
    find(".inset").hidden = true;
    const isNarrow = () => (view.clientWidth || 1000) < INSET_NARROW_BELOW; // asking forces a layout
    inset = insetFor(scene, key) && createInset(find(".inset"), scene, key, { isNarrow: isNarrow(), from, change: page.change });
    beat = Math.min(firstBeat, inset ? inset.beats - 1 : 0);
    player.classList.toggle("opened", Boolean(inset));
    if (hadFocus) (inset ? find(".inset [data-action=close]") : stage.focusable(was) ?? player).focus();
  }

  function measure(width = view.clientWidth || 1000) {
    const phone = width < PHONE_BELOW;
    player.classList.toggle("phone", phone);
    player.classList.toggle("single", isStill());
    find(".bar").hidden = control("hide").hidden = isStill();
    frame.style.height = frame.style.maxHeight = "";
    if (isProjected()) {
      room = { screen: phone ? "phone" : "projector", width, height: frame.clientHeight };
    } else if (phone) {
      room = { screen: "phone", width, height: Math.max(400, innerHeight * 0.62), spare: Infinity };
      frame.style.maxHeight = `${room.height}px`;
    } else {
      const codeLines = scene.isStory ? 5 : scene.code.length;
      room = { screen: "desk", width, height: Math.max(380, innerHeight - 310 - 18 * codeLines), spare: innerHeight - 275 };
      // A picture that cannot shrink to fit is seen whole if the window can hold it.
      frame.style.height = `${Math.ceil(Math.min(stage.heightFor(room), Math.max(room.height, innerHeight - 120)))}px`;
    }
  }

  // With `from`, the picture runs through the passing steps that lead here.
  function drawPicture(moving, from) {
    clearTimeout(passingTimer);
    const last = covered ? stopBefore(at) : at;
    const index = from < last && wantsMotion() ? from : last;
    stage.show(index, scene.steps[covered ? at : index].layout[room.screen], room, moving);
    const interval = Math.min(PASSING_INTERVAL, (6 * PASSING_INTERVAL) / (at - stopBefore(at)));
    if (index < last) passingTimer = setTimeout(drawPicture, interval, true, index + 1);
  }

  function drawChoices(step) {
    const stages = [...new Set(scene.steps.filter((s) => isOnTrack(s) || scene.isStory).map((s) => s.stage))];
    if (find(".stages").textContent !== stages.join(""))
      find(".stages").replaceChildren(...stages.map((name) => actionButton(name, { action: "stage" })));
    for (const chip of find(".stages").children) chip.ariaCurrent = chip.textContent === step.stage ? "step" : null;
    find(".switches").hidden = !step.positions.length;
    for (const option of player.querySelectorAll("[data-position]"))
      option.ariaPressed = step.positions.includes(option.dataset.position);
    const guesses = (covered ? [] : step.guesses).map((_, guess) => actionButton("", { action: "guess", guess }));
    guesses.forEach((element, n) => (element.innerHTML = step.guesses[n][0]));
    const choices = (covered ? [] : step.choices).map(([name, to]) => actionButton(name, { action: "choose", to }));
    if (step.link && page.open) choices.unshift(actionButton(step.link[0], { action: "leave" }));
    find(".guesses").replaceChildren(...guesses, ...choices);
  }

  function draw(moving = false, from = at) {
    if (isStill()) at = 0;
    const step = scene.steps[at];
    drawPicture(moving, from);
    drawChoices(step);
    const caption = covered ? step.question : step.caption;
    find(".caption").innerHTML = inset ? inset.show(beat) : reply ? `<b>${reply}</b> ${caption}` : caption;
    control("reveal").hidden = !(covered || (scene.isQuiz && !isStill() && !at)) || Boolean(inset);
    player.classList.toggle("covered", covered);
    const [count, total] = [Math.min(stops().filter((stop) => stop < at).length + 1, stops().length), stops().length];
    scrubber.value = at;
    scrubber.ariaValueText = `${count} / ${total}: ${step.stage}`;
    find(".count").textContent = `${count}/${total}`;
    control("previous").ariaDisabled = at === 0 && !inset;
    control("next").ariaDisabled = isAtEnd();
    [...find(".code").children].forEach((line, n) => line.classList.toggle("lit", n === step.line));
    player.dataset.step = step.name;
    point(pinned);
    page.remember?.(state());
  }

  function point(cell) {
    stage.point(cell);
    const key = cell ? (cell.dataset.detail ?? cell.dataset.key) : scene.steps[at].detail;
    const detail = covered || inset ? null : scene.details[key];
    find(".detail").classList.toggle("pointing", Boolean(detail));
    find(".detail").innerHTML = detail ?? scene.words.hint;
    if (detail && cell?.matches(":focus")) cell.ariaLabel = find(".detail").textContent;
  }

  function go(index, { isStep = false, moving = isStep, answer = "", isChosen = Boolean(answer) } = {}) {
    const target = Math.max(0, Math.min(index, scene.steps.length - 1));
    if (target === at && !inset) return;
    const from = at;
    covered = hiding && target > at && !isChosen && Boolean(scene.steps[target].question);
    [at, reply] = [target, answer];
    const { opens } = scene.steps[at];
    open(covered ? null : opens, 0, stage.part(opens));
    draw(moving, isStep && target > from ? from + 1 : at);
  }

  function advance(offset, answer = "") {
    if (inset && beat + offset >= 0 && beat + offset < inset.beats) {
      beat += offset;
      draw();
    } else if (inset && inset.key !== scene.steps[at].opens) {
      actions.close();
    } else if (covered && offset > 0) {
      covered = false;
      open(scene.steps[at].opens);
      draw(true, stopBefore(at) + 1);
    } else if (isProjected() && !timer && page.runOn && (offset > 0 ? at >= stops().at(-1) : at === 0)) {
      page.runOn(offset);
    } else if (offset > 0) {
      go(stops().find((stop) => stop > at) ?? at, { isStep: true, answer });
    } else {
      go(stopBefore(at), { isStep: true });
    }
  }

  function openPart(part) {
    if (!insetFor(scene, part?.dataset.key) || part.closest(".ahead")) return;
    const hadFocus = part.matches(":focus");
    setPlaying(false);
    open(part.dataset.key, 0, part);
    if (hadFocus) find(".inset [data-action=close]").focus({ preventScroll: true });
    draw();
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(tick, PLAY_INTERVAL) : null;
    nameButton(control("play"), scene.words[playing ? "pause" : "play"]);
    control("play").querySelector("path").setAttribute("d", ICONS[playing ? "pause" : "play"]);
  }

  function tick() {
    advance(1);
    if (isAtEnd() || scene.steps[at].guesses.length) setPlaying(false);
  }

  function byHand(move) {
    setPlaying(false);
    move();
  }

  function setHiding(on, asks = true) {
    hiding = on;
    covered = on && asks && at > 0 && Boolean(scene.steps[at].question);
    player.classList.toggle("hiding", on);
    control("hide").ariaPressed = on;
  }

  // A popover lies in the top layer, above the page's sidebar and header.
  function setProjected(on) {
    player.classList.toggle("projector", on);
    control("projector").ariaPressed = on;
    player.popover = on ? "manual" : null;
    if (on) player.showPopover();
    if (on) player.focus();
    else if (document.fullscreenElement) document.exitFullscreen();
  }

  function redraw() {
    measure();
    if (inset) open(inset.key, beat);
    draw();
  }

  function tell(...parts) {
    clearTimeout(statusTimer);
    status.replaceChildren(...parts);
    if (parts.length === 1) statusTimer = setTimeout(tell, 2500);
  }

  async function copyLink() {
    if (page.noLink) {
      const offer = textElement("button", scene.words.html);
      offer.dataset.action = "html";
      return tell(page.noLink, offer);
    }
    const link = page.link(state());
    try {
      await navigator.clipboard.writeText(link);
      tell(scene.words.copied);
    } catch {
      // Plain http has no clipboard.
      const box = Object.assign(document.createElement("input"), { value: link, readOnly: true });
      box.ariaLabel = scene.words.link;
      tell(scene.words.copy_by_hand, box);
      box.select();
    }
  }

  async function savePicture(make, extension) {
    for (const flight of view.getAnimations({ subtree: true })) flight.finish();
    const file = await make((inset ?? stage).svg, getComputedStyle(player).backgroundColor);
    saveFile(file, `seqviz-${scene.steps[at].name}.${extension}`);
  }

  function setMenu(open) {
    find(".menu").hidden = !open;
    control("export").ariaExpanded = open;
    for (const kind of ["html", "python"]) control(kind).hidden = !page.canDownload?.(kind);
  }

  const actions = {
    previous: () => byHand(() => advance(-1)),
    next: () => byHand(() => advance(1)),
    reveal() {
      byHand(() => advance(1));
      player.focus();
    },
    stage(chip) {
      const steps = scene.steps.filter((step) => step.stage === chip.textContent && !step.isPassing);
      byHand(() => go(scene.steps.indexOf(steps.find((step) => scene.isStory || isOnTrack(step))), { moving: true }));
    },
    flip({ dataset: { position } }) {
      const { positions, twin } = scene.steps[at];
      const wanted = scene.switches.map((each, n) => (each.some(([key]) => key === position) ? position : positions[n]));
      const track = scene.steps.filter((step) => isOnTrack(step, wanted));
      const target = track.find((step) => step.twin === twin) ?? track.findLast((step) => !step.opens);
      if (!positions.includes(position)) byHand(() => go(scene.steps.indexOf(target), { moving: true }));
    },
    guess({ dataset }) {
      player.focus({ preventScroll: true });
      byHand(() => advance(1, scene.steps[at].guesses[dataset.guess][1]));
    },
    choose({ dataset }) {
      byHand(() => go(stepFor({ step: dataset.to }), { isChosen: true }));
      (find(".guesses button") ?? player).focus({ preventScroll: true });
    },
    leave: () => page.open(scene.steps[at].link[1]),
    beat({ dataset }) {
      beat = +dataset.beat;
      byHand(draw);
    },
    close() {
      open(null);
      draw();
    },
    play() {
      if (timer) return setPlaying(false);
      setPlaying(true);
      if (isAtEnd()) go(0);
      else tick();
    },
    async projector() {
      const on = !isProjected();
      // Full screen first: it takes the top layer too, and the player must lie above it.
      if (on) await document.documentElement.requestFullscreen?.().catch(() => {});
      setProjected(on);
      redraw();
    },
    hide() {
      setHiding(!hiding);
      draw();
    },
    link: copyLink,
    svg: () => savePicture(svgFile, "svg"),
    png: () => savePicture(pngFile, "png"),
    html: () => page.download("html", state()),
    python: () => page.download("python"),
  };

  const cellOf = (event) => event.target.closest("[data-key]");
  player.onclick = (event) => {
    if (event.target.matches(".status input")) return;
    const pressed = event.target.closest("[data-action]");
    if (pressed?.closest(".menu")) control("export").focus();
    setMenu(pressed === control("export") && find(".menu").hidden);
    tell();
    actions[pressed?.dataset.action]?.(pressed);
  };
  scrubber.oninput = () => byHand(() => go(+scrubber.value));
  frame.onpointerover = (event) => point(cellOf(event) ?? pinned);
  frame.onpointerleave = () => point(pinned);
  frame.onclick = (event) => {
    if (inset) return actions.close();
    point((pinned = cellOf(event)));
    openPart(pinned);
  };
  frame.addEventListener("focusin", (event) => point((pinned = cellOf(event))));
  frame.addEventListener("focusout", () => point((pinned = null)));

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    const path = event.composedPath();
    const [target] = path;
    const inside = path.includes(player);
    // Keys pressed outside any player go to the page's first one, unless a widget needs them.
    const elsewhere = path.some((node) => node !== root.host && node.hasAttribute?.("data-seqviz"));
    const leads = document.querySelector("[data-seqviz=leads]") === root.host;
    if (!inside && (elsewhere || !leads)) return;
    if (event.key === "Escape") {
      setMenu(false);
      tell();
      if (inset) actions.close();
      else if (isProjected()) actions.projector();
      return;
    }
    if (event.key === "Tab" && isProjected()) return keepTabInside(event, player);
    if (event.key === "Enter" && inside && target.dataset.key) {
      event.preventDefault(); // or it would press the button that takes the focus
      return openPart(target);
    }
    if (target !== scrubber && target.matches?.(OWN_THEIR_KEYS)) return;
    if (event.key.startsWith("Arrow") && target.matches?.(OWN_THEIR_ARROWS)) return;
    const offset = stepOffset(event, isProjected());
    if (inside && target.dataset.key && UP_DOWN[event.key]) {
      stage.focusBeside(target, UP_DOWN[event.key]);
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
    () => !document.fullscreenElement && isProjected() && actions.projector(),
    { signal },
  );
  addEventListener("resize", () => stage && redraw(), { signal });
  const resizing = new ResizeObserver(() => {
    if (!stage) return;
    // In the projector view, a longer caption leaves the picture less room.
    const isSqueezed = isProjected() && view.clientHeight < room.height - 2;
    if (isSqueezed || Math.abs(view.clientWidth - room.width) > 20) requestAnimationFrame(redraw);
  });
  resizing.observe(view);

  return {
    // Called again for each new scene; the step, the view and playing carry over.
    show(newScene, newPage = {}) {
      const isFirst = !scene;
      const kept = isFirst ? (newPage.start ?? {}) : state();
      [scene, page, pinned] = [newScene, newPage, null];
      const { steps, words } = scene;
      stage = createStage(frame, scene);
      reply = "";
      goToPlace(kept);

      root.host.dataset.seqviz = page.ownsKeys ? "leads" : "";
      player.lang = scene.language;
      player.style.setProperty("--detail-lines", scene.detailLines);
      player.classList.toggle("figure", Boolean(page.isFigure));
      for (const element of player.querySelectorAll("[data-action]"))
        if (words[element.dataset.action] && !element.closest(".inset")) nameButton(element, words[element.dataset.action]);
      player.classList.toggle("story", scene.isStory);
      // A button that is replaced while it is pressed loses its click.
      if (find(".switches").textContent !== scene.switches.flat().map(([, name]) => name).join(""))
        find(".switches").replaceChildren(...scene.switches.map(switchElement));
      find(".code").replaceChildren(...scene.code.map((line) => textElement("span", line)));
      scrubber.max = steps.length - 1;
      scrubber.ariaLabel = words.step;
      find(".remarks").innerHTML = scene.notes;
      find(".remarks").hidden = !scene.notes;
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
    restore(kept) {
      goToPlace(kept);
      setPlaying(false);
      setHiding(kept.hide, kept.step !== LAST_STEP);
      if (kept.projector !== isProjected()) setProjected(kept.projector);
      redraw();
    },

    pause: () => timer && setPlaying(false),
    focus: (cell) => (cell ? stage.focusable(cell.dataset.key, cell) : player).focus({ preventScroll: true }),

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
