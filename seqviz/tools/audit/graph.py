"""What a run is recorded as: operations, and the values that pass between them."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch import Tensor

from seqviz.tools.audit.operators import operator_named

TORCH_FOLDER = f"{Path(torch.__file__).parent}{os.sep}"
_NOT_THE_MODELS = (TORCH_FOLDER, f"{Path(__file__).parents[2]}{os.sep}")

Slot = tuple[Hashable, ...]  # a parameter's name; within a list, also its length and the index
Key = tuple[Hashable, int]  # finds the same operation in another run


class Place(NamedTuple):
    file: str
    line: int
    instruction: int = 0


class Owner(NamedTuple):
    root: str = ""  # the class of the outermost module
    name: str | None = None  # within it


class Fold(NamedTuple):
    """The axis of features along which a large tensor is kept in short."""

    axis: int
    shape_rank: int
    size: int


@dataclass(eq=False, slots=True)
class Value:
    tensor: Tensor
    producers: tuple["Operation", ...] = ()  # what made it, and what last wrote to its memory
    fold: Fold | None = None

    @property
    def is_inexact(self) -> bool:
        return self.tensor.is_floating_point() or self.tensor.is_complex()


@dataclass(eq=False, slots=True)
class Operation:
    number: int
    name: str
    stack: Hashable
    repeat: int  # how often this stack was reached before
    place: Place
    owner: Owner
    inputs: dict[Slot, Value]
    options: dict[Slot, Any]  # the arguments that are not tensors
    outputs: list[Value] = field(default_factory=list)
    gradients: dict[Slot, Value] = field(default_factory=dict)  # that it sent to its inputs

    @property
    def key(self) -> Key:
        return self.stack, self.repeat

    @property
    def code(self) -> tuple[Place, str]:
        """What the layers of a stack have in common."""
        return self.place, self.name

    @property
    def family(self) -> str | None:
        return operator_named(self.name).family

    @property
    def can_leak(self) -> bool:
        return self.family is not None and not operator_named(self.name).is_mostly_harmless

    @property
    def first_slot(self) -> Slot:
        return (operator_named(self.name).parameters.split()[0],)

    def option(self, parameter: str, default: Any = None) -> Any:
        return self.options.get((parameter,), default)

    def tensor(self, parameter: str) -> Tensor | None:
        value = self.inputs.get((parameter,))
        return value.tensor if value else None


def place_of(frame: FrameType | None) -> Place:
    """The innermost frame outside torch and seqviz."""
    while frame and frame.f_back and frame.f_code.co_filename.startswith(_NOT_THE_MODELS):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno, frame.f_lasti) if frame else Place("", 0)


def ancestors(operations: Iterable[Operation]) -> set[Operation]:
    found: set[Operation] = set()
    waiting = list(operations)
    while waiting:
        producers = {each for value in waiting.pop().inputs.values() for each in value.producers}
        waiting += producers - found
        found |= producers
    return found
