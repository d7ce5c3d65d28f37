"""Where the parts of an unrolled network go."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from seqviz.draw.layout import DESK, PHONE_WIDTH
from seqviz.draw.touch import HANDLE_ROOM
from seqviz.draw.window import Window

HEADER = 22
BARS = 58

# The tokens with the network; or alone, in the whole picture or above `data`.
Form = Literal["network", "grid", "close"]


@dataclass(frozen=True)
class Geometry:
    """A lane has one row of cells for each row of h_n, the top layer uppermost, over its tokens."""

    window: Window
    layers: int
    directions: int
    box: float  # the width of a result
    is_narrow: bool = False  # for a phone

    @property
    def passes(self) -> int:
        return self.layers * self.directions

    @cached_property
    def _tier(self) -> int:
        rows = len(self.window.rows) * self.passes
        return sum(rows > most for most in (3 - 3 * self.is_narrow, 5, 8))

    @property
    def token_height(self) -> int:
        return (26, 22, 19, 17)[self._tier]

    @property
    def arrow(self) -> int:
        """The gap that a token or a layer's output crosses on its way up."""
        return (12, 10, 8, 6)[self._tier]

    @cached_property
    def cell_height(self) -> int:
        spare = 316 / len(self.window.rows) - self.token_height - (self.layers + 1) * self.arrow
        return int(min(32 if self._tier else 38, max(13, spare / self.passes - 1)))

    @cached_property
    def _layer_height(self) -> int:
        return self.directions * (self.cell_height + 2) - 2 + self.arrow

    @cached_property
    def token_top(self) -> int:
        return self.layers * self._layer_height

    @cached_property
    def lane(self) -> int:
        return self.token_top + self.token_height + self.arrow + 2

    def y(self, p: int) -> float:
        """The middle of the cells of row `p` of h_n, within a lane."""
        layer, direction = divmod(p, self.directions)
        above = (self.layers - 1 - layer) * self._layer_height + direction * (self.cell_height + 2)
        return above + self.cell_height / 2

    def zoom(self, form: Form) -> float:
        """Of the tokens, which grow into the room that the cells leave."""
        return 1 if form == "network" else round(min(1.5, (self.pitch - 3) / self.token_width), 2)

    def top(self, slot: int, form: Form = "network") -> float:
        if form == "network":
            return HEADER + 4 + slot * self.lane
        height = self.token_height * self.zoom(form)
        pitch = self.lane if form == "grid" else min(self.lane, height * 1.3)
        return round(HEADER + 4 + (slot + 0.5) * pitch - height / 2 - self.token_top, 1)

    def bottom(self, form: Form = "network") -> float:
        last = self.top(len(self.window.rows) - 1, form) + self.token_top
        return last + self.token_height * self.zoom(form) + (20 if form == "grid" else 6)

    @cached_property
    def results(self) -> float:
        """The width of a result, what the sequence gets alone, and the verdict."""
        return max(self.box, 62) if self.is_narrow else 2 * self.box + 70

    @cached_property
    def crossing(self) -> int:
        return 22 if self.is_narrow else 62 if len(self.window.steps) <= 8 else 34

    @cached_property
    def marker(self) -> int:
        """The room for the first state, which a phone leaves out."""
        return 0 if self.is_narrow else 26

    @cached_property
    def entry(self) -> float:
        """Where the sort begins."""
        return self.results if self.directions == 2 else 14 if self.is_narrow else 32

    @cached_property
    def lane_start(self) -> float:
        return self.entry + self.crossing

    @cached_property
    def pitch(self) -> int:
        fixed = self.lane_start + self.marker * self.directions + self.crossing + self.results
        room = (PHONE_WIDTH - 9 if self.is_narrow else DESK[0] - 10) - fixed
        return int(
            min(
                136,
                max(
                    52 - 5 * self.directions if self.is_narrow else 38,
                    room / len(self.window.steps),
                ),
            )
        )

    @cached_property
    def cell_width(self) -> int:
        return self.pitch - int(min(32, max(9, self.pitch * (0.16 if self.is_narrow else 0.24))))

    @cached_property
    def token_width(self) -> int:
        return min(self.pitch - 3, max(68, min(self.cell_width - 20, 88)))

    def x(self, t: int) -> float:
        """The middle of a column's cells. The wire that leads to them takes the rest of it."""
        left = self.lane_start + self.marker + (t - self.window.steps.start + 1) * self.pitch
        return left - self.cell_width / 2

    @cached_property
    def lane_end(self) -> float:
        """The wires cross from here on, clear of the longest row's handle."""
        reverse = self.marker + self.pitch - self.cell_width if self.directions == 2 else 0
        past = max(self.cell_width / 2 + reverse, self.token_width / 2 + HANDLE_ROOM)
        return self.x(self.window.steps[-1]) + past

    @cached_property
    def exit(self) -> float:
        """Where the unsort ends."""
        return self.lane_end + self.crossing

    @property
    def width(self) -> float:
        return self.exit + self.results
