"""Each sequence's T × T scores, the mask that slides over them, and the softmax."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, product

from torch import Tensor

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import GAP, SMALL_FONT, Cell, Size, number
from seqviz.draw.svg import Node, group, kind, label, path, rect, shortened, text_width, varying
from seqviz.draw.window import Window
from seqviz.figures.arcs import weight_cell
from seqviz.lessons.masks.run import Comparison
from seqviz.lessons.masks.sheet import (
    ALONE,
    MASKED,
    TOKEN,
    TOP,
    UNMASKED,
    WHICH,
    Sheet,
    asking,
    box,
    keyed,
    named,
    outcome,
    pad_count,
    said,
)
from seqviz.messages import Message, msg

SWITCH = {"both": msg("Both ways"), "causal": msg("Causal")}
MASK_Y, MASK_HEIGHT = TOP + TOKEN + 4, 22
MATRIX_Y, BAR = MASK_Y + MASK_HEIGHT + 8, 24
DARKEST = 0.55  # so that a weight's number can be read


@dataclass(frozen=True)
class Moment:
    way: str  # the run, by its name in `Comparison.parts`
    shows: str = "weights"  # or "scores", or "infinity": scores with the mask applied
    marks_padding: bool = False  # the mask is True on padding, instead of 1 on tokens
    is_causal: bool = False

    @property
    def has_mask(self) -> bool:
        return self.way not in ("unmasked", "alone")

    def part(self, way: str = "") -> str:
        return "causal " * self.is_causal + (way or self.way)


MOMENTS = {
    "input": Moment("unmasked", "scores"),
    "unmasked": Moment("unmasked"),
    "mask": Moment("masked", "scores"),
    "infinity": Moment("masked", "infinity"),
    "masked": Moment("masked"),
    "alone": Moment("alone"),
    "polarity": Moment("masked", marks_padding=True),
    "flipped": Moment("flipped"),
    "empty": Moment("empty"),
    "fused": Moment("fused"),
}
# Each with the class of the marks that would give its answer away.
_QUESTIONS = {
    "unmasked": (WHICH, "bad"),
    "infinity": (msg("What must a masked score become, so that it gets no weight?"), "spelled"),
    "flipped": (msg("What happens if `attention_mask.bool()` is passed in its place?"), "bad"),
    "unmasked.causal": (msg("With only the causal mask, which sequences go wrong?"), "weight"),
}


def _written(value: float) -> str:
    return "NaN" if math.isnan(value) else number(value) if value else "0"


class Matrices(Sheet[Moment]):
    margins = (54, 34)

    @property
    def line(self) -> int:
        return max(20, min(44, 160 // self.columns))

    def y(self, q: int) -> float:
        return MATRIX_Y + (q - self.window.steps.start) * self.line

    @property
    def height(self) -> float:
        return self.y(self.window.steps.stop) + 2 * BAR + 40

    @cached_property
    def wrong(self) -> dict[str, Tensor]:
        parts = self.result.parts
        return {
            m.part(): self.result.wrong(parts[m.part()], parts[m.part("alone")]).any(dim=2)
            for m in self.moments
        }

    def weights(self, moment: Moment, way: str = "") -> Tensor:
        return self.result.parts[f"{moment.part(way)} weights"]

    def is_masked(self, moment: Moment, b: int, q: int, k: int) -> bool:
        is_real = self.tokens.is_real
        if moment.way in ("empty", "fused") and not is_real(b, q):
            return True
        return moment.has_mask and is_real(b, k) == (moment.way == "flipped")

    def is_alone(self, moment: Moment) -> bool:
        return moment.way == "alone"

    def parts(self, b: int) -> list[Node]:
        steps = self.window.steps
        return [
            *(self._mask(b, k) for k in steps),
            label(self.margins[0] - 6, MASK_Y + 15, "mask", "tick end"),
            *(self._mask_over(b, q) for q in steps),
            *(self._query(b, q) for q in steps),
            *self._shares(b),
            self.verdict(
                TOP - 6,
                lambda m: (
                    bool(self.wrong[m.part()][b].any())
                    if m.shows == "weights" and self.window.lengths[b]
                    else None
                ),
            ),
        ]

    def _mask(self, b: int, k: int) -> Node:
        is_real = self.tokens.is_real(b, k)

        def look(moment: Moment) -> Cell:
            if not moment.has_mask:
                return Cell("", style="future")
            text = str(is_real if moment.way == "flipped" else int(is_real))
            text = str(not is_real) if moment.marks_padding else text
            return Cell(text, style="total" if is_real == (moment.way == "flipped") else "plain")

        return self.showing(look, lambda cell: self.cell(cell, k, MASK_Y, MASK_HEIGHT))

    def _mask_over(self, b: int, q: int) -> Node:
        """The mask is one row, and a copy of it slides down to each row of scores."""

        def cover(k: int) -> Node:
            off = self.when("gone", lambda m: not self.is_masked(m, b, q, k))
            return rect(self.left(k), 0, self.pitch - GAP, self.line - GAP, "shut", off)

        ys = (self.y(q) if moment.has_mask else MASK_Y for moment in self.moments)
        covers = group([cover(k) for k in self.window.steps])
        return varying(covers, "transform", (f"translate(0 {y:g})" for y in ys))

    def _query(self, b: int, q: int) -> Node:
        is_real, y = self.tokens.is_real(b, q), self.y(q) + self.line / 2 + 3
        name = (self.tokens.text(b, q) or f"t={q}") if is_real else self.tokens.pad_text

        def mark(moment: Moment) -> str | None:
            output = self.result.parts[moment.part()][b, q]
            if moment.shows != "weights":
                return None
            if output.isnan().any():
                return "NaN"
            if is_real:
                return "✗" if self.wrong[moment.part()][b, q] else "✓"
            return "0" if moment.way == "fused" and not output.any() else None

        x = self.left(self.window.steps.stop) + 2
        absent = () if is_real else self.when("gone", self.is_alone)
        nodes = [
            label(
                self.margins[0] - 6, y, shortened(name, 12, self.margins[0] - 8), "tick end", absent
            ),
            *(self._pair(b, q, k) for k in self.window.steps),
            self.showing(mark, lambda s: label(x, y, s, "reading" + " bad" * (s in ("✗", "NaN")))),
        ]
        if is_real:
            return group(nodes)
        # Nothing uses a padding position's output, until it is NaN.
        faint = self.when("later", lambda m: m.way not in ("empty", "fused"))
        return group(nodes, "quiet", faint)

    def _pair(self, b: int, q: int, k: int) -> Node:
        x, y, size = self.left(k), self.y(q), Size(self.pitch - GAP, self.line - GAP)
        is_real = self.tokens.is_real

        def look(moment: Moment) -> tuple[str, float] | None:
            if moment.way == "alone" and not (is_real(b, q) and is_real(b, k)):
                return None
            if moment.shows == "weights":
                weight = float(self.weights(moment)[b, q, k])
                return _written(weight), round(weight, 2) if weight > 0 else -1
            is_future = moment.is_causal and k > q
            if is_future or (moment.shows == "infinity" and self.is_masked(moment, b, q, k)):
                return "−∞", -1
            return number(float(self.result.parts["scores"][b, q, k])), -1

        def draw(look: tuple[str, float]) -> Node:
            text, weight = look
            style = {"NaN": "bad", "−∞": "spelled"}.get(text, "")
            figure = self.figure(x + size.width / 2, y + size.height / 2 + 4.5, text, style)
            if weight < 0:
                return figure
            is_astray = is_real(b, q) and not is_real(b, k)
            return group([weight_cell(x, y, size, b, weight * DARKEST, is_astray), figure])

        nodes = [rect(x, y, size.width, size.height, "outline"), self.showing(look, draw)]
        if k > q:
            past = self.when("gone", lambda m: not m.is_causal)
            nodes.insert(1, rect(x, y, size.width, size.height, "shut", past))
        if not (is_real(b, q) and is_real(b, k)):
            nodes[0].spans = self.when("unseen", self.is_alone)
        return keyed(group(nodes), f"pair {b},{q},{k}")

    def _shares(self, b: int) -> list[Node]:
        """The last token's row of weights as one bar, which the softmax always fills."""
        steps = self.window.steps
        if not self.window.length(b):
            return []
        q, y = steps[self.window.length(b) - 1], self.y(steps.stop) + 22
        token = shortened(self.tokens.text(b, q) or f"t={q}", 13, 90)
        return [
            label(self.margins[0], y - 6, msg("What “{token}” reads", token=token), "tick start"),
            *self._bar(b, q, y, "", msg("batch")),
            *self._bar(b, q, y + BAR + 4, "alone", msg("alone")),
        ]

    def _bar(self, b: int, q: int, y: float, way: str, name: Message) -> list[Node]:
        steps, left, room = self.window.steps, self.margins[0], self.columns * self.pitch - GAP
        edges = {}
        for moment in self.moments:
            row = self.weights(moment, way)[b, q, steps.start : steps.stop].nan_to_num()
            row = row * room * bool(way or moment.shows == "weights")
            edges[moment] = list(accumulate(row.tolist(), initial=left))

        def share(place: int) -> list[Node]:
            is_real = self.tokens.is_real(b, steps[place])
            text = self.tokens.text(b, steps[place]) if is_real else self.tokens.pad_text
            spans = {m: (at[place], at[place + 1] - at[place]) for m, at in edges.items()}
            bar = path("", "bar" if is_real else "bar padding")
            bar.spans = self.when("unseen", lambda m: not spans[m][1])
            varying(bar, "d", (box(x, y, width, BAR) for x, width in spans.values()))
            tight = self.when("unseen", lambda m: spans[m][1] < text_width(text, SMALL_FONT) + 4)
            word = group([label(0, y + BAR / 2 + 4, text, "small")], spans=tight)
            middles = (f"translate({x + width / 2:.1f} 0)" for x, width in spans.values())
            return [kind("bar", bar), varying(word, "transform", middles)]

        return [
            label(left - 6, y + BAR / 2 + 4, name, "tick end"),
            rect(left, y, room, BAR, "slot"),
            *(node for place in range(len(steps)) for node in share(place)),
        ]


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
        "input": (msg("Scores"), said(scores, pad_count(result))),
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


