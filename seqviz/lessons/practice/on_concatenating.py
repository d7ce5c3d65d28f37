"""Questions on sequences that are laid end to end in one row."""

from typing import Any

from seqviz.lessons.practice.pointing import CLICK_COLUMNS
from seqviz.lessons.practice.questions import LENGTHS, Example, Question, Rows, StableRandom
from seqviz.messages import msg

POSITIONS = "position_ids = torch.cat([torch.arange(len(s)) for s in sequences])"


def _solution(name: str, found: dict[str, Any], example: Example) -> tuple[str, Rows]:
    return name, tuple(tuple(part.tolist()) for part in found[name].split(list(example.lengths)))


def cu_seqlens(example: Example, rng: StableRandom) -> Question:
    found, code = example.run(
        LENGTHS,
        "answer = F.pad(lengths.cumsum(dim=0), (1, 0))",
        "print(answer)",
        "seq_idx = torch.repeat_interleave(answer.diff())",
    )
    answer, cells = tuple(found["answer"].tolist()), example.end_to_end
    starts = range(example.batch.size)
    return Question(
        "cu_seqlens",
        example.batch,
        msg("These sequences are laid end to end in one row. What is `cu_seqlens`?"),
        msg("Give a list of numbers."),
        answer,
        msg("It holds the column where each sequence starts, and then the row's length."),
        code,
        layout="row",
        solution=_solution("seq_idx", found, example),
        confusions=(
            (example.lengths, msg("Those are the lengths. `cu_seqlens` adds them up, from 0.")),
            (answer[1:], msg("Those are the ends. The first start, 0, is missing.")),
            (answer[:-1], msg("Those are the starts. The last end is missing.")),
        ),
        evidence=(*(((b, 0),) for b in starts), cells),
        reasons=(
            *(msg("`cu_seqlens[{b}]` is the column of the bold token.", b=b) for b in starts),
            msg("The last number counts the bold tokens: all of them."),
        ),
    )


def row_positions(example: Example, rng: StableRandom) -> Question:
    found, code = example.run(POSITIONS, "answer = position_ids", "print(answer)")
    answer, cells = tuple(found["answer"].tolist()), example.end_to_end
    return Question(
        "row_positions",
        example.batch,
        msg("Each sequence in this row must give what it gives alone. What are `position_ids`?"),
        msg("Give one number per column."),
        answer,
        msg("Positions start again from 0 with each sequence."),
        code,
        layout="row",
        solution=_solution("position_ids", found, example),
        confusions=(
            (tuple(range(len(cells))), msg("Those are the columns, which never start again.")),
            (tuple(b for b, _ in cells), msg("Those name each token's sequence, not its place.")),
            (tuple(t + 1 for t in answer), msg("Nearly: indices count from 0.")),
        ),
        evidence=tuple((cell,) for cell in cells),
        reasons=tuple(
            msg(
                "Column {t}, in bold, gets the number of tokens before it in sequence {b}.",
                t=column,
                b=b,
            )
            for column, (b, _) in enumerate(cells)
        ),
    )


def row_labels(example: Example, rng: StableRandom) -> Question:
    found, code = example.run(
        POSITIONS,
        "labels = torch.cat(sequences).masked_fill(position_ids == 0, -100)",
        "answer = (labels == -100).nonzero().flatten()",
        "print(answer)",
    )
    cells = example.end_to_end
    opening = msg("It starts a sequence too, and nothing before it could predict it.")
    crossing = msg("It starts a sequence, so another sequence's last token would predict it.")
    inside = msg("The token before it is in its own sequence, and learns to predict it.")
    return Question(
        "row_labels",
        example.batch,
        msg(
            "`DataCollatorWithFlattening` made this row, for a model that shifts the labels "
            "itself. Which labels are −100?"
        ),
        CLICK_COLUMNS,
        tuple(found["answer"].tolist()),
        msg("Each sequence's first, so that no token learns to predict the next sequence."),
        code,
        layout="row",
        solution=_solution("labels", found, example),
        clicks="set",
        choices=tuple(((column,), (cell,)) for column, cell in enumerate(cells)),
        remarks=tuple(
            ((column,), inside if t else crossing if column else opening)
            for column, (_, t) in enumerate(cells)
        ),
    )
