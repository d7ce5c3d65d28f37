"""The network reads the batch, opens a cell, and sends the gradient back: packed, then padded."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import listed, shape
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import pass_name
from seqviz.figures.unrolled.contents import percent
from seqviz.figures.unrolled.gradients import Place
from seqviz.figures.unrolled.picture import draw_network
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.state import Spot, State, cell_order
from seqviz.figures.unrolled.steps import PAD_OR_PACK, add_step, add_time_steps, verdict, way
from seqviz.lessons.lstm.run import TracedBatch
from seqviz.messages import Message, joined, msg, verbatim

FORWARD_OR_BACKWARD = {"forward": msg("Forward"), "backward": msg("Backward")}


def title(name: str) -> Message:
    return msg("{name}: what happens at each step", name=name)


def network_scene(
    traced: TracedBatch,
    window: Window,
    code: Mapping[str, str],
    at: Place,
    unit: int,
    notes: Sequence[Message],
) -> Scene:
    has_backward = traced.packed.backward is not None
    switches = [PAD_OR_PACK, FORWARD_OR_BACKWARD][: 1 + has_backward]
    name = traced.network.rnn.mode.partition("_")[0]
    timeline = Timeline[State](Scene(title(name), code, switches=switches, notes=notes))
    for run in (traced.packed, traced.padded):
        last = _add_forward(timeline, traced, run, window, at)
        timeline.scene.opens_on = timeline.scene.opens_on or last
        if has_backward:
            _add_backward(timeline, run, window)
    draw_network(timeline, window, unit)
    timeline.scene.add(overview(window))
    return timeline.scene


def raw_ids_note(traced: TracedBatch) -> Message:
    found = [f"{value:z.4f}".replace("-", "−") for value in traced.packed.result[-1, :, 0].tolist()]
    return msg(
        "The ids, up to {largest:,.0f}, go in as numbers. Ids in the hundreds push every gate to "
        "its limit. Here `h_n[-1, :, 0]` is {found}.",
        largest=float(traced.x.abs().max()),
        found=listed(found, 6),
    )


def _step_name(run: Run, p: int, t: int) -> str:
    layer, is_reverse = divmod(p, run.directions)
    return f"l{layer}{'r' if is_reverse else 'f'}.{t}"


def _add_forward(
    timeline: Timeline[State], traced: TracedBatch, run: Run, window: Window, at: Place
) -> int:
    prefix, line = ("", "run") if run.is_packed else ("pad_", "padded")
    positions = (way(run), "forward")[: len(timeline.scene.switches)]
    start = Step(
        f"{prefix}start",
        msg("Start"),
        _start_caption(traced, run),
        "pack" if run.is_packed else "embed",
    )
    add_step(timeline, State(run, done=0), replace(start, positions=positions, counterpart="start"))
    add_time_steps(
        timeline, run, window, lambda p, t: prefix + _step_name(run, p, t), line, positions
    )

    caption = verdict(run)
    if run.passes > 1:
        caption = msg(
            "`h_n` is {shape}: a row for each layer and direction, in the original order. "
            "{verdict}",
            shape=shape(["layers × directions", "B", "H"], run.result.shape),
            verdict=caption,
        )
    elif run.is_packed:
        caption = joined(
            [msg("The last states go back to the original order, as `h_n`."), caption], " "
        )
    step = Step(
        f"{prefix}h_n", verbatim("h_n"), caption, line, positions=positions, counterpart="end"
    )
    last = add_step(timeline, State(run, has_results=True), step)
    if run.states:
        # The cell asked for, or the nearest one that is drawn.
        place = min(run.states, key=lambda own: [abs(x - y) for x, y in zip(own, at, strict=True)])
        caption = msg("Click any cell to look inside it.")
        step = Step(
            f"{prefix}cell",
            msg("Inside a cell"),
            caption,
            line,
            positions=positions,
            counterpart="cell",
        )
        add_step(timeline, State(run, has_results=True), replace(step, opens=run.key(place)))
    return last


def _start_caption(traced: TracedBatch, run: Run) -> Message:
    if not run.is_packed:
        return msg(
            "Only padded, the network is given the whole rectangle, and no word of the lengths."
        )
    if traced.network.hx is not None:
        return msg(
            "Each row starts from its own `h0`: pass it in the original order, and torch sorts "
            "it along with the rows."
        )
    return msg("Packing sorts the lanes, longest first. Every state starts at zero.")


def _add_backward(timeline: Timeline[State], run: Run, window: Window) -> None:
    prefix, line = ("back_", "loss") if run.is_packed else ("pad_back_", "padded loss")
    order = cell_order(run, window)

    def add(step: Step, counterpart: str, reached: int, spot: Spot | None) -> None:
        step = replace(step, positions=(way(run), "backward"), counterpart=counterpart)
        add_step(timeline, State(run, has_results=True, reached=reached, spot=spot), step)

    caption = msg(
        "Training starts from a loss on `h_n`, and sends its gradient back along the same wires."
    )
    add(Step(f"{prefix}loss", msg("Loss"), caption, line), "loss", len(order), ("results", 0))
    for n, (p, t) in reversed(list(enumerate(order))):
        stage = msg("Time steps") if run.passes == 1 else pass_name(*divmod(p, run.directions))
        step = Step(prefix + _step_name(run, p, t), stage, _back_caption(run, t), line)
        if n == len(order) - 1:  # later, the picture has told
            question = msg("Does the gradient pass through the padding?")
            step = replace(step, question=question, answer=[step.caption])
        add(step, f"back {p}.{t}", n, ("column", t))
    add(Step(f"{prefix}end", msg("Verdict"), _gradient_verdict(run), line), "end", 0, None)


def _back_caption(run: Run, t: int) -> Message:
    if not any(length <= t for length in run.packing.batch.lengths):
        return msg(
            "At t = {t} each cell hands some of the gradient to its input, and the rest on.", t=t
        )
    if run.is_packed:
        return msg(
            "At t = {t} the short rows have no cell, so their gradient passes by whole.", t=t
        )
    return msg(
        "At t = {t} the gradient of the short rows must go through cells that read padding, which "
        "takes its share.",
        t=t,
    )


def _gradient_verdict(run: Run) -> Message:
    assert run.backward
    b, batch = max(run.backward.inputs, key=run.padding_gradient), run.packing.batch
    if not run.packing.padding.pad_cells:
        return msg("This batch has no padding, so all of the gradient goes to real tokens.")
    if run.is_packed:
        return msg("The padding gets a gradient of exactly 0. All of it goes to real tokens.")
    if all(batch.lengths[row] == batch.longest for row in run.backward.inputs):
        return msg("These rows have no padding. Draw a shorter one to see its gradient.")
    return msg(
        "Only padded, {share} of the gradient of b = {b} goes to its padding, and only the rest "
        "to its real tokens.",
        b=b,
        share=percent(run.padding_gradient(b)),
    )
