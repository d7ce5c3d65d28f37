"""A recurrent network reads packed data: the slice, the running rows, their gates and states."""

from collections.abc import Mapping
from dataclasses import dataclass

from torch import Tensor

from seqviz.core.recurrence import Pass
from seqviz.draw.layout import Block
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import TICK_HEIGHT, Cell, Size, draw_cell, number, panel, shape, ticks
from seqviz.draw.svg import END, Node, group, label, lit, only
from seqviz.draw.window import Window, overview
from seqviz.lessons.common.tokens import Spans, Tokens, key, pass_name, quoted, rows_named
from seqviz.lessons.lstm.equations import compact, equations
from seqviz.lessons.lstm.run import TracedBatch
from seqviz.messages import Message, joined, msg, msg_n, verbatim

MOST_UNITS = 8
BOARD_WIDTH = 810
GATE_NAMES = {
    "i": msg("i: input"),
    "f": msg("f: forget"),
    "g": msg("g: candidate"),
    "o": msg("o: output"),
    "c": msg("c: cell state"),
    "r": msg("r: reset"),
    "z": msg("z: update"),
    "n": msg("n: candidate"),
    "h": msg("h: hidden state"),
}


def title(name: str) -> Message:
    return msg("{name}: one slice of packed data at a time", name=name)


def copies(traced: TracedBatch) -> int:
    per_pass = 2 + len(traced.passes[0].steps[0]) * min(traced.rnn.hidden_size, MOST_UNITS)
    # Each cell's equations travel with it, which doubles its weight.
    return 2 * len(traced.passes) * per_pass


@dataclass(frozen=True)
class _Turn:
    """One row of the board over a stretch of steps."""

    done: Pass
    b: int
    t: int | None  # the token being read; None while the row holds a state
    state: str  # "running", "waiting" or "frozen"
    spans: Spans


def recurrent_scene(traced: TracedBatch, window: Window, code: Mapping[str, str]) -> Scene:
    packing, rnn = traced.packing, traced.rnn
    tokens = Tokens(packing.batch, window)
    units = min(rnn.hidden_size, MOST_UNITS)
    scene = Scene(title(traced.name), code, details=tokens.addresses(packing), opens_on=1)
    scene.detail_lines = 1 + (len(traced.passes[0].steps[0]) + 1) // 2
    rows = tokens.in_view(packing.order)

    scene.add_step(Step("start", msg("Start"), _start_caption(traced), "pack"))
    turns = [_Turn(traced.passes[0], b, None, "waiting", only(0, 1)) for b in rows]
    reads: dict[int, Spans] = dict.fromkeys(window.steps, ())
    for done in traced.passes:
        times = list(reversed(window.steps) if done.direction else window.steps)
        first = len(scene.steps)
        for t in times:
            reading = [b for b in rows if tokens.is_real(b, t)]
            at = scene.add_step(_step(traced, done, t, reading))
            reads[t] += lit(at)
            turns += [_Turn(done, b, t, "running", only(at, at + 1)) for b in reading]
        for b in rows:
            if idle := [first + n for n, t in enumerate(times) if not tokens.is_real(b, t)]:
                state = "waiting" if done.direction else "frozen"
                turns.append(_Turn(done, b, None, state, only(idle[0], idle[-1] + 1)))
    caption = msg(
        "The frozen states are `h_n`, {shape}; torch puts its rows back in the original order.",
        shape=shape(["layers × directions", "B", "H"], traced.trace.h_n.shape),
    )
    last = scene.add_step(Step("h_n", verbatim("h_n"), caption, "run"))
    turns += [_Turn(traced.passes[-1], b, None, "frozen", only(last, END)) for b in rows]

    for turn in turns:
        for unit in range(units if turn.t is not None else 0):
            scene.details[_detail_key(turn, unit)] = _worked_out(traced, turn, unit)

    strip = tokens.strip(packing, lambda b, t: tokens.cell(b, t, reads[t]), lambda t: ())
    data_shape = shape("NE", (packing.offsets[-1], rnn.input_size))
    board = [_row_heads(tokens, rows, turns)]
    board += [_gate(traced, tokens, rows, turns, name) for name in traced.passes[0].steps[0]]
    note = msg("rows in sorted order, one cell per unit")
    if units < rnn.hidden_size:
        note = msg("rows in sorted order; the first {n} of {h} units", n=units, h=rnn.hidden_size)
    scene.add(overview(window))
    scene.add(panel("data", "packed.data", data_shape, strip))
    scene.add(panel("board", traced.name, note, board))
    return scene


def _start_caption(traced: TracedBatch) -> Message:
    if traced.has_h0:
        return msg(
            "Each row starts from its own `h0`: pass it in the original order, and torch sorts "
            "it along with the rows."
        )
    return msg(
        "Each of the {count} packed tokens is a vector of size {width}, and every state starts "
        "at zero.",
        count=traced.packing.offsets[-1],
        width=traced.rnn.input_size,
    )


