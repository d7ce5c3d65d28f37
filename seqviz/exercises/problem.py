"""What an exercise is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from torch import Tensor

from seqviz.exercises.cases import EXAMPLE, Case, all_cases
from seqviz.messages import Message

Function = Callable[..., Any]
Parts = Mapping[str, Tensor]  # the tensors of one result, by name
# What an exercise's batches may have, besides rows of unequal length.
Trait = Literal["spare columns", "left padding", "features", "floats", "integers"]

RESULT = "result"  # the name of a result that is one tensor
PACKED = {"data": "N", "batch_sizes": "T", "sorted_indices": "B", "unsorted_indices": "B"}


class Mistake:
    """An answer has made it if it gives what one of `ways` gives.

    A way takes the answer's arguments. It may return a dict of only the parts that tell.
    """

    def __init__(self, said: Message, *ways: Function) -> None:
        self.said, self.ways = said, ways


@dataclass(frozen=True)
class Problem:
    name: str
    summary: Message
    statement: Message
    hint: Message
    lesson: str  # a page's path, with any settings as a query
    takes: Mapping[str, str]  # each parameter's axes, such as "BT"; "" where it is no tensor
    gives: Mapping[str, str]  # each part's axes
    traits: tuple[Trait, ...]
    arguments: Callable[[Case], tuple[Any, ...]]
    right: Callable[[Case], Any]  # from torch, or from each row alone; never from `solution`
    solution: Function
    mistakes: Sequence[Mistake]
    example: Case = EXAMPLE
    forbidden: tuple[str, ...] = ()  # torch's operators that would do the whole exercise
    # Where several orders of the rows are right: the right result in the order of a given one.
    in_order_of: Callable[[Case, Parts], Any] | None = None
    # Said of an answer that fails only on very large values. Without it, none are tried.
    at_extremes: Message | None = None
    is_by_row: bool = False  # each row's result is what that row gives alone
    moves_tokens: bool = False  # so a value in the result tells which sequence it came from
    has_free_padding: bool = False  # any value from 0 up may stand at the result's padding
    owns_list: bool = False  # the caller never reads its list again, so an answer may sort it

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.takes)})"

    def fitted(self, case: Case) -> Case:
        """Without whatever the statement does not promise."""
        is_float = "floats" in self.traits and (case.is_float or "integers" not in self.traits)
        return Case(
            case.rows if is_float else tuple(tuple(map(int, row)) for row in case.rows),
            case.filler,
            case.spare if "spare columns" in self.traits else 0,
            case.is_left and "left padding" in self.traits,
            case.features if "features" in self.traits else 1,
            is_float,
            case.slope,
        )

    def cases(self) -> list[Case]:
        kept = (case for case in all_cases() if self.at_extremes or not case.is_extreme)
        return list(dict.fromkeys(map(self.fitted, [self.example, *kept])))
