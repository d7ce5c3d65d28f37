"""Run a mistake's wrong and right lines, and mark where their results differ."""

from dataclasses import dataclass
from functools import cache
from textwrap import indent

from torch import Tensor

from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.lessons.mistakes.mistake import Mistake
from seqviz.listings.snippets import execute, lines, with_imports
from seqviz.messages import Message
from seqviz.tensors.torch_error import TorchError, catch_torch_error

Texts = list[list[str]]


@dataclass(frozen=True)
class Cell:
    text: str  # empty past the end of a row, so a token that went missing can be marked too
    wrong: bool = False


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[Cell, ...], ...]  # a rectangle, of the same shape on both sides
    caption: Message
    rows_are_sequences: bool


@dataclass(frozen=True)
class Outcome:
    mistake: Mistake
    wrong: Grid | TorchError
    right: Grid
    script: str  # the setup, then both versions, each printing its result


@cache
def run(key: str) -> Outcome:
    mistake = MISTAKES[key]
    view = mistake.view
    wrong = catch_torch_error(lambda: _result(mistake, mistake.wrong))
    right = _result(mistake, mistake.right)
    both = right if isinstance(wrong, TorchError) else wrong + right
    height = len(right) if isinstance(wrong, TorchError) else max(len(wrong), len(right))
    width = max(map(len, both))

    def filled(texts: Texts) -> Texts:
        rows = texts + [[]] * (height - len(texts))
        return [row + [""] * (width - len(row)) for row in rows]

    def grid(texts: Texts) -> Grid:
        rows = tuple(
            tuple(Cell(text, text != truth) for text, truth in zip(row, true_row, strict=True))
            for row, true_row in zip(filled(texts), filled(right), strict=True)
        )
        return Grid(rows, view.caption, view.rows_are_sequences)

    shown = wrong if isinstance(wrong, TorchError) else grid(wrong)
    return Outcome(mistake, shown, grid(right), _script(mistake, shown))


def _result(mistake: Mistake, version: str) -> Texts:
    source = lines(mistake.setup, version, f"shown = {mistake.view.expression}")
    shown = execute(with_imports(source))["shown"]
    rows = [shown] if isinstance(shown, Tensor) and shown.dim() == 0 else shown
    return [[f"{round(number, 2):g}" for number in row.flatten().tolist()] for row in rows]


def _script(mistake: Mistake, wrong: Grid | TorchError) -> str:
    show = f"print({mistake.view.expression})"
    if isinstance(wrong, TorchError):
        handler = lines(f"except {wrong.kind} as error:", "    print(error)")
        first = lines("try:", indent(mistake.wrong, "    "), handler)
    else:
        first = lines(mistake.wrong, show)
    return with_imports(
        lines(mistake.setup, "", "# Wrong", first, "", "# Right", mistake.right, show)
    )
