"""Each sequence's T × T scores, the mask that slides over them, and the softmax."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import product

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import number
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import overview
from seqviz.lessons.masks.attention_picture import Picture, State, pair_key
from seqviz.lessons.masks.run import Comparison
from seqviz.lessons.masks.sequences import Sequences
from seqviz.lessons.masks.wording import (
    ALONE,
    MASKED,
    UNMASKED,
    WHICH,
    asking,
    finished,
    named,
    new_scene,
    outcome,
    pad_count,
    said,
    token_details,
)
from seqviz.messages import Message, msg

SWITCH = {"both": msg("Both ways"), "causal": msg("Causal")}
STATES = {
    "input": State("unmasked", "scores"),
    "unmasked": State("unmasked"),
    "mask": State("masked", "scores"),
    "infinity": State("masked", "infinity"),
    "masked": State("masked"),
    "alone": State("alone"),
    "polarity": State("masked", marks_padding=True),
    "flipped": State("flipped"),
    "empty": State("empty"),
    "fused": State("fused"),
}
# Each with the class of the marks that would give its answer away.
_QUESTIONS = {
    "unmasked": (WHICH, "bad"),
    "infinity": (msg("What must a masked score become, so that it gets no weight?"), "spelled"),
    "flipped": (msg("What happens if `attention_mask.bool()` is passed in its place?"), "bad"),
    "unmasked.causal": (msg("With only the causal mask, which sequences go wrong?"), "verdict"),
}


def _captions(result: Comparison, is_causal: bool) -> dict[str, tuple[Message, Message]]:
    def compared(way: str) -> Message:
        prefix = "causal " * is_causal
        return outcome(result, result.parts[prefix + way], result.parts[f"{prefix}alone"])

    scores = msg("Each token (a row) gives a score to every position (a column).")
    softmax = msg("Softmax turns each row into weights, and padding gets its share.")
    if is_causal:
        captions = {
            "input": msg("A causal mask sets the score of every later position to −∞."),
            "unmasked": said(
                msg("Padding on the right is in the future, so a causal mask already hides it."),
                compared("unmasked"),
            ),
            "infinity": msg(
                "Padding on the left would be in the past, so models apply both masks: a score is "
                "−∞ if either hides it."
            ),
            "masked": said(
                msg("Here that changes only the padding's own rows."), compared("masked")
            ),
        }
        return {name: (SWITCH["causal"], caption) for name, caption in captions.items()}
    nothing, mask, polarity = msg("Empty row"), msg("Mask"), msg("Polarity")
    return {
        "input": (msg("Scores"), said(scores, pad_count(result.padding))),
        "unmasked": (UNMASKED, said(softmax, compared("unmasked"))),
        "mask": (
            mask,
            msg("Hugging Face's `attention_mask` is 1 on real tokens. It is laid over every row."),
        ),
        "infinity": (
            mask,
            msg("Under the mask a score becomes −∞. A score of 0 would still get a weight."),
        ),
        "masked": (
            MASKED,
            said(msg("Softmax turns −∞ into exactly 0."), compared("masked")),
        ),
        "alone": (
            ALONE,
            msg(
                "Here is each sequence alone, with no padding and no mask for it: the same weights."
            ),
        ),
        "polarity": (
            polarity,
            msg("`key_padding_mask` says the same the other way round: True means ignore."),
        ),
        "flipped": (
            polarity,
            msg(
                "Pass `attention_mask.bool()` in its place, and the tokens are hidden instead. "
                "No error is raised, and a row with nothing left is NaN."
            ),
        ),
        "empty": (
            nothing,
            msg(
                "Mask the padding's own rows too, and they have nothing to read: "
                "`nn.MultiheadAttention` returns NaN."
            ),
        ),
        "fused": (
            nothing,
            msg(
                "For such a row, `scaled_dot_product_attention` returns zeros. In its mask, True "
                "means attend."
            ),
        ),
    }


def attention_scene(result: Comparison, sequences: Sequences, code: Mapping[str, str]) -> Scene:
    window = sequences.tokens.window
    scene = new_scene(window, code)
    scene.switches, timeline = [SWITCH], Timeline[State](scene)
    is_harmed = result.wrong(result.unmasked)[window.rows].any()
    for position, is_causal in zip(SWITCH, (False, True), strict=True):
        for name, (stage, caption) in _captions(result, is_causal).items():
            if name in ("empty", "fused") and not result.padding.pad_cells:
                caption = outcome(result, result.masked)
            full = f"{name}.causal" if is_causal else name
            step = Step(full, stage, caption, full, positions=(position,), counterpart=name)
            if full in _QUESTIONS:
                question, mark = _QUESTIONS[full]
                step = asking(step, question, is_harmed, mark)
            timeline.add(replace(STATES[name], is_causal=is_causal), step)

    picture = Picture(result, sequences)
    scene.add(overview(window))
    for b in sequences.opened:
        matrix, shares = (
            timeline.drawing(partial(draw, b)) for draw in (picture.matrix, picture.shares)
        )
        if sequences.waiting:
            scene.add(matrix)
            scene.add(shares, timeline.drawing(picture.thumbnails))
        else:
            scene.add(matrix, shares)
    scene.details = token_details(result, window) | sequences.details() | _pairs(result, sequences)
    legend = msg(
        "Stronger colour is more weight; point at a cell for its number. This is the first "
        "attention layer of a small language model that was trained on reviews."
    )
    return finished(scene, legend if result.is_trained else None)


def _pairs(result: Comparison, sequences: Sequences) -> dict[str, Message]:
    mask, steps, details = result.padding.mask, sequences.tokens.window.steps, {}
    on_padding = ((result.parts["unmasked weights"] * ~mask[:, None]).sum(dim=2) * mask).sum(dim=1)
    for b in sequences.opened:
        share = float(on_padding[b] / result.lengths[b].clamp(min=1))
        scores, unmasked, masked = (
            result.parts[name][b, steps.start : steps.stop, steps.start : steps.stop].tolist()
            for name in ("scores", "unmasked weights", "masked weights")
        )
        names = [named(result, b, t) for t in steps]
        for q, k in product(range(len(steps)), repeat=2):
            details[pair_key(b, steps[q], steps[k])] = msg(
                "{query} reads {key}: score {score}; both ways, its weight is {unmasked:.2f} "
                "unmasked and {masked:.2f} masked. Unmasked, {share:.0%} of this sequence's "
                "attention is on padding.",
                query=names[q],
                key=names[k],
                score=number(scores[q][k]),
                unmasked=unmasked[q][k],
                masked=masked[q][k],
                share=share,
            )
    return details
