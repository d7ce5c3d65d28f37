"""Rows of text, from whichever format, split into tokens by a unit that is given or guessed."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.limits import MAX_TOKEN_CHARS, bad_value, check_count, check_tokens
from seqviz.reading.numerals import check_numbers, is_numbers, split_numbers, split_numerals
from seqviz.reading.result import Reading, Rows
from seqviz.subwords import load_tokenizer

PIECE_CHARS = 2**17
CELLS = "cells"  # a unit for tokens that came one by one: between tabs, as they may hold spaces

# Han and kana. Korean is written with spaces, so it splits by word.
_CJK = "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_CJK_PUNCTUATION = "\u3001-\u303f\uff01-\uff0f\uff1a-\uff20\uff5e“”…"
_CJK_CHARACTER = re.compile(f"[{_CJK}]")
_SPACED_CJK = re.compile(f"[{_CJK}] +[{_CJK}]")
_NOT_FOR_CHARACTERS = re.compile(r"\s|[A-Za-z]{2}")
# `\w` leaves out combining marks, such as accents and the vowels of Indian scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x1100)) if unicodedata.category(c)[0] == "M")
_WORD_OR_PUNCTUATION = re.compile(
    rf"</?\w+>|\[[A-Z]+\]|[\w{_MARKS}]++(?:(?:['’-]|(?<=\d)[.,](?=\d))[\w{_MARKS}]++)*+|\S"
)
_MAY_BE_UNUSABLE = re.compile(r"[eEnN]|(?<![\d.])\d{16}")
_COMMA_INSIDE_NUMBER = re.compile(r"\d,\d+[ \t;]+[-+]?\d|\d[ \t;]+[-+]?\d+,\d")

SPLITTERS: dict[str, Callable[[str], Sequence[Any]]] = {
    "word": str.split,
    "word_punct": _WORD_OR_PUNCTUATION.findall,
    "char": str,  # a string is already the sequence of its characters
    "cjk": re.compile(rf"[^\s{_CJK}{_CJK_PUNCTUATION}]+|\S").findall,
    "number": split_numbers,
    CELLS: re.compile(r"[^\t]+").findall,
}


Unit = tuple[Any, list[Message]]  # with a remark where it is a real guess


class NotNumbers(InputError):
    """`unit="number"` was given for words."""


class Texts(list[str]):
    """Rows of text, with the line that each came from."""

    def __init__(self, rows: Iterable[tuple[int, str]] = ()) -> None:
        self.lines = array("I")
        for line, text in rows:
            self.add(line, text)

    def add(self, line: int, text: str) -> None:
        self.append(text)
        self.lines.append(line)
        check_count(len(self))

    def pieces(self) -> Iterator[tuple[int, str]]:
        """Every piece with the index of its row."""
        return ((row, piece) for row, text in enumerate(self) for piece in _pieces(text))


class Steps:
    """Splits a row's text when it is asked for. Pickled, it is only its unit."""

    def __init__(self, unit: Any) -> None:
        self.unit = unit
        self.tokenizer = tokenizer = None if unit in list(SPLITTERS) else load_tokenizer(unit)
        self.split: Callable[[str], Sequence[Any]]
        self.split = tokenizer.encode if tokenizer else SPLITTERS[unit]
        self.before, self.after = (tokenizer.before, tokenizer.after) if tokenizer else ([], [])

    def __call__(self, text: str) -> Iterable[Any]:
        return chain(self.before, chain.from_iterable(map(self.split, _pieces(text))), self.after)

    def __reduce__(self) -> tuple[type, tuple[Any]]:
        return Steps, (self.unit,)

    def count(self, piece: str, line: int) -> int:
        if self.unit == "number":
            check_numbers(split_numbers(piece) if _MAY_BE_UNUSABLE.search(piece) else [], line)
            return len(split_numerals(piece))
        tokens = self.split(piece)
        if len(piece) > MAX_TOKEN_CHARS and not self.tokenizer:
            check_tokens(tokens, line)
        return len(tokens)


class Uncounted(str):
    """A tokenizer's name, as the unit of a reading in a process that is not to build it.

    The lengths are all 0 until `counted` has been called where the tokenizer is loaded.
    """


