"""Puts the lanes, the crossings, the results and `batch_sizes` together as one panel."""

from collections.abc import Sequence
from itertools import product

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene
from seqviz.draw.shapes import colour, picture, ticks
from seqviz.draw.svg import Node, Span, during, group, kind, label, path, rect, rounded, varying
from seqviz.draw.touch import new_row_place, touchable_rows
from seqviz.draw.window import Window
from seqviz.figures.tokens import Tokens, most_tokens
from seqviz.figures.unrolled import results
from seqviz.figures.unrolled.geometry import BARS, HEADER, Geometry
from seqviz.figures.unrolled.lanes import Lanes, moved
from seqviz.figures.unrolled.moments import Moment, when
from seqviz.figures.unrolled.open_cell import open_cells
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.states import state_detail
from seqviz.messages import Message, msg

NETWORK = "network"
MOST_STACKED = 12  # rows whose bars are drawn one by one
_LEGENDS = {
    "digits": msg(
        "Each cell holds the state after the token below it: `h = 10·h + x`. Click one to look "
        "inside."
    ),
    "stripes": msg(
        "Stripes show what a state is made of: each input's share of its gradient. Hatching is "
        "padding. Click a cell to look inside."
    ),
    "long": msg(
        "These sequences are too long to work out what each state is made of. Click a cell to "
        "look inside."
    ),
    "backward": msg(
        "Wires are as thick as the gradient on them. A percentage is that token's share of its "
        "sequence's gradient."
    ),
}


def legend(moment: Moment) -> str:
    """The key of the detail that says how to read the picture."""
    if moment.is_grid:
        return ""
    if moment.reached is not None:
        return "backward"
    return "digits" if moment.run.is_digits else "stripes" if moment.run.shares else "long"


def add_network(
    scene: Scene,
    moments: Sequence[Moment],
    window: Window,
    *,
    name: str = NETWORK,
    unit: int | None = None,
) -> None:
    """`moments` has one entry for each step of `scene`. With `unit`, the learner can choose it."""
    runs = list(dict.fromkeys(moment.run for moment in moments))
    first = runs[0]
    digits = max((run.packing.batch.longest for run in runs if run.is_digits), default=0)
    shape = (window, first.rnn.num_layers, first.directions, max(50, 9 * digits + 16))
    scene.add(_panel(name, Lanes(Geometry(*shape), moments)))
    if first.rnn.num_layers == 1:  # a narrow result has its verdict where the next layer's would be
        scene.for_phone.append(
            lambda: _panel(name, Lanes(Geometry(*shape, is_narrow=True), moments))
        )

    scene.details |= _LEGENDS
    if not any(any(run.placement.starts) for run in runs):
        scene.details |= Tokens(runs[-1].packing.batch, window).addresses(runs[-1].packing)
    for run in runs:
        scene.details |= {run.key(place): state_detail(run, place) for place in run.states}
        for p, b in product(range(run.passes), window.rows):
            scene.details[results.result_key(run, p, b)] = results.result_detail(run, p, b)
    for rnn in dict.fromkeys(run.rnn for run in runs):
        own = [run for run in runs if run.rnn is rnn]
        scene.insets.append(open_cells(own, unit or 0, offers_units=unit is not None))


def _panel(name: str, lanes: Lanes) -> Panel:
    g, moments = lanes.geometry, lanes.moments
    steps = g.window.steps
    nodes = [results.headings(lanes)]
    nodes += [
        label(g.x(t), 14, tick, "tick") for t, tick in zip(steps, ticks("t", steps), strict=True)
    ]
    for b in g.window.rows:
        slot_in = {run: results.slot(run, g.window, b) for run in lanes.runs}
        slots = [slot_in[moment.run] for moment in moments]
        tops = (
            f"translate(0 {g.top(own, m.form):g})" for m, own in zip(moments, slots, strict=True)
        )
        lane = varying(group(lanes.draw(b), "lane"), "transform", tops)
        lane.attributes["data-row"] = b
        ends = [results.results(lanes, run, b) for run in lanes.runs]
        parts = [*results.entry(lanes, b, slots), *results.exits(lanes, b, slots), *ends, lane]
        nodes.append(Node("g", {"color": colour(b)}, parts))
    below = (f"translate(0 {g.bottom(moment.form):g})" for moment in moments)
    nodes.append(
        varying(
            group([*_sizes(lanes), new_row_place(max(8, g.entry - 18), 10)]), "transform", below
        )
    )
    height = g.bottom() + BARS
    if any(moment.form == "close" for moment in moments):
        data, bottom = _data(lanes)
        nodes, height = [*nodes, data], max(height, bottom)
    nodes.append(_spot(lanes))
    most = min(filter(None, (most_tokens(run.packing.batch) for run in lanes.runs)), default=None)
    rows = touchable_rows(group(nodes), g.window.lengths, (g.pitch, 0), most)
    return picture(name, rows, g.width, height)


