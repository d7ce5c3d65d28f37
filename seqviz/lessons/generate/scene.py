"""Decoding step by step: right padding, left padding, `position_ids`, and rotary positions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import ne

from seqviz.batch import Batch
from seqviz.draw.scene import Scene, Step
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import A_SENTENCE, Bounds, Window, overview, sentence_window
from seqviz.figures.tokens import Tokens, rows_named
from seqviz.lessons.generate.picture import State, lanes_panel, new_key
from seqviz.lessons.generate.run import NEW_TOKENS, WAYS, Decoding, Generation
from seqviz.messages import Message, msg, verbatim

MOST_CELLS, MOST_STEPS = 128, 32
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
SWITCHES = [
    {"right": msg("On the right"), "left": msg("On the left")},
    {"columns": msg("No ids"), "ids": verbatim("position_ids")},
    {"learned": msg("Learned"), "rotary": NAMES["rotary"]},
]
_LEGENDS = {
    True: msg(
        "Arcs show what the framed column reads. ✗ is how far the logits are from those alone; "
        "wrong ones can still give the same word."
    ),
    False: msg(
        "Arcs show what the framed last column reads. The model is untrained: its words mean "
        "nothing, and wrong logits can still give the same word."
    ),
}


def prompt_window(batch: Batch, rows: Bounds | None, steps: Bounds | None) -> Window:
    """Of long prompts, the end, which the new tokens follow."""
    steps = steps or (max(0, batch.longest - A_SENTENCE), batch.longest - 1)
    return sentence_window(batch.lengths, rows, steps, MOST_CELLS, MOST_STEPS)


def generation_scene(
    result: Generation, window: Window, code: Mapping[str, str], notes: Sequence[Message]
) -> Scene:
    switches = SWITCHES[: 2 + ("rotary" in result.ways)]
    scene = Scene(TITLE, code, switches=switches, notes=notes, is_story=True)
    scene.details["legend"] = _LEGENDS[result.is_trained]
    timeline = Timeline[State](scene)
    has_padding = min(result.batch.lengths) < result.batch.longest
    for name, decoding in result.ways.items():
        way = WAYS[name]
        positions = (
            way.side,
            "ids" if way.has_position_ids else "columns",
            "rotary" if way.is_rotary else "learned",
        )[: len(switches)]
        stage = NAMES.get(name) or NAMES["right" if way.side == "right" else "rotary"]
        if name in _STARTS:
            step = Step("prompts" if name == "right" else name, stage, _STARTS[name], name)
            timeline.add(State(name, 0), replace(step, positions=positions, counterpart="start"))
        # Only the switches lead to the ways that have no name, and only to their end.
        for n in range(NEW_TOKENS) if name in NAMES else [NEW_TOKENS - 1]:
            step = Step(f"{name}.{n}", stage, _caption(result, name, n), name, detail="legend")
            if n == 0 and name in _QUESTIONS and has_padding:
                step = replace(step, question=_QUESTIONS[name], answer_marks=("arc", "bad"))
            # How a token is appended is told once.
            is_passing = name not in NAMES or (name != "right" and 0 < n < NEW_TOKENS - 1)
            step = replace(step, positions=positions, counterpart=str(n), is_passing=is_passing)
            timeline.add(State(name, n + 1), step)
        scene.details |= _details(name, decoding, window)
    scene.opens_on = NEW_TOKENS
    scene.add(overview(window))
    tokens = Tokens(result.batch, window, result.knows)
    timeline.draw(partial(lanes_panel, result, tokens), lambda state: state.way)
    return scene


def _details(name: str, decoding: Decoding, window: Window) -> dict[str, Message]:
    return {
        new_key(name, b, n): msg(
            "“{word}” has the logit {found:.3f} in this batch, and {alone:.3f} alone. The logits "
            "differ by up to {gap:.3f}.",
            word=token.word,
            found=token.logit,
            alone=token.logit_alone,
            gap=token.gap,
        )
        for b in window.rows
        for n, token in enumerate(decoding.new[b])
    }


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
    if result.is_trained and (turned := [b for b in way.wrong_rows if ne(*way.words(b))]):
        b = min(turned, key=batch.lengths.__getitem__)
        found, alone = (" ".join(words) for words in way.words(b))
        return msg(
            "Alone, b = {b} goes on “{alone}”. In this batch it goes on “{found}”, and no error "
            "says so.",
            b=b,
            alone=alone,
            found=found,
        )
    if way.wrong_rows:
        return msg(
            "For b = {rows} the logits are not those of the prompt alone, by up to {gap:.2f}. No "
            "error says so.",
            rows=rows_named(way.wrong_rows),
            gap=max(tokens[n].gap for tokens in way.new),
        )
    return msg("Every prompt gets the logits that it gets alone, to within rounding.")
