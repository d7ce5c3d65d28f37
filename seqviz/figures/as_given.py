"""A padded batch as it was given: tokens, mask, positions and labels aligned, with its faults."""

from collections import Counter
from collections.abc import Iterator

from seqviz.batch import Batch, Given
from seqviz.draw.layout import Block
from seqviz.draw.scene import Scene, Step
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, panel, shape, ticks
from seqviz.draw.table import table
from seqviz.figures.tokens import rows_named
from seqviz.messages import Message, joined, msg

PANEL = "given"
IGNORE = -100
MOST_ROWS, MOST_COLUMNS = 6, 24

Fault = tuple[str, int, int]  # a tensor's name, a row and a column


def disagreements(given: Given, pad_id: float) -> dict[Message, list[Fault]]:
    """Each kind of fault that the tensors have, with its cells."""
    hidden = [
        i
        for ids, mask in zip(given.ids, given.mask, strict=True)
        for i, m in zip(ids, mask, strict=True)
        if not m
    ]
    pad = Counter(hidden).most_common(1)[0][0] if hidden else pad_id
    found: dict[Message, list[Fault]] = {}
    for b in range(len(given.ids)):
        for what, name, t in _faults_of_row(given, b, pad):
            found.setdefault(what, []).append((name, b, t))
    return found


def _faults_of_row(given: Given, b: int, pad: float) -> Iterator[tuple[Message, str, int]]:
    ids, mask = given.ids[b], given.mask[b]
    real = [t for t, flag in enumerate(mask) if flag]
    for t, flag in enumerate(mask):
        if not flag and ids[t] != pad:
            yield msg("the mask hides a token that is not the pad id"), "attention_mask", t
    for edge in (real, real[::-1]):
        run = next((edge[:n] for n, t in enumerate(edge) if ids[t] != pad), [])
        # One is no fault: GPT-style tokenizers pad with their end token.
        for t in run if len(run) > 1 else ():
            yield msg("the mask lets padding through"), "attention_mask", t

    if positions := given.others.get("position_ids"):
        expected = 0
        for t in real:
            expected = expected if positions[b][t] else 0  # a concatenated row starts again
            if positions[b][t] != expected:
                yield msg("`position_ids` do not count the real tokens from 0"), "position_ids", t
            expected += 1

    if labels := given.others.get("labels"):
        for t, flag in enumerate(mask):
            if not flag and labels[b][t] != IGNORE:
                yield (
                    msg("padding has a label, where −100 would leave it out of the loss"),
                    "labels",
                    t,
                )
        if (
            len(real) > 2
            and len(set(ids)) > 2
            and all(labels[b][t] == ids[t + 1] for t in real[:-1])
        ):
            for t in real[:-1]:
                yield (
                    msg("the labels are shifted already, and Hugging Face models shift them again"),
                    "labels",
                    t,
                )


def _caption(given: Given, found: dict[Message, list[Fault]]) -> Message:
    parts = [
        msg("Your batch as you gave it, padded on the left.")
        if given.is_left
        else msg("Your batch as you gave it.")
    ]
    for what, faults in found.items():
        parts.append(
            msg(
                "In b = {rows}, {what}.",
                rows=rows_named(sorted({b for _, b, _ in faults})),
                what=what,
            )
        )
    if not found:
        parts.append(msg("Its tensors agree with each other."))
    if given.is_left and "position_ids" not in given.others:
        parts.append(msg("Without `position_ids`, learned positions are shifted by the padding."))
    return joined(parts, " ")


def add_as_given(scene: Scene, batch: Batch) -> None:
    """A last step, on which the scene opens, if the batch came with more than its sequences."""
    if (given := batch.given) is None:
        return
    found = disagreements(given, batch.pad_id)
    wrong = {fault for faults in found.values() for fault in faults}
    size, width = len(given.ids), len(given.ids[0])
    # Of a large batch, what is wrong comes first; else, where the padding begins.
    rows = sorted(
        sorted(range(size), key=lambda b: all(b != own for _, own, _ in wrong))[:MOST_ROWS]
    )
    edge = min(map(sum, given.mask))
    middle = min((t for _, _, t in wrong), default=width - edge if given.is_left else edge)
    first = max(0, min(middle - MOST_COLUMNS // 2, width - MOST_COLUMNS))
    columns = range(width)[first : first + MOST_COLUMNS]

    tensors = {"input_ids": given.ids, "attention_mask": given.mask, **given.others}

    def cell(name: str, b: int, t: int) -> Cell:
        value = tensors[name][b][t]
        is_pad = value == IGNORE if name == "labels" else not given.mask[b][t]
        return Cell(str(value), b, "pad" * is_pad + " wrong" * ((name, b, t) in wrong))

    def block(screen: Screen, b: int) -> Block:
        cells = [[cell(name, b, t) for t in columns] for name in tensors]
        return table(screen, cells, [f"{name}[{b}]" for name in tensors], ticks("t", columns))

    note: Message | str = shape("BT", (size, width))
    if (len(rows), len(columns)) != (size, width):
        note = msg(
            "{shape}; {rows} rows and {columns} columns are drawn",
            shape=note,
            rows=len(rows),
            columns=len(columns),
        )
    title, shape_note = msg("As given"), note
    scene.add(
        lambda screen: panel(screen, PANEL, title, shape_note, [block(screen, b) for b in rows])
    )
    if given.is_left:
        note = msg(
            "You gave this batch padded on the left. “As given” shows it so; the other steps pad "
            "it anew."
        )
        scene.notes = [*scene.notes, note]
    scene.apart = (*scene.apart, PANEL)
    scene.opens_on = scene.add_step(
        Step(PANEL, msg("As given"), _caption(given, found), panels=(PANEL,))
    )
