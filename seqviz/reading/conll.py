"""CoNLL: a token and its tags on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.decision import Preview, Unsettled
from seqviz.reading.limits import bad_value
from seqviz.reading.names import choose, distinct, only_first
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.texts import CELLS, Texts, read_texts

_UD = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_ID = re.compile(r"\d+(?:[-.]\d+)?")
_SPAN_TAG = re.compile(r"O|[BIESLUM]-[\w.-]+", re.I)
_COMMENT = re.compile(r"#\s*\w[\w.: -]*=|#\s*new(?:doc|par)")


class _Layout:
    """What the first lines show."""

    def __init__(self, lines: list[list[str]]) -> None:
        self.rows = rows = list(filter(None, lines))
        self.width = len(rows[0])
        self.is_even = sum(len(row) == self.width for row in rows) >= 0.9 * len(rows)
        starts = sum(bool(b and not a) for a, b in pairwise(lines))
        self.has_sentences = 0 < starts <= len(rows) / 2
        has_ids = all(row[1:] and _ID.fullmatch(row[0]) for row in rows) and rows[0][0][0] in "01"
        self.is_numbered = has_ids and not all(row[1].isdigit() for row in rows)

    def is_tagged(self) -> bool:
        first, *others = zip(*(row for row in self.rows if len(row) == self.width), strict=True)
        if self.is_numbered and len(others) > 2:
            return "_" in self.rows[0] or (self.has_sentences and first.count("1") > 1)
        are_tokens = len(self.rows) > 2 and " " not in "".join(first)
        return are_tokens and any(map(self._are_tags, others))

    def _are_tags(self, tags: tuple[str, ...]) -> bool:
        is_mixed = "O" in map(str.upper, tags) and len(set(tags)) > 1
        if all(map(_SPAN_TAG.fullmatch, tags)) and (self.has_sentences or is_mixed or tags[20:]):
            return True
        return self.has_sentences and "".join(tags).isupper() and sum(map(str.isalpha, tags)) > 3

    def sentences(self, source: Source, column: int, gap: str) -> Iterator[tuple[int, str]]:
        start, tokens = 0, list[str]()
        for number, line in chain(source.lines(), [(0, "")]):
            if not (cells := _cells(line)):
                yield from [(start, gap.join(tokens))] if tokens else ()
                start, tokens = 0, []
            elif line[0] == "#" and self._is_comment(line, cells):
                continue
            elif len(cells) <= column or (self.is_numbered and not _ID.fullmatch(cells[0])):
                raise bad_value(number, line, msg("the columns that the other CoNLL lines have"))
            elif not self.is_numbered or cells[0].isdecimal():  # no range, and no empty node
                start = start or number
                tokens.append(cells[column] or "_")

    def _is_comment(self, line: str, cells: list[str]) -> bool:
        return self.is_numbered or len(cells) != self.width or bool(_COMMENT.match(line))


def read_conll(source: Source, options: Options, declared: bool) -> Reading | None:
    header, source = source.without_header() if options.header else ("", source)
    lines = [_cells(line) for line in source.head_lines() if not line.startswith("#")]
    if not any(lines):
        return None
    layout = _Layout(lines)
    if declared or source.head[:10].upper() == "-DOCSTART-":
        fits = layout.is_even or layout.is_numbered
    else:
        fits = layout.is_even and layout.is_tagged()
    return _read(source, layout, _cells(header), options) if fits else None


def _read(source: Source, layout: _Layout, header: list[str], options: Options) -> Reading:
    is_ud = layout.is_numbered and layout.width == len(_UD)
    names = _UD if is_ud else distinct((header + [""] * layout.width)[: layout.width])
    try:
        asked = choose(names, options.column)
    except InputError as error:
        raise Unsettled.of(error, columns=names) from None
    taken, tagged = (asked or [int(layout.is_numbered)])[0], 3 if is_ud else layout.width - 1
    unit = CELLS if options.unit in (None, "word") else options.unit
    gap = "\t" if unit == CELLS else " "
    reading = read_texts(Texts(layout.sentences(source, taken, gap)), unit)
    if unit == CELLS and tagged > taken:
        with suppress(InputError):  # a line without its tag leaves the file untagged
            tags = [each for _, each in layout.sentences(source, tagged, gap)]
            reading = reading.explained(tags=tags)
    return reading.explained(
        *only_first(names, asked),
        columns=names,
        preview=Preview(names, layout.rows, lambda _, c: c == taken),
        format="conll",
        column=names[taken],
        header=options.header,
        unit=reading.resolved.unit or "word",
    )


def _cells(line: str) -> list[str]:
    line = "" if line[:10].upper() == "-DOCSTART-" else line.strip()
    return line.split("\t") if "\t" in line else line.split()
