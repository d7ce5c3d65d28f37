"""Rows of text, from whichever format, measured in the chosen unit."""

from array import array
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

from seqviz.reading.numerals import check_numerals, split_numerals
from seqviz.reading.options import TOKENIZERS
from seqviz.reading.result import Reading
from seqviz.reading.rows import Rows
from seqviz.reading.source import Progress
from seqviz.reading.store import TextStore
from seqviz.reading.subwords import Subwords, load_tokenizer
from seqviz.reading.units import SPLITTERS, Splitter, choose_unit, describe_unit


def read_texts(
    store: TextStore,
    wanted_unit: str | None,
    report: Progress | None = None,
    split: Splitter | None = None,
) -> Reading:
    """Count the tokens of every row, and keep none of them."""
    unit, remarks = choose_unit(store, wanted_unit)
    tokenizer = load_tokenizer(unit) if unit in TOKENIZERS else None
    split = tokenizer.encode if tokenizer else split or SPLITTERS[unit]
    to_count = split_numerals if unit == "number" else split
    lengths = array("q", [len(tokenizer.special_ids) if tokenizer else 0]) * len(store)
    for row, piece in store.all_pieces():
        lengths[row] += len(to_count(piece))
        if unit == "number":
            check_numerals(piece, store.line_numbers[row])
        if report and (row % 1000 == 0 or len(piece) > 1000):
            report(0.6 + 0.4 * row / len(store))
    rows = Rows(len(store), store.nbytes, partial(_steps, store, split, tokenizer), tokenizer)
    return Reading.of(lengths, rows).explained(describe_unit(unit), remarks=remarks, unit=unit)


def _steps(
    store: TextStore, split: Splitter, tokenizer: Subwords | None, row: int
) -> Iterable[Any]:
    special = tokenizer.special_ids if tokenizer else []
    return chain(special[:1], chain.from_iterable(map(split, store.pieces(row))), special[1:])
