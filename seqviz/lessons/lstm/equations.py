"""A cell's equations for one token and one unit, with the traced numbers in them."""

from torch.nn.functional import linear

from seqviz.core.recurrence import Pass
from seqviz.lessons.lstm.run import TracedBatch


def _term(value: float) -> str:
    return f"({value:.3f})".replace("-", "−") if value < 0 else f"{value:.3f}"


def equations(traced: TracedBatch, done: Pass, b: int, t: int, unit: int) -> list[tuple[str, str]]:
    """Each equation in symbols and in numbers. A prime marks the new state."""
    row, width, w = traced.packing.rank[b], traced.rnn.hidden_size, done.weights
    x, h = done.columns[t][row], traced.state_before(done, "h", b, t)
    from_x = [_term(value) for value in linear(x, w.weight_ih, w.bias_ih)[unit::width].tolist()]
    from_h = [_term(value) for value in linear(h, w.weight_hh, w.bias_hh)[unit::width].tolist()]
    now = {name: float(v[row, unit]) for name, v in done.steps[t].items() if unit < v.shape[1]}
    term = {name: _term(value) for name, value in now.items()}

    def line(name: str, symbols: str, numbers: str) -> tuple[str, str]:
        shown = f"{name}′" if name in "ch" else name
        result = f"{now[name]:.3f}".replace("-", "−")
        return f"{shown} = {symbols}", f"{shown} = {numbers} = {result}"

    def gate(name: str, place: int, squash: str) -> tuple[str, str]:
        suffix = "" if name == "h" else name
        symbols = f"{squash}(W_i{suffix or 'h'}·x + W_h{suffix or 'h'}·h)"
        return line(name, symbols, f"{squash}({from_x[place]} + {from_h[place]})")

    def before(name: str) -> str:
        return _term(float(traced.state_before(done, name, b, t)[unit]))

    if traced.name == "LSTM":
        lines = [gate(name, n, "tanh" if name == "g" else "σ") for n, name in enumerate("ifgo")]
        numbers = f"{term['f']}·{before('c')} + {term['i']}·{term['g']}"
        lines.append(line("c", "f·c + i·g", numbers))
        if not traced.rnn.proj_size:
            lines.append(line("h", "o·tanh(c′)", f"{term['o']}·tanh({now['c']:.3f})"))
        elif "h" in now:
            lines.append(line("h", "W_hr·(o·tanh(c′))", "W_hr·(o·tanh(c′))"))
        return lines
    if traced.name == "GRU":
        mixed = f"(1 − {term['z']})·{term['n']} + {term['z']}·{before('h')}"
        return [
            gate("r", 0, "σ"),
            gate("z", 1, "σ"),
            line("n", "tanh(W_in·x + r·(W_hn·h))", f"tanh({from_x[2]} + {term['r']}·{from_h[2]})"),
            line("h", "(1 − z)·n + z·h", mixed),
        ]
    return [gate("h", 0, str(traced.rnn.nonlinearity))]


def worked(pairs: list[tuple[str, str]]) -> str:
    """One aligned line per equation: symbols, then numbers."""
    width = max(len(symbols) for symbols, _ in pairs)
    return "\n".join(
        f"{symbols:<{width}}  = {numbers.partition(' = ')[2]}" for symbols, numbers in pairs
    )


def compact(pairs: list[tuple[str, str]]) -> str:
    """The numbers alone, two equations to a line."""
    numbers = [each for _, each in pairs]
    return "\n".join(
        "".join(f"{each:<52}" for each in numbers[start : start + 2]).rstrip()
        for start in range(0, len(numbers), 2)
    )
