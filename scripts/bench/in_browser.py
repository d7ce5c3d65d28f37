"""What one visitor feels: stepping, pointing, editing and the first picture."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page

from scripts.bench.measures import baseline, hosted, ragged, report, sentences
from scripts.serving import Server, chromium
from seqviz.settings.table import LINK_FORMAT

IDLE = '[data-test-script-state="notRunning"]'
PICTURE, TEXT = ".player .cell", "[data-testid=stText]"

WIDEST = {"rows": "0-31", "steps": "0-63"}
# For each size of batch, the pages with the most to draw: the network, and changing close-ups.
STEPPED: dict[tuple[int, int], list[tuple[str, dict[str, object]]]] = {
    (5, 16): [("", {}), ("why_pack", {}), ("lstm", {}), ("pack", {}), ("unpack", {})],
    (8, 20): [("lstm", {"layers": 2, "bidirectional": 1})],
    (32, 64): [("", {**WIDEST}), ("pack", {**WIDEST}), ("unpack", {**WIDEST})],
}

# Every step in turn, or 15 hovers: from the event to the end of that frame's script, style,
# layout and paint.
_IN_FRAME = """async (player, kind) => {
  const next = player.querySelector("[data-action=next]"), times = [];
  const scrubber = player.querySelector("[type=range]");
  scrubber.value = 0;
  scrubber.dispatchEvent(new Event("input"));
  const cells = [...player.querySelectorAll("[data-key]")].filter((c) => !c.closest(".gone"));
  for (let n = 0; kind === "step" ? next.ariaDisabled !== "true" : n < 15; n++) {
    await new Promise((done) => setTimeout(done, 80));
    await new Promise(requestAnimationFrame);
    const start = performance.now(), channel = new MessageChannel();
    if (kind === "step") next.click();
    else cells[n % cells.length].dispatchEvent(new PointerEvent("pointerover", { bubbles: true }));
    await new Promise((done) => { channel.port1.onmessage = done; channel.port2.postMessage(0); });
    times.push(performance.now() - start);
  }
  return times;
}"""

# From the next key press to the frame in which `count` elements hold `text`.
_UNTIL_SHOWN = """([selector, text, count]) => {
  const hosts = () => [...document.querySelectorAll("[data-seqviz]")];
  const roots = () => [document, ...hosts().map((host) => host.shadowRoot)];
  const shown = () => roots().flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => element.textContent.includes(text)).length >= count;
  window.timing = new Promise((done) => addEventListener("keydown", () => {
    const start = performance.now();
    const look = () => (shown() ? done(performance.now() - start) : requestAnimationFrame(look));
    look();
  }, { once: true, capture: true }));
}"""


def _opened(browser: Browser, url: str, selector: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    page.wait_for_selector(selector, timeout=60_000)
    page.wait_for_selector(IDLE)
    page.wait_for_timeout(1000)
    return page


def _until_shown(page: Page, key: str, selector: str, text: str, count: int = 1) -> float:
    page.evaluate(_UNTIL_SHOWN, [selector, text, count])
    page.keyboard.press(key)
    milliseconds = float(page.evaluate("window.timing"))
    page.wait_for_selector(IDLE)
    page.wait_for_timeout(200)
    return milliseconds


def _batch(rows: int, steps: int) -> str:
    """Words where they are all drawn, and else numbers."""
    numbers = ragged(rows, steps)
    lengths = [len(line.split()) for line in numbers.splitlines()]
    return sentences(0, lengths) if rows <= 8 else numbers


def stepping() -> None:
    with chromium() as browser, hosted() as app, baseline("slider") as slider:
        for (rows, steps), pages in STEPPED.items():
            page = _opened(browser, f"{slider.url}/?rows={rows}&steps={steps}", ".gtitle")
            page.get_by_role("slider").focus()
            usual = median(
                _until_shown(page, "ArrowRight", ".gtitle", f"step {t}", 3) for t in range(1, 11)
            )
            page.close()
            for path, settings in pages:
                query = urlencode({"v": LINK_FORMAT, "seqs": _batch(rows, steps), **settings})
                page = _opened(browser, f"{app.url}/{path}?{query}", ".player .caption")
                player = page.locator(".player").first
                times, hovers = (player.evaluate(_IN_FRAME, kind) for kind in ("step", "hover"))
                page.close()
                report(
                    f"{len(times)} steps of `/{path}` at {rows} × {steps}",
                    f"median {median(times):.1f} ms, slowest {max(times):.0f} ms; "
                    f"a hover {median(hovers):.1f} ms",
                    f"slider: {usual:.0f} ms",
                )


def editing() -> None:
    def edit(browser: Browser, server: Server, selector: str, lengths: Sequence[int]) -> float:
        page, times = _opened(browser, server.url, selector), []
        for seed in range(20):
            text = sentences(seed, lengths)
            page.locator("textarea").fill(text)
            times.append(_until_shown(page, "Control+Enter", selector, text.split()[0]))
        page.close()
        return median(times)

    with chromium() as browser, hosted() as app, baseline("echo") as echo:
        for lengths in ((4, 1, 9), (10, 1, 13, 4)):
            trivial, ours = edit(browser, echo, TEXT, lengths), edit(browser, app, PICTURE, lengths)
            found = f"{ours:.0f} ms; {ours / trivial:.1f}×"
            report(f"edit → new picture, {sum(lengths)} words", found, f"{trivial:.0f} ms")


def first_picture() -> None:
    def visit(browser: Browser, server: Server, selector: str) -> float:
        page, start = browser.new_page(), time.perf_counter()  # with an empty cache
        page.goto(server.url, wait_until="commit")
        while not page.locator(selector).count():  # Playwright's own waiting backs off to 500 ms
            page.wait_for_timeout(20)
        seconds = time.perf_counter() - start
        page.close()
        return seconds

    def cold(
        browser: Browser, start: Callable[[], AbstractContextManager[Server]], selector: str
    ) -> float:
        with start() as server:
            return visit(browser, server, selector)

    with chromium() as browser:
        with hosted() as app, baseline("one_line") as line:
            pairs = [(visit(browser, app, PICTURE), visit(browser, line, TEXT)) for _ in range(8)]
        ours, plain = (median(each) for each in zip(*pairs[1:], strict=True))
        found = f"{ours:.2f} s; {ours / plain:.2f}×"
        report("first picture, warm server", found, f"{plain:.2f} s")
        pairs = [
            (
                cold(browser, hosted, PICTURE),
                cold(browser, lambda: baseline("one_line_torch"), TEXT),
            )
            for _ in range(5)
        ]
    ours, plain = (median(each) for each in zip(*pairs, strict=True))
    found = f"{ours:.2f} s; {ours - plain:+.2f} s"
    report("first picture, cold server", found, f"{plain:.2f} s")
