"""Marks the rows of a picture that the app lets a learner change. The marks draw nothing."""

import json
from collections.abc import Sequence

from seqviz.draw.svg import Node

NEW_ROW_ROOM = 14  # under a grid, for the button that adds a row


def touchable_rows(
    node: Node, lengths: Sequence[int], pitches: Sequence[float], *, is_down: bool, most: int | None
) -> Node:
    """`node` holds rows that can be up to `most` long, and `pitches` has each column's size.

    They get handles only if `lengths`, those of the whole batch as drawn, are the typed ones.
    """
    marks = {"lengths": lengths, "pitches": pitches, "isDown": is_down, "most": most}
    node.attributes["data-rows"] = json.dumps(marks, separators=(",", ":"))
    return node


def touchable_token(node: Node, b: int, t: int, column: int) -> Node:
    """`node` is a group around the cell of a real token. A row's last token takes its handle."""
    node.attributes |= {"data-token": f"{b},{t}", "data-column": column}
    return node


def new_row_place(x: float, y: float) -> Node:
    """The middle of the button that adds a row, which takes 16 × 16."""
    return Node("g", {"data-new-row": "", "transform": f"translate({x:g} {y:g})"})


def changes_setting(node: Node, **changes: object) -> Node:
    """A click on `node`, or Enter, asks the app for these settings. An export cannot."""
    node.attributes["data-change"] = json.dumps(changes)
    return node
