"""One lane a prompt: what the last column reads, each position, and the new tokens beside alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from seqviz.draw.fitting import Spacing, Track
from seqviz.draw.grid import TOKENS, BoxAt, Grid
from seqviz.draw.layout import Panel
from seqviz.draw.marks import Mark, text_mark
from seqviz.draw.shapes import Cell, picture
from seqviz.draw.svg import Node, Spans, group
from seqviz.draw.timeline import View
from seqviz.figures.arcs import arc, read_by
from seqviz.figures.tokens import Tokens
from seqviz.lessons.generate.run import NEW_TOKENS, WAYS, Decoding, Generation
from seqviz.messages import msg

PANEL, VERDICT = "lanes", "verdict"
ARCS = Track("arcs", (16, 32), (1, 1))
POSITIONS = Track("positions", (14, 15), (1, 2), msg("position"))
ALONE = Track("alone", (18, 22))


@dataclass(frozen=True)
class State:
    way: str
    made: int  # how many new tokens


def new_key(way: str, b: int, n: int) -> str:
    return f"{way} {b} {n}"


def lanes_panel(result: Generation, tokens: Tokens, view: View[State]) -> Panel:
    longest, window = result.batch.longest, tokens.window
    new = range(longest, longest + NEW_TOKENS)
    grid = Grid(
        view,
        window.rows,
        window.steps,
        [ARCS, Track(TOKENS, (20, 28), (1, 1)), POSITIONS, ALONE],
        after=[*new, VERDICT],
        spacing=Spacing(lane_gap=(2, 6), widest_step=90, height=view.screen.height - 14),
        flips=True,
    )
    grid.name_lanes()
    grid.editable(result.batch.lengths)
    grid.caption(new[0], msg("new words; in grey, alone"), spills=True)
    grid.gap_before(new[0], 14)
    lanes = _Lanes(view, grid, tokens, result.ways[view.state.way], new)
    for b in window.rows:
        lanes.add_prompt(b)
        lanes.add_new_tokens(b)
        grid.under(b, partial(lanes.reading, b))
    return picture(PANEL, grid.block())


@dataclass(frozen=True)
class _Lanes:
    view: View[State]
    grid: Grid[State]
    tokens: Tokens
    decoding: Decoding
    new: range

    def _once_made(self, count: int) -> Spans:
        return self.view.once(lambda state: state.made >= count)

    def add_prompt(self, b: int) -> None:
        steps, placement = self.tokens.window.steps, self.decoding.placement
        self.grid.put(b, steps[0], Mark(lambda _: group([]), 0, 18, 8), ARCS.name)
        for place, column in enumerate(steps):
            t = placement.token(b, column)
            self.grid.cell(b, column, self.tokens.typed(self.tokens.cell(b, t), b, t, place))
            self._add_position(b, column, t if self.tokens.is_real(b, t) else None)

    def _add_position(self, b: int, column: int, alone: int | None, spans: Spans = ()) -> None:
        """`alone` is the position that this token has when its prompt is by itself."""
        position = self.decoding.position_ids[b][column]
        if alone not in (None, position) and not WAYS[self.view.state.way].is_rotary:
            # Marked only once the model has run, because a question comes first.
            spans += self.view.when("bad", lambda state: state.made > 0)
        style = "tick" if alone is None else "tick position"
        self.grid.put(b, column, text_mark(str(position), style, spans), POSITIONS.name)

    def add_new_tokens(self, b: int) -> None:
        tokens, way = self.decoding.new[b], self.view.state.way
        for n, (column, token) in enumerate(zip(self.new, tokens, strict=True)):
            made = self._once_made(n + 1)
            cell = Cell(
                token.word, b, "wrong" * (token.word != token.alone), new_key(way, b, n), made
            )
            self.grid.cell(b, column, cell)
            self.grid.cell(
                b, column, replace(cell, text=token.alone, sequence=None, style="plain"), ALONE.name
            )
            if n < NEW_TOKENS - 1:  # the last one is never read
                self._add_position(b, column, self.tokens.batch.lengths[b] + n, made)

        def verdict(state: State) -> tuple[str, str] | None:
            if not state.made:
                return None
            last = tokens[state.made - 1]
            return (f"✗ {last.gap:.2f}", "verdict bad") if last.is_wrong else ("✓", "verdict")

        self.grid.write(b, VERDICT, verdict)

    def reading(self, b: int, at: BoxAt) -> Iterator[Node]:
        """A frame around the column that each new token comes from, and arcs to what that reads."""
        drawn = {*self.tokens.window.steps, *self.new}
        for made, spans in self.view.looks(lambda state: state.made or None):
            last = self.new.start + made - 2
            if last not in drawn:
                continue
            nodes = [at(TOKENS, last).grown(2).rect("frame focus", 6)]
            is_padding = made == 1 and self.decoding.placement.is_padding(b, last)
            if not at(TOKENS, self.tokens.window.steps[0]).is_stacked:
                nodes += [
                    arc(at(ARCS.name, last), at(ARCS.name, column), weight, is_harmful=is_padding)
                    for column, weight in read_by(self.decoding.new[b][made - 1].attention)
                    if column in drawn
                ]
            yield group(nodes, spans=spans)
