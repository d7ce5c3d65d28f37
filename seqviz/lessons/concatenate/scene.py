"""From a padded grid to full rows, the three safeguards, and each of them switched off."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product

from seqviz.draw.scene import Scene, Step
from seqviz.draw.shapes import listed
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, key, quoted
from seqviz.lessons.concatenate.layouts import draw_layouts
from seqviz.lessons.concatenate.picture import (
    MATRIX,
    MOST_COLUMNS,
    MOST_ROWS,
    ROW,
    Picture,
    Stage,
    State,
)
from seqviz.lessons.concatenate.run import Concatenation
from seqviz.messages import Message, joined, msg, msg_n, verbatim
from seqviz.networks.language_model import TOLERANCE

TITLE = msg("Concatenate: what “packing” means for a language model")
SWITCHES = [
    {"mask": msg("Mask"), "no_mask": msg("No mask")},
    {"restart": msg("Restart"), "run_on": msg("Run on")},
    {"ignore": verbatim("−100"), "plain": msg("Plain")},
]


def concatenation_scene(result: Concatenation, window: Window, code: Mapping[str, str]) -> Scene:
    scene = Scene(TITLE, code, switches=SWITCHES, notes=result.model.notes, is_story=True)
    scene.details["legend"] = msg(
        "✗ marks an output that is not what its sequence gets alone, even if the word is the same."
    )
    timeline = Timeline[State](scene)
    for stage, (name, chip, caption) in zip(Stage, _building(result), strict=False):
        close_up = {Stage.MASK: (ROW, MATRIX), Stage.LABELS: (ROW,)}.get(stage, ())
        timeline.add(State(stage), _asking(result, Step(name, chip, caption, name, close_up)))

    def add_check(flags: tuple[bool, ...]) -> int:
        positions = tuple(list(switch)[not on] for switch, on in zip(SWITCHES, flags, strict=True))
        off = [position for position, on in zip(positions, flags, strict=True) if not on]
        state = State(Stage.CHECK, *flags)
        step = Step(
            ".".join(["check", *off]),
            msg("Switch one off"),
            _verdict(result, state),
            ".".join(off) or "run",
            (ROW,),
            detail="legend",
            positions=positions,
            is_passing=len(off) > 1,
        )
        return timeline.add(state, _asking(result, step))

    every = sorted(product((True, False), repeat=3), key=lambda flags: (flags.count(False), flags))
    scene.opens_on, *_ = [add_check(flags) for flags in every[:4]]
    caption = msg(
        "Three layouts drop the padding. A `PackedSequence` goes by time step, and the other two "
        "by sequence. A dense mask gives the right answer, but saves no work."
    )
    timeline.add(State(Stage.LAYOUTS), Step("layouts", msg("Three layouts"), caption, "jagged"))
    for flags in every[4:]:  # only the switches lead to these
        add_check(flags)

    def during(first: Stage, last: Stage) -> Callable[[State], bool | None]:
        return lambda state: first <= state.stage <= last or None

    tokens = Tokens(result.batch, window, result.model.knows)
    picture = Picture(result, tokens)
    if whole_batch := overview(window):
        timeline.draw(lambda view: whole_batch(view.screen), during(Stage.PADDED, Stage.ROWS))
    timeline.draw(picture.padded, during(Stage.PADDED, Stage.ROWS))
    timeline.draw(
        picture.row, lambda s: s.stage if Stage.STARTS <= s.stage <= Stage.CHECK else None
    )
    has_others = len(result.rows) > 1
    timeline.draw(picture.rows, during(Stage.ROWS, Stage.POSITIONS if has_others else Stage.ROWS))
    timeline.draw(picture.matrix, during(Stage.MASK, Stage.CHECK))
    draw_layouts(timeline, result, tokens, during(Stage.LAYOUTS, Stage.LAYOUTS))
    for r in range(len(result.rows))[:MOST_ROWS]:
        for n, (b, t) in enumerate(result.places(r)[:MOST_COLUMNS]):
            token = quoted(result.batch, b, t)
            scene.details[key(b, t)] = msg(
                "{token}: `sequences[{b}][{t}]` ↔ `input_ids[{r}, {n}]`",
                token=token,
                b=b,
                t=t,
                r=r,
                n=n,
            )
    return scene


def _asking(result: Concatenation, step: Step) -> Step:
    """`step` with its question, if it has one and the row holds several sequences."""
    batch, row = result.batch, result.rows[0]
    if len(row) == 1:
        return step
    last, first = quoted(batch, row[0], batch.lengths[row[0]] - 1), quoted(batch, row[1], 0)
    questions: dict[str, tuple[Message, str | Message, tuple[str, ...]]] = {
        "starts": (
            msg("At which columns does each sequence begin and end?"),
            listed(result.cu_seqlens),
            (),
        ),
        "positions": (
            msg("Which position must each token get?"),
            " ".join(map(str, result.outputs[True, True].position_ids)),
            (),
        ),
        "check.no_mask": (
            msg("With only a causal mask, what does {first} read?", first=first),
            step.caption,
            ("harmed",),
        ),
        "check.run_on": (
            msg("Next: the mask again, but positions run on. Will {first} notice?", first=first),
            step.caption,
            (),
        ),
        "check.plain": (
            msg(
                "Next: no label is −100. What must {last} predict then?",
                last=last,
            ),
            step.caption,
            (),
        ),
    }
    if step.name not in questions:
        return step
    question, answer, marks = questions[step.name]
    return replace(step, question=question, answer=(answer,), answer_marks=marks)


def _building(result: Concatenation) -> list[tuple[str, Message, Message]]:
    batch, real = result.batch, sum(result.batch.lengths)
    cells, apart = batch.size * batch.longest, msg("Keep them apart")
    spare = len(result.rows) * result.row_length - real
    left_over = msg_n("{n} cell is left over.", "{n} cells are left over.", spare)
    if not spare:
        left_over = msg("No cell is wasted.")
    return [
        (
            "padded",
            msg("Padded"),
            msg(
                "Padded, {pads} of the {cells} cells are filler, and a Transformer computes them "
                "all.",
                pads=cells - real,
                cells=cells,
            ),
        ),
        (
            "rows",
            msg("Rows"),
            joined(
                [
                    msg(
                        "So lay the sequences end to end, in rows of {n} tokens.",
                        n=result.row_length,
                    ),
                    left_over,
                ],
                " ",
            ),
        ),
        (
            "starts",
            apart,
            msg(
                "Now one row holds several sequences. `cu_seqlens`, {starts}, says where each "
                "begins and ends.",
                starts=listed(result.cu_seqlens),
            ),
        ),
        (
            "positions",
            apart,
            msg("`position_ids` start again at 0 for each sequence, as if it stood alone."),
        ),
        (
            "mask",
            apart,
            msg(
                "The attention mask is one triangle for each sequence, so that no token reads "
                "another sequence."
            ),
        ),
        (
            "labels",
            apart,
            msg(
                "Each token learns to predict the next label. Nothing should predict a sequence's "
                "first token, so that label is −100: ignore."
            ),
        ),
    ]


def _verdict(result: Concatenation, state: State) -> Message:
    batch, row = result.batch, result.rows[0]
    if len(row) == 1:
        return msg(
            "Every row holds one sequence, so nothing can go wrong. Add a sequence, or make the "
            "rows longer."
        )
    last, first = quoted(batch, row[0], batch.lengths[row[0]] - 1), quoted(batch, row[1], 0)
    faults = []
    if not state.has_mask:
        faults.append(
            msg(
                "With only a causal mask, the sequence of {first} reads the one before it.",
                first=first,
            )
        )
    if not state.restarts:
        faults.append(
            msg(
                "If positions run on, {first} is at position {n}, not 0.",
                first=first,
                n=batch.lengths[row[0]],
            )
        )
    if not state.hides_firsts:
        faults.append(
            msg(
                "Without −100, {last} is trained to predict {first}, which has nothing to do with "
                "it.",
                last=last,
                first=first,
            )
        )
    if not faults:
        return msg(
            "With all three, every token gets the output that it gets alone. Switch one off."
        )
    gaps = result.outputs[state.guards].gaps
    if wrong := sum(gap > TOLERANCE for gap in gaps):
        faults.append(msg("That changes {wrong} of {n} outputs.", wrong=wrong, n=len(gaps)))
    return joined(faults, " ")
