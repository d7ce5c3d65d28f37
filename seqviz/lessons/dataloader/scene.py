"""One epoch of a `DataLoader`: the sampler draws, the data set answers, `collate_fn` merges."""

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import partial
from itertools import accumulate

from seqviz.batch import format_value
from seqviz.draw.layout import Block, Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, listed, panel, ticks
from seqviz.draw.table import Run, flat, table
from seqviz.draw.timeline import Timeline, View
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import SIDE, Tokens, key, quoted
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


class Stage(IntEnum):
    DATASET = auto()
    DRAW = auto()
    ITEMS = auto()
    COLLATE = auto()


@dataclass(frozen=True, order=True)
class State:
    n: int  # the batch
    stage: Stage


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
    timeline = Timeline[State](scene)
    timeline.add(State(-1, Stage.DATASET), Step("dataset", verbatim("Dataset"), caption))
    for n, loaded in shown:
        _add_steps(timeline, result, n, loaded)
    scene.opens_on = min(3, len(scene.steps) - 1)

    def dataset(view: View[State]) -> Panel:
        drawn = {
            b: view.when("lit", State(n, Stage.DRAW).__eq__)
            for n, each in shown
            for b in each.indices
        }
        grid = tokens.grid(
            view,
            lambda b, t: tokens.cell(b, t, drawn.get(b, ())) if tokens.is_real(b, t) else None,
            is_editable=True,
        )
        if has_labels:
            grid.caption(SIDE, "label")
            for b in window.rows:
                grid.cell(b, SIDE, Cell(str(result.labels[b]), b))
        return panel(view.screen, "dataset", "dataset", "", grid.block())

    def sampler(view: View[State]) -> Panel:
        runs = []
        for n, loaded in shown:
            drawing = State(n, Stage.DRAW)
            spans = view.once(drawing.__le__) + view.when("lit", drawing.__eq__)
            places = enumerate(loaded.indices, n * result.batch_size)
            cells = [(at, Cell(str(b), b, spans=spans)) for at, b in places if b in window.rows]
            runs.append(Run(f"#{n}", cells))
        return panel(view.screen, "sampler", "indices", "", flat(view.screen, runs))

    scene.add(overview(window))
    timeline.draw(dataset)
    timeline.draw(sampler, lambda state: state.stage >= Stage.DRAW or None)
    timeline.draw(
        partial(_items, result, tokens), lambda s: s.n if s.stage >= Stage.ITEMS else None
    )
    scene.break_line()
    for n, loaded in shown:
        timeline.draw(partial(_merged, tokens, n, loaded), partial(_has_merged, n))
    return scene


def _has_merged(n: int, state: State) -> bool | None:
    return state >= State(n, Stage.COLLATE) or None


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


def _add_steps(timeline: Timeline[State], result: Loading, n: int, loaded: LoadedBatch) -> None:
    stage = msg("Batch {n}", n=n)
    caption = msg("The sampler draws the indices {indices}.", indices=listed(loaded.indices))
    step = Step(f"draw.{n}", stage, caption, "draw", ("dataset", "sampler"))
    timeline.add(State(n, Stage.DRAW), step)
    shapes = listed([str(shape) for shape in loaded.item_shapes], 6)
    caption = msg(
        "The data set returns each item with its label; their shapes are {shapes}.", shapes=shapes
    )
    step = Step(f"items.{n}", stage, caption, "items", ("dataset", "items"))
    timeline.add(State(n, Stage.ITEMS), step)
    caption, question = _merge_caption(result, loaded), msg("What shape will this batch have?")
    merged = loaded.result
    # With its heading, since an earlier batch may have the same shape.
    answer: list[str | Message] = [
        f"{stage} {merged.kind if isinstance(merged, TorchError) else merged.shape}",
        caption,
    ]
    close_up = ("items", f"batch{n}")
    step = Step(f"collate.{n}", stage, caption, "collate", close_up, question, answer=answer)
    timeline.add(State(n, Stage.COLLATE), step)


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


def _items(result: Loading, tokens: Tokens, view: View[State]) -> Panel:
    def cell(b: int, t: int) -> Cell | None:
        is_kept = t < result.fixed_length if result.collate == "fixed" else tokens.is_real(b, t)
        if is_kept:
            return tokens.cell(b, t, source="dataset")
        return replace(tokens.cell(b, t), style="wrong dim") if tokens.is_real(b, t) else None

    indices, steps = result.batches[view.state.n].indices, tokens.window.steps
    used = [t for t in steps if any(cell(b, t) for b in tokens.in_view(indices))]
    own = replace(tokens, window=replace(tokens.window, steps=steps[: max(1, len(used))]))
    return panel(view.screen, "items", "items", "", own.grid(view, cell, indices).block())


def _merged(tokens: Tokens, n: int, loaded: LoadedBatch, view: View[State]) -> Panel:
    merged, screen = loaded.result, view.screen
    named = partial(panel, screen, f"batch{n}", msg("Batch {n}", n=n))
    if isinstance(merged, TorchError):
        return named("", table(screen, [[Cell(merged.kind, None, "plain wrong")]]))
    if merged.per_token:
        return named(str(merged.shape), _with_labels(screen, tokens, merged))
    columns = {"labels": merged.labels}
    if len(merged.output) == 3:
        columns = {"lengths": merged.lengths, **columns}
    cells = [
        [Cell(str(values[row]), b) for values in columns.values()]
        for row, b in enumerate(merged.rows)
        if b in tokens.window.rows
    ]
    x = (_packed if merged.batch_sizes else _padded)(screen, tokens, merged)
    return named(str(merged.shape), [x, table(screen, cells, (), list(columns))])


def _with_labels(screen: Screen, tokens: Tokens, merged: Collated) -> list[Block]:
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
            return Cell("−100", style="pad")
        if name == "labels":  # the token's own id, so it is drawn as the token
            return Cell(tokens.text(b, t), b)
        return Cell(names[int(value)] if names else format_value(value), b)

    return [
        table(
            screen,
            [
                [tokens.cell(b, t, source="items") for b, t, _ in line],
                *(
                    [beside(name, b, t, rows[r][column]) for b, t, column in line]
                    for name, rows in merged.per_token.items()
                ),
            ],
            ["x", *merged.per_token],
        )
        for r, line in lines.items()
    ]


def _padded(screen: Screen, tokens: Tokens, merged: Collated) -> Block:
    steps = [t for t in tokens.window.steps if t < merged.width]
    cells = [
        [tokens.cell(b, t, source="items") for t in steps] for b in tokens.in_view(merged.rows)
    ]
    return table(screen, cells, (), ticks("t", steps))


def _packed(screen: Screen, tokens: Tokens, merged: Collated) -> Block:
    assert merged.batch_sizes is not None and merged.sorted_indices is not None
    order = [merged.rows[row] for row in merged.sorted_indices]
    runs, start = [], 0
    for t, size in enumerate(merged.batch_sizes):
        if t in tokens.window.steps:
            running = enumerate(order[:size], start)
            cells = [
                (n, tokens.cell(b, t, source="items"))
                for n, b in running
                if b in tokens.window.rows
            ]
            runs.append(Run(f"t={t}", cells))
        start += size
    return flat(screen, runs)
