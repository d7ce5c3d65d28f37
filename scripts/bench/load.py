"""A lecture hall of visitors on one server."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

from scripts.bench.measures import (
    baseline,
    cpu_seconds,
    hosted,
    memory,
    percentile,
    ragged,
    report,
    sentences,
    watching_memory,
)
from scripts.bench.wire import visiting
from scripts.serving import Server

PAGES = (
    *("", "why_pack", "pad", "pack", "lstm", "unpack"),
    *("masks", "generate", "concatenate", "dataloader", "audit"),
)
HALL, INTERVAL = 100, 10
WIDEST: dict[str, object] = {"rows": "0-127", "steps": "0-2047"}

# The costliest requests found for each limit: page, settings, and the text for a given seed.
HEAVY: tuple[tuple[str, dict[str, object], Callable[[int], str]], ...] = (
    ("", WIDEST, lambda seed: ragged(128, 128, seed)),
    (
        "lstm",
        {**WIDEST, "bidirectional": 1, "hidden": 9, "tab": "table"},
        lambda seed: ragged(8, 2048, seed),
    ),
    ("why_pack", {**WIDEST, "bidirectional": 1, "hidden": 32}, lambda seed: ragged(2, 2048, seed)),
    ("pack", WIDEST, lambda seed: f"[[{seed}]," + "[1]," * 249_000 + "]"),
    ("batching", {"source": "mine"}, lambda seed: "a b\nc\n" * 160_000 + f"x {seed}"),
)


async def warm_up(server: Server) -> None:
    for page in PAGES:
        async with visiting(server, page) as wire:
            await wire.run()


async def student(
    server: Server,
    number: int,
    seconds: float,
    pages: Sequence[str],
    text: Callable[[int], str] = sentences,
    among: int = HALL,
) -> tuple[list[float], int]:
    """Delays, timed from when each edit was due so that a backlog shows, and the faults met."""
    start = time.perf_counter() + INTERVAL * number / among
    await asyncio.sleep(start - time.perf_counter())
    delays = []
    async with visiting(server, pages[number % len(pages)]) as wire:
        await wire.run()
        for edit in range(1, int(seconds / INTERVAL) + 1):
            due = start + edit * INTERVAL
            await asyncio.sleep(due - time.perf_counter())
            await wire.run(text(number * 1000 + edit))
            delays.append(time.perf_counter() - due)
    return delays, len(wire.errors) + wire.torch_errors


async def heavy_visitor(server: Server, number: int, seconds: float) -> tuple[int, int, int]:
    """Requests made, requests politely refused, and errors."""
    page, query, text = HEAVY[number]
    end, made = time.perf_counter() + seconds, 0
    async with visiting(server, page, **query) as wire:
        await wire.run()
        while time.perf_counter() < end:
            made += 1
            await asyncio.sleep(INTERVAL - await wire.run(text(made)))
    return made, wire.torch_errors, len(wire.errors)


async def hall(server: Server, seconds: float, heavy: int = 0) -> tuple[float, float, int, str]:
    """The 95th percentile, the peak memory, the faults, and how the heavy visitors fared."""
    with watching_memory(server) as samples:
        students, others = await asyncio.gather(
            asyncio.gather(*(student(server, n, seconds, PAGES) for n in range(HALL))),
            asyncio.gather(*(heavy_visitor(server, n, seconds) for n in range(heavy))),
        )
    made, refused, errors = (sum(each[n] for each in others) for n in range(3))
    delays = [delay for found, _ in students for delay in found]
    faults = errors + sum(count for _, count in students)
    return (
        percentile(delays, 0.95),
        max(samples),
        faults,
        f"{refused} of {made} heavy requests refused",
    )


async def lecture(seconds: float) -> None:
    with hosted() as server:
        await warm_up(server)
        alone = []
        for page in PAGES:
            async with visiting(server, page) as wire:
                await wire.run()
                alone += [await wire.run(sentences(seed)) for seed in range(5)]
        one = f"one visitor: p95 {percentile(alone, 0.95):.2f} s, {memory(server):.0f} MB"
        p95, peak, faults, _ = await hall(server, seconds)
        found = f"p95 {p95:.2f} s, {peak:.0f} MB, {faults} errors"
        report(f"100 visitors for {seconds:.0f} s", found, one)
        p95, peak, faults, fared = await hall(server, seconds, len(HEAVY))
        found = f"p95 {p95:.2f} s, {peak:.0f} MB, {faults} errors; {fared}"
        report("100 visitors, and 5 heavy ones", found, "")


async def audit_class(seconds: float, visitors: int = 60) -> None:
    text = partial(sentences, lengths=(12, 3, 12, 7))
    with hosted() as server:
        async with visiting(server, "audit") as wire:
            await wire.run()
            alone = percentile([await wire.run(text(seed)) for seed in range(21)][1:], 0.95)
        students = await asyncio.gather(
            *(student(server, n, seconds, ["audit"], text, visitors) for n in range(visitors))
        )
    p95 = percentile([delay for found, _ in students for delay in found], 0.95)
    found = f"p95 {p95:.2f} s; {p95 / alone:.1f}×, {sum(n for _, n in students)} errors"
    report(f"{visitors} visitors on `/audit`", found, f"one visitor: p95 {alone:.2f} s")


async def stampede() -> None:
    async def arrive(server: Server) -> float:
        start = time.perf_counter()
        async with visiting(server, "pack", v=1, seqs=sentences(0), step="sizes") as wire:
            await wire.run()
            assert not wire.errors, wire.errors
            return time.perf_counter() - start

    with hosted() as server:
        await warm_up(server)
        one = await arrive(server)
        last = max(await asyncio.gather(*(arrive(server) for _ in range(HALL))))
    work = "100 visitors open one link at once"
    report(work, f"{last:.1f} s", f"one visitor: {one:.2f} s")


async def edit_cost(server: Server, edits: int = 200) -> tuple[float, float]:
    """The median milliseconds until an edit is answered, and the CPU milliseconds it takes."""
    async with visiting(server) as wire:
        await wire.run()
        await wire.run(sentences(-1))
        before = cpu_seconds(server)
        delays = [await wire.run(sentences(seed)) for seed in range(edits)]
        return 1000 * median(delays), 1000 * (cpu_seconds(server) - before) / edits


async def edits() -> None:
    with baseline("echo") as server:
        _, trivial = await edit_cost(server)
    with hosted() as server:
        _, cpu = await edit_cost(server)
        report("server CPU for an edit", f"{cpu:.0f} ms", f"{trivial:.0f} ms")
        await warm_up(server)
        marks: list[float] = []
        for page, first, count in [(p, 0, 25) for p in PAGES] + [(p, 25, 225) for p in PAGES]:
            async with visiting(server, page) as wire:
                await wire.run()
                for seed in range(first, first + count):
                    lengths = [1 + seed % 7, 1, 2 + seed % 5, 1 + seed % 3, 4][: 2 + seed % 4]
                    await wire.run(sentences(hash((len(marks), seed)), lengths))
            marks.append(memory(server))
    settled, growth = marks[len(PAGES) - 1], marks[-1] - marks[len(PAGES) - 1]
    after = f"{settled:.0f} MB after {25 * len(PAGES)}"
    report(f"{225 * len(PAGES):,} different edits", f"{growth:+.0f} MB", after)
