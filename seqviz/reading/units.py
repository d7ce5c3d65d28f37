"""Ways to split text into tokens, and the guess among them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from seqviz.messages import Message, msg
from seqviz.reading.numerals import is_numbers, split_numbers
from seqviz.reading.store import TextStore

# Han and kana. Korean is written with spaces, so it splits by word.
_CJK = "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_CJK_PUNCTUATION = "\u3001-\u303f\uff01-\uff0f\uff1a-\uff20\uff5e“”…"
_CJK_CHARACTER = re.compile(f"[{_CJK}]")
_CJK_TOKEN = re.compile(rf"[^\s{_CJK}{_CJK_PUNCTUATION}]+|\S")
_SPACED_CJK = re.compile(f"[{_CJK}] +[{_CJK}]")
_NOT_FOR_CHARACTERS = re.compile(r"\s|[A-Za-z]{2}")
# `\w` leaves out combining marks, such as accents and the vowels of Indian scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x1100)) if unicodedata.category(c)[0] == "M")
_WORD_OR_PUNCTUATION = re.compile(
    rf"</?\w+>|\[[A-Z]+\]|[\w{_MARKS}]++(?:(?:['’-]|(?<=\d)[.,](?=\d))[\w{_MARKS}]++)*+|\S"
)
_COMMA_INSIDE_NUMBER = re.compile(r"\d,\d+[ \t;]+[-+]?\d|\d[ \t;]+[-+]?\d+,\d")

Splitter = Callable[[str], Sequence[Any]]

SPLITTERS: dict[str, Splitter] = {
    "word": str.split,
    "word_punct": _WORD_OR_PUNCTUATION.findall,
    "char": str,  # a string is already the sequence of its characters
    "cjk": _CJK_TOKEN.findall,
    "number": split_numbers,
}


def describe_unit(unit: str) -> Message:
    return {
        "word": msg("by word"),
        "word_punct": msg("by word and punctuation"),
        "char": msg("by character"),
        "cjk": msg("by Chinese character and word"),
        "number": msg("numbers"),
    }.get(unit, msg("by `{tokenizer}`", tokenizer=unit))


def has_cjk(text: str) -> bool:
    return _CJK_CHARACTER.search(text) is not None


def choose_unit(store: TextStore, wanted: str | None) -> tuple[str, list[Message]]:
    """The unit to split by, with a remark where that is a real guess."""
    if wanted not in (None, "number"):
        return str(wanted), []
    rows = range(0, len(store), max(1, len(store) // 500))
    sample = [text for row in rows if (text := next(store.pieces(row))[:2000])]
    if any(re.search(r"\d", text) for text in sample):
        odd_row = next((row for row, text in store.all_pieces() if not is_numbers(text)), None)
        if odd_row is None:
            return "number", _comma_remarks(sample)
        if sum(map(is_numbers, sample)) > len(sample) / 2:
            line = store.line_numbers[odd_row]
            return "word", [
                msg("Line {line} is not all numbers, so every line is read as words.", line=line)
            ]
    if chinese := [text for text in sample if has_cjk(text)]:
        return _unit_for_chinese(sample, chinese)
    if sample and all(len(text.split()) == 1 for _, text in store.all_pieces() if text):
        return "char", [msg("Every sequence is a single word, so it is split into characters.")]
    return "word", []


def _unit_for_chinese(sample: list[str], chinese: list[str]) -> tuple[str, list[Message]]:
    if len(chinese) < len(sample) / 20:  # a few names in a text of another language
        return "word", []
    words = [word for text in chinese for word in text.split()]
    spaced = sum(len(_SPACED_CJK.findall(text)) for text in chinese)
    if spaced >= len(chinese) and sum(map(len, words)) <= 2.5 * len(words):
        return "word", [msg("This text already has spaces between words, so it is split at them.")]
    return ("cjk" if any(map(_NOT_FOR_CHARACTERS.search, sample)) else "char"), []


def _comma_remarks(sample: list[str]) -> list[Message]:
    if not any(map(_COMMA_INSIDE_NUMBER.search, sample)):
        return []
    return [msg("A comma separates two numbers here. Write decimals with a point, as in `1.5`.")]
