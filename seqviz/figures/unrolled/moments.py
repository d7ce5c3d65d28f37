"""What the network's picture shows at each step of a scene."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from seqviz.draw.svg import END, Span, during
from seqviz.draw.window import Window
from seqviz.figures.unrolled.geometry import Form
from seqviz.figures.unrolled.run import Run

Spot = tuple[Literal["row", "column", "grid", "sizes", "results"], int]


def turns_of(run: Run, window: Window) -> list[tuple[int, int]]:
    """(row of h_n, column), in the order in which the module computes them."""
    return [
        (p, t)
        for p in range(run.passes)
        for t in (reversed(window.steps) if p % run.directions else window.steps)
    ]


@dataclass(frozen=True)
class Moment:
    run: Run
    done: int = END  # how many turns have been computed
    is_running: bool = False  # the last of them, or the one that the gradient has reached, is lit
    has_results: bool = False
    reached: int | None = None  # the earliest turn that the gradient has come back to
    spot: Spot | None = None  # what the caption points at
    is_grid: bool = False  # the tokens alone
    has_pads: bool = True
    counted: int = END  # the columns before this one have their `batch_sizes`, and their `data`

    @property
    def form(self) -> Form:
        return "network" if not self.is_grid else "close" if self.run.is_packed else "grid"


def when(
    moments: Sequence[Moment], name: str, test: Callable[[Moment], object]
) -> tuple[Span, ...]:
    return during(name, map(test, moments))
