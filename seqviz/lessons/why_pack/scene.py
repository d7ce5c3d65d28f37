"""The same network reads the batch only padded, and then packed."""

from collections.abc import Mapping, Sequence
from functools import partial

from seqviz.draw.scene import Scene, Step
from seqviz.draw.window import Window
from seqviz.figures.unrolled.moments import Moment
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.timeline import PAD_OR_PACK, Timeline, verdict, way
from seqviz.lessons.why_pack.run import Drift
from seqviz.messages import Message, msg

TITLE = msg("Why pack? Padding changes the answer")


def _turn_name(run: Run, prefix: str, p: int, t: int) -> str:
    layer, is_reverse = divmod(p, run.directions)
    below = "" if layer == run.rnn.num_layers - 1 else f"l{layer}_"
    return f"{prefix}{below}{'reverse' if is_reverse else 'forward'}.{t}"


def drift_scene(
    result: Drift, b: int, window: Window, code: Mapping[str, str], notes: Sequence[Message]
) -> Scene:
    timeline = Timeline(Scene(TITLE, code, switches=[PAD_OR_PACK], notes=notes), window)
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
            f"{prefix}start", msg("Start"), caption, line, positions=positions, twin="start"
        )
        timeline.add(start, Moment(run, done=0, spot=None if run.is_packed else ("row", b)))
        timeline.add_turns(run, partial(_turn_name, run, prefix), line, positions)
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
            twin="end",
            answer=[verdict(run)],
        )
        last = timeline.add(end, Moment(run, has_results=True))
        timeline.scene.opens_on = timeline.scene.opens_on or last
    return timeline.draw()
