"""Questions on padding and on the four fields of a `PackedSequence`."""

from seqviz.lessons.practice.questions import PACK, Example, Question, StableRandom
from seqviz.messages import Message, msg

ONE_PER_SEQUENCE = msg("Give one number per sequence.")
ONE_PER_AXIS = msg("Give one number per axis.")


def axis_reasons(is_batch_first: bool) -> tuple[Message, Message]:
    """For the first two axes of a padded tensor."""
    rows = msg(
        "Axis {axis} counts the sequences: the rows of the bold column.",
        axis=int(not is_batch_first),
    )
    steps = msg(
        "Axis {axis} counts the steps: the tokens of the longest row, in bold.",
        axis=int(is_batch_first),
    )
    return (rows, steps) if is_batch_first else (steps, rows)


def padded_shape(example: Example, rng: StableRandom) -> Question:
    call = rng.choice(("pad_sequence(sequences)", "pad_sequence(sequences, batch_first=True)"))
    answer, code = example.solve(f"answer = {call}.shape")
    size, steps = example.batch.size, example.batch.longest
    step = 1 if "batch_first" in call else -1
    layout = msg("The axes are swapped. Time comes first, unless `batch_first=True`.")
    shortest = msg("Padding never cuts: T is the longest length, not the shortest.")
    return Question(
        "padded_shape",
        example.batch,
        msg("What is the shape of `{call}`?", call=call),
        ONE_PER_AXIS,
        answer,
        msg(
            "There are B={size} sequences, and the longest has T={steps} tokens. "
            "Time comes first, unless `batch_first=True`.",
            size=size,
            steps=steps,
        ),
        code,
        confusions=((answer[::-1], layout), ((size, min(example.lengths))[::step], shortest)),
        evidence=(example.column(0), example.row(example.longest_first[0]))[::step],
        reasons=axis_reasons(step == 1),
    )


def batch_sizes(example: Example, rng: StableRandom) -> Question:
    answer, code = example.solve(PACK, "answer = packed.batch_sizes")
    lengths = msg("Those are the lengths. `batch_sizes` counts down the columns.")
    padded = msg("That counts the padding too. Count only the real tokens of each column.")
    return Question(
        "batch_sizes",
        example.batch,
        msg("These sequences are packed with `enforce_sorted=False`. What is `batch_sizes`?"),
        msg("Give a list of numbers."),
        answer,
        msg("`batch_sizes[t]` is the number of sequences that still have a token at step t."),
        code,
        confusions=(
            (example.lengths, lengths),
            (tuple(sorted(example.lengths, reverse=True)), lengths),
            (answer[::-1], msg("That is backwards. At step 0 every sequence is still running.")),
            ((example.batch.size,) * len(answer), padded),
        ),
        evidence=tuple(map(example.column, range(len(answer)))),
        reasons=tuple(
            msg("`batch_sizes[{t}]` counts the bold tokens, those of column {t}.", t=t)
            for t in range(len(answer))
        ),
    )


END_TO_END = msg("That lays the sequences end to end. `data` goes column by column.")
NOT_SORTED = msg("Column by column is right, but the rows are first sorted, longest on top.")
WITH_PADDING = msg("That counts the padding too, and `data` holds none.")


def data(example: Example, rng: StableRandom) -> Question:
    answer, code = example.solve(PACK, "answer = packed.data")
    cells, order = example.packing_order, example.longest_first
    columns = range(example.batch.longest)
    padded = [(*example.rows[b], *[0] * len(columns)) for b in order]
    return Question(
        "data",
        example.batch,
        msg("These sequences are packed with `enforce_sorted=False`. What is `data`?"),
        msg("Click the tokens in order, or type them."),
        answer,
        msg("Sort the rows, longest first. Then read down each column, skipping the padding."),
        code,
        confusions=(
            (example.ids(sorted(cells)), END_TO_END),
            (example.ids(cell for b in order for cell in example.row(b)), END_TO_END),
            (example.ids(cell for t in columns for cell in example.column(t)), NOT_SORTED),
            (tuple(row[t] for t in columns for row in padded), WITH_PADDING),
        ),
        evidence=tuple((cell,) for cell in cells),
        reasons=tuple(
            msg(
                "`data[{index}]` is the bold token: in column {t}, that of the longest row not "
                "yet read.",
                index=index,
                t=t,
            )
            for index, (_, t) in enumerate(cells)
        ),
        choices=tuple((example.ids([cell]), (cell,)) for cell in cells),
        clicks="order",
        slots="packed.data",
    )


FROM_ONE = msg("Nearly: indices count from 0.")
SHORTEST_FIRST = msg("That sorts the shortest first. Packing puts the longest first.")


