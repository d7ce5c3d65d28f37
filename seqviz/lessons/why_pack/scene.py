"""One sequence's state, step by step, when it runs alone, padded and packed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from seqviz.draw.layout import Block
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import (
    TICK_HEIGHT,
    Cell,
    Size,
    Totals,
    colour,
    draw_cell,
    number,
    panel,
    ticks,
)
from seqviz.draw.svg import Node, appears, group, label, lit, path, since
from seqviz.draw.window import Window, overview
from seqviz.lessons.common.tokens import Tokens, key, quoted
from seqviz.lessons.why_pack.run import Drift
from seqviz.messages import Message, msg

CELLS_PER_TOKEN = 4
TITLE = msg("Why pack? Padding changes the answer")
NOISE = 1e-5
LEFT, PLOT_HEIGHT = 58, 150


@dataclass(frozen=True)
class _Track:
    """One unit of one sequence in one direction, by step of the padded grid."""

    direction: int
    unit: int
    times: list[int]  # in view, in the order they are run
    padded: dict[int, float]
    alone: dict[int, float]  # past its last token a sequence keeps its state
    packed: dict[int, float]
    real: range


def _track(result: Drift, b: int, direction: int, window: Window) -> _Track:
    hidden, start = result.network.architecture.hidden, result.padding.start(b)
    real = range(start, start + result.packing.batch.lengths[b])
    half = slice(direction * hidden, (direction + 1) * hidden)
    padded, alone = result.padded.output[b][:, half], result.alone.output[b][:, half]
    end = 0 if direction else -1
    unit = int((padded[end] - alone[end]).abs().argmax())

    def by_step(values: list[float]) -> dict[int, float]:
        begun = (t for t in window.steps if (t < real.stop if direction else t >= real.start))
        return {t: values[min(max(t - start, 0), len(values) - 1)] for t in begun}

    return _Track(
        direction,
        unit,
        list(reversed(window.steps) if direction else window.steps),
        {t: float(padded[t, unit]) for t in window.steps},
        by_step(alone[:, unit].tolist()),
        by_step(result.packed.output[b][:, half][:, unit].tolist()),
        real,
    )


def _caption(result: Drift, b: int, track: _Track, t: int) -> Message:
    padded = number(track.padded[t])
    if t not in track.alone:
        return msg(
            "At t = {t} the padded run reads padding before any real token, and its state moves "
            "to {padded}; the other two runs have not begun.",
            t=t,
            padded=padded,
        )
    alone = number(track.alone[t])
    if t not in track.real:
        return msg(
            "At t = {t} the padded run reads padding as if it were a token, and drifts to "
            "{padded}; the packed run has stopped at {alone}, like the run alone.",
            t=t,
            padded=padded,
            alone=alone,
        )
    token = quoted(result.packing.batch, b, t - track.real.start)
    gap = abs(track.padded[t] - track.alone[t])
    if gap < NOISE:
        return msg("All three runs read {token} and reach {alone}.", token=token, alone=alone)
    return msg(
        "{token} is a real token, but padding has already reached the padded run's state: it is "
        "{gap:.2g} away from the other two, which are at {alone}.",
        token=token,
        gap=gap,
        alone=alone,
    )


def _verdict(result: Drift) -> Message:
    padded, packed = result.errors(result.padded), result.errors(result.packed)
    wrong = sum(error > NOISE for error in padded)
    if not result.padding.pad_cells:
        return msg("This batch has no padding, so the three runs agree.")
    if result.gather and not wrong:
        return msg(
            "Taking the output at each last real token is right here: it comes before any "
            "padding. Only the work on the padding is wasted."
        )
    return msg(
        "Padded, the last state is wrong for {wrong} of the {size} sequences, by up to "
        "{padded:.2g}; packed, the largest difference is {packed:.1g}.",
        wrong=wrong,
        size=len(padded),
        padded=max(padded),
        packed=max(packed),
    )


def drift_scene(result: Drift, b: int, window: Window, code: Mapping[str, str]) -> Scene:
    batch, architecture = result.packing.batch, result.network.architecture
    tokens = Tokens(batch, window, ("−0.00",))
    scene = Scene(TITLE, code)
    caption = msg(
        "The same weights run sequence {b} three ways: alone, padded to T = {longest}, and "
        "packed. Only the padded run reads any padding there is.",
        b=b,
        longest=batch.longest,
    )
    scene.add_step(Step("start", msg("Start"), caption, "alone", ("track0",)))
    scene.add(overview(window))
    for direction in range(architecture.directions):
        track = _track(result, b, direction, window)
        name, stage = ("reverse", msg("Reverse")) if direction else ("forward", msg("Forward"))
        at = {}
        for t in track.times:
            question = msg("What does each run do at t = {t}?", t=t)
            caption = _caption(result, b, track, t)
            close_up = (f"track{direction}",)
            at[t] = scene.add_step(
                Step(f"{name}.{t}", stage, caption, "padded", close_up, question)
            )
        note = msg("unit {unit}, the one that drifts most", unit=track.unit)
        title = msg("Reverse state") if direction else msg("State of sequence {b}", b=b)
        scene.add(panel(f"track{direction}", title, note, _plot(tokens, b, track, at)))
    question = msg("Which sequences end in a wrong state?")
    verdict_at = scene.add_step(
        Step("verdict", msg("Verdict"), _verdict(result), "last", ("batch",), question)
    )
    scene.opens_on = verdict_at - 1
    note = msg("marked where the output is wrong")
    drawn = _batch_errors(scene, result, tokens, verdict_at)
    scene.add(panel("batch", msg("The padded run"), note, drawn))
    return scene


def _plot(tokens: Tokens, b: int, track: _Track, at: dict[int, int]) -> Block:
    steps = tokens.window.steps
    size = Size(max(tokens.size.width, min(72, 310 // len(steps))), 28)
    values = [*track.padded.values(), *track.alone.values()]
    low, high = min(values), max(values)
    middle, reach = (low + high) / 2, max(high - low, 0.02)
    top, width = TICK_HEIGHT + size.height + 12, len(steps) * size.width

    def x(t: int) -> float:
        return LEFT + (t - steps.start) * size.width

    def point(t: int, value: float) -> tuple[float, float]:
        return x(t) + size.width / 2 - 1.5, round(
            top + PLOT_HEIGHT * (0.5 - (value - middle) / reach), 1
        )

    nodes = [label(LEFT - 6, TICK_HEIGHT + 17, msg("reads"), "tick end")]
    for value in (middle - reach / 2, middle + reach / 2):
        y = point(0, value)[1]
        nodes += [path(f"M{LEFT} {y}h{width - 3}", "axis")]
        nodes += [label(LEFT - 6, y + 4, number(value), "tick end")]
    for t, tick in zip(steps, ticks("t", steps), strict=True):
        nodes.append(label(x(t) + size.width / 2 - 1.5, 11, tick, "tick"))
        if t in track.real:
            token = tokens.cell(b, t - track.real.start, lit(at[t]))
        else:
            token = Cell(tokens.pad_text, b, "pad", spans=lit(at[t]))
        nodes.append(draw_cell(token, x(t), TICK_HEIGHT, size))

    runs = [
        (msg("alone"), track.alone, "wide", None),
        (msg("padded"), track.padded, "astray", None),
        (msg("packed"), track.packed, "", colour(b)),
    ]
    y = top + PLOT_HEIGHT + 12
    for name, run, style, ink in runs:
        marks: list[Node] = []
        previous = None
        for t in (t for t in track.times if t in run):
            here = point(t, run[t])
            if previous:
                line = f"M{previous[0]} {previous[1]}L{here[0]} {here[1]}"
                marks.append(path(line, f"wire {style}", since(at[t])))
            previous = here
            is_run = style == "astray" or t in track.real
            if is_run and style != "wide":
                dot: dict[str, object] = {"cx": here[0], "cy": here[1], "r": 5.5 if style else 4}
                marks.append(Node("circle", dot, style=f"dot {style}", spans=since(at[t])))
            is_wrong = t in track.alone and abs(run[t] - track.alone[t]) > NOISE
            look = "wrong" if is_wrong else "" if is_run else "dim frozen"
            nodes.append(
                draw_cell(Cell(number(run[t]), b, look, spans=since(at[t])), x(t), y, size)
            )
        marks.append(path(f"M{LEFT - 46} {y + 23}h40", f"wire {style}"))
        nodes += [Node("g", {"color": ink} if ink else {}, marks)]
        nodes += [label(LEFT - 6, y + 14, name, "tick end")]
        y += size.height + 2
    return Block(group(nodes), LEFT + width, y)


def _batch_errors(scene: Scene, result: Drift, tokens: Tokens, verdict_at: int) -> Block:
    batch, rows = result.packing.batch, tokens.window.rows
    errors = {b: result.token_errors(b) for b in rows}

    def cell(b: int, t: int) -> Cell:
        place = t - result.padding.start(b)
        if not 0 <= place < batch.lengths[b]:
            return Cell(tokens.pad_text, b, "pad")
        scene.details[key(b, place)] = msg(
            "At {token} the padded run's output is {error:.2g} away from the run alone.",
            token=quoted(batch, b, place),
            error=errors[b][place],
        )
        return replace(tokens.cell(b, place), style="wrong" * (errors[b][place] > NOISE))

    final = result.errors(result.padded)
    side = [
        Cell(
            number(final[b]),
            None,
            "wrong plain" if final[b] > NOISE else "total",
            "",
            appears(verdict_at),
        )
        for b in rows
    ]
    return tokens.grid(cell, side=Totals(msg("last state's error"), side))
