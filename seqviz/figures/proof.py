"""The reviewer's accuracy on held-out reviews against the batch size, packed and only padded."""

from dataclasses import replace

from seqviz.draw.layout import Block, Panel
from seqviz.draw.marks import Box, Point, line
from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import picture
from seqviz.draw.svg import Node, group, label, path
from seqviz.draw.timeline import Timeline, View
from seqviz.messages import Message, msg
from seqviz.networks.reviewer import accuracy

PANEL = "proof"
STAGE = msg("Proof")
PAD_VECTORS = {"random": msg("Untrained pad"), "zero": msg("Zero pad")}
LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9)
LOWEST, HIGHEST = 0.45, 0.92


def proof_scene() -> Scene:
    scene = Scene(STAGE, switches=[PAD_VECTORS])
    add_proof(scene)
    return scene


def add_proof(scene: Scene) -> None:
    """One step for each vector of the padding. A switch leads from one to the other."""
    measured, timeline = accuracy(), Timeline[str](scene)
    for vector in PAD_VECTORS:
        step = Step(
            "proof", STAGE, _caption(vector), "", (PANEL,), detail=PANEL, positions=(vector,)
        )
        if vector == "zero":
            step = replace(step, name="proof.zero")
        else:
            question = msg("How much accuracy does a network lose if it is only padded?")
            step = replace(step, question=question, answer=[step.caption], answer_marks=["spread"])
        timeline.add(vector, step)
    timeline.draw(_chart)
    scene.details[PANEL] = msg(
        "Trained packed, from {seeds} seeds; tested on {n} other reviews. The bold line is the "
        "reviewer of these pages: the seed that an untrained pad harms most, so that you can "
        "see it.",
        seeds=len(measured.right),
        n=measured.reviews,
    )


def _caption(vector: str) -> Message:
    measured = accuracy()
    pairs = zip(measured.shares("packed"), measured.shares(vector), strict=True)
    losses = [100 * (packed[-1] - padded[-1]) for packed, padded in pairs]
    figures = {"size": measured.sizes[-1], "least": max(0, min(losses)), "most": max(losses)}
    if vector == "zero":
        return msg(
            "With `padding_idx`, the pad's vector is zero, and tends to do less harm: {least:.0f} "
            "to {most:.0f} points in batches of {size}. Packed, the batch never matters.",
            **figures,
        )
    return msg(
        "Does it matter? It depends on luck: in batches of {size}, not packing costs "
        "{least:.0f} to {most:.0f} points of accuracy, from seed to seed.",
        **figures,
    )


def _chart(view: View[str]) -> Panel:
    measured, is_narrow = accuracy(), view.screen.is_narrow
    width, height = min(view.screen.width, 820), 330
    plot = Box(42, 24, width - 42 - (50 if is_narrow else 164), height - 64)

    def point(n: float, share: float) -> Point:
        return plot.at(n / (len(measured.sizes) - 1), (HIGHEST - share) / (HIGHEST - LOWEST))

    def curve(shares: list[float]) -> list[Point]:
        return [point(n, share) for n, share in enumerate(shares)]

    def spread(way: str) -> str:
        by_size = list(zip(*measured.shares(way), strict=True))
        return line(*curve(list(map(max, by_size))), *curve(list(map(min, by_size)))[::-1]) + "z"

    def seed_line(seed: int) -> Node:
        style = "link harmed " + ("stored" if seed == measured.stored_seed else "thin")
        return view.moving(path("", style), "d", lambda v: line(*curve(measured.shares(v)[seed])))

    def named(way: str) -> Node:
        """Its end. The packed line is named above, since the two can end together."""
        share = measured.shares(way)[measured.stored_seed][-1]
        x, y = point(len(measured.sizes) - 1, share)
        name = msg("packed") if way == "packed" else msg("only padded")
        style, y = ("reading", y - 4) if way == "packed" else ("reading bad", y + 13)
        texts = [label(x + 8, y, f"{share:.0%}", style)]
        if not is_narrow:
            texts.append(label(x + 46, y, name, style))
        return group(texts)

    nodes = [label(0, 12, msg("reviews judged right"), "tick start")]
    for level in LEVELS:
        (left, y), (right, _) = point(0, level), point(len(measured.sizes) - 1, level)
        nodes += [
            path(line((left, y), (right, y)), "axis"),
            label(left - 8, y + 4, f"{level:.0%}", "tick end"),
        ]
    for n, size in enumerate(measured.sizes):
        nodes.append(label(point(n, LOWEST)[0], height - 24, str(size), "tick"))
    nodes += [
        label(plot.middle[0], height - 5, msg("batch size"), "tick"),
        label(plot.x + 4, point(0, 0.5)[1] - 5, msg("guessing"), "tick start"),
        path(spread("packed"), "spread"),
        view.moving(path("", "spread bad"), "d", spread),
        path(line(*curve(measured.shares("packed")[measured.stored_seed])), "link packed"),
        *map(seed_line, range(len(measured.right))),
        named("packed"),
        view.showing(lambda vector: vector, named),
    ]
    if is_narrow:
        nodes.append(label(width - 90, 12, msg("packed"), "reading end"))
        nodes.append(label(width, 12, msg("only padded"), "reading end bad"))
    return picture(PANEL, Block(group(nodes), width, height))
