"""A cell, opened: pipes as thick as their values, gates as valves, and the equations."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from seqviz.draw.inset import VALVE, Beat, Inset, pipe, plus, valve
from seqviz.draw.layout import Block
from seqviz.draw.svg import Node, Span, group, kind, label, only, path, rect, shortened
from seqviz.figures.tokens import pass_name
from seqviz.figures.unrolled.run import Run
from seqviz.messages import Message, joined, msg, verbatim

WIDE, NARROW, EQUATIONS = 536, 340, 376  # widths
TOP, MIDDLE, OUT, GATE, BUS, TOKEN, HEIGHT = 44, 116, 142, 192, 234, 252, 278  # from above

Equation = tuple[int, str, str]  # its beat, then in symbols and in numbers


def _from(beat: int) -> tuple[Span, ...]:
    return (("later", 0, beat),)


def _value(x: float, y: float, text: str | Message, beat: int, anchor: str = "middle") -> Node:
    return label(x, y, text, f"reading {anchor}", _from(beat))


def _box(x: float, y: float, width: float, height: float, radius: float = 7) -> Node:
    box = rect(x - width / 2, y - height / 2, width, height, "joint")
    box.attributes["rx"] = radius
    return box


def _gate(x: float, name: Message, value: str, squash: str, beat: int = 0) -> Node:
    parts = [
        path(f"M{x:g} {BUS}V{GATE}", "feed"),
        _box(x, GATE, 60, 38),
        label(x, GATE - 4, name, "tick"),
        label(x, GATE + 13, f"{{{value}}}", "reading middle"),
        label(x + 4, BUS - 7, squash, "tick start"),
    ]
    return kind("gate", group(parts, spans=_from(beat)))


def _squash(x: float, y: float, name: str, beat: int) -> Node:
    return group([_box(x, y, 44, 22, 11), label(x, y + 4, name, "tick")], spans=_from(beat))


def _lever(outline: str, beat: int) -> Node:
    return path(outline, "lever", _from(beat))


def _input(x: float, top: float) -> list[Node]:
    token = [_box(x, TOKEN + 12, 116, 24, 5), label(x, TOKEN + 17, "{token}", "middle")]
    return [
        path(f"M{x:g} {TOKEN}V{top}", "feed"),
        *token,
        label(x + 64, TOKEN + 17, "x", "tick start"),
    ]


def _bus(right: float) -> list[Node]:
    return [
        path(f"M0 {BUS}H{right:g}", "feed"),
        label(0, BUS - 7, "h", "tick start"),
        *_input(right / 2, BUS),
    ]


def _term(source: str, gate: str) -> str:
    """One of the two numbers that a gate adds up: that of the input, or that of the state."""
    return f"(W_{source}{gate}·{'x' if source == 'i' else 'h'} + b_{source}{gate})"


def _gate_equation(name: str, squash: str, beat: int = 0) -> Equation:
    symbols = f"{name} = {squash}({_term('i', name)} + {_term('h', name)})"
    return beat, symbols, f"{squash}({{x_{name}}} + {{h_{name}*}}) = {{{name}}}"


def _lstm(width: float, is_projected: bool) -> tuple[list[Node], list[Equation]]:
    f, i, g, o, out = (round(width * part) for part in (0.19, 0.37, 0.55, 0.73, 0.83))
    h = "o·tanh(c′)" if is_projected else "h′"
    nodes = [
        pipe(f"M0 {TOP}H{f}", "old"),
        pipe(f"M{f} {TOP}H{g}", "kept", _from(1)),
        pipe(f"M{g} {GATE}V{MIDDLE}", "g"),
        pipe(f"M{g} {MIDDLE}V{TOP}", "added", _from(1)),
        pipe(f"M{g} {TOP}H{width}", "c", _from(1)),
        pipe(f"M{out} {TOP}V88", "c", _from(2)),
        pipe(f"M{out} 88V{OUT}", "squashed", _from(2)),
        pipe(f"M{out} {OUT}H{width}", "h", _from(2)),
        _lever(f"M{f} {GATE}V{TOP}M{i} {GATE}V{MIDDLE}H{g}M{o} {GATE}V{OUT}H{out}", 0),
        *_bus(o),
        _gate(f, msg("forget"), "f", "σ"),
        _gate(i, msg("input"), "i", "σ"),
        _gate(g, msg("new"), "g", "tanh"),
        _gate(o, msg("output"), "o", "σ"),
        valve(f, TOP, "f"),
        valve(g, MIDDLE, "i"),
        valve(out, OUT, "o"),
        plus(g, TOP, _from(1)),
        _squash(out, 88, "tanh", 2),
        _value(0, TOP - 19, "c {old}", 0, "start"),
        _value((f + g) / 2, TOP - 19, msg("kept {value}", value="{kept}"), 1),
        _value(g - 14, 86, msg("added {value}", value="{added}"), 1, "end"),
        _value(width, TOP - 19, "c′ {c}", 1, "end"),
        _value(width, OUT + 28, "{h}" if is_projected else "h′ {h}", 2, "end"),
    ]
    return nodes, [
        *(_gate_equation(name, "tanh" if name == "g" else "σ") for name in "figo"),
        (1, "c′ = f·c + i·g", "{f}·{old*} + {i}·{g*} = {c}"),
        (
            2,
            f"h′ = W_hr·({h}), with {h}" if is_projected else "h′ = o·tanh(c′)",
            "{o}·tanh({c}) = {h}",
        ),
    ]


def _gru(width: float) -> tuple[list[Node], list[Equation]]:
    z, r, reset, n = (round(width * part) for part in (0.22, 0.43, 0.61, 0.8))
    nodes = [
        pipe(f"M0 {TOP}H{z}", "old"),
        pipe(f"M{z} {TOP}H{n}", "kept", _from(2)),
        pipe(f"M{reset} {BUS}V{GATE}", "h_n", _from(1)),
        pipe(f"M{reset} {GATE}H{n}", "reset", _from(1)),
        pipe(f"M{n} {GATE}V{MIDDLE}", "n", _from(1)),
        pipe(f"M{n} {MIDDLE}V{TOP}", "added", _from(2)),
        pipe(f"M{n} {TOP}H{width}", "h", _from(2)),
        _lever(f"M{z} {GATE}V{TOP}M{z} {MIDDLE}H{n}M{r} {GATE}H{reset}", 0),
        *_bus(n),
        _gate(z, msg("update"), "z", "σ"),
        _gate(r, msg("reset"), "r", "σ"),
        _gate(n, msg("new"), "n", "tanh", 1),
        valve(z, TOP, "z"),
        valve(reset, GATE, "r"),
        valve(n, MIDDLE, "rest"),
        plus(n, TOP, _from(2)),
        label((z + n) / 2, MIDDLE + 16, "1 − z", "tick"),
        label(reset, GATE - VALVE - 7, "r·(…)", "tick", _from(1)),
        _value(0, TOP - 19, "h {old}", 0, "start"),
        _value((z + n) / 2, TOP - 19, msg("kept {value}", value="{kept}"), 2),
        _value(n - 14, 86, msg("added {value}", value="{added}"), 2, "end"),
        _value(width, TOP - 19, "h′ {h}", 2, "end"),
    ]
    return nodes, [
        _gate_equation("z", "σ"),
        _gate_equation("r", "σ"),
        (1, f"n = tanh({_term('i', 'n')} + r·{_term('h', 'n')})", "tanh({x_n} + {r}·{h_n*}) = {n}"),
        (2, "h′ = z·h + (1 − z)·n", "{z}·{old*} + {rest}·{n*} = {h}"),
    ]


def _plain(width: float, squash: str, is_digits: bool) -> tuple[list[Node], list[Equation]]:
    weight, total, out, y = round(width * 0.2), round(width * 0.5), round(width * 0.76), 92
    by_h, by_x = ("× 10", "× 1") if is_digits else ("W, b", "W, b")
    nodes = [
        pipe(f"M0 {y}H{weight}", "old"),
        pipe(f"M{weight} {y}H{total}", "h_h"),
        pipe(f"M{total} {GATE}V{y}", "x_h"),
        pipe(f"M{total} {y}H{out}", "total", _from(1)),
        pipe(f"M{out} {y}H{width}", "h", _from(1)),
        *_input(total, GATE),
        _box(weight, y, 60, 30),
        label(weight, y + 5, by_h, "reading middle"),
        _box(total, GATE, 60, 30),
        label(total, GATE + 5, by_x, "reading middle"),
        plus(total, y, _from(1)),
        _squash(out, y, squash, 1),
        _value(0, y - 24, "h {old}", 0, "start"),
        _value(total - 18, y + 32, "{h_h}", 0, "end"),
        _value(total + 16, 152, "{x_h}", 0, "start"),
        _value(width, y - 24, "h′ {h}", 1, "end"),
    ]
    h, x = ("10·h", "x") if is_digits else (_term("h", "h"), _term("i", "h"))
    return nodes, [
        (0, h, "{h_h}"),
        (0, x, "{x_h}"),
        (1, f"h′ = {squash}({h} + {x})", f"{squash}({{h_h}} + {{x_h*}}) = {{h}}"),
    ]


def _equations(equations: Sequence[Equation], is_narrow: bool) -> list[Node]:
    """Beside the cell, all of them; under it, those of the beat."""
    nodes = []
    for n, (beat, symbols, numbers) in enumerate(equations):
        x, y, spans = WIDE + 34, HEIGHT / 2 + 45 * (n - len(equations) / 2) + 16, _from(beat)
        if is_narrow:
            earlier = sum(other == beat for other, _, _ in equations[:n])
            x, y, spans = 4, HEIGHT + 24 + 42 * earlier, only(beat, beat + 1)
        lines = [
            label(x, y, symbols, "equation note"),
            label(x + 12, y + 19, f"= {numbers}", "equation"),
        ]
        nodes.append(group(lines, spans=spans))
    return nodes


@cache
def _drawing(
    mode: str, is_digits: bool, is_projected: bool, has_bias: bool, is_narrow: bool
) -> Block:
    draw: Mapping[str, Callable[[float], tuple[list[Node], list[Equation]]]] = {
        "LSTM": lambda width: _lstm(width, is_projected),
        "GRU": _gru,
        "RNN_TANH": lambda width: _plain(width, "tanh", False),
        "RNN_RELU": lambda width: _plain(width, "relu", is_digits),
    }
    width = NARROW if is_narrow else WIDE
    nodes, equations = draw[mode](width)
    if not has_bias:
        equations = [(n, re.sub(r" \+ b_\w+", "", symbols), rest) for n, symbols, rest in equations]
    drawn = group([*nodes, *_equations(equations, is_narrow)])
    lines = sum(beat == 0 for beat, _, _ in equations)
    if is_narrow:
        return Block(drawn, NARROW, HEIGHT + 10 + 42 * lines)
    return Block(drawn, WIDE + EQUATIONS, HEIGHT)


_BEATS = {
    "LSTM": (
        Beat(
            msg("Gates"),
            msg(
                "The token and the last state set three valves, each from 0 (shut) to 1 (open), "
                "and propose something new."
            ),
        ),
        Beat(
            msg("Memory"),
            msg(
                "The forget valve keeps part of the memory `c`, and the input valve adds part of "
                "the new."
            ),
        ),
        Beat(
            msg("State"),
            msg(
                "The output valve lets part of the memory out as the state `h`. Only packing "
                "keeps padding out of all this."
            ),
        ),
    ),
    "GRU": (
        Beat(
            msg("Gates"),
            msg("The token and the last state set two gates, each from 0 (shut) to 1 (open)."),
        ),
        Beat(
            msg("Proposal"),
            msg("The reset valve decides how much of the last state goes into the new proposal."),
        ),
        Beat(
            msg("State"),
            msg("The update gate blends the two: `z` of the last state, and `1 - z` of the new."),
        ),
    ),
}
_PLAIN_BEATS = (
    Beat(
        msg("Weights"),
        msg("A plain RNN has no gates. It multiplies the last state and the token by its weights."),
    ),
    Beat(
        msg("State"),
        msg(
            "Their sum, through the activation, is the new state. Only packing keeps padding "
            "out of this."
        ),
    ),
)


def open_cells(runs: Sequence[Run], unit: int, *, offers_units: bool = False) -> Inset:
    """For runs of one network."""
    first = runs[0]
    rnn, places = first.rnn, 0 if first.is_digits else 3
    values: dict[str, Sequence[str | Message]] = {}
    for run in runs:
        batch = run.packing.batch
        for (p, b, t), inside in run.insides.items():
            is_pad = run.placement.is_padding(b, t)
            token = (
                "pad" if is_pad else shortened(batch.label(b, run.placement.token(b, t)), 15, 108)
            )
            layer, direction = divmod(p, run.directions)
            where = verbatim(f"b = {b}, t = {t}")
            if run.passes > 1:
                where = joined([where, pass_name(layer, direction)])
            reads = msg("layer {n}'s h", n=layer - 1) if layer else token
            numbers = [f"{value:z.{places}f}".replace("-", "−") for value in inside.values()]
            values[run.key((p, b, t))] = [token, reads, where, *numbers]
    title = msg("Inside the cell at “{token}” · {where}", token="{at}", where="{where}")
    if rnn.hidden_size > 1:
        title = joined([title, msg("unit {unit} of {n}", unit=unit, n=rnn.hidden_size)])
    look = (rnn.mode, first.is_digits, bool(rnn.proj_size), rnn.bias)
    next_unit = {msg("Next unit"): {"at_unit": (unit + 1) % rnn.hidden_size}}
    return Inset(
        title,
        _drawing(*look, is_narrow=False),
        _drawing(*look, is_narrow=True),
        _BEATS.get(rnn.mode, _PLAIN_BEATS),
        ["at", "token", "where", *next((i for run in runs for i in run.insides.values()), ())],
        values,
        next_unit if offers_units and rnn.hidden_size > 1 else {},
    )
