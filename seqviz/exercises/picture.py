"""A batch drawn as an exercise's arguments, above a result and the right one."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from seqviz.draw.layout import MARGIN, Block, Panel, arrange
from seqviz.draw.scene import Scene, Step
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, panel, picture, shape, ticks
from seqviz.draw.svg import Node, group
from seqviz.draw.table import Totals, table
from seqviz.exercises.cases import Case
from seqviz.exercises.comparing import written
from seqviz.exercises.marking import Attempt
from seqviz.exercises.problem import PACKED, RESULT, Parts, Problem
from seqviz.messages import Message, joined, msg, verbatim

MOST_CELLS = 2_500  # of a result of the wrong shape, which can be of any size

Place = tuple[int, ...]
PanelDrawing = Callable[[Screen], Panel]


def example_scene(problem: Problem, case: Case, right: Parts) -> Scene:
    scene, painter = _with_arguments(problem, case, right, problem.statement)
    for name, axes in problem.gives.items():
        title = verbatim(name) if name != RESULT else msg("result")
        shown = _Shown(name, axes, right[name], "right")
        scene.add(painter.drawing(shown, joined([verbatim("→"), title], " ")))
    return scene


def failure_scene(problem: Problem, failure: Attempt, said: Message) -> Scene:
    """The first part of the result, and any other that differs."""
    given, right = failure.given, failure.right
    scene, painter = _with_arguments(problem, failure.case, right, said)
    for n, (name, axes) in enumerate(problem.gives.items()):
        part, wrong = "" if name == RESULT else name, failure.wrong.get(name)
        wanted = painter.drawing(_Shown(name, axes, right[name], "right"), msg("right"), part)
        if given is None:
            scene.add(wanted)
            continue
        fits = given[name].shape == right[name].shape
        is_right = fits and given[name].dtype == right[name].dtype
        if n and is_right and (wrong is None or not wrong.any()):
            continue
        yours = _Shown(name, axes if fits else "", given[name], "yours", wrong)
        scene.add(_together(name, painter.drawing(yours, msg("yours"), part), wanted))
    return scene


def _together(name: str, *drawings: PanelDrawing) -> PanelDrawing:
    """As one panel, so that no screen's wrapping parts them."""

    def draw(screen: Screen) -> Panel:
        layout = arrange([(drawing(screen),) for drawing in drawings], screen.width)
        nodes = [
            Node("g", {"transform": f"translate({x - MARGIN:g} {y - MARGIN:g})"}, [block.node])
            for block, (x, y) in layout.places.items()
        ]
        return picture(name, Block(group(nodes), layout.width - MARGIN, layout.height - MARGIN))

    return draw


def _with_arguments(
    problem: Problem, case: Case, right: Parts, caption: Message
) -> tuple[Scene, "_Painter"]:
    scene = Scene(verbatim(problem.signature))
    scene.add_step(Step("exercise", scene.title, caption))
    painter = _Painter(problem, case, right, scene.details)
    for drawing in painter.arguments():
        scene.add(drawing)
    scene.break_line()
    return scene, painter


@dataclass(frozen=True)
class _Shown:
    name: str
    axes: str  # "" where they are unknown
    values: Tensor
    role: str  # "argument", "yours" or "right"
    wrong: Tensor | None = None
    feature: Place = ()  # of a tensor of three axes, the one slice that is drawn


