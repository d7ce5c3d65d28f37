"""Small files that stand for huge ones, huge pastes and a crowd of uploads, while others work."""

import asyncio
import gzip
import io
import time
import zipfile
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from playwright.sync_api import Browser, Page
from websockets.exceptions import ConnectionClosed

from scripts.bench.load import warm_up
from scripts.bench.measures import hosted, memory, percentile, report, sentences, watching_memory
from scripts.bench.wire import visiting
from scripts.bench.worst import second_visitor
from scripts.serving import Server, chromium
from seqviz.subwords import TOKENIZERS

Result = TypeVar("Result")

MILLION, PASTES, CROWD = 1_000_000, 5, 10
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FIRST_ROW = '<row r="1"><c t="inlineStr"><is><t>dogs bark</t></is></c></row>'


def workbook(rows: str, after: str = "") -> bytes:
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="a" Type="{_RELATION}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}"><sheets>'
        '<sheet name="data" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" '
        f'Type="{_RELATION}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/worksheets/sheet1.xml": f"<worksheet {_MAIN}><sheetData>{_FIRST_ROW}{rows}</sheetData>"
        f"{after}</worksheet>",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return packed.getvalue()


def files() -> Iterator[tuple[str, bytes]]:
    """Those that unpack to over 10 MB come a second time, just under it."""
    for n in (MILLION, MILLION // 5):
        styled = "".join(f'<row r="{r}" s="1" customFormat="1"/>' for r in range(2, n))
        yield f"{n:,} empty styled rows.xlsx", workbook(styled)
        merged = "".join(f'<mergeCell ref="A{r}:B{r}"/>' for r in range(2, n))
        yield f"{n:,} merged ranges.xlsx", workbook("", f"<mergeCells>{merged}</mergeCells>")
        yield f"a row of {12 * n:,} cells.xlsx", workbook(f"<row>{'<c/>' * 12 * n}</row>")
        yield (
            f"8 tokens of {6 * n:,} letters.txt.gz",
            gzip.compress(b"a b %b\n" % (b"x" * 6 * n) * 8),
        )
        yield f"{50 * n:,} newlines.csv.gz", gzip.compress(b"id,text\n1,a b" + b"\n" * 50 * n)
    corner = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    yield "a cell in the far corner.xlsx", workbook(corner)
    yield "one sentence of 2,000,000 words.conll", b"a\tO\n" * 2 * MILLION
    yield "870,000 lines with emoji.txt.gz", gzip.compress("a b 🙂 c\n".encode() * 870_000)
    yield "800,000 short lists.json", b"[" + b"[1,2,3,4,5]," * 800_000 + b"[1]]"


def plain_file(number: int) -> bytes:
    line = f"visitor {number} wrote this line, and then a few more words\n".encode()
    return line * (9_900_000 // len(line))


def _arrive(browser: Browser, server: Server) -> Page:
    page = browser.new_page(permissions=["clipboard-write"])
    page.goto(f"{server.url}/pad")
    page.wait_for_function("window.seqvizAddress?.isDrawn()")
    return page


def _answer(page: Page, start: float, sign_of_reading: str) -> tuple[float, str]:
    """The seconds since `start`, and the refusal, if there is one."""
    alert = page.locator(".seqviz-error")
    while not alert.count() and not page.evaluate(sign_of_reading):
        page.wait_for_timeout(50)
    return time.perf_counter() - start, alert.first.inner_text() if alert.count() else ""


def _upload(page: Page, name: str, data: bytes) -> tuple[float, str]:
    page.get_by_text("Upload a file").click()
    field = page.locator("input[type=file]")
    field.wait_for(state="attached")
    with TemporaryDirectory() as folder:
        (Path(folder) / name).write_bytes(data)
        start = time.perf_counter()
        field.set_input_files(Path(folder) / name)
        return _answer(page, start, "history.state?.seqviz.entry.settings.upload")


def _paste(page: Page) -> tuple[float, str]:
    page.locator("textarea").click()
    page.evaluate("navigator.clipboard.writeText('some words on a line\\n'.repeat(750_000))")
    start = time.perf_counter()
    page.keyboard.press("Control+V")
    return _answer(page, start, "false")


async def _load_everything(server: Server) -> None:
    await warm_up(server)
    for unit in TOKENIZERS:
        async with visiting(server, "lstm", unit=unit, tab="table") as wire:
            await wire.run()


async def _send_whole(server: Server) -> bool:
    """Whether the server hangs up on a client that sends all of a huge paste."""
    async with visiting(server, "pad") as wire:
        await wire.run()
        with suppress(ConnectionClosed):
            await wire.run("some words on a line\n" * 750_000)
            return False
    return True


def _run(visit: Coroutine[None, None, Result]) -> Result:
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor() as other:
        return other.submit(asyncio.run, visit).result()


def _everyday_batch(seed: int) -> str:
    return sentences(seed, [5 + n % 20 for n in range(32)])


def hostile() -> None:
    cases = list(files())
    with hosted() as server, chromium() as browser:
        _run(_load_everything(server))
        before, slowest = memory(server), 0.0

        def row(work: str, seconds: float, outcome: str, peak: float) -> None:
            nonlocal slowest
            slowest = max(slowest, seconds)
            cause = outcome.split("as it was. ")[-1][:70]
            report(work, f"{seconds:.1f} s, {peak:.0f} MB: {cause or 'read'}", "")

        with (
            watching_memory(server) as samples,
            second_visitor(server) as small,
            second_visitor(server, _everyday_batch, pause=2) as everyday,
        ):
            for name, data in cases:
                with _arrive(browser, server) as page:
                    mark = len(samples)
                    row(name, *_upload(page, name, data), max(samples[mark:]))

            mark, pages = len(samples), [_arrive(browser, server) for _ in range(PASTES)]
            row(f"{PASTES} pastes of 15 MB", *max(map(_paste, pages)), max(samples[mark:]))
            for page in pages:
                page.close()
            mark, start = len(samples), time.perf_counter()
            closed = sum(_run(_send_whole(server)) for _ in range(PASTES))
            seconds = (time.perf_counter() - start) / PASTES
            row("the same, sent whole", seconds, f"{closed} hung up on", max(samples[mark:]))

            mark, answers = len(samples), []
            for number in range(CROWD):  # their pages stay open
                answers.append(_upload(_arrive(browser, server), "data.txt", plain_file(number)))
            kept = f"{sum(not refusal for _, refusal in answers)} kept"
            row(f"{CROWD} visitors upload 10 MB each", max(answers)[0], kept, max(samples[mark:]))
    found = (
        f"peak {max(samples):.0f} MB, slowest answer {slowest:.1f} s; others' p95 "
        f"{percentile(small, 0.95):.2f} s, and {percentile(everyday, 0.95):.2f} s at 32 × 24"
    )
    report("all of these, with four tokenizers loaded", found, f"{before:.0f} MB before")
