"""The steps of the loss: a tagger's labels or a language model's, masked in each way."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, key
from seqviz.lessons.masks.loss_picture import END_TEXT, State, chart_panel, labels_panel
from seqviz.lessons.masks.next_token import NextToken
from seqviz.lessons.masks.run import IGNORE, Comparison, own_tags
from seqviz.lessons.masks.wording import (
    ALONE,
    MASKED,
    UNMASKED,
    asking,
    finished,
    new_scene,
    outcome,
    pad_count,
    said,
    token_details,
)
from seqviz.messages import Message, msg

IGNORED = "−100"
SHIFT = msg("Shift")
_QUESTION = msg("Will the mean loss be what the sequences give alone?")
_CURE = msg("Pad the labels with −100: `cross_entropy` leaves those out of the sum and the count.")
_BY_ITSELF = msg("Here is each sequence alone: the same losses, and the same mean.")
_COPY = msg("A language model's labels are a copy of its input, with an end token.")
_MOVED = msg(
    "They move left by one, so that each token predicts the next. Hugging Face models do "
    "this for you."
)

Steps = list[tuple[Step, State]]


def _tagging(result: Comparison, window: Window) -> Steps:
    mask, classes = result.padding.mask, result.parts["labels"]
    places = [(b, t) for b in window.rows for t in window.steps]
    names = own_tags(result.padding.batch, result.architecture)

    def named(number: int) -> str:
        return names[number] if names else str(number)

    real = {
        (b, t): Cell(named(int(classes[b, t])), b, "", key(b, t)) for b, t in places if mask[b, t]
    }
    alone = float(result.alone[mask].mean())

    def state(losses: Tensor, counted: Tensor, padding: Cell | None) -> State:
        labels = {place: cell for place in places if (cell := real.get(place, padding))}
        drawn = {(b, t): float(losses[b, t]) for b, t in places if counted[b, t]}
        mean = float(losses[counted].mean())
        return State(labels, drawn, mean, alone, has_padding=padding is not None)

    everything = torch.ones_like(mask)
    start = said(
        msg("A tagger has one label for each token, padded with 0."), pad_count(result.padding)
    )
    harm = msg("But 0 is a class too, so the padding's losses count in the mean.")
    harm = harm if result.padding.pad_cells else outcome(result, result.masked)
    padded = state(result.unmasked, everything, Cell(named(0), style="pad"))
    return [
        (
            Step("input", msg("Labels"), start, "input"),
            replace(padded, mean=None, alone=None),
        ),
        (
            asking(
                Step("unmasked", UNMASKED, harm, "unmasked"),
                _QUESTION,
                len(real) < len(places),
                "wrong",
            ),
            state(result.unmasked, everything, Cell("0", style="pad wrong")),
        ),
        (
            Step("masked", MASKED, _CURE, "masked"),
            state(result.masked, mask, Cell(IGNORED, style="pad")),
        ),
        (Step("alone", ALONE, _BY_ITSELF, "alone"), state(result.alone, mask, None)),
    ]


def _predicted(run: NextToken, tokens: Tokens, way: str) -> State:
    window, given, losses = tokens.window, run.labels[way].tolist(), run.losses[way].tolist()
    labels, counted = {}, {}
    for b in window.rows:
        for t in range(window.steps.start, min(window.steps.stop + 1, len(given[b]))):
            past_the_end = t - window.lengths[b]
            if given[b][t] == IGNORE:
                is_lost = way == "end" and t and not past_the_end
                cell = Cell(IGNORED, style="pad wrong" if is_lost else "pad")
            elif past_the_end > 0:
                cell = Cell(tokens.pad_text, style="pad wrong")
            else:
                cell = Cell(tokens.text(b, t) if past_the_end else END_TEXT, b)
            labels[b, t] = replace(cell, key=f"label {key(b, t)}")
            if t and given[b][t] != IGNORE:
                counted[b, t] = losses[b][t - 1]
    is_counted = run.labels[way][:, 1:] != IGNORE
    is_meant = run.labels["prompt" if way == "prompt" else "shift"][:, 1:] != IGNORE
    mean, alone = float(run.losses[way][is_counted].mean()), float(run.alone[is_meant].mean())
    return State(labels, counted, mean, alone, True, True, pads_with_end=way == "end")


def _unshifted(state: State) -> State:
    return replace(state, is_shifted=False, mean=None, alone=None)


def _masking(run: NextToken, tokens: Tokens) -> Steps:
    """The tagger's four steps, told with a language model."""
    padded, masked = (_predicted(run, tokens, way) for way in ("padding", "shift"))
    unmarked = {at: replace(cell, style=cell.style[:3]) for at, cell in padded.labels.items()}
    copied = replace(padded, labels=unmarked, mean=None, alone=None)
    real = {at: cell for at, cell in masked.labels.items() if "pad" not in cell.style}
    has_padding = len(real) < len(masked.labels)
    harm = msg(
        "The padding's labels count in the mean too, and no model should learn to write them."
    )
    if not has_padding:
        harm = msg("This batch has no padding, so there is nothing to mask.")
    unmasked = Step("unmasked", UNMASKED, harm, "with padding")
    return [
        (Step("input", msg("Labels"), _COPY, "texts"), _unshifted(copied)),
        (Step("shift", SHIFT, _MOVED, "with padding"), copied),
        (asking(unmasked, _QUESTION, has_padding, "wrong"), padded),
        (Step("masked", MASKED, _CURE, "copy"), masked),
        (
            Step("alone", ALONE, _BY_ITSELF, "each alone"),
            replace(masked, labels=real, has_padding=False),
        ),
    ]


