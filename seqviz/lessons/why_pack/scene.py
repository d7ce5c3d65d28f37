"""The same network reads the batch only padded, and then packed."""

from collections.abc import Mapping, Sequence
from functools import partial

from seqviz.draw.scene import Scene, Step
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import Window, overview
from seqviz.figures.unrolled.picture import draw_network
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.state import State
from seqviz.figures.unrolled.steps import PAD_OR_PACK, add_step, add_time_steps, verdict, way
from seqviz.lessons.why_pack.run import Drift
from seqviz.messages import Message, msg

TITLE = msg("Why pack? Padding changes the answer")


def _step_name(run: Run, prefix: str, p: int, t: int) -> str:
    layer, is_reverse = divmod(p, run.directions)
    below = "" if layer == run.rnn.num_layers - 1 else f"l{layer}_"
    return f"{prefix}{below}{'reverse' if is_reverse else 'forward'}.{t}"


def drift_scene(
    result: Drift, b: int, window: Window, code: Mapping[str, str], notes: Sequence[Message]
) -> Scene:
    timeline = Timeline[State](Scene(TITLE, code, switches=[PAD_OR_PACK], notes=notes))
    for run in (result.padded, result.packed):
        prefix, line, positions = "pack_" * run.is_packed, way(run), (way(run),)
        caption = msg(
            "Padding makes the rows equally long, and the network cannot tell it from tokens. "
            "Watch b = {b}.",
            b=b,
        )
        if run.is_packed:
            caption = msg("Packing sorts the same rows, longest first, and leaves the padding out.")
        start = Step(
            f"{prefix}start", msg("Start"), caption, line, positions=positions, counterpart="start"
        )
        add_step(timeline, State(run, done=0, spot=None if run.is_packed else ("row", b)), start)
        add_time_steps(timeline, run, window, partial(_step_name, run, prefix), line, positions)
        question = msg("How do these last states compare with those of each sequence alone?")
        line = "gather" if run.is_gathered else line
        end = Step(
            f"{prefix}verdict",
            msg("Verdict"),
            verdict(run),
            line,
            (),
            question if run.is_packed else None,  # only padded, the red states have told
            positions=positions,
            counterpart="end",
            answer=[verdict(run)],
        )
        last = add_step(timeline, State(run, has_results=True), end)
        timeline.scene.opens_on = timeline.scene.opens_on or last
    draw_network(timeline, window)
    timeline.scene.add(overview(window))
    return timeline.scene
