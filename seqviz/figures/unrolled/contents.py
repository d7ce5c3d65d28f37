"""What a cell holds: the digits that it has read, an opinion, or a stripe for each input."""

from collections.abc import Sequence
from itertools import groupby

from seqviz.draw.marks import SHADE_WIDTH, Box, Mark
from seqviz.draw.shapes import NEGATIVE, POSITIVE, SMALL_FONT
from seqviz.draw.svg import Node, group, label, path, text_width
from seqviz.figures.tokens import key
from seqviz.figures.unrolled.gradients import Place
from seqviz.figures.unrolled.run import Run
from seqviz.messages import Message, msg, verbatim

THINNEST_STRIPE = 2.5
PARTING = 1
ROOMY = 20  # the height from which a cell names its stripes
UNDERLINE = 4  # the height of the stripes under an opinion
DIGIT = 0.56  # its width in em
MOST_NAMED = 4
MOST_LISTED = 6


def percent(share: float) -> str:
    """Only what is exactly nothing is 0%."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def short_percent(positive: float) -> str:
    """For a cell. The reviewer is never certain."""
    return f"{min(max(positive, 0.01), 0.99):.0%}"


def shares_positive(run: Run, b: int) -> tuple[str, str]:
    """In the batch and alone, with a decimal where padding has moved it by less than a point."""
    found, alone = run.opinions[b]
    if b in run.wrong_rows and percent(found) == percent(alone):
        return f"{found:.1%}", f"{alone:.1%}"
    return percent(found), percent(alone)


def room_for(run: Run, place: Place, is_backward: bool) -> Mark:
    """Keeps a cell's room in the grid. It is drawn later, with its wires."""
    if run.is_digits and not is_backward:
        return Mark(lambda _: group([]), DIGIT * len(f"{run.states[place][0]:.0f}"), 13)
    return Mark(lambda _: group([]), 0, 38, SHADE_WIDTH + 2)


def held(run: Run, place: Place, box: Box) -> Node:
    if run.is_digits:
        return spelled(run, place, run.states[place][0], box)
    inner = box.grown(-2.5)
    if not run.head:
        return stripes(run, place, inner)
    positive = run.positive_so_far[place]
    node = shaded(box, positive, short_percent(positive), rise=2 * bool(run.shares))
    if run.shares:
        under = Box(inner.x, inner.y + inner.height - UNDERLINE, inner.width, UNDERLINE)
        node.children += stripes(run, place, under).children
    return node


def shaded(box: Box, positive: float, text: str, *, is_bold: bool = True, rise: int = 0) -> Node:
    """Blue for negative and orange for positive, with `text` if it fits."""
    shade = box.grown(-0.8).rect("", min(5, box.height / 4))
    shade.attributes["fill"] = POSITIVE if positive > 0.5 else NEGATIVE
    shade.attributes["fill-opacity"] = abs(positive - 0.5) * 1.15
    if text_width(text, SMALL_FONT) + 2 > box.width:
        return group([shade], "held")
    x, y = box.middle
    font = min(15, int((box.width - 4) / text_width(text, 1.06)), int(box.height) - 6 - rise)
    written = label(x, y + 4.6 - rise, text, "spelled" if is_bold else "middle")
    written.attributes["font-size"] = max(SMALL_FONT, font)
    return group([shade, written], "held")


def gradient(run: Run, place: Place, box: Box) -> Node:
    """In the first pass, the share of its sequence's gradient that goes to the cell's token."""
    p, b, t = place
    if p or not run.backward:
        return group([])
    share = run.backward.share(b, t)
    level = box.grown(-1).rect("arrived", 4)
    level.attributes["fill-opacity"] = 0.06 + 0.5 * share
    fits = text_width(percent(share), SMALL_FONT) + 2 <= box.width
    return group([level, *[box.label(percent(share), "small")] * fits], "held gradient")


def token_name(run: Run, b: int, column: int) -> str:
    if run.placement.is_padding(b, column):
        return "pad"
    batch, t = run.packing.batch, run.placement.token(b, column)
    return f"t={t}" if batch.features else batch.label(b, t)[:24]