def read_texts(texts: Texts, wanted_unit: Any) -> Reading:
    """Count the tokens of every row, and keep none of them."""
    if isinstance(wanted_unit, Uncounted):
        return Reading.of([0] * len(texts), Rows(texts, str)).explained(unit=wanted_unit)
    unit, remarks = _choose_unit(texts, wanted_unit)
    steps = Steps(unit)
    lengths = [len(steps.before + steps.after)] * len(texts)
    for row, piece in texts.pieces():
        lengths[row] += steps.count(piece, texts.lines[row])
    reading = Reading.of(lengths, Rows(texts, steps))
    remarks += steps.tokenizer.remarks if steps.tokenizer else []
    return reading.explained(*remarks, unit=None if unit == CELLS else unit)


def counted(reading: Reading, after_piece: Callable[[str], None]) -> Reading:
    """Completes a reading whose unit is `Uncounted`. `after_piece` may end that by raising."""
    if not (isinstance(reading.resolved.unit, Uncounted) and reading.sequences):
        return reading
    steps, texts = Steps(str(reading.resolved.unit)), reading.sequences.texts

    def length(text: str) -> int:
        total = len(steps.before) + len(steps.after)
        for piece in _pieces(text):
            total += len(steps.split(piece))
            after_piece(piece)
        return total

    found = Reading.of(map(length, texts), Rows(texts, steps))
    return reading.explained(
        length_array=found.length_array, sequences=found.sequences, unit=steps.unit
    )


def has_cjk(text: str) -> bool:
    return _CJK_CHARACTER.search(text) is not None


def _pieces(text: str) -> Iterator[str]:
    """Parts that end between tokens, so that a huge row is never split at once."""
    start = 0
    while len(text) - start > PIECE_CHARS:
        gaps = (text.rfind(gap, start + 1, start + PIECE_CHARS) for gap in "\t \n,;")
        end = next((gap for gap in gaps if gap > 0), start + PIECE_CHARS)
        yield text[start:end]
        start = end
    yield text[start:]


def _choose_unit(texts: Texts, wanted: Any) -> Unit:
    if wanted not in (None, "number"):
        return wanted, []
    sample = [text[:2000] for text in texts[:: max(1, len(texts) // 500)] if text]
    if wanted == "number":
        if (odd := _first_not_numbers(texts)) is not None:
            error = bad_value(texts.lines[odd], texts[odd], msg("numbers. Choose another unit"))
            raise NotNumbers(error.message)
        return _as_numbers(sample)
    return _numbers(texts, sample) or _chinese(sample) or _single_words(sample) or ("word", [])


def _first_not_numbers(texts: Texts) -> int | None:
    return next((row for row, text in texts.pieces() if not is_numbers(text)), None)


def _as_numbers(sample: list[str]) -> Unit:
    remark = msg("A comma separates two numbers here. Write decimals as in `1.5`.")
    return "number", [remark] if any(map(_COMMA_INSIDE_NUMBER.search, sample)) else []


def _numbers(texts: Texts, sample: list[str]) -> Unit | None:
    if not any(re.search(r"\d", text) for text in sample):
        return None
    if (odd := _first_not_numbers(texts)) is None:
        return _as_numbers(sample)
    remark = msg("Line {n} is not all numbers, so all are read as words.", n=texts.lines[odd])
    return ("word", [remark]) if sum(map(is_numbers, sample)) > len(sample) / 2 else None


def _chinese(sample: list[str]) -> Unit | None:
    """Or Japanese. A few names in a text of another language do not count."""
    chinese = [text for text in sample if has_cjk(text)]
    if not chinese or len(chinese) < len(sample) / 20:
        return None
    words = [word for text in chinese for word in text.split()]
    spaced = sum(len(_SPACED_CJK.findall(text)) for text in chinese)
    if spaced >= len(chinese) and sum(map(len, words)) <= 2.5 * len(words):
        return "word", [msg("This text has spaces between words, so it is split at them.")]
    return ("cjk" if any(map(_NOT_FOR_CHARACTERS.search, sample)) else "char"), []


def _single_words(sample: list[str]) -> Unit | None:
    """Such as surnames, of which a few are "van der Berg"."""
    longer = [size for text in sample if (size := len(text.split())) > 1]
    if sample and not longer:
        return "char", [msg("Every sequence is a single word, so it is split into characters.")]
    if 0 < len(longer) <= len(sample) / 8 and fmean(longer) <= 4:
        return "char", [msg("Most sequences are a single word, so all are split into characters.")]
    return None
