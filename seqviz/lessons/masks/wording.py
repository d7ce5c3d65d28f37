"""What the scenes of masks all say."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from torch import Tensor

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import number
from seqviz.draw.window import Window
from seqviz.figures.tokens import key, quoted, rows_named
from seqviz.lessons.masks.run import Comparison
from seqviz.messages import Message, joined, msg
from seqviz.tensors.padding import Padding

TITLE = msg("Masks: for layers that cannot take packed data")
UNMASKED, MASKED, ALONE = msg("Unmasked"), msg("Masked"), msg("Alone")
WHICH = msg("Which sequences go wrong without a mask?")
LEGEND = "legend"  # the detail that is read under the picture while nothing is pointed at


def new_scene(window: Window, code: Mapping[str, str], *notes: Message) -> Scene:
    if window.is_needed:
        notes = (msg("The numbers come from the whole batch, of which a part is drawn."), *notes)
    if empty := [b for b, length in enumerate(window.lengths) if not length]:
        notes += (msg("Empty, so with no result alone: b = {rows}.", rows=rows_named(empty)),)
    return Scene(TITLE, code, notes=notes, is_story=True)


def finished(scene: Scene, legend: Message | None = None) -> Scene:
    scene.opens_on = [step.name for step in scene.steps].index("unmasked")
    if legend:
        scene.details[LEGEND] = legend
        scene.steps = [replace(step, detail=LEGEND) for step in scene.steps]
    return scene


def said(*sentences: Message) -> Message:
    return joined(sentences, " ")


def pad_count(padding: Padding) -> Message:
    return msg(
        "Padding fills {pads} of the batch's {cells} positions.",
        pads=padding.pad_cells,
        cells=padding.cells,
    )


def outcome(result: Comparison, values: Tensor, alone: Tensor | None = None) -> Message:
    """How `values` compare with each sequence alone."""
    alone = result.alone if alone is None else alone
    wrong = result.wrong(values, alone)
    if not result.padding.pad_cells and not wrong.any():
        return msg("This batch has no padding, so there is nothing to mask.")
    if not wrong.any():
        return msg("Every sequence gets what it gets alone.")
    return msg(
        "Wrong: {wrong} of {size} sequences, by up to {error:.2g}.",
        wrong=int(wrong.flatten(1).any(dim=1).sum()),
        size=len(values),
        error=float((values - alone)[wrong].abs().max()),
    )


def asking(step: Step, question: Message, has_answer: object, mark: str = "bad") -> Step:
    return replace(step, question=question, answer_marks=(mark,)) if has_answer else step


def most_harmed(result: Comparison) -> int:
    """The feature that padding changes in most places."""
    return int(result.wrong(result.unmasked).sum(dim=(0, 1)).argmax())


def three_ways(
    result: Comparison, b: int, t: int, f: int, written: Callable[[float], str] = number
) -> Message:
    return msg(
        "output feature {f}: unmasked {unmasked} · masked {masked} · alone {alone}",
        f=f,
        unmasked=written(float(result.unmasked[b, t, f])),
        masked=written(float(result.masked[b, t, f])),
        alone=written(float(result.alone[b, t, f])),
    )


def named(result: Comparison, b: int, t: int) -> Message:
    batch = result.padding.batch
    return quoted(batch, b, t) if t < batch.lengths[b] else msg("padding")


def token_details(result: Comparison, window: Window) -> dict[str, Message]:
    """Each token, with the output that is centred on it."""
    details, feature = {}, most_harmed(result)
    for b in window.rows:
        for t in window.steps:
            parts = [msg("{token} at b = {b}, t = {t}", token=named(result, b, t), b=b, t=t)]
            at, rest = divmod(t, result.stride)
            if result.case in ("attention", "conv") and not rest and at < result.lengths[b]:
                parts.append(three_ways(result, b, at, feature))
            details[key(b, t)] = joined(parts)
    return details
