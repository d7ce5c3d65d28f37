"""Three layouts without padding side by side, and what each costs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from seqviz.draw.layout import Block, Panel
from seqviz.draw.marks import CELL_PADDING
from seqviz.draw.screen import WIDE
from seqviz.draw.shapes import GAP, SMALL_FONT, cell_in, listed, panel
from seqviz.draw.svg import group, kind, label, rect, text_width
from seqviz.draw.table import RUN_GAP, Run, flat
from seqviz.draw.timeline import Timeline, View
from seqviz.figures.tokens import Tokens
from seqviz.lessons.concatenate.picture import State
from seqviz.lessons.concatenate.run import Concatenation
from seqviz.messages import Message, msg, verbatim
from seqviz.tensors.packing import pack

BAR, NAMES = 80, 206
SQUARES = 400  # the width of a layout that is drawn without its words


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


def draw_layouts(
    timeline: Timeline[State],
    result: Concatenation,
    tokens: Tokens,
    is_shown: Callable[[State], bool | None],
) -> None:
    """Where three lines of words would not fit, the batch names the colours of three of squares."""
    batch, window = result.batch, tokens.window
    offsets = [0, *accumulate(batch.lengths)]

    def end_to_end(order: Sequence[int]) -> list[Run]:
        starts = dict(
            zip(order, accumulate((batch.lengths[b] for b in order), initial=0), strict=False)
        )
        return [
            Run(
                f"b={b}",
                [(starts[b] + t, tokens.cell(b, t)) for t in window.steps[: window.length(b)]],
            )
            for b in order
            if b in window.rows
        ]

    by_row = [run for row in result.rows for run in end_to_end(row)]
    layouts: list[tuple[str, str | Message, str | Message, list[Run]]] = [
        (
            "by_time",
            "PackedSequence.data",
            msg("by time step"),
            tokens.runs(pack(batch), tokens.cell),
        ),
        ("by_row", "input_ids", msg("by sequence, in rows of {n}", n=result.row_length), by_row),
        (
            "jagged",
            msg("A jagged tensor"),
            f"offsets = {listed(offsets, 7)}",
            end_to_end(range(batch.size)),
        ),
    ]
    words = sum(
        text_width(tokens.text(*at), SMALL_FONT) + CELL_PADDING + RUN_GAP for at in tokens.places()
    )
    has_words = words <= WIDE - NAMES - 2 * BAR - 120

    def layout(n: int, view: View[State]) -> Panel:
        name, title, note, runs = layouts[n]
        drawn = (
            flat(view.screen, runs)
            if has_words
            else _squares(runs, min(SQUARES, view.screen.width))
        )
        return panel(view.screen, name, title, note, drawn)

    def key_to_colours(view: View[State]) -> Panel:
        return panel(
            view.screen, "sequences", "sequences", "", tokens.grid(view, tokens.real).block()
        )

    if not has_words:
        timeline.draw(key_to_colours, is_shown)
        timeline.scene.break_line()
    timeline.scene.add(*(timeline.drawing(partial(layout, n), is_shown) for n in range(3)))
    timeline.draw(partial(_costs_panel, result), is_shown)


def _squares(runs: Sequence[Run], width: float) -> Block:
    count, nodes, x = sum(len(run.cells) for run in runs), [], 0.0
    pitch = min(22, (width - GAP * len(runs)) / max(count, 1))
    for run in runs:
        for _, cell in run.cells:
            nodes.append(cell_in(replace(cell, text=""), round(x, 1), 0, round(pitch - 1, 1), 22))
            x += pitch
        x += GAP
    return Block(group(nodes), x, 22)


def _costs_panel(result: Concatenation, view: View[State]) -> Panel:
    """Each name stands beside its bars, or on a phone above them."""
    left, line, drop = (0, 46, 18) if view.screen.is_narrow else (NAMES, 24, 0)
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
        view.screen,
        "cost",
        msg("What each costs"),
        "",
        Block(group(nodes), left + 2 * (BAR + 46), 20 + line * len(table)),
    )
