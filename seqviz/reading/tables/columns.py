"""A column of a table, or a key of each record: what its name and its first values say."""

import re
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

from seqviz.reading.names import ASIDE, STEPS, role, says, words
from seqviz.reading.numerals import is_missing, is_numeric
from seqviz.reading.printed.statements import VALUE
from seqviz.reading.texts import has_cjk

# How likely a column is to hold the sequences. From PROSE up, each of its cells is a whole one.
NOTHING, LABEL, NUMBER, CATEGORY, SOME_LENGTH, WORD, PROSE, LENGTH, NAMED, TOKENS, AUDIO = range(11)

KEY = r"(?a:(?=[\w./\\:-]*?(?:[\d_]|\.\w{2,4}$))[\w./\\:-]++)|https?://\S+"  # an id or a path
_NAMED_DAY = r"(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d"
_DATE = rf"(?:\d{{4}}[-/.年]\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?:\d\d|{_NAMED_DAY})[\d :./,+TZ月日-]*"
_KINDS = re.compile(rf"(?P<date>{_DATE}(?:[ap]m|utc)?)|(?P<flag>true|false)|(?P<key>{KEY})", re.I)
# What the name of a sequence's own length may also say. `flipper_length` is something else's.
_OWN = rf"{STEPS}|n|num|number|count|of|in|total|s|sec|ms|speech|utt|clip|tgt"
_AUDIO = r"audio|wav|path|file\w*|utt\w*|text|transcript\w*|sentence"


class Turns(str):
    """The text of a conversation."""


class Column:
    def __init__(self, name: str, sample: Sequence[Any], beside: Sequence[str] = ()) -> None:
        self.name, self.role, self.sample = name, role(name), sample
        values = [value for value in sample if not is_blank(value)]
        kinds = [kind_of(v) for v in values if not (isinstance(v, str) and is_missing(v))]
        kinds = kinds or ["text" if values else "empty"]
        self.kind = max(sorted(set(kinds)), key=lambda kind: (kinds.count(kind), kind == "text"))
        texts = [str(value)[:2000] for value in values]
        self.size = fmean([len(t) / 1.5 if has_cjk(t) else len(t.split()) for t in texts] or [0])
        self.repeats = len(texts) - len(set(texts))
        self.is_whole = not any(re.search(r"^[-−]|(\.|,(?!\d{3}\b))\d*[1-9]", t) for t in texts)
        said = [step for v in values if isinstance(v, list) for step in v if isinstance(step, str)]
        is_turns = "".join(said).count(" ") >= len(said) > 0 and self.role != "sequence"
        self.is_chat = is_turns or Turns in map(type, values)
        self.kind = "text" if self.is_chat else self.kind
        self.is_numbered = name[-1:].isdigit() and ":" not in name  # t1, t2, …
        self.is_time = self.kind == "date" or (self.role == "time" and not self.is_numbered)
        others = [each.lower() for each in beside]
        is_own = all(role(word) or says(word, _OWN) or word in others for word in words(name))
        if self.kind == "number" and re.fullmatch(f"{STEPS}(?<=s)", name.lower()):
            self.role = "lengths"
        is_measured = says(name, "[ckm]m|min") or (name == "y" and "x" in others)
        if is_measured or (self.role == "lengths" and not (is_own or self.is_whole)):
            self.role = None
        self.is_length = self.kind == "number" and self.role in ("lengths", "duration")
        self.is_measure = self.kind == "number" and not (self.is_length or self.role in ASIDE)
        self.is_step = self.is_measure or (self.kind == "number" and self.is_numbered)
        if self.role == "duration" and self.is_whole:  # of a recording, or of a film or a trip?
            is_own &= any(says(each, _AUDIO) for each in beside)
        self.runs = len(list(groupby(texts)))  # stretches of one value
        is_key = self.kind in ("key", "text") or (self.kind == "number" and self.is_whole)
        self.may_group = is_key and self.role != "other" and len(set(texts)) <= len(sample) / 1.5
        self.priority = self._priority(is_own, values)
        is_likelier = (self.priority, self.role) in ((WORD, "words"), (LABEL, "id"))
        self.rank = self.priority, is_likelier, self.size, fmean(map(len, texts or [""]))

    def _priority(self, is_own: bool, values: list[Any]) -> int:
        if self.kind in ("empty", "flag"):  # an error about `text` beats reading the labels instead
            return CATEGORY if self.role in ("sequence", "lengths", "duration") else NOTHING
        if self.is_length:  # in a speech manifest it is the audio that is long, not the transcript
            is_audio = self.role == "duration" or says(self.name, "n?frames")
            return SOME_LENGTH if not is_own else AUDIO if is_audio else LENGTH
        if self.kind == "number":
            return NUMBER if self.is_measure else LABEL
        if Turns in map(type, values) or (self.role == "sequence" and self.kind == "list"):
            return TOKENS + (self.role == "sequence" and self.kind == "text")
        is_category = self.size < 2.5 and self.repeats >= len(values) / 2
        if self.role == "sequence" and self.kind in ("text", "key"):
            return WORD if is_category else NAMED
        if self.role in ASIDE or self.kind not in ("text", "list"):
            return NUMBER if self.kind == "text" and self.size >= 2.5 else LABEL
        if self.size >= 2.5 or self.kind == "list":
            return PROSE
        return CATEGORY if is_category and self.role != "words" else WORD


def is_blank(value: Any) -> bool:
    return value is None or value == "" or value != value  # the last is NaN


def kind_of(value: Any) -> str:
    """One of "number", "list", "date", "flag", "key" and "text"."""
    if not isinstance(value, str):
        return "list" if isinstance(value, list) else "flag" if type(value) is bool else "number"
    if is_numeric(value):
        return "number"
    if value.endswith(("]", ")")) and VALUE.match(value):
        return "list"
    found = _KINDS.fullmatch(value[:200])
    return str(found.lastgroup) if found else "text"
