"""torch's own errors, kept as results so that a page can show them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from seqviz.batch import InputError
from seqviz.messages import Message

Result = TypeVar("Result")


@dataclass(frozen=True)
class TorchError:
    kind: str  # the exception's class name
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"

    @property
    def shortened(self) -> str:
        """Some errors go on to list every overload of a function."""
        text = str(self)
        return text if len(text) <= 480 else text[:480] + " …"


class TorchInputError(InputError):
    """torch refused the learner's batch, so the lesson cannot go on."""

    def __init__(self, message: Message, torch_error: TorchError) -> None:
        super().__init__(message)
        self.torch_error = torch_error


def catch_torch_error(call: Callable[[], Result]) -> Result | TorchError:
    try:
        return call()
    except (RuntimeError, ValueError, TypeError, AttributeError, IndexError) as error:
        return TorchError(type(error).__name__, str(error))
