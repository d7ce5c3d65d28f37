"""The ends of the lanes: each result beside what the sequence gets alone."""

from functools import partial

from seqviz.draw.grid import TOKENS, Grid
from seqviz.draw.marks import Box, Mark
from seqviz.draw.shapes import SMALL_FONT, number
from seqviz.draw.svg import Node, group, text_width
from seqviz.draw.timeline import View
from seqviz.figures.tokens import pass_name
from seqviz.figures.unrolled import contents
from seqviz.figures.unrolled.contents import percent, shares_positive, vector_text
from seqviz.figures.unrolled.lanes import pass_track, result_column
from seqviz.figures.unrolled.run import Run
from seqviz.figures.unrolled.state import State
from seqviz.messages import Message, msg
from seqviz.networks.reviewer import opinion

NAMES = ("result", "alone", "verdict")
AFTER, BEFORE = NAMES, tuple(f"reverse {name}" for name in reversed(NAMES))
VECTOR_WIDTH = 48


def result_key(run: Run, p: int, b: int) -> str:
    return "n" + run.key((p, b, 0))


def result_detail(run: Run, p: int, b: int) -> Message:
    if run.head:
        found, alone = shares_positive(run, b)
        return msg(
            "{found} positive in this batch, and {alone} alone. The two `h_n` differ by up to "
            "{error}.",
            found=found,
            alone=alone,
            error=_error(run, p, b),
        )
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


def add_results(view: View[State], grid: Grid[State]) -> None:
    run = view.state.run
    name: str | Message = msg("taken") if run.is_gathered else msg("batch") if run.head else "h_n"
    for p in range(run.directions):
        grid.caption(result_column(run, p), name, "heading")
        if view.state.reached is None:
            grid.caption(result_column(run, p, "alone"), msg("alone"))
    for b in grid.lanes:
        for p in range(run.passes):
            grid.put(b, result_column(run, p), _box(view, p, b, is_alone=False), pass_track(p))
        if view.state.reached is None:
            _add_comparison(view, grid, b)
        elif run.packing.batch.lengths[b] < run.packing.batch.longest:
            said = (
                msg("pad: {share}", share=percent(run.padding_gradient(b))),
                "reading middle arrived",
            )
            grid.write(b, "result", lambda s, said=said: None if s.reached else said)  # type: ignore[misc]


def _add_comparison(view: View[State], grid: Grid[State], b: int) -> None:
    run = view.state.run

    def once_done(text: str, style: str, state: State) -> tuple[str, str] | None:
        return (text, style) if state.has_results else None

    for p in range(run.passes):
        grid.put(b, result_column(run, p, "alone"), _box(view, p, b, is_alone=True), pass_track(p))
        verdict = ("✓", "verdict")
        if run.is_wrong[p][b]:
            has_number = not (run.is_digits or run.head)  # those two show the harm themselves
            verdict = ("✗" + f" {_error(run, p, b)}" * has_number, "verdict bad")
        grid.write(b, result_column(run, p, "verdict"), partial(once_done, *verdict), pass_track(p))
    if run.head:
        for column, share in zip(NAMES, shares_positive(run, b), strict=False):
            grid.write(b, column, partial(once_done, share, "tick"), TOKENS)


def _box(view: View[State], p: int, b: int, *, is_alone: bool) -> Mark:
    run = view.state.run
    values = (run.alone if is_alone else run.result)[p, b].tolist()
    text = f"{values[0]:.0f}" if run.is_digits else number(values[0]) if len(values) == 1 else ""
    if run.head:
        text = view.screen.say(opinion(run.opinions[b][is_alone]))

    def draw(box: Box) -> Node:
        if run.head:
            held = contents.shaded(box, run.opinions[b][is_alone], text, is_bold=not is_alone)
        elif run.is_digits and not is_alone:
            held = contents.spelled(run, (p, b, _last_read(run, p, b)), values[0], box)
        elif text:
            held = box.label(text, "medium held")
        else:
            held = contents.bars(values, run.largest, box)
        is_harmed = run.is_wrong[p][b] and not is_alone
        node = group(
            [box.rect("box plain" if is_alone else "box", 5), held],
            "result" + " harmed" * is_harmed,
            view.when("ahead", lambda state: not state.has_results),
        )
        node.attributes["data-key"] = result_key(run, p, b)
        return node

    return Mark(draw, room=1.08 * text_width(text, SMALL_FONT + 1) + 8 if text else VECTOR_WIDTH)


def _last_read(run: Run, p: int, b: int) -> int:
    """The column whose state is the result."""
    is_reverse = p % run.directions == 1
    if run.is_gathered:
        return run.placement.column(b, 0 if is_reverse else run.packing.batch.lengths[b] - 1)
    return 0 if is_reverse else run.packing.batch.longest - 1
