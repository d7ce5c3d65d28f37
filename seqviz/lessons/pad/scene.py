"""Tokens become ids, the ids a rectangle, and the lengths a mask."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum, auto

from torch import Tensor

from seqviz.batch import format_value
from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene, Step, still
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, listed, panel, shape
from seqviz.draw.timeline import Timeline, View, still_view
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import SIDE, Tokens, key, quoted
from seqviz.messages import Message, msg
from seqviz.tensors.padding import Padding

CELLS_PER_TOKEN = 5
TITLE = msg("Pad: a ragged list becomes a rectangle")


class Stage(IntEnum):
    LIST = auto()
    IDS = auto()
    PADDED = auto()
    MASK = auto()


def _axes(padding: Padding, third: str) -> str:
    return ("BT" if padding.batch_first else "TB") + third


def _shown(value: Tensor) -> str:
    """A frame of padding is one number throughout, and a real frame is drawn as a vector."""
    return format_value(value.flatten()[0].item())


def _token_at(padding: Padding, b: int, t: int) -> int | None:
    """Which token of sequence `b` stands at step `t` of the grid."""
    place = t - padding.start(b)
    return place if 0 <= place < padding.batch.lengths[b] else None


def _details(padding: Padding, tokens: Tokens) -> dict[str, Message]:
    def where(b: int, t: int) -> str:
        return f"{b}, {t}" if padding.batch_first else f"{t}, {b}"

    details = {}
    for b in tokens.window.rows:
        for t in tokens.window.steps:
            place = _token_at(padding, b, t)
            if place is None:
                details[f"pad {key(b, t)}"] = msg(
                    "`padded[{where}]` is padding, and `mask[{where}]` is False.", where=where(b, t)
                )
            for own in {place, t if tokens.is_real(b, t) else None}:
                if own is not None:
                    details[key(b, own)] = msg(
                        "{token}: `sequences[{b}][{t}]` ↔ `padded[{where}]` = {value}",
                        token=quoted(padding.batch, b, own),
                        b=b,
                        t=own,
                        where=where(b, own + padding.start(b)),
                        value=format_value(padding.batch.values[b][own]),
                    )
    return details


def pad_scene(padding: Padding, window: Window, code: Mapping[str, str]) -> Scene:
    batch, tokens = padding.batch, Tokens(padding.batch, window)
    scene = Scene(TITLE, code, details=_details(padding, tokens))
    timeline, panels = Timeline[Stage](scene), _Panels(padding, tokens)

    caption = msg(
        "The lengths are {lengths}, but all rows of a tensor must be equally long.",
        lengths=listed(batch.lengths),
    )
    if len(set(batch.lengths)) == 1:
        caption = msg(
            "The lengths are {lengths}, so these rows already make a rectangle.",
            lengths=listed(batch.lengths),
        )
    timeline.add(Stage.LIST, Step("list", msg("Sequences"), caption, "list"))
    if batch.tokens:
        caption = msg(
            "Tensors hold numbers, so each of the {count} different tokens gets an id, and id "
            "{pad} stands for `{name}`.",
            count=len(batch.vocabulary),
            pad=batch.pad_id,
            name=batch.pad_token,
        )
        timeline.add(Stage.IDS, Step("ids", msg("Ids"), caption, "list"))
    question = msg("What shape does the padded tensor have?")
    answer = [shape(_axes(padding, "F"), padding.padded.shape)]
    close_up = ("tokens" if batch.tokens else "list", "padded")
    step = Step("pad", msg("Pad"), _caption(padding), "pad", close_up, question, answer=answer)
    scene.opens_on = timeline.add(Stage.PADDED, step)
    caption = msg(
        "The mask comes from the lengths, never from the values: {real} of the {cells} cells are "
        "real, and {share:.0%} is padding.",
        real=padding.cells - padding.pad_cells,
        cells=padding.cells,
        share=padding.pad_cells / padding.cells,
    )
    question = msg("What share of the cells is padding?")
    answer = [f"{padding.pad_cells / padding.cells:.0%}", "False"]
    step = Step("mask", msg("Mask"), caption, "mask", ("padded", "mask"), question, answer=answer)
    timeline.add(Stage.MASK, step)

    scene.add(overview(window))
    if batch.tokens:
        timeline.draw(panels.words)
    timeline.draw(panels.ids, lambda stage: stage >= Stage.IDS or not batch.tokens or None)
    scene.break_line()
    timeline.draw(panels.padded, lambda stage: stage >= Stage.PADDED or None)
    timeline.draw(panels.mask, lambda stage: stage >= Stage.MASK or None)
    return scene


@dataclass(frozen=True)
class _Panels:
    padding: Padding
    tokens: Tokens

    def words(self, view: View[Stage]) -> Panel:
        grid = self.tokens.grid(view, self.tokens.real, is_editable=True)
        return panel(view.screen, "tokens", "tokens", "", grid.block())

    def ids(self, view: View[Stage]) -> Panel:
        tokens, batch = self.tokens, self.padding.batch

        def cell(b: int, t: int) -> Cell | None:
            if not tokens.is_real(b, t):
                return None
            text = None if batch.features else format_value(batch.values[b][t])
            return tokens.cell(b, t, source="tokens", text=text)

        grid = tokens.grid(view, cell, is_editable=True)
        grid.caption(SIDE, "lengths")
        for b in tokens.window.rows:
            grid.cell(b, SIDE, Cell(str(batch.lengths[b]), style="total"))
        note = msg("a list of {n}", n=batch.size)
        return panel(view.screen, "list", "sequences", note, grid.block())

    def _cell(self, b: int, t: int, text: str, source: str = "") -> Cell:
        place = _token_at(self.padding, b, t)
        if place is None:
            return Cell(text, b, "pad", f"pad {key(b, t)}")
        return Cell(text, b, "", key(b, place), source=source)

    def padded(self, view: View[Stage]) -> Panel:
        padding = self.padding

        def cell(b: int, t: int) -> Cell:
            drawn, place = (
                self._cell(b, t, _shown(padding.rows[b, t]), "list"),
                _token_at(padding, b, t),
            )
            return drawn if place is None else replace(drawn, vector=self.tokens.vector(b, place))

        grid = self.tokens.grid(view, cell, batch_first=padding.batch_first)
        note = shape(_axes(padding, "F"), padding.padded.shape)
        return panel(view.screen, "padded", "padded", note, grid.block())

    def mask(self, view: View[Stage]) -> Panel:
        padding = self.padding
        mask = (padding.mask if padding.batch_first else padding.mask.T).tolist()
        grid = self.tokens.grid(
            view, lambda b, t: self._cell(b, t, str(mask[b][t])), batch_first=padding.batch_first
        )
        note = shape(_axes(padding, ""), padding.mask.shape)
        return panel(view.screen, "mask", "mask", note, grid.block())


def _caption(padding: Padding) -> Message:
    padded_shape = shape(_axes(padding, "F"), padding.padded.shape)
    if not padding.pad_cells:
        return msg("The lengths are equal, so the rows only stack: {shape}.", shape=padded_shape)
    fill = format_value(padding.padded[~padding.mask].flatten()[0].item())
    if padding.side == "left":
        return msg(
            "`pad_sequence` puts {fill} before each short sequence, and stacks them: {shape}.",
            fill=fill,
            shape=padded_shape,
        )
    return msg(
        "`pad_sequence` puts {fill} after each short sequence, and stacks them: {shape}.",
        fill=fill,
        shape=padded_shape,
    )


def unpad_figure(padding: Padding, window: Window) -> Scene:
    back = padding.unpadded()
    tokens = Tokens(padding.batch, window)

    def cell(b: int, t: int) -> Cell | None:
        if t >= len(back[b]):
            return None
        is_right = back[b][t].equal(padding.sequences[b][t])
        place = _token_at(padding, b, t)
        vector = () if place is None else tokens.vector(b, place)
        return Cell(_shown(back[b][t]), b, "" if is_right else "wrong", vector=vector)

    if padding.round_trip_holds():
        caption = msg(
            "`unpad_sequence` keeps the first `lengths[b]` steps of each row. The result equals "
            "the input."
        )
    else:
        caption = msg(
            "`unpad_sequence` keeps the first `lengths[b]` steps of each row, as if the padding "
            "were on the right. The marked cells are wrong, and no error says so."
        )

    def draw(screen: Screen) -> Panel:
        return panel(
            screen, "unpadded", "unpadded", "", tokens.grid(still_view(screen), cell).block()
        )

    return still(caption, draw)
