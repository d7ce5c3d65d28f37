"""A result beside the right one: its form, its shapes, its dtypes and then its values."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.masked import is_masked_tensor
from torch.nn.utils.rnn import PackedSequence

from seqviz.draw.shapes import shape
from seqviz.exercises.cases import Case
from seqviz.exercises.problem import PACKED, RESULT, Parts, Problem
from seqviz.messages import Message, joined, msg, verbatim

TOLERANCE = 1e-4  # it lets through the small epsilon that many put into a denominator
_PRECISE = (torch.float32, torch.float64)


class WrongForm(Exception):
    """The result is not the tensors that were asked for."""

    def __init__(self, said: Message) -> None:
        self.said = said


@dataclass(frozen=True)
class Difference:
    kind: str  # "shape", "dtype" or "values"
    said: Message
    wrong: Parts = field(default_factory=dict)  # True at each wrong cell


def parts_of(problem: Problem, result: object) -> Parts:
    if result is None:
        raise WrongForm(msg("Your function returns `None`. Is a `return` missing?"))
    if problem.gives == PACKED:
        if not isinstance(result, PackedSequence):
            raise WrongForm(_wrong_type(RESULT, result, "PackedSequence"))
        values: list[object] = list(result)
    elif len(problem.gives) == 1:
        values = [result]
    elif isinstance(result, tuple | list) and len(result) == len(problem.gives):
        values = list(result)
    else:
        raise WrongForm(
            msg(
                "Return {n} tensors: `return {names}`.",
                n=len(problem.gives),
                names=", ".join(problem.gives),
            )
        )
    parts: dict[str, Tensor] = {}
    for name, value in zip(problem.gives, values, strict=True):
        if value is None and name.endswith("_indices"):  # to torch, no row has moved
            value = torch.arange(_rows_in(parts))
        if not isinstance(value, Tensor):
            raise WrongForm(_wrong_type(name, value, "Tensor"))
        is_special = value.is_nested or value.is_meta or is_masked_tensor(value)
        if is_special or value.layout != torch.strided:
            raise WrongForm(msg("{part} must be an ordinary, dense tensor.", part=_named(name)))
        parts[name] = value.detach().cpu().clone()
        if value.dtype in _PRECISE and not problem.moves_tokens:  # NumPy computes in float64
            parts[name] = parts[name].to(torch.get_default_dtype())
    return parts


def _rows_in(packed: Parts) -> int:
    first = packed["batch_sizes"].flatten()[:1].long().sum()
    return int(first.clamp(0, packed["data"].numel()))


def _named(part: str) -> Message:
    return msg("Your result") if part == RESULT else verbatim(part, code=True)


def _wrong_type(part: str, value: object, wanted: str) -> Message:
    if isinstance(value, torch.return_types.max):
        return msg("`max(dim)` gives both the values and their indices. Take `.values`.")
    return msg(
        "{part} is of type `{given}`; it should be a `{wanted}`.",
        part=_named(part),
        given=type(value).__name__,
        wanted=wanted,
    )


def difference_in_form(problem: Problem, given: Parts, right: Parts) -> Difference | None:
    for name, axes in problem.gives.items():
        if given[name].shape != right[name].shape:
            said = msg(
                "{part} has shape {given}; it should be {right}.",
                part=_named(name),
                given=tuple(given[name].shape),
                right=shape(axes, right[name].shape),
            )
            return Difference("shape", said)
    for name in problem.gives:
        if given[name].dtype != right[name].dtype:
            return Difference("dtype", _wrong_dtype(name, given[name], right[name]))
    return None


def _wrong_dtype(part: str, given: Tensor, right: Tensor) -> Message:
    said = msg(
        "{part} has dtype `{given}`; it should be `{right}`.",
        part=_named(part),
        given=given.dtype,
        right=right.dtype,
    )
    if given.dtype == torch.get_default_dtype() and not right.is_floating_point():
        usual = msg("`torch.zeros`, `torch.ones` and `torch.Tensor` make floats by default.")
        return joined([said, usual], " ")
    return said


def difference_in_values(
    problem: Problem, case: Case, given: Parts, right: Parts
) -> Difference | None:
    wrong = {name: _differs(given[name], right[name]) for name in problem.gives}
    if problem.has_free_padding:
        wrong[RESULT] = torch.where(case.mask(), wrong[RESULT], given[RESULT] < 0)
    elif problem.is_by_row and problem.gives[RESULT] == "BT":  # nearly 0 is still a leak
        wrong[RESULT] = torch.where(case.mask(), wrong[RESULT], given[RESULT] != right[RESULT])
    for name, cells in wrong.items():
        if cells.any():
            place = tuple(cells.nonzero()[0].tolist())
            yours, wanted = told_apart([given[name][place].item()], [right[name][place].item()])
            cell = f"{name}[{', '.join(map(str, place))}]"
            said = msg(
                "`{cell}` is {yours}; it should be {right}.", cell=cell, yours=yours, right=wanted
            )
            if problem.has_free_padding and not case.mask()[place]:
                said = msg("`{cell}` is {yours}; it should be 0 or more.", cell=cell, yours=yours)
            return Difference("values", said, wrong)
    return None


def agree(problem: Problem, case: Case, given: Parts, other: Parts) -> bool:
    """On the parts that `other` has."""
    for name, theirs in other.items():
        if (given[name].shape, given[name].dtype) != (theirs.shape, theirs.dtype):
            return False
        differs = _differs(given[name], theirs)
        if problem.has_free_padding and differs.shape == case.mask().shape:
            differs &= case.mask()
        if differs.any():
            return False
    return True


def _differs(given: Tensor, right: Tensor) -> Tensor:
    if not right.is_floating_point():
        return given != right
    return ~torch.isclose(given, right, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)


def written(value: float, decimals: int = 2) -> str:
    if isinstance(value, int):  # True and False too
        return str(value)
    is_tiny = abs(value) < 10**-decimals  # it must not read as 0
    return f"{value + 0.0:.1g}" if is_tiny else f"{round(value, decimals):.{decimals + 5}g}"


def told_apart(yours: Iterable[float], right: Iterable[float]) -> tuple[str, str]:
    """Two values or rows as text, with more decimals where two would make them look equal."""
    rows = list(yours), list(right)
    for decimals in (2, 5):
        one, other = (", ".join(written(value, decimals) for value in row) for row in rows)
        if one != other:
            break
    return (one, other) if len(rows[0]) == 1 else (f"[{one}]", f"[{other}]")
