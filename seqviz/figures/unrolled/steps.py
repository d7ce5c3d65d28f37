"""The steps of a run: the start, one for each column of each pass, and the results."""

from collections.abc import Callable
from dataclasses import replace

from seqviz.batch import Batch
from seqviz.draw.scene import Step
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import Window
from seqviz.figures.tokens import as_text, pass_name, rows_named
from seqviz.figures.unrolled.contents import shares_positive
from seqviz.figures.unrolled.picture import legend
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.state import State, cell_order
from seqviz.messages import Message, msg, msg_n, verbatim
from seqviz.networks.reviewer import opinion

LONGEST_NAME = 32  # characters of a sequence that a caption quotes
PAD_OR_PACK = {"pad": msg("Only pad"), "pack": msg("Pack")}


def way(run: Run) -> str:
    return "pack" if run.is_packed else "pad"


def add_step(timeline: Timeline[State], state: State, step: Step) -> int:
    """With the legend for what it shows."""
    return timeline.add(state, replace(step, detail=step.detail or legend(state)))


def add_time_steps(
    timeline: Timeline[State],
    run: Run,
    window: Window,
    name: Callable[[int, int], str],
    line: str,
    positions: tuple[str, ...],
) -> None:
    for n, (p, t) in enumerate(cell_order(run, window)):
        stage = msg("Time steps") if run.passes == 1 else pass_name(*divmod(p, run.directions))
        question = msg("What becomes of each state at t = {t}?", t=t)
        caption = step_caption(run, p, t)
        answer: list[str | Message] = [caption, *_new_numbers(run, p, t)]
        step = Step(name(p, t), stage, caption, line, (), question, answer=answer)
        state = State(run, n + 1, is_running=True, spot=("column", t))
        add_step(timeline, state, replace(step, positions=positions, counterpart=f"{p}.{t}"))


def sequence_name(batch: Batch, b: int) -> Message:
    """Its words if they are few, and else its number."""
    words = as_text([batch.label(b, t) for t in range(min(batch.lengths[b], LONGEST_NAME))])
    is_short = batch.tokens and len(words) <= LONGEST_NAME
    return verbatim(f"“{words}”") if is_short else verbatim(f"b = {b}")


def _new_numbers(run: Run, p: int, t: int) -> list[str]:
    """The digit network's states in a column, but for those that only repeat a token."""
    states = [state[0] for (q, _, u), state in run.states.items() if (q, u) == (p, t)]
    return [f"{state:.0f}" for state in states if run.is_digits and state >= 10]


def step_caption(run: Run, p: int, t: int) -> Message:
    layer, is_reverse = divmod(p, run.directions)
    if run.is_packed:
        return _packed_caption(run, layer, bool(is_reverse), t)
    size = run.packing.batch.size
    on_padding = [b for b in range(size) if run.placement.is_padding(b, t)]
    if not on_padding:
        if any((p, b, t) in run.harmed for b in range(size)):
            return msg(
                "At t = {t} every row has a real token, but padding is already in the red states.",
                t=t,
            )
        return msg("At t = {t} every row reads a real token.", t=t)
    rows = rows_named(on_padding)
    if is_reverse and not any(run.placement.starts):
        return msg(
            "In reverse the padding comes first: at t = {t}, b = {rows} read it before any real "
            "token.",
            t=t,
            rows=rows,
        )
    if not is_reverse and any(run.placement.starts):
        return msg(
            "Left padding comes first: at t = {t}, b = {rows} read it before any real token.",
            t=t,
            rows=rows,
        )
    return msg(
        "At t = {t} there is only padding for b = {rows}. The network reads it like any token, "
        "and the state moves on.",
        t=t,
        rows=rows,
    )


def _packed_caption(run: Run, layer: int, is_reverse: bool, t: int) -> Message:
    packing, lengths = run.packing, run.packing.batch.lengths
    rows = f"[{packing.offsets[t]}:{packing.offsets[t + 1]}]"
    source = verbatim(f"data{rows}", code=True)
    if layer:
        source = msg("slice `{rows}` of layer {below}'s output", rows=rows, below=layer - 1)
    reads = msg_n(
        "{n} row reads {source} at t = {t}",
        "{n} rows read {source} at t = {t}",
        packing.batch_sizes[t],
        t=t,
        source=source,
    )
    if is_reverse and (joining := [b for b, n in enumerate(lengths) if n == t + 1]):
        return msg(
            "{reads}: the reverse pass takes up b = {rows} here, each at its own last token, so "
            "the batch grows.",
            reads=reads,
            rows=rows_named(joining),
        )
    if not is_reverse and (finished := [b for b, n in enumerate(lengths) if n <= t]):
        return msg(
            "{reads}. The finished states (b = {rows}) pass by untouched.",
            reads=reads,
            rows=rows_named(finished),
        )
    return msg("{reads}, and each gets a new state.", reads=reads)


def verdict(run: Run) -> Message:
    """How a run's results compare with each sequence alone."""
    wrong, errors = run.wrong_rows, run.errors
    if not run.packing.padding.pad_cells:
        return msg("This batch has no padding, so every sequence gets what it gets alone.")
    if wrong and run.is_digits:
        b = max(wrong, key=lambda b: -run.packing.batch.lengths[b])
        p = next(p for p in range(run.passes) if run.is_wrong[p][b])
        return msg(
            "Only padded, {wrong} of the {size} results are wrong: {alone:.0f} has become "
            "{found:.0f}.",
            wrong=len(wrong),
            size=len(errors),
            alone=float(run.alone[p, b]),
            found=float(run.result[p, b]),
        )
    if wrong and run.head:
        return _in_words(run)
    if wrong:
        return msg(
            "Only padded, {wrong} of the {size} results are wrong, by up to {error:.2g}: the "
            "padding has washed over their tokens.",
            wrong=len(wrong),
            size=len(errors),
            error=max(errors),
        )
    if run.is_gathered:
        return msg(
            "Taking the output at each last real token is right here: it comes before any "
            "padding. Only the work on the padding is wasted."
        )
    if not run.is_packed:
        return msg("Here the padding happens to leave every result as it is alone.")
    if max(errors):
        return msg(
            "Packed, every sequence gets what it gets alone. The largest difference, {error:.0e}, "
            "is only rounding.",
            error=max(errors),
        )
    return msg("Packed, every sequence stops at its own end, and gets exactly what it gets alone.")


def most_moved(run: Run) -> int:
    """The sequence on which the reviewer has changed its mind, or else has moved most."""
    rows = run.turned_rows or range(len(run.opinions))
    return max(rows, key=lambda b: abs(run.opinions[b][0] - run.opinions[b][1]))


def _in_words(run: Run) -> Message:
    b = most_moved(run)
    (found, alone), name = run.opinions[b], sequence_name(run.packing.batch, b)
    if run.turned_rows:
        return msg(
            "Alone, {name} is {alone}. In this batch it is {found}: without packing, the reviewer "
            "reads the padding as more words.",
            name=name,
            alone=opinion(alone),
            found=opinion(found),
        )
    return msg(
        "The padding flips no verdict here, but it moves {name} from {alone} to {found} positive.",
        name=name,
        alone=shares_positive(run, b)[1],
        found=shares_positive(run, b)[0],
    )
