"""One cause of an error, and the signs by which it is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from seqviz.messages import Message

NumberTest = Callable[[Sequence[int]], bool]  # of the message's numbers, from its wording on


class Sign:
    """Any one of `wordings`, where "…" stands for anything. The rest tells its causes apart.

    `inside`: text of torch's own frames. A traceback without any of it rules the cause out.
    `needs_frames`: the wording is so common that it says nothing without that traceback.
    `near`: a pattern that makes the cause likely in the user's last line, taken without spaces.
    `only_if`, `likely_if`: the numbers rule the cause out, or make it likely.
    """

    def __init__(
        self,
        *wordings: str,
        inside: tuple[str, ...] = (),
        needs_frames: bool = False,
        near: str | None = None,
        only_if: NumberTest | None = None,
        likely_if: NumberTest | None = None,
    ) -> None:
        self.wordings, self.inside, self.needs_frames = wordings, inside, needs_frames
        self.near, self.only_if, self.likely_if = near, only_if, likely_if


@dataclass(frozen=True)
class Cause:
    key: str
    what: Message
    fix: Message
    signs: tuple[Sign, ...]
    mistake: str | None = None  # the key of the catalogue entry that shows it happening


IN_PACKING = ("in pack_padded_sequence",)
IN_LSTM = ("_VF.lstm(",)  # on packed input it checks no shapes, so its arithmetic fails instead

# Wordings with causes in several files, and the numbers that each holds.
SIZES_DIFFER = "size of tensor a ( … must match the size of tensor b"  # a, b, the axis
CANNOT_EXPAND = "expanded size of the tensor ( … must match the existing size"  # the same
CANNOT_JOIN = "Sizes of tensors must match except in dimension"  # the axis, two sizes
CANNOT_VIEW = "shape [ … ] is invalid for input of size"
CANNOT_MULTIPLY = "mat1 and mat2 shapes cannot be multiplied"  # 1, 2, then (n x k) and (k x m)
OUT_OF_BOUNDS = "index … is out of bounds for dimension"  # the index, the axis, its size
OUT_OF_RANGE = "index out of range in self"
OUT_OF_DATA = "INDICES element is out of DATA bounds"
OUT_OF_TABLE_ON_GPU = (
    "srcIndex < srcSelectDimSize",
    "vectorized gather kernel index out of bounds",
)
WRONG_TARGETS = ("Expected input batch_size … to match target batch_size", "Expected target size")
TOO_MANY_VALUES = "too many values to unpack (expected 2"
TOO_FEW_VALUES = "not enough values to unpack (expected 2, got 1"
TUPLE_LACKS = "tuple object has no attribute"
LIST_LACKS = "list object has no attribute"
TUPLE_IN_LIST = "expected Tensor as element … but got tuple"
