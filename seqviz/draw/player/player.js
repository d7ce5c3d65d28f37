// Plays any scene: steps, keys, pointing, the projector view and hidden answers.
//
// `page` is what the surrounding page offers, all of it optional: `isFigure` (no tools), `start`
// and `remember` (the step and view, as kept in the address), `link`, `noLink` (why there is
// none), `download` (the page's button for a kind of file) and `change` (of settings, by name).

const PLAY_INTERVAL = 1700;
const PHONE_BELOW = 620;
const STEP_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const UP_DOWN = { ArrowDown: 1, ArrowUp: -1 };
const OWN_THEIR_KEYS = "input, textarea, select, canvas, [contenteditable], [role=listbox]";
const OWN_THEIR_ARROWS = "[role=tab], [role=slider], [role=radio], [role=radiogroup] *";

function createPlayer(root) {
  const player = root.appendChild(createControls());
  const find = (selector) => player.querySelector(selector);
  const control = (action) => find(`[data-action="${action}"]`);
  const [frame, scrubber, status] = [".stage", "[type=range]", ".status"].map(find);
  let scene, page, stage, room, timer, statusTimer;
  let at = 0;
  let hiding = false;
  let covered = false; // the step's question is up, over the picture of the step before
  let pinned = null;

  const isProjected = () => player.classList.contains("projector");
  const state = () => ({ step: scene.steps[at].name, projector: isProjected(), hide: hiding });

  function stepFor({ step: name, hide }) {
    const exact = scene.steps.findIndex((step) => step.name === name);
    const sameStage = scene.steps.findIndex((step) => step.name.split(".")[0] === name?.split(".")[0]);
    return [exact, sameStage, hide ? 0 : scene.opensOn].find((index) => index >= 0);
  }

  function measure(width = frame.clientWidth || 1000) {
    const phone = width < PHONE_BELOW;
    player.classList.toggle("phone", phone);
    frame.style.height = "";
    if (isProjected()) {
      room = { screen: phone ? "phone" : "projector", width, height: frame.clientHeight };
    } else if (phone) {
      room = { screen: "phone", width, height: Infinity };
    } else {
      room = { screen: "desk", width, height: Math.max(380, innerHeight - 390) };
      frame.style.height = `${Math.ceil(Math.min(stage.heightFor(room), room.height + 20))}px`;
    }
  }

  function draw(moving = false) {
    const step = scene.steps[at];
    stage.show(covered ? at - 1 : at, step.layout[room.screen], room, moving);
    find(".caption").innerHTML = covered ? (step.question ?? scene.words.question) : step.caption;
    control("reveal").hidden = !covered;
    scrubber.value = at;
    scrubber.ariaValueText = `${at + 1} / ${scene.steps.length}: ${step.stage}`;
    find(".count").textContent = `${at + 1}/${scene.steps.length}`;
    control("previous").ariaDisabled = at === 0;
    control("next").ariaDisabled = at === scene.steps.length - 1 && !covered;
    for (const chip of find(".stages").children)
      chip.ariaCurrent = chip.textContent === step.stage ? "step" : null;
    [...find(".code").children].forEach((line, n) => line.classList.toggle("lit", n === step.line));
    player.dataset.step = step.name;
    point(pinned);
    page.remember?.(state());
  }

  function point(cell) {
    stage.point(cell);
    const key = cell ? (cell.dataset.detail ?? cell.dataset.key) : scene.steps[at].detail;
    const detail = covered ? null : scene.details[key];
    find(".detail").classList.toggle("pointing", Boolean(detail));
    find(".detail").innerHTML = detail ?? scene.words.hint;
    if (detail && cell?.matches(":focus")) cell.ariaLabel = find(".detail").textContent;
  }

  function go(index) {
    const target = Math.max(0, Math.min(index, scene.steps.length - 1));
    if (target === at) return;
    const forward = target > at;
    const adjacent = target === at + 1;
    at = target;
    covered = hiding && forward;
    draw(adjacent);
  }

  function advance(offset) {
    if (!covered || offset < 0) return go(at + offset);
    covered = false;
    draw(true);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(tick, PLAY_INTERVAL) : null;
    nameButton(control("play"), scene.words[playing ? "pause" : "play"]);
    control("play").querySelector("path").setAttribute("d", ICONS[playing ? "pause" : "play"]);
  }

  function tick() {
    advance(1);
    if (at === scene.steps.length - 1 && !covered) setPlaying(false);
  }

  function byHand(move) {
    setPlaying(false);
    move();
  }

  function setHiding(on) {
    hiding = on;
    covered = on && at > 0;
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
    for (const flight of stage.svg.getAnimations({ subtree: true })) flight.finish();
    const file = await make(stage.svg, getComputedStyle(player).backgroundColor);
    saveFile(file, `seqviz-${scene.steps[at].name}.${extension}`);
  }

  function setMenu(open) {
    find(".menu").hidden = !open;
    control("export").ariaExpanded = open;
    for (const kind of ["html", "python"]) control(kind).hidden = !page.download?.(kind);
  }

  const actions = {
    previous: () => byHand(() => advance(-1)),
    next: () => byHand(() => advance(1)),
    reveal() {
      byHand(() => advance(1));
      player.focus();
    },
    stage: (chip) => byHand(() => go(scene.steps.findIndex((s) => s.stage === chip.textContent))),
    play() {
      if (timer) return setPlaying(false);
      setPlaying(true);
      if (at === scene.steps.length - 1 && !covered) go(0);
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
    html: () => page.download("html")?.click(),
    python: () => page.download("python")?.click(),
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
  frame.onclick = (event) => point((pinned = cellOf(event)));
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
      if (isProjected()) actions.projector();
      return;
    }
    if (target !== scrubber && target.matches?.(OWN_THEIR_KEYS)) return;
    if (event.key.startsWith("Arrow") && target.matches?.(OWN_THEIR_ARROWS)) return;
    const offset = STEP_KEYS[event.key] ?? (isProjected() ? UP_DOWN[event.key] : 0);
    if (inside && target.dataset.key && UP_DOWN[event.key]) {
      stage.focusBeside(target, UP_DOWN[event.key]);
    } else if (offset && scene.steps.length > 1) {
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
    if (stage && Math.abs(frame.clientWidth - room.width) > 20) requestAnimationFrame(redraw);
  });
  resizing.observe(frame);

  return {
    // Called again for each new scene; the step, the view and playing carry over.
    show(newScene, newPage = {}) {
      const isFirst = !scene;
      const kept = isFirst ? (newPage.start ?? {}) : state();
      [scene, page, pinned] = [newScene, newPage, null];
      const { steps, words } = scene;
      stage = createStage(frame, scene);

      at = stepFor(kept);

      root.host.dataset.seqviz = page.ownsKeys ? "leads" : "";
      player.lang = scene.language;
      player.style.setProperty("--detail-lines", scene.detailLines);
      player.classList.toggle("figure", Boolean(page.isFigure));
      player.classList.toggle("single", steps.length === 1);
      for (const element of player.querySelectorAll("[data-action]"))
        if (words[element.dataset.action]) nameButton(element, words[element.dataset.action]);
      const chips = [...new Set(steps.map((s) => s.stage))].map((s) => textElement("button", s));
      for (const chip of chips) chip.dataset.action = "stage";
      find(".stages").replaceChildren(...chips);
      find(".code").replaceChildren(...scene.code.map((line) => textElement("span", line)));
      scrubber.max = steps.length - 1;
      scrubber.ariaLabel = words.step;
      find(".stages").hidden = find(".transport").hidden = steps.length === 1;
      find(".bar").hidden = control("hide").hidden = steps.length === 1;
      find(".code").hidden = !scene.code.length;
      find(".detail").hidden = !Object.keys(scene.details).length;
      find(".foot").hidden = Boolean(page.isFigure);
      control("link").hidden = !page.link;

      setPlaying(Boolean(timer) && at < steps.length - 1);
      setMenu(false);
      tell();
      setHiding(Boolean(kept.hide));
      if (isFirst) setProjected(Boolean(kept.projector));
      measure(room?.width); // asking again would lay the new picture out twice
      draw();
    },

    // Back and Forward.
    restore(kept) {
      at = stepFor(kept);
      setPlaying(false);
      setHiding(kept.hide);
      if (kept.projector !== isProjected()) setProjected(kept.projector);
      redraw();
    },

    setPage(newPage) {
      page = newPage;
      page.remember?.(state());
    },

    destroy() {
      clearInterval(timer);
      listening.abort();
      resizing.disconnect();
      player.remove();
    },
  };
}
