"""A layer's result without a mask, with one, and for each sequence alone."""

from collections.abc import Mapping

from torch import Tensor

from seqviz.core.masking import cumulative_lengths
from seqviz.draw.layout import Block
from seqviz.draw.scene import Scene, Step, still
from seqviz.draw.shapes import (
    Cell,
    Size,
    Totals,
    grid,
    listed,
    number,
    panel,
    slices,
    ticks,
    typed_number,
)
from seqviz.draw.svg import since
from seqviz.draw.window import Window, overview
from seqviz.lessons.common.packing import Packing
from seqviz.lessons.common.tokens import Tokens, key
from seqviz.lessons.masks.run import KERNEL, Comparison
from seqviz.messages import Message, msg

CELLS_PER_TOKEN = 5
TITLE = msg("Masks: for layers that cannot take packed data")
POOLED_FEATURES = 4
UNMASKED_AT, MASKED_AT, ALONE_AT = 1, 2, 3

_HARM = {
    "mean": msg("A plain mean counts the padding in, and divides by T"),
    "max": msg("In a plain maximum, padding can win"),
    "conv": msg("Each kernel reaches into the padding beside a row's last tokens"),
    "attention": msg("Softmax gives some of its weight to padding"),
}
_CURES = {
    "mean": msg("Multiply by the mask, and divide by each row's own length."),
    "max": msg("Fill the padding with `-inf`, not 0, so that it can never win."),
    "conv": msg(
        "Zero the padding before every layer: the first layer makes it non-zero, even where the "
        "input was zeros."
    ),
    "attention": msg(
        "`key_padding_mask` is True on padding: the opposite of Hugging Face's `attention_mask`, "
        "which is 1 on real tokens."
    ),
}


def _unmasked_caption(result: Comparison) -> Message:
    if not result.packing.padding.pad_cells:
        return msg("This batch has no padding, so there is nothing to mask.")
    if result.case == "loss":
        return msg(
            "The padding's labels count as class 0, so the mean loss is {wrong:.4f} and not "
            "{right:.4f}.",
            wrong=result.losses["unmasked"],
            right=result.losses["alone"],
        )
    return msg(
        "{harm}: the result is wrong for {wrong} of the {size} sequences, by up to {error:.2g}.",
        harm=_HARM[result.case],
        wrong=int(result.wrong(result.unmasked).flatten(1).any(dim=1).sum()),
        size=len(result.lengths),
        error=result.error(result.unmasked),
    )


def _masked_caption(result: Comparison) -> Message:
    if result.case != "loss":
        return _CURES[result.case]
    return msg(
        "Three ways agree: packed labels give {packed:.4f}, a mask {mask:.4f}, and "
        "`ignore_index` {ignore:.4f}.",
        packed=result.losses["packed"],
        mask=result.losses["mask"],
        ignore=result.losses["ignore_index"],
    )


def masks_scene(result: Comparison, window: Window, code: Mapping[str, str]) -> Scene:
    padding = result.packing.padding
    tokens = Tokens(padding.batch, window)
    scene = Scene(TITLE, code, opens_on=ALONE_AT)
    caption = msg(
        "{pads} of the {cells} input cells are padding, and this layer cannot tell them from "
        "real ones.",
        pads=padding.pad_cells,
        cells=padding.cells,
    )
    verdict = msg(
        "Against each sequence run alone, the unmasked result is off by up to {unmasked:.2g} "
        "(marked), and the masked one by {masked:.1g}.",
        unmasked=result.error(result.unmasked),
        masked=result.error(result.masked),
    )
    if not padding.pad_cells:
        verdict = msg("This batch has no padding, so the three runs agree.")
    elif result.case == "loss":
        verdict = msg(
            "Run alone, the real tokens have a mean loss of {alone:.4f}, as does the mask, "
            "{mask:.4f}; with the marked padding counted in, it is {unmasked:.4f}.",
            **{name: result.losses[name] for name in ("alone", "mask", "unmasked")},
        )
    harm, cure = _unmasked_caption(result), _masked_caption(result)
    question = msg("Which rows go wrong without a mask?")
    scene.steps = [
        Step("input", msg("Padded"), caption, "", ("input",)),
        Step("unmasked", msg("Unmasked"), harm, "unmasked", ("input", "unmasked"), question),
        Step("masked", msg("Masked"), cure, "masked", ("unmasked", "masked")),
        Step("alone", msg("Alone"), verdict, "alone", ("unmasked", "masked", "alone")),
    ]

    wrong = result.wrong(result.unmasked)
    feature = int(wrong.sum(dim=(0, 1)).argmax())  # the one that shows the most harm
    note: Message | str = msg("feature {n} shown", n=feature)
    if result.case in ("mean", "max"):
        note = msg("one vector per sequence")
    elif result.case == "loss":
        note = msg("loss per token")
    side = None
    if result.pad_weight:
        shares = [f"{result.pad_weight[b]:.0%}" for b in window.rows]
        cells = [Cell(share, None, "total", "", since(UNMASKED_AT)) for share in shares]
        side = Totals(msg("attention on padding"), cells)
    elif result.case == "conv":
        cells = [Cell(str(int(result.lengths[b])), style="total") for b in window.rows]
        side = Totals(msg("length after the stride"), cells)

    scene.add(overview(window))
    scene.add(panel("input", "padded", "", tokens.input_grid(tokens.cell, side=side)))
    scene.break_line()
    for name, title, values, at in (
        ("unmasked", msg("Unmasked"), result.unmasked, UNMASKED_AT),
        ("masked", msg("Masked"), result.masked, MASKED_AT),
        ("alone", msg("Alone"), result.alone, ALONE_AT),
    ):
        scene.add(panel(name, title, note, _results(scene, result, window, values, feature, at)))
    return scene


