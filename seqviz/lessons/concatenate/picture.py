"""Tokens move from the padded grid into rows; under one row, what keeps its sequences apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property

from seqviz.draw.fitting import Spacing, Track
from seqviz.draw.grid import TOKENS, BoxAt, Grid
from seqviz.draw.heat_map import heat_map
from seqviz.draw.layout import Block, Panel
from seqviz.draw.marks import Mark, line, text_mark
from seqviz.draw.matrix import Matrix
from seqviz.draw.shapes import Cell, colour, panel, shape
from seqviz.draw.svg import Node, group, path
from seqviz.draw.timeline import View
from seqviz.figures.arcs import arc, read_by
from seqviz.figures.tokens import Tokens, key
from seqviz.lessons.concatenate.run import Concatenation, Output
from seqviz.messages import Message, msg
from seqviz.networks.language_model import TOLERANCE

PADDED, ROWS, ROW, MATRIX = "padded", "rows", "row", "matrix"
MOST_COLUMNS, MOST_ROWS = 48, 8  # that are drawn of the concatenated rows

ARCS = Track("arcs", (22, 40), (1, 1))
STARTS = Track("starts", (15, 16), (3, 8), "cu_seqlens")
POSITIONS = Track("positions", (20, 26), (3, 8), "position_ids")
LABELS = Track("labels", (20, 26), (6, 14), "labels")
NEXT = Track("next", (20, 26), (2, 2), msg("next word"))
ALONE = Track("alone", (18, 22), (2, 3), msg("alone"))
VERDICTS = Track("verdicts", (16, 18))


class Stage(IntEnum):
    PADDED = auto()
    ROWS = auto()
    STARTS = auto()
    POSITIONS = auto()
    MASK = auto()
    LABELS = auto()
    CHECK = auto()
    LAYOUTS = auto()


@dataclass(frozen=True)
class State:
    stage: Stage
    has_mask: bool = True
    restarts: bool = True
    hides_firsts: bool = True  # the label of each sequence's first token is -100

    @property
    def guards(self) -> tuple[bool, bool]:
        return self.has_mask, self.restarts


@dataclass(frozen=True)
class Picture:
    result: Concatenation
    tokens: Tokens

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        return self.result.places(0)[:MOST_COLUMNS]

    def padded(self, view: View[State]) -> Panel:
        batch, drawn = self.result.batch, self.tokens.grid(view, self.tokens.cell, is_editable=True)
        note = shape("BT", (batch.size, batch.longest))
        return panel(view.screen, PADDED, "padded", note, drawn.block())

    def rows(self, view: View[State]) -> Panel:
        result, tokens = self.result, self.tokens
        rows = range(len(result.rows))[:MOST_ROWS]
        columns = range(result.row_length)[:MOST_COLUMNS]
        grid = Grid(view, rows, columns, [tokens.track], time="across", lanes_are_sequences=False)
        grid.number_steps("")
        for r in rows:
            grid.name(r, str(r))
            places = result.places(r)
            for n in columns:
                filler = Cell(tokens.pad_text, style="pad")
                grid.cell(
                    r, n, tokens.cell(*places[n], source=PADDED) if n < len(places) else filler
                )
        note: str | Message = str((len(result.rows), result.row_length))
        if (len(rows), len(columns)) != (len(result.rows), result.row_length):
            note = msg(
                "{shape}; {rows} rows and {columns} columns are drawn",
                shape=note,
                rows=len(rows),
                columns=len(columns),
            )
        return panel(view.screen, ROWS, "input_ids", note, grid.block())

    def row(self, view: View[State]) -> Panel:
        """Each stage adds a track. Beside the matrix, the tokens stand alone."""
        stage, result = view.state.stage, self.result
        is_crowded = view.screen.is_narrow and stage == Stage.CHECK
        positions = replace(POSITIONS, caption="pos") if is_crowded else POSITIONS
        grid = Grid(
            view,
            [0],
            range(len(self.places)),
            [ARCS, Track(TOKENS, (22, 28)), STARTS, positions, LABELS, NEXT, ALONE, VERDICTS],
            time="down" if view.screen.is_narrow else "across",
            spacing=Spacing(widest_step=70, height=300),
            lanes_are_sequences=False,
        )
        for n, (b, t) in enumerate(self.places):
            grid.cell(0, n, self.tokens.typed(self.tokens.cell(b, t, source=ROWS), b, t, n))
        grid.editable(result.batch.lengths)
        grid.over(0, self._boundaries)
        if stage >= Stage.MASK and not is_crowded:
            grid.put(0, 0, Mark(lambda _: group([]), 0, 22, 10), ARCS.name)
            grid.under(
                0, lambda at: [view.showing(lambda s: s.guards, lambda g: self._arcs(g, at))]
            )
        if stage != Stage.MASK:
            self._add_guards(grid, stage)
        if stage == Stage.CHECK:
            self._add_outputs(grid)
        note: str | Message = ""
        if len(self.places) < result.filled(result.rows[0]):
            note = msg("its first {n} tokens", n=len(self.places))
        elif len(result.rows) > 1:
            note = msg("the first of {n} rows; each is read by itself", n=len(result.rows))
        return panel(view.screen, ROW, "input_ids[0]", note, grid.block())

    def _boundaries(self, at: BoxAt) -> Iterator[Node]:
        for n, (_, t) in enumerate(self.places):
            if n and not t:
                box = at(TOKENS, n).grown(1.5)
                yield path(line(box.at(0, 0), box.at(0, 1)), "sign")

    def _add_guards(self, grid: Grid[State], stage: Stage) -> None:
        result = self.result
        is_shown = {
            # A phone has room for these or for the outputs.
            STARTS: stage < Stage.CHECK or not grid.view.screen.is_narrow,
            POSITIONS: stage >= Stage.POSITIONS,
            LABELS: stage >= Stage.LABELS,
        }
        for n, (b, t) in enumerate(self.places):
            if is_shown[STARTS]:
                grid.put(0, n, self._start(n, is_first=not t), STARTS.name)

            def position(state: State, n: int = n, b: int = b, t: int = t) -> Cell:
                given = result.outputs[state.guards].position_ids[n]
                return Cell(str(given), b, "wrong" * (given != t), key(b, t))

            def label(state: State, n: int = n, b: int = b, t: int = t) -> Cell:
                given = result.labels[state.hides_firsts][n]
                if given < 0:
                    return Cell(str(given).replace("-", "−"), style="pad")
                # The row's own first label is never predicted, so it does no harm.
                return Cell(self.tokens.text(b, t), b, "wrong" * bool(n and not t), key(b, t))

            for track, look in ((POSITIONS, position), (LABELS, label)):
                if is_shown[track]:
                    grid.show(0, n, look, track.name)

    def _start(self, n: int, *, is_first: bool) -> Mark:
        """Where a sequence starts, and under the last token, where the row ends."""
        total = self.result.filled(self.result.rows[0])
        texts = [str(n)] * is_first + [str(total)] * (n == total - 1)
        marks = [
            text_mark(text, "reading " + ("start" if text == str(n) else "end")) for text in texts
        ]
        return Mark(
            lambda box: group([mark.draw(box) for mark in marks]),
            room=sum(mark.room + 4 for mark in marks),
        )

    def _add_outputs(self, grid: Grid[State]) -> None:
        result = self.result
        for n, (b, _) in enumerate(self.places):

            def output(state: State) -> Output:
                return result.outputs[state.guards]

            def word(state: State, n: int = n, b: int = b) -> Cell:
                found = output(state).words[n]
                return Cell(found, b, "wrong" * (found != result.words_alone[n]))

            def is_wrong(state: State, n: int = n) -> bool:
                return output(state).gaps[n] > TOLERANCE

            def gap(state: State, n: int = n) -> tuple[str, str]:
                off = output(state).gaps[n]
                text = f"✗ {off:.1f}" if off >= 0.05 else "✗"
                return (text, "verdict bad") if is_wrong(state, n) else ("✓", "verdict")

            if result.model.is_trained:
                grid.show(0, n, word, NEXT.name)
                grid.cell(0, n, Cell(result.words_alone[n], style="plain"), ALONE.name)
                grid.verdict(0, n, is_wrong, VERDICTS.name)
            else:
                grid.write(0, n, gap, VERDICTS.name)

    def _arcs(self, guards: tuple[bool, bool], at: BoxAt) -> Node:
        """What each sequence's last token reads. Without the mask, one is enough to see."""
        places, row, readers = self.places, self.result.rows[0], []
        first, end = (at(ARCS.name, n) for n in (0, len(places) - 1))
        if first.is_stacked or (not first.is_down and first.y != end.y):
            return group([])  # an arc would cross other cells
        for b in row if guards[0] else row[1:2]:
            if (last_token := (b, self.result.batch.lengths[b] - 1)) in places:
                last = places.index(last_token)
                arcs = [
                    arc(at(ARCS.name, last), at(ARCS.name, n), weight, is_harmful=places[n][0] != b)
                    for n, weight in read_by(self.result.outputs[guards].attention[last])
                ]
                readers.append(Node("g", {"color": colour(b)}, arcs))
        return group(readers)

    def matrix(self, view: View[State]) -> Panel:
        places, screen = self.places, view.screen
        cells = [replace(self.tokens.cell(b, t), key="") for b, t in places]
        room = (min(screen.width, 66 + 30 * len(places), 460), 200)
        matrix = Matrix(
            cells, room, least_height=13 if len(places) <= 18 else 8, names_columns=False
        )

        def weights(guards: tuple[bool, bool]) -> Node:
            rows = [
                row[: len(places)] for row in self.result.outputs[guards].attention[: len(places)]
            ]
            allowed = [[float(weight > 0) for weight in row] for row in rows]
            paper = heat_map(matrix.box, allowed, lambda *_: "paper", darkest=1)
            paper.style = "cleared"
            ink = lambda q, k: colour(places[q][0]) if places[q][0] == places[k][0] else None  # noqa: E731
            return group([paper, heat_map(matrix.box, rows, ink)])

        nodes = [
            matrix.box.rect("hatched"),
            matrix.names(),
            view.showing(lambda s: s.guards, weights),
        ]
        drawn = Block(group(nodes), matrix.width, matrix.height)
        return panel(
            screen, MATRIX, msg("What each token reads"), msg("hatched: not allowed"), drawn
        )