def _step(traced: TracedBatch, done: Pass, t: int, reading: list[int]) -> Step:
    packing = traced.packing
    lengths, running = packing.batch.lengths, packing.batch_sizes[t]
    rows = f"[{packing.offsets[t]}:{packing.offsets[t + 1]}]"
    source = verbatim(f"data{rows}", code=True)
    if done.layer:
        source = msg("slice `{rows}` of layer {below}'s output", rows=rows, below=done.layer - 1)
    reads = msg_n(
        "{n} row reads {source} at t = {t}",
        "{n} rows read {source} at t = {t}",
        running,
        t=t,
        source=source,
    )
    if done.direction and (joining := [b for b, n in enumerate(lengths) if n == t + 1]):
        caption = msg(
            "{reads}: the reverse pass takes up b = {rows} here, each at its own last token, so "
            "the batch grows.",
            reads=reads,
            rows=rows_named(joining),
        )
    elif not done.direction and (finished := [b for b, n in enumerate(lengths) if n <= t]):
        caption = msg(
            "{reads}; the state stays frozen for b = {rows}, with no token left.",
            reads=reads,
            rows=rows_named(finished),
        )
    else:
        caption = msg("{reads}, and the gates give each a new state.", reads=reads)
    alone = len(traced.passes) == 1
    name = f"l{done.layer}{'r' if done.direction else 'f'}.{t}"
    detail = _detail_key(_Turn(done, reading[0], t, "running", ()), 0) if reading else ""
    return Step(
        name,
        msg("Time steps") if alone else pass_name(done.layer, done.direction),
        caption,
        "run",
        question=msg("Which rows run at t = {t}?", t=t),
        detail=detail,
    )


def _detail_key(turn: _Turn, unit: int) -> str:
    return f"{turn.done.layer}{turn.done.direction} {turn.b},{turn.t} {unit}"


def _worked_out(traced: TracedBatch, turn: _Turn, unit: int) -> Message:
    assert turn.t is not None
    heading = msg(
        "{token}, b = {b}, unit {unit} (point at any gate for its numbers):",
        token=quoted(traced.packing.batch, turn.b, turn.t),
        b=turn.b,
        unit=unit,
    )
    lines = compact(equations(traced, turn.done, turn.b, turn.t, unit))
    return joined([heading, verbatim(lines, code=True)], "\n")


def _row_heads(tokens: Tokens, rows: list[int], turns: list[_Turn]) -> Block:
    size = Size(max(tokens.size.width, 56), tokens.size.height + 4)
    left = 34
    words = {"frozen": msg("frozen"), "waiting": msg("waiting")}
    nodes = [label(left + size.width / 2, 11, msg("reads"), "tick")]
    for row, name in enumerate(ticks("b", rows)):
        nodes.append(label(left - 6, TICK_HEIGHT + (row + 0.5) * size.height + 3, name, "tick end"))
    for turn in turns:
        y = TICK_HEIGHT + rows.index(turn.b) * size.height
        if turn.t is None:
            middle = (left + size.width / 2, y + size.height / 2 + 3)
            nodes.append(label(*middle, words[turn.state], "tick", turn.spans))
        else:
            nodes.append(draw_cell(tokens.cell(turn.b, turn.t, turn.spans, "data"), left, y, size))
    return Block(group(nodes), left + size.width, TICK_HEIGHT + len(rows) * size.height)


def _held(traced: TracedBatch, turn: _Turn, name: str) -> Tensor | None:
    if turn.t is not None:
        return turn.done.steps[turn.t][name][traced.packing.rank[turn.b]]
    states = turn.done.final if turn.state == "frozen" else turn.done.initial
    return states[name][traced.packing.rank[turn.b]] if name in states else None


def _gate(
    traced: TracedBatch, tokens: Tokens, rows: list[int], turns: list[_Turn], name: str
) -> Block:
    values = traced.passes[0].steps[0]
    units = min(values[name].shape[1], MOST_UNITS)
    # Where six gates with their numbers do not fit on one line, they take two.
    width = BOARD_WIDTH // (len(values) * min(traced.rnn.hidden_size, MOST_UNITS))
    size = Size(min(56, width) if width >= 40 else 40, tokens.size.height + 4)
    block_width = max(units * size.width, 92)
    nodes: list[Node] = [label(0, 11, GATE_NAMES[name], "tick start")]
    for turn in turns:
        held = _held(traced, turn, name)
        if held is None:
            continue
        y = TICK_HEIGHT + rows.index(turn.b) * size.height
        cells = []
        for unit, value in enumerate(held[:units].tolist()):
            if turn.t is None:
                cell = Cell(number(value), style="frozen", heat=value)
            else:
                own = _detail_key(turn, unit)
                cell = Cell(number(value), key=key(turn.b, turn.t), heat=value, detail=own)
            cells.append(draw_cell(cell, unit * size.width, y, size))
        nodes.append(group(cells, spans=turn.spans))
    return Block(group(nodes), block_width - 3, TICK_HEIGHT + len(rows) * size.height)