def spelled(run: Run, place: Place, value: float, box: Box) -> Node:
    """The digits that came from padding are in the colour of a fault."""
    p, b, t = place
    columns = range(t + 1) if p == 0 else range(run.packing.batch.longest - 1, t - 1, -1)
    if run.is_packed:
        columns = range(0)
    text = f"{value:.0f}"
    is_pad = [False] * len(text) + [run.placement.is_padding(b, each) for each in columns]
    digits = list(zip(text, is_pad[-len(text) :], strict=True))
    font = max(SMALL_FONT, min(18, int(box.height) - 5, int((box.width - 5) / (DIGIT * len(text)))))
    x, y = box.middle
    runs = [
        ("".join(digit for digit, _ in alike), bad)
        for bad, alike in groupby(digits, lambda d: d[1])
    ]
    parts = [Node("tspan", text=text, style="bad" * bad) for text, bad in runs]
    return Node(
        "text", {"x": x, "y": y + font * 0.35, "font-size": font}, parts, style="spelled held"
    )


def stripes(run: Run, place: Place, box: Box) -> Node:
    """In the order of the columns. Those too thin to see merge into a paler band."""
    b, placement = place[1], run.placement
    shares = run.shares.get(place)
    left, top, width, height = box.x, box.y, box.width, box.height
    if not shares or not any(shares):
        look = "share padding" if placement.is_padding(b, place[2]) else "share rest"
        return group([box.rect(look)], "held")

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
            if not is_pad and text_width(name, SMALL_FONT) <= size:
                named.append(Box(round(left, 1), top, round(size), height).label(name, "small"))
        elif size >= 0.3:
            outlines[look] += outline
        left += size
    thin = " thin" * (height <= UNDERLINE)
    merged = [path(outline, look + thin) for look, outline in outlines.items() if outline]
    return group([*merged, *named], "held")


def bars(values: Sequence[float], largest: float, box: Box) -> Node:
    """A vector as bars above and below a line."""
    (x, y), width, height = box.middle, min(box.width - 10, 60), box.height - 4
    values = values[: int(width // 4)]
    pitch, outlines = width / len(values), {"positive": "", "negative": ""}
    for n, value in enumerate(values):
        size = max(0.5, min(1, abs(value) / largest) * height / 2) * (-1 if value > 0 else 1)
        left = x - width / 2 + (n + 0.15) * pitch
        outline = f"M{left:.1f} {y:g}v{size:.1f}h{pitch * 0.7:.1f}v{-size:.1f}z"
        outlines["positive" if value > 0 else "negative"] += outline
    return group([path(outline, look) for look, outline in outlines.items() if outline], "held")


def vector_text(run: Run, values: Sequence[float]) -> Message:
    if run.is_digits:
        return verbatim(f"{values[0]:.0f}", code=True)
    shown = [f"{value:z.2f}".replace("-", "−") for value in values[:MOST_LISTED]]
    return verbatim(f"[{', '.join(shown)}{', …' * (len(values) > MOST_LISTED)}]", code=True)


def state_detail(run: Run, place: Place) -> Message:
    _, b, t = place
    h, token = vector_text(run, run.states[place]), token_name(run, b, t)
    shares = run.shares.get(place)
    if run.head and not shares:
        so_far = percent(run.positive_so_far[place])
        return msg(
            "After “{token}”, the text is {so_far} positive. Click to look inside.",
            token=token,
            so_far=so_far,
        )
    if not shares:
        return msg("After “{token}”, `h` is {h}. Click to look inside.", token=token, h=h)
    parts: dict[object, tuple[str, float]] = {}
    for column, share in enumerate(shares):
        own = "pad" if run.placement.is_padding(b, column) else column
        if share > 0:
            parts[own] = (token_name(run, b, column), share + parts.get(own, ("", 0))[1])
    largest = sorted(parts.values(), key=lambda part: -part[1])[:MOST_NAMED]
    made_of = ", ".join(f"{name} {share:.0%}" for name, share in largest)
    if run.head:
        return msg(
            "After “{token}”, the text is {so_far} positive, and the state is made of {parts}.",
            token=token,
            so_far=percent(run.positive_so_far[place]),
            parts=made_of,
        )
    return msg(
        "After “{token}”, `h` is {h}, made of {parts}. Click to look inside.",
        token=token,
        h=h,
        parts=made_of,
    )
