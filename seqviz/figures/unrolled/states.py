"""What a cell holds: the digits that it has read, or a stripe for each input."""

from collections.abc import Sequence
from itertools import groupby

from seqviz.draw.svg import Node, group, label, path, rect, text_width
from seqviz.figures.tokens import key
from seqviz.figures.unrolled.gradients import Place
from seqviz.figures.unrolled.run import Run
from seqviz.messages import Message, msg, verbatim

THINNEST_STRIPE = 2.5
PARTING = 1
ROOMY = 20  # the height from which a cell names its stripes
MOST_NAMED = 4
MOST_LISTED = 6


def token_name(run: Run, b: int, column: int) -> str:
    if run.placement.is_padding(b, column):
        return "pad"
    batch, t = run.packing.batch, run.placement.token(b, column)
    return f"t={t}" if batch.features else batch.label(b, t)[:24]


def spelled(
    run: Run, place: Place, value: float, x: float, y: float, room: float, font: int
) -> Node:
    """The digits that came from padding are in the colour of a fault."""
    p, b, t = place
    columns = range(t + 1) if p == 0 else range(run.packing.batch.longest - 1, t - 1, -1)
    if run.is_packed:
        columns = range(0)
    text = f"{value:.0f}"
    is_pad = [False] * len(text) + [run.placement.is_padding(b, each) for each in columns]
    digits = list(zip(text, is_pad[-len(text) :], strict=True))
    font = max(11, min(font, int(room / (0.58 * len(text)))))
    if len(digits) > (most := int(room / (0.55 * font))):
        digits = [("…", False), *digits[-max(1, most - 1) :]]
    runs = [
        ("".join(digit for digit, _ in alike), bad)
        for bad, alike in groupby(digits, lambda d: d[1])
    ]
    parts = [Node("tspan", text=text, style="bad" * bad) for text, bad in runs]
    return Node(
        "text", {"x": x, "y": y + font * 0.35, "font-size": font}, parts, style="spelled held"
    )


def stripes(run: Run, place: Place, x: float, y: float, width: float, height: float) -> Node:
    """In the order of the columns. Those too thin to see merge into a paler band."""
    b, placement = place[1], run.placement
    shares = run.shares.get(place)
    left, top = x - width / 2, y - height / 2
    if not shares or not any(shares):
        look = "share padding" if placement.is_padding(b, place[2]) else "share rest"
        return group([rect(left, top, width, height, look)], "held")

    bands: list[tuple[int | None, bool, float]] = []  # a column, or None for several; is it padding
    for column, share in enumerate(shares):
        is_pad = placement.is_padding(b, column)
        if share * width >= THINNEST_STRIPE:
            bands.append((column, is_pad, share * width))
        elif bands and bands[-1][:2] == (None, is_pad):
            bands[-1] = (None, is_pad, bands[-1][2] + share * width)
        elif share:
            bands.append((None, is_pad, share * width))
    outlines, named = {"share": "", "share rest": "", "share padding": ""}, []
    for n, (own, is_pad, size) in enumerate(bands):
        look = "share padding" if is_pad else "share rest" if own is None else "share"
        drawn = size - PARTING if n < len(bands) - 1 and size > 2 * PARTING else size
        outline = f"M{left:.1f} {top:g}h{drawn:.1f}v{height:g}h{-drawn:.1f}z"
        if own is not None and height >= ROOMY:  # a part of its own lights up with its token
            named.append(path(outline, look))
            named[-1].attributes["data-echo"] = key(b, placement.token(b, own))
            name = token_name(run, b, own)
            font = 13 if height > 24 and text_width(name, 13) + 4 <= size else 11
            if not is_pad and text_width(name, font) <= size:
                named.append(
                    label(
                        round(left + size / 2, 1), y + 4, name, "small" if font == 11 else "medium"
                    )
                )
        elif size >= 0.3:
            outlines[look] += outline
        left += size
    nodes = [*(path(outline, look) for look, outline in outlines.items() if outline), *named]
    return group(nodes, "held")


def bars(
    values: Sequence[float], largest: float, x: float, y: float, width: float, height: float
) -> Node:
    """A vector as bars above and below a line."""
    values = values[: int(width // 4)]
    pitch, outlines = width / len(values), {"positive": "", "negative": ""}
    for n, value in enumerate(values):
        size = max(0.5, min(1, abs(value) / largest) * height / 2) * (-1 if value > 0 else 1)
        left = x - width / 2 + (n + 0.15) * pitch
        outline = f"M{left:.1f} {y:g}v{size:.1f}h{pitch * 0.7:.1f}v{-size:.1f}z"
        outlines["positive" if value > 0 else "negative"] += outline
    return group([path(outline, look) for look, outline in outlines.items() if outline])


def vector_text(run: Run, values: Sequence[float]) -> Message:
    if run.is_digits:
        return verbatim(f"{values[0]:.0f}", code=True)
    shown = [f"{value:z.2f}".replace("-", "−") for value in values[:MOST_LISTED]]
    return verbatim(f"[{', '.join(shown)}{', …' * (len(values) > MOST_LISTED)}]", code=True)


def state_detail(run: Run, place: Place) -> Message:
    _, b, t = place
    h, token = vector_text(run, run.states[place]), token_name(run, b, t)
    shares = run.shares.get(place)
    if not shares:
        return msg("After “{token}”, `h` is {h}. Click to look inside.", token=token, h=h)
    parts: dict[object, tuple[str, float]] = {}
    for column, share in enumerate(shares):
        own = "pad" if run.placement.is_padding(b, column) else column
        if share > 0:
            parts[own] = (token_name(run, b, column), share + parts.get(own, ("", 0))[1])
    largest = sorted(parts.values(), key=lambda part: -part[1])[:MOST_NAMED]
    made_of = ", ".join(f"{name} {share:.0%}" for name, share in largest)
    return msg(
        "After “{token}”, `h` is {h}, made of {parts}. Click to look inside.",
        token=token,
        h=h,
        parts=made_of,
    )
