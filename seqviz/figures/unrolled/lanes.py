"""One sequence's lane: its tokens, its cells, and the wires from each cell to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from seqviz.draw.grid import TOKENS, BoxAt, Grid
from seqviz.draw.marks import Box, Mark, arrow, cell_mark, line
from seqviz.draw.shapes import Cell, cell_in
from seqviz.draw.svg import Node, Spans, group, kind, label, path
from seqviz.draw.timeline import View
from seqviz.figures.tokens import Tokens
from seqviz.figures.unrolled import contents
from seqviz.figures.unrolled.gradients import Place
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.state import State, cell_order

THICKEST_FLOW = 9
BADGE = 16
LONGEST_WIRE = 13  # from either end of a cell to the edge of its column


def pass_track(p: int) -> str:
    return f"pass {p}"


def result_column(run: Run, p: int, name: str = "result") -> str:
    """A reverse pass ends before the first step."""
    return f"reverse {name}" if p % run.directions else name


def wire(outline: str, style: str = "link", spans: Spans = ()) -> Node:
    return kind("wire", path(outline, style, spans))


def cell_box(slot: Box) -> Box:
    """Within its column, with room for the wires."""
    if slot.is_down:
        return slot if slot.is_stacked else slot.trimmed(2)
    return slot.trimmed(round(max(2, min(LONGEST_WIRE, (slot.length - 36) / 5))))


@dataclass(frozen=True)
class Lanes:
    view: View[State]
    grid: Grid[State]
    tokens: Tokens

    @property
    def run(self) -> Run:
        return self.view.state.run

    @property
    def is_backward(self) -> bool:
        return self.view.state.reached is not None

    @cached_property
    def _order(self) -> dict[tuple[int, int], int]:
        return {cell: n for n, cell in enumerate(cell_order(self.run, self.tokens.window))}

    @cached_property
    def _progress(self) -> list[Spans]:
        """For each place in the order, and for one past the last. All lanes share them."""

        def spans(n: int) -> Spans:
            if self.is_backward:
                return self.view.when("ahead", lambda s: s.reached is None or s.reached > n)
            lit = self.view.when("lit", lambda s: s.is_running and s.done == n + 1)
            return self.view.when("ahead", lambda s: s.done <= n) + lit

        return [spans(n) for n in range(len(self._order) + 1)]

    def add_tokens(self, b: int) -> None:
        run, tokens, view = self.run, self.tokens, self.view
        hidden = view.when("unseen", lambda state: not state.has_pads)
        for place, column in enumerate(tokens.window.steps):
            t = run.placement.token(b, column)
            cell = tokens.typed(tokens.cell(b, t), b, t, place)
            if not tokens.is_real(b, t):
                if run.is_packed and not (view.state.is_grid or self.is_backward):
                    continue
                cell = replace(cell, style="pad" + " faint" * run.is_packed, spans=hidden)
            batch = tokens.batch
            digit = str(batch.values[b][t] if tokens.is_real(b, t) else batch.pad_id)
            has_badge = run.is_digits and cell.text != digit
            mark = _with_digit(cell, digit) if has_badge else cell_mark(cell)
            self.grid.put(b, column, mark._replace(draw=partial(_opaque, mark)))

    def add_network(self, b: int) -> None:
        run, zeros = self.run, self.view.only(lambda state: state.is_unpacked)
        for p in range(run.passes):
            for t in self.tokens.window.steps:
                if (p, b, t) in run.states:
                    room = contents.room_for(run, (p, b, t), self.is_backward)
                    self.grid.put(b, t, room, pass_track(p))
                elif any(state.is_unpacked for state in self.view.states.values()):
                    zero = cell_mark(Cell("0", b, "pad"))
                    trimmed = zero._replace(draw=partial(_zero, zero, zeros))
                    self.grid.put(b, t, trimmed, pass_track(p))
            self.grid.under(b, partial(self._pass, b, p))

    def _pass(self, b: int, p: int, at: BoxAt) -> Iterator[Node]:
        run, track, steps = self.run, pass_track(p), self.tokens.window.steps
        is_reverse = p % run.directions == 1
        enters, leaves = (1, 0) if is_reverse else (0, 1)
        columns = [t for t in (reversed(steps) if is_reverse else steps) if (p, b, t) in run.states]
        last = steps[0] if is_reverse else steps[-1]
        edge = at(track, steps[-1] if is_reverse else steps[0]).grown(5).at(enters, 0.5)
        for n, t in enumerate(columns):
            box = cell_box(at(track, t))
            has_waited = is_reverse and not n and t != steps[-1]
            yield self._cell((p, b, t), at, box, edge, box.at(enters, 0.5), has_waited)
            edge = box.at(leaves, 0.5)

        end = at(track, last).grown(5).at(leaves, 0.5)
        outline, place = line(edge, end), (p, b, columns[-1] if columns else -1)
        is_idle = not columns or columns[-1] != last
        taken = run.placement.column(b, 0 if is_reverse else self.tokens.window.lengths[b] - 1)
        if run.is_gathered and p >= run.passes - run.directions and taken in columns[:-1]:
            # Past the cells that read padding, from the last real token's own.
            start, rim = (at(track, t).grown(3) for t in (taken, last))
            corners = (start.at(0.5, 0), rim.at(leaves, 0), end)
            outline, place = line(cell_box(at(track, taken)).at(0.5, 0), *corners), (p, b, taken)
            is_idle = True
        done = self._order[p, columns[-1]] if columns else p * len(steps)
        if self.is_backward and run.backward:
            yield self._flow(b, outline, run.backward.at_the_loss, self._progress[done + 1])
        else:
            style = "link" + " idle" * is_idle + " harmed" * (place in run.harmed)
            yield wire(outline, style, tuple(s for s in self._progress[done] if s[0] == "ahead"))

    def _cell(
        self,
        place: Place,
        at: BoxAt,
        box: Box,
        start: tuple[float, float],
        end: tuple[float, float],
        has_waited: bool,
    ) -> Node:
        run, (p, b, t) = self.run, place
        if self.is_backward and run.backward:
            parts = [self._flow(b, line(start, end), run.backward.wires[place])]
            held = contents.gradient(run, place, box)
        else:
            parts = [wire(arrow(start, end, 3), "link idle" if has_waited else "link")]
            held = contents.held(run, place, box)
        # Both directions read the same input.
        if p % run.directions == run.directions - 1 and not box.is_stacked:
            below = p - p % run.directions - run.directions
            source = at(pass_track(below) if below >= 0 else TOKENS, t)
            parts.append(path(arrow(source.at(0.5, 0), box.at(0.5, 1), 2.5), "feed"))
        cell = kind("cell", group([box.rect("box", min(6, box.height / 4)), held]))
        cell.attributes["data-key"] = run.key(place)
        style = "state harmed" if place in run.harmed else "state"
        return group([*parts, cell], style, self._progress[self._order[p, t]])

    def _flow(self, b: int, outline: str, norm: float, spans: Spans = ()) -> Node:
        assert self.run.backward
        node = wire(outline, "flow", spans)
        thickness = 0.6 + THICKEST_FLOW * norm / self.run.backward.largest[b]
        node.attributes["stroke-width"] = round(thickness, 1)
        return node


def _zero(zero: Mark, spans: Spans, slot: Box) -> Node:
    """It hides the wire on which a finished state passes by."""
    box = cell_box(slot)
    return group([box.rect("badge", 4), zero.draw(box)], spans=spans)


def _opaque(token: Mark, box: Box) -> Node:
    """Where a token stands between two cells, their wire passes behind it."""
    return group([box.rect("badge", 4), token.draw(box)]) if box.is_stacked else token.draw(box)


def _with_digit(cell: Cell, digit: str) -> Mark:
    def draw(box: Box) -> Node:
        node = cell_in(cell, box.x, box.y, box.width, box.height, box.font, spare=BADGE)
        x, y = box.x + box.width - BADGE / 2 - 2, box.middle[1]
        badge = Node("circle", {"cx": x, "cy": y, "r": BADGE / 2 - 0.5}, style="badge")
        (node.children[0] if cell.token else node).children += [
            badge,
            label(x, y + 4.5, digit, "reading middle"),
        ]
        return node

    return cell_mark(cell, BADGE)._replace(draw=draw)
