"""Rows of text, from whichever format, measured in the chosen unit."""

from array import array
from collections.abc import Callable

from seqviz.reading.numerals import check_numerals, split_numerals
from seqviz.reading.options import TOKENIZERS
from seqviz.reading.result import Reading
from seqviz.reading.rows import Rows, SplitRows, SubwordRows
from seqviz.reading.source import Progress
from seqviz.reading.store import TextStore
from seqviz.reading.subwords import load_tokenizer
from seqviz.reading.units import SPLITTERS, choose_unit, describe_unit

_REPORT_EVERY_CHARS = 100_000


def read_texts(
    store: TextStore, wanted_unit: str | None, report: Progress | None = None
) -> Reading:
    """Count the tokens of every row, and keep none of them."""
    unit, remarks = choose_unit(store, wanted_unit)
    rows: Rows
    count: Callable[[str], int]
    if unit in TOKENIZERS:
        tokenizer = load_tokenizer(unit)
        rows, count = SubwordRows(store, tokenizer), tokenizer.count
        special = len(tokenizer.opening + tokenizer.closing)
    else:
        split = split_numerals if unit == "number" else SPLITTERS[unit]
        rows, count, special = SplitRows(store, SPLITTERS[unit]), lambda text: len(split(text)), 0

    lengths = array("q", [special]) * len(store)
    unreported = 0
    for row, piece in store.all_pieces():
        lengths[row] += count(piece)
        if unit == "number":
            check_numerals(piece, store.line_numbers[row])
        unreported += len(piece)
        if report and unreported > _REPORT_EVERY_CHARS:
            report(0.6 + 0.4 * store.share_before(row))
            unreported = 0
    return Reading.of(lengths, rows).explained(describe_unit(unit), remarks=remarks, unit=unit)
