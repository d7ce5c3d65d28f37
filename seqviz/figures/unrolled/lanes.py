"""One sequence's lane: its tokens, and for each run its cells and the wires between them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from seqviz.draw.shapes import GAP, Cell, Size, draw_cell
from seqviz.draw.svg import Node, Span, during, group, kind, label, path, rect, rounded, varying
from seqviz.draw.touch import touchable_token
from seqviz.figures.tokens import Tokens
from seqviz.figures.unrolled.geometry import Geometry
from seqviz.figures.unrolled.gradients import Place
from seqviz.figures.unrolled.moments import Moment, turns_of, when
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.states import spelled, stripes

Spans = tuple[Span, ...]
THICKEST_FLOW = 9
BADGE = 17


def wire(outline: str, style: str = "link", spans: Spans = ()) -> Node:
    return kind("wire", path(outline, style, spans))


def moved(x: float, y: float, zoom: float) -> str:
    return f"translate({x:g} {y:g}) scale({zoom:g})"


def head(x: float, y: float, direction: int, size: float = 4) -> str:
    """An arrowhead at (x, y), pointing right for 1 and left for -1."""
    run = direction * size
    return f"M{x - run:g} {y - size:g}l{run:g} {size:g}l{-run:g} {size:g}"


@dataclass
class Lanes:
    geometry: Geometry
    moments: Sequence[Moment]
    _known: dict[object, Spans] = field(default_factory=dict)  # lanes share their columns' spans

    @cached_property
    def runs(self) -> list[Run]:
        return list(dict.fromkeys(moment.run for moment in self.moments))

    @cached_property
    def _turns(self) -> dict[tuple[int, int], int]:
        return {turn: n for n, turn in enumerate(turns_of(self.runs[0], self.geometry.window))}

    @cached_property
    def _tokens(self) -> dict[bool, Tokens]:
        return {run.is_digits: Tokens(run.packing.batch, self.geometry.window) for run in self.runs}

    @cached_property
    def _face_spans(self) -> dict[bool, Spans]:
        digits = [moment.run.is_digits for moment in self.moments]
        return {own: during("gone", (each != own for each in digits)) for own in self._tokens}

    def shown(self, run: Run) -> Spans:
        if run not in self._known:
            self._known[run] = when(self.moments, "gone", lambda m: m.run is not run or m.is_grid)
        return self._known[run]

    @cached_property
    def _own_moments(self) -> dict[Run, list[Moment]]:
        """While a run is out of sight it waits as it will next be seen, so no step changes much."""
        found = {}
        for run in self.runs:
            seen = [n for n, m in enumerate(self.moments) if m.run is run and not m.is_grid] or [0]
            nearest = (
                seen[min(bisect_left(seen, n), len(seen) - 1)] for n in range(len(self.moments))
            )
            found[run] = [self.moments[n] for n in nearest]
        return found

    def _computed(self, run: Run, turn: int) -> Spans:
        if (run, turn) not in self._known:
            own = self._own_moments[run]
            ahead = during("ahead", [m.done <= turn for m in own])
            self._known[run, turn] = ahead + during(
                "lit", [m.is_running and m.done == turn + 1 for m in own]
            )
        return self._known[run, turn]

    def _reached(self, run: Run, turn: int) -> Spans:
        if (turn, run) not in self._known:
            own = self._own_moments[run]
            self._known[turn, run] = during(
                "gone", [m.reached is None or m.reached > turn for m in own]
            )
        return self._known[turn, run]

    def draw(self, b: int) -> list[Node]:
        networks = [group(self._network(run, b), "run", self.shown(run)) for run in self.runs]
        return [*networks, *(self.token(b, t) for t in self._tokens_in_view(b))]

    def _tokens_in_view(self, b: int) -> list[int]:
        steps = self.geometry.window.steps
        return sorted({run.placement.token(b, column) for run in self.runs for column in steps})

    def token(self, b: int, t: int) -> Node:
        """It keeps its shape through all runs, and moves where each one places it."""
        g, steps = self.geometry, self.geometry.window.steps
        is_pad = t >= g.window.lengths[b]
        columns = tuple(moment.run.placement.column(b, t) for moment in self.moments)

        def is_unseen(moment: Moment) -> bool:
            is_left_out = moment.run.is_packed and moment.reached is None and not moment.is_grid
            return is_pad and (is_left_out or not moment.has_pads)

        if (is_pad, columns) not in self._known:
            spans = when(
                self.moments,
                "unseen",
                lambda m: is_unseen(m) or m.run.placement.column(b, t) not in steps,
            )
            self._known[is_pad, columns] = spans + when(
                self.moments, "faint", lambda m: is_pad and m.run.is_packed
            )
        node = group(self.faces(b, t), spans=self._known[is_pad, columns])
        node = node if is_pad else touchable_token(node, b, t)
        stands = [(column, m.form) for column, m in zip(columns, self.moments, strict=True)]
        places = {
            (column, form): moved(g.x(column), g.token_top, g.zoom(form))
            for column, form in set(stands)
        }
        return varying(node, "transform", map(places.__getitem__, stands))

    def faces(self, b: int, t: int) -> list[Node]:
        """A token around x = 0: as itself, and with its digit for the digit network."""
        g, faces = self.geometry, []
        size = Size(g.token_width + GAP, g.token_height + GAP)
        for is_digits, tokens in self._tokens.items():
            cell = replace(tokens.cell(b, t), spans=self._face_spans[is_digits])
            if is_digits:
                batch = tokens.batch
                faces.append(
                    self._with_digit(
                        cell,
                        str(batch.values[b][t] if tokens.is_real(b, t) else batch.pad_id),
                        size,
                    )
                )
            else:
                faces.append(draw_cell(cell, -g.token_width / 2, 0, size))
        return faces

    def _with_digit(self, cell: Cell, digit: str, size: Size) -> Node:
        g = self.geometry
        left, y = -g.token_width / 2, g.token_height / 2
        if cell.text == digit or g.token_width < 44:
            node = draw_cell(replace(cell, text=""), left, 0, size)
            node.children.append(label(0, y + 5, digit, "spelled"))
            return node
        node = draw_cell(cell, left, 0, Size(size.width - BADGE, size.height))
        node.children[0].attributes["width"] = g.token_width
        x = g.token_width / 2 - BADGE / 2 - 2
        badge = Node("circle", {"cx": x, "cy": y, "r": min(BADGE / 2, y - 1.5)}, style="badge")
        node.children += [badge, label(x, y + 4.5, digit, "reading middle")]
        return node

    def _network(self, run: Run, b: int) -> list[Node]:
        g, nodes = self.geometry, []
        flows: list[Node] = []
        for p in range(run.passes):
            way = -1 if p % run.directions else 1
            y = g.y(p)
            start, end = (g.lane_start, g.lane_end)[::way]
            edge = start + way * min(g.marker, 22)
            columns = [t for t in g.window.steps[::way] if (p, b, t) in run.states]
            for t in columns:
                arrival = g.x(t) - way * g.cell_width / 2
                nodes.append(self._cell(run, (p, b, t), edge, arrival, way))
                flows += self._flow(run, (p, b, t), edge, arrival)
                edge = g.x(t) + way * g.cell_width / 2
            last = self._turns[p, columns[-1]] if columns else p * len(g.window.steps)
            nodes.append(
                self._way_out(run, (p, b, columns[-1] if columns else -1), edge, end, last)
            )
            if run.backward:
                flows.append(
                    self._thick(
                        run,
                        b,
                        f"M{edge:g} {y:g}H{end:g}",
                        run.backward.at_the_loss,
                        self._reached(run, last + 1),
                    )
                )
            if g.marker:
                nodes.append(self._first_state(run, p, start + way * 11))
        if flows:  # one veil dims the way forward, which is quicker than restyling each cell
            veil = rect(
                g.lane_start - 1, -2, g.lane_end - g.lane_start + 2, g.token_top + 2, "veil"
            )
            veil.spans = self._reached(run, len(self._turns))
            flows.insert(0, veil)
        return nodes + flows

    def _first_state(self, run: Run, p: int, x: float) -> Node:
        g, y = self.geometry, self.geometry.y(p)
        name = f"L{p // run.directions}" if g.layers > 1 else "h₀"
        return group(
            [
                rounded(x, y, 22, min(22, g.cell_height), "box plain", 11),
                label(x, y + 4, name, "small"),
            ]
        )

    def _cell(self, run: Run, place: Place, edge: float, arrival: float, way: int) -> Node:
        g, (p, _, t) = self.geometry, place
        x, y, width, height = g.x(t), g.y(p), g.cell_width, g.cell_height
        size = 4 if g.pitch - width > 14 else 2.5
        parts = [
            wire(f"M{edge:g} {y:g}H{arrival - way:g}{head(arrival - way * 1.5, y, way, size)}")
        ]
        if abs(arrival - edge) > g.pitch:  # it has waited, in its first state
            parts = [
                wire(f"M{edge:g} {y:g}H{arrival:g}", "link idle"),
                wire(head(arrival - way * 1.5, y, way, size)),
            ]
        if p % run.directions == run.directions - 1:  # both directions read the same input
            tip = y + height / 2 + 1.5
            parts.append(path(f"M{x:g} {tip + g.arrow - 1.5:g}V{tip:g}m-3 3l3-3l3 3", "feed"))
        if run.is_digits:
            held = spelled(run, place, run.states[place][0], x, y, width - 4, min(18, height - 3))
        else:
            held = stripes(run, place, x, y, width - 5, height - 5)
        cell = kind("cell", group([rounded(x, y, width, height, "box", min(7, height / 4)), held]))
        cell.attributes["data-key"] = run.key(place)
        style = "turn astray" if place in run.astray else "turn"
        return group([*parts, cell], style, self._computed(run, self._turns[p, t]))

    def _way_out(self, run: Run, place: Place, edge: float, end: float, turn: int) -> Node:
        """From a pass's last cell to the end of the lane."""
        g, (p, b, _) = self.geometry, place
        y, is_reverse = g.y(p), p % run.directions == 1
        outline, is_astray = f"M{edge:g} {y:g}H{end:g}", place in run.astray
        is_idle = abs(end - edge) >= g.pitch + g.marker * (run.directions - 1) * (not is_reverse)
        taken = run.placement.column(b, 0 if is_reverse else g.window.lengths[b] - 1)
        if (
            run.is_gathered
            and p >= run.passes - run.directions
            and taken != place[2]
            and taken in g.window.steps
        ):
            side = 1 if is_reverse else -1  # over the padding's cells, or in reverse under them
            rim, bend = y + side * g.cell_height / 2, y + side * (g.cell_height / 2 + g.arrow / 2)
            outline = f"M{g.x(taken) - side * 8:g} {rim:g}V{bend:g}H{end - side * 3:g}V{y:g}"
            is_idle, is_astray = True, (p, b, taken) in run.astray
        style = "link" + " idle" * is_idle + " astray" * is_astray
        return wire(
            outline, style, tuple(span for span in self._computed(run, turn) if span[0] == "ahead")
        )

    def _thick(self, run: Run, b: int, outline: str, norm: float, spans: Spans) -> Node:
        assert run.backward
        node = wire(outline, "flow", spans)
        node.attributes["stroke-width"] = round(
            0.6 + THICKEST_FLOW * norm / run.backward.largest[b], 1
        )
        return node

    def _flow(self, run: Run, place: Place, edge: float, arrival: float) -> list[Node]:
        """The gradient on the wire before a cell and, in the first pass, that of its input."""
        if not run.backward:
            return []
        g, (p, b, t) = self.geometry, place
        x, y, spans = g.x(t), g.y(p), self._reached(run, self._turns[p, t])
        nodes = [
            self._thick(run, b, f"M{edge:g} {y:g}H{arrival:g}", run.backward.wires[place], spans)
        ]
        if p == 0:
            share = run.backward.share(b, t)
            under = rounded(x, y, g.cell_width - 3, g.cell_height - 3, "badge", 4)
            level = rounded(x, y, g.cell_width - 3, g.cell_height - 3, "arrived", 4)
            level.attributes["fill-opacity"] = 0.06 + 0.5 * share
            spout = min(g.token_width / 2, 2 + 20 * share**0.5)
            funnel = path(
                f"M{x - spout:.1f} {g.token_top - g.arrow}h{2 * spout:.1f}L{x:g} {g.token_top}z",
                "arrived",
            )
            text = label(
                x, y + 4, percent(share), "reading middle" if g.cell_width > 44 else "small"
            )
            nodes.append(group([under, level, funnel, text], "gradient", spans))
        return nodes


def percent(share: float) -> str:
    """Only what is exactly nothing is 0%."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
