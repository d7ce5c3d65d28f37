"""Questions on generating from a padded batch."""

from typing import Literal

from seqviz.lessons.practice.pointing import CLICK_A_CELL, grid_choices, grid_remarks
from seqviz.lessons.practice.questions import Example, Question, StableRandom, rows_of
from seqviz.listings.snippets import lines
from seqviz.messages import msg

_SIDES: tuple[Literal["right", "left"], ...] = ("right", "left")


def _mask(side: str) -> str:
    return lines(
        "ones = [torch.ones_like(s) for s in sequences]",
        f'mask = pad_sequence(ones, batch_first=True, padding_side="{side}")',
    )


def next_token(example: Example, rng: StableRandom) -> Question:
    b, side = example.short_row(rng), rng.choice(_SIDES)
    found, code = example.run(
        _mask(side),
        "tokens_read = mask.cumsum(dim=1)",
        f"answer = (mask * tokens_read == len(sequences[{b}]))[{b}].nonzero()[0]",
        f"answer = torch.tensor([{b}, answer])",
        "print(answer)",
    )
    length, steps = example.lengths[b], example.batch.longest
    if side == "left":
        explanation = msg(
            "With padding on the left every row ends in the last column, which is the one that "
            "generation reads: `logits[:, -1]`."
        )
        confusion = (b, length - 1), msg("`length - 1` is its end only with padding on the right.")
    else:
        explanation = msg(
            "It comes from the row's last real token. Generation reads `logits[:, -1]`, which is "
            "padding here, so pad on the left."
        )
        confusion = (b, steps - 1), msg("Generation does read that column, but here it is padding.")
    return Question(
        "next_token",
        example.batch,
        msg("Which `logits[b, t]` predicts the token that follows sequence {b}?", b=b),
        CLICK_A_CELL,
        tuple(found["answer"].tolist()),
        explanation,
        code,
        layout=side,
        focus=example.row(b),
        solution=("tokens_read", rows_of(found["tokens_read"])),
        clicks="one",
        confusions=(confusion,),
        evidence=(((b, length - 1),),) * 2,
        reasons=(msg("The bold cell is the one that has just read all of sequence {b}.", b=b),) * 2,
        choices=grid_choices(example, side),
        remarks=grid_remarks(example, side),
        axis_sizes=(example.batch.size, steps),
    )


def left_positions(example: Example, rng: StableRandom) -> Question:
    b = example.short_row(rng)
    found, code = example.run(
        _mask("left"),
        "position_ids = (mask.cumsum(dim=1) - 1).clamp(min=0)",
        f"answer = position_ids[{b}]",
        "print(answer)",
    )
    length, steps = example.lengths[b], example.batch.longest
    zeros = (0,) * (steps - length)
    cells = [cell for (row, _), cell in grid_choices(example, "left") if row == b]
    return Question(
        "left_positions",
        example.batch,
        msg("Row {b} must give what it gives alone. What are its `position_ids`?", b=b),
        msg("Give one number per column, and 0 for padding."),
        tuple(found["answer"].tolist()),
        msg("Positions count real tokens only, so each token keeps the one that it has alone."),
        code,
        layout="left",
        focus=example.row(b),
        solution=("position_ids", rows_of(found["position_ids"])),
        confusions=(
            (tuple(range(steps)), msg("Those are the columns, which count the padding too.")),
            ((*zeros, *range(1, length + 1)), msg("Nearly: indices count from 0.")),
            ((*range(length), *zeros), msg("The padding is on the left, so its zeros come first.")),
        ),
        evidence=tuple(cells),
        reasons=tuple(
            msg("Column {t}, in bold, is padding, and gets 0.", t=t)
            if t < len(zeros)
            else msg("Column {t}, in bold, gets the number of real tokens to its left.", t=t)
            for t in range(steps)
        ),
    )
