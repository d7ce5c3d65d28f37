"""What the benchmarks share: inputs, the server's memory and CPU, and the lines they print."""

import random
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import psutil

from scripts.serving import Server, serve

_TEXT = (
    "service great phone never dinner movie would really quality place waiter story again battery "
    "friendly worth terrible there about price acting sound pizza better money always staff script"
)
WORDS = _TEXT.split()
MB = 1e6
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run")


def report(work: str, found: str, baseline: str) -> None:
    print(f"| {work} | {found} | {baseline} |", flush=True)


def hosted() -> AbstractContextManager[Server]:
    """The app as a host starts it, which the `seqviz` command does not."""
    return serve([*STREAMLIT_RUN, "app.py"])


@contextmanager
def baseline(name: str) -> Iterator[Server]:
    """Run from the project's folder, so with the same server settings as the app."""
    script = Path(__file__).parent / "baselines" / f"{name}.py"
    with serve([*STREAMLIT_RUN, str(script)]) as server:
        yield server


def sentences(seed: int, lengths: Sequence[int] = (4, 1, 9)) -> str:
    """As large as the opening example, in words that the trained networks know.

    Successive seeds share no word, so that a new picture can be told from the last.
    """
    dice, words = random.Random(seed), WORDS[seed % 2 :: 2]
    return "\n".join(" ".join(dice.choices(words, k=n)) for n in dice.sample(lengths, len(lengths)))


def ragged(rows: int, steps: int, seed: int = 0) -> str:
    dice = random.Random(seed)
    lengths = [steps, *(dice.randint(steps // 4 + 1, steps) for _ in range(rows - 1))]
    return "\n".join(" ".join(str(dice.randint(1, 99)) for _ in range(n)) for n in lengths)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def memory(server: Server) -> float:
    """With its children, less the libraries that they share with it."""
    process = psutil.Process(server.pid)
    held = process.memory_info().rss
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            if child.cmdline() != process.cmdline():  # until it has started, it is the server
                own = child.memory_info()
                held += own.rss - getattr(own, "shared", 0)
    return held / MB


def cpu_seconds(server: Server) -> float:
    times = psutil.Process(server.pid).cpu_times()
    return times.user + times.system


@contextmanager
def watching_memory(server: Server) -> Iterator[list[float]]:
    """Resident megabytes, every 20 ms."""
    samples, done = [memory(server)], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            samples.append(memory(server))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()
