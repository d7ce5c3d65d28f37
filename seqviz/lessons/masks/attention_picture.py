"""An open sequence's matrix and what its last token reads, and a thumbnail of each other one."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate

from torch import Tensor

from seqviz.draw.heat_map import heat_map
from seqviz.draw.layout import Block, Panel
from seqviz.draw.marks import Box, line
from seqviz.draw.matrix import Matrix
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import (
    NEGATIVE,
    POSITIVE,
    SMALL_FONT,
    Cell,
    cell_in,
    colour,
    number,
    picture,
)
from seqviz.draw.svg import Node, group, kind, label, path, shortened, text_width
from seqviz.draw.timeline import View
from seqviz.draw.touch import NEW_ROW_ROOM, new_row_place, touchable_rows
from seqviz.figures.tokens import Tokens
from seqviz.lessons.masks.run import Comparison
from seqviz.lessons.masks.sequences import Sequences, opens
from seqviz.messages import Message, msg

HEADING, MASK, MARKS, BAR, BAR_NAME = 18, 22, 30, 22, 40
BESIDE, THUMBNAIL = 290, 88  # the width of what stands beside an open matrix, and of one picture
LEAST_FOR_NUMBERS, MOST_WITH_NUMBERS = 34, 9  # a cell's width, and the tokens
DARKEST, DARKEST_UNDER_A_NUMBER = 1.0, 0.6


@dataclass(frozen=True)
class State:
    way: str  # the run, by its name in `Comparison.parts`
    shows: str = "weights"  # or "scores", or "infinity": scores with the mask applied
    marks_padding: bool = False  # the mask is True on padding, instead of 1 on tokens
    is_causal: bool = False

    @property
    def has_mask(self) -> bool:
        return self.way not in ("unmasked", "alone")

    @property
    def masks_rows(self) -> bool:
        return self.way in ("empty", "fused")

    def part(self, way: str = "") -> str:
        return "causal " * self.is_causal + (way or self.way)


def pair_key(b: int, q: int, k: int) -> str:
    return f"pair {b},{q},{k}"


def _written(value: float) -> str:
    return "NaN" if math.isnan(value) else number(value) if value else "0"


@dataclass(frozen=True)
class Picture:
    result: Comparison
    sequences: Sequences

    @property
    def tokens(self) -> Tokens:
        return self.sequences.tokens

    @cached_property
    def _wrong(self) -> dict[str, list[list[bool]]]:
        """By run, sequence and step."""
        parts, found = self.result.parts, {}
        for name in (name.removesuffix(" weights") for name in parts if name.endswith(" weights")):
            alone = parts["causal alone" if name.startswith("causal") else "alone"]
            found[name] = self.result.wrong(parts[name], alone).any(dim=2).tolist()
        return found

    def _is_wrong(self, b: int, state: State) -> bool | None:
        has_result = state.shows == "weights" and self.tokens.window.lengths[b]
        return any(self._wrong[state.part()][b]) if has_result else None

    def _in_view(self, name: str, b: int) -> Tensor:
        steps = self.tokens.window.steps
        return self.result.parts[name][b, steps.start : steps.stop, steps.start : steps.stop]

    def _shades(self, b: int, box: Box, look: tuple[str, bool]) -> Node:
        """`look` is a part's name, and whether it is under a causal mask."""
        values, real = self._in_view(look[0], b), self.tokens.window.length(b)
        if look[0] != "scores":
            darkest = DARKEST if len(values) > MOST_WITH_NUMBERS else DARKEST_UNDER_A_NUMBER
            shades = heat_map(
                box, values.tolist(), lambda q, k: None if q < real <= k else colour(b), darkest
            )
            if not values[:real, real:].nan_to_num().any():
                return shades
            read = box.part((real / len(values), 1), (0, real / len(values)))
            return group([shades, read.rect("misread")])
        scores = (values.tril() if look[1] else values).tolist()
        sizes = (values.tril() if look[1] else values).abs() / values.abs().max()
        return heat_map(
            box, (sizes**2).tolist(), lambda q, k: POSITIVE if scores[q][k] > 0 else NEGATIVE, 0.4
        )

    @staticmethod
    def _look(state: State) -> tuple[str, bool]:
        return f"{state.part()} weights" if state.shows == "weights" else "scores", state.is_causal

    def _width(self, screen: Screen) -> float:
        is_beside = self.sequences.waiting and not screen.is_narrow
        return screen.width - BESIDE - 24 if is_beside else self.sequences.width(screen)

    def matrix(self, b: int, view: View[State]) -> Panel:
        tokens, screen = self.tokens, view.screen
        absent = view.when("gone", lambda state: state.way == "alone")
        heads = [
            tokens.typed(tokens.cell(b, t, () if tokens.is_real(b, t) else absent), b, t)
            for t in tokens.window.steps
        ]
        height = screen.height - HEADING - NEW_ROW_ROOM - (0 if self.sequences.waiting else 80)
        matrix = Matrix(heads, (self._width(screen), height), MASK, MARKS)
        start = tokens.window.steps.start
        nodes = [
            matrix.names(),
            matrix.in_band(-1).label("mask", "tick end"),
            view.showing(self._mask_look, partial(self._mask, b, matrix)),
            view.showing(self._look, partial(self._shades, b, matrix.box)),
            *self._covers(b, matrix, view),
            view.showing(
                lambda s: replace(s, marks_padding=False), partial(self._figures, b, matrix)
            ),
            matrix.pointable(lambda q, k: pair_key(b, start + q, start + k)),
            new_row_place(9, matrix.height + 9),
        ]
        pitches = [matrix.line] * len(heads)
        rows = touchable_rows(group(nodes), tokens.window.lengths, pitches, is_down=True, most=None)
        rows.attributes |= {"transform": f"translate(0 {HEADING})", "color": colour(b)}

        def verdict(is_wrong: bool) -> Node:
            text = msg("✗ not as alone") if is_wrong else msg("✓ same as alone")
            return label(38, 12, text, "reading" + " bad" * is_wrong)

        heading = [
            label(0, 12, f"b={b}", "reading"),
            view.showing(partial(self._is_wrong, b), verdict),
        ]
        size = (max(matrix.width, 150), HEADING + matrix.height + NEW_ROW_ROOM)
        return picture(f"matrix {b}", Block(group([*heading, rows]), *size))

    @staticmethod
    def _mask_look(state: State) -> str:
        if not state.has_mask:
            return "none"
        return (
            "flipped" if state.way == "flipped" else "ignores" if state.marks_padding else "keeps"
        )

    def _mask(self, b: int, matrix: Matrix, look: str) -> Node:
        cells = []
        for k, t in enumerate(self.tokens.window.steps):
            is_real, box = self.tokens.is_real(b, t), matrix.in_band(k)
            hides = is_real == (look == "flipped")
            text = (
                str(int(is_real)) if look == "keeps" else str(hides)[: 1 if box.width < 34 else 5]
            )
            cell = (
                Cell("", style="future")
                if look == "none"
                else Cell(text, style="total" if hides else "plain")
            )
            cells.append(cell_in(cell, box.x, box.y, box.width, box.height))
        return group(cells)

    def _covers(self, b: int, matrix: Matrix, view: View[State]) -> list[Node]:
        """The mask is one row, and stretches down over every row of scores."""
        count, real = matrix.size[0], self.tokens.window.length(b)
        every, tokens, padding = range(count), range(real), range(real, count)

        def hidden(state: State) -> range:
            return tokens if state.way == "flipped" else padding

        def columns(state: State) -> str:
            own = hidden(state) or every
            down = (
                matrix.cells(every, own)
                if state.has_mask
                else matrix.in_band(own[0]).to(matrix.in_band(own[-1]))
            )
            return down.outline()

        unseen = view.when("unseen", lambda state: not (state.has_mask and hidden(state)))
        nodes = [view.moving(path("", "shut", unseen), "d", columns)]
        if padding:
            # Nothing uses a padding position's output, until it is NaN.
            rows = matrix.cells(padding, every)
            nodes.append(rows.rect("veil", spans=view.only(lambda state: not state.masks_rows)))
            nodes.append(rows.rect("shut", spans=view.only(lambda state: state.masks_rows)))
        stairs = [matrix.cell(q, q).at(1, side) for q in every for side in (0, 1)]
        future = line(*stairs, matrix.cell(0, count - 1).at(1, 0)) + "z"
        return [*nodes, path(future, "shut", view.only(lambda state: state.is_causal))]

    def _figures(self, b: int, matrix: Matrix, state: State) -> Node:
        """Each cell's number where there is room, and each row's mark."""
        count, real = matrix.size[0], self.tokens.window.length(b)
        rows = range(real if state.way == "alone" else count)
        values, nodes = self._in_view(self._look(state)[0], b).tolist(), []
        if matrix.pitch >= LEAST_FOR_NUMBERS and count <= MOST_WITH_NUMBERS:
            for q, k in ((q, k) for q in rows for k in rows):
                text = _written(values[q][k]) if state.shows == "weights" else number(values[q][k])
                is_future, is_hidden = (
                    state.is_causal and k > q,
                    state.shows == "infinity" and k >= real,
                )
                if state.shows != "weights" and (is_future or is_hidden):
                    text = "−∞"
                style = {"NaN": " bad", "−∞": " spelled"}.get(text, " muted" * (q >= real))
                if text_width(text, SMALL_FONT) <= matrix.pitch:
                    nodes.append(matrix.cell(q, k).label(text, f"small{style}"))
        elif state.shows != "weights":
            if state.shows == "infinity" and real < count:
                nodes.append(matrix.cells(range(count), range(real, count)).label("−∞", "spelled"))
            elif state.is_causal:
                nodes.append(matrix.cell(count // 5, count - 1 - count // 5).label("−∞", "middle"))
        if state.shows == "weights":
            nodes += filter(None, (self._mark(b, q, matrix.in_margin(q), state) for q in rows))
        return group(nodes)

    def _mark(self, b: int, q: int, box: Box, state: State) -> Node | None:
        t = self.tokens.window.steps[q]
        if (
            state.way in ("flipped", "empty")
            and self.result.parts[state.part()][b, t].isnan().any()
        ):
            return box.label("NaN", "small bad")
        if self.tokens.is_real(b, t):
            is_wrong = self._wrong[state.part()][b][t]
            return box.label("✗" if is_wrong else "✓", "verdict" + " bad" * is_wrong)
        is_zero = state.way == "fused" and not self.result.parts["fused"][b, t].any()
        return box.label("0", "reading middle") if is_zero else None

    def shares(self, b: int, view: View[State]) -> Panel | None:
        """The last token's row of weights as one bar, which the softmax always fills."""
        window, screen = self.tokens.window, view.screen
        if not window.length(b):
            return None
        width = (
            BESIDE if self.sequences.waiting and not screen.is_narrow else self._width(screen) - 20
        )
        q = window.length(b) - 1
        token = shortened(self.tokens.text(b, window.steps[q]) or f"t={window.steps[q]}", 13, 140)
        nodes = [label(0, 12, msg("What “{token}” reads", token=token), "tick start")]
        bars: list[tuple[str, Message]] = [("", msg("batch")), ("alone", msg("alone"))]
        for n, (way, name) in enumerate(bars):
            box = Box(BAR_NAME, HEADING + n * (BAR + 4), width - BAR_NAME, BAR)

            def look(state: State, way: str = way) -> str | None:
                return f"{state.part(way)} weights" if way or state.shows == "weights" else None

            nodes += [
                label(BAR_NAME - 5, box.y + 15, name, "tick end"),
                box.rect("slot"),
                view.showing(look, partial(self._bar, b, q, box)),
            ]
        drawn = Node("g", {"color": colour(b)}, nodes)
        return picture(f"shares {b}", Block(drawn, width, HEADING + 2 * BAR + 8))

    def _bar(self, b: int, q: int, box: Box, name: str) -> Node:
        """Of the whole row, also outside the window. All the padding's shares are one piece."""
        tokens, real = self.tokens, self.tokens.batch.lengths[b]
        weights = self.result.parts[name][b, tokens.window.steps[q]].nan_to_num().tolist()
        edges = list(accumulate([*weights[:real], sum(weights[real:])], initial=0.0))
        texts = [*(tokens.text(b, t) for t in range(real)), tokens.pad_text]
        nodes = []
        for n, text in enumerate(texts):
            piece = box.part((edges[n], edges[n + 1]))
            if piece.width:
                nodes.append(kind("bar", piece.rect("bar padding" if n == real else "bar")))
            if text_width(text, SMALL_FONT) + 3 <= piece.width:
                nodes.append(piece.label(text, "small"))
        return group(nodes)

    def thumbnails(self, view: View[State]) -> Panel:
        box, blocks = Box(0, HEADING, THUMBNAIL, THUMBNAIL), []
        for b in self.sequences.waiting:

            def verdict(is_wrong: bool) -> Node:
                return label(
                    THUMBNAIL - 6, 12, "✗" if is_wrong else "✓", "verdict" + " bad" * is_wrong
                )

            nodes = [
                box.rect("box plain", 3),
                view.showing(self._look, partial(self._shades, b, box.grown(-2))),
                label(0, 12, f"b={b}", "reading"),
                view.showing(partial(self._is_wrong, b), verdict),
            ]
            blocks.append(opens(group(nodes), b))
        across = (view.screen.width if view.screen.is_narrow else BESIDE) // (THUMBNAIL + 8)
        pitch = (THUMBNAIL + 8, THUMBNAIL + HEADING + 6)
        for n, block in enumerate(blocks):
            block.attributes["transform"] = (
                f"translate({n % across * pitch[0]} {n // across * pitch[1]})"
            )
        size = (min(len(blocks), across) * pitch[0], math.ceil(len(blocks) / across) * pitch[1])
        return picture("thumbnails", Block(group(blocks), *size))
