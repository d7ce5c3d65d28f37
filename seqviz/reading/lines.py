"""Formats that are read a line at a time: plain text, bare lengths, FASTA and CoNLL."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from seqviz.batch import InputError
from seqviz.messages import msg, msg_n
from seqviz.reading.limits import bad_value, nothing_to_read
from seqviz.reading.names import choose, distinct
from seqviz.reading.numerals import is_numbers, split_numbers, to_length
from seqviz.reading.options import FORMATS, Options
from seqviz.reading.result import Reading, skipped
from seqviz.reading.source import Source
from seqviz.reading.texts import CELLS, Texts, read_texts

_WHOLE_NUMBER = re.compile(r"0|(?!0)\d{1,12}")

_RESIDUES = re.compile(r"[A-Za-z*.-]+|(?:[A-Za-z]{10} )+[A-Za-z]{1,10}")
_NO_SPACES = str.maketrans("", "", " \t\u00a0")

_UD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_ID = re.compile(r"\d+(?:[-.]\d+)?")
_SPAN_TAG = re.compile(r"[BIESLUM]-[\w.-]+", re.I)
_WORD_TAG = re.compile(
    r"ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X|CC|CD|P?DT|EX"
    r"|FW|IN|JJ[RS]?|MD|NNP?S?|POS|PRP\$?|RB[RS]?|RP|TO|UH|VB[DGNPZ]?|W(?:DT|P\$?|RB)|[^\w\s]+|[BMESIO]"
)
_COMMENT = re.compile(r"#\s*\w[\w.: -]*=|#\s*new(?:doc|par)")


def read_lines(source: Source, options: Options) -> Reading:
    texts = Texts((n, text) for n, line in source.lines(any_length=True) if (text := line.strip()))
    if not texts:
        raise nothing_to_read()
    if options.format == "sequence":
        whole = Texts([(texts.lines[0], " ".join(texts))])
        return read_texts(whole, options.unit).explained(format="sequence")
    blanks = texts.lines[-1] - texts.lines[0] + 1 - len(texts)
    remarks = skipped(msg_n("{n:,} blank line", "{n:,} blank lines", blanks))
    if options.format != "lengths" or not all(map(is_numbers, texts)):
        may_guess = options.format != "lines" and options.unit is None and len(texts) > 1
        if not (may_guess and all(map(_WHOLE_NUMBER.fullmatch, texts))):
            return read_texts(texts, options.unit).explained(remarks=remarks, format="lines")
        remarks.append(msg("Each line is one whole number, so the numbers are read as lengths."))
    lengths = (
        to_length(number, texts.lines[row])
        for row, piece in texts.pieces()
        for number in split_numbers(piece)
    )
    return Reading.of(lengths, None).explained(remarks=remarks, format="lengths")


def read_fasta(source: Source, declared: bool) -> Reading | None:
    """A `>` line names each sequence, and the lines under it are its letters."""
    if not _is_fasta(source, declared):
        return None
    reading = read_texts(Texts(_fasta_records(source)), "char")
    return reading.explained(FORMATS["fasta"], format="fasta", unit=None)


def _is_fasta(source: Source, declared: bool) -> bool:
    lines = [line.strip() for line in source.head.split("\n", 200)[:200]]
    lines = [line for line in lines if line and line[0] != ";"]
    if not lines or lines[0][0] != ">" or lines[0].startswith(">>>"):
        return False
    if declared:
        return True
    names = [line for line in lines if line[0] == ">"]
    body = [line for line in lines if line[0] != ">"]
    if not body or not all(map(_RESIDUES.fullmatch, body)):
        return False
    # "> a quotation" with a one-word reply under it is prose.
    letters = "".join(body)
    is_dna = len(letters) > 3 and set(letters.lower()) <= set("acgtun-")
    if is_dna or max(map(len, body)) >= 25:
        return True
    if any(name[1:2] == " " for name in names):
        return letters.isupper() and len(letters) >= 10
    return letters.isupper() or len(names) > 1


def _fasta_records(source: Source) -> Iterator[tuple[int, str]]:
    start, letters = 0, io.StringIO()
    for number, line in source.lines(any_length=True):
        line = line.translate(_NO_SPACES).strip()
        if line.startswith(">"):
            if start:
                yield start, letters.getvalue()
            start, letters = number, io.StringIO()
        elif not line.startswith(";"):
            letters.write(line)
    yield start, letters.getvalue()


def _is_conll(lines: list[str], rows: list[list[str]], declared: bool) -> bool:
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


def read_conll(source: Source, options: Options, declared: bool) -> Reading | None:
    """A token on each line, and a blank line after each sentence."""
    lines = source.head_lines()
    kept = (line for line in lines if not line.startswith("#") and not _is_document_start(line))
    rows = [cells for cells in map(_cells, kept) if cells]
    if not (rows and _is_conll(lines, rows, declared)):
        return None
    is_numbered, width = _is_numbered(rows), len(rows[0])
    is_ud = is_numbered and width == len(_UD_COLUMNS)
    names = list(_UD_COLUMNS) if is_ud else distinct([""] * width)
    column, remarks = choose(names, options.column, 1 if is_numbered else 0)
    as_given = options.unit in (None, "word", "number")
    gap = "\t" if as_given else " "
    sentences = _conll_sentences(source, column, width, is_numbered)
    texts = Texts((line, gap.join(tokens)) for line, tokens in sentences if tokens)
    if as_given:
        reading = read_texts(texts, CELLS)
        tag_column = _UD_COLUMNS.index("UPOS") if is_ud else width - 1
        if tag_column > column:
            with suppress(InputError):  # a line without its tag leaves the file untagged
                tagged = _conll_sentences(source, tag_column, width, is_numbered)
                reading = replace(reading, tags=["\t".join(tags) for _, tags in tagged if tags])
    else:
        reading = read_texts(texts, options.unit)
    reading = reading.explained(FORMATS["conll"], format="conll")
    return reading.explained(remarks=remarks, columns=names, column=names[column])


def _conll_sentences(
    source: Source, column: int, width: int, is_numbered: bool
) -> Iterator[tuple[int, list[str]]]:
    start, tokens = 1, list[str]()
    for number, line in source.lines():
        cells = _cells(line)
        if not cells or _is_document_start(line):
            yield start, tokens
            start, tokens = number + 1, []
        elif cells[0][0] == "#" and (is_numbered or len(cells) != width or _COMMENT.match(line)):
            continue
        elif len(cells) <= column or (is_numbered and not _ID.fullmatch(cells[0])):
            raise bad_value(number, line, msg("the columns that the other CoNLL lines have"))
        elif not is_numbered or cells[0].isdecimal():  # ranges and empty nodes are not words
            tokens.append(cells[column] or "_")
    yield start, tokens


def _cells(line: str) -> list[str]:
    line = line.strip()
    return line.split("\t") if "\t" in line else line.split()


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
