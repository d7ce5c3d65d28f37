"""torch's own errors, kept as results so that a page can show them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Refusal:
    kind: str  # the exception's class name
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


def attempt(call: Callable[[], Result]) -> Result | Refusal:
    try:
        return call()
    except (RuntimeError, ValueError, TypeError, AttributeError, IndexError) as error:
        return Refusal(type(error).__name__, str(error))
