"""Marks the rows of a picture that the app lets a learner change. The marks draw nothing."""

import json
from collections.abc import Sequence

from seqviz.draw.svg import Node

HANDLE_ROOM = 6  # how far a handle stands out past its token


def touchable_rows(
    node: Node, lengths: Sequence[int], pitch: tuple[float, float], most: int | None = None
) -> Node:
    """`node` holds tokens that stand `pitch` apart, of rows that can be up to `most` long.

    They get handles only if `lengths`, those of the whole batch as drawn, are the typed ones.
    """
    node.attributes["data-rows"] = json.dumps({"lengths": lengths, "pitch": pitch, "most": most})
    return node


def touchable_token(node: Node, b: int, t: int) -> Node:
    """`node` is a group around the cell of a real token. A row's last token takes its handle."""
    node.attributes["data-token"] = f"{b},{t}"
    return node


def new_row_place(x: float, y: float) -> Node:
    """The middle of the button that adds a row, which takes 16 × 16."""
    return Node("g", {"data-new-row": "", "transform": f"translate({x:g} {y:g})"})
