"""The worst allowed input on every page, and large uploads, while a second visitor works."""

import asyncio
import gzip
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scripts.bench.load import HEAVY, PAGES, WIDEST
from scripts.bench.measures import (
    hosted,
    memory,
    percentile,
    ragged,
    report,
    sentences,
    watching_memory,
)
from scripts.bench.wire import visiting
from scripts.serving import Server, chromium

UPLOADS, UPLOAD_BYTES = 20, 9_900_000


@contextmanager
def second_visitor(
    server: Server, text: Callable[[int], str] = sentences, pause: float = 0.5
) -> Iterator[list[float]]:
    delays: list[float] = []
    done = threading.Event()

    async def work() -> None:
        async with visiting(server) as wire:
            await wire.run()
            while not done.is_set():
                delays.append(await wire.run(text(len(delays))))
                await asyncio.sleep(pause)

    worker = threading.Thread(target=lambda: asyncio.run(work()))
    worker.start()
    try:
        yield delays
    finally:
        done.set()
        worker.join()


async def _every_page(server: Server) -> int:
    frames = str([[[0.5, -1.5] * 8] * 128] * 110).replace(" ", "")
    requests = [(page, query, text(0)) for page, query, text in HEAVY]
    for page in PAGES:
        for text in (ragged(128, 128), ragged(8, 2048), frames):
            requests.append((page, {**WIDEST, "hidden": 18, "embedding": 32}, text))
    requests += [
        ("lstm", {"tab": "heatmaps", "hidden": 18}, ragged(128, 128)),
        ("masks", {"case": "attention", "embedding": 32}, ragged(1, 1000)),
        ("masks", {"case": "loss", "hidden": 18}, ragged(128, 128)),
        ("dataloader", {"tab": "compare", "batch_size": 1, "fixed_length": 128}, frames),
        ("batching", {"source": "speech", "size": 10**6, "plan_size": 1}, "a b"),
        (
            "mistakes",
            {"tab": "call", "tensor": str([[1] * 128] * 128), "lengths": str([9] * 128)},
            "a b",
        ),
        ("practice", {"question": 999_999}, "a b\n" * 240_000),
    ]
    errors = 0
    for page, query, text in requests:
        async with visiting(server, page, **query) as wire:
            await wire.run()
            await wire.run(text)
            errors += len(wire.errors)
    return errors


def _upload(server: Server) -> int:
    refused = 0
    with chromium() as browser:
        for number in range(UPLOADS):
            line = f"visitor {number} wrote this line, and then a few more words\n".encode()
            data = line * (UPLOAD_BYTES // len(line))
            if number % 5 == 4:
                data = gzip.compress(data, 1)
            page = browser.new_page()
            page.goto(f"{server.url}/batching")
            page.get_by_text("Upload a file").click()
            page.locator("input[type=file]").set_input_files(
                {"name": "data.txt", "mimeType": "text/plain", "buffer": data}
            )
            read = page.get_by_text("Sequences in your data")
            read.or_(page.locator(".seqviz-error")).first.wait_for(timeout=60_000)
            refused += not read.count()
            page.close()
    return refused


def worst() -> None:
    with hosted() as server, watching_memory(server) as samples, second_visitor(server) as delays:
        errors = asyncio.run(_every_page(server))
        pages_peak = max(samples)
        refused = _upload(server)
        found = (
            f"{pages_peak:.0f} MB for the pages, {max(samples):.0f} MB in all, {errors} errors; "
            f"{refused} uploads refused; second visitor p95 {percentile(delays, 0.95):.2f} s"
        )
        left = f"{memory(server):.0f} MB afterwards"
    work = f"the worst input on every page, then {UPLOADS} uploads of 10 MB"
    report(work, found, left)
