"""The ends of the lanes: the wires that sort and unsort, and each result beside the run alone."""

from collections.abc import Iterator

from seqviz.draw.shapes import number
from seqviz.draw.svg import Node, during, group, label, rounded, varying
from seqviz.draw.window import Window
from seqviz.figures.tokens import pass_name
from seqviz.figures.unrolled.geometry import Geometry
from seqviz.figures.unrolled.lanes import Lanes, head, percent, wire
from seqviz.figures.unrolled.moments import Moment, when
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.states import bars, spelled, vector_text
from seqviz.messages import Message, msg


def slot(run: Run, window: Window, b: int) -> int:
    """The place of a sequence's lane among those in view."""
    return sum(run.placement.rows[other] < run.placement.rows[b] for other in window.rows)


def _curve(x0: float, y0: float, x1: float, y1: float) -> str:
    bend = (x0 + x1) / 2
    return f"M{x0:g} {y0:g}C{bend:g} {y0:g} {bend:g} {y1:g} {x1:g} {y1:g}"


def entry(lanes: Lanes, b: int, slots: list[int]) -> list[Node]:
    """A sequence's name, in the original order, and the wire to its lane."""
    g, home = lanes.geometry, b - lanes.geometry.window.rows.start

    def y(place: int, moment: Moment) -> float:
        within = (
            g.token_top + g.token_height * g.zoom(moment.form) / 2 if moment.is_grid else g.y(0)
        )
        return g.top(place, moment.form) + within

    def end(moment: Moment) -> float:
        return (
            g.x(g.window.steps.start) - g.token_width * g.zoom(moment.form) / 2
            if moment.is_grid
            else g.lane_start
        )

    name = label(g.entry - 5, 4.5, str(b) if g.is_narrow else f"b={b}", "name")
    curves = (
        _curve(g.entry, y(home, m), end(m), y(own, m))
        for m, own in zip(lanes.moments, slots, strict=True)
    )
    return [
        varying(
            group([name]), "transform", (f"translate(0 {y(home, m):g})" for m in lanes.moments)
        ),
        varying(wire("", "link thin"), "d", curves),
    ]


def exits(lanes: Lanes, b: int, slots: list[int]) -> Iterator[Node]:
    """For each row of h_n, the wire back to the original order."""
    g, moments = lanes.geometry, lanes.moments
    home = g.top(b - g.window.rows.start)
    for p in range(g.passes):
        way = -1 if p % g.directions else 1
        start, end = (g.lane_end, g.exit - 2) if way == 1 else (g.lane_start, g.entry + 2)
        tip = head(end, home + g.y(p), way, 3.5)
        curves = {
            own: _curve(start, g.top(own) + g.y(p), end, home + g.y(p)) + tip for own in set(slots)
        }
        spans = when(moments, "gone", lambda m: m.is_grid) + when(
            moments, "ahead", lambda m: not m.has_results
        )
        spans += during("astray", (moment.run.is_wrong[p][b] for moment in moments))
        spans += when(moments, "flowing", lambda m: m.reached is not None)
        yield varying(wire("", "link", spans), "d", map(curves.__getitem__, slots))


def results(lanes: Lanes, run: Run, b: int) -> Node:
    nodes = [_result(lanes.geometry, run, p, b) for p in range(run.passes)]
    ahead = when(lanes.moments, "ahead", lambda m: not m.has_results)
    return group([group(nodes, spans=ahead), *_on_padding(lanes, run, b)], "run", lanes.shown(run))


def result_key(run: Run, p: int, b: int) -> str:
    return "n" + run.key((p, b, 0))


def result_detail(run: Run, p: int, b: int) -> Message:
    return msg(
        "`h_n[{p}, {b}]` ({name}) is {found}; alone, this sequence gets {alone}. They differ "
        "by up to {error}.",
        p=p,
        b=b,
        name=pass_name(*divmod(p, run.directions)),
        found=vector_text(run, run.result[p, b].tolist()),
        alone=vector_text(run, run.alone[p, b].tolist()),
        error=_error(run, p, b),
    )


