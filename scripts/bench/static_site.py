"""The first picture of `seqviz export`, from Python's plainest web server."""

import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from scripts.bench.measures import baseline, report
from scripts.serving import APP, chromium, serve_folder


def _visit(browser: Browser, url: str, selector: str) -> float:
    page, start = browser.new_page(), time.perf_counter()  # with an empty cache
    page.goto(url, wait_until="commit")
    while not page.locator(selector).count():  # Playwright's own waiting backs off to 500 ms
        page.wait_for_timeout(20)
    seconds = time.perf_counter() - start
    page.close()
    return seconds


def static_site() -> None:
    with TemporaryDirectory() as folder:
        subprocess.run([*APP, "export", folder], check=True, stdout=subprocess.DEVNULL)
        with chromium() as browser, serve_folder(Path(folder)) as url, baseline("one_line") as line:
            pairs = [
                (
                    _visit(browser, url, ".player .cell"),
                    _visit(browser, line.url, "[data-testid=stText]"),
                )
                for _ in range(8)
            ]
    ours, plain = (median(each) for each in zip(*pairs[1:], strict=True))
    report("first picture, exported site", f"{ours:.2f} s; {ours / plain:.2f}×", f"{plain:.2f} s")
