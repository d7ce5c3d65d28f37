"""The parts of a question of judgement: lines of code, masks and words to choose from."""

import textwrap
from collections.abc import Sequence

from seqviz.draw.layout import Block, Panel
from seqviz.draw.screen import NARROW, Screen
from seqviz.draw.shapes import FONT, Cell, panel, ticks
from seqviz.draw.svg import Node, group, label, rect, text_width
from seqviz.draw.table import table
from seqviz.lessons.practice.questions import Comparison, Mask, Option, result_text
from seqviz.messages import Message, msg

CODE_ADVANCE = 7.9  # of one character
LINE_HEIGHT = 18
INDENT = 28  # room for a line's number
COLUMNS, PHONE_COLUMNS = 80, int((NARROW - INDENT - 8) / CODE_ADVANCE)


def _lines(screen: Screen, lines: Sequence[str]) -> list[tuple[list[Node], float, float]]:
    """Each line's labels, width and height."""
    columns = PHONE_COLUMNS if screen.is_narrow else COLUMNS
    wrapped = [textwrap.wrap(line, columns, subsequent_indent="    ") for line in lines]
    width = INDENT + 8 + CODE_ADVANCE * max(len(part) for parts in wrapped for part in parts)
    drawn = []
    for number, parts in enumerate(wrapped, 1):
        nodes = [label(13, 20, str(number), "tick")]
        nodes += [label(INDENT, 20 + n * LINE_HEIGHT, p, "source") for n, p in enumerate(parts)]
        drawn.append((nodes, width, 13.0 + LINE_HEIGHT * len(parts)))
    return drawn


def _stacked(blocks: Sequence[Block], gap: int) -> Block:
    nodes, y = [], 0.0
    for block in blocks:
        nodes.append(Node("g", {"transform": f"translate(0 {y:g})"}, [block.node]))
        y += block.height + gap
    return Block(group(nodes), blocks[0].width, y - gap)


def listing_panel(screen: Screen, lines: Sequence[str]) -> Panel:
    drawn = [Block(group(nodes), width, height) for nodes, width, height in _lines(screen, lines)]
    return panel(screen, "listing", msg("The code"), "", _stacked(drawn, -8))


def _mask(screen: Screen, number: int, mask: Mask) -> tuple[list[Node], float, float]:
    cells = [
        [Cell("T", style="total") if on else Cell("F", style="plain dim") for on in row]
        for row in mask
    ]
    block = table(screen, cells)
    moved = Node("g", {"transform": "translate(24 8)"}, [block.node])
    # Numbered, so that a room can vote on them.
    return (
        [label(13, 25, str(number), "reading middle"), moved],
        block.width + 42,
        block.height + 16,
    )


def _words(words: Message) -> tuple[list[Node], float, float]:
    return [label(14, 25, words)], text_width(str(words), FONT) + 28, 40


def options_panel(
    screen: Screen, options: Sequence[Option], title: Message, marks: Sequence[str]
) -> Panel:
    shown = [option.shows for option in options]
    lines = [each for each in shown if isinstance(each, str)]
    drawn = _lines(screen, lines) if lines else []
    drawn += [_mask(screen, n, each) for n, each in enumerate(shown, 1) if isinstance(each, tuple)]
    drawn += [_words(each) for each in shown if isinstance(each, Message)]
    blocks = []
    for number, ((nodes, width, height), style) in enumerate(zip(drawn, marks, strict=True), 1):
        # A sign in the corner, so that colour is not the only one.
        signs = [label(width - 3, 14, sign, f"mark {name}") for name, sign in _SIGNS.items()]
        node = group([rect(0, 0, width, height), *nodes, *signs], f"option {style}")
        node.attributes |= {"data-key": f"option{number}", "data-answer": number}
        blocks.append(Block(node, width, height))
    return panel(screen, "options", title, "", _stacked(blocks, 4) if lines else blocks)


_SIGNS = {"if-right": "✓", "if-wrong": "✗"}


def comparison_panel(screen: Screen, comparison: Comparison, name: str = "comparison") -> Panel:
    cells = [
        [
            Cell(result_text(in_batch), b, "wrong" if b in comparison.differing else ""),
            Cell(result_text(comparison.alone[b]), b),
        ]
        for b, in_batch in enumerate(comparison.in_batch)
    ]
    rows, columns = ticks("b", range(len(cells))), (msg("in the batch"), msg("alone"))
    return panel(
        screen, name, msg("Result"), "", table(screen, cells, rows, columns, for_fingers=True)
    )
