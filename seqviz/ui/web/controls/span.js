// A range, as two sliders on one track. Either may pass the other, so neither can get stuck.
/** @import { Bound } from "../types.js" */
import { element } from "../../../draw/player/dom.js";
import { control, labelWith } from "./control.js";

export const render = control("span", (holder, label, set) => {
  const ends = [0, 1].map(() => element("input", { type: "range", min: "0" }));
  const [track, said] = [element("div"), element("b")];
  track.append(...ends);
  holder.append(label, said, track);
  labelWith(label, ...ends);
  /** @type {string | null | undefined} */
  let written;

  const range = () => ends.map((end) => end.valueAsNumber).sort((a, b) => a - b);

  function draw() {
    const [first, last] = range();
    said.textContent = `${first}–${last}`;
    track.style.setProperty("--first", String(first / Number(ends[0].max)));
    track.style.setProperty("--last", String(last / Number(ends[0].max)));
  }

  track.oninput = draw;
  track.onchange = () => set(range().join("-"));

  /** @type {(data: Bound & { most: number }, value: string | null) => void} */
  const show = ({ most, shown }, value) => {
    const wanted = value ?? shown ?? "";
    for (const end of ends) end.max = String(most);
    // A reply leaves alone a slider that is being dragged.
    if (wanted !== written && wanted !== range().join("-"))
      for (const [n, end] of ends.entries()) end.value = wanted.split("-")[n];
    written = wanted;
    draw();
  };
  return show;
});
