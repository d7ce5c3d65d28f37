// The player's own markup. Words are set as text, in the language of each scene.
import { element, one } from "./dom.js";

/** @type {Record<string, string>} */
export const ICONS = {
  previous: "M10 3 5 8l5 5",
  next: "m6 3 5 5-5 5",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3v10M10.5 3v10",
  projector: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  hide: "M1.5 8Q8 0 14.5 8 8 16 1.5 8M2.5 13.5l11-11",
  link: "M6 10l4-4M7 4l1.5-1.5a3.5 3.5 0 0 1 5 5L12 9M9 12l-1.5 1.5a3.5 3.5 0 0 1-5-5L4 7",
  close: "m3.5 3.5 9 9m0-9-9 9",
  export: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 14h11",
};

/** @type {(action: string, style?: string) => string} */
export function button(action, style = "") {
  const icon = ICONS[action]
    ? `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[action]}"/></svg>`
    : "";
  return `<button type="button" class="${style}" data-action="${action}">${icon}<span></span></button>`;
}

export function createControls() {
  const player = document.createElement("div");
  player.className = "player";
  player.tabIndex = -1;
  player.innerHTML = `
    <div class="bar">
      <div class="stages"></div>
      <div class="transport">
        ${button("previous")}${button("play", "play")}${button("next")}
        <input type="range" min="0" step="1"><span class="count"></span>
      </div>
    </div>
    <div class="said">
      <p class="caption" aria-live="polite"></p>${button("reveal", "reveal")}
      <div class="guesses"></div><div class="switches"></div>
    </div>
    <div class="view"><div class="stage"></div><div class="inset" role="group" hidden></div></div>
    <p class="detail"></p>
    <p class="remarks"></p>
    <div class="foot">
      <pre class="code"></pre>
      <div class="tools">
        ${button("projector")}${button("hide")}${button("link", "share")}${button("export", "share")}
        <div class="menu" hidden>${["svg", "png", "html", "python"].map((kind) => button(kind)).join("")}</div>
        <div class="status" role="status"></div>
      </div>
    </div>`;
  return player;
}

/** @type {(control: HTMLElement, word: string) => void} */
export function nameButton(control, word) {
  if (control.closest(".transport")) control.ariaLabel = control.title = word;
  else one(control, "span").textContent = word;
}

/** @type {(text: string, data: Record<string, string | number>) => HTMLButtonElement} */
export function actionButton(text, data) {
  const control = element("button", { textContent: text });
  Object.assign(control.dataset, data);
  return control;
}

/** @type {(positions: [string, string][]) => HTMLElement} */
export function switchElement(positions) {
  const group = element("div", { role: "group" });
  group.append(
    ...positions.map(([position, name]) => actionButton(name, { action: "flip", position })),
  );
  return group;
}
