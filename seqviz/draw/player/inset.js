// Opens a part of the picture in place, as one of the scene's insets filled with that part's values.

const THICKEST_PIPE = 17;

const insetFor = (scene, key) => scene.insets.find((inset) => key in inset.values);

function createInset(box, scene, key, { isNarrow, from, change }) {
  const inset = insetFor(scene, key);
  const values = Object.fromEntries(inset.names.map((name, n) => [name, inset.values[key][n]]));
  const number = (name) => +values[name].replace("−", "-");
  const filled = (text) =>
    text.replace(/\{(\w+)(\*?)\}/g, (_, name, brackets) =>
      brackets && number(name) < 0 ? `(${values[name]})` : values[name],
    );

  const { svg: markup, size } = isNarrow ? inset.narrow : inset.wide;
  box.innerHTML = `<div class="head"><b></b><span class="beats"></span>${button("close")}</div>
    <svg class="seqviz-scene" role="img" viewBox="0 0 ${size.join(" ")}" width="${size[0]}" height="${size[1]}">${markup}</svg>`;
  const [head, svg] = box.children;
  box.ariaLabel = svg.ariaLabel = head.firstChild.textContent = filled(inset.title);
  head.lastChild.ariaLabel = head.lastChild.title = scene.words.close;
  const chips = inset.beats.map(([name], beat) => actionButton(name, { action: "beat", beat }));
  head.children[1].append(...chips);
  for (const [name, changes] of change ? inset.buttons : [])
    head.lastChild.before(Object.assign(textElement("button", name), { onclick: () => change(changes) }));

  for (const text of svg.querySelectorAll("text")) text.textContent = filled(text.textContent);
  const pipes = [...svg.querySelectorAll("[data-pipe]")].map((pipe) => [pipe, number(pipe.dataset.pipe)]);
  const fullest = Math.max(0.05, ...pipes.map(([, value]) => Math.abs(value)));
  for (const [pipe, value] of pipes) {
    pipe.setAttribute("stroke-width", 1 + (THICKEST_PIPE * Math.abs(value)) / fullest);
    pipe.classList.add(value < 0 ? "negative" : value > 0 ? "positive" : "empty");
  }
  for (const dial of svg.querySelectorAll("[data-valve]"))
    dial.setAttribute("stroke-dasharray", `${number(dial.dataset.valve)} 1`);

  box.hidden = false;
  if (from && wantsMotion()) {
    const [small, large] = [from, box].map((element) => element.getBoundingClientRect());
    const shrunk = `translate(${small.x - large.x}px, ${small.y - large.y}px)
      scale(${small.width / large.width}, ${small.height / large.height})`;
    box.animate({ transform: [shrunk, "none"], opacity: [0.3, 1] }, { ...MOTION, duration: 380 });
  }

  const seek = createTimeline(svg);
  return {
    key,
    svg,
    beats: chips.length,
    // Gives the beat's caption.
    show(beat) {
      seek(beat);
      chips.forEach((chip, n) => (chip.ariaCurrent = n === beat ? "step" : null));
      return inset.beats[beat][1];
    },
  };
}