def attention_scene(result: Comparison, window: Window, code: Mapping[str, str]) -> Scene:
    steps, moments = [], []
    is_harmed = result.wrong(result.unmasked)[window.rows].any()
    for position, is_causal in zip(SWITCH, (False, True), strict=True):
        for name, (stage, caption) in _captions(result, is_causal).items():
            if name in ("empty", "fused") and not result.padding.pad_cells:
                caption = outcome(result, result.masked)
            full = f"{name}.causal" if is_causal else name
            step = Step(full, stage, caption, full, positions=(position,), twin=name)
            if full in _QUESTIONS:
                question, mark = _QUESTIONS[full]
                step = asking(step, question, is_harmed, mark)
            steps.append(step)
            moments.append(replace(MOMENTS[name], is_causal=is_causal))
    scene = Matrices(result, window, moments).scene(steps, code)
    scene.switches = [SWITCH]
    mask, weights = result.padding.mask, result.parts["unmasked weights"]
    on_padding = ((weights * ~mask[:, None]).sum(dim=2) * mask).sum(dim=1)
    on_padding /= result.lengths.clamp(min=1)
    for b, q, k in product(window.rows, window.steps, window.steps):
        scene.details[f"pair {b},{q},{k}"] = msg(
            "{query} reads {key}: score {score}. With no mask at all, this sequence gives "
            "{share:.0%} of its attention to padding.",
            query=named(result, b, q),
            key=named(result, b, k),
            score=number(float(result.parts["scores"][b, q, k])),
            share=float(on_padding[b]),
        )
    return scene
