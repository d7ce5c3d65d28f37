"""Record the README's animation from the real app: `make animation`."""

from io import BytesIO
from urllib.parse import urlencode

from PIL import Image

from scripts.serving import ROOT, chromium, serve

PICTURE = ROOT / "docs" / "pack.gif"
QUERY = urlencode({"v": 2, "cell": "digits", "seqs": "4 5\n7\n1 2 3 9"})
MOTION_MS, FRAMES, HOLD_MS = 620, 14, 2200

# The player's motions are paused and set by hand, so a slow machine records the same frames.
_FLIP = """(player, position) => {
  player.querySelector(`[data-position=${position}]`).click();
  for (const motion of player.getAnimations({ subtree: true })) motion.pause();
}"""
_SEEK = """(player, time) => {
  for (const motion of player.getAnimations({ subtree: true })) motion.currentTime = time;
}"""


def main() -> None:
    frames, durations = [], []
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{server.url}/why_pack?{QUERY}")
        player = page.locator(".player")
        player.locator(".lane").first.wait_for(timeout=60_000)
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
    first.save(PICTURE, save_all=True, append_images=rest, duration=durations, loop=0)
    print(f"Wrote {PICTURE.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
