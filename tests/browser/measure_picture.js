// Walks a player through every step, and gives the words that it drew and whatever is unreadable.
/** @type {(player: HTMLElement, least: number) => { words: string[], faults: string[] }} */
// biome-ignore lint/correctness/noUnusedVariables: the test calls it by name
function measurePicture(player, least) {
  const [words, faults] = [new Set(), new Set()];
  const scrubber = /** @type {HTMLInputElement} */ (player.querySelector("[type=range]"));
  const frame = /** @type {HTMLElement} */ (player.querySelector(".stage"));
  /** @param {Element} part */
  const isSeen = (part) =>
    part.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    part.getBoundingClientRect().width > 0; // the first lets SVG under `display: none` pass

  /** The line through the middle of its letters, and their height. @param {SVGTextElement} text */
  function measured(text) {
    const [box, matrix] = [text.getBBox(), /** @type {DOMMatrix} */ (text.getScreenCTM())];
    const font = Number.parseFloat(getComputedStyle(text).fontSize);
    const ink = { x: box.x + 0.5, y: box.y + (box.height - 0.72 * font) / 2 };
    return {
      text,
      said: text.textContent,
      size: font * Math.hypot(matrix.a, matrix.b),
      outer: text.getBoundingClientRect(),
      corners: [0, 0.5, 1].flatMap((x) =>
        [0, 1].map((y) =>
          new DOMPoint(ink.x + x * (box.width - 1), ink.y + y * 0.72 * font).matrixTransform(
            matrix,
          ),
        ),
      ),
      /** @param {DOMPoint} point */
      holds(point) {
        const { x, y } = point.matrixTransform(matrix.inverse());
        return x >= ink.x && x <= ink.x + box.width - 1 && y >= ink.y && y <= ink.y + 0.73 * font;
      },
    };
  }

  /** @type {(a: DOMRect, b: DOMRect) => boolean} */
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  /** @type {(inner: DOMRect, outer: DOMRect) => boolean} */
  const sticksOut = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;

  for (let step = 0; step <= +scrubber.max; step++) {
    scrubber.value = `${step}`;
    scrubber.dispatchEvent(new Event("input"));
    /** @param {string} fault */
    const report = (fault) => faults.add(`${player.dataset.step}: ${fault}`);
    const isOpened = player.matches(".opened");
    const svg = /** @type {Element} */ (
      player.querySelector(`${isOpened ? ".inset" : ".stage"} > svg`)
    );
    const texts = [...svg.querySelectorAll("text")]
      .filter((t) => t.textContent && isSeen(t))
      .map(measured);
    const room = (isOpened ? player : frame).getBoundingClientRect();
    for (const [n, own] of texts.entries()) {
      words.add(own.said);
      const cell = own.text.closest(".cell, .result, [data-kind=cell]")?.querySelector("rect");
      if (own.size < least - 0.05) report(`text of ${own.size.toFixed(1)} px`);
      if (/.…$/.test(own.said)) report(`"${own.said}" is cut`);
      if (sticksOut(own.outer, cell?.getBoundingClientRect() ?? room))
        report(`"${own.said}" sticks out`);
      for (const other of texts.slice(0, n).filter(({ outer }) => meet(outer, own.outer)))
        if (own.corners.some(other.holds) || other.corners.some(own.holds))
          report(`"${own.said}" overlaps "${other.said}"`);
    }
    for (const part of player.querySelectorAll(
      ".caption, .detail, .remarks, .code span, code, button",
    ))
      if (
        part.textContent &&
        isSeen(part) &&
        Number.parseFloat(getComputedStyle(part).fontSize) < least
      )
        report(`small text in ${part.className || part.tagName}`);
    for (const part of [frame, player, document.documentElement])
      if (part.scrollWidth > part.clientWidth + 1) report("it scrolls sideways");
    if (frame.scrollHeight > frame.clientHeight + 1) report("the picture scrolls");
  }
  return { words: [...words], faults: [...faults] };
}
