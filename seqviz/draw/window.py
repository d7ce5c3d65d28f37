"""The part of a large batch that is drawn cell by cell, and the overview of the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from seqviz.draw.layout import Block, Panel
from seqviz.draw.scene import OVERVIEW
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import colour, panel
from seqviz.draw.svg import group, label, rect
from seqviz.messages import msg

MAX_DRAWN_CELLS = 4_096
MAX_DRAWN_STEPS = 96
FIRST_ROWS, FIRST_STEPS = 5, 6
A_SENTENCE = 14  # steps

Bounds = tuple[int, int]  # first and last, both included


@dataclass(frozen=True)
class Window:
    lengths: Sequence[int]
    total_steps: int
    rows: range
    steps: range
    is_needed: bool  # the whole batch would not fit in a scene
    budget: int = MAX_DRAWN_CELLS  # rows × steps
    is_cut: bool = False  # the user asked for more than that
    most_steps: int = MAX_DRAWN_STEPS

    def length(self, b: int) -> int:
        """How many tokens of sequence `b` are in view."""
        return len(range(self.steps.start, min(self.steps.stop, self.lengths[b])))


def choose_window(
    lengths: Sequence[int],
    cells_per_token: int,
    rows: Bounds | None = None,
    steps: Bounds | None = None,
    total_steps: int | None = None,
    around: int | None = None,
    budget: int = MAX_DRAWN_CELLS,
    most_steps: int = MAX_DRAWN_STEPS,
    first_steps: int = FIRST_STEPS,
) -> Window:
    """For a scene that draws each cell of the batch up to `cells_per_token` times.

    Until the user chooses, it shows where padding begins: at the end of sequence `around`, or of
    the shortest among the first rows.
    """
    size, total = len(lengths), total_steps or max(lengths)
    budget = max(1, budget // cells_per_token)
    if size * total <= budget and total <= most_steps:
        return Window(lengths, total, range(size), range(total), is_needed=False)
    top = max(0, (around or 0) - FIRST_ROWS + 1)
    asked_rows = _within(rows or (top, top + FIRST_ROWS - 1), size)
    shown_rows = asked_rows[:budget]
    end = min(lengths[b] for b in shown_rows) if around is None else lengths[around]
    start = max(0, min(end - first_steps // 2, total - first_steps))
    asked_steps = _within(steps or (start, start + first_steps - 1), total)
    shown_steps = asked_steps[: min(budget // len(shown_rows), most_steps)]
    is_cut = bool(rows or steps) and (shown_rows, shown_steps) != (asked_rows, asked_steps)
    return Window(lengths, total, shown_rows, shown_steps, True, budget, is_cut, most_steps)


def sentence_window(
    lengths: Sequence[int], rows: Bounds | None, steps: Bounds | None, budget: int, most_steps: int
) -> Window:
    """For a lesson that draws much for each token, but is meant for whole sentences."""
    return choose_window(
        lengths, 1, rows, steps, budget=budget, most_steps=most_steps, first_steps=A_SENTENCE
    )


def _within(bounds: Bounds, count: int) -> range:
    first, last = bounds
    if first >= count:  # chosen for a larger batch
        first = max(0, count - 1 - (last - first))
    return range(first, min(last + 1, count))


def overview(window: Window) -> Callable[[Screen], Panel] | None:
    """Each sequence as one bar, with a frame around what the other panels show."""
    if not window.is_needed:
        return None
    width, count = 170, len(window.lengths)
    pitch, unit = min(128 / count, 22), width / window.total_steps
    height = pitch * count
    nodes = [rect(0, 4, width, height, "hatched")]
    for b, length in enumerate(window.lengths):
        bar = rect(0, 4 + b * pitch, length * unit, pitch * 0.85)
        bar.attributes["fill"] = colour(b)
        nodes.append(bar)
    rows, steps = window.rows, window.steps
    frame = (max(len(steps) * unit, 2), len(rows) * pitch)
    nodes.append(rect(steps.start * unit, 4 + rows.start * pitch, *frame, "frame"))
    shown = msg("Drawn: b {rows}, t {steps}", rows=_range(rows), steps=_range(steps))
    nodes.append(label(0, height + 19, shown, "tick start"))
    note = f"{count} × {window.total_steps}"
    drawn = Block(group(nodes), width, height + 24)
    return lambda screen: panel(screen, OVERVIEW, msg("Whole batch"), note, drawn)


def _range(values: range) -> str:
    return f"{values[0]}–{values[-1]}" if len(values) > 1 else str(values[0])
