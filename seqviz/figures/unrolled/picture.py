"""Puts the lanes, the results and `batch_sizes` on one grid, with `data` beneath it."""

from functools import partial
from itertools import product

from seqviz.draw.fitting import FOOT, Spacing, Track
from seqviz.draw.grid import TOKENS, Grid, Region
from seqviz.draw.layout import Panel
from seqviz.draw.marks import Box, Mark
from seqviz.draw.shapes import colour, panel, picture
from seqviz.draw.svg import Node, group, kind, text_width
from seqviz.draw.table import flat
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import Window
from seqviz.figures.tokens import Tokens
from seqviz.figures.unrolled import results
from seqviz.figures.unrolled.contents import state_detail
from seqviz.figures.unrolled.lanes import Lanes, pass_track
from seqviz.figures.unrolled.open_cell import open_cells
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.state import State
from seqviz.messages import msg
from seqviz.networks import reviewer

NETWORK, DATA = "network", "data"
MOST_STACKED = 12  # rows whose bars are drawn one by one
BARS_WIDTH = 36
_LEGENDS = {
    "digits": msg(
        "Each cell holds the state after its token: `h = 10·h + x`. Click one to look inside."
    ),
    "opinions": msg(
        "Each cell says how positive the text is so far; click one to look inside. ✗ marks a state "
        "that padding has changed."
    ),
    "opinions and stripes": msg(
        "Each cell says how positive the text is so far, and its stripe what the state is made of. "
        "✗ marks a state that padding has changed. Click a cell to look inside."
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


def legend(state: State) -> str:
    """The key of the detail that says how to read the picture."""
    if state.is_grid:
        return ""
    if state.reached is not None:
        return "backward"
    if state.run.head:
        return "opinions and stripes" if state.run.shares else "opinions"
    return "digits" if state.run.is_digits else "stripes" if state.run.shares else "long"


def draw_network(timeline: Timeline[State], window: Window, unit: int | None = None) -> None:
    """With `unit`, the learner can choose which unit an open cell shows."""
    timeline.draw(partial(_network, window), lambda s: (s.run, s.is_grid, s.reached is None))
    timeline.draw(partial(_data, window), lambda s: s.run if s.is_grid and s.is_sorted else None)

    scene, runs = timeline.scene, list(dict.fromkeys(s.run for s in timeline.states.values()))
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


def _tracks(run: Run) -> list[Track]:
    """The top layer is uppermost, and each layer's two directions are close together."""
    tracks = []
    for layer in reversed(range(run.rnn.num_layers)):
        for direction in range(run.directions):
            gap = (6, 12) if direction == run.directions - 1 else (2, 2)
            height = (22, 36) if run.passes == 1 else (17, 28)
            p = layer * run.directions + direction
            tracks.append(Track(pass_track(p), height, gap, f"h_n[{p}]" * (run.passes > 1)))
    return [*tracks, Track(TOKENS, (19, 26))]


def _network(window: Window, view: View[State]) -> Panel:
    state, run = view.state, view.state.run
    tokens = Tokens(run.packing.batch, window, reviewer.knows if run.head else None)
    has_data = state.is_grid and state.is_sorted
    grid = Grid(
        view,
        window.rows,
        window.steps,
        [Track(TOKENS, (22, 34))] if state.is_grid else _tracks(run),
        before=results.BEFORE,
        after=results.AFTER,
        spacing=Spacing(
            lane_gap=(3, 5) if state.is_grid else (5, 14),
            foot=(32, 46),
            widest_step=100 if state.is_grid else 124,
            height=190 if has_data else view.screen.height - 14,
        ),
        order=lambda own: tokens.in_view(run.packing.order if own.is_sorted else None),
        flips=True,
    )
    grid.number_steps()
    grid.name_lanes(TOKENS)
    grid.editable(window.lengths)
    grid.band(partial(_region, window))
    lanes = Lanes(view, grid, tokens)
    for b in window.rows:
        lanes.add_tokens(b)
        if not state.is_grid:
            lanes.add_network(b)
    if not state.is_grid:
        results.add_results(view, grid)
    if any(own.counted for own in view.states.values()):
        name = "batch_sizes" if run.is_packed else msg("rows read")
        grid.name_totals(name, view.when("unseen", lambda own: not own.counted))
        for t in window.steps:
            grid.total(t, _size(view, t))
    return picture(NETWORK, grid.block())


def _region(window: Window, state: State) -> Region | None:
    if not state.spot:
        return None
    what, n = state.spot
    regions: dict[str, Region] = {
        "row": ([n], None),
        "column": (None, [n]),
        "grid": (window.rows, window.steps),
        "sizes": ([FOOT], None),
        "results": (None, results.AFTER),
    }
    return regions[what] if what != "row" or n in window.rows else None


def _size(view: View[State], t: int) -> Mark:
    """A bar for every row that is computed at step `t`, and their number."""
    run = view.state.run
    size, rows = (
        run.packing.batch.size,
        run.packing.running(t) if run.is_packed else run.packing.order,
    )
    count = str(len(rows))

    def draw(box: Box) -> Node:
        if box.is_down:
            return group([box.label(count, "reading middle")], "size", unseen)
        share, stack = min(1, BARS_WIDTH / box.length), 1 - 16 / box.height
        along, each = (0.5 - share / 2, 0.5 + share / 2), stack / max(size, 4)
        bars = []
        for n, b in enumerate(rows if size <= MOST_STACKED else ()):
            look = "bar padding" if run.placement.is_padding(b, t) else "bar"
            bars.append(box.part(along, (stack - (n + 0.75) * each, stack - n * each)).rect(look))
            bars[-1].attributes["color"] = colour(b)
        bars = bars or [box.part(along, (stack - len(rows) * each, stack)).rect("bar")]
        number = box.part((0, 1), (stack, 1)).label(count, "reading middle")
        return group([*(kind("bar", bar) for bar in bars), number], "size", unseen)

    unseen = view.when("unseen", lambda state: state.counted <= t)
    return Mark(draw, room=text_width(count, 13) + 2)


def _data(window: Window, view: View[State]) -> Panel:
    """Each token flies there from its column."""
    packing = view.state.run.packing
    tokens = Tokens(packing.batch, window)
    filled = {t: view.once(lambda state, t=t: state.counted > t) for t in window.steps}  # type: ignore[misc]
    runs = tokens.runs(
        packing, lambda b, t: tokens.cell(b, t, filled[t], NETWORK), filled.__getitem__
    )
    return panel(view.screen, DATA, "data", "", flat(view.screen, runs))
