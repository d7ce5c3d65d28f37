"""An epoch's batches under each batching strategy, side by side."""

from functools import partial

from seqviz.draw.layout import Block, Panel
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import COLOURS, panel
from seqviz.draw.svg import Node, group, label, path, rect
from seqviz.draw.timeline import Timeline, View
from seqviz.lessons.batching.run import KEYS, Comparison, Figures, SampledBatch
from seqviz.messages import Message, msg, verbatim

TITLE = msg("Batching: how much of your data set is padding?")
WIDTH, HEIGHT, GAP = 131, 176, 3
DRAWN_BATCHES = 8

NAMES: dict[str, Message] = {key: verbatim(key) for key in KEYS} | {"global": msg("global maximum")}
MEASURES = {
    "padding": msg("padding"),
    "batches": msg("batches"),
    "largest": msg("largest batch"),
    "again": msg("meet again"),
}
_HOW = {
    "global": msg("Padding everything to the longest sequence of the data set"),
    "random": msg("Padding each random batch to its own longest"),
    "sorted": msg("Sorting the whole data set by length"),
    "bucketed": msg("Sorting within shuffled pools, and shuffling the batches,"),
    "budget": msg("Filling each batch up to `max_cells`, with more rows when they are short,"),
    "concatenated": msg(
        "Laying sequences end to end in rows of `max_cells`, which needs a model that keeps them "
        "apart,"
    ),
}


def _measures(figures: Figures) -> dict[str, str]:
    again = figures.meet_again
    return {
        "padding": f"{figures.padding_share:.1%}",
        "batches": f"{figures.batches:,}",
        "largest": f"{figures.largest_batch:,}",
        "again": "–" if again is None else f"{again:.1%}",
    }


def epoch_scene(comparison: Comparison) -> Scene:
    scene = Scene(TITLE)
    longest = max(1, comparison.figures["global"].sample[0].width)
    advice, timeline = comparison.recommendation, Timeline[int](scene)  # a place in KEYS
    for place, key in enumerate(KEYS):
        figures = comparison.figures.get(key)
        if figures is None:
            timeline.add(place, Step(key, NAMES[key], comparison.failures[key]))
            continue
        caption = msg(
            "{how} leaves {padding} padding; the largest batch has {largest} cells.",
            how=_HOW[key],
            **{name: _measures(figures)[name] for name in ("padding", "largest")},
        )
        question = msg("How much padding will this strategy leave?")
        answer = [_measures(figures)["padding"]]
        timeline.add(place, Step(key, NAMES[key], caption, "", (), question, answer=answer))
        bands, is_advised = _batches(scene, key, figures, longest), key == advice.strategy
        timeline.draw(partial(_strategy, key, figures, bands, is_advised))
    scene.opens_on = timeline.add(len(KEYS), Step("advice", msg("Advice"), advice.reason))
    return scene


def _strategy(
    key: str, figures: Figures, bands: list[Node], is_advised: bool, view: View[int]
) -> Panel:
    place, nodes = KEYS.index(key), list(bands)
    for row, (name, value) in enumerate(_measures(figures).items()):
        y = HEIGHT + 24 + 20 * row
        nodes.append(label(0, y, MEASURES[name], "tick start"))
        nodes.append(label(WIDTH, y, value, "end title" if name == "padding" else "end medium"))
    chosen = view.when("lit", lambda at: at == place or (at == len(KEYS) and is_advised))
    nodes.append(rect(0, HEIGHT + 92, WIDTH, 3, "marker", chosen))
    drawn = Block(group(nodes, spans=view.once(lambda at: at >= place)), WIDTH, HEIGHT + 96)
    return panel(view.screen, key, NAMES[key], "", drawn)


def _batches(scene: Scene, key: str, figures: Figures, longest: int) -> list[Node]:
    """A few batches from across the epoch: one band each, as tall as it has rows."""
    sample = figures.sample
    count = min(DRAWN_BATCHES, len(sample))
    drawn = [sample[n * (len(sample) - 1) // max(count - 1, 1)] for n in range(count)]
    if drawn[0].is_one_row:
        return [
            _row(scene, row, 4 + n * (HEIGHT - 4) / DRAWN_BATCHES) for n, row in enumerate(drawn)
        ]
    per_row = (HEIGHT - 4 - count * (GAP + 2)) / sum(batch.count for batch in drawn)
    nodes, y = [], 4.0
    for batch in drawn:
        height, own = 2 + per_row * batch.count, f"{key} {batch.index}"
        box = rect(0, y, max(WIDTH * batch.width / longest, 1), height)
        band = group([box, _staircase(batch, y, height, longest)], "cell pad")
        band.attributes["data-key"] = own
        nodes.append(band)
        scene.details[own] = msg(
            "Batch {index:,}: {count:,} × {width:,} cells, {share:.0%} of them padding (hatched).",
            index=batch.index,
            count=batch.count,
            width=batch.width,
            share=1 - batch.real_cells / (batch.count * batch.width) if batch.width else 0,
        )
        y += height + GAP
    return nodes


def _row(scene: Scene, row: SampledBatch, y: float) -> Node:
    """Its sequences end to end. Of very many, an even sample is stretched to their room."""
    height, x, outline = (HEIGHT - 4) / DRAWN_BATCHES - GAP, 0.0, ""
    for length in row.lengths:
        width = WIDTH * row.real_cells / row.width * length / max(1, sum(row.lengths))
        drawn = max(width - 0.8, width / 2)
        outline += f"M{x:.1f} {y:.1f}h{drawn:.1f}v{height:.1f}h{-drawn:.1f}z"
        x += width
    sequences = path(outline, "")
    sequences.attributes["fill"] = COLOURS[0]
    band = group([rect(0, y, WIDTH, height), sequences], "cell pad")
    band.attributes["data-key"] = own = f"concatenated {row.index}"
    scene.details[own] = msg(
        "Row {index:,}: {count:,} sequences fill {real:,} of its {width:,} cells.",
        index=row.index,
        count=row.count,
        real=row.real_cells,
        width=row.width,
    )
    return band


def _staircase(batch: SampledBatch, top: float, height: float, longest: int) -> Node:
    rise = height / len(batch.lengths)
    stairs = "".join(f"H{WIDTH * length / longest:.1f}v{rise:.2f}" for length in batch.lengths)
    node = path(f"M0 {top:.1f}{stairs}H0z", "")
    node.attributes["fill"] = COLOURS[0]
    return node
