"""CoNLL: a token and its tags on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.decision import Preview
from seqviz.reading.limits import bad_value
from seqviz.reading.names import choose, distinct
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.texts import CELLS, Texts, read_texts

_UD = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_ID = re.compile(r"\d+(?:[-.]\d+)?")
_SPAN_TAG = re.compile(r"O|[BIESLUM]-[\w.-]+", re.I)
_COMMENT = re.compile(r"#\s*\w[\w.: -]*=|#\s*new(?:doc|par)")


def read_conll(source: Source, options: Options, declared: bool) -> Reading | None:
    lines = [_cells(line) for line in source.head_lines() if not line.startswith("#")]
    if not (rows := list(filter(None, lines))):
        return None
    width, is_numbered = len(rows[0]), all(row[1:] and _ID.fullmatch(row[0]) for row in rows)
    is_numbered = is_numbered and rows[0][0][0] in "01" and not all(r[1].isdigit() for r in rows)
    is_even = sum(len(row) == width for row in rows) >= 0.9 * len(rows)
    declared = declared or source.head[:10].upper() == "-DOCSTART-"
    if not ((is_even or is_numbered) if declared else is_even and _is_tagged(lines, is_numbered)):
        return None
    names = _UD if is_numbered and width == len(_UD) else distinct([""] * width)
    asked, remarks = choose(names, options.column)
    taken, tagged = (asked or [int(is_numbered)])[0], 3 if names is _UD else width - 1

    def sentences(column: int, gap: str) -> Iterator[tuple[int, str]]:
        start, tokens = 1, list[str]()
        for number, line in chain(source.lines(), [(0, "")]):
            if not (cells := _cells(line)):
                yield from [(start, gap.join(tokens))] if tokens else ()
                start, tokens = number + 1, []
            elif line[0] == "#" and (is_numbered or len(cells) != width or _COMMENT.match(line)):
                continue
            elif len(cells) <= column or (is_numbered and not _ID.fullmatch(cells[0])):
                raise bad_value(number, line, msg("the columns that the other CoNLL lines have"))
            elif not is_numbered or cells[0].isdecimal():  # ranges and empty nodes are not words
                tokens.append(cells[column] or "_")

    unit = CELLS if options.unit in (None, "word", "number") else options.unit
    reading = read_texts(Texts(sentences(taken, "\t" if unit == CELLS else " ")), unit)
    if unit == CELLS and tagged > taken:
        with suppress(InputError):  # a line without its tag leaves the file untagged
            reading = reading.explained(tags=[tags for _, tags in sentences(tagged, "\t")])
    preview, unit = Preview(names, rows, lambda _, c: c == taken), reading.resolved.unit or "word"
    reading = reading.explained(*remarks, columns=names, preview=preview)
    return reading.explained(format="conll", column=names[taken], unit=unit)


def _cells(line: str) -> list[str]:
    line = "" if line[:10].upper() == "-DOCSTART-" else line.strip()
    return line.split("\t") if "\t" in line else line.split()


def _is_tagged(lines: list[list[str]], is_numbered: bool) -> bool:
    rows = list(filter(None, lines))
    has_sentences = 0 < sum(bool(b and not a) for a, b in pairwise(lines)) <= len(rows) / 2
    first, *others = zip(*(row for row in rows if len(row) == len(rows[0])), strict=True)
    if is_numbered and len(others) > 2:
        return "_" in rows[0] or (has_sentences and first.count("1") > 1)
    for tags in others if len(rows) > 2 and " " not in "".join(first) else ():
        is_mixed = "O" in map(str.upper, tags) and len(set(tags)) > 1
        if all(map(_SPAN_TAG.fullmatch, tags)) and (has_sentences or is_mixed or len(tags) > 20):
            return True
        if has_sentences and "".join(tags).isupper() and sum(map(str.isalpha, tags)) > 3:
            return True
    return False
