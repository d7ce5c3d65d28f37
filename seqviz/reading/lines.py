"""Plain text: one sequence per line, or bare lengths."""

from array import array
from itertools import compress, count

from seqviz.messages import Message, msg, msg_n
from seqviz.reading.limits import check_count
from seqviz.reading.numerals import is_numbers, split_numbers, to_length
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.store import TextStore
from seqviz.reading.texts import read_texts


def read_lines(source: Source, options: Options) -> Reading:
    store = _store_lines(source)
    remarks = _blank_line_remarks(store)
    if options.format == "sequence":
        reading = read_texts(_as_one_row(store), options.unit, source.report)
        return reading.explained(format="sequence")
    if options.format == "lengths" and all(is_numbers(text) for _, text in store.all_pieces()):
        return _read_lengths(store).explained(remarks=remarks)
    if options.format != "lines" and options.unit is None and _is_one_integer_per_line(store):
        remarks.append(msg("Each line is one whole number, so the numbers are read as lengths."))
        return _read_lengths(store).explained(remarks=remarks)
    return read_texts(store, options.unit, source.report).explained(remarks=remarks, format="lines")


def _store_lines(source: Source) -> TextStore:
    """The lines that are not blank, stripped. A line may run on through many chunks."""
    store, number, is_open = TextStore(), 1, False
    for chunk in source.chunks():
        if not is_open and chunk.isspace():
            number += chunk.count("\n")
            continue
        lines = chunk.split("\n")
        if is_open:
            store.continue_last(lines.pop(0))
            if not lines:
                continue
            store.strip_last()
            number += 1
        texts = list(map(str.strip, lines))
        texts[-1] = lines[-1].lstrip()
        store.extend(list(filter(None, texts)), list(compress(count(number), texts)))
        number, is_open = number + len(lines) - 1, bool(texts[-1])
    if is_open:
        store.strip_last()
    return store


def _blank_line_remarks(store: TextStore) -> list[Message]:
    """Blank lines before and after the text are not worth a remark."""
    numbers = store.line_numbers
    blank = numbers[-1] - numbers[0] + 1 - len(numbers) if numbers else 0
    if not blank:
        return []
    return [msg_n("{n:,} blank line was skipped.", "{n:,} blank lines were skipped.", blank)]


def _is_one_integer_per_line(store: TextStore) -> bool:
    return len(store) > 1 and all(
        text.isdecimal() and len(text) <= 12 and (text[0] != "0" or text == "0")
        for _, text in store.all_pieces()
    )


def _read_lengths(store: TextStore) -> Reading:
    lengths = array("q")
    for row, text in store.all_pieces():
        lengths.extend(to_length(number, store.line_numbers[row]) for number in split_numbers(text))
        check_count(len(lengths))
    return Reading.of(lengths, None).explained(format="lengths")


def _as_one_row(store: TextStore) -> TextStore:
    whole, last_row = TextStore(), 0
    whole.extend([""] if store else [], store.line_numbers[:1])
    for row, text in store.all_pieces():
        whole.continue_last(text if row == last_row else " " + text)
        last_row = row
    return whole
