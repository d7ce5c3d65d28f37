"""What the network's picture shows at one step of a scene."""

from dataclasses import dataclass
from typing import Literal

from seqviz.draw.svg import END
from seqviz.draw.window import Window
from seqviz.figures.unrolled.run import Run

Spot = tuple[Literal["row", "column", "grid", "sizes", "results"], int]


def cell_order(run: Run, window: Window) -> list[tuple[int, int]]:
    """(row of h_n, column), in the order in which the module computes them."""
    return [
        (p, t)
        for p in range(run.passes)
        for t in (reversed(window.steps) if p % run.directions else window.steps)
    ]


@dataclass(frozen=True)
class State:
    run: Run
    done: int = END  # how many of `cell_order` have been computed
    is_running: bool = False  # the last of them is lit
    has_results: bool = False
    reached: int | None = None  # the earliest of them that the gradient has come back to
    spot: Spot | None = None  # what the caption points at
    is_grid: bool = False  # the tokens alone
    has_pads: bool = True
    is_unpacked: bool = False  # zeros fill the output where the padding was
    counted: int = END  # the columns before this one have their `batch_sizes`, and their `data`

    @property
    def is_sorted(self) -> bool:
        """torch undoes the sort before it gives its results."""
        return self.run.is_packed and not self.has_results