def _error(run: Run, p: int, b: int) -> str:
    error = run.gaps[p][b]
    if run.is_wrong[p][b] and error < 0.005:
        return f"{error:.0e}"
    return f"{error:.0f}" if run.is_digits else f"{error:.2f}"


def _vector(run: Run, values: list[float], x: float, y: float, width: float, height: float) -> Node:
    if run.is_digits:
        return label(x, y + 5, f"{values[0]:.0f}", "middle")
    if len(values) == 1:
        return label(x, y + 4, number(values[0]), "small")
    return bars(values, run.largest, x, y, width - 10, height - 4)


def _result(g: Geometry, run: Run, p: int, b: int) -> Node:
    way = -1 if p % run.directions else 1
    y, height = g.top(b - g.window.rows.start) + g.y(p), g.cell_height + 2 * (run.passes == 1)
    width = g.results if g.is_narrow else g.box
    x = (g.exit if way == 1 else g.entry) + way * width / 2
    found, alone, is_wrong = run.result[p, b].tolist(), run.alone[p, b].tolist(), run.is_wrong[p][b]

    boxes, held = [rounded(x, y, width, height, "box")], [_vector(run, found, x, y, width, height)]
    if run.is_digits:
        end = 0 if way < 0 else run.packing.batch.longest - 1
        if run.is_gathered:
            end = run.placement.column(b, 0 if way < 0 else g.window.lengths[b] - 1)
        held = [spelled(run, (p, b, end), found[0], x, y, width - 6, min(18, height - 3))]
    mark = "✗" if is_wrong else "✓"
    verdict: str | Message = (
        f"{mark} {_error(run, p, b)}" if is_wrong and not run.is_digits else mark
    )
    if g.is_narrow:
        if run.is_digits and alone[0] < 1e4:
            verdict = msg("{mark} alone: {value}", mark=mark, value=int(alone[0]))
        held.append(label(x, y + height / 2 + 14, verdict, "small" + " bad" * is_wrong))
    else:
        beside = x + way * (width + 7)
        look = ("reading" if way == 1 else "reading end") + " bad" * is_wrong
        verdict = f"{mark} h_n[{p}]" if run.passes > 1 else verdict
        boxes.append(rounded(beside, y, width, height, "box plain"))
        held.append(_vector(run, alone, beside, y, width, height))
        held.append(label(beside + way * (width / 2 + 6), y + 4.5, verdict, look))
    held.append(Node("title", text=vector_text(run, found)))  # a still has no player to ask
    node = group([*boxes, group(held, "held")], "result astray" if is_wrong else "result")
    node.attributes["data-key"] = result_key(run, p, b)
    return node


def _on_padding(lanes: Lanes, run: Run, b: int) -> list[Node]:
    """Under a result, the share of its gradient that went to padding."""
    g = lanes.geometry
    if not run.backward or g.window.lengths[b] == run.packing.batch.longest:
        return []
    y = g.top(b - g.window.rows.start) + g.token_top + g.token_height - (-3 if g.is_narrow else 5)
    share = percent(run.padding_gradient(b))
    said = (
        msg("pad: {share}", share=share)
        if g.is_narrow
        else msg("gradient on padding: {share}", share=share)
    )
    spans = when(lanes.moments, "gone", lambda m: m.reached != 0)
    return [label(g.exit, y, said, "reading arrived", spans)]


def headings(lanes: Lanes) -> Node:
    g, nodes = lanes.geometry, []
    name = msg("taken") if any(run.is_gathered for run in lanes.runs) else "h_n"
    for way, edge in ((1, g.exit), (-1, g.entry))[: g.directions]:
        box = g.results if g.is_narrow else g.box
        nodes.append(label(edge + way * box / 2, 14, name, "heading"))
        if not g.is_narrow:
            nodes.append(label(edge + way * (1.5 * box + 7), 14, msg("alone"), "tick"))
    nodes[0].spans = when(lanes.moments, "focus", lambda m: m.has_results)
    return group(nodes, spans=when(lanes.moments, "gone", lambda m: m.is_grid))
