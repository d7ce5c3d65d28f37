"""Empty rows beside real ones: files of the same unpacked size, read in this process."""

import csv
import gzip
import io
import random
import time
from contextlib import suppress

from scripts.bench.measures import MB, report
from seqviz.batch import InputError
from seqviz.reading import read_bytes
from seqviz.reading.limits import MAX_FILE_BYTES
from seqviz.reading.options import Options

SHEET_ROWS = 1_048_576


def reviews(size: int, most_rows: int = SHEET_ROWS) -> bytes:
    """`id,review,label`, with a comma in every fifth review."""
    dice, text = random.Random(0), io.StringIO()
    words = ["".join(dice.choices("abcdefghij", k=dice.randint(2, 8))) for _ in range(5_000)]
    writer = csv.writer(text)
    writer.writerow(["id", "review", "label"])
    for row in range(most_rows):
        review = " ".join(dice.choices(words, k=dice.randint(5, 60))) + ", too" * (row % 5 == 0)
        writer.writerow([row, review, dice.choice(["pos", "neg"])])
        if text.tell() > size - 1_000:
            break
    return text.getvalue().encode()


def cpu_seconds(data: bytes, name: str) -> float:
    """The least of three. A file of nothing but empty rows is refused."""
    times = []
    for _ in range(3):
        start = time.process_time()
        with suppress(InputError):
            read_bytes(data, name, Options())
        times.append(time.process_time() - start)
    return min(times)


def reading() -> None:
    export = reviews(MAX_FILE_BYTES, 500) + b",,\r\n" * (SHEET_ROWS - 501)
    head = reviews(MAX_FILE_BYTES, 2)
    cases = {
        "500 rows, then `,,` down to row 1,048,576": (export, "a.csv"),
        "a csv.gz of newlines": (b"\n" * MAX_FILE_BYTES, "a.csv.gz"),
        "a csv.gz of 2 rows, then newlines": (head.ljust(MAX_FILE_BYTES, b"\n"), "a.csv.gz"),
    }
    for work, (data, name) in cases.items():
        files = [data, reviews(len(data))]
        files = [gzip.compress(each, 1) if name.endswith(".gz") else each for each in files]
        empty, real = (cpu_seconds(each, name) for each in files)
        report(
            f"reading {work} ({len(data) / MB:.0f} MB), CPU",
            f"{empty:.2f} s",
            f"{real:.2f} s for as many bytes of reviews",
        )
