"""CoNLL and CoNLL-U: a token on each line, and a blank line after each sentence."""

import re

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.reading.names import distinct, find_column
from seqviz.reading.options import Options
from seqviz.reading.result import Reading
from seqviz.reading.source import Source
from seqviz.reading.store import TextStore
from seqviz.reading.texts import read_texts

SUFFIXES = (".conll", ".conllu", ".conllx", ".iob", ".iob2", ".bio", ".bmes")

_UD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_ID = re.compile(r"\d+(?:[-.]\d+)?")
_SPAN_TAG = re.compile(r"[BIESLUM]-[\w.-]+", re.I)
_WORD_TAG = re.compile(
    r"ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X|CC|CD|P?DT|EX"
    r"|FW|IN|JJ[RS]?|MD|NNP?S?|POS|PRP\$?|RB[RS]?|RP|TO|UH|VB[DGNPZ]?|W(?:DT|P\$?|RB)|[^\w\s]+|[BMESIO]"
)
_COMMENT = re.compile(r"#\s*\w[\w.: -]*=|#\s*new(?:doc|par)")


def is_conll(source: Source, *, declared: bool) -> bool:
    lines = source.head_lines()
    rows = _sample(lines)
    if not rows:
        return False
    is_even = sum(len(row) == len(rows[0]) for row in rows) >= 0.9 * len(rows)
    if declared or not is_even:
        return declared and (is_even or _is_numbered(rows))
    if any(map(_is_document_start, lines[:5])):
        return True
    if len(rows[0]) < 2:
        return False
    has_gaps = "" in "\n".join(map(str.strip, lines)).strip().split("\n")
    if _is_numbered(rows):
        restarts = sum(row[0] == "1" for row in rows) > 1
        if (len(rows[0]) == len(_UD_COLUMNS) and "_" in rows[0]) or (
            has_gaps and restarts and len(rows[0]) > 3
        ):
            return True
    columns = list(zip(*(row for row in rows if len(row) == len(rows[0])), strict=True))
    if any(" " in cell for cell in columns[0]):
        return False
    return len(rows) > 2 and any(_is_tags(column, has_gaps) for column in columns[1:])


def read_conll(source: Source, options: Options) -> Reading:
    rows = _sample(source.head_lines())
    is_numbered, width = _is_numbered(rows), len(rows[0])
    is_ud = is_numbered and width == len(_UD_COLUMNS)
    names = list(_UD_COLUMNS) if is_ud else distinct([""] * width)
    column, remarks = find_column(names, options.column)
    if column is None:
        column = 1 if is_numbered else 0
    as_given = options.unit in (None, "word", "number")
    store, is_first, gap = TextStore(), True, "\t" if as_given else " "
    for number, line in source.lines():
        cells = _cells(line)
        if not cells or (line[0] == "-" and _is_document_start(line)):
            is_first = True
        elif cells[0][0] == "#" and (is_numbered or len(cells) != width or _COMMENT.match(line)):
            continue
        elif len(cells) <= column or (is_numbered and not _ID.fullmatch(cells[0])):
            raise InputError(
                msg("Line {line} lacks the columns that the other CoNLL lines have.", line=number)
            )
        elif not is_numbered or cells[0].isdecimal():  # ranges and empty nodes are not words
            if is_first:
                store.append("", number)
            store.continue_last(gap * (not is_first) + (cells[column] or "_"))
            is_first = False
    if as_given:  # a token may have a space in it
        reading = read_texts(store, "word", source.report, re.compile(r"[^\t]+").findall)
    else:
        reading = read_texts(store, options.unit, source.report)
    return reading.explained(remarks=remarks, columns=names, format="conll", column=names[column])


def _cells(line: str) -> list[str]:
    line = line.strip()
    return line.split("\t") if "\t" in line else line.split()


def _sample(lines: list[str]) -> list[list[str]]:
    kept = (line for line in lines if not line.startswith("#") and not _is_document_start(line))
    return [cells for cells in map(_cells, kept) if cells]


def _is_document_start(line: str) -> bool:
    return line[:10].upper() == "-DOCSTART-"


def _is_numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts the words, and words follow it."""
    if not all(len(row) > 1 and _ID.fullmatch(row[0]) for row in rows):
        return False
    has_words = any(char.isalpha() for row in rows for char in row[1])
    return has_words and rows[0][0].partition("-")[0] in ("0", "1")


def _is_tags(column: tuple[str, ...], has_gaps: bool) -> bool:
    if all(tag in ("O", "o") or _SPAN_TAG.fullmatch(tag) for tag in column):
        has_outside = "O" in column or "o" in column
        return has_gaps or (has_outside and len(set(column)) > 1) or len(column) > 20
    is_tags = all(map(_WORD_TAG.fullmatch, column))
    return has_gaps and is_tags and sum(map(str.isalpha, column)) > max(3, len(column) / 2)