def _spot(lanes: Lanes) -> Node:
    """A band over what the caption speaks of."""
    g = lanes.geometry

    def outline(moment: Moment) -> str:
        what, n = moment.spot or ("grid", 0)
        half = max(g.cell_width, g.token_width * g.zoom(moment.form)) / 2 + min(
            6, (g.pitch - g.cell_width) / 4
        )
        left, right = g.x(g.window.steps.start) - half, g.x(g.window.steps[-1]) + half
        top, bottom = float(HEADER), g.bottom(moment.form)
        if what == "column":
            left, right, top, bottom = g.x(n) - half, g.x(n) + half, 0, bottom + BARS
        elif what == "row" and n in g.window.rows:
            top = g.top(results.slot(moment.run, g.window, n)) - 5
            left, right, bottom = 0, g.width, top + g.lane - 2
        elif what == "sizes":
            left, top, bottom = 0, bottom, bottom + BARS
        elif what == "results":
            left, right, top = g.lane_end + 4, g.width + 2, 0
        wide, tall = right - left - 16, bottom - top - 16
        return (
            f"M{left + 8:g} {top:g}h{wide:g}q8 0 8 8v{tall:g}q0 8-8 8"
            f"h{-wide:g}q-8 0-8-8v{-tall:g}q0-8 8-8z"
        )

    node = path("", "spot", when(lanes.moments, "unseen", lambda moment: not moment.spot))
    return varying(node, "d", map(outline, lanes.moments))


def _until_counted(lanes: Lanes, t: int) -> tuple[Span, ...]:
    return when(lanes.moments, "unseen", lambda moment: moment.counted <= t)


def _sizes(lanes: Lanes) -> list[Node]:
    """Under each column, a bar for every row that is computed there."""
    g, nodes = lanes.geometry, []
    for is_packed, run in {run.is_packed: run for run in lanes.runs}.items():
        batch = run.packing.batch
        width, tall = min(g.cell_width, 44), min(9.0, 36 / batch.size)
        columns = []
        for t in g.window.steps:
            rows = run.packing.running(t) if is_packed else run.packing.order
            x, parts = g.x(t) - width / 2, []
            for n, b in enumerate(rows if batch.size <= MOST_STACKED else ()):
                look = "bar padding" if run.placement.is_padding(b, t) else "bar"
                bar = kind("bar", rect(x, 38 - (n + 1) * tall, width, max(tall - 2.5, 1), look))
                bar.attributes |= {"color": colour(b), "rx": 1.5}
                parts.append(bar)
            if not parts:
                parts = [
                    kind("bar", rect(x, 36 - len(rows) * tall, width, len(rows) * tall, "bar"))
                ]
            parts.append(label(g.x(t), 53, str(len(rows)), "spelled"))
            columns.append(group(parts, "size", _until_counted(lanes, t)))
        name: str | Message = "batch_sizes" if is_packed else msg("rows read")
        named = when(lanes.moments, "unseen", lambda m: not m.counted)
        if g.is_narrow:
            columns.append(
                label(g.x(g.window.steps[-1]) + width / 2 + 8, 52, name, "reading", named)
            )
        else:
            columns.append(
                label(g.x(g.window.steps.start) - width / 2 - 16, 52, name, "name", named)
            )
        spans = during("gone", (moment.run.is_packed != is_packed for moment in lanes.moments))
        nodes.append(group(columns, spans=spans))
    return nodes


def _data(lanes: Lanes) -> tuple[Node, float]:
    """`packed.data` under the grid, and where it ends. Each token flies there from its column."""
    g, moments = lanes.geometry, lanes.moments
    run: Run = next(moment.run for moment in moments if moment.form == "close")
    top = g.bottom("close") + BARS + 30
    nodes = [label(0, top - 8, "data", "reading")]
    x, y = 0.0, top
    for t in g.window.steps:
        waiting = [moment.counted <= t or not moment.is_grid for moment in moments]
        unseen = _until_counted(lanes, t)
        for b in (b for b in run.packing.running(t) if b in g.window.rows):
            if x + g.token_width > g.width:
                x, y = 0, y + g.token_height + 20
            middle = x + g.token_width / 2
            home = g.top(results.slot(run, g.window, b), "close") + g.token_top
            places = (moved(g.x(t), home, g.zoom("close")), moved(middle, y, 1))
            nodes.append(
                rounded(middle, y + g.token_height / 2, g.token_width, g.token_height, "slot", 4)
            )
            chip = group(lanes.faces(b, t), spans=unseen)
            nodes.append(varying(chip, "transform", (places[not each] for each in waiting)))
            index = str(run.packing.index(b, t))
            nodes.append(label(middle, y + g.token_height + 13, index, "tick"))
            x += g.token_width + 3
        x += 10
    return group(
        nodes, "data", when(moments, "gone", lambda m: m.form != "close")
    ), y + g.token_height + 16