def _shifting(run: NextToken, tokens: Tokens) -> Steps:
    shifted = _predicted(run, tokens, "shift")
    return [
        (Step("copy", SHIFT, _COPY, "copy"), _unshifted(shifted)),
        (Step("shift", SHIFT, _MOVED, "shift"), shifted),
    ]


def _choosing_labels(run: NextToken, tokens: Tokens) -> Steps:
    state = partial(_predicted, run, tokens)
    shifted, average = state("shift"), msg("Mean of means")
    hidden = (run.labels["prompt"] != run.labels["shift"]).sum(dim=1).tolist()
    prompts = dict(enumerate(hidden))
    prompt = msg(
        "To learn only the answer, set the prompt's labels to −100 (framed: each row's first "
        "half). The model still reads it."
    )
    end = msg(
        "Pad with the end token and mask by id, and the real end tokens vanish too: the model "
        "never learns to stop. Mask by position."
    )
    means = msg(
        "Take each row as a batch, as in gradient accumulation, and average their means: a token "
        "of a shorter row counts for more."
    )
    total = msg("Add up the losses of all batches, and divide once by the number of labels.")
    lost = msg(
        "Suppose that the end token is also the pad id, and labels are masked by id. Which vanish?"
    )
    return [
        (
            Step("prompt", msg("Prompt"), prompt, "prompt"),
            replace(state("prompt"), prompts=prompts),
        ),
        (asking(Step("end", msg("End token"), end, "end"), lost, True, "wrong"), state("end")),
        (
            Step("means", average, means, "means"),
            replace(shifted, by_row=True, mean=run.mean_of_means),
        ),
        (Step("tokens", average, total, "tokens"), shifted),
    ]


def loss_scene(
    tagged: Comparison | None,
    run: NextToken | None,
    tokens: Tokens,
    code: Mapping[str, str],
    notes: Sequence[Message],
) -> Scene:
    window = tokens.window
    steps = _tagging(tagged, window) if tagged else []
    if run:
        steps += (_shifting if tagged else _masking)(run, tokens) + _choosing_labels(run, tokens)
    elif tokens.batch.features:
        notes = [msg("Type words or ids to see a language model's loss too.")]
    else:
        notes = [msg("With a smaller batch, a language model's loss is shown too.")]
    scene = new_scene(window, code, *notes)
    timeline = Timeline[State](scene)
    for step, state in steps:
        timeline.add(state, step)
    scene.add(overview(window))
    timeline.draw(partial(labels_panel, tokens), lambda state: (state.has_end, state.is_shifted))
    timeline.draw(partial(chart_panel, tokens))

    legend = msg("The model is a small one that was trained on reviews.")
    if tagged:
        scene.details = token_details(tagged, window)
        legend = msg("The models are tiny and untrained, and the tagger's labels are made up.")
        if own_tags(tagged.padding.batch, tagged.architecture):
            legend = msg("The tagger is tiny and untrained. Its labels are your file's tags.")
    return finished(scene, legend)
