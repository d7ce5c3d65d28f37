"""Decoding step by step: right padding, left padding, `position_ids`, and rotary positions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from seqviz.draw.scene import Scene, Step
from seqviz.figures.tokens import rows_named
from seqviz.lessons.generate.picture import Moment, Picture
from seqviz.lessons.generate.run import NEW_TOKENS, WORDS, Decoding, Generation
from seqviz.messages import Message, msg

TITLE = msg("Generate: why pad on the left?")
NAMES = {
    "right": msg("Pad right"),
    "left": msg("Pad left"),
    "ids": msg("Add position_ids"),
    "rotary": msg("Rotary"),
}
_STARTS = {
    "right": msg(
        "A language model continues every prompt of a batch at once, one token at a time."
    ),
    "left": msg("Move the padding to the left, and every last column is a real token."),
    "rotary": msg(
        "Now a model with rotary positions, like Llama, padded on the left and given no "
        "`position_ids`."
    ),
}
_WHY = {
    "left": msg(
        "The short rows' positions are shifted, and this model learned a vector for each position."
    ),
    "ids": msg("`position_ids` count only real tokens, so each prompt starts at position 0 again."),
    "rotary": msg(
        "Rotary positions depend only on the distance between tokens, so the shift does no harm."
    ),
}
_QUESTIONS = {
    "right": msg("Which column does each prompt's next token come from?"),
    "left": msg("Does every prompt now get what it gets alone?"),
    "rotary": msg("The positions are shifted again. Does it matter here?"),
}
_LEGEND = msg(
    "Arcs show what the framed last column reads. The model is untrained: its words mean nothing, "
    "and wrong logits can still give the same word."
)


def generation_scene(
    result: Generation, code: Mapping[str, str], notes: Sequence[Message]
) -> Scene:
    scene = Scene(TITLE, code, details={"legend": _LEGEND}, notes=notes, opens_on=1, is_story=True)
    moments: list[Moment] = []
    has_padding = min(result.batch.lengths) < result.batch.longest
    for name, way in result.ways.items():
        if name in _STARTS:
            start = "prompts" if name == "right" else name
            scene.add_step(Step(start, NAMES[name], _STARTS[name], name))
            moments.append((name, 0))
        for n in range(NEW_TOKENS):
            step = Step(
                f"{name}.{n}", NAMES[name], _caption(result, name, n), name, detail="legend"
            )
            if n == 0 and name in _QUESTIONS and has_padding:
                step = replace(step, question=_QUESTIONS[name], answer_marks=("arc", "bad"))
            # How a token is appended is told once.
            scene.add_step(replace(step, is_passing=name != "right" and 0 < n < NEW_TOKENS - 1))
            moments.append((name, n + 1))
            scene.details |= _details(name, way, n)
    scene.add(Picture(result, moments).panel())
    scene.for_phone.append(Picture(result, moments, is_narrow=True).panel)
    return scene


def _details(name: str, way: Decoding, n: int) -> dict[str, Message]:
    details = {}
    for b, gaps in enumerate(way.gaps):
        chosen = int(way.logits[b, n].argmax())
        details[f"{name} {b} {n}"] = msg(
            "“{word}” has the logit {found:.3f} in this batch, and {alone:.3f} alone. The logits "
            "differ by up to {gap:.3f}.",
            word=WORDS[chosen],
            found=float(way.logits[b, n, chosen]),
            alone=float(way.alone[b, n, chosen]),
            gap=gaps[n],
        )
    return details


def _caption(result: Generation, name: str, n: int) -> Message:
    way, batch = result.ways[name], result.batch
    short = [b for b, length in enumerate(batch.lengths) if length < batch.longest]
    if not short:
        return msg(
            "These prompts are equally long, so there is no padding and every way is right. "
            "Shorten one."
        )
    if n == 0 and name == "right":
        return msg(
            "The next token always comes from the last column. With padding on the right, that is "
            "filler for b = {rows}.",
            rows=rows_named(short),
        )
    if n == 0:
        return _WHY[name]
    if n < NEW_TOKENS - 1:
        return msg(
            "The new token joins its row, and becomes the last column. The mask keeps the padding "
            "out of what it reads."
        )
    if way.wrong_rows:
        return msg(
            "For b = {rows} the logits are not those of the prompt alone, by up to {gap:.2f}. No "
            "error says so.",
            rows=rows_named(way.wrong_rows),
            gap=max(gaps[n] for gaps in way.gaps),
        )
    return msg("Every prompt gets the logits that it gets alone, to within rounding.")
