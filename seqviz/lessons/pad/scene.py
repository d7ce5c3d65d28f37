"""Tokens become ids, the ids a rectangle, and the lengths a mask."""

from collections.abc import Mapping
from dataclasses import replace

from torch import Tensor

from seqviz.batch import format_value
from seqviz.draw.scene import Scene, Step, still
from seqviz.draw.shapes import Cell, Totals, listed, panel, shape
from seqviz.draw.svg import since
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, key, quoted
from seqviz.messages import Message, msg
from seqviz.tensors.padding import Padding

CELLS_PER_TOKEN = 5
TITLE = msg("Pad: a ragged list becomes a rectangle")


def _axes(padding: Padding, third: str) -> str:
    return ("BT" if padding.batch_first else "TB") + third


def _shown(value: Tensor) -> str:
    """A frame of padding is one number throughout, and a real frame is drawn as a vector."""
    return format_value(value.flatten()[0].item())


def _token_at(padding: Padding, b: int, t: int) -> int | None:
    """Which token of sequence `b` stands at step `t` of the grid."""
    place = t - padding.start(b)
    return place if 0 <= place < padding.batch.lengths[b] else None


def _grid_cell(padding: Padding, b: int, t: int, text: str, at: int = 0, source: str = "") -> Cell:
    place = _token_at(padding, b, t)
    if place is None:
        return Cell(text, b, "pad", f"pad {key(b, t)}", since(at))
    return Cell(text, b, "", key(b, place), since(at), source)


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
    batch, rows = padding.batch, padding.rows
    places = [(b, t) for b in window.rows for t in window.steps]
    if batch.features:
        places = [(b, t) for b, t in places if _token_at(padding, b, t) is None]
    values = {(b, t): _shown(rows[b, t]) for b, t in places}
    words = Tokens(batch, window)
    tokens = Tokens(batch, window, (*values.values(), "False"))
    scene = Scene(TITLE, code, details=_details(padding, tokens))
    first = ("tokens", "list") if batch.tokens else ("list", "padded")

    caption = msg(
        "The lengths are {lengths}, but all rows of a tensor must be equally long.",
        lengths=listed(batch.lengths),
    )
    scene.add_step(Step("list", msg("Sequences"), caption, "list", first))
    ids_at = 0
    if batch.tokens:
        caption = msg(
            "Tensors hold numbers, so each of the {count} different tokens gets an id, and id "
            "{pad} stands for `{name}`.",
            count=len(batch.vocabulary),
            pad=batch.pad_id,
            name=batch.pad_token,
        )
        ids_at = scene.add_step(Step("ids", msg("Ids"), caption, "list", first))
    padded_shape = shape(_axes(padding, "F"), padding.padded.shape)
    question = msg("What shape does the padded tensor have?")
    padded_at = scene.add_step(
        Step(
            "pad",
            msg("Pad"),
            _caption(padding),
            "pad",
            ("list", "padded"),
            question,
            answer=[padded_shape],
        )
    )
    caption = msg(
        "The mask comes from the lengths, never from the values: {real} of the {cells} cells are "
        "real, and {share:.0%} is padding.",
        real=padding.cells - padding.pad_cells,
        cells=padding.cells,
        share=padding.pad_cells / padding.cells,
    )
    question = msg("What share of the cells is padding?")
    answer = [f"{padding.pad_cells / padding.cells:.0%}", "False"]
    mask_at = scene.add_step(
        Step("mask", msg("Mask"), caption, "mask", ("padded", "mask"), question, answer=answer)
    )
    scene.opens_on = padded_at

    def listed_value(b: int, t: int) -> Cell | None:
        if not tokens.is_real(b, t):
            return None
        text = None if batch.features else _shown(padding.sequences[b][t])
        return tokens.cell(b, t, since(ids_at), "tokens", text)

    def padded_cell(b: int, t: int) -> Cell:
        cell = _grid_cell(padding, b, t, values.get((b, t), ""), padded_at, "list")
        place = _token_at(padding, b, t)
        return cell if place is None else replace(cell, vector=tokens.vector(b, place))

    def mask_cell(b: int, t: int) -> Cell:
        real = padding.mask[b, t] if padding.batch_first else padding.mask[t, b]
        return _grid_cell(padding, b, t, str(bool(real)), mask_at)

    lengths = [Cell(str(batch.lengths[b]), style="total") for b in window.rows]
    scene.add(overview(window))
    if batch.tokens:
        ragged = words.input_grid(lambda b, t: words.cell(b, t) if words.is_real(b, t) else None)
        scene.add(panel("tokens", "tokens", "", ragged))
    ids = tokens.input_grid(listed_value, side=Totals("lengths", lengths))
    scene.add(panel("list", "sequences", msg("a list of {n}", n=batch.size), ids))
    scene.break_line()
    padded = tokens.grid(padded_cell, batch_first=padding.batch_first)
    scene.add(panel("padded", "padded", padded_shape, padded, since(padded_at)))
    mask = tokens.grid(mask_cell, batch_first=padding.batch_first)
    mask_shape = shape(_axes(padding, ""), padding.mask.shape)
    scene.add(panel("mask", "mask", mask_shape, mask, since(padded_at)))
    return scene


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
    tokens = Tokens(padding.batch, window, (format_value(padding.value),))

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
    return still(caption, panel("unpadded", "unpadded", "", tokens.grid(cell)))
