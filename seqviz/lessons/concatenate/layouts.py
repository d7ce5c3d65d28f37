"""Three layouts without padding side by side, and what each costs."""

from dataclasses import replace

from seqviz.draw.layout import BLOCK_GAP, Block, Panel
from seqviz.draw.shapes import listed, panel, slices
from seqviz.draw.svg import group, kind, label, rect
from seqviz.draw.window import choose_window
from seqviz.figures.tokens import Tokens
from seqviz.lessons.concatenate.run import Concatenation
from seqviz.messages import Message, msg, verbatim
from seqviz.tensors.packing import pack

PANELS = ("by_time", "by_row", "jagged", "cost")
BAR, NAMES, STRIP = 120, 210, 1000


def costs(result: Concatenation) -> list[tuple[Message, int, int | None]]:
    """Each layout's cells, and the attention scores that it computes, causal or not."""
    batch, rows, length = result.batch, len(result.rows), result.row_length
    real, own_pairs = sum(batch.lengths), sum(n * n for n in batch.lengths)
    return [
        (msg("padded"), batch.size * batch.longest, batch.size * batch.longest**2),
        (verbatim("PackedSequence"), real, None),
        (msg("concatenated, with a mask"), rows * length, rows * length**2),
        (msg("concatenated, with cu_seqlens"), rows * length, own_pairs),
        (msg("jagged"), real, own_pairs),
    ]


def layout_panels(result: Concatenation) -> list[Panel]:
    batch, packing = result.batch, pack(result.batch)
    tokens = Tokens(batch, choose_window(batch.lengths, 1))
    # Each layout stays on one line, unless its cells would be too narrow to read.
    room = STRIP - BLOCK_GAP[0] * max(batch.size, batch.longest)
    size = replace(tokens.size, width=min(tokens.size.width, max(40, room // sum(batch.lengths))))

    def end_to_end(order: list[int]) -> tuple[list[Block], list[int]]:
        blocks, starts = [], [0]
        for b in order:
            cells = [(starts[-1] + t, tokens.cell(b, t)) for t in range(batch.lengths[b])]
            blocks += slices(cells, size, f"b={b}")
            starts.append(starts[-1] + len(cells))
        return blocks, starts

    by_time = []
    for t in range(batch.longest):
        cells = [(packing.index(b, t), tokens.cell(b, t)) for b in packing.running(t)]
        by_time += slices(cells, size, f"t={t}")
    by_row = [block for row in result.rows for block in end_to_end(row)[0]]
    values, offsets = end_to_end(list(range(batch.size)))
    return [
        panel("by_time", "PackedSequence.data", msg("by time step"), by_time),
        panel(
            "by_row", "input_ids", msg("by sequence, in rows of {n}", n=result.row_length), by_row
        ),
        panel("jagged", msg("A jagged tensor"), f"offsets = {listed(offsets, 7)}", values),
        cost_panel(result),
    ]


def cost_panel(result: Concatenation, is_narrow: bool = False) -> Panel:
    """Each name stands beside its bars, or on a phone above them."""
    left, line, drop = (0, 46, 18) if is_narrow else (NAMES, 24, 0)
    table = costs(result)
    most = [max(row[1] for row in table), max(row[2] or 0 for row in table)]
    nodes = [
        label(left, 12, msg("cells"), "tick start"),
        label(left + BAR + 46, 12, msg("attention pairs"), "tick start"),
    ]
    for n, (name, *counts) in enumerate(table):
        y = 36 + line * n
        nodes.append(label(0, y, name, "reading"))
        for column, count in enumerate(counts):
            x, width = left + column * (BAR + 46), BAR * (count or 0) / most[column]
            if count is None:
                nodes.append(label(x, y + drop, msg("for RNNs only"), "tick start"))
            else:
                nodes += [
                    kind("bar", rect(x, y + drop - 12, width, 14, "bar")),
                    label(x + width + 6, y + drop, f"{count:,}"),
                ]
    return panel(
        "cost",
        msg("What each costs"),
        "",
        Block(group(nodes), left + 2 * (BAR + 46), 20 + line * len(table)),
    )