def sorted_indices(example: Example, rng: StableRandom) -> Question:
    answer, code = example.solve(PACK, "answer = packed.sorted_indices")
    rows = range(len(answer))
    inverse = msg("That is `unsorted_indices`. Name the row that comes first, then the next.")
    lengths = msg("Those are the sorted lengths. Name the rows that they belong to.")
    return Question(
        "sorted_indices",
        example.batch,
        msg("These sequences are packed with `enforce_sorted=False`. What is `sorted_indices`?"),
        msg("Click the rows in order, or type their numbers."),
        answer,
        msg("It lists the rows from longest to shortest, starting with row {b}.", b=answer[0]),
        code,
        confusions=(
            (tuple(map(answer.index, rows)), inverse),
            (answer[::-1], SHORTEST_FIRST),
            (tuple(b + 1 for b in answer), FROM_ONE),
            (tuple(example.lengths[b] for b in answer), lengths),
        ),
        evidence=tuple(map(example.row, answer)),
        reasons=tuple(
            msg("`sorted_indices[{place}]` names the bold row, the longest one left.", place=place)
            for place in rows
        ),
        choices=tuple(((b,), example.row(b)) for b in rows),
        clicks="order",
        slots="sorted_indices",
    )


def unsorted_indices(example: Example, rng: StableRandom) -> Question:
    answer, code = example.solve(PACK, "answer = packed.unsorted_indices")
    inverse = msg("That is `sorted_indices`. Say where row 0 went, then row 1, and so on.")
    return Question(
        "unsorted_indices",
        example.batch,
        msg("These sequences are packed with `enforce_sorted=False`. What is `unsorted_indices`?"),
        ONE_PER_SEQUENCE,
        answer,
        msg(
            "It gives each row's place after sorting, longest first. Row 0 goes to place {place}.",
            place=answer[0],
        ),
        code,
        confusions=(
            (example.longest_first, inverse),
            (tuple(len(answer) - 1 - place for place in answer), SHORTEST_FIRST),
            (tuple(place + 1 for place in answer), FROM_ONE),
            (
                tuple(range(len(answer))),
                msg("That is just the original order. Give each original row's sorted row."),
            ),
        ),
        evidence=tuple(map(example.row, range(len(answer)))),
        reasons=tuple(
            msg("`unsorted_indices[{b}]` counts the rows that are longer than the bold one.", b=b)
            for b in range(len(answer))
        ),
    )


def lengths(example: Example, rng: StableRandom) -> Question:
    example = Example(tuple(example.rows[b] for b in example.longest_first))
    pack = "packed = pack_sequence(sequences)"
    sizes, _ = example.solve(pack, "answer = packed.batch_sizes")
    answer, code = example.solve(pack, "_, answer = pad_packed_sequence(packed)")
    return Question(
        "lengths",
        example.batch,
        msg("`batch_sizes` is `{sizes}`. What are the lengths, longest first?", sizes=list(sizes)),
        ONE_PER_SEQUENCE,
        answer,
        msg("Sequence b runs at every step where `batch_sizes[t] > b`. Count those steps."),
        code,
        shows_batch=False,
        confusions=(
            (sizes, msg("That is `batch_sizes` again: tokens per column. A length counts a row.")),
            (answer[::-1], msg("The lengths are right, but give the longest first.")),
            (tuple(n - 1 for n in answer), msg("Those are the last steps. A length is one more.")),
        ),
        evidence=tuple(map(example.row, range(len(answer)))),
        reasons=tuple(
            msg("Row {b}, in bold, has a token in each column that holds more than {b}.", b=b)
            for b in range(len(answer))
        ),
    )


def token_position(example: Example, rng: StableRandom) -> Question:
    cells = example.packing_order
    b, t = rng.choice([cell for cell in cells if cell[1] > 0])
    token = example.rows[b][t]
    answer, code = example.solve(PACK, f"answer = (packed.data == {token}).nonzero()[0]")
    before = sum(step < t for _, step in cells)
    place = example.longest_first.index(b)
    # Few tokens tell all four apart. Insist on the first, and keep the others where they do.
    confusions = {(sorted(cells).index((b, t)),): END_TO_END}
    for index, diagnosis in (
        (before + example.column(t).index((b, t)), NOT_SORTED),
        (t * example.batch.size + place, WITH_PADDING),
        (answer[0] + 1, FROM_ONE),
    ):
        if index != answer[0]:
            confusions.setdefault((index,), diagnosis)
    return Question(
        "token_position",
        example.batch,
        msg(
            "These sequences are packed with `enforce_sorted=False`. "
            "At which index of `data` does {token} land?",
            token=token,
        ),
        msg("Click its place in `data`, or type the index."),
        answer,
        msg(
            "The earlier columns hold {before} tokens, and its row is at place {place} after "
            "sorting: {before} + {place} = {index}.",
            before=before,
            place=place,
            index=answer[0],
        ),
        code,
        focus=((b, t),),
        confusions=tuple(confusions.items()),
        evidence=(((b, t),),),
        reasons=(
            msg(
                "Count what comes before the bold token: the earlier columns, then the longer "
                "rows of its own."
            ),
        ),
        choices=tuple(((index,), (cell,)) for index, cell in enumerate(cells)),
        remarks=tuple(
            ((index,), msg("`data[{index}]` holds {token}, in red.", index=index, token=held))
            for index, held in enumerate(example.ids(cells))
        ),
        clicks="one",
        slots="packed.data",
        axis_sizes=(len(cells),),
    )