@dataclass
class _Painter:
    problem: Problem
    case: Case
    right: Parts
    details: dict[str, Message]

    def arguments(self) -> Iterator[PanelDrawing]:
        both = zip(self.problem.takes.items(), self.problem.arguments(self.case), strict=True)
        for (name, axes), value in both:
            if isinstance(value, PackedSequence):
                for (field, own), tensor in zip(PACKED.items(), value, strict=True):
                    assert tensor is not None
                    yield self.drawing(_Shown(field, own, tensor, "argument"), field)
            elif isinstance(value, Tensor) and value.dim() == 3:
                for f in range(value.shape[2]):
                    yield self.drawing(_Shown(name, axes, value, "argument", feature=(f,)), name)
            elif isinstance(value, Tensor):
                yield self.drawing(_Shown(name, axes, value, "argument"), name)
            elif isinstance(value, list):
                yield self._ragged(name, has_labels=isinstance(value[0], tuple))
            else:
                yield _heading_only(name, f"= {value}")

    def _ragged(self, name: str, *, has_labels: bool) -> PanelDrawing:
        rows = [[Cell(_text(value), b) for value in row] for b, row in enumerate(self.case.rows)]
        labels = [Cell(str(label), style="plain") for label in self.case.labels().tolist()]
        side = Totals(msg("label"), labels) if has_labels else None
        names = [f"b={b}" for b in range(len(rows))]
        columns = ticks("t", range(self.case.steps))
        return lambda screen: panel(
            screen, name, name, "", table(screen, rows, names, columns, side=side)
        )

    def drawing(self, shown: _Shown, title: str | Message, part: str = "") -> PanelDrawing:
        values, axes = shown.values, shown.axes
        note = shape(axes, values.shape) if axes.isupper() else str(tuple(values.shape))
        if shown.role == "yours" and values.dtype != self.right[shown.name].dtype:
            note += " " + str(values.dtype).removeprefix("torch.")
        if shown.feature and values.shape[2] > 1:
            note += f", {axes[2].lower()}={shown.feature[0]}"
        name, note = f"{shown.role}.{shown.name}", f"{part} {note}".strip()
        has_two_axes = values.dim() - len(shown.feature) <= 2
        if not (has_two_axes and 0 < values.numel() <= MOST_CELLS) or values.is_complex():
            return lambda screen: panel(screen, name, title, note, [])
        cells = self._cells(shown)
        return lambda screen: panel(screen, name, title, note, _table(screen, shown, cells))

    def _cells(self, shown: _Shown) -> list[list[Cell]]:
        sizes = shown.values.shape
        if len(sizes) < 2:
            places: list[Place] = [(n,) for n in range(sizes[0])] if sizes else [()]
            return [[self._cell(shown, place) for place in places]]
        return [
            [self._cell(shown, (r, c, *shown.feature)) for c in range(sizes[1])]
            for r in range(sizes[0])
        ]

    def _cell(self, shown: _Shown, place: Place) -> Cell:
        value = shown.values[place].item()
        is_wrong = shown.wrong is not None and bool(shown.wrong[place])
        sequence, style = self._look(shown, place, value)
        # A cell of yours shares its key with the right one, so that pointing lights both.
        key = f"{shown.name}[{', '.join(map(str, place)) or '()'}]"
        detail = f"{shown.role}.{key}"
        self.details[detail] = verbatim(f"{key} = {written(value, 5)}", code=True)
        if is_wrong:
            self.details[detail] = msg(
                "`{cell}` is {yours}; it should be {right}.",
                cell=key,
                yours=written(value, 5),
                right=written(self.right[shown.name][place].item(), 5),
            )
        return Cell(_text(value), sequence, style + " wrong" * is_wrong, key, detail=detail)

    def _look(self, shown: _Shown, place: Place, value: float) -> tuple[int | None, str]:
        """The sequence whose colour it takes, and its style."""
        axes = shown.axes
        if axes == "NN":
            return (self._readers[place[0]], "") if value else (None, "plain")
        if axes.startswith("BT") and not self._real(shown)[place[:2]]:
            is_stray_token = self.problem.moves_tokens and shown.role == "yours" and value
            owner = self._owners.get(value) if is_stray_token else None
            return (None, "pad") if owner is None else (owner, "")
        if axes == "N" or (axes == "BT" and self.problem.moves_tokens and shown.role != "argument"):
            owner = self._owners.get(value)
        elif axes.startswith("B") and (len(axes) > 1 or shown.name == "lengths"):
            is_reordered = self.problem.in_order_of and shown.role != "argument"
            owner = None if is_reordered else place[0]
        else:
            owner = None
        return owner, "plain" if owner is None else ""

    def _real(self, shown: _Shown) -> Tensor:
        if shown.role != "argument" and "lengths" in self.right:  # its rows may have been sorted
            return torch.arange(self.case.steps) < self.right["lengths"][:, None]
        return self.case.mask()

    @cached_property
    def _owners(self) -> dict[float, int]:
        """Each value that only one sequence has."""
        counts = Counter(value for row in self.case.rows for value in set(row))
        return {v: b for b, row in enumerate(self.case.rows) for v in row if counts[v] == 1}

    @cached_property
    def _readers(self) -> list[int]:
        """The sequence of each token, where they lie end to end."""
        return [b for b, row in enumerate(self.case.rows) for _ in row]


def _table(screen: Screen, shown: _Shown, cells: Sequence[Sequence[Cell]]) -> Block:
    axes = "ij" if shown.axes == "NN" else shown.axes.lower().replace("n", "")
    width = range(len(cells[0]))
    if shown.values.dim() < 2:
        return table(screen, cells, (), ticks(axes, width) if axes else list(map(str, width)))
    rows = [f"{axes[0]}={r}" if axes else str(r) for r in range(len(cells))]
    columns = ticks(axes[1], width) if axes else list(map(str, width))
    return table(screen, cells, rows, columns)


def _heading_only(name: str, note: str) -> PanelDrawing:
    return lambda screen: panel(screen, name, name, note, [])


def _text(value: float) -> str:
    return written(value).replace("-", "−")
