"""An error message that we can explain, and how it is recognised."""

from dataclasses import dataclass

from seqviz.messages import Message


@dataclass(frozen=True)
class Diagnosis:
    cause: Message
    fix: Message
    mistake: str | None = None  # the key of the catalogue entry that shows it happening


@dataclass(frozen=True)
class KnownError:
    wordings: tuple[str, ...]  # any one will do; "…" stands for a number, a shape or a device
    diagnosis: Diagnosis
    # For a message with several causes: a function that the traceback must pass through.
    raised_in: str | None = None
