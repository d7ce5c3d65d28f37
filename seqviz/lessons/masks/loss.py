"""Labels under the tokens, and their losses as bars that are as wide as their share of the mean."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import SMALL_FONT, Cell, colour, number
from seqviz.draw.svg import Node, group, kind, label, path, rect, text_width, varying
from seqviz.draw.window import Window
from seqviz.figures.tokens import Tokens, key
from seqviz.lessons.masks.next_token import END, NextToken
from seqviz.lessons.masks.run import IGNORE, Comparison, own_tags
from seqviz.lessons.masks.sheet import (
    ALONE,
    MASKED,
    PHONE_WIDTH,
    TOKEN,
    TOP,
    UNMASKED,
    Sheet,
    asking,
    box,
    outcome,
    pad_count,
    said,
    with_legend,
)
from seqviz.messages import Message, msg

LABEL_Y = TOP + TOKEN + 8
CHART_WIDTH, CHART_HEIGHT = 400, 300
END_TEXT, IGNORED = "<eos>", "−100"
Place = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Moment:
    labels: dict[Place, Cell]
    losses: dict[Place, float]  # by the place of the label, for those that count
    mean: float | None = None
    alone: float | None = None  # the mean that each sequence alone gives
    has_end: bool = False
    is_shifted: bool = False
    pads_with_end: bool = False
    by_row: bool = False  # each row has an equal share of the mean
    has_padding: bool = True
    prompts: dict[int, int] = field(default_factory=dict)  # each row's number of prompt tokens

    def shares(self) -> dict[Place, float]:
        rows = [b for b, _ in self.losses]
        if self.by_row:
            return {(b, t): 1 / len(set(rows)) / rows.count(b) for b, t in self.losses}
        return {place: 1 / len(rows) for place in self.losses}


class Losses(Sheet[Moment]):
    margins = (46, 4)

    @property
    def height(self) -> float:
        return LABEL_Y + TOKEN + 20

    @property
    def columns(self) -> int:
        return len(self.window.steps) + any(moment.has_end for moment in self.moments)

    @property
    def room(self) -> float:
        return 540

    @property
    def widest_pitch(self) -> int:
        return 124  # its sequences are always one under the other

    @property
    def across(self) -> int:
        return 1

    @property
    def places(self) -> range:
        return range(self.window.steps.start, self.window.steps.start + self.columns)

    def pad_cell(self, b: int, t: int) -> Node:
        def look(moment: Moment) -> Cell | None:
            if moment.has_end and t == self.window.steps.start + self.window.length(b):
                return Cell(END_TEXT, b)
            if self.is_alone(moment) or (t not in self.window.steps and not moment.has_end):
                return None
            return Cell(END_TEXT if moment.pads_with_end else self.tokens.pad_text, b, "pad")

        return self.showing(look, lambda cell: self.cell(cell, t, TOP))

    def is_alone(self, moment: Moment) -> bool:
        return not moment.has_padding

    def parts(self, b: int) -> list[Node]:
        names = (
            (TOP + 18, msg("token")),
            (LABEL_Y + 18, msg("label")),
            (LABEL_Y + 42, msg("loss")),
        )
        return [
            *(label(self.margins[0] - 6, y, name, "tick end") for y, name in names),
            *(self._label(b, t) for t in self.places),
            self.showing(
                lambda moment: moment.prompts.get(b) or None,
                lambda n: rect(
                    self.margins[0] - 2, TOP - 2, n * self.pitch + 1, TOKEN + 4, "frame"
                ),
            ),
            *(self.pad_cell(b, t) for t in self.places if t not in self.window.steps),
        ]

    def _label(self, b: int, t: int) -> Node:
        def loss(moment: Moment) -> str | None:
            is_due = (b, t) in moment.losses and moment.mean is not None
            return number(moment.losses[b, t]) if is_due else None

        nodes = [
            self.showing(lambda m: m.labels.get((b, t)), lambda cell: self.cell(cell, t, LABEL_Y)),
            self.showing(loss, lambda text: self.figure(self.middle(t), LABEL_Y + 42, text)),
        ]
        is_first = t == self.places.start
        node = group(nodes, spans=self.when("unseen", lambda m: m.is_shifted and is_first))
        moves = (f"translate({-self.pitch * m.is_shifted} 0)" for m in self.moments)
        return varying(node, "transform", moves)

    def beside(self, width: float, height: float) -> tuple[list[Node], float, float]:
        room = PHONE_WIDTH if self.is_narrow else CHART_WIDTH
        x, y = (0, height + 8) if self.is_narrow else (width + 28, 0)
        chart = Node("g", {"transform": f"translate({x:g} {y:g})"}, self._chart(room - 4))
        return [chart], max(width, x + room), max(height, y + CHART_HEIGHT)

    def _chart(self, room: float) -> list[Node]:
        floor = CHART_HEIGHT - 26

        def y(moment: Moment, value: float | None) -> float:
            kin = [m for m in self.moments if m.has_end == moment.has_end]
            tallest = max(n for m in kin for n in [*m.losses.values(), m.alone or 0, 1e-6])
            return (
                floor - (floor - 56) * min(value / tallest, 1.05) if value and value > 0 else floor
            )

        spans: dict[Place, list[tuple[float, float]]] = {}
        for moment in self.moments:
            x, shares = 0.0, moment.shares()
            for place in ((b, t) for b in self.window.rows for t in self.places):
                spans.setdefault(place, []).append((x, room * shares.get(place, 0)))
                x += room * shares.get(place, 0)

        def bar(place: Place) -> Node:
            at = dict(zip(self.moments, spans[place], strict=True))
            node = path("", "bar", self.when("unseen", lambda m: place not in m.losses))
            is_pad = not self.tokens.is_real(*place)
            node.spans += self.when("padding", lambda m: is_pad and not m.has_end)
            heights = (y(m, m.losses.get(place)) - floor for m in at)
            outlines = (box(x, floor, w, h) for (x, w), h in zip(at.values(), heights, strict=True))

            def name(moment: Moment) -> str | None:
                text = moment.labels[place].text if place in moment.losses else None
                return text if text and text_width(text, SMALL_FONT) < at[moment][1] else None

            word = self.showing(name, lambda text: label(0, floor + 15, text, "small"))
            varying(word, "transform", (f"translate({x + w / 2:.1f} 0)" for x, w in at.values()))
            parts = [kind("bar", varying(node, "d", outlines)), word]
            return Node("g", {"color": colour(place[0])}, parts)

        def is_off(moment: Moment) -> bool:
            return not math.isclose(moment.mean or 0, moment.alone or 0, abs_tol=1e-4)

        def reading(look: tuple[Message, bool]) -> Node:
            return label(0, 36, look[0], "reading" + " bad" * look[1])

        def means(moment: Moment) -> tuple[Message, bool] | None:
            if moment.mean is None:
                return None
            both = {
                "mark": "✗" if is_off(moment) else "✓",
                "mean": moment.mean,
                "alone": moment.alone,
            }
            text = msg("{mark} mean in the batch {mean:.4f} · alone {alone:.4f}", **both)
            if moment.by_row:
                text = msg("{mark} mean of means {mean:.4f} · over tokens {alone:.4f}", **both)
            return text, is_off(moment)

        waiting = self.when("unseen", lambda m: m.mean is None)
        mean = path("", "link", waiting + self.when("astray", is_off))
        alone = path("", "lever", waiting)
        return [
            label(
                0, 14, msg("Height: a label's loss. Width: its share of the mean."), "tick start"
            ),
            group(
                list(map(bar, spans)), "quiet preview", self.when("later", lambda m: m.mean is None)
            ),
            varying(alone, "d", (f"M0 {y(m, m.alone):.1f}h{room:g}" for m in self.moments)),
            varying(mean, "d", (f"M0 {y(m, m.mean):.1f}h{room:g}" for m in self.moments)),
            self.showing(means, reading),
        ]


Timeline = list[tuple[Step, Moment]]


def _tagging(result: Comparison, window: Window) -> Timeline:
    mask, classes = result.padding.mask, result.parts["labels"]
    places = [(b, t) for b in window.rows for t in window.steps]
    names = own_tags(result.padding.batch, result.architecture)

    def named(number: int) -> str:
        return names[number] if names else str(number)

    real = {
        (b, t): Cell(named(int(classes[b, t])), b, "", key(b, t)) for b, t in places if mask[b, t]
    }
    alone = float(result.alone[mask].mean())

    def moment(losses: Tensor, counted: Tensor, padding: Cell | None) -> Moment:
        labels = {place: cell for place in places if (cell := real.get(place, padding))}
        drawn = {(b, t): float(losses[b, t]) for b, t in places if counted[b, t]}
        mean = float(losses[counted].mean())
        return Moment(labels, drawn, mean, alone, has_padding=padding is not None)

    everything = torch.ones_like(mask)
    start = said(msg("A tagger has one label for each token, padded with 0."), pad_count(result))
    harm = msg("But 0 is a class too, so the padding's losses count in the mean.")
    cure = msg(
        "Pad the labels with −100: `cross_entropy` leaves those out of the sum and the count."
    )
    solo = msg("Here is each sequence alone: the same losses, and the same mean.")
    harm = harm if result.padding.pad_cells else outcome(result, result.masked)
    question = msg("Will the mean loss be what the sequences give alone?")
    padded = moment(result.unmasked, everything, Cell(named(0), style="pad"))
    return [
        (
            Step("input", msg("Labels"), start, "input"),
            replace(padded, mean=None, alone=None),
        ),
        (
            asking(
                Step("unmasked", UNMASKED, harm, "unmasked"),
                question,
                len(real) < len(places),
                "wrong",
            ),
            moment(result.unmasked, everything, Cell("0", style="pad wrong")),
        ),
        (
            Step("masked", MASKED, cure, "masked"),
            moment(result.masked, mask, Cell(IGNORED, style="pad")),
        ),
        (Step("alone", ALONE, solo, "alone"), moment(result.alone, mask, None)),
    ]


def _predicting(run: NextToken, tokens: Tokens) -> Timeline:
    window, plain = tokens.window, run.labels["shift"]

    def moment(way: str) -> Moment:
        labels, losses = {}, {}
        for r, b in enumerate(window.rows):
            for c, given in enumerate(run.labels[way][r].tolist()):
                t = window.steps.start + c
                if given == IGNORE:
                    is_lost = way == "end" and c and plain[r, c] == END
                    labels[b, t] = Cell(IGNORED, style="pad wrong" if is_lost else "pad")
                    continue
                labels[b, t] = Cell(END_TEXT, b) if given == END else tokens.cell(b, t)
                if c:
                    losses[b, t] = float(run.losses[way][r, c - 1])
        counted = run.labels[way][:, 1:] != IGNORE
        meant = plain[:, 1:] != IGNORE if way == "end" else counted
        mean, alone = float(run.losses[way][counted].mean()), float(run.alone[meant].mean())
        return Moment(labels, losses, mean, alone, True, True, pads_with_end=way == "end")

    shifted, shift, average = moment("shift"), msg("Shift"), msg("Mean of means")
    by_row = replace(shifted, by_row=True)
    of_means = sum(share * shifted.losses[place] for place, share in by_row.shares().items())
    hidden = (run.labels["prompt"] != plain).sum(dim=1).tolist()
    prompts = dict(zip(window.rows, hidden, strict=True))
    copy = msg("A language model's labels are a copy of its input, with an end token.")
    moved = msg(
        "They move left by one, so that each token predicts the next. Hugging Face models do "
        "this for you."
    )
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
            Step("copy", shift, copy, "copy"),
            replace(shifted, is_shifted=False, mean=None, alone=None),
        ),
        (Step("shift", shift, moved, "shift"), shifted),
        (
            Step("prompt", msg("Prompt"), prompt, "prompt"),
            replace(moment("prompt"), prompts=prompts),
        ),
        (asking(Step("end", msg("End token"), end, "end"), lost, True, "wrong"), moment("end")),
        (Step("means", average, means, "means"), replace(by_row, mean=of_means)),
        (Step("tokens", average, total, "tokens"), replace(shifted)),
    ]


def loss_scene(
    result: Comparison, run: NextToken | None, window: Window, code: Mapping[str, str]
) -> Scene:
    timeline = _tagging(result, window)
    notes = []
    if not run:
        notes.append(msg("Type words or ids to see a language model's loss too."))
    else:
        timeline += _predicting(run, Tokens(result.padding.batch, window))
        notes += [
            msg("The language model, though, reads only the drawn tokens.")
        ] * window.is_needed
    sheet = Losses(result, window, [moment for _, moment in timeline])
    scene = sheet.scene((step for step, _ in timeline), code, *notes)
    legend = msg("The models are tiny and untrained, and the tagger's labels are made up.")
    if own_tags(result.padding.batch, result.architecture):
        legend = msg("The models are tiny and untrained. The tagger's labels are your file's tags.")
    return with_legend(scene, legend)
