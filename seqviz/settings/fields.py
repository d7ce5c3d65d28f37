"""The kinds of value that a setting can hold, and how each is written in a link."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

from seqviz.messages import Message, msg


@dataclass(frozen=True)
class Kind:
    def parse(self, text: str) -> object:
        """The value, or `ValueError`."""
        raise NotImplementedError

    def write(self, value: object) -> str:
        return str(value)

    @property
    def wanted(self) -> Message:
        raise NotImplementedError


@dataclass(frozen=True)
class Text(Kind):
    longest: int

    def parse(self, text: str) -> str:
        if len(text) > self.longest:
            raise ValueError(text)
        return text

    @property
    def wanted(self) -> Message:
        return msg("at most {n:,} characters", n=self.longest)


@dataclass(frozen=True)
class Choice(Kind):
    keys: Collection[str]

    def parse(self, text: str) -> str:
        if text not in self.keys:
            raise ValueError(text)
        return text

    @property
    def wanted(self) -> Message:
        return msg("one of {keys}", keys=", ".join(self.keys))


@dataclass(frozen=True)
class Flag(Kind):
    def parse(self, text: str) -> bool:
        return ("0", "1", "false", "true").index(text.lower()) % 2 == 1

    def write(self, value: object) -> str:
        return "1" if value else "0"

    @property
    def wanted(self) -> Message:
        return msg("1 or 0")


@dataclass(frozen=True)
class Whole(Kind):
    low: int
    high: int

    def parse(self, text: str) -> int:
        if not self.low <= int(text) <= self.high:
            raise ValueError(text)
        return int(text)

    @property
    def wanted(self) -> Message:
        return msg("a whole number from {low:,} to {high:,}", low=self.low, high=self.high)


@dataclass(frozen=True)
class Real(Kind):
    low: float
    high: float

    def parse(self, text: str) -> int | float:
        value = float(text)
        if not (math.isfinite(value) and self.low <= value <= self.high):
            raise ValueError(text)
        return int(value) if value.is_integer() else value

    @property
    def wanted(self) -> Message:
        return msg("a number from {low:g} to {high:g}", low=self.low, high=self.high)


@dataclass(frozen=True)
class Range(Kind):
    high: int

    def parse(self, text: str) -> tuple[int, int]:
        match = re.fullmatch(r"(\d{1,6})-(\d{1,6})", text)
        if not match or not int(match[1]) <= int(match[2]) <= self.high:
            raise ValueError(text)
        return int(match[1]), int(match[2])

    def write(self, value: object) -> str:
        assert isinstance(value, tuple)
        return f"{value[0]}-{value[1]}"

    @property
    def wanted(self) -> Message:
        return msg("a range such as 0-5, up to {high:,}", high=self.high)
