"""One lane a prompt: what the last column reads, each position, and the new tokens beside alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from seqviz.draw.layout import Panel
from seqviz.draw.shapes import GAP, Cell, Size, colour, draw_cell, picture
from seqviz.draw.svg import Node, Span, during, group, label, rounded, varying
from seqviz.draw.touch import new_row_place, touchable_rows, touchable_token
from seqviz.draw.window import choose_window
from seqviz.figures.arcs import arc, read_by
from seqviz.figures.language_model import MOST_TOKENS, TOLERANCE
from seqviz.figures.tokens import Tokens
from seqviz.lessons.generate.run import NEW_TOKENS, WORDS, Decoding, Generation
from seqviz.messages import msg

PANEL = "lanes"
HEADER, ARCS, TOKEN, LANE = 16, 36, 26, 112

Moment = tuple[str, int]  # a way, and how many new tokens it has made


@dataclass(frozen=True)
class Picture:
    result: Generation
    moments: Sequence[Moment]
    is_narrow: bool = False

    @property
    def longest(self) -> int:
        return self.result.batch.longest

    @property
    def left(self) -> int:
        return 14 if self.is_narrow else 84

    @cached_property
    def pitch(self) -> int:
        room = 340 if self.is_narrow else 760
        return max(46, min(104, room // (self.longest + NEW_TOKENS)))

    def x(self, column: float) -> float:
        return self.left + (column + 0.5) * self.pitch

    def cell(self, cell: Cell, x: float, y: float, height: float = TOKEN) -> Node:
        width = self.pitch - (3 if self.pitch < 70 else 10)
        return draw_cell(cell, x - width / 2, y, Size(width + GAP, height + GAP))

    def panel(self) -> Panel:
        batch = self.result.batch
        tokens = Tokens(batch, choose_window(batch.lengths, 1))
        right = self.left + (self.longest + NEW_TOKENS) * self.pitch
        nodes = [
            label(
                (self.left + self.x(self.longest) - self.pitch / 2) / 2, 12, msg("prompt"), "tick"
            ),
            label(self.x(self.longest + NEW_TOKENS // 2), 12, msg("generated"), "tick"),
        ]
        for b in range(batch.size):
            parts = [
                label(self.left - 4, ARCS + 18, str(b) if self.is_narrow else f"b={b}", "name")
            ]
            if not self.is_narrow:
                parts.append(label(self.left - 4, ARCS + TOKEN + 15, msg("position"), "tick end"))
            parts += [self._way(name, way, b, right) for name, way in self.result.ways.items()]
            parts += [self._token(tokens, b, t) for t in range(self.longest)]
            lane: dict[str, object] = {
                "color": colour(b),
                "transform": f"translate(0 {HEADER + b * LANE})",
            }
            nodes.append(Node("g", lane, parts))
        height = HEADER + batch.size * LANE
        nodes.append(new_row_place(max(8, self.left - 18), height - 12))
        rows = touchable_rows(group(nodes), batch.lengths, (self.pitch, 0), MOST_TOKENS)
        return picture(PANEL, rows, right + (0 if self.is_narrow else 140), height)

    def _token(self, tokens: Tokens, b: int, t: int) -> Node:
        node = group([self.cell(tokens.cell(b, t), 0, 0)])
        columns = (self.result.ways[name].placement.column(b, t) for name, _ in self.moments)
        varying(node, "transform", (f"translate({self.x(column):g} {ARCS})" for column in columns))
        return touchable_token(node, b, t) if tokens.is_real(b, t) else node

    def _made(self, count: int, *, exactly: bool = False) -> tuple[Span, ...]:
        if exactly:
            return during("gone", (made != count for _, made in self.moments))
        return during("future", (made < count for _, made in self.moments))

    def _way(self, name: str, way: Decoding, b: int, right: float) -> Node:
        nodes, below = [], ARCS + TOKEN + 15
        real = 0  # the position that this token has when its prompt is alone
        for column, position in enumerate(way.position_ids[b].tolist()):
            is_pad = column < self.longest and way.placement.is_padding(b, column)
            is_off = not is_pad and position != real and name != "rotary"
            look = "tick" if is_pad else "reading middle"
            spans = self._made(column - self.longest + 1) if column >= self.longest else ()
            if is_off:  # marked only once the model has run, because a question comes first
                spans += during("bad", (made > 0 for _, made in self.moments))
            nodes.append(label(self.x(column), below, str(position), look, spans))
            real += not is_pad
        nodes.append(
            label(
                self.x(self.longest) - self.pitch / 2 - 2,
                below + 21,
                msg("alone"),
                "tick end",
                self._made(1),
            )
        )

        for n, gap in enumerate(way.gaps[b]):
            last, made = self.longest + n - 1, self._made(n + 1)
            word, alone = (WORDS[int(each[b, n].argmax())] for each in (way.logits, way.alone))
            key, is_wrong = f"{name} {b} {n}", gap > TOLERANCE
            nodes.append(
                self.cell(
                    Cell(word, b, "wrong" * (word != alone), key, made), self.x(last + 1), ARCS
                )
            )
            nodes.append(
                self.cell(Cell(alone, None, "plain", key, made), self.x(last + 1), below + 6, 21)
            )

            is_filler = n == 0 and way.placement.is_padding(b, last)
            weights = read_by(way.looked_at[n][b].tolist())
            now = [
                arc(self.x(last), self.x(column), ARCS - 1, ARCS - 6, w, "astray" * is_filler)
                for column, w in weights
            ]
            frame = rounded(self.x(last), ARCS + TOKEN / 2, self.pitch, TOKEN + 6, "frame focus", 7)
            style = "reading" + " bad" * is_wrong
            if self.is_narrow:
                x, mark = self.x(self.longest - 0.5) - 42, f"✗ {gap:.2f}" if is_wrong else "✓"
                now.append(label(x, below + 21, mark, f"{style} end"))
            else:
                said = (
                    msg("✗ logits off by {gap:.2f}", gap=gap)
                    if is_wrong
                    else msg("✓ same as alone")
                )
                now.append(label(right + 8, ARCS + 18, said, style))
            nodes.append(group([*now, frame], spans=self._made(n + 1, exactly=True)))
        return group(nodes, "run", during("gone", (own != name for own, _ in self.moments)))