def _results(
    scene: Scene, result: Comparison, window: Window, values: Tensor, feature: int, at: int
) -> Block:
    wrong = result.wrong(values)
    if result.case in ("mean", "max"):
        width = values.shape[2]
        first = max(0, min(feature, width - POOLED_FEATURES))
        columns = range(first, min(width, first + POOLED_FEATURES))
        places, names = [(0, f) for f in columns], ticks("f", columns)
    else:
        steps = window.steps
        columns = range(steps.start // result.stride, (steps.stop - 1) // result.stride + 1)
        places, names = [(t, feature) for t in columns], ticks("t", columns)

    # Pooled numbers and frames are on the user's own scale, which may be tiny.
    is_typed = result.case in ("mean", "max") and not result.packing.batch.is_integer
    written, digits = (typed_number, ".4g") if is_typed else (number, ".4f")

    def cell(b: int, t: int, f: int) -> Cell:
        if t >= result.lengths[b]:
            is_counted = result.case == "loss" and at == UNMASKED_AT
            text = number(float(values[b, t, f])) if is_counted else ""
            return Cell(text, b, "pad wrong" if is_counted else "pad", spans=since(at))
        own = f"result {b},{t},{f}"
        scene.details[own] = msg(
            "unmasked {unmasked} · masked {masked} · alone {alone}",
            unmasked=format(float(result.unmasked[b, t, f]), digits),
            masked=format(float(result.masked[b, t, f]), digits),
            alone=format(float(result.alone[b, t, f]), digits),
        )
        return Cell(
            written(float(values[b, t, f])), b, "wrong" * bool(wrong[b, t, f]), own, since(at)
        )

    cells = [[cell(b, t, f) for t, f in places] for b in window.rows]
    texts = ["−0.00", *(each.text for row in cells for each in row)]
    size = Size.fitting(texts, len(window.rows), len(places))
    return grid(cells, size, ticks("b", window.rows), names)


def stride_rule(result: Comparison) -> Message:
    return msg(
        "A `Conv1d` cannot take a `PackedSequence`. With kernel {kernel}, padding 1 and stride "
        "{stride}, a length becomes `(length + 2 - {kernel}) // {stride} + 1`: {before} → {after}.",
        kernel=KERNEL,
        stride=result.stride,
        before=listed(result.packing.batch.lengths),
        after=listed(result.lengths.tolist()),
    )


def jagged_figure(packing: Packing, window: Window) -> Scene:
    tokens = Tokens(packing.batch, window)
    starts = cumulative_lengths(packing.padding.lengths).tolist()
    by_time = tokens.strip(packing, tokens.cell, lambda t: ())
    by_sequence = []
    for b in window.rows:
        cells = [(starts[b] + t, tokens.cell(b, t)) for t in window.steps[: window.length(b)]]
        by_sequence += slices(cells, tokens.size, f"b={b}")
    scene = still(
        msg(
            "Both layouts drop the padding. A `PackedSequence` goes time step by time step, for "
            "recurrent networks. Variable-length attention kernels and jagged nested tensors lay "
            "whole sequences end to end, unsorted."
        )
    )
    scene.add(
        panel("packed", "PackedSequence", f"batch_sizes = {listed(packing.batch_sizes)}", by_time),
        panel("jagged", msg("End to end"), f"cu_seqlens = {listed(starts)}", by_sequence),
    )
    scene.details = {
        key(b, t): msg(
            "`data[{packed}]` when packed; index {jagged} end to end.",
            packed=packing.index(b, t),
            jagged=starts[b] + t,
        )
        for b, t in tokens.places()
    }
    return scene
