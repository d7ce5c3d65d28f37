"""A padded batch as it was given: tokens, mask, positions and labels aligned, with its faults."""

from seqviz.batch import Batch, Given
from seqviz.draw.layout import Block
from seqviz.draw.scene import Scene, Step
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, panel, shape, ticks
from seqviz.draw.svg import text_width
from seqviz.draw.table import table
from seqviz.figures.batch_faults import IGNORE, Inspection, inspect_batch
from seqviz.figures.tokens import rows_named
from seqviz.messages import Message, joined, msg

PANEL = "given"
MOST_ROWS, MOST_COLUMNS = 6, 24


def _caption(given: Given, found: Inspection) -> Message:
    parts = [
        msg("Your batch as you gave it, padded on the left.")
        if found.is_left
        else msg("Your batch as you gave it.")
    ]
    for what, faults in found.faults.items():
        parts.append(
            msg(
                "In b = {rows}, {what}.",
                rows=rows_named(sorted({b for _, b, _ in faults})),
                what=what,
            )
        )
    if found.checks and not found.faults:
        parts.append(msg("Checked, with no fault found: {checks}.", checks=joined(found.checks)))
    if found.has_own_targets:
        parts.append(
            msg("The labels are read as a decoder's targets, and not compared with the ids.")
        )
    for name in given.not_compared:
        parts.append(
            msg("`{name}`: not compared, as only integers in the ids' shape can be.", name=name)
        )
    if found.is_left and "position_ids" not in (*given.others, *given.not_compared):
        parts.append(msg("Without `position_ids`, learned positions are shifted by the padding."))
    return joined(parts, " ")


def _text_width(cell: Cell) -> float:
    return text_width(cell.text, 1)


def add_as_given(scene: Scene, batch: Batch) -> None:
    """A last step, on which the scene opens, if the batch came with more than its sequences."""
    if (given := batch.given) is None:
        return
    found = inspect_batch(given, batch.pad_id)
    wrong = {fault for faults in found.faults.values() for fault in faults}
    size, width = len(given.ids), len(given.ids[0])
    # Of a large batch, what is wrong comes first; else, where the padding begins.
    rows = sorted(
        sorted(range(size), key=lambda b: all(b != own for _, own, _ in wrong))[:MOST_ROWS]
    )
    edge = min(map(sum, given.mask))
    middle = min((t for _, _, t in wrong), default=width - edge if found.is_left else edge)
    first = max(0, min(middle - MOST_COLUMNS // 2, width - MOST_COLUMNS))
    columns = range(width)[first : first + MOST_COLUMNS]

    tensors = {"input_ids": given.ids, "attention_mask": given.mask, **given.others}

    def cell(name: str, b: int, t: int) -> Cell:
        value = tensors[name][b][t]
        is_pad = value == IGNORE if name == "labels" else not given.mask[b][t]
        return Cell(str(value), b, "pad" * is_pad + " wrong" * ((name, b, t) in wrong))

    cells = {b: [[cell(name, b, t) for t in columns] for name in tensors] for b in rows}
    lines = [cells[b][n] for n in range(len(tensors)) for b in rows]
    widest = [max(column, key=_text_width) for column in zip(*lines, strict=True)]

    def block(screen: Screen, b: int) -> Block:
        names = [f"{name}[{b}]" for name in tensors]
        return table(screen, cells[b], names, ticks("t", columns), room_for=widest)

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
    if found.is_left:
        note = msg(
            "You gave this batch padded on the left. “As given” shows it so; the other steps pad "
            "it anew."
        )
        scene.notes = [*scene.notes, note]
    scene.apart = (*scene.apart, PANEL)
    scene.opens_on = scene.add_step(
        Step(PANEL, msg("As given"), _caption(given, found), panels=(PANEL,))
    )
