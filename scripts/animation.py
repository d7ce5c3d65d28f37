"""Record the READMEs' animations from the real app: `make animation`."""

from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from scripts.serving import ROOT, chromium, serve

PICTURES = {"en": ROOT / "docs" / "pack.gif", "zh": ROOT / "docs" / "pack.zh.gif"}
MOTION_MS, FRAMES, HOLD_MS = 620, 14, 2200

# The player's motions are paused and set by hand, so a slow machine records the same frames.
_FLIP = """(player, position) => {
  player.querySelector(`[data-position=${position}]`).click();
  for (const motion of player.getAnimations({ subtree: true })) motion.pause();
}"""
_SEEK = """(player, time) => {
  for (const motion of player.getAnimations({ subtree: true })) motion.currentTime = time;
}"""


def record(page: Page, picture: Path) -> None:
    frames, durations = [], []
    player = page.locator(".player")
    player.locator("[data-lane]").first.wait_for(timeout=60_000)
    page.wait_for_selector('[data-test-script-state="notRunning"]')
    top, bottom = (player.locator(part).bounding_box() for part in (".said", ".view"))
    assert top and bottom
    top["height"] = bottom["y"] + bottom["height"] - top["y"]
    for position in ("pack", "pad"):
        frames.append(page.screenshot(clip=top))
        player.evaluate(_FLIP, position)
        for frame in range(1, FRAMES + 1):
            player.evaluate(_SEEK, MOTION_MS * frame / FRAMES)
            frames.append(page.screenshot(clip=top))
        durations += [HOLD_MS, *[60] * FRAMES]
    first, *rest = (Image.open(BytesIO(frame)).convert("RGB") for frame in frames)
    first.save(picture, save_all=True, append_images=rest, duration=durations, loop=0)
    print(f"Wrote {picture.relative_to(ROOT)}")


def main() -> None:
    with serve() as server, chromium() as browser:
        for language, picture in PICTURES.items():
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"{server.url}/why_pack?v=3&lang={language}")
            record(page, picture)


if __name__ == "__main__":
    main()
