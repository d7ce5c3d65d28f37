"""Plain text: one sequence per line, or bare lengths."""

import re
from itertools import compress, count

from seqviz.messages import msg, msg_n
from seqviz.reading.numerals import is_numbers, split_numbers, to_length
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.store import TextStore
from seqviz.reading.texts import read_texts

_WHOLE_NUMBER = re.compile(r"0|(?!0)\d{1,12}")


def read_lines(source: Source, options: Options) -> Reading:
    store = TextStore()
    for lines, first in source.chunks():
        texts = list(map(str.strip, lines))
        store.extend(list(filter(None, texts)), list(compress(count(first), texts)))
    numbers, remarks = store.line_numbers, []
    if options.format == "sequence":
        whole = TextStore()
        whole.extend([""] if store else [], numbers[:1])
        for row in range(len(store)):
            whole.continue_last(" " * bool(row) + "".join(store.pieces(row)))
        return read_texts(whole, options.unit, source.report).explained(format="sequence")
    if n := numbers[-1] - numbers[0] + 1 - len(numbers) if numbers else 0:
        remarks.append(msg_n("{n:,} blank line was skipped.", "{n:,} blank lines were skipped.", n))
    if options.format != "lengths" or not all(is_numbers(text) for _, text in store.all_pieces()):
        may_guess = options.format != "lines" and options.unit is None and len(store) > 1
        if not (may_guess and all(_WHOLE_NUMBER.fullmatch(text) for _, text in store.all_pieces())):
            reading = read_texts(store, options.unit, source.report)
            return reading.explained(remarks=remarks, format="lines")
        remarks.append(msg("Each line is one whole number, so the numbers are read as lengths."))
    lengths = (
        to_length(number, numbers[row])
        for row, text in store.all_pieces()
        for number in split_numbers(text)
    )
    return Reading.of(lengths, None).explained(remarks=remarks, format="lengths")
