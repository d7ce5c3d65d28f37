"""Layers from top to bottom, samples' positions across, and red where one differs from alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from seqviz.draw.fitting import Spacing, Track
from seqviz.draw.grid import TOKENS, Grid
from seqviz.draw.heat_map import cell_box, square, squares
from seqviz.draw.layout import Panel
from seqviz.draw.marks import Box, Mark, cell_mark, text_mark
from seqviz.draw.shapes import colour, picture
from seqviz.draw.svg import Node, Spans, group, label, path
from seqviz.draw.timeline import View
from seqviz.figures.tokens import Tokens
from seqviz.lessons.audit.run import Compared
from seqviz.messages import msg
from seqviz.tools.audit.report import amount

LINE, LETTER = 15, 7.3  # of code
SHADES = 4
MOST_SQUARES = 16  # past this, one square stands for several positions
VERDICT = "verdict"


@dataclass(frozen=True)
class State:
    version: int  # of the model
    layer: int  # the last one that is shown


@dataclass(frozen=True)
class Row:
    """One layer of one version of the model."""

    text: str
    compared: Compared
    is_fixed: bool = False
    is_from_padding: bool = True  # its leak, if it has one


def _shade(error: float, worst: float) -> int:
    if 0 < error < math.inf:
        return min(SHADES, 1 + int(SHADES * error / worst))
    return SHADES * (error > 0)


def words_panel(versions: Sequence[Sequence[Row]], tokens: Tokens, view: View[State]) -> Panel:
    """The input, with the harm that the last layer in sight has done at each token."""
    window = tokens.window
    spacing = Spacing(widest_step=70, height=0 if len(window.rows) > 3 else 100)
    grid = Grid(view, window.rows, window.steps, spacing=spacing)
    grid.name_lanes()
    grid.editable(window.lengths)

    def is_harmed(b: int, t: int, state: State) -> bool:
        compared = versions[state.version][state.layer].compared
        return bool(compared.errors[b][0 if compared.is_pooled else t])

    def draw(b: int, t: int, box: Box) -> Node:
        node = cell_mark(tokens.typed(tokens.cell(b, t), b, t)).draw(box)
        if tokens.is_real(b, t):
            node.children.append(box.rect("harm shade1", 4, view.only(partial(is_harmed, b, t))))
        return node

    for b in window.rows:
        for t in window.steps:
            grid.put(b, t, cell_mark(tokens.cell(b, t))._replace(draw=partial(draw, b, t)))
    return picture("words", grid.block())


def layers_panel(
    versions: Sequence[Sequence[Row]], samples: Sequence[int], pads_left: bool, view: View[State]
) -> Panel:
    """A view is one version of the model. On a phone, each layer's code is above its samples."""
    rows, is_narrow = versions[view.state.version], view.screen.is_narrow
    longest = max(len(errors) for row in rows for errors in row.compared.errors.values())
    heights = [LINE * len(row.text.split("\n")) for row in rows]
    tracks = [Track(f"code {n}", (size, size), (3, 3)) for n, size in enumerate(heights)]
    tracks += [
        Track(f"row {n}", (max(size, 24), max(size + 4, 30))) for n, size in enumerate(heights)
    ]
    grid = Grid(
        view,
        range(len(rows)),
        samples,
        [*tracks, Track(TOKENS, (22, 22))],
        before=["code"],
        after=[VERDICT],
        time="across",
        spacing=Spacing((6, 10), step_gap=10, widest_step=190, height=230),
        lanes_are_sequences=False,
    )
    grid.band(lambda state: ([state.layer], None))
    for b in samples:
        grid.caption(b, f"b={b}", spills=True)
    for n, row in enumerate(rows):
        track = TOKENS if is_narrow else f"row {n}"
        shown = view.once(lambda state, n=n: state.layer >= n)  # type: ignore[misc]
        code = Mark(partial(_code, row), room=LETTER * max(map(len, row.text.split("\n"))))
        if is_narrow:
            grid.put(n, samples[0], code._replace(room=0), f"code {n}")
        else:
            grid.put(n, "code", code, track)
        for b in samples:
            real = len(rows[0].compared.errors[b]) if row.compared.is_pooled else None
            draw = partial(_positions, row, b, longest, real, pads_left)
            grid.put(n, b, Mark(partial(_during, shown, draw), room=34), track)
        worst, text = row.compared.worst, "✓"
        if worst:
            text = f"✗ {amount(worst)}"
        if worst and row.compared.leaks and not is_narrow:
            text = view.screen.say(msg("✗ {amount}, a leak", amount=amount(worst)))
        grid.put(n, VERDICT, text_mark(text, "verdict start" + " bad" * bool(worst), shown), track)
    return picture("layers", grid.block())


def _code(row: Row, box: Box) -> Node:
    lines = row.text.split("\n")
    look = "source narrow" + " bad" * bool(row.compared.leaks) + " mended" * row.is_fixed
    top = box.y + (box.height - LINE * len(lines)) / 2 + 11.5
    return group([label(box.x, top + n * LINE, text, look) for n, text in enumerate(lines)])


def _positions(
    row: Row, b: int, longest: int, real: int | None, pads_left: bool, slot: Box
) -> Node:
    """A square for each position. `real` is the sample's length, where the layer has pooled it."""
    errors, share = row.compared.errors[b], math.ceil(longest / MOST_SQUARES)
    shades = [
        _shade(max(errors[n : n + share]), row.compared.worst) for n in range(0, len(errors), share)
    ]
    total = math.ceil(longest / share)
    size = (1, 1 if row.compared.is_pooled else total)
    first = (size[1] - len(shades)) * pads_left
    box = Box(slot.x, slot.middle[1] - 8, slot.width, 20)
    outlines = {
        "hatched": "".join(square(0, n) for n in range(size[1]) if not 0 <= n - first < len(shades))
    }
    for n, shade in enumerate(shades):
        look = f"harm shade{shade}" if shade else "sound"
        outlines[look] = outlines.get(look, "") + square(0, first + n)
    padding = outlines.pop("hatched")
    nodes = [squares(box, size, [path(outline, look) for look, outline in outlines.items()])]
    if padding:
        ends = (0, first - 1) if pads_left else (len(shades), total - 1)
        nodes.append(
            cell_box(box, size, 0, ends[0])
            .to(cell_box(box, size, 0, ends[1]))
            .grown(-1)
            .rect("hatched slot")
        )
    tokens = (real or len(errors)) / longest
    if b in row.compared.leaks and row.is_from_padding and tokens < 1:
        nodes.append(
            _inflow(
                box, 1 - tokens if pads_left else tokens, -1 if pads_left else 1, real is not None
            )
        )
    return Node("g", {"color": colour(b), "data-sample": b}, nodes)


def _inflow(box: Box, edge: float, side: int, is_pooled: bool) -> Node:
    """From the padding that the layer was given, into the sample's nearest position."""
    x, y = box.at(edge, 0)
    start, end = x + side * 6, x - side * 5
    outline = (
        f"M{start:.1f} {y + 5:g}C{start:.1f} {y - 9:g} {end:.1f} {y - 9:g} {end:.1f} {y + 3:g}"
    )
    if is_pooled:
        outline, end = f"M{start:.1f} {y - 9:g}V{y + 3:g}", start
    return path(f"{outline}M{end - 3:.1f} {y - 1:g}l3 5l3 -5", "inflow")


def _during(spans: Spans, draw: Callable[[Box], Node], box: Box) -> Node:
    return group([draw(box)], spans=spans)
