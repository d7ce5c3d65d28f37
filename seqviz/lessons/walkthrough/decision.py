"""“Do I need to pack?”: two questions that lead to one of four ways, drawn as a tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from seqviz.draw.layout import Block, Panel
from seqviz.draw.scene import Step
from seqviz.draw.shapes import GAP, Cell, cell_in, picture
from seqviz.draw.svg import Node, Spans, group, kind, label, path, rounded
from seqviz.draw.timeline import View
from seqviz.messages import Message, msg

PANEL = "decision"
STAGE = msg("Do I need to pack?")
LENGTHS = (3, 1, 2)  # of the sketch under each way

Sketch = list[list[Cell]]


def _padded(look: Callable[[int, int], str], order: Sequence[int] = (0, 1, 2)) -> Sketch:
    return [[Cell("", b, look(t, LENGTHS[b])) for t in range(max(LENGTHS))] for b in order]


@dataclass(frozen=True)
class Way:
    name: Message
    when: Message
    advice: Message
    lesson: str
    sketch: Sketch
    code: str


WAYS = {
    "gather": Way(
        msg("Gather"),
        msg("one way"),
        msg(
            "No need to pack. With padding on the right, each row's output at its last real token "
            "is already right. On a CPU this is often faster than packing."
        ),
        "unpack",
        _padded(lambda t, n: "pad" if t >= n else "lit" if t == n - 1 else "dim"),
        "all_steps, _ = lstm(x)  # padded on the right, not packed\n"
        "last = all_steps[torch.arange(len(lengths)), lengths - 1]",
    ),
    "pack": Way(
        msg("Pack"),
        msg("both ways"),
        msg(
            "Pack. A reverse pass would start in the padding, and `h_n` and `c_n` would include "
            "it. Pack to be right, not to be fast: on a CPU it is often slower."
        ),
        "pack",
        [[Cell("", b)] * LENGTHS[b] for b in (0, 2, 1)],
        "packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)\n"
        "output, (h_n, c_n) = lstm(packed)",
    ),
    "mask": Way(
        msg("Mask"),
        msg("most tasks"),
        msg(
            "These layers cannot take a `PackedSequence`. Pad, and give a mask to everything that "
            "mixes positions: attention, convolutions, pooling and the loss."
        ),
        "masks",
        _padded(lambda t, n: "pad" if t >= n else ""),
        "mask = torch.arange(x.shape[1]) < lengths[:, None]\n"
        "attended = F.scaled_dot_product_attention(x, x, x, attn_mask=mask[:, None, :])\n"
        "pooled = (attended * mask[..., None]).sum(dim=1) / lengths[:, None]",
    ),
    "concatenate": Way(
        msg("Concatenate"),
        msg("language model"),
        msg(
            "Lay the sequences end to end. This is called packing too, but it is no "
            "`PackedSequence`: positions must restart, and attention must stay within each one."
        ),
        "concatenate",
        [[Cell("", b) for b, length in enumerate(LENGTHS) for _ in range(length)]],
        "input_ids = torch.cat(sequences)[None]\n"
        "position_ids = torch.cat([torch.arange(n) for n in lengths])[None]\n"
        "cu_seqlens = F.pad(lengths.cumsum(dim=0), (1, 0))  # where each sequence starts",
    ),
}
_KINDS = {
    "rnn": (
        msg("LSTM, GRU, RNN"),
        msg(
            "Does it also run in reverse, or do you need its own `h_n` or `c_n`, say for a decoder?"
        ),
        ("gather", "pack"),
    ),
    "other": (
        msg("Transformer, CNN"),
        msg("Are you training a language model on many texts of different lengths?"),
        ("mask", "concatenate"),
    ),
}


def decision_steps() -> list[Step]:
    """Stepping stops at the first question; its answers lead to the rest."""

    def step(
        name: str, caption: Message, choices: Sequence[tuple[Message, str]], way: Way | None = None
    ) -> Step:
        line = f"do_{name}" if way else ""
        lesson = (msg("Open the lesson"), way.lesson) if way else None
        return Step(
            f"need.{name}",
            STAGE,
            caption,
            line,
            (PANEL,),
            is_passing=name != "model",
            choices=choices,
            link=lesson,
        )

    kinds = [(name, f"need.{key}") for key, (name, _, _) in _KINDS.items()]
    steps = [step("model", msg("Not every model needs packing. What reads your sequences?"), kinds)]
    for key, (_, question, (no, yes)) in _KINDS.items():
        steps.append(step(key, question, [(msg("Yes"), f"need.{yes}"), (msg("No"), f"need.{no}")]))
        steps += [
            step(own, WAYS[own].advice, [(msg("Start again"), "need.model")], WAYS[own])
            for own in (no, yes)
        ]
    return steps


def decision_panel(view: View[str]) -> Panel:
    """Its states are the names of its steps."""
    width = min(view.screen.width, 860)

    def unless(*names: str) -> Spans:
        """Faded once the answers have led elsewhere."""
        wanted = {f"need.{name}" for name in ("model", *names)}
        return view.when("later", lambda name: name not in wanted)

    def branch(x0: float, y0: float, x1: float, y1: float) -> Node:
        return kind("wire", path(f"M{x0:g} {y0}C{x0:g} {y1} {x1:g} {y0} {x1:g} {y1}", "link"))

    def named(x: float, y: float, name: Message) -> list[Node]:
        return [
            rounded(x, y, min(190, width / 2 - 20), 36, "joint", 18),
            label(x, y + 5, name, "spelled"),
        ]

    pitch, nodes = width / 4, named(width / 2, 22, msg("Your model"))
    for n, (key, (name, _, ways)) in enumerate(_KINDS.items()):
        x = (2 * n + 1) * pitch
        nodes.append(
            group([branch(width / 2, 40, x, 86), *named(x, 104, name)], spans=unless(key, *ways))
        )
        for side, own in zip((-0.5, 0.5), ways, strict=True):
            way, middle = WAYS[own], x + side * pitch
            cell = min(40, (pitch - 6) / len(way.sketch[0]), pitch / 4)
            left = middle - cell * len(way.sketch[0]) / 2
            parts = [branch(x, 122, middle, 168), label(middle, 186, way.when, "tick")]
            parts.append(label(middle, 208, way.name, "spelled" if pitch > 100 else "heading"))
            for r, row in enumerate(way.sketch):
                parts += [
                    cell_in(each, round(left + c * cell, 1), 222 + r * 28, round(cell) - GAP, 25)
                    for c, each in enumerate(row)
                ]
            nodes.append(group(parts, spans=unless(key, own)))
    return picture(PANEL, Block(group(nodes), width, 310))
