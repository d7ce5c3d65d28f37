"""Retake the README's picture from the real app: `make screenshot`."""

from scripts.serving import ROOT, chromium, serve

PICTURE = ROOT / "docs" / "walkthrough.png"


def main() -> None:
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 700}, device_scale_factor=1.5)
        page.goto(f"{server.url}/?step=unpack")
        page.locator('[data-panel="padded"] [data-key="0,1"]').hover(timeout=60_000)
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        page.wait_for_timeout(500)
        page.screenshot(path=PICTURE)
    print(f"Wrote {PICTURE.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
