"""One epoch of a `DataLoader`: the sampler draws, the data set answers, `collate_fn` merges."""

from dataclasses import replace
from itertools import accumulate

from seqviz.batch import format_value
from seqviz.draw.layout import Block, Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import Cell, Size, Totals, grid, listed, panel, slices, ticks
from seqviz.draw.svg import group, lit, only, since
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, key, quoted
from seqviz.lessons.dataloader.run import Collated, LoadedBatch, Loading
from seqviz.messages import Message, msg, verbatim
from seqviz.tensors.torch_error import TorchError

CELLS_PER_TOKEN = 5
MOST_BATCHES = 12
TITLE = msg("DataLoader: from a Dataset to a batch")
LINES = {
    "draw": "for indices in batch_sampler:  # what a DataLoader does",
    "items": "    items = [dataset[i] for i in indices]",
    "collate": "    yield collate_fn(items)",
}


def loader_scene(result: Loading, window: Window) -> Scene:
    batch = result.batch
    tokens = Tokens(batch, window)
    scene = Scene(TITLE, LINES)
    has_labels = result.collate not in ("tags", "concatenated")  # theirs go by token
    scene.details = {
        key(b, t): msg(
            "{token} is step {t} of `dataset[{b}]`, whose label is {label}.",
            token=quoted(batch, b, t),
            t=t,
            b=b,
            label=result.labels[b],
        )
        for b, t in tokens.places()
        if has_labels
    }
    in_view = [(n, each) for n, each in enumerate(result.batches) if tokens.in_view(each.indices)]
    shown = in_view[:MOST_BATCHES]
    caption = _start_caption(result, len(shown))
    scene.add_step(Step("dataset", verbatim("Dataset"), caption, "", ("dataset", "sampler")))
    starts = {n: _add_steps(scene, result, n, loaded) for n, loaded in shown}
    scene.opens_on = min(3, len(scene.steps) - 1)
    drawn_at = {b: starts[n] for n, loaded in shown for b in loaded.indices}

    def stored(b: int, t: int) -> Cell | None:
        spans = lit(drawn_at[b]) if b in drawn_at else ()
        return tokens.cell(b, t, spans) if tokens.is_real(b, t) else None

    labels = Totals("label", [Cell(str(result.labels[b]), b) for b in window.rows])
    scene.add(overview(window))
    scene.add(
        panel(
            "dataset", "dataset", "", tokens.input_grid(stored, side=labels if has_labels else None)
        )
    )
    if not shown:
        return scene

    draws = []
    for n, loaded in shown:
        first = n * result.batch_size
        cells = [
            (first + place, Cell(str(b), b, spans=since(starts[n]) + lit(starts[n])))
            for place, b in enumerate(loaded.indices)
            if b in window.rows
        ]
        draws += slices(cells, Size(34, tokens.size.height), f"#{n}")
    items = [_items(result, tokens, loaded, starts[n]) for n, loaded in shown]
    overlaid = Block(
        group([block.node for block in items]),
        max(block.width for block in items),
        max(block.height for block in items),
    )
    scene.add(panel("sampler", "indices", "", draws))
    scene.add(panel("items", "items", "", overlaid))
    scene.break_line()
    for n, loaded in shown:
        scene.add(_merged(tokens, n, loaded, starts[n] + 2))
    return scene


def _start_caption(result: Loading, shown: int) -> Message:
    caption = msg(
        "Items in the data set: {size}. Batches in an epoch, with `batch_size={batch_size}`: "
        "{count}.",
        size=result.batch.size,
        batch_size=result.batch_size,
        count=len(result.batches),
    )
    if result.dropped:
        caption = msg(
            "{start} `drop_last` leaves out the items {rows}.",
            start=caption,
            rows=listed(result.dropped),
        )
    if shown < len(result.batches):
        caption = msg("{start} The picture follows {n} of the batches.", start=caption, n=shown)
    return caption


def _add_steps(scene: Scene, result: Loading, n: int, loaded: LoadedBatch) -> int:
    stage = msg("Batch {n}", n=n)
    caption = msg("The sampler draws the indices {indices}.", indices=listed(loaded.indices))
    first = scene.add_step(Step(f"draw.{n}", stage, caption, "draw", ("dataset", "sampler")))
    shapes = listed([str(shape) for shape in loaded.item_shapes], 6)
    caption = msg(
        "The data set returns each item with its label; their shapes are {shapes}.", shapes=shapes
    )
    scene.add_step(Step(f"items.{n}", stage, caption, "items", ("dataset", "items")))
    caption, question = _merge_caption(result, loaded), msg("What shape will this batch have?")
    merged = loaded.result
    # With its heading, since an earlier batch may have the same shape.
    answer: list[str | Message] = [
        f"{stage} {merged.kind if isinstance(merged, TorchError) else merged.shape}",
        caption,
    ]
    scene.add_step(
        Step(
            f"collate.{n}",
            stage,
            caption,
            "collate",
            ("items", f"batch{n}"),
            question,
            answer=answer,
        )
    )
    return first


