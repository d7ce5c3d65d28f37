"""A column of a table, or a key of each record: what its first values say, and then its name."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, groupby
from statistics import fmean
from typing import Any

from seqviz.reading.names import ASIDE, STEPS, role, says, words
from seqviz.reading.numerals import is_missing, is_numeric
from seqviz.reading.printed.statements import VALUE
from seqviz.reading.texts import SPLITTERS, has_cjk

SENTENCE_WORDS = 2.5  # on average; shorter cells are names or labels
MOST_LABELS = 12

KEY = r"(?a:(?=[\w./\\:-]*?(?:[\d_]|\.\w{2,4}$))[\w./\\:-]++)|https?://\S+"  # an id or a path
_NAMED_DAY = r"(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d"
_DATE = rf"(?:\d{{4}}[-/.年]\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?:\d\d|{_NAMED_DAY})[\d :./,+TZ月日-]*"
_KINDS = re.compile(rf"(?P<date>{_DATE}(?:[ap]m|utc)?)|(?P<flag>true|false)|(?P<key>{KEY})", re.I)
_NOT_WHOLE = re.compile(r"^[-−]|(\.|,(?!\d{3}\b))\d*[1-9]")
# What the name of a sequence's own length may also say. `flipper_length` is something else's.
_OWN = rf"{STEPS}|n|num|number|count|of|in|total|s|sec|ms|speech|utt|clip|tgt"
_AUDIO = r"audio|wav|path|file\w*|utt\w*|text|transcript\w*|sentence"


class Joined(str):
    """The text of a list of records."""


class Turns(Joined):
    """The text of a conversation."""


class Column:
    def __init__(self, name: str, sample: Sequence[Any], beside: Sequence[str] = ()) -> None:
        self.name, self.sample, self._beside = name, sample, beside
        self.values = [value for value in sample if not is_blank(value)]
        self.texts = [str(value)[:2000] for value in self.values]
        self.size = fmean(list(map(_size, self.texts)) or [0])  # in words
        self.distinct = len(set(self.texts))
        self.repeats = len(self.texts) - self.distinct
        self.is_whole = not any(map(_NOT_WHOLE.search, self.texts))
        self.is_numbered = name[-1:].isdigit() and ":" not in name  # t1, t2, …

    def set_aside(self) -> None:
        """It is neither a step nor a group's key, whatever its values say."""
        self.is_measure = self.is_step = self.may_group = False

    @cached_property
    def kind(self) -> str:
        """What `kind_of` gives for most values, or "empty"."""
        if self.is_chat:
            return "text"
        kinds = [kind_of(v) for v in self.values if not (isinstance(v, str) and is_missing(v))]
        kinds = kinds or ["text" if self.values else "empty"]
        return max(sorted(set(kinds)), key=lambda kind: (kinds.count(kind), kind == "text"))

    @cached_property
    def role(self) -> str | None:
        """What the name suggests, where the values bear it out."""
        named = role(self.name)
        if self.kind == "number" and re.fullmatch(f"{STEPS}(?<=s)", self.name.lower()):
            named = "lengths"
        if self._is_measured() or (named == "lengths" and not (self.is_own or self.is_whole)):
            return None
        if named == "time" and self.kind == "text" and not self._may_be_times():
            return None
        return named

    def _is_measured(self) -> bool:
        is_coordinate = self.name == "y" and "x" in map(str.lower, self._beside)
        return is_coordinate or says(self.name, "[ckm]m|min")

    def _may_be_times(self) -> bool:
        return sum(map(_may_be_time, self.texts)) >= 0.9 * len(self.texts)

    @cached_property
    def is_own(self) -> bool:
        """Whether a length or a duration is the sequence's, and not a flipper's or a trip's."""
        if role(self.name) == "duration" and self.is_whole and not self._is_beside_audio():
            return False
        others = [each.lower() for each in self._beside]
        return all(role(word) or says(word, _OWN) or word in others for word in words(self.name))

    def _is_beside_audio(self) -> bool:
        return any(says(each, _AUDIO) for each in self._beside)

    @cached_property
    def has_turns(self) -> bool:
        return Turns in map(type, self.values)

    @cached_property
    def is_chat(self) -> bool:
        """Turns, or lists of sentences."""
        lists = (value for value in self.values if isinstance(value, list))
        said = [step for step in chain(*lists) if isinstance(step, str)]
        is_sentences = "".join(said).count(" ") >= len(said) > 0
        return self.has_turns or (is_sentences and role(self.name) != "sequence")

    @cached_property
    def is_time(self) -> bool:
        return self.kind == "date" or (self.role == "time" and not self.is_numbered)

    @cached_property
    def is_length(self) -> bool:
        return self.kind == "number" and self.role in ("lengths", "duration")

    @cached_property
    def is_signed(self) -> bool:
        return self.is_measure and any(text[0] in "-−(" for text in self.texts if text[1:])

    @cached_property
    def is_measure(self) -> bool:
        return self.kind == "number" and not (self.is_length or self.role in ASIDE)

    @cached_property
    def is_step(self) -> bool:
        return self.is_measure or (self.kind == "number" and self.is_numbered)

    @cached_property
    def may_group(self) -> bool:
        is_key = self.kind in ("key", "text") or (self.kind == "number" and self.is_whole)
        return is_key and self.role != "other" and self.distinct <= len(self.sample) / 1.5

    @cached_property
    def runs(self) -> int:
        """How many stretches of one value there are."""
        return len(list(groupby(self.texts)))

    @cached_property
    def is_repetitive(self) -> bool:
        return self.repeats >= len(self.texts) / 3

    @cached_property
    def has_few_values(self) -> bool:
        return self.is_repetitive and self.distinct <= MOST_LABELS

    @cached_property
    def is_sentences(self) -> bool:
        return self.kind == "text" and self.size >= SENTENCE_WORDS

    @cached_property
    def is_notice(self) -> bool:
        """A few sentences over and over, or one with only a number or a name changed in it."""
        if not self.is_sentences or self.has_turns or len(self.texts) < 2:
            return False
        rows = [set(SPLITTERS["cjk"](text)) for text in self.texts]
        fixed = sum(count >= 0.9 * len(rows) for count in Counter(chain(*rows)).values())
        is_form = len(rows) > 2 and fixed >= max(4, fmean(map(len, rows)) / 2)
        return is_form or self.distinct <= min(MOST_LABELS, max(1, len(rows) / 3))


def _size(text: str) -> float:
    return len(text) / 1.5 if has_cjk(text) else len(text.split())


def _may_be_time(text: str) -> bool:
    """Such as "Monday", "星期一", "Week 3" or "Mon Apr 6 22:19 PDT 2009"."""
    parts = text.split()
    numbers = sum(any(map(str.isdigit, part)) for part in parts)
    return _size(text) <= (2 if has_cjk(text) else 1) or numbers > len(parts) / 3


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