def _merge_caption(result: Loading, loaded: LoadedBatch) -> Message:
    merged = loaded.result
    if isinstance(merged, TorchError):
        return msg("torch refuses these items: `{error}`", error=str(merged))
    if result.collate == "default":
        return msg(
            "The default collate stacks them to {shape}, but only because they are equally long.",
            shape=merged.shape,
        )
    if result.collate == "fixed":
        return msg(
            "Every item has length {length}, so the default collate stacks them to {shape}. "
            "Tokens lost to truncation: {lost}.",
            length=result.fixed_length,
            shape=merged.shape,
            lost=sum(result.batch.lengths[b] for b in merged.rows) - sum(merged.lengths),
        )
    if result.collate == "tags":
        return msg(
            "`collate_fn` pads the tokens to {shape}, and their tags with −100, which the loss "
            "ignores.",
            shape=merged.shape,
        )
    if merged.is_one_row:
        return msg(
            "`collate_fn` lays them end to end, {shape}, with no padding. Positions restart, and "
            "each first token's label is −100.",
            shape=merged.shape,
        )
    if merged.batch_sizes is not None:
        return msg(
            "`collate_fn` packs them: `data` is {shape} and `batch_sizes` is {sizes}. The labels "
            "stay in the order drawn.",
            shape=merged.shape,
            sizes=listed(merged.batch_sizes),
        )
    if result.collate == "sorted":
        return msg(
            "`collate_fn` sorts whole items, longest first, so the labels {labels} stay with "
            "their rows; the batch is {shape}.",
            labels=listed(merged.labels),
            shape=merged.shape,
        )
    return msg(
        "`collate_fn` pads to this batch's longest, {width}: it returns {shape} of `{dtype}`, "
        "the lengths and the labels.",
        width=merged.width,
        shape=merged.shape,
        dtype=merged.dtype,
    )


def _items(result: Loading, tokens: Tokens, loaded: LoadedBatch, start: int) -> Block:
    def cell(b: int, t: int) -> Cell | None:
        if result.collate != "fixed":
            return tokens.cell(b, t, since(start + 1), "dataset") if tokens.is_real(b, t) else None
        if t < result.fixed_length:
            return tokens.cell(b, t, since(start + 1), "dataset")
        if tokens.is_real(b, t):
            return replace(tokens.cell(b, t, since(start + 1)), style="wrong dim")
        return None

    block = tokens.grid(cell, loaded.indices, row_spans=since(start))
    # The first batch's empty slots show from the start.
    block.node.spans = only(start if start > 1 else 0, start + 3)
    return block


def _merged(tokens: Tokens, n: int, loaded: LoadedBatch, at: int) -> Panel:
    merged, name, title = loaded.result, f"batch{n}", msg("Batch {n}", n=n)
    if isinstance(merged, TorchError):
        error = grid([[Cell(merged.kind, None, "plain wrong", spans=since(at))]], Size(130, 34))
        return panel(name, title, "", error)
    if merged.per_token:
        return panel(name, title, str(merged.shape), _with_labels(tokens, merged, at), since(at))
    blocks = _packed(tokens, merged, at) if merged.batch_sizes else [_padded(tokens, merged, at)]
    columns = {"labels": merged.labels}
    if len(merged.output) == 3:
        columns = {"lengths": merged.lengths, **columns}
    cells = [
        [Cell(str(values[row]), b, spans=since(at)) for values in columns.values()]
        for row, b in enumerate(merged.rows)
        if b in tokens.window.rows
    ]
    blocks.append(grid(cells, Size(48, tokens.size.height), (), list(columns)))
    return panel(name, title, str(merged.shape), blocks, since(at))


def _with_labels(tokens: Tokens, merged: Collated, at: int) -> list[Block]:
    """Each row of tokens above the tensors that have a value for every token."""
    steps, names = tokens.window.steps, tokens.batch.tag_names if "tags" in merged.per_token else []
    starts = [0, *accumulate(merged.lengths)]
    # For each row of the result, its cells in view: a sequence, a step of it, and a column.
    lines = {
        r: [
            (b, t, t + starts[r] * merged.is_one_row)
            for t in steps
            if t < (length if merged.is_one_row else merged.width)
        ]
        for r, (b, length) in enumerate(zip(merged.rows, merged.lengths, strict=True))
        if b in tokens.window.rows
    }
    if merged.is_one_row:
        lines = {0: [place for line in lines.values() for place in line]}

    def beside(name: str, b: int, t: int, value: float) -> Cell:
        if value == -100:
            return Cell("−100", style="pad", spans=since(at))
        if name == "labels":  # the token's own id, so it is drawn as the token
            return Cell(tokens.text(b, t), b, spans=since(at))
        return Cell(names[int(value)] if names else format_value(value), b, spans=since(at))

    size = replace(tokens.size, width=max(tokens.size.width, 48))
    return [
        grid(
            [
                [tokens.cell(b, t, since(at), "items") for b, t, _ in line],
                *(
                    [beside(name, b, t, rows[r][column]) for b, t, column in line]
                    for name, rows in merged.per_token.items()
                ),
            ],
            size,
            ["x", *merged.per_token],
        )
        for r, line in lines.items()
    ]


def _padded(tokens: Tokens, merged: Collated, at: int) -> Block:
    rows = tokens.in_view(merged.rows)
    steps = [t for t in tokens.window.steps if t < merged.width]
    cells = [[tokens.cell(b, t, since(at), "items") for t in steps] for b in rows]
    return grid(cells, tokens.size, (), ticks("t", steps))


def _packed(tokens: Tokens, merged: Collated, at: int) -> list[Block]:
    assert merged.batch_sizes is not None and merged.sorted_indices is not None
    order = [merged.rows[row] for row in merged.sorted_indices]
    blocks, start = [], 0
    for t, size in enumerate(merged.batch_sizes):
        if t in tokens.window.steps:
            cells = [
                (start + row, tokens.cell(b, t, since(at), "items"))
                for row, b in enumerate(order[:size])
                if b in tokens.window.rows
            ]
            blocks += slices(cells, tokens.size, f"t={t}", since(at))
        start += size
    return blocks
